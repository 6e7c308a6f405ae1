//! The libraries inside every binary, which make a plugin file or a `cargo install` complete by
//! itself. A library can only be loaded from a file, so its first use unpacks it into the user's
//! cache folder.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use zip::ZipArchive;

/// An archive from `build.rs`: a library, then what must lie beside it.
pub(super) struct Embedded {
    name: &'static str,
    archive: &'static [u8],
}

macro_rules! embedded {
    ($name:literal) => {
        Embedded {
            name: $name,
            archive: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".zip")),
        }
    };
}

pub(super) static RUNTIME: Embedded = embedded!("onnxruntime");
pub(super) static WEBGPU: Embedded = embedded!("onnxruntime_ep_webgpu");

/// The embedded libraries' licences and third-party notices: a file name and a text each.
pub fn notices() -> Vec<(String, Vec<u8>)> {
    let read = |library: &Embedded, file: &str| -> io::Result<_> {
        let mut text = Vec::new();
        ZipArchive::new(Cursor::new(library.archive))?.by_name(file)?.read_to_end(&mut text)?;
        Ok((format!("{}-{file}", library.name), text))
    };
    let of = |library| ["LICENSE", "ThirdPartyNotices.txt"].map(|file| read(library, file));
    let notices = [&RUNTIME, &WEBGPU].into_iter().flat_map(of);
    notices.map(|notice| notice.expect("build.rs put it there")).collect()
}

/// The folders that this version and earlier ones have unpacked their libraries into.
pub fn unpacked() -> Vec<PathBuf> {
    let entries = cache().and_then(|cache| cache.read_dir().ok()).into_iter().flatten().flatten();
    let ours =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(RUNTIME.name));
    ours.map(|entry| entry.path()).collect()
}

fn cache() -> Option<PathBuf> {
    let named = std::env::var_os("LOCALAPPDATA").filter(|_| cfg!(windows)).map(PathBuf::from);
    Some(named.filter(|it| it.is_absolute()).or_else(dirs::cache_dir)?.join("songscore"))
}

impl Embedded {
    /// Returns the library's path, and first writes whatever is not there intact.
    pub fn unpack(&self) -> Result<PathBuf, String> {
        let cache = cache().ok_or("this user has no cache folder")?;
        self.unpack_into(&cache)
            .map_err(|cause| format!("unpacking it into {}: {cause}", cache.display()))
    }

    fn unpack_into(&self, cache: &Path) -> io::Result<PathBuf> {
        let mut archive = ZipArchive::new(Cursor::new(self.archive))?;
        let folder = cache.join(format!("{}-{:08x}", self.name, archive.by_index_raw(0)?.crc32()));
        fs::create_dir_all(&folder)?;
        // Windows cannot open a file just as it is replaced, so there processes take turns.
        #[cfg(windows)]
        let _turn = File::create(folder.join("turn")).inspect(|file| _ = file.lock());
        let mut paths = Vec::new();
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            let (path, expected) = (folder.join(&*entry.name()?), entry.crc32());
            let is_intact = || checksum(&path).is_ok_and(|found| found == expected);
            if !is_intact() {
                // Renamed into place, so that it is whole. Windows loads no file that is open for
                // writing, and replaces none that is loaded, so another process's copy may stay.
                let mut file = NamedTempFile::new_in(&folder)?;
                io::copy(&mut entry, &mut file)?;
                if let Err(cause) = file.into_temp_path().persist(&path)
                    && !is_intact()
                {
                    return Err(cause.into());
                }
            }
            paths.push(path);
        }
        Ok(paths.swap_remove(0))
    }
}

fn checksum(path: &Path) -> io::Result<u32> {
    let (mut file, mut hasher) = (File::open(path)?, crc32fast::Hasher::new());
    let mut block = vec![0; 1 << 17];
    loop {
        match file.read(&mut block)? {
            0 => return Ok(hasher.finalize()),
            len => hasher.update(&block[..len]),
        }
    }
}
