//! One take on the engine thread: its analysis, and where its results go.

mod ending;
mod publish;
mod report;

use std::sync::Arc;
use std::time::Instant;

use songscore_engine::{Song, Window, catch_panic};

use crate::analysis::placing::Placer;
use crate::analysis::segment::Segment;
use crate::audio::controls::Switch;
use crate::audio::packet::Packet;
use crate::jobs::shared::Shared;
use crate::state::models::Outcome;
use crate::state::monitor::{Activity, engine_fault};
use crate::state::timeline::Timeline;

/// How much audio passes between updates of the editor.
const PUBLISH_S: f64 = 0.125;
/// A shorter rest is part of the music.
pub(crate) const SILENT_AFTER_S: f64 = 1.5;
/// After a live silence this long the analysis is put away, and the next sound starts another.
const ASLEEP_AFTER_S: f64 = 30.0;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// For the timeline.
    Live,
    /// A pass in real time that gets a report.
    Print,
    Bounce,
    /// A bounce while they are not scored.
    Ignored,
}

pub(crate) struct Take {
    shared: Shared,
    rate: u32,
    role: Role,
    /// Where it starts in the project, if it has a place there.
    origin_s: Option<f64>,
    /// Present while its results belong on the timeline.
    placer: Option<Placer>,
    /// None until there is sound, and again after audio was lost: no window spans a gap.
    segment: Option<Result<Segment, String>>,
    /// What the last segment was begun with.
    pack: Option<Outcome>,
    /// The segments before a gap, for the report.
    earlier: Song,
    /// The take before, if playback jumped straight from it to this one.
    previous: Option<Segment>,
    /// Its own windows and cells, in the project's time.
    pass: Song,
    /// In frames from the take's start: what the host has delivered, and what was analysed.
    delivered: u64,
    heard: u64,
    last_sound: u64,
    published: u64,
    /// How many cells the meters were last worked out from.
    metered: usize,
    /// Nothing from before this goes on the timeline, because Hold was on.
    held_until_s: f64,
    arrived: Instant,
    has_gap: bool,
    pub has_its_end: bool,
}

impl Take {
    pub fn new(
        shared: Shared,
        rate: u32,
        first: &Packet,
        origin_s: Option<f64>,
        previous: Option<Segment>,
    ) -> Self {
        let is_print = first.is_print && shared.controls.is_on(Switch::Capture);
        Self {
            role: if is_print { Role::Print } else { Role::Live },
            placer: (origin_s.is_some() && !is_print).then(|| Placer::new(&shared.store.state())),
            segment: None,
            pack: None,
            earlier: Song::default(),
            pass: Song::default(),
            delivered: 0,
            heard: 0,
            last_sound: 0,
            published: 0,
            metered: 0,
            held_until_s: f64::MIN,
            arrived: first.arrived,
            has_gap: false,
            has_its_end: false,
            shared,
            rate,
            origin_s,
            previous,
        }
    }

    pub fn is_on_its_first_window(&self) -> bool {
        let is_unbroken = self.heard == self.delivered;
        is_unbroken && matches!(&self.segment, Some(Ok(s)) if s.analyzer.song().windows.is_empty())
    }

    /// Notes that `packet` went by.
    pub fn miss(&mut self, packet: &Packet) {
        self.delivered = packet.offset + packet.frames()[0].len() as u64;
        (self.arrived, self.has_its_end) = (packet.arrived, packet.ends_take);
        if packet.is_held {
            self.held_until_s = self.position_s(self.delivered);
        }
        if packet.is_of_a_bounce(&self.shared.controls)
            && matches!(self.role, Role::Live | Role::Print)
        {
            self.role = if packet.scores_bounces { Role::Bounce } else { Role::Ignored };
            self.segment.take_if(|_| self.role == Role::Ignored);
            let placer = self.placer.take();
            self.shared.store.update(|state| {
                state.monitor.rest(Activity::Silent);
                placer.map(|placer| placer.withdraw(state))
            });
        }
    }

