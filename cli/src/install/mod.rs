//! `songscore install` and `uninstall`, which the archive's scripts and `cargo xtask` both call.

#[cfg(windows)]
pub mod administrator;
pub mod locations;
mod staged;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use crate::completions;
use crate::install::locations::{FORMATS, Format};
use crate::install::staged::Staged;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that has Songscore.vst3 and Songscore.clap [default: this program's]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// On Windows, put the VST3 in your own folder, which needs no administrator. Some hosts do not look there
    #[arg(long)]
    user: bool,
}

/// Everything is copied before anything is replaced, so a full disk leaves the old version whole.
pub fn install(Arguments { from, user }: &Arguments, grammar: &clap::Command) -> Result<()> {
    let program = env::current_exe()?;
    let from = from.as_deref().or(program.parent()).context("This program is in no folder")?;
    let (mut copies, mut for_all_users) = (Vec::new(), Vec::new());
    for format in FORMATS {
        let bundle = from.join(format.bundle);
        ensure!(
            bundle.exists(),
            "There is no {} in {}. Unpack the whole archive and install from there.",
            format.bundle,
            from.display()
        );
        match format.common().filter(|_| !user) {
            Some(place) => for_all_users.push((bundle, place, format.for_user()?)),
            None => copies.push((bundle, format.for_user()?)),
        }
    }
    let command = locations::command()?;
    copies.push((program.clone(), command.clone()));

    let mut ready = Vec::new();
    for (source, place) in copies {
        ready.push(Staged::new(place, |new| staged::copy(&source, new))?);
    }
    for (shell, place) in locations::completions() {
        ready.push(Staged::new(place, |new| fs::write(new, completions::script(shell, grammar)))?);
    }
    // This comes first, as it may be refused.
    for (bundle, place, _) in &for_all_users {
        change_for_all_users(place, Some(bundle)).map_err(|cause| {
            anyhow!(
                "{cause:#}\nTo install with no administrator, open install-user.cmd or add --user."
            )
        })?;
        println!("Installed {}", place.display());
    }
    for staged in ready {
        println!("Installed {}", staged.commit()?.display());
    }
    for (.., own) in for_all_users.iter().filter(|(.., own)| own.exists()) {
        staged::retire(own)?;
        println!("Removed {}", own.display());
    }
    println!(
        "\nRestart your DAW, or rescan its plugins, and put Songscore last on the master bus."
    );
    let of_plugins = FORMATS.into_iter().filter_map(scan_advice);
    of_plugins.chain(path_advice(&command)).for_each(|advice| println!("{advice}"));
    Ok(())
}

/// Leaves reports and packs, which are the user's.
pub fn uninstall() -> Result<()> {
    let mut places = FORMATS.iter().map(|format| format.for_user()).collect::<Result<Vec<_>>>()?;
    places.extend(locations::completions().into_iter().map(|(_, place)| place));
    places.extend(songscore_engine::runtime::unpacked());
    places.push(locations::command()?);
    let mut is_clean = true;
    for place in FORMATS.into_iter().filter_map(Format::common).filter(|place| place.exists()) {
        change_for_all_users(&place, None)?;
        println!("Removed {}", place.display());
        is_clean = false;
    }
    for place in places {
        if staged::remove(&place)? {
            println!("Removed {}", place.display());
            is_clean = false;
        }
    }
    if is_clean {
        println!("Songscore is not installed for this user.");
    }
    Ok(())
}

/// Puts a copy of `new` in `place`, or without one empties it. Windows asks for the right if need be.
fn change_for_all_users(place: &Path, new: Option<&Path>) -> Result<()> {
    let outcome = staged::change(place, new);
    #[cfg(windows)]
    let outcome = outcome.or_else(|cause| administrator::try_again(place, new, cause));
    outcome
}

/// What to do if the plugin is only where a host may not look, or is in more than one place.
pub fn scan_advice(format: Format) -> Option<String> {
    let own = format.for_user().ok()?;
    let folder = own.parent()?.display();
    match (own.exists(), format.for_all_users().iter().filter(|place| place.exists()).count()) {
        (true, 0) if !format.is_found_for_user => Some(format!(
            "Some hosts do not look in {folder}. Add it to their plugin paths, or install again without --user."
        )),
        (true, 1..) | (_, 2..) => Some(format!(
            "The {} is in more than one place, and a host may load any. Keep one.",
            format.name
        )),
        _ => None,
    }
}

/// What to do if typing `songscore` would not run `command`.
pub fn path_advice(command: &Path) -> Option<String> {
    let folder = command.parent()?.display();
    match locations::command_on_path() {
        Some(found) if found.canonicalize().ok() == command.canonicalize().ok() => None,
        Some(found) => Some(format!("Typing songscore runs another copy, {}.", found.display())),
        None => Some(format!("To run songscore by its name, add {folder} to PATH.")),
    }
}
