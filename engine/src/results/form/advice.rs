//! Remarks that set a section against its like. Each figure in them is the difference of two that
//! the report has.

use indexmap::IndexMap;

use crate::measure::level::{decibels, mean, power};
use crate::measure::spans::Spans;
use crate::measure::stems::{self, Slice};
use crate::results::report::{Finding, Role, Section};

pub(super) const KINDS: [&str; 4] = ["weak_chorus", "weak_repeat", "uneven_vocal", "no_build"];

/// How far a chorus must be under its verse, or how much narrower if it is no louder.
const QUIETER_LU: f32 = 0.8;
const NARROWER_DB: f32 = 3.0;
/// A width is worth a mention from this difference up, unless both are all but mono.
const WIDTH_DB: f32 = 1.5;
const MONO_DB: f32 = -25.0;
/// How far a repeat must be under an earlier time, and how far if it is a thinner arrangement, which
/// is more often meant. In that, the ranges of the backing move apart by so much.
const REPEAT_LU: f32 = 1.2;
const THINNER_LU: f32 = 3.0;
const THINNER_DB: f32 = 3.0;
/// How far a vocal's balance must move, and how much of that must be the vocal's own level, in LU
/// and as a share.
const BALANCE_LU: f32 = 2.0;
const VOCAL_LU: f64 = 1.8;
const VOCAL_SHARE: f64 = 0.4;
/// A last chorus adds nothing if no figure is further than this from the first's.
const SAME_LU: f32 = 0.35;
const SAME_DB: f32 = 0.7;
const SAME_ONSETS_PER_S: f32 = 0.7;
/// It is not the last if more than this share of the song is sung after it.
const SUNG_AFTER: f64 = 0.25;
/// Sections are alike only if the shorter is this share of the longer.
const LIKE_LENGTH: f64 = 0.4;
/// A section fades if its second half is this far under its first.
const FADE_LU: f64 = 2.5;
/// So many sections back is another song.
const LONG_AGO: usize = 24;

/// Sections with one letter that follow each other, such as the halves of a double chorus.
type Turn<'a> = &'a [Section];

/// What is `stale` was heard in another mix than the rest, so the two are not set against each other.
pub(super) fn advice(sections: &[Section], slices: &[Slice], stale: &Spans) -> Vec<Finding> {
    let of_one_mix = |is_stale: bool| {
        let section =
            |it: &Section| match is_stale == (stale.overlap_s(&it.span()) > it.seconds() / 2.0) {
                true => it.clone(),
                false => Section { loudness_lufs: None, vocal_balance_lu: None, ..it.clone() },
            };
        remarks(&Vec::from_iter(sections.iter().map(section)), slices)
    };
    [false, true].into_iter().flat_map(of_one_mix).collect()
}

fn remarks(sections: &[Section], slices: &[Slice]) -> Vec<Finding> {
    // A song may well go out on a fade.
    let stanzas = sections.iter().rposition(is_a_stanza).map_or(0, |last| last + 1);
    let fading = sections[..stanzas].iter().rev().take_while(|it| fades(it, slices)).count();
    let body = &sections[..stanzas - fading];
    let turns: Vec<Turn> =
        body.chunk_by(|a, b| a.label == b.label && a.end_s == b.start_s).collect();

    // The same thing is said of a letter once, where it is plainest. Each chorus counts.
    let mut plainest = IndexMap::<_, Finding>::new();
    for (at, turn) in turns.iter().enumerate() {
        let earlier = &turns[at.saturating_sub(LONG_AGO)..at];
        for (part, section) in turn.iter().enumerate().filter(|it| is_a_stanza(it.1)) {
            let likes = likes(earlier, turn, part);
            let vocal = uneven_vocal(&likes, section);
            let chorus = weak_chorus(earlier, section);
            let repeat = || weak_repeat(&likes, section).filter(|_| vocal.is_none());
            for remark in [chorus.or_else(repeat), vocal].into_iter().flatten() {
                let db = remark.db.unwrap_or_default();
                let place = (section.role == Some(Role::Chorus) && remark.kind != "uneven_vocal")
                    .then_some(at);
                let kind = place.is_none().then(|| (remark.kind.clone(), db < 0.0));
                let size = |it: &Finding| (it.kind == "weak_chorus", it.db.map(f32::abs));
                let same = plainest.entry((&section.label, place, kind)).or_insert(remark.clone());
                if size(&remark) > size(same) {
                    *same = remark;
                }
            }
        }
    }
    plainest.into_values().chain(no_build(&turns, sections)).collect()
}

