//! From a file's path to its report.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;

use crate::analysis::analyzer::Analyzer;
use crate::analysis::channels::OwnChannels;
use crate::analysis::take::Take;
use crate::decode::Decoder;
use crate::decode::paths::path_text;
use crate::error::{Error, Result, guarded};
use crate::inference::pack::Pack;
use crate::results::form::edges::Edges;
use crate::results::report::Report;
use crate::results::song::Song;
use crate::signal::frame::{Frame, valid};
use crate::signal::resample::Resampler;

/// All of any file.
pub(crate) const WHOLE: Range<f64> = 0.0..f64::INFINITY;

/// Scores the file at `path`, with its vocal bus in `vocals` if there is one. Any failure is in the
/// report. `follow` is shown the file as it is read. It can stop the work, and otherwise says how
/// many threads this file may have for now.
pub fn score_file(
    pack: &Arc<Pack>,
    path: &Path,
    vocals: Option<&Path>,
    follow: impl FnMut(&Decoder) -> ControlFlow<(), usize>,
) -> Report {
    let report = guarded(|| Ok(score_spans(pack, path, vocals, &[WHOLE], follow)?.remove(0).0))
        .unwrap_or_else(|cause: Error| Report::failed(Some(pack.model()), &cause));
    Report { file: Some(path_text(path)), ..report }
}

/// Scores each of `spans` of the file at `path`, as if all the rest were silent. The first report
/// has what only the file can tell.
pub(crate) fn score_spans(
    pack: &Arc<Pack>,
    path: &Path,
    vocals: Option<&Path>,
    spans: &[Range<f64>],
    mut follow: impl FnMut(&Decoder) -> ControlFlow<(), usize>,
) -> Result<Vec<(Report, Song)>> {
    let of_vocals = |cause| Error::Vocals(Box::new(cause));
    let mut file = Decoder::open(path)?;
    let (rate, mut position, threads) = (file.rate(), 0, Cell::new(1));
    let analyzers = spans.iter().map(|_| Analyzer::new(pack.clone(), rate, vocals.is_some()));
    let mut analyzers = analyzers.collect::<Result<Vec<_>>>()?;
    let mut bus = vocals.map(|path| VocalFile::open(path, rate)).transpose().map_err(of_vocals)?;
    let push = |frames: &[Frame]| {
        let under =
            bus.as_mut().map(|bus| bus.read(frames.len())).transpose().map_err(of_vocals)?;
        for (analyzer, span) in analyzers.iter_mut().zip(spans) {
            let [before, inside, after] = split(frames, position, span, rate);
            analyzer.hurry(threads.get());
            analyzer.push_silence(before.len() as u64);
            if !inside.is_empty() {
                analyzer.push(
                    inside,
                    split(under.as_deref().unwrap_or(&[]), position, span, rate)[1],
                )?;
            }
            analyzer.push_silence(after.len() as u64);
        }
        position += frames.len() as u64;
        Ok(())
    };
    let channels = read(&mut file, push, |file| follow(file).map_continue(|it| threads.set(it)))?;
    let finish = |mut it: Analyzer| Ok((finish(&mut it, &file)?, it.into_song()));
    let mut heard = analyzers.into_iter().map(finish).collect::<Result<Vec<_>>>()?;
    if let Some((report, song)) = heard.first_mut() {
        describe(&file, channels, song, report);
        if let Some(loss) = bus.map(VocalFile::loss).transpose().map_err(of_vocals)?.flatten() {
            report.incomplete = true;
            report.warnings.push(format!("The vocals are incomplete. {loss}"));
        }
    }
    Ok(heard)
}

/// Those of `frames` that are before `span`, in it and after it. The first is at `position`.
pub(crate) fn split<'a>(
    frames: &'a [Frame],
    position: u64,
    span: &Range<f64>,
    rate: u32,
) -> [&'a [Frame]; 3] {
    let at = |seconds: f64| ((seconds * f64::from(rate)).round() - position as f64) as usize;
    let (rest, after) = frames.split_at(at(span.end).min(frames.len()));
    let (before, inside) = rest.split_at(at(span.start).min(rest.len()));
    [before, inside, after]
}

