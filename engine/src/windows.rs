//! Groups chunks into windows: 10 s long, every 5 s from the take's start.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::hearing::{Ears, Encoding};
use crate::signal::chunks::Chunker;
use crate::signal::trim::Trim;
use crate::{Decoder, Frame, Pack, Result};

pub(crate) const CHUNK_S: f64 = 2.5;
pub(crate) const CHUNKS_PER_WINDOW: usize = 4;
/// How long a whole window is.
pub const WINDOW_S: f64 = CHUNKS_PER_WINDOW as f64 * CHUNK_S;
/// The seconds from the start of one window to the start of the next.
pub const HOP_S: f64 = 5.0;
/// Less sound than this gets no score, be it a whole take or what one window holds.
pub const SHORTEST_S: f64 = 3.0;

/// A chunk's place in the take, and its encoding unless it was silent.
#[derive(Clone)]
pub(crate) struct Heard {
    pub start_s: f64,
    pub end_s: f64,
    pub encoding: Option<Arc<Encoding>>,
}

/// Hears a take and calls back with the chunks of each window.
pub(crate) struct Windower {
    rate: f64,
    chunker: Chunker,
    /// Cuts the vocal bus at the same places.
    bus: Option<Chunker>,
    ears: Ears,
    recent: VecDeque<Heard>,
    next_window_s: f64,
}

impl Windower {
    pub fn new(pack: Arc<Pack>, rate: u32, has_bus: bool) -> Result<Self> {
        let framing = pack.manifest().framing();
        Ok(Self {
            rate: framing.rate.into(),
            chunker: Chunker::new(rate, framing)?,
            bus: has_bus.then(|| Chunker::new(rate, framing)).transpose()?,
            ears: Ears::new(pack)?,
            recent: VecDeque::new(),
            next_window_s: 0.0,
        })
    }

    pub fn push(
        &mut self,
        frames: &[Frame],
        bus: &[Frame],
        mut on_window: impl FnMut(&[Heard]) -> Result<()>,
    ) -> Result<()> {
        self.chunker.push(frames);
        self.bus.iter_mut().for_each(|chunker| chunker.push(bus));
        while let Some(chunk) = self.chunker.next() {
            let vocals = self.bus.as_mut().and_then(Chunker::next).map(|chunk| chunk.frames);
            let end_s = chunk.end as f64 / self.rate;
            let start_s = (chunk.end - chunk.fresh as u64) as f64 / self.rate;
            if self.recent.len() == CHUNKS_PER_WINDOW {
                self.recent.pop_front();
            }
            self.recent.push_back(Heard {
                start_s,
                end_s,
                encoding: self.ears.encode(&chunk, vocals)?.map(Arc::new),
            });
            if end_s == self.next_window_s + WINDOW_S {
                self.next_window_s += HOP_S;
                on_window(self.recent.make_contiguous())?;
            }
        }
        Ok(())
    }

    /// Ends the take, with a shorter window if it is under 10 s or has a tail of a chunk or more.
    pub fn finish(&mut self, mut on_window: impl FnMut(&[Heard]) -> Result<()>) -> Result<()> {
        let length_s = self.chunker.end() as f64 / self.rate;
        self.bus.as_mut().map(Chunker::end);
        if length_s < SHORTEST_S {
            return Ok(());
        }
        self.push(&[], &[], &mut on_window)?;
        let start_s = self.next_window_s;
        if start_s == 0.0 || length_s >= start_s + (WINDOW_S - HOP_S) + CHUNK_S {
            self.recent.retain(|chunk| chunk.start_s >= start_s);
            on_window(self.recent.make_contiguous())?;
        }
        Ok(())
    }

    /// The newest chunks, at most a window of them.
    pub fn recent(&mut self) -> &[Heard] {
        self.recent.make_contiguous()
    }
}

/// What the scorer is given for one window.
pub struct ScorerInput {
    /// The encoder's output for each chunk in turn, and zeros for those that are silent or absent.
    features: Vec<f32>,
    features_shape: Vec<usize>,
    /// Each chunk's loudness less the window's, in LU.
    level: [f32; CHUNKS_PER_WINDOW],
    /// How much of each chunk is sound in this window, from 0 to 1.
    pub(crate) share: [f32; CHUNKS_PER_WINDOW],
}

impl ScorerInput {
    /// There is none for a window with too little sound to score.
    pub(crate) fn new(chunks: &[Heard]) -> Option<Self> {
        let audible: Vec<_> = (chunks.iter().enumerate())
            .filter_map(|(i, chunk)| {
                Some((i, chunk.end_s - chunk.start_s, chunk.encoding.as_deref()?))
            })
            .collect();
        let seconds: f64 = audible.iter().map(|chunk| chunk.1).sum();
        if seconds < SHORTEST_S {
            return None;
        }
        let energy: f64 =
            audible.iter().map(|(_, s, heard)| s * 10_f64.powf(heard.lufs / 10.0)).sum();
        let window_lufs = 10.0 * (energy / seconds).log10();

        let Encoding { features, features_shape, .. } = audible[0].2;
        let mut input = Self {
            features: vec![0.0; CHUNKS_PER_WINDOW * features.len()],
            features_shape: [&[1, CHUNKS_PER_WINDOW], features_shape.get(1..)?].concat(),
            level: [0.0; _],
            share: [0.0; _],
        };
        for (i, seconds, heard) in audible {
            input.features[i * features.len()..][..features.len()].copy_from_slice(&heard.features);
            input.level[i] = (heard.lufs - window_lufs) as f32;
            input.share[i] = (seconds / CHUNK_S) as f32;
        }
        Some(input)
    }

    /// Each of the scorer's inputs: its name, shape and values.
    pub fn tensors(&self) -> [(&str, &[usize], &[f32]); 3] {
        [
            ("features", &self.features_shape, &self.features),
            ("level", &[1, CHUNKS_PER_WINDOW], &self.level),
            ("share", &[1, CHUNKS_PER_WINDOW], &self.share),
        ]
    }
}

/// The scorer's input for each window of a file that would get a score. Training learns on these.
pub fn scorer_inputs(pack: Arc<Pack>, mut file: Decoder) -> Result<Vec<ScorerInput>> {
    let (mut trim, mut windower) = (Trim::default(), Windower::new(pack, file.rate(), false)?);
    let mut inputs = Vec::new();
    let mut keep = |chunks: &[Heard]| {
        inputs.extend(ScorerInput::new(chunks));
        Ok(())
    };
    while let Some(frames) = file.next_block()? {
        trim.push(frames, &[], |_, take, _| windower.push(take, &[], &mut keep))?;
    }
    windower.finish(keep)?;
    Ok(inputs)
}
