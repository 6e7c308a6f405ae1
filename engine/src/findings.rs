//! Joins the faults of single windows into findings.

use crate::{Fault, Finding, Window};

/// One window alone is too often an effect or a sparse bar, unless the song has no other.
const FEWEST_WINDOWS: usize = 2;

/// Each stretch of overlapping `windows` that share a fault, the longest first.
pub fn findings(faults: &[Fault], windows: &[Window]) -> Vec<Finding> {
    let fewest = FEWEST_WINDOWS.min(windows.len());
    let mut findings = Vec::new();
    for fault in faults {
        let faulty: Vec<_> = windows.iter().filter(|w| w.faults.contains(&fault.kind)).collect();
        let runs = faulty.chunk_by(|before, after| after.start_s <= before.end_s);
        findings.extend(runs.filter(|run| run.len() >= fewest).map(|run| Finding {
            kind: fault.kind.clone(),
            start_s: run[0].start_s,
            end_s: run[run.len() - 1].end_s,
            message: fault.message.clone(),
        }));
    }
    findings.sort_by(|a, b| (b.end_s - b.start_s).total_cmp(&(a.end_s - a.start_s)));
    findings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scores;

    fn stretches(muddy: &[bool]) -> Vec<(f64, f64)> {
        let fault = Fault { kind: "muddy".into(), message: String::new(), threshold: 0.5 };
        let windows = (0..).zip(muddy).map(|(i, &muddy)| Window {
            start_s: f64::from(5 * i),
            end_s: f64::from(5 * i + 10),
            scores: Scores::new(),
            faults: muddy.then(|| "muddy".into()).into_iter().collect(),
        });
        let found = findings(&[fault], &windows.collect::<Vec<_>>());
        found.iter().map(|finding| (finding.start_s, finding.end_s)).collect()
    }

    #[test]
    fn neighbours_join_and_a_lone_window_is_no_finding() {
        let (x, o) = (true, false);
        assert_eq!(stretches(&[x, x, o, o, x, o, o, x, o, x]), [(35.0, 55.0), (0.0, 15.0)]);
    }

    #[test]
    fn a_song_of_one_window_can_have_a_finding() {
        assert_eq!(stretches(&[true]), [(0.0, 10.0)]);
    }
}
