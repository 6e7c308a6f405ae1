//! Instances and the library come and go. What is counted, or may crash, has a process of its own.
//! Our host counts nothing on macOS.

use std::time::Duration;
use std::{env, process, thread};

#[cfg(not(target_os = "macos"))]
use songscore_tests::usage::{allocated_mb, threads};
use songscore_tests::{Audio, AudioConfig, Format, Plugin, StalledPack, again, assert_same_scores};

use crate::{Studio, pass_through};

/// Runs the calling test again in a process of its own for each case. The formats take turns.
pub fn alone(cases: usize, test: impl FnOnce(Format, usize)) {
    const CASE: &str = "SONGSCORE_TEST_CASE";
    if let Ok(case) = env::var(CASE) {
        let case: usize = case.parse().unwrap();
        return test(Format::ALL[case % 2], case / 2);
    }
    // It holds the other tests off the environment, and takes away what a process leaves behind.
    let studio = Studio::new(Format::Clap, None);
    for case in 0..cases {
        let temporary = ["TMPDIR", "TMP"].map(|name| (name, studio.reports.path()));
        let run = again(&test).env(CASE, case.to_string()).envs(temporary).output().unwrap();
        let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
        print!("{said}");
        assert!(run.status.success() && said.contains("running 1 test"), "{}", run.status);
        // That is how it complains of being taken apart while it works, when it does not crash.
        assert!(!said.contains("[E:onnxruntime"));
    }
}

/// The kernel takes a moment to forget a thread that has been joined.
#[track_caller]
#[cfg(not(target_os = "macos"))]
fn assert_threads(most: usize) {
    let is_down = (0..1000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        threads() <= most
    });
    assert!(is_down, "{} threads are more than {most}", threads());
}

#[test]
fn two_instances_of_either_format_run_and_one_is_removed() {
    let song = Audio::demo().cut(0.0..24.0);
    let [first, second] = [song.cut(0.0..12.0), song.cut(12.0..24.0)];
    let expected = [first.out_of_phase().score(), song.score()];
    for (stays, goes) in [(0, 0), (1, 1), (0, 1)] {
        let studio = Studio::new(Format::ALL[stays], None);
        let mut other = Plugin::start(Format::ALL[goes], AudioConfig::stereo(song.rate, true));
        let mut plugin = studio.stereo(&song, true);
        pass_through(&mut plugin, &first, Some(0.0));
        pass_through(other.as_mut().unwrap(), &first.out_of_phase(), Some(0.0));
        drop(other);
        pass_through(&mut plugin, &second, Some(12.0));
        drop(plugin);

        let reports = studio.reports();
        assert_eq!(reports.len(), 2);
        reports.iter().zip(&expected).for_each(|(a, b)| assert_same_scores(a, b));
    }
}

#[test]
#[cfg(not(target_os = "macos"))]
fn sixteen_instances_share_a_few_threads_and_each_gets_its_report() {
    alone(2, |format, _| {
        let (studio, song) = (Studio::new(format, None), Audio::demo().cut(10.0..13.5));
        let (expected, before) = (song.score(), threads());
        let mut plugins: Vec<_> = (0..16).map(|_| studio.stereo(&song, true)).collect();
        for plugin in &mut plugins {
            pass_through(plugin, &song, Some(0.0));
        }
        assert_threads(before + 5);
        drop(plugins);
        let reports = studio.reports();
        assert_eq!(reports.len(), 16);
        reports.iter().for_each(|report| assert_same_scores(report, &expected));
    });
}

/// With no other instance about, each round unloads the library and starts to load the model.
#[test]
#[cfg(not(target_os = "macos"))]
fn two_hundred_rounds_leak_no_thread_and_no_memory() {
    alone(2, |format, _| {
        let (studio, song) = (Studio::new(format, None), Audio::demo().cut(10.0..13.5));
        let round = |seconds: f64, pause_ms: u64| {
            let mut plugin = studio.stereo(&song, seconds > 3.0);
            pass_through(&mut plugin, &song.cut(0.0..seconds), Some(0.0));
            thread::sleep(Duration::from_millis(pause_ms));
        };
        round(3.5, 0);
        let (threads, mb) = (threads(), allocated_mb());
        (0..8).for_each(|number| round(0.5, 15 * number));

        let mut keeper = studio.stereo(&song, true);
        pass_through(&mut keeper, &song, Some(0.0));
        keeper.stop();
        for number in 0..190 {
            if number % 19 == 0 { round(3.5, 0) } else { round(0.3, number % 7 * 7) }
        }
        drop(keeper);
        assert_eq!(studio.reports().len(), 12);
        assert_threads(threads);
        let growth = allocated_mb() - mb;
        println!("{growth:.3} MB more");
        assert!(growth < 1.0);
    });
}

