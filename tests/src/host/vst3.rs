//! The VST3 side of the host, on the bare interfaces.

#![allow(unsafe_code, non_snake_case, reason = "VST3 is a C++ interface")]
#![allow(clippy::unnecessary_cast, reason = "its enumerations are signed on Windows only")]

use std::cell::RefCell;
use std::ffi::c_void;
use std::io::{Cursor, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, mem, ptr, slice};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use vst3::Steinberg::Vst::*;
use vst3::Steinberg::*;
use vst3::{Class, ComPtr, ComWrapper, Interface};

use crate::host::instance::{AudioConfig, Call, Daw, Instance, Marks};
use crate::host::vst3_context::{Application, Handler};
#[cfg(windows)]
use crate::host::{
    views::Vst3View,
    window::{Frame, View},
};

/// The library's file inside the bundle, and its entry and exit.
const MODULE: [&str; 3] = match env::consts::OS.as_bytes() {
    b"windows" => ["ARCH-win/Songscore.vst3", "InitDll", "ExitDll"],
    b"macos" => ["MacOS/Songscore", "bundleEntry", "bundleExit"],
    _ => ["ARCH-linux/Songscore.so", "ModuleEntry", "ModuleExit"],
};

pub(crate) struct Vst3 {
    // Dropped in this order.
    component: ComPtr<IComponent>,
    processor: ComPtr<IAudioProcessor>,
    controller: ComPtr<IEditController>,
    application: ComWrapper<Application>,
    _module: Module,
    rate: f64,
    mode: i32,
}

struct Module(Library);

impl Module {
    fn call(&self, name: &str) -> Result<bool> {
        // SAFETY: the entry and the exit both have this type, or ignore the argument.
        Ok(unsafe { self.0.get::<extern "system" fn(*mut c_void) -> bool>(name) }?(ptr::null_mut()))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.call(MODULE[2]).ok();
    }
}

fn check(result: tresult) -> Result<()> {
    ensure!(result == kResultOk, "the plugin refused");
    Ok(())
}

impl Vst3 {
    pub fn new(bundle: &Path, daw: Daw, marks: Marks) -> Result<Self> {
        let file = MODULE[0].replace("ARCH", env::consts::ARCH);
        let file = bundle.join("Contents").join(file);
        // SAFETY: the library is our own plugin, and is called as VST3 lays down.
        unsafe {
            let module = Module(Library::new(&file)?);
            ensure!(module.call(MODULE[1])?, "the plugin refused");
            let factory =
                module.0.get::<extern "system" fn() -> *mut IPluginFactory>("GetPluginFactory")?();
            let factory = ComPtr::from_raw(factory).context("no factory")?;
            let (mut class, mut made) = (mem::zeroed(), ptr::null_mut());
            check(factory.getClassInfo(0, &mut class))?;
            let wanted = IComponent::IID;
            check(factory.createInstance(class.cid.as_ptr(), wanted.as_ptr().cast(), &mut made))?;
            let component = ComPtr::<IComponent>::from_raw(made.cast()).context("no component")?;
            let application = ComWrapper::new(Application::new(daw));
            let context = application.as_com_ref::<FUnknown>().context("no context")?;
            check(component.initialize(context.as_ptr()))?;
            let controller: ComPtr<IEditController> = component.cast().context("no controller")?;
            let handler = ComWrapper::new(Handler(marks));
            check(
                controller
                    .setComponentHandler(handler.as_com_ref().context("no handler")?.as_ptr()),
            )?;
            Ok(Self {
                processor: component.cast().context("no processor")?,
                controller,
                component,
                application,
                _module: module,
                rate: 0.0,
                mode: 0,
            })
        }
    }
}

impl Instance for Vst3 {
    fn activate(&mut self, config: AudioConfig) -> Result<()> {
        self.set_offline(config.offline)?;
        self.rate = config.rate.into();
        let mut setup = ProcessSetup {
            processMode: self.mode,
            symbolicSampleSize: SymbolicSampleSizes_::kSample32 as i32,
            maxSamplesPerBlock: config.largest_block as i32,
            sampleRate: self.rate,
        };
        let speakers = if config.channels == 2 { SpeakerArr::kStereo } else { SpeakerArr::kMono };
        let (mut inputs, mut output) = ([speakers; 2], speakers);
        // SAFETY: here and below, the instance is alive and the pointers outlive the calls.
        unsafe {
            check(self.processor.setBusArrangements(inputs.as_mut_ptr(), 2, &mut output, 1))?;
            check(self.processor.setupProcessing(&mut setup))?;
            check(self.component.setActive(1))?;
            check(self.processor.setProcessing(1))
        }
    }

    fn deactivate(&mut self) {
        self.suspend();
        // SAFETY: as above.
        unsafe { self.component.setActive(0) };
    }

    fn suspend(&mut self) {
        // SAFETY: as above.
        unsafe { self.processor.setProcessing(0) };
    }

    fn idle(&mut self) {
        self.application.run_timers();
    }

    fn set_offline(&mut self, offline: bool) -> Result<()> {
        self.mode = if offline { ProcessModes_::kOffline } else { ProcessModes_::kRealtime } as i32;
        Ok(())
    }

