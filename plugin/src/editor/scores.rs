//! The main card: for each dimension its figures beside its lane, and the strips under them.

use egui::{Align2, Color32, Rect, ScrollArea, Sense, Ui, pos2, vec2};
use songscore_engine::Model;

use crate::editor::axis::Axis;
use crate::editor::readout::Readout;
use crate::editor::scene::Scene;
use crate::editor::score_row::dimensions;
use crate::editor::theme::{self, text};
use crate::editor::widgets::{
    card, column, cut_bottom, cut_left, cut_top, describe, placeholder, write_within,
};
use crate::editor::{lane, navigation, sections, strips};

const TITLES_HEIGHT: f32 = 20.0;
/// Room for a lane's figures, at its right.
const SCALE_WIDTH: f32 = 28.0;
/// Dimensions that do not fit at this height are scrolled to.
const LOWEST_ROW: f32 = 26.0;

pub(super) fn show(ui: &mut Ui, rect: Rect, scene: &mut Scene) {
    let mut rest = card(ui, rect);
    let Some(model) = scene.state.model() else {
        return match scene.state.failure() {
            Some(_) => placeholder(
                ui,
                rest,
                "Nothing can be scored",
                "Your audio passes through unchanged.",
            ),
            None => placeholder(ui, rest, "Getting ready", "You can start to play now."),
        };
    };
    let strips = cut_bottom(&mut rest, strips::HEIGHT);
    let map = cut_bottom(&mut rest, sections::HEIGHT);
    let titles = cut_top(&mut rest, TITLES_HEIGHT);
    let pitch = (rest.height() / model.labels.len().max(1) as f32).max(LOWEST_ROW);
    let height = pitch * model.labels.len() as f32;
    let is_scrolled = height > rest.height() + 0.5;
    let width =
        rest.width() - if is_scrolled { ui.spacing().scroll.allocated_width() } else { 0.0 };
    let readout = Readout::new(ui, scene, model, width, pitch);
    let x = rest.left() + readout.width()..=rest.left() + width - SCALE_WIDTH;
    let axis = Axis::new(scene, x.into());
    readout.show_titles(ui, titles, scene);

    let lanes = Rect::from_x_y_ranges(axis.x, rest.y_range());
    navigation::steer(ui, [lanes, strips::ruler(strips)], scene, &axis, !is_scrolled);
    let mut reading = None;
    let mut rows = |ui: &mut Ui, mut rest: Rect| {
        for dimension in dimensions(model) {
            let mut row = cut_top(&mut rest, pitch);
            ui.painter().hline(row.x_range(), row.bottom(), (1.0, theme::GRID));
            readout.show(ui, cut_left(&mut row, readout.width()), scene, &dimension);
            if let Some(report) = scene.report {
                reading = lane::show(ui, row, scene, &axis, report, &dimension).or(reading.take());
            }
        }
    };
    if is_scrolled {
        ScrollArea::vertical().id_salt("rows").show(&mut column(ui, rest), |ui| {
            let (all, _) = ui.allocate_exact_size(vec2(width, height), Sense::hover());
            rows(ui, all);
        });
    } else {
        rows(ui, rest);
    }
    if scene.report.is_some() {
        mark_weakest(ui, lanes, scene, &axis, model);
    } else if scene.state.monitor.live.playhead_s.is_none() {
        let detail = "The first scores come within about ten seconds.";
        ui.painter().rect_filled(lanes.expand2(vec2(SCALE_WIDTH, -1.0)), 0.0, theme::CARD);
        placeholder(ui, lanes, "Play your song", detail);
    }
    sections::show(ui, map, scene, &axis);
    strips::show(ui, strips, scene, &axis);
    navigation::show_marks(ui, lanes.with_max_y(strips::ruler(strips).top()), scene, &axis);
    reading.inspect(|words| navigation::show_reading(ui, titles, &axis, words));
}

/// Brackets the stretch of the song's body that is weakest in the pack's first dimension.
fn mark_weakest(ui: &mut Ui, lanes: Rect, scene: &Scene, axis: &Axis, model: &Model) {
    let Some(first) = dimensions(model).next() else { return };
    let weakest = scene.overview.lane(first.name).and_then(|lane| lane.weakest.as_ref());
    let Some((window, score)) = weakest.filter(|it| axis.shows(&it.0.span())) else { return };
    let band = axis.rect(&window.span(), lanes.y_range());
    ui.painter().rect_filled(band, 0.0, Color32::from_white_alpha(8));
    ui.painter().hline(band.x_range(), band.top(), (2.0, theme::MUTED));

    // Where no dimension stands for the rest, it says which one is meant.
    let is_whole = first.name == "overall" || model.labels.len() == 1;
    let of = if is_whole { String::new() } else { format!(", in {}", first.label) };
    let words = format!("Weakest: {}{of}", scene.ruler.span(&window.span()));
    let (x, anchor) = match band.center().x < lanes.center().x {
        true => (band.left(), Align2::LEFT_BOTTOM),
        false => (band.right(), Align2::RIGHT_BOTTOM),
    };
    let room = (lanes.right() - band.left()).max(band.right() - lanes.left());
    let title = text(&words, theme::SMALL, theme::TEXT);
    let rect = write_within(ui, pos2(x, band.top() - 5.0), anchor, title, room);
    let help = format!(
        "{} is {} here, the furthest under this section's repeats, or under the rest of the song. \
         Start by listening to this.",
        first.label,
        model.figure(score.value)
    );
    describe(ui, rect, &words).on_hover_text(help);
}
