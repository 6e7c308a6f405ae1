//! What the learned parts of the checks are shown, to train them on and to measure them by.

use serde::Serialize;

use crate::analysis::take::Take;
use crate::error::Result;
use crate::measure::judge::Suspect;
use crate::results::measured::lasting::{self, Heard};
use crate::results::measured::{resonance, tone};
use crate::results::report::Finding;
use crate::signal::frame::Frame;

/// Of one piece of audio.
#[derive(Serialize)]
pub struct Evidence {
    /// All that need no pack, with those on tone.
    pub findings: Vec<Finding>,
    /// Whatever the judge made of them.
    pub clicks: Vec<Suspect>,
    /// Likewise.
    pub resonances: Vec<Suspect>,
    /// What is set against the spread of released mixes.
    pub tone: Vec<f32>,
}

impl Evidence {
    /// Of `frames` at `rate` Hz.
    pub fn of(frames: &[Frame], rate: u32) -> Result<Self> {
        let mut take = Take::new(rate)?;
        take.metering.inspector().into_iter().for_each(|it| it.suspects = Some(Vec::new()));
        take.push(frames, &[], |_, _, _| Ok(()))?;
        take.end();
        let clicks =
            take.metering.inspector().and_then(|it| it.suspects.take()).unwrap_or_default();
        let in_the_file = |it: Suspect| Suspect { at: it.at + take.song.lead_s, ..it };
        let music = lasting::music(&Heard::of(&take.song.cells.iter().collect::<Vec<_>>()));
        Ok(Self {
            findings: take.song.measured_findings(|_| true),
            clicks: clicks.into_iter().map(in_the_file).collect(),
            resonances: resonance::suspects(&music),
            tone: tone::profile(&music),
        })
    }
}
