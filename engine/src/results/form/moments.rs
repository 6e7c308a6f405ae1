//! A song as a row of even moments, each with what its form is heard from.

use std::ops::Range;

use crate::measure::level::{mean, percentile};
use crate::measure::meters::Cell;
use crate::measure::notes::{CLASSES, RIPPLES};
use crate::measure::spans::centred_in;
use crate::measure::stems::{SURELY_SUNG, Slice};
use crate::results::song::Song;
use crate::signal::framing::CHUNK_S;

/// The length of a stem's block.
pub(super) const MOMENT_S: f64 = CHUNK_S / 6.0;
/// Repeats are looked for this many moments away, which is four minutes.
pub(super) const REACH: usize = 576;
const SILENT_DB: f32 = -200.0;
/// The vocal counts as singing less and less over this range under its usual level.
const SINGING_DB: Range<f32> = -14.0..-6.0;
/// A vocal that is quiet with a quiet backing still sings, this much less readily.
const BY_BALANCE_DB: f32 = -3.0;
/// A loud vocal stem counts for this much where the scorer hears no voice, as it misses some.
const UNHEARD_VOICE: f32 = 0.4;
/// How far under the song's loud moments a level, or a band, still counts.
const BACKING_DEPTH_DB: f32 = 25.0;
const BAND_DEPTH_DB: f32 = 50.0;

#[derive(Clone, Default)]
pub(super) struct Moment {
    pub start_s: f64,
    /// From 0 to 1.
    pub sung: f32,
    vocal_db: f32,
    pub backing_db: f32,
    /// The backing's third octaves, which are known for a whole chunk only.
    pub backing: [f32; 26],
    /// The mix's side and its broad bands, which are known more finely in time.
    pub colour: [f32; 6],
    /// The pitch classes of the vocal and of the backing, each with a length of 1.
    pub notes: [[f32; CLASSES]; 2],
    /// How the vocal's spectrum differs from its usual one. Its length is `sung`.
    pub vowel: [f32; RIPPLES],
}

/// What a repeat has in common with the first time, in one moment.
#[derive(Clone, Copy)]
pub(super) struct Material {
    /// How the vocal's pitch classes differ from the song's usual ones. Its length is `sung`.
    pub tune: [f32; CLASSES],
    /// The same of the backing, with a length of 1.
    pub chord: [f32; CLASSES],
    pub vowel: [f32; RIPPLES],
    pub sung: f32,
}

impl Moment {
    fn at(song: &Song, start_s: f64) -> Self {
        let centre_s = start_s + MOMENT_S / 2.0;
        let level = |db: f64| (db as f32).max(SILENT_DB);
        let mut moment = Self { start_s, ..Self::default() };
        (moment.vocal_db, moment.backing_db) = (SILENT_DB, SILENT_DB);
        (moment.backing, moment.colour) = ([SILENT_DB; _], [SILENT_DB; _]);

        let around = |reach_s: f64, at_s: f64| at_s - reach_s..at_s + reach_s;
        if let [cell, ..] = song.cells_in(&around(Cell::LENGTH_S / 2.0, centre_s - song.lead_s)) {
            moment.colour = std::array::from_fn(|band| level(cell.colour[2 + band].db()));
        }
        let near = centred_in(&song.slices, &around(CHUNK_S, centre_s), Slice::centre_s);
        let Some(slice) = near.iter().find(|slice| slice.span().contains(&centre_s)) else {
            return moment;
        };
        let (stems, share) = (&slice.stems, (centre_s - slice.start_s) / slice.seconds());
        let among = |count: usize| (share * count as f64) as usize;
        let frame = among(slice.voice.len());
        let frames = slice.voice.iter().take(frame + 3).skip(frame.saturating_sub(2));
        let likely = frames.max().map(|&likely| f32::from(likely) / f32::from(SURELY_SUNG));
        moment.sung = (2.0 * likely.unwrap_or(slice.voiced.into()) - 0.5).clamp(0.0, 1.0);
        if let Some(levels) = stems.blocks.get(among(stems.blocks.len())) {
            [moment.vocal_db, moment.backing_db] = levels.map(|it| level(it.db()));
        }
        if let Some(notes) = stems.notes.get(among(stems.notes.len())) {
            moment.notes = notes.strengths().map(|it| unit(centred(it)));
            moment.vowel = notes.vowel();
        }
        moment.backing = std::array::from_fn(|band| level(stems.bands[1][band].db()));
        moment
    }
}

/// The moments of each of `stretches`, one after the other. The fader makes no difference to them.
pub(super) fn moments(song: &Song, stretches: &[Range<f64>]) -> Vec<Moment> {
    let starts = stretches.iter().flat_map(|span| {
        let count = ((span.end - span.start) / MOMENT_S).round() as usize;
        (0..count).map(|index| span.start + index as f64 * MOMENT_S)
    });
    let mut moments: Vec<_> = starts.map(|start_s| Moment::at(song, start_s)).collect();
    hold_levels(&mut moments);
    contrast_vowels(&mut moments);
    moments
}

