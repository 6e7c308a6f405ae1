//! Encodes chunks and groups them into windows: 10 s long, every 5 s from the take's start.

use std::sync::Arc;

use crate::analysis::cutting::{Batch, Cut};
use crate::analysis::encoding::{Encoding, encode};
use crate::error::Result;
use crate::inference::pack::Pack;
use crate::measure::stems::StemMeter;
use crate::signal::framing::{CHUNK_S, CHUNKS_PER_WINDOW, HOP_S, WINDOW_S};

/// A chunk's place in the take, and its encoding unless it was silent.
#[derive(Clone)]
pub(crate) struct EncodedChunk {
    pub start_s: f64,
    pub end_s: f64,
    pub encoding: Option<Arc<Encoding>>,
}

pub(crate) struct Windower {
    pub pack: Arc<Pack>,
    meter: StemMeter,
    /// The newest chunks, at most a window of them.
    pub recent: Vec<EncodedChunk>,
    next_window_s: f64,
}

impl Windower {
    pub fn new(pack: Arc<Pack>) -> Self {
        let meter = StemMeter::new(pack.manifest().framing());
        Self { pack, meter, recent: Vec::new(), next_window_s: 0.0 }
    }

    /// Returns the chunks of each window that `batch` completes. A take ends with a shorter window
    /// if it is under 10 s, or has a tail of a chunk or more.
    pub fn hear(&mut self, batch: &Batch) -> Result<Vec<Vec<EncodedChunk>>> {
        let audible: Vec<_> = batch.cuts.iter().flat_map(|cut| &cut.prepared).collect();
        let mut encodings = encode(&self.pack, &self.meter, &audible)?.into_iter().map(Arc::new);
        let mut windows = Vec::new();
        for &Cut { start_s, end_s, ref prepared } in &batch.cuts {
            let encoding = prepared.as_ref().and_then(|_| encodings.next());
            self.recent.push(EncodedChunk { start_s, end_s, encoding });
            self.recent.drain(..self.recent.len().saturating_sub(CHUNKS_PER_WINDOW));
            if end_s == self.next_window_s + WINDOW_S {
                self.next_window_s += HOP_S;
                windows.push(self.recent.clone());
            }
        }
        let start_s = self.next_window_s;
        let has_a_tail = |length_s| length_s >= start_s + (WINDOW_S - HOP_S) + CHUNK_S;
        if batch.length_s.is_some_and(|length_s| start_s == 0.0 || has_a_tail(length_s)) {
            self.recent.retain(|chunk| chunk.start_s >= start_s);
            windows.push(self.recent.clone());
        }
        Ok(windows)
    }
}
