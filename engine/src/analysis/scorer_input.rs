//! What the scorer is given for a window, in use and in training alike.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use crate::analysis::cutting::{Batch, Cutter};
use crate::analysis::encoding::Encoding;
use crate::analysis::windows::{EncodedChunk, Windower};
use crate::decode::Decoder;
use crate::error::{Result, guarded};
use crate::inference::pack::Pack;
use crate::inference::pack::manifest::Waveform;
use crate::measure::level::{decibels, power};
use crate::signal::frame::Frame;
use crate::signal::framing::{CHUNK_S, CHUNKS_PER_WINDOW, QUIET_LU, SHORTEST_S, WINDOW_S};
use crate::signal::trim::Trim;

/// A chunk that is not silent: its place in the window, its seconds and its encoding.
type Audible<'a> = (usize, f64, &'a Encoding);
/// A shape, and its values.
type Features = (Vec<usize>, Vec<f32>);

/// What the scorer is given for one window.
pub struct ScorerInput {
    /// The encoder's output: for the whole window, or for each chunk in turn with zeros for those
    /// that are silent or absent.
    features: Vec<f32>,
    features_shape: Vec<usize>,
    /// Each chunk's loudness less the window's, in LU. There is none with a whole window's features.
    level: Option<[f32; CHUNKS_PER_WINDOW]>,
    /// How much of each chunk is sound in this window, from 0 to 1.
    pub(crate) share: [f32; CHUNKS_PER_WINDOW],
}

impl ScorerInput {
    /// There is none for a window with too little sound to score. An encoder of waveforms runs here.
    pub(crate) fn new(pack: &Pack, chunks: &[EncodedChunk]) -> Result<Option<Self>> {
        let mut audible: Vec<Audible> = (chunks.iter().enumerate())
            .filter_map(|(i, chunk)| {
                Some((i, chunk.end_s - chunk.start_s, chunk.encoding.as_deref()?))
            })
            .collect();
        let loudest = audible.iter().map(|chunk| chunk.2.lufs).fold(f64::MIN, f64::max);
        audible.retain(|chunk| chunk.2.lufs > loudest - QUIET_LU);
        let seconds: f64 = audible.iter().map(|chunk| chunk.1).sum();
        if seconds < SHORTEST_S {
            return Ok(None);
        }
        let energy: f64 = audible.iter().map(|(_, s, encoding)| s * power(encoding.lufs)).sum();
        let window_lufs = decibels(energy / seconds);

        let (mut level, mut share) = ([0.0; _], [0.0; _]);
        for &(i, seconds, encoding) in &audible {
            level[i] = (encoding.lufs - window_lufs) as f32;
            share[i] = (seconds / CHUNK_S) as f32;
        }
        let ((features_shape, features), level) = match pack.manifest().waveform() {
            None => (side_by_side(&audible), Some(level)),
            Some(waveform) => (encode_whole(pack, waveform, &audible, window_lufs)?, None),
        };
        Ok(Some(Self { features, features_shape, level, share }))
    }

    /// Each of the scorer's inputs: its name, shape and values.
    pub fn tensors(&self) -> Vec<(&str, &[usize], &[f32])> {
        let mut tensors = vec![("features", &self.features_shape[..], &self.features[..])];
        if let Some(level) = &self.level {
            tensors.push(("level", &[1, CHUNKS_PER_WINDOW], level));
            tensors.push(("share", &[1, CHUNKS_PER_WINDOW], &self.share));
        }
        tensors
    }
}

/// The chunks' own features, each in its place.
fn side_by_side(audible: &[Audible]) -> Features {
    let Encoding { features, features_shape, .. } = audible[0].2;
    let mut all = vec![0.0; CHUNKS_PER_WINDOW * features.len()];
    for (i, _, encoding) in audible {
        all[i * features.len()..][..features.len()].copy_from_slice(&encoding.features);
    }
    ([&[1, CHUNKS_PER_WINDOW], features_shape.get(1..).unwrap_or_default()].concat(), all)
}

/// Runs an encoder of waveforms on the chunks' audio, whose loudness is `lufs`.
fn encode_whole(pack: &Pack, takes: Waveform, audible: &[Audible], lufs: f64) -> Result<Features> {
    let samples = (WINDOW_S * f64::from(takes.rate)) as usize;
    let gain = power(takes.loudness_lufs - lufs).sqrt() as f32;
    // Padding would be heard as part of the song, so a short window is repeated, as a loop is.
    let mono = audible.iter().flat_map(|chunk| &chunk.2.mono).cycle().take(samples);
    let stems = mono.map(|[mix, vocals]| [*mix, *vocals, mix - vocals]);
    let waveform: Vec<_> =
        (0..3).flat_map(|stem| stems.clone().map(move |stems| stems[stem] * gain)).collect();
    let outputs = pack.encoder.run(&[("waveform", &[3, samples], &waveform)])?;
    let (shape, features) = outputs.tensor("features")?;
    Ok((shape, features.to_vec()))
}

/// The scorer's input for each window of a file that would get a score. Training learns on these.
/// `follow` is shown the file as it is read, and can stop the work.
pub fn scorer_inputs(
    pack: &Arc<Pack>,
    path: &Path,
    follow: impl FnMut(&Decoder) -> ControlFlow<()>,
) -> Result<Vec<ScorerInput>> {
    guarded(|| {
        let mut file = Decoder::open(path)?;
        let (mut cutter, mut windower) =
            (Cutter::new(pack, file.rate(), false)?, Windower::new(pack.clone()));
        let (mut trim, mut inputs) = (Trim::default(), Vec::new());
        let mut keep = |batch: &mut Batch| {
            for chunks in windower.hear(batch)? {
                inputs.extend(ScorerInput::new(pack, &chunks)?);
            }
            Ok(())
        };
        let size = || pack.batch().unwrap_or(1);
        let mut push = |_, take: &[Frame], _: &[Frame]| cutter.push(take, &[], size(), &mut keep);
        file.read_all(|frames| trim.push(frames, &[], &mut push), follow)?;
        cutter.finish(size(), keep)?;
        Ok(inputs)
    })
}
