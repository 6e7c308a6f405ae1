//! One activation of the plugin: the capture, and the engine thread behind it.

use std::sync::Arc;
use std::thread::JoinHandle;

use crate::capture::{Block, Capture};
use crate::view::{Activity, PackState};
use crate::worker::Worker;
use crate::{Link, jobs};

/// The audio thread's end of a running meter. Dropping it finishes any bounce's report first.
pub struct Meter {
    // Dropped in this order: closing the ring is what ends the thread.
    capture: Capture,
    _engine: EngineThread,
}

struct EngineThread(Option<JoinHandle<()>>);

impl Meter {
    /// Allocates the ring for `rate` Hz and starts the engine thread. `offline` is whether the
    /// host has said, believably, that it renders offline.
    pub fn start(link: &Arc<Link>, rate: u32, offline: bool) -> Self {
        link.update(|view| {
            view.rest(Activity::Silent);
            if matches!(view.pack, PackState::Failed(_)) {
                view.pack = PackState::Unloaded;
            }
        });
        let (capture, ring) = Capture::new(link.clone(), rate, offline);
        let worker = Worker::new(link.clone(), ring, rate);
        let engine = jobs::spawn(link, |_| worker.run(), report_stopped);
        Self { capture, _engine: EngineThread(engine) }
    }

    /// Hears one block.
    pub fn process(&mut self, block: &Block) {
        self.capture.process(block);
    }

    /// Ends the take, as a stop or a seek does.
    pub fn end_take(&mut self) {
        self.capture.end_take();
    }

    /// The seconds of audio that the engine has yet to start on.
    pub fn backlog_s(&self) -> f64 {
        self.capture.backlog_s()
    }
}

fn report_stopped(link: &Link, cause: &str) {
    link.update(|view| view.rest(Activity::Failed(format!("The engine has stopped: {cause}."))));
}

impl Drop for EngineThread {
    fn drop(&mut self) {
        // Its panics are caught inside.
        self.0.take().map(JoinHandle::join);
    }
}
