//! Which sections are the intro, the verses, the choruses and the ending, where that is plain.

use std::ops::Range;

use indexmap::IndexMap;

use crate::measure::level::{mean, percentile};
use crate::results::form::letters::{Letter, letter};
use crate::results::report::{Role, Section};

/// Less than this shows no form, and more is not one song with one chorus.
pub(super) const SONGS_S: Range<f64> = 75.0..900.0;
/// The log odds that a letter is the chorus: to begin with, if it is sung first, if it has the last
/// turn of all that come again, and for how much better its words match than any other's.
const CHORUS: [f64; 4] = [-0.9, -2.2, 2.0, 4.5];
/// How well a verse's words match another's, for a song in which only one letter comes again.
const VERSE_WORDS: f64 = 0.25;
/// A section is sung from this share up.
const SUNG: f32 = 0.3;
/// What leads in or out is within this share of the song from its end.
const ENDS: f64 = 0.3;
/// A section this far under the song's usual loudness is sparse.
const SPARSE_LU: f32 = 4.0;

impl Section {
    pub(crate) fn is_sung(&self) -> bool {
        self.sung >= SUNG
    }
}

/// What a user's name for a section says of its role: one, none as in `Bridge`, or nothing at all.
fn named(name: &str) -> Option<Option<Role>> {
    name.to_lowercase().split(|it: char| !it.is_alphabetic()).find_map(|word| match word {
        "intro" => Some(Some(Role::Intro)),
        "verse" => Some(Some(Role::Verse)),
        "chorus" | "refrain" | "hook" => Some(Some(Role::Chorus)),
        "ending" | "outro" | "end" | "coda" => Some(Some(Role::Ending)),
        "pre" | "prechorus" | "post" | "bridge" | "middle" | "solo" | "break" | "breakdown"
        | "interlude" | "instrumental" | "build" | "drop" => Some(None),
        _ => None,
    })
}

/// What `Verse 1a` and `02 verse` share. The names that a program counts up say nothing of the music.
pub(super) fn family(name: &str) -> Option<String> {
    const COUNTED: [&str; 7] = ["marker", "mark", "cue", "region", "section", "part", "track"];
    let name = name.to_lowercase();
    let mut words =
        name.split(char::is_numeric).map(|it| it.trim_matches([' ', '#', '_', '-', '.']));
    let family = words.find(|it| !it.is_empty())?;
    let family = family.trim_start_matches("last ").trim_start_matches("final ");
    (!COUNTED.contains(&family)).then(|| family.into())
}

/// The places of the sections between those that lead in and out, which are sparse, or unsung in a
/// song with a voice.
pub(crate) fn body(sections: &[Section]) -> Range<usize> {
    let Some((first, last)) = sections.first().zip(sections.last()) else { return 0..0 };
    let reach_s = ENDS * (last.end_s - first.start_s);
    let loudness = sections.iter().filter_map(|section| section.loudness_lufs);
    let usual = percentile(&mut Vec::from_iter(loudness.map(f64::from)), 0.5) as f32;
    let has_voice = sections.iter().any(Section::is_sung);
    let leads = |it: &Section| match it.role {
        Some(role) => matches!(role, Role::Intro | Role::Ending),
        None if has_voice && !it.is_sung() => true,
        None => it.loudness_lufs.is_none_or(|lufs| lufs < usual - SPARSE_LU),
    };
    let before = sections.iter().take_while(|it| leads(it) && it.end_s < first.start_s + reach_s);
    let after =
        sections.iter().rev().take_while(|it| leads(it) && it.start_s > last.end_s - reach_s);
    before.count()..sections.len() - after.count()
}

