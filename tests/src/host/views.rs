//! How each format puts the editor into a host's window on Windows.

#![allow(unsafe_code, non_snake_case, reason = "both formats are C interfaces")]

use std::{mem, ptr};

use anyhow::{Context, Result, ensure};
use clap_sys::ext::gui::*;
use clap_sys::plugin::clap_plugin;
use vst3::Steinberg::Vst::{IEditController, IEditControllerTrait, ViewType};
use vst3::Steinberg::*;
use vst3::{Class, ComPtr, ComRef, ComWrapper};

use crate::host::window::{Frame, Size, View};

pub(super) struct ClapView(*const clap_plugin, clap_plugin_gui);

impl ClapView {
    pub fn open(plugin: &clap_plugin, frame: Frame) -> Result<Self> {
        let api = CLAP_WINDOW_API_WIN32.as_ptr();
        let parent = clap_window { api, specific: clap_window_handle { win32: frame.handle() } };
        // SAFETY: here and below, the instance outlives its view, and the pointers the calls.
        unsafe {
            let gui = plugin.get_extension.unwrap()(plugin, CLAP_EXT_GUI.as_ptr());
            let gui = *gui.cast::<clap_plugin_gui>().as_ref().context("no editor")?;
            ensure!(gui.create.unwrap()(plugin, api, false), "no window");
            let view = Self(plugin, gui);
            frame.resize(view.size());
            ensure!(
                gui.set_parent.unwrap()(plugin, &parent) && gui.show.unwrap()(plugin),
                "no window"
            );
            Ok(view)
        }
    }

    fn size(&self) -> Size {
        let [mut width, mut height] = [0; 2];
        // SAFETY: as above.
        unsafe { self.1.get_size.unwrap()(self.0, &mut width, &mut height) };
        [width, height]
    }
}

impl View for ClapView {
    fn resize(&mut self, [mut width, mut height]: Size) -> Result<Size> {
        // SAFETY: as above.
        unsafe {
            self.1.adjust_size.unwrap()(self.0, &mut width, &mut height);
            ensure!(self.1.set_size.unwrap()(self.0, width, height), "the size was refused");
        }
        Ok([width, height])
    }

    fn set_scale(&mut self, scale: f64) -> Result<Size> {
        // SAFETY: as above.
        ensure!(unsafe { self.1.set_scale.unwrap()(self.0, scale) }, "the scale was refused");
        Ok(self.size())
    }
}

impl Drop for ClapView {
    fn drop(&mut self) {
        // SAFETY: as above.
        unsafe { self.1.destroy.unwrap()(self.0) };
    }
}

pub(super) struct Vst3View(ComPtr<IPlugView>);

impl Vst3View {
    /// Like many hosts, this asks for the size only before the window is there.
    pub fn open(controller: &ComPtr<IEditController>, frame: Frame) -> Result<Self> {
        // SAFETY: as above. The view counts its frame.
        unsafe {
            let view = ComPtr::from_raw(controller.createView(ViewType::kEditor));
            let view = Self(view.context("no editor")?);
            view.0.setFrame(ComWrapper::new(frame).as_com_ref().context("no frame")?.as_ptr());
            frame.resize(view.size());
            ensure!(view.0.attached(frame.handle(), kPlatformTypeHWND) == kResultOk, "no window");
            Ok(view)
        }
    }

    fn size(&self) -> Size {
        // SAFETY: as above. All zeros is a rectangle.
        unsafe {
            let mut rect = mem::zeroed();
            self.0.getSize(&mut rect);
            size_of_rect(rect)
        }
    }
}

impl View for Vst3View {
    fn resize(&mut self, [width, height]: Size) -> Result<Size> {
        let mut rect = ViewRect { left: 0, top: 0, right: width as i32, bottom: height as i32 };
        // SAFETY: as above.
        unsafe {
            self.0.checkSizeConstraint(&mut rect);
            ensure!(self.0.onSize(&mut rect) == kResultOk, "the size was refused");
        }
        Ok(size_of_rect(rect))
    }

    fn set_scale(&mut self, scale: f64) -> Result<Size> {
        let support = self.0.cast::<IPlugViewContentScaleSupport>().context("no scales")?;
        // SAFETY: as above.
        let result = unsafe { support.setContentScaleFactor(scale as f32) };
        ensure!(result == kResultOk, "the scale was refused");
        Ok(self.size())
    }
}

impl Drop for Vst3View {
    fn drop(&mut self) {
        // SAFETY: as above.
        unsafe {
            self.0.removed();
            self.0.setFrame(ptr::null_mut());
        }
    }
}

impl Class for Frame {
    type Interfaces = (IPlugFrame,);
}

impl IPlugFrameTrait for Frame {
    unsafe fn resizeView(&self, view: *mut IPlugView, rect: *mut ViewRect) -> tresult {
        // SAFETY: the plugin's pointers are valid.
        unsafe {
            self.resize(size_of_rect(*rect));
            ComRef::from_raw(view).map_or(kInvalidArgument, |view| view.onSize(rect))
        }
    }
}

fn size_of_rect(ViewRect { left, top, right, bottom }: ViewRect) -> Size {
    [right - left, bottom - top].map(|side| side as u32)
}
