//! Bounces, prints and exports.

use std::fs;

use songscore_plugin::Switch;
use songscore_tests::{Audio, StalledPack, assert_same_scores, written};

use crate::desk::Desk;

#[test]
fn a_bounce_becomes_a_snapshot_says_where_it_went_and_leaves_another_songs_timeline_alone() {
    let (mut desk, song) = (Desk::new(), Audio::demo());
    desk.play_part(&song, 10.0, 20.0);
    let scores = desk.all("song: ");
    desk.bounce(&song.filtered("areverse"));
    desk.assert_shows(&format!("Report written to {}", desk.folder.path().display()));
    assert_eq!(desk.all("song: "), scores);
    desk.assert_shows("Heard: 0:10 of 0:3");

    desk.click("Compare");
    let name = desk.all("Bounce, ").remove(0);
    desk.click(&name);
    let overall = desk.reports()[0].scores["overall"].unwrap().value;
    desk.assert_shows(&format!("Overall beside: {overall:.1}"));
    desk.click("Undo");
    desk.assert_shows("Overall song: –");
}

#[test]
fn a_bounce_of_the_mix_brings_stale_figures_up_to_date_and_one_of_a_stem_does_not() {
    let [vocals, backing] = Audio::long_stems().map(|stem| stem.cut(60.0..80.0));
    let (mut desk, mix) = (Desk::new(), backing.plus(&vocals, 1.0));
    let brighter = mix.filtered("equalizer=f=3000:t=o:w=2:g=9");
    desk.play_part(&mix, 0.0, 20.0);
    desk.click("Snapshot");
    desk.click("Snapshot 1");
    desk.play_part(&brighter, 10.0, 20.0);
    let figures = |desk: &mut Desk| ["song: ", "Integrated: ", "Heard: "].map(|it| desk.all(it));
    let stale = figures(&mut desk);
    assert!(stale[0].iter().all(|figure| figure.ends_with("partly out of date")), "{stale:?}");
    desk.assert_shows("Partly out of date: play the rest, or bounce");
    assert!(desk.all(" beside: ").iter().all(|figure| !figure.contains(['↑', '↓'])));

    for stem in [&vocals, &backing] {
        desk.bounce(stem);
        assert_eq!(figures(&mut desk), stale);
    }
    desk.click("Put it on the timeline");
    assert_ne!(figures(&mut desk), stale);
    desk.click("Undo");

    desk.bounce(&brighter);
    assert!(!desk.shows("out of date") && !desk.shows("Put it on"));
    let bounce = desk.reports().remove(2);
    assert_same_scores(&desk.export("Export report").0, &bounce);
    let lufs = desk.figure("Integrated:").unwrap();
    assert!((lufs - bounce.meters.integrated_lufs.unwrap()).abs() < 0.1);
    let fresh = figures(&mut desk);
    desk.click("Undo");
    assert_eq!(figures(&mut desk), stale);
    desk.click("Redo");
    desk.play_part(&brighter, 3.3, 15.0);
    assert_eq!(figures(&mut desk), fresh);
}

#[test]
fn capture_gives_the_next_whole_pass_a_report_and_no_other() {
    let (mut desk, song) = (Desk::new(), Audio::demo());
    desk.click("Reports");
    desk.click("Capture next pass");
    desk.wait_for("Ready to capture");
    desk.play_part(&song, 0.0, 1.0);
    desk.play(&song.cut(5.0..25.0), 5.0);
    desk.wait_for("Capturing this pass");
    desk.play_part(&song, 5.0, 15.0);

    let [report] = &desk.reports()[..] else { panic!("one pass was captured") };
    assert_same_scores(report, &song.cut(5.0..25.0).score());
    desk.assert_shows("Capture next pass");
    desk.click("Compare");
    desk.assert_shows("Print, ");
}

#[test]
#[cfg_attr(windows, ignore = "the pack is stalled by a FIFO, which Windows lacks")]
fn a_print_that_the_engine_could_not_keep_up_with_has_all_that_was_heard_and_says_so() {
    let (mut pack, song) = (StalledPack::new(), Audio::demo());
    let mut desk = Desk::with_pack(Some(pack.path().into()));
    desk.shared.controls.set(Switch::Capture, true);
    desk.is_patient = false;
    desk.play(&song.cut(0.0..25.0), 0.0);
    pack.release();
    desk.catch_up();
    desk.play_part(&song, 25.0, 35.0);

    let [report] = &desk.reports()[..] else { panic!("one pass was captured") };
    let starts: Vec<_> = report.windows.iter().map(|window| window.start_s.round()).collect();
    assert_eq!((report.incomplete, starts), (true, vec![0.0, 5.0, 10.0, 25.0]));
}

#[test]
fn bounce_scoring_can_be_turned_off_and_the_folder_is_saved() {
    let (mut first, song) = (Desk::new(), Audio::demo().cut(0.0..15.0));
    let chosen = first.folder.path().join("Client/Mixes");
    for button in ["Reports", "Score bounces", "Choose folder…"] {
        first.click(button);
    }
    assert_eq!(first.editor.state(), &[(Switch::ScoreBounces, false)]);
    first.enter(chosen.to_str().unwrap());
    first.click("Use this folder");
    first.bounce(&song);
    first.assert_shows("Heard: nothing yet");
    assert!(!chosen.exists());

    let mut desk = first.reopened(None);
    desk.bounce(&song);
    assert_eq!((songscore_tests::reports(&chosen).unwrap().len(), desk.reports().len()), (1, 0));
}

#[test]
fn a_folder_that_cannot_be_written_is_named_and_the_result_can_be_exported_later() {
    let (mut desk, song) = (Desk::new(), Audio::demo().cut(0.0..15.0));
    fs::remove_dir(desk.folder.path()).unwrap();
    fs::write(desk.folder.path(), "a file where the folder was").unwrap();
    desk.bounce(&song);
    fs::remove_file(desk.folder.path()).unwrap();
    fs::create_dir(desk.folder.path()).unwrap();
    desk.assert_shows("The report could not be written to");

    desk.click("Compare");
    let name = desk.all("Bounce, ").remove(0);
    desk.click(&name);
    assert_same_scores(&desk.export("Export").0, &song.score());
}

#[test]
fn a_clients_page_has_the_mixers_words_and_what_changed_since_the_last_bounce_of_the_mix() {
    let (mut first, song) = (Desk::new(), Audio::demo().cut(10.0..22.0));
    first.click("Reports");
    for (field, words) in [("TITLE", "Daisy <2>"), ("ARTIST", "The Band"), ("NOTES", "Less bass.")]
    {
        first.click(field);
        first.editor.event(egui::Event::Text(words.into()));
    }
    first.click("Leave the scores out");

    let mut desk = first.reopened(None);
    for filter in ["anull", "lowpass=f=150,lowpass=f=150", "equalizer=f=1000:t=o:w=1:g=3"] {
        desk.bounce(&song.filtered(filter));
    }
    let pages = written(desk.folder.path(), "html").unwrap();
    let page = fs::read_to_string(&pages[2]).unwrap();
    for words in ["Daisy &lt;2&gt;", "The Band", "Less bass.", "around 1 kHz"] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("Singing"));
}
