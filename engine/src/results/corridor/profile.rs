//! What a corridor keeps of a song: a few dozen levels, and no audio.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::measure::level::measured;
use crate::measure::meters::Meters;
use crate::measure::spectra::Spectra;
use crate::results::report::Report;

/// Further under the body than this, a band is as good as empty.
pub(super) const EMPTY_DB: f32 = -45.0;
/// Narrower than this is as good as mono.
pub(crate) const MONO_DB: f32 = -25.0;
/// Beyond these, a codec or a safety filter says more about a band than the mix does.
pub(crate) const TELLING_HZ: RangeInclusive<u16> = 31..=12_500;
/// No level or meter of any audio is further from zero.
const MOST_DB: f32 = 500.0;

/// One song's tone, width and meters, and when its voice comes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// What the user knows it by.
    pub name: String,
    pub(crate) bands_hz: Vec<u16>,
    /// Against the body of the mix.
    pub(crate) tone_db: Vec<f32>,
    /// Empty for a result of version 0.1.0.
    pub(crate) width_db: Vec<f32>,
    pub(crate) meters: Meters,
    /// How long its voice keeps the listener waiting, if that is sure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) wait_s: Option<f32>,
}

impl Profile {
    /// None if nothing was scored.
    pub fn of(name: &str, report: &Report) -> Option<Self> {
        let wait_s = report.wait_s().and_then(measured);
        Some(Self { wait_s, ..Self::of_parts(name, &report.spectra, &report.meters)? })
    }

    /// The same for any stretch of a song.
    pub fn of_parts(name: &str, spectra: &Spectra, meters: &Meters) -> Option<Self> {
        let at_least = |levels: &[f32], floor: f32| {
            levels.iter().map(|db| measured(db.max(floor).into())).collect::<Option<_>>()
        };
        Some(Self {
            name: name.into(),
            bands_hz: Some(spectra.bands_hz.clone()).filter(|bands| !bands.is_empty())?,
            tone_db: at_least(&spectra.tonal_balance(), EMPTY_DB)?,
            width_db: at_least(&spectra.width_db, MONO_DB)?,
            meters: *meters,
            wait_s: None,
        })
    }

    pub(crate) fn tone(&self, hz: u16) -> Option<f32> {
        self.tone_db.get(self.bands_hz.binary_search(&hz).ok()?).copied()
    }

    pub(crate) fn width(&self, hz: u16) -> Option<f32> {
        self.width_db.get(self.bands_hz.binary_search(&hz).ok()?).copied()
    }

    /// Whether what a file gave could have been measured.
    pub(super) fn is_sound(&self) -> bool {
        let bands = self.bands_hz.len();
        bands > 0
            && self.bands_hz.is_sorted()
            && self.tone_db.len() == bands
            && [0, bands].contains(&self.width_db.len())
            && self.tone_db.iter().chain(&self.width_db).all(|db| db.abs() < MOST_DB)
    }
}
