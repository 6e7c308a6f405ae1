//! Choosing the pack, the separator and the device, and showing whatever a pack declares.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use egui_kittest::kittest::Queryable;
use songscore_plugin::{LARGEST, SIZE, SMALLEST};
use songscore_tests::{Audio, MADE_UP_LICENCE, pack_of, separator_in};
use tempfile::TempDir;

use crate::desk::Desk;

const FIVE: [&str; 5] = ["Musicality", "Coherence", "Memorability", "Clarity", "Naturalness"];

fn choose(desk: &mut Desk, [open, accept]: [&str; 2], path: &Path) {
    desk.click("Models");
    desk.click(open);
    desk.enter(path.to_str().unwrap());
    desk.click(accept);
}

const PACK: [&str; 2] = ["Choose pack…", "Use this pack"];
const SEPARATOR: [&str; 2] = ["Choose separator…", "Use this file"];

#[test]
fn a_pack_that_is_chosen_in_mid_song_takes_over_is_saved_and_can_be_given_up() {
    let (mut first, song, pack) = (Desk::new(), Audio::demo(), pack_of(&FIVE, [1.0, 5.0]));
    first.play(&song.cut(0.0..13.0), 0.0);
    first.wait_for("Heard: 0:10");
    choose(&mut first, PACK, pack.path());
    first.wait_for(MADE_UP_LICENCE);
    first.play_part(&song, 13.0, 35.0);
    assert!(!first.shows("Overall") && !first.shows("STYLE"));
    first.assert_shows(", in Musicality");

    let mut desk = first.reopened(None);
    desk.wait_for("Pack made-up");
    let (report, page) = desk.export("Export report");
    assert!(report.windows.iter().all(|window| window.start_s > 12.0 && window.scores.len() == 5));
    let score = report.scores["clarity"].unwrap();
    desk.assert_shows(&format!("Clarity song: {:.2}", score.value));
    assert_eq!(report.model.as_ref().unwrap().licence, MADE_UP_LICENCE);
    assert!(!page.contains(MADE_UP_LICENCE));
    for text in [&format!(">{:.2}<", score.value), "from 1 to 5"] {
        assert!(page.contains(text), "{text}");
    }
    assert!(
        page.contains("Checked for clipping")
            && !page.contains("hiss")
            && !page.contains("Sounds like")
    );

    desk.click("Models");
    desk.click("Default pack");
    desk.wait_for("Pack builtin");
    desk.wait_for("The timeline that these models scored is back.");
    desk.assert_shows("Heard: 0:10");
    desk.click("Compare");
    let mut shelved = desk.all("Earlier timeline");
    shelved.dedup();
    assert_eq!(shelved, ["Earlier timeline other pack"]);
}

#[test]
fn a_pack_that_has_gone_is_named_loses_nothing_and_can_be_tried_again() {
    let (mut first, pack) = (Desk::new(), pack_of(&["Taste"], [0.0, 1.0]));
    choose(&mut first, PACK, pack.path());
    first.wait_for("Pack made-up");
    first.play_part(&Audio::demo(), 10.0, 20.0);
    let score = first.all("Taste song: 0.");

    let [manifest, moved] = ["pack.toml", "moved"].map(|name| pack.path().join(name));
    fs::rename(&manifest, &moved).unwrap();
    let mut desk = first.reopened(None);
    desk.wait_for(&format!("{} cannot be used: pack.toml cannot be read", pack.path().display()));
    desk.assert_shows(&score[0]);
    fs::rename(moved, manifest).unwrap();
    desk.click("Try again");
    desk.wait_for("Pack made-up");
    desk.assert_shows(&score[0]);
}

