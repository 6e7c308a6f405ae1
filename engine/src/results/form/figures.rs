//! What is measured in one section.

use std::ops::{Range, RangeInclusive};

use crate::inference::legend::Model;
use crate::measure::level::{decibels, measured};
use crate::measure::meters::Meters;
use crate::measure::spans::{Spans, overlap_s};
use crate::measure::spectra::stem_powers;
use crate::measure::stems::{self, Slice};
use crate::results::report::{Section, Window, song_scores};
use crate::results::song::Song;

const ALL_HZ: RangeInclusive<u16> = 40..=12_500;
const RANGES_HZ: [RangeInclusive<u16>; 3] = [40..=125, 160..=3_150, 4_000..=12_500];
/// A share or a width is given as no less than this.
const LEAST_SHARE_DB: f64 = -60.0;
const MONO_DB: f64 = -40.0;
/// Further over the backing than this, a vocal is alone, and the attacks are its own.
const ALONE_LU: f64 = 18.0;
/// A vocal's figures are given where this share of the section is sung, and not for a pickup.
const SUNG: f64 = 0.25;
/// A window counts for a section if this share of it is inside. Otherwise the nearest does.
const INSIDE: f64 = 0.7;

impl Song {
    /// The figures of `span`, as a section with no label.
    pub(crate) fn figures(&self, span: &Range<f64>, model: Option<&Model>) -> Section {
        let cells = self.cells_in(&(span.start - self.lead_s..span.end - self.lead_s));
        let slices = stems::within(&self.slices, span);
        let voice: Spans = slices.iter().flat_map(Slice::sung).collect();
        let sung = voice.overlap_s(span) / (span.end - span.start);
        let [left, right, side] =
            [0, 1, 2].map(|i| cells.iter().map(|cell| cell.colour[i].power()).sum::<f64>());
        let mid = (2.0 * (left + right) - side).max(0.0);
        let whole: f64 = stem_powers(slices.iter(), &ALL_HZ).iter().sum();
        let ranges = RANGES_HZ.map(|hertz| stem_powers(slices.iter(), &hertz));
        let share = |power: f64| decibels(power / whole).clamp(LEAST_SHARE_DB, 0.0);
        let onsets = |Slice { stems, .. }: &Slice| {
            Some(if stems.balance_lu() > ALONE_LU { 0.0 } else { f64::from(stems.onsets?) })
        };
        let onsets: Option<f64> = slices.iter().map(onsets).sum();
        let mut scores = song_scores(&self.windows_of(span));
        // A short section shares its windows with its neighbours, and their singing is not its own.
        for name in model.iter().flat_map(|model| &model.needs_voice).filter(|_| sung < SUNG) {
            scores.insert(name.clone(), None);
        }
        let seconds: f64 = slices.iter().map(|slice| slice.seconds()).sum();
        Section {
            start_s: span.start,
            end_s: span.end,
            scores,
            loudness_lufs: Meters::of(cells.iter()).integrated_lufs,
            sung: measured(sung).unwrap_or_default(),
            vocal_balance_lu: stems::vocal_balance_lu(slices).filter(|_| sung >= SUNG),
            width_db: measured(decibels(side / mid).clamp(MONO_DB, -MONO_DB)),
            low_end_db: measured(share(ranges[0].iter().sum())),
            brightness_db: measured(share(ranges[2].iter().sum())),
            onsets_per_s: onsets.and_then(|onsets| measured(onsets / seconds)),
            backing_db: ranges.map(|[_, backing]| measured(decibels(whole) + share(backing))),
            ..Section::default()
        }
    }

    fn windows_of(&self, span: &Range<f64>) -> Vec<Window> {
        let inside = |it: &Window| overlap_s(&it.span(), span) / (it.end_s - it.start_s);
        let most = self.windows.iter().map(inside).fold(f64::MIN_POSITIVE, f64::max);
        self.windows.iter().filter(|window| inside(window) >= most.min(INSIDE)).cloned().collect()
    }
}
