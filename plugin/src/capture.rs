//! All that runs on the audio thread. It never allocates, locks or logs, and it waits only while
//! the host is rendering offline.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer, RingBuffer};
use songscore_engine::{Beat, Frame};

use crate::{Link, Playback, Switch};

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

/// What the host hands over in one call.
pub struct Block<'a> {
    /// Left and right. For mono, the same channel twice.
    pub mix: [&'a [f32]; 2],
    /// The same of the sidechain. Empty where the host has none.
    pub sidechain: [&'a [f32]; 2],
    /// Where the block is.
    pub playback: Playback,
    /// Where it is in the music.
    pub beat: Option<Beat>,
    /// When the host made the call.
    pub arrived: Instant,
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
    is_bounce: bool,
    pub beat: Option<Beat>,
    /// The switches as they were for this packet.
    pub is_held: bool,
    pub has_bus: bool,
    /// The switches as they were when the take began.
    pub is_print: bool,
    pub scores_bounces: bool,
    len: usize,
    /// Of the mix, and of the vocal bus.
    frames: [[Frame; PACKET_FRAMES]; 2],
}

impl Packet {
    pub fn frames(&self) -> [&[Frame]; 2] {
        self.frames.each_ref().map(|frames| &frames[..self.len])
    }

    pub fn is_of_a_bounce(&self, link: &Link) -> bool {
        self.is_bounce || link.last_bounce.load(Relaxed) == self.take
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
            beat: None,
            is_held: false,
            has_bus: false,
            is_print: false,
            scores_bounces: false,
            len: 0,
            frames: [[[0.0; 2]; _]; 2],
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

    pub fn process(&mut self, block: &Block) {
        let &Block { mix: [left, right], sidechain, playback, beat, arrived: now } = block;
        if left.is_empty() {
            return;
        }
        let (entered, block_s) = (Instant::now(), left.len() as f64 / self.rate);
        self.follow(playback, block_s, now);
        let elapsed_s = CLOCK_ALLOWANCE * (now - self.returned).as_secs_f64();
        self.lead_s =
            (self.lead_s + block_s - elapsed_s).clamp(-RENDERING_LEAD_S, 2.0 * RENDERING_LEAD_S);
        let is_rendering = self.flagged_offline || self.lead_s > RENDERING_LEAD_S;
        self.mark_bounce(is_rendering);

        (self.packet.arrived, self.packet.beat) = (now, beat);
        self.packet.is_held = self.link.is_on(Switch::Hold);
        self.packet.has_bus = self.link.is_on(Switch::Sidechain);
        let is_wanted = self.packet.scores_bounces || !self.packet.is_bounce;
        for (index, (&left, &right)) in left.iter().zip(right).enumerate().filter(|_| is_wanted) {
            let [mix, bus] = &mut self.packet.frames;
            mix[self.packet.len] = [left, right];
            bus[self.packet.len] = sidechain.map(|channel| *channel.get(index).unwrap_or(&0.0));
            self.packet.len += 1;
            if self.packet.len == PACKET_FRAMES {
                while is_rendering && self.is_half_full() && !self.ring.is_abandoned() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                self.send();
            }
        }
        self.returned = now + entered.elapsed();
    }

    pub fn backlog_s(&self) -> f64 {
        let packets = self.ring.buffer().capacity() - self.ring.slots();
        (packets * PACKET_FRAMES) as f64 / self.rate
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
                self.packet.is_print =
                    self.link.is_on(Switch::Capture) && playback != Playback::Unplaced;
                self.packet.scores_bounces = self.link.is_on(Switch::ScoreBounces);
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
