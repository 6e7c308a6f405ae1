//! From a file's path to its report.

use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use crate::signal::resample::Resampler;
use crate::{Analyzer, Decoder, Error, Frame, Pack, Report, Result};

/// What counts as audio when a folder is listed. A file that is named itself is always tried.
const EXTENSIONS: &[&str] = &[
    "aac", "aif", "aifc", "aiff", "bwf", "caf", "flac", "m4a", "mka", "mp2", "mp3", "oga", "ogg",
    "opus", "rf64", "w64", "wav", "wave",
];

/// Whether the name is that of an audio file.
pub fn is_audio(path: &Path) -> bool {
    path.extension().is_some_and(|end| EXTENSIONS.iter().any(|e| end.eq_ignore_ascii_case(e)))
}

/// Scores the file at `path`, with its vocal bus in `vocals` if there is one. Any failure is in the
/// report. `follow` is shown the file as it is read, and can stop the work.
pub fn score_file(
    pack: &Arc<Pack>,
    path: &Path,
    vocals: Option<&Path>,
    follow: impl FnMut(&Decoder) -> ControlFlow<()>,
) -> Report {
    // A decoder that panics on one file must not end a batch of thousands, or a host.
    let report = panic::catch_unwind(AssertUnwindSafe(|| analyse(pack, path, vocals, follow)))
        .unwrap_or_else(|_| Err(Error::Undecodable("it made the decoder fail".into())))
        .unwrap_or_else(|cause| Report::failed(Some(pack.model()), &cause));
    Report { file: Some(path.to_string_lossy().into_owned()), ..report }
}

fn analyse(
    pack: &Arc<Pack>,
    path: &Path,
    vocals: Option<&Path>,
    mut follow: impl FnMut(&Decoder) -> ControlFlow<()>,
) -> Result<Report> {
    let of_vocals = |cause| Error::Vocals(Box::new(cause));
    let mut file = Decoder::open(path)?;
    let mut analyzer = Analyzer::new(pack.clone(), file.rate(), vocals.is_some())?;
    let mut bus = vocals.map(|path| Bus::open(path, file.rate())).transpose().map_err(of_vocals)?;
    while let Some(frames) = file.next_block()? {
        let under =
            bus.as_mut().map(|bus| bus.read(frames.len())).transpose().map_err(of_vocals)?;
        analyzer.push(frames, &under.unwrap_or_default())?;
        if follow(&file).is_break() {
            return Err(Error::Cancelled);
        }
    }
    let mut report = analyzer.finish()?;
    report.incomplete = file.is_incomplete();
    report.warnings.extend(file.warnings());
    Ok(report)
}

/// A vocal file at the mix's rate.
struct Bus {
    file: Option<Decoder>,
    resampler: Resampler,
    ready: Vec<Frame>,
}

impl Bus {
    fn open(path: &Path, rate: u32) -> Result<Self> {
        let file = Decoder::open(path)?;
        let resampler = Resampler::new(file.rate(), rate)?;
        Ok(Self { file: Some(file), resampler, ready: Vec::new() })
    }

    /// Fewer frames than asked for once the file has ended.
    fn read(&mut self, frames: usize) -> Result<Vec<Frame>> {
        while let Some(file) = self.file.as_mut().filter(|_| self.ready.len() < frames) {
            if let Some(block) = file.next_block()? {
                let block: Vec<_> = block.iter().copied().map(crate::signal::valid).collect();
                self.resampler.push(&block, &mut self.ready);
            } else {
                self.resampler.finish(&mut self.ready);
                self.file = None;
            }
        }
        Ok(self.ready.drain(..frames.min(self.ready.len())).collect())
    }
}
