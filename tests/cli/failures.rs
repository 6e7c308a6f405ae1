//! A missing runtime or a damaged pack gives a message that names the cause.

use std::fs;
use std::path::Path;
use std::process::Command;

use songscore_tests::{Audio, copy_of_the_pack, songscore};
use tempfile::TempDir;

use crate::shelf::slashed;

#[track_caller]
fn assert_refuses(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = slashed(str::from_utf8(&output.stderr).unwrap());
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]), "{message}");
    assert!(message.contains(&slashed(cause)), "{message}");
}

#[test]
fn a_missing_or_wrong_runtime_is_named() {
    for library in ["/nowhere/onnxruntime.so", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")] {
        for cause in ["ONNX Runtime could not be loaded", library] {
            assert_refuses(
                songscore(["score", "song.wav"]).env("SONGSCORE_RUNTIME", library),
                cause,
            );
        }
    }
}

#[test]
fn a_damaged_pack_is_named() {
    let refuses = |damage: &dyn Fn(&Path), cause| {
        let pack = copy_of_the_pack();
        damage(pack.path());
        assert_refuses(songscore(["score", "song.wav", "--pack"]).arg(pack.path()), cause);
    };
    let edit = |pack: &Path, from, to| {
        let manifest = pack.join("pack.toml");
        fs::write(&manifest, fs::read_to_string(&manifest).unwrap().replace(from, to)).unwrap();
    };
    refuses(&|pack| fs::write(pack.join("encoder.onnx"), "").unwrap(), "encoder.onnx is damaged");
    refuses(
        &|pack| fs::remove_file(pack.join("scorer.onnx")).unwrap(),
        "scorer.onnx cannot be read",
    );
    refuses(&|pack| edit(pack, "[encoder]", "[encoder"), "pack.toml is damaged");
    refuses(&|pack| edit(pack, "format = 1", "format = 2"), "it has format 2");
    refuses(&|pack| edit(pack, "hop = 500", "hop = 0"), "must share a spectrum");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it knows only Linux's folders")]
fn the_runtime_is_unpacked_on_first_use_and_again_if_it_is_damaged() {
    let home = TempDir::new().unwrap();
    let song = Audio::demo().cut(10.0..14.0).write(home.path().join("song.wav"));
    let scores = || {
        let mut command = songscore(["score"]);
        command.arg(&song).env_clear().env("HOME", home.path()).output().unwrap().status.success()
    };
    let names = |folder: &Path| -> Vec<_> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    };
    assert!(scores());

    // ONNX Runtime's telemetry would leave a folder of its own.
    let cache = home.path().join(".cache");
    assert_eq!(names(&cache), ["songscore"]);
    let runtime = cache.join("songscore").join(&names(&cache.join("songscore"))[0]);
    fs::write(runtime.join("songscoreml.so"), "cut short").unwrap();
    assert!(scores());
}
