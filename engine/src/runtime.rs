//! ONNX Runtime. It is embedded in every binary, so a plugin file or a `cargo install` is
//! complete by itself. A library can only be loaded from a file, so the first use unpacks it
//! into the user's cache folder.

use std::error::Error as StdError;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ort::environment::Environment;
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use zip::ZipArchive;

use crate::{Error, Result};

/// Made by `build.rs`. The library is its first entry.
static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/onnxruntime.zip"));

/// `ort` can build only one environment in the life of a binary.
static ENVIRONMENT: Mutex<Option<Environment>> = Mutex::new(None);

/// Stops the event that ONNX Runtime records before its telemetry can be switched off.
///
/// # Safety
///
/// This sets an environment variable, so no other thread may be using the environment. Call it
/// once, at the binary's entry.
#[allow(unsafe_code)]
pub unsafe fn disable_telemetry() {
    // SAFETY: passed on to the caller.
    unsafe { env::set_var("ORT_DISABLE_TELEMETRY", "1") };
}

/// Loads the library on the first call: the one that `SONGSCORE_RUNTIME` names, or our own.
pub(crate) fn environment() -> Result<Environment> {
    let mut loaded = ENVIRONMENT.lock();
    if let Some(environment) = &*loaded {
        return Ok(environment.clone());
    }
    let environment = load().map_err(|cause| Error::Runtime(cause.to_string()))?;
    Ok(loaded.insert(environment).clone())
}

fn load() -> Result<Environment, Box<dyn StdError>> {
    let library = match env::var_os("SONGSCORE_RUNTIME").map(PathBuf::from) {
        // Always absolute: the system, or another plugin, may have a library of the same name.
        Some(path) => path
            .canonicalize()
            .map_err(|cause| format!("SONGSCORE_RUNTIME names {}: {cause}", path.display()))?,
        None => {
            let cache = dirs::cache_dir().ok_or("this user has no cache folder")?.join("songscore");
            unpack(&cache)
                .map_err(|cause| format!("unpacking it into {}: {cause}", cache.display()))?
        }
    };
    Ok(ort::init_from(library)?.with_telemetry(false).build()?)
}

/// Returns the library's path, and writes it first unless an intact copy is there.
fn unpack(cache: &Path) -> io::Result<PathBuf> {
    let mut archive = ZipArchive::new(Cursor::new(ARCHIVE))?;
    let checksum = archive.by_index(0)?.crc32();
    let folder = cache.join(format!("onnxruntime-{checksum:08x}"));
    let library = folder.join("onnxruntime").with_extension(env::consts::DLL_EXTENSION);
    if fs::read(&library).is_ok_and(|bytes| crc32fast::hash(&bytes) == checksum) {
        return Ok(library);
    }

    fs::create_dir_all(&folder)?;
    let targets = [library.clone(), folder.join("LICENSE"), folder.join("ThirdPartyNotices.txt")];
    for (index, target) in targets.iter().enumerate() {
        // Renamed into place, because another process may be doing the same.
        let mut file = NamedTempFile::new_in(&folder)?;
        io::copy(&mut archive.by_index(index)?, &mut file)?;
        file.persist(target)?;
    }
    Ok(library)
}
