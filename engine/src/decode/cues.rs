//! A WAV file's cue markers and their names, which Symphonia does not read.

use std::collections::BTreeMap;
use std::io::{self, Read};

const POINT_BYTES: usize = 24;
/// No more of a chunk is read. An hour with a marker on every beat has far less.
const MOST_BYTES: u64 = 1 << 24;

/// What the chunks that have gone by say of markers. They are usually after the audio.
#[derive(Default)]
pub(super) struct Cues {
    /// Each one's id and frame.
    points: Vec<(u32, u32)>,
    names: BTreeMap<u32, String>,
    /// The ids of a sampler's loops.
    loops: Vec<u32>,
}

impl Cues {
    /// Reads the `body` of a chunk, if it is one that tells of markers.
    pub fn read(&mut self, id: &[u8; 4], body: impl Read, is_wave64: bool) -> io::Result<()> {
        let mut bytes = Vec::new();
        if [b"cue ", b"LIST", b"list", b"smpl"].contains(&id) {
            body.take(MOST_BYTES).read_to_end(&mut bytes)?;
        }
        let rows = |from: usize| bytes.get(from..).unwrap_or_default().chunks_exact(POINT_BYTES);
        // Writers fill in the sample offset, the position, or both.
        let frame = |point| Some(word(point, 20)).filter(|&it| it > 0).unwrap_or(word(point, 4));
        match id {
            b"cue " => self.points = rows(4).map(|point| (word(point, 0), frame(point))).collect(),
            b"smpl" => self.loops = rows(36).map(|it| word(it, 0)).collect(),
            _ if bytes.starts_with(b"adtl") => self.names = names(&bytes, is_wave64),
            _ => {}
        }
        Ok(())
    }

    /// Each marker's frame and its name, which may be empty, in order of time.
    pub fn markers(&self) -> Vec<(u32, String)> {
        let marker = |(id, frame): &(u32, u32)| {
            let name = self.names.get(id).cloned();
            // A loop has a point of its own, which is no section.
            (name.is_some() || !self.loops.contains(id)).then(|| (*frame, name.unwrap_or_default()))
        };
        let mut markers: Vec<_> = self.points.iter().filter_map(marker).collect();
        markers.sort();
        markers
    }
}

/// The labels in an `adtl` list, by the ids of their points.
fn names(list: &[u8], is_wave64: bool) -> BTreeMap<u32, String> {
    // In bytes: an id, a chunk's head, how much of that its size counts, and what it is padded to.
    let [id, head, counted, step] = if is_wave64 { [16, 24, 24, 8] } else { [4, 8, 0, 2] };
    let (mut names, mut rest) = (BTreeMap::new(), list.get(id..).unwrap_or_default());
    while let Some(body) = rest.get(head..head - counted + word(rest, id) as usize) {
        if let Some(text) = body.get(4..).filter(|_| rest.starts_with(b"labl")) {
            let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
            names.insert(word(body, 0), String::from_utf8_lossy(text).into_owned());
        }
        rest = rest.get(head + body.len().next_multiple_of(step)..).unwrap_or_default();
    }
    names
}

/// Little-endian, and zero if `bytes` does not reach that far.
fn word(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(|rest| rest.first_chunk()).map_or(0, |it| u32::from_le_bytes(*it))
}
