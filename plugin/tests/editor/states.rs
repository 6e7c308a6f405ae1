//! Now and song, and each state that the meter can be in.

use std::fs;
use std::time::{Duration, Instant};

use egui_kittest::kittest::Queryable;
use songscore_plugin::{SMALLEST, Switch};
use songscore_tests::{Audio, StalledPack, copy_of_the_pack};

use crate::desk::Desk;

#[test]
fn now_moves_every_chunk_and_the_song_is_what_the_file_scores_on_the_cc0_song() {
    let (mut desk, song) = (Desk::new(), Audio::cc0().cut(60.0..75.5));
    desk.wait_for("Pack builtin");
    for text in ["Silent", "on CPU", "Play your song", "Overall now: –"] {
        desk.assert_shows(text);
    }

    let mut played_s = 0.0;
    for end_s in [5.5, 8.0, 10.5, 13.0, 15.5] {
        let before = desk.all("now: ");
        desk.play(&song.cut(played_s..end_s), played_s);
        desk.wait_until("a new reading", |desk| {
            desk.all("now: ") != before && !desk.shows("Overall now: –")
        });
        played_s = end_s;
    }
    assert_eq!(desk.all("Listening"), ["Listening"]);
    desk.stop();

    let score = song.score().scores["singing"].unwrap();
    let standing = score.percentile.filter(|it| (1..100).contains(it));
    let standing = standing.map_or(String::new(), |it| format!("above {it}% of releases"));
    desk.assert_shows(&format!("Singing song: {:.1}, {standing}", score.value));
    desk.assert_shows("Singing now: –");
    desk.assert_shows("Silent");
}

#[test]
fn a_part_without_a_vocal_and_a_silence_say_so() {
    let (mut desk, intro) = (Desk::new(), Audio::demo().cut(0.0..8.0));
    desk.play(&intro, 0.0);
    desk.wait_for("Listening, no vocal");
    desk.assert_shows("Singing now: –, no vocal");
    desk.play(&intro.map(|_| [0.0; 2]), 8.0);
    desk.wait_for("Silent");
    desk.assert_shows("Overall now: –");

    // The same after a jump to where there is nothing.
    desk.play(&intro.cut(0.0..1.0), 0.0);
    desk.wait_for("Listening");
    desk.play(&intro.map(|_| [0.0; 2]), 500.0);
    desk.catch_up();
    desk.assert_shows("Silent");
}

#[test]
fn silence_dither_and_denormals_cause_no_redraw_and_the_scores_come_back_after_them() {
    let (mut desk, song) = (Desk::new(), Audio::demo());
    desk.play(&song.cut(10.0..16.0), 10.0);
    let quiet = |sample: f32| song.cut(0.0..15.0).map(|_| [sample, -sample]);
    desk.play(&quiet(0.0), 16.0);
    desk.wait_for("Silent");
    desk.play(&quiet(1e-7), 31.0);
    desk.play(&quiet(1e-41), 46.0);
    desk.catch_up();

    let changes = desk.shared.controls.changes();
    for (start_s, sample) in [(61.0, 0.0), (76.0, 1e-7), (91.0, 1e-41), (106.0, f32::NAN)] {
        desk.play(&quiet(sample), start_s);
        desk.shared.controls.set(Switch::Hold, false);
    }
    desk.catch_up();
    assert_eq!(desk.shared.controls.changes(), changes);
    desk.editor.run();

    desk.play(&song.cut(10.0..16.0), 121.0);
    desk.wait_until("a reading", |desk| !desk.shows("Overall now: –"));
}

#[test]
fn a_position_that_keeps_jumping_says_so() {
    let (mut desk, scrap) = (Desk::new(), Audio::demo().cut(10.0..10.1));
    desk.wait_until("a word of the jumps", |desk| {
        (0..20).for_each(|jump| desk.play(&scrap, f64::from(-jump)));
        desk.shows("Position keeps jumping")
    });
    desk.wait_for("Silent");
}

#[test]
fn at_the_smallest_size_and_on_hidpi_every_figure_is_in_view_and_has_a_tooltip() {
    let mut desk = Desk::new();
    desk.editor.set_pixels_per_point(2.0).step();
    // The harness keeps a margin of its own.
    desk.editor.set_size(SMALLEST + egui::vec2(16.0, 16.0));
    desk.play_part(&Audio::demo(), 10.0, 20.0);
    for (name, help) in [
        ("Overall now:", "The last ten seconds"),
        ("Audio quality song:", "The whole timeline"),
        ("Arrangement last move:", "What your last move did"),
        ("Heard:", "How much of the song"),
        ("Integrated:", "streaming services"),
        ("Short-term:", "last three seconds"),
        ("Range:", "loud sections"),
        ("True peak:", "between samples"),
        ("Correlation:", "loses level in mono"),
        ("Vocal:", "while it sings"),
    ] {
        desk.editor.remove_cursor();
        assert!(!desk.shows(help));
        let figure = desk.editor.get_by_label_contains(name);
        let (window, rect) = (desk.editor.ctx.content_rect(), figure.rect());
        assert!(window.contains_rect(rect), "{name} is at {rect} in {window}");
        figure.hover();
        desk.wait_for(help);
    }
}

#[test]
#[cfg_attr(windows, ignore = "the pack is stalled by a FIFO, which Windows lacks")]
fn with_the_engine_stalled_the_audio_thread_goes_on_and_the_editor_shows_the_gap() {
    let mut pack = StalledPack::new();
    let (mut desk, song) = (Desk::with_pack(Some(pack.path().into())), Audio::demo());
    let was_loading = desk.shows("Loading the model");

    // This is more than the ring holds, so it would never return if the audio thread waited.
    (desk.clock, desk.is_patient) = (Instant::now() - Duration::from_secs(32), false);
    desk.play(&song.cut(0.0..32.0), 0.0);
    let fell_behind = desk.shows("Falling behind");
    pack.release();
    assert!(was_loading && fell_behind);

    desk.catch_up();
    desk.clock += Duration::from_secs(60);
    desk.play(&song.cut(32.0..36.0), 32.0);
    desk.wait_for("Listening");
    desk.assert_shows("skipped");
    desk.stop();
    assert!(desk.export("Export report").0.incomplete);
    desk.is_patient = true;
    desk.play_part(&song, 0.0, 35.0);
    desk.assert_shows("Heard: 0:3");
    assert!(!desk.shows("skipped"));
}

#[test]
fn a_damaged_pack_is_named() {
    let pack = copy_of_the_pack();
    fs::write(pack.path().join("separator.onnx"), "not a graph").unwrap();
    let mut desk = Desk::with_pack(Some(pack.path().into()));
    desk.play_part(&Audio::demo(), 10.0, 11.0);
    desk.wait_for("separator.onnx is damaged");
    desk.assert_shows("Not scoring");
}

/// A process loads its runtime once, so this test runs itself again in a process of its own.
#[test]
fn a_missing_runtime_is_named() {
    if std::env::var_os("SONGSCORE_RUNTIME").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.arg("a_missing_runtime").env("SONGSCORE_RUNTIME", "/nowhere/onnxruntime.so");
        let output = String::from_utf8(again.output().unwrap().stdout).unwrap();
        return assert!(output.contains("ok. 1 passed"), "{output}");
    }
    Desk::new().wait_for("ONNX Runtime could not be loaded: SONGSCORE_RUNTIME names /nowhere/");
}
