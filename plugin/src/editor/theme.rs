//! Colours and type. No colour carries a meaning that is not also written out.

use egui::{Color32, RichText, Visuals};

pub const BACKGROUND: Color32 = Color32::from_rgb(0x12, 0x14, 0x18);
pub const CARD: Color32 = Color32::from_rgb(0x1b, 0x1e, 0x25);
pub const GRID: Color32 = Color32::from_rgb(0x2c, 0x31, 0x3b);
pub const TEXT: Color32 = Color32::from_rgb(0xee, 0xf0, 0xf4);
pub const MUTED: Color32 = Color32::from_rgb(0xa4, 0xad, 0xbc);
pub const GOOD: Color32 = Color32::from_rgb(0x6e, 0xd6, 0xa4);
pub const WARNING: Color32 = Color32::from_rgb(0xf2, 0xb8, 0x5c);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x8a, 0x80);

const DIMENSIONS: [Color32; 5] = [
    Color32::from_rgb(0x6c, 0xb8, 0xff),
    Color32::from_rgb(0xf0, 0x96, 0xc8),
    Color32::from_rgb(0xb8, 0xa4, 0xff),
    Color32::from_rgb(0x5c, 0xd6, 0xcc),
    Color32::from_rgb(0xd4, 0xd8, 0x78),
];

pub fn dimension(index: usize) -> Color32 {
    DIMENSIONS[index % DIMENSIONS.len()]
}

pub fn text(text: impl Into<String>, size: f32, color: Color32) -> RichText {
    RichText::new(text).size(size).color(color)
}

pub fn visuals() -> Visuals {
    let mut visuals = Visuals::dark();
    visuals.widgets.inactive.weak_bg_fill = GRID;
    visuals.widgets.noninteractive.fg_stroke.color = TEXT;
    visuals
}
