//! One dimension's name and figures.

use egui::{Align2, Color32, Rect, Ui, pos2};
use songscore_engine::Score;

use super::Desk;
use super::scores::Dimension;
use super::theme::{self, bold, text};
use super::widgets::{DASH, change, column, cut_left, describe, write, write_within};
use crate::memory::Snapshot;
use crate::passes::Change;
use crate::view::Activity;

const NAME_WIDTH: f32 = 150.0;
const CHANGE_WIDTH: f32 = 92.0;
/// A figure's column is this many times as wide as its type is high.
const FIGURE_WIDTH: f32 = 2.75;

const NOW_HELP: &str = "The last ten seconds, every two and a half. Under it is the range that \
                        the model placed them in.";
const SONG_HELP: &str = "The whole timeline. Under it is the range that the model placed it in, \
                         which is not a margin of error.";
const PASS_HELP: &str = "What your last move did: the last pass against the one before it, over \
                         the same range. Under about half a point, trust your ears.";
const BESIDE_HELP: &str = "Its score, and under that, how far the mix is above or below it.";

/// The columns' sizes, which follow the window's.
pub(super) struct Readout {
    figure_size: f32,
    name_width: f32,
    has_beside: bool,
}

/// A large figure over a small line.
struct Figure {
    value: Option<f32>,
    color: Color32,
    under: (String, Color32),
}

impl Figure {
    fn of(score: Option<Score>, color: Color32, why_none: &str) -> Self {
        let under = score.map_or(why_none.into(), |s| format!("{:.1} to {:.1}", s.low, s.high));
        Self { value: score.map(|score| score.value), color, under: (under, theme::MUTED) }
    }
}

impl Readout {
    pub fn new(desk: &Desk, width: f32, row_height: f32) -> Self {
        let figure_size = (row_height - 26.0).min(width / 31.0).clamp(18.0, 64.0).round();
        let name_width = NAME_WIDTH.max(figure_size * 3.6);
        Self { figure_size, name_width, has_beside: desk.view.memory.beside().is_some() }
    }

    pub fn width(&self) -> f32 {
        self.name_width + self.widths().iter().sum::<f32>() + 8.0
    }

    fn small_size(&self) -> f32 {
        (0.26 * self.figure_size).round().max(theme::SMALL)
    }

    /// Of now, the song, the snapshot and the last pass.
    fn widths(&self) -> [f32; 4] {
        let figure = (FIGURE_WIDTH * self.figure_size).max(86.0);
        [
            figure,
            figure,
            if self.has_beside { figure } else { 0.0 },
            CHANGE_WIDTH.max(0.85 * figure),
        ]
    }

    pub fn show_titles(&self, ui: &mut Ui, mut rect: Rect, desk: &Desk) {
        cut_left(&mut rect, self.name_width);
        let beside = desk.view.memory.beside().map_or("", |snapshot| &snapshot.name);
        let titles = [
            ("Now", theme::MUTED),
            ("Song", theme::MUTED),
            (beside, theme::BESIDE),
            ("Last pass", theme::MUTED),
        ];
        for ((name, color), width) in titles.into_iter().zip(self.widths()) {
            let at = cut_left(&mut rect, width).left_center();
            write_within(ui, at, Align2::LEFT_CENTER, theme::title(name).color(color), width - 6.0);
        }
    }

