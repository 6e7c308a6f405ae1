//! Everything that is done once for each chunk: normalising, separating and encoding.

use std::sync::Arc;

use ebur128::{EbuR128, Mode};

use crate::signal::stft::Stft;
use crate::windows::CHUNK_S;
use crate::{Frame, Pack, Result};

/// Above 16-bit dither, and far below any mix.
const SILENT_LUFS: f64 = -80.0;
const CHUNK_MS: u32 = (CHUNK_S * 1000.0) as u32;

/// What the encoder made of a chunk that was not silent.
pub(crate) struct Encoding {
    pub lufs: f64,
    /// Of the mix, the vocals and the accompaniment. Only the scorer knows what they mean.
    pub features: Vec<f32>,
    pub features_shape: Vec<usize>,
    /// The share of the mix's K-weighted power in the vocals, and in the accompaniment.
    pub stem_shares: [f32; 2],
    pub tags: Vec<f32>,
}

/// The separator's result for a chunk that was not silent.
pub(crate) struct Separation<'a> {
    /// What brought the chunk to the pack's loudness.
    pub gain: f32,
    /// The vocals' share of `[mid, side][frame][bin]`.
    pub mask: &'a [f32],
    pub stft: &'a Stft,
    lufs: f64,
    mid_side: &'a [f32],
}

/// The buffers and meters that hearing a chunk needs. It keeps nothing from chunk to chunk.
pub(crate) struct Ears {
    pack: Arc<Pack>,
    loudness: EbuR128,
    stft: Stft,
    mid_side: Vec<f32>,
}

impl Ears {
    pub fn new(pack: Arc<Pack>) -> Result<Self> {
        let framing = pack.manifest().framing();
        let mut loudness = EbuR128::new(2, framing.rate, Mode::M)?;
        loudness.set_max_window(CHUNK_MS)?;
        Ok(Self { pack, loudness, stft: Stft::new(framing), mid_side: Vec::new() })
    }

    /// Lends the separation of `chunk` to `read`. A silent chunk has none, and runs no model.
    pub fn separate<T>(
        &mut self,
        chunk: &[Frame],
        read: impl FnOnce(&Pack, Separation) -> Result<T>,
    ) -> Result<Option<T>> {
        let framing = self.pack.manifest().framing();
        self.loudness.reset();
        self.loudness.add_frames_f32(chunk[..chunk.len() - framing.margin()].as_flattened())?;
        let lufs = self.loudness.loudness_window(CHUNK_MS)?;
        if lufs < SILENT_LUFS {
            return Ok(None);
        }

        let gain = 10_f64.powf((framing.loudness_lufs - lufs) / 20.0) as f32;
        self.mid_side.clear();
        for sign in [1.0, -1.0] {
            self.mid_side.extend(chunk.iter().map(|[l, r]| (l + sign * r) * (gain / 2.0)));
        }
        self.stft.analyse(self.mid_side.split_at(chunk.len()).into());

        let Self { pack, stft, mid_side, .. } = &*self;
        let shape = [1, 3, framing.frames(), framing.bins()];
        pack.separator.run(&[("spectrum", &shape, stft.power())], |outputs| {
            let mask = outputs.values("mask", 2 * framing.frames() * framing.bins())?;
            read(pack, Separation { gain, mask, stft, lufs, mid_side }).map(Some)
        })
    }

    pub fn encode(&mut self, chunk: &[Frame]) -> Result<Option<Encoding>> {
        self.separate(chunk, |pack, Separation { mask, stft, lufs, mid_side, .. }| {
            let framing = pack.manifest().framing();
            let (frames, bins) = (framing.frames(), framing.bins());
            let inputs: [(_, &[_], _); 3] = [
                ("spectrum", &[1, 3, frames, bins], stft.power()),
                ("mask", &[1, 2, frames, bins], mask),
                ("waveform", &[1, 2, chunk.len()], mid_side),
            ];
            pack.encoder.run(&inputs, |outputs| {
                let (features_shape, features) = outputs.tensor("features")?;
                let shares = outputs.values("stem_shares", 2)?;
                Ok(Encoding {
                    lufs,
                    features: features.to_vec(),
                    features_shape,
                    stem_shares: [shares[0], shares[1]],
                    tags: outputs.values("tags", pack.manifest().tags.len())?.to_vec(),
                })
            })
        })
    }
}
