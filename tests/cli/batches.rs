//! Many files, and what is printed.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use songscore_engine::Status;
use songscore_tests::{Audio, copy_of_the_pack, json_lines, songscore};
use tempfile::TempDir;

use crate::shelf::{CLEAN, Shelf, assert_exit, csv_rows, files, json_rows, slashed};

/// Each system has its own words for it.
const NOT_FOUND: &str = if cfg!(windows) { "(os error 2)" } else { "No such file" };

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
        ("missing.wav", Status::Error, NOT_FOUND),
        ("album/notes.txt", Status::Error, "not audio"),
        ("nothing", Status::Error, "no audio files"),
    ];
    let reports = json_lines(&output);
    assert_eq!(reports.len(), expected.len());
    for (report, (file, status, cause)) in reports.into_iter().zip(expected) {
        assert_eq!((slashed(&report.file.unwrap()), report.status), (file.into(), status));
        assert!(report.error.unwrap_or_default().contains(cause), "{file}");
    }
}

#[test]
fn the_table_shows_each_score_and_what_it_means() {
    let folder = TempDir::new().unwrap();
    let song = Audio::demo().cut(10.0..20.0);
    // Both clear a terminal, and Windows allows only the first in a name.
    let name = if cfg!(windows) { "\u{9b}2J.wav" } else { "\x1b[2J.wav" };
    let output = songscore(["score"]).arg(song.write(folder.path().join(name))).output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stderr, b"");

    let table = String::from_utf8(output.stdout).unwrap();
    let row = table.lines().find(|line| line.contains("arrangement")).unwrap();
    assert!(row.contains(&format!("{:.1}", song.score().scores["arrangement"].unwrap().value)));
    assert!(row.contains("how full and layered"));
    assert!(!table.contains(['\x1b', '\u{9b}']));
}

#[test]
fn a_wrong_call_exits_with_2() {
    let shelf = Shelf::new(0.0);
    for words in [
        "score",
        "score a.wav --threads 0",
        "score a.wav --json --csv",
        "score a.wav --resume",
        "score - --vocals a.wav",
        "separate a.wav",
        "tag a.wav",
        "tag a.wav --vocabulary gtzan",
        "tag a.wav --vocabulary msd --over-time --csv",
    ] {
        assert_eq!(shelf.run(words).status.code(), Some(2), "{words}");
    }
}

