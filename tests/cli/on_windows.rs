//! What only Windows does to a command: its shells, its names, its locks and its console.
#![cfg(windows)]
#![allow(unsafe_code, reason = "it asks Windows")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{env, thread};

use songscore_tests::{again, written};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::Globalization::{CP_ACP, CP_OEMCP, WideCharToMultiByte};
use windows_sys::Win32::Storage::FileSystem::{FILE_ATTRIBUTE_HIDDEN, FILE_SHARE_READ};
use windows_sys::Win32::System::Console::*;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::shelf::{CLEAN, Shelf, assert_exit, csv_rows, files, json_rows};

/// As a spreadsheet does: others may read, and no more.
fn hold(path: &Path) -> File {
    loop {
        if let Ok(file) = File::options().read(true).share_mode(FILE_SHARE_READ).open(path) {
            return file;
        }
    }
}

/// Names a file to `score -`, and waits until `output` has this many lines.
fn feed_one(child: &mut Child, name: &str, output: &Path, lines: usize) {
    writeln!(child.stdin.as_mut().unwrap(), "{name}").unwrap();
    while !fs::read_to_string(output).is_ok_and(|text| text.matches('\n').count() >= lines) {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn wildcards_are_expanded_as_other_shells_do() {
    let shelf = Shelf::new(0.1);
    let names = ["-1.wav", "B.WAV", "a [1].wav", "a 1.wav", "._a.wav", "cd 1/x.wav", "cd 2/x.wav"];
    names.iter().for_each(|name| _ = shelf.copy(name));
    let found =
        |pattern: &str| files(&shelf.command("check --json").arg(pattern).output().unwrap().stdout);
    assert_eq!(found("*.wav"), ["./-1.wav", "B.WAV", "a 1.wav", "a [1].wav", CLEAN]);
    assert_eq!(found("a [1].*"), ["a [1].wav"]);
    assert_eq!(found(r"cd ?\x.wav"), ["cd 1/x.wav", "cd 2/x.wav"]);
    assert_eq!(found(shelf.at(r"cd*\*").to_str().unwrap()).len(), 2);

    let output = shelf.run("check --json *.flac clean.*");
    assert_eq!(files(&output.stdout), ["*.flac", CLEAN]);
    assert!(json_rows(&output.stdout)[0]["error"].as_str().unwrap().contains("no name matches"));
}

#[test]
fn wildcards_give_references_and_versions_and_leave_a_title_alone() {
    let shelf = Shelf::new(4.0);
    ["refs/1.wav", "refs/2.wav"].iter().for_each(|name| _ = shelf.copy(name));
    for option in ["--reference refs/*.wav", "--reference=refs/*.wav"] {
        let output = shelf.run(&format!("score {option} clean.wav --json --html pages --title c*"));
        let [row] = &json_rows(&output.stdout)[..] else { panic!("references are not scored") };
        assert_eq!(row["corridor"]["references"], 2);
    }
    assert!(shelf.text("pages/clean.html").contains("<h1>c*</h1>"));
    assert_exit(&shelf.run("compare refs/?.wav"), 0, "");
}

#[test]
fn what_windows_marks_as_hidden_is_left_out_of_a_folder() {
    let shelf = Shelf::new(0.1);
    shelf.copy("all/shown.wav");
    let mut hidden = File::options();
    hidden.write(true).create(true).attributes(FILE_ATTRIBUTE_HIDDEN);
    for name in ["all/marked.wav", "all/...Ready.wav"] {
        hidden.open(shelf.at(name)).unwrap().write_all(&shelf.read(CLEAN)).unwrap();
    }
    let output = shelf.run("check --json all");
    assert_eq!(files(&output.stdout), ["all/...Ready.wav", "all/shown.wav"]);
    assert_exit(&output, 0, "1, such as all/marked.wav");
}

#[test]
fn a_long_path_is_read_written_and_resumed_under_any_spelling() {
    let shelf = Shelf::new(0.1);
    let deep = ["a-folder-with-a-long-name-歌"; 12].join("/");
    ["b.wav", "a.wav"].iter().for_each(|name| _ = shelf.copy(&format!("{deep}/{name}")));
    let score = |paths: &str| {
        shelf.run(&format!("score {paths} -o {deep}/rows.csv --resume --html {deep}"))
    };
    assert_exit(&score(&deep), 0, "");
    assert_exit(&score(&format!("./{deep}/b.wav {deep}/a.w*")), 0, "up to date: 2");
    let rows = csv_rows(&shelf.read(&format!("{deep}/rows.csv")));
    assert!(
        rows.len() == 2 && rows[0]["path"].ends_with(r"歌\b.wav") && !rows[0]["path"].contains('?')
    );
    assert_eq!(written(&shelf.at(&deep), "html").unwrap().len(), 2);
    assert_exit(&shelf.run(&format!("separate {deep}/a.wav -o {deep}/stems")), 0, "");
}

#[test]
fn a_folder_on_a_server_is_read_written_and_resumed() {
    let Ok(share) = env::var("SONGSCORE_TEST_SHARE") else {
        return println!("This needs a folder on a server, which xtask makes under Wine.");
    };
    let (shelf, folder) = (Shelf::new(0.1), tempfile::tempdir_in(&share).unwrap());
    let at = |name: &str| folder.path().join(name);
    ["b.wav", "a.wav"].iter().for_each(|name| fs::write(at(name), shelf.read(CLEAN)).unwrap());
    for (paths, said) in [(vec![at("b.wav"), at("a.*")], ""), (vec![at("")], "up to date: 2")] {
        let mut score = shelf.command("score --resume -o");
        assert_exit(&score.arg(at("rows.csv")).args(paths).output().unwrap(), 0, said);
    }
    let rows = csv_rows(&fs::read(at("rows.csv")).unwrap());
    assert!(rows.len() == 2 && rows[0]["file"].starts_with(&share), "{rows:?}");
    assert!(rows[0]["path"].ends_with("a.wav") && !rows[0]["path"].contains('?'), "{rows:?}");
}

#[test]
fn a_forbidden_name_is_read_if_it_is_there_and_never_written() {
    let shelf = Shelf::new(0.1);
    shelf.copy("stems/bass.wav");
    let aux = shelf.at("stems").canonicalize().unwrap().join("aux.wav");
    fs::write(&aux, shelf.read(CLEAN)).unwrap();
    assert_exit(&shelf.run("check stems/aux.wav"), 0, "");
    assert_exit(&shelf.run("check stems --html pages"), 0, "_aux.html");
    fs::remove_file(aux).unwrap();
    for option in ["-o mix:final.csv", "-o con.csv", "-o why?.csv", "--html a|b"] {
        assert_exit(&shelf.run(&format!("check clean.wav {option}")), 1, "Windows does not allow");
    }
    assert!(!shelf.at("mix").exists());
}

#[test]
fn a_song_or_a_stem_that_another_program_holds_is_named_and_nothing_is_lost() {
    let shelf = Shelf::new(0.1);
    let _song =
        File::options().read(true).share_mode(0).open(shelf.at(shelf.copy("held.wav"))).unwrap();
    let rows = json_rows(&shelf.run("score --json held.wav clean.wav").stdout);
    assert!(
        rows[0]["error"].as_str().unwrap().contains("os error 32") && rows[1]["error"].is_null()
    );

    let stems = ["out/vocals.wav", "out/accompaniment.wav"].map(|name| shelf.write(name, "old"));
    let _stem = hold(&shelf.at(stems[1]));
    assert_exit(&shelf.run("separate clean.wav -o out --force"), 1, "out cannot be written to");
    assert_eq!(stems.map(|stem| shelf.text(stem)), ["old"; 2]);
}

#[test]
fn rows_wait_while_a_spreadsheet_shows_their_file() {
    for is_closed_in_time in [true, false] {
        let shelf = Shelf::new(0.1);
        let (mut child, rows) = (shelf.start("check - -o rows.csv"), shelf.at("rows.csv"));
        feed_one(&mut child, CLEAN, &rows, 2);
        let mut spreadsheet = Some(hold(&rows));
        assert_exit(&shelf.run("check clean.wav -o rows.csv --resume"), 1, "Close it there.");
        writeln!(child.stdin.as_mut().unwrap(), "{}", shelf.copy("later.wav")).unwrap();
        let mut note = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut note).unwrap();
        assert!(note.contains("new rows wait"), "{note}");
        spreadsheet.take_if(|_| is_closed_in_time);

        let ended = child.wait_with_output().unwrap();
        let names =
            |file| Vec::from_iter(csv_rows(&shelf.read(file)).iter().map(|it| it["file"].clone()));
        if is_closed_in_time {
            assert_exit(&ended, 0, "");
            assert_eq!(names("rows.csv"), [CLEAN, "later.wav"]);
        } else {
            assert_exit(&ended, 1, "rows (rest).csv");
            assert_eq!([names("rows.csv"), names("rows (rest).csv")], [[CLEAN], ["later.wav"]]);
        }
    }
}

#[test]
fn a_list_in_an_old_code_page_is_read_and_json_needs_none() {
    let shelf = Shelf::new(0.1);
    let name = shelf.copy("Zoë.wav");
    let units = Vec::from_iter(name.encode_utf16());
    for page in [CP_OEMCP, CP_ACP] {
        let (mut list, none) = (vec![0; 32], std::ptr::null_mut());
        // SAFETY: both have these lengths.
        let length = unsafe {
            let count = units.len() as i32;
            WideCharToMultiByte(
                page,
                0,
                units.as_ptr(),
                count,
                list.as_mut_ptr(),
                32,
                none,
                none.cast(),
            )
        };
        let output = shelf.feed("check --json -", &list[..length as usize]);
        assert_exit(&output, 0, "");
        assert!(output.stdout.is_ascii() && files(&output.stdout) == [name]);
    }
    let output = shelf.run(&format!("check --json {}", shelf.copy("歌🎵.wav")));
    assert!(output.stdout.is_ascii() && files(&output.stdout) == ["歌🎵.wav"]);
}

#[test]
fn ctrl_c_keeps_the_finished_rows_in_order_and_is_not_taken_for_a_verdict() {
    const TARGET: &str = "SONGSCORE_TEST_PROCESS";
    // A process can press it only in its own console, so another one goes into the command's.
    // SAFETY: these have no requirements.
    let press = |process| unsafe {
        FreeConsole();
        assert_ne!(AttachConsole(process), 0);
        SetConsoleCtrlHandler(None, 1);
        assert_ne!(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0), 0);
    };
    if let Ok(process) = env::var(TARGET) {
        return press(process.parse().unwrap());
    }
    let shelf = Shelf::new(0.1);
    shelf.run(&format!("score {} -o rows", shelf.copy("second.wav")));
    let mut command = shelf.command("score - -o rows --resume --threads 1");
    let mut child = command.stdin(Stdio::piped()).creation_flags(CREATE_NO_WINDOW).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "{CLEAN}\nsecond.wav").unwrap();
    feed_one(&mut child, shelf.copy("third.wav"), &shelf.at("rows"), 3);

    let _list = child.stdin.take();
    assert!(again(&press).env(TARGET, child.id().to_string()).output().unwrap().status.success());
    assert_eq!(child.wait().unwrap().code(), Some(STATUS_CONTROL_C_EXIT));
    assert_eq!(files(&shelf.read("rows")), [CLEAN, "second.wav", "third.wav"]);
}
