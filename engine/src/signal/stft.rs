//! The one STFT: of a chunk's mid and side, under a periodic Hann window.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::Frame;
use crate::pack::Framing;

pub(crate) const SIZES_MATCH: &str = "the buffers were made for this FFT";

pub(crate) struct Stft {
    framing: Framing,
    window: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// `[mid, side][frame][bin]` of the last chunk.
    spectra: Vec<Complex32>,
    /// `[|mid|², |side|², Re(mid side*)][frame][bin]` of the last chunk.
    power: Vec<f32>,
}

impl Stft {
    pub fn new(framing: Framing) -> Self {
        let (size, mut planner) = (framing.fft_size, RealFftPlanner::new());
        Self {
            framing,
            window: (0..size).map(|i| 0.5 - 0.5 * (TAU * i as f32 / size as f32).cos()).collect(),
            forward: planner.plan_fft_forward(size),
            inverse: planner.plan_fft_inverse(size),
            spectra: Vec::new(),
            power: Vec::new(),
        }
    }

    pub fn analyse(&mut self, mid_side: [&[f32]; 2]) {
        let Framing { fft_size, hop, .. } = self.framing;
        let cells = self.framing.frames() * self.framing.bins();
        self.spectra.resize(2 * cells, Complex32::ZERO);
        let (mut input, mut scratch) = (vec![0.0; fft_size], self.forward.make_scratch_vec());
        let frames = mid_side.iter().flat_map(|signal| signal.windows(fft_size).step_by(hop));
        for (samples, spectrum) in frames.zip(self.spectra.chunks_exact_mut(self.framing.bins())) {
            for ((windowed, sample), weight) in input.iter_mut().zip(samples).zip(&self.window) {
                *windowed = sample * weight;
            }
            self.forward
                .process_with_scratch(&mut input, spectrum, &mut scratch)
                .expect(SIZES_MATCH);
        }

        let (mid, side) = self.spectra.split_at(cells);
        self.power.clear();
        self.power.extend(self.spectra.iter().map(Complex32::norm_sqr));
        self.power.extend(mid.iter().zip(side).map(|(m, s)| m.re * s.re + m.im * s.im));
    }

    /// `[mid, side][frame][bin]` of the last chunk.
    pub fn spectra(&self) -> &[Complex32] {
        &self.spectra
    }

    /// The graphs' `spectrum` of the last chunk.
    pub fn power(&self) -> &[f32] {
        &self.power
    }

    /// Turns the span of the last chunk back into left and right, through `mask`.
    ///
    /// This adds into `sums` and `weights`, which are laid out as the chunk was. Once every chunk
    /// that reaches a sample has been added, the audio is the sum over the weight.
    pub fn overlap_add(&self, mask: &[f32], gain: f32, sums: &mut [Frame], weights: &mut [f32]) {
        let Framing { fft_size, hop, span_frames, context_frames, .. } = self.framing;
        let bins = self.framing.bins();
        let mut masked = self.inverse.make_input_vec();
        for frame in context_frames..context_frames + span_frames {
            let [mid, side] = [frame, frame + self.framing.frames()].map(|row| {
                for (bin, value) in masked.iter_mut().enumerate() {
                    *value = self.spectra[row * bins + bin] * mask[row * bins + bin];
                }
                let mut samples = self.inverse.make_output_vec();
                self.inverse.process(&mut masked, &mut samples).expect(SIZES_MATCH);
                samples
            });
            for (i, &weight) in self.window.iter().enumerate() {
                let scale = weight * gain / fft_size as f32;
                sums[frame * hop + i][0] += (mid[i] + side[i]) * scale;
                sums[frame * hop + i][1] += (mid[i] - side[i]) * scale;
                weights[frame * hop + i] += weight * weight;
            }
        }
    }
}
