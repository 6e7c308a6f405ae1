//! Lets a batch write what it has finished before Ctrl-C, or a cluster's time limit, ends it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::{io, process};

/// The signal that came, or zero.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Shows that signals are being watched for.
pub struct Interrupt(());

impl Interrupt {
    /// A second signal ends the process at once.
    pub fn watch() -> io::Result<Self> {
        watch().map(Self)
    }

    pub fn has_come(&self) -> bool {
        SIGNAL.load(Ordering::Relaxed) != 0
    }

    /// If a signal has come, dies of it, so that a shell's loop stops too.
    pub fn obey(&self, last_words: Option<&anyhow::Error>) {
        if self.has_come() {
            last_words.inspect(|error| eprintln!("songscore: {error:#}"));
            die_of(SIGNAL.load(Ordering::Relaxed) as i32);
        }
    }
}

#[cfg(unix)]
fn watch() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::flag;

    let has_come = Arc::default();
    for number in [SIGINT, SIGTERM] {
        flag::register_conditional_default(number, Arc::clone(&has_come))?;
        flag::register(number, Arc::clone(&has_come))?;
        flag::register_usize(number, Arc::clone(&SIGNAL), number as usize)?;
    }
    // A limit on a file's size is then a failed write, as a full disk is.
    flag::register(SIGXFSZ, Arc::default()).map(drop)
}

#[cfg(unix)]
fn die_of(signal: i32) -> ! {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    process::exit(128 + signal)
}

/// Ctrl-C, Ctrl-Break and the console's closing. The C library's signals would end the process with
/// status 3, which says that a file misses its target.
#[cfg(windows)]
#[allow(unsafe_code, reason = "it asks Windows")]
fn watch() -> io::Result<()> {
    extern "system" fn handle(_event: u32) -> i32 {
        // Each event has a thread of its own, and a console that is closing waits only for that.
        if SIGNAL.swap(1, Ordering::Relaxed) == 0 {
            loop {
                std::thread::park();
            }
        }
        die_of(1)
    }
    // SAFETY: the handler lasts as long as the process.
    match unsafe { windows_sys::Win32::System::Console::SetConsoleCtrlHandler(Some(handle), 1) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

#[cfg(windows)]
fn die_of(_: i32) -> ! {
    process::exit(windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT)
}
