//! The vocal's and the backing's loudness and spectrum in each chunk, from the mix and a mask.

use std::f64::consts::TAU;
use std::ops::Range;

use realfft::num_complex::Complex64;
use serde::{Deserialize, Serialize};

use crate::measure::bands::{BANDS, band_edges_hz, sum_between};
use crate::measure::level::{Level, decibels, gated, lufs, mean, measured};
use crate::measure::notes::Notes;
use crate::measure::onsets;
use crate::measure::spans::centred_in;
use crate::signal::framing::Framing;

/// A voice's probability has so few steps that a long project stays small.
pub(crate) const SURELY_SUNG: u8 = 7;

const BLOCK_S: f64 = 0.4;
/// Further under the backing than this, a vocal bus has only the tail of its reverb.
const AUDIBLE_LU: f64 = -25.0;
const GATE_LU: f64 = 10.0;
/// BS.1770's two filters at 48 kHz: the numerator and the denominator of each.
const K_FILTERS: [[[f64; 3]; 2]; 2] = [
    [
        [1.535_124_859_586_97, -2.691_696_189_406_38, 1.198_392_810_852_85],
        [1.0, -1.690_659_293_182_41, 0.732_480_774_215_85],
    ],
    [[1.0, -2.0, 1.0], [1.0, -1.990_047_454_833_98, 0.990_072_250_366_21]],
];

/// Where a chunk's mask came from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum MaskSource {
    /// The separator, because there is no bus.
    Estimate,
    /// The bus, which the mix has this much later and louder.
    Bus { delay_ms: f32, gain_db: f32 },
    /// Nowhere: the bus has fitted before, and now nobody sings.
    Resting,
    /// The separator, because the bus is silent and has not been seen to fit.
    Silent,
    /// The separator, because the bus was the same as the mix.
    WholeMix,
    /// The separator, because the bus could not be found in the mix.
    PoorFit,
}

impl MaskSource {
    pub fn is_the_bus(self) -> bool {
        matches!(self, Self::Bus { .. } | Self::Resting)
    }
}

/// What is kept of a chunk that was scored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slice {
    pub start_s: f64,
    pub end_s: f64,
    pub voiced: bool,
    /// How likely a voice is in each of its frames, up to [`SURELY_SUNG`]. Empty unless the scorer
    /// has frames and heard a voice in the window.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub voice: Vec<u8>,
    pub stems: Stems,
    /// Each tag's probability, in 255ths.
    pub tags: Vec<u8>,
}

/// Each pair is the vocal and the backing, at the level that the mix really has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stems {
    pub source: MaskSource,
    /// The K-weighted power of each block.
    pub blocks: Vec<[Level; 2]>,
    pub bands: [[Level<2>; BANDS]; 2],
    /// Where a voice was heard in the side, its power there over its power in the mid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vocal_side: Option<Level<1>>,
    /// Of each block. A song saves them apart from its slices.
    #[serde(skip)]
    pub notes: Vec<Notes>,
    /// How many attacks the backing has. Version 0.1.0 did not count them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub onsets: Option<u8>,
}

impl Stems {
    /// Whether a real vocal bus shows that someone sings, however deep in the mix.
    pub fn has_vocal_on_the_bus(&self) -> bool {
        self.source.is_the_bus() && self.balance_lu() > AUDIBLE_LU
    }

    /// The vocal's loudness less the backing's, with no gate.
    pub fn balance_lu(&self) -> f64 {
        let [vocal, backing] =
            [0, 1].map(|stem| mean(self.blocks.iter().map(|block| block[stem].power())));
        decibels(vocal / backing)
    }
}

impl Slice {
    pub fn span(&self) -> Range<f64> {
        self.start_s..self.end_s
    }

    pub fn seconds(&self) -> f64 {
        self.end_s - self.start_s
    }

    /// The part of it that is in `span`, unless that is less than half a block.
    pub fn part(&self, span: Range<f64>) -> Option<Self> {
        let (start_s, end_s) = (self.start_s.max(span.start), self.end_s.min(span.end));
        let among = |count: usize| {
            let at = |s: f64| ((s - self.start_s) / self.seconds() * count as f64).round() as usize;
            at(start_s)..at(end_s)
        };
        let blocks = self.stems.blocks.get(among(self.stems.blocks.len()));
        let stems = Stems {
            blocks: blocks.filter(|b| !b.is_empty())?.to_vec(),
            notes: self.stems.notes.get(among(self.stems.notes.len())).unwrap_or_default().to_vec(),
            onsets: self.stems.onsets.map(|onsets| among(onsets.into()).len() as u8),
            ..self.stems.clone()
        };
        let voice = self.voice.get(among(self.voice.len())).unwrap_or_default().to_vec();
        Some(Self { start_s, end_s, voice, stems, ..self.clone() })
    }

    /// Where each block is, and the mix's loudness there in LUFS.
    pub fn blocks(&self) -> impl Iterator<Item = (Range<f64>, f64)> {
        let heard = |[vocal, backing]: &[Level; 2]| lufs(vocal.power() + backing.power());
        self.divided(self.stems.blocks.len()).zip(self.stems.blocks.iter().map(heard))
    }

