//! The engine threads. However many instances there are, their workers take turns on a few.

use std::collections::VecDeque;
use std::thread::{self, JoinHandle, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::analysis::worker::Worker;
use crate::audio::exit::is_exiting;
use crate::jobs::threads::{self, CORES, GLANCE};

/// With two, one slow pack does not hold up the other instances.
const FEWEST_THREADS: usize = 2;
const MOST_THREADS: usize = 4;
/// A worker that is closing has this long to finish a live take, before its model is broken off.
const GRACE: Duration = Duration::from_millis(1500);
/// A model that has been broken off has this long to return, which a hung driver never does.
const LAST_STEP: Duration = Duration::from_secs(3);
/// The host is held for a bounce's report no longer than this.
const DEADLINE: Duration = Duration::from_secs(20);
/// A thread with no worker to wait for looks this often for the process's exit.
const LONGEST_REST: Duration = Duration::from_secs(1);

static POOL: Mutex<Pool> = Mutex::new(Pool {
    waiting: VecDeque::new(),
    busy: Vec::new(),
    threads: Vec::new(),
    last_number: 0,
});
static CHANGED: Condvar = Condvar::new();

struct Pool {
    /// In the order of their turns.
    waiting: VecDeque<Waiting>,
    /// Each worker that is having its turn, and where.
    busy: Vec<(u64, ThreadId)>,
    /// One that is taken off this list ends.
    threads: Vec<JoinHandle<()>>,
    last_number: u64,
}

struct Waiting {
    number: u64,
    due: Instant,
    worker: Box<Worker>,
}

/// A worker's place in the pool.
pub(crate) struct PoolSlot(u64);

impl PoolSlot {
    /// The error is why there is no thread.
    pub fn new(worker: Worker) -> Result<Self, String> {
        let mut pool = POOL.lock();
        let wanted = (pool.workers() + 1).min((*CORES / 2).clamp(FEWEST_THREADS, MOST_THREADS));
        if pool.threads.len() < wanted {
            match threads::spawn(work) {
                Ok(thread) => pool.threads.push(thread),
                Err(cause) if pool.threads.is_empty() => return Err(cause),
                Err(_) => {}
            }
        }
        pool.last_number += 1;
        let (number, worker) = (pool.last_number, Box::new(worker));
        pool.waiting.push_back(Waiting { number, due: Instant::now(), worker });
        CHANGED.notify_one();
        Ok(Self(number))
    }

    /// Waits for the worker, whose ring has been closed, to end: until the [`DEADLINE`] if it
    /// `owes_a_report`, which it then finishes alone, and otherwise not for long. Returns whether it
    /// had to be cut short.
    pub fn leave(self, owes_a_report: impl Fn() -> bool) -> bool {
        let (closed, mut pool) = (Instant::now(), POOL.lock());
        let (mut is_cut_short, mut deadline) = (false, closed + DEADLINE);
        while !is_exiting() && Instant::now() < deadline {
            let is_overdue = closed.elapsed() > GRACE && !owes_a_report();
            let busy = pool.busy.iter().find(|busy| busy.0 == self.0).map(|busy| busy.1);
            match (pool.waiting.iter().position(|waiting| waiting.number == self.0), busy) {
                (None, None) => break,
                (Some(index), _) if is_overdue => drop(pool.waiting.remove(index)),
                (Some(index), _) => pool.waiting[index].due = closed,
                (_, Some(thread)) if is_overdue => songscore_engine::interrupt(thread),
                (_, Some(_)) => {}
            }
            if is_overdue && !std::mem::replace(&mut is_cut_short, true) {
                deadline = deadline.min(Instant::now() + LAST_STEP);
            }
            CHANGED.notify_all();
            MutexGuard::unlocked(&mut pool, || thread::sleep(GLANCE));
        }
        if pool.workers() == 0 && !is_exiting() {
            let threads = std::mem::take(&mut pool.threads);
            drop(pool);
            CHANGED.notify_all();
            // A worker catches its own panics.
            threads.into_iter().for_each(|thread| drop(thread.join()));
        }
        is_cut_short
    }
}

impl Pool {
    fn workers(&self) -> usize {
        self.waiting.len() + self.busy.len()
    }
}

fn work() {
    let (me, mut pool) = (thread::current().id(), POOL.lock());
    while !is_exiting() && pool.threads.iter().any(|thread| thread.thread().id() == me) {
        let now = Instant::now();
        let next = pool.waiting.iter().position(|waiting| waiting.due <= now);
        let Some(Waiting { number, mut worker, .. }) = next.and_then(|i| pool.waiting.remove(i))
        else {
            let due = pool.waiting.iter().map(|waiting| waiting.due);
            let due = due.fold(now + LONGEST_REST, Instant::min);
            CHANGED.wait_until(&mut pool, due);
            continue;
        };
        pool.busy.push((number, me));
        // Another thread may be resting for longer than the others can wait.
        if !pool.waiting.is_empty() {
            CHANGED.notify_one();
        }
        let again = MutexGuard::unlocked(&mut pool, || Some((worker.turn()?, worker)));
        pool.busy.retain(|busy| busy.0 != number);
        let again =
            again.map(|(pause, worker)| Waiting { number, due: Instant::now() + pause, worker });
        pool.waiting.extend(again);
    }
}
