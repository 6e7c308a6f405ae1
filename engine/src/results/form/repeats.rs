//! Where repeated passages begin and end. One lag is looked at at a time, so time and memory are in
//! proportion to the song's length.

use std::ops::RangeInclusive;

use crate::measure::level::percentile;
use crate::results::form::moments::REACH;

/// In moments, as are all lengths here: how long a passage must match.
const PASSAGES: [usize; 2] = [12, 24];
const PHRASE: usize = 16;
/// The lags of a phrase's repeats, of a passage's, and of another section's.
const NEAR: RangeInclusive<usize> = 8..=44;
const APART: usize = 20;
const FAR: usize = 60;
/// The half width of Foote's checkerboard, which is the furthest that anything here reaches.
const BLOCK: usize = 36;
/// A passage is a repeat if it matches better than this share of all.
const RARE: f64 = 0.96;

/// A value for each moment.
pub(super) type Row = Vec<f32>;

/// Running sums, for the mean of any range. They go on for a block beyond each end.
struct Sums(Row);

impl Sums {
    fn of(values: &[f32]) -> Self {
        let (mut sums, mut sum) = (vec![0.0; values.len() + 2 * BLOCK + 1], 0.0);
        for (running, value) in sums[BLOCK + 1..].iter_mut().zip(values) {
            sum += value;
            *running = sum;
        }
        sums[BLOCK + values.len()..].fill(sum);
        Self(sums)
    }

    /// Of the likeness of each moment to the one `lag` later: the sum of its products in `rows`.
    fn at_lag(rows: &[Row], lag: usize) -> Self {
        let mut likeness = vec![0.0; rows[0].len() - lag];
        for row in rows {
            fold(&mut likeness, [row, &row[lag..]], |sum, a, b| sum + a * b);
        }
        Self::of(&likeness)
    }

    fn between(&self, from: usize, to: usize) -> f32 {
        let last = self.0.len() - 1;
        self.0[last.min(BLOCK + to.max(from))] - self.0[last.min(BLOCK + from)]
    }

    /// For each moment, the mean of so many before it, and that of so many from it on.
    fn around(&self, count: usize) -> [Row; 2] {
        [BLOCK - count, BLOCK].map(|from| {
            let mut means = vec![1.0 / count as f32; self.0.len() - 2 * BLOCK - 1];
            fold(&mut means, [&self.0[from..], &self.0[from + count..]], |it, a, b| it * (b - a));
            means
        })
    }
}

/// All the work is done in such passes, which the compiler can vectorise.
fn fold(row: &mut [f32], [a, b]: [&[f32]; 2], step: impl Fn(f32, f32, f32) -> f32) {
    row.iter_mut().zip(a).zip(b).for_each(|((it, a), b)| *it = step(*it, *a, *b));
}

/// Unlike `f32::max`, this is one instruction.
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Keeps the most by which any repeat starts at each moment from `at` on, and by which any ends.
fn hear_turns([starts, ends]: &mut [Row; 2], at: usize, sides: [&[f32]; 2]) {
    fold(&mut starts[at..], sides, |it, before, after| most(it, after - most(before, 0.0)));
    fold(&mut ends[at..], sides, |it, before, after| most(it, before - most(after, 0.0)));
}

/// What the repeats in `rows` say of the start of each moment.
pub(super) fn cues(rows: &[Row]) -> Vec<Row> {
    const FEW: f32 = 0.01;
    let count = rows[0].len();
    let row = || vec![0.0; count];
    let (mut turns, mut far) = (PASSAGES.map(|_| [row(), row()]), [row(), row()]);
    // For the cosine between the lags that repeat before a moment and those that do after it.
    let mut products = PASSAGES.map(|_| [row(), row(), row()]);
    // The best match of the phrases before and after it, with what is just later and just earlier.
    let mut phrases = [[row(), row()], [row(), row()]];
    let (mut goes_on, mut blocks, rare) = (row(), row(), rare_likeness(rows));
    for lag in 1..count.min(REACH) {
        let sums = Sums::at_lag(rows, lag);
        if lag < 2 * BLOCK {
            add_blocks(&mut blocks, &sums, lag);
        }
        for (phrases, at) in phrases.iter_mut().zip([0, lag]).filter(|_| NEAR.contains(&lag)) {
            for (best, side) in phrases.iter_mut().zip(sums.around(PHRASE)) {
                fold(&mut best[at..], [&side; 2], |it, side, _| most(it, side));
            }
        }
        for (index, passage) in PASSAGES.into_iter().enumerate().filter(|_| lag >= APART) {
            let sides = sums.around(passage);
            let (sides, over) = ([&sides[0][..], &sides[1]], |it| most(it - rare[index], 0.0));
            for at in [0, lag] {
                hear_turns(&mut turns[index], at, sides);
                for (sum, pair) in products[index].iter_mut().zip([[0, 1], [0, 0], [1, 1]]) {
                    fold(&mut sum[at..], pair.map(|it| sides[it]), |it, a, b| {
                        it + over(a) * over(b)
                    });
                }
                if lag >= FAR && passage == PASSAGES[1] {
                    hear_turns(&mut far, at, sides);
                    fold(&mut goes_on[at..], sides, |it, a, b| most(it, -most(-a, -b)));
                }
            }
        }
    }
    let cosines = products.map(|[mut both, a, b]| {
        fold(&mut both, [&a, &b], |both, a, b| (both + FEW) / ((a * b).sqrt() + 2.0 * FEW));
        both
    });
    turns.into_iter().chain(phrases).chain([cosines, far, [goes_on, blocks]]).flatten().collect()
}

/// For each length of passage, from a sample of them.
fn rare_likeness(rows: &[Row]) -> [f32; PASSAGES.len()] {
    const EVERY: usize = 7;
    let mut samples = PASSAGES.map(|_| Vec::new());
    for lag in (APART..rows[0].len().min(REACH)).step_by(EVERY) {
        let sums = Sums::at_lag(rows, lag);
        for (sample, passage) in samples.iter_mut().zip(PASSAGES) {
            let [_, means] = sums.around(passage);
            sample.extend(means.into_iter().step_by(EVERY).map(f64::from));
        }
    }
    samples.map(|mut sample| percentile(&mut sample, RARE) as f32)
}

/// One diagonal of the checkerboard, over matches of 2.5 s: how much more alike each side of a moment
/// is to itself than to the other.
fn add_blocks(blocks: &mut [f32], likeness: &Sums, lag: usize) {
    let [mut matches, after] = likeness.around(3);
    fold(&mut matches, [&after; 2], |before, after, _| most((before + after) / 2.0, 0.0).powi(2));
    let sums = Sums::of(&matches);
    for (at, block) in blocks.iter_mut().enumerate() {
        let (first, crossing) = (at.saturating_sub(BLOCK), at.saturating_sub(lag));
        let last = (at + BLOCK).saturating_sub(lag);
        let within = sums.between(first, crossing) + sums.between(at, last);
        let across = sums.between(first.max(crossing), at.min(last));
        *block += 2.0 * (within - across) / (BLOCK * BLOCK) as f32;
    }
}
