//! The built `songscore` binary.

mod batches;
mod failures;
mod formats;
mod hearing;
mod separate;
mod windows;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Runs ffmpeg on `input`, and returns `output`.
fn ffmpeg(input: &Path, options: &str, output: PathBuf) -> PathBuf {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-i"]).arg(input).args(options.split_whitespace()).arg(&output);
    assert!(command.status().expect("ffmpeg is installed").success());
    output
}
