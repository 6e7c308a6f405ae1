//! The one path from samples to scores, for live play, a bounce and a file.

use std::sync::Arc;

use crate::analysis::scoring;
use crate::analysis::take::Take;
use crate::analysis::windows::{EncodedChunk, Windower};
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
use crate::signal::framing::{CHUNKS_PER_WINDOW, SHORTEST_S, WINDOW_S};

/// Analyses one unbroken stretch of audio. The block sizes make no difference to the result, and
/// neither does silence at either end, except that times count from the first frame pushed.
pub struct Analyzer {
    pack: Arc<Pack>,
    take: Take,
    windower: Windower,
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
            windower: Windower::new(pack.clone(), rate, has_bus)?,
            take: Take::new(rate)?,
            before: Vec::new(),
            read_s: 0.0,
            pack,
        })
    }

    /// Hears more audio, and the vocal bus under it, which is silent where it is too short. The
    /// models run here, whenever 2.5 s are complete.
    pub fn push(&mut self, frames: &[Frame], bus: &[Frame]) -> Result<()> {
        let Self { pack, take, windower, .. } = self;
        take.push(frames, bus, |song, frames, bus| {
            windower.push(frames, bus, |chunks| add(song, pack, chunks))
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

    /// Scores the newest 10 s, unless that has been done or they are too short. An encoder that
    /// hears whole windows is too slow for that, so there the newest window is the reading.
    pub fn reading(&mut self) -> Result<Option<Reading>> {
        let last_window = self.take.song.windows.last();
        let lead_s = self.take.song.lead_s;
        let window_end_s = last_window.map_or(0.0, |window| window.end_s - lead_s);
        let is_by_window = self.pack.manifest().waveform().is_some();
        let chunk_end_s = self.windower.recent().last().map_or(0.0, |chunk| chunk.end_s);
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
                score(&self.pack, &chunks, 0.0)?
            }
        };
        let passes = Gate::new(&self.take.song.windows, &[]).passes(&window);
        let (window, slices) = if passes { (window, slices) } else { (window.unscored(), vec![]) };
        let Window { scores, vocal_balance_lu, .. } = window;
        Ok(Some(Reading { scores, vocal_balance_lu, spectra: Spectra::of(&slices) }))
    }

    /// Ends the take. Nothing may be pushed after this.
    pub fn finish(&mut self) -> Result<Report> {
        self.finish_between(None)
    }

    /// The same, with the sections between `edges` if they are known.
    pub(crate) fn finish_between(&mut self, edges: Option<Edges>) -> Result<Report> {
        let Self { pack, take, windower, .. } = self;
        windower.finish(|chunks| add(&mut take.song, pack, chunks))?;
        let mut report = take.finish(|song| song.report(&pack.legend()));
        let is_sound = report.meters.integrated_lufs.is_some()
            || (report.windows.is_empty() && take.has_sound());
        if report.status == Status::Silent && is_sound {
            report.status = Status::TooShort;
        }
        let form = take.song.form();
        let edges = edges.unwrap_or_else(|| form.find_edges(Edges::default(), None, |at_s| at_s));
        form.divide(&edges, Some(0.0..report.duration_s), &mut report);
        report.warnings.extend(pack.device_note());
        Ok(report)
    }

    fn newest(&mut self) -> Vec<EncodedChunk> {
        let chunks = [&self.before, self.windower.recent()].concat();
        chunks[chunks.len().saturating_sub(CHUNKS_PER_WINDOW)..].to_vec()
    }
}

/// The window of `chunks`, `lead_s` later than they say, and its slices unless it has no score.
fn score(pack: &Pack, chunks: &[EncodedChunk], lead_s: f64) -> Result<(Window, Vec<Slice>)> {
    let scoring::Verdict { window, voices } = scoring::score(pack, chunks)?;
    let slices = chunks.iter().zip(voices).filter_map(|(chunk, voice)| {
        let encoding = chunk.encoding.as_ref().filter(|_| window.is_scored())?;
        Some(Slice {
            start_s: chunk.start_s + lead_s,
            end_s: chunk.end_s + lead_s,
            voiced: voice.is_sung,
            voice: voice.frames,
            stems: encoding.stems.clone(),
            tags: encoding.tags.iter().map(|tag| (tag * 255.0).round() as u8).collect(),
        })
    });
    let slices: Vec<_> = slices.collect();
    let window = Window {
        loudness_lufs: stems::loudness_lufs(&slices),
        vocal_balance_lu: stems::vocal_balance_lu(&slices),
        ..window.shifted(lead_s)
    };
    Ok((window, slices))
}

/// Windows overlap. Each chunk is kept once.
fn add(song: &mut Song, pack: &Pack, chunks: &[EncodedChunk]) -> Result<()> {
    let (window, slices) = score(pack, chunks, song.lead_s)?;
    song.windows.push(window);
    for slice in slices {
        let mut recent = song.slices.iter_mut().rev().take(CHUNKS_PER_WINDOW);
        match recent.find(|kept| kept.start_s == slice.start_s) {
            Some(kept) => kept.add_voice_of(slice),
            None => song.slices.push(slice),
        }
    }
    Ok(())
}
