//! The song as it was last heard: windows by their position in the host's project.

use std::ops::Range;

use songscore_engine::Window;

#[derive(Clone, Default)]
pub(crate) struct Timeline {
    /// In order of their centres.
    windows: Vec<Window>,
    /// The take that each of `windows` came from.
    takes: Vec<u64>,
    /// What the engine had to skip, and has not heard since.
    gaps: Vec<Range<f64>>,
}

/// Where a window is drawn, and what decides whether a later take replaces it.
pub(crate) fn centre_s(window: &Window) -> f64 {
    (window.start_s + window.end_s) / 2.0
}

impl Timeline {
    pub fn windows(&self) -> &[Window] {
        &self.windows
    }

    pub fn gaps(&self) -> &[Range<f64>] {
        &self.gaps
    }

    /// Adds `window` in place of other takes' windows whose centres it covers.
    pub fn insert(&mut self, take: u64, window: Window) {
        let span = window.start_s..window.end_s;
        (self.takes, self.windows) = (self.takes.drain(..).zip(self.windows.drain(..)))
            .filter(|(other, old)| *other == take || !span.contains(&centre_s(old)))
            .unzip();
        self.close_gaps(&span);
        let index = self.windows.partition_point(|old| centre_s(old) < centre_s(&window));
        self.windows.insert(index, window);
        self.takes.insert(index, take);
    }

    pub fn insert_gap(&mut self, gap: Range<f64>) {
        self.close_gaps(&gap);
        self.gaps.push(gap);
    }

    fn close_gaps(&mut self, span: &Range<f64>) {
        let outside = |gap: &Range<f64>| {
            [gap.start..gap.end.min(span.start), gap.start.max(span.end)..gap.end]
        };
        self.gaps = self.gaps.iter().flat_map(outside).filter(|gap| !gap.is_empty()).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn play(timeline: &mut Timeline, take: u64, starts_s: &[f64]) {
        for &start_s in starts_s {
            timeline.insert(take, Window { start_s, end_s: start_s + 10.0, ..Window::default() });
        }
    }

    #[test]
    fn a_new_take_replaces_the_windows_whose_centres_it_covers() {
        let mut timeline = Timeline::default();
        play(&mut timeline, 1, &[0.0, 5.0, 10.0, 15.0, 20.0, 25.0]);
        play(&mut timeline, 2, &[12.0, 17.0]);
        let starts: Vec<_> = timeline.windows().iter().map(|window| window.start_s).collect();
        assert_eq!(starts, [0.0, 5.0, 12.0, 17.0, 25.0]);
    }

    #[test]
    fn hearing_part_of_a_gap_closes_that_part() {
        let mut timeline = Timeline::default();
        timeline.insert_gap(0.0..30.0);
        play(&mut timeline, 2, &[8.0]);
        assert_eq!(timeline.gaps(), [0.0..8.0, 18.0..30.0]);
    }
}
