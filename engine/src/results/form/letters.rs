//! Gives sections with the same material the same letter.

use std::ops::Range;

use indexmap::IndexMap;

use crate::measure::level::mean;
use crate::results::form::likeness::{Likeness, Passage};
use crate::results::form::moments::{Key, Moment, REACH};

/// Two sections are the same from this likeness up, and from this share of the best match that
/// either has, less a margin.
const SAME: f32 = 0.14;
const OF_THE_CLOSEST: f32 = 0.47;
const MARGIN: f32 = 0.05;

/// Where a section belongs.
pub(super) struct Letter {
    /// Counted as they first come.
    group: usize,
    /// How well its words match those of the group's earlier sections. The first has NaN.
    pub words: f64,
}

impl Letter {
    pub fn text(&self) -> String {
        letter(self.group)
    }
}

/// One for each of `sections`, which are places among `moments`. Those that the user has given one of
/// `names` go by that. A section looks only back, so it keeps its letter as the song goes on.
pub(super) fn letters(
    moments: &[Moment],
    sections: &[Range<usize>],
    names: &[Option<String>],
) -> Vec<Letter> {
    let key = Key::of(moments);
    let passages: Vec<_> =
        sections.iter().map(|it| Passage::new(&moments[it.clone()], &key)).collect();
    let earlier = |own: usize| -> Vec<_> {
        let near = (0..own).rev().take_while(|&it| sections[own].start <= sections[it].end + REACH);
        near.map(|it| (it, passages[it].likeness(&passages[own]))).collect()
    };
    let likenesses: Vec<_> = (0..sections.len()).map(earlier).collect();
    let mut closest = vec![0.0_f32; sections.len()];
    for (own, likenesses) in likenesses.iter().enumerate() {
        for (at, matched) in
            likenesses.iter().flat_map(|it| [own, it.0].map(|at| (at, it.1.matched)))
        {
            closest[at] = closest[at].max(matched);
        }
    }

    let (mut letters, mut count) = (Vec::<Letter>::new(), 0);
    let mut named = IndexMap::<usize, &String>::new();
    for (own, (likenesses, name)) in likenesses.iter().zip(names).enumerate() {
        let mut members = IndexMap::<usize, Vec<[f32; 2]>>::new();
        for &(other, Likeness { matched, words, unlike }) in likenesses {
            let least = SAME.max(OF_THE_CLOSEST * closest[own].max(closest[other]) - MARGIN);
            members
                .entry(letters[other].group)
                .or_default()
                .push([matched - unlike - least, words]);
        }
        let usual = |group: &usize, figure: usize| {
            mean(members.get(group).into_iter().flatten().map(|it| it[figure].into()))
        };
        let free = members.keys().filter(|it| !(name.is_some() && named.contains_key(*it)));
        let likest = free.max_by(|a, b| usual(a, 0).total_cmp(&usual(b, 0)));
        let namesake = named.iter().find(|it| Some(*it.1) == name.as_ref()).map(|it| it.0);
        let group = *namesake.or(likest.filter(|it| usual(it, 0) >= 0.0)).unwrap_or(&count);
        letters.push(Letter { group, words: usual(&group, 1) });
        count = count.max(group + 1);
        named.extend(name.as_ref().map(|name| (group, name)));
    }
    letters
}

/// `A` to `Z`, and then `AA`.
pub(super) fn letter(group: usize) -> String {
    let before = (group / 26).checked_sub(1).map(letter).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (group % 26) as u8))
}

#[cfg(test)]
mod tests {
    #[test]
    fn letters_go_on_past_z() {
        assert_eq!([0, 25, 26, 27, 702].map(super::letter), ["A", "Z", "AA", "AB", "AAA"]);
    }
}
