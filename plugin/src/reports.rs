//! Writes a bounce's report to disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use songscore_engine::Report;

/// Writes to `folder`, or else to `Documents/Songscore`. The error is a sentence for the user.
pub(crate) fn write(report: &Report, folder: Option<PathBuf>) -> Result<PathBuf, String> {
    let documents = || dirs::document_dir().or_else(|| Some(dirs::home_dir()?.join("Documents")));
    let folder = (folder.or_else(|| Some(documents()?.join("Songscore"))))
        .ok_or("The report was not written: this user has no Documents folder.")?;
    let name = jiff::ZonedDateTime::now().strftime("Songscore %Y-%m-%d %H.%M.%S").to_string();
    write_new(report, &folder, &name).map_err(|cause| {
        format!("The report could not be written to {}: {cause}.", folder.display())
    })
}

/// Never overwrites: a name that is taken gets a number.
fn write_new(report: &Report, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let json = serde_json::to_string(report)? + "\n";
    fs::create_dir_all(folder)?;
    let mut path = folder.join(format!("{name}.json"));
    for number in 2.. {
        match File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                path = folder.join(format!("{name} ({number}).json"));
            }
            file => return file?.write_all(json.as_bytes()).map(|()| path),
        }
    }
    unreachable!("the numbers never run out")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_reports_in_one_second_are_both_kept() {
        let folder = tempfile::tempdir().unwrap();
        let write = |cause| write_new(&Report::failed(None, &cause), folder.path(), "now").unwrap();
        let paths = ["first", "second"].map(write);
        assert_eq!(paths, ["now.json", "now (2).json"].map(|name| folder.path().join(name)));
        assert!(fs::read_to_string(&paths[0]).unwrap().contains("first"));
    }
}
