//! One dimension's scores over the song.

use egui::{Align2, Color32, Painter, Rect, Shape, Ui, pos2, remap_clamp};
use songscore_engine::{Report, Score, plot};

use crate::editor::axis::Axis;
use crate::editor::scene::Scene;
use crate::editor::score_row::ScoreRow;
use crate::editor::theme::{self, text};
use crate::editor::widgets::{describe, ribbon, write};

/// Returns what is under the pointer, in words.
pub(super) fn show(
    ui: &mut Ui,
    rect: Rect,
    scene: &Scene,
    axis: &Axis,
    report: &Report,
    dimension: &ScoreRow,
) -> Option<String> {
    let (name, windows) = (dimension.name, &report.windows[..]);
    let plot =
        Rect::from_x_y_ranges(axis.x, rect.y_range().shrink(7_f32.min(0.12 * rect.height())));
    let beside =
        axis.beside.filter(|snapshot| !scene.state.is_foreign(snapshot.report.model.as_ref()));
    let lane = scene.overview.lane(name)?;
    let others = beside.iter().flat_map(|snapshot| &snapshot.report.windows);
    let scores = lane.lines.iter().flatten().map(|point| point.1);
    let scores = scores.chain(others.filter_map(|window| window.score(name)));
    let shown = plot::score_range(scores, dimension.model.scale);
    let y = |value: f32| remap_clamp(value, shown.clone(), plot.bottom()..=plot.top());

    let painter = ui.painter().clone();
    axis.show_grid(&painter, rect.y_range());
    let (inset, size) = if rect.height() < 34.0 { (0.5, 10.0) } else { (2.0, 11.0) };
    for (value, anchor, at) in [
        (shown.end(), Align2::RIGHT_TOP, rect.top() + inset),
        (shown.start(), Align2::RIGHT_BOTTOM, rect.bottom() - inset),
    ] {
        write(ui, pos2(rect.right(), at), anchor, text(plot::figure(*value), size, theme::MUTED));
    }
    for line in &lane.lines {
        band(&axis.painter(&painter), axis, line, dimension.color, y);
    }
    if let Some(snapshot) = beside {
        axis.dashed(&painter, snapshot, |window| Some(window.score(name)?.value), y);
    }
    for line in &lane.lines {
        let values: Vec<_> = line.iter().map(|(at_s, score)| (*at_s, score.value)).collect();
        axis.painter(&painter).add(Shape::line(axis.line(&values, y), (2.0, dimension.color)));
    }
    axis.dim_stale(&painter, scene, rect.y_range().shrink(1.0));
    let weakest = lane.weakest.as_ref();
    if let Some((at_s, score)) = weakest.map(|(window, score)| (window.centre_s(), score))
        && axis.shows(&(at_s..at_s))
    {
        let lowest = pos2(axis.x(at_s), y(score.value));
        painter.circle(lowest, 3.5, theme::CARD, (1.5, dimension.color));
    }

    let pointer = describe(ui, plot, &format!("{} over the song", dimension.label)).hover_pos()?;
    let window = axis.window_at(windows, pointer.x)?;
    let (score, place) = (window.score(name)?, scene.ruler.span(&window.span()));
    let dot = axis.points([(window.centre_s(), y(score.value))]);
    axis.painter(&painter).circle_filled(*dot.first()?, 4.0, theme::TEXT);
    let (figure, band) = (dimension.model.figure(score.value), dimension.model.interval(score));
    let remark = match weakest {
        _ if scene.state.project.timeline.is_stale(&window.span()) => " Out of date.",
        Some((weakest, _)) if weakest.span() == window.span() => " Its weakest.",
        _ => "",
    };
    Some(format!("{} {figure} at {place}, in a band of {band}.{remark}", dimension.label))
}

/// Fills the intervals along `line`.
fn band(
    painter: &Painter,
    axis: &Axis,
    line: &[(f64, Score)],
    color: Color32,
    y: impl Fn(f32) -> f32,
) {
    let widest = |column: &[(f64, Score)]| {
        let at_s = column[0].0.midpoint(column[column.len() - 1].0);
        let bounds = column.iter().map(|(_, score)| [score.low, score.high]);
        (at_s, bounds.fold([f32::MAX, f32::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    };
    let columns: Vec<_> = axis.columns(line).map(widest).collect();
    let [low, high] =
        [0, 1].map(|side| axis.points(columns.iter().map(|it| (it.0, y(it.1[side])))));
    painter.add(ribbon(low.into_iter().zip(high), color.gamma_multiply(0.13)));
}
