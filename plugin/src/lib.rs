//! Songscore as a VST3 and CLAP plugin.
//!
//! The threads share a [`Link`]:
//!
//! - the host's audio thread runs `capture`, which copies audio into a ring;
//! - the engine thread runs `worker`, which analyses the ring and updates the `view`;
//! - the host's main thread runs [`editor`], which draws the newest view, and saves its `memory`;
//! - `jobs` score references and export reports.

mod capture;
pub mod editor;
mod jobs;
mod link;
mod memory;
mod meter;
mod params;
mod passes;
mod placing;
mod reports;
mod state;
mod stretch;
mod take;
mod timeline;
mod transport;
mod view;
mod vst3;
mod window;
mod worker;

use std::sync::Arc;
use std::time::Instant;

use nice_plug::prelude::*;

pub use crate::capture::Block;
pub use crate::link::{Folders, Link, Switch};
pub use crate::meter::Meter;
use crate::params::Parameters;
pub use crate::state::Fields;
pub use crate::transport::Playback;
use crate::window::Window;

/// The plugin. It never writes to the host's buffers.
struct Songscore {
    parameters: Arc<Parameters>,
    /// Outlives activations, so that the timeline and the loaded pack do.
    link: Arc<Link>,
    /// Present while the plugin is active.
    meter: Option<Meter>,
}

impl Default for Songscore {
    fn default() -> Self {
        let link = Link::new(Folders::from_environment());
        Self { parameters: Arc::new(Parameters::new(&link)), link, meter: None }
    }
}

impl Drop for Songscore {
    fn drop(&mut self) {
        self.link.close();
    }
}

/// Left and right, which for mono are the same.
fn stereo<'a>(buffer: &'a Buffer) -> Option<[&'a [f32]; 2]> {
    let channels = buffer.as_slice_immutable();
    Some([channels.first()?, channels.last()?])
}

const fn layout(name: &'static str, channels: &'static [NonZeroU32]) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: Some(channels[0]),
        main_output_channels: Some(channels[0]),
        aux_input_ports: channels,
        aux_output_ports: &[],
        names: PortNames {
            layout: Some(name),
            aux_inputs: &["Vocal sidechain"],
            ..PortNames::const_default()
        },
    }
}

impl Plugin for Songscore {
    const NAME: &str = "Songscore";
    const VENDOR: &str = "Songscore";
    const URL: &str = "";
    const EMAIL: &str = "";
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    const AUDIO_IO_LAYOUTS: &[AudioIOLayout] =
        &[layout("Stereo", &[new_nonzero_u32(2)]), layout("Mono", &[new_nonzero_u32(1)])];

    type Editor = Window;
    type SysExMessage = ();
    type BackgroundTask = ();

    /// The framework's only hook at the library's entry, which it calls once.
    fn setup_logger() -> Option<bool> {
        #[allow(unsafe_code)]
        // SAFETY: as safe as a plugin can make it. None of our threads exist yet, and hosts load
        // libraries on their main thread.
        unsafe {
            songscore_engine::disable_telemetry();
        }
        None
    }

    fn params(&self) -> Arc<dyn Params> {
        self.parameters.clone()
    }

    fn editor(&mut self, _: AsyncExecutor<Self>) -> Option<Self::Editor> {
        Window::new(self.link.clone(), self.parameters.clone())
    }

    fn activate(
        &mut self,
        _: &AudioIOLayout,
        buffers: &BufferConfig,
        context: &mut impl ActivateContext<Self>,
    ) -> bool {
        self.deactivate();
        // In VST3 the framework hands on the previous mode, so there the clock decides.
        let offline =
            context.plugin_api() == PluginApi::Clap && buffers.process_mode == ProcessMode::Offline;
        let rate = buffers.sample_rate.round() as u32;
        self.meter = Some(Meter::start(&self.link, rate, offline));
        true
    }

    fn reset(&mut self) {
        if let Some(meter) = &mut self.meter {
            meter.end_take();
        }
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        auxiliary: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        // Live flushes parameters with no channels.
        if let (Some(meter), Some(mix)) = (&mut self.meter, stereo(buffer)) {
            meter.process(&Block {
                mix,
                sidechain: auxiliary.inputs.first().and_then(stereo).unwrap_or_default(),
                playback: context.transport().into(),
                beat: transport::beat(context.transport()),
                arrived: Instant::now(),
            });
        }
        // Otherwise a host may skip silence, which would split a bounce in two.
        ProcessStatus::KeepAlive
    }

    fn stop_processing(&mut self) {
        self.reset();
    }

    fn deactivate(&mut self) {
        self.meter = None;
    }
}

impl ClapPlugin for Songscore {
    const CLAP_ID: &str = "songscore.meter";
    const CLAP_DESCRIPTION: Option<&str> = Some("Scores a song while it is being mixed");
    const CLAP_MANUAL_URL: Option<&str> = None;
    const CLAP_SUPPORT_URL: Option<&str> = None;
    const CLAP_FEATURES: &[ClapFeature] = &[
        ClapFeature::AudioEffect,
        ClapFeature::Analyzer,
        ClapFeature::Mastering,
        ClapFeature::Stereo,
        ClapFeature::Mono,
    ];
}

impl Vst3Plugin for Songscore {
    const VST3_CLASS_ID: [u8; 16] = *b"SongscoreMeter01";
    const VST3_SUBCATEGORIES: &[Vst3SubCategory] =
        &[Vst3SubCategory::Fx, Vst3SubCategory::Analyzer];
}

#[allow(missing_docs, unsafe_code, reason = "the framework's entry point")]
mod clap_entry {
    use super::Songscore;

    nice_plug::nice_export_clap!(Songscore);
}
