//! Measures a stream into [`Cell`]s, at the source's rate.

use std::sync::Arc;

use ebur128::{Channel, EbuR128, Mode};

use crate::decode::downmix::Speaker;
use crate::error::Result;
use crate::measure::band_filters::{BandFilters, COLOURS};
use crate::measure::band_meter::BandMeter;
use crate::measure::inspector::Inspector;
use crate::measure::level::{Level, power_of_lufs};
use crate::measure::meters::{Cell, TICKS_PER_CELL, TICKS_PER_S};
use crate::signal::frame::{Frame, valid_sample};
use crate::signal::tape::largest;

/// The true-peak filter is no longer than this.
const SETTLING_FRAMES: i64 = 24;

/// Its cells lie on a fixed grid, wherever the stream begins.
pub struct Metering {
    r128: EbuR128,
    /// Each is absent where it is not wanted.
    colours: Option<BandFilters>,
    checks: Option<(Inspector, BandMeter)>,
    rate: i64,
    /// In frames from time zero.
    start: i64,
    position: i64,
    /// Before this, what lies between the samples is not known.
    settled: i64,
    /// Of the cell that is being measured.
    ticks: Vec<Level>,
    peak: f64,
    sample_peak: f64,
    energies: [f64; COLOURS],
    frames: usize,
}

impl Metering {
    /// For playback at `rate` Hz whose first frame is at `start_s`. That may be in mid-song, so the
    /// step up from silence is no peak of the song's.
    pub fn new(rate: u32, start_s: f64) -> Result<Self> {
        let metering = Self::of_channels(2, rate, start_s, Mode::TRUE_PEAK)?;
        let start_s = metering.start as f64 / f64::from(rate);
        Ok(Self {
            colours: Some(BandFilters::new(rate)),
            checks: Some((Inspector::new(rate, start_s), BandMeter::new(rate, Cell::LENGTH_S))),
            settled: metering.start + SETTLING_FRAMES,
            ..metering
        })
    }

    /// For cells that only tell whether two playbacks [differ](crate::Difference).
    pub fn of_colours(rate: u32, start_s: f64) -> Result<Self> {
        let metering = Self::of_channels(2, rate, start_s, Mode::M)?;
        Ok(Self { colours: Some(BandFilters::new(rate)), settled: i64::MAX, ..metering })
    }

    /// For a file or a bounce, which has silence before it.
    pub(crate) fn from_silence(rate: u32) -> Result<Self> {
        Ok(Self { settled: 0, ..Self::new(rate, 0.0)? })
    }

    /// For the loudness and the peaks of any channels, weighted as BS.1770 weights their speakers.
    pub(crate) fn of_speakers(speakers: &[Speaker], rate: u32, start_s: f64) -> Result<Self> {
        let sides = Speaker::SIDE_LEFT | Speaker::SIDE_RIGHT;
        // Without a pair at the sides, the rear pair is 5.1's, which stands at 110 degrees.
        let has_sides = speakers.iter().any(|speaker| speaker.intersects(sides));
        let surround = if has_sides { sides } else { Speaker::REAR_LEFT | Speaker::REAR_RIGHT };
        let channel = |speaker: &Speaker| match speaker {
            _ if speaker.is_empty() => Channel::Unused,
            _ if speaker.intersects(Speaker::LFE1 | Speaker::LFE2) => Channel::Unused,
            _ if speaker.intersects(surround) => Channel::LeftSurround,
            // Mono is heard on both sides, as it is in a file that has nothing else.
            _ if speakers.len() == 1 => Channel::DualMono,
            _ => Channel::Center,
        };
        let mut metering =
            Self::of_channels(speakers.len() as u32, rate, start_s, Mode::TRUE_PEAK)?;
        metering.r128.set_channel_map(&speakers.iter().map(channel).collect::<Vec<_>>())?;
        Ok(metering)
    }

    fn of_channels(channels: u32, rate: u32, start_s: f64, mode: Mode) -> Result<Self> {
        let start = (start_s * f64::from(rate)).round() as i64;
        Ok(Self {
            r128: EbuR128::new(channels, rate, Mode::M | mode)?,
            colours: None,
            checks: None,
            rate: rate.into(),
            start,
            position: start,
            settled: start,
            ticks: Vec::new(),
            peak: 0.0,
            sample_peak: 0.0,
            energies: [0.0; _],
            frames: 0,
        })
    }

    /// Appends to `cells` those that `frames` complete. An event is known for what it is only after
    /// it is over, and is then added to the cell that it started in.
    pub fn push(&mut self, frames: &[Frame], cells: &mut Vec<Cell>) -> Result<()> {
        self.push_interleaved(frames.as_flattened(), cells)
    }

