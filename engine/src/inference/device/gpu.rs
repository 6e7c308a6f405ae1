//! A pack's use of the GPU: whether each graph is worth running there, and giving it up if it fails.
//!
//! Starting a GPU takes seconds. So under [`Device::Auto`] a pack starts on the CPU, and once it has
//! spent [`TRIAL_AFTER`] there, each graph gets one trial on inputs that the CPU has just run. In a
//! host, only a [`HEAVY`] graph does. Single runs and batches have a trial each, since a light graph
//! can lose the one and win the other.

use std::env;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ort::session::Session;
use ort::value::Outlet;
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::inference::device::{Device, is_in_a_host};
use crate::inference::runtime::library::gist;
use crate::inference::runtime::provider::Provider;
use crate::inference::tensors::{Input, Outputs};

const TRIAL_AFTER: Duration = Duration::from_secs(2);
/// A run is for 2.5 s of audio or more, so the CPU keeps up with any graph that is quicker than this.
const HEAVY: Duration = Duration::from_millis(500);
/// A driver that hangs must not hold up a plugin that is closing.
const PATIENCE: Duration = Duration::from_secs(1);
/// The first run compiles shaders, and the second fills caches.
const TRIAL_RUNS: usize = 3;
/// Of an output's root mean square. Rounding stays far under this, and a faulty kernel does not.
const TOLERANCE: f64 = 1e-3;
/// Gives a software adapter a trial too, so that the move can be tested without a card.
const TRY_SOFTWARE: &str = "SONGSCORE_TRY_SOFTWARE_GPU";

/// Sessions share the provider's one device, which serves a thread at a time.
static TURN: Mutex<()> = Mutex::new(());
/// The threads that have [`TURN`] or wait for it.
static QUEUE: AtomicU32 = AtomicU32::new(0);

/// Shared by a pack's graphs.
#[derive(Default)]
pub(crate) struct Gpu {
    on_the_cpu: Mutex<Duration>,
    is_taken: AtomicBool,
    /// Why it was given up.
    failure: OnceLock<String>,
}

/// One graph's part in that, for batches of one size.
pub(crate) struct GpuGraph {
    gpu: Arc<Gpu>,
    rows: usize,
    /// Locked after [`TURN`].
    session: Mutex<Option<Session>>,
    /// With this many threads in the queue the CPU would finish first. Zero keeps it off the GPU.
    longest_queue: AtomicU32,
    /// Until the trial.
    to_beat: Mutex<Option<CpuTimes>>,
}

#[derive(Clone, Copy)]
struct CpuTimes {
    best: Duration,
    runs: usize,
}

impl CpuTimes {
    const NONE: Self = Self { best: Duration::MAX, runs: 0 };

    fn with(self, took: Duration) -> Self {
        Self { best: self.best.min(took), runs: self.runs + 1 }
    }

    /// One slow run may only have been kept waiting by the host.
    fn is_heavy(self) -> bool {
        self.runs >= TRIAL_RUNS && self.best >= HEAVY
    }
}

impl Gpu {
    pub fn is_in_use(&self) -> bool {
        self.is_taken.load(Relaxed) && self.failure.get().is_none()
    }

    /// A sentence for the user, once the GPU has failed.
    pub fn note(&self) -> Option<String> {
        Some(format!("The GPU failed ({}), so the CPU took over.", self.failure.get()?))
    }
}

impl GpuGraph {
    /// There is none for [`Device::Cpu`].
    pub fn new(gpu: &Arc<Gpu>, device: Device, rows: usize) -> Option<Self> {
        (device != Device::Cpu).then(|| Self {
            gpu: gpu.clone(),
            rows,
            session: Mutex::new(None),
            longest_queue: AtomicU32::new(if device == Device::Gpu { u32::MAX } else { 0 }),
            to_beat: Mutex::new((device == Device::Auto).then_some(CpuTimes::NONE)),
        })
    }

