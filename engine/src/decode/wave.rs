//! Gives every kind of WAV file the one header that Symphonia reads: a format, and then the audio.
//!
//! It knows neither RF64 nor Wave64, trusts sizes that writers get wrong, and refuses a file for a
//! flaw in a chunk that nobody needs. The crates that know RF64 must seek, so they cannot read a pipe.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use parking_lot::Mutex;
use symphonia::core::audio::Position;
use symphonia::core::errors::Error as Symphonia;
use symphonia::core::io::{MediaSourceStream, ReadBytes, SeekBuffered};

use crate::decode::cues::Cues;
use crate::decode::failure::malformed;
use crate::decode::view::Facts;
use crate::error::{Limit, MOST_CHANNELS, Result};

const PCM_OR_FLOAT: [u16; 2] = [1, 3];
const MPEG: [u16; 2] = [0x50, 0x55];
const EXTENSIBLE: u16 = 0xfffe;
/// Less than this after the audio is padding.
const LEAST_STRAY_BYTES: usize = 8192;
/// A file with more chunks than this after its audio is damaged.
const MOST_CHUNKS: usize = 1_000;

pub(super) fn plain(
    mut file: MediaSourceStream<'static>,
    facts: &mut Facts,
) -> Result<impl Read + Send + Sync + use<>> {
    let is_wave64 = &file.read_quad_bytes().map_err(Symphonia::from)? == b"riff";
    let chunks = Chunks { is_wave64, cues: facts.cues.clone() };
    let (mut format, size) = find_audio(&mut file, &chunks)?;
    (format.len() >= 8)
        .then_some(())
        .ok_or_else(|| malformed("it states no format before its audio"))?;
    let (channels, frame_bytes) = (usize::from(format[1]), u64::from(format[6]));
    (channels <= MOST_CHANNELS).then_some(()).ok_or(Limit::Channels(channels))?;
    if let [ref mut tag @ EXTENSIBLE, _, _, _, _, _, _, _, _, _, low, high, kind, _, maker, ..] =
        format[..]
    {
        let named = Position::from_bits_truncate(u64::from(high) << 16 | u64::from(low)).iter();
        // Of ambisonics, only the first channel is heard from all round.
        let around = (0..channels)
            .map(|it| if it == 0 { Position::FRONT_CENTER } else { Position::empty() });
        (*tag, facts.speakers) =
            (kind, if maker == 0 { named.collect() } else { around.collect() });
    }
    if PCM_OR_FLOAT.contains(&format[0]) && frame_bytes > 0 {
        // A depth such as 20 bits is stored in whole bytes, with the low bits zero.
        format = [&format[..7], &[format[7].saturating_add(7) / 8 * 8]].concat();
        let left = facts.bytes.map(|bytes| bytes.saturating_sub(file.pos()));
        facts.stated_frames = size.or(left).map(|size| size / frame_bytes);
    }
    let body = Vec::from_iter(format.iter().flat_map(|word| word.to_le_bytes()));
    let length = (body.len() as u32).to_le_bytes();
    let header = [b"RIFF\xff\xff\xff\xffWAVEfmt ", &length[..], &body, b"data\xff\xff\xff\xff"];
    // MPEG frames describe themselves.
    let header = if MPEG.contains(&format[0]) { Vec::new() } else { header.concat() };
    let size = size.unwrap_or(u64::MAX);
    Ok(Cursor::new(header).chain(Audio { bytes: file.take(size), size, after: Some(chunks) }))
}

/// Goes on past its size if that is stale, as after a recorder's crash or beyond 4 GB.
struct Audio {
    bytes: io::Take<MediaSourceStream<'static>>,
    size: u64,
    /// For what follows it, until that has been read.
    after: Option<Chunks>,
}

impl Read for Audio {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(chunks) = self.after.take_if(|_| self.bytes.limit() == 0) {
            let next = peek(self.bytes.get_mut(), LEAST_STRAY_BYTES)?;
            if next.len() == LEAST_STRAY_BYTES && !(0..8).any(|at| is_chunk(&next[at..])) {
                self.bytes.set_limit(u64::MAX);
            } else {
                // Markers that cannot be read are no reason to refuse the audio.
                chunks.read_rest(self.bytes.get_mut(), self.size).ok();
            }
        }
        self.bytes.read(buffer)
    }
}

