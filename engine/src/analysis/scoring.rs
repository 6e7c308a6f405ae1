//! Runs the scorer on windows.

use crate::analysis::scorer_input::ScorerInput;
use crate::analysis::voice::{self, Voice};
use crate::analysis::windows::EncodedChunk;
use crate::error::{Error, Result};
use crate::inference::pack::Pack;
use crate::inference::pack::manifest::Manifest;
use crate::inference::tensors::Outputs;
use crate::measure::stems::{self, Slice};
use crate::results::measured::is_measured;
use crate::results::report::{Score, Window};
use crate::signal::framing::CHUNKS_PER_WINDOW;

/// A window, and its slices unless it has no score. Times count from the take's start.
pub(crate) struct Verdict {
    pub window: Window,
    pub slices: Vec<Slice>,
}

/// Of each of `windows`, which is its chunks.
pub(crate) fn score(pack: &Pack, windows: &[Vec<EncodedChunk>]) -> Result<Vec<Verdict>> {
    let inputs = windows.iter().map(|chunks| ScorerInput::new(pack, chunks));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    let tensors: Vec<_> = inputs.iter().flatten().map(ScorerInput::tensors).collect();
    let outputs = match &pack.scorer {
        Some(scorer) => scorer.run_each(&tensors)?,
        None if tensors.is_empty() => Vec::new(),
        None => return Err(Error::Model("it has no scorer".into())),
    };
    let (manifest, mut outputs) = (pack.manifest(), outputs.iter());
    let verdict = |(chunks, input): (&Vec<EncodedChunk>, &Option<ScorerInput>)| {
        let mut window = Window {
            start_s: chunks.first().map_or(0.0, |chunk| chunk.start_s),
            end_s: chunks.last().map_or(0.0, |chunk| chunk.end_s),
            scores: manifest.dimensions.iter().map(|d| (d.name.clone(), None)).collect(),
            ..Window::default()
        };
        let voices = match input.as_ref().and_then(|input| Some((input, outputs.next()?))) {
            Some((input, outputs)) => read(manifest, chunks, input, outputs, &mut window)?,
            None => Default::default(),
        };
        Ok(with_slices(window, chunks, voices))
    };
    windows.iter().zip(&inputs).map(verdict).collect()
}

fn with_slices(
    window: Window,
    chunks: &[EncodedChunk],
    voices: [Voice; CHUNKS_PER_WINDOW],
) -> Verdict {
    let slices = chunks.iter().zip(voices).filter_map(|(chunk, voice)| {
        let encoding = chunk.encoding.as_ref().filter(|_| window.is_scored())?;
        Some(Slice {
            start_s: chunk.start_s,
            end_s: chunk.end_s,
            voiced: voice.is_sung,
            voice: voice.frames,
            stems: encoding.stems.clone(),
            tags: encoding.tags.iter().map(|tag| (tag * 255.0).round() as u8).collect(),
        })
    });
    let slices: Vec<_> = slices.collect();
    let (loudness_lufs, vocal_balance_lu) =
        (stems::loudness_lufs(&slices), stems::vocal_balance_lu(&slices));
    Verdict { window: Window { loudness_lufs, vocal_balance_lu, ..window }, slices }
}

/// Gives `window` its scores and faults, and returns the voice in each of its chunks.
fn read(
    manifest: &Manifest,
    chunks: &[EncodedChunk],
    input: &ScorerInput,
    outputs: &Outputs,
    window: &mut Window,
) -> Result<[Voice; CHUNKS_PER_WINDOW]> {
    let voice = outputs.has("voice").then(|| {
        let for_each_chunk = outputs.tensor("voice")?.1.len().div_ceil(CHUNKS_PER_WINDOW).max(1);
        outputs.values("voice", CHUNKS_PER_WINDOW * for_each_chunk)
    });
    let voices = voice::of_chunks(chunks, voice.transpose()?, &input.share);

    let count = manifest.dimensions.len();
    let (low, high) = (outputs.values("low", count)?, outputs.values("high", count)?);
    let alpha = outputs.values("alpha", count)?;
    let [bottom, top] = manifest.scale;
    for (i, dimension) in manifest.dimensions.iter().enumerate() {
        if voices.iter().any(|voice| voice.is_sung) || !dimension.needs_voice {
            let [low, high] = [low[i], high[i]].map(|bound| bottom + bound * (top - bottom));
            // Eq. 10. The clamp only undoes rounding.
            let value = ((1.0 - alpha[i]) * low + alpha[i] * high).max(low).min(high);
            window
                .scores
                .insert(dimension.name.clone(), Some(Score { value, low, high, percentile: None }));
        }
    }

    let strengths = outputs.values("faults", manifest.faults.len())?;
    let margins = manifest.faults.iter().zip(strengths).map(|(f, s)| (f, s - f.threshold));
    let found = margins.filter(|(fault, margin)| *margin >= 0.0 && !is_measured(&fault.kind));
    window.faults = found.map(|(fault, margin)| (fault.kind.clone(), margin)).collect();
    Ok(voices)
}
