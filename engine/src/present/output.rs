//! Writes reports to disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::decode::paths::allowed_name;

/// Most file systems allow 255, and a number and an extension must fit too.
const MOST_NAME_BYTES: usize = 230;

/// Writes each of `files`, an extension and a text, as `name` in `folder`, and returns the first
/// one's path. Nothing is overwritten: a name that is taken gets a number, one that is too long is
/// cut, and one that the system forbids is changed. A failure leaves none of them behind, and names
/// the file.
pub fn write_new(folder: &Path, name: &str, files: &[(&str, String)]) -> io::Result<PathBuf> {
    let named = |path: &Path, cause: io::Error| {
        io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
    };
    fs::create_dir_all(folder).map_err(|cause| named(folder, cause))?;
    let name = &allowed_name(&name[..name.floor_char_boundary(MOST_NAME_BYTES)]);
    for number in 1.. {
        let name = if number == 1 { name.into() } else { format!("{name} ({number})") };
        let path = |extension: &str| folder.join(format!("{name}.{extension}"));
        let mut made = Vec::new();
        let written = files.iter().try_for_each(|(extension, text)| {
            let path = path(extension);
            let file = File::create_new(&path).inspect(|_| made.push(path.clone()));
            file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|e| named(&path, e))
        });
        let Err(cause) = written else { return Ok(path(files[0].0)) };
        made.into_iter().for_each(|path| _ = fs::remove_file(path));
        if cause.kind() != ErrorKind::AlreadyExists {
            return Err(cause);
        }
    }
    unreachable!("the numbers never run out")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_reports_of_one_name_are_both_kept() {
        let folder = tempfile::tempdir().unwrap();
        let write = |text: &str| {
            write_new(folder.path(), "mix.v2", &[("html", text.into()), ("json", text.into())])
        };
        let paths = ["first", "second"].map(|text| write(text).unwrap());
        assert_eq!(paths, ["mix.v2.html", "mix.v2 (2).html"].map(|name| folder.path().join(name)));
        assert_eq!(fs::read_to_string(folder.path().join("mix.v2.json")).unwrap(), "first");
    }
}
