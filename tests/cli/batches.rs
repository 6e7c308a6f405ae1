//! Many files, and what is printed.

use std::fs;

use songscore_engine::Status;
use songscore_tests::{Audio, json_lines, songscore};
use tempfile::TempDir;

#[test]
fn reports_come_in_argument_order_and_a_bad_file_spoils_only_itself() {
    let (folder, song) = (TempDir::new().unwrap(), Audio::demo());
    let at = |name: &str| folder.path().join(name);
    fs::create_dir_all(at("album/disc 2")).unwrap();
    fs::create_dir(at("nothing")).unwrap();
    song.write(at("long.wav"));
    song.cut(10.0..14.0).write(at("album/b.WAV"));
    song.cut(10.0..11.0).write(at("album/disc 2/a.wav"));
    for (name, text) in
        [("album/._b.WAV", "macOS"), ("album/a.mp3", ""), ("album/notes.txt", "notes")]
    {
        fs::write(at(name), text).unwrap();
    }

    let paths = ["long.wav", "album", "missing.wav", "album/notes.txt", "nothing"];
    let mut command = songscore(["score", "--json", "--threads", "3"]);
    let output = command.args(paths).current_dir(&folder).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let expected = [
        ("long.wav", Status::Scored, ""),
        ("album/a.mp3", Status::Error, "it is empty"),
        ("album/b.WAV", Status::Scored, ""),
        ("album/disc 2/a.wav", Status::TooShort, ""),
        ("missing.wav", Status::Error, "No such file"),
        ("album/notes.txt", Status::Error, "not audio"),
        ("nothing", Status::Error, "no audio files"),
    ];
    let reports = json_lines(&output);
    assert_eq!(reports.len(), expected.len());
    for (report, (file, status, cause)) in reports.into_iter().zip(expected) {
        assert_eq!((report.file.as_deref(), report.status), (Some(file), status));
        assert!(report.error.unwrap_or_default().contains(cause), "{file}");
    }
}

#[test]
fn the_table_shows_each_score_and_what_it_means() {
    let folder = TempDir::new().unwrap();
    let song = Audio::demo().cut(10.0..20.0);
    let output =
        songscore(["score"]).arg(song.write(folder.path().join("\x1b[2J.wav"))).output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stderr, b"");

    let table = String::from_utf8(output.stdout).unwrap();
    let row = table.lines().find(|line| line.contains("arrangement")).unwrap();
    assert!(row.contains(&format!("{:.1}", song.score().scores["arrangement"].unwrap().value)));
    assert!(row.contains("how full and layered"));
    assert!(!table.contains('\x1b'));
}

#[test]
fn a_wrong_call_exits_with_2() {
    for arguments in [&["score"][..], &["score", "a.wav", "--threads", "0"], &["separate", "a.wav"]]
    {
        assert_eq!(songscore(arguments).output().unwrap().status.code(), Some(2));
    }
}
