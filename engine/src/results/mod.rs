//! What is known of a song once it has been heard: plain data, and pure functions of it.

pub(crate) mod album;
pub(crate) mod change;
pub(crate) mod compare;
pub(crate) mod corridor;
pub(crate) mod delivery;
pub(crate) mod excerpt;
pub(crate) mod findings;
pub(crate) mod form;
pub(crate) mod gate;
pub(crate) mod hints;
pub(crate) mod kinship;
pub(crate) mod measured;
pub(crate) mod percentile;
pub(crate) mod ranges;
pub(crate) mod report;
mod saved;
pub(crate) mod song;
pub(crate) mod versions;
pub(crate) mod vocals;
pub(crate) mod voice_faults;
