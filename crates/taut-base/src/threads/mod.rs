//! Threads that share out the tasks of one stage.
//!
//! A stage ends when its tasks are done, not when every thread has arrived, so a thread that the system has paused
//! holds nobody up unless it is in the middle of a task. The caller alone can finish any stage.
#![allow(unsafe_code)]

mod executor;
mod queue;
mod shared;
mod workers;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub use executor::Executor;
pub use shared::{SharedSlice, are_distinct, prefetch};
use workers::Workers;

use crate::stopwatch::Stopwatch;

/// Far above any real machine; it bounds what a mistyped setting can start.
pub const MOST_THREADS: usize = 1024;

/// The calling thread and its workers. Workers start when a stage first has work for them, and all pools of one size share them.
pub struct ThreadPool {
    threads: usize,
    workers: Option<Arc<Workers>>,
    /// In place of those.
    executor: Option<Arc<dyn Executor>>,
    /// The wall time of the stages that were shared out.
    shared_time: Duration,
}

impl ThreadPool {
    /// A pool of `threads`, the caller included. Zero means one for each core.
    #[inline]
    pub fn new(threads: usize) -> Self {
        let threads = if threads == 0 { cores() } else { threads };
        Self { threads, workers: None, executor: None, shared_time: Duration::ZERO }
    }

    /// A pool that starts no threads.
    pub fn lent(executor: Arc<dyn Executor>) -> Self {
        Self { executor: Some(Arc::clone(&executor)), ..Self::new(executor.threads().clamp(1, MOST_THREADS)) }
    }

    pub fn is_lent(&self) -> bool {
        self.executor.is_some()
    }

    /// How many threads may work at once.
    #[inline]
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The wall time of the stages that were shared out since this was last called.
    pub fn take_shared_time(&mut self) -> Duration {
        std::mem::take(&mut self.shared_time)
    }

    /// Calls `task(index, thread)` once for each index below `count`. No two calls at once share a `thread`, which is
    /// below [`threads`](Self::threads). A task's panic reaches the caller once the other tasks are done.
    #[inline]
    pub fn each(&mut self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        if count <= 1 || self.threads == 1 {
            (0..count).for_each(|index| task(index, 0));
        } else {
            self.share(count, task);
        }
    }

    fn share(&mut self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        let mut watch = Stopwatch::start();
        match &self.executor {
            Some(executor) => executor::run(&**executor, self.threads, count, task),
            None => self.share_with_workers(count, task),
        }
        self.shared_time += watch.lap();
    }

    fn share_with_workers(&mut self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        // Threads beyond the cores would take turns, and each would find its data in another core's cache.
        let workers = self.workers.get_or_insert_with(|| Workers::shared(self.threads.min(cores())));
        let own_tasks = workers.run(count, task);
        if own_tasks == count && workers.were_lost_in_a_fork() {
            self.workers = None;
        }
    }

    /// Calls `task(start, chunk)` for each run of `size` items, where `start` is the run's first index.
    pub fn chunks<T: Send + Sync>(&mut self, items: &mut [T], size: usize, task: impl Fn(usize, &mut [T]) + Sync) {
        self.chunks_with(items, size, &mut [(); MOST_THREADS], |start, chunk, ()| task(start, chunk));
    }

    /// As [`chunks`](Self::chunks), over the same indices of two slices.
    pub fn zipped_chunks<A: Send + Sync, B: Send + Sync>(
        &mut self,
        first: &mut [A],
        second: &mut [B],
        size: usize,
        task: impl Fn(&mut [A], &mut [B]) + Sync,
    ) {
        let second = SharedSlice::new(second);
        // SAFETY: no two chunks overlap.
        self.chunks(first, size, |start, chunk| task(chunk, unsafe { second.slice_mut(start..start + chunk.len()) }));
    }

    /// As [`chunks`](Self::chunks), and lends each call its thread's own entry of `scratch`.
    pub fn chunks_with<T: Send + Sync, W: Send + Sync>(
        &mut self,
        items: &mut [T],
        size: usize,
        scratch: &mut [W],
        task: impl Fn(usize, &mut [T], &mut W) + Sync,
    ) {
        let length = items.len();
        let items = SharedSlice::new(items);
        self.ranges_with(length, size, scratch, |range, scratch| {
            // SAFETY: no two ranges overlap.
            task(range.start, unsafe { items.slice_mut(range) }, scratch);
        });
    }

    /// Calls `task(range, scratch)` for each run of `size` indices below `count`, with its thread's own scratch.
    pub fn ranges_with<W: Send + Sync>(
        &mut self,
        count: usize,
        size: usize,
        scratch: &mut [W],
        task: impl Fn(Range<usize>, &mut W) + Sync,
    ) {
        let scratch = SharedSlice::new(scratch);
        self.each(count.div_ceil(size), &|index, thread| {
            // SAFETY: no two calls at once share a thread.
            task(index * size..count.min((index + 1) * size), unsafe { scratch.get_mut(thread) });
        });
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A copy has the same threads.
impl Clone for ThreadPool {
    fn clone(&self) -> Self {
        Self { workers: self.workers.clone(), executor: self.executor.clone(), ..Self::new(self.threads) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        let mut pool = ThreadPool::new(5);
        pool.workers = Some(Workers::shared(5));
        let mut items = vec![0; 103];
        for stage in 0..500 {
            pool.chunks(&mut items, 1 + stage % 17, |start, chunk| {
                chunk.iter_mut().enumerate().for_each(|(i, item)| *item += start + i);
            });
        }
        assert_eq!(items, (0..103).map(|i| 500 * i).collect::<Vec<_>>());
    }

    #[test]
    fn no_more_threads_start_than_there_are_cores() {
        let mut pool = ThreadPool::new(cores() + 3);
        pool.each(64, &|_, thread| assert!(thread < cores()));
        assert_eq!(pool.workers.as_ref().unwrap().count(), cores() - 1);
    }

    #[test]
    fn pools_of_one_size_share_their_workers_and_may_be_used_at_once_or_within_each_other() {
        let mut pools = [(); 3].map(|()| ThreadPool::new(4));
        std::thread::scope(|scope| {
            for pool in &mut pools {
                scope.spawn(|| {
                    let mut rows = [[0; 9]; 9];
                    for _ in 0..200 {
                        pool.chunks(&mut rows, 1, |_, rows| {
                            ThreadPool::new(4).chunks(&mut rows[0], 1, |_, item| item[0] += 1)
                        });
                    }
                    assert_eq!(rows, [[200; 9]; 9]);
                });
            }
        });
        assert!(
            pools
                .iter()
                .all(|pool| pool.workers.as_ref().map(Arc::as_ptr) == pools[0].workers.as_ref().map(Arc::as_ptr))
        );
    }

    #[test]
    fn a_panic_reaches_the_caller_and_the_pool_goes_on() {
        let mut pool = ThreadPool::new(3);
        let failing = std::panic::AssertUnwindSafe(|| pool.each(64, &|index, _| assert_ne!(index, 60)));
        assert!(std::panic::catch_unwind(failing).is_err());
        let mut items = [0; 64];
        pool.chunks(&mut items, 1, |_, chunk| chunk[0] = 1);
        assert_eq!(items, [1; 64]);
    }
}
