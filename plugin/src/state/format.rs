//! The project as text for the host to save: `FORMAT:`, and then JSON through zlib and Base64.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use songscore_engine::catch_panic;

use crate::state::project::ProjectState;

const FORMAT: u32 = 1;
/// While refused state has this name, new work is in `project-1`, or the first number that is free.
const FIELD: &str = "memory";
/// Holds, in Base64, a whole state that the framework could not parse.
const UNREADABLE_FIELD: &str = "unreadable";
/// Of a state, or of the JSON in it. A hundred hours take less.
pub(crate) const MOST_BYTES: u64 = 500_000_000;

/// The framework's fields beside the parameters.
pub type Fields = BTreeMap<String, String>;

/// Saved state that this version cannot read. It is saved again as it came.
pub(crate) struct Refused(Fields);

impl Refused {
    /// The whole state that the framework refused, if there is nothing else.
    pub fn unreadable_alone(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.0.get(UNREADABLE_FIELD).filter(|_| self.0.len() == 1)?).ok()
    }

    /// A sentence for the user.
    pub fn reason(&self) -> &'static str {
        match self.0.get(FIELD).map(|text| format(text)) {
            Some(Some(format)) if format > FORMAT => {
                "This project's results are from a newer Songscore."
            }
            Some(_) => "This project's saved results are damaged.",
            None => "Some of this project's results are damaged, or from a newer Songscore.",
        }
    }
}

/// `project`, beside what was `refused`.
pub(crate) fn write(project: &ProjectState, refused: Option<&Refused>) -> Fields {
    let mut fields = refused.map(|refused| refused.0.clone()).unwrap_or_default();
    let mut names = [FIELD.into()].into_iter().chain((1..).map(|n| format!("{FIELD}-{n}")));
    let name = names.find(|name| !fields.contains_key(name));
    fields.extend(name.zip(encode(project).ok()));
    fields
}

/// The first project in `fields` that can be read, and all the rest.
pub(crate) fn read(fields: &Fields) -> (Option<ProjectState>, Option<Refused>) {
    let mut projects = fields.iter().filter(|field| field.0.starts_with(FIELD));
    let read = projects.find_map(|(name, text)| Some((name, decode(text)?)));
    let mut rest = fields.clone();
    let project = read.map(|(name, project)| (rest.remove(name), project).1);
    (project, (!rest.is_empty()).then_some(Refused(rest)))
}

/// Fields that hold a whole state which the framework has refused.
pub(crate) fn unreadable(bytes: &[u8]) -> Fields {
    Fields::from([(UNREADABLE_FIELD.into(), BASE64_STANDARD.encode(bytes))])
}

fn encode(project: &ProjectState) -> io::Result<String> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::best());
    zlib.write_all(&serde_json::to_vec(project)?)?;
    Ok(format!("{FORMAT}:{}", BASE64_STANDARD.encode(zlib.finish()?)))
}

fn format(text: &str) -> Option<u32> {
    text.split_once(':')?.0.parse().ok()
}

fn decode(text: &str) -> Option<ProjectState> {
    let packed = BASE64_STANDARD.decode(text.strip_prefix(&format!("{FORMAT}:"))?).ok()?;
    let mut json = Vec::new();
    ZlibDecoder::new(&packed[..]).take(MOST_BYTES).read_to_end(&mut json).ok()?;
    let project: ProjectState = serde_json::from_slice(&json).ok()?;
    let shelved = project.snapshots.iter().filter_map(|snapshot| snapshot.timeline.as_ref());
    shelved.chain([&project.timeline]).all(|it| it.song.has_sound_times()).then_some(())?;
    // A panic on the host's thread would end the host, so the figures are tried out here.
    catch_panic(|| project.timeline.report().is_some()).ok()?;
    Some(project)
}
