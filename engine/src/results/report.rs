//! The report, as its JSON has it. `docs/report.md` is the reference for users.

use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::inference::legend::Model;
use crate::measure::meters::Meters;
use crate::measure::spans::{Spans, overlap_s};
use crate::measure::spectra::Spectra;
use crate::results::corridor::fit::Fit;
use crate::results::delivery::Delivery;
use crate::results::vocals::Vocals;

const SCHEMA: u32 = 1;

/// A score for each of the pack's dimensions, or none where there is nothing to rate.
pub type Scores = IndexMap<String, Option<Score>>;

/// Everything that is known about one file or bounce.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// The path as it was given. A bounce has none.
    pub file: Option<String>,
    /// Whether there are scores, and if not, why.
    pub status: Status,
    /// With [`Status::Error`], a sentence that names the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Whether some of the audio was lost or cut off before it could be heard.
    pub incomplete: bool,
    /// Sentences on anything unusual about the audio.
    pub warnings: Vec<String>,
    /// All of the audio, with any silence around it.
    pub duration_s: f64,
    /// The sound that the scores are about.
    pub scored_s: f64,
    /// The part of `scored_s` that has a voice.
    pub voiced_s: f64,
    /// What gave the scores. There is none if it could not be loaded.
    pub model: Option<Model>,
    /// The song's scores: [`song_scores`] of `windows`.
    pub scores: Scores,
    /// In order of time.
    pub windows: Vec<Window>,
    /// In order of time. They leave no gaps but what was never heard.
    #[serde(default)]
    pub sections: Vec<Section>,
    /// Where there is a voice.
    pub voice: Spans,
    /// Where the singing sets in, if that is sure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voice_enters_s: Option<f64>,
    /// Style tags and their probabilities, the likeliest first.
    pub tags: IndexMap<String, f32>,
    /// Loudness, peak and balance.
    pub meters: Meters,
    /// Where the true peak is, to within a quarter of a second.
    #[serde(default)]
    pub true_peak_s: Option<f64>,
    /// How the file holds its audio. A bounce has none.
    #[serde(default)]
    pub source: Option<Source>,
    /// The verdict, if one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    /// The kinds of finding that were looked for, with `tone` for all of its own.
    #[serde(default)]
    pub checks: Vec<String>,
    /// Where the vocal came from.
    pub vocals: Vocals,
    /// Tonal balance, and the vocal against the backing.
    pub spectra: Spectra,
    /// Where the mix lies among references, or else among released songs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corridor: Option<Fit>,
    /// What seems to be wrong, the strongest first.
    pub findings: Vec<Finding>,
    /// Measured remarks on the arrangement and the source, which are not faults.
    pub hints: Vec<Finding>,
}

/// How a file holds its audio.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Its short name.
    pub codec: String,
    /// The sample rate.
    pub rate_hz: u32,
    /// A lossy codec has none.
    pub bit_depth: Option<u32>,
    /// How many there are.
    pub channels: usize,
}

/// Whether a report has scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has, or with no pack, there was sound to check.
    Scored,
    /// There was nothing to hear.
    Silent,
    /// There was less than 3 s of sound.
    TooShort,
    /// The audio could not be read or analysed.
    Error,
}

/// A score and the interval that HiGIA placed it in, which is not a confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The score.
    pub value: f32,
    /// The paper's `L`.
    pub low: f32,
    /// The paper's `U`.
    pub high: f32,
    /// For a whole song, the percentage of released songs that score lower, if the pack knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percentile: Option<u8>,
}

/// Up to 10 s of audio.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// From the start of the audio.
    pub start_s: f64,
    /// From the start of the audio.
    pub end_s: f64,
    /// All are absent for a silent window.
    pub scores: Scores,
    /// Each kind of fault that was heard here, and its margin over the pack's threshold.
    pub faults: IndexMap<String, f32>,
    /// With no gate.
    pub loudness_lufs: Option<f32>,
    /// The vocals' loudness minus the accompaniment's.
    pub vocal_balance_lu: Option<f32>,
}

