//! Stops the command on Ctrl-C, `kill` or a hang-up, and leaves no unfinished file behind.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

use crate::outcome::{INTERRUPTED_STATUS, Interrupted};
use crate::print;

/// How often the flag is read, and how long a loop then has to stop by itself and erase its progress bar.
const PATIENCE: Duration = Duration::from_millis(100);

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Whether a signal has asked the command to stop.
pub fn should_stop() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// Takes over the signals. Work that does not ask [`should_stop`] is ended by a thread that this starts.
pub fn watch() {
    let signals: Vec<c_int> = TERM_SIGNALS.iter().copied().chain(hang_up()).collect();
    // Without the thread or the handlers a signal still ends the process, only less tidily.
    let watched = signals.clone();
    if thread::Builder::new().spawn(move || exit_when_asked(&watched)).is_ok() {
        for signal in signals {
            let _ = flag::register(signal, STOP.clone());
        }
    }
}

fn exit_when_asked(signals: &[c_int]) -> ! {
    while !should_stop() {
        thread::sleep(PATIENCE);
    }
    thread::sleep(PATIENCE);
    taut_formats::abandon_outputs();
    // Standard error may be blocked, so a further signal now acts at once.
    for &signal in signals {
        let _ = flag::register_conditional_default(signal, STOP.clone());
    }
    print::note(format_args!("error: {Interrupted}"));
    low_level::exit(INTERRUPTED_STATUS.into())
}

/// SIGHUP, unless `nohup` has set it to be ignored, which a handler would undo.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<c_int> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the present one.
    let handler = unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present);
        present.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}
