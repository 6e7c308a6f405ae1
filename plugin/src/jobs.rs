//! Work that the editor asks for. It runs on threads of its own, so the transport may be stopped.

use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use songscore_engine::{Report, printable, score_file};
use thread_priority::{ThreadPriority, ThreadPriorityValue};

use crate::memory::Origin;
use crate::view::{Notice, PackState};
use crate::{Link, reports};

/// Of 99, where 50 is normal: the host and its other plugins come first.
const PRIORITY: u8 = 35;

#[derive(Default)]
pub(crate) struct Jobs {
    threads: Mutex<Vec<JoinHandle<()>>>,
    is_closing: AtomicBool,
}

/// Runs `work` at low priority. If it panics or cannot start, `failed` is told why.
pub(crate) fn spawn(
    link: &Arc<Link>,
    work: impl FnOnce(&Link) + Send + 'static,
    failed: fn(&Link, &str),
) -> Option<JoinHandle<()>> {
    let shared = link.clone();
    let thread = thread::Builder::new().name("songscore".into()).spawn(move || {
        if let Ok(priority) = ThreadPriorityValue::try_from(PRIORITY) {
            // A system that refuses leaves the thread as it was, which works too.
            ThreadPriority::Crossplatform(priority).set_for_current().ok();
        }
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| work(&shared))) {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied());
            failed(&shared, cause.unwrap_or("an unknown fault"));
        }
    });
    thread.inspect_err(|cause| failed(link, &cause.to_string())).ok()
}

impl Link {
    /// Stops the jobs that can be stopped, and waits for them all: the library may be unloaded next.
    pub fn close(&self) {
        self.jobs.is_closing.store(true, Relaxed);
        let threads = std::mem::take(&mut *self.jobs.threads.lock());
        // Their panics are caught inside.
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.jobs.is_closing.load(Relaxed)
    }

    pub(crate) fn preload(self: &Arc<Self>) {
        if self
            .update(|view| {
                matches!(view.pack, PackState::Unloaded).then(|| view.pack = PackState::Loading)
            })
            .is_some()
        {
            self.start_job(|link| drop(link.pack()));
        }
    }

    pub(crate) fn export(self: &Arc<Self>, title: String, report: Report, offset_s: f64) {
        self.start_job(move |link| reports::write(link, &title, &report, offset_s));
    }

    /// Scores the file, and shows it beside the mix. Taking it off the view's list stops that.
    pub(crate) fn load_reference(self: &Arc<Self>, path: PathBuf) {
        if self.reference_progress(&path).is_some() {
            return;
        }
        self.update(|view| view.references.push((path.clone(), 0)));
        self.start_job(move |link| {
            let name = printable(&path.file_name().unwrap_or_default().to_string_lossy());
            let report = link.score_reference(&path);
            let is_wanted = link.reference_progress(&path).is_some();
            link.update(|view| {
                view.references.retain(|reference| reference.0 != path);
                match report.why_unscored() {
                    _ if !is_wanted => {}
                    Some(reason) => {
                        view.notice = Some(Notice::Problem(format!("{name}: {reason}")))
                    }
                    None => {
                        // The project should not give away where the file was.
                        let report = Report { file: Some(name.clone()), ..report };
                        view.remember().shelve(name, Origin::Reference, report, 0.0);
                        view.memory.beside = Some(view.memory.last_id);
                    }
                }
            });
        });
    }

    fn score_reference(&self, path: &Path) -> Report {
        let pack = match self.pack() {
            Ok(pack) => pack,
            Err(cause) => return Report::failed(None, &cause),
        };
        score_file(&pack, path, None, |file| {
            let percent = (100.0 * file.progress().unwrap_or(0.0)) as u8;
            match self.reference_progress(path).filter(|_| !self.is_closing()) {
                None => return ControlFlow::Break(()),
                Some(shown) if shown == percent => {}
                Some(_) => self.update(|view| {
                    view.references.iter_mut().filter(|r| r.0 == path).for_each(|r| r.1 = percent);
                }),
            }
            ControlFlow::Continue(())
        })
    }

    fn reference_progress(&self, path: &Path) -> Option<u8> {
        self.view().references.iter().find(|reference| reference.0 == path).map(|found| found.1)
    }

    pub(crate) fn start_job(self: &Arc<Self>, work: impl FnOnce(&Link) + Send + 'static) {
        let mut threads = self.jobs.threads.lock();
        threads.retain(|thread| !thread.is_finished());
        threads.extend(spawn(self, work, |link, cause| {
            link.update(|view| {
                view.notice = Some(Notice::Problem(format!("That failed: {cause}.")))
            });
        }));
    }
}
