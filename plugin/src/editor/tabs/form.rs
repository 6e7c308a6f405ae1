//! The chosen section's figures beside its repeats', and what can be done to it.

use egui::{
    Align2, CursorIcon, Rect, RichText, Role, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, vec2,
};
use songscore_engine::{Edges, Model, Section};

use crate::editor::scene::Scene;
use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::{
    DASH, button, column, cut_top, describe, placeholder, row, write_within,
};

const BUTTONS_HEIGHT: f32 = 32.0;
const TITLES_HEIGHT: f32 = 28.0;
const ROW_HEIGHT: f32 = 17.0;
const FIELD_WIDTH: f32 = 150.0;
/// The names get this share of the table, within these widths.
const NAME_SHARE: f32 = 0.14;
const NAME_WIDTH: [f32; 2] = [74.0, 320.0];
/// The other columns share the rest by the letters of their titles, within these counts.
const LETTERS: [usize; 2] = [6, 12];
/// A narrower table leaves it to the map to say where each section is.
const WIDTH_FOR_PLACES: f32 = 620.0;

pub(super) fn show(ui: &mut Ui, mut rect: Rect, scene: &mut Scene) {
    let Some((report, model)) = scene.report.zip(scene.state.model()) else {
        return placeholder(ui, rect, "Nothing heard yet", "Sections are drawn as the song plays.");
    };
    let sections = &report.sections[..];
    let chosen = scene.open.section_s.and_then(|at_s| {
        Some((sections.iter().position(|section| section.span().contains(&at_s))?, at_s))
    });
    let mut buttons = row(ui, cut_top(&mut rect, BUTTONS_HEIGHT));
    match chosen {
        Some((index, at_s)) => edit(&mut buttons, scene, sections, index, at_s),
        None => drop(buttons.label(text("Click a section to edit it.", theme::BODY, theme::MUTED))),
    }
    let help = "Finds the sections afresh from all that has been heard, without your edits.";
    if button(&mut buttons, true, "Find again", help) {
        let project = &scene.state.project;
        let form = project.timeline.song.form();
        let found = form.find_edges(Edges::default(), None, |at_s| project.bars.snap(at_s));
        scene.shared.store.update(|state| state.edit_edges(|edges| *edges = found));
    }

    let chosen = chosen.map(|(index, _)| &sections[index]);
    let shown = sections.iter().filter(|it| chosen.is_none_or(|chosen| chosen.label == it.label));
    table(ui, rect, scene, model, &Vec::from_iter(shown), chosen);
}

/// `at_s` is where the section at `index` was clicked.
fn edit(ui: &mut Ui, scene: &mut Scene, sections: &[Section], index: usize, at_s: f64) {
    let (section, store) = (&sections[index], &scene.shared.store);
    let change = |change: &dyn Fn(&mut Edges)| store.update(|state| state.edit_edges(change));

    // A name is taken when the typing is done, as one step to undo. By then the click that ended
    // it may have chosen another section.
    let typed = scene.open.section_name.take();
    let (start_s, mut name) = typed.clone().unwrap_or((section.start_s, section.name.clone()));
    let field = TextEdit::singleline(&mut name).id_salt("section").desired_width(FIELD_WIDTH);
    let response = ui.add(field.margin(4.0).hint_text("Name")).on_hover_text("Type to rename it.");
    if response.has_focus() {
        scene.open.section_name =
            (response.changed() || typed.is_some()).then_some((start_s, name));
    } else if response.changed() || typed.is_some() {
        change(&|edges| edges.rename(start_s, &name));
    }

    let at_s = scene.state.project.bars.snap(at_s);
    let inside = section.start_s + Edges::SHORTEST_S..section.end_s - Edges::SHORTEST_S;
    let help = format!("Begins a section where you clicked, at {}.", scene.ruler.place(at_s));
    if button(ui, inside.contains(&at_s), "Split", &help) {
        change(&|edges| edges.split(at_s));
    }
    let has_next = sections.get(index + 1).is_some_and(|next| next.start_s == section.end_s);
    if button(ui, has_next, "Join next", "Makes the next section part of this one.") {
        change(&|edges| edges.join(section.end_s));
    }
    if button(ui, true, "Show all", "Lists every section's figures.") {
        scene.open.section_s = None;
    }
}