/// A part of the song's form, and its figures. Each is absent where it cannot be measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// From the start of the audio.
    pub start_s: f64,
    /// From the start of the audio.
    pub end_s: f64,
    /// A letter, which sections with the same material share.
    pub label: String,
    /// The user's name for it, or else one such as `Verse 2` or `C1`.
    pub name: String,
    /// Only where the evidence is good.
    pub role: Option<Role>,
    /// Eq. 11 over its windows.
    pub scores: Scores,
    /// Gated, as the song's is.
    pub loudness_lufs: Option<f32>,
    /// The share of it that has a voice.
    pub sung: f32,
    /// The vocals' loudness minus the accompaniment's.
    pub vocal_balance_lu: Option<f32>,
    /// The side less the mid.
    pub width_db: Option<f32>,
    /// The share of its power that is in the bands up to 125 Hz.
    pub low_end_db: Option<f32>,
    /// The share that is in those from 4 kHz up.
    pub brightness_db: Option<f32>,
    /// How often the backing has an attack.
    pub onsets_per_s: Option<f32>,
    /// The backing's level in those low bands, between them, and in the high ones.
    pub backing_db: [Option<f32>; 3],
}

/// What a section is to its song.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It leads in.
    Intro,
    /// It is sung first, and comes again.
    Verse,
    /// It answers the verses.
    Chorus,
    /// It leads out.
    Ending,
}

impl Section {
    /// Where it is.
    pub fn span(&self) -> Range<f64> {
        self.start_s..self.end_s
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.end_s - self.start_s
    }
}

/// A fault, where it is and what to try.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A measured fault, one of the pack's, or a kind of hint.
    pub kind: String,
    /// From the start of the audio.
    pub start_s: f64,
    /// From the start of the audio.
    pub end_s: f64,
    /// The frequency, where it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hz: Option<f32>,
    /// The amount, where it has one. Too much is positive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub db: Option<f32>,
    /// What is wrong, and what to try.
    pub message: String,
    /// Its size in dB, or for one of the pack's, the sum of its windows' margins. For a hint, its length in seconds.
    pub strength: f32,
}

impl Report {
    /// A report with nothing in it.
    pub(crate) fn new(status: Status, model: Option<Model>) -> Self {
        let dimensions = model.iter().flat_map(|model| model.meanings.keys());
        Self {
            schema: SCHEMA,
            file: None,
            status,
            error: None,
            incomplete: false,
            warnings: Vec::new(),
            duration_s: 0.0,
            scored_s: 0.0,
            voiced_s: 0.0,
            scores: dimensions.map(|name| (name.clone(), None)).collect(),
            model,
            windows: Vec::new(),
            sections: Vec::new(),
            tags: IndexMap::new(),
            meters: Meters::default(),
            true_peak_s: None,
            source: None,
            delivery: None,
            checks: Vec::new(),
            voice: Spans::default(),
            voice_enters_s: None,
            vocals: Vocals::of(&[]),
            spectra: Spectra::default(),
            corridor: None,
            findings: Vec::new(),
            hints: Vec::new(),
        }
    }

    /// The report on audio that could not be analysed.
    pub fn failed(model: Option<Model>, cause: &impl ToString) -> Self {
        Self { error: Some(cause.to_string()), ..Self::new(Status::Error, model) }
    }

    /// Scores can be compared only where this is the same.
    pub fn pack_id(&self) -> Option<&str> {
        Some(&self.model.as_ref()?.id)
    }

    /// The findings, and then the hints.
    pub fn remarks(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.hints)
    }

    /// The window with the lowest score in `dimension`, and that score.
    pub fn weakest(&self, dimension: &str) -> Option<(&Window, Score)> {
        let scored = self.windows.iter().filter_map(|w| Some((w, w.score(dimension)?)));
        scored.min_by(|a, b| a.1.value.total_cmp(&b.1.value))
    }
}

/// A frequency to so many digits, as a message has it: `630 Hz`, `1.15 kHz`.
pub(crate) fn frequency(hertz: f64, digits: i32) -> String {
    let step = 10_f64.powi(hertz.log10().floor() as i32 + 1 - digits).max(1.0);
    match (hertz / step).round() * step {
        hertz @ ..1e3 => format!("{hertz} Hz"),
        hertz => format!("{} kHz", hertz / 1e3),
    }
}

impl Finding {
    pub(crate) fn new(kind: &str, span: Range<f64>, message: String, strength: f32) -> Self {
        let (start_s, end_s) = (span.start, span.end);
        Self { kind: kind.into(), start_s, end_s, hz: None, db: None, message, strength }
    }

