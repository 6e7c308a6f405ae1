//! The commands that take several songs, each beside `score` on the same files.

use std::process::Command;

use anyhow::Result;

use crate::bench::rows::{Bench, SONG_S, row};
use crate::bench::run::Run;

const ALBUM_SONGS: usize = 9;
const REFERENCES: usize = 20;
const MOVE: &str = "equalizer=f=315:t=o:w=1:g=3,adelay=370:all=1";
const CUT: &str = "aselect=not(between(t\\,100\\,108)),asetpts=N/SR/TB";

impl Bench<'_> {
    pub fn several(&self) -> Result<()> {
        self.warm_up()?;
        for (what, end, options, filter) in [
            ("WAV at 44.1 kHz", "wav", "-ar 44100 -c:a pcm_s24le", MOVE),
            ("WAV at 96 kHz", "wav", "-ar 96000 -c:a pcm_s24le", MOVE),
            ("MP3", "mp3", "-ar 44100 -b:a 320k", MOVE),
            ("WAV at 44.1 kHz, with 8 s cut", "wav", "-ar 44100 -c:a pcm_s24le", CUT),
        ] {
            let a = self.converted(SONG_S, &format!("a.{end}"), options)?;
            let b =
                self.converted(SONG_S, &format!("b.{end}"), &format!("-af {filter} {options}"))?;
            let run = |words| Run::quickest(self.songscore("cpu", words, &a).arg(&b));
            let what = format!("`compare` on two versions as {what}");
            beside(&what, &run("score --json")?, &run("compare --json")?);
        }

        let saved = self.folder.join("references.corridor");
        let beside_score = |what: &str, count, words, finish: &dyn Fn(&mut Command)| {
            let (folder, _) = self.songs(Some(count))?;
            let mut own = self.songscore("cpu", words, &folder);
            finish(&mut own);
            let score = Run::of(&mut self.songscore("cpu", "score --json", &folder))?;
            beside(&format!("{what} {count} songs"), &score, &Run::of(&mut own)?);
            Ok(())
        };
        beside_score("`album` on", ALBUM_SONGS, "album --json", &|_| ()).and_then(|()| {
            beside_score("A corridor from", REFERENCES, "corridor", &|it| {
                _ = it.arg("-o").arg(&saved)
            })
        })
    }
}

fn beside(what: &str, score: &Run, own: &Run) {
    let cost =
        |run: &Run| format!("{:.1} CPU-s, {:.1} cores busy", run.cpu_s, run.cpu_s / run.wall_s);
    let measured = format!("{}; {:.2}x", cost(own), own.cpu_s / score.cpu_s);
    row(what, &format!("`score`: {}", cost(score)), &measured, "under 1.1x, on every core");
}