/// The meters and the measured findings of the file at `path`, with no pack. Otherwise it is as
/// [`score_file`] is, on one thread.
pub fn check_file(path: &Path, follow: impl FnMut(&Decoder) -> ControlFlow<()>) -> Report {
    let check = || {
        let mut file = Decoder::open(path)?;
        let mut take = Take::new(file.rate())?;
        let channels = read(&mut file, |frames| take.push(frames, &[], |_, _, _| Ok(())), follow)?;
        take.end();
        let mut report = take.report(Song::check);
        describe(&file, channels, &take.song, &mut report);
        Ok(report)
    };
    let report = guarded(check).unwrap_or_else(|cause: Error| Report::failed(None, &cause));
    Report { file: Some(path_text(path)), ..report }
}

fn read(
    file: &mut Decoder,
    push: impl FnMut(&[Frame]) -> Result<()>,
    mut follow: impl FnMut(&Decoder) -> ControlFlow<()>,
) -> Result<OwnChannels> {
    let (mut channels, mut heard) = (OwnChannels::default(), Ok(()));
    let read = file.read_all(push, |file| {
        heard = channels.hear(file);
        if heard.is_ok() { follow(file) } else { ControlFlow::Break(()) }
    });
    heard.and(read).map(|()| channels)
}

/// Adds what only the file can tell.
fn describe(file: &Decoder, channels: OwnChannels, song: &Song, report: &mut Report) {
    report.incomplete = file.is_incomplete();
    report.warnings.extend(file.warnings());
    channels.describe(file, song, report);
}

/// The report on all of `file`, with the sections of its cue markers if any divides it.
fn finish(analyzer: &mut Analyzer, file: &Decoder) -> Result<Report> {
    let marked = Edges::of_markers(&file.markers(), file.read_s());
    let mut report = analyzer.finish_between(marked.clone().unwrap_or_default())?;
    report.warnings.extend(marked.err().map(String::from));
    Ok(report)
}

/// A vocal file at the mix's rate.
struct VocalFile {
    file: Decoder,
    has_ended: bool,
    resampler: Resampler,
    ready: Vec<Frame>,
}

impl VocalFile {
    fn open(path: &Path, rate: u32) -> Result<Self> {
        let file = Decoder::open(path)?;
        let resampler = Resampler::new(file.rate(), rate)?;
        Ok(Self { file, has_ended: false, resampler, ready: Vec::new() })
    }

    /// Fewer frames than asked for once the file has ended.
    fn read(&mut self, frames: usize) -> Result<Vec<Frame>> {
        while !self.has_ended && self.ready.len() < frames {
            if let Some(block) = self.file.next_block()? {
                let block: Vec<_> = block.iter().copied().map(valid).collect();
                self.resampler.push(&block, &mut self.ready);
            } else {
                self.resampler.finish(&mut self.ready);
                self.has_ended = true;
            }
        }
        Ok(self.ready.drain(..frames.min(self.ready.len())).collect())
    }

    /// Only its end shows that.
    fn loss(mut self) -> Result<Option<String>> {
        while !self.has_ended && self.file.next_block()?.is_some() {}
        Ok(self.file.loss())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Limit;

    /// A second of silence in 16-bit mono, under a header that has this format tag and rate.
    fn wave(tag: u16, rate: u32) -> tempfile::NamedTempFile {
        let size = 2 * rate;
        let [kind, frame] = [[tag, 1], [2, 16]].map(|pair| pair.map(u16::to_le_bytes).concat());
        let format = [&kind[..], &rate.to_le_bytes(), &size.to_le_bytes(), &frame].concat();
        let head =
            [&b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0"[..], &format, b"data", &size.to_le_bytes()];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, [head.concat(), vec![0; size as usize]].concat()).unwrap();
        file
    }

    #[test]
    fn malformed_unsupported_and_excessive_files_are_different_errors() {
        let error = |file: tempfile::NamedTempFile| Decoder::open(file.path()).err().unwrap();
        let cut = wave(1, 48_000);
        cut.as_file().set_len(30).unwrap();
        assert!(matches!(error(cut), Error::Malformed(_)));
        assert!(matches!(error(wave(0x1234, 48_000)), Error::Unsupported(_)));
        assert!(matches!(error(wave(1, 4_000)), Error::Limit(Limit::SampleRate(4_000))));
    }

    #[test]
    fn a_panic_of_our_own_is_not_blamed_on_the_file() {
        let (pack, file) = (Pack::load(&Default::default()).unwrap(), wave(1, 48_000));
        let report = score_file(&pack, file.path(), None, |_| panic!("a slip"));
        assert_eq!(report.error, Some(Error::Panic("a slip".into()).to_string()));
    }
}
