//! `songscore score`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::error::ErrorKind;
use indexmap::IndexMap;
use serde::Serialize;
use songscore_engine::{Corridor, Decoder, Pack, Report, Since, Table, path_text, score_file};

use crate::batch::job::{Job, Page};
use crate::batch::{self, cells};
use crate::{compare, corridor, reports, songs};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    batch: batch::Arguments,
    #[command(flatten)]
    reports: reports::Arguments,
    /// The song's real vocal bus, to use in place of the estimate
    #[arg(long, value_name = "FILE", conflicts_with = "resume")]
    vocals: Option<PathBuf>,
    /// Set the mix against this song, folder of songs or saved corridor. It can be repeated
    #[arg(long, value_name = "PATH")]
    reference: Vec<PathBuf>,
    /// Say on the page what changed since this earlier version
    #[arg(long, value_name = "FILE", requires = "html", conflicts_with = "resume")]
    since: Option<PathBuf>,
}

pub fn run(pack: &Arc<Pack>, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    if arguments.vocals.is_some() && arguments.batch.only_file().is_none() {
        let message = "--vocals is one song's vocal bus, so it takes one song\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    }
    let since = arguments.since.as_ref().map(|path| since(pack, path, arguments)).transpose()?;
    let references = Some(&arguments.reference).filter(|paths| !paths.is_empty());
    let own = references.map(|paths| corridor::of(pack, paths)).transpose()?;
    let corridor = own.as_ref().unwrap_or_else(|| Corridor::released());
    batch::run(&Scoring { pack, arguments, corridor, since }, &arguments.batch)
}

fn since(pack: &Arc<Pack>, earlier: &Path, arguments: &Arguments) -> anyhow::Result<Since> {
    let Some(later) = arguments.batch.only_file().filter(|path| path.is_file()) else {
        let message = "--since is one song's earlier version, so it takes one file, and no pipe\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    };
    let summary = compare::versions(pack, [earlier, &later])?.comparison().summary;
    Ok(Since { name: songs::name(earlier), line: summary.join(" ") })
}

struct Scoring<'a> {
    pack: &'a Arc<Pack>,
    arguments: &'a Arguments,
    corridor: &'a Corridor,
    since: Option<Since>,
}

impl Scoring<'_> {
    fn row(&self, report: Report) -> Row {
        self.arguments.reports.judged(self.corridor.applied(report)).into()
    }
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    report: Report,
    /// Each dimension's lowest window.
    weakest: IndexMap<String, Option<Weakest>>,
}

#[derive(Clone, Copy, Serialize)]
struct Weakest {
    value: f32,
    start_s: f64,
    end_s: f64,
}

impl From<Report> for Row {
    fn from(report: Report) -> Self {
        let weakest = |name| {
            let (window, score) = report.weakest(name)?;
            Some(Weakest { value: score.value, start_s: window.start_s, end_s: window.end_s })
        };
        let weakest = report.scores.keys().map(|name| (name.clone(), weakest(name))).collect();
        Self { report, weakest }
    }
}

impl Job for Scoring<'_> {
    type Outcome = Row;

    fn work(&self, path: &Path, follow: impl FnMut(&Decoder) -> ControlFlow<(), usize>) -> Row {
        let vocals = self.arguments.vocals.as_deref();
        let report = score_file(self.pack, path, vocals, follow);
        self.row(report)
    }

    fn failed(&self, path: &Path, cause: &str) -> Row {
        let report = Report::failed(Some(self.pack.model()), &cause);
        self.row(Report { file: Some(path_text(path)), ..report })
    }

    fn table(&self, row: &Row) -> String {
        Table(&row.report).to_string()
    }

    fn cells(&self, Row { report, weakest }: &Row) -> Vec<(String, String)> {
        let named = |(name, cell): (&str, String)| (name.to_owned(), cell);
        let seconds =
            |seconds: Option<f64>| cells::number(seconds.map(|s| (s * 1e3).round() / 1e3));
        let value = |name: &String| cells::number(report.scores[name].map(|score| score.value));
        let mut row: Vec<_> =
            report.scores.keys().map(|name| (name.clone(), value(name))).collect();
        let Report { duration_s, scored_s, voiced_s, meters, .. } = *report;
        let lengths = [("duration_s", duration_s), ("scored_s", scored_s), ("voiced_s", voiced_s)];
        row.extend(lengths.map(|(name, length)| named((name, seconds(Some(length))))));
        for ((name, score), weakest) in report.scores.iter().zip(weakest.values()) {
            let details = [
                ("low", cells::number(score.map(|score| score.low))),
                ("high", cells::number(score.map(|score| score.high))),
                ("weakest", cells::number(weakest.map(|window| window.value))),
                ("weakest_start_s", seconds(weakest.map(|window| window.start_s))),
                ("weakest_end_s", seconds(weakest.map(|window| window.end_s))),
            ];
            row.extend(details.map(|(detail, cell)| (format!("{name}_{detail}"), cell)));
        }
        let rest = (reports::meter_cells(report).into_iter())
            .chain([("vocal_balance_lu", cells::number(meters.vocal_balance_lu))])
            .chain(reports::remark_cells(report))
            .chain([("tags", cells::list(report.top_tags().iter().map(String::as_str)))])
            // A sheet can be resumed only with the columns that it has, so a plain one gains none.
            .chain(report.delivery.iter().flat_map(|_| reports::delivery_cells(report)))
            .chain(report.corridor.iter().filter(|fit| !fit.is_released).flat_map(|fit| {
                let distance = report.why_unscored().is_none().then_some(fit.distance_db);
                [
                    ("distance_db", cells::number(distance)),
                    ("departures", cells::text(&fit.departures.join(" "))),
                ]
            }));
        row.extend(rest.map(named));
        row
    }

    fn page(&self, row: &Row) -> Option<Page> {
        self.arguments.reports.page(&row.report, self.since.clone())
    }

    fn page_folder(&self) -> Option<&Path> {
        self.arguments.reports.html.as_deref()
    }
}
