//! How far an examination has come, and whether it must stop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How far an examination has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What the doctor is doing, in a word or two.
    pub stage: &'static str,
    /// An estimate of the share that is done. It rises from 0 towards 1.
    pub share: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Checks,
    Watching,
    Hair,
    Experiments,
    Cures,
}

/// Each stage's name, and the share that is done at its end.
const STAGES: [(&str, f64); 5] =
    [("checking", 0.03), ("watching", 0.25), ("testing hair", 0.35), ("experimenting", 0.6), ("confirming", 1.0)];

pub(crate) struct Clock {
    deadline: Option<Instant>,
    stopped: AtomicBool,
    /// Whether any run was cut short.
    cut: AtomicBool,
    /// The stage and the steps that it may take.
    stage: Mutex<(Stage, f64)>,
    steps: AtomicU64,
}

impl Clock {
    pub fn new(limit: Option<Duration>) -> Self {
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { deadline, stopped: false.into(), cut: false.into(), stage: (Stage::Checks, 1.0).into(), steps: 0.into() }
    }

    pub fn begin(&self, stage: Stage, steps: f64) {
        let mut current = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        *current = (stage, steps.max(1.0));
        self.steps.store(0, Relaxed);
    }

    /// Counts a step that is about to be taken, or refuses it.
    pub fn allows_step(&self) -> bool {
        self.steps.fetch_add(1, Relaxed);
        let over = self.stopped.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        self.cut.fetch_or(over, Relaxed);
        !over
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn has_run_out(&self) -> bool {
        self.cut.load(Relaxed)
    }

    pub fn progress(&self) -> Progress {
        let current = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        let index = current.0 as usize;
        let done = self.steps.load(Relaxed) as f64 / current.1;
        let from = index.checked_sub(1).map_or(0.0, |last| STAGES[last].1);
        let (stage, to) = STAGES[index];
        // A stage's length is only a guess, so its end is approached and never reached.
        Progress { stage, share: from + (to - from) * done / (1.0 + done * done).sqrt() }
    }
}
