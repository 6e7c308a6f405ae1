//! A small CLAP host, for the demo and the tests. It loads the built plugin as a DAW does.

pub mod song;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clack_extensions::audio_ports_config::PluginAudioPortsConfig;
use clack_extensions::latency::PluginLatency;
use clack_extensions::params::{ParamInfoBuffer, PluginParams};
use clack_extensions::render::{PluginRender, RenderMode};
use clack_extensions::state::PluginState;
use clack_host::events::EventFlags;
use clack_host::events::event_types::{ParamValueEvent, TransportEvent, TransportFlags};
use clack_host::prelude::*;
use clack_host::utils::SecondsTime;
use songscore_engine::{Decoder, Frame, Report};

/// The largest block that [`Plugin::process`] takes.
pub const LARGEST_BLOCK: usize = 8192;

/// How to activate the plugin.
#[derive(Debug, Clone, Copy)]
pub struct Setup {
    /// In Hz.
    pub rate: u32,
    /// 1 or 2. In mono the plugin is given the left channel.
    pub channels: usize,
    /// Whether to tell the plugin that this is an offline render.
    pub offline: bool,
}

/// The built plugin, active and processing. Dropping it deactivates and destroys it.
pub struct Plugin {
    setup: Setup,
    instance: PluginInstance<()>,
    processor: Option<StartedPluginAudioProcessor<()>>,
    /// Sent with the next block.
    changes: EventBuffer,
    /// What [`Self::play`] sends to the sidechain. Beyond its end that gets a loud constant, to show
    /// that it reaches neither the output nor the scores.
    pub sidechain: Vec<Frame>,
}

impl Plugin {
    /// Loads the CLAP file that `cargo xtask bundle` made.
    pub fn start(setup: Setup) -> Result<Self> {
        let file = built("bundled/Songscore.clap")?;
        #[allow(unsafe_code)]
        // SAFETY: the library is our own plugin.
        let entry = unsafe { PluginEntry::load(&file) }.with_context(|| {
            format!("{} does not load: run `cargo xtask bundle`", file.display())
        })?;
        let host = HostInfo::new("Songscore host", "Songscore", "", env!("CARGO_PKG_VERSION"))?;
        let mut instance = PluginInstance::new(|_| (), |_| (), &entry, c"songscore.meter", &host)?;

        let handle = instance.plugin_handle();
        let layouts: PluginAudioPortsConfig = handle.get_extension().context("no layouts")?;
        layouts.select(&handle, ClapId::new(if setup.channels == 2 { 0 } else { 1 }))?;
        let render: PluginRender = handle.get_extension().context("no render modes")?;
        render
            .set(&handle, if setup.offline { RenderMode::Offline } else { RenderMode::Realtime })?;

        let configuration = PluginAudioConfiguration {
            sample_rate: setup.rate.into(),
            min_frames_count: 1,
            max_frames_count: LARGEST_BLOCK as u32,
        };
        let processor = instance
            .activate(|_, _| (), configuration)?
            .start_processing()
            .ok()
            .context("the plugin did not start")?;
        Ok(Self {
            setup,
            instance,
            processor: Some(processor),
            changes: EventBuffer::new(),
            sidechain: Vec::new(),
        })
    }

    /// The delay that the plugin declares, in frames.
    pub fn latency(&mut self) -> Option<u32> {
        let handle = self.instance.plugin_handle();
        Some(handle.get_extension::<PluginLatency>()?.get(&handle))
    }

    /// Sets the switch that has this name, from the next block on.
    pub fn set(&mut self, name: &str, is_on: bool) -> Result<()> {
        let (handle, mut buffer) = (self.instance.plugin_handle(), ParamInfoBuffer::new());
        let parameters: PluginParams = handle.get_extension().context("no parameters")?;
        let id = (0..parameters.count(&handle)).find_map(|index| {
            let info = parameters.get_info(&handle, index, &mut buffer)?;
            (info.name == name.as_bytes()).then_some(info.id)
        });
        let id = id.with_context(|| format!("no parameter is called {name}"))?;
        self.changes.push(&ParamValueEvent::new(0, id, Pckn::match_all(), is_on.into()));
        Ok(())
    }

