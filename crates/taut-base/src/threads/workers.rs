//! Starts, shares and stops the pools' threads.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use super::queue::{Queue, Task};

pub(super) struct Workers {
    queue: Arc<Queue>,
    handles: Vec<JoinHandle<()>>,
    /// The process that started them. `fork` copies only the thread that calls it.
    process: u32,
    /// Whether a stage is running.
    is_busy: AtomicBool,
}

/// The workers that some pool holds, with their size.
static RUNNING: Mutex<Vec<(usize, Weak<Workers>)>> = Mutex::new(Vec::new());
/// How often a pool asks for that list before it starts workers of its own. A fork may have left it locked for good.
const TRIES: usize = 1000;

/// Lets the next caller in, even after a panic.
struct Turn<'a>(&'a AtomicBool);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.store(false, Release);
    }
}

impl Workers {
    /// Enough workers for `threads` to run, the caller included. They stop when the last pool lets go of them.
    pub fn shared(threads: usize) -> Arc<Self> {
        let running = (0..TRIES)
            .find_map(|_| RUNNING.try_lock().inspect_err(|_| std::thread::sleep(Duration::from_micros(100))).ok());
        let Some(mut running) = running else { return Arc::new(Self::spawn(threads)) };
        running.retain(|(_, workers)| workers.upgrade().is_some_and(|workers| !workers.were_lost_in_a_fork()));
        let known = running.iter().filter(|(size, _)| *size == threads).find_map(|(_, workers)| workers.upgrade());
        known.unwrap_or_else(|| {
            let workers = Arc::new(Self::spawn(threads));
            running.push((threads, Arc::downgrade(&workers)));
            workers
        })
    }

    fn spawn(threads: usize) -> Self {
        let queue = Arc::new(Queue::new(threads));
        // A worker that the system refuses to start only leaves its share to the others.
        let handles = (1..threads).filter_map(|thread| {
            let queue = Arc::clone(&queue);
            std::thread::Builder::new().name(format!("taut-{thread}")).spawn(move || queue.serve(thread)).ok()
        });
        Self { handles: handles.collect(), queue, process: process_id(), is_busy: AtomicBool::new(false) }
    }

    /// Runs one stage. Returns how many of its tasks the caller ran, which is all if another's stage has the workers.
    pub fn run(&self, count: usize, task: Task) -> usize {
        if self.is_busy.swap(true, Acquire) {
            (0..count).for_each(|index| task(index, 0));
            return count;
        }
        let _turn = Turn(&self.is_busy);
        self.queue.run(count, task, &self.handles)
    }

    pub fn were_lost_in_a_fork(&self) -> bool {
        self.process != process_id()
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.handles.len()
    }
}

/// WebAssembly has no processes, and asking for one panics.
fn process_id() -> u32 {
    if cfg!(target_family = "wasm") { 0 } else { std::process::id() }
}

impl Drop for Workers {
    fn drop(&mut self) {
        if self.were_lost_in_a_fork() {
            // The handles may by now name other threads, so they may be neither joined nor detached.
            return self.handles.drain(..).for_each(std::mem::forget);
        }
        self.queue.close();
        for handle in self.handles.drain(..) {
            handle.thread().unpark();
            // Workers catch their tasks' panics, so there is nothing to report.
            let _ = handle.join();
        }
    }
}
