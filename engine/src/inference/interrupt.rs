//! Breaks off a graph that is running, which in a large pack can otherwise take many seconds.

use std::sync::Arc;
use std::thread::{self, JoinHandle, ThreadId};

use ort::session::RunOptions;
use parking_lot::Mutex;

use crate::error::{Error, Result};

/// Each thread that is running a graph, and whether it has been interrupted.
static RUNS: Mutex<Vec<(ThreadId, Arc<RunOptions>, bool)>> = Mutex::new(Vec::new());

/// Each thread that is waiting for another's graphs, and that other.
static WAITS: Mutex<Vec<(ThreadId, ThreadId)>> = Mutex::new(Vec::new());

/// If `thread` is running a graph, or waiting for one, that ends at its next node with
/// [`Error::Cancelled`].
pub fn interrupt(thread: ThreadId) {
    let thread = WAITS.lock().iter().find(|wait| wait.0 == thread).map_or(thread, |wait| wait.1);
    for (_, options, is_interrupted) in RUNS.lock().iter_mut().filter(|run| run.0 == thread) {
        *is_interrupted = options.terminate().is_ok();
    }
}

/// Waits for a thread that runs graphs for this one, and catches its own panics.
pub(crate) fn wait_for(other: JoinHandle<()>) {
    let thread = thread::current().id();
    WAITS.lock().push((thread, other.thread().id()));
    other.join().ok();
    WAITS.lock().retain(|wait| wait.0 != thread);
}

/// Lends `run` the options through which it can be interrupted.
pub(crate) fn interruptible<T>(run: impl FnOnce(&RunOptions) -> Result<T>) -> Result<T> {
    let (thread, options) = (thread::current().id(), Arc::new(RunOptions::new()?));
    RUNS.lock().push((thread, options.clone(), false));
    let result = run(&options);
    let own = RUNS.lock().extract_if(.., |run| run.0 == thread).last();
    if own.is_some_and(|run| run.2) { Err(Error::Cancelled) } else { result }
}
