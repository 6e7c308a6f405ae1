//! Scores over the song: a lane for each dimension, over one axis of the host's time.

use std::ops::RangeInclusive;

use egui::{
    Align2, Color32, FontId, Mesh, Painter, Rect, Sense, Shape, Stroke, Ui, pos2, remap, vec2,
};
use songscore_engine::{Dimension, HOP_S, Score, Window, clock};

use super::theme;
use crate::link::Snapshot;
use crate::timeline::centre_s;

/// Room for a lane's figures, at its right.
pub(super) const SCALE_WIDTH: f32 = 36.0;
const TICK_SPACING: f32 = 60.0;
const TICKS_S: [f64; 9] = [5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0];
/// The axis grows by this much at a time, so that the lanes do not creep.
const GROWTH_S: f64 = 30.0;

pub(super) struct Axis {
    seconds: RangeInclusive<f64>,
    x: RangeInclusive<f32>,
}

impl Axis {
    /// One that shows all that has been heard, and at least a minute.
    pub fn new(snapshot: &Snapshot, x: RangeInclusive<f32>) -> Self {
        let windows = snapshot.timeline.windows().iter().flat_map(|w| [w.start_s, w.end_s]);
        let gaps = snapshot.timeline.gaps().iter().flat_map(|gap| [gap.start, gap.end]);
        let times = windows.chain(gaps).chain(snapshot.playhead_s);
        let (first, last) = extremes(times).unwrap_or_default();
        let start = (first / GROWTH_S).floor() * GROWTH_S;
        Self { seconds: start..=((last / GROWTH_S).ceil() * GROWTH_S).max(start + 60.0), x }
    }

    fn x(&self, seconds: f64) -> f32 {
        let x = f64::from(*self.x.start())..=f64::from(*self.x.end());
        remap(seconds, self.seconds.clone(), x) as f32
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let (start, end) = self.seconds.clone().into_inner();
        let closest_s = (end - start) * f64::from(TICK_SPACING / (self.x.end() - self.x.start()));
        let step = (TICKS_S.into_iter().find(|&step| step >= closest_s))
            .unwrap_or((closest_s / 3600.0).ceil() * 3600.0);
        ((start / step).ceil() as i64..=(end / step).floor() as i64).map(move |i| i as f64 * step)
    }

    pub fn show(&self, ui: &Ui, row: Rect) {
        for seconds in self.ticks() {
            let at = pos2(self.x(seconds), row.center().y);
            figure(ui.painter(), at, Align2::CENTER_CENTER, clock(seconds));
        }
    }
}

pub(super) struct Lane<'a> {
    pub axis: &'a Axis,
    pub dimension: &'a Dimension,
    pub scale: [f32; 2],
    pub color: Color32,
}

