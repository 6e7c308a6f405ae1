//! The repository, and what every command needs of it.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::setup;

pub const WINDOWS: &str = "x86_64-pc-windows-gnu";

pub struct Project {
    /// In the repository's root.
    pub shell: Shell,
    pub target: PathBuf,
    /// Whether this builds on Linux for [`WINDOWS`].
    pub is_cross: bool,
}

impl Project {
    pub fn build(&self) -> Result<()> {
        setup::pip(&self.shell)?;
        let system = self.system();
        Ok(cmd!(self.shell, "cargo build --release --locked {system...}").run()?)
    }

    pub fn bundle(&self) -> Result<()> {
        self.build()?;
        if self.is_cross {
            // The bundler would put these over Linux's.
            let library = self
                .shell
                .read_binary_file(self.products().join("release/songscore_plugin.dll"))?;
            for file in ["Songscore.clap", "Songscore.vst3/Contents/x86_64-win/Songscore.vst3"] {
                self.shell.write_file(self.products().join("bundled").join(file), &library)?;
            }
            return Ok(());
        }
        // The bundler reads `bundler.toml` from the working directory.
        let here = env::current_dir()?;
        env::set_current_dir(self.shell.current_dir())?;
        nice_plug_xtask::bundle(&self.target, "songscore-plugin", &["--release".into()], false)?;
        Ok(env::set_current_dir(here)?)
    }

    /// Runs clippy on all the code, with these options too.
    pub fn lint(&self, options: &[&str]) -> Result<()> {
        setup::pip(&self.shell)?;
        let all = ["--release", "--locked", "--workspace", "--all-targets"];
        Ok(cmd!(self.shell, "cargo clippy {all...} {options...} -- --deny warnings").run()?)
    }

    /// Returns where the test song belongs and, if it is there, tells later commands.
    pub fn find_test_song(&self) -> PathBuf {
        let data = env::var_os("SONGSCORE_DATA").unwrap_or("../shared/data".into());
        let song = self.shell.current_dir().join(data).join("cc0-song");
        if song.exists() {
            self.shell.set_var("SONGSCORE_TEST_SONG", &song);
        }
        song
    }

    /// The options that skip the tests of the real song, if it is missing. It is not in the
    /// repository. CI has it, and must not pass without it.
    pub fn skips(&self) -> Result<&'static [&'static str]> {
        let song = self.find_test_song();
        ensure!(song.exists() || env::var_os("CI").is_none(), "{} is missing", song.display());
        Ok(if song.exists() { &[] } else { &["--skip", "cc0"] })
    }

    pub fn python(&self, wanted: &[&str]) -> Result<PathBuf> {
        setup::python(&self.shell, &self.target.join("venv"), wanted)
    }

    /// Cargo's options for the system that this builds for.
    pub fn system(&self) -> &'static [&'static str] {
        if self.is_cross { &["--target", WINDOWS] } else { &[] }
    }

    /// The folder that has `release` and `bundled`.
    pub fn products(&self) -> PathBuf {
        if self.is_cross { self.target.join(WINDOWS) } else { self.target.clone() }
    }

    /// A program that [`Self::build`] makes.
    pub fn built(&self, name: &str) -> PathBuf {
        let extension = if self.is_cross { "exe" } else { env::consts::EXE_EXTENSION };
        self.products().join("release").join(name).with_extension(extension)
    }
}
