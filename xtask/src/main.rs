//! `cargo xtask`: each command does its own set-up.

mod bench;
mod cross;
mod package;
mod project;
mod setup;
mod wine;

use std::ffi::OsString;
use std::path::{self, Path};
use std::{env, process};

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::project::{Project, WINDOWS};
use crate::wine::Wine;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  bench [FILE] [--pack DIR] [--only PART,...]
                  Measure speed and memory beside the peer, on FILE or a song of our own
  bundle          Build the plugin into target/bundled, and the command into target/release
  demo [FILE]     Render FILE, or a song of our own, through the built plugin
  install         Put the plugin and the command where this user's hosts and shells look
  package [--windows]
                  Make an archive in target/package that needs no Rust, Python or network
  test            Run the linters and every test
  test --windows [ARG...]
                  Build for Windows, and test the command, the plugin and the archive under Wine.
                  With ARG, only the first two, and the tests get ARG
  test --macos    Run clippy for macOS, which is all that can be done from another system
  train [ARG...]  Gather, label, train, export or evaluate the built-in pack (try --help)
  train pack [ARG...]
                  Train a pack on SongEval, or on ratings of your own (try --help)
  uninstall       Remove what install put there";

fn main() -> Result<()> {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace");
    let target = env::var_os("CARGO_TARGET_DIR").map_or(Ok(root.join("target")), path::absolute)?;
    let project = Project { shell: Shell::new()?, target, is_cross: false };
    project.shell.change_dir(root);
    project.shell.set_var("CARGO_TARGET_DIR", &project.target);

    match arguments.split_first().map(|(command, rest)| (command.to_str(), rest)) {
        Some((Some("bench"), options)) => match bench::Options::parse(options) {
            Ok(options) => bench::run(&project, options),
            Err(error) => refuse(&format!("{error}\n\n{USAGE}")),
        },
        Some((Some("bundle"), [])) => project.bundle(),
        Some((Some("demo"), file @ ([] | [_]))) => project.demo(file),
        Some((Some("install"), [])) => project.install(),
        Some((Some("package"), [])) => project.package(),
        Some((Some("package"), [it])) if it == "--windows" => project.for_windows()?.package(),
        Some((Some("test"), [])) => project.test(),
        Some((Some("test"), [it, rest @ ..])) if it == "--windows" => {
            project.for_windows()?.test_under_wine(rest)
        }
        Some((Some("test"), [it])) if it == "--macos" => cross::lint(&project, cross::MACOS),
        Some((Some("train"), arguments)) => project.train(arguments),
        Some((Some("uninstall"), [])) => project.uninstall(),
        _ => refuse(USAGE),
    }
}

fn refuse(message: &str) -> ! {
    eprintln!("{message}");
    process::exit(2)
}

/// Ends with the command's exit status. It runs where the user is, so relative paths are theirs.
fn hand_over(command: Cmd) -> Result<()> {
    let status = process::Command::from(command).current_dir(env::current_dir()?).status()?;
    process::exit(status.code().unwrap_or(1))
}

impl Project {
    fn demo(&self, file: &[OsString]) -> Result<()> {
        self.bundle()?;
        hand_over(self.shell.cmd(self.built("songscore-demo")).args(file))
    }

    fn install(&self) -> Result<()> {
        self.bundle()?;
        let (songscore, bundled) = (self.built("songscore"), self.target.join("bundled"));
        hand_over(cmd!(self.shell, "{songscore} install --from {bundled}"))
    }

    fn uninstall(&self) -> Result<()> {
        self.build()?;
        hand_over(self.shell.cmd(self.built("songscore")).arg("uninstall"))
    }

    /// Prints the archive's path as the last line.
    fn package(&self) -> Result<()> {
        let wine = self.is_cross.then(|| Wine::new(self, 100)).transpose()?;
        package::run(self, wine.as_ref()).map(|archive| println!("{}", archive.display()))
    }

    fn for_windows(self) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "--windows builds on Linux. On Windows, leave it out.");
        setup::system_packages(&self.shell, setup::FOR_WINDOWS)?;
        cross::add_library(&self, WINDOWS)?;
        Ok(Self { is_cross: true, ..self })
    }

    fn test_under_wine(&self, chosen: &[OsString]) -> Result<()> {
        setup::system_packages(&self.shell, setup::TO_TEST_WINDOWS)?;
        let (system, skips) = (self.system(), self.skips()?);
        let tests = || cmd!(self.shell, "cargo test --release --locked --no-fail-fast {system...}");
        self.bundle()?;
        let wine = Wine::new(self, 100)?;
        wine.around(tests().args(["--test=cli", "--test=hosts", "--"]).args(skips).args(chosen))
            .run()?;
        if !chosen.is_empty() {
            return Ok(());
        }
        self.shell.set_var("SONGSCORE_TEST_ARCHIVE", package::run(self, Some(&wine))?);
        drop(wine);
        let again = ["--test=hosts", "--", "--include-ignored", "archive::", "editor::it_"];
        Wine::new(self, 150)?.around(tests().args(again)).run()?;
        self.lint(system)
    }

    fn test(&self) -> Result<()> {
        setup::system_packages(&self.shell, setup::TO_TEST)?;
        let python = self.python(&["--editable=models[test]"])?;
        cmd!(self.shell, "cargo fmt --all --check").run()?;
        cmd!(self.shell, "{python} -m ruff format --check").run()?;
        cmd!(self.shell, "{python} -m ruff check").run()?;
        let typed = ["models/songscore_models", "xtask/peer.py"];
        cmd!(self.shell, "{python} -m mypy --config-file models/pyproject.toml {typed...}")
            .run()?;
        self.bundle()?;
        self.lint(&[])?;
        let skip = self.skips()?;
        cmd!(self.shell, "cargo test --release --locked -- {skip...}").run()?;
        let results = self.target.join("pytest.xml");
        cmd!(self.shell, "{python} -m pytest --junit-xml {results}").run()?;

        let results = self.shell.read_file(results)?;
        let mut for_a_singer = results.matches(r#"message="it needs a real singer""#).count();
        let others = results.matches(r#"type="pytest.skip""#).count() - for_a_singer;
        if !skip.is_empty() {
            let list = cmd!(self.shell, "cargo test --release --locked --tests -- --list cc0");
            for_a_singer += list.ignore_stderr().read()?.matches(": test").count();
        }
        println!(
            "Passed. Tests skipped for want of a real singer: {for_a_singer}. Of a tool or a system: {others}."
        );
        Ok(())
    }

    fn train(&self, arguments: &[OsString]) -> Result<()> {
        // Training on ratings gathers no audio, and needs neither the teacher nor TensorFlow.
        let python = if arguments.first().is_some_and(|first| first == "pack") {
            self.python(&["--editable=models"])?
        } else {
            setup::system_packages(&self.shell, setup::TO_TRAIN)?;
            self.python(&["--editable=models[train]"])?
        };
        self.build()?;
        // With -P, no file in the user's folder is taken for a module.
        hand_over(cmd!(self.shell, "{python} -P -m songscore_models {arguments...}"))
    }
}
