//! Everything that is done once for each chunk: normalising, separating, measuring and encoding.

use std::sync::Arc;

use ebur128::{EbuR128, Mode};

use crate::bus::{Bus, Source};
use crate::measure::stems::{StemMeter, Stems};
use crate::signal::chunks::Chunk;
use crate::signal::mid_side;
use crate::signal::stft::Stft;
use crate::windows::CHUNK_S;
use crate::{Frame, Pack, Result};

/// Above 16-bit dither, and far below any mix.
const SILENT_LUFS: f64 = -80.0;
const CHUNK_MS: u32 = (CHUNK_S * 1000.0) as u32;

/// What was made of a chunk that was not silent.
pub(crate) struct Encoding {
    pub lufs: f64,
    /// Of the mix, the vocals and the accompaniment. Only the scorer knows what they mean.
    pub features: Vec<f32>,
    pub features_shape: Vec<usize>,
    pub stems: Stems,
    pub tags: Vec<f32>,
}

/// The separation of a chunk that was not silent.
pub(crate) struct Separation<'a> {
    /// What brought the chunk to the pack's loudness.
    pub gain: f32,
    /// The vocals' share of `[mid, side][frame][bin]`.
    pub mask: &'a [f32],
    source: Source,
    lufs: f64,
}

/// The buffers and meters that hearing a chunk needs.
pub(crate) struct Ears {
    pack: Arc<Pack>,
    loudness: EbuR128,
    stem_meter: StemMeter,
    /// Made when the first chunk of a vocal bus comes.
    bus: Option<Bus>,
    mid_side: Vec<f32>,
    /// Of the last chunk.
    pub stft: Stft,
}

impl Ears {
    pub fn new(pack: Arc<Pack>) -> Result<Self> {
        let framing = pack.manifest().framing();
        let mut loudness = EbuR128::new(2, framing.rate, Mode::M)?;
        loudness.set_max_window(CHUNK_MS)?;
        let (stem_meter, stft) = (StemMeter::new(framing), Stft::new(framing));
        Ok(Self { pack, loudness, stem_meter, bus: None, mid_side: Vec::new(), stft })
    }

    /// Lends the separation of `chunk` to `read`. A silent chunk has none, and runs no model.
    /// Neither does one that `vocals`, the same chunk of the vocal bus, fits.
    pub fn separate<T>(
        &mut self,
        chunk: &[Frame],
        vocals: Option<&[Frame]>,
        read: impl FnOnce(&Self, Separation) -> Result<T>,
    ) -> Result<Option<T>> {
        let framing = self.pack.manifest().framing();
        self.loudness.reset();
        self.loudness.add_frames_f32(chunk[..chunk.len() - framing.margin()].as_flattened())?;
        let lufs = self.loudness.loudness_window(CHUNK_MS)?;
        if lufs < SILENT_LUFS {
            return Ok(None);
        }

        let gain = 10_f64.powf((framing.loudness_lufs - lufs) / 20.0) as f32;
        mid_side(chunk, gain, &mut self.mid_side);
        self.stft.analyse(self.mid_side.split_at(chunk.len()).into());
        let source = vocals.map_or(Source::Estimate, |vocals| {
            let bus = self.bus.get_or_insert_with(|| Bus::new(framing));
            bus.fit(vocals, gain, &self.mid_side, &self.stft)
        });

        let read = |mask: &[f32]| read(self, Separation { gain, mask, source, lufs }).map(Some);
        if let Some(bus) = self.bus.as_ref().filter(|_| source.is_the_bus()) {
            return read(&bus.mask);
        }
        let shape = [1, 3, framing.frames(), framing.bins()];
        self.pack.separator.run(&[("spectrum", &shape, self.stft.power())], |outputs| {
            read(outputs.values("mask", 2 * framing.frames() * framing.bins())?)
        })
    }

    pub fn encode(&mut self, chunk: &Chunk, vocals: Option<&[Frame]>) -> Result<Option<Encoding>> {
        self.separate(chunk.frames, vocals, |ears, Separation { gain, mask, source, lufs }| {
            let (manifest, power) = (ears.pack.manifest(), ears.stft.power());
            let (frames, bins) = (manifest.framing().frames(), manifest.framing().bins());
            let inputs: [(_, &[_], _); 3] = [
                ("spectrum", &[1, 3, frames, bins], power),
                ("mask", &[1, 2, frames, bins], mask),
                ("waveform", &[1, 2, chunk.frames.len()], &ears.mid_side),
            ];
            ears.pack.encoder.run(&inputs, |outputs| {
                let (features_shape, features) = outputs.tensor("features")?;
                Ok(Encoding {
                    lufs,
                    features: features.to_vec(),
                    features_shape,
                    stems: ears.stem_meter.measure(power, mask, gain, chunk.fresh, source),
                    tags: outputs.values("tags", manifest.tags.len())?.to_vec(),
                })
            })
        })
    }
}
