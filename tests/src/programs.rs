//! The built command, ffmpeg, and the test itself.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use songscore_engine::Report;

use crate::files::built;

/// The built `songscore`, ready to run.
pub fn songscore(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(built("release/songscore").unwrap());
    command.args(arguments).env_remove("SONGSCORE_PACK");
    command
}

/// The test that has the closure `inside`, ready to run in a process of its own.
pub fn again(inside: &impl Sized) -> Command {
    let name = std::any::type_name_of_val(inside).trim_end_matches("::{{closure}}");
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(name.split_once("::").unwrap().1);
    command.args(["--exact", "--include-ignored", "--nocapture", "--test-threads=1"]);
    command
}

/// Runs ffmpeg on `input`, and returns `output`.
pub fn ffmpeg(input: &Path, options: &str, output: PathBuf) -> PathBuf {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-i"]).arg(input).args(options.split_whitespace()).arg(&output);
    assert!(command.status().expect("ffmpeg is installed").success());
    output
}

/// The reports that `score --json` printed.
pub fn json_lines(output: &Output) -> Vec<Report> {
    let text = std::str::from_utf8(&output.stdout).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What `songscore score` says of one file.
pub fn score(path: &Path) -> Report {
    json_lines(&songscore(["score", "--json"]).arg(path).output().unwrap()).remove(0)
}
