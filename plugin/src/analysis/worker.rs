//! One instance's work on the engine threads: sorts packets into takes, and skips ahead when it has
//! fallen behind.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rtrb::Consumer;
use songscore_engine::catch_panic;

use crate::analysis::loops::Loops;
use crate::analysis::segment::Segment;
use crate::analysis::take::{SILENT_AFTER_S, Take};
use crate::audio::controls::Switch;
use crate::audio::packet::{Packet, Playback};
use crate::jobs::shared::Shared;
use crate::state::State;
use crate::state::models::Outcome;
use crate::state::monitor::Activity;

/// The audio thread cannot wake anyone, so an empty ring is polled: more slowly during silence.
const POLL: Duration = Duration::from_millis(40);
const SLOW_POLL: Duration = Duration::from_millis(250);
/// A render is held up for as long as the ring is not looked at.
const RENDER_POLL: Duration = Duration::from_millis(2);
/// After this long, the other instances get a turn.
const TURN: Duration = Duration::from_millis(50);
/// A take that has ended waits this long for the next, whose start tells whether it was a loop.
const NEXT_TAKE: Duration = Duration::from_millis(120);
/// A host that has not called for this long has stopped. A render may only be loading something.
const STOPPED: Duration = Duration::from_secs(2);
const RENDER_STOPPED: Duration = Duration::from_secs(10);
/// A shorter take is scrubbing, and is not worth setting up an analysis for.
const SCRAP_S: f64 = 0.2;
/// In live play, audio older than the first is skipped until it is no older than the second.
const TOO_OLD: Duration = Duration::from_secs(15);
const FRESH: Duration = Duration::from_secs(10);

pub(crate) struct Worker {
    shared: Shared,
    ring: Consumer<Packet>,
    rate: u32,
    /// Of the take that packets are coming from.
    number: u64,
    /// None for a scrap, and for the rest of a take that made the engine fail.
    take: Option<Take>,
    /// What ends it, if the host does not.
    ending: Option<Packet>,
    /// The take before, if playback jumped straight on from it.
    previous: Option<Segment>,
    loops: Loops,
    /// How much has come in scraps since the last real take.
    scraps_s: f64,
    is_skipping: bool,
    /// When the last packet was dealt with, and the last that needs an answer soon.
    last_packet: Instant,
    last_urgent: Instant,
}

impl Worker {
    pub fn new(shared: Shared, ring: Consumer<Packet>, rate: u32) -> Self {
        Self {
            shared,
            ring,
            rate,
            number: 0,
            take: None,
            ending: None,
            previous: None,
            loops: Loops::default(),
            scraps_s: 0.0,
            is_skipping: false,
            last_packet: Instant::now(),
            last_urgent: Instant::now(),
        }
    }

    /// Works for a while, and returns how long to wait before the next turn. There is none once the
    /// capture is gone and every bounce has its report.
    pub fn turn(&mut self) -> Option<Duration> {
        catch_panic(|| self.work()).unwrap_or_else(|cause| {
            (self.take, self.previous, self.loops) = Default::default();
            self.shared.store.update(|state| state.monitor.fail(&cause));
            // It may be the next packet that is at fault.
            self.number = self.ring.pop().map_or(self.number, |packet| packet.take);
            Some(Duration::ZERO)
        })
    }

    fn work(&mut self) -> Option<Duration> {
        let (began, is_closed) = (Instant::now(), self.ring.is_abandoned());
        let mut pack = None;
        while let Ok(&packet) = self.ring.peek() {
            if !is_closed || self.must_hear(&packet) {
                if packet.take != self.number && !self.begin(&packet, is_closed) {
                    break;
                }
                if self.take.is_some() && pack.is_none() && packet.has_sound() {
                    pack = self.shared.jobs.pack();
                    if pack.is_none() {
                        return Some(POLL / 4);
                    }
                }
                self.ring.pop().ok();
                self.hear(&packet, pack.as_ref());
            } else {
                self.ring.pop().ok();
            }
            if self.last_packet - began > TURN {
                return Some(Duration::ZERO);
            }
        }
        if is_closed {
            self.end_take(None);
            self.loops.settle();
            self.shared.store.fall_silent();
            return None;
        }
        Some(self.rest())
    }

    fn rest(&mut self) -> Duration {
        let idle = self.last_packet.elapsed();
        if idle >= NEXT_TAKE && self.take.as_ref().is_some_and(|take| take.has_its_end) {
            self.end_take(None);
        }
        // REAPER stops calling the plugin on bypass, and Premiere when stopped.
        if let Some(ending) = self.ending.filter(|ending| self.has_stopped(ending, idle)) {
            self.shared.controls.given_up.store(ending.take, Relaxed);
            if ending.is_of_a_bounce(&self.shared.controls) {
                self.shared.controls.last_bounce.fetch_max(ending.take, Relaxed);
            }
            self.take.iter_mut().for_each(|take| take.miss(&ending));
            self.end_take(None);
        }
        if idle.as_secs_f64() > SILENT_AFTER_S {
            self.loops.settle();
            self.shared.store.fall_silent();
        }
        if idle < POLL
            && self.shared.controls.last_bounce.load(Relaxed) == self.number
            && self.number > 0
        {
            return RENDER_POLL;
        }
        let is_urgent = self.last_urgent.elapsed().as_secs_f64() < SILENT_AFTER_S;
        if is_urgent || self.shared.controls.is_on(Switch::Offline) { POLL } else { SLOW_POLL }
    }

