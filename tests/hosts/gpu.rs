//! The move to a GPU that proves faster, and back from one that fails.

use songscore_engine::{Report, Status};
use songscore_tests::{
    Audio, Format, assert_same_scores, json_lines, on_swiftshader, pack_for_a_gpu, pack_of,
    songscore,
};

use crate::{Studio, pass_through};

#[test]
fn auto_moves_a_heavy_graph_to_the_gpu_and_the_cpu_takes_over_when_that_fails() {
    on_swiftshader(|| {
        let [heavy, light] = [pack_for_a_gpu, pack_of].map(|pack| pack(&["Overall"], [0.0, 100.0]));
        let studio = Studio::new(Format::Clap, Some(heavy.path()));
        let songs = [0.0..30.0, 10.0..22.5].map(|span| Audio::demo().cut(span));
        let mut plugin = studio.stereo(&songs[0], true);
        for song in &songs {
            pass_through(&mut plugin, song, Some(0.0));
        }
        drop(plugin);

        let [moved, failed] = <[Report; 2]>::try_from(studio.reports()).unwrap();
        let device = |report: &Report| report.model.clone().unwrap().device;
        assert_eq!((device(&moved), moved.warnings.len()), ("gpu".into(), 0));
        assert_eq!(
            (device(&failed), failed.status, failed.incomplete),
            ("cpu".into(), Status::Scored, false)
        );
        assert!(failed.warnings[0].starts_with("The GPU failed ("), "{:?}", failed.warnings);
        for (report, song) in [moved, failed].iter().zip(songs) {
            let file = song.write(light.path().join("song.wav"));
            let mut score = songscore(["score", "--json", "--device", "cpu", "--pack"]);
            let expected =
                json_lines(&score.arg(light.path()).arg(file).output().unwrap()).remove(0);
            assert_same_scores(report, &expected);
        }
    });
}