    pub(crate) fn push_interleaved(
        &mut self,
        mut samples: &[f32],
        cells: &mut Vec<Cell>,
    ) -> Result<()> {
        let channels = self.r128.channels() as usize;
        while !samples.is_empty() {
            let tick = self.tick_at(self.position);
            let tick_end = self.start_of(tick + 1);
            let is_settled = self.position >= self.settled;
            let end = if is_settled { tick_end } else { tick_end.min(self.settled) };
            let room = (end - self.position) as usize * channels;
            let piece: Vec<_> = samples.iter().take(room).copied().map(valid_sample).collect();
            samples = &samples[piece.len()..];
            self.measure(&piece, is_settled)?;
            if self.position == tick_end {
                if self.start_of(tick) >= self.start {
                    let loudness = self.r128.loudness_window(1000 / TICKS_PER_S as u32)?;
                    self.ticks.push(Level::of(power_of_lufs(loudness)));
                }
                if (tick + 1).rem_euclid(TICKS_PER_CELL as i64) == 0 {
                    self.end_cell(cells, false);
                }
            }
        }
        Ok(())
    }

    /// Appends the cell that is being measured, however little of it there is, and ends the stream.
    pub fn finish(&mut self, cells: &mut Vec<Cell>) {
        self.end_cell(cells, true);
    }

    /// For cells that will [take their events](crate::Song::take_events_of) from elsewhere.
    pub fn stop_finding_events(&mut self) {
        self.inspector().into_iter().for_each(|it| it.finds_events = false);
    }

    /// [`Inspector::ends`].
    pub(crate) fn ends(&self) -> Option<[f64; 2]> {
        Some(self.checks.as_ref()?.0.ends())
    }

    pub(crate) fn inspector(&mut self) -> Option<&mut Inspector> {
        Some(&mut self.checks.as_mut()?.0)
    }

    fn end_cell(&mut self, cells: &mut Vec<Cell>, has_ended: bool) {
        if self.frames > 0 {
            cells.push(Cell {
                bands: None,
                index: self.tick_at(self.position - 1).div_euclid(TICKS_PER_CELL as i64),
                ticks: std::mem::take(&mut self.ticks),
                peak: Level::of(self.peak.max(self.sample_peak).powi(2)),
                sample_peak: Some(Level::of(self.sample_peak.powi(2))),
                colour: self.energies.map(|energy| Level::of(energy / self.frames as f64)),
                marks: Vec::new(),
                survey: None,
            });
            if let Some(((_, meter), cell)) = self.checks.as_mut().zip(cells.last_mut()) {
                meter.end_cell();
                cell.bands = (cell.is_whole() && cell.is_audible()).then(|| Arc::new(meter.read()));
            }
            (self.peak, self.sample_peak, self.energies, self.frames) = (0.0, 0.0, [0.0; _], 0);
        }
        if let Some(inspector) = self.inspector() {
            inspector.inspect(cells, has_ended);
        }
    }

    fn tick_at(&self, frame: i64) -> i64 {
        (frame * TICKS_PER_S).div_euclid(self.rate)
    }

    fn start_of(&self, tick: i64) -> i64 {
        -(-tick * self.rate).div_euclid(TICKS_PER_S)
    }

    fn measure(&mut self, samples: &[f32], is_settled: bool) -> Result<()> {
        self.r128.add_frames_f32(samples)?;
        self.sample_peak = self.sample_peak.max(largest(samples, f32::abs).into());
        for channel in (0..self.r128.channels()).filter(|_| is_settled) {
            self.peak = self.peak.max(self.r128.prev_true_peak(channel)?);
        }
        let stereo = samples.as_chunks().0;
        if let Some(colours) = &mut self.colours {
            self.energies = colours.add(stereo, self.energies);
        }
        if let Some((inspector, meter)) = &mut self.checks {
            inspector.push(stereo);
            meter.push(stereo);
        }
        let frames = samples.len() / self.r128.channels() as usize;
        self.frames += frames;
        self.position += frames as i64;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stream_gives_the_same_cells_in_blocks_of_any_size() {
        let mut rng = fastrand::Rng::with_seed(1);
        for rate in [8_000, 11_025, 22_050, 44_100, 47_952, 96_000, 384_000] {
            for seconds in [0.000_1, 0.03, 0.25, 0.6, 1.7] {
                let (start_s, mut level) = (20.0 * rng.f64() - 10.0, 1.0);
                let frames = (0..(seconds * f64::from(rate)).ceil() as usize).map(|_| {
                    level = if rng.u32(..rate / 20) == 0 { 1.0 - level } else { level };
                    let spike = if rng.u32(..rate / 5) == 0 { 1e6 } else { 0.0 };
                    [level * (rng.f32() - 0.5).clamp(-0.1, 0.1), spike]
                });
                let frames: Vec<_> = frames.collect();
                let [whole, in_blocks] = [frames.len(), rng.usize(1..700)].map(|block| {
                    let (mut metering, mut cells) = (Metering::new(rate, start_s).unwrap(), vec![]);
                    frames.chunks(block).for_each(|it| metering.push(it, &mut cells).unwrap());
                    metering.finish(&mut cells);
                    cells
                });
                assert_eq!(whole, in_blocks, "{seconds} s at {rate} Hz");
            }
        }
    }
}
