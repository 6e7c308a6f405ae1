//! The archive for Windows, from the download to its removal.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use songscore_tests::{
    Audio, AudioConfig, Daw, Format, Plugin, again, assert_same_scores, json_lines, reports,
};
use tempfile::TempDir;
use zip::ZipArchive;

use crate::installing::files;
use crate::wine::IS_HOST;
use crate::{Studio, pass_through};

fn folder(variable: &str, inside: &str) -> PathBuf {
    Path::new(&env::var_os(variable).unwrap()).join(inside)
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.env_remove("SONGSCORE_PACK").stdin(Stdio::null()).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{said}");
    said
}

#[test]
#[ignore = "it really installs, so `cargo xtask test --windows` gives it an empty Wine prefix"]
fn it_is_unpacked_installs_scores_bounces_and_uninstalls() {
    let song = Audio::demo().cut(10.0..22.0);
    let places =
        [folder("LOCALAPPDATA", r"Programs\Common\CLAP"), folder("CommonProgramFiles", "VST3")];
    let in_a_host = || {
        for (format, place) in Format::ALL.into_iter().zip(&places) {
            let mut plugin = Plugin::from_folder(place, format, Daw::default()).unwrap();
            plugin.activate(AudioConfig::stereo(song.rate, true)).unwrap();
            pass_through(&mut plugin, &song, Some(0.0));
        }
    };
    if env::var_os(IS_HOST).is_some() {
        return in_a_host();
    }
    let (_studio, downloads) =
        (Studio::new(Format::Clap, None), TempDir::with_prefix("My downloads & ").unwrap());
    let archive = File::open(env::var_os("SONGSCORE_TEST_ARCHIVE").unwrap()).unwrap();
    ZipArchive::new(archive).unwrap().extract(&downloads).unwrap();
    let unpacked = fs::read_dir(&downloads).unwrap().next().unwrap().unwrap().path();
    for name in ["crates.txt", "onnxruntime-LICENSE", "model-card.md", "install-user.cmd"] {
        assert!(files(&unpacked).contains(&name.into()), "{name}");
    }
    let program = fs::read(unpacked.join("songscore.exe")).unwrap();
    assert!(!String::from_utf8_lossy(&program).contains("registry/src"));

    run(&mut Command::new(unpacked.join("install.cmd")));
    let command = folder("LOCALAPPDATA", r"Microsoft\WindowsApps\songscore.exe");
    let songscore = |word: &str| {
        let mut command = Command::new(&command);
        command.arg(word).env_remove("SONGSCORE_PACK");
        command
    };
    let doctor = run(&mut songscore("doctor"));
    assert!(places.iter().all(|place| doctor.contains(place.to_str().unwrap())), "{doctor}");
    let file = song.write(downloads.path().join("song.wav"));
    let scored =
        json_lines(&songscore("score").arg("--json").arg(file).output().unwrap()).remove(0);

    run(again(&in_a_host).env(IS_HOST, "1").env_remove("SONGSCORE_REPORT_DIR"));
    let bounces = reports(&folder("USERPROFILE", r"Documents\Songscore")).unwrap();
    assert_eq!(bounces.len(), 2);
    bounces.iter().for_each(|bounce| assert_same_scores(bounce, &scored));

    run(&mut Command::new(unpacked.join("uninstall.cmd")));
    let cache = folder("LOCALAPPDATA", "songscore");
    assert!(
        places.iter().chain([&cache]).all(|place| files(place).is_empty()) && !command.exists()
    );
}
