//! Cuts a stream down to its take: from the first non-zero sample to the last.

use crate::error::Result;
use crate::signal::frame::{Frame, valid};

const SILENCE: Frame = [0.0; 2];
const PIECE_FRAMES: usize = 4096;
static QUIET: [Frame; PIECE_FRAMES] = [SILENCE; _];

#[derive(Default)]
pub(crate) struct Trim {
    /// Everything that was pushed.
    pub frames: u64,
    /// Silence before the take, once the take has begun.
    pub lead: Option<u64>,
    /// Frames that held NaN, infinity or the like.
    pub invalid: u64,
    /// Silence since the last sound. It is part of the take only if sound follows.
    pending_silence: u64,
    piece: Vec<Frame>,
    bus_piece: Vec<Frame>,
}

impl Trim {
    pub fn push_silence(&mut self, frames: u64) {
        self.frames += frames;
        self.pending_silence += frames;
    }

    /// Hands `sink` the lead, and the take's frames and those of the `bus` under them, in pieces of
    /// bounded size.
    pub fn push(
        &mut self,
        frames: &[Frame],
        bus: &[Frame],
        mut sink: impl FnMut(u64, &[Frame], &[Frame]) -> Result<()>,
    ) -> Result<()> {
        self.frames += frames.len() as u64;
        for (start, raw) in (0..).step_by(PIECE_FRAMES).zip(frames.chunks(PIECE_FRAMES)) {
            self.piece.clear();
            self.piece.extend(raw.iter().copied().map(valid));
            let pairs = self.piece.iter().zip(raw);
            let is_invalid = |(it, raw): &(&Frame, &Frame)| (it[0] != raw[0]) | (it[1] != raw[1]);
            self.invalid += pairs.filter(is_invalid).count() as u64;
            let is_sound = |frame: &Frame| *frame != SILENCE;
            let Some(last) = self.piece.iter().rposition(is_sound) else {
                self.pending_silence += raw.len() as u64;
                continue;
            };
            let first = self.piece.iter().position(is_sound).unwrap_or(last);
            let after = (raw.len() - 1 - last) as u64;
            let mut silence = std::mem::replace(&mut self.pending_silence, after) + first as u64;
            let lead = *self.lead.get_or_insert_with(|| std::mem::take(&mut silence));
            while silence > 0 {
                let quiet = &QUIET[..silence.min(PIECE_FRAMES as u64) as usize];
                sink(lead, quiet, quiet)?;
                silence -= quiet.len() as u64;
            }

            let (sound, under) = (&self.piece[first..=last], bus.get(start + first..));
            let heard =
                |(mix, bus): (&Frame, &Frame)| if is_sound(mix) { valid(*bus) } else { SILENCE };
            self.bus_piece.clear();
            self.bus_piece.extend(sound.iter().zip(under.unwrap_or_default()).map(heard));
            self.bus_piece.resize(sound.len(), SILENCE);
            sink(lead, sound, &self.bus_piece)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_inner_silence_and_drops_the_padding() {
        let inner = [vec![[0.0, 0.5]], vec![SILENCE; 10_000], vec![[0.25, 0.0]]].concat();
        let padded = [vec![SILENCE; 70], inner.clone(), vec![[f32::NAN, -0.0]; 30]].concat();
        for block in [1, 64, 20_000] {
            let (mut trim, mut take) = (Trim::default(), Vec::new());
            for frames in padded.chunks(block) {
                trim.push(frames, &[], |_, piece, _| {
                    take.extend_from_slice(piece);
                    Ok(())
                })
                .unwrap();
            }
            assert_eq!(take, inner);
            assert_eq!((trim.lead, trim.invalid), (Some(70), 30));
        }
    }
}