    pub fn show(&self, ui: &mut Ui, mut rect: Rect, desk: &Desk, dimension: &Dimension) {
        self.show_name(ui, cut_left(&mut rect, self.name_width), dimension);
        let [now_rect, song_rect, beside_rect, pass_rect] =
            self.widths().map(|w| cut_left(&mut rect, w));
        let (view, label) = (desk.view, dimension.label);

        let now = view.live.now.as_ref().map(|now| &now.scores);
        let why_none = match now {
            Some(scores) if scores.values().any(Option::is_some) => "no vocal",
            None if matches!(view.activity, Activity::Listening | Activity::Capturing) => {
                "listening"
            }
            _ => "",
        };
        let now = Figure::of(
            now.and_then(|scores| *scores.get(dimension.name)?),
            dimension.color,
            why_none,
        );
        self.show_figure(ui, now_rect, &format!("{label} now"), now, NOW_HELP);

        let song = desk.report.and_then(|report| *report.scores.get(dimension.name)?);
        let why_none = if desk.report.is_some_and(|r| r.scored_s > 0.0) { "no vocal" } else { "" };
        let figure = Figure::of(song, theme::TEXT, why_none);
        self.show_figure(ui, song_rect, &format!("{label} song"), figure, SONG_HELP);

        if let Some(snapshot) = view.memory.beside() {
            let figure = beside(desk, snapshot, dimension, song);
            let help = format!("{}. {BESIDE_HELP}", snapshot.name);
            self.show_figure(ui, beside_rect, &format!("{label} beside"), figure, &help);
        }

        let (words, color) = match view.passes.list.last().map(|pass| &pass.change) {
            Some(pass) => pass_change(pass, dimension.name),
            None => (DASH.into(), theme::FAINT),
        };
        let is_figure = words.ends_with(|last: char| last.is_ascii_digit());
        let size = if is_figure { 0.5 * self.figure_size } else { 0.3 * self.figure_size }
            .max(theme::BODY);
        let at = pos2(pass_rect.left(), pass_rect.center().y - 7.0);
        let shown = if is_figure { bold(&words, size, color) } else { text(&words, size, color) };
        let rect = write(ui, at, Align2::LEFT_CENTER, shown);
        describe(ui, rect, &format!("{label} last pass: {words}")).on_hover_text(PASS_HELP);
    }

    fn show_name(&self, ui: &mut Ui, rect: Rect, dimension: &Dimension) {
        let size = (0.47 * self.figure_size).max(15.0);
        let meaning =
            egui::WidgetText::from(text(dimension.meaning, self.small_size() - 0.5, theme::MUTED));
        let wrap = if rect.height() < 48.0 {
            egui::TextWrapMode::Truncate
        } else {
            egui::TextWrapMode::Wrap
        };
        let meaning =
            meaning.into_galley(ui, Some(wrap), rect.width() - 12.0, egui::FontSelection::Default);
        let height = 1.25 * size + meaning.size().y;
        let mut ui = column(ui, rect.with_min_y(rect.center().y - height / 2.0));
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.label(bold(dimension.label, size, dimension.color));
        ui.label(meaning);
    }

    fn show_figure(&self, ui: &mut Ui, rect: Rect, name: &str, figure: Figure, help: &str) {
        let Figure { value, color, under: (under, under_color) } = figure;
        let (value, color) =
            value.map_or((DASH.into(), theme::FAINT), |v| (format!("{v:.1}"), color));
        let at = pos2(rect.left(), rect.center().y + 0.55 * self.figure_size - 8.0);
        let large = write(ui, at, Align2::LEFT_BOTTOM, bold(&value, self.figure_size, color));
        let small = write(ui, at, Align2::LEFT_TOP, text(&under, self.small_size(), under_color));
        describe(ui, large.union(small), &format!("{name}: {value}, {under}")).on_hover_text(help);
    }
}

fn beside(desk: &Desk, snapshot: &Snapshot, dimension: &Dimension, song: Option<Score>) -> Figure {
    if desk.view.is_foreign(&snapshot.report) {
        return Figure::of(None, theme::BESIDE, "other pack");
    }
    let score = snapshot.report.scores.get(dimension.name).copied().flatten();
    let mut figure = Figure::of(score, theme::BESIDE, "no vocal");
    if let Some((song, score)) = song.zip(score) {
        // Of the figures as they are shown, so that the three agree.
        let (words, color) =
            change(((song.value * 10.0).round() - (score.value * 10.0).round()) / 10.0);
        figure.under = (format!("mix {words}"), color);
    }
    figure
}

/// What a pass did to one dimension, in a word or a figure.
pub(super) fn pass_change(pass: &Change, dimension: &str) -> (String, Color32) {
    let words = match pass {
        Change::First => "first pass",
        Change::Nothing => "no change",
        Change::Level(_) => "level only",
        Change::Unmeasured => "play again",
        Change::Scores { changes, is_rough } => {
            match changes.get(dimension).copied().flatten().map(change) {
                Some((words, color)) if *is_rough => return (format!("≈ {words}"), color),
                Some(change) => return change,
                None => "no vocal",
            }
        }
    };
    (words.into(), theme::MUTED)
}
