//! Loads references in the background, and saves their corridor.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use songscore_engine::{
    Corridor, Error, Found, Report, printable, score_file, search_folder, write_new,
};

use crate::jobs::runner::Jobs;
use crate::jobs::threads::CORES;
use crate::state::Notice;
use crate::state::snapshot::{Origin, Snapshot};

const WAIT_FOR_PACK: Duration = Duration::from_millis(20);
/// A folder with more songs than this is a library, and was chosen by mistake.
const MOST_SONGS: usize = 100;

impl Jobs {
    /// Takes a song, a folder of songs or a saved corridor as references.
    pub(crate) fn load_references(self: &Arc<Self>, path: PathBuf) {
        self.start(move |jobs| {
            let loaded = match path.is_dir() {
                true => jobs.songs_in(&path).map(|songs| jobs.load_songs(songs, false)),
                false if Corridor::is_saved_in(&path) => jobs.load_corridor(&path),
                false => return jobs.load_songs(vec![path], true),
            };
            loaded.unwrap_or_else(|reason| jobs.refuse(&path, &reason));
        });
    }

    /// Writes the project's corridor into `folder`, under its name.
    pub(crate) fn save_corridor(self: &Arc<Self>, folder: PathBuf) {
        self.start(move |jobs| {
            let corridor = jobs.store.state().project.references();
            let is_plain = |letter: char| letter.is_alphanumeric() || "-_,&'()".contains(letter);
            let name = corridor.name.replace(|letter| !is_plain(letter), " ");
            let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("References");
            let notice = match write_new(&folder, name, &[(Corridor::EXTENSION, corridor.text())]) {
                Ok(path) => Notice::Note(format!("Corridor saved as {}", path.display())),
                Err(cause) => Notice::Problem(format!("The corridor could not be saved: {cause}.")),
            };
            jobs.store.update(|state| state.notice = Some(notice));
        });
    }

    fn load_corridor(&self, path: &Path) -> Result<(), String> {
        let mut saved = Corridor::load(path).map_err(|cause| cause.to_string())?;
        self.store.update(|state| {
            let known = state.project.references().references;
            saved.references.retain(|reference| !known.contains(reference));
            let own = Arc::make_mut(&mut state.edit_project().corridor);
            own.references.extend(saved.references);
            if known.is_empty() {
                own.name = saved.name;
            }
        });
        Ok(())
    }

    fn songs_in(&self, folder: &Path) -> Result<Vec<PathBuf>, String> {
        let found = search_folder(folder).take_while(|_| !self.is_closing());
        let songs = found.filter_map(|found| match found {
            // Loading what cannot be read tells the user so.
            Found::Song(path) | Found::Unreadable(path, _) => Some(path),
            Found::Skipped(_) => None,
        });
        let songs: Vec<_> = songs.take(MOST_SONGS + 1).collect();
        match songs.len() {
            0 => Err("It has no audio files.".into()),
            1..=MOST_SONGS => Ok(songs),
            _ => {
                Err(format!("It has more than {MOST_SONGS} songs. Choose a few that suit the mix."))
            }
        }
    }

    /// Scores one after the other. Taking one off the state's list stops that.
    fn load_songs(self: &Arc<Self>, mut songs: Vec<PathBuf>, is_shown_beside: bool) {
        self.store.update(|state| {
            songs.retain(|song| state.references.iter().all(|queued| queued.0 != *song));
            state.references.extend(songs.iter().map(|song| (song.clone(), 0)));
        });
        let is_wanted =
            |path: &PathBuf| self.reference_progress(path).is_some() && !self.is_closing();
        for path in songs.into_iter().filter(is_wanted) {
            let report = self.score_reference(&path);
            self.note_device();
            match report.why_unscored() {
                _ if !is_wanted(&path) => {}
                Some(reason) => self.refuse(&path, &reason),
                None => self.keep_song(name_of(&path), report, is_shown_beside),
            }
            self.store.update(|state| state.references.retain(|queued| queued.0 != path));
        }
    }

    /// A song that is loaded again counts once.
    fn keep_song(&self, name: String, report: Report, is_shown_beside: bool) {
        // The project should not give away where the file was.
        let report = Report { file: Some(name.clone()), ..report };
        self.store.update(|state| {
            let project = state.edit_project();
            project.snapshots.retain(|old| {
                (&old.report.file, old.report.meters) != (&report.file, report.meters)
            });
            project.shelve(Snapshot::new(name, Origin::Reference, report, 0.0));
            if is_shown_beside {
                project.beside = Some(project.last_id);
            }
        });
    }

    fn refuse(&self, path: &Path, reason: &str) {
        let problem = Notice::Problem(format!("{}: {reason}", name_of(path)));
        self.store.update(|state| state.notice = Some(problem));
    }

    fn score_reference(self: &Arc<Self>, path: &Path) -> Report {
        let pack = loop {
            match self.pack() {
                Some(Ok(pack)) => break pack,
                Some(Err(cause)) => return Report::failed(None, &cause),
                None if self.is_closing() => return Report::failed(None, &Error::Cancelled),
                None => thread::sleep(WAIT_FOR_PACK),
            }
        };
        score_file(&pack, path, None, |file| {
            let percent = (100.0 * file.progress().unwrap_or(0.0)) as u8;
            match self.reference_progress(path).filter(|_| !self.is_closing()) {
                None => return ControlFlow::Break(()),
                Some(shown) if shown == percent => {}
                Some(_) => self.store.update(|state| {
                    state.references.iter_mut().filter(|r| r.0 == path).for_each(|r| r.1 = percent);
                }),
            }
            ControlFlow::Continue(*CORES)
        })
    }

    fn reference_progress(&self, path: &Path) -> Option<u8> {
        self.store
            .state()
            .references
            .iter()
            .find(|reference| reference.0 == path)
            .map(|found| found.1)
    }
}

/// A file's name without its folder, fit to be shown.
pub(crate) fn name_of(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}
