//! A batch: many files in, and a row out for each as soon as it is ready.
//!
//! One thread finds the files, the workers each take the next, and the calling thread writes. No
//! worker waits for another's file, and no stage holds more than a bounded number of rows.

pub mod cells;
mod contents;
pub mod inputs;
mod interrupt;
pub mod job;
mod journal;
mod layout;
mod lock;
mod pages;
mod printer;
mod sheet;
mod worker;

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, bail};
use crossbeam::channel::{self, Receiver, RecvTimeoutError};
use indicatif::ProgressBar;
use songscore_engine::printable;

use crate::batch::inputs::Inputs;
use crate::batch::interrupt::Interrupt;
use crate::batch::job::Job;
use crate::batch::journal::Journal;
use crate::batch::layout::{Format, Layout, Verdict};
use crate::batch::printer::Printer;
use crate::batch::worker::{Done, Workers};
use crate::progress;

/// How soon an interrupt is noticed.
const POLL: Duration = Duration::from_millis(50);
/// More than this only wait for each other.
const MOST_THREADS_PER_CORE: usize = 16;
/// The exit status when every file was read, and one fails its delivery.
const MISSES_TARGET: u8 = 3;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Audio files, and folders to search for them. `-` reads a list of paths from standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
    /// Print a header, and one row of CSV for each file
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write the rows to this file: as CSV if its name ends in .csv, and otherwise as JSON
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep the rows of --output that are up to date, and do the rest
    #[arg(long, requires = "output")]
    resume: bool,
    /// Replace --output if it exists
    #[arg(long, requires = "output", conflicts_with = "resume")]
    force: bool,
    /// The paths on standard input end in NUL, as from `find -print0`
    #[arg(short = '0', long)]
    null: bool,
    /// Work on this many files at once, or share the threads among fewer [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// Where the rows go.
enum Sink {
    Printer(Printer),
    Journal(Box<Journal>),
}

impl Arguments {
    pub fn only_file(&self) -> Option<PathBuf> {
        let [path] = &self.paths[..] else { return None };
        let mut files = inputs::files_of(path.clone());
        let first = files.next()?.unwrap_or_else(|(path, _)| path);
        (!inputs::is_list(path) && files.next().is_none()).then_some(first)
    }

    pub fn is_csv(&self) -> bool {
        let extension = self.output.as_deref().and_then(Path::extension);
        self.csv || (!self.json && extension.is_some_and(|end| end.eq_ignore_ascii_case("csv")))
    }

    fn format(&self) -> Format {
        match (self.is_csv(), self.json || self.output.is_some()) {
            (true, _) => Format::Csv,
            (_, true) => Format::Json,
            _ => Format::Table,
        }
    }

    fn sink(&self, layout: &Layout) -> Result<Sink> {
        Ok(match &self.output {
            None => Sink::Printer(Printer::new(Box::new(io::stdout()), layout.header())?),
            // A pipe or a device can be neither read back nor replaced.
            Some(path) if path.metadata().is_ok_and(|it| !it.is_file()) => {
                Sink::Printer(Printer::new(Box::new(File::create(path)?), layout.header())?)
            }
            Some(path) => {
                let is_replaced = self.force && path.metadata().is_ok_and(|it| it.len() > 0);
                let is_missing = |input: &&PathBuf| !inputs::is_list(input) && !input.exists();
                if let Some(input) = self.paths.iter().find(is_missing).filter(|_| is_replaced) {
                    let input = printable(&input.to_string_lossy());
                    bail!("{input} is not there, so the earlier results stay.");
                }
                Sink::Journal(Journal::open(path, layout, self.resume, self.force)?.into())
            }
        })
    }

    fn cannot_write(&self) -> String {
        let place = self.output.as_deref().map_or("standard output".into(), Path::to_string_lossy);
        format!("The results cannot be written to {}", printable(&place))
    }
}

