//! Keys belong to the host, unless a text field is being edited.

use egui::Context;
use nice_plug_egui::{Frame, KeyCapture};

/// Who has the keys, in one open window.
#[derive(Default)]
pub(super) struct Keys {
    was_typing: Option<bool>,
}

impl Keys {
    /// Is called after each frame.
    pub fn follow(&mut self, context: &Context, frame: &mut Frame) {
        let is_typing = context.text_edit_focused();
        let is_news = self.was_typing.replace(is_typing) != Some(is_typing);
        frame.set_key_capture(if is_typing {
            KeyCapture::CaptureAll
        } else {
            KeyCapture::IgnoreAll
        });
        let window = frame.baseview_window();
        // If the window system refuses any of this, the window is closing.
        if is_typing && is_news {
            window.focus().ok();
        }
        #[cfg(not(target_os = "macos"))]
        let keeps_the_hosts_keys =
            !is_typing && window.has_focus() && !context.input(|it| it.pointer.any_down());
        #[cfg(target_os = "linux")]
        if is_news || keeps_the_hosts_keys {
            x11::route_keys(&window.platform_handle(), is_typing).ok();
        }
        #[cfg(windows)]
        if keeps_the_hosts_keys {
            give_the_focus_back();
        }
    }
}

/// Here baseview takes the focus at every click, and then every key, the space bar included.
#[cfg(windows)]
#[allow(unsafe_code, reason = "baseview has no call for this")]
fn give_the_focus_back() {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetFocus, SetFocus};
    use windows_sys::Win32::UI::WindowsAndMessaging::GetParent;

    // SAFETY: these take any handle.
    unsafe { SetFocus(GetParent(GetFocus())) };
}

/// Here too baseview takes the focus at every click, and drops the keys that we ignore. A key gets to the
/// host only if the host has the focus and, since the pointer is over us, we have not asked for keys.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "only baseview's own connection can take back what it asked for")]
mod x11 {
    use std::error::Error;

    use nice_plug_egui::baseview::PlatformHandle;
    use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{
        ChangeWindowAttributesAux, ConnectionExt, EventMask, InputFocus,
    };
    use x11rb::xcb_ffi::XCBConnection;

    pub fn route_keys(handle: &PlatformHandle, are_ours: bool) -> Result<(), Box<dyn Error>> {
        let (Ok(RawDisplayHandle::Xcb(display)), Ok(RawWindowHandle::Xcb(window))) =
            (handle.display_handle().map(Into::into), handle.window_handle().map(Into::into))
        else {
            return Ok(());
        };
        let (raw, mut window) = (display.connection.ok_or("no connection")?, window.window.get());
        // SAFETY: `handle` keeps the connection open until we return, and `false` leaves it open.
        let x11 = unsafe { XCBConnection::from_raw_xcb_connection(raw.as_ptr(), false) }?;
        let keys = EventMask::KEY_PRESS | EventMask::KEY_RELEASE;
        let mask = x11.get_window_attributes(window)?.reply()?.your_event_mask;
        let mask = if are_ours { mask | keys } else { mask.remove(keys) };
        x11.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?
            .check()?;
        if are_ours || x11.get_input_focus()?.reply()?.focus != window {
            return Ok(());
        }
        // The nearest window around ours that listens for keys.
        loop {
            let tree = x11.query_tree(window)?.reply()?;
            window = Some(tree.parent).filter(|&it| it != tree.root).ok_or("none listens")?;
            if x11
                .get_window_attributes(window)?
                .reply()?
                .all_event_masks
                .contains(EventMask::KEY_PRESS)
            {
                return Ok(x11
                    .set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)?
                    .check()?);
            }
        }
    }
}
