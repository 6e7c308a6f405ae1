//! `songscore doctor`. Each check stands alone, so one that fails hides no other.

use std::f32::consts::TAU;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, iter, thread};

use anyhow::{Result, anyhow, bail, ensure};
use songscore_engine::{Analyzer, Device, Error, Pack, Setup, Status, printable, runtime};
use walkdir::WalkDir;

use crate::install::locations::{FORMATS, Format};
use crate::install::{path_advice, scan_advice};

/// What a check found. A check that finds something broken returns an error.
enum Health {
    Ready(Vec<String>),
    /// Songscore works without it.
    Absent(String),
    /// It needs the runtime, which is broken.
    Unchecked,
}

pub fn run(setup: &Setup) -> Result<ExitCode> {
    let mut out = io::stdout();
    let (version, os, arch) = (env!("CARGO_PKG_VERSION"), env::consts::OS, env::consts::ARCH);
    writeln!(out, "Songscore {version} for {os} on {arch}\n")?;

    let mut broken = Vec::new();
    let mut show = |name: &'static str, state: Result<Health>| -> io::Result<()> {
        let (word, lines) = match state {
            Ok(Health::Ready(lines)) => ("ok", lines),
            Ok(Health::Absent(why)) => ("none", vec![why]),
            Ok(Health::Unchecked) => ("-", vec!["Not checked, as it needs the runtime.".into()]),
            Err(error) => {
                broken.push(name);
                ("BROKEN", format!("{error:#}").lines().map(String::from).collect())
            }
        };
        let heads = iter::once((name, word)).chain(iter::repeat(("", "")));
        iter::zip(heads, lines).try_for_each(|((name, word), line)| {
            writeln!(out, "{name:8} {word:7} {}", printable(&line))
        })
    };
    show("Runtime", onnx_runtime())?;
    show("CPU", cpu())?;
    show("GPU", gpu(setup.device))?;
    show("Pack", pack(setup))?;
    for format in FORMATS {
        show(format.name, plugin(format))?;
    }
    show("Command", command())?;

    if broken.is_empty() {
        writeln!(out, "\nNothing is broken.")?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "\nBroken: {}.", broken.join(", "))?;
    Ok(ExitCode::FAILURE)
}

fn onnx_runtime() -> Result<Health> {
    let advice = match env::var_os("SONGSCORE_RUNTIME") {
        Some(_) => "Unset SONGSCORE_RUNTIME to use the one that is inside the program.",
        None => {
            "It needs the system's C++ library, and a writable cache folder that allows programs."
        }
    };
    let found = runtime::describe().map_err(|error| anyhow!("{error}\n{advice}"))?;
    Ok(Health::Ready(vec![
        format!("ONNX Runtime {}", found.version),
        found.library.display().to_string(),
    ]))
}

fn cpu() -> Result<Health> {
    let cores = thread::available_parallelism()?.get();
    Ok(Health::Ready(vec![format!("{cores} core{}", if cores == 1 { "" } else { "s" })]))
}

/// Having none is a fault only where one was asked for.
fn gpu(device: Device) -> Result<Health> {
    Ok(match runtime::gpu() {
        Ok(name) => Health::Ready(vec![name]),
        Err(Error::Runtime(_)) => Health::Unchecked,
        Err(why) if device == Device::Gpu => bail!(why),
        Err(why) => Health::Absent(why.to_string()),
    })
}

/// A pack can load and yet not run, so it is given something to score.
fn pack(setup: &Setup) -> Result<Health> {
    const RATE: u32 = 48_000;
    let pack = match Pack::load(setup) {
        Err(Error::Runtime(_)) => return Ok(Health::Unchecked),
        Err(Error::Gpu(_)) if runtime::gpu().is_err() => {
            Pack::load(&Setup { device: Device::Cpu, ..setup.clone() })?
        }
        loaded => loaded?,
    };
    let tone =
        (0..4 * RATE).map(|frame| [0.1 * (TAU * 220.0 * frame as f32 / RATE as f32).sin(); 2]);
    let mut analyzer = Analyzer::new(pack.clone(), RATE, false)?;
    analyzer.push(&tone.collect::<Vec<_>>(), &[])?;
    ensure!(analyzer.finish()?.status == Status::Scored, "It gives a test tone no score.");

    let model = pack.model();
    let mut lines = vec![
        format!("{} ({}) scored a test tone. Device: {}", model.name, model.id, model.device),
        setup.pack.as_ref().map_or("Inside the program".into(), |pack| pack.display().to_string()),
    ];
    lines.extend(setup.separator.as_ref().map(|file| format!("Separator: {}", file.display())));
    lines.extend(pack.separator_note().map(String::from));
    lines.extend(pack.device_note());
    lines.push(format!("Licence: {}", pack.manifest().licence));
    Ok(Health::Ready(lines))
}

fn plugin(format: Format) -> Result<Health> {
    let own = format.for_user()?;
    let places = iter::once(own.clone()).chain(format.for_all_users());
    let found: Vec<PathBuf> = places.filter(|place| place.symlink_metadata().is_ok()).collect();
    if found.is_empty() {
        let place = format.common().unwrap_or(own);
        return Ok(Health::Absent(format!("Not installed. Its place is {}", place.display())));
    }
    let mut lines = Vec::new();
    for bundle in &found {
        ensure!(has_library(bundle), "{} has no plugin in it. Install it again.", bundle.display());
        lines.push(bundle.display().to_string());
    }
    lines.extend(scan_advice(format));
    Ok(Health::Ready(lines))
}

/// A bundle is its library, or a folder with the library inside under the same name.
fn has_library(bundle: &Path) -> bool {
    WalkDir::new(bundle).into_iter().flatten().any(|entry| {
        entry.path().file_stem() == bundle.file_stem()
            && entry.path().metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    })
}

fn command() -> Result<Health> {
    let program = env::current_exe()?;
    let path = program.display().to_string();
    Ok(Health::Ready(iter::once(path).chain(path_advice(&program)).collect()))
}
