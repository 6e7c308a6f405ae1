//! What gets a report, and that the report is the command line's.

use songscore_tests::{Audio, AudioConfig, Daw, Format, Plugin, StalledPack, assert_same_scores};

use crate::{Studio, count, memory, pass_through, play_live};

#[test]
fn an_offline_render_of_a_song_scores_as_the_file_does() {
    let (studio, song) = (Studio::new(Format::Clap, None), Audio::long());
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
    let song = Audio::demo();
    let expected = song.score();
    for studio in Studio::both() {
        pass_through(&mut studio.stereo(&song, false), &song.padded(3, 40), None);
        assert_same_scores(&studio.reports()[0], &expected);
    }
}

/// The short ones never get far enough ahead of the clock to be held as a long one is.
#[test]
fn renders_that_are_cancelled_and_follow_at_once_each_get_a_whole_report() {
    let songs = [20.0, 9.0].map(|end_s| Audio::demo().cut(0.0..end_s));
    let (expected, order) = (songs.each_ref().map(Audio::score), [0, 1, 1, 1, 1, 0]);
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&songs[0], false);
        for index in order {
            pass_through(&mut plugin, &songs[index], Some(3600.0));
        }
        drop(plugin);

        let reports = studio.reports();
        assert_eq!(reports.len(), order.len());
        reports.iter().zip(order).for_each(|(report, i)| assert_same_scores(report, &expected[i]));
    }
}

/// With the engine stalled, an audio thread that waited would go on waiting.
#[test]
#[cfg_attr(windows, ignore = "the pack is stalled by a FIFO, which Windows lacks")]
fn real_time_play_straight_after_a_render_never_waits_and_gets_no_report() {
    let (song, expected) = (Audio::demo(), Audio::demo().cut(10.0..13.5).score());
    for format in Format::ALL {
        let mut pack = StalledPack::new();
        let studio = Studio::new(format, Some(pack.path()));
        let mut plugin = studio.stereo(&song, true);
        pass_through(&mut plugin, &song.cut(10.0..13.5), Some(10.0));
        plugin.set_offline(false).unwrap();
        play_live(&mut plugin, &song.cut(20.0..23.2), 20.0);
        pack.release();
        drop(plugin);
        let [report] = &studio.reports()[..] else { panic!("only the render gets a report") };
        assert_same_scores(report, &expected);
    }
}

#[test]
fn a_render_that_is_announced_while_active_gets_a_report_however_slow_it_is() {
    let song = Audio::demo().cut(10.0..13.2);
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&song, false);
        plugin.set_offline(true).unwrap();
        play_live(&mut plugin, &song, 0.0);
        drop(plugin);
        let [report] = &studio.reports()[..] else { panic!("one bounce gives one report") };
        assert_same_scores(report, &song.score());
    }
}

#[test]
fn a_host_that_announces_its_renders_may_play_far_ahead_of_the_clock() {
    let song = Audio::demo().cut(0.0..12.0);
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&song, true);
        pass_through(&mut plugin, &song.cut(0.0..4.0), Some(0.0));
        plugin.set_offline(false).unwrap();
        pass_through(&mut plugin, &song, Some(0.0));
        drop(plugin);
        assert_eq!(studio.reports().len(), 1);
    }
}

#[test]
fn live_play_that_carries_on_from_a_render_is_kept_out_of_its_report_and_goes_on_the_timeline() {
    let (render, live) = (Audio::demo().cut(0.0..12.0), Audio::demo().cut(12.0..18.0));
    let expected = render.score();
    for is_announced in [true, false] {
        let studio = Studio::new(Format::Vst3, None);
        let mut plugin = studio.stereo(&render, is_announced);
        pass_through(&mut plugin, &render, Some(0.0));
        plugin.set_offline(false).unwrap();
        play_live(&mut plugin, &live, 12.0);
        plugin.suspend();
        let windows = |plugin: &mut _| count(&memory(plugin)["timeline"]["song"]["windows"]);
        crate::wait_until("a window", || windows(&mut plugin) == 1);
        let [report] = &studio.reports()[..] else { panic!("only the render gets a report") };
        assert_eq!((report.duration_s, report.incomplete), (12.0, false));
        assert_same_scores(report, &expected);
    }
}

#[test]
fn in_audacity_which_calls_all_play_offline_the_clock_decides() {
    let (studio, song) = (Studio::new(Format::Vst3, None), Audio::demo().cut(10.0..13.2));
    let daw = Daw { name: "Audacity VST3 host application", ..Daw::default() };
    let mut plugin = Plugin::in_daw(studio.format, daw).unwrap();
    plugin.activate(AudioConfig::stereo(song.rate, true)).unwrap();
    play_live(&mut plugin, &song, 0.0);
    pass_through(&mut plugin, &Audio::demo().cut(0.0..12.0), Some(0.0));
    drop(plugin);
    assert_eq!(studio.reports().iter().map(|it| it.duration_s).collect::<Vec<_>>(), [12.0]);
}

#[test]
fn silence_and_a_blip_get_no_report() {
    let song = Audio::demo();
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&song, true);
        pass_through(&mut plugin, &song.map(|_| [0.0; 2]), Some(0.0));
        pass_through(&mut plugin, &song.cut(10.0..12.0).padded(5, 5), Some(0.0));
        drop(plugin);
        assert_eq!(studio.reports(), []);
    }
}
