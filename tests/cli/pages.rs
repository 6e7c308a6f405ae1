//! `songscore score --html`.

use std::fs;

use songscore_tests::{Audio, json_lines, songscore, written};
use tempfile::TempDir;

use crate::shelf::{Shelf, assert_exit};

#[test]
fn a_page_has_the_report_needs_nothing_else_and_keeps_names_as_text() {
    let (folder, song) = (TempDir::new().unwrap(), Audio::demo().cut(10.0..30.0).out_of_phase());
    // Windows allows no angle brackets in a name.
    let (name, as_text) = match cfg!(windows) {
        true => ("&lt;&.v2", "<h1>&amp;lt;&amp;.v2.wav</h1>"),
        false => ("<script>&.v2", "<h1>&lt;script&gt;&amp;.v2.wav</h1>"),
    };
    let file = song.write(folder.path().join(format!("{name}.wav")));
    let pages = folder.path().join("new/pages");
    let mut command = songscore(["score", "--json", "--html"]);
    let output = command.arg(&pages).args([&file, &file]).output().unwrap();
    assert!(output.status.success());

    let names = ["", " (2)"].map(|number| pages.join(format!("{name}{number}.html")));
    assert_eq!(written(&pages, "html").unwrap(), names);
    let (page, report) = (fs::read_to_string(&names[0]).unwrap(), json_lines(&output).remove(0));
    let figures = [report.scores["overall"].unwrap().value, report.meters.integrated_lufs.unwrap()];
    for text in figures.map(|figure| format!(">{figure:.1}<")) {
        assert!(page.contains(&text), "{text}");
    }
    for text in [as_text, "Out of phase at 0:00 to 0:20", "<polyline"] {
        assert!(page.contains(text), "{text}");
    }
    for text in ["<script", "http", "src=", "href=", "url(", "NaN", folder.path().to_str().unwrap()]
    {
        assert!(!page.contains(text), "{text}");
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_an_error() {
    let folder = TempDir::new().unwrap();
    let file = Audio::demo().cut(10.0..14.0).write(folder.path().join("song.wav"));
    let output = songscore(["score", "--html"]).args([&file, &file]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("could not be written"));
}

#[test]
fn resuming_writes_the_pages_that_are_missing_and_no_others() {
    let shelf = Shelf::new(0.1);
    let long = format!("songs/{}.wav", "歌".repeat(83) + "12");
    ["songs/a/mix.wav", "songs/b/mix.wav", &long].iter().for_each(|name| _ = shelf.copy(name));
    assert_exit(&shelf.run("score songs -o rows.csv"), 0, "");
    let resume = || {
        assert_exit(&shelf.run("score songs -o rows.csv --resume --html pages"), 0, "to date: 3");
        written(&shelf.at("pages"), "html").unwrap().len()
    };
    assert_eq!([resume(), resume()], [3, 3]);
    fs::remove_file(shelf.at("pages/mix.html")).unwrap();
    assert_eq!(resume(), 3);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no ulimit")]
fn a_full_disk_leaves_no_part_of_a_page_and_names_it() {
    let shelf = Shelf::new(0.1);
    // This unpacks the runtime, which would not fit either.
    shelf.run("score clean.wav");
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -f 1; exec \"$0\" score clean.wav --html pages"]);
    let output = limited.arg(shelf.command("").get_program()).current_dir(shelf.at("")).output();
    assert_exit(&output.unwrap(), 1, "pages/clean.html: File too large");
    assert_eq!(fs::read_dir(shelf.at("pages")).unwrap().count(), 0);
}
