//! The built plugin, in either format.

use std::path::Path;
use std::ptr;
use std::thread::ThreadId;
use std::time::Duration;

use anyhow::{Context, Result};
use songscore_engine::Frame;

use crate::files::built;
use crate::host::clap::Clap;
use crate::host::instance::{AudioConfig, Call, Daw, Instance, Marks};
use crate::host::vst3::Vst3;
#[cfg(windows)]
use crate::host::window::{self, Window};

/// Which of the two files that `cargo xtask bundle` makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `Songscore.clap`.
    Clap,
    /// `Songscore.vst3`.
    Vst3,
}

impl Format {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Clap, Self::Vst3];

    /// What its file or folder is called.
    pub fn bundle(self) -> &'static str {
        match self {
            Self::Clap => "Songscore.clap",
            Self::Vst3 => "Songscore.vst3",
        }
    }

    /// The state that holds `json`. In CLAP its length comes first.
    pub fn state(self, json: &[u8]) -> Vec<u8> {
        match self {
            Self::Clap => [&(json.len() as u64).to_le_bytes(), json].concat(),
            Self::Vst3 => json.into(),
        }
    }
}

/// The samples of each channel. The plugin gets a null pointer for one that has none.
pub type BusBuffers = Vec<Vec<f32>>;

/// One instance. Dropping it deactivates and destroys it, and the last one unloads the library.
pub struct Plugin {
    instance: Box<dyn Instance>,
    config: Option<AudioConfig>,
    marks: Marks,
    /// What [`Self::play`] sends to the sidechain. Beyond its end that gets a loud constant, to show
    /// that it reaches neither the output nor the scores.
    pub sidechain: Vec<Frame>,
}

impl Plugin {
    /// One that is not active yet.
    pub fn new(format: Format) -> Result<Self> {
        Self::in_daw(format, Daw::default())
    }

    /// The same, in a host of this kind.
    pub fn in_daw(format: Format, daw: Daw) -> Result<Self> {
        Self::from_folder(&built("bundled")?, format, daw)
    }

    /// The same, from the copy of the plugin that is in `folder`.
    pub fn from_folder(folder: &Path, format: Format, daw: Daw) -> Result<Self> {
        let (bundle, marks) = (folder.join(format.bundle()), Marks::default());
        let instance: Result<Box<dyn Instance>> = match format {
            Format::Clap => Clap::new(&bundle, daw, marks.clone()).map(|clap| Box::new(clap) as _),
            Format::Vst3 => Vst3::new(&bundle, daw, marks.clone()).map(|vst3| Box::new(vst3) as _),
        };
        let instance = instance.context("the plugin does not load: run `cargo xtask bundle`")?;
        Ok(Self { instance, config: None, marks, sidechain: Vec::new() })
    }

    /// One that is active and processing.
    pub fn start(format: Format, config: AudioConfig) -> Result<Self> {
        let mut plugin = Self::new(format)?;
        plugin.activate(config)?;
        Ok(plugin)
    }

    /// Activates it, after deactivating it if need be.
    pub fn activate(&mut self, config: AudioConfig) -> Result<()> {
        self.stop();
        self.instance.activate(config)?;
        self.config = Some(config);
        Ok(())
    }

    /// Stops the transport and deactivates the plugin, which finishes any report.
    pub fn stop(&mut self) {
        if self.config.take().is_some() {
            self.instance.deactivate();
        }
    }

    /// Says that no more blocks will come, and leaves the plugin active.
    pub fn suspend(&mut self) {
        self.instance.suspend();
    }

    /// Goes once round the main thread's loop.
    pub fn idle(&mut self) {
        #[cfg(windows)]
        window::dispatch();
        self.instance.idle();
    }

    /// Shows the editor, if the host [has windows](Daw::has_windows).
    #[cfg(windows)]
    pub fn open_editor(&mut self) -> Result<Window> {
        Window::open(|frame| self.instance.open_editor(frame))
    }

    /// The thread of each call that has said that there is something to save.
    pub fn marks(&self) -> Vec<ThreadId> {
        self.marks.lock().clone()
    }

    /// Goes into or out of an offline render, without a new activation.
    pub fn set_offline(&mut self, offline: bool) -> Result<()> {
        self.instance.set_offline(offline)
    }

    /// The delay that the plugin declares, in frames.
    pub fn latency(&mut self) -> Option<u32> {
        self.instance.latency()
    }

    /// Sets the switch that has this name, between two takes.
    pub fn set(&mut self, name: &str, is_on: bool) -> Result<()> {
        self.instance.set(name, is_on).with_context(|| format!("no parameter is called {name}"))
    }

    /// What a project would keep.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.instance.save()
    }

    /// Takes up what [`Self::save`] gave.
    pub fn load(&mut self, state: &[u8]) -> Result<()> {
        self.instance.load(state)
    }

    /// Plays `audio` from `start_s` in the project, or with no transport, in blocks of the sizes
    /// that `block_size` gives. Returns the plugin's output.
    pub fn play(
        &mut self,
        audio: &[Frame],
        start_s: Option<f64>,
        mut block_size: impl FnMut() -> usize,
    ) -> Result<Vec<Frame>> {
        let AudioConfig { rate, channels, .. } = self.config.context("it is not active")?;
        let [mut inputs, mut outputs] = [2, 1].map(|buses| vec![vec![Vec::new(); channels]; buses]);
        let mut output = Vec::with_capacity(audio.len());
        while output.len() < audio.len() {
            let done = output.len();
            let block = &audio[done..audio.len().min(done + block_size())];
            let sidechain = self.sidechain.get(done..).unwrap_or_default();
            fill(&mut inputs[0], block, block.len());
            fill(&mut inputs[1], sidechain, block.len());
            fill(&mut outputs[0], &[], block.len());
            let position_s = start_s.map(|start_s| start_s + done as f64 / f64::from(rate));
            self.process(&mut inputs, &mut outputs, block.len(), position_s)?;
            let (left, right) = (&outputs[0][0], &outputs[0][channels - 1]);
            output.extend(left.iter().zip(right).map(|(&left, &right)| [left, right]));
        }
        Ok(output)
    }

    /// Hands over one block, on buses of any shape. Returns how long the plugin took.
    pub fn process(
        &mut self,
        inputs: &mut [BusBuffers],
        outputs: &mut [BusBuffers],
        frames: usize,
        position_s: Option<f64>,
    ) -> Result<Duration> {
        let pointer = |channel: &mut Vec<f32>| match channel.len() {
            0 => ptr::null_mut(),
            _ => channel[..frames].as_mut_ptr(),
        };
        let channels = [inputs, outputs].map(|buses| {
            buses.iter_mut().map(|bus| bus.iter_mut().map(pointer).collect()).collect()
        });
        self.instance.process(&Call { channels, frames, position_s })
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Gives `bus` this many `frames` of `audio`, and then of a loud constant.
fn fill(bus: &mut BusBuffers, audio: &[Frame], frames: usize) {
    for (side, channel) in bus.iter_mut().enumerate() {
        channel.clear();
        channel.extend(audio.iter().take(frames).map(|frame| frame[side]));
        channel.resize(frames, 0.5);
    }
}
