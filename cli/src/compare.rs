//! `songscore compare`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::anyhow;
use serde::Serialize;
use songscore_engine::{Comparison, ComparisonTable, Pack, Report, Versions, path_text, printable};

use crate::console;
use crate::progress::{self, FileProgress};

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier version, or a reference
    a: PathBuf,
    /// The later version
    b: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    schema: u32,
    a: &'a Report,
    b: &'a Report,
    change: &'a Comparison,
}

/// Lines up and scores the earlier version and the later.
pub fn versions(pack: &Arc<Pack>, paths: [&Path; 2]) -> anyhow::Result<Versions> {
    let bar = progress::bar(2);
    let shares = paths.map(|path| Mutex::new(FileProgress::new(&bar).named(path)));
    let versions = Versions::of_files(pack, paths, |side, file| {
        shares[side].lock().iter_mut().for_each(|share| share.follow(file));
    });
    versions.map_err(|(side, cause)| anyhow!("{}: {cause}", printable(&path_text(paths[side]))))
}

pub fn run(pack: &Arc<Pack>, arguments: &Arguments) -> anyhow::Result<()> {
    let versions = versions(pack, [&arguments.a, &arguments.b])?;
    let (change, Versions { a, b, .. }) = (versions.comparison(), versions);
    let text = if arguments.json {
        console::json(serde_json::to_string(&Json {
            schema: a.schema,
            a: &a,
            b: &b,
            change: &change,
        })?)
    } else {
        ComparisonTable { a: &a, b: &b, change: &change }.to_string()
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
