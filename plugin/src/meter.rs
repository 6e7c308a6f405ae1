//! One activation of the plugin: the capture, and the engine thread behind it.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use thread_priority::{ThreadPriority, ThreadPriorityValue};

use crate::capture::Capture;
use crate::link::Activity;
use crate::worker::Worker;
use crate::{Link, Playback};

/// Of 99, where 50 is normal: the host and its other plugins come first.
const ENGINE_PRIORITY: u8 = 35;

/// What an activation runs with.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The host's sample rate in Hz.
    pub rate: u32,
    /// Whether the host has said, believably, that it renders offline.
    pub offline: bool,
    /// A pack to use in place of the built-in one.
    pub pack: Option<PathBuf>,
    /// A folder to use in place of `Documents/Songscore`.
    pub reports: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn from_environment(rate: u32, offline: bool) -> Self {
        let path = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        Self { rate, offline, pack: path("SONGSCORE_PACK"), reports: path("SONGSCORE_REPORT_DIR") }
    }
}

/// The audio thread's end of a running meter. Dropping it finishes any bounce's report first.
pub struct Meter {
    // Dropped in this order: closing the ring is what ends the thread.
    capture: Capture,
    _engine: EngineThread,
}

struct EngineThread(Option<JoinHandle<()>>);

impl Meter {
    /// Allocates the ring and starts the engine thread, which loads nothing until it hears sound.
    pub fn start(link: &Arc<Link>, settings: Settings) -> Self {
        let (capture, ring) = Capture::new(link.clone(), settings.rate, settings.offline);
        let (worker, engine_link) = (Worker::new(link.clone(), ring, settings), link.clone());
        let engine = thread::Builder::new().name("songscore".into()).spawn(move || {
            if let Ok(priority) = ThreadPriorityValue::try_from(ENGINE_PRIORITY) {
                // A system that refuses leaves the thread as it was, which works too.
                ThreadPriority::Crossplatform(priority).set_for_current().ok();
            }
            if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| worker.run())) {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let cause = text.or(panic.downcast_ref::<&str>().copied());
                report_stopped(&engine_link, cause.unwrap_or("an unknown fault"));
            }
        });
        let engine = engine.inspect_err(|cause| report_stopped(link, &cause.to_string()));
        Self { capture, _engine: EngineThread(engine.ok()) }
    }

    /// Hears one block. For mono, pass the same channel twice.
    pub fn process(&mut self, left: &[f32], right: &[f32], playback: Playback) {
        self.capture.process(left, right, playback);
    }

    /// Ends the take, as a stop or a seek does.
    pub fn end_take(&mut self) {
        self.capture.end_take();
    }
}

fn report_stopped(link: &Link, cause: &str) {
    let message = format!("The engine has stopped: {cause}.");
    link.update(|snapshot| snapshot.activity = Activity::Failed(message));
}

impl Drop for EngineThread {
    fn drop(&mut self) {
        // Its panics are caught inside.
        self.0.take().map(JoinHandle::join);
    }
}
