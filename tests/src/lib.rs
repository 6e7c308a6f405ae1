//! What the tests share: songs to hear, the built binary, and a way to compare reports.

use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use songscore_engine::{Frame, Report, Scores, Status};
use songscore_host::{built, decode, song};
use tempfile::TempDir;

/// Stereo audio in memory.
#[derive(Clone)]
pub struct Audio {
    /// The samples.
    pub frames: Vec<Frame>,
    /// In Hz.
    pub rate: u32,
}

impl Audio {
    /// The demo's song, which needs no data.
    pub fn demo() -> Self {
        static SONG: LazyLock<Vec<Frame>> = LazyLock::new(song::render);
        Self { frames: SONG.clone(), rate: song::RATE }
    }

    /// 130 s of a real song. A test that uses it has `cc0` in its name.
    pub fn cc0() -> Self {
        let [vocals, backing] = ["vocals", "accompaniment"].map(Self::cc0_stem);
        let frames =
            vocals.frames.iter().zip(backing.frames).map(|(v, b)| [v[0] + b[0], v[1] + b[1]]);
        Self { frames: frames.collect(), rate: vocals.rate }
    }

    /// The `vocals` or the `accompaniment` of [`Self::cc0`].
    pub fn cc0_stem(name: &str) -> Self {
        let folder = std::env::var_os("SONGSCORE_TEST_SONG").expect("`cargo xtask test` sets this");
        Self::read(&Path::new(&folder).join(name).with_extension("flac"))
    }

    /// A whole file.
    pub fn read(path: &Path) -> Self {
        let (frames, rate) = decode(path).unwrap();
        Self { frames, rate }
    }

    /// The part between two times.
    pub fn cut(&self, seconds: Range<f64>) -> Self {
        let frame = |seconds: f64| (seconds * f64::from(self.rate)).round() as usize;
        Self { frames: self.frames[frame(seconds.start)..frame(seconds.end)].to_vec(), ..*self }
    }

    /// With `change` applied to every frame.
    pub fn map(&self, change: impl FnMut(Frame) -> Frame) -> Self {
        Self { frames: self.frames.iter().copied().map(change).collect(), ..*self }
    }

    /// With silence before and after.
    pub fn padded(&self, before_s: u32, after_s: u32) -> Self {
        let silence = |seconds| vec![[0.0; 2]; (seconds * self.rate) as usize];
        Self {
            frames: [silence(before_s), self.frames.clone(), silence(after_s)].concat(),
            ..*self
        }
    }

    /// Writes a float WAV, and returns its path.
    pub fn write(&self, path: PathBuf) -> PathBuf {
        let sample_format = hound::SampleFormat::Float;
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: self.rate,
            bits_per_sample: 32,
            sample_format,
        };
        let mut file = hound::WavWriter::create(&path, spec).unwrap();
        self.frames.as_flattened().iter().for_each(|&sample| file.write_sample(sample).unwrap());
        file.finalize().unwrap();
        path
    }

    /// What `songscore score` says of it.
    pub fn score(&self) -> Report {
        let folder = TempDir::new().unwrap();
        score(&self.write(folder.path().join("song.wav")))
    }
}

/// The built `songscore`, ready to run.
pub fn songscore(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(built("release/songscore").unwrap());
    command.args(arguments).env_remove("SONGSCORE_PACK");
    command
}

/// The reports that `score --json` printed.
pub fn json_lines(output: &Output) -> Vec<Report> {
    let text = std::str::from_utf8(&output.stdout).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What `songscore score` says of one file.
pub fn score(path: &Path) -> Report {
    json_lines(&songscore(["score", "--json"]).arg(path).output().unwrap()).remove(0)
}

/// A copy of the built-in pack, to damage.
pub fn copy_of_the_pack() -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../models/builtin")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

/// Asserts that both have the same dimensions scored, no more than `points` apart.
#[track_caller]
pub fn assert_close(actual: &Scores, expected: &Scores, points: f32) {
    assert!(actual.keys().eq(expected.keys()));
    for (name, expected) in expected {
        let (actual, expected) = (actual[name].map(|s| s.value), expected.map(|s| s.value));
        let is_close =
            actual.zip(expected).map_or(actual == expected, |(a, e)| (a - e).abs() <= points);
        assert!(is_close, "{name} is {actual:?}, not within {points} of {expected:?}");
    }
}

/// Asserts that no window is lost, and that the song and each window agree to 0.1 points.
#[track_caller]
pub fn assert_same_scores(actual: &Report, expected: &Report) {
    assert_eq!((actual.status, actual.incomplete), (Status::Scored, false), "{:?}", actual.error);
    assert_eq!(actual.windows.len(), expected.windows.len());
    assert_close(&actual.scores, &expected.scores, 0.1);
    for (actual, expected) in actual.windows.iter().zip(&expected.windows) {
        assert_close(&actual.scores, &expected.scores, 0.1);
    }
}
