//! Asks Windows for the right to write where all users' plugins are. Only that step runs with it, in
//! a process of its own, as the administrator may be another user with other folders.

#![allow(unsafe_code, reason = "it asks Windows")]

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::{env, io, process};

use anyhow::{Context, Result};
use windows_sys::Win32::Foundation::ERROR_GEN_FAILURE;
use windows_sys::Win32::System::Threading::{GetExitCodeProcess, INFINITE, WaitForSingleObject};
use windows_sys::Win32::UI::Shell::{
    SEE_MASK_FLAG_NO_UI, SEE_MASK_NOASYNC, SEE_MASK_NOCLOSEPROCESS, SHELLEXECUTEINFOW,
    ShellExecuteExW,
};
use windows_sys::w;

use crate::install::locations::FORMATS;
use crate::install::staged;

#[derive(clap::Args)]
pub struct Task {
    #[arg(value_parser = bundle)]
    place: PathBuf,
    new: Option<PathBuf>,
}

fn bundle(path: &str) -> Result<PathBuf, &'static str> {
    let is_ours = FORMATS.iter().any(|format| Path::new(path).ends_with(format.bundle));
    is_ours.then(|| path.into()).ok_or("it is not Songscore's")
}

impl Task {
    /// Its console is not the user's, so the exit status is Windows' number for what went wrong.
    pub fn run_and_exit(&self) -> ! {
        let number = |cause| system_error(&cause).and_then(io::Error::raw_os_error);
        process::exit(match staged::change(&self.place, self.new.as_deref()) {
            Ok(()) => 0,
            Err(cause) => number(cause).unwrap_or(ERROR_GEN_FAILURE as i32),
        })
    }
}

/// Makes the change as an administrator, if it has failed for want of the right.
pub fn try_again(place: &Path, new: Option<&Path>, failure: anyhow::Error) -> Result<()> {
    if system_error(&failure).is_none_or(|cause| cause.kind() != io::ErrorKind::PermissionDenied) {
        return Err(failure);
    }
    println!("Asking for the right to change {}", place.display());
    let mut words = OsString::from("as-administrator");
    for path in [place.into()].into_iter().chain(new.map(for_any_user)) {
        // No path has a quotation mark, and these end in a name.
        words.extend([" \"".as_ref(), path.as_os_str(), "\"".as_ref()]);
    }
    run(&for_any_user(&env::current_exe()?), &words).with_context(|| failure.to_string())
}

fn system_error(error: &anyhow::Error) -> Option<&io::Error> {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.find(|cause| cause.raw_os_error().is_some())
}

/// An administrator has neither our working folder nor our letters for network drives.
fn for_any_user(path: &Path) -> PathBuf {
    let whole = dunce::canonicalize(path).unwrap_or(path.into());
    let share = whole.to_str().and_then(|it| it.strip_prefix(r"\\?\UNC"));
    share.map(|share| format!(r"\{share}").into()).unwrap_or(whole)
}

fn run(program: &Path, words: &OsStr) -> io::Result<()> {
    let [program, words] =
        [program.as_os_str(), words].map(|text| Vec::from_iter(text.encode_wide().chain([0])));
    let mut call = SHELLEXECUTEINFOW {
        cbSize: size_of::<SHELLEXECUTEINFOW>() as u32,
        fMask: SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        lpVerb: w!("runas"),
        lpFile: program.as_ptr(),
        lpParameters: words.as_ptr(),
        ..Default::default()
    };
    let mut status = ERROR_GEN_FAILURE;
    // SAFETY: the texts end in NUL and outlive the call, and the process's handle is ours to close.
    unsafe {
        if ShellExecuteExW(&mut call) == 0 || call.hProcess.is_null() {
            return Err(io::Error::last_os_error());
        }
        let process = OwnedHandle::from_raw_handle(call.hProcess);
        WaitForSingleObject(process.as_raw_handle(), INFINITE);
        GetExitCodeProcess(process.as_raw_handle(), &mut status);
    }
    if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status as i32)) }
}
