//! The CLAP side of the host, on clack.

#![allow(unsafe_code, reason = "it loads a library, and hands it raw buffers")]

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clack_extensions::audio_ports_config::PluginAudioPortsConfig;
#[cfg(windows)]
use clack_extensions::gui::{GuiSize, HostGui, HostGuiImpl};
use clack_extensions::latency::PluginLatency;
use clack_extensions::params::{ParamInfoBuffer, PluginParams};
use clack_extensions::render::{PluginRender, RenderMode};
use clack_extensions::state::{HostState, HostStateImpl, PluginState};
use clack_host::events::EventFlags;
use clack_host::events::event_types::{ParamValueEvent, TransportEvent, TransportFlags};
use clack_host::prelude::*;
use clack_host::utils::SecondsTime;
use clap_sys::audio_buffer::clap_audio_buffer;

use crate::host::instance::{AudioConfig, Call, Daw, Instance, Marks};
#[cfg(windows)]
use crate::host::{
    views::ClapView,
    window::{Frame, View},
};

struct Host;

impl HostHandlers for Host {
    type Shared<'a> = Requests;
    type MainThread<'a> = Project;
    type AudioProcessor<'a> = ();

    fn declare_extensions(extensions: &mut HostExtensions<Self>, requests: &Requests) {
        extensions.register::<HostState>();
        if requests.has_windows {
            #[cfg(windows)]
            extensions.register::<HostGui>();
        }
    }
}

#[derive(Default)]
struct Requests {
    wants_callback: AtomicBool,
    has_windows: bool,
    #[cfg(windows)]
    frame: parking_lot::Mutex<Option<Frame>>,
}

impl SharedHandler<'_> for Requests {
    fn request_restart(&self) {}
    fn request_process(&self) {}
    fn request_callback(&self) {
        self.wants_callback.store(true, SeqCst);
    }
}

#[cfg(windows)]
impl HostGuiImpl for Requests {
    fn request_resize(&self, GuiSize { width, height }: GuiSize) -> Result<(), HostError> {
        let frame = self.frame.lock().ok_or(HostError::Message("no window"))?;
        frame.resize([width, height]);
        Ok(())
    }
    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }
    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }
    fn resize_hints_changed(&self) {}
    fn closed(&self, _: bool) {}
}

struct Project(Marks);

impl MainThreadHandler<'_> for Project {}

impl HostStateImpl for Project {
    fn mark_dirty(&self) {
        self.0.lock().push(std::thread::current().id());
    }
}

pub(crate) struct Clap {
    instance: PluginInstance<Host>,
    processor: Option<StartedPluginAudioProcessor<Host>>,
    suspended: Option<StoppedPluginAudioProcessor<Host>>,
    /// Sent with the next block.
    changes: EventBuffer,
}

impl Clap {
    pub fn new(file: &Path, daw: Daw, marks: Marks) -> Result<Self> {
        // SAFETY: the library is our own plugin.
        let entry = unsafe { PluginEntry::load(file) }?;
        let host = HostInfo::new("Songscore host", "Songscore", "", env!("CARGO_PKG_VERSION"))?;
        let instance = PluginInstance::new(
            |_| Requests { has_windows: daw.has_windows, ..Requests::default() },
            |_| Project(marks),
            &entry,
            c"songscore.meter",
            &host,
        )?;
        Ok(Self { instance, processor: None, suspended: None, changes: EventBuffer::new() })
    }
}

impl Instance for Clap {
    fn activate(&mut self, config: AudioConfig) -> Result<()> {
        self.set_offline(config.offline)?;
        let handle = self.instance.plugin_handle();
        let layouts: PluginAudioPortsConfig = handle.get_extension().context("no layouts")?;
        layouts.select(&handle, ClapId::new(if config.channels == 2 { 0 } else { 1 }))?;
        let configuration = PluginAudioConfiguration {
            sample_rate: config.rate.into(),
            min_frames_count: 1,
            max_frames_count: config.largest_block as u32,
        };
        let started = self.instance.activate(|_, _| (), configuration)?.start_processing();
        self.processor = Some(started.ok().context("the plugin did not start")?);
        Ok(())
    }

