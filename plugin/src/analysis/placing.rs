//! Puts one take's windows on the timeline.

use std::sync::Arc;

use songscore_engine::{Cell, Difference, HOP_S, Legend, Meters, Song, Spans, VocalSource, Window};

use crate::state::State;
use crate::state::timeline::Timeline;

/// A window with less than this outside of what was heard before brings nothing new.
const NEW_GROUND_S: f64 = 0.3;

/// A window that only touches what is current cannot tell a change from where that was started.
const FEWEST_CELLS: usize = 8;

pub(crate) struct Placer {
    /// The timeline as the take found it.
    before: Arc<Timeline>,
    swaps: u64,
    has_undo_step: bool,
    has_seen_a_change: bool,
    /// The take's last window.
    last: Option<Window>,
}

impl Placer {
    pub fn new(state: &State) -> Self {
        let (before, swaps) = (state.project.timeline.clone(), state.history.swaps);
        Self { before, swaps, has_undo_step: false, has_seen_a_change: false, last: None }
    }

    /// Places `part`, which is one window of the take whose cells are in `pass`.
    ///
    /// Where the audio is what the timeline already has, the old windows stay. So an untouched mix
    /// keeps its scores and findings wherever playback starts, and uses up no undo steps.
    pub fn place(&mut self, state: &mut State, legend: Legend, mut part: Song, pass: &Song) {
        self.follow_swaps(state);
        let Some(window) = part.windows.first().cloned() else { return };
        let (span, old) = (window.span(), &self.before);
        let cells = pass.cells_in(&(span.start - Cell::LENGTH_S / 2.0..span.end));
        let current = cells.iter().filter(|cell| old.current.holds(cell.centre_s()));
        let is_a_change = current.clone().count() >= FEWEST_CELLS.min(cells.len() / 2)
            && Difference::between(&old.song.cells, current).is_some_and(Difference::is_deliberate);
        let [was, is] = [&old.song, &part].map(|song| song.vocals_in(&span));
        let is_same_source =
            was.source == is.source && (is.source == VocalSource::Bus || was == is);
        let difference = Difference::between(&old.song.cells, cells).filter(|difference| {
            !difference.is_deliberate()
                && old.song.heard().overlap_s(&span) > span.end - span.start - NEW_GROUND_S
                && is_same_source
        });
        if difference.is_none() && !std::mem::replace(&mut self.has_undo_step, true) {
            state.mark_undo();
        }

        state.unplaced = None;
        let difference = difference.filter(|difference| !difference.starts_otherwise);
        let bars = state.project.bars.clone();
        let timeline = Timeline::edit(&mut state.edit_project().timeline);
        let distance = |old: &Window| (old.centre_s() - window.centre_s()).abs();
        let twin = timeline.song.windows.iter().find(|old| distance(old) <= HOP_S / 2.0);
        if let Some(twin) = twin.filter(|_| difference.is_some()) {
            // Chance in a reverb must not tip a fault over its threshold and back.
            part.windows[0].faults = twin.faults.clone();
        }
        if twin.is_none() || !difference.is_some_and(Difference::is_nothing) {
            timeline.song.replace(part, self.last.as_ref().map_or(f64::MIN, Window::centre_s));
            timeline.song.replace_cells(cells);
            timeline.update_edges(Some(span.end), &bars);
        }
        timeline.song.replace_checks(cells);
        if is_a_change && !std::mem::replace(&mut self.has_seen_a_change, true) {
            timeline.current = Spans::default();
        }
        timeline.legend = Some(legend);
        timeline.gaps.remove(&span);
        timeline.current.insert(span);
        timeline.update_findings(true);
        self.last = Some(window);
    }

    /// Adds the take's `pass` to the list of passes.
    pub fn list(&mut self, state: &mut State, pass: Song, legend: &Legend) {
        self.follow_swaps(state);
        state.passes.add(pass, &self.before, legend);
    }

    /// Ends the take. The meters also get its tail, which no window has, if `pass` is given.
    pub fn finish(&mut self, state: &mut State, pass: Option<&Song>) {
        self.follow_swaps(state);
        if let Some(last) = &self.last {
            let bars = state.project.bars.clone();
            let timeline = Timeline::edit(&mut state.edit_project().timeline);
            let tail = last.end_s - Cell::LENGTH_S..last.end_s + HOP_S / 2.0 + Cell::LENGTH_S;
            timeline.song.replace_cells(pass.iter().flat_map(|pass| pass.cells_in(&tail)));
            timeline.update_findings(false);
            if self.has_undo_step {
                timeline.update_edges(None, &bars);
            }
        } else if let Some(pass) = pass
            && Difference::between(&state.project.timeline.song.cells, &pass.cells).is_some()
        {
            // A take that is too short for a window still shows whether a click is gone.
            let timeline = Timeline::edit(&mut state.edit_project().timeline);
            timeline.song.replace_checks(&pass.cells);
            timeline.update_findings(false);
        }
    }

    /// Takes back all that the take has placed, because it has turned out to be a bounce.
    pub fn withdraw(self, state: &mut State) {
        if state.history.swaps == self.swaps {
            state.project.timeline = self.before;
            state
                .history
                .undo
                .truncate(state.history.undo.len().saturating_sub(self.has_undo_step.into()));
        }
    }

    /// The timeline's meters with the cells of `pass` from `from_s` on that no window has brought
    /// to it yet, so that a peak shows at once.
    pub fn meters(&self, state: &State, pass: &Song, from_s: f64) -> Option<Meters> {
        let from_s = self.last.as_ref().map_or(from_s, |last| last.end_s.max(from_s));
        let pending = pass.cells_in(&(from_s..f64::MAX)).iter().skip_while(|cell| !cell.is_whole());
        let (first, last) = (pending.clone().next()?, pending.clone().last()?);
        let around = [f64::MIN..first.centre_s(), last.centre_s().next_up()..f64::MAX];
        let [before, after] = around.map(|span| state.project.timeline.song.cells_in(&span));
        Some(Meters::of(before.iter().chain(pending).chain(after)))
    }

    /// After an undo, a reset or a load, the rest of the take starts from the new timeline.
    fn follow_swaps(&mut self, state: &State) {
        if state.history.swaps != self.swaps {
            *self = Self::new(state);
        }
    }
}
