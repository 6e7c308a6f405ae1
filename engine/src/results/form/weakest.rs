//! Where the body of a song is weakest.

use indexmap::IndexMap;

use crate::measure::level::percentile;
use crate::measure::spans::overlap_s;
use crate::results::form::roles::body;
use crate::results::report::{Report, Score, Window};
use crate::signal::framing::CHUNK_S;

/// The windows at the start and at the end that are this far under the body are a fade.
const FADED_LU: [f64; 2] = [6.0, 3.0];
/// A song with so many windows has its first notes and its last ring left out too.
const SONG_WINDOWS: usize = 12;
/// A section is set against so many of its repeats to each side.
const REPEATS: usize = 6;

impl Report {
    /// The window of the song's body that falls furthest short in `dimension`, and its score. It is
    /// set against its section's repeats, or where there are none, against the whole body.
    pub fn weak_spot(&self, dimension: &str) -> Option<(&Window, Score)> {
        let body = self.body_windows().into_iter();
        let scored: Vec<_> = body.filter_map(|it| Some((it, it.score(dimension)?))).collect();
        let values =
            |scored: &[(&Window, Score)]| Vec::from_iter(scored.iter().map(|it| it.1.value));
        let whole = median(values(&scored).into_iter());
        let place = |(window, _): &(&Window, Score)| {
            self.sections.partition_point(|section| section.end_s <= window.centre_s())
        };
        let mut letters = IndexMap::<_, Vec<_>>::new();
        for section in scored.chunk_by(|a, b| place(a) == place(b)) {
            let label = self.sections.get(place(&section[0])).map(|section| &section.label);
            letters.entry(label).or_default().push(section);
        }
        let repeats = letters.values().flat_map(|all| (0..all.len()).map(move |own| (all, own)));
        let short = repeats.flat_map(|(all, own)| {
            let near =
                all[..own].iter().rev().take(REPEATS).chain(all[own + 1..].iter().take(REPEATS));
            let expected = Some(median(near.flat_map(|it| values(it)))).filter(|it| !it.is_nan());
            all[own].iter().map(move |&it| (expected.unwrap_or(whole) - f64::from(it.1.value), it))
        });
        short.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1).or_else(|| self.weakest(dimension))
    }

    fn body_windows(&self) -> Vec<&Window> {
        let body = &self.sections[body(&self.sections)];
        let span = body.first().zip(body.last()).map(|(first, last)| first.start_s..last.end_s);
        let is_inside = |it: &&Window| {
            let least_s = it.end_s - it.start_s - CHUNK_S / 2.0;
            span.as_ref().is_none_or(|span| overlap_s(span, &it.span()) >= least_s)
        };
        let ends = usize::from(self.windows.len() >= SONG_WINDOWS);
        let windows = &self.windows[ends..self.windows.len() - ends];
        let mut windows: Vec<_> = windows.iter().filter(is_inside).collect();
        let usual = median(windows.iter().filter_map(|window| window.loudness_lufs));
        for faded_lu in FADED_LU {
            let is_full =
                |it: &&Window| it.loudness_lufs.is_some_and(|it| f64::from(it) >= usual - faded_lu);
            windows.drain(..windows.iter().position(is_full).unwrap_or_default());
            windows.reverse();
        }
        windows
    }
}

fn median(values: impl Iterator<Item = f32>) -> f64 {
    percentile(&mut Vec::from_iter(values.map(f64::from)), 0.5)
}
