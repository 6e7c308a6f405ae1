//! From audio to results: the analyzer and its stages, files, separating and tagging.

pub(crate) mod analyzer;
mod channels;
mod cutting;
mod encoding;
pub(crate) mod evidence;
pub(crate) mod file;
mod preparing;
mod relay;
pub(crate) mod scorer_input;
mod scoring;
pub(crate) mod separate;
mod streams;
pub(crate) mod tagging;
mod take;
mod versions;
mod vocal_bus;
mod voice;
mod windows;
