//! Gathers the terms of all that is inside the binaries.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::project::{Project, WINDOWS};
use crate::setup;
use crate::wine::Wine;

/// Each file in the repository, and its name in the archive.
const OURS: [(&str, &str); 5] = [
    ("LICENSE-APACHE", "songscore/LICENSE-APACHE.txt"),
    ("LICENSE-MIT", "songscore/LICENSE-MIT.txt"),
    ("models/builtin/README.md", "model/model-card.md"),
    ("models/builtin/LICENSE-musicnn", "model/musicnn.txt"),
    ("plugin/fonts/LICENSE", "fonts/Inter.txt"),
];

/// Its start-up code is in what is built for Windows on Linux.
const MINGW: &str = "/usr/share/doc/mingw-w64-common/copyright";

pub fn write(project: &Project, wine: Option<&Wine>, folder: &Path) -> Result<()> {
    let shell = &project.shell;
    for (file, name) in OURS {
        shell.write_file(folder.join(name), shell.read_binary_file(file)?)?;
    }
    let (songscore, runtime) = (project.built("songscore"), folder.join("onnxruntime"));
    let system = if let Some(wine) = wine {
        wine.around(cmd!(shell, "wine {songscore} notices {runtime}")).run()?;
        shell
            .copy_file(MINGW, shell.create_dir(folder.join("mingw-w64"))?)
            .context("MinGW's terms are missing")?;
        WINDOWS.into()
    } else {
        cmd!(shell, "{songscore} notices {runtime}").run()?;
        cmd!(shell, "rustc --print host-tuple").read()?
    };
    // This also downloads what cargo-about reads, which then needs no network.
    let metadata = cmd!(shell, "cargo metadata --locked --format-version 1").read()?;
    egui_fonts(shell, &serde_json::from_str(&metadata)?, &folder.join("fonts"))?;

    let (about, rust) = (setup::cargo_about(shell, &project.target)?, folder.join("rust"));
    shell.create_dir(&rust)?;
    let config =
        ["--config", "xtask/archive/about.toml", "--target", &system, "--frozen", "--fail"];
    let (crates, template) = (rust.join("crates.txt"), "xtask/archive/about.hbs");
    cmd!(shell, "{about} generate {config...} --workspace --output-file {crates} {template}")
        .run()?;

    let sysroot = cmd!(shell, "rustc --print sysroot").read()?;
    let library = Path::new(&sysroot).join("share/doc/rust/COPYRIGHT-library.html");
    Ok(shell.copy_file(library, rust.join("standard-library.html"))?)
}

/// egui's fallback fonts have their own copyright lines, in files beside them.
fn egui_fonts(shell: &Shell, metadata: &Value, folder: &Path) -> Result<()> {
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "epaint_default_fonts")
        .and_then(|package| package["manifest_path"].as_str())
        .context("egui's fonts have moved")?;
    for file in shell.read_dir(Path::new(manifest).with_file_name("fonts"))? {
        if file.extension().is_some_and(|ending| ending == "txt") {
            shell.copy_file(file, folder)?;
        }
    }
    Ok(())
}