/// One that the user calls a verse or a chorus is one, whether or not a voice was heard in it.
fn is_a_stanza(section: &Section) -> bool {
    section.is_sung() || matches!(section.role, Some(Role::Verse | Role::Chorus))
}

/// Whether its backing falls away, before any last chord that cuts it short.
fn fades(section: &Section, slices: &[Slice]) -> bool {
    let slices = stems::within(slices, &section.span());
    let (first, last) = slices[..slices.len().saturating_sub(1)].split_at(slices.len() / 2);
    let [first, last] = [first, last].map(|half| {
        mean(half.iter().flat_map(|slice| &slice.stems.blocks).map(|block| block[1].power()))
    });
    decibels(first / last) > FADE_LU
}

/// The same `part` of each `earlier` time that `turn` was sung. The first time has only its own.
fn likes<'a>(earlier: &[Turn<'a>], turn: Turn<'a>, part: usize) -> Vec<&'a Section> {
    let own = &turn[part];
    let is_like = |it: &&Section| {
        let lengths = it.seconds().min(own.seconds()) / it.seconds().max(own.seconds());
        it.label == own.label && is_a_stanza(it) && lengths >= LIKE_LENGTH
    };
    let parts = earlier.iter().map(|other| &other[part.min(other.len() - 1)]);
    let likes: Vec<_> = parts.filter(is_like).collect();
    if likes.is_empty() {
        turn[..part].iter().rev().take(LONG_AGO).filter(is_like).collect()
    } else {
        likes
    }
}

/// The one of `likes` whose `figure` is nearest to the `section`'s, and how far over that it is. So a
/// remark holds against every earlier time, and a return to the first is no slip.
fn nearest<'a>(
    likes: &[&'a Section],
    section: &Section,
    figure: fn(&Section) -> Option<f32>,
) -> Option<(&'a Section, f32)> {
    let apart = likes.iter().filter_map(|&it| Some((it, figure(section)? - figure(it)?)));
    apart.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
}

fn remark(kind: &str, section: &Section, db: f32, message: String) -> Finding {
    Finding::hint(kind, section.span(), &message).measuring(None, db.into())
}

fn width_db(section: &Section) -> Option<f32> {
    Some(section.width_db?.max(MONO_DB))
}

/// If `section` is `least_lu` under `other`, or far narrower and hardly louder: by how much, and in words.
fn sinks(section: &Section, other: &Section, least_lu: f32) -> Option<(f32, String)> {
    let lu = other.loudness_lufs? - section.loudness_lufs?;
    let narrower_db = width_db(other).zip(width_db(section)).map_or(0.0, |(a, b)| a - b);
    if lu >= least_lu {
        let width = if narrower_db >= WIDTH_DB { " and narrower" } else { "" };
        return Some((-lu, format!("{lu:.1} LU quieter{width}")));
    }
    let db = other.width_db? - section.width_db?;
    (narrower_db >= NARROWER_DB && lu > -QUIETER_LU).then(|| (-db, format!("{db:.1} dB narrower")))
}

/// It is set against its verse, or where none is known, against the singing that leads into it.
fn weak_chorus(earlier: &[Turn], chorus: &Section) -> Option<Finding> {
    (chorus.role == Some(Role::Chorus)).then_some(())?;
    let before = earlier.iter().flat_map(|turn| turn.iter()).rev();
    let mut since = before.take_while(|it| it.role != chorus.role).peekable();
    let lead = since.peek().copied().filter(|it| is_a_stanza(it));
    let verse = since.find(|it| it.role == Some(Role::Verse));
    let (db, how) = sinks(chorus, verse.or(lead)?, QUIETER_LU)?;
    let other = if verse.is_some() { "verse" } else { "section" };
    let message = format!("A chorus sinks: {} is {how} than the {other} before it.", chorus.name);
    Some(remark("weak_chorus", chorus, db, message))
}

