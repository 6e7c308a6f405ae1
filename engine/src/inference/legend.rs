//! What a pack's results mean, in a form that reports and projects can keep.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// What a pack's results mean. With it they can be shown where the pack itself is absent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Legend {
    /// As reports name it.
    pub model: Model,
    /// What its windows' faults are.
    pub faults: Vec<Fault>,
    pub(crate) tags: Vec<String>,
    /// For each dimension that has them, its `released` from the manifest.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) released: IndexMap<String, Vec<f32>>,
    /// What every report has to say of the stems.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) separator_note: Option<String>,
}

/// The pack that a report came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The pack's name.
    pub name: String,
    /// Scores can be compared only where this is the same.
    pub id: String,
    /// Where the graphs ran: `cpu` or `gpu`.
    pub device: String,
    /// The name of the MDX-Net file that took the place of the pack's separator.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    /// The terms of the pack's weights.
    #[serde(default)]
    pub licence: String,
    /// If not, a report without findings says nothing about faults.
    #[serde(default = "yes")]
    pub hears_faults: bool,
    /// The lowest and the highest score.
    pub scale: [f32; 2],
    /// Each dimension's name on screen.
    pub labels: IndexMap<String, String>,
    /// What each dimension measures.
    pub meanings: IndexMap<String, String>,
    /// For each dimension whose pack says so, the least change of its score that is not noise.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub noise: IndexMap<String, f32>,
    /// The dimensions that have no score where nobody sings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs_voice: Vec<String>,
}

fn yes() -> bool {
    true
}

/// Something that can be wrong with a mix.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// Its key in reports.
    pub kind: String,
    /// What is wrong, and what to try.
    pub message: String,
    /// The scorer's output from which a window has this fault.
    pub threshold: f32,
    /// What the margins over `threshold` must add up to for a short run of windows to be a finding.
    #[serde(default)]
    pub evidence: f32,
}
