//! Threads that share out the tasks of one stage.
//!
//! A stage ends when its tasks are done, not when every thread has arrived, so a thread that the system has paused
//! holds nobody up unless it is in the middle of a task. The caller alone can finish any stage.
#![allow(unsafe_code)]

mod board;
mod shared;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use board::Board;
pub use shared::{Shared, prefetch};

/// The calling thread and its helpers. Helpers start when a stage first has work for them.
pub struct ThreadPool {
    threads: usize,
    board: Option<Arc<Board>>,
    helpers: Vec<JoinHandle<()>>,
    /// The wall time of the stages that were shared out, since this was last taken.
    pub shared: Duration,
}

impl ThreadPool {
    /// A team of `threads`, the caller included. Zero means one for each core.
    pub fn new(threads: usize) -> Self {
        let threads = if threads == 0 { cores() } else { threads };
        Self { threads, board: None, helpers: Vec::new(), shared: Duration::ZERO }
    }

    /// How many threads may work at once.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `task(index, thread)` for each index below `count`. No two calls at once share a `thread`, which is below
    /// [`threads`](Self::threads). A task's panic reaches the caller once the other tasks are done.
    pub fn each(&mut self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        if count <= 1 || self.threads == 1 {
            return (0..count).for_each(|index| task(index, 0));
        }
        if self.board.is_none() {
            // Threads beyond the cores would take turns, and each would find its data in another core's cache.
            self.hire(self.threads.min(cores()));
        }
        let start = Instant::now();
        self.board.iter().for_each(|board| board.lead(count, task, &self.helpers));
        self.shared += start.elapsed();
    }

    /// Starts enough helpers for `threads` to run, the caller included.
    fn hire(&mut self, threads: usize) {
        let board = self.board.insert(Arc::new(Board::new(threads)));
        // A helper that the system refuses to start only leaves its share to the others.
        self.helpers.extend((1..threads).filter_map(|thread| {
            let board = Arc::clone(board);
            std::thread::Builder::new().name(format!("taut-{thread}")).spawn(move || board.serve(thread)).ok()
        }));
    }

    /// Calls `task(start, chunk)` for each run of `size` items, where `start` is the run's first index.
    pub fn chunks<T: Send>(&mut self, items: &mut [T], size: usize, task: impl Fn(usize, &mut [T]) + Sync) {
        self.chunks_with(items, size, &mut [(); MOST_THREADS], |start, chunk, ()| task(start, chunk));
    }

    /// As [`chunks`](Self::chunks), and lends each call its thread's own entry of `scratch`.
    pub fn chunks_with<T: Send, W: Send>(
        &mut self,
        items: &mut [T],
        size: usize,
        scratch: &mut [W],
        task: impl Fn(usize, &mut [T], &mut W) + Sync,
    ) {
        let (length, items) = (items.len(), Shared::new(items));
        self.ranges_with(length, size, scratch, |range, scratch| task(range.start, items.run(range), scratch));
    }

    /// Calls `task(range, scratch)` for each run of `size` indices below `count`, with its thread's own scratch.
    pub fn ranges_with<W: Send>(
        &mut self,
        count: usize,
        size: usize,
        scratch: &mut [W],
        task: impl Fn(std::ops::Range<usize>, &mut W) + Sync,
    ) {
        let scratch = Shared::new(scratch);
        self.each(count.div_ceil(size), &|index, thread| {
            task(index * size..count.min((index + 1) * size), scratch.own(thread));
        });
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Far above any real machine; it bounds what a mistyped setting can start.
pub const MOST_THREADS: usize = 1024;

impl Drop for ThreadPool {
    fn drop(&mut self) {
        if let Some(board) = &self.board {
            board.close();
        }
        for helper in self.helpers.drain(..) {
            helper.thread().unpark();
            // Helpers catch their tasks' panics, so there is nothing to report.
            let _ = helper.join();
        }
    }
}

/// A copy has as many threads, and starts its own.
impl Clone for ThreadPool {
    fn clone(&self) -> Self {
        Self::new(self.threads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        let (mut team, mut items) = (ThreadPool::new(5), vec![0; 103]);
        team.hire(5);
        for stage in 0..500 {
            team.chunks(&mut items, 1 + stage % 17, |start, chunk| {
                chunk.iter_mut().enumerate().for_each(|(i, item)| *item += start + i);
            });
        }
        assert_eq!(items, (0..103).map(|i| 500 * i).collect::<Vec<_>>());
    }

    #[test]
    fn no_more_threads_start_than_there_are_cores() {
        let mut team = ThreadPool::new(cores() + 3);
        team.each(64, &|_, thread| assert!(thread < cores()));
        assert_eq!(team.helpers.len(), cores() - 1);
    }

    #[test]
    fn a_panic_reaches_the_caller_and_the_team_goes_on() {
        let mut team = ThreadPool::new(3);
        let failing = std::panic::AssertUnwindSafe(|| team.each(64, &|index, _| assert_ne!(index, 60)));
        assert!(std::panic::catch_unwind(failing).is_err());
        let mut items = [0; 64];
        team.chunks(&mut items, 1, |_, chunk| chunk[0] = 1);
        assert_eq!(items, [1; 64]);
    }
}
