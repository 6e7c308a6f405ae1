//! The same song in other rates and formats.

use std::fs;

use songscore_engine::Status;
use songscore_tests::{Audio, assert_close, assert_same_scores, but_singing, ffmpeg, score};
use tempfile::TempDir;

fn converted(song: &Audio, options: &str, name: &str) -> songscore_engine::Report {
    let folder = TempDir::new().unwrap();
    let source = song.write(folder.path().join("source.wav"));
    score(&ffmpeg(&source, options, folder.path().join(name)))
}

#[test]
fn the_cc0_song_scores_alike_at_every_full_rate() {
    let song = Audio::cc0().cut(60.0..80.0);
    let expected = song.score();
    for rate in [44_100, 48_000, 88_200, 192_000] {
        let report = converted(&song, &format!("-ar {rate} -c:a pcm_f32le"), "song.wav");
        assert_close(&report.scores, &expected.scores, 1.5);
    }
}

#[test]
fn low_rates_are_scored_and_absurd_ones_refused() {
    let song = Audio::demo().cut(10.0..20.0);
    for rate in [8_000, 11_025, 22_050] {
        let report = converted(&song, &format!("-ar {rate}"), "song.wav");
        assert_eq!((report.status, report.windows.len()), (Status::Scored, 1));
    }
    assert!(converted(&song, "-ar 4000", "song.wav").error.unwrap().contains("4000 Hz"));
}

#[test]
fn lossless_formats_score_as_the_float_file_does() {
    let song = Audio::demo().cut(10.0..20.0);
    let expected = song.score();
    for (options, name) in [
        ("-c:a pcm_s24le", "mix.v2.WAV"),
        ("-c:a pcm_s24be", "song.aiff"),
        ("-c:a pcm_s24be", "song.caf"),
        ("-c:a alac", "歌.m4a"),
        ("-f flac", "flac-by-another-name.mp3"),
    ] {
        assert_same_scores(&converted(&song, options, name), &expected);
    }
}

#[test]
fn lossy_formats_score_about_the_same() {
    let song = Audio::demo().cut(10.0..20.0);
    let expected = song.score();
    for name in ["song.mp3", "song.m4a", "song.ogg"] {
        let report = converted(&song, "-b:a 256k", name);
        assert_eq!(report.warnings, [""; 0], "{name}");
        assert_close(&but_singing(&report.scores), &but_singing(&expected.scores), 3.0);
    }
}

#[test]
fn a_mono_file_scores_as_dual_mono() {
    let song = Audio::demo().cut(10.0..20.0).map(|[left, _]| [left; 2]);
    assert_same_scores(&converted(&song, "-ac 1 -c:a pcm_f32le", "song.wav"), &song.score());
}

#[test]
fn surround_is_mixed_down_and_says_so() {
    let song = Audio::demo().cut(10.0..20.0);
    let report = converted(&song, "-af pan=5.1|BL=c0|BR=c1|LFE=c0 -c:a pcm_f32le", "song.wav");
    assert_same_scores(&report, &song.score());
    assert_eq!(report.warnings, ["The 6 channels were mixed down to stereo."]);
}

#[test]
fn a_truncated_file_is_scored_as_far_as_it_goes() {
    let folder = TempDir::new().unwrap();
    let path = Audio::demo().cut(6.0..30.0).write(folder.path().join("song.wav"));
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();

    let report = score(&path);
    assert_eq!((report.status, report.incomplete), (Status::Scored, true));
    assert_eq!(report.warnings, ["The file ends 12.0 s before its header says."]);
}
