//! A cell's colour: the energy of each channel, of their difference, and of five broad bands.

use std::f32::consts::PI;

use crate::signal::frame::Frame;

pub(crate) const BANDS_HZ: [f32; 5] = [70.0, 280.0, 1_000.0, 3_200.0, 9_000.0];
const BAND_DAMPING: f32 = 0.8;
pub(crate) const COLOURS: usize = 3 + BANDS_HZ.len();

/// State-variable band-pass filters, side by side, each in the lane of its colour.
#[derive(Clone)]
pub(crate) struct BandFilters {
    tuning: [f32; COLOURS],
    scale: [f32; COLOURS],
    state: [[f32; COLOURS]; 2],
}

impl BandFilters {
    pub fn new(rate: u32) -> Self {
        let [a, b, c, d, e] = BANDS_HZ.map(|hertz| (PI * (hertz / rate as f32).min(0.45)).tan());
        let tuning = [0.0, 0.0, 0.0, a, b, c, d, e];
        let scale = tuning.map(|g| 1.0 / (1.0 + g * (g + BAND_DAMPING)));
        Self { tuning, scale, state: [[0.0; _]; _] }
    }

    /// The next sample of each band, in its lane.
    #[inline]
    fn filter(&mut self, sample: f32) -> [f32; COLOURS] {
        let Self { tuning, scale, state: [first, second] } = *self;
        // The offset keeps the state out of the slow denormal numbers during silence.
        let bands: [_; COLOURS] = std::array::from_fn(|i| {
            scale[i] * (first[i] + tuning[i] * (sample + 1e-15 - second[i]))
        });
        self.state = [
            std::array::from_fn(|i| 2.0 * bands[i] - first[i]),
            std::array::from_fn(|i| second[i] + 2.0 * tuning[i] * bands[i]),
        ];
        bands
    }

    /// Adds each band's energy in `samples` to `energies`.
    pub fn add_bands(
        &mut self,
        samples: impl Iterator<Item = f32>,
        energies: &mut [f32; BANDS_HZ.len()],
    ) {
        let [a, b, c, d, e] = *energies;
        let (mut filters, mut sums) = (self.clone(), [0.0, 0.0, 0.0, a, b, c, d, e]);
        for sample in samples {
            let bands = filters.filter(sample);
            sums = std::array::from_fn(|i| sums[i] + bands[i] * bands[i]);
        }
        let [_, _, _, bands @ ..] = sums;
        (*self, *energies) = (filters, bands);
    }

    /// `energies`, with those of `frames` added.
    pub fn add(&mut self, frames: &[Frame], mut energies: [f64; COLOURS]) -> [f64; COLOURS] {
        // A copy of its own can stay in registers.
        let mut filters = self.clone();
        for &[left, right] in frames {
            let [.., a, b, c, d, e] = filters.filter(left + right);
            let signals = [left, right, left - right, a, b, c, d, e].map(f64::from);
            energies = std::array::from_fn(|i| energies[i] + signals[i] * signals[i]);
        }
        *self = filters;
        energies
    }
}