    fn process(&mut self, call: &Call) -> Result<Duration> {
        let ([mut inputs, mut outputs], [ins, outs]) = call.buses(|list, count| AudioBusBuffers {
            numChannels: count as i32,
            silenceFlags: 0,
            __field0: AudioBusBuffers__type0 { channelBuffers32: list },
        });
        // SAFETY: as above. All zeros is a context and a block with nothing in them.
        unsafe {
            let mut context = call.position_s.map(|seconds| ProcessContext {
                state: ProcessContext_::StatesAndFlags_::kPlaying as u32,
                sampleRate: self.rate,
                projectTimeSamples: (seconds * self.rate).round() as i64,
                ..mem::zeroed()
            });
            let mut data = ProcessData {
                processMode: self.mode,
                numSamples: call.frames as i32,
                numInputs: ins as i32,
                numOutputs: outs as i32,
                inputs: inputs.as_mut_ptr(),
                outputs: outputs.as_mut_ptr(),
                processContext: context.as_mut().map_or(ptr::null_mut(), ptr::from_mut),
                ..mem::zeroed()
            };
            let entered = Instant::now();
            check(self.processor.process(&mut data))?;
            Ok(entered.elapsed())
        }
    }

    fn set(&mut self, name: &str, is_on: bool) -> Option<()> {
        // SAFETY: as above.
        unsafe {
            let id = (0..self.controller.getParameterCount()).find_map(|index| {
                let mut info: ParameterInfo = mem::zeroed();
                self.controller.getParameterInfo(index, &mut info);
                let title = info.title.into_iter().take_while(|&unit| unit != 0);
                title.eq(name.encode_utf16()).then_some(info.id)
            })?;
            // The controller's values reach the processor only between runs.
            self.processor.setProcessing(0);
            self.controller.setParamNormalized(id, is_on.into());
            check(self.processor.setProcessing(1)).ok()
        }
    }

    fn latency(&mut self) -> Option<u32> {
        // SAFETY: as above.
        Some(unsafe { self.processor.getLatencySamples() })
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        // SAFETY: as above.
        Stream::lend(&[], |stream| unsafe { self.component.getState(stream) })
    }

    fn load(&mut self, state: &[u8]) -> Result<()> {
        // SAFETY: as above.
        Stream::lend(state, |stream| unsafe { self.component.setState(stream) }).map(drop)
    }

    #[cfg(windows)]
    fn open_editor(&mut self, frame: Frame) -> Result<Box<dyn View>> {
        Ok(Box::new(Vst3View::open(&self.controller, frame)?))
    }
}

impl Drop for Vst3 {
    fn drop(&mut self) {
        // SAFETY: the instance is alive until its fields are dropped.
        unsafe { self.component.terminate() };
        assert!(!self.application.has_timers(), "the plugin left a timer running");
    }
}

struct Stream(RefCell<Cursor<Vec<u8>>>);

impl Class for Stream {
    type Interfaces = (IBStream,);
}

impl Stream {
    /// Returns the bytes as `call` leaves them.
    fn lend(bytes: &[u8], call: impl FnOnce(*mut IBStream) -> tresult) -> Result<Vec<u8>> {
        let stream = ComWrapper::new(Self(RefCell::new(Cursor::new(bytes.into()))));
        check(call(stream.as_com_ref().context("no stream")?.as_ptr()))?;
        Ok(stream.0.take().into_inner())
    }
}

/// # Safety
///
/// `slot` is null or writable.
unsafe fn answer<T>(slot: *mut T, value: std::io::Result<T>) -> tresult {
    let Ok(value) = value else { return kResultFalse };
    // SAFETY: passed on to the caller.
    if let Some(slot) = unsafe { slot.as_mut() } {
        *slot = value;
    }
    kResultOk
}

impl IBStreamTrait for Stream {
    unsafe fn read(&self, buffer: *mut c_void, size: int32, done: *mut int32) -> tresult {
        // SAFETY: the plugin's pointers are valid, here and in the methods below.
        unsafe {
            let buffer = slice::from_raw_parts_mut(buffer.cast(), size as usize);
            answer(done, self.0.borrow_mut().read(buffer).map(|size| size as i32))
        }
    }

    unsafe fn write(&self, buffer: *mut c_void, size: int32, done: *mut int32) -> tresult {
        // SAFETY: as above.
        unsafe {
            let buffer = slice::from_raw_parts(buffer.cast(), size as usize);
            answer(done, self.0.borrow_mut().write(buffer).map(|size| size as i32))
        }
    }

    unsafe fn seek(&self, offset: int64, from: int32, position: *mut int64) -> tresult {
        let ways =
            [SeekFrom::Start(offset as u64), SeekFrom::Current(offset), SeekFrom::End(offset)];
        let reached = self.0.borrow_mut().seek(ways[from as usize]);
        // SAFETY: as above.
        unsafe { answer(position, reached.map(|at| at as i64)) }
    }

    unsafe fn tell(&self, position: *mut int64) -> tresult {
        // SAFETY: as above.
        unsafe { answer(position, Ok(self.0.borrow().position() as i64)) }
    }
}
