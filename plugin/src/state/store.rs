//! The one lock around the state, and saving and loading through it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Mutex, RwLock};

use crate::audio::controls::{Controls, Switch};
use crate::state::State;
use crate::state::format::{self, Fields};
use crate::state::monitor::Activity;

/// One instance's state, for every thread but the audio thread.
pub struct Store {
    /// Locked only to clone or swap the `Arc`, so the editor never waits to draw it.
    state: Mutex<Arc<State>>,
    /// Held while a copy of it is changed, and never while a model runs.
    turn: Mutex<()>,
    /// Whether the editor has drawn the timeline since that last changed.
    is_watched: AtomicBool,
    controls: Arc<Controls>,
    /// Called, on any thread, when a project that was saved has changed.
    pub(crate) on_unsaved: RwLock<Option<Box<dyn Fn() + Send + Sync>>>,
}

impl Store {
    pub(crate) fn new(controls: Arc<Controls>) -> Self {
        let (state, turn, is_watched, on_unsaved) = Default::default();
        Self { state, turn, is_watched, controls, on_unsaved }
    }

    /// What the project remembers.
    pub fn save(&self) -> Fields {
        let state = self.mark_saved();
        format::write(&state.project, state.refused.as_deref())
    }

    /// Takes up what [`Self::save`] gave. Fields that are refused leave the project as it is.
    pub fn load(&self, fields: &Fields) {
        let (project, refused) = format::read(fields);
        self.update(|state| {
            if project.is_some() || refused.is_none() {
                state.restore(project.unwrap_or_default());
            }
            state.refused = refused.map(Arc::new);
        });
    }

    /// Keeps a whole state that the framework has refused.
    pub(crate) fn keep_unreadable(&self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.load(&format::unreadable(bytes));
        }
    }

    /// That state, while there is nothing else to save: whatever wrote it can then still read it.
    pub(crate) fn unreadable_alone(&self) -> Option<Vec<u8>> {
        let state = self.state();
        let switches = [Switch::Hold, Switch::Sidechain, Switch::ScoreBounces];
        let is_untouched =
            switches.map(|switch| self.controls.is_on(switch)) == [false, false, true];
        state
            .refused
            .as_ref()
            .filter(|_| is_untouched && !state.project.has_work())?
            .unreadable_alone()
    }

    pub(crate) fn state(&self) -> Arc<State> {
        self.state.lock().clone()
    }

    /// The state, for the editor. Whoever next changes the timeline then works out its overview too.
    pub(crate) fn watch(&self) -> Arc<State> {
        self.is_watched.store(true, Relaxed);
        self.state()
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let (turn, old) = (self.turn.lock(), self.state());
        let mut state = State::clone(&old);
        let result = change(&mut state);
        let (is_news, timeline) = (!old.is_unsaved && state.is_unsaved, &state.project.timeline);
        if !Arc::ptr_eq(timeline, &old.project.timeline) && self.is_watched.swap(false, Relaxed) {
            timeline.overview();
        }
        *self.state.lock() = Arc::new(state);
        drop(turn);
        self.controls.request_repaint();
        if is_news {
            self.on_unsaved.read_recursive().iter().for_each(|call| call());
        }
        result
    }

    /// The state that is being saved.
    fn mark_saved(&self) -> Arc<State> {
        let state = self.state();
        if !state.is_unsaved {
            return state;
        }
        self.update(|state| {
            state.is_unsaved = false;
            Arc::new(state.clone())
        })
    }

    /// Publishes only a change, so that hours of silence do not keep the editor redrawing. A failure
    /// stays in sight.
    pub(crate) fn rest(&self, activity: Activity) {
        let shown = &self.state().monitor.activity;
        if *shown != activity && !matches!(shown, Activity::Failed(_)) {
            self.update(|state| state.monitor.rest(activity));
        }
    }

    pub(crate) fn fall_silent(&self) {
        self.rest(Activity::Silent);
    }
}
