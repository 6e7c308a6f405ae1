//! `songscore score --reference`, `songscore corridor` and `songscore album`.

use std::fs;
use std::process::Output;

use serde_json::Value;
use songscore_engine::Report;
use songscore_tests::{Audio, json_lines, songscore};
use tempfile::TempDir;

use crate::shelf::{assert_exit, slashed};

const MUD: &str = "equalizer=f=315:t=q:w=1:g=8";

struct Folder(TempDir);

impl Folder {
    /// Each file is the same ten seconds through its filters.
    fn with(files: &[(&str, &str)]) -> Self {
        let (folder, song) = (TempDir::new().unwrap(), Audio::demo().cut(10.0..20.0));
        fs::create_dir(folder.path().join("songs")).unwrap();
        files.iter().for_each(|(name, it)| _ = song.filtered(it).write(folder.path().join(name)));
        Self(folder)
    }

    fn run(&self, call: &str) -> Output {
        songscore(call.split(' ')).current_dir(self.0.path()).output().unwrap()
    }

    fn score(&self, call: &str) -> Report {
        json_lines(&self.run(&format!("score --json {call}"))).remove(0)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_mix_is_set_against_its_references_and_against_their_saved_corridor() {
    let folder = Folder::with(&[
        ("songs/a.wav", "volume=-6dB"),
        ("songs/b.wav", "highshelf=f=5000:g=2"),
        ("mix.wav", MUD),
    ]);
    let inside = folder.score("songs/a.wav --reference songs").corridor.unwrap();
    assert!(inside.tone.off_db.iter().all(|db| *db == 0.0) && inside.departures.is_empty());

    let report = folder.score("mix.wav --reference songs");
    let fit = report.corridor.unwrap();
    let off = |hz| fit.tone.off_db[fit.tone.bands_hz.binary_search(&hz).unwrap()];
    assert!((off(315) - off(4_000) - 8.0).abs() < 0.5, "{fit:?}");
    assert!(fit.departures.iter().all(|it| !it.contains(" dB under ")), "{fit:?}");
    assert!(fit.departures[0].contains(" dB over your references at "), "{fit:?}");
    assert_eq!(fit.since(&inside), Some("Further from your references."));
    let muddy: Vec<_> = report.findings.iter().filter(|it| it.kind == "muddy").collect();
    assert!(muddy.len() == 1 && muddy[0].message.contains("your references"), "{muddy:?}");
    let own = folder.score("mix.wav --reference mix.wav").findings;
    assert!(own.iter().all(|finding| finding.kind != "muddy"));

    assert_exit(&folder.run("corridor songs -o saved --name <Rock>"), 0, "References: 2");
    assert_exit(&folder.run("corridor songs -o saved"), 1, "--force");
    let saved = folder.score("mix.wav --reference saved --html pages").corridor.unwrap();
    assert_eq!((saved.tone, saved.departures), (fit.tone, fit.departures));
    assert!(folder.read("saved").len() < 2_000);
    assert!(folder.read("pages/mix.html").contains("&lt;Rock&gt;, 2 references"));
}

#[test]
fn other_references_redo_a_row_and_a_bad_one_is_named() {
    let folder = Folder::with(&[("mix.wav", MUD), ("a.wav", "anull")]);
    let resume = |reference| {
        folder.run(&format!("score mix.wav -o rows.csv --resume --reference {reference}"));
        folder.read("rows.csv").contains("over your reference")
    };
    assert_eq!([resume("mix.wav"), resume("a.wav")], [false, true]);

    fs::write(folder.0.path().join("cut"), r#"{"songscore_corridor": 1, "na"#).unwrap();
    assert_exit(&folder.run("score mix.wav --reference cut"), 1, "cut: The file is not a corridor");
    assert_exit(&folder.run("score mix.wav --reference songs"), 1, "no audio files");
}

#[test]
fn without_references_the_corridor_is_that_of_released_songs() {
    let fit = Audio::demo().cut(10.0..20.0).score().corridor.unwrap();
    assert!(fit.is_released && fit.references > 50 && fit.meters.is_empty());
    assert_eq!(fit.tone.bands_hz.last(), Some(&12_500));
    assert!(fit.tone.low.iter().zip(&fit.tone.high).all(|(low, high)| low + 2.0 < *high));
}

#[test]
fn the_songs_that_stand_out_on_a_record_are_named() {
    let folder = Folder::with(&[
        ("songs/1.wav", "anull"),
        ("songs/2.wav", "volume=-6dB"),
        ("songs/3.wav", "volume=0.5dB"),
        ("songs/4.wav", "highshelf=f=6000:g=-7"),
        ("songs/5.wav", "volume=-0.5dB,lowshelf=f=100:g=1"),
    ]);
    let output = folder.run("album songs missing.wav --json --html pages --artist <Us>");
    assert_exit(&output, 1, "missing.wav");
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let outliers = json["outliers"].as_array().unwrap();
    let named =
        outliers.iter().map(|it| ["file", "kind"].map(|key| slashed(it[key].as_str().unwrap())));
    assert!(named.eq([["songs/2.wav", "loudness"], ["songs/4.wav", "tone"]]), "{outliers:?}");
    assert!((outliers[0]["db"].as_f64().unwrap() + 5.7).abs() < 0.5);
    assert!(outliers[1]["message"].as_str().unwrap().contains("under the other songs above"));
    assert!(folder.read("pages/Album.html").contains("&lt;Us&gt;"));
}

#[test]
fn a_page_for_a_client_opens_with_the_mixers_words_and_can_have_no_scores() {
    let folder = Folder::with(&[("old.wav", "anull"), ("new.wav", "volume=-2dB")]);
    let cover = "--title Song --artist <Us> --notes One\nTwo --since old.wav --target spotify";
    let report = folder.score(&format!("new.wav --html pages --no-scores {cover}"));
    let page = folder.read("pages/new.html");
    let parts = ["<h1>Song", "&lt;Us&gt;", "<p>Two</p>", "Delivery: Spotify", "Level down 2.0 dB."];
    let places = parts.map(|text| page.find(text).unwrap_or_else(|| panic!("{text}")));
    assert!(places.is_sorted());
    let model = report.model.unwrap();
    for text in model.labels.values().map(String::as_str).chain([&*model.licence, "of 100"]) {
        assert!(!page.contains(text), "{text}");
    }
}
