//! The vocal against the backing: their balance over the song, and their spectra.

use egui::{Align2, Rect, Shape, Ui, pos2, remap};
use songscore_engine::{Report, plot, signed};

use crate::audio::controls::Switch;
use crate::editor::axis::Axis;
use crate::editor::band_plot::{BandPlot, Curve, Pen};
use crate::editor::scene::Scene;
use crate::editor::theme::{self, text};
use crate::editor::widgets::{
    column, cut_bottom, cut_left, cut_top, describe, line, placeholder, row_from_right, write,
    write_within,
};

const STEMS_HZ: [u16; 2] = [40, 12_500];

pub(super) fn show(ui: &mut Ui, mut rect: Rect, scene: &mut Scene) {
    let help = "Send your vocal bus to the plugin's sidechain input. Its level and delay are \
                matched to the mix, and if it does not fit, the estimate is used.";
    let notes = cut_bottom(&mut rect, 34.0).translate(egui::vec2(0.0, 4.0));
    let mut right = row_from_right(ui, notes);
    scene.checkbox(&mut right, Switch::Sidechain, "Use the sidechain", help);
    let Some(report) = scene.report else {
        return placeholder(ui, rect, "Nothing heard yet", "Play a part with a vocal.");
    };
    if report.spectra.vocal.is_empty() {
        return placeholder(ui, rect, "No vocal heard", &report.vocals.note);
    }

    let now = scene.state.monitor.live.now.as_ref().filter(|_| scene.open.shows_spectra_now);
    let spectra = now.map_or(&report.spectra, |now| &now.spectra);
    right
        .checkbox(&mut scene.open.shows_spectra_now, "Last 10 s")
        .on_hover_text("While the song plays, show the spectra of the last ten seconds.");
    let mut notes = column(ui, right.available_rect_before_wrap());
    notes.spacing_mut().item_spacing.y = 1.0;
    let color = if spectra.masked_hz.is_empty() { theme::TEXT } else { theme::WARNING };
    line(&mut notes, text(spectra.masking(), theme::SMALL, color));
    line(&mut notes, text(&report.vocals.note, theme::SMALL, theme::MUTED));

    let half = rect.width() / 2.0;
    balance(ui, cut_left(&mut rect, half - 14.0), scene, report);
    cut_left(&mut rect, 28.0);
    let curve = |name, levels, pen, color| Curve::new(name, &spectra.bands_hz, levels, pen, color);
    let curves = vec![
        curve("vocal", &spectra.vocal, Pen::Heavy, theme::VOICE),
        curve("backing", &spectra.backing, Pen::Dashed, theme::MUTED),
    ];
    let db = plot::spectrum_range(curves.iter().flat_map(Curve::levels));
    BandPlot { hz: STEMS_HZ, hatched_hz: &spectra.masked_hz, ..BandPlot::new("dB", db, curves) }
        .show(ui, rect);
}

fn balance(ui: &mut Ui, mut rect: Rect, scene: &Scene, report: &Report) {
    let (key, names) = (cut_top(&mut rect, 16.0), cut_bottom(&mut rect, 16.0));
    let scale = cut_left(&mut rect, 28.0);
    let axis = Axis::new(scene, rect.x_range());
    let shown = plot::vocal_balance_range(&report.windows);
    let y = |lu: f32| remap(lu, shown.clone(), rect.bottom()..=rect.top() + 4.0);

    let painter = ui.painter_at(rect.expand(2.0));
    axis.show_grid(&painter, rect.y_range());
    axis.show_names(ui, names.center().y + 1.0);
    for lu in [*shown.start(), 0.0, *shown.end()] {
        painter.hline(
            rect.x_range(),
            y(lu),
            (1.0, if lu == 0.0 { theme::FAINT } else { theme::GRID }),
        );
        write(
            ui,
            pos2(scale.right() - 5.0, y(lu).min(rect.bottom() - 6.0)),
            Align2::RIGHT_CENTER,
            text(signed(lu, 0), 11.0, theme::MUTED),
        );
    }
    if let Some(snapshot) = axis.beside {
        axis.dashed(&painter, snapshot, plot::vocal_balance, y);
    }
    for line in plot::lines(&report.windows, plot::vocal_balance) {
        axis.painter(&painter).add(Shape::line(axis.line(&line, y), (2.0, theme::VOICE)));
    }
    axis.dim_stale(&painter, scene, rect.y_range());

    let response = describe(ui, rect, "Vocal balance over the song");
    let window =
        response.hover_pos().and_then(|pointer| axis.window_at(&report.windows, pointer.x));
    let title = match window.and_then(|window| Some((window, window.vocal_balance_lu?))) {
        None => text("Vocal above the backing, in LU", theme::SMALL, theme::MUTED),
        Some((window, lu)) => {
            let words = format!("{} LU at {}", signed(lu, 1), scene.ruler.span(&window.span()));
            text(words, theme::SMALL, theme::TEXT)
        }
    };
    write_within(ui, pos2(key.left(), key.center().y), Align2::LEFT_CENTER, title, key.width());
}
