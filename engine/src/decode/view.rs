//! A file as Symphonia is shown it, and what is known of it besides what Symphonia says.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use symphonia::core::audio::Position;
use symphonia::core::io::MediaSource;

use crate::decode::cues::Cues;

#[derive(Default)]
pub(super) struct Facts {
    /// Its size, unless it is a pipe.
    pub bytes: Option<u64>,
    pub starts_as_audio: bool,
    pub stated_frames: Option<u64>,
    /// Whether the reader meets the file's end even when nothing is missing.
    pub is_open_ended: bool,
    pub is_cut: bool,
    pub speakers: Vec<Position>,
    /// The number of the audio track that is heard, and how many there are.
    pub tracks: [usize; 2],
    /// The parts of the track that are played, and whether they leave out the encoder's delay.
    pub edits_s: VecDeque<Range<f64>>,
    pub is_primed: bool,
    /// The size of a sample that Symphonia would take for little-endian.
    pub big_endian_bytes: Option<usize>,
    /// The most by which the position runs ahead of the reader.
    pub piece_bytes: u64,
    pub position: Arc<AtomicU64>,
    pub cues: Arc<Mutex<Cues>>,
}

impl Facts {
    /// How far the file has been read, in bytes.
    pub fn position(&self) -> u64 {
        self.position.load(Ordering::Relaxed)
    }
}

/// Places in the file, and what to read there instead.
pub(super) type Patches = Vec<(u64, Vec<u8>)>;

pub(super) struct View {
    pub file: BufReader<File>,
    pub position: Arc<AtomicU64>,
    pub end: u64,
    pub patches: Patches,
    pub piece_bytes: u64,
}

impl Read for View {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let from = self.position.load(Ordering::Relaxed);
        let most = self.end.saturating_sub(from).min(self.piece_bytes);
        let count = (&mut self.file).take(most).read(buffer)?;
        self.position.store(from + count as u64, Ordering::Relaxed);
        for (at, patch) in &self.patches {
            for place in from.max(*at)..(from + count as u64).min(at + patch.len() as u64) {
                buffer[(place - from) as usize] = patch[(place - at) as usize];
            }
        }
        Ok(count)
    }
}

impl Seek for View {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).inspect(|&position| self.position.store(position, Ordering::Relaxed))
    }
}

impl MediaSource for View {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.end)
    }
}

/// Fewer where the file ends, and 64 MB at most: no table or tag that is needed has more.
pub(super) fn bytes_at(mut file: &File, at: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(at))?;
    file.take(count.min(64 << 20)).read_to_end(&mut bytes).map(|_| bytes)
}

/// Big-endian, and zero if `bytes` does not reach that far.
pub(super) fn number(bytes: &[u8], place: Range<usize>) -> u64 {
    bytes.get(place).unwrap_or_default().iter().fold(0, |all, &byte| all << 8 | u64::from(byte))
}
