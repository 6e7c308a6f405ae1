//! How a song rises and falls in five bands, a hundred times a second. That survives a new mix of it.

use std::ops::Range;

use crate::measure::band_filters::{BANDS_HZ, BandFilters};
use crate::measure::level::{mean, power};
use crate::signal::frame::{Frame, valid};

pub(crate) const POINTS_PER_S: usize = 100;
/// The values in each point.
pub(crate) const WIDTH: usize = BANDS_HZ.len();
/// A rise is from the mean of so many points to that of as many after them.
const RISE_POINTS: usize = 3;
/// What is this far under a song's mean power is dither or room tone, and no part of the song.
const QUIET_DB: f64 = 35.0;
/// A moment this near the loudest is loud.
const LOUD_DB: f64 = 6.0;
/// A band with this little of the song has nothing to follow.
const EMPTY_DB: f64 = 55.0;

pub(crate) struct Outline {
    pub rate: u32,
    filters: BandFilters,
    frames: u64,
    /// From the first frame that is not zero to the last.
    sound: Option<Range<u64>>,
    energies: Vec<[f32; WIDTH]>,
}

impl Outline {
    pub fn new(rate: u32) -> Self {
        Self { rate, filters: BandFilters::new(rate), frames: 0, sound: None, energies: Vec::new() }
    }

    pub fn push(&mut self, mut frames: &[Frame]) {
        let is_sound = |&frame: &Frame| valid(frame) != [0.0; 2];
        let ends = frames.iter().position(is_sound).zip(frames.iter().rposition(is_sound));
        if let Some((first, last)) = ends {
            let sound = self.sound.get_or_insert(self.frames + first as u64..0);
            sound.end = self.frames + last as u64 + 1;
        }
        while !frames.is_empty() {
            let point = self.frames * POINTS_PER_S as u64 / u64::from(self.rate);
            let end = ((point + 1) * u64::from(self.rate)).div_ceil(POINTS_PER_S as u64);
            let piece;
            (piece, frames) = frames.split_at(frames.len().min((end - self.frames) as usize));
            self.energies.resize(point as usize + 1, [0.0; _]);
            let samples = piece.iter().map(|&frame| mono(valid(frame)));
            self.filters.add_bands(samples, &mut self.energies[point as usize]);
            self.frames += piece.len() as u64;
        }
    }

    /// From the first sample that is not zero to the last.
    pub fn sound_s(&self) -> Range<f64> {
        let Range { start, end } = self.sound.clone().unwrap_or_default();
        start as f64 / f64::from(self.rate)..end as f64 / f64::from(self.rate)
    }

    /// The part of `span` from its first music to its last, if it has any.
    pub fn music_in(&self, span: &Range<f64>) -> Option<Range<f64>> {
        let floor = mean((0..self.energies.len()).map(|at| self.energy(at))) * power(-QUIET_DB);
        let mut music = self.points(span).filter(|&at| self.energy(at) > floor);
        let first = music.next()?;
        Some(seconds(first)..seconds(music.next_back().unwrap_or(first) + 1))
    }

    /// The first moment of `span` that is nearly its loudest.
    pub fn loud_in(&self, span: &Range<f64>) -> Option<f64> {
        let loudest = self.points(span).map(|at| self.energy(at)).fold(0.0, f64::max);
        self.points(span).find(|&at| self.energy(at) >= loudest * power(-LOUD_DB)).map(seconds)
    }

    /// For each point, how steeply each band rises there, from -1 to 1. Gain and tone play no part.
    pub fn rises(&self) -> Vec<f32> {
        let usual: [f64; WIDTH] =
            std::array::from_fn(|band| mean(self.energies.iter().map(|it| it[band].into())));
        let empty = usual.iter().sum::<f64>() * power(-EMPTY_DB) + f64::from(f32::MIN_POSITIVE);
        let floors =
            usual.map(|band| (band * power(-QUIET_DB) + empty) as f32 * RISE_POINTS as f32);
        let rise = |points: &[[f32; WIDTH]]| -> [f32; WIDTH] {
            std::array::from_fn(|band| {
                let [before, after] = <[_; 2]>::from(points.split_at(RISE_POINTS))
                    .map(|half| half.iter().map(|it| it[band]).sum::<f32>() + floors[band]);
                (after - before) / (after + before)
            })
        };
        self.energies.windows(2 * RISE_POINTS).flat_map(rise).collect()
    }

    fn energy(&self, point: usize) -> f64 {
        self.energies[point].iter().sum::<f32>().into()
    }

    /// Those that lie wholly in `span`.
    fn points(&self, span: &Range<f64>) -> Range<usize> {
        let [start, end] = [span.start, span.end].map(|s| s * POINTS_PER_S as f64);
        start.ceil() as usize..self.energies.len().min(end as usize)
    }
}

pub(crate) fn seconds(points: usize) -> f64 {
    points as f64 / POINTS_PER_S as f64
}

/// Unequal shares, so that a channel whose polarity was turned does not cancel the other.
pub(crate) fn mono([left, right]: Frame) -> f32 {
    left + right / 2.0
}