    pub(crate) fn hint(kind: &str, span: Range<f64>, message: &str) -> Self {
        let strength = (span.end - span.start) as f32;
        Self::new(kind, span, message.into(), strength)
    }

    /// With a frequency to the hertz and an amount to a tenth of a decibel.
    pub(crate) fn measuring(self, hz: Option<f64>, db: f64) -> Self {
        let (hz, db) = (hz.map(|hz| hz.round() as f32), (10.0 * db).round() as f32 / 10.0);
        Self { hz, db: Some(db), strength: (10.0 * self.strength).round() / 10.0, ..self }
    }

    /// The same on a clock that is `seconds` ahead.
    pub(crate) fn shifted(self, seconds: f64) -> Self {
        Self { start_s: self.start_s + seconds, end_s: self.end_s + seconds, ..self }
    }

    /// Whether it is of this kind, and has some of `span`. A click is one sample long, and may be
    /// placed on its neighbour the next time.
    pub fn touches(&self, kind: &str, span: &Range<f64>) -> bool {
        const SLACK_S: f64 = 0.02;
        let slack_s = if self.end_s - self.start_s < 1.0 { SLACK_S } else { 0.0 };
        self.kind == kind && overlap_s(&(self.start_s - slack_s..self.end_s + slack_s), span) > 0.0
    }

    /// Where it is.
    pub fn span(&self) -> Range<f64> {
        self.start_s..self.end_s
    }
}

impl Window {
    /// Where it is.
    pub fn span(&self) -> Range<f64> {
        self.start_s..self.end_s
    }

    /// Where it is drawn, and what decides whether a later take replaces it.
    pub fn centre_s(&self) -> f64 {
        (self.start_s + self.end_s) / 2.0
    }

    /// Its score in `dimension`, if it has one.
    pub fn score(&self, dimension: &str) -> Option<Score> {
        *self.scores.get(dimension)?
    }

    /// The same window on a clock that is `seconds` ahead.
    pub fn shifted(self, seconds: f64) -> Self {
        Self { start_s: self.start_s + seconds, end_s: self.end_s + seconds, ..self }
    }

    /// The same window with nothing that a model said of it.
    pub(crate) fn unscored(&self) -> Self {
        let scores = self.scores.keys().map(|name| (name.clone(), None)).collect();
        Self { scores, faults: IndexMap::new(), vocal_balance_lu: None, ..self.clone() }
    }

    /// Whether there was enough sound to score.
    pub fn is_scored(&self) -> bool {
        self.scores.values().any(Option::is_some)
    }
}

/// Eq. 11: each dimension's mean over `windows`, in which a narrow interval weighs more.
pub fn song_scores(windows: &[Window]) -> Scores {
    let names = windows.iter().take(1).flat_map(|window| window.scores.keys());
    let mean = |name: &String| {
        let (mut sums, mut total) = ([0.0; 3], 0.0);
        for Score { value, low, high, .. } in windows.iter().filter_map(|w| w.score(name)) {
            let weight = 1.0 / f64::from(high - low);
            total += weight;
            for (sum, term) in sums.iter_mut().zip([value, low, high]) {
                *sum += weight * f64::from(term);
            }
        }
        let [value, low, high] = sums.map(|sum| (sum / total) as f32);
        value.is_finite().then_some(Score { value, low, high, percentile: None })
    };
    names.map(|name| (name.clone(), mean(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(overall: Option<[f32; 3]>) -> Window {
        let overall =
            overall.map(|[low, value, high]| Score { value, low, high, percentile: None });
        let scores = [("overall".into(), overall), ("singing".into(), None)].into();
        Window { start_s: 0.0, end_s: 10.0, scores, ..Window::default() }
    }

    #[test]
    fn equation_11_worked_by_hand() {
        // The weights are 1/10 and 1/40, so the first window counts four times the second.
        let windows = [Some([60.0, 65.0, 70.0]), None, Some([20.0, 40.0, 60.0])].map(window);
        let song = song_scores(&windows);
        assert_eq!(
            song["overall"],
            Some(Score { value: 60.0, low: 52.0, high: 68.0, percentile: None })
        );
        assert_eq!(song["singing"], None);
    }
}
