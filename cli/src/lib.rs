//! Reports as text for a terminal. The `songscore` binary and the demo both print with this.

use std::fmt::{self, Display, Formatter};

use songscore_engine::{Report, Status, Window, clock};

const BAR_WIDTH: usize = 20;
const TAGS_SHOWN: usize = 4;

/// Displays a report as a readable table.
pub struct Table<'a>(pub &'a Report);

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let report = self.0;
        writeln!(f, "{}", printable(report.file.as_deref().unwrap_or("Bounce")))?;
        match report.status {
            Status::Scored => {
                write_scores(f, report)?;
                write_details(f, report)?;
            }
            Status::Silent => writeln!(f, "  No score: it is silent.")?,
            Status::TooShort => writeln!(f, "  No score: it has less than 3 s of sound.")?,
            Status::Error => writeln!(f, "  {}", report.error.as_deref().unwrap_or_default())?,
        }
        report.warnings.iter().try_for_each(|warning| writeln!(f, "  Note: {warning}"))
    }
}

fn write_scores(f: &mut Formatter, report: &Report) -> fmt::Result {
    let Some(model) = &report.model else { return Ok(()) };
    let [bottom, top] = model.scale;
    let width = report.scores.keys().map(String::len).max().unwrap_or(0);
    let [length, scored, voiced] = [report.duration_s, report.scored_s, report.voiced_s].map(clock);
    writeln!(f, "  {length} long, {scored} scored, {voiced} with a voice\n")?;
    writeln!(f, "  {:width$}  score  {:BAR_WIDTH$}  interval   weakest", "", format!("of {top}"))?;
    for (name, score) in &report.scores {
        let Some(score) = score else {
            writeln!(f, "  {name:width$}      -  no voice heard")?;
            continue;
        };
        let filled = ((score.value - bottom) / (top - bottom) * BAR_WIDTH as f32).round() as usize;
        let bar = format!("{:░<BAR_WIDTH$}", "█".repeat(filled));
        let interval = format!("{:.1}-{:.1}", score.low, score.high);
        let weakest = weakest(&report.windows, name).map(|w| span(w.start_s, w.end_s));
        let (weakest, meaning) = (weakest.unwrap_or_default(), &model.meanings[name]);
        writeln!(
            f,
            "  {name:width$}  {:5.1}  {bar}  {interval:9}  {weakest:9}  {meaning}",
            score.value
        )?;
    }
    writeln!(f)
}

fn write_details(f: &mut Formatter, report: &Report) -> fmt::Result {
    let meters = &report.meters;
    let measured = [
        meters.integrated_lufs.map(|lufs| format!("{lufs:.1} LUFS")),
        meters.true_peak_dbtp.map(|peak| format!("peak {peak:.1} dBTP")),
        meters.loudness_range_lu.map(|range| format!("range {range:.1} LU")),
        meters.stereo_correlation.map(|correlation| format!("correlation {correlation:.2}")),
        meters.vocal_balance_lu.map(|balance| format!("vocal {balance:+.1} LU")),
    ];
    writeln!(f, "  Meters: {}", measured.into_iter().flatten().collect::<Vec<_>>().join(", "))?;
    let tags: Vec<_> = report.tags.keys().take(TAGS_SHOWN).map(String::as_str).collect();
    writeln!(f, "  Tags:   {}", tags.join(", "))?;
    for finding in &report.findings {
        writeln!(f, "  {}  {}", span(finding.start_s, finding.end_s), finding.message)?;
    }
    Ok(())
}

fn weakest<'a>(windows: &'a [Window], dimension: &str) -> Option<&'a Window> {
    let scored =
        windows.iter().filter_map(|window| Some((window, window.scores[dimension]?.value)));
    scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(window, _)| window)
}

fn span(start_s: f64, end_s: f64) -> String {
    format!("{}-{}", clock(start_s), clock(end_s))
}

/// A file's name must not be able to steer the terminal.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
