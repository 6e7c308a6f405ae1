//! An offline render, beside the command line on the same file.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use songscore_engine::{Decoder, Status};
use songscore_tests::{AudioConfig, Format, Plugin, built, reports, usage};

use crate::{alone, row};

const RUNS: usize = 3;

/// Streams the file `times` over through one take, and prints the process's peak memory.
pub fn render(file: &Path, times: usize) -> Result<()> {
    let rate = Decoder::open(file)?.rate();
    let (mut plugin, mut played) =
        (Plugin::start(Format::Clap, AudioConfig::stereo(rate, true))?, 0);
    for _ in 0..times {
        let mut song = Decoder::open(file)?;
        while let Some(frames) = song.next_block()? {
            plugin.play(frames, Some(played as f64 / f64::from(rate)), || 512)?;
            played += frames.len();
        }
    }
    drop(plugin);
    print!("{:.0} MB for {:.0} min", usage::peak_mb(), played as f64 / f64::from(60 * rate));
    let folder = std::env::var_os("SONGSCORE_REPORT_DIR").context("no folder for reports")?;
    let reports = reports(Path::new(&folder))?;
    ensure!(matches!(&reports[..], [r] if r.status == Status::Scored && !r.incomplete));
    Ok(())
}

/// Both start a process, load the pack and decode the file.
pub fn time(file: &Path) -> Result<()> {
    let score = || -> Result<()> {
        let mut command = Command::new(built("release/songscore")?);
        ensure!(
            command.args(["score", "--json"]).arg(file).stdout(Stdio::null()).status()?.success()
        );
        Ok(())
    };
    let bounce = || alone(file, &[], &["render", "1"]).map(drop);
    let on_one_core = || alone(file, &["taskset", "--cpu-list", "0"], &["render", "1"]).map(drop);
    let mut best = [[f64::MAX; 2]; 3];
    for _ in 0..RUNS {
        let runs = [&score as &dyn Fn() -> _, &bounce, &on_one_core];
        for (run, best) in runs.into_iter().zip(&mut best) {
            let (cpu, started) = (usage::children_cpu(), Instant::now());
            run()?;
            let [cpu, wall] = [usage::children_cpu() - cpu, started.elapsed()];
            *best = [best[0].min(cpu.as_secs_f64()), best[1].min(wall.as_secs_f64())];
        }
    }
    let [_, [all_cpu, all], [one_cpu, one]] = best;
    row(
        "A bounce on every core",
        &format!("on one: {one:.2} s, {one_cpu:.2} CPU-s"),
        &format!("{all:.2} s, {all_cpu:.2} CPU-s; {:.2}x as fast", one / all),
        "1.5x on two cores",
    );
    for (index, clock) in ["CPU time", "elapsed"].into_iter().enumerate() {
        let [score, bounce, _] = best.map(|best| best[index]);
        row(
            &format!("Bounce through the CLAP, with the host's work: {clock}, best of {RUNS}"),
            &format!("`songscore score`: {score:.2} s"),
            &format!("{bounce:.2} s ({:+.0}%)", 100.0 * (bounce / score - 1.0)),
            "within 20%",
        );
    }
    Ok(())
}

pub fn memory(file: &Path) -> Result<()> {
    let [once, ten_times] = ["1", "10"].map(|times| alone(file, &[], &["render", times]));
    let target = "under 200 MB at both";
    row("Peak memory of a bounce, with the host", &once?, &ten_times?, target);
    Ok(())
}
