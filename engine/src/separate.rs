//! Splits a stream into vocals and accompaniment, at its own rate and length.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::hearing::{Ears, Separation};
use crate::pack::Framing;
use crate::signal::chunks::Chunker;
use crate::signal::resample::Resampler;
use crate::signal::valid;
use crate::{Frame, Pack, Result};

/// Separates audio as it arrives. The accompaniment is the mix less the vocals, so the two add
/// up to the mix, and whatever is above the pack's range stays in the accompaniment.
pub struct Separator {
    framing: Framing,
    chunker: Chunker,
    ears: Ears,
    /// The overlap-add of the vocals, laid out as the last chunk was.
    sums: Vec<Frame>,
    weights: Vec<f32>,
    /// Samples at the start of `sums` that lie before the stream.
    before_start: usize,
    to_source_rate: Resampler,
    /// Audio whose vocals are not ready yet.
    mix: VecDeque<Frame>,
}

impl Separator {
    /// A separator for audio at `rate` Hz.
    pub fn new(pack: Arc<Pack>, rate: u32) -> Result<Self> {
        let framing = pack.manifest().framing();
        let chunk_len = framing.span() + 2 * framing.margin();
        Ok(Self {
            framing,
            chunker: Chunker::new(rate, framing)?,
            ears: Ears::new(pack)?,
            sums: vec![[0.0; 2]; chunk_len],
            weights: vec![0.0; chunk_len],
            before_start: framing.span() + framing.margin(),
            to_source_rate: Resampler::new(framing.rate, rate)?,
            mix: VecDeque::new(),
        })
    }

    /// Returns the frames that are ready, each as `[vocals, accompaniment]`.
    pub fn push(&mut self, frames: &[Frame]) -> Result<Vec<[Frame; 2]>> {
        let frames: Vec<_> = frames.iter().copied().map(valid).collect();
        self.chunker.push(&frames);
        self.mix.extend(frames);
        let vocals = self.separate_chunks()?;
        Ok(self.with_accompaniment(vocals))
    }

    /// Returns the rest.
    pub fn finish(mut self) -> Result<Vec<[Frame; 2]>> {
        self.chunker.end();
        let mut vocals = self.separate_chunks()?;
        self.advance(self.framing.margin() + self.framing.span(), &mut vocals);
        self.to_source_rate.finish(&mut vocals);
        Ok(self.with_accompaniment(vocals))
    }

    fn separate_chunks(&mut self) -> Result<Vec<Frame>> {
        let mut vocals = Vec::new();
        while let Some((fresh, frames)) = self.chunker.next().map(|c| (c.fresh, c.frames.to_vec()))
        {
            self.advance(fresh, &mut vocals);
            self.ears.separate(&frames, None, |ears, Separation { gain, mask, .. }| {
                ears.stft.overlap_add(mask, 1.0 / gain, &mut self.sums, &mut self.weights);
                Ok(())
            })?;
        }
        Ok(vocals)
    }

    /// Moves the overlap-add on by `samples`, which no later chunk reaches.
    fn advance(&mut self, samples: usize, vocals: &mut Vec<Frame>) {
        let len = self.sums.len();
        let done = self.sums.drain(..samples).zip(self.weights.drain(..samples));
        // Next to a silent chunk the weight dwindles to nothing, and the vocals fade with it.
        let done = done.map(|(sum, weight)| sum.map(|sample| sample / weight.max(0.1)));
        let done: Vec<_> = done.skip(self.before_start).collect();
        self.before_start = self.before_start.saturating_sub(samples);
        self.sums.resize(len, [0.0; 2]);
        self.weights.resize(len, 0.0);
        self.to_source_rate.push(&done, vocals);
    }

    fn with_accompaniment(&mut self, vocals: Vec<Frame>) -> Vec<[Frame; 2]> {
        // Rounding up twice can leave the vocals a few frames longer than the mix.
        let mix = self.mix.drain(..vocals.len().min(self.mix.len()));
        mix.zip(vocals).map(|(mix, v)| [v, [mix[0] - v[0], mix[1] - v[1]]]).collect()
    }
}
