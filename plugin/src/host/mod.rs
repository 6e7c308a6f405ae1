//! What the host sees: the two formats, parameters, the transport and the window.

mod dirty;
mod formats;
mod handle;
mod keys;
mod params;
mod plugin;
mod screen;
mod transport;
mod window;
