//! A song's form: its sections, which of them are the same, and what can be said of them.
//!
//! ```text
//! slices, cells > moments > cues > cuts > Edges > letters > roles > advice
//! ```

mod advice;
mod cues;
mod cuts;
pub(crate) mod edges;
mod entry;
mod figures;
mod letters;
mod likeness;
mod moments;
mod repeats;
pub(crate) mod roles;
mod weakest;

use std::borrow::Cow;
use std::ops::Range;

use crate::measure::spans::Spans;
use crate::measure::stems::Slice;
use crate::results::form::edges::Edges;
use crate::results::form::letters::Letter;
use crate::results::form::moments::{Moment, moments, place};
use crate::results::hints;
use crate::results::report::{Report, Section, Status};
use crate::results::song::Song;
use crate::signal::framing::HOP_S;

/// The sound has died away if it ends this far under the song's loudness.
const ENDED_LU: f64 = 12.0;

/// What a song's form is heard from.
pub struct Form<'a> {
    /// Without room tone and tails.
    song: Cow<'a, Song>,
    /// What was heard, with no break for a few seconds that were skipped.
    stretches: Vec<Range<f64>>,
    moments: Vec<Moment>,
    stale: Spans,
}

impl Song {
    /// To find its edges and to divide it.
    pub fn form(&self) -> Form<'_> {
        let (song, heard) = (self.gated(), self.heard());
        let runs = heard.chunk_by(|before, after| after.start - before.end <= HOP_S);
        let stretches: Vec<_> = runs.map(|run| run[0].start..run[run.len() - 1].end).collect();
        Form { moments: moments(&song, &stretches), song, stretches, stale: Spans::default() }
    }
}

impl Form<'_> {
    /// The same, with some of it last heard before the mix was changed.
    pub fn with_stale(self, stale: Spans) -> Self {
        Self { stale, ..self }
    }

    /// `edges`, and any more that the song now shows, each where `snap` puts it. None is moved.
    /// While more is to come, `playing_s` is where the newest audio is.
    pub fn find_edges(
        &self,
        mut edges: Edges,
        playing_s: Option<f64>,
        snap: impl Fn(f64) -> f64,
    ) -> Edges {
        edges.follow(&self.moments, &self.stretches, playing_s, snap);
        edges
    }

    /// Each moment's start and what speaks for an edge there, to fit the cues' weights on.
    pub fn edge_cues(&self) -> Vec<(f64, Vec<f32>)> {
        let cues = cues::cues(&self.moments);
        let at =
            |(at, it): (usize, &Moment)| (it.start_s, cues.iter().map(|cue| cue[at]).collect());
        self.moments.iter().enumerate().map(at).collect()
    }

    /// Gives the song's `report` the sections between `edges`, and the hints on the arrangement, in
    /// place of any that it has. They reach over all of `whole`, which may have silence at its ends.
    pub fn divide(&self, edges: &Edges, whole: Option<Range<f64>>, report: &mut Report) {
        if report.status != Status::Scored {
            return;
        }
        let Self { song, stretches, moments, stale } = self;
        let stretches = whole.map_or(stretches.clone(), |whole| vec![whole]);
        let parts: Vec<_> = stretches.iter().flat_map(|stretch| edges.divide(stretch)).collect();
        let places = |span: &Range<f64>| place(moments, span.start)..place(moments, span.end);
        let (places, stems): (Vec<_>, Vec<_>) =
            (parts.iter()).map(|(span, name)| (places(span), name.and_then(roles::family))).unzip();
        let letters = letters::letters(moments, &places, &stems);
        let section = |((span, name), letter): (&(Range<f64>, Option<&str>), &Letter)| Section {
            label: letter.text(),
            name: name.unwrap_or_default().into(),
            ..song.figures(span, report.model.as_ref())
        };
        report.sections = parts.iter().zip(&letters).map(section).collect();

        let last = song.slices.last().into_iter().flat_map(Slice::blocks).last();
        let ends = last.zip(report.meters.integrated_lufs);
        let has_ended = ends.is_some_and(|((_, last), all)| last < f64::from(all) - ENDED_LU);
        roles::cast(&mut report.sections, &letters, has_ended);
        roles::name(&mut report.sections);

        let is_ours = |kind: &str| advice::KINDS.contains(&kind) || hints::KINDS.contains(&kind);
        report.hints.retain(|hint| !is_ours(&hint.kind));
        let hints = [
            advice::advice(&report.sections, &song.slices, stale),
            hints::hints(&song.slices, report),
        ]
        .concat();
        report.hints.splice(..0, hints);
        report.voice_enters_s = report.find_entry(&song.slices);
        report.remark_on_entry(None);
    }
}
