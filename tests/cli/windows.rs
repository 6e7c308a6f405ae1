//! Where windows lie, and what has no score.

use songscore_engine::Status;
use songscore_tests::{Audio, assert_close, assert_same_scores, but_singing};

fn spans(length_s: f64) -> Vec<(f64, f64)> {
    let report = Audio::demo().cut(6.0..6.0 + length_s).score();
    report.windows.iter().map(|window| (window.start_s, window.end_s)).collect()
}

#[test]
fn windows_are_ten_seconds_every_five_and_a_tail_needs_a_chunk() {
    assert_eq!(spans(3.0), [(0.0, 3.0)]);
    assert_eq!(spans(9.0), [(0.0, 9.0)]);
    assert_eq!(spans(10.0), [(0.0, 10.0)]);
    assert_eq!(spans(12.4), [(0.0, 10.0)]);
    assert_eq!(spans(12.5), [(0.0, 10.0), (5.0, 12.5)]);
    assert_eq!(spans(19.0), [(0.0, 10.0), (5.0, 15.0), (10.0, 19.0)]);
}

#[test]
fn two_milliseconds_more_or_less_change_nothing() {
    let score = |length_s: f64| Audio::demo().cut(6.0..6.0 + length_s).score();
    let exact = score(20.0);
    assert_same_scores(&score(20.002), &exact);
    assert_close(&score(19.998).scores, &exact.scores, 0.5);
}

#[test]
fn padding_moves_the_times_and_nothing_else() {
    let song = Audio::demo().cut(6.0..22.0);
    let (plain, padded) = (song.score(), song.padded(7, 30).score());
    assert_eq!((&padded.scores, padded.meters), (&plain.scores, plain.meters));
    assert_eq!((padded.duration_s, padded.scored_s), (53.0, 15.0));
    assert_eq!(padded.windows[0].start_s, 7.0);
}

#[test]
fn a_silent_stretch_has_no_score_and_stays_out_of_the_song() {
    let part = Audio::demo().cut(10.0..20.0);
    let frames = [part.padded(0, 30).frames, part.frames].concat();
    let report = Audio { frames, ..part }.score();
    let scored: Vec<_> =
        report.windows.iter().filter(|w| w.is_scored()).map(|w| w.start_s).collect();
    assert_eq!(scored, [0.0, 5.0, 35.0, 40.0]);
    assert_close(&but_singing(&report.scores), &but_singing(&report.windows[0].scores), 5.0);
}

#[test]
fn silence_dither_and_a_blip_have_no_score() {
    let (song, mut rng) = (Audio::demo(), fastrand::Rng::with_seed(1));
    let dither = song.map(|_| [(); 2].map(|()| (rng.f32() - rng.f32()) / 32768.0));
    for (audio, status) in [
        (song.map(|_| [0.0; 2]), Status::Silent),
        (dither, Status::Silent),
        (song.cut(10.0..12.9).padded(5, 5), Status::TooShort),
    ] {
        let report = audio.score();
        assert_eq!(report.status, status);
        assert_eq!(report.scores.values().collect::<Vec<_>>(), [&None; 4]);
    }
}