#[test]
fn files_of_like_names_each_have_their_own_row_and_full_path() {
    let shelf = Shelf::new(0.1);
    let names = ["a/mix.v1.wav", "a/mix.v2.wav", "./b/mix.v1.wav"].map(|name| shelf.copy(name));
    assert_exit(&shelf.command("score -o rows.jsonl").args(names).output().unwrap(), 0, "");
    assert_eq!(files(&shelf.read("rows.jsonl")), names);
    for (row, name) in json_rows(&shelf.read("rows.jsonl")).iter().zip(names) {
        let whole = shelf.at(name).canonicalize().unwrap();
        assert_eq!(row["path"], whole.to_str().unwrap().trim_start_matches(r"\\?\"));
    }
}

#[test]
#[cfg(target_os = "linux")] // The other systems allow no such names.
fn names_that_are_not_text_never_collide() {
    use std::collections::HashSet;
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let shelf = Shelf::new(0.1);
    let names: [&[u8]; 6] =
        [b"\xe9", b"\xe8", "\u{fffd}".as_bytes(), "\u{fffd}E9".as_bytes(), b"a\nb", b"a\rb"];
    for name in names {
        fs::copy(shelf.at(CLEAN), shelf.at("").join(OsStr::from_bytes(name))).unwrap();
    }
    for output in ["rows.jsonl", "rows.csv"] {
        let words = format!("score - --null --resume -o {output}");
        assert_exit(&shelf.feed(&words, &names.join(&0)), 0, "");
        assert_exit(&shelf.feed(&words, &names.join(&0)), 0, "up to date: 6");
    }
    let json = files(&shelf.read("rows.jsonl"));
    assert_eq!((&*json[0], &*json[2], &*json[4]), ("\u{fffd}E9", "\u{fffd}", "a\nb"));
    let csv = csv_rows(&shelf.read("rows.csv")).into_iter().map(|row| row["file"].clone());
    for files in [json, csv.collect()] {
        assert_eq!(HashSet::<String>::from_iter(files).len(), names.len());
    }
}

#[test]
fn a_row_shows_that_a_song_dies_halfway_in_json_and_in_csv() {
    let shelf = Shelf::new(12.0);
    Audio::read(&shelf.at(CLEAN)).padded(0, 12).write(shelf.at("dies.wav"));
    let output = shelf.run("score --json dies.wav");
    let (report, json) = (json_lines(&output).remove(0), json_rows(&output.stdout).remove(0));
    assert!(report.duration_s == 24.0 && report.scored_s <= 12.0);

    let csv = csv_rows(&shelf.run("score --csv dies.wav missing.wav").stdout);
    let cell = |column: &str| csv[0][column].parse::<f64>().ok();
    for column in ["duration_s", "scored_s", "voiced_s"] {
        assert_eq!(cell(column), json[column].as_f64());
    }
    // Older sheets must resume, so `score` has the newer meters' columns only with a target.
    let judged = csv_rows(&shelf.run("score --csv --target spotify dies.wav").stdout);
    for (meter, value) in json["meters"].as_object().unwrap() {
        let text = csv[0].get(meter).unwrap_or(&judged[0][meter]);
        assert_eq!(text.parse().ok(), value.as_f64());
    }
    for name in report.scores.keys() {
        let (score, weakest) = (&json["scores"][name], &json["weakest"][name]);
        assert_eq!(cell(name), score["value"].as_f64());
        assert_eq!(cell(&format!("{name}_low")), score["low"].as_f64());
        assert_eq!(cell(&format!("{name}_weakest")), weakest["value"].as_f64());
        assert_eq!(cell(&format!("{name}_weakest_end_s")), weakest["end_s"].as_f64());
    }
    assert_eq!((&*csv[1]["status"], &*csv[1]["overall"]), ("error", ""));
    assert!(csv[1]["error"].contains(NOT_FOUND));
}

#[test]
fn the_weakest_window_is_where_the_song_goes_wrong() {
    let shelf = Shelf::new(10.0);
    let mut song = Audio::read(&shelf.at(CLEAN));
    song.frames.extend(song.gained(30.0).map(|frame| frame.map(|x| x.clamp(-0.2, 0.2))).frames);
    song.write(shelf.at("clips.wav"));
    let row = json_rows(&shelf.run("score --json clips.wav").stdout).remove(0);
    let windows = row["windows"].as_array().unwrap().iter();
    let lowest =
        windows.filter_map(|w| w["scores"]["audio_quality"]["value"].as_f64()).reduce(f64::min);
    let weakest = &row["weakest"]["audio_quality"];
    assert!(weakest["value"].as_f64() == lowest && weakest["end_s"].as_f64() > Some(10.0));
}

#[test]
fn csv_keeps_names_as_text_and_has_the_packs_dimensions() {
    let (shelf, pack) = (Shelf::new(0.0), copy_of_the_pack());
    let manifest = pack.path().join("pack.toml");
    let renamed = fs::read_to_string(&manifest).unwrap().replace("\"arrangement\"", "\"=groove\"");
    fs::write(&manifest, renamed).unwrap();
    let names = ["=1+1", "+1", "-1", "@a", " =a", "'=1+1", "a;=b", "a,\"b\"", "\t=a\n=b", "歌"];
    let mut command = shelf.command("score --csv --pack");
    let output = command.arg(pack.path()).arg("--").args(names).output().unwrap();

    let rows = csv_rows(&output.stdout);
    assert!(rows[0].contains_key("'=groove") && !rows[0].contains_key("arrangement"));
    let cells: Vec<_> = rows.iter().map(|row| &*row["file"]).collect();
    assert_eq!(cells[..8], ["'=1+1", "'+1", "'-1", "'@a", "' =a", "''=1+1", "a;=b", "a,\"b\""]);
    assert_eq!(cells[8..], ["\u{fffd}09=a\u{fffd}0A=b", "歌"]);
    assert!(String::from_utf8(output.stdout).unwrap().contains("\n\"a;=b\","));
}

#[test]
fn paths_on_standard_input_are_answered_as_they_come() {
    let shelf = Shelf::new(0.1);
    shelf.copy("album/two words.wav");
    let mut child = shelf.start("score --json -");
    let mut list = child.stdin.take().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, file) in [("\u{feff}clean.wav\r\n", CLEAN), ("\nalbum\n", "album/two words.wav")] {
        list.write_all(line.as_bytes()).unwrap();
        assert_eq!(files(rows.next().unwrap().unwrap().as_bytes()), [file]);
    }
    drop(list);
    assert!(child.wait().unwrap().success() && rows.next().is_none());

    assert_exit(&shelf.feed("score -", b""), 0, "");
    let advice = if cfg!(windows) { "is not a list" } else { "name /dev/stdin" };
    assert_exit(&shelf.feed("score -", &shelf.read(CLEAN)[..100]), 1, advice);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs FIFOs and /proc")]
fn thousands_of_files_go_past_a_slow_one_in_flat_memory() {
    let shelf = Shelf::new(0.1);
    // Each pipe holds its worker until it is written to. The first is written to last.
    let [slow, early, late] = ["slow", "early", "late"].map(|name| shelf.fifo(name));
    let mut names: Vec<_> = (0..20_000).map(|number| format!("{number}.wav")).collect();
    (names[0], names[5_000], names[19_999]) = (slow.into(), early.into(), late.into());
    let mut child = shelf.start("score --json --threads 2 -");
    let mut list = child.stdin.take().unwrap();
    list.write_all(names.join("\n").as_bytes()).unwrap();
    drop(list);

    let [before, after, _] = [early, late, slow].map(|pipe| {
        let mut pipe = fs::File::create(shelf.at(pipe)).unwrap();
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        pipe.write_all(b"not audio").unwrap();
        let kilobytes = status.split("RssAnon:").nth(1).unwrap().split_whitespace().next();
        kilobytes.unwrap().parse::<usize>().unwrap() * 1024
    });
    let rows = child.wait_with_output().unwrap().stdout;
    assert_eq!(files(&rows), names);
    assert!(after < before + rows.len() / 4, "{before} to {after}, for {} of rows", rows.len());
}

#[test]
fn a_folder_gives_all_that_can_be_read_and_counts_the_rest() {
    let shelf = Shelf::new(0.1);
    let taken =
        ["...And Again/1.wav", "...Ready.wav", ".38 Special.wav", "a.m4b", "b.MOV", "c.webm"];
    let left = [".Trash/1.wav", ".hidden.wav", "d.wma", "._a.m4b", "cover.jpg"];
    taken.iter().chain(&left).for_each(|name| _ = shelf.copy(&format!("all/{name}")));
    let output = shelf.run("score --json all");
    assert_exit(&output, 0, "cannot be read): 3, such as all/.Trash/1.wav");
    assert_eq!(files(&output.stdout), taken.map(|name| format!("all/{name}")));
}
