//! Loads ONNX Runtime, once for the life of the binary.

use std::env;
use std::error::Error as StdError;
use std::path::PathBuf;

use ort::environment::Environment;
use ort::session::Session;
use ort::session::builder::SessionBuilder;
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::inference::runtime::embedded;

const OTHER_RUNTIME: &str = "SONGSCORE_RUNTIME";
const NO_TELEMETRY: &str = "ORT_DISABLE_TELEMETRY";

/// `ort` can build only one environment in the life of a binary. The path is the library's.
static LOADED: Mutex<Option<(Environment, PathBuf)>> = Mutex::new(None);

/// The runtime that is in use.
pub struct Description {
    /// Where it was loaded from.
    pub library: PathBuf,
    /// Our own library's version, or what another says of its build.
    pub version: String,
}

/// Keeps any ONNX Runtime's uploader from starting. This is for a program that owns its process: our
/// own library does not need it, and one that `SONGSCORE_RUNTIME` names is refused without it.
///
/// # Safety
///
/// This sets an environment variable, so no other thread may be using the environment. Call it
/// once, at the binary's entry.
#[allow(unsafe_code)]
pub unsafe fn disable_telemetry() {
    // SAFETY: passed on to the caller.
    unsafe { env::set_var(NO_TELEMETRY, "1") };
}

/// Loads the runtime, and says which it is.
pub fn describe() -> Result<Description> {
    let (_, library) = loaded()?;
    let is_ours = env::var_os(OTHER_RUNTIME).is_none();
    let version = if is_ours { env!("ONNXRUNTIME_VERSION") } else { ort::info() };
    Ok(Description { library, version: version.into() })
}

/// The part of a message from the runtime that says what happened, without where in its source.
pub(crate) fn gist(message: &str) -> &str {
    let marks = [" was false. ", "Status Message: ", "[ONNXRuntimeError] : "];
    let gist = marks.iter().fold(message, |text, mark| text.rsplit(mark).next().unwrap_or(text));
    gist.trim().lines().next().unwrap_or_default()
}

pub(crate) fn environment() -> Result<Environment> {
    Ok(loaded()?.0)
}

/// Loads the library on the first call: the one that `SONGSCORE_RUNTIME` names, or our own.
fn loaded() -> Result<(Environment, PathBuf)> {
    let mut loaded = LOADED.lock();
    if let Some(loaded) = &*loaded {
        return Ok(loaded.clone());
    }
    Ok(loaded.insert(load().map_err(|cause| Error::Runtime(cause.to_string()))?).clone())
}

fn load() -> Result<(Environment, PathBuf), Box<dyn StdError>> {
    #[cfg(windows)]
    super::redistributable::load()?;
    let library = match env::var_os(OTHER_RUNTIME).map(PathBuf::from) {
        // Always absolute: the system, or another plugin, may have a library of the same name.
        Some(path) => path
            .canonicalize()
            .map_err(|cause| format!("{OTHER_RUNTIME} names {}: {cause}", path.display()))?,
        None => embedded::RUNTIME.unpack()?,
    };
    if !is_telemetry_off() {
        return Err(format!("it would send telemetry unless {NO_TELEMETRY}=1 is set").into());
    }
    let builder = ort::init_from(&library).map_err(|cause| match &cause {
        // Only its source says what the system could not find.
        ort::LoadDynamicError::Dlopen { error, .. } => {
            error.source().map_or(cause.to_string(), |source| format!("{cause} ({source})"))
        }
        _ => cause.to_string(),
    })?;
    Ok((builder.with_telemetry(false).build()?, library))
}

/// `build.rs` has made our own library take `HOME` or `PATH` for the switch. The one for Windows has
/// no uploader.
fn is_telemetry_off() -> bool {
    let has_folder =
        |name| env::var_os(name).is_some_and(|it| it.as_encoded_bytes().contains(&b'/'));
    let is_ours = env::var_os(OTHER_RUNTIME).is_none();
    env::var_os(NO_TELEMETRY).is_some_and(|it| it == "1")
        || (is_ours && (cfg!(windows) || has_folder("HOME") || has_folder("PATH")))
}

/// With a graph's axis `batch` fixed at so many `rows`, the runtime works out every shape once.
pub(crate) fn session_builder(
    environment: &Environment,
    rows: usize,
) -> ort::Result<SessionBuilder> {
    Ok(Session::builder(environment)?.with_dimension_override("batch", rows as i64)?)
}
