//! Turns the paths on the command line and on standard input into files, as they are needed.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::{iter, thread};

use anyhow::{Context, Result, ensure};
use crossbeam::channel::{self, Receiver};
use indicatif::ProgressBar;
use songscore_engine::{Found, is_audio, printable, search_folder};
use walkdir::{DirEntry, WalkDir};

use crate::{console, progress};

/// How far the search runs ahead of the work, so that the progress bar knows its length.
const MOST_AHEAD: usize = 1 << 15;
/// No system has longer paths.
const MOST_PATH_BYTES: u64 = 1 << 17;
/// Media that a folder is not searched for, as nothing here can decode it.
const OTHER_MEDIA: &[&str] = &[
    "aa", "aax", "ac3", "amr", "ape", "asf", "au", "avi", "dff", "dsf", "dts", "eac3", "ec3",
    "flv", "m2ts", "m4p", "mpc", "mpeg", "mpg", "mts", "mxf", "ra", "rm", "sd2", "shn", "snd",
    "spx", "tak", "ts", "tta", "vob", "wma", "wmv", "wv",
];
/// How far a hidden folder is looked into, to say what is left in it.
const MOST_HIDDEN_DEPTH: usize = 3;

/// A file to read, or a path and the reason why it gave none.
pub type Input = Result<PathBuf, (PathBuf, String)>;

pub struct Inputs {
    /// In the order given, and numbered so.
    pub queue: Receiver<(usize, Input)>,
    search: thread::JoinHandle<Result<()>>,
}

impl Inputs {
    /// The search has a thread that nothing has to wait for, as standard input may never end.
    pub fn find(paths: Vec<PathBuf>, is_nul_ended: bool, bar: ProgressBar) -> Self {
        let (sender, queue) = channel::bounded(MOST_AHEAD);
        let thread = thread::spawn(move || {
            let mut numbers = 0..;
            let mut add = |path| -> Result<()> {
                let paused = bar.clone();
                let tell = move |note| paused.suspend(|| eprintln!("{note}"));
                for (input, number) in search(path, tell).zip(&mut numbers) {
                    progress::add_file(&bar);
                    sender.send((number, input))?;
                }
                Ok(())
            };
            paths.into_iter().try_for_each(|path| match is_list(&path) {
                true => read_list(is_nul_ended, &mut add),
                false => add(path),
            })
        });
        Self { queue, search: thread }
    }

    /// Once the queue has ended, says whether it ended early.
    pub fn finish(self) -> Result<()> {
        self.search.join().expect("the search does not panic")
    }
}

pub fn is_list(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The path itself, or a folder's audio files in order of name.
pub fn files_of(path: PathBuf) -> Box<dyn Iterator<Item = Input>> {
    search(path, |note| eprintln!("{note}"))
}

/// At a folder's end, `tell` is given a line on the media that was left out, if any was.
fn search(path: PathBuf, tell: impl Fn(String) + 'static) -> Box<dyn Iterator<Item = Input>> {
    #[cfg(windows)]
    if crate::wildcards::is_a_pattern(&path) && !path.exists() {
        return Box::new(iter::once(Err((
            path,
            "The file cannot be read: no name matches it.".into(),
        ))));
    }
    if !path.is_dir() {
        return Box::new(iter::once(Ok(path)));
    }
    let (mut entries, mut left) = (search_folder(&path), Vec::new());
    let found = iter::from_fn(move || {
        for entry in entries.by_ref() {
            match entry {
                Found::Song(path) => return Some(Ok(path)),
                Found::Skipped(path) => {
                    let inside = WalkDir::new(path).max_depth(MOST_HIDDEN_DEPTH);
                    left.extend(inside.into_iter().flatten().filter(is_media));
                }
                Found::Unreadable(path, cause) => {
                    return Some(Err((path, format!("It cannot be read: {cause}."))));
                }
            }
        }
        let (count, first) = (left.len(), left.first()?.path().to_string_lossy());
        let why = "hidden, or in a format that cannot be read";
        tell(format!(
            "Media files that were skipped ({why}): {count}, such as {}",
            printable(&first)
        ));
        None
    });
    let mut found = found.fuse();
    let first = found.next().unwrap_or(Err((path, "The folder has no audio files.".into())));
    Box::new(iter::once(first).chain(found))
}

/// macOS leaves a `._song.wav` beside every file on other disks, with no audio in it.
fn is_media(entry: &DirEntry) -> bool {
    let end = entry.path().extension().unwrap_or_default();
    (is_audio(entry.path()) || OTHER_MEDIA.iter().any(|other| end.eq_ignore_ascii_case(other)))
        && entry.file_type().is_file()
        && !entry.file_name().as_encoded_bytes().starts_with(b"._")
}

fn read_list(is_nul_ended: bool, mut add: impl FnMut(PathBuf) -> Result<()>) -> Result<()> {
    let (mut list, end) = (io::stdin().lock(), if is_nul_ended { 0 } else { b'\n' });
    loop {
        let mut line = Vec::new();
        let count = (&mut list).take(MOST_PATH_BYTES).read_until(end, &mut line);
        let count = count.context("Standard input cannot be read")?;
        if count == 0 {
            return Ok(());
        }
        let mut path = line.strip_suffix(&[end]).unwrap_or(&line);
        if !is_nul_ended {
            path = path.strip_suffix(b"\r").unwrap_or(path);
            path = path.strip_prefix("\u{feff}".as_bytes()).unwrap_or(path);
        }
        ensure!(
            !path.contains(&0) && (count as u64) < MOST_PATH_BYTES,
            "Standard input is not a list with a path on each line. For paths that end in NUL add \
             --null, and save UTF-16 as UTF-8.{}",
            if cfg!(unix) { " For piped audio name /dev/stdin." } else { "" }
        );
        if !path.is_empty() {
            add(console::path_of(path))?;
        }
    }
}
