//! Runs one process to its end, and measures it.

use std::io::{BufRead, BufReader, Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use wait4::Wait4;

pub struct Run {
    /// From the start to the first line of output.
    pub first_line_s: f64,
    pub wall_s: f64,
    /// User and system time, of all threads.
    pub cpu_s: f64,
    pub peak_mb: f64,
    output: String,
}

impl Run {
    /// A process that fails is an error, with the last thing that it said.
    pub fn of(command: &mut Command) -> Result<Self> {
        let mut log = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?);
        let start = Instant::now();
        let mut child = command.spawn()?;
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut output = String::new();
        stdout.read_line(&mut output)?;
        let first_line_s = start.elapsed().as_secs_f64();
        stdout.read_to_string(&mut output)?;
        let end = child.wait4()?;
        let wall_s = start.elapsed().as_secs_f64();

        if !end.status.success() {
            let mut said = String::new();
            log.rewind().and_then(|()| log.read_to_string(&mut said))?;
            let said = output.lines().chain(said.lines()).rfind(|line| !line.is_empty());
            let said = said.unwrap_or_default().trim_start_matches("songscore: ");
            return Err(anyhow!("{said}").context(end.status));
        }
        let cpu_s = (end.rusage.utime + end.rusage.stime).as_secs_f64();
        let peak_mb = end.rusage.maxrss as f64 / 1e6;
        Ok(Self { first_line_s, wall_s, cpu_s, peak_mb, output })
    }

    /// The quickest of three.
    pub fn quickest(command: &mut Command) -> Result<Self> {
        let mut runs = [Self::of(command)?, Self::of(command)?, Self::of(command)?];
        runs.sort_by(|a, b| a.wall_s.total_cmp(&b.wall_s));
        let [quickest, ..] = runs;
        Ok(quickest)
    }

    /// The output, which is one line of JSON.
    pub fn json(&self) -> Result<Value> {
        self.json_lines()?.pop().context("there is no output")
    }

    pub fn json_lines(&self) -> Result<Vec<Value>> {
        let lines = self.output.lines().map(serde_json::from_str);
        lines.collect::<Result<_, _>>().context("the output is not JSON")
    }
}

/// The middle of three measurements.
pub fn median(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut figures = [measure()?, measure()?, measure()?];
    figures.sort_by(f64::total_cmp);
    Ok(figures[1])
}
