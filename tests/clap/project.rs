//! Parameters, the sidechain, and what a project saves.

use std::fs;
use std::time::Duration;

use serde_json::Value;
use songscore_engine::VocalSource;
use songscore_host::{Plugin, written};
use songscore_tests::{Audio, unpack_memory};

use crate::{Studio, pass_through};

/// The framework's state is its length, and then JSON.
fn fields(state: &[u8]) -> Value {
    serde_json::from_slice::<Value>(&state[8..]).unwrap()["fields"].take()
}

fn memory(plugin: &mut Plugin) -> Value {
    unpack_memory(fields(&plugin.save().unwrap())["memory"].as_str().unwrap())
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_bounce_gets_a_page_and_a_snapshot_that_the_project_keeps_and_leaves_the_timeline() {
    let (studio, song) = (Studio::new(None), Audio::demo());
    // With no flag, the first seconds of a bounce look like live play.
    let mut plugin = studio.stereo(&song, false);
    pass_through(&mut plugin, &song, Some(3600.0));
    plugin.stop();

    let overall = studio.reports()[0].scores["overall"].unwrap().value;
    let page = fs::read_to_string(&written(studio.reports.path(), "html").unwrap()[0]).unwrap();
    assert!(page.contains(&format!(">{overall:.1}<")) && page.contains("<svg"));
    let saved = memory(&mut plugin);
    assert_eq!((count(&saved["snapshots"]), count(&saved["timeline"]["song"]["windows"])), (1, 0));
    assert_eq!(saved["snapshots"][0]["offset_s"], 3600.0);

    let mut reopened = studio.stereo(&song, false);
    reopened.load(&plugin.save().unwrap()).unwrap();
    assert_eq!(memory(&mut reopened)["snapshots"][0]["name"], saved["snapshots"][0]["name"]);
}

#[test]
fn with_bounce_scoring_saved_as_off_a_bounce_leaves_nothing() {
    let (studio, song) = (Studio::new(None), Audio::demo());
    let mut first = studio.stereo(&song, true);
    first.set("Score bounces", false).unwrap();
    pass_through(&mut first, &song, Some(0.0));
    first.stop();

    let mut reopened = studio.stereo(&song, false);
    reopened.load(&first.save().unwrap()).unwrap();
    pass_through(&mut reopened, &song, Some(0.0));
    reopened.stop();
    let saved = memory(&mut reopened);
    assert_eq!((count(&saved["snapshots"]), count(&saved["timeline"]["song"]["windows"])), (0, 0));
    assert_eq!(studio.reports(), []);
}

#[test]
fn the_hold_parameter_freezes_the_timeline() {
    let (studio, song) = (Studio::new(None), Audio::demo().cut(10.0..13.2));
    let mut plugin = studio.stereo(&song, false);
    let block = || {
        std::thread::sleep(Duration::from_millis(80));
        song.rate as usize / 10
    };
    for (start_s, is_held) in [(100.0, false), (200.0, true)] {
        plugin.set("Hold", is_held).unwrap();
        plugin.play(&song.frames, Some(start_s), block).unwrap();
    }
    // A bounce is never cut short, so once it is done the passes before it are too.
    pass_through(&mut plugin, &Audio::demo(), Some(0.0));
    plugin.stop();
    let windows = memory(&mut plugin)["timeline"]["song"]["windows"].take();
    assert_eq!((count(&windows), windows[0]["start_s"].as_f64().map(f64::round)), (1, Some(100.0)));
}

#[test]
fn the_sidechain_is_used_through_a_limiter_on_the_cc0_song_only_when_it_is_switched_on() {
    let studio = Studio::new(None);
    let mix = Audio::cc0().cut(61.0..76.0).mastered();
    let mut plugin = studio.stereo(&mix, true);
    plugin.sidechain = Audio::cc0_stem("vocals").cut(61.0..76.0).frames;
    for is_on in [false, true] {
        plugin.set("Vocal sidechain", is_on).unwrap();
        pass_through(&mut plugin, &mix, Some(0.0));
    }
    drop(plugin);

    let [off, on] = &studio.reports()[..] else { panic!("two bounces give two reports") };
    assert_eq!((off.vocals.source, on.vocals.source), (VocalSource::Estimate, VocalSource::Bus));
    assert!((on.vocals.delay_ms.unwrap() - 28.0).abs() < 0.2);
}

#[test]
fn damaged_and_newer_state_is_saved_again_as_it_came() {
    let (studio, song) = (Studio::new(None), Audio::demo().cut(10.0..14.0));
    let good = fields(&studio.stereo(&song, true).save().unwrap())["memory"].take();
    let good = good.as_str().unwrap();
    for text in [&good.replacen("1:", "2:", 1), &good[..good.len() - 8], "1:\u{0}é", ""] {
        let json = serde_json::json!({"version": "9", "params": {}, "fields": {"memory": text, "more": "x"}});
        let json = json.to_string().into_bytes();
        let mut plugin = studio.stereo(&song, true);
        plugin.load(&[&(json.len() as u64).to_le_bytes()[..], &json].concat()).unwrap();
        pass_through(&mut plugin, &song, Some(0.0));
        plugin.stop();

        let saved = fields(&plugin.save().unwrap());
        assert_eq!((&saved["memory"], &saved["more"]), (&text.into(), &"x".into()));
        assert_eq!(count(&unpack_memory(saved["memory-1"].as_str().unwrap())["snapshots"]), 1);
    }
}
