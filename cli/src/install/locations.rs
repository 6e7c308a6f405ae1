//! Where hosts and shells look, on each system.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap_complete::Shell;

/// A plugin format.
#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    /// What the plugin's file or folder is called.
    pub bundle: &'static str,
    /// Whether every host looks in the user's own folder. For VST3 on Windows it need not.
    pub is_found_for_user: bool,
}

pub const FORMATS: [Format; 2] = [
    Format { name: "VST3", bundle: "Songscore.vst3", is_found_for_user: !cfg!(windows) },
    Format { name: "CLAP", bundle: "Songscore.clap", is_found_for_user: true },
];

impl Format {
    /// The plugin's place for the current user, by the format's specification.
    pub fn for_user(self) -> Result<PathBuf> {
        let folder = if cfg!(windows) {
            local_app_data()?.join("Programs").join("Common").join(self.name)
        } else if cfg!(target_os = "macos") {
            home()?.join("Library/Audio/Plug-Ins").join(self.name)
        } else {
            home()?.join(format!(".{}", self.name.to_lowercase()))
        };
        Ok(folder.join(self.bundle))
    }

    /// Its place for all users, if that is the only one where every host looks.
    pub fn common(self) -> Option<PathBuf> {
        self.for_all_users().pop().filter(|_| !self.is_found_for_user)
    }

    /// Its places for all users, which only an administrator can write to.
    pub fn for_all_users(self) -> Vec<PathBuf> {
        let folders = if cfg!(windows) {
            Vec::from_iter(env::var_os("COMMONPROGRAMFILES").map(|f| Path::new(&f).join(self.name)))
        } else if cfg!(target_os = "macos") {
            vec![Path::new("/Library/Audio/Plug-Ins").join(self.name)]
        } else {
            ["/usr/lib", "/usr/local/lib"]
                .map(|f| Path::new(f).join(self.name.to_lowercase()))
                .into()
        };
        folders.into_iter().map(|folder| folder.join(self.bundle)).collect()
    }
}

/// The command's place for the current user.
pub fn command() -> Result<PathBuf> {
    let folder = if cfg!(windows) {
        // The one folder of the user's own that Windows puts on PATH.
        local_app_data()?.join("Microsoft").join("WindowsApps")
    } else {
        dirs::executable_dir().unwrap_or(home()?.join(".local/bin"))
    };
    Ok(command_in(&folder))
}

/// The command that a shell with this `PATH` would run.
pub fn command_on_path() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| command_in(&folder)).find(|f| f.is_file())
}

/// The completion files that shells load with no set-up.
pub fn completions() -> Vec<(Shell, PathBuf)> {
    let Some(data) = dirs::data_dir().filter(|_| cfg!(target_os = "linux")) else {
        return Vec::new();
    };
    vec![
        (Shell::Bash, data.join("bash-completion/completions/songscore")),
        (Shell::Fish, data.join("fish/vendor_completions.d/songscore.fish")),
    ]
}

fn command_in(folder: &Path) -> PathBuf {
    folder.join("songscore").with_extension(env::consts::EXE_EXTENSION)
}

fn home() -> Result<PathBuf> {
    dirs::home_dir().context("This user has no home folder")
}

fn local_app_data() -> Result<PathBuf> {
    let named = env::var_os("LOCALAPPDATA").map(PathBuf::from).filter(|it| it.is_absolute());
    named.or_else(dirs::data_local_dir).context("This user has no folder for programs")
}
