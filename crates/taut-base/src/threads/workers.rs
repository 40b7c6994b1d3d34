//! Starts and stops a pool's threads.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::queue::{Queue, Task};

pub(super) struct Workers {
    queue: Arc<Queue>,
    handles: Vec<JoinHandle<()>>,
    /// The process that started them. `fork` copies only the thread that calls it.
    process: u32,
}

impl Workers {
    /// Starts enough workers for `threads` to run, the caller included.
    pub fn spawn(threads: usize) -> Self {
        let queue = Arc::new(Queue::new(threads));
        // A worker that the system refuses to start only leaves its share to the others.
        let handles = (1..threads).filter_map(|thread| {
            let queue = Arc::clone(&queue);
            std::thread::Builder::new().name(format!("taut-{thread}")).spawn(move || queue.serve(thread)).ok()
        });
        Self { handles: handles.collect(), queue, process: std::process::id() }
    }

    /// Runs one stage. Returns how many of its tasks the caller ran.
    pub fn run(&mut self, count: usize, task: Task) -> usize {
        self.queue.run(count, task, &self.handles)
    }

    pub fn were_lost_in_a_fork(&self) -> bool {
        self.process != std::process::id()
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.handles.len()
    }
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