pub fn run(job: &impl Job, arguments: &Arguments) -> Result<ExitCode> {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = arguments.threads.map_or(cores, NonZeroUsize::get);
    let threads = threads.min(cores * MOST_THREADS_PER_CORE);
    let interrupt = Interrupt::watch()?;
    let layout = Layout::new(arguments.format(), job);
    let mut sink = arguments.sink(&layout).with_context(|| arguments.cannot_write())?;
    let stamps =
        if let Sink::Journal(journal) = &mut sink { journal.take_stamps() } else { [].into() };

    let bar = progress::bar(0);
    let inputs = Inputs::find(arguments.paths.clone(), arguments.null, bar.clone());
    let (go_on, stop) = channel::bounded(0);
    let workers = Workers::new(job, &layout, &stamps, &bar, threads, stop);
    let exit = thread::scope(|scope| {
        // Dropping this and `rows` stops the workers, so a failed write wastes no time.
        let _go_on = go_on;
        let (sender, rows) = channel::bounded(threads);
        for sender in vec![sender; threads] {
            thread::Builder::new().spawn_scoped(scope, || workers.work(&inputs.queue, sender))?;
        }
        let mut writer = Writer { job, arguments, sink, bar: &bar };
        let exit = writer.write_all(&rows, &interrupt);
        bar.finish_and_clear();
        let exit = exit.and_then(|exit| writer.finish().map(|()| exit));
        // A worker may be waiting for a pipe, so an interrupt does not wait for them.
        interrupt.obey(exit.as_ref().err());
        exit
    })?;
    inputs.finish()?;
    Ok(exit)
}

struct Writer<'a, J> {
    job: &'a J,
    arguments: &'a Arguments,
    sink: Sink,
    bar: &'a ProgressBar,
}

impl<J: Job> Writer<'_, J> {
    fn write_all(&mut self, rows: &Receiver<Done>, interrupt: &Interrupt) -> Result<ExitCode> {
        let (mut errors, mut misses, mut kept) = (0, 0, 0);
        // After an interrupt, only the rows that are on their way.
        let mut still_to_take = rows.capacity().unwrap_or(0);
        while still_to_take > 0 {
            let is_interrupted = interrupt.has_come();
            still_to_take -= usize::from(is_interrupted);
            let done = match rows.recv_timeout(POLL) {
                Ok(done) => done,
                Err(RecvTimeoutError::Timeout) if !is_interrupted => continue,
                Err(_) => break,
            };
            errors += usize::from(done.error.is_some());
            misses += usize::from(done.verdict == Verdict::MissesTarget);
            kept += usize::from(done.text.is_none());
            match &mut self.sink {
                Sink::Printer(printer) => {
                    let next = printer.admit(done).context("Finished rows cannot be set aside")?;
                    next.map_or(Ok(()), |done| self.write(done))?;
                    self.write_waiting(false)?;
                }
                Sink::Journal(_) => self.write(done)?,
            }
        }
        self.write_waiting(true)?;
        // Nothing else is printed when the rows go to a file.
        if self.arguments.output.is_some() {
            for (what, count) in [
                ("Rows that were up to date", kept),
                ("Files that miss the target", misses),
                ("Files with errors", errors),
            ] {
                if count > 0 {
                    self.bar.suspend(|| eprintln!("{what}: {count}"));
                }
            }
        }
        Ok(match (errors, misses) {
            (0, 0) => ExitCode::SUCCESS,
            (0, _) => ExitCode::from(MISSES_TARGET),
            _ => ExitCode::FAILURE,
        })
    }

    fn write_waiting(&mut self, past_gaps: bool) -> Result<()> {
        while let Sink::Printer(printer) = &mut self.sink
            && let Some(done) = printer.next_waiting(past_gaps)?
        {
            self.write(done)?;
        }
        Ok(())
    }

    fn write(&mut self, mut done: Done) -> Result<()> {
        if let Some((page, folder)) = done.page.take().zip(self.job.page_folder()) {
            let note = pages::save(folder, page)?;
            self.bar.suspend(|| eprintln!("{note}"));
        }
        let written = match &mut self.sink {
            Sink::Printer(printer) => self.bar.suspend(|| printer.print(&done)).map(|()| None),
            Sink::Journal(journal) => journal.append(done),
        };
        if let Some(note) = written.with_context(|| self.arguments.cannot_write())? {
            self.bar.suspend(|| eprintln!("{note}"));
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        if let Sink::Journal(journal) = self.sink { journal.finish() } else { Ok(()) }
    }
}
