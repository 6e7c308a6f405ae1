//! Where the master is going, and whether it will pass there.

use egui::{ComboBox, DragValue, Label, Rect, Ui};
use songscore_engine::{Delivery, Gauge, Levelling, Report, Target};

use crate::editor::scene::Scene;
use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::{column, cut_top, row};

const ROW_HEIGHT: f32 = 34.0;
const NONE: &str = "No target";

pub(super) fn show(ui: &mut Ui, mut rect: Rect, scene: &Scene) {
    let (old, mut target) = (scene.state.project.target(), scene.state.project.target());
    choose(&mut row(ui, cut_top(&mut rect, ROW_HEIGHT)), &mut target);
    if target != old {
        let name = target.map(|target| target.name);
        scene.shared.store.update(|state| state.edit_project().target = name);
    }

    let ui = &mut column(ui, rect);
    let (words, color) = match verdict(scene) {
        Some(Delivery { verdict, .. }) if !scene.overview.stale.is_empty() => {
            (format!("Partly out of date. {verdict}"), theme::STALE)
        }
        Some(Delivery { passed: true, verdict, .. }) => (verdict, theme::GOOD),
        Some(Delivery { verdict, .. }) => (verdict, theme::WARNING),
        None if old.is_some() => ("Play the song for a verdict.".into(), theme::MUTED),
        None => ("Choose a target for a verdict, here and in reports.".into(), theme::MUTED),
    };
    ui.add(Label::new(bold(words, theme::BODY + 1.0, color)).wrap());
    let Some(report) = scene.report else { return };
    let figure = |gauge: &Gauge| {
        Some(format!("{} {} {}.", gauge.name, gauge.figure(&report.meters)?, gauge.unit))
    };
    let peaks = [Gauge::SAMPLE_PEAK, Gauge::PEAK_TO_LOUDNESS];
    let peaks: Vec<_> = peaks.iter().filter_map(figure).collect();
    ui.label(text(peaks.join(" "), theme::BODY, theme::TEXT));
    let scope = "This is of what has been heard so far. A bounce's report has the whole song.";
    ui.add(Label::new(text(scope, theme::SMALL, theme::MUTED)).wrap());
}

/// On the timeline.
pub(super) fn verdict(scene: &Scene) -> Option<Delivery> {
    let report: &Report = scene.report?;
    Delivery::of(report, Some(&scene.state.project.target()?), false, scene.ruler)
}

fn choose(ui: &mut Ui, target: &mut Option<Target>) {
    let label = target.as_ref().map_or(NONE, |target| target.label);
    let title = ui.label(theme::title("Target"));
    let menu = ComboBox::from_id_salt("target").selected_text(label).height(400.0);
    let menu = menu.show_ui(ui, |ui| {
        let own = Some(Target::own(-14.0, -1.0, 1.0));
        for choice in [None].into_iter().chain(Target::named().map(Some)).chain([own]) {
            let name = choice.as_ref().map_or(NONE, |choice| choice.label);
            if ui.selectable_label(name == label, name).clicked() && name != label {
                *target = choice;
            }
        }
    });
    menu.response.labelled_by(title.id);

    if let Some(own) = target.as_mut().filter(|target| target.label == Target::OWN)
        && let Levelling::Within(mut tolerance) = own.levelling
    {
        let (mut lufs, mut ceiling) = (own.lufs, own.ceiling_dbtp);
        for (value, range, prefix, unit) in [
            (&mut lufs, -70.0..=0.0, "", " LUFS"),
            (&mut tolerance, 0.0..=70.0, "±", " LU"),
            (&mut ceiling, -70.0..=12.0, "up to ", " dBTP"),
        ] {
            let field = DragValue::new(value).range(range).speed(0.05).fixed_decimals(1);
            ui.add(field.prefix(prefix).suffix(unit));
        }
        *own = Target::own(lufs, ceiling, tolerance);
    }
}
