//! Installs what a command needs and the machine lacks.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

/// Debian's names for a real DAW, an independent decoder and meter, and a GPU in software.
pub const TO_TEST: &[&str] = &["ardour", "ffmpeg", "chromium-common", "libvulkan1"];
/// A linker for Windows, and Wine with a screen.
pub const FOR_WINDOWS: &[&str] = &["gcc-mingw-w64-x86-64-win32", "wine", "wine64", "xvfb"];
/// The decoder and meter, and OpenGL in software for the editor.
pub const TO_TEST_WINDOWS: &[&str] = &["ffmpeg", "libgl1", "libgl1-mesa-dri"];
pub const TO_TRAIN: &[&str] = &["ffmpeg", "git"];

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The engine's build script fetches ONNX Runtime with pip.
pub fn pip(shell: &Shell) -> Result<()> {
    let probe = cmd!(shell, "{PYTHON} -c 'import pip, ensurepip'").quiet().ignore_stderr();
    probe.run().or_else(|_| system_packages(shell, &["python3-pip", "python3-venv"]))
}

/// Installs with apt. A system without it is left alone: `docs/development.md` lists the needs.
pub fn system_packages(shell: &Shell, packages: &[&str]) -> Result<()> {
    if !Path::new("/etc/debian_version").exists() {
        return Ok(());
    }
    let is_installed = |package: &str| {
        let format = "--showformat=${db:Status-Status}";
        let status = cmd!(shell, "dpkg-query --show {format} {package}").ignore_stderr().read();
        status.is_ok_and(|status| status.starts_with("installed"))
    };
    let missing: Vec<_> = packages.iter().filter(|package| !is_installed(package)).collect();
    if !missing.is_empty() {
        let sudo = (cmd!(shell, "id -u").read()? != "0").then_some("sudo");
        cmd!(shell, "env {sudo...} apt-get update --quiet").run()?;
        let install = ["apt-get", "install", "--yes", "--quiet", "--no-install-recommends"];
        cmd!(shell, "env {sudo...} DEBIAN_FRONTEND=noninteractive {install...} {missing...}")
            .run()?;
    }
    Ok(())
}

/// Returns the Python of a virtual environment that has what `wanted` asks of `pip install`.
pub fn python(shell: &Shell, folder: &Path, wanted: &[&str]) -> Result<PathBuf> {
    pip(shell)?;
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        cmd!(shell, "{PYTHON} -m venv {folder}").run()?;
    }
    // uv unpacks PyTorch's gigabytes several times faster than pip does.
    cmd!(shell, "{python} -m pip install --quiet uv").run()?;
    cmd!(shell, "{python} -m uv pip install --quiet --system-certs --project=models {wanted...}")
        .run()?;
    Ok(python)
}

/// Returns cargo-about, which lists the crates' licences. It is built once, under `target`.
pub fn cargo_about(shell: &Shell, target: &Path) -> Result<PathBuf> {
    let tools = target.join("tools");
    // Only its text matching is worth the time that optimising takes.
    let profile =
        ["--config=profile.dev.debug=false", "--config=profile.dev.package.spdx.opt-level=3"];
    let options = ["--quiet", "--locked", "--debug", "--features=cli"];
    cmd!(shell, "cargo install cargo-about@0.9.3 {options...} {profile...} --root {tools}")
        .env_remove("CARGO_TARGET_DIR")
        .run()?;
    Ok(tools.join("bin").join("cargo-about"))
}
