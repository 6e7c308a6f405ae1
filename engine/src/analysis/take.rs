//! What is measured of a file or a bounce, with or without a pack: the meters and the checks.

use crate::error::Result;
use crate::measure::metering::Metering;
use crate::results::measured::source;
use crate::results::report::Report;
use crate::results::song::Song;
use crate::signal::frame::{Frame, invalid_samples};
use crate::signal::trim::Trim;

/// One unbroken stretch of audio, from its first sound to its last.
pub(crate) struct Take {
    rate: f64,
    trim: Trim,
    pub metering: Metering,
    /// Unless this is so, the song gets no further cells.
    pub is_metered: bool,
    /// In frames.
    length: u64,
    pub song: Song,
}

impl Take {
    pub fn new(rate: u32) -> Result<Self> {
        let (trim, metering, song) =
            (Trim::default(), Metering::from_silence(rate)?, Song::default());
        Ok(Self { rate: rate.into(), trim, metering, is_metered: true, length: 0, song })
    }

    /// Measures `frames`, and hands `listen` those that belong to the take, with the `bus` under them.
    pub fn push(
        &mut self,
        frames: &[Frame],
        bus: &[Frame],
        mut listen: impl FnMut(&mut Song, &[Frame], &[Frame]) -> Result<()>,
    ) -> Result<()> {
        let Self { rate, trim, metering, is_metered, length, song } = self;
        trim.push(frames, bus, |lead, frames, bus| {
            song.lead_s = lead as f64 / *rate;
            *length += frames.len() as u64;
            if *is_metered {
                metering.push(frames, &mut song.cells)?;
            }
            listen(song, frames, bus)
        })
    }

    pub fn push_silence(&mut self, frames: u64) {
        self.trim.push_silence(frames);
    }

    pub fn has_sound(&self) -> bool {
        self.length > 0
    }

    pub fn end(&mut self) {
        self.metering.finish(&mut self.song.cells);
    }

    /// What `report` makes of its song, once it has ended.
    pub fn report(&self, report: impl FnOnce(&Song) -> Report) -> Report {
        let mut report = report(&self.song);
        report.duration_s = self.trim.frames as f64 / self.rate;
        report.warnings.extend(invalid_samples(self.trim.invalid));
        if let Some(ends) = self.metering.ends() {
            let span = self.song.lead_s..self.song.lead_s + self.length as f64 / self.rate;
            report.hints.extend(source::abrupt(&self.song.cells, ends, span));
        }
        report
    }
}
