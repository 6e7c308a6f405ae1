//! Whatever goes wrong, the audio passes.

use songscore_engine::Status;
use songscore_tests::{Audio, assert_close, copy_of_the_pack};

use crate::{Studio, pass_through};

#[test]
fn with_a_damaged_pack_the_audio_passes_and_the_report_names_the_cause() {
    let pack = copy_of_the_pack();
    std::fs::write(pack.path().join("scorer.onnx"), "not a graph").unwrap();
    let (studio, song) = (Studio::new(Some(pack.path())), Audio::demo());
    pass_through(&mut studio.stereo(&song, true), &song, Some(0.0));

    let report = studio.reports().remove(0);
    assert_eq!(report.status, Status::Error);
    assert!(report.error.unwrap().contains("scorer.onnx is damaged"));
}

#[test]
fn nan_infinity_and_denormals_pass_and_spoil_nothing() {
    let (studio, clean) = (Studio::new(None), Audio::demo().cut(10.0..25.0));
    let mut song = clean.clone();
    song.frames[100_000] = [f32::NAN, f32::NEG_INFINITY];
    song.frames[100_001] = [1e-42, -0.0];
    pass_through(&mut studio.stereo(&song, true), &song, Some(0.0));

    let report = studio.reports().remove(0);
    assert_close(&report.scores, &clean.score().scores, 1.5);
    assert!(report.warnings[0].contains("NaN"));
}

#[test]
fn a_position_that_jumps_on_every_block_gives_no_score() {
    let (studio, song) = (Studio::new(None), Audio::demo());
    let mut plugin = studio.stereo(&song, true);
    for tenth in 0..100 {
        let start_s = f64::from(tenth) / 10.0;
        pass_through(&mut plugin, &song.cut(start_s..start_s + 0.1), Some(-7.0 * start_s));
    }
    drop(plugin);
    assert_eq!(studio.reports(), []);
}
