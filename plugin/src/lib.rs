//! Songscore as a VST3 and CLAP plugin.
//!
//! Three threads share a [`Link`]:
//!
//! - the host's audio thread runs `capture`, which copies audio into a ring;
//! - the engine thread runs `worker`, which analyses the ring and publishes snapshots;
//! - the host's main thread runs [`editor`], which draws the newest snapshot.

mod capture;
pub mod editor;
mod link;
mod meter;
mod reports;
mod take;
mod timeline;
mod vst3;
mod worker;

use std::sync::Arc;

use nice_plug::prelude::*;
use nice_plug_egui::EguiEditor;

pub use crate::capture::Playback;
pub use crate::link::Link;
pub use crate::meter::{Meter, Settings};

/// The plugin. It never writes to the host's buffers.
#[derive(Default)]
struct Songscore {
    parameters: Arc<Parameters>,
    /// Outlives activations, so that the timeline and the loaded pack do.
    link: Arc<Link>,
    /// Present while the plugin is active.
    meter: Option<Meter>,
}

#[derive(Default, Params)]
struct Parameters {}

/// The sidechain is declared, though not yet heard, because hosts store a plugin's buses.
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

    type Editor = EguiEditor<editor::App>;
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
        editor::create(self.link.clone())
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
        self.meter = Some(Meter::start(&self.link, Settings::from_environment(rate, offline)));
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
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let channels = buffer.as_slice_immutable();
        // Live flushes parameters with no channels.
        if let (Some(meter), Some(left), Some(right)) =
            (&mut self.meter, channels.first(), channels.last())
        {
            meter.process(left, right, Playback::from(context.transport()));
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
