//! All that is shown of a timeline and takes longer to work out, the longer that is. It is made once
//! for each change, so that a frame costs about the same for an hour as for a song.

use songscore_engine::{Cell, Report, Score, Song, Spans, Window, plot};

const SHORT_TERM_S: f64 = 3.0;

/// Unbroken lines, each a value at each of its times.
pub(crate) type Lines<T> = Vec<Vec<(f64, T)>>;

#[derive(Clone)]
pub(crate) struct Overview {
    /// There is none until something has been heard.
    pub report: Option<Report>,
    pub heard: Spans,
    /// What was last heard before the mix changed elsewhere.
    pub stale: Spans,
    /// In LUFS: of each cell, and short-term.
    pub loudness: [Lines<f32>; 2],
    lanes: Vec<(String, Lane)>,
}

/// One dimension over the song.
#[derive(Clone)]
pub(crate) struct Lane {
    pub lines: Lines<Score>,
    pub weakest: Option<(Window, Score)>,
}

impl Overview {
    pub fn new(song: &Song, stale: Spans, report: Option<Report>) -> Self {
        let lane = |report: &Report, name: &String| {
            let weakest = report.weak_spot(name).filter(|_| report.windows.len() > 2);
            let lines = plot::lines(&report.windows, |window| window.score(name));
            (name.clone(), Lane { lines, weakest: weakest.map(|it| (it.0.clone(), it.1)) })
        };
        let lanes =
            report.iter().flat_map(|it| it.scores.keys().map(|name| lane(it, name))).collect();
        let loudness = [Cell::LENGTH_S, SHORT_TERM_S].map(|seconds| song.loudness(seconds));
        Self { report, heard: song.heard(), stale, loudness, lanes }
    }

    pub fn lane(&self, dimension: &str) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.0 == dimension).map(|lane| &lane.1)
    }
}