impl Lane<'_> {
    pub fn show(&self, ui: &mut Ui, rect: Rect, snapshot: &Snapshot) {
        let painter = ui.painter_at(rect);
        let plot = Rect::from_x_y_ranges(self.axis.x.clone(), rect.y_range().shrink(12.0));
        let points: Vec<_> = (snapshot.timeline.windows().iter())
            .filter_map(|window| Some((window, (*window.scores.get(&self.dimension.name)?)?)))
            .collect();
        let shown = self.shown_range(&points);
        let y = |value: f32| remap(value, shown.clone(), plot.bottom()..=plot.top());

        for value in [*shown.start(), (shown.start() + shown.end()) / 2.0, *shown.end()] {
            painter.hline(plot.x_range(), y(value), (1.0, theme::GRID));
            let label = ((value * 10.0).round() / 10.0).to_string();
            figure(&painter, pos2(plot.right() + 8.0, y(value)), Align2::LEFT_CENTER, label);
        }
        for seconds in self.axis.ticks() {
            painter.vline(self.axis.x(seconds), plot.y_range(), (1.0, theme::GRID));
        }
        for gap in snapshot.timeline.gaps() {
            let x = self.axis.x(gap.start)..=self.axis.x(gap.end);
            hatch(&painter, Rect::from_x_y_ranges(x, plot.y_range()));
        }
        // The line breaks wherever a window is missing or has no score.
        for run in points.chunk_by(|a, b| centre_s(b.0) - centre_s(a.0) < 2.0 * HOP_S - 0.1) {
            self.curve(&painter, run, y);
        }
        if let Some((window, score)) = points.iter().min_by(|a, b| a.1.value.total_cmp(&b.1.value))
        {
            let weakest = pos2(self.axis.x(centre_s(window)), y(score.value));
            painter.circle(weakest, 4.0, theme::CARD, (1.5, self.color));
            figure(&painter, weakest + vec2(0.0, 5.0), Align2::CENTER_TOP, "lowest".into());
        }
        if let Some(playhead_s) = snapshot.playhead_s {
            painter.vline(self.axis.x(playhead_s), rect.y_range(), (1.5, theme::TEXT));
        }

        let response = ui.allocate_rect(plot, Sense::hover());
        let Some(pointer) = response.hover_pos() else { return };
        let distance = |window: &Window| (self.axis.x(centre_s(window)) - pointer.x).abs();
        if let Some((window, score)) =
            points.iter().min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
        {
            painter.circle_filled(
                pos2(self.axis.x(centre_s(window)), y(score.value)),
                4.5,
                theme::TEXT,
            );
            let [from, to] = [window.start_s, window.end_s].map(clock);
            response.on_hover_text_at_pointer(format!("{:.1} from {from} to {to}", score.value));
        }
    }

    /// The tenths of the scale that hold every interval: a song uses little of the whole.
    fn shown_range(&self, points: &[(&Window, Score)]) -> RangeInclusive<f32> {
        let [bottom, top] = self.scale;
        let tenth = (top - bottom) / 10.0;
        let bounds = points.iter().flat_map(|(_, score)| [score.low, score.high]);
        let (low, high) =
            extremes(bounds.map(|bound| (bound - bottom) / tenth)).unwrap_or((0.0, 10.0));
        bottom + low.floor() * tenth..=bottom + high.ceil() * tenth
    }

    /// A line over the band of its intervals, from the first window's start to the last one's end.
    fn curve(&self, painter: &Painter, run: &[(&Window, Score)], y: impl Fn(f32) -> f32) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let centres = run.iter().map(|(window, score)| (centre_s(window), *score));
        let knots =
            [(first.0.start_s, first.1)].into_iter().chain(centres).chain([(last.0.end_s, last.1)]);
        let (mut band, mut line) = (Mesh::default(), Vec::new());
        for (index, (seconds, score)) in (0..).step_by(2).zip(knots) {
            let x = self.axis.x(seconds);
            for bound in [score.low, score.high] {
                band.colored_vertex(pos2(x, y(bound)), self.color.gamma_multiply(0.16));
            }
            if index > 0 {
                band.add_triangle(index - 2, index - 1, index);
                band.add_triangle(index - 1, index, index + 1);
            }
            line.push(pos2(x, y(score.value)));
        }
        painter.add(band);
        painter.add(Shape::line(line, Stroke::new(2.0, self.color)));
    }
}

fn extremes<T: PartialOrd + Copy>(values: impl Iterator<Item = T>) -> Option<(T, T)> {
    values.map(|value| (value, value)).reduce(|(low, high), (value, _)| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}

fn figure(painter: &Painter, at: egui::Pos2, anchor: Align2, text: String) {
    painter.text(at, anchor, text, FontId::proportional(12.0), theme::MUTED);
}

/// Marks audio that the engine had to skip.
fn hatch(painter: &Painter, rect: Rect) {
    let painter = painter.with_clip_rect(rect);
    for offset in (0..(rect.width() + rect.height()) as usize).step_by(9) {
        let x = rect.left() + offset as f32;
        let ends = [pos2(x, rect.top()), pos2(x - rect.height(), rect.bottom())];
        painter.line_segment(ends, (1.0, theme::WARNING.gamma_multiply(0.45)));
    }
}
