//! The report of a take that was a bounce or a print.

use std::sync::Arc;

use songscore_engine::{Report, SHORTEST_S, Song, Status};

use crate::analysis::segment::Segment;
use crate::analysis::take::{Role, Take};
use crate::audio::controls::Switch;
use crate::jobs::reports;
use crate::state::render::Render;
use crate::state::snapshot::{Origin, Snapshot};

impl Take {
    /// The report on the whole take, of which the `last` segment may be only a part.
    pub(super) fn with_earlier(
        &mut self,
        last: Option<&Result<Segment, String>>,
    ) -> Option<Report> {
        let own = last.map(|last| match last {
            Ok(segment) => segment.analyzer.report(),
            Err(cause) => Report::failed(None, cause),
        });
        let last = last.and_then(|last| last.as_ref().ok());
        let pack = self.pack.as_ref()?.as_ref().ok().filter(|_| !self.earlier.windows.is_empty());
        let Some(pack) = pack else {
            return Some(match last {
                Some(segment) => self.divided(segment.analyzer.song(), own?),
                None => own?,
            });
        };
        let warnings =
            own.into_iter().flat_map(|it| it.warnings.into_iter().chain(it.error)).collect();
        last.iter().for_each(|segment| segment.add_to(&mut self.earlier));
        let duration_s = self.length_s();
        let report = Report { duration_s, warnings, ..self.earlier.report(&pack.legend()) };
        Some(self.divided(&self.earlier, report))
    }

    /// The `report` on `song`, with its sections on the host's bars and as the user has edited them.
    fn divided(&self, song: &Song, mut report: Report) -> Report {
        let project = &self.shared.store.state().project;
        let edited = project.timeline.edges.as_ref().filter(|edges| edges.is_edited());
        let edges = edited.zip(self.origin_s).map(|(edges, at_s)| edges.shifted(-at_s));
        let bars = self.origin_s.map(|at_s| project.bars.shifted(-at_s)).unwrap_or_default();
        let form = song.form();
        let edges = form.find_edges(edges.unwrap_or_default(), None, |at_s| bars.snap(at_s));
        form.divide(&edges, Some(0.0..report.duration_s), &mut report);
        report
    }

    /// `last` is its last segment.
    pub(super) fn report(&self, mut report: Report, last: Option<&Segment>) {
        let title = match self.role {
            Role::Bounce => "Bounce",
            Role::Print if self.shared.controls.is_on(Switch::Capture) => "Print",
            _ => return,
        };
        if self.length_s() >= SHORTEST_S && matches!(report.status, Status::Scored | Status::Error)
        {
            if self.has_gap || !self.has_its_end {
                report.incomplete = true;
                report.warnings.push("Some audio was lost, and this report leaves it out.".into());
            }
            if self.role == Role::Print {
                self.shared.controls.set(Switch::Capture, false);
            }
            let is_whole = report.status == Status::Scored && !report.incomplete;
            let offset_s = self.origin_s.unwrap_or(0.0);
            let mut bounce = Snapshot::new(reports::dated(title), Origin::Bounce, report, offset_s);
            if let Some(render) = last.filter(|_| is_whole).and_then(|last| self.render(last)) {
                bounce.song = Some(Arc::new(render.song.kept()));
                bounce.is_the_mix = render.is_of(&self.shared.store.state().project.timeline);
                let is_wanted = bounce.is_the_mix && self.held_until_s == f64::MIN;
                self.shared.store.update(|state| state.offer(render, is_wanted));
            }
            reports::of_a_bounce(&self.shared.jobs, bounce);
        }
    }

    /// The take at its place in the project, if it has one. It is all in `segment`.
    fn render(&self, segment: &Segment) -> Option<Render> {
        let span = self.origin_s?..self.position_s(self.delivered);
        let mut song = Song::default();
        segment.add_windows_to(&mut song, span.start);
        song.replace_cells(&self.pass.cells);
        song.take_events_of(segment.analyzer.song(), span.start);
        Some(Render { legend: segment.pack.legend(), song, span })
    }
}
