//! The one path from samples to scores, for live play, a bounce and a file.

use std::sync::Arc;

use crate::analysis::cutting::Cutter;
use crate::analysis::relay::Relay;
use crate::analysis::scoring::{self, Verdict};
use crate::analysis::take::Take;
use crate::analysis::windows::EncodedChunk;
use crate::error::Result;
use crate::inference::pack::Pack;
use crate::measure::spans::TOUCHING_S;
use crate::measure::spectra::Spectra;
use crate::measure::stems::{self, Slice};
use crate::results::form::edges::Edges;
use crate::results::gate::Gate;
use crate::results::report::{Report, Scores, Status, Window};
use crate::results::song::Song;
use crate::signal::frame::Frame;
use crate::signal::framing::{CHUNKS_PER_HOP, CHUNKS_PER_WINDOW, SHORTEST_S, WINDOW_S};

/// Analyses one unbroken stretch of audio. Block sizes and threads make no difference to the
/// result, and neither does silence at either end, except that times count from the first frame pushed.
pub struct Analyzer {
    pack: Arc<Pack>,
    take: Take,
    cutter: Cutter,
    relay: Relay,
    /// How many it may have. There is no number in live play, where no chunk waits for another.
    threads: Option<usize>,
    /// What the listener heard just before this take, if it is the next pass of a loop.
    before: Vec<EncodedChunk>,
    /// Where the last reading ended.
    read_s: f64,
}

/// The scores of the newest 10 s. These come every 2.5 s, and are no part of a report.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    /// All are absent if those seconds were silent.
    pub scores: Scores,
    /// The vocal's loudness minus the backing's.
    pub vocal_balance_lu: Option<f32>,
    /// Of those seconds.
    pub spectra: Spectra,
}

impl Analyzer {
    /// An analyzer for audio at `rate` Hz. With `has_bus`, each push brings the vocal bus too.
    pub fn new(pack: Arc<Pack>, rate: u32, has_bus: bool) -> Result<Self> {
        Ok(Self {
            cutter: Cutter::new(&pack, rate, has_bus)?,
            relay: Relay::new(pack.clone()),
            threads: None,
            take: Take::new(rate)?,
            before: Vec::new(),
            read_s: 0.0,
            pack,
        })
    }

    /// For a file or a bounce, which wants no reading and only its end soon. From now on a GPU is
    /// given batches. With two `threads` or more, the graphs run on a second one.
    pub fn hurry(&mut self, threads: usize) {
        self.threads = Some(threads);
    }

    /// For a take of which only the windows are wanted: its song gets no further cells.
    pub fn stop_metering(&mut self) {
        self.take.is_metered = false;
    }

    /// Hears more audio, and the vocal bus under it, which is silent where it is too short. The
    /// models run whenever 2.5 s are complete, unless it is in a hurry.
    pub fn push(&mut self, frames: &[Frame], bus: &[Frame]) -> Result<()> {
        let (size, aside) = self.pace();
        let Self { take, cutter, relay, .. } = self;
        take.push(frames, bus, |song, frames, bus| {
            cutter.push(frames, bus, size, |batch| relay.hear(batch, aside).map(|it| add(song, it)))
        })
    }

    /// The same as pushing this many silent frames, at no cost.
    pub fn push_silence(&mut self, frames: u64) {
        self.take.push_silence(frames);
    }

    /// Lets the readings, and nothing else, reach back into the pass before this one.
    pub fn follow(&mut self, pass: &mut Self) {
        self.before = pass.newest();
    }

    /// What has been scored so far. Its cells count from the first sound.
    pub fn song(&self) -> &Song {
        &self.take.song
    }

    pub(crate) fn into_song(self) -> Song {
        self.take.song
    }

