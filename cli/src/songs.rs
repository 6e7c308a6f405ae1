//! Scores a few songs that are all needed at once: a record, or references.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crossbeam::channel;
use songscore_engine::{Pack, Report, path_text, printable, score_file};

use crate::batch::inputs::files_of;
use crate::progress::{self, FileProgress};

/// Of each file, and of each song in a folder, in that order. A failure is in its report.
pub fn score_all(pack: &Arc<Pack>, paths: impl IntoIterator<Item = PathBuf>) -> Vec<Report> {
    let (sender, queue) = channel::unbounded();
    paths.into_iter().flat_map(files_of).enumerate().for_each(|input| _ = sender.send(input));
    let (bar, cores) =
        (progress::bar(queue.len()), thread::available_parallelism().map_or(1, usize::from));
    let busy = AtomicUsize::new(cores);
    let score = |path: PathBuf| {
        let mut progress = FileProgress::new(&bar).named(&path);
        score_file(pack, &path, None, |file| {
            progress.follow(file);
            ControlFlow::Continue(cores / busy.load(Relaxed))
        })
    };
    let failed = |(path, cause): (PathBuf, String)| Report {
        file: Some(path_text(&path)),
        ..Report::failed(Some(pack.model()), &cause)
    };
    let work = || -> Vec<_> {
        let report =
            |(number, input): (_, Result<_, _>)| (number, input.map_or_else(failed, score));
        let reports = queue.try_iter().map(report).collect();
        busy.fetch_sub(1, Relaxed);
        reports
    };
    let mut reports: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|it| it.join().expect("a report holds its failure")).collect()
    });
    reports.sort_by_key(|report| report.0);
    reports.into_iter().map(|report| report.1).collect()
}

/// What a file or a folder is called, with nothing of the folders that it is in.
pub fn name(path: &Path) -> String {
    let whole = dunce::canonicalize(path).ok().filter(|_| path.is_dir());
    printable(&whole.as_deref().unwrap_or(path).file_name().unwrap_or_default().to_string_lossy())
}