fn weak_repeat(likes: &[&Section], repeat: &Section) -> Option<Finding> {
    let against = |(other, _): (&Section, f32)| {
        let ranges = repeat.backing_db.iter().zip(other.backing_db);
        let moves: Vec<_> = ranges.filter_map(|(own, other)| Some((*own)? - other?)).collect();
        let is_thinner = moves.iter().any(|a| moves.iter().any(|b| a - b > THINNER_DB));
        let is_meant = is_thinner && repeat.role != Some(Role::Chorus);
        let lu = other.loudness_lufs? - repeat.loudness_lufs?;
        (!is_meant || lu >= THINNER_LU).then_some(())?;
        let (db, how) = sinks(repeat, other, REPEAT_LU)?;
        let message = format!("A repeat sinks: {} is {how} than {}.", repeat.name, other.name);
        Some(remark("weak_repeat", repeat, db, message))
    };
    let quieter = nearest(likes, repeat, |it| it.loudness_lufs).filter(|it| it.1 <= -REPEAT_LU);
    against(quieter.or(nearest(likes, repeat, width_db).filter(|it| it.1 <= -NARROWER_DB))?)
}

fn uneven_vocal(likes: &[&Section], repeat: &Section) -> Option<Finding> {
    // A backing that grows under a steady vocal is an arrangement, and no slip.
    let vocal = |section: &Section| {
        let share = 1.0 / (1.0 + power(-f64::from(section.vocal_balance_lu?)));
        Some(f64::from(section.loudness_lufs?) + decibels(share))
    };
    let (other, lu) = nearest(likes, repeat, |it| it.vocal_balance_lu)?;
    let own = (vocal(repeat)? - vocal(other)?) * f64::from(lu.signum());
    let way = if lu < 0.0 { "lower" } else { "higher" };
    let message = format!(
        "The vocal moves: it sits {:.1} LU {way} in {} than in {}.",
        lu.abs(),
        repeat.name,
        other.name
    );
    let is_its_own = own >= VOCAL_LU.max(VOCAL_SHARE * f64::from(lu.abs()));
    (lu.abs() >= BALANCE_LU && is_its_own).then(|| remark("uneven_vocal", repeat, lu, message))
}

fn no_build(turns: &[Turn], all: &[Section]) -> Option<Finding> {
    let mut choruses = turns.iter().filter(|turn| turn[0].role == Some(Role::Chorus));
    let (first, last) = (choruses.next()?, choruses.next_back()?);
    let is_same = |a: &Section, b: &Section| {
        let is_within = |most: f32, figure: &dyn Fn(&Section) -> Option<f32>| {
            figure(a).zip(figure(b)).is_some_and(|(a, b)| (a - b).abs() <= most)
        };
        is_within(SAME_LU, &|it| it.loudness_lufs)
            && is_within(SAME_DB, &|it| it.vocal_balance_lu)
            && is_within(SAME_DB, &width_db)
            && is_within(SAME_ONSETS_PER_S, &|it| it.onsets_per_s)
            && (0..a.backing_db.len()).all(|range| is_within(SAME_DB, &|it| it.backing_db[range]))
    };
    let span = last[0].start_s..last[last.len() - 1].end_s;
    let seconds: f64 = all.iter().map(Section::seconds).sum();
    let after = all.iter().filter(|it| it.start_s >= span.end && is_a_stanza(it));
    let is_last = after.map(Section::seconds).sum::<f64>() <= SUNG_AFTER * seconds;
    let adds_nothing = last.iter().all(|part| first.iter().any(|other| is_same(part, other)));
    let message = "The last chorus adds nothing to the first: their loudness, vocal, width, tone \
                   and rhythm measure the same. Try a new part or a harmony in it.";
    (is_last && adds_nothing).then(|| Finding::hint("no_build", span, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_set_only_against_what_was_heard_in_the_same_mix() {
        let section = |(start_s, label, lufs): (f64, &str, f32)| Section {
            start_s,
            end_s: start_s + 20.0,
            label: label.into(),
            sung: 1.0,
            loudness_lufs: Some(lufs),
            ..Section::default()
        };
        let sections = [(0.0, "A", -10.0), (20.0, "B", -9.0), (40.0, "A", -13.0)].map(section);
        let said = |stale: std::ops::Range<f64>| {
            let remarks = advice(&sections, &[], &Spans::from_iter([stale])).into_iter();
            Vec::from_iter(remarks.map(|it| (it.start_s, it.db)))
        };
        assert_eq!([said(0.0..0.0), said(0.0..60.0)], [[(40.0, Some(-3.0))]; 2]);
        assert_eq!(said(0.0..40.0), []);
    }
}
