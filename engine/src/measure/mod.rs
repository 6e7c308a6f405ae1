//! What is measured exactly, with no model: loudness, peaks, spectra, and whether a mix changed.

pub(crate) mod difference;
pub(crate) mod level;
pub(crate) mod meters;
pub(crate) mod spectra;
pub(crate) mod stems;
