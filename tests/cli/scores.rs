//! What moves the scores and the meters, and what must not.

use songscore_engine::Report;
use songscore_tests::{Audio, assert_same_meters, assert_same_scores};

fn chorus() -> Audio {
    Audio::long().cut(55.0..85.0)
}

fn quality(report: &Report) -> f32 {
    report.scores["audio_quality"].unwrap().value
}

#[test]
fn gain_polarity_and_swapped_channels_leave_a_song_alone() {
    let song = chorus();
    let expected = song.score();
    for gain in [0.01, 7.3, -1.0] {
        assert_same_scores(&song.map(|frame| frame.map(|x| x * gain)).score(), &expected);
    }
    assert_same_scores(&song.map(|[left, right]| [right, left]).score(), &expected);
}

#[test]
fn the_cc0_song_has_a_singing_score_only_where_it_is_sung() {
    let report = Audio::cc0().score();
    let is_sung = |start_s: f64| {
        let window = report.windows.iter().find(|w| (w.start_s - start_s).abs() < 1.0).unwrap();
        assert!(window.scores["overall"].is_some());
        window.scores["singing"].is_some()
    };
    assert_eq!([0.0, 10.0, 60.0].map(is_sung), [true; 3]);
    assert_eq!([30.0, 40.0].map(is_sung), [false; 2]);
    // The backing's last third has sampled shouts, which are a voice and pass for singing.
    assert!(Audio::cc0_stem("accompaniment").cut(0.0..90.0).score().scores["singing"].is_none());
}

#[test]
fn hiss_and_inverted_phase_lower_a_song_and_are_named() {
    let (song, mut rng) = (chorus(), fastrand::Rng::with_seed(1));
    let clean = song.score();
    let hissing = song.map(|frame| frame.map(|x| x + 0.06 * (rng.f32() - 0.5)));
    for (kind, damaged) in [("hiss", hissing), ("out_of_phase", song.out_of_phase())] {
        let report = damaged.score();
        assert!(quality(&report) < quality(&clean) - 2.0, "{kind}");
        assert!(report.findings.iter().any(|finding| finding.kind == kind), "{kind}");
        assert!(clean.findings.iter().all(|finding| finding.kind != kind), "{kind}");
    }
}

#[test]
fn a_tone_and_noise_are_not_good_songs() {
    let (song, mut rng, mut phase) =
        (Audio::demo().cut(0.0..10.0), fastrand::Rng::with_seed(1), 0.0_f64);
    let tone = song.map(|_| {
        phase += 0.13;
        [0.3 * phase.sin() as f32; 2]
    });
    for signal in [tone, song.map(|_| [rng.f32() - 0.5, rng.f32() - 0.5])] {
        let scores = signal.score().scores;
        assert!(scores["overall"].unwrap().value < 30.0, "{scores:?}");
        assert!(scores["singing"].is_none());
    }
}

#[test]
fn the_song_score_is_equation_11_over_the_windows() {
    let report = Audio::demo().score();
    let windows = report.windows.iter().map(|window| window.scores["overall"].unwrap());
    let weighted = windows.map(|score| (score.value, 1.0 / (score.high - score.low)));
    let (sum, total) = weighted.fold((0.0, 0.0), |(sum, total), (y, w)| (sum + w * y, total + w));
    assert!((report.scores["overall"].unwrap().value - sum / total).abs() < 1e-3);
}

#[test]
fn the_meters_agree_with_ffmpeg() {
    let song = Audio::long().cut(10.0..70.0);
    assert_same_meters(&song.score().meters, &song.ffmpeg_meters());
}

#[test]
fn correlation_runs_from_mono_to_cancelling() {
    let song = Audio::demo().cut(10.0..14.0);
    let correlation =
        |gain: f32| song.map(|[l, _]| [l, gain * l]).score().meters.stereo_correlation;
    assert_eq!([0.5, -1.0, 0.0].map(correlation), [Some(1.0), Some(-1.0), None]);
}

#[test]
fn a_second_thread_changes_no_digit() {
    let folder = tempfile::tempdir().unwrap();
    let [vocals, backing] = Audio::long_stems().map(|stem| stem.cut(55.0..76.3).padded(1, 6));
    let twice = |it: &Audio| Audio { frames: it.frames.repeat(2), rate: it.rate };
    let mix = twice(&backing.plus(&vocals, 1.0)).write(folder.path().join("mix.wav"));
    let bus = twice(&vocals).write(folder.path().join("bus.wav"));
    for options in [&[][..], &["--vocals".as_ref(), bus.as_os_str()]] {
        let [one, two] = ["1", "2"].map(|threads| {
            let mut score = songscore_tests::songscore(["score", "--json", "--threads", threads]);
            score.args(options).arg(&mix).output().unwrap()
        });
        assert!(one.status.success() && one.stdout == two.stdout);
    }
}
