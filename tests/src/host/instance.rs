//! What the two formats have in common.

use std::ptr;
use std::sync::Arc;
use std::thread::ThreadId;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

#[cfg(windows)]
use crate::host::window::{Frame, View};

/// How to activate the plugin.
#[derive(Debug, Clone, Copy)]
pub struct AudioConfig {
    /// In Hz.
    pub rate: u32,
    /// 1 or 2. In mono the plugin is given the left channel.
    pub channels: usize,
    /// Whether to tell the plugin that this is an offline render.
    pub offline: bool,
    /// In frames.
    pub largest_block: usize,
}

impl AudioConfig {
    /// With blocks of up to 8192 frames.
    pub fn stereo(rate: u32, offline: bool) -> Self {
        Self { rate, channels: 2, offline, largest_block: 8192 }
    }
}

/// How a host presents itself.
#[derive(Debug, Clone, Copy)]
pub struct Daw {
    /// What it calls itself.
    pub name: &'static str,
    /// Whether it runs a plugin's timers, as hosts on Linux may.
    pub has_run_loop: bool,
    /// Whether it can show an editor, which ours can on Windows.
    pub has_windows: bool,
}

impl Default for Daw {
    fn default() -> Self {
        Self { name: "Songscore host", has_run_loop: true, has_windows: false }
    }
}

/// The thread of each call that said that there is something to save.
pub(crate) type Marks = Arc<Mutex<Vec<ThreadId>>>;

/// What each format does in its own way.
pub(crate) trait Instance {
    fn activate(&mut self, config: AudioConfig) -> Result<()>;
    fn deactivate(&mut self);
    /// Stops processing, and stays active.
    fn suspend(&mut self);
    /// Does what the plugin has asked of the main thread.
    fn idle(&mut self);
    fn set_offline(&mut self, offline: bool) -> Result<()>;
    fn process(&mut self, call: &Call) -> Result<Duration>;
    fn set(&mut self, name: &str, is_on: bool) -> Option<()>;
    fn latency(&mut self) -> Option<u32>;
    fn save(&mut self) -> Result<Vec<u8>>;
    fn load(&mut self, state: &[u8]) -> Result<()>;
    #[cfg(windows)]
    fn open_editor(&mut self, frame: Frame) -> Result<Box<dyn View>>;
}

/// One block.
pub(crate) struct Call {
    /// Each channel of each input bus, and of each output bus.
    pub channels: [Vec<Vec<*mut f32>>; 2],
    pub frames: usize,
    pub position_s: Option<f64>,
}

impl Call {
    /// The inputs and the outputs, and how many there are. Past the end of each list lies a bus
    /// that crashes a plugin which reads it.
    pub fn buses<T>(&self, bus: impl Fn(*mut *mut f32, usize) -> T) -> ([Vec<T>; 2], [usize; 2]) {
        let lists = self.channels.each_ref().map(|buses| {
            let real = buses.iter().map(|list| bus(list.as_ptr().cast_mut(), list.len()));
            real.chain([bus(ptr::dangling_mut(), 2)]).collect()
        });
        (lists, self.channels.each_ref().map(Vec::len))
    }
}
