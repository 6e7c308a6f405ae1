//! The page of loudness over time.

use egui::{Align2, Rect, ScrollArea, Shape, Stroke, Ui, pos2, remap_clamp};
use songscore_engine::{Cell, Profile, plot};

use crate::editor::axis::Axis;
use crate::editor::scene::Scene;
use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::{card, column, cut_bottom, cut_left, cut_top, describe, write};
use crate::editor::{navigation, references, strips};

const SIDE_WIDTH: f32 = 340.0;
/// The plot reaches no further than this under its top.
const DEPTH_LU: f32 = 24.0;
const STEP_LU: f32 = 3.0;

pub(super) fn show(ui: &mut Ui, rect: Rect, scene: &mut Scene) {
    let mut rest = card(ui, rect);
    let strips = cut_bottom(&mut rest, strips::HEIGHT);
    let side = cut_left(&mut rest, SIDE_WIDTH);
    let titles = cut_top(&mut rest, 20.0);
    let axis = Axis::new(scene, (rest.left()..=rest.right() - 28.0).into());
    let lane = Rect::from_x_y_ranges(axis.x, rest.y_range());
    navigation::steer(ui, [lane, strips::ruler(strips)], scene, &axis, true);

    let side = &mut column(ui, side.with_max_x(side.right() - 28.0));
    side.label(bold("Loudness", 15.0, theme::ACCENT));
    let key =
        "In LUFS. The heavy line is short-term, over 3 s, and the faint one is each half second.";
    side.label(text(key, theme::SMALL, theme::MUTED));
    if let Some(mix) =
        scene.figures.filter(|_| scene.has_references()).and_then(|it| Profile::of("", it))
    {
        side.set_opacity(if scene.has_stale_figures() { 0.45 } else { 1.0 });
        let fit = scene.references.fit(&mix);
        ScrollArea::vertical()
            .min_scrolled_height(0.0)
            .show(side, |ui| references::show_gauges(ui, &fit));
    }

    let reading = plot(ui, lane, scene, &axis);
    strips::show(ui, strips, scene, &axis);
    navigation::show_marks(ui, lane.with_max_y(strips::ruler(strips).top()), scene, &axis);
    reading.inspect(|words| navigation::show_reading(ui, titles, &axis, words));
}

/// Returns what is under the pointer, in words.
fn plot(ui: &mut Ui, lane: Rect, scene: &Scene, axis: &Axis) -> Option<String> {
    let painter = ui.painter().clone();
    axis.show_grid(&painter, lane.y_range());
    let [brief, short_term] = &scene.overview.loudness;
    let beside = axis.beside.iter().flat_map(|snapshot| &snapshot.report.windows);
    let loudest = brief.iter().flatten().map(|point| point.1).reduce(f32::max);
    let levels = short_term.iter().flatten().map(|point| point.1).chain(loudest);
    let levels = levels.chain(beside.filter_map(|window| window.loudness_lufs));
    let all = plot::range(levels.filter(|lufs| lufs.is_finite()), STEP_LU)?;
    let shown = all.start().clamp(all.end() - DEPTH_LU, all.end() - 2.0 * STEP_LU)..=*all.end();
    let y = |lufs: f32| remap_clamp(lufs, shown.clone(), lane.bottom() - 6.0..=lane.top() + 2.0);

    let step = if y(*shown.end() - STEP_LU) - y(*shown.end()) < 16.0 { 2.0 } else { 1.0 } * STEP_LU;
    let lines = (0_u8..).map(|line| shown.end() - step * f32::from(line));
    for lufs in lines.take_while(|lufs| shown.contains(lufs)) {
        painter.hline(axis.x, y(lufs), (1.0, theme::GRID));
        let name = text(plot::figure(lufs), 11.0, theme::MUTED);
        write(ui, pos2(axis.x.max + 28.0, y(lufs)), Align2::RIGHT_CENTER, name);
    }
    if let Some(snapshot) = axis.beside {
        axis.dashed(&painter, snapshot, |window| window.loudness_lufs, y);
    }
    let faint = Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.35));
    for (lines, stroke) in [(brief, faint), (short_term, Stroke::new(2.0, theme::ACCENT))] {
        let points = lines.iter().map(|line| axis.line(line, y));
        axis.painter(&painter).extend(points.map(|points| Shape::line(points, stroke)));
    }
    axis.dim_stale(&painter, scene, lane.y_range());

    let at_s = axis.seconds_at(describe(ui, lane, "Loudness over the song").hover_pos()?.x);
    let is_under = |point: &&(f64, f32)| (point.0 - at_s).abs() <= Cell::LENGTH_S / 2.0;
    let (at_s, lufs) = short_term.iter().flatten().find(is_under).filter(|it| it.1.is_finite())?;
    painter.circle_filled(pos2(axis.x(*at_s), y(*lufs)), 4.0, theme::TEXT);
    Some(format!("{lufs:.1} LUFS short-term at {}.", scene.ruler.place(*at_s)))
}
