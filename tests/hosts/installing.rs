//! Installing on Windows, where a file that is loaded can be neither written nor deleted.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use songscore_engine::Status;
use songscore_tests::{Audio, AudioConfig, Daw, Format, Plugin, again, built, songscore};
use tempfile::TempDir;

use crate::{Studio, pass_through};

const COMMON: &str = r"Common Files\VST3";
const OWN: &str = r"Local\Programs\Common\VST3";
const CLAP: &str = r"Local\Programs\Common\CLAP";
const COMMAND: &str = r"Local\Microsoft\WindowsApps\songscore.exe";

/// A folder that stands for the user's and for the system's.
struct Computer(PathBuf);

impl Computer {
    fn at(&self, place: &str) -> PathBuf {
        self.0.join(place)
    }

    #[track_caller]
    fn run(&self, mut command: Command, status: i32) -> String {
        // Windows sets the second from the third.
        let common =
            ["CommonProgramFiles", "CommonProgramW6432"].map(|it| (it, self.at("Common Files")));
        command.env("LOCALAPPDATA", self.at("Local")).envs(common).env_remove("SONGSCORE_PACK");
        let output = command.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        said
    }

    fn install(&self, options: &[&str]) -> String {
        let mut command = songscore(["install", "--from"]);
        command.arg(built("bundled").unwrap()).args(options);
        self.run(command, 0)
    }
}

/// The names of the files in a folder and its subfolders.
pub fn files(folder: &Path) -> Vec<String> {
    let of = |entry: fs::DirEntry| match entry.path().is_dir() {
        true => files(&entry.path()),
        false => vec![entry.file_name().into_string().unwrap()],
    };
    fs::read_dir(folder).into_iter().flatten().flatten().flat_map(of).collect()
}

#[test]
fn the_vst3_goes_where_every_host_looks_and_doctor_says_when_it_is_not_there() {
    let folder = TempDir::new().unwrap();
    let computer = Computer(folder.path().into());
    let (doctor, warning) =
        (|| computer.run(songscore(["doctor"]), 0), "Some hosts do not look in");
    let vst3s = || [COMMON, OWN].map(|place| files(&computer.at(place)).len());
    let first = doctor();
    assert!(first.contains(&format!("Its place is {}", computer.at(COMMON).display())), "{first}");
    // Under Wine the path has a user's name in three scripts.
    assert!(!first.contains("provider does not load"), "{first}");

    assert!(computer.install(&["--user"]).contains(warning) && doctor().contains(warning));
    assert_eq!(vst3s(), [0, 1]);
    assert!(!computer.install(&[]).contains(warning) && !doctor().contains(warning));
    assert_eq!(vst3s(), [1, 0]);
    assert!(computer.install(&["--user"]).contains("more than one place"));

    let mut itself = Command::new(computer.at(COMMAND));
    itself.arg("uninstall").env("TMP", folder.path());
    computer.run(itself, 0);
    assert_eq!([computer.at("Local"), computer.at(COMMON)].map(|it| files(&it).len()), [0, 0]);
}

#[test]
fn the_administrators_step_changes_only_the_plugin_and_gives_its_cause_as_its_status() {
    const PATH_NOT_FOUND: i32 = 3;
    let folder = TempDir::new().unwrap();
    let computer = Computer(folder.path().into());
    let place = computer.at(COMMON).join("Songscore.vst3");
    let step = |paths: &[&Path], status| {
        computer.run(songscore([Path::new("as-administrator")].iter().chain(paths)), status)
    };
    step(&[&place, &built("bundled/Songscore.vst3").unwrap()], 0);
    step(&[&place, &computer.at(r"away\Songscore.vst3")], PATH_NOT_FOUND);
    step(&[&computer.at(COMMON)], 2);
    assert_eq!(files(folder.path()), ["Songscore.vst3"]);
    step(&[&place], 0);
    assert!(!place.exists());
}

#[test]
fn installing_over_a_loaded_plugin_disturbs_no_bounce_and_leaves_one_for_hosts_to_find() {
    const COMPUTER: &str = "SONGSCORE_TEST_COMPUTER";
    let in_a_host = |computer: Computer| {
        let song = Audio::demo().cut(10.0..14.0);
        for (studio, place) in Studio::both().zip([CLAP, COMMON]) {
            let (format, place) = (studio.format, computer.at(place));
            let mut plugin = Plugin::from_folder(&place, format, Daw::default()).unwrap();
            plugin.activate(AudioConfig::stereo(song.rate, true)).unwrap();
            pass_through(&mut plugin, &song.cut(0.0..2.0), Some(0.0));
            computer.install(&[]);
            pass_through(&mut plugin, &song.cut(2.0..4.0), Some(2.0));
            drop(plugin);
            assert_eq!(studio.reports()[0].status, Status::Scored);
            assert_eq!(files(&place).iter().filter(|name| name.contains('.')).count(), 1);
        }
    };
    if let Some(folder) = std::env::var_os(COMPUTER) {
        return in_a_host(Computer(folder.into()));
    }
    let (_studio, folder) = (Studio::new(Format::Clap, None), TempDir::new().unwrap());
    let computer = Computer(folder.path().into());
    computer.install(&[]);
    let mut host = again(&in_a_host);
    host.env(COMPUTER, folder.path());
    computer.run(host, 0);
    computer.run(songscore(["uninstall"]), 0);
    assert_eq!(files(folder.path()), [""; 0]);
}
