//! Text to and from other programs, which on Windows are seldom set to UTF-8. The console itself is
//! written to in UTF-16, whatever its code page.

use std::path::PathBuf;

/// A line of a list of paths.
#[cfg(unix)]
pub fn path_of(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// A line of a list of paths. `dir /b` writes in the console's code page and older programs in the
/// system's, so the reading that names a file is taken.
#[cfg(windows)]
#[allow(unsafe_code, reason = "only Windows knows its code pages")]
pub fn path_of(bytes: &[u8]) -> PathBuf {
    use windows_sys::Win32::Globalization::{CP_ACP, CP_OEMCP, CP_UTF8, MultiByteToWideChar};
    use windows_sys::Win32::System::Console::GetConsoleOutputCP;

    let read = |page| -> PathBuf {
        let (mut units, length) = (vec![0; bytes.len()], bytes.len() as i32);
        // SAFETY: both have that length.
        let count = unsafe {
            MultiByteToWideChar(page, 0, bytes.as_ptr(), length, units.as_mut_ptr(), length)
        };
        String::from_utf16_lossy(&units[..count as usize]).into()
    };
    // SAFETY: it has no requirements. With no console it gives the system's page.
    let console = unsafe { GetConsoleOutputCP() };
    let likeliest = read(if str::from_utf8(bytes).is_ok() { CP_UTF8 } else { console });
    let readings = [CP_UTF8, console, CP_OEMCP, CP_ACP].into_iter().filter(|_| !bytes.is_ascii());
    readings.map(read).find(|path| path.exists()).unwrap_or(likeliest)
}

/// On Windows it is all ASCII, with escapes, which PowerShell and Python read rightly in any code
/// page.
pub fn json(text: String) -> String {
    if !cfg!(windows) || text.is_ascii() {
        return text;
    }
    let escaped = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii) {
        Some(letter) => letter.to_string(),
        None => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escaped).collect()
}
