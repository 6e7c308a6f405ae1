//! What the graphs make of each chunk: separating, measuring the stems, and encoding.

use crate::analysis::preparing::Prepared;
use crate::error::Result;
use crate::inference::pack::Pack;
use crate::measure::level::Level;
use crate::measure::side_voice::SideVoice;
use crate::measure::stems::{StemMeter, Stems};
use crate::signal::frame::Frame;

/// What was made of a chunk that was not silent.
pub(crate) struct Encoding {
    pub lufs: f64,
    /// Of the mix, the vocals and the accompaniment. Only the scorer knows what they mean.
    pub features: Vec<f32>,
    pub features_shape: Vec<usize>,
    /// In their place, for an encoder that hears whole windows: [`Prepared::mono`].
    pub mono: Vec<Frame>,
    pub stems: Stems,
    pub tags: Vec<f32>,
}

/// Of each of `chunks`.
pub(crate) fn encode(
    pack: &Pack,
    meter: &StemMeter,
    chunks: &[&Prepared],
) -> Result<Vec<Encoding>> {
    let unmasked = chunks.iter().filter(|chunk| chunk.mask.is_empty());
    let inputs: Vec<_> = unmasked.map(|chunk| chunk.for_the_separator(&chunk.power)).collect();
    let separated = pack.separator.run_each(&inputs)?;

    let (mut separated, mut inputs, mut encodings) = (separated.iter(), Vec::new(), Vec::new());
    for chunk in chunks {
        let mask = match chunk.mask.is_empty().then(|| separated.next()).flatten() {
            Some(outputs) => outputs.values("mask", chunk.mask_len())?,
            None => &chunk.mask,
        };
        let stems = meter.measure(&chunk.power, mask, chunk.gain, chunk.fresh, chunk.source);
        encodings.push(Encoding {
            lufs: chunk.lufs,
            features: Vec::new(),
            features_shape: Vec::new(),
            mono: chunk.mono.clone(),
            stems: Stems { vocal_side: vocal_side(pack, chunk)?, ..stems },
            tags: Vec::new(),
        });
        inputs.extend(pack.manifest().waveform().is_none().then(|| chunk.for_the_encoder(mask)));
    }
    for (encoding, outputs) in encodings.iter_mut().zip(pack.encoder.run_each(&inputs)?) {
        let (shape, features) = outputs.tensor("features")?;
        (encoding.features_shape, encoding.features) = (shape, features.to_vec());
        encoding.tags = outputs.values("tags", pack.manifest().tags.len())?.to_vec();
    }
    Ok(encodings)
}

/// [`Stems::vocal_side`].
fn vocal_side(pack: &Pack, chunk: &Prepared) -> Result<Option<Level<1>>> {
    let voice = SideVoice { framing: pack.manifest().framing(), power: &chunk.power };
    if !voice.is_suspected() {
        return Ok(None);
    }
    if !chunk.mask.is_empty() {
        return Ok(voice.measure(&chunk.mask[chunk.mask.len() / 2..]));
    }
    // The separator listens for a voice in the middle, so it is shown the side there.
    let (both, product) = chunk.power.split_at(chunk.mask_len());
    let (mid, side) = both.split_at(both.len() / 2);
    let outputs = pack.separator.run(&chunk.for_the_separator(&[side, mid, product].concat()))?;
    Ok(voice.measure(outputs.values("mask", both.len())?))
}
