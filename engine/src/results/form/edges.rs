//! Where sections begin: what was found, and what the user has made of it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::measure::spans::TOUCHING_S;
use crate::results::form::cues::{backing_change_db, odds};
use crate::results::form::cuts::{SHORTEST, cuts};
use crate::results::form::moments::{MOMENT_S, Moment, REACH, place, sung};

/// An edge is drawn from these log odds up, which are low because an edge's are spread over several
/// moments. The strongest cues are of the voice, so less will do where it rests, and in a piece
/// that has less of it than `A_SONG`.
const DRAWN: f32 = -2.25;
const DRAWN_IN_A_REST: f32 = -3.0;
const DRAWN_WITH_NO_VOICE: f32 = -4.75;
const A_SONG: f32 = 0.03;
/// The cues go by what is usual in the song, which in a drone is next to nothing. So with no voice, an
/// edge loses up to so much where the backing changes by less than this.
const STILL: f32 = 8.0;
const CHANGE_DB: f32 = 2.0;
/// While the song is still playing, an edge needs so much more, as it will not be moved again.
const WHILE_PLAYING: f32 = 0.75;
/// One that was drawn goes only if it falls so far short, as when the arrangement is changed.
const GONE: f32 = 2.5;
/// In moments: how much must be heard on each side of an edge to judge it.
const HEARD_AROUND: usize = 24;
/// Markers that are closer than this on average are on beats or slices.
const MARKERS_APART_S: f64 = 3.0;
/// A longer name is cut short.
const NAME_LETTERS: usize = 60;

/// The edges between a song's sections, in order of time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Edges(Vec<Edge>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Edge {
    at_s: f64,
    by: By,
    /// The user's, for the section that begins here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum By {
    Ear,
    User,
    /// The user took an edge away here, so none is drawn again.
    Nobody,
}

impl Edges {
    /// The least that the user can make a section last.
    pub const SHORTEST_S: f64 = 1.0;

