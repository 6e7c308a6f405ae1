//! Takes out two flaws of a file that are no part of the mix, before a model hears it. The meters
//! still get the audio as it is.

use std::f64::consts::TAU;

use crate::signal::frame::Frame;
use crate::signal::tape::largest;

/// A stray sample is this many times full scale, and as many times all that came before it.
const STRAY: f32 = 8.0;
/// Low enough to leave the flat tops of a clipped bass flat.
const DC_CORNER_HZ: f64 = 0.2;

/// One huge sample would set the level of its whole chunk, and leave the music too faint to hear.
#[derive(Default)]
pub(crate) struct StrayRemover {
    last: Frame,
    peak: f32,
    /// A second large frame in a row is the audio's own.
    last_was_stray: bool,
}

impl StrayRemover {
    pub fn repair(&mut self, frames: &mut [Frame]) {
        let peak = largest(frames.as_flattened(), f32::abs);
        match frames.last() {
            Some(&last) if peak <= STRAY => {
                *self = Self { last, peak: self.peak.max(peak), last_was_stray: false }
            }
            _ => frames.iter_mut().for_each(|frame| *frame = self.next(*frame)),
        }
    }

    fn next(&mut self, frame: Frame) -> Frame {
        let size = frame[0].abs().max(frame[1].abs());
        self.last_was_stray = size > STRAY * self.peak.max(1.0) && !self.last_was_stray;
        if !self.last_was_stray {
            (self.last, self.peak) = (frame, self.peak.max(size));
        }
        self.last
    }
}

/// Subtracts the mean so far, and then the recent mean, so an offset is gone from the first frame.
pub(crate) struct DcRemover {
    mean: [f64; 2],
    frames: f64,
    longest_frames: f64,
}

impl DcRemover {
    pub fn new(rate: u32) -> Self {
        Self { mean: [0.0; 2], frames: 0.0, longest_frames: f64::from(rate) / (TAU * DC_CORNER_HZ) }
    }

    pub fn repair(&mut self, frames: &mut [Frame]) {
        // Copies of its own can stay in registers.
        let (mut mean, mut count, mut share) = (self.mean, self.frames, self.frames.recip());
        // Silence stays silent, where it would otherwise decay through the denormals.
        for frame in frames.iter_mut().filter(|frame| **frame != [0.0; 2]) {
            if count < self.longest_frames {
                count = (count + 1.0).min(self.longest_frames);
                share = count.recip();
            }
            let samples = frame.map(f64::from);
            mean = std::array::from_fn(|side| mean[side] + (samples[side] - mean[side]) * share);
            *frame = std::array::from_fn(|side| (samples[side] - mean[side]) as f32);
        }
        (self.mean, self.frames) = (mean, count);
    }
}
