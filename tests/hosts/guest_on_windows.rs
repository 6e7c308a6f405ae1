//! The host's process on Windows: its C++ runtime, other makers' libraries, and other hosts.

#![allow(unsafe_code, reason = "it loads libraries, and sets up a process of its own")]

use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;
use std::{env, fs, ptr};

use libloading::os::windows::Library;
use songscore_engine::{Report, Status};
use songscore_tests::{Audio, Format, Plugin, again, built, songscore};
use tempfile::TempDir;
use windows_sys::Win32::System::LibraryLoader::{
    BeginUpdateResourceW, EndUpdateResourceW, UpdateResourceW,
};
use windows_sys::Win32::UI::WindowsAndMessaging::RT_VERSION;

use crate::lifetime::alone;
use crate::wine::{IS_HOST, is_wine, run_with};
use crate::{Studio, pass_through};

const WHAT_TO_INSTALL: &str = "install Microsoft's Visual C++ Redistributable";

fn bounce(studio: &Studio) -> Report {
    let song = Audio::demo().cut(10.0..13.5);
    pass_through(&mut studio.stereo(&song, true), &song, Some(0.0));
    studio.reports().pop().unwrap()
}

fn is_loaded(name: &str) -> bool {
    Library::open_already_loaded(name).is_ok()
}

/// Makes a library at `path` that says it is of this version, and has none of the real one's calls.
fn stand_in(path: &Path, [major, minor]: [u16; 2]) {
    fs::write(path, fs::read(built("bundled/Songscore.clap").unwrap()).unwrap()).unwrap();
    let name = "VS_VERSION_INFO\0\0".encode_utf16();
    let fixed = [0x04bd, 0xfeef, 0, 1, minor, major].into_iter().chain([0; 20]);
    let block = Vec::from_iter([92, 52, 0].into_iter().chain(name).chain(fixed));
    let path = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    // SAFETY: the path ends in NUL, and the block has that size.
    unsafe {
        let (update, first) = (BeginUpdateResourceW(path.as_ptr(), 0), ptr::without_provenance(1));
        assert_ne!(UpdateResourceW(update, RT_VERSION, first, 0, block.as_ptr().cast(), 92), 0);
        assert_ne!(EndUpdateResourceW(update, 0), 0);
    }
}

#[test]
fn with_an_old_cpp_runtime_in_the_host_the_audio_passes_and_the_report_says_what_to_install() {
    let in_a_host = || {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("msvcp140.dll");
        stand_in(&file, [14, 29]);
        // SAFETY: it is our own library.
        let _old = unsafe { Library::new(&file) }.unwrap();
        for studio in Studio::both() {
            let error = bounce(&studio).error.unwrap();
            for words in [WHAT_TO_INSTALL, "14.29 is too old", file.to_str().unwrap()] {
                assert!(error.contains(words), "{error}");
            }
        }
        assert!(!is_loaded("songscoreml.dll"));
    };
    if env::var_os(IS_HOST).is_some() {
        return in_a_host();
    }
    let _studio = Studio::new(Format::Clap, None);
    let (status, said) = run_with("native", &["msvcp140"], &again(&in_a_host));
    assert!(status == Some(0) && said.contains("1 passed"), "{said}");
}

#[test]
fn with_no_cpp_runtime_the_audio_passes_and_all_that_needs_no_model_works() {
    let in_a_host = || {
        for studio in Studio::both() {
            let error = bounce(&studio).error.unwrap();
            assert!(error.contains(WHAT_TO_INSTALL), "{error}");
        }
    };
    if env::var_os(IS_HOST).is_some() {
        return in_a_host();
    } else if !is_wine() {
        return println!("Only Wine can be told to do without a library of the system's.");
    }
    let studio = Studio::new(Format::Clap, None);
    let song = Audio::demo().cut(10.0..14.0).write(studio.reports.path().join("song.wav"));
    for (command, expected, words) in [
        (again(&in_a_host), 0, "1 passed"),
        (songscore([Path::new("check"), &song]), 0, "LUFS"),
        (songscore([Path::new("score"), &song]), 1, WHAT_TO_INSTALL),
        (songscore(["doctor"]), 1, WHAT_TO_INSTALL),
    ] {
        let (status, said) = run_with("", &["vcruntime140", "msvcp140"], &command);
        assert!(status == Some(expected) && said.contains(words), "{said}");
    }
}

#[test]
fn the_plugin_itself_loads_no_cpp_runtime() {
    alone(2, |format, _| {
        let _plugin = Plugin::new(format).unwrap();
        let names =
            ["vcruntime140.dll", "msvcp140.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"];
        assert_eq!(names.map(is_loaded), [false; 4]);
    });
}

/// Windows gives a plugin that asks for `onnxruntime.dll` any library that is loaded under that name.
#[test]
fn another_makers_onnx_runtime_is_not_taken_for_ours_nor_ours_for_it() {
    alone(2, |format, _| {
        let (studio, folder) = (Studio::new(format, None), TempDir::new().unwrap());
        let file = folder.path().join("onnxruntime.dll");
        stand_in(&file, [1, 17]);
        // SAFETY: it is our own library.
        let theirs = (format == Format::Clap).then(|| unsafe { Library::new(&file) }.unwrap());
        assert_eq!(bounce(&studio).status, Status::Scored);
        assert!(is_loaded("songscoreml.dll"));
        assert_eq!(is_loaded("onnxruntime.dll"), theirs.is_some());
    });
}

#[test]
fn hosts_that_unpack_the_runtime_at_once_all_score() {
    let in_a_host = |number: usize| {
        let report = bounce(&Studio::new(Format::ALL[number % 2], None));
        assert_eq!((report.error, report.status), (None, Status::Scored));
    };
    if let Ok(number) = env::var(IS_HOST) {
        return in_a_host(number.parse().unwrap());
    }
    let (_studio, cache) = (Studio::new(Format::Clap, None), TempDir::new().unwrap());
    let hosts = [0, 1, 2, 3].map(|number| {
        let mut host = again(&in_a_host);
        host.env(IS_HOST, number.to_string()).env("LOCALAPPDATA", cache.path());
        host.stdout(Stdio::piped()).spawn().unwrap()
    });
    assert!(hosts.into_iter().all(|host| host.wait_with_output().unwrap().status.success()));
    assert_eq!(fs::read_dir(cache.path().join("songscore")).unwrap().count(), 1);
}
