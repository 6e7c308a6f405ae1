//! The screen's scale on Windows. The framework learns it only once the window is open, and drops
//! what a host says of it before that.

#![cfg_attr(windows, allow(unsafe_code, reason = "it asks Windows"))]

#[cfg(not(windows))]
pub(super) use elsewhere::{overlooked_scale, scale};
#[cfg(windows)]
pub(super) use on_windows::{overlooked_scale, scale};

#[cfg(windows)]
mod on_windows {
    use nice_plug::prelude::ParentWindowHandle;
    use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
    use windows_sys::Win32::UI::HiDpi::{GetDpiForSystem, GetDpiForWindow};
    use windows_sys::{s, w};

    /// Of the screen that `parent` is on, or else of the main one, as the host is told it.
    pub fn scale(parent: Option<&ParentWindowHandle>) -> Option<f64> {
        // SAFETY: these take any handle.
        let dots_per_inch = unsafe {
            match parent {
                Some(ParentWindowHandle::Win32Hwnd(parent)) => GetDpiForWindow(parent.get() as _),
                _ => GetDpiForSystem(),
            }
        };
        (dots_per_inch > 0).then(|| f64::from(dots_per_inch) / 96.0)
    }

    /// The scale, if baseview 0.4.2 may take a host that scales for one that does not. It does so
    /// where it lacks a call that came with Windows 10 version 1803, and that Wine 8 has not got.
    pub fn overlooked_scale() -> Option<f64> {
        let call = s!("GetDpiAwarenessContextForProcess");
        // SAFETY: both names end in NUL.
        let found = unsafe { GetProcAddress(GetModuleHandleW(w!("user32.dll")), call) };
        scale(None).filter(|_| found.is_none())
    }
}

#[cfg(not(windows))]
mod elsewhere {
    use nice_plug::prelude::ParentWindowHandle;

    pub fn scale(_: Option<&ParentWindowHandle>) -> Option<f64> {
        None
    }

    pub fn overlooked_scale() -> Option<f64> {
        None
    }
}
