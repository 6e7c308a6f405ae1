//! Loop, tweak, compare.

use songscore_tests::{Audio, assert_close};

use crate::desk::Desk;

fn passes(desk: &mut Desk) -> Vec<String> {
    desk.click("Passes");
    let rows = desk.all("Pass ").into_iter().filter(|row| row.matches(", ").count() > 1);
    rows.rev().collect()
}

/// A change within the pack's noise is shown as none.
#[track_caller]
fn assert_moved(desk: &mut Desk, name: &str, label: &str, points: f32) {
    let model = desk.export("Export report").0.model.unwrap();
    let is_noise = model.is_noise(name, points);
    match desk.figure(&format!("{label} last move:")) {
        Some(shown) => assert!(!is_noise && (shown - points).abs() < 0.06, "{shown}, {points}"),
        None => assert!(is_noise, "{label} moved by {points}"),
    }
}

#[test]
fn a_move_in_mid_pass_is_told_whole_and_stays_on_show() {
    let (mut desk, song) = (Desk::new(), Audio::demo().cut(10.0..22.0));
    let moved = song.filtered("equalizer=f=315:t=o:w=1:g=3");
    let frames = [song.cut(0.0..7.0).frames, moved.cut(7.0..12.0).frames].concat();
    let partway = Audio { frames, ..song.cut(0.0..1.0) };
    for pass in [&song, &partway, &moved, &moved] {
        desk.play(pass, 10.0);
    }
    desk.stop();
    desk.assert_shows("Passes 2 to 3, no change since");
    let line = desk.all("around 315 Hz").remove(0);
    let words = line.split(" dB around").next().unwrap().rsplit(' ').next().unwrap();
    assert!((words.parse::<f32>().unwrap() - 3.0).abs() < 0.5 && !line.contains("Only"), "{line}");
    assert!(passes(&mut desk)[3].ends_with("No change"));
}

#[test]
fn each_pass_shows_what_the_fader_did() {
    let [vocals, backing] = Audio::long_stems().map(|stem| stem.cut(64.0..79.0));
    let [mix, tweaked] = [1.0, 3.0].map(|gain| backing.plus(&vocals, gain));
    let mut desk = Desk::new();
    for pass in [&mix, &mix, &mix.gained(-2.0), &tweaked] {
        desk.play(pass, 64.0);
    }
    desk.stop();

    let passes = passes(&mut desk);
    let words = ["First pass", "No change", "Level -2.0 dB, and no other change."];
    for (number, (pass, words)) in (1..).zip(passes.iter().zip(words)) {
        assert_eq!(*pass, format!("Pass {number}, 1:04 to 1:19, {words}"));
    }
    let [before, after] = [mix, tweaked].map(|audio| audio.score().scores);
    for (name, label) in [("overall", "Overall"), ("arrangement", "Arrangement")] {
        let expected = after[name].unwrap().value - before[name].unwrap().value;
        assert_moved(&mut desk, name, label, expected);
    }
    assert!(passes[3].contains("Vocal up"), "{passes:?}");
}

#[test]
fn an_untouched_mix_reads_no_change_wherever_playback_starts() {
    let (mut desk, song) = (Desk::new(), Audio::demo());
    desk.play_part(&song, 0.0, 35.0);
    let scores = desk.all("song: ");
    for (start_s, end_s) in [(1.37, 14.0), (12.9, 31.1), (20.01, 24.5)] {
        desk.play_part(&song, start_s, end_s);
        assert_eq!(desk.all("last move: no change").len(), 4, "from {start_s} s");
    }
    assert_eq!(desk.all("song: "), scores);
    assert!(!desk.shows("out of date"));
}

#[test]
fn a_mix_with_something_random_in_it_reads_no_change_and_a_small_move_does_not() {
    let (mut desk, song, mut rng) =
        (Desk::new(), Audio::demo().cut(10.0..22.0), fastrand::Rng::with_seed(1));
    let mut pass = |song: &Audio| song.map(|frame| frame.map(|x| x + 0.02 * (rng.f32() - 0.5)));
    desk.play(&pass(&song.cut(3.3..12.0)), 13.3);
    desk.play(&pass(&song), 10.0);
    desk.play(&pass(&song), 10.0);
    desk.play(&pass(&song.filtered("equalizer=f=1000:t=o:w=1:g=0.5")), 10.0);
    desk.stop();
    let is_unchanged: Vec<_> =
        passes(&mut desk).iter().map(|pass| pass.ends_with("No change")).collect();
    assert_eq!(is_unchanged, [false, true, true, false]);
}

