//! The report, as its JSON has it. `docs/report.md` is the reference for users.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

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
    /// Style tags and their probabilities, the likeliest first.
    pub tags: IndexMap<String, f32>,
    /// Loudness, peak and balance.
    pub meters: Meters,
    /// What seems to be wrong, the longest first.
    pub findings: Vec<Finding>,
}

/// Whether a report has scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has.
    Scored,
    /// There was nothing to hear.
    Silent,
    /// There was less than 3 s of sound.
    TooShort,
    /// The audio could not be read or analysed.
    Error,
}

/// The pack that a report came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The pack's name.
    pub name: String,
    /// Scores can be compared only where this is the same.
    pub id: String,
    /// Where the graphs ran.
    pub device: String,
    /// The lowest and the highest score.
    pub scale: [f32; 2],
    /// What each dimension measures.
    pub meanings: IndexMap<String, String>,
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
}

/// Up to 10 s of audio.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// From the start of the audio.
    pub start_s: f64,
    /// From the start of the audio.
    pub end_s: f64,
    /// All are absent for a silent window.
    pub scores: Scores,
    /// The kinds of fault that were heard here.
    pub faults: Vec<String>,
}

/// Each is absent where it cannot be measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Meters {
    /// EBU R 128.
    pub integrated_lufs: Option<f32>,
    /// Of the louder channel.
    pub true_peak_dbtp: Option<f32>,
    /// EBU Tech 3342.
    pub loudness_range_lu: Option<f32>,
    /// From -1, which cancels in mono, to 1, which is mono.
    pub stereo_correlation: Option<f32>,
    /// The vocals' loudness minus the accompaniment's.
    pub vocal_balance_lu: Option<f32>,
}

/// A fault, where it is and what to try.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// One of the pack's faults.
    pub kind: String,
    /// From the start of the audio.
    pub start_s: f64,
    /// From the start of the audio.
    pub end_s: f64,
    /// What is wrong, and what to try.
    pub message: String,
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
            tags: IndexMap::new(),
            meters: Meters::default(),
            findings: Vec::new(),
        }
    }

    /// The report on audio that could not be analysed.
    pub fn failed(model: Option<Model>, cause: &impl ToString) -> Self {
        Self { error: Some(cause.to_string()), ..Self::new(Status::Error, model) }
    }
}

impl Window {
    /// The same window on a clock that is `seconds` ahead.
    pub fn shifted(self, seconds: f64) -> Self {
        Self { start_s: self.start_s + seconds, end_s: self.end_s + seconds, ..self }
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
        for Score { value, low, high } in windows.iter().filter_map(|w| *w.scores.get(name)?) {
            let weight = 1.0 / f64::from(high - low);
            total += weight;
            for (sum, term) in sums.iter_mut().zip([value, low, high]) {
                *sum += weight * f64::from(term);
            }
        }
        let [value, low, high] = sums.map(|sum| (sum / total) as f32);
        value.is_finite().then_some(Score { value, low, high })
    };
    names.map(|name| (name.clone(), mean(name))).collect()
}

/// A time as people read it: `3:07`, or `1:00:00` from an hour on.
pub fn clock(seconds: f64) -> String {
    let sign = if seconds.round() < 0.0 { "-" } else { "" };
    let whole = seconds.abs().round() as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{sign}{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{sign}{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(overall: Option<[f32; 3]>) -> Window {
        let overall = overall.map(|[low, value, high]| Score { value, low, high });
        let scores = [("overall".into(), overall), ("singing".into(), None)].into();
        Window { start_s: 0.0, end_s: 10.0, scores, faults: Vec::new() }
    }

    #[test]
    fn equation_11_worked_by_hand() {
        // The weights are 1/10 and 1/40, so the first window counts four times the second.
        let windows = [Some([60.0, 65.0, 70.0]), None, Some([20.0, 40.0, 60.0])].map(window);
        let song = song_scores(&windows);
        assert_eq!(song["overall"], Some(Score { value: 60.0, low: 52.0, high: 68.0 }));
        assert_eq!(song["singing"], None);
    }

    #[test]
    fn times_read_as_a_transport_shows_them() {
        assert_eq!([-4.0, -0.2, 59.6, 3607.0].map(clock), ["-0:04", "0:00", "1:00", "1:00:07"]);
    }
}
