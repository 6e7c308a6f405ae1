//! Audio files as blocks of stereo frames. Symphonia reads the containers: [`input`], [`wave`],
//! [`caf`] and [`mp4`] show it each file in a way that it accepts, and [`codec`] adds what it lacks.

mod caf;
mod codec;
mod cues;
pub(crate) mod downmix;
mod failure;
pub(crate) mod folders;
mod input;
mod mp4;
pub(crate) mod paths;
mod track;
mod view;
mod wave;

use std::ops::ControlFlow;
use std::path::Path;

use crate::decode::downmix::Speaker;
use crate::decode::failure::{decoding, malformed};
use crate::decode::track::Track;
use crate::error::{Error, LONGEST_HOURS, Limit, MOST_CHANNELS, RATES_HZ, Result};
use crate::signal::frame::Frame;

/// Reads a file's audio. The format is told from the contents, never from the name.
pub struct Decoder {
    track: Track,
    speakers: Vec<Speaker>,
    most_channels: usize,
    samples: Vec<f32>,
    block: Vec<Frame>,
    frames_read: usize,
}

impl Decoder {
    /// Opens `path`, which may be a pipe, and decodes its first packet.
    pub fn open(path: &Path) -> Result<Self> {
        match decoding(|| Self::of(Track::open(path, true)?)) {
            // A reader that can seek looks for the end of the audio, which may have been cut off.
            Err(cause @ (Error::Malformed(_) | Error::Unsupported(_))) if path.is_file() => {
                decoding(|| Self::of(Track::open(path, false)?)).map_err(|_| cause)
            }
            decoder => decoder,
        }
    }

    fn of(track: Track) -> Result<Self> {
        let (speakers, samples, block) = Default::default();
        let mut file = Self { track, speakers, most_channels: 0, samples, block, frames_read: 0 };
        file.advance()?.ok_or_else(|| malformed("it has no samples"))?;
        RATES_HZ.contains(&file.rate()).then_some(()).ok_or(Limit::SampleRate(file.rate()))?;
        check_length(file.track.stated_s).map(|()| file)
    }

    /// In Hz.
    pub fn rate(&self) -> u32 {
        self.track.rate
    }

    /// How many the last block had in the file. The blocks are stereo whatever this is.
    pub fn channels(&self) -> usize {
        self.speakers.len()
    }

    /// Where each channel of [`Self::samples`] belongs. Files that were joined can change this.
    pub fn speakers(&self) -> &[Speaker] {
        &self.speakers
    }

    /// The last block in the file's own channels, interleaved.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// The codec's name, and the bit depth unless it is lossy.
    pub fn encoding(&self) -> (&'static str, Option<u32>) {
        codec::encoding(&self.track.parameters)
    }

    /// How much has been read, from 0 to 1, unless this is a pipe that states no length.
    pub fn progress(&self) -> Option<f64> {
        let Track { stated_s, facts, .. } = &self.track;
        let of_bytes = || Some(facts.position() as f64 / facts.bytes? as f64);
        Some(if *stated_s > 0.0 { self.read_s() / stated_s } else { of_bytes()? }.min(1.0))
    }

    /// The next few milliseconds, or none at the end.
    pub fn next_block(&mut self) -> Result<Option<&[Frame]>> {
        if self.frames_read > 0 && decoding(|| self.advance())?.is_none() {
            return Ok(None);
        }
        downmix::to_stereo(&self.samples, &self.speakers, &mut self.block);
        self.frames_read += self.block.len();
        check_length(self.read_s()).map(|()| Some(&self.block[..]))
    }

    /// Hands every block to `consume`. `follow` is shown the file after each, and can stop the work.
    pub fn read_all(
        &mut self,
        mut consume: impl FnMut(&[Frame]) -> Result<()>,
        mut follow: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<()> {
        while let Some(frames) = self.next_block()? {
            consume(frames)?;
            follow(self).continue_value().ok_or(Error::Cancelled)?;
        }
        Ok(())
    }

    /// Whether audio was lost, once the file has been read to its end.
    pub fn is_incomplete(&self) -> bool {
        self.loss().is_some()
    }

    /// A sentence on that.
    pub fn loss(&self) -> Option<String> {
        let Track { stated_s, slack_s, facts, holes, .. } = &self.track;
        let (read_s, missing_s) = (self.read_s(), stated_s - self.read_s());
        Some(match (holes, missing_s > *slack_s, facts.is_cut) {
            (0, false, false) => return None,
            (0, false, true) => format!("The file is cut short, after {read_s:.1} s."),
            (0, true, _) => format!("The file ends {missing_s:.1} s before its header says."),
            (_, true, _) => format!("The file is damaged, and {missing_s:.1} s were left out."),
            _ => "The file is damaged, and what could not be decoded was left out.".into(),
        })
    }

    /// Sentences on anything unusual, once the file has been read to its end.
    pub fn warnings(&self) -> Vec<String> {
        let (count, [heard, all]) = (self.most_channels, self.track.facts.tracks);
        let mixed = (count > 2).then(|| format!("The {count} channels were mixed down to stereo."));
        let left = (all > 1).then(|| format!("Only audio track {heard} of {all} was heard."));
        [mixed, left, self.loss()].into_iter().flatten().collect()
    }

    /// Each cue marker's time and its name, in order, once the file has been read to its end.
    pub(crate) fn markers(&self) -> Vec<(f64, String)> {
        let markers = self.track.facts.cues.lock().markers().into_iter();
        markers.map(|(frame, name)| (f64::from(frame) / f64::from(self.rate()), name)).collect()
    }

    pub(crate) fn read_s(&self) -> f64 {
        self.frames_read as f64 / f64::from(self.rate())
    }

    fn advance(&mut self) -> Result<Option<()>> {
        let Some(channels) = self.track.decode(&mut self.samples)? else { return Ok(None) };
        let count = channels.count();
        (count <= MOST_CHANNELS).then_some(()).ok_or(Limit::Channels(count))?;
        if count != self.channels() {
            self.speakers = downmix::speakers(&channels, &self.track.facts.speakers);
            self.most_channels = self.most_channels.max(count);
        }
        Ok(Some(()))
    }
}

fn check_length(seconds: f64) -> Result<()> {
    if seconds > (LONGEST_HOURS * 3600) as f64 { Err(Limit::Length.into()) } else { Ok(()) }
}