    /// Where someone sings in it.
    pub fn sung(&self) -> impl Iterator<Item = Range<f64>> {
        let is_sung =
            |i| self.voice.get(i).map_or(self.voiced, |&likely: &u8| likely > SURELY_SUNG / 2);
        let frames = self.divided(self.voice.len().max(1)).enumerate();
        frames.filter(move |(i, _)| is_sung(*i)).map(|(_, frame)| frame)
    }

    /// Takes in what the chunk's other window heard. A voice in either counts.
    pub fn add_voice_of(&mut self, other: Self) {
        self.voiced |= other.voiced;
        if self.voice.is_empty() {
            self.voice = other.voice;
        } else {
            self.voice.iter_mut().zip(other.voice).for_each(|(own, it)| *own = own.midpoint(it));
        }
    }

    fn divided(&self, parts: usize) -> impl Iterator<Item = Range<f64>> {
        let at = move |part: usize| self.start_s + self.seconds() * (part as f64 / parts as f64);
        (0..parts).map(move |part| at(part)..at(part + 1))
    }

    pub fn centre_s(&self) -> f64 {
        (self.start_s + self.end_s) / 2.0
    }
}

/// The slices whose centres are in `span`. They are in order of time.
pub(crate) fn within<'a>(slices: &'a [Slice], span: &Range<f64>) -> &'a [Slice] {
    centred_in(slices, span, Slice::centre_s)
}

/// The vocal's gated loudness while it sings, less the backing's over all of `slices`.
pub(crate) fn vocal_balance_lu(slices: &[Slice]) -> Option<f32> {
    let loudness = |stem: usize, is_counted: fn(&&Slice) -> bool| {
        let blocks = slices.iter().filter(is_counted).flat_map(|slice| &slice.stems.blocks);
        mean(gated(blocks.map(|block| block[stem].power()).collect(), GATE_LU))
    };
    measured(decibels(loudness(0, |slice| slice.voiced) / loudness(1, |_| true)))
}

/// The mix's loudness, with no gate.
pub(crate) fn loudness_lufs(slices: &[Slice]) -> Option<f32> {
    let blocks = slices.iter().flat_map(|slice| &slice.stems.blocks);
    measured(lufs(mean(blocks.map(|[vocal, backing]| vocal.power() + backing.power()))))
}

pub(crate) struct StemMeter {
    framing: Framing,
    /// A gain in power for each bin.
    k_weighting: Vec<f32>,
}

impl StemMeter {
    pub fn new(framing: Framing) -> Self {
        let gain = |bin: usize| {
            let hertz = (bin as f64 * framing.bin_hz()).min(24_000.0);
            let z = Complex64::cis(-TAU * hertz / 48_000.0);
            let at = |[a, b, c]: [f64; 3]| (a + z * b + z * z * c).norm_sqr();
            K_FILTERS.iter().map(|&[above, below]| at(above) / at(below)).product::<f64>() as f32
        };
        Self { framing, k_weighting: (0..framing.bins()).map(gain).collect() }
    }

    /// Measures the last `fresh` samples of a chunk's span, which `gain` was applied to.
    ///
    /// The mask is the vocal's expected share of each cell, so it is not squared: that would give
    /// only the power of the part that can be told apart, which is far less in a dense mix.
    pub fn measure(
        &self,
        power: &[f32],
        mask: &[f32],
        gain: f32,
        fresh: usize,
        source: MaskSource,
    ) -> Stems {
        let Framing { rate, fft_size, hop, span_frames, context_frames, .. } = self.framing;
        let (bins, frames) = (self.framing.bins(), fresh.div_ceil(hop));
        let first = context_frames + span_frames - frames;
        let count = ((fresh as f64 / f64::from(rate) / BLOCK_S).round() as usize).max(1);
        // Parseval's theorem under a Hann window, and from mid and side to left and right.
        let scale = 32.0 / 3.0 / (fft_size as f64 * f64::from(gain)).powi(2);

        let (mut blocks, mut totals) = (Vec::new(), [vec![0.0; bins], vec![0.0; bins]]);
        let (mut notes, bin_hz) = (Vec::new(), self.framing.bin_hz());
        for block in 0..count {
            let block = first + block * frames / count..first + (block + 1) * frames / count;
            let mut sums = [vec![0.0_f32; bins], vec![0.0; bins]];
            for row in block.clone().flat_map(|frame| [frame, frame + self.framing.frames()]) {
                let [vocal, backing] = &mut sums;
                let cells = power[row * bins..].iter().zip(&mask[row * bins..]);
                for ((vocal, backing), (power, mask)) in vocal.iter_mut().zip(backing).zip(cells) {
                    *vocal += power * mask;
                    *backing += power * (1.0 - mask);
                }
            }
            blocks.push(sums.each_ref().map(|sums| {
                let weighted: f32 = sums.iter().zip(&self.k_weighting).map(|(p, k)| p * k).sum();
                Level::of(f64::from(weighted) * scale / block.len() as f64)
            }));
            notes.push(Notes::of(&sums, bin_hz));
            for (totals, sums) in totals.iter_mut().zip(sums) {
                totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
        }
        let bands = totals.map(|totals| {
            let sum = |band| sum_between(&totals, bin_hz, band_edges_hz(band));
            std::array::from_fn(|band| Level::of(sum(band) * scale / frames as f64))
        });
        let onsets = Some(onsets::count(self.framing, power, mask, first..first + frames));
        Stems { source, blocks, bands, vocal_side: None, notes, onsets }
    }
}
