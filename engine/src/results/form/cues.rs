//! How likely a section is to begin at each moment: a logistic regression on what changes there.
//! `benches/sections` fits its weights.

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::LazyLock;

use crate::measure::level::percentile;
use crate::measure::notes::{CLASSES, RIPPLES};
use crate::results::form::moments::{Key, Material, Moment, less, size, sung, weighted};
use crate::results::form::repeats::{self, Row};

/// One for each cue, and then the bias.
static WEIGHTS: LazyLock<Vec<f32>> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).expect("a list"));

/// In moments, as are all lengths here: the ends of the stretches in which singing is counted.
const SINGING: [isize; 7] = [-24, -10, -4, 0, 4, 10, 24];
/// The rests that a voice enters after, or leaves for.
const RESTS: [isize; 3] = [5, 12, 24];
/// The sides that a change of sound is taken between.
const SIDES: [isize; 2] = [8, 20];
/// Those of a change that is set against the largest within [`NEARBY`].
const PEAK_SIDE: isize = 14;
const NEARBY: isize = 20;
/// This is added to any change of sound that another is set against.
const STILL_DB: f32 = 0.3;

/// The log odds of an edge at each moment.
pub(super) fn odds(moments: &[Moment]) -> Row {
    let mut odds = vec![WEIGHTS[WEIGHTS.len() - 1]; moments.len()];
    for (cue, weight) in cues(moments).iter().zip(&*WEIGHTS) {
        odds.iter_mut().zip(cue).for_each(|(odds, cue)| *odds += weight * cue);
    }
    odds
}

pub(super) fn cues(moments: &[Moment]) -> Vec<Row> {
    let each = |cue: &dyn Fn(usize) -> f32| (0..moments.len()).map(cue).collect::<Row>();
    let sung = |at, from, to| sung(near(moments, at, from, to));
    let singing = SINGING.array_windows().map(|&[from, to]| each(&|at| sung(at, from, to)));
    let mut cues: Vec<_> = singing.collect();
    for way in [1.0, -1.0] {
        let entry = |at, rest| way * (sung(at, 0, rest) - sung(at, -rest, 0));
        cues.extend(RESTS.map(|rest| each(&|at| entry(at, rest).max(0.0).powi(2))));
        let step = |at, side| way * change(moments, at, side, |it| [it.backing_db])[0];
        cues.extend(SIDES.map(|side| each(&|at| step(at, side).max(0.0).ln_1p())));
    }
    cues.extend(novelty(moments, |moment| moment.backing));
    cues.extend(novelty(moments, |moment| moment.colour));

    let material = Key::of(moments).material(moments, 0);
    let row = |value: &dyn Fn(&Material) -> f32| material.iter().map(value).collect::<Row>();
    let notes = (0..CLASSES).flat_map(|class| {
        [row(&|it| FRAC_1_SQRT_2 * it.tune[class]), row(&|it| FRAC_1_SQRT_2 * it.chord[class])]
    });
    let vowels = (0..RIPPLES).map(|ripple| row(&|it| it.vowel[ripple]));
    cues.extend([notes.collect(), Vec::from_iter(vowels)].iter().flat_map(|it| repeats::cues(it)));
    cues
}

/// How far the backing's spectrum moves at `at`, between long sides.
pub(super) fn backing_change_db(moments: &[Moment], at: usize) -> f32 {
    size(change(moments, at, RESTS[2], |moment| moment.backing))
}

/// How much `levels` change at each moment, beside how much they usually do, and the most nearby.
fn novelty<const N: usize>(moments: &[Moment], levels: fn(&Moment) -> [f32; N]) -> Vec<Row> {
    let changes =
        |side| Row::from_iter((0..moments.len()).map(|at| size(change(moments, at, side, levels))));
    let beside_the_usual = SIDES.map(changes).map(|changes| {
        let usual = percentile(&mut Vec::from_iter(changes.iter().copied().map(f64::from)), 0.5);
        changes.iter().map(|db| (db / (usual as f32 + STILL_DB)).ln_1p()).collect()
    });
    let changes = changes(PEAK_SIDE);
    let most = |at| near(&changes, at, -NEARBY, NEARBY + 1).iter().copied().fold(0.0, f32::max);
    let peaks = changes.iter().enumerate().map(|(at, db)| db / (most(at) + STILL_DB));
    beside_the_usual.into_iter().chain([peaks.collect()]).collect()
}

/// The mean of `levels` on the `side` after `at`, less that on the one before.
fn change<const N: usize>(
    moments: &[Moment],
    at: usize,
    side: isize,
    levels: fn(&Moment) -> [f32; N],
) -> [f32; N] {
    let mean = |from, to| weighted(near(moments, at.max(1), from, to), |it| (1.0, levels(it)));
    less(mean(0, side), mean(-side, 0))
}

fn near<T>(all: &[T], at: usize, from: isize, to: isize) -> &[T] {
    let [from, to] = [from, to].map(|step| at.saturating_add_signed(step).min(all.len()));
    &all[from..to]
}
