//! A row as text, and what a row that was written earlier says of its file.

use std::path::{self, Path};

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use songscore_engine::path_text;

use crate::batch::cells;
use crate::batch::job::Job;
use crate::console;

const FIRST_COLUMNS: [&str; 2] = ["file", "status"];
const LAST_COLUMNS: [&str; 9] = [
    "incomplete",
    "warnings",
    "error",
    "model",
    "model_id",
    "path",
    "size_bytes",
    "modified",
    "model_hash",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Table,
    Json,
    Csv,
}

/// Which file a row is about, and which version of it. A pipe has no size and no date.
#[derive(Serialize)]
pub struct Identity {
    path: String,
    size_bytes: Option<u64>,
    modified: Option<String>,
}

/// Stands for a file's size and date and for the model. A row is up to date while it is the same.
pub type Stamp = u64;

/// A line that was read back.
pub enum Line {
    Row(Row),
    /// The start of a row of CSV about this file.
    Half(String),
    /// Holds nothing.
    Broken,
    /// A header, or what a person wrote.
    Note,
}

pub struct Row {
    /// The full path.
    pub key: String,
    /// The path as it was given.
    pub file: String,
    pub verdict: Verdict,
    pub stamp: Option<Stamp>,
    pub notes: Notes,
}

/// What a row means for the exit status.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Fine,
    MissesTarget,
    Error,
}

impl Verdict {
    pub fn of(status: &str, has_failed_delivery: bool) -> Self {
        match status {
            "error" => Self::Error,
            _ if has_failed_delivery => Self::MissesTarget,
            _ => Self::Fine,
        }
    }
}

impl Row {
    pub fn is_error(&self) -> bool {
        self.verdict == Verdict::Error
    }
}

/// The cells that a person added to a row, each with its column's number.
pub type Notes = Vec<(usize, String)>;

impl Line {
    pub fn row(&self) -> Option<&Row> {
        if let Self::Row(row) = self { Some(row) } else { None }
    }
}

#[derive(Clone)]
pub struct Layout {
    pub format: Format,
    kind: Kind,
    columns: Vec<String>,
    header: String,
    model_hash: String,
}

/// Whether a line of JSON has `scores`, `tags` and a model, which tells one job's from another's.
type Kind = [bool; 3];

/// What every job's JSON has.
#[derive(Deserialize)]
struct Common {
    file: String,
    status: String,
    error: Option<String>,
    #[serde(default)]
    incomplete: bool,
    #[serde(default)]
    warnings: Vec<String>,
    #[serde(default)]
    model: Value,
    #[serde(default)]
    delivery: Value,
    #[serde(default)]
    corridor: Value,
    #[serde(default, deserialize_with = "is_there")]
    scores: bool,
    #[serde(default, deserialize_with = "is_there")]
    tags: bool,
    #[serde(default)]
    path: String,
    size_bytes: Option<u64>,
    modified: Option<String>,
}

impl Identity {
    /// The path is the same from any working directory. A link keeps its own name.
    pub fn of(file: &Path) -> Self {
        let whole = path::absolute(file).unwrap_or_else(|_| file.into());
        // Of a drive that is away, only the first folders are there. The file itself may have been
        // named in another case.
        let real = whole.ancestors().skip(whole.is_symlink().into()).find_map(|known| {
            let rest = whole.strip_prefix(known).ok()?.components();
            Some(rest.fold(known.canonicalize().ok()?, |path, part| path.join(part)))
        });
        let metadata = file.metadata().ok().filter(|it| it.is_file());
        let modified = || jiff::Timestamp::try_from(metadata.as_ref()?.modified().ok()?).ok();
        Self {
            path: as_typed(path_text(&real.unwrap_or(whole))),
            modified: modified().map(|time| time.to_string()),
            size_bytes: metadata.map(|it| it.len()),
        }
    }
}

impl Layout {
    pub fn new(format: Format, job: &impl Job) -> Self {
        let blank = job.failed(Path::new(""), "");
        let own = job.cells(&blank).into_iter().map(|(name, _)| cells::text(&name));
        let [first, last] =
            [&FIRST_COLUMNS[..], &LAST_COLUMNS].map(|all| all.iter().map(|&name| name.into()));
        let columns: Vec<_> = first.chain(own).chain(last).collect();
        let common = Common::of(&json(&blank));
        Self {
            format,
            kind: common.kind(),
            header: if format == Format::Csv { cells::line(&columns, b',') } else { String::new() },
            columns,
            model_hash: common.model_hash(),
        }
    }

