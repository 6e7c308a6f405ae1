//! Replaces a file or a folder by renaming. A host that has the old plugin loaded keeps the old
//! file, whereas writing into that file would change the code under it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io, process};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Starts the name of a folder for what has been replaced. Windows deletes no file that a program has
/// loaded, so such a folder may stay until the next change beside it.
const RETIRED: &str = ".songscore-old-";

/// Something new, whole and beside its place. Dropping it changes nothing.
pub struct Staged {
    place: PathBuf,
    scratch: TempDir,
}

impl Staged {
    /// `make` creates the file or folder at the path that it is given.
    pub fn new(place: PathBuf, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<Self> {
        let folder = place.parent().expect("every place is in a folder");
        let stage = || -> io::Result<_> {
            fs::create_dir_all(folder)?;
            let scratch = TempDir::with_prefix_in(".songscore-", folder)?;
            make(&scratch.path().join("new"))?;
            Ok(scratch)
        };
        let scratch = stage().with_context(|| {
            format!("Nothing was installed, because {} cannot be written", place.display())
        })?;
        Ok(Self { place, scratch })
    }

    /// Moves it into its place, and returns that.
    pub fn commit(self) -> Result<PathBuf> {
        let Self { place, scratch } = self;
        // A rename cannot replace a folder, nor on Windows a running program.
        let replace = || {
            let old = Retired::from(&place)?;
            fs::rename(scratch.path().join("new"), &place).inspect_err(|_| old.put_back())
        };
        replace().with_context(|| in_use(&place, "replaced"))?;
        Ok(place)
    }
}

/// What has been moved out of a place. Dropping it deletes that, as far as the system lets it.
struct Retired {
    /// From where to where.
    moves: Vec<(PathBuf, PathBuf)>,
    folder: TempDir,
}

impl Retired {
    /// Windows lets a loaded library be renamed, but not a folder that has one. So there each file
    /// goes first, under a name that no host takes for a plugin.
    fn from(place: &Path) -> io::Result<Self> {
        sweep_beside(place);
        let folder = TempDir::with_prefix_in(RETIRED, place.parent().expect("it is in a folder"))?;
        let mut retired = Self { moves: Vec::new(), folder };
        let inside = WalkDir::new(place).follow_root_links(false).min_depth(1).into_iter();
        let files = inside.flatten().filter(|entry| cfg!(windows) && entry.file_type().is_file());
        let whole = place.symlink_metadata().is_ok().then(|| place.to_owned());
        for from in Vec::from_iter(files.map(|entry| entry.into_path()).chain(whole)) {
            let to = retired.folder.path().join(retired.moves.len().to_string());
            fs::rename(&from, &to).inspect_err(|_| retired.put_back())?;
            retired.moves.push((from, to));
        }
        Ok(retired)
    }

    fn put_back(&self) {
        self.moves.iter().rev().for_each(|(from, to)| _ = fs::rename(to, from));
    }
}

fn sweep_beside(place: &Path) {
    let beside = place.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    let is_retired =
        |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(RETIRED);
    beside.flatten().filter(is_retired).for_each(|entry| _ = fs::remove_dir_all(entry.path()));
}

/// Puts a copy of `new` in `place`, or without one removes what is there.
pub fn change(place: &Path, new: Option<&Path>) -> Result<()> {
    match new {
        Some(new) => Staged::new(place.into(), |to| copy(new, to))?.commit().map(drop),
        None => remove(place).map(drop),
    }
}

/// Empties a place, even if a host has loaded what is in it.
pub fn retire(place: &Path) -> Result<()> {
    Retired::from(place).map(drop).with_context(|| in_use(place, "removed"))
}

/// Copies a program or a bundle, for everyone to read and run.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut create = File::options();
    create.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut create, 0o755);
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let inside = entry.path().strip_prefix(from).expect("the walk starts there");
        let copy = to.join(inside).components().collect::<PathBuf>();
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else {
            // Only the bytes: `fs::copy` would bring along a download's quarantine mark.
            io::copy(&mut File::open(entry.path())?, &mut create.open(copy)?)?;
        }
    }
    Ok(())
}

/// Removes a file, a folder or a link, and says whether there was one.
pub fn remove(place: &Path) -> Result<bool> {
    sweep_beside(place);
    let Ok(found) = place.symlink_metadata() else { return Ok(false) };
    let is_running = || same_file::is_same_file(place, env::current_exe()?);
    let removed = if found.is_dir() {
        fs::remove_dir_all(place)
    } else if cfg!(windows) && is_running().unwrap_or(false) {
        // It cannot delete itself, but it can go where Windows clears up.
        fs::rename(place, env::temp_dir().join(format!("songscore-{}.tmp", process::id())))
    } else {
        fs::remove_file(place)
    };
    removed.map(|()| true).with_context(|| in_use(place, "removed"))
}

fn in_use(place: &Path, done: &str) -> String {
    let advice =
        if cfg!(windows) { " (close your DAW, and any other program that uses it)" } else { "" };
    format!("{} cannot be {done}{advice}", place.display())
}
