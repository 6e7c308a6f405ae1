//! `--resume` on CSV that a person has worked on.

use songscore_tests::Audio;

use crate::shelf::{CLEAN, Shelf, assert_exit, csv_rows, slashed};

const RESUME: &str = "score songs -o rows.csv --resume";

/// With the lines of two songs' CSV, and a third song that has no row yet.
fn scored() -> (Shelf, [String; 3]) {
    let shelf = Shelf::new(0.1);
    // With no hints its rows have no quotes, so the tests can edit them as plain text.
    let faded = Audio::read(&shelf.at(CLEAN)).filtered("afade=d=0.04,afade=t=out:st=0.04:d=0.04");
    faded.write(shelf.at(CLEAN));
    ["songs/a.wav", "songs/é.wav"].iter().for_each(|name| _ = shelf.copy(name));
    shelf.run(RESUME);
    shelf.copy("songs/new.wav");
    let text = shelf.text("rows.csv");
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().map(String::from).collect();
    (shelf, lines.try_into().unwrap())
}

#[test]
fn notes_stay_where_they_were_written() {
    let (shelf, [header, a, e]) = scored();
    let edited = format!("Demos\n\n{header}\n{e},\"two\nlines\"\nsongs/a.wav,redo\n{a}\n5\" vinyl");
    shelf.write("rows.csv", &edited);
    assert_exit(&shelf.run(RESUME), 0, "up to date: 2");
    let text = shelf.text("rows.csv");
    let added = slashed(text.strip_prefix(&edited).unwrap());
    assert!(added.starts_with("\nsongs/new.wav,") && added.lines().count() == 2, "{added}");
}

#[test]
fn a_column_of_notes_goes_with_a_row_that_is_redone() {
    let (shelf, [header, a, e]) = scored();
    shelf.write("rows.csv", format!("note,{header}\r\n\"Loud, still\",{a}\r\n,{e}"));
    shelf.write("songs/a.wav", [shelf.read("songs/a.wav"), vec![0; 2]].concat());
    assert_exit(&shelf.run(RESUME), 0, "up to date: 1");
    let rows = csv_rows(&shelf.read("rows.csv"));
    let seen: Vec<_> =
        rows.iter().map(|row| [slashed(&row["file"]), row["note"].clone()]).collect();
    assert_eq!(seen, [["songs/a.wav", "Loud, still"], ["songs/new.wav", ""], ["songs/é.wav", ""]]);
    assert_eq!(rows[0]["size_bytes"], shelf.read("songs/a.wav").len().to_string());
}

#[test]
fn a_spreadsheets_delimiters_decimals_and_encodings_are_followed() {
    let (shelf, lines) = scored();
    let saved = |delimiter| {
        lines
            .join("\r\n")
            .replace(',', delimiter)
            .replace(";0.1;", ";0,1;")
            .replace("false", "FALSE")
            .replace("Z;", "+00:00;")
    };
    let utf16 =
        format!("\u{feff}{}", saved("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, duration) in [(saved(";").into_bytes(), ";0,1;"), (utf16, "\t0.1\t")] {
        shelf.write("rows.csv", bytes);
        assert_exit(&shelf.run(RESUME), 0, "up to date: 2");
        let text = shelf.text("rows.csv");
        assert_eq!([duration, "\r\n"].map(|part| text.matches(part).count()), [3, 4], "{text}");
    }
    let latin: Vec<_> = saved(",").chars().map(|letter| letter as u8).collect();
    shelf.write("rows.csv", &latin);
    assert_exit(&shelf.run(RESUME), 1, "Save it as CSV in UTF-8");
    assert_eq!(shelf.read("rows.csv"), latin);
}
