//! Files' names: which are audio, hidden or forbidden, and how any is written as text.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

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

/// `name` as this system allows it. Windows has no room for some characters, takes a colon for the
/// start of a hidden part of another file, and `aux.wav` for a device.
pub fn allowed_name(name: &str) -> String {
    if !cfg!(windows) {
        return name.into();
    }
    let name = name.replace(|letter| letter < ' ' || r#"<>:"/\|?*"#.contains(letter), "_");
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT")).unwrap_or_default();
    let is_a_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.parse().is_ok_and(|digit: char| "123456789¹²³".contains(digit));
    if is_a_device { format!("_{name}") } else { name }
}

/// A way to the file even if its name is not allowed, as another system can leave it on a disk or
/// a server. Windows takes a name literally in a path that `canonicalize` has begun.
pub fn reachable(file: PathBuf) -> PathBuf {
    let name = file.file_name().and_then(OsStr::to_str).filter(|&name| allowed_name(name) != name);
    let literal = |name| Some(Path::new(".").join(file.parent()?).canonicalize().ok()?.join(name));
    name.and_then(literal).filter(|literal| literal.is_file()).unwrap_or(file)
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
