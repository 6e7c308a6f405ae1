//! What the three threads share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use nice_plug_egui::RepaintNotifier;
use parking_lot::Mutex;
use songscore_engine::{Pack, Window};

use crate::timeline::Timeline;

/// One plugin instance's shared state. The audio thread touches only its atomics.
#[derive(Default)]
pub struct Link {
    /// How many takes the audio thread has begun.
    pub(crate) takes: AtomicU64,
    /// The newest take that is known to be a bounce. The audio thread learns this while the engine
    /// is still on that take's first packets, none of which may be skipped.
    pub(crate) last_bounce: AtomicU64,
    /// Once a host has given positions, what it plays without one has no place on the timeline.
    pub(crate) host_gives_positions: AtomicBool,
    pub(crate) repaint: RepaintNotifier,
    /// Whether the audio thread is losing audio, which a stalled engine could not tell the editor.
    overflowing: AtomicBool,
    /// Locked only to change a few fields or to clone the `Arc`, never while a model runs.
    snapshot: Mutex<Arc<Snapshot>>,
}

/// All that the editor draws.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub activity: Activity,
    pub pack: Option<Arc<Pack>>,
    /// The newest 10 s of the take that is playing.
    pub now: Option<Window>,
    /// How far the engine has got, if that is a place on the timeline.
    pub playhead_s: Option<f64>,
    pub timeline: Timeline,
    /// Where the last bounce's report went, or why it went nowhere.
    pub report: Option<Result<PathBuf, String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Activity {
    #[default]
    Silent,
    Loading,
    Listening,
    Bouncing,
    /// With a sentence that names the cause.
    Failed(String),
}

impl Snapshot {
    /// Nothing is being heard, so there is no current reading.
    pub fn rest(&mut self, activity: Activity) {
        (self.activity, self.now, self.playhead_s) = (activity, None, None);
    }
}

impl Link {
    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.lock().clone()
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Snapshot)) {
        change(Arc::make_mut(&mut self.snapshot.lock()));
        self.repaint.request_repaint();
    }

    /// Publishes only the change, so that hours of silence do not keep the editor redrawing.
    pub(crate) fn fall_silent(&self) {
        if !matches!(self.snapshot().activity, Activity::Silent | Activity::Failed(_)) {
            self.update(|snapshot| snapshot.rest(Activity::Silent));
        }
    }

    pub(crate) fn is_overflowing(&self) -> bool {
        self.overflowing.load(Relaxed)
    }

    pub(crate) fn set_overflowing(&self, overflowing: bool) {
        self.repaint
            .request_repaint_with(self.overflowing.swap(overflowing, Relaxed) != overflowing);
    }
}
