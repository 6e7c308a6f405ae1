//! The plugin, as the framework sees it.

use std::sync::Arc;
use std::time::Instant;

use nice_plug::prelude::*;

use crate::analysis::activation::Activation;
use crate::audio::capture::Block;
use crate::audio::exit::is_exiting;
use crate::host::handle::Handle;
use crate::host::params::Parameters;
use crate::host::transport;
use crate::host::window::EditorWindow;
use crate::jobs::runner::Folders;
use crate::jobs::shared::Shared;
use crate::jobs::threads;

/// The plugin. It only listens: `formats` has passed the audio through already.
pub(super) struct Songscore {
    parameters: Arc<Parameters>,
    /// Outlives activations, so that the timeline and the loaded pack do.
    handle: Arc<Handle>,
    /// Present while the plugin is active.
    activation: Option<Activation>,
}

impl Default for Songscore {
    fn default() -> Self {
        let shared = Shared::new(Folders::from_environment());
        let parameters = Arc::new(Parameters::new(&shared));
        Self { parameters, handle: Handle::announce(shared), activation: None }
    }
}

impl Drop for Songscore {
    fn drop(&mut self) {
        self.handle.dirty.disconnect();
        self.deactivate();
        self.handle.shared.jobs.close();
        if is_exiting() {
            std::mem::forget(self.handle.clone());
        }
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

    type Editor = EditorWindow;
    type SysExMessage = ();
    type BackgroundTask = ();

    /// The framework's only hook at the library's entry, which it calls once.
    fn setup_logger() -> Option<bool> {
        songscore_engine::run_in_a_host(crate::jobs::threads::spawn);
        None
    }

    fn params(&self) -> Arc<dyn Params> {
        self.parameters.clone()
    }

    fn task_executor(&mut self) -> TaskExecutor<Self> {
        let dirty = self.handle.dirty.clone();
        Box::new(move |()| dirty.tell())
    }

    /// The framework calls this as it makes the instance.
    fn editor(&mut self, executor: AsyncExecutor<Self>) -> Option<Self::Editor> {
        self.handle.tell_soon.get_or_init(|| Arc::new(move || executor.execute_gui(())));
        EditorWindow::new(self.handle.shared.clone(), self.parameters.clone())
    }

    fn activate(
        &mut self,
        layout: &AudioIOLayout,
        buffers: &BufferConfig,
        _: &mut impl ActivateContext<Self>,
    ) -> bool {
        self.deactivate();
        self.handle
            .shared
            .controls
            .set_channels(layout.main_output_channels.map_or(0, |count| count.get() as usize));
        self.activation =
            Some(Activation::start(&self.handle.shared, buffers.sample_rate.round() as u32));
        true
    }

    fn reset(&mut self) {
        if let Some(Activation { capture, .. }) = &mut self.activation {
            capture.end_take();
        }
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        auxiliary: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        if let (Some(Activation { capture, .. }), Some(mix)) =
            (&mut self.activation, stereo(buffer))
        {
            capture.process(&Block {
                mix,
                sidechain: auxiliary.inputs.first().and_then(stereo).unwrap_or_default(),
                playback: context.transport().into(),
                beat: transport::beat(context.transport()),
                arrived: Instant::now(),
            });
        }
        // An endless tail, or a host may skip silence.
        ProcessStatus::KeepAlive
    }

    fn stop_processing(&mut self) {
        self.reset();
    }

    fn deactivate(&mut self) {
        self.activation = None;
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

/// The library has been loaded.
pub(super) fn enter_library() {
    nice_plug::wrapper::setup_logger::<Songscore>();
    threads::prepare_for_exit();
}
