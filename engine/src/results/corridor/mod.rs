//! The range that references cover in tone, width, dynamics, loudness and vocal balance.

pub(crate) mod bounds;
mod file;
pub(crate) mod fit;
pub(crate) mod profile;

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::measure::meters::Meters;
use crate::results::corridor::fit::{Bounds, Fit, Reach};
use crate::results::corridor::profile::{Profile, TELLING_HZ};
use crate::results::findings::rank;
use crate::results::measured::tone;
use crate::results::ranges::{Run, runs};
use crate::results::report::{Finding, Report};

/// What it takes to be named as a departure: in tone, in width, and on a meter.
const TONE_DB: f32 = 1.5;
const WIDTH_DB: f32 = 3.0;
const METER_LU: f32 = 1.0;
/// A decibel of width is heard far less than one of tone.
const WIDTH_WEIGHT: f32 = 0.4;
/// A meter ranks as a range of so many bands does.
const METER_BANDS: f32 = 3.0;
const MOST_DEPARTURES: usize = 5;
/// A departure in tone is a finding from this size, and there are no more than so many.
const FINDING_DB: f32 = 2.5;
const MOST_FINDINGS: usize = 2;

struct Meter {
    key: &'static str,
    value: fn(&Meters) -> Option<f32>,
    /// What the mix is if it is under the corridor, and if it is over.
    words: [&'static str; 2],
    /// In the distance. A mix that is not yet mastered is no further for being quiet.
    weight: f32,
}

const METERS: [Meter; 4] = [
    Meter {
        key: "integrated_lufs",
        value: |meters| meters.integrated_lufs,
        words: ["Quieter than", "Louder than"],
        weight: 0.0,
    },
    Meter {
        key: "peak_to_loudness_lu",
        value: |meters| meters.peak_to_loudness_lu,
        words: ["Peaks stand out less than in", "Peaks stand out more than in"],
        weight: 0.25,
    },
    Meter {
        key: "loudness_range_lu",
        value: |meters| meters.loudness_range_lu,
        words: ["Less loudness range than", "More loudness range than"],
        weight: 0.1,
    },
    Meter {
        key: "vocal_balance_lu",
        value: |meters| meters.vocal_balance_lu,
        words: ["The vocal is lower than in", "The vocal is higher than in"],
        weight: 0.5,
    },
];

/// Most of these songs are lossy excerpts, whose top and whose meters say nothing of the release.
static RELEASED: LazyLock<Corridor> = LazyLock::new(|| {
    let (name, mut references) =
        file::parse(include_bytes!("released.corridor")).expect("it is tested");
    for song in &mut references {
        song.bands_hz.retain(|hz| hz <= TELLING_HZ.end());
        (song.meters, song.wait_s) = (Meters::default(), None);
    }
    Corridor { name, references }
});

/// Some references, under a name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Corridor {
    /// What the user knows it by.
    pub name: String,
    /// In any order.
    pub references: Vec<Profile>,
}

impl Corridor {
    /// Of its files.
    pub const EXTENSION: &str = "corridor";

