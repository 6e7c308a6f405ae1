//! One take on the engine thread: its analysis, and where its results go.

use std::sync::Arc;
use std::time::{Duration, Instant};

use songscore_engine::{Analyzer, Meters, Report, SHORTEST_S, Song, Status};

use crate::capture::Packet;
use crate::placing::Placer;
use crate::stretch::Stretch;
use crate::timeline::Timeline;
use crate::view::Activity;
use crate::{Link, Playback, Switch, reports};

/// How much audio passes between updates of the editor.
const PUBLISH_S: f64 = 0.125;
/// A shorter rest is part of the music.
pub(crate) const SILENT_AFTER_S: f64 = 1.5;
/// The engine says that it is behind once the audio in its hands is this old.
const BEHIND: Duration = Duration::from_secs(4);
/// Playback went on if the next take came this soon.
const AT_ONCE: Duration = Duration::from_millis(500);
/// A loop's passes start this close together, even in a host that loops between blocks.
const SAME_START_S: f64 = 0.2;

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
    pub number: u64,
    link: Arc<Link>,
    rate: u32,
    role: Role,
    /// Where it starts in the project, if it has a place there.
    origin_s: Option<f64>,
    /// Present while its results belong on the timeline.
    placer: Option<Placer>,
    /// None until there is sound, and again after audio was lost: no window spans a gap.
    stretch: Option<Result<Stretch, String>>,
    /// The take before, if playback jumped straight from it to this one.
    previous: Option<Analyzer>,
    /// Its own windows and cells, in the project's time.
    pass: Song,
    /// In frames from the take's start: what the host has delivered, and what was analysed.
    delivered: u64,
    heard: u64,
    last_sound: u64,
    published: u64,
    /// Nothing from before this goes on the timeline, because Hold was on.
    held_until_s: f64,
    arrived: Instant,
    has_gap: bool,
    pub has_its_end: bool,
}

impl Take {
    pub fn new(
        link: Arc<Link>,
        rate: u32,
        first: &Packet,
        origin_s: Option<f64>,
        previous: Option<Analyzer>,
    ) -> Self {
        let is_print = first.is_print && link.is_on(Switch::Capture);
        Self {
            number: first.take,
            role: if is_print { Role::Print } else { Role::Live },
            placer: (origin_s.is_some() && !is_print).then(|| Placer::new(&link.view())),
            stretch: None,
            pass: Song::default(),
            delivered: 0,
            heard: 0,
            last_sound: 0,
            published: 0,
            held_until_s: f64::MIN,
            arrived: first.arrived,
            has_gap: false,
            has_its_end: false,
            link,
            rate,
            origin_s,
            previous,
        }
    }

    /// Notes that `packet` went by.
    pub fn miss(&mut self, packet: &Packet) {
        self.delivered = packet.offset + packet.frames()[0].len() as u64;
        (self.arrived, self.has_its_end) = (packet.arrived, packet.ends_take);
        if packet.is_held {
            self.held_until_s = self.position_s(self.delivered);
        }
        if packet.is_of_a_bounce(&self.link) && matches!(self.role, Role::Live | Role::Print) {
            self.role = if packet.scores_bounces { Role::Bounce } else { Role::Ignored };
            self.stretch.take_if(|_| self.role == Role::Ignored);
            let placer = self.placer.take();
            self.link.update(|view| {
                view.rest(Activity::Silent);
                placer.map(|placer| placer.withdraw(view))
            });
        }
    }

    pub fn hear(&mut self, packet: &Packet) {
        self.miss(packet);
        if self.role == Role::Ignored {
            return;
        }
        let has_other_source = matches!(&self.stretch, Some(Ok(s)) if s.has_bus != packet.has_bus);
        if packet.offset > self.heard || (has_other_source && self.role == Role::Live) {
            self.finish_stretch(false);
            self.show_gap(packet.offset);
        }
        self.heard = self.delivered;

        if packet.frames()[0].as_flattened().iter().any(|&sample| sample != 0.0) {
            if self.stretch.is_none() {
                self.stretch = Some(self.begin_stretch(packet));
            }
            self.last_sound = self.heard;
        }
        let is_silent = self.seconds(self.heard - self.last_sound) > SILENT_AFTER_S;
        let mut cells = std::mem::take(&mut self.pass.cells);
        self.with_stretch(|stretch| stretch.push(packet, is_silent, &mut cells));
        self.pass.cells = cells;
        if (self.stretch.is_some() || is_silent)
            && self.seconds(self.heard - self.published) >= PUBLISH_S
        {
            self.published = self.heard;
            self.note_beat(packet);
            self.publish(is_silent);
        }
    }

    /// Ends the take. If playback jumps straight on to `next`, returns what its readings follow.
    pub fn end(mut self, next: Option<&Packet>) -> Option<Analyzer> {
        let next =
            next.filter(|next| next.arrived.saturating_duration_since(self.arrived) < AT_ONCE);
        let jump = match (self.role, self.origin_s, next.map(|next| next.origin)) {
            (Role::Live, Some(origin_s), Some(Playback::At(next_s))) => Some(next_s - origin_s),
            _ => None,
        };
        let is_loop =
            jump.is_some_and(|jump| jump.abs() < SAME_START_S) && self.delivered == self.heard;
        let finished = self.finish_stretch(is_loop);
        if self.role != Role::Ignored {
            self.show_gap(self.delivered);
        }
        if let Some(mut placer) = self.placer.take().filter(|_| self.last_sound > 0) {
            let is_held = self.held_until_s >= self.position_s(self.delivered);
            let pass = std::mem::take(&mut self.pass);
            self.link.update(|view| {
                placer.finish(view, Some(&pass).filter(|_| !is_held));
                view.passes.add(pass, &placer.before.song);
            });
        }

        if finished.is_none() && jump.is_none() {
            self.link.fall_silent();
        }
        let (report, mut analyzer) = finished?;
        let goes_on = jump.is_some() && report.error.is_none();
        let reading = analyzer.as_mut().filter(|_| goes_on).and_then(|a| a.reading().ok()?);
        self.link.update(|view| match &report.error {
            _ if goes_on => view.live.now = reading.map(Arc::new).or(view.live.now.take()),
            error => view.rest(error.clone().map_or(Activity::Silent, Activity::Failed)),
        });
        self.report(report);
        analyzer.filter(|_| goes_on)
    }

