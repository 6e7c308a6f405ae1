//! All that runs on the audio thread. It never allocates, locks or logs, and it waits only while
//! the host is rendering offline.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use nice_plug::prelude::Transport;
use rtrb::{Consumer, Producer, RingBuffer};
use songscore_engine::Frame;

use crate::Link;

const PACKET_FRAMES: usize = 256;
/// A render fills only half of this, which leaves room for the start of the next one.
const RING_S: usize = 30;
/// No host that plays in real time gets this far ahead of the clock.
const RENDERING_LEAD_S: f64 = 10.0;
/// A take too short for that was a bounce if over half of it, and this much, was lead.
const SHORT_BOUNCE_LEAD_S: f64 = 2.0;
/// The wall clock is counted a little fast, so that drift never adds up to a lead.
const CLOCK_ALLOWANCE: f64 = 1.1;
/// Hosts round their positions.
const JUMP_S: f64 = 0.002;

/// What the host's transport is doing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Playback {
    /// It is stopped, or does not say where it is.
    Unplaced,
    /// It plays, and the block starts this many seconds into the project.
    At(f64),
}

impl From<&Transport> for Playback {
    fn from(transport: &Transport) -> Self {
        // A position worked out from beats would jump at each change of tempo.
        let samples = transport.pos_samples.map(|at| at as f64 / f64::from(transport.sample_rate));
        samples
            .or(transport.pos_seconds)
            .filter(|_| transport.playing)
            .map_or(Self::Unplaced, Self::At)
    }
}

/// A piece of one take.
#[derive(Clone, Copy)]
pub(crate) struct Packet {
    /// Counts up through the life of the plugin.
    pub take: u64,
    /// Where the take began.
    pub origin: Playback,
    /// Frames of the take before this packet, lost ones included.
    pub offset: u64,
    /// When the host delivered it.
    pub arrived: Instant,
    pub ends_take: bool,
    pub is_bounce: bool,
    len: usize,
    frames: [Frame; PACKET_FRAMES],
}

impl Packet {
    pub fn frames(&self) -> &[Frame] {
        &self.frames[..self.len]
    }
}

pub(crate) struct Capture {
    link: Arc<Link>,
    ring: Producer<Packet>,
    rate: f64,
    flagged_offline: bool,
    /// Being filled.
    packet: Packet,
    /// The last block's position, and where the next block is due. None between takes.
    last: Option<(Playback, f64)>,
    /// The audio that the host has delivered in this take, less the time that it took over it.
    lead_s: f64,
    /// When we last gave the thread back, so that our own waiting is not held against the host.
    returned: Instant,
}

impl Capture {
    /// Allocates the ring. The capture is for the audio thread, the consumer for the engine's.
    pub fn new(link: Arc<Link>, rate: u32, flagged_offline: bool) -> (Self, Consumer<Packet>) {
        let packet = Packet {
            take: 0,
            origin: Playback::Unplaced,
            offset: 0,
            arrived: Instant::now(),
            ends_take: false,
            is_bounce: false,
            len: 0,
            frames: [[0.0; 2]; _],
        };
        let (mut ring, mut consumer) = RingBuffer::new(RING_S * rate as usize / PACKET_FRAMES + 2);
        // Going round once maps the ring's pages, which the audio thread must not wait for.
        while ring.push(packet).is_ok() {}
        while consumer.pop().is_ok() {}
        let (rate, returned) = (rate.into(), packet.arrived);
        (
            Self { link, ring, rate, flagged_offline, packet, last: None, lead_s: 0.0, returned },
            consumer,
        )
    }

    pub fn process(&mut self, left: &[f32], right: &[f32], playback: Playback) {
        if left.is_empty() {
            return;
        }
        let (now, block_s) = (Instant::now(), left.len() as f64 / self.rate);
        self.follow(playback, block_s, now);
        let elapsed_s = CLOCK_ALLOWANCE * (now - self.returned).as_secs_f64();
        self.lead_s =
            (self.lead_s + block_s - elapsed_s).clamp(-RENDERING_LEAD_S, 2.0 * RENDERING_LEAD_S);
        let is_rendering = self.flagged_offline || self.lead_s > RENDERING_LEAD_S;
        self.mark_bounce(is_rendering);

        self.packet.arrived = now;
        for (&left, &right) in left.iter().zip(right) {
            self.packet.frames[self.packet.len] = [left, right];
            self.packet.len += 1;
            if self.packet.len == PACKET_FRAMES {
                while is_rendering && self.is_half_full() && !self.ring.is_abandoned() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                self.send();
            }
        }
        self.returned = Instant::now();
    }

    pub fn end_take(&mut self) {
        if self.last.take().is_some() {
            let take_s = self.packet.offset as f64 / self.rate;
            self.mark_bounce(self.lead_s > SHORT_BOUNCE_LEAD_S.max(take_s / 2.0));
            self.packet.ends_take = true;
            self.send();
        }
    }

    /// Begins a new take unless this block carries on from the last.
    fn follow(&mut self, playback: Playback, block_s: f64, now: Instant) {
        let starts_s = match (self.last, playback) {
            // Some hosts give one position for several blocks, or for all of them.
            (Some((last, due_s)), _) if last == playback => due_s,
            (Some((Playback::At(_), due_s)), Playback::At(at_s))
                if (at_s - due_s).abs() < JUMP_S =>
            {
                at_s
            }
            _ => {
                self.end_take();
                self.packet.take = self.link.takes.fetch_add(1, Relaxed) + 1;
                self.packet.origin = playback;
                (self.packet.offset, self.packet.ends_take, self.packet.is_bounce) =
                    (0, false, false);
                (self.lead_s, self.returned) = (0.0, now);
                if let Playback::At(at_s) = playback { at_s } else { 0.0 }
            }
        };
        self.last = Some((playback, starts_s + block_s));
    }

    fn mark_bounce(&mut self, is_bounce: bool) {
        if is_bounce {
            self.packet.is_bounce = true;
            self.link.last_bounce.store(self.packet.take, Relaxed);
        }
    }

    fn is_half_full(&self) -> bool {
        self.ring.slots() < self.ring.buffer().capacity() / 2
    }

    /// A packet that finds no room is lost, and the next one's offset shows it.
    fn send(&mut self) {
        self.link.set_overflowing(self.ring.push(self.packet).is_err());
        self.packet.offset += self.packet.len as u64;
        self.packet.len = 0;
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.end_take();
    }
}
