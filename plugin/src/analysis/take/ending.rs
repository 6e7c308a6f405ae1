//! How a take ends: with a stop, a jump, or as one pass of a loop.

use std::time::Duration;

use crate::analysis::segment::{SAME_PLACE_S, Segment};
use crate::analysis::take::{Role, Take};
use crate::audio::packet::{Packet, Playback};
use crate::state::State;
use crate::state::monitor::Activity;

/// Playback went on if the next take came this soon.
const AT_ONCE: Duration = Duration::from_millis(500);

impl Take {
    /// How far from its own start playback goes on, if it jumps straight to `next`.
    pub fn jump_s(&self, next: Option<&Packet>) -> Option<f64> {
        let next =
            next.filter(|next| next.arrived.saturating_duration_since(self.arrived) < AT_ONCE);
        match (self.role, self.origin_s, next?.origin) {
            (Role::Live, Some(origin_s), Playback::At(next_s)) => Some(next_s - origin_s),
            _ => None,
        }
    }

    /// If that jump makes it one pass of a loop: [`Segment::repeated_s`].
    pub fn repeated_s(&self, jump_s: Option<f64>) -> Option<f64> {
        let segment = self.segment.as_ref()?.as_ref().ok().filter(|_| self.is_a_pass(jump_s))?;
        segment.repeated_s(&self.pass.cells, self.previous.as_ref())
    }

    /// For a pass that is passed over. The next one then follows the one before it.
    pub fn give_up_previous(&mut self) -> Option<Segment> {
        self.previous.take()
    }

    /// Whether it has gone on for longer than another pass of that loop would.
    pub fn outlasts(&self, pass: &Self) -> bool {
        self.length_s() > pass.length_s() + 2.0 * SAME_PLACE_S
    }

    fn is_a_pass(&self, jump_s: Option<f64>) -> bool {
        jump_s.is_some_and(|jump_s| jump_s.abs() < SAME_PLACE_S) && self.delivered == self.heard
    }

    /// Ends the take. If playback jumps straight on, returns what the next one's readings follow.
    pub fn end(mut self, jump_s: Option<f64>) -> Option<Segment> {
        let finished = self.finish_segment(self.is_a_pass(jump_s));
        if self.role != Role::Ignored {
            self.show_gap(self.delivered);
        }
        if let Some(mut placer) = self.placer.take().filter(|_| self.last_sound > 0) {
            let is_held = self.held_until_s >= self.position_s(self.delivered);
            let pass = std::mem::take(&mut self.pass);
            let legend = self.pack.iter().flatten().next().map(|pack| pack.legend());
            let own =
                |state: &State| legend.as_ref().filter(|it| !state.is_foreign(Some(&it.model)));
            // The verdict does not wait for the rest, which takes a while on a long timeline.
            self.shared
                .store
                .update(|state| own(state).map(|it| placer.list(state, pass.clone(), it)));
            let tail = Some(&pass).filter(|_| !is_held);
            self.shared.store.update(|state| own(state).map(|_| placer.finish(state, tail)));
        }

        if finished.is_none() && jump_s.is_none() {
            self.shared.store.fall_silent();
        }
        self.shared.jobs.note_device();
        if matches!(self.role, Role::Bounce | Role::Print)
            && let Some(report) = self.with_earlier(finished.as_ref())
        {
            self.report(report, finished.iter().flatten().next());
        }
        let activity = match finished? {
            Ok(segment) if jump_s.is_some() => {
                self.segment = Some(Ok(segment));
                self.read();
                return self.segment?.ok();
            }
            Ok(_) => Activity::Silent,
            Err(cause) => Activity::Failed(cause),
        };
        self.shared.store.update(|state| state.monitor.rest(activity));
        None
    }
}
