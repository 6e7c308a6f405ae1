//! The editor: a function of the newest snapshot.

mod footer;
mod header;
mod history;
mod readout;
mod theme;

use std::sync::Arc;

use egui::{Align, Frame, Layout, Rect, Ui, UiBuilder, Vec2, vec2};
use nice_plug::editor::ResizeHint;
use nice_plug::editor::dpi::LogicalSize;
use nice_plug_egui::{EguiEditor, EguiEditorState, EguiNiceSettings, NiceEguiApp};
use songscore_engine::{Manifest, song_scores};

use self::history::{Axis, Lane};
use crate::Link;
use crate::link::{Activity, Snapshot};

/// The window's size when it first opens, in logical pixels.
pub const SIZE: Vec2 = vec2(960.0, 620.0);
const SMALLEST: Vec2 = vec2(720.0, 560.0);

const MARGIN: f32 = 16.0;
const HEADER_HEIGHT: f32 = 44.0;
const FOOTER_HEIGHT: f32 = 84.0;
const AXIS_HEIGHT: f32 = 22.0;
const ROW_GAP: f32 = 6.0;

pub(crate) struct App(Arc<Link>);

impl NiceEguiApp for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut nice_plug_egui::Frame) {
        show(ui, &self.0);
    }
}

pub(crate) fn create(link: Arc<Link>) -> Option<EguiEditor<App>> {
    let state = EguiEditorState::from_size(LogicalSize::new(SIZE.x, SIZE.y), 1.0);
    let resize =
        ResizeHint::RESIZABLE.with_min_logical_size(LogicalSize::new(SMALLEST.x, SMALLEST.y));
    let settings = EguiNiceSettings::new().with_tile("Songscore").with_resize_hint(resize);
    nice_plug_egui::create_egui_editor(state, link.repaint.clone(), settings, App(link))
}

/// Draws the whole editor into `ui`.
pub fn show(ui: &mut Ui, link: &Link) {
    let snapshot = link.snapshot();
    ui.ctx().set_visuals(theme::visuals());
    ui.style_mut().interaction.selectable_labels = false;
    ui.painter().rect_filled(ui.max_rect(), 0.0, theme::BACKGROUND);

    let all = ui.max_rect().shrink(MARGIN);
    let (header, rest) = all.split_top_bottom_at_y(all.top() + HEADER_HEIGHT);
    let (body, footer) = rest.split_top_bottom_at_y(rest.bottom() - FOOTER_HEIGHT);
    header::show(&mut within(ui, header), &snapshot, link);
    match (&snapshot.activity, &snapshot.pack) {
        (Activity::Failed(cause), _) => {
            notice(&mut within(ui, body), cause, "Your audio passes through unchanged.");
        }
        (_, Some(pack)) => rows(ui, body, &snapshot, pack.manifest()),
        (_, None) => notice(
            &mut within(ui, body),
            "Play your song.",
            "The first scores come after about five seconds, and a bounce gets a report.",
        ),
    }
    footer::show(&mut within(ui, footer), &snapshot);
}

/// A column of widgets inside `rect`.
fn within(ui: &mut Ui, rect: Rect) -> Ui {
    ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Min)))
}

fn notice(ui: &mut Ui, headline: &str, detail: &str) {
    ui.painter().rect_filled(ui.max_rect(), 6.0, theme::CARD);
    ui.add_space(ui.available_height() / 2.0 - 50.0);
    Frame::new().inner_margin(vec2(60.0, 0.0)).show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.label(theme::text(headline, 20.0, theme::TEXT));
            ui.add_space(8.0);
            ui.label(theme::text(detail, 14.0, theme::MUTED));
        })
    });
}

/// For each dimension, its readout beside its history.
fn rows(ui: &mut Ui, body: Rect, snapshot: &Snapshot, manifest: &Manifest) {
    let song = song_scores(snapshot.timeline.windows());
    let (rows, axis_row) = body.split_top_bottom_at_y(body.bottom() - AXIS_HEIGHT);
    let lanes_left = body.left() + readout::WIDTH;
    let axis = Axis::new(snapshot, lanes_left..=body.right() - history::SCALE_WIDTH);
    let pitch = (rows.height() + ROW_GAP) / manifest.dimensions.len() as f32;
    for (index, dimension) in manifest.dimensions.iter().enumerate() {
        let top = rows.left_top() + vec2(0.0, pitch * index as f32);
        let row = Rect::from_min_size(top, vec2(rows.width(), pitch - ROW_GAP));
        ui.painter().rect_filled(row, 6.0, theme::CARD);
        let (left, right) = row.split_left_right_at_x(lanes_left);
        let color = theme::dimension(index);
        let song = song.get(&dimension.name).copied().flatten();
        readout::show(ui, left, dimension, color, snapshot.now.as_ref(), song);
        Lane { axis: &axis, dimension, scale: manifest.scale, color }.show(ui, right, snapshot);
    }
    axis.show(ui, axis_row);
}
