//! The audio thread, the engine thread and the editor together, against the real clock.

use std::f32::consts::TAU;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use songscore_plugin::{Link, Meter, Playback, Settings, editor};
use tempfile::TempDir;

/// Aborts the test if the audio thread allocates or frees.
#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const RATE: u32 = 48_000;
const BLOCK_FRAMES: u32 = 480;
const BUILTIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../models/builtin");

/// A host with the editor open.
struct Desk {
    meter: Meter,
    editor: Harness<'static>,
    played: u32,
    reports: TempDir,
}

impl Desk {
    fn new(pack: Option<PathBuf>, offline: bool) -> Self {
        let (link, reports) = (Arc::<Link>::default(), TempDir::new().unwrap());
        let settings = Settings { rate: RATE, offline, pack, reports: Some(reports.path().into()) };
        let meter = Meter::start(&link, settings);
        let editor =
            Harness::builder().with_size(editor::SIZE).build_ui(move |ui| editor::show(ui, &link));
        Self { meter, editor, played: 0, reports }
    }

    /// Plays a chord, as fast as `speed` times real time.
    fn play(&mut self, seconds: u32, speed: u32) {
        let (started, block) = (Instant::now(), Duration::from_secs(1) * BLOCK_FRAMES / RATE);
        for number in 1..=seconds * RATE / BLOCK_FRAMES {
            let times = (self.played..).map(|frame| (frame % RATE) as f32 / RATE as f32);
            let chord = |t: f32| {
                [220.0, 277.0, 330.0].map(|hertz| 0.1 * (TAU * hertz * t).sin()).iter().sum()
            };
            let samples: Vec<f32> = times.take(BLOCK_FRAMES as usize).map(chord).collect();
            let playback = Playback::At(f64::from(self.played) / f64::from(RATE));
            assert_no_alloc(|| self.meter.process(&samples, &samples, playback));
            self.played += BLOCK_FRAMES;
            sleep((started + block * number / speed).saturating_duration_since(Instant::now()));
        }
    }

    fn count(&mut self, text: &str) -> usize {
        self.editor.step();
        self.editor.query_all_by_label_contains(text).count()
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, is_shown: impl Fn(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_shown(self) {
            assert!(Instant::now() < deadline, "the editor never showed {what}");
            sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |desk| desk.count(text) > 0);
    }
}

/// Each of the eight numbers is a dash until it has a score.
const DASH: &str = "–";

#[test]
fn nothing_loads_until_there_is_sound_and_then_scores_appear() {
    let mut desk = Desk::new(None, false);
    desk.meter.process(&[0.0; 48_000], &[0.0; 48_000], Playback::Unplaced);
    sleep(Duration::from_millis(500));
    assert_eq!((desk.count("Waiting for sound"), desk.count("builtin")), (1, 0));

    desk.play(6, 1);
    desk.wait_until("a first reading", |desk| desk.count(DASH) == 5);
    assert_eq!([desk.count("Listening"), desk.count("no voice"), desk.count("builtin")], [1; 3]);
    desk.play(5, 1);
    desk.wait_until("the song's scores", |desk| desk.count(DASH) == 2);

    assert_no_alloc(|| desk.meter.end_take());
    desk.wait_for("Waiting for sound");
    assert_eq!(desk.count(DASH), 5);
    desk.editor.get_by_label("Clear").click();
    desk.wait_until("an empty timeline", |desk| desk.count(DASH) == 8);
}

#[test]
#[cfg(unix)]
fn with_the_engine_stalled_the_audio_thread_goes_on_and_the_editor_shows_the_gap() {
    // Reading a named pipe blocks until someone writes to it, as a hung disk would.
    let pack = TempDir::new().unwrap();
    for graph in ["separator.onnx", "encoder.onnx", "scorer.onnx"] {
        fs::copy(format!("{BUILTIN}/{graph}"), pack.path().join(graph)).unwrap();
    }
    let pipe = pack.path().join("pack.toml");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut desk = Desk::new(Some(pack.path().into()), false);

    // This is more than the ring holds, so it would never return if the audio thread waited.
    desk.play(32, 1);
    let fell_behind = desk.count("Falling behind");
    fs::write(pipe, fs::read(format!("{BUILTIN}/pack.toml")).unwrap()).unwrap();
    assert_eq!(fell_behind, 1);

    desk.play(6, 1);
    desk.wait_for("Skipped while the computer was busy: 0:00 to 0:2");
    desk.wait_for("Listening");
    desk.wait_for("no voice");
}

#[test]
fn a_bounce_says_where_its_report_went() {
    let mut desk = Desk::new(None, true);
    desk.play(12, 1000);
    desk.meter.end_take();
    desk.wait_for(&format!("Bounce report: {}", desk.reports.path().display()));
}

#[test]
fn a_report_folder_that_cannot_be_written_is_named_and_the_scores_are_kept() {
    let mut desk = Desk::new(None, true);
    fs::remove_dir(desk.reports.path()).unwrap();
    fs::write(desk.reports.path(), "a file where the folder was").unwrap();
    desk.play(12, 1000);
    desk.meter.end_take();
    desk.wait_for("The report could not be written to");
    assert_eq!(desk.count(DASH), 5);
    fs::remove_file(desk.reports.path()).unwrap();
}

#[test]
fn a_damaged_pack_is_named_in_the_editor() {
    let pack = TempDir::new().unwrap();
    fs::copy(format!("{BUILTIN}/pack.toml"), pack.path().join("pack.toml")).unwrap();
    fs::write(pack.path().join("separator.onnx"), "not a graph").unwrap();
    let mut desk = Desk::new(Some(pack.path().into()), false);
    desk.play(1, 1);
    desk.wait_for("separator.onnx is damaged");
}

/// A process loads its runtime once, so this test runs itself again in a process of its own.
#[test]
fn a_missing_runtime_is_named_in_the_editor() {
    if std::env::var_os("SONGSCORE_RUNTIME").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.arg("a_missing_runtime").env("SONGSCORE_RUNTIME", "/nowhere/onnxruntime.so");
        let output = String::from_utf8(again.output().unwrap().stdout).unwrap();
        return assert!(output.contains("ok. 1 passed"), "{output}");
    }
    let mut desk = Desk::new(None, false);
    desk.play(1, 1);
    desk.wait_for("ONNX Runtime could not be loaded: SONGSCORE_RUNTIME names /nowhere/");
}
