//! The vocals as audio, from a separator that gives a mask for each chunk's spectrum.

use std::sync::Arc;

use crate::analysis::preparing::{Prepared, Preparer};
use crate::analysis::separate::network::Network;
use crate::error::Result;
use crate::inference::pack::Pack;
use crate::signal::chunks::Chunker;
use crate::signal::frame::Frame;
use crate::signal::framing::Framing;

pub(super) struct Masking {
    framing: Framing,
    chunker: Chunker,
    pack: Arc<Pack>,
    preparer: Preparer,
    last: Prepared,
    /// The overlap-add of the vocals' mid, their side and the weights, laid out as the last chunk was.
    sums: [Vec<f32>; 3],
    /// Samples at the start of `sums` that lie before the stream.
    before_start: usize,
}

impl Masking {
    pub fn new(pack: Arc<Pack>, rate: u32) -> Result<Self> {
        let framing = pack.manifest().framing();
        Ok(Self {
            framing,
            chunker: Chunker::new(rate, framing)?,
            pack,
            preparer: Preparer::new(framing)?,
            last: Prepared::new(framing),
            sums: std::array::from_fn(|_| vec![0.0; framing.span() + 2 * framing.margin()]),
            before_start: framing.span() + framing.margin(),
        })
    }

    fn separate_chunks(&mut self) -> Result<Vec<Frame>> {
        let mut vocals = Vec::new();
        while let Some(chunk) = self.chunker.next() {
            let (fresh, has_sound) =
                (chunk.fresh, self.preparer.prepare_mix(chunk.frames, &mut self.last)?);
            self.advance(fresh, &mut vocals);
            if has_sound {
                self.add_span()?;
            }
        }
        Ok(vocals)
    }

    /// Adds the vocals of the last chunk's span.
    fn add_span(&mut self) -> Result<()> {
        let Framing { hop, span_frames, context_frames, .. } = self.framing;
        let (bins, start) = (self.framing.bins(), context_frames * hop);
        let (mix, chunk, gain) = (&self.preparer.mix, &self.last, self.last.gain);
        let separated = self.pack.separator.run(&chunk.for_the_separator(&chunk.power))?;
        let mask = separated.values("mask", chunk.mask_len())?;
        let rows = mix.cells().chunks_exact(bins).zip(mask.chunks_exact(bins));
        let [mid, side, weights] = &mut self.sums;
        for (first, sums) in [(context_frames, mid), (self.framing.frames() + context_frames, side)]
        {
            let masked = rows.clone().skip(first).take(span_frames).map(|(cells, mask)| {
                cells.iter().zip(mask).map(|(cell, mask)| cell * (mask / gain))
            });
            mix.stft.overlap_add(masked, &mut sums[start..]);
        }
        mix.stft.add_weights(span_frames, &mut weights[start..]);
        Ok(())
    }

    /// Moves the overlap-add on by `samples`, which no later chunk reaches.
    fn advance(&mut self, samples: usize, vocals: &mut Vec<Frame>) {
        let [mid, side, weights] = &self.sums;
        // Next to a silent chunk the weight dwindles to nothing, and the vocals fade with it.
        let frame =
            |i: usize| [mid[i] + side[i], mid[i] - side[i]].map(|x| x / weights[i].max(0.1));
        vocals.extend((self.before_start..samples).map(frame));
        self.before_start = self.before_start.saturating_sub(samples);
        for sums in &mut self.sums {
            sums[..samples].fill(0.0);
            sums.rotate_left(samples);
        }
    }
}

impl Network for Masking {
    fn push(&mut self, frames: &[Frame]) -> Result<Vec<Frame>> {
        self.chunker.push(frames);
        self.separate_chunks()
    }

    fn finish(&mut self) -> Result<Vec<Frame>> {
        self.chunker.end();
        let mut vocals = self.separate_chunks()?;
        self.advance(self.framing.margin() + self.framing.span(), &mut vocals);
        Ok(vocals)
    }
}
