//! The rows that are measured through the built command.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, cmd};

use crate::bench::run::{Run, median};
use crate::project::Project;

/// The lengths that `bench-audio` writes, in seconds.
pub const CLIP_S: u32 = 10;
pub const SONG_S: u32 = 240;
const CONCERT_S: u32 = 2400;
const SONGS_PER_CORE: usize = 3;

pub struct Bench<'a> {
    pub project: &'a Project,
    /// Has the peer.
    pub python: PathBuf,
    /// Holds the audio, and whatever the runs write.
    pub folder: &'a Path,
}

impl Bench<'_> {
    pub fn cpu(&self) -> Result<()> {
        self.warm_up()?;
        let per_10_s = 10.0 / f64::from(SONG_S);
        let peer = Run::of(&mut self.peer(SONG_S))?.json()?["cpu_s"].as_f64();
        let peer = per_10_s * peer.context("the peer gave no time")?;
        let ours = per_10_s * median(|| Ok(self.score("cpu", SONG_S)?.cpu_s))?;
        row(
            "CPU time per 10 s for all of `score`, its start included",
            &format!("the peer, already loaded: {peer:.2} s"),
            &format!("{ours:.3} s, 1/{:.1} of it", peer / ours),
            "1/15, toward 1/30",
        );
        Ok(())
    }

    pub fn start(&self) -> Result<()> {
        self.warm_up()?;
        // With the weights downloaded, the peer is spared its call to the hub.
        Run::of(&mut self.peer(CLIP_S))?;
        let peer =
            median(|| Ok(Run::of(self.peer(CLIP_S).env("HF_HUB_OFFLINE", "1"))?.first_line_s))?;
        let report = |what, ours: f64| {
            let measured = format!("{ours:.2} s, 1/{:.1} of it", peer / ours);
            row(what, &format!("the peer: {peer:.2} s"), &measured, "1/10 or less");
        };
        let unpacked = median(|| Ok(self.score("cpu", CLIP_S)?.first_line_s))?;
        report("Process start to first score of a 10 s file", unpacked);
        // Windows has no variable that moves the cache folder.
        if cfg!(unix) {
            let first_ever = median(|| {
                let home = tempfile::tempdir_in(self.folder)?;
                let mut command = self.songscore("cpu", "score --json", &self.audio(CLIP_S));
                command.env("HOME", home.path()).env_remove("XDG_CACHE_HOME");
                Ok(Run::of(&mut command)?.first_line_s)
            })?;
            report("The same on the first run ever, which unpacks the runtime", first_ever);
        }
        Ok(())
    }

    pub fn memory(&self) -> Result<()> {
        self.warm_up()?;
        let song = self.score("cpu", SONG_S)?.peak_mb;
        row("Peak memory, 4 minutes", "", &format!("{song:.0} MB"), "under 200 MB");
        let concert = self.score("cpu", CONCERT_S)?.peak_mb;
        row(
            "Peak memory, 40 minutes",
            &format!("4 minutes: {song:.0} MB"),
            &format!("{concert:.0} MB"),
            "under 200 MB",
        );
        Ok(())
    }

    pub fn formats(&self) -> Result<()> {
        self.warm_up()?;
        for seconds in [CLIP_S, SONG_S] {
            for (what, name, options) in [
                ("WAV at 44.1 kHz", "44.wav", "-ar 44100 -c:a pcm_s24le"),
                ("WAV at 96 kHz", "96.wav", "-ar 96000 -c:a pcm_s24le"),
                ("MP3 at 44.1 kHz", "44.mp3", "-ar 44100 -b:a 320k"),
            ] {
                let file = self.converted(seconds, name, options)?;
                self.one_song(&format!("{seconds} s of {what}"), &file, seconds)?;
            }
        }
        Ok(())
    }

    pub fn check(&self) -> Result<()> {
        let (songscore, song) = (self.project.built("songscore"), self.audio(SONG_S));
        let shell = &self.project.shell;
        let per_10_s = |command: Cmd| {
            let mut command = command.into();
            median(|| Ok(Run::of(&mut command)?.cpu_s * 10.0 / f64::from(SONG_S)))
        };
        let ours = per_10_s(cmd!(shell, "{songscore} check --json {song}"))?;
        let peer =
            per_10_s(cmd!(shell, "ffmpeg -v error -i {song} -af ebur128=peak=true -f null -"))?;
        row(
            "CPU time per 10 s for `check`",
            &format!("ffmpeg's `ebur128` with true peak: {peer:.3} s"),
            &format!("{ours:.3} s"),
            "no more",
        );
        Ok(())
    }

    pub fn folder(&self) -> Result<()> {
        self.warm_up()?;
        let cores = thread::available_parallelism()?.get();
        let (folder, songs) = self.songs(None)?;
        let one = Run::of(&mut self.songscore("cpu", "score --json --threads 1", &folder))?;
        let all = Run::of(&mut self.songscore("cpu", "score --json", &folder))?;
        row(
            &format!("A folder of {songs} songs on {cores} cores"),
            &format!("one thread: {}", pace(&one, songs)),
            &format!("{}; {:.2}x one thread", pace(&all, songs), one.wall_s / all.wall_s),
            "1.8x on two cores",
        );
        Ok(())
    }

    pub fn separate(&self) -> Result<()> {
        let mut command = self.songscore("cpu", "separate", &self.audio(SONG_S));
        self.throughput("separate", command.arg("--output").arg(self.folder.join("stems")))
    }

    pub fn tag(&self) -> Result<()> {
        self.throughput(
            "tag",
            &mut self.songscore("cpu", "tag --json --vocabulary msd", &self.audio(SONG_S)),
        )
    }

    /// The plugin's own benchmark prints its rows.
    pub fn plugin(&self) -> Result<()> {
        let song = self.audio(SONG_S);
        Ok(cmd!(self.project.shell, "cargo bench --quiet --locked --bench plugin -- {song}")
            .quiet()
            .run()?)
    }

    /// Sets all the threads that `score` likes against one.
    fn one_song(&self, what: &str, file: &Path, seconds: u32) -> Result<()> {
        let run = |words| Run::quickest(&mut self.songscore("cpu", words, file));
        let (one, all) = (run("score --json --threads 1")?, run("score --json")?);
        ensure!(one.json()? == all.json()?, "the threads change the result");
        let [of_one, of_all] = [&one, &all].map(|run| {
            let cpu_s = run.cpu_s * 10.0 / f64::from(seconds);
            format!("{:.2} s, {cpu_s:.3} CPU-s per 10 s, {:.0} MB", run.wall_s, run.peak_mb)
        });
        row(
            &format!("{what} on every core"),
            &format!("one thread: {of_one}"),
            &format!("{of_all}; {:.2}x as fast", one.wall_s / all.wall_s),
            if seconds == SONG_S { "1.5x on two cores" } else { "" },
        );
        Ok(())
    }

    /// The audio of so many `seconds`, through ffmpeg with these `options`.
    pub fn converted(&self, seconds: u32, name: &str, options: &str) -> Result<PathBuf> {
        let (source, options) = (self.audio(seconds), options.split(' '));
        let file = self.folder.join(format!("{seconds}-{name}"));
        cmd!(self.project.shell, "ffmpeg -v error -y -i {source} {options...} {file}")
            .quiet()
            .run()?;
        Ok(file)
    }

    fn throughput(&self, name: &str, command: &mut Command) -> Result<()> {
        self.warm_up()?;
        let run = Run::of(command)?;
        let cpu_s = run.cpu_s * 10.0 / f64::from(SONG_S);
        let measured = format!("{}; {cpu_s:.3} s of CPU time per 10 s", pace(&run, 1));
        row(&format!("`{name}` on one song"), "", &measured, "");
        Ok(())
    }

    /// Unpacks the runtime, brings the command into memory, and sees that the audio gets a score.
    pub fn warm_up(&self) -> Result<()> {
        let status = &self.score("cpu", CLIP_S)?.json()?["status"];
        ensure!(status == "scored", "the audio's status is {status}");
        Ok(())
    }

    pub fn score(&self, device: &str, seconds: u32) -> Result<Run> {
        Run::of(&mut self.songscore(device, "score --json", &self.audio(seconds)))
    }

    pub fn songscore(&self, device: &str, words: &str, path: &Path) -> Command {
        let (songscore, words) = (self.project.built("songscore"), words.split(' '));
        cmd!(self.project.shell, "{songscore} {words...} --device {device} {path}").into()
    }

    fn peer(&self, seconds: u32) -> Command {
        let (python, file) = (&self.python, self.audio(seconds));
        cmd!(self.project.shell, "{python} xtask/peer.py {file}").env("OMP_NUM_THREADS", "1").into()
    }

    pub fn audio(&self, seconds: u32) -> PathBuf {
        self.folder.join(format!("{seconds}.wav"))
    }

    /// A new folder of songs, and their number, which is a few for each core unless it is given.
    pub fn songs(&self, count: Option<usize>) -> Result<(PathBuf, usize)> {
        let folder = tempfile::tempdir_in(self.folder)?.keep();
        let songs = count.unwrap_or(SONGS_PER_CORE * thread::available_parallelism()?.get());
        for song in 0..songs {
            fs::hard_link(self.audio(SONG_S), folder.join(format!("{song}.wav")))?;
        }
        Ok((folder, songs))
    }
}

pub fn row(what: &str, reference: &str, measured: &str, target: &str) {
    println!("| {what} | {reference} | {} | {target} |", measured.replace('|', "\\|"));
}

pub fn pace(run: &Run, songs: usize) -> String {
    let times = songs as f64 * f64::from(SONG_S) / run.wall_s;
    format!("{times:.0}x real time, {:.1} cores busy", run.cpu_s / run.wall_s)
}
