//! Sections as the editor, the page and the terminal show them: their figures, and the map.

use crate::inference::legend::Model;
use crate::present::wording::signed;
use crate::results::report::Section;

/// A row of the map is empty this far under its fullest section.
const LEVEL_RANGE_DB: f32 = 15.0;
const WIDTH_RANGE_DB: [f32; 2] = [-24.0, -3.0];
/// The fullest row of rhythm stands for at least so many attacks a second.
const BUSY_PER_S: f32 = 3.0;

/// One of the measured figures of a section, as it is shown.
pub(crate) struct SectionFigure {
    /// A word or two.
    pub name: &'static str,
    /// Its unit.
    pub unit: &'static str,
    value: fn(&Section) -> Option<f32>,
    is_signed: bool,
}

impl SectionFigure {
    /// In the order in which they are shown.
    pub const ALL: [Self; 6] = [
        Self { name: "Loudness", unit: "LUFS", value: |it| it.loudness_lufs, is_signed: true },
        Self { name: "Vocal", unit: "LU", value: |it| it.vocal_balance_lu, is_signed: true },
        Self { name: "Width", unit: "dB", value: |it| it.width_db, is_signed: true },
        Self { name: "Low end", unit: "dB", value: |it| it.low_end_db, is_signed: true },
        Self { name: "Bright", unit: "dB", value: |it| it.brightness_db, is_signed: true },
        Self { name: "Rhythm", unit: "hits/s", value: |it| it.onsets_per_s, is_signed: false },
    ];

    /// Its figure in `section`, without the unit.
    pub fn of(&self, section: &Section) -> Option<String> {
        let value = (self.value)(section)?;
        Some(if self.is_signed { signed(value, 1) } else { format!("{value:.1}") })
    }
}

impl Section {
    /// The rows of the map.
    pub const PARTS: [&str; 6] = ["Voice", "Top", "Mids", "Bass", "Rhythm", "Width"];

    /// For each of `sections`, how full each row of the map is, from 0 to 1.
    pub fn map(sections: &[Self]) -> Vec<[f32; Self::PARTS.len()]> {
        let most = |figure: &dyn Fn(&Self) -> Option<f32>, least: f32| {
            sections.iter().filter_map(figure).fold(least, f32::max)
        };
        let loudest = [0, 1, 2].map(|range| most(&|it| it.backing_db[range], f32::MIN));
        // A range that is all but empty throughout must not look full.
        let least = loudest.into_iter().fold(f32::MIN, f32::max) - 2.0 * LEVEL_RANGE_DB;
        let busiest = most(&|it| it.onsets_per_s, BUSY_PER_S);
        let rows = |section: &Self| {
            let [bass, mids, top] = [0, 1, 2].map(|range| {
                Some(
                    1.0 + (section.backing_db[range]? - loudest[range].max(least)) / LEVEL_RANGE_DB,
                )
            });
            let [narrow, wide] = WIDTH_RANGE_DB;
            let width = section.width_db.map(|db| (db - narrow) / (wide - narrow));
            let rhythm = section.onsets_per_s.map(|rate| rate / busiest);
            let rows = [Some(section.sung), top, mids, bass, rhythm, width];
            rows.map(|row| row.unwrap_or_default().clamp(0.0, 1.0))
        };
        sections.iter().map(rows).collect()
    }

    /// Its letter and its name. A name such as `C2` has the letter in it, and takes its place.
    pub fn title(&self) -> [&str; 2] {
        match self.name.trim_end_matches(|it: char| it.is_ascii_digit()) == self.label {
            true => [&self.name, ""],
            false => [&self.label, &self.name],
        }
    }

    /// Its letter's place in the alphabet, to pick a colour by.
    pub fn hue(&self) -> usize {
        self.label.bytes().last().map_or(0, |letter| letter.saturating_sub(b'A').into())
    }

    /// Its score in each of the `model`'s dimensions, and then each measured figure.
    pub fn cells(&self, model: Option<&Model>) -> Vec<Option<String>> {
        let score = |name| Some(model?.figure((*self.scores.get::<String>(name)?)?.value));
        let figures = SectionFigure::ALL.map(|figure| figure.of(self));
        model.iter().flat_map(|model| model.labels.keys()).map(score).chain(figures).collect()
    }

    /// The name and the unit of each of [`Self::cells`].
    pub fn titles(model: Option<&Model>) -> Vec<(&str, &str)> {
        let figures = SectionFigure::ALL.map(|figure| (figure.name, figure.unit));
        model
            .into_iter()
            .flat_map(|model| model.labels.values())
            .map(|label| (label.as_str(), ""))
            .chain(figures)
            .collect()
    }
}
