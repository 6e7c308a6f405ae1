//! Rust's standard library for another system, and the linter with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::project::Project;

pub const MACOS: &str = "aarch64-apple-darwin";

/// Runs clippy on all the code as `system` sees it. That needs no linker.
pub fn lint(project: &Project, system: &str) -> Result<()> {
    add_library(project, system)?;
    project.lint(&["--target", system])
}

/// Takes rustup's, or else builds one from its source and tells later commands.
pub fn add_library(project: &Project, system: &str) -> Result<()> {
    let shell = &project.shell;
    let installed = cmd!(shell, "rustc --print target-libdir --target {system}").read()?;
    if Path::new(&installed).exists() {
        return Ok(());
    }
    let version = cmd!(shell, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("rustc has no version")?;
    let root = folder(project).join(version);
    let library = root.join("lib/rustlib").join(system).join("lib");
    if !library.exists() {
        if cmd!(shell, "rustup target add {system}").run().is_ok() {
            return Ok(());
        }
        build_library(project, system, &source(project, version)?, &library)?;
    }
    let name = system.replace('-', "_").to_uppercase();
    shell
        .set_var(format!("CARGO_TARGET_{name}_RUSTFLAGS"), format!("--sysroot={}", root.display()));
    Ok(())
}

/// Where a library that is built here lies, with its source.
pub fn folder(project: &Project) -> PathBuf {
    project.target.join("rust-library")
}

fn source(project: &Project, version: &str) -> Result<PathBuf> {
    let prefix = folder(project).join(version).join("source");
    let source = prefix.join("lib/rustlib/src/rust/library");
    if !source.exists() {
        let options =
            ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel=conda-forge"];
        cmd!(project.shell, "micromamba create {options...} --prefix {prefix} rust-src={version}")
            .run()
            .context(
                "Rust's library for that system is missing. Either rustup must be able to add the \
                 target, or micromamba must be installed, to get its source from conda-forge",
            )?;
    }
    Ok(source)
}

/// Cargo builds the library only on the way to a crate, and only with its unstable options.
fn build_library(project: &Project, system: &str, source: &Path, library: &Path) -> Result<()> {
    let (shell, empty) = (&project.shell, tempfile::tempdir_in(folder(project))?);
    let _inside = shell.push_dir(&empty);
    shell.write_file("Cargo.toml", "[package]\nname = 'empty'\nedition = '2024'\n[workspace]\n")?;
    shell.write_file("src/lib.rs", "")?;
    cmd!(shell, "cargo build --release --target {system} -Zbuild-std=std,panic_unwind,test")
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", source)
        .env("CARGO_TARGET_DIR", empty.path())
        .run()?;
    shell.create_dir(library.parent().expect("it is in a folder"))?;
    Ok(std::fs::rename(empty.path().join(system).join("release/deps"), library)?)
}
