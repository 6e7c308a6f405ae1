//! Lines two files up to the sample, and analyses what they have in common from the same samples.
//!
//! A score moves by a point or two with where its window starts, so nothing less would do.

use std::fs::File;
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use tempfile::NamedTempFile;

use crate::analysis::file::{WHOLE, score_spans, split};
use crate::decode::Decoder;
use crate::decode::paths::path_text;
use crate::error::{Error, Result, guarded};
use crate::inference::pack::Pack;
use crate::measure::alignment::{Stretch, stretches};
use crate::measure::outline::{Outline, mono};
use crate::results::compare::{Edit, EditKind};
use crate::results::report::Report;
use crate::results::versions::{Part, Versions};
use crate::signal::correlate::Correlator;
use crate::signal::frame::{Frame, valid};
use crate::signal::resample::Resampler;

/// An offset is made exact by so much audio, which is sought this far to each side.
const EXCERPT_S: f64 = 1.0;
const REACH_S: f64 = 0.03;
/// Less alike than this, two excerpts say nothing of the offset.
const LIKE: f32 = 0.2;
/// The place of an edit is known no better than this, so as much is left out on each side of it.
const MARGIN_S: f64 = 0.5;
/// Less music than this at either end is no edit.
const LEAST_EDIT_S: f64 = 0.25;

impl Versions {
    /// Of the files at `paths`, the earlier first. `follow` is shown each as it is scored, with its
    /// place in `paths`, on a thread of its own. An error comes with the place of its file.
    pub fn of_files(
        pack: &Arc<Pack>,
        paths: [&Path; 2],
        follow: impl Fn(usize, &Decoder) + Sync,
    ) -> Result<Self, (usize, Error)> {
        let copies = both(|side| copy_of_a_pipe(paths[side]))?;
        let files = [0, 1].map(|side| copies[side].as_ref().map_or(paths[side], |it| it.path()));
        let outlines = both(|side| outline(files[side]))?;
        let mut stretches = stretches(&outlines[0], &outlines[1]);
        make_exact(&mut stretches, files, &outlines)?;
        let edits = trim(&mut stretches, &outlines);

        // What is left out of a single stretch is only dither, so it stands for the whole.
        let is_whole = edits.is_empty() && stretches.len() == 1;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut heard = both(|side| {
            let spans = stretches.iter().map(|it| [it.span.clone(), it.span_in_b()][side].clone());
            let spans: Vec<_> = [WHOLE].into_iter().filter(|_| !is_whole).chain(spans).collect();
            score_spans(pack, files[side], None, &spans, |file| {
                follow(side, file);
                ControlFlow::Continue(cores / 2)
            })
        })?;
        let [a, b] = [0, 1].map(|side| {
            let report = if is_whole { heard[side][0].0.clone() } else { heard[side].remove(0).0 };
            Report { file: Some(path_text(paths[side])), ..report }
        });
        let [of_a, of_b] = heard;
        let parts = stretches.iter().zip(of_a.into_iter().zip(of_b));
        let parts = parts.map(|(it, heard)| Part { offset_s: it.offset_s, heard: heard.into() });
        Ok(Self { a, b, parts: parts.collect(), edits })
    }
}

fn both<T: Send>(work: impl Fn(usize) -> Result<T> + Sync) -> Result<[T; 2], (usize, Error)> {
    let work = |side| guarded(|| work(side)).map_err(|cause| (side, cause));
    let (a, b) = thread::scope(|scope| {
        let (a, b) = (scope.spawn(|| work(0)), work(1));
        (a.join().expect("the work is guarded"), b)
    });
    Ok([a?, b?])
}

/// Each file is read three times.
fn copy_of_a_pipe(path: &Path) -> Result<Option<NamedTempFile>> {
    let kind = path.metadata()?.file_type();
    #[cfg(unix)]
    let is_a_pipe = std::os::unix::fs::FileTypeExt::is_fifo(&kind)
        || std::os::unix::fs::FileTypeExt::is_socket(&kind);
    #[cfg(not(unix))]
    let is_a_pipe = !kind.is_file() && !kind.is_dir();
    let copy = || {
        let mut copy = NamedTempFile::new()?;
        io::copy(&mut File::open(path)?, &mut copy)?;
        Ok(copy)
    };
    is_a_pipe.then(copy).transpose()
}

fn outline(path: &Path) -> Result<Outline> {
    let mut file = Decoder::open(path)?;
    let mut outline = Outline::new(file.rate());
    let push = |frames: &[Frame]| {
        outline.push(frames);
        Ok(())
    };
    file.read_all(push, |_| ControlFlow::Continue(()))?;
    Ok(outline)
}

