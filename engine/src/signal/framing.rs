//! How a stream is divided into chunks and windows, and a chunk into frames of a spectrum.

use serde::Deserialize;

pub(crate) const CHUNK_S: f64 = 2.5;

pub(crate) const CHUNKS_PER_WINDOW: usize = 4;
pub(crate) const CHUNKS_PER_HOP: usize = 2;

/// How long a whole window is.
pub const WINDOW_S: f64 = CHUNKS_PER_WINDOW as f64 * CHUNK_S;

/// The seconds from the start of one window to the start of the next.
pub const HOP_S: f64 = CHUNKS_PER_HOP as f64 * CHUNK_S;

/// Less sound than this gets no score, be it a whole take or what one window holds.
pub const SHORTEST_S: f64 = 3.0;
/// What is this far under the music around it is room tone or a tail, and gets no score.
pub(crate) const QUIET_LU: f64 = 30.0;

/// How a chunk becomes a spectrum. Lengths are in samples, or in STFT frames where so named.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Framing {
    pub rate: u32,
    pub fft_size: usize,
    pub hop: usize,
    pub span_frames: usize,
    /// Heard on each side of the span.
    pub context_frames: usize,
    pub loudness_lufs: f64,
}

impl Framing {
    /// The meters need a spectrum even where no graph takes one.
    pub const FOR_METERS: Self = Self {
        rate: 32_000,
        fft_size: 2048,
        hop: 500,
        span_frames: 160,
        context_frames: 16,
        loudness_lufs: -18.0,
    };

    pub fn bins(&self) -> usize {
        self.fft_size / 2 + 1
    }

    pub fn bin_hz(&self) -> f64 {
        f64::from(self.rate) / self.fft_size as f64
    }

    pub fn frames(&self) -> usize {
        self.span_frames + 2 * self.context_frames
    }

    pub fn span(&self) -> usize {
        self.span_frames * self.hop
    }

    /// What the frames reach on each side of the span.
    pub fn margin(&self) -> usize {
        self.context_frames * self.hop + (self.fft_size - self.hop) / 2
    }

    pub fn is_usable(&self) -> bool {
        (1..=self.fft_size / 2).contains(&self.hop)
            && self.fft_size <= 1 << 16
            && (self.fft_size - self.hop).is_multiple_of(2)
            && self.span_frames as f64 * self.hop as f64 == CHUNK_S * f64::from(self.rate)
            && self.context_frames <= self.span_frames
    }
}
