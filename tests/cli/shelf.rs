//! A folder with one short song, to make other files from and to run the command in.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use songscore_engine::Report;
use songscore_tests::{Audio, ffmpeg, json_lines, songscore};
use tempfile::TempDir;

pub const CLEAN: &str = "clean.wav";

pub struct Shelf(TempDir);

impl Shelf {
    /// With this many seconds of the demo as [`CLEAN`].
    pub fn new(seconds: f64) -> Self {
        let shelf = Self(TempDir::new().unwrap());
        Audio::demo().cut(10.0..10.0 + seconds).write(shelf.at(CLEAN));
        shelf
    }

    pub fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.at(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write<'a>(&self, name: &'a str, bytes: impl AsRef<[u8]>) -> &'a str {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), bytes).unwrap();
        name
    }

    pub fn copy<'a>(&self, name: &'a str) -> &'a str {
        self.write(name, self.read(CLEAN))
    }

    /// The song through ffmpeg.
    pub fn convert<'a>(&self, name: &'a str, options: &str) -> &'a str {
        ffmpeg(&self.at(CLEAN), options, self.at(name));
        name
    }

    /// Makes a named pipe.
    pub fn fifo<'a>(&self, name: &'a str) -> &'a str {
        assert!(Command::new("mkfifo").arg(self.at(name)).status().unwrap().success());
        name
    }

    /// `songscore` in this folder, with `words` split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = songscore(words.split(' '));
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, words: &str) -> Output {
        self.command(words).output().unwrap()
    }

    /// Started, with pipes for all three streams.
    pub fn start(&self, words: &str) -> Child {
        let mut command = self.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// With `input` on its standard input.
    pub fn feed(&self, words: &str, input: &[u8]) -> Output {
        let mut child = self.start(words);
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// The reports on `names`, from one process.
    pub fn score(&self, names: &[&str]) -> Vec<Report> {
        let reports = json_lines(&self.command("score --json").args(names).output().unwrap());
        assert_eq!(reports.len(), names.len());
        reports
    }

    /// Asserts that each file has the scores and the length of [`CLEAN`], and no warning.
    #[track_caller]
    pub fn assert_as_clean(&self, names: &[&str]) {
        let reports = self.score(&[&[CLEAN], names].concat());
        for report in &reports[1..] {
            let seen = (&report.error, &report.warnings, report.duration_s);
            assert_eq!(seen, (&None, &vec![], reports[0].duration_s), "{:?}", report.file);
            songscore_tests::assert_same_scores(report, &reports[0]);
        }
    }
}

/// Where `name` last is.
pub fn place(bytes: &[u8], name: &[u8]) -> usize {
    bytes.windows(name.len()).rposition(|it| it == name).unwrap()
}

/// Asserts that `heard` lines up with `song` to the sample, and is as long, within a codec's loss.
#[track_caller]
pub fn assert_plays(heard: &Audio, song: &Audio, name: &str) {
    let power = |audio: &Audio| audio.frames.as_flattened().iter().map(|x| x * x).sum::<f32>();
    assert_eq!(heard.frames.len(), song.frames.len(), "{name}");
    let error = power(&song.plus(heard, -1.0)) / power(song);
    assert!(error < 0.05, "{name} is off by {error}");
}

pub fn json_rows(text: &[u8]) -> Vec<Value> {
    str::from_utf8(text).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn csv_rows(text: &[u8]) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text).deserialize().map(Result::unwrap).collect()
}

/// The `file` of each line of JSON.
pub fn files(text: &[u8]) -> Vec<String> {
    json_rows(text).iter().map(|row| slashed(row["file"].as_str().unwrap())).collect()
}

/// With its paths as the tests write them, on any system.
pub fn slashed(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Asserts the exit status, and that standard error has `message`.
#[track_caller]
pub fn assert_exit(output: &Output, status: i32, message: &str) {
    let said = slashed(&String::from_utf8_lossy(&output.stderr));
    assert!(
        output.status.code() == Some(status) && said.contains(message),
        "{}: {said}",
        output.status
    );
}