    fn deactivate(&mut self) {
        self.suspend();
        if let Some(processor) = self.suspended.take() {
            self.instance.deactivate(processor);
        }
    }

    fn suspend(&mut self) {
        if let Some(processor) = self.processor.take() {
            self.suspended = Some(processor.stop_processing());
        }
    }

    fn idle(&mut self) {
        if self.instance.access_shared_handler(|it| it.wants_callback.swap(false, SeqCst)) {
            self.instance.call_on_main_thread_callback();
        }
    }

    fn set_offline(&mut self, offline: bool) -> Result<()> {
        let handle = self.instance.plugin_handle();
        let render: PluginRender = handle.get_extension().context("no render modes")?;
        Ok(render.set(&handle, if offline { RenderMode::Offline } else { RenderMode::Realtime })?)
    }

    fn process(&mut self, call: &Call) -> Result<Duration> {
        let ([inputs, mut outputs], [ins, outs]) = call.buses(|data32, count| clap_audio_buffer {
            data32,
            data64: std::ptr::null_mut(),
            channel_count: count as u32,
            latency: 0,
            constant_mask: 0,
        });
        let frames = call.frames as u32;
        // SAFETY: each channel is null, or has that many frames.
        let (inputs, mut outputs) = unsafe {
            (
                InputAudioBuffers::from_raw_buffers(&inputs[..ins], frames),
                OutputAudioBuffers::from_raw_buffers(&mut outputs[..outs], frames),
            )
        };
        let processor = self.processor.as_mut().context("not processing")?;
        let (changes, transport) = (self.changes.as_input(), call.position_s.map(playing_at));
        let (mut events, entered) = (OutputEvents::void(), Instant::now());
        processor.process(
            &inputs,
            &mut outputs,
            &changes,
            &mut events,
            None,
            transport.as_ref(),
        )?;
        let taken = entered.elapsed();
        self.changes.clear();
        Ok(taken)
    }

    fn set(&mut self, name: &str, is_on: bool) -> Option<()> {
        let (handle, mut buffer) = (self.instance.plugin_handle(), ParamInfoBuffer::new());
        let parameters: PluginParams = handle.get_extension()?;
        let id = (0..parameters.count(&handle)).find_map(|index| {
            let info = parameters.get_info(&handle, index, &mut buffer)?;
            (info.name == name.as_bytes()).then_some(info.id)
        })?;
        self.changes.push(&ParamValueEvent::new(0, id, Pckn::match_all(), is_on.into()));
        Some(())
    }

    fn latency(&mut self) -> Option<u32> {
        let handle = self.instance.plugin_handle();
        Some(handle.get_extension::<PluginLatency>()?.get(&handle))
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        let (handle, mut state) = (self.instance.plugin_handle(), Vec::new());
        handle.get_extension::<PluginState>().context("no state")?.save(&handle, &mut state)?;
        Ok(state)
    }

    fn load(&mut self, mut state: &[u8]) -> Result<()> {
        let handle = self.instance.plugin_handle();
        Ok(handle.get_extension::<PluginState>().context("no state")?.load(&handle, &mut state)?)
    }

    #[cfg(windows)]
    fn open_editor(&mut self, frame: Frame) -> Result<Box<dyn View>> {
        self.instance.access_shared_handler(|it| *it.frame.lock() = Some(frame));
        Ok(Box::new(ClapView::open(self.instance.raw_instance(), frame)?))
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Opening it would abort the process.
    #[test]
    fn a_host_with_no_window_extension_is_offered_no_editor() {
        let file = crate::files::built("bundled/Songscore.clap").unwrap();
        let clap = Clap::new(&file, Daw::default(), Marks::default()).unwrap();
        let plugin = clap.instance.raw_instance();
        // SAFETY: the instance is alive.
        let has = |id: &std::ffi::CStr| unsafe {
            !plugin.get_extension.unwrap()(plugin, id.as_ptr()).is_null()
        };
        assert_eq!([c"clap.gui", c"clap.params"].map(has), [false, true]);
    }
}
