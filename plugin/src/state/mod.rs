//! All that the editor draws. Each part has a file, and [`State`] has the changes that reach across
//! several.

pub(crate) mod format;
pub(crate) mod history;
pub(crate) mod models;
pub(crate) mod monitor;
pub(crate) mod overview;
pub(crate) mod passes;
pub(crate) mod project;
pub(crate) mod render;
pub(crate) mod snapshot;
pub(crate) mod store;
pub(crate) mod timeline;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use songscore_engine::{Edges, Model, Setup, Status};

use crate::state::format::Refused;
use crate::state::history::History;
use crate::state::models::{Models, PackState};
use crate::state::monitor::{Activity, Monitor};
use crate::state::passes::Passes;
use crate::state::project::ProjectState;
use crate::state::render::Render;
use crate::state::snapshot::{Origin, Snapshot};
use crate::state::timeline::Timeline;

/// The name of the snapshot that holds another pack's timeline.
const SHELVED: &str = "Earlier timeline";

#[derive(Clone, Default)]
pub(crate) struct State {
    pub project: ProjectState,
    /// Saved state that this version cannot read.
    pub refused: Option<Arc<Refused>>,
    /// Whether `project` has changed since the host last saved it.
    pub is_unsaved: bool,
    pub history: History,
    pub passes: Passes,
    /// The last bounce or print, if it was kept off the timeline and nothing has been played since.
    pub unplaced: Option<Arc<Render>>,
    pub monitor: Monitor,
    pub models: Models,
    /// Each reference that is being scored, and the percentage done.
    pub references: Vec<(PathBuf, u8)>,
    pub notice: Option<Notice>,
    pub geometry: Geometry,
}

/// What is known of the window, beyond the size that the project saves.
#[derive(Clone, Default)]
pub(crate) struct Geometry {
    /// When a size was last chosen in the editor. A host that refuses it resizes the window back.
    pub sized: Option<Instant>,
    /// The screen's pixels to a logical one, once a window has been opened.
    pub scale: Option<f64>,
}

/// The last thing that happened out of sight.
#[derive(Clone)]
pub(crate) enum Notice {
    /// Where a page went.
    Report(PathBuf),
    Note(String),
    Problem(String),
}

impl State {
    /// Asks for other models. They are loaded when they are next needed.
    pub fn choose(&mut self, setup: Setup) {
        if setup != self.project.setup {
            self.edit_project().setup = setup;
            self.unload();
        }
    }

    /// Gives up the pack, and all that came from it and is not kept.
    pub fn unload(&mut self) {
        self.models.unload();
        (self.passes, self.unplaced) = Default::default();
        if self.monitor.activity != Activity::Bouncing {
            self.monitor.rest(Activity::Silent);
        }
    }

    /// The project, for a change that the project should be saved for.
    pub fn edit_project(&mut self) -> &mut ProjectState {
        self.is_unsaved = true;
        &mut self.project
    }

    /// The pack in use, or until that has loaded, the one that made the timeline.
    pub fn model(&self) -> Option<&Model> {
        self.models
            .pack
            .loaded()
            .map(|loaded| &loaded.model)
            .or_else(|| self.project.timeline.model())
    }

    /// Whether scores by `model` cannot be set against those being made now.
    pub fn is_foreign(&self, model: Option<&Model>) -> bool {
        self.model().is_some_and(|own| model.is_none_or(|model| model.id != own.id))
    }

    /// Why nothing can be scored, if so.
    pub fn failure(&self) -> Option<&str> {
        match (&self.models.pack, &self.monitor.activity) {
            (PackState::Failed(cause), _) | (_, Activity::Failed(cause)) => Some(cause),
            _ => None,
        }
    }

    /// Lets the timeline as it is now be gone back to.
    pub fn mark_undo(&mut self) {
        self.history.mark(self.project.timeline.clone());
    }

