//! When the voice comes in, and whether that is late.

use crate::measure::level::{decibels, mean, median};
use crate::measure::spans::overlap_s;
use crate::measure::stems::{self, Slice};
use crate::results::form::roles::SONGS_S;
use crate::results::report::{Finding, Report};

const KIND: &str = "late_voice";

/// With less singing than this share, it is an instrumental with a few words.
const SONG: f64 = 0.15;
/// A line goes on over a rest that is shorter than this.
const REST_S: f64 = 4.0;
/// Before its entry, a voice may be heard for this share of the time: a shout, or a solo like a voice.
const STRAY: f64 = 0.25;
/// A vocal stem that is this near its sung level may be a voice that the scorer has missed.
const MISSED_DB: f64 = -2.5;
/// Nine in ten released songs have their voice in by this.
const LATE_S: f64 = 45.0;
/// Beside references, it must be so much later than in any of them, in seconds and as a factor.
const LATER_S: f64 = 10.0;
const LATER: f64 = 1.25;

impl Report {
    /// Where the first sung section's singing begins, if that is sure and all before it was heard.
    pub(super) fn find_entry(&self, slices: &[Slice]) -> Option<f64> {
        let is_a_song = SONGS_S.contains(&self.scored_s) && self.voiced_s >= SONG * self.scored_s;
        let first = self.sections.iter().position(|it| it.is_sung()).filter(|_| is_a_song)?;
        let mut lines = self.voice.chunk_by(|before, after| after.start - before.end < REST_S);
        let is_in_it = |span| overlap_s(span, &self.sections[first].span()) > 0.0;
        let wait = self.start_s()?..lines.find(|line| line.iter().any(is_in_it))?[0].start;

        let vocal_db = |it: &Slice| decibels(mean(it.stems.blocks.iter().map(|it| it[0].power())));
        let missed_db = median(slices.iter().filter(|it| it.voiced).map(vocal_db)) + MISSED_DB;
        let mut before = stems::within(slices, &(wait.start..wait.end - REST_S)).iter();
        let is_sure = !before
            .any(|it| vocal_db(it) > missed_db && self.voice.overlap_s(&it.span()) == 0.0)
            && self.voice.overlap_s(&wait) <= STRAY * (wait.end - wait.start).max(0.0)
            && self.sections[..=first].array_windows().all(|[a, b]| a.end_s == b.start_s);
        is_sure.then_some(wait.end)
    }

    /// From the first sound to the voice's entry.
    pub(crate) fn wait_s(&self) -> Option<f64> {
        Some((self.voice_enters_s? - self.start_s()?).max(0.0))
    }

    /// Says if the voice is late among released songs, or beside references if their longest wait is
    /// known. That takes the place of what was said before.
    pub(crate) fn remark_on_entry(&mut self, references_s: Option<f64>) {
        self.hints.retain(|hint| hint.kind != KIND);
        let Some((end_s, wait_s)) = self.voice_enters_s.zip(self.wait_s()) else { return };
        let (late_s, than) = match references_s {
            Some(most_s) => (
                (most_s + LATER_S).max(most_s * LATER),
                format!("and in your references after {most_s:.0} s at most"),
            ),
            None => (LATE_S, "which is later than in nine of ten released songs".into()),
        };
        let wait = end_s - wait_s..end_s;
        let stray = match self.voice.overlap_s(&wait).ceil() {
            0.0 => String::new(),
            seconds => format!("but for {seconds:.0} s, "),
        };
        let message =
            format!("The voice comes late: {stray}it first comes after {wait_s:.0} s, {than}.");
        if wait_s >= late_s {
            self.hints.insert(0, Finding::hint(KIND, wait, &message));
        }
    }

    fn start_s(&self) -> Option<f64> {
        Some(self.windows.iter().find(|window| window.is_scored())?.start_s)
    }
}
