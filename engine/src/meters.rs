//! Delivery meters, at the source's rate.

use ebur128::{EbuR128, Mode};

use crate::{Frame, Meters, Result};

pub(crate) struct Metering {
    r128: EbuR128,
    /// The sums of L², R² and L R.
    products: [f64; 3],
}

impl Metering {
    pub fn new(rate: u32) -> Result<Self> {
        // The histogram keeps memory flat however long the take.
        let mode = Mode::I | Mode::LRA | Mode::TRUE_PEAK | Mode::HISTOGRAM;
        Ok(Self { r128: EbuR128::new(2, rate, mode)?, products: [0.0; 3] })
    }

    pub fn push(&mut self, frames: &[Frame]) -> Result<()> {
        for [left, right] in frames.iter().map(|frame| frame.map(f64::from)) {
            self.products[0] += left * left;
            self.products[1] += right * right;
            self.products[2] += left * right;
        }
        Ok(self.r128.add_frames_f32(frames.as_flattened())?)
    }

    pub fn read(&self, vocal_balance_lu: f64) -> Result<Meters> {
        let measured = |value: f64| value.is_finite().then_some(value as f32);
        let [left, right, both] = self.products;
        let peak = self.r128.true_peak(0)?.max(self.r128.true_peak(1)?);
        let integrated_lufs = measured(self.r128.loudness_global()?);
        Ok(Meters {
            integrated_lufs,
            true_peak_dbtp: measured(20.0 * peak.log10()),
            loudness_range_lu: integrated_lufs.and(measured(self.r128.loudness_range()?)),
            stereo_correlation: measured(both / (left * right).sqrt()),
            vocal_balance_lu: measured(vocal_balance_lu),
        })
    }
}
