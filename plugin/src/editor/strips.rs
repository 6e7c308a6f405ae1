//! Under the lanes: where the voice is, where the findings are, what has been heard, and the ruler.

use std::collections::HashSet;

use egui::{
    Align2, Button, Color32, CursorIcon, FontId, Rangef, Rect, Sense, Shape, Ui, pos2, vec2,
};
use songscore_engine::{BRIEF_S, Report, Spans, VocalSource, clock};

use crate::editor::axis::Axis;
use crate::editor::navigation;
use crate::editor::scene::{Scene, Tab};
use crate::editor::tabs::findings::Entry;
use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::{cut_top, describe, hatch, row, write, write_within};
use crate::state::snapshot::Origin;

const STRIP_HEIGHT: f32 = 20.0;
const FINDING_ROWS: usize = 2;
const FINDING_HEIGHT: f32 = 17.0;
const RULER_HEIGHT: f32 = 22.0;
pub(super) const HEIGHT: f32 =
    4.0 + 2.0 * STRIP_HEIGHT + FINDING_ROWS as f32 * FINDING_HEIGHT + RULER_HEIGHT;
const MARK_WIDTH: f32 = 8.0;
const NAME_WIDTH: f32 = 66.0;

/// Where the ruler is among the strips in `rect`.
pub(super) fn ruler(rect: Rect) -> Rect {
    rect.with_min_y(rect.bottom() - RULER_HEIGHT)
}

pub(super) fn show(ui: &mut Ui, mut rect: Rect, scene: &mut Scene, axis: &Axis) {
    axis.show_grid(ui.painter(), (rect.top()..=rect.bottom() - RULER_HEIGHT).into());
    cut_top(&mut rect, 4.0);
    voice(ui, cut_top(&mut rect, STRIP_HEIGHT), scene, axis);
    findings(ui, cut_top(&mut rect, FINDING_ROWS as f32 * FINDING_HEIGHT), scene, axis);
    heard(ui, cut_top(&mut rect, STRIP_HEIGHT), scene, axis);
    axis.show_names(ui, rect.center().y + 3.0);

    let rect = rect.translate(vec2(0.0, 3.0));
    navigation::show_buttons(ui, rect.with_max_x(axis.x.min - 28.0), scene, axis);
    let ui = &mut row(ui, rect);
    ui.spacing_mut().interact_size.y = 18.0;
    ui.spacing_mut().button_padding.y = 1.0;
    let has_bars = scene.state.project.bars.has_bars();
    for (name, counts_bars) in [("Time", false), ("Bars", true)] {
        let button = Button::selectable(
            scene.ruler.has_bars() == counts_bars,
            text(name, theme::SMALL, theme::TEXT),
        );
        let response = ui.add_enabled(has_bars || !counts_bars, button);
        if response.on_disabled_hover_text("The host has not given its tempo yet.").clicked() {
            scene.shared.store.update(|state| state.edit_project().counts_bars = counts_bars);
        }
    }
}

/// A strip's name, and a few words that sum it up.
fn caption(
    ui: &mut Ui,
    rect: Rect,
    axis: &Axis,
    name: &str,
    (words, color): (&str, Color32),
    help: &str,
) {
    write(ui, rect.left_center(), Align2::LEFT_CENTER, bold(name, theme::SMALL, theme::TEXT));
    let at = rect.left_center() + vec2(NAME_WIDTH, 0.0);
    let summary = text(words, theme::SMALL, color);
    write_within(ui, at, Align2::LEFT_CENTER, summary, axis.x.min - at.x - 8.0);
    describe(ui, rect.with_max_x(axis.x.min), &format!("{name}: {words}")).on_hover_text(help);
}

fn bars(ui: &Ui, rect: Rect, axis: &Axis, spans: &Spans, color: Color32) {
    let in_sight = spans.iter().filter(|span| axis.shows(span));
    let mut bars: Vec<_> =
        in_sight.map(|span| axis.rect(span, rect.y_range().shrink(6.0))).collect();
    // A gap of under a pixel cannot be seen, and an hour has hundreds.
    bars.dedup_by(|next, last| {
        let touches = next.left() - last.right() < ui.pixels_per_point().recip();
        last.max.x = if touches { next.right() } else { last.right() };
        touches
    });
    ui.painter().extend(bars.into_iter().map(|bar| Shape::rect_filled(bar, 2.0, color)));
}

fn voice(ui: &mut Ui, rect: Rect, scene: &Scene, axis: &Axis) {
    let words = match scene.report {
        None => String::new(),
        Some(report) if report.voice.is_empty() => "no vocal heard".into(),
        Some(report) => {
            bars(ui, rect, axis, &report.voice, theme::VOICE.gamma_multiply(0.8));
            let source = match report.vocals.source {
                VocalSource::Bus => "from the sidechain",
                VocalSource::Estimate => "estimated from the mix",
            };
            format!("{} sung, {source}", clock(report.voiced_s))
        }
    };
    caption(ui, rect, axis, "Voice", (&words, theme::MUTED), "Where someone sings.");
}

