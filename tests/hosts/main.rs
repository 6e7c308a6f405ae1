//! The built plugin in our own host, as CLAP and as VST3.

#[cfg(windows)]
mod archive;
mod blocks;
mod bounces;
#[cfg(windows)]
mod editor;
mod failures;
#[cfg(target_os = "linux")]
mod gpu;
#[cfg(target_os = "linux")]
mod guest;
#[cfg(windows)]
mod guest_on_windows;
#[cfg(windows)]
mod installing;
mod lifetime;
mod project;
mod saving;
mod stopping;
#[cfg(windows)]
mod wine;

use std::ffi::OsStr;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use songscore_engine::Report;
use songscore_tests::{Audio, AudioConfig, Format, Plugin, is_identical, unpack_project, written};
use tempfile::TempDir;

/// The plugin takes its folders from the environment, so the tests take turns.
struct Studio {
    format: Format,
    reports: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Studio {
    /// With the built-in pack unless `pack` is given.
    fn new(format: Format, pack: Option<&Path>) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let studio = Self { format, _turn: TURN.lock(), reports: TempDir::new().unwrap() };
        println!("As {format:?}");
        #[allow(unsafe_code)]
        // SAFETY: the other tests are waiting for their turn, and no plugin is running.
        unsafe {
            std::env::set_var("SONGSCORE_REPORT_DIR", studio.reports.path());
            std::env::set_var("SONGSCORE_PACK", pack.map_or(OsStr::new(""), Path::as_os_str));
        }
        studio
    }

    /// One for each format in turn, with the built-in pack.
    fn both() -> impl Iterator<Item = Self> {
        Format::ALL.into_iter().map(|format| Self::new(format, None))
    }

    fn stereo(&self, audio: &Audio, offline: bool) -> Plugin {
        Plugin::start(self.format, AudioConfig::stereo(audio.rate, offline)).unwrap()
    }

    /// Returns once there are this many reports.
    #[track_caller]
    fn wait_for_reports(&self, count: usize) {
        wait_until("a report", || written(self.reports.path(), "json").unwrap().len() >= count);
    }

    fn reports(&self) -> Vec<Report> {
        songscore_tests::reports(self.reports.path()).unwrap()
    }
}

/// Plays `audio` in blocks of odd and changing sizes, and asserts that it comes out unchanged.
#[track_caller]
fn pass_through(plugin: &mut Plugin, audio: &Audio, start_s: Option<f64>) {
    let mut rng = fastrand::Rng::with_seed(7);
    let sizes = || rng.choice([1, 2, 37, 255, 257, 441, 1023, 4099, 8192]).unwrap();
    let output = plugin.play(&audio.frames, start_s, sizes).unwrap();
    assert!(is_identical(&output, &audio.frames), "the audio was changed");
}

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(40);
    while !is_so() {
        assert!(Instant::now() < deadline, "there was never {what}");
        sleep(Duration::from_millis(20));
    }
}

/// Plays `audio` by the clock.
fn play_live(plugin: &mut Plugin, audio: &Audio, start_s: f64) {
    let mut due = Instant::now();
    let block = || {
        due += Duration::from_millis(100);
        sleep(due.saturating_duration_since(Instant::now()));
        audio.rate as usize / 10
    };
    let output = plugin.play(&audio.frames, Some(start_s), block).unwrap();
    assert!(is_identical(&output, &audio.frames), "the audio was changed");
}

/// The framework's state is JSON, which in CLAP follows its length.
fn envelope(state: &[u8]) -> Value {
    serde_json::from_slice(state).or_else(|_| serde_json::from_slice(&state[8..])).unwrap()
}

fn memory(plugin: &mut Plugin) -> Value {
    unpack_project(envelope(&plugin.save().unwrap())["fields"]["memory"].as_str().unwrap())
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}
