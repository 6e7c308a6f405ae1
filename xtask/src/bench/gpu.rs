//! The GPU's rows, where there is one.

use std::iter;

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::bench::rows::{Bench, CLIP_S, SONG_S, pace, row};
use crate::bench::run::Run;

impl Bench<'_> {
    pub fn gpu(&self) -> Result<()> {
        self.warm_up()?;
        if let Err(why) = self.score("gpu", CLIP_S) {
            let why = why.root_cause();
            row("GPU", "", &format!("not measured: {why}"), "500x real time");
            return Ok(());
        }
        let (cpu, gpu) = (self.score("cpu", SONG_S)?, self.score("gpu", SONG_S)?);
        let (folder, songs) = self.songs(None)?;
        let all = Run::of(&mut self.songscore("gpu", "score --json", &folder))?;
        for report in [gpu.json_lines()?, all.json_lines()?].concat() {
            ensure!(report["model"]["device"] == "gpu", "the analysis fell back to the CPU");
        }
        let songscore = self.project.built("songscore");
        let doctor = cmd!(self.project.shell, "{songscore} doctor").ignore_status().read()?;
        let name =
            doctor.lines().find_map(|line| line.strip_prefix("GPU")?.trim().strip_prefix("ok"));
        row(
            &format!("One song on the GPU ({})", name.unwrap_or_default().trim()),
            &format!("the CPU: {}", pace(&cpu, 1)),
            &pace(&gpu, 1),
            "",
        );
        row(
            &format!("A folder of {songs} songs on the GPU"),
            "",
            &pace(&all, songs),
            "500x real time",
        );
        row(
            "The largest difference in a score on the GPU, of the song or a window",
            "the CPU",
            &format!("{:.4} points", largest_difference(&cpu.json()?, &gpu.json()?)?),
            "0.1 points",
        );
        Ok(())
    }
}

fn largest_difference(first: &Value, second: &Value) -> Result<f64> {
    let [first, second] = [first, second].map(|report| -> Vec<_> {
        iter::once(report)
            .chain(report["windows"].as_array().into_iter().flatten())
            .flat_map(|part| part["scores"].as_object().into_iter().flatten())
            .map(|(_, score)| score["value"].as_f64())
            .collect()
    });
    let is_alike = first.iter().map(Option::is_some).eq(second.iter().map(Option::is_some));
    ensure!(is_alike, "the GPU and the CPU disagree on which windows have a score");
    let pairs = iter::zip(first.into_iter().flatten(), second.into_iter().flatten());
    Ok(pairs.map(|(first, second)| (first - second).abs()).fold(0.0, f64::max))
}