/// Steps from chunk to chunk, and keeps the markers on the way.
struct Chunks {
    /// Wave64 has ids of 16 bytes that begin with the usual four, and sizes that count the header.
    is_wave64: bool,
    cues: Arc<Mutex<Cues>>,
}

impl Chunks {
    /// The next one's id and size.
    fn enter(&self, file: &mut MediaSourceStream) -> io::Result<([u8; 4], u64)> {
        let (id, size) = (file.read_quad_bytes()?, u64::from(file.read_u32()?));
        let long_size = |file: &mut MediaSourceStream| file.read_u64().and(file.read_u64());
        Ok((id, if self.is_wave64 { long_size(file)?.saturating_sub(24) } else { size }))
    }

    /// Goes past a chunk of `size` bytes, so many of which have been `read`.
    fn leave(
        &self,
        file: &mut MediaSourceStream,
        (id, size): ([u8; 4], u64),
        read: u64,
    ) -> io::Result<()> {
        let mut body = file.take(size - read);
        self.cues.lock().read(&id, &mut body, self.is_wave64)?;
        let rest = body.limit();
        file.ignore_bytes(rest)?;
        // Some writers leave the padding of an odd size out.
        let is_padded = !self.is_wave64 && size % 2 == 1 && !is_chunk(&peek(file, 8)?);
        file.ignore_bytes(if self.is_wave64 { size.wrapping_neg() % 8 } else { is_padded.into() })
    }

    fn read_rest(&self, file: &mut MediaSourceStream, audio_bytes: u64) -> io::Result<()> {
        self.leave(file, (*b"data", audio_bytes), audio_bytes)?;
        (0..MOST_CHUNKS).try_for_each(|_| self.enter(file).and_then(|it| self.leave(file, it, 0)))
    }
}

/// Reads up to the audio, and returns the format chunk's words and the audio's size if it is known.
fn find_audio(
    file: &mut MediaSourceStream,
    chunks: &Chunks,
) -> Result<(Vec<u16>, Option<u64>), Symphonia> {
    file.ignore_bytes(if chunks.is_wave64 { 36 } else { 8 })?;
    let (mut format, mut large_size) = (Vec::new(), None);
    loop {
        let (id, size) = chunks.enter(file)?;
        let start = file.pos();
        match &id {
            b"fmt " => {
                format =
                    (0..size.min(1024) / 2).map(|_| file.read_u16()).collect::<io::Result<_>>()?
            }
            b"ds64" if size >= 16 => large_size = Some(file.read_u64().and(file.read_u64())?),
            b"data" => {
                let size = large_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                // What programs write into a pipe, as they cannot go back to the header.
                let is_unknown = matches!(size, 0x7fff_0000..=0x8000_0000 | 0xffff_0000..=0xffff_ffff | 0x1000_0000_0000_0000..);
                return Ok((format, (!is_unknown).then_some(size)));
            }
            // Zeros where a header belongs would otherwise be read as empty chunks, for ever.
            [0, 0, 0, 0] if start > 1 << 24 => return Ok((Vec::new(), None)),
            _ => {}
        }
        let read = file.pos() - start;
        chunks.leave(file, (id, size), read)?;
    }
}

fn peek(file: &mut MediaSourceStream, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(count as u64).read_to_end(&mut bytes)?;
    file.seek_buffered_rev(bytes.len());
    Ok(bytes)
}

/// Whether a tag comes next, or a name and then a size that text or music is unlikely to spell.
fn is_chunk(next: &[u8]) -> bool {
    let is_name = |id: &[u8]| {
        id[0] != b' ' && id.iter().all(|&c| c.is_ascii_alphanumeric() || b" _".contains(&c))
    };
    // Those pairs of bytes begin the rest of a name in Wave64.
    let is_sized =
        matches!(next.get(4..), Some([_, _, _, 0, ..] | [0xf3, 0xac, ..] | [0x2f, 0x91, ..]));
    [&b"data"[..], b"RIFF", b"ID3", b"APETAG"].iter().any(|id| next.starts_with(id))
        || (is_sized && is_name(&next[..4]))
}
