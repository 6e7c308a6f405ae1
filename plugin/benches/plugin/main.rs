//! `cargo bench --bench plugin -- FILE [PART...]` measures the bundled plugin on a song, and prints
//! a row of a Markdown table for each figure: what, reference, measured, target.

#[cfg(target_os = "linux")]
mod bounce;
#[cfg(target_os = "linux")]
mod editor;
#[cfg(target_os = "linux")]
mod live;

use anyhow::Result;

#[cfg(not(target_os = "linux"))]
fn main() -> Result<()> {
    eprintln!("The plugin's benchmark reads its figures from Linux, and is skipped here.");
    Ok(())
}

#[cfg(target_os = "linux")]
fn main() -> Result<()> {
    use std::path::Path;

    use anyhow::{Context, bail};

    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let (file, parts) = arguments.split_first().context("name a song of about 4 minutes")?;
    let file = Path::new(file);
    match &parts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--part", "load"] => live::load(file),
        ["--part", "loops"] => live::loops(file),
        ["--part", "editor"] => editor::cost(file),
        ["--part", "instances"] => live::instances(file),
        ["--part", "callback"] => live::callback(file),
        ["--part", "bounce"] => bounce::time(file),
        ["--part", "memory"] => bounce::memory(file),
        ["--part", "render", times] => bounce::render(file, times.parse()?),
        ["--part", ..] => bail!("the parts are {PARTS:?}"),
        named => (if named.is_empty() { &PARTS } else { named }).iter().try_for_each(|part| {
            print!("{}", alone(file, &[], &[part])?);
            Ok(())
        }),
    }
}

#[cfg(target_os = "linux")]
const PARTS: [&str; 7] = ["load", "loops", "editor", "callback", "bounce", "memory", "instances"];

/// Runs a part in a process of its own, started by any `launcher`, and returns what it prints.
#[cfg(target_os = "linux")]
fn alone(file: &std::path::Path, launcher: &[&str], part: &[&str]) -> Result<String> {
    let reports = tempfile::tempdir()?;
    let mut again = std::process::Command::new("env");
    again.args(launcher).arg(std::env::current_exe()?);
    again.arg(file).arg("--part").args(part).env("SONGSCORE_REPORT_DIR", reports.path());
    let output = again.stderr(std::process::Stdio::inherit()).output()?;
    anyhow::ensure!(output.status.success(), "the part {part:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

#[cfg(target_os = "linux")]
fn row(what: &str, reference: &str, measured: &str, target: &str) {
    println!("| {what} | {reference} | {measured} | {target} |");
}
