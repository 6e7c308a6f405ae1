//! What gets a report, and that the report is the command line's.

use std::time::Duration;

use songscore_host::{Plugin, Setup};
use songscore_tests::{Audio, assert_same_scores};

use crate::{Studio, pass_through};

#[test]
fn an_offline_render_of_the_cc0_song_scores_as_the_file_does() {
    let (studio, song) = (Studio::new(None), Audio::cc0());
    let mut plugin = studio.stereo(&song, true);
    assert_eq!(plugin.latency(), Some(0));
    pass_through(&mut plugin, &song, Some(0.0));
    drop(plugin);

    let [report] = &studio.reports()[..] else { panic!("one bounce gives one report") };
    let expected = song.score();
    assert_eq!(report.windows.len(), 25);
    assert_same_scores(report, &expected);
    assert_eq!(report.meters, expected.meters);
}

#[test]
fn a_render_with_no_flag_and_no_transport_is_told_by_its_speed() {
    let (studio, song) = (Studio::new(None), Audio::demo());
    pass_through(&mut studio.stereo(&song, false), &song.padded(3, 20), None);
    assert_same_scores(&studio.reports()[0], &song.score());
}

#[test]
fn renders_that_follow_at_once_each_get_a_whole_report() {
    let (studio, song) = (Studio::new(None), Audio::demo());
    let parts = [song.clone(), song.cut(5.0..30.0), song.cut(20.0..26.0)];
    let mut plugin = studio.stereo(&song, false);
    for part in &parts {
        pass_through(&mut plugin, part, Some(3600.0));
    }
    drop(plugin);

    let reports = studio.reports();
    assert_eq!(reports.len(), parts.len());
    reports.iter().zip(parts).for_each(|(report, part)| assert_same_scores(report, &part.score()));
}

#[test]
fn mono_scores_as_dual_mono() {
    let studio = Studio::new(None);
    let song = Audio::demo().cut(10.0..25.0).map(|[left, _]| [left; 2]);
    let setup = Setup { rate: song.rate, channels: 1, offline: true };
    pass_through(&mut Plugin::start(setup).unwrap(), &song, Some(-2.0));
    assert_same_scores(&studio.reports()[0], &song.score());
}

#[test]
fn silence_and_a_blip_get_no_report() {
    let (studio, song) = (Studio::new(None), Audio::demo());
    let mut plugin = studio.stereo(&song, true);
    pass_through(&mut plugin, &song.map(|_| [0.0; 2]), Some(0.0));
    pass_through(&mut plugin, &song.cut(10.0..12.0).padded(5, 5), Some(0.0));
    drop(plugin);
    assert_eq!(studio.reports(), []);
}

#[test]
fn playing_in_real_time_gets_no_report() {
    let (studio, song) = (Studio::new(None), Audio::demo().cut(10.0..14.0));
    let block = || {
        std::thread::sleep(Duration::from_millis(100));
        song.rate as usize / 10
    };
    studio.stereo(&song, false).play(&song.frames, Some(0.0), block).unwrap();
    assert_eq!(studio.reports(), []);
}