/// Sets each offset by the waveforms, where the stretch is first loud.
fn make_exact(
    stretches: &mut [Stretch],
    files: [&Path; 2],
    outlines: &[Outline; 2],
) -> Result<(), (usize, Error)> {
    let spans = |it: &Stretch| {
        let inside = it.span.start + REACH_S..it.span.end - EXCERPT_S - REACH_S;
        let start_s = outlines[0].loud_in(&inside).unwrap_or(inside.start);
        let sought = start_s + it.offset_s - REACH_S..start_s + it.offset_s + EXCERPT_S + REACH_S;
        [start_s..start_s + EXCERPT_S, sought.start.max(0.0)..sought.end]
    };
    let spans: Vec<_> = stretches.iter().map(spans).collect();
    let rate = outlines[0].rate;
    let [a, b] = both(|side| excerpts(files[side], spans.iter().map(|it| &it[side]), rate))?;
    for (stretch, ((a_s, a), (b_s, b))) in stretches.iter_mut().zip(a.iter().zip(&b)) {
        let likeness = Correlator::new(b).likeness(a).into_iter().map(f32::abs).enumerate();
        if let Some((lag, LIKE..)) = likeness.max_by(|x, y| x.1.total_cmp(&y.1)) {
            let offset_s = b_s - a_s + lag as f64 / f64::from(rate);
            stretch.offset_s = (offset_s * 1e9).round() / 1e9 + 0.0;
        }
    }
    Ok(())
}

/// For each of `spans`, its first sample's time, and the steps between its samples at `rate` Hz.
/// Steps match sharply where a bass note would match for a millisecond.
fn excerpts<'a>(
    path: &Path,
    spans: impl Iterator<Item = &'a Range<f64>>,
    rate: u32,
) -> Result<Vec<(f64, Vec<f32>)>> {
    let mut file = Decoder::open(path)?;
    let (own_rate, mut read) = (file.rate(), 0);
    let mut excerpts: Vec<_> = spans.map(|span| (span, Vec::new())).collect();
    let end_s = excerpts.iter().map(|it| it.0.end).fold(0.0, f64::max);
    while (read as f64) < end_s * f64::from(own_rate)
        && let Some(block) = file.next_block()?
    {
        for (span, frames) in &mut excerpts {
            frames.extend(split(block, read, span, own_rate)[1].iter().copied().map(valid));
        }
        read += block.len() as u64;
    }
    let steps = |(span, frames): (&Range<f64>, Vec<Frame>)| {
        let (mut resampler, mut resampled) = (Resampler::new(own_rate, rate)?, Vec::new());
        resampler.push(&frames, &mut resampled);
        resampler.finish(&mut resampled);
        let steps = resampled.windows(2).map(|pair| mono(pair[1]) - mono(pair[0])).collect();
        Ok(((span.start * f64::from(own_rate)).round() / f64::from(own_rate), steps))
    };
    excerpts.into_iter().map(steps).collect()
}

/// Takes the stretches out to the ends of the sound that both have, and back from the edits
/// between them, which it returns.
fn trim(stretches: &mut [Stretch], [a, b]: &[Outline; 2]) -> Vec<Edit> {
    let Some(last) = stretches.len().checked_sub(1) else { return Vec::new() };
    let (in_a, in_b, mut edits) = (a.sound_s(), b.sound_s(), Vec::new());
    for at in 0..last {
        let seconds = stretches[at + 1].offset_s - stretches[at].offset_s;
        let kind = if seconds > 0.0 { EditKind::Added } else { EditKind::Cut };
        // The stretches may stop short of the edit, which is then between them.
        let slack_s = stretches[at + 1].span.start - stretches[at].span.end + seconds.min(0.0);
        let start_s = stretches[at].span_in_b().end + slack_s.min(2.0 * MARGIN_S) / 2.0;
        edits.push(Edit::new(kind, start_s, seconds.abs()));
        stretches[at].span.end -= MARGIN_S;
        // From one of A's samples, so that both start from the same one.
        let start_s = stretches[at + 1].span.start + MARGIN_S;
        stretches[at + 1].span.start = (start_s * f64::from(a.rate)).round() / f64::from(a.rate);
    }
    stretches[0].span.start = in_a.start.max(in_b.start - stretches[0].offset_s);
    stretches[last].span.end = in_a.end.min(in_b.end - stretches[last].offset_s);

    let (first, last) = (&stretches[0], &stretches[last]);
    let (start_s, end_s) = (first.span_in_b().start, last.span_in_b().end);
    let music = |outline: &Outline, span| {
        outline.music_in(&span).filter(|music| music.end - music.start >= LEAST_EDIT_S)
    };
    let ends = [
        music(a, in_a.start..first.span.start)
            .map(|it| (EditKind::Cut, start_s, first.span.start - it.start)),
        music(b, in_b.start..start_s).map(|it| (EditKind::Added, it.start, start_s - it.start)),
        music(a, last.span.end..in_a.end).map(|it| (EditKind::Cut, end_s, it.end - last.span.end)),
        music(b, end_s..in_b.end).map(|it| (EditKind::Added, end_s, it.end - end_s)),
    ];
    edits
        .extend(ends.into_iter().flatten().map(|(kind, at, seconds)| Edit::new(kind, at, seconds)));
    edits.sort_by(|x, y| x.start_s.total_cmp(&y.start_s));
    edits
}