    /// The tone and width of released songs, for a mixer who has chosen no references.
    pub fn released() -> &'static Self {
        &RELEASED
    }

    /// Whether the file is meant as a corridor and not as audio, whatever its name.
    pub fn is_saved_in(path: &Path) -> bool {
        file::starts_as_one(path)
    }

    /// From a file that has its [`Self::text`].
    pub fn load(path: &Path) -> Result<Self> {
        file::load(path).map(|(name, references)| Self { name, references })
    }

    /// What its file holds.
    pub fn text(&self) -> String {
        file::text(&self.name, &self.references)
    }

    /// Where `mix` lies in it.
    pub fn fit(&self, mix: &Profile) -> Fit {
        let is_released = std::ptr::eq(self, Self::released());
        let bands = |level: fn(&Profile, u16) -> Option<f32>| -> Vec<_> {
            let band = |&hz: &u16| {
                let levels = self.references.iter().filter_map(|it| level(it, hz));
                Some((hz, Reach::of(levels, level(mix, hz))?))
            };
            mix.bands_hz.iter().filter_map(band).collect()
        };
        let tone = bands(Profile::tone);
        let meter = |Meter { key, value, .. }: &Meter| {
            let readings = self.references.iter().filter_map(|it| value(&it.meters));
            Some((key.to_string(), Reach::of(readings, value(&mix.meters))?))
        };
        let id = || format!("{:08x}", crc32fast::hash(self.text().as_bytes()));
        let fit = Fit {
            name: self.name.clone(),
            id: (!is_released).then(id),
            references: self.references.len(),
            is_released,
            tone: Bounds::of(&tone, bounds::matching_gain_db(&tone)),
            width: Bounds::of(&bands(Profile::width), 0.0),
            meters: METERS.iter().filter_map(meter).collect::<IndexMap<_, _>>(),
            departures: Vec::new(),
            distance_db: 0.0,
        };
        Fit { departures: departures(&fit), distance_db: distance_db(&fit), ..fit }
    }

    /// `report` in this corridor, with its advice on tone and on the voice's entry.
    pub fn applied(&self, mut report: Report) -> Report {
        let fit = self.fit(&Profile::of("", &report).unwrap_or_default());
        if let Some((first, last)) = report.windows.first().zip(report.windows.last()) {
            self.advise(&fit, &mut report.findings, first.start_s..last.end_s);
        }
        if let Some(longest_s) = self.references.iter().filter_map(|it| it.wait_s).reduce(f32::max)
        {
            report.remark_on_entry(Some(longest_s.into()));
        }
        Report { corridor: Some(fit), ..report }
    }

    /// Puts the references' advice on the tone of `span` in place of that of released songs.
    pub fn advise(&self, fit: &Fit, findings: &mut Vec<Finding>, span: Range<f64>) {
        if fit.is_released || self.references.is_empty() {
            return;
        }
        findings.retain(|finding| !tone::KINDS.contains(&finding.kind.as_str()));
        let runs = runs(&fit.tone.telling(), TONE_DB).into_iter();
        findings.extend(runs.filter(|run| run.db.abs() >= FINDING_DB).take(MOST_FINDINGS).map(
            |run| {
                let (kind, title) = tone::name(run.centre_hz(), run.db.into());
                let what = if run.db > 0.0 { "cut" } else { "boost" };
                let message = format!("{title}: {} Try a {what} there.", in_tone(fit, &run));
                Finding::new(kind, span.clone(), message, run.db.abs())
                    .measuring(Some(run.centre_hz()), run.db.into())
            },
        ));
        tone::leave_to_resonances(findings);
        rank(findings);
    }
}

fn whose(fit: &Fit) -> &'static str {
    match fit.references {
        _ if fit.is_released => "most released songs",
        1 => "your reference",
        _ => "your references",
    }
}

fn in_tone(fit: &Fit, run: &Run) -> String {
    let side = if run.db > 0.0 { "over" } else { "under" };
    format!("{:.0} dB {side} {} {run:#}.", run.db.abs(), whose(fit))
}

fn departures(fit: &Fit) -> Vec<String> {
    let tone = runs(&fit.tone.telling(), TONE_DB);
    let tone = tone.iter().map(|run| (run.size(), in_tone(fit, run)));
    let width = runs(&fit.width.telling(), WIDTH_DB).into_iter().map(|run| {
        let how = if run.db > 0.0 { "Wider" } else { "Narrower" };
        let sentence = format!("{how} than {} {run}, by {:.0} dB.", whose(fit), run.db.abs());
        (WIDTH_WEIGHT * run.size(), sentence)
    });
    let meters = METERS.iter().filter_map(|meter| {
        let off = fit.meters.get(meter.key)?.off.filter(|off| off.abs() >= METER_LU)?;
        let words = meter.words[usize::from(off > 0.0)];
        let size = off.abs() * METER_BANDS.sqrt() * (2.0 * meter.weight).max(WIDTH_WEIGHT);
        Some((size, format!("{words} {}, by {:.1} LU.", whose(fit), off.abs())))
    });
    let mut all: Vec<_> = tone.chain(width).chain(meters).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter().take(MOST_DEPARTURES).map(|departure| departure.1).collect()
}

fn distance_db(fit: &Fit) -> f32 {
    let meter = |meter: &Meter| Some(meter.weight * fit.meters.get(meter.key)?.off?.abs());
    let meters: f32 = METERS.iter().filter_map(meter).sum();
    bounds::rounded(fit.tone.distance_db() + WIDTH_WEIGHT * fit.width.distance_db() + meters)
}
