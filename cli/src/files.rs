//! Turns the paths on the command line into files.

use std::path::{Path, PathBuf};

use songscore_engine::is_audio;
use walkdir::WalkDir;

/// A file to read, or a path and the reason why it gave none.
pub type Input = Result<PathBuf, (PathBuf, String)>;

/// In the order given, with each folder searched in order of name.
pub fn expand(paths: &[PathBuf]) -> Vec<Input> {
    let files = |path: &PathBuf| if path.is_dir() { search(path) } else { vec![Ok(path.clone())] };
    paths.iter().flat_map(files).collect()
}

fn search(folder: &Path) -> Vec<Input> {
    // Hidden files include the `._song.wav` that macOS leaves beside every file on other disks.
    let entries = (WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter())
        .filter_entry(|e| e.depth() == 0 || !e.file_name().as_encoded_bytes().starts_with(b"."));
    let mut found = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_audio(entry.path()) => {
                found.push(Ok(entry.into_path()));
            }
            Ok(_) => {}
            Err(cause) => {
                let path = cause.path().unwrap_or(folder).to_owned();
                found.push(Err((path, format!("It cannot be read: {cause}."))));
            }
        }
    }
    if found.is_empty() {
        found.push(Err((folder.to_owned(), "The folder has no audio files.".into())));
    }
    found
}
