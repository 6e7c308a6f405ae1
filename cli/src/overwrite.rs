//! No command writes over one of its inputs, or under a name that the system takes for another.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ArgMatches;
use same_file::Handle;
use songscore_engine::{Decoder, allowed_name, is_audio, printable};

/// Refuses an `--output` that is any other path of the call, a file of the pack, or standard input.
/// Songs that a folder or a list will name are not known yet, so it must not be audio either.
pub fn check_call(call: &ArgMatches) -> Result<()> {
    if let Some((_, command)) = call.subcommand() {
        return check_call(command);
    }
    let paths = |id: &str| call.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
    ["output", "html", "into"].into_iter().flat_map(paths).try_for_each(|path| check_name(path))?;
    let Some(output) = paths("output").find(|path| path.is_file()) else { return Ok(()) };
    let others = call.ids().filter(|id| *id != "output").flat_map(|id| paths(id.as_str()));
    let in_pack = paths("pack").flat_map(|pack| pack.read_dir().into_iter().flatten().flatten());
    let of_pack = in_pack
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == "onnx" || end == "toml"));
    others.cloned().chain(of_pack).try_for_each(|input| check(output, &input))?;

    let name = printable(&output.to_string_lossy());
    let is_the_list =
        Handle::stdin().is_ok_and(|list| Handle::from_path(output).ok() == Some(list));
    ensure!(!is_the_list, "{name} is an input, so it is not written over.");
    ensure!(
        !is_audio(output) && Decoder::open(output).is_err(),
        "{name} is audio, so it is not written over."
    );
    Ok(())
}

/// Windows would put `mix: final.csv` out of sight inside a file `mix`, and `aux.csv` nowhere.
fn check_name(output: &Path) -> Result<()> {
    let is_meant =
        ["NUL", "CON"].iter().any(|device| output.as_os_str().eq_ignore_ascii_case(device));
    let is_a_device = output.as_os_str().as_encoded_bytes().starts_with(br"\\.\");
    for part in output.components().filter(|_| !is_meant && !is_a_device) {
        let Component::Normal(name) = part else { continue };
        let name = name.to_string_lossy();
        let allowed = allowed_name(&name);
        ensure!(
            allowed == name,
            "Windows does not allow the name {}. Try {allowed}",
            printable(&name)
        );
    }
    Ok(())
}

/// Under any name or link. A pipe is never opened, as that would wait or end it.
pub fn check(output: &Path, input: &Path) -> Result<()> {
    let are_files = input.is_file() && output.is_file();
    ensure!(
        !(are_files && same_file::is_same_file(input, output).unwrap_or(false)),
        "{} is an input, so it is not written over.",
        printable(&output.to_string_lossy())
    );
    Ok(())
}