/// A thread that has been in the library runs some of its code as it ends.
#[test]
fn the_library_is_unloaded_and_loaded_again_by_threads_that_then_end() {
    alone(2, |format, _| {
        let (studio, song) = (Studio::new(format, None), Audio::demo().cut(10.0..14.0));
        for _ in 0..3 {
            let song = song.clone();
            let bounce = move || {
                let mut plugin =
                    Plugin::start(format, AudioConfig::stereo(song.rate, true)).unwrap();
                pass_through(&mut plugin, &song, Some(0.0));
            };
            thread::spawn(bounce).join().unwrap();
        }
        let (reports, expected) = (studio.reports(), song.score());
        assert_eq!(reports.len(), 3);
        reports.iter().for_each(|report| assert_same_scores(report, &expected));
    });
}

#[test]
fn a_host_may_exit_without_closing_the_plugin_while_it_loads_or_scores() {
    alone(8, |format, case| {
        let (studio, song) = (Studio::new(format, None), Audio::demo());
        let mut plugin = studio.stereo(&song, true);
        let (seconds, pause_ms) = [(3.0, 70), (3.0, 150), (12.0, 0), (16.0, 5)][case];
        pass_through(&mut plugin, &song.cut(0.0..seconds), Some(0.0));
        thread::sleep(Duration::from_millis(pause_ms));
        if case == 3 {
            thread::spawn(|| process::exit(0)).join().unwrap();
        }
        process::exit(0);
    });
}

#[test]
#[cfg_attr(windows, ignore = "the pack is stalled by a FIFO, which Windows lacks")]
fn closing_does_not_wait_for_a_pack_that_is_slow_to_load() {
    alone(2, |format, _| {
        let (mut pack, song) = (StalledPack::new(), Audio::demo().cut(10.0..11.0));
        let studio = Studio::new(format, Some(pack.path()));
        let mut plugin = studio.stereo(&song, false);
        pass_through(&mut plugin, &song, Some(0.0));
        pack.wait_for_a_reader();
        drop(plugin);
        pack.release();
    });
}

#[test]
#[cfg_attr(windows, ignore = "the pack is stalled by a FIFO, which Windows lacks")]
fn closing_gives_up_on_a_bounce_that_is_stuck_and_its_report_comes_later() {
    alone(1, |format, _| {
        let (mut pack, song) = (StalledPack::new(), Audio::demo().cut(10.0..13.5));
        let studio = Studio::new(format, Some(pack.path()));
        let mut plugin = studio.stereo(&song, true);
        pass_through(&mut plugin, &song, Some(0.0));
        drop(plugin);
        pack.release();
        studio.wait_for_reports(1);
    });
}

/// The models cost minutes for two hours, so most of this is noise too quiet for them to run on.
#[test]
#[cfg(not(target_os = "macos"))]
fn two_hours_of_audio_leave_memory_flat() {
    alone(1, |format, _| {
        let studio = Studio::new(format, None);
        let music = Audio::demo().cut(10.0..15.0).filtered("aresample=8000").padded(0, 295);
        let mut rng = fastrand::Rng::with_seed(2);
        let five_minutes = music.map(|frame| frame.map(|x| x + 2e-5 * (rng.f32() - 0.5)));
        let mut plugin = studio.stereo(&five_minutes, true);
        let megabytes = (0..24).map(|part| {
            plugin.play(&five_minutes.frames, Some(300.0 * f64::from(part)), || 4096).unwrap();
            allocated_mb()
        });
        let megabytes: Vec<_> = megabytes.collect();
        drop(plugin);
        assert_eq!(studio.reports()[0].duration_s, 7200.0);
        let least = |part: &[f64]| part.iter().copied().fold(f64::MAX, f64::min);
        println!("{megabytes:.1?}");
        assert!(least(&megabytes[20..]) - least(&megabytes[1..5]) < 5.0);
    });
}