fn findings(ui: &mut Ui, rect: Rect, scene: &mut Scene, axis: &Axis) {
    let entries: Vec<_> =
        Entry::all(scene).into_iter().filter(|entry| !entry.is_intended).collect();
    let mut rows: [Vec<Rangef>; FINDING_ROWS] = Default::default();
    let is_brief = |entry: &&Entry| entry.finding.end_s - entry.finding.start_s < BRIEF_S;
    let in_sight = entries.iter().filter(|entry| axis.shows(&entry.finding.span()));
    for entry in in_sight.clone().filter(|entry| !is_brief(entry)) {
        let x = axis.rect(&entry.finding.span(), rect.y_range()).x_range();
        if rows.iter().all(|row| row.iter().any(|other| other.contains(x.center()))) {
            continue;
        }
        let name = format!("{}  {}", entry.badge(), entry.finding.parts().0);
        let name = ui.painter().layout_no_wrap(name, FontId::proportional(11.0), entry.color());
        // A name that is longer than its bar runs on past it.
        let left = (x.min + 5.0).min(rect.right() - name.size().x);
        let taken = Rangef::new(x.min.min(left), x.max.max(left + name.size().x)).shrink(0.5);
        let is_free = |row: &Vec<Rangef>| !row.iter().any(|other| other.intersects(taken));
        let Some(index) = rows.iter().position(is_free) else { continue };
        rows[index].push(taken);
        let top = rect.top() + index as f32 * FINDING_HEIGHT;
        let bar = Rect::from_x_y_ranges(x, top + 1.0..=top + FINDING_HEIGHT - 1.0);
        let fill = entry.color().gamma_multiply(if entry.is_stale { 0.12 } else { 0.26 });
        ui.painter().rect_filled(bar, 3.0, fill);
        ui.painter().galley(pos2(left, bar.center().y - name.size().y / 2.0), name, entry.color());
        link(ui, bar, "Lane", entry, scene);
    }
    let mut places = HashSet::new();
    for entry in in_sight.filter(is_brief) {
        let x = axis.rect(&entry.finding.span(), rect.y_range()).left();
        // Where marks would hide each other, the strongest is drawn.
        if !places.insert((x / MARK_WIDTH) as i32) {
            continue;
        }
        let color = entry.color().gamma_multiply(if entry.is_stale { 0.4 } else { 1.0 });
        ui.painter().vline(x, rect.y_range().shrink(3.0), (1.5, color));
        ui.painter().circle_filled(pos2(x, rect.top() + 3.5), 3.5, color);
        let mark =
            Rect::from_x_y_ranges(x - MARK_WIDTH / 2.0..=x + MARK_WIDTH / 2.0, rect.y_range());
        link(ui, mark, "Mark", entry, scene);
    }

    let hints = entries.iter().filter(|entry| entry.is_hint).count();
    let count =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let words = match (entries.len() - hints, hints) {
        _ if scene.report.is_none() => String::new(),
        (0, 0) => "none".into(),
        (faults, 0) => count(faults, "fault"),
        (0, hints) => count(hints, "hint"),
        (faults, hints) => format!("{}, {}", count(faults, "fault"), count(hints, "hint")),
    };
    let checked = scene.report.map(Report::checked).unwrap_or_default();
    caption(
        ui,
        rect,
        axis,
        "Findings",
        (&words, theme::MUTED),
        &format!("Where each one is. The tab below lists them all. {checked}"),
    );
}

/// A click in `rect` goes to the finding, and opens it in the list.
fn link(ui: &mut Ui, rect: Rect, shape: &str, entry: &Entry, scene: &mut Scene) {
    let response = describe(ui, rect, &format!("{shape}: {}", entry.finding.kind));
    let response = response.interact(Sense::click()).on_hover_cursor(CursorIcon::PointingHand);
    let sentence =
        if response.hovered() { entry.finding.sentence(scene.ruler) } else { String::new() };
    if response.on_hover_text(sentence).clicked() {
        scene.go_to(entry.finding.span());
        (scene.open.tab, scene.open.shows_all_findings) = (Tab::Findings, true);
    }
}

fn heard(ui: &mut Ui, rect: Rect, scene: &Scene, axis: &Axis) {
    let (project, timeline) = (&scene.state.project, &scene.state.project.timeline);
    let (heard, stale) = (&scene.overview.heard, &scene.overview.stale);
    let mut current = heard.clone();
    stale.iter().for_each(|span| current.remove(span));
    bars(ui, rect, axis, &current, theme::FAINT);
    for (spans, color) in [(stale, theme::MUTED), (&timeline.gaps, theme::WARNING)] {
        for span in spans.iter() {
            hatch(ui.painter(), axis.rect(span, rect.y_range().shrink(5.0)), color);
        }
    }

    // No host says how long the song is, but a bounce of it does.
    let bounce = project.snapshots.iter().rfind(|snapshot| snapshot.origin == Origin::Bounce);
    let known =
        heard.iter().chain(timeline.gaps.iter()).cloned().chain(bounce.and_then(|b| b.extent()));
    let length_s = known.collect::<Spans>().extent().map_or(0.0, |all| all.end - all.start);
    let mut words = format!("{} of {}", clock(heard.seconds()), clock(length_s));
    for (spans, remark) in [(stale, "may be out of date"), (&timeline.gaps, "skipped")] {
        if spans.seconds() >= 0.5 {
            words += &format!(", {} {remark}", clock(spans.seconds()));
        }
    }
    let color = if words.contains(',') { theme::WARNING } else { theme::MUTED };
    let words = if length_s > 0.0 { &words } else { "nothing yet" };
    let help = "How much of the song has been played, as far as its ends are known. Hatched parts \
                were last heard before you changed the mix, or were skipped while the computer was \
                busy. Play them again to bring them up to date.";
    caption(ui, rect, axis, "Heard", (words, color), help);
}
