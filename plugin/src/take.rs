//! One take on the engine thread: its analysis, its place on the timeline and its report.

use songscore_engine::{Analyzer, Report, SHORTEST_S, Status, Window};

use crate::capture::Packet;
use crate::link::Activity;
use crate::reports;
use crate::worker::Context;

/// How much audio passes between snapshots.
const PUBLISH_S: f64 = 0.25;
/// A shorter rest is part of the music.
pub(crate) const SILENT_AFTER_S: f64 = 1.5;

pub(crate) struct Take {
    pub number: u64,
    /// Where it starts on the timeline, if it belongs there.
    origin_s: Option<f64>,
    /// None until there is sound, and again after audio was lost: no window spans a gap.
    stretch: Option<Result<Stretch, String>>,
    /// In frames from the take's start: what the host has delivered, and what was analysed.
    delivered: u64,
    heard: u64,
    last_sound: u64,
    published: u64,
    is_bounce: bool,
    has_gap: bool,
    has_its_end: bool,
}

/// An unbroken part of a take. Its times count from the take's start.
struct Stretch {
    analyzer: Analyzer,
    windows_published: usize,
}

impl Take {
    pub fn new(number: u64, origin_s: Option<f64>) -> Self {
        Self {
            number,
            origin_s,
            stretch: None,
            delivered: 0,
            heard: 0,
            last_sound: 0,
            published: 0,
            is_bounce: false,
            has_gap: false,
            has_its_end: false,
        }
    }

    /// Notes that `packet` went by.
    pub fn miss(&mut self, packet: &Packet) {
        self.delivered = packet.offset + packet.frames().len() as u64;
        (self.is_bounce, self.has_its_end) = (packet.is_bounce, packet.ends_take);
    }

    pub fn hear(&mut self, packet: &Packet, context: &mut Context) {
        if packet.offset > self.heard {
            self.finish_stretch(context);
            self.show_gap(packet.offset, context);
        }
        self.miss(packet);
        self.heard = self.delivered;

        if packet.frames().as_flattened().iter().any(|&sample| sample != 0.0) {
            self.last_sound = self.heard;
            self.stretch.get_or_insert_with(|| Stretch::new(packet.offset, context));
        }
        if let Some(Ok(stretch)) = &mut self.stretch
            && let Err(cause) = stretch.analyzer.push(packet.frames(), &[])
        {
            self.stretch = Some(Err(cause.to_string()));
        }
        if self.stretch.is_some() && context.seconds(self.heard - self.published) >= PUBLISH_S {
            self.published = self.heard;
            self.publish(context);
        }
    }

    pub fn end(mut self, context: &Context) {
        let report = self.finish_stretch(context);
        if self.delivered > self.heard {
            self.show_gap(self.delivered, context);
        }
        let Some(mut report) = report else { return };

        let is_reported = self.is_bounce
            && context.seconds(self.delivered) >= SHORTEST_S
            && matches!(report.status, Status::Scored | Status::Error);
        if self.has_gap || !self.has_its_end {
            report.incomplete = true;
            report.warnings.push("Some audio was lost, and this report leaves it out.".into());
        }
        let written =
            is_reported.then(|| reports::write(&report, context.settings.reports.clone()));
        context.link.update(|snapshot| {
            snapshot.rest(report.error.map_or(Activity::Silent, Activity::Failed));
            snapshot.report = written.or(snapshot.report.take());
        });
    }

    fn publish(&mut self, context: &Context) {
        let (mut windows, mut reading) = (Vec::new(), None);
        if let Some(Ok(stretch)) = &mut self.stretch {
            match stretch.news() {
                Ok(news) => (windows, reading) = news,
                Err(cause) => self.stretch = Some(Err(cause.to_string())),
            }
        }
        let activity = match &self.stretch {
            Some(Err(cause)) => Activity::Failed(cause.clone()),
            _ if self.is_bounce => Activity::Bouncing,
            _ if context.seconds(self.heard - self.last_sound) > SILENT_AFTER_S => Activity::Silent,
            _ => Activity::Listening,
        };
        self.place(windows, context);
        if activity == Activity::Silent {
            return context.link.fall_silent();
        }
        let playhead_s = self.origin_s.map(|origin_s| origin_s + context.seconds(self.heard));
        context.link.update(|snapshot| {
            snapshot.now = reading.or(snapshot.now.take());
            (snapshot.activity, snapshot.playhead_s) = (activity, playhead_s);
        });
    }

    /// There is no report if there was no sound.
    fn finish_stretch(&mut self, context: &Context) -> Option<Report> {
        let finished = self.stretch.take()?.and_then(|mut stretch| {
            let report = stretch.analyzer.finish().map_err(|cause| cause.to_string())?;
            self.place(report.windows[stretch.windows_published..].to_vec(), context);
            Ok(report)
        });
        Some(finished.unwrap_or_else(|cause| Report::failed(None, &cause)))
    }

    fn place(&self, windows: Vec<Window>, context: &Context) {
        let Some(origin_s) = self.origin_s else { return };
        for window in windows {
            let window = window.shifted(origin_s);
            context.link.update(|snapshot| snapshot.timeline.insert(self.number, window));
        }
    }

    /// Records that the frames from those heard up to `end` were lost.
    fn show_gap(&mut self, end: u64, context: &Context) {
        self.has_gap = true;
        if let Some(origin_s) = self.origin_s {
            let gap = origin_s + context.seconds(self.heard)..origin_s + context.seconds(end);
            context.link.update(|snapshot| snapshot.timeline.insert_gap(gap));
        }
    }
}

impl Stretch {
    /// One that begins `offset` frames into its take.
    fn new(offset: u64, context: &mut Context) -> Result<Self, String> {
        let mut analyzer = Analyzer::new(context.pack()?, context.settings.rate, false)
            .map_err(|cause| cause.to_string())?;
        analyzer.push_silence(offset);
        Ok(Self { analyzer, windows_published: 0 })
    }

    /// The windows, and the reading, that have come since the last call.
    fn news(&mut self) -> songscore_engine::Result<(Vec<Window>, Option<Window>)> {
        let windows: Vec<_> = self.analyzer.song().windows[self.windows_published..].to_vec();
        self.windows_published += windows.len();
        let reading = self.analyzer.reading()?;
        let reading = reading.map(|now| Window { scores: now.scores, ..Window::default() });
        Ok((windows, reading))
    }
}
