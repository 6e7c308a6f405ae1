//! Files' names: which are audio, which are hidden, and how any of them is written as text.

use std::path::Path;

/// What counts as audio when a folder is listed. A file that is named itself is always tried.
const EXTENSIONS: &[&str] = &[
    "3g2", "3gp", "aac", "adts", "aif", "aifc", "aiff", "alac", "bw64", "bwf", "caf", "f4a", "f4v",
    "flac", "m4a", "m4b", "m4r", "m4v", "mka", "mkv", "mov", "mp1", "mp2", "mp3", "mp4", "mpga",
    "oga", "ogg", "ogv", "opus", "qt", "qta", "rf64", "w64", "wav", "wave", "weba", "webm",
];

const ESCAPE: &str = "\u{fffd}";

/// Whether the name is that of an audio file.
pub fn is_audio(path: &Path) -> bool {
    path.extension().is_some_and(|end| EXTENSIONS.iter().any(|e| end.eq_ignore_ascii_case(e)))
}

/// Programs hide `.Trash` and `._song.wav`. `...Ready.wav` and `.38 Special` are titles. Windows
/// hides by a mark, which says nothing of a name with a dot: file servers put it on all of those.
pub fn is_hidden(path: &Path) -> bool {
    match path.file_name().unwrap_or_default().as_encoded_bytes() {
        [b'.', rest @ ..] => matches!(rest, [b'_' | b'a'..=b'z' | b'A'..=b'Z', ..]),
        #[cfg(windows)]
        [_, ..] => path.symlink_metadata().is_ok_and(|file| {
            use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_HIDDEN;
            std::os::windows::fs::MetadataExt::file_attributes(&file) & FILE_ATTRIBUTE_HIDDEN != 0
        }),
        _ => false,
    }
}

/// A path as text, such that two paths never give the same. Bytes that are not UTF-8 are
/// [`escaped`], and so is a character that would read as the start of an escape.
pub fn path_text(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        for (index, part) in chunk.valid().split(ESCAPE).enumerate() {
            let is_hex = |byte: &u8| matches!(byte, b'0'..=b'9' | b'A'..=b'F');
            let has_digits = part.as_bytes().get(..2).is_some_and(|two| two.iter().all(is_hex));
            match index {
                0 => {}
                _ if has_digits => text += &escaped(ESCAPE.as_bytes()),
                _ => text += ESCAPE,
            }
            text += part;
        }
        text += &escaped(chunk.invalid());
    }
    text
}

/// Each byte as the replacement character and two hexadecimal digits.
pub fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{ESCAPE}{byte:02X}")).collect()
}
