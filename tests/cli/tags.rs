//! `songscore tag`.

use std::fs;

use serde_json::Value;
use songscore_tests::{Audio, built};

use crate::shelf::{CLEAN, Shelf, assert_exit, csv_rows, files, json_rows};

#[test]
fn a_song_has_the_musicnn_packages_tags_as_a_whole_and_over_time() {
    let reference: Value = serde_json::from_str(include_str!("../tags/musicnn.json")).unwrap();
    let shelf = Shelf::new(0.0);
    let song = Audio::long().cut(45.0..61.0);
    song.write(shelf.at("song.wav"));
    song.filtered("aresample=16000").write(shelf.at("16k.wav"));
    assert_eq!(reference.as_object().unwrap().len(), 4);
    for (case, reference) in reference.as_object().unwrap() {
        let (file, vocabulary) = case.split_once(' ').unwrap();
        let tolerance = if file == "16k.wav" { 0.001 } else { 0.01 };
        let output = shelf.run(&format!("tag {file} --json --over-time --vocabulary {vocabulary}"));
        let row = json_rows(&output.stdout).remove(0);
        let windows = row["windows"].as_array().unwrap();
        assert_eq!((row["tags"].as_object().unwrap().len(), windows.len()), (50, 5));
        assert_eq!((&windows[4]["start_s"], &windows[4]["end_s"]), (&11.968.into(), &14.96.into()));
        for (tag, theirs) in reference.as_object().unwrap() {
            let mut theirs: Vec<f64> = serde_json::from_value(theirs.clone()).unwrap();
            theirs.push(theirs.iter().sum::<f64>() / theirs.len() as f64);
            for (ours, theirs) in windows.iter().chain([&row]).zip(theirs) {
                let ours = ours["tags"][tag].as_f64().unwrap();
                assert!((ours - theirs).abs() < tolerance, "{case}: {tag} is {ours}, not {theirs}");
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let shelf = Shelf::new(0.0);
    Audio::demo().padded(0, 10).write(shelf.at("long.wav"));
    let run = |threads| {
        shelf.run(&format!("tag long.wav --vocabulary msd --json --over-time --threads {threads}"))
    };
    let (one, row) = (run(1).stdout, json_rows(&run(3).stdout).remove(0));
    assert_eq!(json_rows(&one)[0], row);
    let whole_patches = (row["duration_s"].as_f64().unwrap() / 2.992) as usize;
    assert_eq!(row["windows"].as_array().unwrap().len(), whole_patches);
}

#[test]
fn a_folder_is_tagged_in_order_and_a_bad_file_spoils_only_itself() {
    let shelf = Shelf::new(4.0);
    let song = Audio::read(&shelf.at(shelf.copy("album/a.wav")));
    shelf.write("album/b.wav", "");
    song.cut(0.0..2.9).write(shelf.at("album/c.wav"));
    song.map(|_| [f32::NAN; 2]).write(shelf.at("album/d.wav"));
    let output = shelf.run("tag album clean.wav --vocabulary mtat --json");
    assert_exit(&output, 1, "");
    assert_eq!(
        files(&output.stdout),
        ["album/a.wav", "album/b.wav", "album/c.wav", "album/d.wav", CLEAN]
    );

    let rows = json_rows(&output.stdout);
    let statuses: Vec<_> = rows.iter().map(|row| row["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["tagged", "error", "too_short", "tagged", "tagged"]);
    assert!(rows[1]["error"].as_str().unwrap().contains("it is empty"));
    assert!(rows[2]["tags"].is_null() && rows[0].get("windows").is_none());
    assert!(["NaN", "silent"].iter().all(|word| rows[3]["warnings"].to_string().contains(word)));
}

#[test]
fn the_table_and_csv_have_the_same_tags_and_another_vocabulary_is_redone() {
    let shelf = Shelf::new(4.0);
    let run = |options: &str| shelf.run(&format!("tag clean.wav --vocabulary {options}"));
    assert_exit(&run("mtat -o rows"), 0, "");
    assert_exit(&run("mtat -o rows --resume"), 0, "up to date: 1");
    assert_exit(&run("msd -o rows --resume"), 0, "");
    let [row] = &json_rows(&shelf.read("rows"))[..] else { panic!("one file has one row") };
    let tags = row["tags"].as_object().unwrap().iter().map(|(tag, p)| (tag, p.as_f64().unwrap()));

    let csv = csv_rows(&run("msd --csv").stdout).remove(0);
    tags.clone().for_each(|(tag, p)| assert!((csv[tag].parse::<f64>().unwrap() - p).abs() < 1e-9));
    let (top, p) = tags.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let table = String::from_utf8(run("msd --over-time").stdout).unwrap();
    assert!(table.lines().nth(1).unwrap().contains(top), "{table}");
    assert!(table.contains(&format!("0:00  {top} {p:.2}")), "{table}");
}

#[test]
fn only_the_command_line_carries_the_taggers() {
    let tagger =
        fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../models/taggers/mtat.onnx")).unwrap();
    let weights = &tagger[tagger.len() / 2..][..64];
    let has_it =
        |binary: &str| fs::read(built(binary).unwrap()).unwrap().windows(64).any(|w| w == weights);
    let [prefix, suffix] = [std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX];
    assert!(
        has_it(&format!("release/songscore{}", std::env::consts::EXE_SUFFIX))
            && !has_it(&format!("release/{prefix}songscore_plugin{suffix}"))
    );
}
