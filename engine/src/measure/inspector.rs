//! Runs every check on a stream, and keeps what they find in its cells.

use std::sync::Arc;

use crate::measure::events::clicks::{self, ClickFinder};
use crate::measure::events::dropouts::DropoutFinder;
use crate::measure::events::flat_tops::FlatTopFinder;
use crate::measure::events::mark::Mark;
use crate::measure::judge::Suspect;
use crate::measure::meters::Cell;
use crate::measure::survey::{Survey, Surveyor};
use crate::signal::frame::Frame;
use crate::signal::tape::{Tape, mean_power};

/// How much of a stream's end tells whether it was cut off.
const ENDING_S: f64 = 0.02;

pub(crate) struct Inspector {
    rate: f64,
    start_s: f64,
    channels: [Channel; 2],
    mid: Tape,
    side: Tape,
    clicks: [ClickFinder; 3],
    surveyor: Surveyor,
    /// Whole cells since the last survey.
    unsurveyed: u8,
    /// Where the newest cell that has been counted ends, in frames.
    counted: usize,
    /// Once this is cleared, it only surveys.
    pub finds_events: bool,
    /// If present, it collects each suspected click, to train the judge on.
    pub suspects: Option<Vec<Suspect>>,
}

struct Channel {
    tape: Tape,
    first: f32,
    dropouts: DropoutFinder,
    flat_tops: [FlatTopFinder; 2],
}

impl Inspector {
    pub fn new(rate_hz: u32, start_s: f64) -> Self {
        let rate = f64::from(rate_hz);
        let channel = || Channel {
            tape: Tape::default(),
            first: 0.0,
            dropouts: DropoutFinder::new(rate),
            flat_tops: [1.0, -1.0].map(|sign| FlatTopFinder::new(rate, sign)),
        };
        Self {
            rate,
            start_s,
            channels: [channel(), channel()],
            mid: Tape::default(),
            side: Tape::default(),
            clicks: ClickFinder::all(rate),
            surveyor: Surveyor::new(rate),
            unsurveyed: 0,
            counted: 0,
            finds_events: true,
            suspects: None,
        }
    }

    pub fn push(&mut self, frames: &[Frame]) {
        for (index, channel) in self.channels.iter_mut().enumerate().filter(|_| self.finds_events) {
            if let Some(first) = frames.first().filter(|_| channel.tape.end() == 0) {
                channel.first = first[index];
            }
            channel.tape.extend(frames.iter().map(|frame| frame[index]));
        }
        self.mid.extend(frames.iter().map(|[left, right]| (left + right) / 2.0));
        self.side.extend(frames.iter().map(|[left, right]| (left - right) / 2.0));
    }

    /// The power of the first frame and of the last moment, each with both channels' added.
    pub fn ends(&self) -> [f64; 2] {
        let ending = |Channel { tape, .. }: &Channel| {
            mean_power(
                &tape[tape.end().saturating_sub((ENDING_S * self.rate) as usize)..tape.end()],
            )
        };
        let first = self.channels.iter().map(|channel| channel.first.powi(2)).sum();
        [first, self.channels.iter().map(ending).sum()].map(|power: f32| power.into())
    }

    /// The last of `cells` ends with the last frame that was pushed.
    pub fn inspect(&mut self, cells: &mut [Cell], has_ended: bool) {
        let marks = if self.finds_events { self.find_events(has_ended) } else { Vec::new() };
        for mark in marks {
            let mark = mark.shifted(self.start_s);
            let index = (mark.start_s / Cell::LENGTH_S).floor() as i64;
            if let Some(cell) = cells.iter_mut().rfind(|cell| cell.index <= index) {
                cell.marks.push(mark);
            }
        }

        self.surveyor.hear(&self.mid, &self.side);
        let is_new = std::mem::replace(&mut self.counted, self.mid.end()) != self.counted;
        self.unsurveyed += u8::from(is_new && cells.last().is_some_and(Cell::is_whole));
        // Part of a cell never replaces a whole one, so it cannot be left to carry a survey.
        if let Some(last) = cells.iter_mut().rfind(|cell| cell.is_whole())
            && self.unsurveyed > 0
            && (has_ended || (last.index + 1).rem_euclid(Survey::CELLS.into()) == 0)
        {
            last.survey = self.surveyor.take(std::mem::take(&mut self.unsurveyed)).map(Arc::new);
        }
        let needed = self.clicks.iter().filter(|_| self.finds_events).map(ClickFinder::needs);
        self.mid.forget(needed.fold(self.surveyor.needs(), usize::min));
        self.side.forget(self.surveyor.needs());
    }

    fn find_events(&mut self, has_ended: bool) -> Vec<Mark> {
        let (mut marks, mut suspects) = (Vec::new(), Vec::new());
        for Channel { tape, dropouts, flat_tops, .. } in &mut self.channels {
            dropouts.hear(tape, &mut marks);
            flat_tops.iter_mut().for_each(|finder| finder.hear(tape, has_ended, &mut marks));
            let needed = flat_tops.iter().map(FlatTopFinder::needs);
            tape.forget(needed.fold(dropouts.needs(), usize::min));
        }
        self.clicks.iter_mut().for_each(|finder| finder.hear(&self.mid, &mut suspects));
        marks.extend(suspects.iter().filter_map(|suspect| clicks::judge(suspect, self.rate)));
        self.suspects.iter_mut().for_each(|kept| kept.append(&mut suspects));
        marks
    }
}
