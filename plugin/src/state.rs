//! The memory as text for the host to save: `FORMAT:`, and then JSON through zlib and Base64.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::Link;
use crate::memory::Memory;

const FORMAT: u32 = 1;
const FIELD: &str = "memory";
/// Holds the work that is done while [`FIELD`] is taken by state that was refused.
const SPARE_FIELD: &str = "memory-1";
/// A hundred hours take less.
const MOST_JSON_BYTES: u64 = 500_000_000;

/// The framework's fields beside the parameters.
pub type Fields = BTreeMap<String, String>;

/// Saved state that this version cannot read. It is saved again as it came.
pub(crate) struct Refused {
    fields: Fields,
    /// A sentence for the user.
    pub reason: &'static str,
}

impl Link {
    /// What the project remembers.
    pub fn save(&self) -> Fields {
        let (memory, refused) = self.update(|view| {
            view.is_unsaved = false;
            (view.memory.clone(), view.refused.clone())
        });
        let field = if refused.is_some() { SPARE_FIELD } else { FIELD };
        let mut fields = refused.map(|refused| refused.fields.clone()).unwrap_or_default();
        fields.extend(encode(&memory).ok().map(|text| (field.into(), text)));
        fields
    }

    /// Takes up what [`Self::save`] gave.
    pub fn load(&self, fields: &Fields) {
        let read = |field| fields.get(field).map(|text| decode(text));
        let (memory, refused) = match read(FIELD) {
            Some(Ok(memory)) => (Some(memory), None),
            Some(Err(reason)) => {
                let spare = read(SPARE_FIELD).and_then(Result::ok);
                (spare, Some(Refused { fields: fields.clone(), reason }))
            }
            None => (None, None),
        };
        self.update(|view| view.restore(memory.unwrap_or_default(), refused));
    }
}

fn encode(memory: &Memory) -> io::Result<String> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
    zlib.write_all(&serde_json::to_vec(memory)?)?;
    Ok(format!("{FORMAT}:{}", BASE64_STANDARD.encode(zlib.finish()?)))
}

fn decode(text: &str) -> Result<Memory, &'static str> {
    let (format, base64) = text.split_once(':').unwrap_or_default();
    let read = || {
        let (packed, mut json) = (BASE64_STANDARD.decode(base64).ok()?, Vec::new());
        ZlibDecoder::new(&packed[..]).take(MOST_JSON_BYTES).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    };
    match format.parse::<u32>() {
        Ok(format) if format > FORMAT => Err("This project's results are from a newer Songscore."),
        format => (format == Ok(FORMAT))
            .then(read)
            .flatten()
            .ok_or("This project's saved results are damaged."),
    }
}
