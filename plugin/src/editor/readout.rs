//! One dimension's name and numbers.

use egui::{Color32, Rect, Ui, pos2, vec2};
use songscore_engine::{Dimension, Score, Window};

use super::theme::{self, text};
use super::within;

pub(super) const WIDTH: f32 = 350.0;
const HEIGHT: f32 = 78.0;

const NOW_HELP: &str = "The last ten seconds. Under it is the range that the model placed them in.";
const SONG_HELP: &str = "Everything on the timeline. Stretches with a narrow range count for more.";

pub(super) fn show(
    ui: &mut Ui,
    rect: Rect,
    dimension: &Dimension,
    color: Color32,
    now: Option<&Window>,
    song: Option<Score>,
) {
    let mut column = |left: f32, width: f32| {
        let top = pos2(rect.left() + left, rect.center().y - HEIGHT / 2.0);
        let mut column = within(ui, Rect::from_min_size(top, vec2(width, HEIGHT)));
        column.spacing_mut().item_spacing.y = 1.0;
        column
    };
    let mut name = column(14.0, 140.0);
    name.add_space(8.0);
    name.label(text(&dimension.label, 19.0, color));
    name.add_space(3.0);
    name.label(text(&dimension.meaning, 12.5, theme::MUTED));

    let reading = now.and_then(|window| *window.scores.get(&dimension.name)?);
    let why_none = if now.is_some_and(Window::is_scored) { "no voice" } else { "" };
    number(&mut column(168.0, 84.0), "NOW", reading, why_none, color, NOW_HELP);
    number(&mut column(260.0, 84.0), "SONG", song, "", theme::TEXT, SONG_HELP);
}

fn number(
    ui: &mut Ui,
    title: &str,
    score: Option<Score>,
    why_none: &str,
    color: Color32,
    help: &str,
) {
    ui.label(text(title, 11.0, theme::MUTED));
    let (value, under) = match score {
        Some(Score { value, low, high }) => {
            (text(format!("{value:.1}"), 36.0, color), format!("{low:.1} to {high:.1}"))
        }
        None => (text("–", 36.0, theme::MUTED), why_none.into()),
    };
    ui.label(value).on_hover_text(help);
    ui.label(text(under, 12.5, theme::MUTED)).on_hover_text(help);
}
