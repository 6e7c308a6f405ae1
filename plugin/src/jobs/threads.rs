//! Our threads, and how they are ended when an instance closes or the process exits.

use std::sync::{Arc, LazyLock, Weak};
use std::thread::{self, JoinHandle, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::audio::exit::{IS_EXITING, is_exiting};

/// How often a thread that is being waited for is looked at.
pub(crate) const GLANCE: Duration = Duration::from_millis(2);

/// How many threads can run at once.
pub(crate) static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Every thread that is running, with what it holds until it ends.
static RUNNING: Mutex<Vec<(ThreadId, Weak<()>)>> = Mutex::new(Vec::new());

/// Runs `work` at low priority. The error is the cause, for a message.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, String> {
    let (mut running, life) = (RUNNING.lock(), Arc::new(()));
    if is_exiting() {
        return Err("the host is closing".into());
    }
    let sign = Arc::downgrade(&life);
    let thread = thread::Builder::new().name("songscore".into()).spawn(move || {
        let _life = life;
        give_way();
        work();
    });
    let thread = thread.map_err(|cause| cause.to_string())?;
    running.retain(|thread| thread.1.strong_count() > 0);
    running.push((thread.thread().id(), sign));
    Ok(thread)
}

/// Lets the host and its other plugins come before the calling thread. A system that refuses leaves
/// it as it was, which works too.
#[cfg(not(target_os = "macos"))]
fn give_way() {
    use thread_priority::{ThreadPriority, ThreadPriorityValue};

    /// Of 99, where 50 is normal.
    const PRIORITY: u8 = 35;
    if let Ok(priority) = ThreadPriorityValue::try_from(PRIORITY) {
        ThreadPriority::Crossplatform(priority).set_for_current().ok();
    }
}

/// The system's class for background work whose progress the user follows. The one below it may be
/// held back for minutes, while a bounce waits.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn give_way() {
    // SAFETY: it has no requirements.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}

/// Breaks off whatever model `thread` runs, until it `has_ended` or `deadline` has come.
pub(crate) fn stop(thread: ThreadId, deadline: Instant, has_ended: impl Fn() -> bool) -> bool {
    while !has_ended() && Instant::now() < deadline {
        songscore_engine::interrupt(thread);
        thread::sleep(GLANCE);
    }
    has_ended()
}

/// A host may exit with plugins still at work, and ONNX Runtime's own exit handlers would then free
/// what those are using. Handlers run the newest first, so ours is added again after each load, and
/// as the calling thread ends: if that is the one that exits, its locals go before any handler.
#[cfg(unix)]
#[allow(unsafe_code)]
pub(crate) fn prepare_for_exit() {
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering::SeqCst;

    /// Long enough for a large pack to finish loading, which cannot be broken off.
    const PATIENCE: Duration = Duration::from_secs(30);
    static PROCESS: OnceLock<u32> = OnceLock::new();

    extern "C" fn stop_all() {
        // A child that was forked has none of our threads.
        if PROCESS.get() == Some(&std::process::id()) && !IS_EXITING.swap(true, SeqCst) {
            let (running, deadline) = (RUNNING.lock().clone(), Instant::now() + PATIENCE);
            for (thread, life) in running {
                stop(thread, deadline, || life.strong_count() == 0);
            }
        }
    }
    struct AddsHandler;
    impl Drop for AddsHandler {
        fn drop(&mut self) {
            // SAFETY: the library is never unloaded (`build.rs`), so the function stays.
            unsafe { libc::atexit(stop_all) };
        }
    }
    thread_local!(static AT_THE_END: AddsHandler = const { AddsHandler });

    PROCESS.get_or_init(std::process::id);
    AT_THE_END.try_with(|_| ()).ok();
    drop(AddsHandler);
}

/// Windows ends all other threads before any exit handler runs. It only has to keep the library
/// loaded, for the reasons in `build.rs`.
#[cfg(windows)]
#[allow(unsafe_code)]
pub(crate) fn prepare_for_exit() {
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    };

    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: the address is in this library, and the handle has somewhere to go.
    unsafe { GetModuleHandleExW(flags, IS_EXITING.as_ptr().cast(), &mut std::ptr::null_mut()) };
}