/// Gives roles to `sections`. One that the user's name says goes for its repeats too. `has_ended` says
/// that the sound dies away at their end.
pub(super) fn cast(sections: &mut [Section], letters: &[Letter], has_ended: bool) {
    let mut roles: IndexMap<String, Option<Role>> = IndexMap::new();
    for (section, role) in sections.iter().filter_map(|it| Some((it, named(&it.name)?))) {
        roles.insert(
            section.label.clone(),
            role.filter(|it| matches!(it, Role::Verse | Role::Chorus)),
        );
    }
    let seconds: f64 = sections.iter().map(Section::seconds).sum();
    let heard = SONGS_S.contains(&seconds).then(|| chorus_and_verse(sections, letters));
    for (label, role) in heard.into_iter().flatten() {
        if !roles.values().any(|named| *named == Some(role)) {
            roles.entry(label.into()).or_insert(Some(role));
        }
    }
    for section in sections.iter_mut() {
        let role = roles.get(&section.label).copied().flatten().filter(|_| section.is_sung());
        section.role = named(&section.name).unwrap_or(role);
    }
    let (body, last) = (body(sections), sections.len().saturating_sub(1));
    let is_whole =
        seconds >= SONGS_S.start && sections.array_windows().all(|[a, b]| a.end_s == b.start_s);
    for (at, role) in [(0, Role::Intro), (last, Role::Ending)].into_iter().filter(|_| is_whole) {
        let section = &mut sections[at];
        let is_free = named(&section.name).is_none() && !section.is_sung() && !body.contains(&at);
        if is_free && (role == Role::Intro || has_ended) {
            section.role = Some(role);
        }
    }
}

/// The chorus comes again with the same words. The verse is the first other letter that comes again,
/// if it ever follows a chorus. Loudness has no say, or a chorus that is mixed too low would be none.
fn chorus_and_verse<'a>(sections: &'a [Section], letters: &[Letter]) -> Vec<(&'a str, Role)> {
    let sung = sections.iter().filter(|section| section.is_sung());
    let mut turns: Vec<_> = sung.map(|section| section.label.as_str()).collect();
    turns.dedup();
    let comes_again = |label: &&str| turns.iter().filter(|other| *other == label).count() > 1;
    let repeated: Vec<_> = turns.iter().copied().filter(comes_again).collect();
    let words = |label: &str| {
        let own = sections.iter().zip(letters).filter(|it| it.0.label == label && it.0.is_sung());
        mean(own.map(|it| it.1.words).filter(|words| words.is_finite())).max(0.0)
    };
    let odds = |label: &str| {
        let rival = repeated.iter().filter(|it| **it != label).map(|it| words(it)).reduce(f64::max);
        let [first, last] = [turns.first(), repeated.last()].map(|it| (it == Some(&label)).into());
        let cues = [1.0, first, last, words(label) - rival.unwrap_or(VERSE_WORDS)];
        cues.iter().zip(CHORUS).map(|(cue, weight)| cue * weight).sum::<f64>()
    };
    let likeliest = repeated.iter().copied().max_by(|a, b| odds(a).total_cmp(&odds(b)));
    let Some(chorus) = likeliest.filter(|it| odds(it) > 0.0) else { return Vec::new() };
    let verse = repeated.iter().copied().find(|it| *it != chorus);
    let verse = verse.filter(|verse| turns.array_windows().any(|pair| *pair == [chorus, verse]));
    verse.map(|verse| (verse, Role::Verse)).into_iter().chain([(chorus, Role::Chorus)]).collect()
}

/// Names those that have no name: `Intro`, `Verse 2`, `C`, or `C2` where there are several. A verse
/// or a chorus that goes straight on has parts, `Chorus 2a` and `Chorus 2b`.
pub(super) fn name(sections: &mut [Section]) {
    let title = |section: &Section| match section.role {
        Some(role) => format!("{role:?} "),
        None => section.label.clone(),
    };
    let goes_on = |a: &Section, b: &Section| a.role.is_some() && a.role == b.role;
    let mut namesakes = IndexMap::<_, Vec<_>>::new();
    for turn in sections.chunk_by_mut(goes_on) {
        namesakes.entry(title(&turn[0])).or_default().push(turn);
    }
    for (title, turns) in namesakes {
        let is_alone = matches!(&turns[..], [[_]]);
        for (number, turn) in (1..).zip(turns) {
            let has_parts = turn.len() > 1;
            for (part, section) in turn.iter_mut().enumerate().filter(|it| it.1.name.is_empty()) {
                let part = if has_parts { letter(part).to_lowercase() } else { String::new() };
                section.name =
                    if is_alone { title.trim().into() } else { format!("{title}{number}{part}") };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_sets_a_role_takes_it_away_or_leaves_it() {
        let roles = ["Big chorus 2b", "Pre-Chorus", "Big one"].map(named);
        assert_eq!(roles, [Some(Some(Role::Chorus)), Some(None), None]);
        let families = ["Verse 1a", "02 - verse", "Last Verse"].map(family);
        assert!(families.iter().all(|it| it.as_deref() == Some("verse")));
        assert_eq!(["Marker 12", "7"].map(family), [None, None]);
    }
}
