//! Results that are kept to compare with. The names of fields here are those of the saved format.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use songscore_engine::{Comparison, HOP_S, Report, Song, Spans, Summary};

use crate::state::timeline::Timeline;

/// Two versions of one mix are this close in every band, and in their vocals.
const VERSIONS_DB: f32 = 6.0;

/// A result that is kept to compare with.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub id: u64,
    pub name: String,
    pub origin: Origin,
    pub report: Arc<Report>,
    /// Where the report's time zero is in the project.
    pub offset_s: f64,
    /// The timeline itself, while another pack is in use. It comes back with its own pack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Arc<Timeline>>,
    /// What a change is measured against, in the project's time. It is too large to save.
    #[serde(skip)]
    pub song: Option<Arc<Song>>,
    /// Whether some of it was last heard before the mix was changed.
    #[serde(default)]
    pub is_stale: bool,
    /// Whether it is known to be of the whole mix, and not of a stem.
    #[serde(default)]
    pub is_the_mix: bool,
    /// The name of the one before it, and what changed since that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<(String, Summary)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Origin {
    Timeline,
    Bounce,
    /// A file, whose times have nothing to do with the project's.
    Reference,
}

impl Snapshot {
    /// It gets its id when it is shelved.
    pub fn new(name: String, origin: Origin, report: Report, offset_s: f64) -> Self {
        Self {
            id: 0,
            name,
            origin,
            report: Arc::new(report),
            offset_s,
            timeline: None,
            song: None,
            is_stale: false,
            is_the_mix: origin == Origin::Timeline,
            since: None,
        }
    }

    /// Of `timeline`, if that has a report.
    pub fn of(name: String, timeline: &Timeline) -> Option<Self> {
        Some(Self {
            song: Some(Arc::new(timeline.song.within(&timeline.current).kept())),
            is_stale: !timeline.overview().stale.is_empty(),
            ..Self::new(name, Origin::Timeline, timeline.report()?.clone(), 0.0)
        })
    }

    /// What changed from this to a `later` one. None if they have too little in common to say.
    pub fn until(&self, later: &Self) -> Option<Summary> {
        let songs = self.song.as_ref().zip(later.song.as_ref());
        let is_sound =
            self.origin == Origin::Reference || (self.has_the_range_of(later) && !self.is_stale);
        songs.and_then(|(old, new)| Summary::of_songs(old, new, 0.0)).or_else(|| {
            (is_sound && !later.is_stale).then(|| Summary::of_reports(&self.report, &later.report))
        })
    }

    /// Whether it is a version of what `earlier` has, so that a change from that means something.
    pub fn follows(&self, earlier: &Self) -> bool {
        let resembles = || {
            let (new, old) = self.song.as_ref().zip(earlier.song.as_ref())?;
            Some(new.is_a_version_of(old, &Spans::default(), &self.extent()?))
        };
        (self.is_the_mix && earlier.is_the_mix)
            || resembles().unwrap_or_else(|| self.measures_like(earlier))
    }

    /// With no song to go by: whether it has the same range, and no part seems to be missing.
    fn measures_like(&self, other: &Self) -> bool {
        let change = Comparison::new(&other.report, &self.report, 0.0);
        let is_near = |db: &f32| db.abs() < VERSIONS_DB;
        let has_a_vocal = |it: &Self| it.report.meters.vocal_balance_lu.is_some();
        self.has_the_range_of(other)
            && has_a_vocal(self) == has_a_vocal(other)
            && change.tonal_balance_db.values().chain(&change.meters.vocal_balance_lu).all(is_near)
    }

    fn has_the_range_of(&self, other: &Self) -> bool {
        let both = self.extent().zip(other.extent());
        both.is_some_and(|(a, b)| (a.start - b.start).abs() + (a.end - b.end).abs() < HOP_S)
    }

    /// From the start of its first window to the end of its last, in the project.
    pub fn extent(&self) -> Option<Range<f64>> {
        let (first, last) = self.report.windows.first().zip(self.report.windows.last())?;
        Some(first.start_s + self.offset_s..last.end_s + self.offset_s)
    }
}
