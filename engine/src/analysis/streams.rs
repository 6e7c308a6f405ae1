//! Cuts a take into chunks, and with it all that runs beside it, at the same places.

use std::sync::Arc;

use crate::analysis::separate::Separator;
use crate::error::Result;
use crate::inference::pack::Pack;
use crate::signal::chunks::{AlignedChunks, Chunker};
use crate::signal::frame::Frame;
use crate::signal::repair::{DcRemover, StrayRemover};

pub(crate) struct Streams {
    strays: StrayRemover,
    dc: DcRemover,
    /// The frames that are being pushed.
    repaired: Vec<Frame>,
    mix: Chunker,
    bus: Option<Chunker>,
    /// Present where the stems are audio: MDX-Net gives nothing else, and an encoder of waveforms
    /// takes nothing else. Otherwise each chunk is separated by itself, into a mask.
    separator: Option<Separator>,
    vocals: Option<Chunker>,
    mono: Option<Chunker>,
}

impl Streams {
    pub fn new(pack: &Arc<Pack>, rate: u32, has_bus: bool) -> Result<Self> {
        let (framing, waveform) = (pack.manifest().framing(), pack.manifest().waveform());
        let has_stems = pack.mdx.is_some() || waveform.is_some();
        let chunker = || Chunker::new(rate, framing);
        Ok(Self {
            strays: StrayRemover::default(),
            dc: DcRemover::new(rate),
            repaired: Vec::new(),
            mix: chunker()?,
            bus: has_bus.then(chunker).transpose()?,
            separator: has_stems.then(|| Separator::for_scoring(pack.clone(), rate)).transpose()?,
            vocals: has_stems.then(chunker).transpose()?,
            mono: waveform.map(|it| Chunker::with_margin(rate, it.rate, 0)).transpose()?,
        })
    }

    pub fn push(&mut self, frames: &[Frame], bus: &[Frame]) -> Result<()> {
        self.repaired.clear();
        self.repaired.extend_from_slice(frames);
        self.strays.repair(&mut self.repaired);
        self.bus.iter_mut().for_each(|chunker| chunker.push(bus));
        if let Some(separator) = &mut self.separator {
            let stems = separator.push(&self.repaired)?;
            self.push_stems(&stems);
        }
        self.dc.repair(&mut self.repaired);
        self.mix.push(&self.repaired);
        Ok(())
    }

    /// Ends the take, which releases its last chunks, and returns its length in the mix's samples.
    pub fn end(&mut self) -> Result<u64> {
        if let Some(separator) = self.separator.take() {
            self.push_stems(&separator.finish()?);
        }
        for chunker in [&mut self.bus, &mut self.vocals, &mut self.mono].into_iter().flatten() {
            chunker.end();
        }
        Ok(self.mix.end())
    }

    /// The separator is the slowest to deliver, and the other streams wait for it.
    pub fn next(&mut self) -> Option<AlignedChunks<'_>> {
        if ![&self.vocals, &self.mono].into_iter().flatten().all(Chunker::has_next) {
            return None;
        }
        let mix = self.mix.next()?;
        let [bus, vocals, mono] =
            [&mut self.bus, &mut self.vocals, &mut self.mono].map(|stream| stream.as_mut()?.next());
        Some(AlignedChunks {
            mix,
            bus: bus.map(|chunk| chunk.frames),
            vocals: vocals.map(|chunk| chunk.frames),
            mono: mono.map(|chunk| &chunk.frames[chunk.frames.len() - chunk.fresh..]),
        })
    }

    fn push_stems(&mut self, stems: &[[Frame; 2]]) {
        if let Some(vocals) = &mut self.vocals {
            vocals.push(&stems.iter().map(|stems| stems[0]).collect::<Vec<_>>());
        }
        if let Some(mono) = &mut self.mono {
            let mid = |stems: &[Frame; 2]| stems.map(|[left, right]| (left + right) / 2.0);
            let frames = stems.iter().map(mid).map(|[vocals, rest]| [vocals + rest, vocals]);
            mono.push(&frames.collect::<Vec<_>>());
        }
    }
}
