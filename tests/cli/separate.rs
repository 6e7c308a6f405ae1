//! `songscore separate`.

use std::fs;
use std::path::Path;

use songscore_tests::{Audio, songscore};
use tempfile::TempDir;

fn separate(mix: &Audio) -> [Audio; 2] {
    let folder = TempDir::new().unwrap();
    let (song, stems) =
        (mix.write(folder.path().join("song.wav")), folder.path().join("new/stems"));
    assert!(
        songscore([Path::new("separate"), &song, Path::new("-o"), &stems])
            .output()
            .unwrap()
            .status
            .success()
    );
    ["vocals.wav", "accompaniment.wav"].map(|name| Audio::read(&stems.join(name)))
}

/// Signal over error, in dB.
fn sdr(truth: &Audio, estimate: &Audio) -> f64 {
    let pairs = truth.frames.as_flattened().iter().zip(estimate.frames.as_flattened());
    let (signal, error) = pairs.fold((0.0, 0.0), |(signal, error), (&truth, &estimate)| {
        (signal + f64::from(truth).powi(2), error + f64::from(truth - estimate).powi(2))
    });
    10.0 * (signal / error).log10()
}

#[test]
fn the_vocals_of_the_cc0_song_come_out() {
    let [vocals, _] = separate(&Audio::cc0().cut(55.0..96.3));
    let sdr = sdr(&Audio::cc0_stem("vocals").cut(55.0..96.3), &vocals);
    assert!(sdr > 3.5, "{sdr} dB");
}

#[test]
fn the_stems_add_up_to_the_mix_at_any_rate_and_length() {
    for (rate, length_s) in
        [(8_000, 1.0), (32_000, 5.0), (44_100, 0.01), (48_000, 6.1), (192_000, 11.0)]
    {
        let mix = Audio { rate, ..Audio::demo().cut(10.0..10.0 + length_s) };
        let [vocals, backing] = separate(&mix);
        for stem in [&vocals, &backing] {
            assert_eq!((stem.rate, stem.frames.len()), (rate, mix.frames.len()));
        }
        assert!(sdr(&mix, &backing.plus(&vocals, 1.0)) > 120.0);
    }
}

#[test]
fn stems_that_exist_are_replaced_only_by_force() {
    let folder = TempDir::new().unwrap();
    Audio::demo().cut(10.0..11.0).write(folder.path().join("song.wav"));
    let vocals = folder.path().join("vocals.wav");
    fs::write(&vocals, "the only take").unwrap();

    let mut command = songscore(["separate", "song.wav", "-o", "."]);
    assert_eq!(command.current_dir(&folder).output().unwrap().status.code(), Some(1));
    assert_eq!(fs::read(&vocals).unwrap(), b"the only take");
    assert!(command.arg("--force").output().unwrap().status.success());
    assert_eq!(Audio::read(&vocals).frames.len(), 48_000);
}
