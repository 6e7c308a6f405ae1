//! Wine, with a screen, to run what is built for Windows.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xshell::{Cmd, Shell, cmd};

use crate::project::Project;

/// So that Wine fetches no add-on, leaves the desktop's menus alone, and lets a crash end a program.
const LEFT_OUT: &str = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=";
/// The user's name is in every path of theirs, so each test has a space and three scripts in its own.
const USER: &str = "Zoë Миксер 歌";

/// Wine shows a folder of the prefix as this one on a file server.
const SHARE: &str = r"\\studio\songs";
/// Each is made from its source in `xtask/wine`, with this option, unless Wine has it.
const HELPERS: [(&str, &str); 3] = [
    ("bcryptprimitives.dll", "-shared"),
    ("desktop.exe", "-mconsole"),
    ("ffmpeg.exe", "-municode"),
];

/// An empty prefix, which is Wine's word for an installation of Windows. Dropping it ends all that
/// runs there.
pub struct Wine<'a> {
    shell: &'a Shell,
    prefix: TempDir,
    screen: Child,
    desktop: Option<Child>,
    display: String,
}

impl<'a> Wine<'a> {
    /// `scale` is the screen's, in percent.
    pub fn new(project: &'a Project, scale: u32) -> Result<Self> {
        let shell = &project.shell;
        let prefix = TempDir::with_prefix_in("wine-", &project.target)?;
        let screen = cmd!(shell, "Xvfb -displayfd 1 -screen 0 2560x1800x24 -nolisten tcp -noreset");
        let (screen, number) = start(screen).context("Xvfb is missing, or does not start")?;
        let mut wine = Self { shell, prefix, screen, desktop: None, display: format!(":{number}") };

        // Wine would make the user's Documents a link to ours.
        let users = wine.prefix.path().join("drive_c/users");
        shell.create_dir(users.join(USER).join("Documents"))?;
        wine.around(cmd!(shell, "wine wineboot --init")).run()?;
        // With the second, each program says whether it scales, as on Windows.
        for (name, number) in [("LogPixels", 96 * scale / 100), ("DpiScalingVer", 0x1000)] {
            let (key, number) = (r"HKCU\Control Panel\Desktop", number.to_string());
            let set = cmd!(shell, "wine reg add {key} /v {name} /t REG_DWORD /d {number} /f");
            wine.around(set).ignore_stdout().run()?;
        }
        shell.create_dir(wine.prefix.path().join("dosdevices/unc/studio/songs"))?;
        // The scale is read as Wine starts.
        wine.around(cmd!(shell, "wineserver --wait")).run()?;
        for (file, option) in HELPERS {
            let made = wine.prefix.path().join("drive_c/windows/system32").join(file);
            let source = Path::new("xtask/wine").join(file).with_extension("c");
            if !made.exists() {
                cmd!(shell, "x86_64-w64-mingw32-gcc {option} {source} -o {made}").run()?;
            }
        }
        wine.desktop = Some(start(wine.around(cmd!(shell, "wine desktop.exe")))?.0);
        Ok(wine)
    }

    /// `command`, set up so that Wine, and Cargo's tests for Windows, run in this prefix.
    pub fn around(&self, command: Cmd<'a>) -> Cmd<'a> {
        command.env("WINEPREFIX", self.prefix.path()).envs([
            ("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine"),
            ("DISPLAY", &self.display),
            ("LC_ALL", "C.UTF-8"),
            ("LIBGL_ALWAYS_SOFTWARE", "1"),
            ("SONGSCORE_TEST_SHARE", SHARE),
            ("USER", USER),
            ("WINEDEBUG", "-all"),
            ("WINEDLLOVERRIDES", LEFT_OUT),
        ])
    }
}

impl Drop for Wine<'_> {
    fn drop(&mut self) {
        for order in ["--kill", "--wait"] {
            self.around(cmd!(self.shell, "wineserver {order}")).quiet().run().ok();
        }
        self.desktop.take().map(|mut desktop| desktop.wait());
        // Asked, and not killed, it takes its socket away.
        let screen = self.screen.id().to_string();
        if cmd!(self.shell, "sh -c 'kill $0' {screen}").quiet().run().is_ok() {
            self.screen.wait().ok();
        }
    }
}

/// Starts a program that runs on, and waits for the line that it prints when it is ready.
fn start(command: Cmd) -> Result<(Child, String)> {
    let mut child = Command::from(command).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let (said, mut line) = (child.stdout.take().expect("it is piped"), String::new());
    ensure!(BufReader::new(said).read_line(&mut line)? > 0, "it ended at once");
    Ok((child, line.trim().into()))
}
