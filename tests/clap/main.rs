//! The built CLAP plugin in clack-host.

mod bounces;
mod failures;
mod project;

use std::ffi::OsStr;
use std::path::Path;

use parking_lot::{Mutex, MutexGuard};
use songscore_engine::Report;
use songscore_host::{LARGEST_BLOCK, Plugin, Setup, is_identical};
use songscore_tests::Audio;
use tempfile::TempDir;

/// The plugin takes its folders from the environment, so the tests take turns.
struct Studio {
    reports: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Studio {
    /// With the built-in pack unless `pack` is given.
    fn new(pack: Option<&Path>) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let studio = Self { _turn: TURN.lock(), reports: TempDir::new().unwrap() };
        #[allow(unsafe_code)]
        // SAFETY: the other tests are waiting for their turn, and no plugin is running.
        unsafe {
            std::env::set_var("SONGSCORE_REPORT_DIR", studio.reports.path());
            std::env::set_var("SONGSCORE_PACK", pack.map_or(OsStr::new(""), Path::as_os_str));
        }
        studio
    }

    fn stereo(&self, audio: &Audio, offline: bool) -> Plugin {
        Plugin::start(Setup { rate: audio.rate, channels: 2, offline }).unwrap()
    }

    fn reports(&self) -> Vec<Report> {
        songscore_host::reports(self.reports.path()).unwrap()
    }
}

/// Plays `audio` in blocks of odd and changing sizes, and asserts that it comes out unchanged.
#[track_caller]
fn pass_through(plugin: &mut Plugin, audio: &Audio, start_s: Option<f64>) {
    let mut rng = fastrand::Rng::with_seed(7);
    let sizes = || rng.choice([1, 2, 37, 255, 257, 441, 1023, 4099, LARGEST_BLOCK]).unwrap();
    let output = plugin.play(&audio.frames, start_s, sizes).unwrap();
    assert!(is_identical(&output, &audio.frames), "the audio was changed");
}
