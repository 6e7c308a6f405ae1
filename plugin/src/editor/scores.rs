//! The main card: for each dimension its figures beside its lane, and the strips under them.

use egui::{Align2, Color32, Rect, Shape, Stroke, Ui, pos2, vec2};
use songscore_engine::Model;

use super::axis::Axis;
use super::readout::Readout;
use super::theme::{self, text};
use super::widgets::{card, cut_bottom, cut_left, cut_top, describe, placeholder, write};
use super::{Desk, lane, strips};

const TITLES_HEIGHT: f32 = 20.0;
/// Room for a lane's figures, at its right.
const SCALE_WIDTH: f32 = 26.0;

/// One row of the card.
pub(super) struct Dimension<'a> {
    pub name: &'a str,
    pub label: &'a str,
    pub meaning: &'a str,
    pub scale: [f32; 2],
    pub color: Color32,
}

pub(super) fn show(ui: &mut Ui, rect: Rect, desk: &mut Desk) {
    let mut rest = card(ui, rect);
    let Some(model) = desk.view.model() else {
        return match desk.view.failure() {
            Some(_) => placeholder(
                ui,
                rest,
                "Nothing can be scored",
                "Your audio passes through unchanged.",
            ),
            None => placeholder(ui, rest, "Getting ready", "You can play now: no audio is missed."),
        };
    };
    let strips = cut_bottom(&mut rest, strips::HEIGHT);
    let titles = cut_top(&mut rest, TITLES_HEIGHT);
    let pitch = rest.height() / model.labels.len().max(1) as f32;
    let readout = Readout::new(desk, rest.width(), pitch);
    let axis = Axis::new(desk, (rest.left() + readout.width()..=rest.right() - SCALE_WIDTH).into());
    readout.show_titles(ui, titles, desk);

    let lanes = Rect::from_x_y_ranges(axis.x, rest.y_range());
    for dimension in dimensions(&model) {
        let mut row = cut_top(&mut rest, pitch);
        ui.painter().hline(row.x_range(), row.bottom(), (1.0, theme::GRID));
        readout.show(ui, cut_left(&mut row, readout.width()), desk, &dimension);
        if let Some(report) = desk.report {
            lane::show(ui, row, desk, &axis, report, &dimension);
        }
    }
    if desk.report.is_some() {
        mark_weakest(ui, lanes, desk, &axis, &model);
    } else if desk.view.live.playhead_s.is_none() {
        let detail = "The first scores come after five seconds, and the timeline after ten.";
        ui.painter().rect_filled(lanes.expand2(vec2(SCALE_WIDTH, -1.0)), 0.0, theme::CARD);
        placeholder(ui, lanes, "Play your song", detail);
    }
    strips::show(ui, strips, desk, &axis);

    if let Some(x) = desk.view.live.playhead_s.map(|seconds| axis.x(seconds)) {
        let head =
            [(-5.0, -6.0), (5.0, -6.0), (0.0, 1.0)].map(|(dx, dy)| pos2(x + dx, lanes.top() + dy));
        ui.painter().add(Shape::convex_polygon(head.to_vec(), theme::TEXT, Stroke::NONE));
        ui.painter().vline(
            x,
            lanes.top()..=strips.bottom() - strips::RULER_HEIGHT,
            (1.5, theme::TEXT),
        );
    }
}

fn dimensions(model: &Model) -> impl Iterator<Item = Dimension<'_>> {
    model.labels.iter().enumerate().map(|(index, (name, label))| Dimension {
        name,
        label,
        meaning: model.meanings.get(name).map_or("", String::as_str),
        scale: model.scale,
        color: theme::dimension(index),
    })
}

/// Brackets the stretch that is lowest in the pack's first dimension.
fn mark_weakest(ui: &mut Ui, lanes: Rect, desk: &Desk, axis: &Axis, model: &Model) {
    let report = desk.report.filter(|report| report.windows.len() > 2);
    let Some((report, first)) = report.zip(dimensions(model).next()) else { return };
    let Some((window, score)) = report.weakest(first.name) else { return };
    let band = axis.rect(&window.span(), lanes.y_range());
    ui.painter().rect_filled(band, 0.0, Color32::from_white_alpha(8));
    ui.painter().hline(band.x_range(), band.top(), (2.0, theme::MUTED));

    let words = format!("Weakest: {}", desk.ruler.span(&window.span()));
    let (x, anchor) = match band.center().x < lanes.center().x {
        true => (band.left(), Align2::LEFT_BOTTOM),
        false => (band.right(), Align2::RIGHT_BOTTOM),
    };
    let rect =
        write(ui, pos2(x, band.top() - 5.0), anchor, text(&words, theme::SMALL, theme::TEXT));
    let help = format!(
        "{} is lowest here, at {:.1}. Start by listening to this.",
        first.label, score.value
    );
    describe(ui, rect, &words).on_hover_text(help);
}
