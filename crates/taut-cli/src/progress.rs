//! A progress bar that shows only on a terminal, and a clean stop on Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::outcome::{Error, Interrupted};

/// The parts into which a job of stages is divided.
const PARTS: u64 = 1000;

/// Counts the steps of a long job. The bar is erased when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    interrupted: Arc<AtomicBool>,
}

impl Progress {
    /// Starts a job of `total` steps. From now on Ctrl-C makes [`advance`](Self::advance) fail, so that unfinished
    /// files are removed on the way out; a second one ends the process at once.
    pub fn new(total: u64) -> Self {
        Self::styled(total, "{wide_bar} {pos}/{len} steps, {eta} left")
    }

    /// Starts a job whose stages are given to [`show`](Self::show).
    pub fn in_stages() -> Self {
        Self::styled(PARTS, "{wide_bar} {msg:13} {elapsed}")
    }

    fn styled(total: u64, template: &str) -> Self {
        let style = ProgressStyle::with_template(template);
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
        self.check()
    }

    /// Shows the stage, and the share of the job that is done.
    pub fn show(&self, stage: &'static str, share: f64) -> Result<(), Error> {
        self.bar.set_position((share * PARTS as f64) as u64);
        self.bar.set_message(stage);
        self.check()
    }

    fn check(&self) -> Result<(), Error> {
        if self.interrupted.load(Ordering::Relaxed) { Err(Interrupted.into()) } else { Ok(()) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // Nothing polls the flag any more, so the next signal must act at once.
        self.interrupted.store(true, Ordering::Relaxed);
    }
}
