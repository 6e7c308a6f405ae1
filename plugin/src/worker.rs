//! The engine thread's loop: sorts packets into takes, and skips ahead when it has fallen behind.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rtrb::Consumer;
use songscore_engine::Pack;

use crate::capture::Packet;
use crate::link::Activity;
use crate::take::{SILENT_AFTER_S, Take};
use crate::{Link, Playback, Settings};

/// The audio thread cannot wake anyone, so an empty ring is polled.
const POLL: Duration = Duration::from_millis(20);
/// In live play, audio older than the first is skipped until it is no older than the second.
const TOO_OLD: Duration = Duration::from_secs(15);
const FRESH: Duration = Duration::from_secs(10);

pub(crate) struct Worker {
    ring: Consumer<Packet>,
    context: Context,
    take: Option<Take>,
    is_skipping: bool,
}

/// What a take needs from the activation that it is part of.
pub(crate) struct Context {
    pub link: Arc<Link>,
    pub settings: Settings,
    /// Kept, so that a pack that does not load is not tried again at every seek.
    load_error: Option<String>,
}

impl Context {
    pub fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.settings.rate)
    }

    /// Loads the pack on the first call.
    pub fn pack(&mut self) -> Result<Arc<Pack>, String> {
        if let Some(pack) = &self.link.snapshot().pack {
            return Ok(pack.clone());
        }
        if let Some(cause) = &self.load_error {
            return Err(cause.clone());
        }
        self.link.update(|snapshot| snapshot.activity = Activity::Loading);
        let pack = Pack::load(self.settings.pack.as_deref())
            .map_err(|cause| self.load_error.insert(cause.to_string()).clone())?;
        self.link.update(|snapshot| snapshot.pack = Some(pack.clone()));
        Ok(pack)
    }
}

impl Worker {
    pub fn new(link: Arc<Link>, ring: Consumer<Packet>, settings: Settings) -> Self {
        let context = Context { link, settings, load_error: None };
        Self { ring, context, take: None, is_skipping: false }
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
                    // REAPER stops calling the plugin on bypass, and Premiere when stopped.
                    if idle.as_secs_f64() > SILENT_AFTER_S {
                        self.context.link.fall_silent();
                    }
                    std::thread::sleep(POLL);
                    idle += POLL;
                }
            }
        }
        self.end_take();
    }

    fn must_hear(&self, packet: &Packet) -> bool {
        packet.take <= self.context.link.last_bounce.load(Relaxed)
    }

    fn hear(&mut self, packet: &Packet) {
        let limit = if self.is_skipping { FRESH } else { TOO_OLD };
        self.is_skipping = packet.arrived.elapsed() > limit && !self.must_hear(packet);

        if self.take.as_ref().is_some_and(|take| take.number != packet.take) {
            self.end_take();
        }
        let take = self.take.get_or_insert_with(|| {
            let host_gives_positions = &self.context.link.host_gives_positions;
            let origin_s = match packet.origin {
                Playback::At(origin_s) => {
                    host_gives_positions.store(true, Relaxed);
                    Some(origin_s)
                }
                Playback::Unplaced => (!host_gives_positions.load(Relaxed)).then_some(0.0),
            };
            Take::new(packet.take, origin_s)
        });
        if self.is_skipping {
            take.miss(packet);
        } else {
            take.hear(packet, &mut self.context);
        }
        if packet.ends_take {
            self.end_take();
        }
    }

    fn end_take(&mut self) {
        if let Some(take) = self.take.take() {
            take.end(&self.context);
        }
    }
}
