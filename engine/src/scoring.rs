//! Runs the scorer on one window.

use crate::windows::{CHUNKS_PER_WINDOW, Heard, ScorerInput};
use crate::{Error, Pack, Result, Score, Window};

/// A chunk has a voice from this probability up. A synth lead can reach a half.
const VOICE_THRESHOLD: f32 = 0.65;
/// A window has a voice if this much of its sound has. One chunk alone is too often a violin.
const VOICED_SHARE: f32 = 0.45;

pub(crate) struct Verdict {
    pub window: Window,
    /// For each of the window's chunks.
    pub voiced: [bool; CHUNKS_PER_WINDOW],
}

/// The window's times count from the take's start.
pub(crate) fn score(pack: &Pack, chunks: &[Heard]) -> Result<Verdict> {
    let manifest = pack.manifest();
    let mut voiced = [false; CHUNKS_PER_WINDOW];
    let mut window = Window {
        start_s: chunks.first().map_or(0.0, |chunk| chunk.start_s),
        end_s: chunks.last().map_or(0.0, |chunk| chunk.end_s),
        scores: manifest.dimensions.iter().map(|d| (d.name.clone(), None)).collect(),
        ..Window::default()
    };
    let Some(input) = ScorerInput::new(chunks) else {
        return Ok(Verdict { window, voiced });
    };

    let scorer = pack.scorer.as_ref().ok_or_else(|| Error::Model("it has no scorer".into()))?;
    scorer.run(&input.tensors(), |outputs| {
        let voice = outputs.values("voice", CHUNKS_PER_WINDOW)?;
        let sung: [_; CHUNKS_PER_WINDOW] = std::array::from_fn(|i| {
            let heard = chunks.get(i).and_then(|chunk| chunk.encoding.as_ref());
            heard.is_some_and(|heard| {
                voice[i] > VOICE_THRESHOLD || heard.stems.has_vocal_on_the_bus()
            })
        });
        let sung_share: f32 = input.share.iter().zip(sung).filter(|c| c.1).map(|c| c.0).sum();
        // Singing goes on from one chunk into the next. A sampled shout or a synth stab does not.
        let goes_on = chunks.len() <= 2 || sung.windows(2).any(|pair| pair == [true; 2]);
        let has_voice = goes_on && sung_share >= VOICED_SHARE * input.share.iter().sum::<f32>();
        if has_voice {
            voiced = sung;
        }

        let count = manifest.dimensions.len();
        let (low, high) = (outputs.values("low", count)?, outputs.values("high", count)?);
        let alpha = outputs.values("alpha", count)?;
        let [bottom, top] = manifest.scale;
        for (i, dimension) in manifest.dimensions.iter().enumerate() {
            if has_voice || !dimension.needs_voice {
                let [low, high] = [low[i], high[i]].map(|bound| bottom + bound * (top - bottom));
                // Eq. 10. The clamp only undoes rounding.
                let value = ((1.0 - alpha[i]) * low + alpha[i] * high).max(low).min(high);
                window.scores.insert(dimension.name.clone(), Some(Score { value, low, high }));
            }
        }

        let strengths = outputs.values("faults", manifest.faults.len())?;
        let margins = manifest.faults.iter().zip(strengths).map(|(f, s)| (f, s - f.threshold));
        let found = margins.filter(|(_, margin)| *margin >= 0.0);
        window.faults = found.map(|(fault, margin)| (fault.kind.clone(), margin)).collect();
        Ok(Verdict { window, voiced })
    })
}
