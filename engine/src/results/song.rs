//! All that is kept of audio once it has been heard, and the report that follows from it.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::inference::legend::{Fault, Legend};
use crate::measure::meters::{Cell, Meters};
use crate::measure::spans::{Spans, TOUCHING_S, centred_in, overlap_s};
use crate::measure::spectra::Spectra;
use crate::measure::stems::{self, Slice};
use crate::measure::survey::Survey;
use crate::results::gate::Gate;
use crate::results::measured::lasting::{self, Heard};
use crate::results::measured::{self, is_measured, source, tone};
use crate::results::percentile::percentile;
use crate::results::report::{Finding, Report, Status, Window, song_scores};
use crate::results::vocals::Vocals;
use crate::results::{findings, saved, voice_faults};
use crate::signal::framing::WINDOW_S;

/// One pack's results for a take, or for the parts of many. Each list is in order of time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Song {
    /// In order of their centres.
    pub windows: Vec<Window>,
    /// What the meters follow from.
    pub cells: Vec<Cell>,
    #[serde(flatten, with = "saved")]
    pub(crate) slices: Vec<Slice>,
    /// An analyzer's cells count from its first sound, which is this far into all the rest.
    #[serde(skip)]
    pub(crate) lead_s: f64,
}

impl Song {
    /// One of its windows and what was heard in it, `seconds` later and cut off at `end_s`.
    pub fn placed(&self, window: &Window, seconds: f64, end_s: f64) -> Self {
        let slices = stems::within(&self.slices, &window.span()).iter().map(|slice| Slice {
            start_s: slice.start_s + seconds,
            end_s: slice.end_s + seconds,
            ..slice.clone()
        });
        let (start_s, end_s) = (window.start_s + seconds, end_s.min(window.end_s + seconds));
        Self {
            windows: vec![Window { start_s, end_s, ..window.clone() }],
            slices: slices.filter_map(|slice| slice.part(start_s..end_s)).collect(),
            ..Self::default()
        }
    }

    /// Takes the windows of `part` in place of those whose centres they cover, from `after_s` on.
    /// A centre at a window's start is covered and one at its end is not, whatever the rounding.
    pub fn replace(&mut self, part: Self, after_s: f64) {
        for window in &part.windows {
            let span = window.span();
            let centres = after_s.next_up().max(span.start - TOUCHING_S)..span.end - TOUCHING_S;
            self.windows.retain(|old| !centres.contains(&old.centre_s()));
            let covered = self.slices.extract_if(.., |old| overlap_s(&old.span(), &span) > 0.0);
            let outside =
                |old: Slice| [f64::MIN..span.start, span.end..f64::MAX].map(|side| old.part(side));
            let ends: Vec<_> = covered.flat_map(outside).flatten().collect();
            self.slices.extend(ends);
        }
        self.windows.extend(part.windows);
        self.windows.sort_by(|a, b| a.centre_s().total_cmp(&b.centre_s()));
        self.slices.extend(part.slices);
        self.slices.sort_by(|a, b| a.centre_s().total_cmp(&b.centre_s()));
    }