    /// What a project would keep.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        let (handle, mut state) = (self.instance.plugin_handle(), Vec::new());
        handle.get_extension::<PluginState>().context("no state")?.save(&handle, &mut state)?;
        Ok(state)
    }

    /// Takes up what [`Self::save`] gave.
    pub fn load(&mut self, mut state: &[u8]) -> Result<()> {
        let handle = self.instance.plugin_handle();
        Ok(handle.get_extension::<PluginState>().context("no state")?.load(&handle, &mut state)?)
    }

    /// Stops the transport and deactivates the plugin, which finishes any report.
    pub fn stop(&mut self) {
        if let Some(processor) = self.processor.take() {
            self.instance.deactivate(processor.stop_processing());
        }
    }

    /// Plays `audio` from `start_s` in the project, or with no transport, in blocks of the sizes
    /// that `block_size` gives. Returns the plugin's output.
    pub fn play(
        &mut self,
        audio: &[Frame],
        start_s: Option<f64>,
        mut block_size: impl FnMut() -> usize,
    ) -> Result<Vec<Frame>> {
        let mut output = Vec::new();
        while output.len() < audio.len() {
            let done = output.len();
            let block = &audio[done..audio.len().min(done + block_size())];
            let played_s = done as f64 / f64::from(self.setup.rate);
            output.extend(self.process(block, done, start_s.map(|start_s| start_s + played_s))?);
        }
        Ok(output)
    }

    fn process(
        &mut self,
        block: &[Frame],
        done: usize,
        position_s: Option<f64>,
    ) -> Result<Vec<Frame>> {
        let channels = self.setup.channels;
        let planar = |frame: &dyn Fn(usize) -> Frame| -> Vec<Vec<f32>> {
            (0..channels).map(|c| (0..block.len()).map(|i| frame(i)[c]).collect()).collect()
        };
        let sidechain = |i| *self.sidechain.get(done + i).unwrap_or(&[0.5; 2]);
        let mut inputs = [planar(&|i| block[i]), planar(&sidechain)];
        let mut output = planar(&|_| [0.25; 2]);

        let mut input_ports = AudioPorts::with_capacity(2 * channels, 2);
        let input_buffers = input_ports.with_input_buffers(inputs.iter_mut().map(|bus| {
            let channels = bus.iter_mut().map(InputChannel::variable);
            AudioPortBuffer { latency: 0, channels: AudioPortBufferType::f32_input_only(channels) }
        }));
        let mut output_ports = AudioPorts::with_capacity(channels, 1);
        let mut output_buffers = output_ports.with_output_buffers([AudioPortBuffer {
            latency: 0,
            channels: AudioPortBufferType::f32_output_only(
                output.iter_mut().map(Vec::as_mut_slice),
            ),
        }]);
        self.processor.as_mut().context("not processing")?.process(
            &input_buffers,
            &mut output_buffers,
            &self.changes.as_input(),
            &mut OutputEvents::void(),
            None,
            position_s.map(playing_at).as_ref(),
        )?;
        self.changes.clear();
        Ok((0..block.len()).map(|i| [output[0][i], output[channels - 1][i]]).collect())
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        self.stop();
    }
}

fn playing_at(seconds: f64) -> TransportEvent {
    TransportEvent {
        header: EventHeader::new_core(0, EventFlags::empty()),
        flags: TransportFlags::IS_PLAYING | TransportFlags::HAS_SECONDS_TIMELINE,
        song_pos_seconds: SecondsTime::from_float(seconds),
        song_pos_beats: Default::default(),
        tempo: 0.0,
        tempo_inc: 0.0,
        loop_start_beats: Default::default(),
        loop_end_beats: Default::default(),
        loop_start_seconds: Default::default(),
        loop_end_seconds: Default::default(),
        bar_start: Default::default(),
        bar_number: 0,
        time_signature_numerator: 0,
        time_signature_denominator: 0,
    }
}

/// A path inside the target folder that this program was built into.
pub fn built(path: &str) -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    let target = program.ancestors().find(|folder| folder.join("bundled").is_dir());
    Ok(target.context("nothing is bundled: run `cargo xtask bundle`")?.join(path))
}

/// A whole file and its rate.
pub fn decode(path: &Path) -> Result<(Vec<Frame>, u32)> {
    let (mut file, mut audio) = (Decoder::open(path)?, Vec::new());
    while let Some(frames) = file.next_block()? {
        audio.extend_from_slice(frames);
    }
    Ok((audio, file.rate()))
}

/// Whether two pieces of audio are the same bit for bit, NaN and the sign of zero included.
pub fn is_identical(first: &[Frame], second: &[Frame]) -> bool {
    let bits = |frame: &Frame| frame.map(f32::to_bits);
    first.iter().map(bits).eq(second.iter().map(bits))
}

/// The files in `folder` that have this extension, oldest first.
pub fn written(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files: Vec<_> = fs::read_dir(folder)?.map(|e| Ok(e?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|end| end == extension));
    files.sort_by_key(|file| file.with_extension(""));
    Ok(files)
}

/// The reports in `folder`, oldest first.
pub fn reports(folder: &Path) -> Result<Vec<Report>> {
    written(folder, "json")?
        .iter()
        .map(|file| Ok(serde_json::from_slice(&fs::read(file)?)?))
        .collect()
}