    fn has_stopped(&self, ending: &Packet, idle: Duration) -> bool {
        let is_bounce = ending.is_of_a_bounce(&self.shared.controls);
        // A bounce that is not scored sends nothing as it goes on.
        let is_unheard = is_bounce && !ending.scores_bounces;
        let limit = if is_bounce { RENDER_STOPPED } else { STOPPED };
        !is_unheard && idle.min(ending.arrived.elapsed()) > limit
    }

    fn must_hear(&self, packet: &Packet) -> bool {
        packet.is_print || packet.take <= self.shared.controls.last_bounce.load(Relaxed)
    }

    fn end_take(&mut self, next: Option<&Packet>) {
        self.ending = None;
        if let Some(take) = self.take.take() {
            let jump_s = take.jump_s(next);
            self.previous = self.loops.end(take, jump_s);
            self.shared.controls.settled.fetch_max(self.number, Relaxed);
        }
    }

    /// Begins the take of `first`, unless too little of it has come to tell whether it is a scrap.
    fn begin(&mut self, first: &Packet, is_closed: bool) -> bool {
        self.end_take(Some(first));
        self.shared.controls.settled.fetch_max(first.take - 1, Relaxed);
        let Some(is_scrap) = self.is_scrap(first.take).or(is_closed.then_some(true)) else {
            self.last_urgent = Instant::now();
            return false;
        };
        self.number = first.take;
        if is_scrap {
            self.loops.settle();
        } else {
            let host_gives_positions = self.shared.store.state().project.host_gives_positions;
            let origin_s = match first.origin {
                Playback::At(origin_s) => {
                    self.shared.store.update(State::note_positions);
                    Some(origin_s)
                }
                Playback::Unplaced => (!host_gives_positions).then_some(0.0),
            };
            let (shared, previous) = (self.shared.clone(), self.previous.take());
            self.take = Some(Take::new(shared, self.rate, first, origin_s, previous));
            self.scraps_s = 0.0;
        }
        true
    }

    fn is_scrap(&mut self, take: u64) -> Option<bool> {
        let (rate, ahead) = (f64::from(self.rate), self.ring.read_chunk(self.ring.slots()).ok()?);
        let (first, second) = ahead.as_slices();
        first.iter().chain(second).find_map(|packet| match packet.take == take {
            true if packet.offset as f64 >= SCRAP_S * rate => Some(false),
            true => packet.ends_take.then_some(true),
            false => Some(true),
        })
    }

    fn hear(&mut self, packet: &Packet, pack: Option<&Outcome>) {
        let is_audible = packet.is_audible();
        let limit = if self.is_skipping { FRESH } else { TOO_OLD };
        let is_late = packet.arrived.elapsed() > limit && !self.must_hear(packet);
        if let Some(take) = &mut self.take {
            self.ending = Some(packet.ending());
            // However slow the pack is, what it has started on gets one whole window.
            self.is_skipping = is_late && !take.is_on_its_first_window();
            if self.is_skipping {
                take.miss(packet)
            } else {
                take.hear(packet, is_audible, pack)
            }
            self.loops.follow(take);
        } else {
            self.scraps_s += packet.frames()[0].len() as f64 / f64::from(self.rate);
            if self.scraps_s > SILENT_AFTER_S {
                (self.scraps_s, self.previous) = (0.0, None);
                self.shared.store.rest(if is_audible {
                    Activity::Jumping
                } else {
                    Activity::Silent
                });
            }
        }
        self.last_packet = Instant::now();
        if is_audible || self.must_hear(packet) {
            self.last_urgent = self.last_packet;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::pool::PoolSlot;
    use crate::audio::capture::{Block, Capture};
    use crate::jobs::runner::Folders;

    #[test]
    fn a_panic_in_the_engine_becomes_a_message_and_the_next_take_is_heard() {
        let shared = Shared::new(Folders::default());
        let (mut capture, ring) = Capture::new(shared.controls.clone(), 48_000);
        let slot = PoolSlot::new(Worker::new(shared.clone(), ring, 48_000)).unwrap();
        let wait_until = |is_so: &dyn Fn(Option<&str>) -> bool| {
            let deadline = Instant::now() + Duration::from_secs(60);
            while !is_so(shared.store.state().failure()) {
                assert!(Instant::now() < deadline);
                std::thread::sleep(POLL);
            }
        };

        capture.send_broken_packet();
        wait_until(&|failure| failure.is_some_and(|cause| cause.contains("out of range")));

        let (mix, playback) = ([&[0.1; 24_000][..]; 2], Playback::At(0.0));
        capture.process(&Block {
            mix,
            sidechain: mix,
            playback,
            beat: None,
            arrived: Instant::now(),
        });
        wait_until(&|failure| failure.is_none());
        drop(capture);
        slot.leave(|| false);
        shared.jobs.close();
    }
}
