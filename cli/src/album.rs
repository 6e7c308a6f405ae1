//! `songscore album`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use serde::Serialize;
use songscore_engine::{Album, Pack, album_page, printable, write_new};

use crate::{console, cover, songs};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The record's songs, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Write the record's web page into this folder
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    #[command(flatten)]
    cover: cover::Arguments,
}

#[derive(Serialize)]
struct Json<'a> {
    schema: u32,
    #[serde(flatten)]
    album: &'a Album,
}

pub fn run(pack: &Arc<Pack>, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let album = Album::new(songs::score_all(pack, arguments.paths.iter().cloned()));
    let text = match arguments.json {
        true => {
            let json = Json { schema: album.songs[0].schema, album: &album };
            console::json(serde_json::to_string(&json)?) + "\n"
        }
        false => album.to_string(),
    };
    write!(io::stdout(), "{text}")?;
    if let Some(folder) = &arguments.html {
        let name = match &arguments.paths[..] {
            [folder] if folder.is_dir() => songs::name(folder),
            _ => "Album".into(),
        };
        let page = album_page(&album, &arguments.cover.of(&name));
        let path = write_new(folder, &name, &[("html", page)])
            .context("The album's page could not be written")?;
        eprintln!("Wrote {}", printable(&path.to_string_lossy()));
    }
    let errors = album.songs.iter().filter_map(|song| song.file.as_ref().zip(song.error.as_ref()));
    let errors =
        errors.inspect(|(file, cause)| eprintln!("songscore: {}: {cause}", printable(file)));
    Ok(if errors.count() > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
