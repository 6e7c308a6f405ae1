//! Which pitch classes sound in a block of each stem, and which vowel is sung, coarsely enough to keep
//! for every block of an hour.

use std::f64::consts::PI;
use std::ops::Range;

use crate::measure::bands::sum_between;
use crate::measure::level::decibels;

pub(crate) const CLASSES: usize = 12;
/// Where the vocal's and the backing's partials are taken from.
const PITCHED_HZ: [Range<f64>; 2] = [110.0..2_000.0, 55.0..2_000.0];
const CLASS_BITS: usize = 2;
const STRONGEST: u32 = (1 << CLASS_BITS) - 1;
/// A vowel is so many terms of the cosine transform of the vocal's levels in these bands.
pub(crate) const RIPPLES: usize = 8;
const VOWEL_HZ: [f64; 13] =
    [160., 280., 420., 600., 800., 1_050., 1_350., 1_700., 2_150., 2_750., 3_600., 5_200., 10_000.];
const VOWEL_DEPTH_DB: f64 = 45.0;
const RIPPLE_BITS: usize = 4;
const RIPPLE_STEP_DB: f64 = 3.0;
const HIGHEST_RIPPLE: u32 = (1 << RIPPLE_BITS) - 1;

/// Three bytes for the vocal's classes, three for the backing's, and four for the vowel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Notes(pub [u8; 10]);

impl Notes {
    /// From the power in each bin of the vocal and of the backing.
    pub fn of(stems: &[Vec<f32>; 2], bin_hz: f64) -> Self {
        let [[a, b, c, _], [d, e, f, _]] =
            [0, 1].map(|stem| packed(classes(&stems[stem], bin_hz, &PITCHED_HZ[stem]), CLASS_BITS));
        let [g, h, i, j] = packed(ripples(&stems[0], bin_hz), RIPPLE_BITS);
        Self([a, b, c, d, e, f, g, h, i, j])
    }

    /// In each stem, the strength of each pitch class beside the strongest, from A up.
    pub fn strengths(self) -> [[f32; CLASSES]; 2] {
        [0, 3].map(|byte| unpacked(&self.0[byte..], CLASS_BITS))
    }

    /// In dB, from no fixed zero.
    pub fn vowel(self) -> [f32; RIPPLES] {
        unpacked(&self.0[6..], RIPPLE_BITS).map(|steps| steps * RIPPLE_STEP_DB as f32)
    }
}

fn packed<const N: usize>(steps: [u32; N], bits: usize) -> [u8; 4] {
    steps.into_iter().rev().fold(0, |all, steps| all << bits | steps).to_le_bytes()
}

fn unpacked<const N: usize>(bytes: &[u8], bits: usize) -> [f32; N] {
    std::array::from_fn(|at| (bytes[at * bits / 8] >> (at * bits % 8) & ((1 << bits) - 1)).into())
}

fn ripples(power: &[f32], bin_hz: f64) -> [u32; RIPPLES] {
    const BANDS: usize = VOWEL_HZ.len() - 1;
    let level =
        |band: usize| decibels(sum_between(power, bin_hz, [VOWEL_HZ[band], VOWEL_HZ[band + 1]]));
    let levels: [f64; BANDS] = std::array::from_fn(level);
    let highest = levels.into_iter().fold(f64::MIN, f64::max);
    std::array::from_fn(|ripple| {
        let term = |(band, db): (usize, &f64)| {
            let turn = PI * (ripple + 1) as f64 * (band as f64 + 0.5) / BANDS as f64;
            (db - highest).max(-VOWEL_DEPTH_DB) * turn.cos()
        };
        let db = levels.iter().enumerate().map(term).sum::<f64>() * (2.0 / BANDS as f64).sqrt();
        ((db / RIPPLE_STEP_DB + f64::from(HIGHEST_RIPPLE) / 2.0).round() as u32).min(HIGHEST_RIPPLE)
    })
}

/// From the peaks of `power`. A bin is wider than a low semitone, so each peak is placed by a parabola
/// through its neighbours.
fn classes(power: &[f32], bin_hz: f64, hertz: &Range<f64>) -> [u32; CLASSES] {
    let mut classes = [0.0_f32; CLASSES];
    let bins = (hertz.start / bin_hz) as usize..(hertz.end / bin_hz) as usize;
    for (bin, around) in (2..).zip(power.array_windows()).filter(|it| bins.contains(&it.0)) {
        let &[far_below, below, peak, above, far_above] = around;
        if peak <= below || peak < above {
            continue;
        }
        let [a, b, c] = [below, peak, above].map(|it| it.max(f32::MIN_POSITIVE).ln());
        let offset = 0.5 * (a - c) / (a - 2.0 * b + c).min(-f32::EPSILON);
        let semitones = 12.0 * ((bin as f32 + offset) * bin_hz as f32 / 440.0).log2();
        let height = (peak.sqrt() - far_below.min(far_above).sqrt()).max(0.0);
        let class = (semitones.floor() as i32).rem_euclid(CLASSES as i32) as usize;
        let upper = semitones - semitones.floor();
        classes[class] += height * (1.0 - upper);
        classes[(class + 1) % CLASSES] += height * upper;
    }
    let most = classes.into_iter().fold(f32::MIN_POSITIVE, f32::max);
    classes.map(|class| (class / most * STRONGEST as f32).round() as u32)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;
    use crate::signal::stft::Stft;

    #[test]
    fn a_low_chord_has_its_three_classes_at_any_level() {
        // A2, E3 and C#4.
        let chord = |i| [110.0, 164.81, 277.18].map(|hz| (TAU * hz * i as f32 / 32e3).sin());
        for gain in [1.0, 1e-4] {
            let samples: Vec<_> = (0..2048).map(|i| gain * chord(i).iter().sum::<f32>()).collect();
            let mut stft = Stft::new(2048, 500);
            stft.analyse(&[&samples]);
            let power: Vec<_> = stft.spectra().iter().map(|bin| bin.norm_sqr()).collect();
            let [_, strengths] = Notes::of(&[vec![0.0; power.len()], power], 15.625).strengths();
            let strong: Vec<_> = (0..CLASSES).filter(|&class| strengths[class] >= 2.0).collect();
            assert_eq!(strong, [0, 4, 7]);
        }
    }
}
