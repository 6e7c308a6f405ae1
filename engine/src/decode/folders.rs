//! Searches a folder for songs.

use std::iter;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::decode::paths::{is_audio, is_hidden, reachable};

/// What a search comes upon.
#[derive(Debug, PartialEq)]
pub enum Found {
    /// An audio file.
    Song(PathBuf),
    /// Any other file, or a hidden file or folder.
    Skipped(PathBuf),
    /// What could not be looked at, and why.
    Unreadable(PathBuf, String),
}

/// All that is in `folder` and its subfolders, in order of name and through links.
pub fn search_folder(folder: &Path) -> impl Iterator<Item = Found> + use<> {
    let mut entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let folder = folder.to_owned();
    iter::from_fn(move || {
        loop {
            return Some(match entries.next()? {
                Ok(entry) if entry.depth() > 0 && is_hidden(entry.path()) => {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    Found::Skipped(entry.into_path())
                }
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) if entry.file_type().is_file() && is_audio(entry.path()) => {
                    Found::Song(reachable(entry.into_path()))
                }
                Ok(entry) => Found::Skipped(entry.into_path()),
                Err(cause) if cause.depth() > 0 && cause.path().is_some_and(is_hidden) => continue,
                Err(cause) => {
                    Found::Unreadable(cause.path().unwrap_or(&folder).into(), cause.to_string())
                }
            });
        }
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_title_that_starts_with_dots_is_a_song_and_what_programs_hide_is_not() {
        let folder = tempfile::Builder::new().prefix(".chosen").tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        let songs = ["...And Again/1.wav", "...Ready.wav", ".38 Special.wav"];
        for name in songs.into_iter().chain([".Trash/1.wav", "._a.wav", "cover.jpg"]) {
            fs::create_dir_all(at(name).parent().unwrap()).unwrap();
            fs::write(at(name), "").unwrap();
        }
        let skipped = [".Trash", "._a.wav", "cover.jpg"].map(at).map(Found::Skipped);
        let expected = songs.map(at).map(Found::Song).into_iter().chain(skipped);
        assert_eq!(Vec::from_iter(search_folder(folder.path())), Vec::from_iter(expected));
    }
}