    fn report(&self, mut report: Report) {
        let title = match self.role {
            Role::Bounce => "Bounce",
            Role::Print if self.link.is_on(Switch::Capture) => "Print",
            _ => return,
        };
        if self.seconds(self.delivered) >= SHORTEST_S
            && matches!(report.status, Status::Scored | Status::Error)
        {
            if self.has_gap || !self.has_its_end {
                report.incomplete = true;
                report.warnings.push("Some audio was lost, and this report leaves it out.".into());
            }
            if self.role == Role::Print {
                self.link.set(Switch::Capture, false);
            }
            reports::of_a_bounce(&self.link, title, report, self.origin_s.unwrap_or(0.0));
        }
    }

    fn begin_stretch(&mut self, packet: &Packet) -> Result<Stretch, String> {
        let (pack, is_after_sound) = (self.link.pack()?, self.last_sound > 0 || self.has_gap);
        let mut stretch = Stretch::new(pack, self.rate, self.position_s(0), packet, is_after_sound)
            .map_err(|cause| cause.to_string())?;
        if let Some(mut previous) = self.previous.take() {
            stretch.analyzer.follow(&mut previous);
        }
        Ok(stretch)
    }

    /// A failure ends the stretch's analysis, and is kept in its place.
    fn with_stretch<T>(
        &mut self,
        work: impl FnOnce(&mut Stretch) -> songscore_engine::Result<T>,
    ) -> Option<T> {
        let result = work(self.stretch.as_mut()?.as_mut().ok()?);
        result.map_err(|cause| self.stretch = Some(Err(cause.to_string()))).ok()
    }

    /// There is no report if there was no sound.
    fn finish_stretch(&mut self, is_loop: bool) -> Option<(Report, Option<Analyzer>)> {
        if let Some(Ok(stretch)) = &mut self.stretch {
            stretch.finish_cells(&mut self.pass.cells);
        }
        if is_loop {
            self.with_stretch(Stretch::repeat);
        }
        let report = self.with_stretch(|stretch| stretch.analyzer.finish());
        self.place_windows();
        Some(match self.stretch.take()? {
            Ok(stretch) => (report?, Some(stretch.analyzer)),
            Err(cause) => (Report::failed(None, &cause), None),
        })
    }

    fn place_windows(&mut self) {
        let (Some(Ok(stretch)), Some(placer)) = (&mut self.stretch, &mut self.placer) else {
            return;
        };
        while let Some(part) = stretch.next_window() {
            self.pass.windows.extend_from_slice(&part.windows);
            if part.windows.iter().all(|window| window.start_s >= self.held_until_s) {
                self.link
                    .update(|view| placer.place(view, stretch.pack.legend(), part, &self.pass));
            }
        }
    }

    fn publish(&mut self, is_silent: bool) {
        self.place_windows();
        if self.role == Role::Bounce {
            let activity = Activity::Bouncing;
            if self.link.view().activity != activity {
                self.link.update(|view| view.rest(activity));
            }
            return;
        }
        let reading = self.with_stretch(|stretch| stretch.analyzer.reading()).flatten();
        let activity = match &self.stretch {
            Some(Err(cause)) => Activity::Failed(cause.clone()),
            _ if is_silent => return self.link.fall_silent(),
            _ if self.arrived.elapsed() > BEHIND => Activity::Behind,
            _ if self.role == Role::Print => Activity::Capturing,
            _ => Activity::Listening,
        };
        let newest = Meters::of_newest(&self.pass.cells);
        let song = self
            .placer
            .as_ref()
            .and_then(|placer| placer.meters(&self.link.view(), &self.pass, self.held_until_s));
        let playhead_s = self.origin_s.map(|_| self.position_s(self.heard));
        self.link.update(|view| {
            view.live.now = reading.map(Arc::new).or(view.live.now.take());
            // A short loop never has 3 s of its own, so there the last figures stand.
            let old = std::mem::replace(&mut view.live.newest, newest);
            view.live.newest.max_short_term_lufs =
                newest.max_short_term_lufs.or(old.max_short_term_lufs);
            (view.activity, view.live.playhead_s, view.live.song) = (activity, playhead_s, song);
        });
    }

    fn note_beat(&self, packet: &Packet) {
        if let Some(bars) = packet.beat.and_then(|beat| self.link.view().memory.bars.with(beat)) {
            self.link.update(|view| view.memory.bars = Arc::new(bars));
        }
    }

    /// Records that the frames from those heard up to `end` were lost, if there are any.
    fn show_gap(&mut self, end: u64) {
        self.has_gap |= end > self.heard;
        let gap = self.position_s(self.heard).max(self.held_until_s)..self.position_s(end);
        if self.placer.is_some() && !gap.is_empty() {
            self.link.update(|view| Timeline::edit(&mut view.remember().timeline).gaps.insert(gap));
        }
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate)
    }

    fn position_s(&self, frames: u64) -> f64 {
        self.origin_s.unwrap_or(0.0) + self.seconds(frames)
    }
}