    /// Scores the newest 10 s, unless that has been done or they are too short. An encoder that
    /// hears whole windows is too slow for that, so there the newest window is the reading.
    pub fn reading(&mut self) -> Result<Option<Reading>> {
        let chunk_end_s = self.relay.recent().last().map_or(0.0, |chunk| chunk.end_s);
        let last_window = self.take.song.windows.last();
        let lead_s = self.take.song.lead_s;
        let window_end_s = last_window.map_or(0.0, |window| window.end_s - lead_s);
        let is_by_window = self.pack.manifest().waveform().is_some();
        let end_s = if is_by_window { window_end_s } else { chunk_end_s };
        if end_s <= self.read_s || (end_s < SHORTEST_S && self.before.is_empty()) {
            return Ok(None);
        }
        self.read_s = end_s;
        let is_scored = |window: &&Window| {
            is_by_window || (window.start_s - lead_s + WINDOW_S - end_s).abs() < TOUCHING_S
        };
        let (window, slices) = match last_window.filter(is_scored) {
            Some(window) => {
                (window.clone(), stems::within(&self.take.song.slices, &window.span()).to_vec())
            }
            None => {
                let chunks = self.newest();
                let Verdict { window, slices } = scoring::score(&self.pack, &[chunks])?.remove(0);
                (window, slices)
            }
        };
        let passes = Gate::new(&self.take.song.windows, &[]).passes(&window);
        let (window, slices) = if passes { (window, slices) } else { (window.unscored(), vec![]) };
        let Window { scores, vocal_balance_lu, .. } = window;
        Ok(Some(Reading { scores, vocal_balance_lu, spectra: Spectra::of(&slices) }))
    }

    /// Ends the take, which scores its last windows. Nothing may be pushed after this.
    pub fn end(&mut self) -> Result<()> {
        let (size, _) = self.pace();
        let Self { take, cutter, relay, .. } = self;
        take.end();
        cutter.finish(size, |batch| relay.hear(batch, false).map(|it| add(&mut take.song, it)))
    }

    /// The same, with the report.
    pub fn finish(&mut self) -> Result<Report> {
        self.finish_between(None)
    }

    /// The same, with the sections between `edges` if they are known.
    pub(crate) fn finish_between(&mut self, edges: Option<Edges>) -> Result<Report> {
        self.end()?;
        let (mut report, form) = (self.report(), self.take.song.form());
        let edges = edges.unwrap_or_else(|| form.find_edges(Edges::default(), None, |at_s| at_s));
        form.divide(&edges, Some(0.0..report.duration_s), &mut report);
        Ok(report)
    }

    /// Of a take that has ended, with no sections yet.
    pub fn report(&self) -> Report {
        let Self { pack, take, .. } = self;
        let mut report = take.report(|song| song.report(&pack.legend()));
        let is_sound = report.meters.integrated_lufs.is_some()
            || (report.windows.is_empty() && take.has_sound());
        if report.status == Status::Silent && is_sound {
            report.status = Status::TooShort;
        }
        report.warnings.extend(pack.device_note());
        report
    }

    /// How many chunks go to the graphs together, and whether those run on a second thread.
    fn pace(&self) -> (usize, bool) {
        match (self.threads, self.pack.batch()) {
            (Some(_), Some(size)) => (size, true),
            // Each of these batches completes a window, so all take about as long.
            (Some(2..), None) => (CHUNKS_PER_HOP, true),
            _ => (1, false),
        }
    }

    fn newest(&mut self) -> Vec<EncodedChunk> {
        let chunks = [self.before.clone(), self.relay.recent()].concat();
        chunks[chunks.len().saturating_sub(CHUNKS_PER_WINDOW)..].to_vec()
    }
}

/// Windows overlap. Each chunk is kept once.
fn add(song: &mut Song, verdicts: Vec<Verdict>) {
    for Verdict { window, slices } in verdicts {
        song.windows.push(window.shifted(song.lead_s));
        for slice in slices {
            let (start_s, end_s) = (slice.start_s + song.lead_s, slice.end_s + song.lead_s);
            let mut recent = song.slices.iter_mut().rev().take(CHUNKS_PER_WINDOW);
            match recent.find(|kept| kept.start_s == start_s) {
                Some(kept) => kept.add_voice_of(slice),
                None => song.slices.push(Slice { start_s, end_s, ..slice }),
            }
        }
    }
}