/// Says who sings from the vocal's level, and raises what is too quiet to matter to a floor.
fn hold_levels(moments: &mut [Moment]) {
    let usual = |share: f64, level: fn(&Moment) -> Option<f32>| {
        let mut levels: Vec<_> = moments.iter().filter_map(level).map(f64::from).collect();
        (percentile(&mut levels, share) as f32).max(SILENT_DB)
    };
    let vocal = usual(0.6, |it| (it.sung > 0.0).then_some(it.vocal_db));
    let balance = usual(0.6, |it| (it.sung > 0.0).then_some(it.vocal_db - it.backing_db));
    let backing = usual(0.9, |it| Some(it.backing_db));
    let band = usual(0.9, |it| Some(highest(&it.backing)));
    let colour = usual(0.9, |it| Some(highest(&it.colour)));
    for moment in moments {
        let by_balance = moment.vocal_db - moment.backing_db - balance + BY_BALANCE_DB;
        let db = (moment.vocal_db - vocal).max(by_balance);
        let loud = ((db - SINGING_DB.start) / (SINGING_DB.end - SINGING_DB.start)).clamp(0.0, 1.0);
        let has_voice = vocal.min(moment.vocal_db) > SILENT_DB;
        moment.sung = if has_voice { loud * moment.sung.max(UNHEARD_VOICE) } else { 0.0 };
        moment.backing_db = (moment.backing_db - backing).max(-BACKING_DEPTH_DB);
        moment.backing = moment.backing.map(|db| (db - band).max(-BAND_DEPTH_DB));
        moment.colour = moment.colour.map(|db| (db - colour).max(-BAND_DEPTH_DB));
    }
}

/// Takes the singer and the microphone out of them.
fn contrast_vowels(moments: &mut [Moment]) {
    let usual = weighted(moments, |it| (it.sung, it.vowel));
    let variance = weighted(moments, |it| (it.sung, less(it.vowel, usual).map(|it| it * it)));
    for moment in moments {
        let apart = less(moment.vowel, usual);
        let vowel = unit(std::array::from_fn(|i| apart[i] / (variance[i] + 1.0).sqrt()));
        moment.vowel = vowel.map(|it| it * moment.sung);
    }
}

/// The usual [`Moment::notes`] of some moments.
#[derive(Clone, Copy)]
pub(super) struct Key(pub [[f32; CLASSES]; 2]);

impl Key {
    pub fn of(moments: &[Moment]) -> Self {
        let tune = weighted(moments, |it| (it.sung, it.notes[0]));
        Self([tune, weighted(moments, |it| (1.0, it.notes[1]))])
    }

    pub fn lowered(mut self, semitones: usize) -> Self {
        self.0.iter_mut().for_each(|classes| classes.rotate_left(semitones));
        self
    }

    /// That of `moments`, so many semitones lower and with this key taken out. The notes are smoothed
    /// over two moments, since a repeat seldom comes a whole number of them later.
    pub fn material(&self, moments: &[Moment], semitones: usize) -> Vec<Material> {
        let material = |at: usize| {
            let pair = &moments[at..moments.len().min(at + 2)];
            let own = Self::of(pair).lowered(semitones);
            let [tune, chord] = [0, 1].map(|stem| match own.0[stem] == [0.0; _] {
                true => own.0[stem],
                false => unit(less(own.0[stem], self.0[stem])),
            });
            let sung = sung(pair);
            Material { tune: tune.map(|it| it * sung), chord, vowel: pair[0].vowel, sung }
        };
        (0..moments.len()).map(material).collect()
    }
}

/// The share of `moments` that is sung.
pub(super) fn sung(moments: &[Moment]) -> f32 {
    weighted(moments, |moment| (1.0, [moment.sung]))[0]
}

/// The mean of the values that `part` gives after their weights. Zeros if nothing has weight.
pub(super) fn weighted<const N: usize>(
    moments: &[Moment],
    part: impl Fn(&Moment) -> (f32, [f32; N]),
) -> [f32; N] {
    let (mut sums, mut total) = ([0.0; N], f32::MIN_POSITIVE);
    for (weight, values) in moments.iter().map(part) {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        total += weight;
    }
    sums.map(|sum| sum / total)
}

/// The place among `moments` of the one that starts nearest to `seconds`.
pub(super) fn place(moments: &[Moment], seconds: f64) -> usize {
    moments.partition_point(|moment| moment.start_s < seconds - MOMENT_S / 2.0)
}

pub(super) fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn less<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    std::array::from_fn(|i| a[i] - b[i])
}

/// The root of the mean square.
pub(super) fn size<const N: usize>(values: [f32; N]) -> f32 {
    (dot(&values, &values) / N as f32).sqrt()
}

pub(super) fn centred<const N: usize>(values: [f32; N]) -> [f32; N] {
    less(values, [mean(values.map(f64::from)) as f32; N])
}

fn highest(levels: &[f32]) -> f32 {
    levels.iter().copied().fold(SILENT_DB, f32::max)
}

fn unit<const N: usize>(values: [f32; N]) -> [f32; N] {
    const NOTHING: f32 = 1e-3;
    let length = dot(&values, &values).sqrt() + NOTHING;
    values.map(|value| value / length)
}
