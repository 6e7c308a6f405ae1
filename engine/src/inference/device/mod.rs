//! Where graphs run.

pub(crate) mod cpu;
pub(crate) mod gpu;

use std::sync::OnceLock;
use std::thread::{self, JoinHandle};

use serde::{Deserialize, Serialize};

/// Starts a thread. The error is the cause.
pub type Spawn = fn(Box<dyn FnOnce() + Send>) -> Result<JoinHandle<()>, String>;

static HOSTS_SPAWN: OnceLock<Spawn> = OnceLock::new();

/// For a plugin, whose instances are idle most of the time in a process that is not theirs. From now
/// on each graph that is loaded has one copy of its weights, on which threads take turns,
/// [`Device::Auto`] starts a GPU's driver only for a graph that is heavy for the CPU, and an analysis
/// gets its second thread from `spawn`.
pub fn run_in_a_host(spawn: Spawn) {
    HOSTS_SPAWN.get_or_init(|| spawn);
}

pub(crate) fn is_in_a_host() -> bool {
    HOSTS_SPAWN.get().is_some()
}

/// There is no thread if the system has none to give, or the host is closing.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    match HOSTS_SPAWN.get() {
        Some(spawn) => spawn(Box::new(work)).ok(),
        None => thread::Builder::new().spawn(work).ok(),
    }
}

/// The user's choice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Device {
    /// The CPU, until a real GPU has proved faster and given the same results.
    #[default]
    Auto,
    /// The GPU's libraries are never loaded.
    Cpu,
    /// A pack does not load without one.
    Gpu,
}