    /// Those of a file's cue `markers`, if any divides it, or a sentence on why they are not used.
    pub(crate) fn of_markers(
        markers: &[(f64, String)],
        duration_s: f64,
    ) -> Result<Option<Self>, &'static str> {
        if markers.len() > 1 && markers.len() as f64 * MARKERS_APART_S > duration_s {
            return Err("Its cue markers are too many to be sections, and were not used.");
        }
        let mut edges = Self::default();
        markers.iter().for_each(|(at_s, name)| edges.rename(*at_s, name));
        let inside = Self::SHORTEST_S..duration_s - Self::SHORTEST_S;
        Ok(markers.iter().any(|(at_s, _)| inside.contains(at_s)).then_some(edges))
    }

    /// Whether the user has changed any.
    pub fn is_edited(&self) -> bool {
        self.0.iter().any(|edge| edge.by != By::Ear)
    }

    /// Begins a section at `at_s`, with no name.
    pub fn split(&mut self, at_s: f64) {
        self.set(at_s, By::User, None);
    }

    /// Makes the section that begins at `at_s` part of the one before it.
    pub fn join(&mut self, at_s: f64) {
        self.set(at_s, By::Nobody, None);
    }

    /// Lets the section that begins at `from_s` begin at `to_s`.
    pub fn drag(&mut self, from_s: f64, to_s: f64) {
        let name = self.set(from_s, By::Nobody, None);
        self.set(to_s, By::User, name);
    }

    /// Names the section that begins at `at_s`. An empty name gives it back its own.
    pub fn rename(&mut self, at_s: f64, name: &str) {
        let name: String = name.replace(char::is_control, " ").chars().take(NAME_LETTERS).collect();
        self.set(at_s, By::User, Some(name.trim().to_string()).filter(|name| !name.is_empty()));
    }

    /// The same on a clock that is `seconds` ahead.
    pub fn shifted(&self, seconds: f64) -> Self {
        Self(self.0.iter().map(|edge| Edge { at_s: edge.at_s + seconds, ..edge.clone() }).collect())
    }

    /// Returns the name that was there.
    fn set(&mut self, at_s: f64, by: By, name: Option<String>) -> Option<String> {
        let [from, to] = [at_s - TOUCHING_S, at_s + TOUCHING_S]
            .map(|seconds| self.0.partition_point(|edge| edge.at_s < seconds));
        self.0.splice(from..to, [Edge { at_s, by, name }]).find_map(|old| old.name)
    }

    /// The sections of `stretch`, each with any name that the user gave it.
    pub(super) fn divide(&self, stretch: &Range<f64>) -> Vec<(Range<f64>, Option<&str>)> {
        let mut sections = vec![(stretch.clone(), None)];
        let inside = stretch.start - Self::SHORTEST_S..stretch.end - Self::SHORTEST_S / 2.0;
        for edge in self.0.iter().filter(|it| it.by != By::Nobody && inside.contains(&it.at_s)) {
            let (last, name) = (sections.len() - 1, edge.name.as_deref());
            if edge.at_s < sections[last].0.start + Self::SHORTEST_S / 2.0 {
                sections[last].1 = name.or(sections[last].1);
            } else {
                sections[last].0.end = edge.at_s;
                sections.push((edge.at_s..stretch.end, name));
            }
        }
        sections
    }

    /// Adds the edges that `moments` of `stretches` show between those that are there, each where
    /// `snap` puts it. While the song plays, only the minutes around `playing_s` are looked at.
    pub(super) fn follow(
        &mut self,
        moments: &[Moment],
        stretches: &[Range<f64>],
        playing_s: Option<f64>,
        snap: impl Fn(f64) -> f64,
    ) {
        let near = playing_s.map(|seconds| place(moments, seconds));
        let near = near.map(|at| at.saturating_sub(REACH)..moments.len().min(at + REACH));
        let moments = near.map_or(moments, |near| &moments[near]);
        let mut gains = gains(moments);
        let places = |span: &Range<f64>| place(moments, span.start)..place(moments, span.end);

        for stretch in stretches {
            let heard = places(stretch);
            let judged = heard.start + HEARD_AROUND..heard.end.saturating_sub(HEARD_AROUND);
            let around = |edge: &Edge, reach: usize| {
                let reach_s = reach as f64 * MOMENT_S;
                places(&(edge.at_s - reach_s..edge.at_s + reach_s))
            };
            self.0.retain(|edge| {
                edge.by != By::Ear
                    || !judged.contains(&place(moments, edge.at_s))
                    || gains[around(edge, SHORTEST / 2)].iter().any(|gain| *gain > -GONE)
            });
            for edge in self.0.iter().filter(|edge| edge.by == By::Nobody) {
                gains[around(edge, SHORTEST)].fill(f32::MIN);
            }
            for at in heard.filter(|_| playing_s.is_some()) {
                gains[at] = if at < judged.end { gains[at] - WHILE_PLAYING } else { f32::MIN };
            }
            // A section that the user has named or joined is as they want it, once its end is known.
            let is_theirs = |(span, name): &(Range<f64>, Option<&str>)| {
                let is_joined = |it: &Edge| it.by == By::Nobody && span.contains(&it.at_s);
                span.end < stretch.end && (name.is_some() || self.0.iter().any(is_joined))
            };
            let open = self.divide(stretch).into_iter().filter(|section| !is_theirs(section));
            for span in open.map(|(span, _)| span).collect::<Vec<_>>() {
                let is_end = [span.start == stretch.start, span.end == stretch.end];
                let inside = places(&span);
                for cut in cuts(&gains[inside.clone()], is_end) {
                    let at_s = snap(moments[inside.start + cut].start_s);
                    if (span.start + Self::SHORTEST_S..span.end - Self::SHORTEST_S).contains(&at_s)
                    {
                        self.set(at_s, By::Ear, None);
                    }
                }
            }
        }
    }
}

/// How far the odds of an edge at each moment are over those at which it is drawn.
fn gains(moments: &[Moment]) -> Vec<f32> {
    let is_a_song = sung(moments) >= A_SONG;
    let gain = |(at, odds): (usize, f32)| {
        let near = &moments[at.saturating_sub(HEARD_AROUND)..moments.len().min(at + HEARD_AROUND)];
        let still = || STILL * (1.0 - backing_change_db(moments, at) / CHANGE_DB).max(0.0);
        match sung(near) {
            A_SONG.. => odds - DRAWN,
            _ if is_a_song => odds - DRAWN_IN_A_REST - still(),
            _ => odds - DRAWN_WITH_NO_VOICE - still(),
        }
    };
    odds(moments).into_iter().enumerate().map(gain).collect()
}
