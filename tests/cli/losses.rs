//! No command loses a result or an input.

use std::fs::{self, File};

use crate::shelf::{CLEAN, Shelf, assert_exit};

#[test]
fn results_stay_while_their_drive_is_away() {
    let shelf = Shelf::new(0.1);
    let songs = ["drive/a.wav", "drive/b.wav"].map(|name| shelf.copy(name)).join(" ");
    for output in ["rows.jsonl", "rows.csv"] {
        let resume = |paths: &str| shelf.run(&format!("score {paths} --resume -o {output}"));
        assert_exit(&resume("drive"), 0, "");
        let before = shelf.text(output);
        fs::rename(shelf.at("drive"), shelf.at("away")).unwrap();
        assert_exit(&resume(&songs), 1, "drive/b.wav: The file cannot be read");
        assert_exit(&resume("drive"), 1, "Its earlier results stay.");
        assert_eq!(shelf.text(output), before);
        fs::rename(shelf.at("away"), shelf.at("drive")).unwrap();
        assert_exit(&resume(&songs), 0, "up to date: 2");
    }
}

#[test]
fn force_replaces_results_only_with_results() {
    let shelf = Shelf::new(0.1);
    shelf.write("texts/notes.txt", "");
    shelf.run("score clean.wav -o rows");
    let before = shelf.text("rows");
    for (paths, cause) in [
        ("mistyped", "mistyped is not there"),
        ("clean.wav mistyped", "mistyped is not there"),
        ("texts", "texts: The folder has no audio files"),
    ] {
        assert_exit(&shelf.run(&format!("score {paths} -o rows --force")), 1, cause);
    }
    assert_exit(&shelf.feed("score - -o rows --force", b"gone.wav"), 1, "left as it is");
    assert_eq!(shelf.text("rows"), before);
    assert_exit(&shelf.run("score texts clean.wav -o rows --force --threads 1"), 1, "errors: 1");
    assert_eq!(crate::shelf::files(&shelf.read("rows")), ["texts", CLEAN]);
}

#[test]
fn no_input_is_written_over() {
    let shelf = Shelf::new(0.1);
    let songs = [CLEAN, shelf.copy("stems/vocals.wav"), shelf.copy("no-extension")];
    fs::hard_link(shelf.at(CLEAN), shelf.at("link.csv")).unwrap();
    let list = shelf.write("list", "no-extension");
    for words in [
        "score clean.wav -o ./clean.wav --force",
        "score clean.wav -o link.csv --force",
        "score stems -o stems/vocals.wav --force",
        "score clean.wav --vocals no-extension -o no-extension --force",
        "score - -o no-extension --force",
        "score - -o list --force",
        "tag clean.wav --vocabulary msd -o clean.wav --force",
        "features clean.wav -o clean.wav",
        "separate stems/vocals.wav -o stems --force",
    ] {
        let output = shelf.command(words).stdin(File::open(shelf.at(list)).unwrap()).output();
        assert_exit(&output.unwrap(), 1, "it is not written over");
    }
    assert!(songs.iter().all(|song| shelf.read(song).starts_with(b"RIFF")));
    assert_eq!(shelf.text(list), "no-extension");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has /dev/full")]
fn both_stems_are_replaced_or_neither() {
    let shelf = Shelf::new(0.1);
    let stems = ["out/vocals.wav", "out/accompaniment.wav"].map(|name| shelf.write(name, "old"));
    let mut separate = shelf.command("separate clean.wav -o out --force");
    let output = separate.stdout(File::create("/dev/full").unwrap()).output();
    assert_exit(&output.unwrap(), 1, "No space left");
    assert!(stems.iter().all(|stem| shelf.read(stem).starts_with(b"RIFF")));

    shelf.write("other/vocals.wav", "old");
    shelf.write("other/accompaniment.wav/take", "old");
    assert_exit(&shelf.run("separate clean.wav -o other --force"), 1, "is a folder");
    assert_eq!(shelf.text("other/vocals.wav"), "old");
}