#[test]
fn a_one_bar_loop_is_scored_as_it_is_heard() {
    let (mut desk, bar) = (Desk::new(), Audio::demo().cut(12.0..14.0));
    let damaged = bar.out_of_phase();
    desk.play(&bar.cut(0.7..2.0), 12.7);
    for pass in [&bar, &bar, &damaged, &damaged.cut(0.0..0.5)] {
        desk.play(pass, 12.0);
    }
    // The last half second is heard after the pass before it is done, and Now is still up.
    desk.catch_up();
    let now = desk.figure("Audio quality now:");
    desk.assert_shows("Listening");
    desk.click("Bars");
    desk.wait_for("Out of phase at bar 7");
    desk.wait_until("the third pass", |desk| passes(desk).len() == 3);
    assert_eq!(passes(&mut desk)[..2], ["Pass 1, bar 7, No change", "Pass 2, bar 7, No change"]);

    let [before, after] = [bar, damaged].map(|bar| {
        let repeated = Audio { frames: bar.frames.repeat(6), ..bar }.cut(0.0..10.5);
        repeated.score().scores["audio_quality"].unwrap().value
    });
    assert_moved(&mut desk, "audio_quality", "Audio quality", after - before);
    desk.wait_for(&format!("Audio quality song: {after:.1}"));
    assert!((now.unwrap() - after).abs() < 5.0);
}

#[test]
fn a_short_loop_that_has_gone_round_untouched_still_hears_a_small_move() {
    let (mut desk, bar) = (Desk::new(), Audio::demo().cut(12.0..14.0));
    let moved = bar.filtered("equalizer=f=3000:t=o:w=1:g=2");
    for pass in [&bar; 5].into_iter().chain([&moved; 4]).chain([&bar.cut(0.0..0.5)]) {
        desk.play(pass, 12.0);
    }
    desk.stop();
    let changed = passes(&mut desk).into_iter().map(|pass| !pass.ends_with("No change"));
    assert_eq!(changed.map(u8::from).collect::<Vec<_>>(), [1, 0, 0, 0, 0, 1, 0, 0, 0]);
    let repeated = Audio { frames: moved.frames.repeat(6), ..moved }.cut(0.0..10.5);
    assert_close(&desk.export("Export report").0.scores, &repeated.score().scores, 0.1);
}

#[test]
fn a_short_loop_that_keeps_changing_skips_passes_but_never_its_last() {
    let bar = Audio::demo().cut(12.0..14.0);
    let leaning = |step: u8| bar.map(|[left, right]| [left, right * (1.0 - 0.1 * f32::from(step))]);
    for (count, rest_s) in [(7, 0.1), (8, 0.5), (9, 2.7)] {
        let mut desk = Desk::new();
        (0..count).for_each(|step| desk.play(&leaning(step), 12.0));
        let last = leaning(count - 1);
        let repeated = Audio { frames: last.frames.repeat(6), ..last }.cut(0.0..10.5);
        desk.play(&repeated.cut(0.0..rest_s), 12.0);
        desk.stop();
        assert!((4..usize::from(count)).contains(&passes(&mut desk).len()));
        assert_close(&desk.export("Export report").0.scores, &repeated.score().scores, 0.1);
    }
}

#[test]
fn a_short_loop_hears_a_change_on_the_sidechain_alone() {
    let [vocals, backing] = Audio::long_stems().map(|stem| stem.cut(64.0..66.0));
    let (mut desk, mix) = (Desk::new(), backing.plus(&vocals, 1.0));
    desk.click("Vocal");
    desk.click("Use the sidechain");
    let mut rng = fastrand::Rng::with_seed(1);
    let another_track = vocals.map(|_| [0.3 * (rng.f32() - 0.5); 2]);
    for (bus, words) in [(vocals, "From the vocal bus"), (another_track, "does not fit it")] {
        desk.vocals = Some(bus);
        (0..9).for_each(|_| desk.play(&mix, 64.0));
        desk.wait_for(words);
    }
}

#[test]
fn a_move_in_the_first_second_of_a_pass_leaves_no_trace_after_the_next() {
    let (mut desk, song) = (Desk::new(), Audio::demo());
    let chorus = song.cut(14.0..24.0);
    let frames =
        [chorus.cut(0.0..1.0).gained(9.0).out_of_phase().frames, chorus.cut(1.0..10.0).frames];
    let fixed_late = Audio { frames: frames.concat(), ..chorus };
    desk.play(&fixed_late, 14.0);
    desk.play_part(&song, 14.0, 24.0);
    assert_eq!(desk.export("Export report").0.scores, chorus.score().scores);

    desk.play(&fixed_late, 14.0);
    desk.play_part(&song, 0.0, 30.0);
    assert_eq!(desk.all("Heard: "), ["Heard: 0:30 of 0:30"]);
}

#[test]
fn playing_the_whole_song_after_a_move_in_a_loop_is_no_second_move() {
    let (mut desk, song) = (Desk::new(), Audio::demo().cut(10.0..30.0));
    let brighter = song.filtered("treble=g=4");
    desk.play_part(&song, 0.0, 20.0);
    desk.play_part(&brighter, 10.0, 20.0);
    desk.play_part(&brighter, 0.0, 20.0);
    desk.assert_shows("Pass 2, no change since");
}

#[test]
fn the_first_move_after_a_project_is_reopened_is_told_too() {
    let (mut first, song) = (Desk::new(), Audio::demo().cut(10.0..22.0));
    first.play_part(&song, 0.0, 12.0);
    let mut desk = first.reopened(None);
    desk.play_part(&song.filtered("equalizer=f=1000:t=o:w=1:g=3"), 0.0, 12.0);
    desk.assert_shows("around 1 kHz");
}
