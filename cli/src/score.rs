//! `songscore score`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use crossbeam::channel;
use indicatif::ProgressBar;
use songscore::{Table, printable};
use songscore_engine::{Analyzer, Decoder, Pack, Report, Status};

use crate::files::{self, Input};
use crate::progress::{self, FileProgress};

#[derive(clap::Args)]
pub struct Arguments {
    /// Audio files, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
    /// Score this many files at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// Prints each report as soon as it and all before it are ready.
pub fn run(pack: &Arc<Pack>, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let inputs = files::expand(&arguments.paths);
    let threads = arguments.threads.map_or_else(thread::available_parallelism, Ok)?.get();
    let bar = progress::bar(inputs.len());

    let (queue, jobs) = channel::unbounded();
    let mut reports = Vec::new();
    for input in &inputs {
        let (done, report) = channel::bounded(1);
        queue.send((input, done)).expect("the queue is open");
        reports.push(report);
    }
    drop(queue);

    thread::scope(|scope| {
        for _ in 0..threads.min(inputs.len()) {
            // Once printing has failed nobody takes the reports, and the workers stop.
            scope.spawn(|| {
                jobs.iter().all(|(input, done)| done.send(report(pack, input, &bar)).is_ok())
            });
        }
        let mut exit = ExitCode::SUCCESS;
        for report in reports {
            let report: Report = report.recv()?;
            let text = if arguments.json {
                serde_json::to_string(&report)?
            } else {
                Table(&report).to_string()
            };
            bar.suspend(|| writeln!(io::stdout(), "{text}"))?;
            if report.status == Status::Error {
                exit = ExitCode::FAILURE;
            }
        }
        Ok(exit)
    })
}

fn report(pack: &Arc<Pack>, input: &Input, bar: &ProgressBar) -> Report {
    let (Ok(path) | Err((path, _))) = input;
    let name = path.to_string_lossy().into_owned();
    bar.set_message(printable(&name));
    let progress = FileProgress::new(bar);
    let result = match input {
        // A decoder that panics on one file must not end a batch of thousands.
        Ok(path) => panic::catch_unwind(AssertUnwindSafe(|| analyse(pack, path, progress)))
            .map_or(Err("The file made its decoder fail.".into()), |r| {
                r.map_err(|e| e.to_string())
            }),
        Err((_, cause)) => Err(cause.clone()),
    };
    let report = result.unwrap_or_else(|cause| Report::failed(Some(pack.model()), &cause));
    Report { file: Some(name), ..report }
}

fn analyse(
    pack: &Arc<Pack>,
    path: &Path,
    mut progress: FileProgress,
) -> songscore_engine::Result<Report> {
    let mut file = Decoder::open(path)?;
    let mut analyzer = Analyzer::new(pack.clone(), file.rate())?;
    while let Some(frames) = file.next_block()? {
        analyzer.push(frames)?;
        progress.follow(&file);
    }
    let mut report = analyzer.finish()?;
    report.incomplete = file.is_incomplete();
    report.warnings.extend(file.warnings());
    Ok(report)
}
