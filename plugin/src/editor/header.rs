//! The top line: what the meter is doing, and with which pack.

use egui::{Align, Button, Layout, Sense, Ui, vec2};

use super::theme::{self, text};
use crate::Link;
use crate::link::{Activity, Snapshot};

pub(super) fn show(ui: &mut Ui, snapshot: &Snapshot, link: &Link) {
    let (status, color) = match snapshot.activity {
        Activity::Failed(_) => ("Not scoring", theme::ERROR),
        _ if link.is_overflowing() => ("Falling behind", theme::WARNING),
        Activity::Silent => ("Waiting for sound", theme::MUTED),
        Activity::Loading => ("Loading the model", theme::WARNING),
        Activity::Listening => ("Listening", theme::GOOD),
        Activity::Bouncing => ("Scoring the bounce", theme::GOOD),
    };
    ui.horizontal(|ui| {
        ui.label(text("Songscore", 22.0, theme::TEXT));
        ui.add_space(12.0);
        let (lamp, _) = ui.allocate_exact_size(vec2(10.0, 26.0), Sense::hover());
        ui.painter().circle_filled(lamp.center(), 5.0, color);
        ui.label(text(status, 16.0, color));

        let Some(pack) = &snapshot.pack else { return };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let clear = Button::new(text("Clear", 14.0, theme::TEXT)).min_size(vec2(64.0, 26.0));
            if ui.add(clear).on_hover_text("Forget what has been heard so far.").clicked() {
                link.update(|snapshot| snapshot.timeline = Default::default());
            }
            ui.add_space(8.0);
            let model = pack.model();
            let name = format!("{} {} on {}", model.name, model.id, model.device.to_uppercase());
            ui.label(text(name, 13.0, theme::MUTED)).on_hover_text(&pack.manifest().licence);
        });
    });
}
