//! Paths as Windows gives them.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

/// `fill` takes a buffer and its length, and says how much of it is the path.
pub(super) fn path_from(fill: impl FnOnce(*mut u16, u32) -> u32) -> PathBuf {
    let mut buffer = vec![0; 1 << 15];
    let length = fill(buffer.as_mut_ptr(), buffer.len() as u32);
    OsString::from_wide(&buffer[..length as usize]).into()
}

/// The same file by its folders' short names, where the disk keeps those. ONNX Runtime refuses a
/// provider whose path has a letter outside the system's code page, as a user's name can.
#[allow(unsafe_code, reason = "it asks Windows")]
pub(super) fn in_plain_letters(file: PathBuf) -> PathBuf {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return file };
    let folder = Vec::from_iter(folder.as_os_str().encode_wide().chain([0]));
    // SAFETY: the name ends in NUL, and the buffer has that length.
    let short = path_from(|it, length| unsafe { GetShortPathNameW(folder.as_ptr(), it, length) });
    if short.is_absolute() { short.join(name) } else { file }
}
