//! How alike two sections are, whatever their level and their key.

use std::borrow::Cow;

use crate::measure::notes::CLASSES;
use crate::results::form::moments::{
    Key, Material, Moment, REACH, centred, dot, less, size, sung, weighted,
};

/// In moments: how far two sections are slid against each other, since their edges are not exact.
const SLACK: isize = 12;
/// At least this share of the shorter must lie on the longer.
const OVERLAP: f32 = 0.6;
/// The shares of the chords, the tune and the vowels in a match.
const SHARES: [f32; 3] = [0.35, 0.35, 0.3];
/// What counts against a match: a factor of e in their lengths, and in the distance between their
/// backings' spectra from 1 dB on.
const UNLIKE_LENGTH: f32 = 0.045;
const UNLIKE_SOUND: f32 = 0.026;
/// And one being sung for more of its time than the other, beyond what repeats differ by.
const UNLIKE_SINGING: f32 = 0.4;
const LIKE_SINGING: f32 = 0.2;
/// Sections that are sung less than this have no tune to compare.
const UNSUNG: f32 = 0.15;

/// A section, ready to be compared.
pub(super) struct Passage<'a> {
    moments: &'a [Moment],
    song_key: &'a Key,
    key: Key,
    material: Vec<Material>,
    sung: f32,
    backing: [f32; 26],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Likeness {
    /// Up to 1: how well they match where they match best.
    pub matched: f32,
    /// The same of the vowels alone, which match where the words are the same.
    pub words: f32,
    /// What sets them apart, on the same scale.
    pub unlike: f32,
}

impl<'a> Passage<'a> {
    pub fn new(moments: &'a [Moment], song_key: &'a Key) -> Self {
        let (key, material) = (Key::of(moments), song_key.material(moments, 0));
        let backing = weighted(moments, |moment| (1.0, moment.backing));
        Self { moments, song_key, key, material, sung: sung(moments), backing }
    }

    /// To a `later` one, as it is and in the key that suits this one best.
    pub fn likeness(&self, later: &Self) -> Likeness {
        let suits = |semitones: &usize| {
            let Key([tune, chord]) = later.key.lowered(*semitones);
            dot(&tune, &self.key.0[0]) + dot(&chord, &self.key.0[1])
        };
        let semitones = (0..CLASSES).rev().max_by(|a, b| suits(a).total_cmp(&suits(b)));
        let lowered =
            semitones.filter(|&it| it > 0).map(|it| self.song_key.material(later.moments, it));
        let keys = lowered.map(Cow::Owned).into_iter().chain([Cow::from(&later.material)]);
        let is_sung = self.sung.max(later.sung) >= UNSUNG;
        let matches = keys.filter_map(|other| best_match(&self.material, &other, is_sung));
        let [matched, words] = matches.max_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or_default();

        let lengths = self.moments.len().max(1) as f32 / later.moments.len().max(1) as f32;
        let unlike = UNLIKE_LENGTH * lengths.ln().abs()
            + UNLIKE_SOUND * size(centred(less(self.backing, later.backing))).max(1.0).ln()
            + UNLIKE_SINGING * ((self.sung - later.sung).abs() - LIKE_SINGING).max(0.0);
        Likeness { matched, words, unlike }
    }
}

/// How well all of it matches where that is best, and how well the vowels do there.
fn best_match(a: &[Material], b: &[Material], is_sung: bool) -> Option<[f32; 2]> {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let matched = |shift: isize| {
        let short_part = short.get((-shift).max(0) as usize..)?;
        let pairs = short_part.iter().zip(long.get(shift.max(0) as usize..)?);
        let count = pairs.len() as f32;
        let share = Some(count / short.len() as f32).filter(|share| *share >= OVERLAP)?;
        let [mut chords, mut tunes, mut vowels, mut own, mut other] = [0.0; 5];
        for (a, b) in pairs {
            (chords, tunes) = (chords + dot(&a.chord, &b.chord), tunes + dot(&a.tune, &b.tune));
            vowels += dot(&a.vowel, &b.vowel);
            (own, other) = (own + a.sung * a.sung, other + b.sung * b.sung);
        }
        let (chords, singing) = (chords / count, (own * other).sqrt() + 1.0);
        let parts = if is_sung { [chords, tunes / singing, vowels / singing] } else { [chords; 3] };
        Some([dot(&parts, &SHARES), parts[2]].map(|it| it * 2.0 * share / (1.0 + share)))
    };
    let spare = (long.len() - short.len()).min(REACH) as isize;
    (-SLACK..=spare + SLACK).filter_map(matched).max_by(|a, b| a[0].total_cmp(&b[0]))
}
