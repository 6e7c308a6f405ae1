//! `songscore score`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use anyhow::Context;
use clap::error::ErrorKind;
use crossbeam::channel;
use indicatif::ProgressBar;
use songscore::Table;
use songscore_engine::{Pack, Report, Ruler, Status, page, printable, score_file, write_new};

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
    /// Write a web page for each file into this folder
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// The song's real vocal bus, to use in place of the estimate
    #[arg(long, value_name = "FILE")]
    vocals: Option<PathBuf>,
    /// Score this many files at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// Prints each report as soon as it and all before it are ready.
pub fn run(pack: &Arc<Pack>, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let inputs = files::expand(&arguments.paths);
    let vocals = arguments.vocals.as_deref();
    if vocals.is_some() && inputs.len() > 1 {
        let message = "--vocals is one song's vocal bus, so it takes one song\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    }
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
                jobs.iter()
                    .all(|(input, done)| done.send(report(pack, input, vocals, &bar)).is_ok())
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
            } else if let Some(folder) = &arguments.html {
                let path = write_page(&report, folder)?;
                bar.suspend(|| eprintln!("Wrote {}", printable(&path.to_string_lossy())));
            }
        }
        Ok(exit)
    })
}

pub fn report(pack: &Arc<Pack>, input: &Input, vocals: Option<&Path>, bar: &ProgressBar) -> Report {
    let (Ok(path) | Err((path, _))) = input;
    let name = path.to_string_lossy().into_owned();
    bar.set_message(printable(&name));
    let mut progress = FileProgress::new(bar);
    match input {
        Ok(path) => score_file(pack, path, vocals, |file| {
            progress.follow(file);
            ControlFlow::Continue(())
        }),
        Err((_, cause)) => Report { file: Some(name), ..Report::failed(Some(pack.model()), cause) },
    }
}

/// The page is named after the file, and shows nothing of the folders that it was in.
fn write_page(report: &Report, folder: &Path) -> anyhow::Result<PathBuf> {
    let file = Path::new(report.file.as_deref().unwrap_or_default());
    let [title, name] = [file.file_name(), file.file_stem()]
        .map(|name| printable(&name.unwrap_or_default().to_string_lossy()));
    write_new(folder, &name, &[("html", page(report, &title, Ruler::CLOCK))])
        .with_context(|| format!("The page could not be written to {}", folder.display()))
}
