//! `cargo xtask bench`: Songscore and its peer on the same audio, as one Markdown table.

mod gpu;
mod rows;
mod run;
mod several;

use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::thread;

use anyhow::{Result, ensure};
use lexopt::prelude::{Long, Value, ValueExt};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use xshell::cmd;

use crate::bench::rows::{Bench, row};
use crate::project::Project;
use crate::setup;

/// A name for `--only`, and what prints its rows.
type Part = (&'static str, fn(&Bench) -> Result<()>);

const PARTS: [Part; 11] = [
    ("cpu", |bench| bench.cpu()),
    ("start", |bench| bench.start()),
    ("memory", |bench| bench.memory()),
    ("formats", |bench| bench.formats()),
    ("check", |bench| bench.check()),
    ("several", |bench| bench.several()),
    ("folder", |bench| bench.folder()),
    ("separate", |bench| bench.separate()),
    ("tag", |bench| bench.tag()),
    ("gpu", |bench| bench.gpu()),
    ("plugin", |bench| bench.plugin()),
];

pub struct Options {
    file: Option<PathBuf>,
    pack: Option<PathBuf>,
    parts: Vec<Part>,
}

impl Options {
    pub fn parse(arguments: &[OsString]) -> Result<Self, lexopt::Error> {
        let existing = |name: OsString| match path::absolute(&name) {
            Ok(path) if path.exists() => Ok(path),
            _ => Err(format!("{} does not exist", name.display())),
        };
        let part = |name: &str| {
            let names = PARTS.map(|part| part.0).join(", ");
            (PARTS.into_iter().find(|part| part.0 == name))
                .ok_or(format!("there is no part {name:?}: choose from {names}"))
        };
        let mut options = Self { file: None, pack: None, parts: PARTS.into() };
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Long("pack") => options.pack = Some(existing(parser.value()?)?),
                Long("only") => {
                    let names = parser.value()?.string()?;
                    options.parts = names.split(',').map(part).collect::<Result<_, _>>()?;
                }
                Value(file) if options.file.is_none() => options.file = Some(existing(file)?),
                other => return Err(other.unexpected()),
            }
        }
        Ok(options)
    }
}

/// Only the hardware and the table go to standard output. A part that fails stops no other.
pub fn run(project: &Project, Options { file, pack, parts }: Options) -> Result<()> {
    let shell = &project.shell;
    let python = project.python(&["--requirements=models/pyproject.toml", "--extra=peer"])?;
    setup::system_packages(shell, &["ffmpeg"])?;
    project.bundle()?;
    project.find_test_song();
    if let Some(pack) = pack {
        shell.set_var("SONGSCORE_PACK", pack);
    }
    let scratch = tempfile::Builder::new().prefix("bench-").tempdir_in(&project.target)?;
    let (writer, folder) = (project.built("bench-audio"), scratch.path());
    let audio = cmd!(shell, "{writer} {folder} {file...}").read()?;

    let pack = shell.var("SONGSCORE_PACK").unwrap_or("built in".into());
    println!("- Hardware: {}", hardware()?);
    println!("- Audio: {audio}. A song is 4 minutes long");
    println!("- Pack: {pack}");
    println!("- Peer: Audiobox-Aesthetics in PyTorch, on one thread, in float32\n");
    row("what", "reference", "measured", "target");
    println!("|---|---|---|---|");

    let bench = Bench { project, python, folder };
    let mut failed = Vec::new();
    for (name, measure) in parts {
        if let Err(error) = measure(&bench) {
            row(name, "", &format!("failed: {error:#}"), "");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these parts failed: {}", failed.join(", "));
    Ok(())
}

fn hardware() -> Result<String> {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted)?;
    Ok(format!(
        "{}, {} cores, {:.0} GB, {}",
        system.cpus().first().map_or("an unknown CPU", |cpu| cpu.brand().trim()),
        thread::available_parallelism()?,
        system.total_memory() as f64 / 1e9,
        System::long_os_version().unwrap_or_default(),
    ))
}