#[test]
fn a_separator_is_named_on_the_page_and_one_that_is_broken_says_why() {
    let (mut desk, folder) = (Desk::new(), TempDir::new().unwrap());
    let (file, broken) = (separator_in(folder.path(), 0), folder.path().join("Broken.onnx"));
    fs::write(&broken, "not a graph").unwrap();
    choose(&mut desk, SEPARATOR, &broken);
    desk.wait_for("Broken.onnx cannot be used");
    desk.click("Pack's own");
    desk.wait_for("Pack builtin");
    let own = desk.all("Pack builtin");

    choose(&mut desk, SEPARATOR, &file);
    let mut desk = desk.reopened(None);
    desk.wait_for("Pack builtin");
    assert_ne!(desk.all("Pack builtin"), own);
    desk.play_part(&Audio::demo(), 10.0, 20.0);
    assert!(desk.export("Export report").1.contains("with the separator Made-up Vocals.onnx"));
}

#[test]
fn the_device_is_saved_and_keeps_the_timeline_and_a_gpu_that_is_absent_says_so() {
    let mut first = Desk::new();
    first.play_part(&Audio::demo(), 10.0, 20.0);
    for button in ["Models", "CPU"] {
        first.click(button);
    }
    first.wait_for("The models run on the CPU");
    first.assert_shows("Never use the graphics card");
    first.click("GPU");

    let mut desk = first.reopened(None);
    let has_gpu = songscore_engine::runtime::gpu().is_ok();
    desk.wait_for(if has_gpu { "on GPU" } else { "No GPU can be used: " });
    desk.click("Models");
    desk.click("Auto");
    desk.wait_for("Pack builtin");
    desk.assert_shows("Heard: 0:10");
}

#[test]
fn ten_long_names_and_their_figures_keep_apart_at_every_size() {
    let labels: Vec<_> =
        (0..10).map(|n| format!("Naturalness of breath and phrasing {n}")).collect();
    let pack = pack_of(&labels.iter().map(String::as_str).collect::<Vec<_>>(), [-1000.0, 1000.0]);
    let mut desk = Desk::with_pack(Some(pack.path().into()));
    desk.play_part(&Audio::demo(), 10.0, 25.0);
    for size in [SMALLEST, SIZE, LARGEST] {
        desk.editor.set_size(size + egui::vec2(16.0, 16.0));
        desk.editor.run_steps(3);
        let parts = labels.iter().flat_map(|label| {
            ["", " song: ", " over the song"].map(|part| match part {
                "" => desk.editor.get_by_label(label).rect(),
                _ => desk.editor.get_by_label_contains(&format!("{label}{part}")).rect(),
            })
        });
        let parts: Vec<_> = parts.collect();
        for (index, part) in parts.iter().enumerate() {
            assert!(
                part.is_positive() && !parts[..index].iter().any(|other| other.intersects(*part))
            );
        }
    }
}

/// One run of this separator takes minutes.
#[test]
fn closing_breaks_off_a_slow_model() {
    let (mut desk, folder) = (Desk::new(), TempDir::new().unwrap());
    choose(&mut desk, SEPARATOR, &separator_in(folder.path(), 6_000));
    desk.wait_for("Pack builtin");
    desk.is_patient = false;
    desk.play(&Audio::demo().cut(0.0..18.0), 0.0);
    desk.wait_for("Listening");
    std::thread::sleep(Duration::from_millis(500));

    let closed = Instant::now();
    desk.deactivate();
    assert!(closed.elapsed() < Duration::from_secs(20));
    desk.assert_shows("Silent");
}

#[test]
#[cfg(target_os = "linux")]
fn the_move_to_the_gpu_is_shown_and_its_failure_has_a_banner() {
    songscore_tests::on_swiftshader(|| {
        songscore_engine::run_in_a_host(|work| Ok(std::thread::spawn(work)));
        let pack = songscore_tests::pack_for_a_gpu(&["Overall"], [0.0, 100.0]);
        let (mut desk, song) = (Desk::with_pack(Some(pack.path().into())), Audio::demo());
        desk.bounce(&song.cut(0.0..30.0));
        desk.wait_for("on GPU");

        desk.play(&song.cut(10.0..15.5), 10.0);
        desk.wait_for("so the CPU took over.");
        desk.wait_until("a score", |desk| desk.figure("Overall now:").is_some());
        desk.assert_shows("on CPU");
        desk.stop();
        desk.click("Try again");
        assert!(!desk.shows("The GPU failed"));
    });
}
