//! The map of the sections, over the strips. Its edges can be dragged.

use std::ops::Range;

use egui::{
    Align2, Color32, CursorIcon, FontId, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use songscore_engine::{Edges, Section, TOUCHING_S};

use crate::editor::axis::Axis;
use crate::editor::scene::{Scene, Tab};
use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::{describe, write, write_within};

const NAME_HEIGHT: f32 = 16.0;
const ROW_HEIGHT: f32 = 9.0;
/// Those of the map's rows that are drawn. The voice has a strip of its own.
const ROWS: Range<usize> = 1..5;
pub(super) const HEIGHT: f32 = 4.0 + NAME_HEIGHT + (ROWS.end - ROWS.start) as f32 * ROW_HEIGHT;
const HANDLE_WIDTH: f32 = 8.0;
/// A long name is cut short where there is this much room, as its start says more than its letter.
const CUT_WIDTH: f32 = 56.0;
/// No section is drawn narrower.
const NARROWEST: f32 = 6.0;

pub(super) fn show(ui: &mut Ui, rect: Rect, scene: &mut Scene, axis: &Axis) {
    let rect = rect.with_min_y(rect.top() + 4.0);
    let bottom = |row: usize| rect.top() + NAME_HEIGHT + (row + 1 - ROWS.start) as f32 * ROW_HEIGHT;
    let title = rect.left_top() + vec2(0.0, NAME_HEIGHT / 2.0);
    write(ui, title, Align2::LEFT_CENTER, bold("Sections", theme::SMALL, theme::TEXT));
    describe(ui, rect.with_max_x(axis.x.min), "Map of the sections").on_hover_text(
        "Repeats share a colour and a letter. The bars show how much of the backing plays. Click a \
         section for its figures, or drag an edge.",
    );
    let Some(report) = scene.report else { return };
    for row in ROWS {
        let name = text(Section::PARTS[row], 9.0, theme::MUTED);
        write(
            ui,
            pos2(axis.x.min - 8.0, bottom(row) - ROW_HEIGHT / 2.0),
            Align2::RIGHT_CENTER,
            name,
        );
    }

    let map = scene
        .open
        .map
        .get(&scene.state.project.timeline, (), |()| Section::map(&report.sections).into());
    for index in in_sight(&report.sections, axis) {
        let (section, rows) = (&report.sections[index], map[index]);
        let block = axis.rect(&section.span(), rect.y_range());
        let block =
            block.with_max_x(block.right().max(block.left() + NARROWEST).min(axis.x.max) - 1.0);
        let color = theme::dimension(section.hue());
        ui.painter().rect_filled(block, 3.0, color.gamma_multiply(0.14));
        for row in ROWS {
            let y = bottom(row) - rows[row] * (ROW_HEIGHT - 2.0)..=bottom(row);
            let bar = Rect::from_x_y_ranges(block.x_range(), y);
            ui.painter().rect_filled(bar, 0.0, color.gamma_multiply(0.5));
        }
        name(ui, block.with_max_y(block.top() + NAME_HEIGHT), section, color);

        let words = format!("Section {}, {}", section.name, scene.ruler.span(&section.span()));
        let response = ui.allocate_rect(block, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &words));
        if response.on_hover_text(&words).clicked() {
            let x = ui.ctx().pointer_interact_pos().filter(|at| block.contains(*at));
            let at_s = axis.seconds_at(x.unwrap_or(block.center()).x);
            (scene.open.section_s, scene.open.tab) = (Some(at_s), Tab::Form);
        }
        let chosen = scene.open.section_s.filter(|at_s| section.span().contains(at_s));
        if let Some(at_s) = chosen.filter(|_| scene.open.tab == Tab::Form) {
            ui.painter().rect_stroke(block, 3.0, (1.5, theme::TEXT), StrokeKind::Inside);
            let y = rect.top() + NAME_HEIGHT..=rect.bottom();
            ui.painter().vline(axis.x(scene.state.project.bars.snap(at_s)), y, (1.0, theme::TEXT));
        }
    }
    for pair in in_sight(&report.sections, axis).filter_map(|at| report.sections.get(at..at + 2)) {
        let [before, after] = [&pair[0], &pair[1]];
        let x = axis.x(after.start_s);
        // Handles must leave some of a section to click on.
        let has_room = axis.x(after.end_s) - axis.x(before.start_s) > 3.0 * HANDLE_WIDTH;
        if before.end_s == after.start_s && has_room && x > axis.x.min && x < axis.x.max {
            let handle = Rect::from_x_y_ranges(x..=x, rect.y_range());
            edge(ui, handle.expand2(vec2(HANDLE_WIDTH / 2.0, 0.0)), scene, axis, [before, after]);
        }
    }
}

/// As much as fits in `rect`: its name, the first word of that, or its letter.
fn name(ui: &Ui, rect: Rect, section: &Section, color: Color32) {
    let room = rect.width() - 3.0;
    let fits = |words: &&str| {
        let line = ui.painter().layout_no_wrap((*words).into(), FontId::proportional(11.0), color);
        line.size().x <= room || room >= CUT_WIDTH
    };
    let first_word =
        section.name.split(' ').next().filter(|word| word.len() > 2).unwrap_or(&section.label);
    let mut choices = [&section.name, first_word, &section.label].into_iter();
    if let Some(words) = choices.find(|words| room > NARROWEST && fits(words)) {
        let at = rect.left_center() + vec2(2.0, 0.0);
        write_within(ui, at, Align2::LEFT_CENTER, text(words, 11.0, color), room + 1.0);
    }
}

/// The places of those to draw. Where they crowd, only so many as there is room for.
fn in_sight(sections: &[Section], axis: &Axis) -> impl Iterator<Item = usize> {
    let at = |seconds: f64| sections.partition_point(|section| section.end_s <= seconds);
    let next = move |&last: &usize| {
        let free_s = axis.seconds_at(axis.x(sections.get(last)?.start_s) + NARROWEST);
        Some(at(free_s).max(last + 1))
    };
    let all = std::iter::successors(Some(at(axis.seconds.start)), next);
    all.take_while(|&index| sections.get(index).is_some_and(|it| it.start_s < axis.seconds.end))
}

fn edge(ui: &mut Ui, handle: Rect, scene: &Scene, axis: &Axis, [before, after]: [&Section; 2]) {
    // Its id outlasts the edges that are drawn while it is held.
    let response =
        ui.interact(handle, ui.scope_id().with(("edge", after.start_s.to_bits())), Sense::drag());
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, format!("Start of {}", after.name))
    });
    let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
    let Some(pointer) = response.interact_pointer_pos() else { return };
    let free = axis.seconds_at(pointer.x);
    let to_s =
        if ui.input(|it| it.modifiers.alt) { free } else { scene.state.project.bars.snap(free) };
    let to_s = to_s.min(after.end_s - Edges::SHORTEST_S).max(before.start_s + Edges::SHORTEST_S);
    if response.dragged() {
        ui.painter().vline(axis.x(to_s), handle.y_range(), (2.0, theme::TEXT));
    }
    if response.drag_stopped() && (to_s - after.start_s).abs() > TOUCHING_S {
        scene
            .shared
            .store
            .update(|state| state.edit_edges(|edges| edges.drag(after.start_s, to_s)));
    }
}