    /// Takes the GPU now, with no trial.
    pub fn start(&self, onnx: &[u8]) -> Result<()> {
        let _turn = TURN.lock();
        self.take(Provider::find()?.session(onnx, self.rows)?, u32::MAX);
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_taken(&self) -> bool {
        self.longest_queue.load(Relaxed) > 0 && self.gpu.is_in_use()
    }

    /// Reads its session, if it has one.
    pub fn inspect<T>(&self, read: impl FnOnce(&Session) -> T) -> Option<T> {
        self.session.lock().as_ref().map(read)
    }

    /// Runs a batch, which need not be full. Gives nothing where that must be done some other way.
    pub fn run(&self, onnx: &[u8], each: &[&[Input]]) -> Option<Result<Vec<Outputs>>> {
        let longest = self.longest_queue.load(Relaxed);
        QUEUE.fetch_update(Relaxed, Relaxed, |queue| (queue < longest).then(|| queue + 1)).ok()?;
        let (_turn, mut session) = (TURN.lock(), self.session.lock());
        // Live play has no batches, so their session waits for the first.
        if session.is_none() && self.is_taken() {
            *session = Provider::find().ok().and_then(|provider| self.open(&provider, onnx));
        }
        let usable = session.as_mut().filter(|_| self.gpu.is_in_use());
        let outputs = usable.map(|session| Outputs::of(session, self.rows, each));
        QUEUE.fetch_sub(1, Relaxed);
        if matches!(outputs, Some(Err(Error::Cancelled))) {
            return outputs;
        }
        if let Some(Err(Error::Model(cause))) = &outputs {
            self.gpu.failure.get_or_init(|| gist(cause).into());
        }
        let outputs = outputs.and_then(Result::ok);
        if outputs.is_none() {
            self.longest_queue.store(0, Relaxed);
            *session = None;
        }
        outputs.map(Ok)
    }

    /// Returns all that its pack has spent on the CPU.
    pub fn add_cpu_time(&self, took: Duration) -> Duration {
        let mut spent = self.gpu.on_the_cpu.lock();
        *spent += took;
        *spent
    }

    /// Notes that the CPU `took` this long for `outputs`, and holds the trial if it is due, now that
    /// so much has been `spent`.
    pub fn consider(
        &self,
        onnx: &[u8],
        inputs: &[Input],
        outputs: &Outputs,
        took: Duration,
        spent: Duration,
    ) {
        let mut to_beat = self.to_beat.lock();
        *to_beat = to_beat.map(|times| times.with(took));
        let due =
            to_beat.take_if(|times| spent >= TRIAL_AFTER && (!is_in_a_host() || times.is_heavy()));
        drop(to_beat);
        let is_worth_it = |it: &Provider| !it.is_software || env::var_os(TRY_SOFTWARE).is_some();
        // A GPU that is absent or does not start was not asked for, so nothing is said of it.
        if let Some(to_beat) = due
            && let Some(provider) = Provider::find().ok().filter(is_worth_it)
        {
            let _turn = TURN.lock();
            if let Some(mut session) = self.open(&provider, onnx) {
                let run = || Outputs::of(&mut session, self.rows, &vec![inputs; self.rows]);
                let times = trial(run, outputs, to_beat.best * self.rows as u32);
                if times > 0 {
                    self.take(session, times);
                }
            }
        }
    }

    /// A graph that lacks the axis `batch` has no session for more than one row.
    fn open(&self, provider: &Provider, onnx: &[u8]) -> Option<Session> {
        let session = provider.session(onnx, self.rows).ok()?;
        let has_rows = |it: &Outlet| {
            it.dtype().tensor_shape().and_then(|shape| shape.first()) == Some(&(self.rows as i64))
        };
        let fits = self.rows == 1 || session.inputs().iter().chain(session.outputs()).all(has_rows);
        fits.then_some(session)
    }

    fn take(&self, session: Session, longest_queue: u32) {
        *self.session.lock() = Some(session);
        self.gpu.is_taken.store(true, Relaxed);
        self.longest_queue.store(longest_queue, Relaxed);
    }
}

/// How many times `run` fits into `to_beat`. Zero if it fails, or does not give `expected` in each row.
fn trial(
    mut run: impl FnMut() -> Result<Vec<Outputs>>,
    expected: &Outputs,
    to_beat: Duration,
) -> u32 {
    let mut best = Duration::MAX;
    for _ in 0..TRIAL_RUNS {
        let started = Instant::now();
        let outputs = run();
        best = best.min(started.elapsed());
        if !outputs.is_ok_and(|rows| rows.iter().all(|row| row.is_close_to(expected, TOLERANCE))) {
            return 0;
        }
    }
    to_beat.div_duration_f32(best) as u32
}

impl Drop for GpuGraph {
    fn drop(&mut self) {
        if let Some(session) = self.session.get_mut().take() {
            match TURN.try_lock_for(PATIENCE) {
                Some(_turn) => drop(session),
                None => std::mem::forget(session),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inference::pack::Pack;

    #[test]
    fn a_graph_is_heavy_only_if_it_is_slow_every_time() {
        let is_heavy = |ms: &[u64]| {
            let times = ms.iter().map(|&ms| Duration::from_millis(ms));
            times.fold(CpuTimes::NONE, CpuTimes::with).is_heavy()
        };
        let runs: [&[u64]; 4] = [&[20; 500], &[3000], &[3000, 900, 20, 900], &[3000, 900, 900]];
        assert_eq!(runs.map(is_heavy), [false, false, false, true]);
    }

    #[test]
    fn a_trial_is_won_only_by_being_faster_and_right() {
        let pack = Pack::load(&Default::default()).unwrap();
        let framing = pack.manifest().framing();
        let shape = [1, 3, framing.frames(), framing.bins()];
        let mask = |period: usize| {
            let power: Vec<_> = (0..shape.iter().product()).map(|i| (i % period) as f32).collect();
            pack.separator.run_each(&[[("spectrum", &shape[..], &power[..])]])
        };
        let (expected, a_day) = (mask(7).unwrap().remove(0), Duration::from_secs(86_400));
        assert!(trial(|| mask(7), &expected, a_day) > 1);
        assert_eq!(trial(|| mask(7), &expected, Duration::ZERO), 0);
        assert_eq!(trial(|| mask(400), &expected, a_day), 0);
        assert_eq!(trial(|| Err(Error::Model("it is lost".into())), &expected, a_day), 0);
    }
}
