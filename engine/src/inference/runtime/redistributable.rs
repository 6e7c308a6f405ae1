//! Microsoft's C++ runtime, which ONNX Runtime needs on Windows. A process has one copy of each of
//! its libraries, whoever loaded it, and with too old a one ONNX Runtime loads and then crashes.

#![allow(unsafe_code, reason = "it asks Windows")]

use std::{ptr, slice};

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};
use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::{
    FindResourceW, GetModuleFileNameW, LoadResource, LockResource, SizeofResource,
};
use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

use crate::inference::runtime::wide::path_from;

/// Each needs only those before it.
const LIBRARIES: [&str; 4] = ["vcruntime140.dll", "vcruntime140_1.dll", LOCKS, "msvcp140_1.dll"];
/// Its locks changed in version 14.40.
const LOCKS: &str = "msvcp140.dll";
const OLDEST: (u16, u16) = (14, 40);
const INSTALL: &str =
    "install Microsoft's Visual C++ Redistributable from aka.ms/vs/17/release/vc_redist.x64.exe";

/// Loads the system's copy of each library that the process lacks, as an old one may lie beside
/// the host. The error says what to do.
pub(super) fn load() -> Result<(), String> {
    for name in LIBRARIES {
        // SAFETY: it is Microsoft's library.
        let from_the_system =
            |_| unsafe { Library::load_with_flags(name, LOAD_LIBRARY_SEARCH_SYSTEM32) };
        let library = Library::open_already_loaded(name).or_else(from_the_system);
        let handle = library.map_err(|_| format!("{INSTALL}, as {name} is missing"))?.into_raw();
        // Wine's stand-in has no version.
        let Some((major, minor)) = version(handle as _).filter(|&it| name == LOCKS && it < OLDEST)
        else {
            continue;
        };
        // SAFETY: each buffer has that length. The handle is ours, and is given up last.
        let (file, system, _) = unsafe {
            let file = path_from(|buffer, length| GetModuleFileNameW(handle as _, buffer, length));
            (
                file,
                path_from(|it, length| GetSystemDirectoryW(it, length)),
                Library::from_raw(handle),
            )
        };
        return Err(match file.as_os_str().eq_ignore_ascii_case(system.join(name)) {
            true => format!("{INSTALL} and restart this program, as {major}.{minor} is too old"),
            false => format!(
                "{INSTALL}, and update this program or take away its own copy, as \
                 {major}.{minor} is too old: {}",
                file.display()
            ),
        });
    }
    Ok(())
}

/// Of what is in memory. The file may have been replaced by a newer one since.
fn version(library: HMODULE) -> Option<(u16, u16)> {
    const SIGNATURE: [u8; 4] = 0xfeef04bd_u32.to_le_bytes();
    let [first, of_versions] = [1, 16].map(ptr::without_provenance);
    // SAFETY: the library is loaded, and its resource has that size.
    let block: &[u8] = unsafe {
        let found = Some(FindResourceW(library, first, of_versions)).filter(|it| !it.is_null())?;
        let start = ptr::NonNull::new(LockResource(LoadResource(library, found)))?;
        slice::from_raw_parts(start.as_ptr().cast(), SizeofResource(library, found) as usize)
    };
    let fixed = block.windows(12).find(|bytes| bytes.starts_with(&SIGNATURE))?;
    let number = |at: usize| u16::from_le_bytes([fixed[at], fixed[at + 1]]);
    Some((number(10), number(8)))
}