/// Only the rows in sight are drawn. A click on one chooses its section.
fn table(
    ui: &mut Ui,
    mut rect: Rect,
    scene: &mut Scene,
    model: &Model,
    sections: &[&Section],
    chosen: Option<&Section>,
) {
    let width = rect.width() - ui.spacing().scroll.allocated_width();
    let name_width = (NAME_SHARE * width).clamp(NAME_WIDTH[0], NAME_WIDTH[1]);
    // A title of two words takes the unit's line.
    let has_places = width >= WIDTH_FOR_PLACES;
    let titles =
        has_places.then_some(("Starts", "at")).into_iter().chain(Section::titles(Some(model)));
    let titles: Vec<_> =
        titles.map(|it| it.0.split_once(' ').filter(|_| it.1.is_empty()).unwrap_or(it)).collect();
    let letters = |it: &(&str, &str)| it.0.chars().count().clamp(LETTERS[0], LETTERS[1]) as f32;
    let letter_width = (width - name_width) / titles.iter().map(letters).sum::<f32>();
    let cell = |ui: &Ui, row: Rect, index: usize, words: RichText| {
        let right = name_width + letter_width * titles[..=index].iter().map(letters).sum::<f32>();
        let at = row.left_center() + vec2(right - 2.0, 0.0);
        write_within(ui, at, Align2::RIGHT_CENTER, words, letter_width * letters(&titles[index]))
    };
    let mut heading = cut_top(&mut rect, TITLES_HEIGHT);
    let upper = cut_top(&mut heading, TITLES_HEIGHT / 2.0);
    for (index, &(first, second)) in titles.iter().enumerate() {
        let place = cell(ui, upper, index, text(first, 10.0, theme::MUTED));
        cell(ui, heading, index, text(second, 10.0, theme::MUTED));
        let title = format!("{first} {second}");
        describe(ui, place, &title).on_hover_text(title);
    }

    let mut list = column(ui, rect);
    list.spacing_mut().item_spacing.y = 0.0;
    let area =
        ScrollArea::vertical().id_salt(("form", chosen.map(|it| &it.label))).auto_shrink(false);
    area.min_scrolled_height(ROW_HEIGHT).show_rows(
        &mut list,
        ROW_HEIGHT,
        sections.len(),
        |ui, rows| {
            for &section in &sections[rows] {
                let (row, response) =
                    ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::click());
                let is_chosen = chosen.is_some_and(|chosen| std::ptr::eq(chosen, section));
                if is_chosen || response.hovered() {
                    ui.painter().rect_filled(row, 3.0, theme::GRID);
                }
                let style = if is_chosen { bold } else { text };
                let name = section.title().join("  ");
                let at = row.left_center() + vec2(4.0, 0.0);
                let words = style(name.clone(), theme::SMALL, theme::dimension(section.hue()));
                write_within(ui, at, Align2::LEFT_CENTER, words, name_width - 4.0);
                let figures =
                    section.cells(Some(model)).into_iter().map(|it| it.unwrap_or(DASH.into()));
                let cells: Vec<_> = has_places
                    .then(|| scene.ruler.place(section.start_s))
                    .into_iter()
                    .chain(figures)
                    .collect();
                for (index, words) in cells.iter().enumerate() {
                    cell(ui, row, index, style(words.clone(), theme::SMALL, theme::TEXT));
                }
                let spoken = || format!("Figures of {}: {}", section.name, cells.join(", "));
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, spoken()));
                if response
                    .on_hover_cursor(CursorIcon::PointingHand)
                    .on_hover_text(name.trim())
                    .clicked()
                {
                    scene.open.section_s = Some(section.start_s.midpoint(section.end_s));
                }
            }
        },
    );
}
