//! A progress bar that shows only on a terminal, and a clean stop on Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::outcome::{Error, Interrupted};

/// Counts the steps of a long job. The bar is erased when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    interrupted: Arc<AtomicBool>,
}

impl Progress {
    /// Starts a job of `total` steps. From now on Ctrl-C makes [`advance`](Self::advance) fail, so that unfinished
    /// files are removed on the way out; a second one ends the process at once.
    pub fn new(total: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {eta} left");
        let bar = ProgressBar::new(total).with_finish(ProgressFinish::AndClear);
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // Without the handlers a signal still ends the process, only less tidily.
            let _ = flag::register_conditional_default(signal, interrupted.clone());
            let _ = flag::register(signal, interrupted.clone());
        }
        Self { bar, interrupted }
    }

    /// Counts one step.
    pub fn advance(&self) -> Result<(), Error> {
        self.bar.inc(1);
        if self.interrupted.load(Ordering::Relaxed) { Err(Interrupted.into()) } else { Ok(()) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // Nothing polls the flag any more, so the next signal must act at once.
        self.interrupted.store(true, Ordering::Relaxed);
    }
}