    /// `pack` is there if the packet has any sound.
    pub fn hear(&mut self, packet: &Packet, is_audible: bool, pack: Option<&Outcome>) {
        self.miss(packet);
        if self.role == Role::Ignored {
            return;
        }
        let is_live = self.role == Role::Live;
        if is_live && pack.zip(self.pack.as_ref()).is_some_and(|(new, old)| !is_same(new, old)) {
            (self.segment, self.pack, self.previous, self.has_gap) = (None, None, None, true);
            (self.pass, self.earlier) = Default::default();
        }
        if is_audible {
            self.last_sound = self.delivered;
        }
        let silence_s = self.seconds(self.delivered - self.last_sound);
        let is_asleep = is_live && silence_s > ASLEEP_AFTER_S;
        let has_other_source = matches!(&self.segment, Some(Ok(s)) if s.has_bus != packet.has_bus);
        if packet.offset > self.heard || (has_other_source && is_live) || is_asleep {
            self.set_segment_aside();
            self.show_gap(packet.offset);
        }
        self.heard = self.delivered;

        if let Some(pack) = pack.filter(|_| self.segment.is_none() && !is_asleep)
            && packet.has_sound()
        {
            // One report is by one pack, whatever is chosen meanwhile.
            let is_after_sound = self.pack.is_some() || self.has_gap;
            let pack = self.pack.get_or_insert_with(|| pack.clone()).clone();
            self.segment = Some(self.begin_segment(packet, pack, is_after_sound));
        }
        let is_silent = silence_s > SILENT_AFTER_S;
        // A bounce's own meters come from its analyzer. These are for the timeline.
        let is_a_bounce = self.role == Role::Bounce;
        let is_metered = !is_silent && (!is_a_bounce || self.origin_s.is_some());
        let mut cells = std::mem::take(&mut self.pass.cells);
        self.with_segment(|segment| {
            if is_a_bounce {
                segment.hurry();
            }
            segment.push(packet, is_metered.then_some(&mut cells))
        });
        self.pass.cells = cells;
        if (self.segment.is_some() || is_silent)
            && self.seconds(self.heard - self.published) >= PUBLISH_S
        {
            self.published = self.heard;
            self.note_beat(packet);
            self.publish(is_silent);
        }
    }

    pub fn length_s(&self) -> f64 {
        self.seconds(self.delivered)
    }

    /// Ends the segment at a gap.
    fn set_segment_aside(&mut self) {
        // A slow pack's only windows may have come since the editor was last told.
        self.read();
        match self.finish_segment(false) {
            Some(Ok(segment)) if self.role != Role::Live => segment.add_to(&mut self.earlier),
            // If this turns out to be a bounce after all, it lacks that part.
            Some(_) => self.has_gap = true,
            None => {}
        }
    }

    fn begin_segment(
        &mut self,
        packet: &Packet,
        pack: Outcome,
        is_after_sound: bool,
    ) -> Result<Segment, String> {
        let pack = pack?;
        let mut segment = Segment::new(pack, self.rate, self.position_s(0), packet, is_after_sound)
            .map_err(|cause| cause.to_string())?;
        // What another pack has encoded means nothing to this one.
        self.previous.take_if(|previous| !Arc::ptr_eq(&previous.pack, &segment.pack));
        if let Some(previous) = &mut self.previous {
            segment.analyzer.follow(&mut previous.analyzer);
        }
        Ok(segment)
    }

    /// A failure ends the segment's analysis, and is kept in its place.
    fn with_segment<T>(
        &mut self,
        work: impl FnOnce(&mut Segment) -> songscore_engine::Result<T>,
    ) -> Option<T> {
        let segment = self.segment.as_mut()?.as_mut().ok()?;
        let result = catch_panic(|| work(segment).map_err(|cause| cause.to_string()));
        let result = result.unwrap_or_else(|cause| Err(engine_fault(&cause)));
        result.map_err(|cause| self.segment = Some(Err(cause))).ok()
    }

    /// There is none if there was no sound.
    fn finish_segment(&mut self, is_loop: bool) -> Option<Result<Segment, String>> {
        if let Some(Ok(segment)) = &mut self.segment {
            segment.finish_cells(&mut self.pass.cells);
        }
        let (cells, previous) = (std::mem::take(&mut self.pass.cells), self.previous.take());
        self.with_segment(|segment| match is_loop {
            true => segment.end_loop(&cells, previous),
            false => segment.analyzer.end(),
        });
        self.pass.cells = cells;
        self.place_windows();
        self.segment.take()
    }

    fn place_windows(&mut self) {
        let (Some(Ok(segment)), Some(placer)) = (&mut self.segment, &mut self.placer) else {
            return;
        };
        while let Some(part) = segment.next_window() {
            let after_s = self.pass.windows.last().map_or(f64::MIN, Window::centre_s);
            self.pass.replace(part.clone(), after_s);
            if part.windows.iter().all(|window| window.start_s >= self.held_until_s) {
                let legend = segment.pack.legend();
                self.shared.store.update(|state| {
                    if !state.is_foreign(Some(&legend.model)) {
                        placer.place(state, legend, part, &self.pass);
                    }
                });
            }
            self.shared.jobs.note_device();
        }
    }

    /// Records that the frames from those heard up to `end` were lost, if there are any.
    fn show_gap(&mut self, end: u64) {
        self.has_gap |= end > self.heard;
        let gap = self.position_s(self.heard).max(self.held_until_s)..self.position_s(end);
        if self.placer.is_some() && !gap.is_empty() {
            self.shared.store.update(|state| {
                Timeline::edit(&mut state.edit_project().timeline).gaps.insert(gap)
            });
        }
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate)
    }

    fn position_s(&self, frames: u64) -> f64 {
        self.origin_s.unwrap_or(0.0) + self.seconds(frames)
    }
}

fn is_same(a: &Outcome, b: &Outcome) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}
