//! What is done for each chunk before a graph hears it: normalising, the spectrum, and any mask that
//! needs no separator.

use ebur128::{EbuR128, Mode};

use crate::analysis::vocal_bus::BusFitter;
use crate::error::Result;
use crate::inference::tensors::Input;
use crate::measure::level::power;
use crate::measure::stems::MaskSource;
use crate::signal::chunks::AlignedChunks;
use crate::signal::frame::Frame;
use crate::signal::framing::{CHUNK_S, Framing};
use crate::signal::spectrum::Spectrum;

/// Above 16-bit dither, and far below any mix.
const SILENT_LUFS: f64 = -80.0;
const CHUNK_MS: u32 = (CHUNK_S * 1000.0) as u32;

/// A chunk that is not silent, at the pack's loudness. Its buffers are large, and serve again.
pub(crate) struct Prepared {
    /// Its own loudness, and the gain that it has been through.
    pub lufs: f64,
    pub gain: f32,
    /// How many of its span's samples are new.
    pub fresh: usize,
    /// [`Spectrum::power`] and [`Spectrum::mid_side`].
    pub power: Vec<f32>,
    pub waveform: Vec<f32>,
    /// The vocals' share of `[mid, side][frame][bin]`. Empty where the separator must find that.
    pub mask: Vec<f32>,
    pub source: MaskSource,
    /// [`AlignedChunks::mono`].
    pub mono: Vec<Frame>,
    /// Of `power`, `mask` and `waveform`, as the graphs take them.
    shapes: ([usize; 4], [usize; 4], [usize; 3]),
}

impl Prepared {
    pub fn new(framing: Framing) -> Self {
        let (frames, bins) = (framing.frames(), framing.bins());
        let samples = framing.span() + 2 * framing.margin();
        let (power, waveform, mask, mono) = Default::default();
        let shapes = ([1, 3, frames, bins], [1, 2, frames, bins], [1, 2, samples]);
        let source = MaskSource::Estimate;
        Self { lufs: 0.0, gain: 1.0, fresh: 0, power, waveform, mask, source, mono, shapes }
    }

    /// How many values a mask has.
    pub fn mask_len(&self) -> usize {
        self.shapes.1.iter().product()
    }

    /// What a separator takes. `power` is laid out as its own is.
    pub fn for_the_separator<'a>(&'a self, power: &'a [f32]) -> [Input<'a>; 1] {
        [("spectrum", &self.shapes.0, power)]
    }

    pub fn for_the_encoder<'a>(&'a self, mask: &'a [f32]) -> [Input<'a>; 3] {
        let (spectrum, of_mask, waveform) = &self.shapes;
        [
            ("spectrum", spectrum, &self.power),
            ("mask", of_mask, mask),
            ("waveform", waveform, &self.waveform),
        ]
    }
}

pub(crate) struct Preparer {
    framing: Framing,
    loudness: EbuR128,
    /// Of the last chunk.
    pub mix: Spectrum,
    /// Each is made when the first chunk of its stream comes.
    bus: Option<BusFitter>,
    vocals: Option<Spectrum>,
}

impl Preparer {
    pub fn new(framing: Framing) -> Result<Self> {
        let mut loudness = EbuR128::new(2, framing.rate, Mode::M)?;
        loudness.set_max_window(CHUNK_MS)?;
        Ok(Self { framing, loudness, mix: Spectrum::new(framing), bus: None, vocals: None })
    }

    /// Fills in the level and the power of `chunk`. Returns whether it has any sound.
    pub fn prepare_mix(&mut self, chunk: &[Frame], into: &mut Prepared) -> Result<bool> {
        self.loudness.reset();
        self.loudness
            .add_frames_f32(chunk[..chunk.len() - self.framing.margin()].as_flattened())?;
        into.lufs = self.loudness.loudness_window(CHUNK_MS)?;
        if into.lufs < SILENT_LUFS {
            return Ok(false);
        }
        into.gain = power(self.framing.loudness_lufs - into.lufs).sqrt() as f32;
        self.mix.load(chunk, into.gain);
        self.mix.analyse();
        self.mix.power(&mut into.power);
        Ok(true)
    }

    /// The same, and all the rest.
    pub fn prepare(&mut self, chunks: &AlignedChunks, into: &mut Prepared) -> Result<bool> {
        if !self.prepare_mix(chunks.mix.frames, into)? {
            return Ok(false);
        }
        let has_a_stem = chunks.bus.or(chunks.vocals).is_some();
        into.mask.resize(if has_a_stem { into.mask_len() } else { 0 }, 0.0);
        into.source = chunks.bus.map_or(MaskSource::Estimate, |chunk| {
            let bus = self.bus.get_or_insert_with(|| BusFitter::new(self.framing));
            bus.fit(chunk, into.gain, &self.mix, &mut into.mask)
        });
        match chunks.vocals {
            _ if into.source.is_the_bus() => {}
            Some(chunk) => {
                let vocals = self.vocals.get_or_insert_with(|| Spectrum::new(self.framing));
                vocals.load(chunk, into.gain);
                vocals.analyse();
                self.mix.share_of(vocals.cells().iter().copied(), &mut into.mask);
            }
            None => into.mask.clear(),
        }
        std::mem::swap(&mut into.waveform, &mut self.mix.mid_side);
        (into.fresh, into.mono) = (chunks.mix.fresh, chunks.mono.unwrap_or_default().to_vec());
        Ok(true)
    }
}