    /// With the line's end. Only CSV has one.
    pub fn header(&self) -> &str {
        &self.header
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn model_hash(&self) -> &str {
        &self.model_hash
    }

    /// The file's full path, as its row has it.
    pub fn key(&self, identity: &Identity) -> String {
        if self.format == Format::Csv { cells::text(&identity.path) } else { identity.path.clone() }
    }

    pub fn stamp(&self, identity: &Identity) -> Option<Stamp> {
        Some(stamp(identity.size_bytes?, identity.modified.as_deref()?, &self.model_hash))
    }

    /// With the line's end, its verdict, and the error that it tells of.
    pub fn row<J: Job>(
        &self,
        job: &J,
        outcome: &J::Outcome,
        identity: &Identity,
    ) -> (String, Verdict, Option<String>) {
        #[derive(Serialize)]
        struct Whole<'a, T> {
            #[serde(flatten)]
            outcome: T,
            #[serde(flatten)]
            identity: &'a Identity,
        }
        let line = json(&Whole { outcome, identity });
        let row = Common::of(&line);
        let verdict = row.verdict();
        let text = match self.format {
            Format::Table => job.table(outcome) + "\n",
            Format::Json => console::json(line) + "\n",
            Format::Csv => {
                let first = [&row.file, &row.status].map(|text| cells::text(text));
                let own = job.cells(outcome).into_iter().map(|(_, cell)| cell);
                let of_model = |key: &str| cells::text(row.model[key].as_str().unwrap_or_default());
                let last: [_; LAST_COLUMNS.len()] = [
                    row.incomplete.to_string(),
                    cells::text(&row.warnings.join(" ")),
                    cells::text(row.error.as_deref().unwrap_or_default()),
                    of_model("name"),
                    of_model("id"),
                    self.key(identity),
                    cells::number(row.size_bytes),
                    row.modified.unwrap_or_default(),
                    self.model_hash.clone(),
                ];
                cells::line(&first.into_iter().chain(own).chain(last).collect::<Vec<_>>(), b',')
            }
        };
        (text, verdict, row.error.map(|error| format!("{}: {error}", row.file)))
    }

    /// There is none if it is not something that this command writes.
    pub fn read_json(&self, line: &[u8]) -> Option<Line> {
        match serde_json::from_slice::<Common>(line) {
            Ok(row) if row.kind() == self.kind => {
                let (hash, verdict) = (row.model_hash(), row.verdict());
                // A report from version 0.1.0 has no full path.
                let key = if row.path.is_empty() {
                    Identity::of(row.file.as_ref()).path
                } else {
                    row.path
                };
                let version = row.size_bytes.zip(row.modified);
                let stamp = version.map(|(size, modified)| stamp(size, &modified, &hash));
                Some(Line::Row(Row { key, file: row.file, verdict, stamp, notes: Vec::new() }))
            }
            _ if serde_json::from_slice::<IgnoredAny>(line).is_ok() => None,
            // A power cut can leave zeros.
            _ if matches!(line, [b'{'] | [b'{', b'"', ..] | [0, ..]) => Some(Line::Broken),
            _ => line.trim_ascii().is_empty().then_some(Line::Broken),
        }
    }
}

impl Common {
    fn of(json: &str) -> Self {
        serde_json::from_str(json).expect("every job's outcome has these")
    }

    fn kind(&self) -> Kind {
        [self.scores, self.tags, self.model.is_object()]
    }

    fn verdict(&self) -> Verdict {
        Verdict::of(&self.status, self.delivery["passed"] == false)
    }

    /// Of what decides a row besides its file: the target, and all of the model but its device.
    fn model_hash(&self) -> String {
        let mut model = self.model.clone();
        model.as_object_mut().map(|model| model.remove("device"));
        model.sort_all_objects();
        let target = ["target", "strict"].into_iter().filter_map(|key| self.delivery.get(key));
        let text: String = [&model]
            .into_iter()
            .chain(target)
            .chain(self.corridor.get("id"))
            .map(Value::to_string)
            .collect();
        // The letter keeps a spreadsheet from reading it as a number.
        format!("m{:08x}", crc32fast::hash(text.as_bytes()))
    }
}

/// Without what Windows puts in front of a full path, which few other programs take.
fn as_typed(path: String) -> String {
    match path.strip_prefix(r"\\?\").and_then(|rest| Some((rest, rest.split_once('\\')?))) {
        Some((_, ("UNC", share))) => format!(r"\\{share}"),
        Some((rest, (drive, _))) if drive.ends_with(':') => rest.into(),
        _ => path,
    }
}

fn is_there<'a, D: Deserializer<'a>>(value: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(value).map(|_| true)
}

fn json(outcome: &impl Serialize) -> String {
    serde_json::to_string(outcome).expect("an outcome is plain data")
}

/// Pages keep it, so it is the same in every build.
pub fn stamp(size_bytes: u64, modified: &str, model_hash: &str) -> Stamp {
    let version = crc32fast::hash(format!("{modified} {model_hash}").as_bytes());
    size_bytes.rotate_left(32) ^ u64::from(version)
}
