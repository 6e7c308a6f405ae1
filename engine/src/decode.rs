//! Audio files as blocks of stereo frames.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use symphonia::core::audio::{AudioSpec, Channels, Position};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Symphonia;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use crate::{Error, Frame, Result};

/// Headers of compressed files may be this far out without anything being lost.
const LENGTH_TOLERANCE_S: f64 = 0.25;

/// Reads a file's audio. The format is told from the contents, never from the name.
pub struct Decoder {
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    stated_frames: Option<u64>,
    /// Of the first packet: some headers leave it out, or have it wrong.
    spec: AudioSpec,
    /// Each channel's gain into left and right.
    downmix: Vec<Frame>,
    /// Interleaved, and not yet returned.
    samples: Vec<f32>,
    block: Vec<Frame>,
    frames_read: u64,
    damaged_packets: u64,
}

impl Decoder {
    /// Opens `path` and decodes its first packet.
    pub fn open(path: &Path) -> Result<Self> {
        let undecodable = |cause: &str| Error::Undecodable(cause.into());
        let file = File::open(path)?;
        if file.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
            return Err(undecodable("it is empty"));
        }
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let probe = symphonia::default::get_probe();
        let format =
            probe.probe(&Default::default(), stream, Default::default(), Default::default())?;
        let (track, parameters) = (format.default_track(TrackType::Audio))
            .and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)))
            .ok_or_else(|| undecodable("it has no audio track"))?;

        let mut decoder = Self {
            codec: symphonia::default::get_codecs()
                .make_audio_decoder(parameters, &Default::default())?,
            track: track.id,
            stated_frames: track.num_frames,
            format,
            spec: AudioSpec::default(),
            downmix: Vec::new(),
            samples: Vec::new(),
            block: Vec::new(),
            frames_read: 0,
            damaged_packets: 0,
        };
        decoder.spec = decoder.decode_packet()?.ok_or_else(|| undecodable("it has no samples"))?;
        decoder.downmix = downmix(decoder.spec.channels());
        Ok(decoder)
    }

    /// In Hz.
    pub fn rate(&self) -> u32 {
        self.spec.rate()
    }

    /// How many the file has. The blocks are stereo whatever this is.
    pub fn channels(&self) -> usize {
        self.downmix.len()
    }

    /// How much has been read, from 0 to 1, if the file states its length.
    pub fn progress(&self) -> Option<f64> {
        Some((self.frames_read as f64 / self.stated_frames? as f64).min(1.0))
    }

    /// The next few milliseconds, or none at the end.
    pub fn next_block(&mut self) -> Result<Option<&[Frame]>> {
        if self.samples.is_empty() {
            let Some(spec) = self.decode_packet()? else { return Ok(None) };
            if spec != self.spec {
                return Err(Error::Undecodable("its rate or channels change part-way".into()));
            }
        }
        self.block.clear();
        let frames = self.samples.chunks_exact(self.downmix.len());
        match self.downmix.len() {
            ..=2 => self.block.extend(frames.map(|frame| [frame[0], frame[frame.len() - 1]])),
            _ => self.block.extend(frames.map(|frame| {
                [0, 1].map(|side| frame.iter().zip(&self.downmix).map(|(x, g)| x * g[side]).sum())
            })),
        }
        self.samples.clear();
        self.frames_read += self.block.len() as u64;
        Ok(Some(&self.block))
    }

    /// Whether audio was lost, once the file has been read to its end.
    pub fn is_incomplete(&self) -> bool {
        self.damaged_packets > 0 || self.missing_s() > LENGTH_TOLERANCE_S
    }

    /// Sentences on anything unusual, once the file has been read to its end.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.channels() > 2 {
            warnings.push(format!("The {} channels were mixed down to stereo.", self.channels()));
        }
        if self.damaged_packets > 0 {
            warnings.push(format!("Damaged packets were left out: {}.", self.damaged_packets));
        } else if self.is_incomplete() {
            warnings
                .push(format!("The file ends {:.1} s before its header says.", self.missing_s()));
        }
        warnings
    }

    fn missing_s(&self) -> f64 {
        let missing = self.stated_frames.unwrap_or(0).saturating_sub(self.frames_read);
        missing as f64 / f64::from(self.rate())
    }

    /// Fills `samples`, unless the file has ended.
    fn decode_packet(&mut self) -> Result<Option<AudioSpec>> {
        loop {
            let packet = match self.format.next_packet() {
                Err(Symphonia::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => None,
                other => other?,
            };
            let Some(packet) = packet else { return Ok(None) };
            if packet.track_id != self.track {
                continue;
            }
            match self.codec.decode(&packet) {
                Ok(audio) if audio.is_empty() => {}
                Ok(audio) => {
                    audio.copy_to_vec_interleaved(&mut self.samples);
                    return Ok(Some(audio.spec().clone()));
                }
                Err(Symphonia::DecodeError(_) | Symphonia::IoError(_)) => self.damaged_packets += 1,
                Err(cause) => return Err(cause.into()),
            }
        }
    }
}

/// ITU-R BS.775: the front pair as it is, the others 3 dB down, and no LFE.
fn downmix(channels: &Channels) -> Vec<Frame> {
    let left = Position::REAR_LEFT | Position::SIDE_LEFT | Position::FRONT_LEFT_CENTER;
    let right = Position::REAR_RIGHT | Position::SIDE_RIGHT | Position::FRONT_RIGHT_CENTER;
    let Channels::Positioned(positions) = channels else {
        return [[1.0, 0.0], [0.0, 1.0]].into_iter().cycle().take(channels.count()).collect();
    };
    let gains = |position| match position {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::LFE1 => [0.0, 0.0],
        _ if left.contains(position) => [FRAC_1_SQRT_2, 0.0],
        _ if right.contains(position) => [0.0, FRAC_1_SQRT_2],
        _ => [FRAC_1_SQRT_2; 2],
    };
    positions.iter().map(gains).collect()
}

impl From<Symphonia> for Error {
    fn from(cause: Symphonia) -> Self {
        match cause {
            Symphonia::IoError(cause) if cause.kind() != ErrorKind::UnexpectedEof => cause.into(),
            other => Self::Undecodable(other.to_string()),
        }
    }
}
