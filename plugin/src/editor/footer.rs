//! The lines under the lanes: the last report, what was skipped, and the longest findings.

use egui::{Label, Ui};
use songscore_engine::{Song, clock};

use super::theme::{self, text};
use crate::link::Snapshot;

const LINES: usize = 4;

pub(super) fn show(ui: &mut Ui, snapshot: &Snapshot) {
    let span = |start_s, end_s| format!("{} to {}", clock(start_s), clock(end_s));
    let mut lines = Vec::new();
    match &snapshot.report {
        Some(Ok(path)) => lines.push((format!("Bounce report: {}", path.display()), theme::MUTED)),
        Some(Err(cause)) => lines.push((cause.clone(), theme::ERROR)),
        None => {}
    }
    let gaps: Vec<_> =
        snapshot.timeline.gaps().iter().map(|gap| span(gap.start, gap.end)).collect();
    if !gaps.is_empty() {
        let line =
            format!("Skipped while the computer was busy: {}. Play it again.", gaps.join(", "));
        lines.push((line, theme::WARNING));
    }
    if let Some(pack) = &snapshot.pack {
        let mut song = Song::default();
        song.windows = snapshot.timeline.windows().to_vec();
        let findings = song.findings(&pack.manifest().faults, |_| true);
        if findings.is_empty() && !snapshot.timeline.windows().is_empty() {
            lines.push(("No faults heard so far.".into(), theme::MUTED));
        }
        for finding in findings {
            let line = format!("{}   {}", span(finding.start_s, finding.end_s), finding.message);
            lines.push((line, theme::TEXT));
        }
    }

    ui.add_space(6.0);
    for (line, color) in lines.into_iter().take(LINES) {
        ui.add(Label::new(text(line, 14.0, color)).truncate());
    }
}
