//! Writes reports, each as a page and as JSON.

use std::io;
use std::path::PathBuf;

use jiff::ZonedDateTime;
use songscore_engine::{Report, Status, page, write_new};

use crate::Link;
use crate::memory::{Memory, Origin};
use crate::view::Notice;

/// The one chosen in the project, or the environment's, or `Documents/Songscore`.
pub(crate) fn folder(link: &Link, memory: &Memory) -> Option<PathBuf> {
    let documents = || dirs::document_dir().or_else(|| Some(dirs::home_dir()?.join("Documents")));
    let chosen = memory.folder.as_ref().map(PathBuf::from).or_else(|| link.folders.reports.clone());
    chosen.or_else(|| Some(documents()?.join("Songscore")))
}

/// `Bounce, 2 Mar 2026 14:05`.
pub(crate) fn dated(title: &str) -> String {
    format!("{title}, {}", ZonedDateTime::now().strftime("%-d %b %Y %H:%M"))
}

/// Keeps a bounce or a print as a snapshot, and writes its report.
pub(crate) fn of_a_bounce(link: &Link, title: &str, report: Report, offset_s: f64) {
    let title = dated(title);
    if report.status == Status::Scored {
        link.update(|view| {
            view.remember().shelve(title.clone(), Origin::Bounce, report.clone(), offset_s)
        });
    }
    write(link, &title, &report, offset_s);
}

/// Writes `report`, whose time zero is at `offset_s` in the project, and tells the editor where.
pub(crate) fn write(link: &Link, title: &str, report: &Report, offset_s: f64) {
    let memory = link.view().memory.clone();
    let report = memory.without_intended(report, offset_s);
    let name = ZonedDateTime::now().strftime("Songscore %Y-%m-%d %H.%M.%S").to_string();
    let write = |folder: &PathBuf| -> io::Result<_> {
        let html = page(&report, title, &memory.ruler().shifted(-offset_s));
        write_new(
            folder,
            &name,
            &[("html", html), ("json", serde_json::to_string(&report)? + "\n")],
        )
    };
    let notice = match folder(link, &memory).map(|folder| (write(&folder), folder)) {
        Some((Ok(path), _)) => Notice::Report(path),
        Some((Err(cause), folder)) => Notice::Problem(format!(
            "The report could not be written to {}: {cause}.",
            folder.display()
        )),
        None => Notice::Problem("The report was not written: choose a folder under Bounce.".into()),
    };
    link.update(|view| view.notice = Some(notice));
}
