//! From a take's frames to chunks that are ready for the graphs.

use std::sync::Arc;

use crate::analysis::preparing::{Prepared, Preparer};
use crate::analysis::streams::Streams;
use crate::error::Result;
use crate::inference::pack::Pack;
use crate::signal::frame::Frame;
use crate::signal::framing::{Framing, SHORTEST_S};

/// A chunk's place in the take, and the chunk itself unless it is silent.
pub(crate) struct Cut {
    pub start_s: f64,
    pub end_s: f64,
    pub prepared: Option<Prepared>,
}

/// Chunks that go to the graphs together.
#[derive(Default)]
pub(crate) struct Batch {
    pub cuts: Vec<Cut>,
    /// The take's length, if these are its last.
    pub length_s: Option<f64>,
}

pub(crate) struct Cutter {
    framing: Framing,
    streams: Streams,
    preparer: Preparer,
    /// Being gathered.
    batch: Batch,
    spare: Vec<Prepared>,
}

impl Cutter {
    pub fn new(pack: &Arc<Pack>, rate: u32, has_bus: bool) -> Result<Self> {
        let framing = pack.manifest().framing();
        Ok(Self {
            framing,
            streams: Streams::new(pack, rate, has_bus)?,
            preparer: Preparer::new(framing)?,
            batch: Batch::default(),
            spare: Vec::new(),
        })
    }

    /// Hands `hear` each batch of `size` chunks that `frames` complete. It may leave another in that
    /// one's place, whose buffers are then used again.
    pub fn push(
        &mut self,
        frames: &[Frame],
        bus: &[Frame],
        size: usize,
        hear: impl FnMut(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        self.streams.push(frames, bus)?;
        self.cut(size, hear)
    }

    /// Hands over the rest, unless the take is too short for a score.
    pub fn finish(
        &mut self,
        size: usize,
        mut hear: impl FnMut(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        let length_s = self.streams.end()? as f64 / f64::from(self.framing.rate);
        if length_s < SHORTEST_S {
            return Ok(());
        }
        self.cut(size, &mut hear)?;
        self.batch.length_s = Some(length_s);
        hear(&mut self.batch)
    }

    fn cut(&mut self, size: usize, mut hear: impl FnMut(&mut Batch) -> Result<()>) -> Result<()> {
        while let Some(chunks) = self.streams.next() {
            let [start_s, end_s] = [chunks.mix.end - chunks.mix.fresh as u64, chunks.mix.end]
                .map(|at| at as f64 / f64::from(self.framing.rate));
            let mut buffers = self.spare.pop().unwrap_or_else(|| Prepared::new(self.framing));
            let prepared = if self.preparer.prepare(&chunks, &mut buffers)? {
                Some(buffers)
            } else {
                self.spare.push(buffers);
                None
            };
            self.batch.cuts.push(Cut { start_s, end_s, prepared });
            if self.batch.cuts.len() >= size {
                hear(&mut self.batch)?;
                self.spare.extend(self.batch.cuts.drain(..).filter_map(|cut| cut.prepared));
            }
        }
        Ok(())
    }
}
