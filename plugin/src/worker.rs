//! The engine thread's loop: sorts packets into takes, and skips ahead when it has fallen behind.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rtrb::Consumer;

use crate::capture::Packet;
use crate::take::{SILENT_AFTER_S, Take};
use crate::view::View;
use crate::{Link, Playback};

/// The audio thread cannot wake anyone, so an empty ring is polled.
const POLL: Duration = Duration::from_millis(20);
/// A take that has ended waits this long for the next, whose start tells whether it was a loop.
const NEXT_TAKE: Duration = Duration::from_millis(200);
/// In live play, audio older than the first is skipped until it is no older than the second.
const TOO_OLD: Duration = Duration::from_secs(15);
const FRESH: Duration = Duration::from_secs(10);

pub(crate) struct Worker {
    link: Arc<Link>,
    ring: Consumer<Packet>,
    rate: u32,
    take: Option<Take>,
    is_skipping: bool,
}

impl Worker {
    pub fn new(link: Arc<Link>, ring: Consumer<Packet>, rate: u32) -> Self {
        Self { link, ring, rate, take: None, is_skipping: false }
    }

    /// Returns once the capture is gone and every bounce has its report.
    pub fn run(mut self) {
        let mut idle = Duration::ZERO;
        loop {
            let is_closed = self.ring.is_abandoned();
            match self.ring.pop() {
                Ok(packet) if is_closed && !self.must_hear(&packet) => break,
                Ok(packet) => {
                    idle = Duration::ZERO;
                    self.hear(&packet);
                }
                Err(_) if is_closed => break,
                Err(_) => {
                    if let Some(take) = self.take.take_if(|t| t.has_its_end && idle >= NEXT_TAKE) {
                        take.end(None);
                    }
                    // REAPER stops calling the plugin on bypass, and Premiere when stopped.
                    if idle.as_secs_f64() > SILENT_AFTER_S {
                        self.link.fall_silent();
                    }
                    std::thread::sleep(POLL);
                    idle += POLL;
                }
            }
        }
        self.take.map(|take| take.end(None));
        self.link.fall_silent();
    }

    fn must_hear(&self, packet: &Packet) -> bool {
        packet.is_print || packet.take <= self.link.last_bounce.load(Relaxed)
    }

    fn hear(&mut self, packet: &Packet) {
        let limit = if self.is_skipping { FRESH } else { TOO_OLD };
        self.is_skipping = packet.arrived.elapsed() > limit && !self.must_hear(packet);

        let ended = self.take.take_if(|take| take.number != packet.take);
        let previous = ended.and_then(|take| take.end(Some(packet)));
        let take = self.take.get_or_insert_with(|| {
            let host_gives_positions = self.link.view().memory.host_gives_positions;
            let origin_s = match packet.origin {
                Playback::At(origin_s) => {
                    self.link.update(View::note_positions);
                    Some(origin_s)
                }
                Playback::Unplaced => (!host_gives_positions).then_some(0.0),
            };
            Take::new(self.link.clone(), self.rate, packet, origin_s, previous)
        });
        if self.is_skipping {
            take.miss(packet);
        } else {
            take.hear(packet);
        }
    }
}
