//! The thing most worth fixing and, on request, the rest: each with where it is and what to try.

use egui::text::LayoutJob;
use egui::{
    Align, Align2, Color32, CursorIcon, FontSelection, Label, Layout, Rect, ScrollArea, Sense, Ui,
    vec2,
};
use songscore_engine::Finding;

use crate::editor::scene::Scene;
use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::{column, placeholder, write};

const MARK_WIDTH: f32 = 92.0;

pub(in crate::editor) struct Entry<'a> {
    pub finding: &'a Finding,
    rank: usize,
    pub is_hint: bool,
    pub is_stale: bool,
    pub is_intended: bool,
}

impl<'a> Entry<'a> {
    /// The faults by rank, then the hints, and last whatever is intended.
    pub fn all(scene: &Scene<'a>) -> Vec<Self> {
        let (Some(report), project) = (scene.report, &scene.state.project) else {
            return Vec::new();
        };
        let entry = |(index, finding): (usize, &'a Finding)| Self {
            finding,
            rank: 0,
            is_hint: index >= report.findings.len(),
            is_stale: project.timeline.is_stale(&finding.span()),
            is_intended: project.is_intended(&finding.kind, &finding.span()),
        };
        let mut entries: Vec<_> = report.remarks().enumerate().map(entry).collect();
        entries.sort_by_key(|entry| entry.is_intended);
        (1..).zip(&mut entries).for_each(|(rank, entry)| entry.rank = rank);
        entries
    }

    /// Its rank, or a letter for a hint.
    pub fn badge(&self) -> String {
        match self {
            Self { is_intended: true, .. } => "✓".into(),
            Self { is_hint: true, .. } => "i".into(),
            Self { rank, .. } => rank.to_string(),
        }
    }

    pub fn color(&self) -> Color32 {
        match self {
            Self { is_intended: true, .. } => theme::MUTED,
            Self { is_hint: true, .. } => theme::ACCENT,
            _ => theme::WARNING,
        }
    }
}

pub(super) fn show(ui: &mut Ui, rect: Rect, scene: &mut Scene) {
    let entries = Entry::all(scene);
    if entries.is_empty() {
        return match scene.report {
            Some(report) => placeholder(ui, rect, "No findings", &report.checked()),
            None => placeholder(
                ui,
                rect,
                "Nothing heard yet",
                "Faults are listed here, with where they are and what to try.",
            ),
        };
    }
    ScrollArea::vertical().auto_shrink(false).show(&mut column(ui, rect), |ui| {
        let shown = if scene.open.shows_all_findings { entries.len() } else { 1 };
        for entry in &entries[..shown] {
            ui.horizontal(|ui| show_entry(ui, entry, scene));
        }
        let more = match entries.len() - shown {
            0 => "Show only the first".into(),
            more => format!("Show {more} more"),
        };
        ui.horizontal(|ui| {
            ui.add_space(30.0);
            if entries.len() > 1 && ui.link(text(more, theme::SMALL, theme::ACCENT)).clicked() {
                scene.open.shows_all_findings ^= true;
            }
        });
    });
}

fn show_entry(ui: &mut Ui, entry: &Entry, scene: &mut Scene) {
    let (badge, response) = ui.allocate_exact_size(vec2(24.0, 26.0), Sense::hover());
    ui.painter().circle_filled(badge.center(), 10.0, entry.color().gamma_multiply(0.22));
    write(
        ui,
        badge.center(),
        Align2::CENTER_CENTER,
        bold(entry.badge(), theme::SMALL, entry.color()),
    );
    response.on_hover_text(match entry.is_hint {
        true => "A hint. It may be just what the song wants.",
        false => "Faults are ranked by how strong they are.",
    });

    let color = if entry.is_intended || entry.is_stale { theme::MUTED } else { theme::TEXT };
    let headline = entry.finding.headline(scene.ruler);
    let advice = entry.finding.sentence(scene.ruler).split_off(headline.len());
    let stale = if entry.is_stale { " Heard before the last change." } else { "" };
    let mut job = LayoutJob::default();
    for part in [
        bold(headline, theme::BODY, color),
        text(advice, theme::BODY, color),
        text(stale, theme::SMALL, theme::MUTED),
    ] {
        part.append_to(&mut job, ui.style(), FontSelection::Default, Align::Center);
    }
    let room = vec2(ui.available_width() - MARK_WIDTH, 26.0);
    ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(room.x);
        let label = ui.add(Label::new(job).wrap().sense(Sense::click()));
        if label.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            scene.go_to(entry.finding.span());
        }
    });

    let mut is_intended = entry.is_intended;
    let mark = ui.checkbox(&mut is_intended, text("Intended", theme::SMALL, theme::MUTED));
    if mark
        .on_hover_text("You want it this way. It stays out of the lane and out of reports.")
        .changed()
    {
        scene
            .shared
            .store
            .update(|state| state.edit_project().set_intended(entry.finding, is_intended));
    }
}
