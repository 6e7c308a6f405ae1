//! A song's slices as a project saves them. Their notes stand in a list of their own, where zlib
//! finds nothing but hexadecimal digits and packs them better.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::measure::notes::Notes;
use crate::measure::stems::Slice;

#[derive(Serialize, Deserialize)]
struct Saved<Slices> {
    slices: Slices,
    /// One for each slice. Version 0.1.0 had none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Blocks>,
}

#[derive(Serialize, Deserialize)]
struct Blocks {
    hex: String,
}

pub(super) fn serialize<S: Serializer>(slices: &[Slice], to: S) -> Result<S::Ok, S::Error> {
    let blocks = |slice: &Slice| Blocks {
        hex: hex::encode(Vec::from_iter(slice.stems.notes.iter().flat_map(|notes| notes.0))),
    };
    let has_notes = slices.iter().any(|slice| !slice.stems.notes.is_empty());
    Saved { slices, notes: slices.iter().filter(|_| has_notes).map(blocks).collect() }.serialize(to)
}

pub(super) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<Slice>, D::Error> {
    let Saved::<Vec<Slice>> { mut slices, notes } = Saved::deserialize(from)?;
    for (slice, blocks) in slices.iter_mut().zip(notes) {
        let bytes = hex::decode(blocks.hex).map_err(serde::de::Error::custom)?;
        slice.stems.notes = bytes.as_chunks().0.iter().copied().map(Notes).collect();
    }
    Ok(slices)
}