    /// Takes `cells` in place of those at the same times. Part of a cell never replaces a whole.
    pub fn replace_cells<'a>(&mut self, cells: impl IntoIterator<Item = &'a Cell>) {
        for cell in cells {
            match self.cells.binary_search_by_key(&cell.index, |old| old.index) {
                Ok(at) if self.cells[at].is_whole() && !cell.is_whole() => {}
                Ok(at) => self.cells[at] = cell.clone(),
                Err(at) => self.cells.insert(at, cell.clone()),
            }
        }
    }

    /// Takes what the checks found in `cells`, where it has cells already. A click or a faint hum
    /// can come or go with no other change to the mix.
    pub fn replace_checks<'a>(&mut self, cells: impl IntoIterator<Item = &'a Cell>) {
        for cell in cells.into_iter().filter(|cell| cell.is_whole()) {
            if let Ok(at) = self.cells.binary_search_by_key(&cell.index, |old| old.index) {
                let old = &mut self.cells[at];
                old.marks.clone_from(&cell.marks);
                old.bands = old.bands.take().or_else(|| cell.bands.clone());
                old.sample_peak = old.sample_peak.or(cell.sample_peak);
                let least = old.survey.as_ref().map_or(Survey::CELLS, |survey| survey.cells);
                if cell.survey.as_ref().is_some_and(|survey| survey.cells >= least) {
                    old.survey.clone_from(&cell.survey);
                }
            }
        }
    }

    /// Adds the cells of a `later` part of the same take.
    pub fn append_cells(&mut self, later: &Self) {
        self.cells.extend(later.cells.iter().map(|cell| cell.shifted(later.lead_s)));
    }

    /// What it takes to say how a later version differs, and no more. Its bands are never saved.
    pub fn kept(&self) -> Self {
        let cell =
            |cell: &Cell| Cell { marks: Vec::new(), survey: None, ..cell.shifted(self.lead_s) };
        let slice = |slice: &Slice| Slice { voice: Vec::new(), tags: Vec::new(), ..slice.clone() };
        let (cells, slices) = (self.cells.iter().map(cell), self.slices.iter().map(slice));
        Self { cells: cells.collect(), slices: slices.collect(), ..Self::default() }
    }

    /// The cells whose centres are in `span`.
    pub fn cells_in(&self, span: &Range<f64>) -> &[Cell] {
        centred_in(&self.cells, span, Cell::centre_s)
    }

    /// Where its windows are, silent ones included, and what is left of those that were replaced.
    pub fn heard(&self) -> Spans {
        let slices = self.slices.iter().map(Slice::span);
        self.windows.iter().map(Window::span).chain(slices).collect()
    }

    /// Whether each window and slice is as long as one can be. Each second of them takes memory.
    pub fn has_sound_times(&self) -> bool {
        let slices = self.slices.iter().map(Slice::span);
        let mut spans = self.windows.iter().map(Window::span).chain(slices);
        spans.all(|span| span.end - span.start < 2.0 * WINDOW_S)
    }

    /// Where the vocal came from in `span`.
    pub fn vocals_in(&self, span: &Range<f64>) -> Vocals {
        Vocals::of(stems::within(&self.slices, span))
    }

    /// The pack's findings in those windows that `is_counted` picks, as if there were no others.
    pub fn findings(&self, faults: &[Fault], is_counted: impl Fn(&Window) -> bool) -> Vec<Finding> {
        let gate = Gate::new(&self.windows, &self.slices);
        let scored =
            self.windows.iter().filter(|w| w.is_scored() && gate.passes(w) && is_counted(w));
        findings::findings(faults, &scored.collect::<Vec<_>>())
    }

    /// The findings that are measured, at the times that `is_counted` picks, as if there were no
    /// others.
    pub fn measured_findings(&self, is_counted: impl Fn(f64) -> bool) -> Vec<Finding> {
        let cells = self.cells.iter().filter(|cell| is_counted(cell.centre_s() + self.lead_s));
        let cells: Vec<_> = cells.collect();
        let heard = Heard::of(&cells);
        let found = measured::findings(&cells, &heard).into_iter().chain(tone::find(&heard));
        let mut found: Vec<_> = found.map(|finding| finding.shifted(self.lead_s)).collect();
        tone::leave_to_resonances(&mut found);
        found.iter_mut().for_each(|finding| voice_faults::name_the_stem(finding, &self.slices));
        let slices: Vec<_> = self.slices.iter().filter(|it| is_counted(it.centre_s())).collect();
        let mut vocal = voice_faults::out_of_phase(&slices);
        vocal.retain(|it| {
            !found.iter().any(|mix| mix.hz.is_none() && mix.touches(&it.kind, &it.span()))
        });
        [found, vocal].concat()
    }

    /// The report on its cells alone, with no pack.
    pub(crate) fn check(&self) -> Report {
        let cells: Vec<_> = self.cells.iter().collect();
        let found = measured::findings(&cells, &Heard::of(&cells)).into_iter();
        let mut found = found.map(|finding| finding.shifted(self.lead_s)).collect();
        findings::rank(&mut found);
        let status = if cells.is_empty() { Status::Silent } else { Status::Scored };
        let vocals = Vocals { note: "No vocal was looked for.".into(), ..Vocals::of(&[]) };
        Report { findings: found, vocals, ..self.measured(Report::new(status, None)) }
    }

    /// `report`, with all that follows from the cells but the findings.
    fn measured(&self, report: Report) -> Report {
        let heard = Heard::of(&self.cells.iter().collect::<Vec<_>>());
        let hints = source::hints(&self.cells, &heard).into_iter();
        let mut checks = measured::checks(&self.cells, &heard);
        checks
            .extend((report.model.is_some() && lasting::is_long_enough(&heard)).then_some("tone"));
        Report {
            meters: Meters::of(self.cells.iter()),
            true_peak_s: Cell::highest(&self.cells).map(|cell| cell.centre_s() + self.lead_s),
            checks: checks.into_iter().map(String::from).collect(),
            hints: hints.map(|hint| hint.shifted(self.lead_s)).collect(),
            ..report
        }
    }

    /// Its status is [`Status::Scored`] or [`Status::Silent`]. [`Self::divide`] adds its sections.
    pub fn report(&self, legend: &Legend) -> Report {
        let mut found =
            [self.measured_findings(|_| true), self.findings(&legend.faults, |_| true)].concat();
        findings::rank(&mut found);
        self.report_with(legend, found)
    }

    /// The same, with findings that are known already.
    pub fn report_with(&self, legend: &Legend, findings: Vec<Finding>) -> Report {
        let mut report = Report { findings, ..self.gated().report_of_all(legend) };
        report.warnings.extend(legend.separator_note.clone());
        for (name, score) in &mut report.scores {
            if let Some((score, released)) = score.as_mut().zip(legend.released.get(name)) {
                score.percentile = percentile(score.value, released);
            }
        }
        report
    }

    /// Without room tone and tails. What those are can change with all that is heard later.
    pub(crate) fn gated(&self) -> Cow<'_, Self> {
        let gate = Gate::new(&self.windows, &self.slices);
        let mut song = Cow::Borrowed(self);
        for (at, window) in self.windows.iter().enumerate().filter(|(_, w)| !gate.passes(w)) {
            song.to_mut().windows[at] = window.unscored();
        }
        if !self.slices.iter().all(|slice| gate.passes_slice(slice)) {
            song.to_mut().slices.retain(|slice| gate.passes_slice(slice));
        }
        song
    }

    fn report_of_all(&self, legend: &Legend) -> Report {
        let voice: Spans = self.slices.iter().flat_map(Slice::sung).collect();
        let status = if self.slices.is_empty() { Status::Silent } else { Status::Scored };
        let mut report = Report {
            duration_s: self.heard().extent().map_or(0.0, |all| all.end - all.start),
            scored_s: self.slices.iter().map(Slice::span).collect::<Spans>().seconds(),
            voiced_s: voice.seconds(),
            windows: self.windows.clone(),
            voice,
            tags: self.tags(&legend.tags),
            vocals: Vocals::of(&self.slices),
            spectra: Spectra::of_song(&self.slices, &self.cells, self.lead_s),
            ..self.measured(Report::new(status, Some(legend.model.clone())))
        };
        report.meters.vocal_balance_lu = stems::vocal_balance_lu(&self.slices);
        report.hints.splice(..0, voice_faults::sibilance(&self.slices));
        let kinds = legend.faults.iter().map(|fault| fault.kind.clone());
        report.checks.extend(kinds.filter(|kind| status == Status::Scored && !is_measured(kind)));
        report.scores.extend(song_scores(&self.windows));
        report
    }

    /// The likeliest first.
    fn tags(&self, names: &[String]) -> IndexMap<String, f32> {
        let seconds: f64 = self.slices.iter().map(Slice::seconds).sum();
        let probability = |tag: usize| {
            let part = |slice: &Slice| Some(f64::from(*slice.tags.get(tag)?) * slice.seconds());
            (self.slices.iter().filter_map(part).sum::<f64>() / seconds / 255.0) as f32
        };
        let tags = names.iter().cloned().zip((0..).map(probability));
        let mut tags: IndexMap<_, _> = tags.filter(|tag| tag.1.is_finite()).collect();
        tags.sort_by(|_, a, _, b| b.total_cmp(a));
        tags
    }
}
