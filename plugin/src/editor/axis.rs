//! The project's time across a plot.

use std::ops::Range;
use std::slice::Chunks;

use egui::{Align2, Painter, Pos2, Rangef, Rect, Shape, Ui, pos2, remap};
use songscore_engine::{TOUCHING_S, WINDOW_S, Window, plot};

use crate::editor::scene::Scene;
use crate::editor::theme::{self, text};
use crate::editor::widgets::write;
use crate::state::snapshot::{Origin, Snapshot};

const TICK_SPACING: f32 = 56.0;
/// Within this, a pen covers all from a line's lowest point to its highest.
const COLUMN_WIDTH: f32 = 3.0;
/// The axis grows by this much at a time, so that the lanes do not creep.
const GROWTH_S: f64 = 15.0;
const SHORTEST_S: f64 = 60.0;

pub(super) struct Axis<'a> {
    pub x: Rangef,
    /// What is in sight, and all that could be.
    pub seconds: Range<f64>,
    pub whole: Range<f64>,
    ticks: Vec<(f64, String)>,
    /// The snapshot beside the mix, if it is of this project and so has a place on the axis.
    pub beside: Option<&'a Snapshot>,
}

impl<'a> Axis<'a> {
    /// One that shows all that has been heard, or the part that is zoomed to.
    pub fn new(scene: &Scene<'a>, x: Rangef) -> Self {
        let (state, timeline) = (scene.state, &scene.state.project.timeline);
        let beside = state.project.beside().filter(|snapshot| snapshot.origin != Origin::Reference);
        let spans = [
            scene.overview.heard.extent(),
            timeline.gaps.extent(),
            beside.and_then(Snapshot::extent),
        ];
        let times = spans.into_iter().flatten().flat_map(|span| [span.start, span.end]);
        let times: Vec<_> = times.chain(state.monitor.live.playhead_s).collect();
        let first = times.iter().copied().reduce(f64::min).unwrap_or_default();
        let last = times.iter().copied().fold(first, f64::max);
        // A host's latency can put the first sample a moment before the song.
        let start = ((first + 0.25) / GROWTH_S).floor() * GROWTH_S;
        let whole = start..((last / GROWTH_S).ceil() * GROWTH_S).max(start + SHORTEST_S);
        let seconds = scene.open.view.of(&whole);
        let ticks = scene.ruler.ticks(&seconds, (x.span() / TICK_SPACING) as usize);
        Self { x, seconds, whole, ticks, beside }
    }

    /// What is out of sight is at the nearer edge.
    pub fn x(&self, seconds: f64) -> f32 {
        self.x.clamp(self.place(seconds, &self.seconds))
    }

    pub fn seconds_at(&self, x: f32) -> f64 {
        let share = f64::from((x - self.x.min) / self.x.span());
        self.seconds.start + share * (self.seconds.end - self.seconds.start)
    }

    /// Whether any of `span` is in sight.
    pub fn shows(&self, span: &Range<f64>) -> bool {
        span.end >= self.seconds.start - TOUCHING_S && span.start <= self.seconds.end
    }

    pub fn is_zoomed(&self) -> bool {
        self.seconds != self.whole
    }

    /// Where the part in sight would be with all of the song in sight.
    pub fn thumb(&self) -> Rangef {
        Rangef::new(
            self.place(self.seconds.start, &self.whole),
            self.place(self.seconds.end, &self.whole),
        )
    }

    /// The points of a line that are in sight or lead out of it, for a [`Self::painter`].
    pub fn points(&self, line: impl IntoIterator<Item = (f64, f32)>) -> Vec<Pos2> {
        let near = line.into_iter().filter(|(at, _)| self.shows(&(at - WINDOW_S..at + WINDOW_S)));
        near.map(|(at, y)| pos2(self.place(at, &self.seconds), y)).collect()
    }

    /// Those of a line, in runs that are each drawn as one. Unless they crowd, each is by itself.
    pub fn columns<'l, T>(&self, line: &'l [(f64, T)]) -> Chunks<'l, (f64, T)> {
        let before = |seconds: f64| line.partition_point(|point| point.0 < seconds);
        let line =
            &line[before(self.seconds.start - WINDOW_S)..before(self.seconds.end + WINDOW_S)];
        let ends = line.first().zip(line.last());
        let width = ends.map_or(0.0, |(first, last)| self.x(last.0) - self.x(first.0));
        line.chunks(((COLUMN_WIDTH * line.len() as f32 / width.max(1.0)).round() as usize).max(1))
    }

    /// The points of a line of values: the highest and the lowest in each column.
    pub fn line(&self, line: &[(f64, f32)], y: impl Fn(f32) -> f32) -> Vec<Pos2> {
        let mut points = Vec::new();
        for column in self.columns(line) {
            let [low, high] = column.iter().fold([column[0]; 2], |[low, high], &it| {
                [if it.1 < low.1 { it } else { low }, if it.1 > high.1 { it } else { high }]
            });
            points.extend(if low.0 < high.0 { [low, high] } else { [high, low] });
        }
        points.dedup();
        self.points(points.into_iter().map(|(at_s, value)| (at_s, y(value))))
    }

    /// One that draws nothing to either side of the plot.
    pub fn painter(&self, painter: &Painter) -> Painter {
        painter.with_clip_rect(Rect::from_x_y_ranges(self.x, Rangef::EVERYTHING))
    }

    fn place(&self, seconds: f64, among: &Range<f64>) -> f32 {
        remap(seconds, among.start..=among.end, self.x.min.into()..=self.x.max.into()) as f32
    }

    pub fn rect(&self, span: &Range<f64>, y: Rangef) -> Rect {
        Rect::from_x_y_ranges(self.x(span.start)..=self.x(span.end), y)
    }

    pub fn show_grid(&self, painter: &Painter, y: Rangef) {
        for (seconds, _) in &self.ticks {
            painter.vline(self.x(*seconds), y, (1.0, theme::GRID));
        }
    }

    pub fn show_names(&self, ui: &Ui, y: f32) {
        for (seconds, name) in &self.ticks {
            let name = text(name, theme::SMALL, theme::MUTED);
            write(ui, pos2(self.x(*seconds), y), Align2::CENTER_CENTER, name);
        }
    }

    /// Draws each window's `value` in `snapshot` as a dashed line.
    pub fn dashed(
        &self,
        painter: &Painter,
        snapshot: &Snapshot,
        value: impl Fn(&Window) -> Option<f32>,
        y: impl Fn(f32) -> f32,
    ) {
        let painter = self.painter(painter);
        for mut line in plot::lines(&snapshot.report.windows, value) {
            line.iter_mut().for_each(|point| point.0 += snapshot.offset_s);
            let line = self.line(&line, &y);
            painter.extend(Shape::dashed_line(&line, (1.5, theme::BESIDE), 5.0, 4.0));
        }
    }

    /// Dims what was last heard before the mix changed.
    pub fn dim_stale(&self, painter: &Painter, scene: &Scene, y: Rangef) {
        for stale in scene.overview.stale.iter() {
            painter.rect_filled(self.rect(stale, y), 0.0, theme::CARD.gamma_multiply(0.55));
        }
    }

    /// The window nearest to `x`, if `x` is in it.
    pub fn window_at<'w>(&self, windows: &'w [Window], x: f32) -> Option<&'w Window> {
        let distance = |window: &Window| (self.x(window.centre_s()) - x).abs();
        let under = windows.iter().filter(|w| (self.x(w.start_s)..=self.x(w.end_s)).contains(&x));
        under.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
