//! A host's window on Windows, with the editor in it.

#![allow(unsafe_code, reason = "it asks Windows, whose calls here take any handle")]

use std::{mem, ptr};

use anyhow::Result;
use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::UI::HiDpi::*;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::GetFocus;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::w;

/// A width and a height in pixels.
pub type Size = [u32; 2];

/// The editor, in either format. Dropping it closes it.
pub(crate) trait View {
    /// Tells it of the nearest size that it can have, and returns that.
    fn resize(&mut self, size: Size) -> Result<Size>;
    /// Tells it of the screen's scale, and returns the size that it then wants.
    fn set_scale(&mut self, scale: f64) -> Result<Size>;
}

/// A window's handle.
#[derive(Clone, Copy)]
pub(crate) struct Frame(pub usize);

impl Frame {
    pub fn handle(self) -> HWND {
        self.0 as HWND
    }

    pub fn size(self) -> Size {
        let mut inside = RECT::default();
        // SAFETY: here and below, the pointers outlive the calls.
        unsafe { GetClientRect(self.handle(), &mut inside) };
        [inside.right as u32, inside.bottom as u32]
    }

    pub fn resize(self, [width, height]: Size) {
        let (mut whole, [old_width, old_height]) = (RECT::default(), self.size());
        // SAFETY: as above.
        unsafe {
            GetWindowRect(self.handle(), &mut whole);
            let width = whole.right - whole.left + width as i32 - old_width as i32;
            let height = whole.bottom - whole.top + height as i32 - old_height as i32;
            SetWindowPos(self.handle(), ptr::null_mut(), 0, 0, width, height, SWP_NOZORDER);
        }
    }
}

/// An open editor. It must be dropped before its plugin.
pub struct Window {
    view: Option<Box<dyn View>>,
    frame: Frame,
}

impl Window {
    pub(crate) fn open(view: impl FnOnce(Frame) -> Result<Box<dyn View>>) -> Result<Self> {
        let (name, none) = (w!("Songscore host"), ptr::null_mut());
        let class =
            WNDCLASSW { lpfnWndProc: Some(answer), lpszClassName: name, ..Default::default() };
        let style = WS_OVERLAPPEDWINDOW | WS_CLIPCHILDREN | WS_VISIBLE;
        // SAFETY: as above. The first two fail the second time, and change nothing.
        let handle = unsafe {
            // Windows then leaves scaling to the host.
            SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE);
            RegisterClassW(&class);
            CreateWindowExW(0, name, name, style, 0, 0, 400, 300, none, none, none, none)
        };
        let frame = Frame(handle as usize);
        Ok(Self { view: Some(view(frame)?), frame })
    }

    /// Until the user closes the frame.
    pub fn is_open(&self) -> bool {
        // SAFETY: as above.
        unsafe { IsWindowVisible(self.frame.handle()) != 0 }
    }

    /// Of the screen.
    pub fn scale(&self) -> f64 {
        // SAFETY: as above.
        f64::from(unsafe { GetDpiForWindow(self.frame.handle()) }) / 96.0
    }

    /// The room in the host's frame, and the editor's own size.
    pub fn sizes(&self) -> [Size; 2] {
        [self.frame, self.editor()].map(Frame::size)
    }

    /// As if the user had dragged the frame.
    pub fn resize(&mut self, size: Size) -> Result<()> {
        self.view.iter_mut().try_for_each(|view| view.resize(size).map(|it| self.frame.resize(it)))
    }

    /// As if it had moved to a screen of this scale.
    pub fn set_scale(&mut self, scale: f64) -> Result<()> {
        self.view
            .iter_mut()
            .try_for_each(|view| view.set_scale(scale).map(|it| self.frame.resize(it)))
    }

    /// Presses the mouse's button in the editor, this far from its top left corner, or lets go.
    pub fn press(&self, [x, y]: Size, is_down: bool) {
        for message in [WM_MOUSEMOVE, if is_down { WM_LBUTTONDOWN } else { WM_LBUTTONUP }] {
            // SAFETY: as above.
            unsafe { SendMessageW(self.editor().handle(), message, 0, (y << 16 | x) as isize) };
        }
    }

    /// Whether keys go to the host, and not to the editor.
    pub fn host_has_the_keys(&self) -> bool {
        // SAFETY: as above.
        self.frame.handle() == unsafe { GetFocus() }
    }

    fn editor(&self) -> Frame {
        // SAFETY: as above.
        Frame(unsafe { GetWindow(self.frame.handle(), GW_CHILD) } as usize)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.view = None;
        // SAFETY: as above.
        unsafe { DestroyWindow(self.frame.handle()) };
    }
}

/// Closing only hides the frame, as the editor has to leave it first.
extern "system" fn answer(frame: HWND, message: u32, first: usize, second: isize) -> isize {
    // SAFETY: as above.
    unsafe {
        match message {
            WM_CLOSE => ShowWindow(frame, SW_HIDE) as isize,
            _ => DefWindowProcW(frame, message, first, second),
        }
    }
}

/// Hands this thread's windows their messages. An editor that is slow to draw always has more.
pub(crate) fn dispatch() {
    // SAFETY: as above. All zeros is a message.
    unsafe {
        let mut message = mem::zeroed();
        for _ in 0..8 {
            if PeekMessageW(&mut message, ptr::null_mut(), 0, 0, PM_REMOVE) != 0 {
                TranslateMessage(&message);
                DispatchMessageW(&message);
            }
        }
    }
}
