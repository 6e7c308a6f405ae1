//! Opens a file that other processes use too.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use same_file::Handle;

/// A virus scanner or a backup lets go of a file within this time.
const PATIENCE: Duration = Duration::from_secs(2);

/// The file that is at `path` once the lock is had: another process may have replaced it meanwhile.
pub fn locked(path: &Path) -> io::Result<File> {
    loop {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Some clusters' file systems have no locks, and a file that is not shared needs none.
        if file.lock().is_err() || Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?
        {
            return Ok(file);
        }
    }
}

pub fn patiently_locked(path: &Path) -> io::Result<File> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match locked(path) {
            Err(cause) if !is_held(&cause) => return Err(cause),
            Err(_) if Instant::now() < deadline => thread::sleep(PATIENCE / 40),
            Err(_) => {
                let cause = "it is open in another program. Close it there.";
                return Err(io::Error::new(io::ErrorKind::ResourceBusy, cause));
            }
            file => return file,
        }
    }
}

/// Whether another program has the file open, and keeps us out.
pub fn is_held(cause: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && (cause.raw_os_error() == Some(SHARING_VIOLATION)
            || cause.kind() == io::ErrorKind::ResourceBusy)
}
