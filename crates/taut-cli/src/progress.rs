//! A progress bar that shows only on a terminal, and a clean stop on Ctrl-C.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::outcome::{Error, Interrupted};
use crate::signals;

/// The parts into which a job of stages is divided.
const PARTS: u64 = 1000;

/// Counts the steps of a long job. The bar is erased when this is dropped.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    /// Starts a job of `total` steps. Ctrl-C makes [`advance`](Self::advance) fail.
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
        Self { bar }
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

    /// Hides the bar while `print` prints.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    fn check(&self) -> Result<(), Error> {
        if signals::should_stop() { Err(Interrupted.into()) } else { Ok(()) }
    }
}
