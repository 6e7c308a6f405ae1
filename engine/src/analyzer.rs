//! The one path from samples to scores, for live play, a bounce and a file.

use std::sync::Arc;

use crate::meters::Metering;
use crate::signal::trim::Trim;
use crate::summary::Summary;
use crate::windows::{Heard, SHORTEST_S, Windower};
use crate::{Frame, Pack, Report, Result, Status, Window, findings, scoring, song_scores};

/// Analyses one unbroken stretch of audio. The block sizes make no difference to the result, and
/// neither does silence at either end, except that times count from the first frame pushed.
pub struct Analyzer {
    rate: f64,
    trim: Trim,
    metering: Metering,
    windower: Windower,
    results: Results,
}

struct Results {
    pack: Arc<Pack>,
    /// Their times count from the first sound.
    windows: Vec<Window>,
    summary: Summary,
}

impl Results {
    fn add(&mut self, chunks: &[Heard]) -> Result<()> {
        let scoring::Verdict { window, voiced } = scoring::score(&self.pack, chunks)?;
        if window.is_scored() {
            self.summary.add(chunks, &voiced);
        }
        self.windows.push(window);
        Ok(())
    }
}

impl Analyzer {
    /// An analyzer for audio at `rate` Hz.
    pub fn new(pack: Arc<Pack>, rate: u32) -> Result<Self> {
        Ok(Self {
            rate: rate.into(),
            trim: Trim::default(),
            windower: Windower::new(pack.clone(), rate)?,
            metering: Metering::new(rate)?,
            results: Results { pack, windows: Vec::new(), summary: Summary::default() },
        })
    }

    /// Hears more audio. The models run here, whenever 2.5 s are complete.
    pub fn push(&mut self, frames: &[Frame]) -> Result<()> {
        self.trim.push(frames, |take| {
            self.metering.push(take)?;
            self.windower.push(take, |chunks| self.results.add(chunks))
        })
    }

    /// The same as pushing this many silent frames, at no cost.
    pub fn push_silence(&mut self, frames: u64) {
        self.trim.push_silence(frames);
    }

    /// The windows so far, leaving out the first `skip`.
    pub fn windows(&self, skip: usize) -> impl Iterator<Item = Window> {
        self.results.windows.iter().skip(skip).map(|window| window.clone().shifted(self.lead_s()))
    }

    /// Scores the newest 10 s, unless they end no later than `after_s` or are too short. These
    /// readings come every 2.5 s, and are no part of the report.
    pub fn reading(&mut self, after_s: f64) -> Result<Option<Window>> {
        let lead_s = self.lead_s();
        let chunks = self.windower.recent();
        if chunks.last().is_none_or(|c| c.end_s < SHORTEST_S || lead_s + c.end_s <= after_s) {
            return Ok(None);
        }
        Ok(Some(scoring::score(&self.results.pack, chunks)?.window.shifted(lead_s)))
    }

    /// Ends the take.
    pub fn finish(mut self) -> Result<Report> {
        self.windower.finish(|chunks| self.results.add(chunks))?;
        let windows: Vec<_> = self.windows(0).collect();
        let Results { pack, summary, .. } = &self.results;
        let meters = self.metering.read(summary.vocal_balance_lu())?;
        let status = if summary.scored_s() > 0.0 {
            Status::Scored
        } else if meters.integrated_lufs.is_some()
            || (windows.is_empty() && self.trim.lead.is_some())
        {
            Status::TooShort
        } else {
            Status::Silent
        };

        let mut report = Report {
            duration_s: self.trim.frames as f64 / self.rate,
            scored_s: summary.scored_s(),
            voiced_s: summary.voiced_s(),
            tags: summary.tags(&pack.manifest().tags),
            meters,
            findings: findings(&pack.manifest().faults, &windows),
            ..Report::new(status, Some(pack.model()))
        };
        report.scores.extend(song_scores(&windows));
        report.windows = windows;
        if self.trim.invalid > 0 {
            report.warnings.push(format!(
                "NaN or infinity was heard as silence. Samples affected: {}.",
                self.trim.invalid
            ));
        }
        Ok(report)
    }

    fn lead_s(&self) -> f64 {
        self.trim.lead.unwrap_or(0) as f64 / self.rate
    }
}
