//! Streaming signal processing. No result here depends on the size of the blocks.

pub(crate) mod chunks;
pub(crate) mod resample;
pub(crate) mod stft;
pub(crate) mod trim;

use crate::Frame;

/// 120 dB over full scale. No mix gets here, and squaring far larger values would overflow.
const LARGEST_SAMPLE: f32 = 1e6;

/// `frame` with silence in place of NaN, infinity and the like.
pub(crate) fn valid(frame: Frame) -> Frame {
    frame.map(|sample| if sample.abs() <= LARGEST_SAMPLE { sample } else { 0.0 })
}

/// Fills `signals` with all of the mid and then all of the side, through `gain`.
pub(crate) fn mid_side(frames: &[Frame], gain: f32, signals: &mut Vec<f32>) {
    signals.clear();
    for sign in [1.0, -1.0] {
        signals.extend(frames.iter().map(|[left, right]| (left + sign * right) * (gain / 2.0)));
    }
}
