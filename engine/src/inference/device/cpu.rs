//! A graph's sessions on the CPU. Each runs for one thread at a time, and has its own weights.

use std::num::NonZeroUsize;
use std::thread;

use ort::session::Session;
use ort::session::builder::GraphOptimizationLevel;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::error::Result;
use crate::inference::device::is_in_a_host;
use crate::inference::runtime::library::{environment, session_builder};

/// A graph of this size has one session that uses every core. A smaller one has a session for each
/// caller and no threads of its own: a host's cores are busy, and a batch runs a file on each.
pub(crate) const LARGE_BYTES: usize = 20 << 20;

pub(crate) struct Sessions {
    threads_each: usize,
    is_optimised: bool,
    /// The free places, with those that have a session last.
    free: Mutex<Vec<Option<Session>>>,
    freed: Condvar,
}

/// Goes back when it is dropped, in a panic too.
struct Lease<'a>(&'a Sessions, Option<Session>);

impl Sessions {
    pub fn new(onnx: &[u8], is_optimised: bool) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (places, threads_each) = if onnx.len() < LARGE_BYTES { (cores, 1) } else { (1, cores) };
        let places = if is_in_a_host() { 1 } else { places };
        let free = Mutex::new((0..places).map(|_| None).collect());
        Self { threads_each, is_optimised, free, freed: Condvar::new() }
    }

    /// Lends a session to `work`. It is opened here if all that exist are busy and there is room.
    pub fn lend<T>(&self, onnx: &[u8], work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let mut free = self.free.lock();
        self.freed.wait_while(&mut free, |free| free.is_empty());
        let mut place = Lease(self, free.pop().flatten());
        drop(free);
        let session = place.1.take().map_or_else(|| self.open(onnx), Ok)?;
        work(place.1.insert(session))
    }

    fn open(&self, onnx: &[u8]) -> Result<Session> {
        let builder = session_builder(&environment()?, 1)?;
        let open = || -> ort::Result<Session> {
            let mut builder = builder.with_intra_threads(self.threads_each)?;
            if !self.is_optimised {
                builder = builder.with_optimization_level(GraphOptimizationLevel::Disable)?;
            }
            builder.with_intra_op_spinning(false)?.commit_from_memory(onnx)
        };
        Ok(open()?)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut free = self.0.free.lock();
        let at = if self.1.is_some() { free.len() } else { 0 };
        free.insert(at, self.1.take());
        self.0.freed.notify_one();
        // Otherwise a thread that is bouncing would take it straight back, time after time.
        MutexGuard::unlock_fair(free);
    }
}
