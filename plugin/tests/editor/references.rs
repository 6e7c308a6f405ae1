//! The corridor of references.

use std::fs;

use songscore_tests::{Audio, written};
use tempfile::TempDir;

use crate::desk::Desk;

fn add(desk: &mut Desk, path: &std::path::Path) {
    desk.click("Tone");
    desk.click("Add references…");
    desk.enter(path.to_str().unwrap());
    desk.click("Load");
}

#[test]
fn a_folder_gives_a_corridor_that_judges_each_pass_and_goes_to_another_project() {
    let (mut first, music, song) =
        (Desk::new(), TempDir::new().unwrap(), Audio::demo().cut(10.0..22.0));
    let boxy = |db: u8| song.filtered(&format!("equalizer=f=315:t=o:w=1:g={db}"));
    add(&mut first, music.path());
    first.wait_for("It has no audio files.");
    song.write(music.path().join("...Ready.wav"));
    song.gained(-6.0).write(music.path().join(".hidden.wav"));
    song.filtered("treble=g=1").write(music.path().join("Two.wav"));
    fs::write(music.path().join("Broken.mp3"), "not audio").unwrap();

    first.play_part(&boxy(8), 0.0, 12.0);
    first.assert_shows("Tone in dB, levels matched: released songs, mix");
    add(&mut first, music.path());
    first.wait_until("two references", |desk| desk.all("Remove").len() == 2);
    first.assert_shows("Broken.mp3: The file is not audio");
    for text in
        ["dB over your references at", "Width, side less mid: your references", "Loss in mono"]
    {
        first.assert_shows(text);
    }
    first.play_part(&boxy(4), 0.0, 12.0);
    first.assert_shows("Closer to your references.");
    first.play(&boxy(8), 0.0);
    first.wait_for("your references, mix, now");
    first.stop();
    first.assert_shows("Further from your references.");

    first.enter("Rock / pop");
    first.click("Save corridor…");
    first.click("Save here");
    first.wait_for("Corridor saved as");
    let [file] = &written(first.folder.path(), "corridor").unwrap()[..] else { panic!("one file") };

    let mut second = Desk::new();
    add(&mut second, file);
    second.wait_for("Two.wav");
    let mut desk = second.reopened(None);
    desk.play_part(&boxy(8), 0.0, 12.0);
    desk.click("Tone");
    assert_eq!(desk.all("your references at"), first.all("your references at"));
    let fit = desk.export("Export report").0.corridor.unwrap();
    assert_eq!((&fit.name[..], fit.references), ("Rock / pop", 2));
    desk.click("Remove");
    desk.click("Remove");
    desk.assert_shows("Against released songs");
}