    /// Changes the sections, as one step to undo.
    pub fn edit_edges(&mut self, change: impl FnOnce(&mut Edges)) {
        self.mark_undo();
        let mut edges = self.project.timeline.edges();
        change(&mut edges);
        Timeline::edit(&mut self.edit_project().timeline).edges = Some(edges);
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.history.undo.pop() {
            let undone = self.swap_timeline(earlier);
            self.history.redo.push(undone);
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.history.redo.pop() {
            let redone = self.swap_timeline(later);
            self.history.undo.push(redone);
        }
    }

    pub fn reset(&mut self) {
        self.mark_undo();
        self.swap_timeline(Arc::default());
    }

    /// Unless `render` `is_wanted` on the timeline, it waits for the mixer to say so.
    pub fn offer(&mut self, render: Render, is_wanted: bool) {
        self.unplaced = (!self.is_foreign(Some(&render.legend.model))).then(|| Arc::new(render));
        if is_wanted {
            self.place_render();
        }
    }

    /// Puts the last bounce on the timeline, as a step that can be undone.
    pub fn place_render(&mut self) {
        if let Some(render) = self.unplaced.take() {
            self.mark_undo();
            self.history.swaps += 1;
            self.monitor.live.song = None;
            self.passes.forget_the_last();
            let bars = self.project.bars.clone();
            let timeline = Timeline::edit(&mut self.edit_project().timeline);
            render.put_on(timeline);
            timeline.update_edges(None, &bars);
        }
    }

    /// The host has given a position. What it played before its first one was not the song.
    pub fn note_positions(&mut self) {
        let is_first = !std::mem::replace(&mut self.project.host_gives_positions, true);
        if is_first && !self.project.timeline.song.windows.is_empty() {
            self.reset();
        }
    }

    /// Keeps the timeline as a snapshot.
    pub fn take_snapshot(&mut self) {
        let number = |it: &Snapshot| it.name.strip_prefix("Snapshot ")?.parse::<u32>().ok();
        let last = self.project.snapshots.iter().filter_map(number).max().unwrap_or(0);
        let name = format!("Snapshot {}", u64::from(last) + 1);
        let snapshot = Snapshot::of(name, &self.project.timeline);
        if let Some(snapshot) = snapshot.filter(|it| it.report.status == Status::Scored) {
            let since = self.project.since(&snapshot, &[Origin::Timeline, Origin::Bounce]);
            self.edit_project().shelve(Snapshot { since, ..snapshot });
        }
    }

    /// Takes up what a project remembers.
    pub fn restore(&mut self, mut project: ProjectState) {
        if project.setup != self.project.setup {
            self.unload();
        }
        // The take that is playing has told us this, and will not again.
        project.host_gives_positions |= self.project.host_gives_positions;
        self.swap_timeline(Arc::default());
        (self.project, self.is_unsaved) = (project, false);
        self.history.clear();
        (self.notice, self.unplaced) = (None, None);
        self.shelve_other_packs_timeline();
    }

    /// Scores of two packs must never meet in one timeline, so the older become a snapshot.
    pub fn shelve_other_packs_timeline(&mut self) {
        let is_foreign = |timeline: &Arc<Timeline>| {
            timeline.model().is_some_and(|model| self.is_foreign(Some(model)))
        };
        let timeline = &self.project.timeline;
        let report = is_foreign(timeline).then(|| timeline.report().cloned()).flatten();
        if report.is_some() || self.history.timelines().any(is_foreign) {
            self.history.clear();
        }
        if let Some(report) = report {
            let timeline = self.swap_timeline(Arc::default());
            let snapshot = Snapshot::new(SHELVED.into(), Origin::Timeline, report, 0.0);
            self.project.shelve(Snapshot { timeline: Some(timeline), ..snapshot });
            let note = "The timeline was scored by other models. It is kept under Compare.";
            self.notice = Some(Notice::Note(note.into()));
        }
        self.bring_back_own_timeline();
    }

    /// Its snapshot goes, unless the mixer has named it.
    fn bring_back_own_timeline(&mut self) {
        if self.models.pack.loaded().is_none() || self.project.timeline.model().is_some() {
            return;
        }
        let is_own =
            |it: &Snapshot| it.timeline.is_some() && !self.is_foreign(it.report.model.as_ref());
        let Some(at) = self.project.snapshots.iter().rposition(is_own) else { return };
        let snapshot = &mut self.project.snapshots[at];
        let timeline = snapshot.timeline.take().unwrap_or_default();
        if snapshot.name == SHELVED {
            self.project.snapshots.remove(at);
        }
        self.swap_timeline(timeline);
        self.notice = Some(Notice::Note("The timeline that these models scored is back.".into()));
    }

    fn swap_timeline(&mut self, timeline: Arc<Timeline>) -> Arc<Timeline> {
        self.history.swaps += 1;
        (self.passes, self.monitor.live.song) = (Passes::default(), None);
        std::mem::replace(&mut self.edit_project().timeline, timeline)
    }
}
