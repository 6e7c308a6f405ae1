//! A small CLAP and VST3 host, for the demo, the tests and the benchmark. It loads the built plugin
//! as a DAW does.

mod clap;
pub(crate) mod instance;
pub(crate) mod plugin;
#[cfg(target_os = "linux")]
pub mod usage;
#[cfg(windows)]
#[path = "usage_on_windows.rs"]
pub mod usage;
#[cfg(windows)]
mod views;
mod vst3;
mod vst3_context;
#[cfg(windows)]
pub(crate) mod window;
