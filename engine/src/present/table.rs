//! Reports as text for a terminal.

use std::fmt::{self, Display, Formatter};

use crate::present::ruler::{Ruler, clock};
use crate::present::sections::SectionFigure;
use crate::present::wording::{Gauge, printable};
use crate::results::report::{Report, Score, Window};

const BAR_WIDTH: usize = 20;

/// Displays a report as a readable table.
pub struct Table<'a>(pub &'a Report);

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let report = self.0;
        writeln!(f, "{}", printable(report.file.as_deref().unwrap_or("Bounce")))?;
        if let Some(reason) = report.why_unscored() {
            writeln!(f, "  {reason}")?;
        } else {
            write_scores(f, report)?;
            write_sections(f, report)?;
            write_details(f, report)?;
        }
        if let Some(delivery) = report.delivery.as_ref().filter(|_| report.error.is_none()) {
            writeln!(f, "  Verdict: {}", delivery.verdict)?;
        }
        report.warnings.iter().try_for_each(|warning| writeln!(f, "  Note: {warning}"))
    }
}

fn write_scores(f: &mut Formatter, report: &Report) -> fmt::Result {
    let Some(model) = &report.model else {
        return writeln!(f, "  {} long\n", clock(report.duration_s));
    };
    let [bottom, top] = model.scale;
    let [length, scored, voiced] = [report.duration_s, report.scored_s, report.voiced_s].map(clock);
    writeln!(f, "  {length} long, {scored} scored, {voiced} with a voice\n")?;
    let interval =
        |score: Score| format!("{}-{}", model.figure(score.low), model.figure(score.high));
    let width = report.scores.keys().map(|name| name.chars().count()).max().unwrap_or(0);
    let intervals = report.scores.values().flatten().map(|score| interval(*score).len());
    let wide = intervals.fold(9, usize::max);
    let scale = if bottom == 0.0 { format!("of {top}") } else { format!("{bottom} to {top}") };
    writeln!(f, "  {:width$}  score  {scale:BAR_WIDTH$}  {:wide$}  weakest", "", "interval")?;
    for (key, score) in &report.scores {
        let name = printable(key);
        let Some(score) = *score else {
            writeln!(f, "  {name:width$}      -  no voice heard")?;
            continue;
        };
        let (value, bar) =
            (model.figure(score.value), bar((score.value - bottom) / (top - bottom)));
        let weakest = report.weak_spot(key).map(|(window, _)| span(window)).unwrap_or_default();
        let (interval, meaning) = (interval(score), printable(&model.meanings[key]));
        writeln!(
            f,
            "  {name:width$}  {value:>5}  {bar}  {interval:wide$}  {weakest:9}  {meaning}"
        )?;
    }
    let scores = report.scores.iter().filter_map(|(key, score)| Some((key, (*score)?.percentile?)));
    let ranks: Vec<_> = scores.map(|(key, rank)| format!("{} {rank}", printable(key))).collect();
    if !ranks.is_empty() {
        writeln!(f, "\n  Percentile among released songs: {}", ranks.join(", "))?;
    }
    writeln!(f)
}

fn write_sections(f: &mut Formatter, report: &Report) -> fmt::Result {
    if report.sections.len() < 2 {
        return Ok(());
    }
    let widest = |part: usize, least| {
        report.sections.iter().map(|it| it.title()[part].chars().count()).fold(least, usize::max)
    };
    let (letters, width) = (widest(0, 2), widest(1, 7));
    let mut row = |from: &str, [label, name]: [&str; 2], cells: [String; 6]| {
        let cells: String = cells.iter().map(|cell| format!("{cell:>9}")).collect();
        writeln!(f, "  {from:>7}  {label:letters$} {name:width$}{cells}")
    };
    row("from", ["", "section"], SectionFigure::ALL.map(|figure| figure.name.to_lowercase()))?;
    row("", ["", ""], SectionFigure::ALL.map(|figure| figure.unit.into()))?;
    for section in &report.sections {
        let cells = SectionFigure::ALL.map(|figure| figure.of(section).unwrap_or("-".into()));
        row(&clock(section.start_s), section.title(), cells)?;
    }
    writeln!(f)
}

fn write_details(f: &mut Formatter, report: &Report) -> fmt::Result {
    for gauge in Gauge::ALL {
        if let Some(figure) = gauge.figure(&report.meters) {
            let line = format!("  {:16} {figure:>6} {}", gauge.name, gauge.unit);
            let is_over = gauge.name == Gauge::TRUE_PEAK.name && report.peaks_too_high();
            let at = report.true_peak_s.filter(|_| is_over).map(clock);
            let line = at.map_or(line.clone(), |at| format!("{line}, too high at {at}"));
            writeln!(f, "{}", line.trim_end())?;
        }
    }
    writeln!(f)?;
    if !report.tags.is_empty() {
        writeln!(f, "  Tags:    {}", printable(&report.top_tags().join(", ")))?;
    }
    if let Some(source) = &report.source {
        writeln!(f, "  File:    {}", source.summary())?;
    }
    if report.model.is_some() {
        writeln!(f, "  Vocal:   {} {}", report.vocals.note, report.spectra.masking())?;
    }
    if let Some(separator) = report.model.as_ref().and_then(|model| model.separator.as_ref()) {
        writeln!(f, "  Stems:   Separated by {}.", printable(separator))?;
    }
    if let Some(fit) = report.corridor.as_ref().filter(|fit| !fit.is_released) {
        let inside = fit.departures.is_empty().then_some(" Nothing lies far outside.");
        writeln!(f, "  Against: {}.{}", fit.title(), inside.unwrap_or_default())?;
        fit.departures.iter().try_for_each(|departure| writeln!(f, "           {departure}"))?;
    }
    for group in report.finding_groups() {
        writeln!(f, "  Finding: {}{}", group.headline(Ruler::CLOCK), group.advice())?;
    }
    for hint in &report.hints {
        writeln!(f, "  Hint:    {}", hint.sentence(Ruler::CLOCK))?;
    }
    let none = if report.findings.is_empty() { "No findings. " } else { "" };
    writeln!(f, "  Checks:  {none}{}", printable(&report.checked()))
}

/// A bar that is filled to `share`, from 0 to 1.
pub fn bar(share: f32) -> String {
    format!("{:░<BAR_WIDTH$}", "█".repeat((share * BAR_WIDTH as f32).round() as usize))
}

fn span(window: &Window) -> String {
    format!("{}-{}", clock(window.start_s), clock(window.end_s))
}
