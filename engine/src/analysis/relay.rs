//! Runs the graphs on one batch, on another thread if need be, while the next batch is prepared.
//!
//! Only one batch is ever under way, and each follows the last, so threads make no difference to the
//! results. A thread lives for one batch, and none is left waiting in a host.

use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;

use crate::analysis::cutting::Batch;
use crate::analysis::scoring::{self, Verdict};
use crate::analysis::windows::{EncodedChunk, Windower};
use crate::error::{Result, guarded};
use crate::inference::device::spawn;
use crate::inference::interrupt::{interrupt, wait_for};
use crate::inference::pack::Pack;

pub(crate) struct Relay {
    work: Arc<Mutex<Work>>,
    /// The thread that has it.
    away: Option<JoinHandle<()>>,
}

struct Work {
    windower: Windower,
    batch: Batch,
    /// Until they are collected.
    verdicts: Option<Result<Vec<Verdict>>>,
}

impl Relay {
    pub fn new(pack: Arc<Pack>) -> Self {
        let work = Work { windower: Windower::new(pack), batch: Batch::default(), verdicts: None };
        Self { work: Arc::new(Mutex::new(work)), away: None }
    }

    /// Takes `batch`, and returns the windows that are done. If it is heard `aside`, its own are not
    /// yet among them, and the batch before it is left in its place.
    pub fn hear(&mut self, batch: &mut Batch, aside: bool) -> Result<Vec<Verdict>> {
        let mut done = self.collect()?;
        std::mem::swap(&mut self.work.lock().batch, batch);
        let work = self.work.clone();
        self.away = aside.then(|| spawn(move || work.lock().run())).flatten();
        if self.away.is_none() {
            self.work.lock().run();
            std::mem::swap(&mut self.work.lock().batch, batch);
            done.append(&mut self.collect()?);
        }
        Ok(done)
    }

    /// The newest chunks that the graphs have been given, at most a window of them.
    pub fn recent(&mut self) -> Vec<EncodedChunk> {
        self.away.take().into_iter().for_each(wait_for);
        self.work.lock().windower.recent.clone()
    }

    fn collect(&mut self) -> Result<Vec<Verdict>> {
        self.away.take().into_iter().for_each(wait_for);
        self.work.lock().verdicts.take().unwrap_or(Ok(Vec::new()))
    }
}

impl Work {
    fn run(&mut self) {
        self.verdicts = Some(guarded(|| {
            let windows = self.windower.hear(&self.batch)?;
            scoring::score(&self.windower.pack, &windows)
        }));
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some(thread) = self.away.take() {
            interrupt(thread.thread().id());
            wait_for(thread);
        }
    }
}
