//! Audio in, report out. Knows nothing of plugins, windows on screen or terminals.
//!
//! An [`Analyzer`] hears one take, in blocks of any size, and ends with a [`Report`]:
//!
//! ```text
//! frames > trim ┬> meters
//!               └> resample > 2.5 s chunks > separator > encoder > 10 s windows > scorer > Eq. 11
//! ```
//!
//! Everything here allocates and may block, so none of it belongs on an audio thread.

mod analyzer;
mod decode;
mod error;
mod findings;
mod hearing;
mod meters;
mod pack;
mod report;
mod runtime;
mod scoring;
mod separate;
mod signal;
mod summary;
mod windows;

pub use analyzer::Analyzer;
pub use decode::Decoder;
pub use error::{Error, Result};
pub use findings::findings;
pub use pack::{Dimension, Fault, Manifest, Pack};
pub use report::{
    Finding, Meters, Model, Report, Score, Scores, Status, Window, clock, song_scores,
};
pub use runtime::disable_telemetry;
pub use separate::Separator;
pub use windows::{HOP_S, SHORTEST_S, ScorerInput, scorer_inputs};

/// One sample of the left channel and one of the right. Mono is the same sample twice.
pub type Frame = [f32; 2];
