//! The song as it was last heard, by position in the host's project.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use songscore_engine::{
    Edges, Finding, HOP_S, Legend, MEASURED_KINDS, Model, Report, Ruler, Song, Spans, TOUCHING_S,
    Window, rank,
};

use crate::state::overview::Overview;

/// While a take plays, a tone or a ring is not named from less than this: the next notes may undo it.
const SETTLED_S: f64 = 30.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Timeline {
    /// Of the pack that scored all of it.
    pub legend: Option<Legend>,
    pub song: Song,
    /// What has been heard since the mix last changed.
    pub current: Spans,
    /// What the engine had to skip, and has not heard since.
    pub gaps: Spans,
    /// Kept, because what is shown depends on what was shown before.
    findings: Vec<Finding>,
    /// Likewise, and for the user's edits. Version 0.1.0 had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edges: Option<Edges>,
    #[serde(skip)]
    overview: OnceLock<Overview>,
}

impl Timeline {
    /// The only way to change one, because its overview must then be made again.
    pub fn edit(timeline: &mut Arc<Self>) -> &mut Self {
        let timeline = Arc::make_mut(timeline);
        timeline.overview.take();
        timeline
    }

    /// The pack that scored it, if it has any windows.
    pub fn model(&self) -> Option<&Model> {
        Some(&self.legend.as_ref().filter(|_| !self.song.windows.is_empty())?.model)
    }

    /// There is none until something has been heard.
    pub fn report(&self) -> Option<&Report> {
        self.overview().report.as_ref()
    }

    /// It is worked out when it is first asked for, so not while the timeline is being edited.
    pub fn overview(&self) -> &Overview {
        let report = |stale: &Spans| {
            let legend = self.legend.as_ref().filter(|_| !self.song.windows.is_empty())?;
            let mut report = self.song.report_with(legend, self.findings.clone());
            self.song.form().with_stale(stale.clone()).divide(&self.edges(), None, &mut report);
            let stale = stale.seconds();
            if stale > 0.0 {
                let warning = format!("{stale:.0} s were last heard before the mix was changed.");
                report.warnings.push(warning);
            }
            if !self.gaps.is_empty() {
                report.incomplete = true;
                report.warnings.push("Some audio was skipped while the computer was busy.".into());
            }
            Some(report)
        };
        self.overview.get_or_init(|| {
            let stale = self.stale();
            Overview::new(&self.song, stale.clone(), report(&stale))
        })
    }

    /// Between its sections.
    pub fn edges(&self) -> Edges {
        let found = || self.song.form().find_edges(Edges::default(), None, |at_s| at_s);
        self.edges.clone().unwrap_or_else(found)
    }

    /// Draws the edges that have come to light, on the host's `bars`.
    pub fn update_edges(&mut self, playing_s: Option<f64>, bars: &Ruler) {
        let drawn = self.edges.take().unwrap_or_default();
        self.edges = Some(self.song.form().find_edges(drawn, playing_s, |at_s| bars.snap(at_s)));
    }

    /// What was last heard before the mix changed elsewhere.
    fn stale(&self) -> Spans {
        let mut stale = self.song.heard();
        self.current.iter().for_each(|span| stale.remove(span));
        // A replay's tail is scored only from this length on, so less would never go away.
        stale.iter().filter(|span| span.end - span.start >= HOP_S / 2.0).cloned().collect()
    }

    /// Whether half of `span`, or more, may be out of date.
    pub fn is_stale(&self, span: &Range<f64>) -> bool {
        self.is_among(&self.overview().stale, span)
    }

    fn is_among(&self, stale: &Spans, span: &Range<f64>) -> bool {
        if span.end - span.start < HOP_S / 2.0 {
            return !self.current.holds(span.start) && stale.holds(span.start);
        }
        self.current.overlap_s(span) < (span.end - span.start) / 2.0 + TOUCHING_S
    }

    /// Brings the findings up to date with the windows.
    ///
    /// The current part is judged by itself, so a looped chorus gets its findings at once. While a
    /// take is still playing, a new finding needs its evidence and an old one stays as long as its
    /// windows agree: a share of a song that is still growing would come and go.
    pub fn update_findings(&mut self, is_playing: bool) {
        let Some(Legend { faults, .. }) = &self.legend else { return };
        let out_of_date = self.stale();
        let is_current = |window: &Window| !self.is_among(&out_of_date, &window.span());
        let has = |list: &[Finding], finding: &Finding| {
            list.iter().any(|other| other.touches(&finding.kind, &finding.span()))
        };
        // Of a finding's windows: how many there are, and how many have its fault.
        let count = |finding: &Finding| {
            let inside =
                self.song.windows.iter().filter(|w| finding.span().contains(&w.centre_s()));
            (
                inside.clone().count(),
                inside.filter(|w| w.faults.contains_key(&finding.kind)).count(),
            )
        };
        let is_evident = |finding: &Finding| {
            let fault = faults.iter().find(|fault| fault.kind == finding.kind);
            fault.is_some_and(|fault| fault.is_evident(count(finding).1, finding.strength))
        };

        let mut findings = self.song.findings(faults, is_current);
        findings.retain(|found| !is_playing || is_evident(found) || has(&self.findings, found));
        let mut stale = self.song.findings(faults, |window| !is_current(window));
        stale.retain(|found| has(&self.findings, found));
        findings.extend(stale);
        for old in self.findings.iter().filter(|_| is_playing) {
            let (windows, faulty) = count(old);
            if 2 * faulty > windows && !has(&findings, old) {
                findings.push(old.clone());
            }
        }

        let is_sure = |found: &Finding| {
            let is_a_fact =
                MEASURED_KINDS.contains(&found.kind.as_str()) && found.kind != "resonance";
            !is_playing || is_a_fact || found.end_s - found.start_s >= SETTLED_S
        };
        let measured = self.song.measured_findings(|at_s| !out_of_date.holds(at_s)).into_iter();
        findings.extend(measured.filter(|found| is_sure(found) || has(&self.findings, found)));
        let measured = self.song.measured_findings(|at_s| out_of_date.holds(at_s)).into_iter();
        findings.extend(measured.filter(|found| has(&self.findings, found)));
        rank(&mut findings);
        findings.sort_by_cached_key(|finding| self.is_among(&out_of_date, &finding.span()));
        self.findings = findings;
    }
}
