//! Runs stages on threads that the host lends.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::queue::Task;

/// A job system of your own, on which a world does the work that it would give to taut's threads.
pub trait Executor: Send + Sync {
    /// How many threads it has, the caller of [`run`](Self::run) included. It is asked once.
    fn threads(&self) -> usize;

    /// Calls `job` up to `count` times at once, on any threads, and returns when those calls have. It is called many times in a
    /// step.
    ///
    /// Each call takes tasks until none is left, never waits for another, and never panics. So fewer calls only take longer,
    /// and with none the world does the work itself.
    fn run(&self, count: usize, job: &(dyn Fn() + Sync));
}

/// Runs one stage. Whatever the executor does, no task runs twice and no two at once share a thread's number.
pub(super) fn run(executor: &dyn Executor, threads: usize, count: usize, task: Task) {
    let next_thread = AtomicUsize::new(0);
    let next_task = AtomicUsize::new(0);
    let panic = Mutex::new(None);
    let work = |thread: usize| {
        let claims = std::iter::repeat_with(|| next_task.fetch_add(1, Relaxed));
        claims.take_while(|&index| index < count).for_each(|index| task(index, thread));
    };
    executor.run(threads.min(count), &|| {
        let thread = next_thread.fetch_add(1, Relaxed);
        if thread < threads
            && let Err(caught) = catch_unwind(AssertUnwindSafe(|| work(thread)))
        {
            *panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(caught);
        }
    });
    if let Some(caught) = panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
        resume_unwind(caught);
    }
    work(0);
}
