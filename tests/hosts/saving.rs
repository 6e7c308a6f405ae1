//! The host hears that there is something to save, though the editor is never opened.

use std::thread;

use songscore_tests::{Audio, AudioConfig, Daw, Format, PROJECT_0_1_0, Plugin};

use crate::{Studio, pass_through, wait_until};

#[test]
#[cfg_attr(target_os = "macos", ignore = "our host has no main loop there")]
fn each_change_since_a_save_is_announced_on_the_main_thread() {
    let (song, main) = (Audio::demo().cut(10.0..14.0), thread::current().id());
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&song, true);
        for count in 1..=2 {
            pass_through(&mut plugin, &song, Some(0.0));
            // The transport stops.
            pass_through(&mut plugin, &song.cut(0.0..0.1).map(|_| [0.0; 2]), None);
            wait_until("a call", || {
                plugin.idle();
                plugin.marks().len() >= count
            });
            plugin.save().unwrap();
        }
        plugin.stop();
        assert_eq!(plugin.marks(), [main; 2]);
    }
}

#[test]
fn a_bounce_that_ends_with_deactivation_is_announced_before_that_returns() {
    let song = Audio::demo().cut(10.0..14.0);
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&song, true);
        pass_through(&mut plugin, &song, Some(0.0));
        plugin.stop();
        assert_eq!(plugin.marks(), [thread::current().id()]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has hosts without a main loop")]
fn a_vst3_host_without_a_run_loop_is_told_too() {
    let (studio, song) = (Studio::new(Format::Vst3, None), Audio::demo().cut(10.0..14.0));
    let daw = Daw { has_run_loop: false, ..Daw::default() };
    let mut plugin = Plugin::in_daw(studio.format, daw).unwrap();
    plugin.activate(AudioConfig::stereo(song.rate, true)).unwrap();
    pass_through(&mut plugin, &song, Some(0.0));
    plugin.suspend();
    wait_until("a call", || plugin.marks().len() == 1);
}

#[test]
fn opening_a_project_is_no_change() {
    let silence = Audio::demo().cut(0.0..1.0).map(|_| [0.0; 2]);
    for studio in Studio::both() {
        let mut plugin = studio.stereo(&silence, false);
        plugin.load(&studio.format.state(PROJECT_0_1_0.as_bytes())).unwrap();
        pass_through(&mut plugin, &silence, None);
        plugin.idle();
        plugin.stop();
        assert_eq!(plugin.marks(), []);
    }
}
