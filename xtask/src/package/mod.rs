//! `cargo xtask package`: one archive that needs no Rust, Python or network.

mod licences;
mod mask;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;
use xshell::cmd;

use crate::project::Project;
use crate::setup::PYTHON;
use crate::wine::Wine;

/// Returns the archive's path. An archive for Windows that is made on Linux needs `wine`.
pub fn run(project: &Project, wine: Option<&Wine>) -> Result<PathBuf> {
    project.bundle()?;
    let (shell, root) = (&project.shell, project.shell.current_dir());
    let (os, arch) = if project.is_cross { ("windows", "x86_64") } else { (OS, ARCH) };
    let name = format!("songscore-{}-{os}-{arch}", env!("CARGO_PKG_VERSION"));
    let output = shell.create_dir(project.target.join("package"))?;
    let scratch = tempfile::tempdir_in(&output)?;
    let folder = shell.create_dir(scratch.path().join(&name))?;

    let bundles = shell.read_dir(project.products().join("bundled"))?;
    let folders = mask::build_folders(project)?;
    for program in bundles.into_iter().chain([project.built("songscore")]) {
        let copy = folder.join(program.file_name().expect("it was found by name"));
        copy_all(&program, &copy)?;
        mask::hide(&folders, &copy)?;
        if cfg!(target_os = "macos") {
            // Masking voids the linker's signature, without which nothing runs on Arm.
            cmd!(shell, "codesign --force --sign - {copy}").run()?;
        }
    }
    let (script, ending) = match os {
        "windows" => ("cmd", "cmd"),
        // Finder opens a `.command` in Terminal.
        "macos" => ("sh", "command"),
        _ => ("sh", "sh"),
    };
    for action in
        ["install", "uninstall"].into_iter().chain((os == "windows").then_some("install-user"))
    {
        let source = format!("xtask/archive/{action}.{script}");
        shell.copy_file(source, folder.join(action).with_extension(ending))?;
    }
    shell.copy_file("xtask/archive/README.txt", &folder)?;
    copy_all(&root.join("docs"), &folder.join("docs"))?;
    licences::write(project, wine, &folder.join("licences"))?;

    let file = format!("{name}.{}", if os == "linux" { "tar.gz" } else { "zip" });
    let inside = shell.push_dir(scratch.path());
    match os {
        "linux" => cmd!(shell, "tar --create --gzip --owner=0 --group=0 --numeric-owner --file"),
        // The tar of macOS also writes ZIP, which is what its users expect.
        "macos" => cmd!(shell, "tar --create --auto-compress --file"),
        _ => cmd!(shell, "{PYTHON} -m zipfile --create"),
    }
    .args([&file, &name])
    .run()?;
    drop(inside);
    fs::rename(scratch.path().join(&file), output.join(&file))?;
    Ok(output.join(file))
}

/// Copies a file, or a folder with all that is in it.
fn copy_all(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), copy.components().as_path())?;
        }
    }
    Ok(())
}
