//! Where the calling thread posts a stage, and every thread claims or steals its tasks.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering::*, fence};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

pub(super) type Task<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Polls before a waiting thread offers its core to others.
const POLLS_PER_YIELD: u32 = 256;
/// Polls before a waiting thread takes others' tasks: a few microseconds. An owner has its tasks' data in its cache, and
/// after a theft it must fetch that back, is late again, and loses more.
const POLLS_BEFORE_STEALING: u32 = 64;
/// Polls before an idle worker sleeps: about a millisecond, longer than the serial parts of a step.
const POLLS_BEFORE_SLEEP: u32 = 40_000;

/// Keeps values that different threads write on different cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Default)]
pub(super) struct Queue {
    /// Each thread's unclaimed tasks, as `next << 32 | end`. A thread gets the same share of every stage, so its data
    /// stays in its own cache; one that runs out takes from the far end of the others'.
    shares: Vec<Padded<AtomicU64>>,
    /// Points to the caller's `Task` for as long as any task is unfinished.
    task: Padded<AtomicPtr<()>>,
    unfinished: Padded<AtomicUsize>,
    sleepers: Padded<AtomicUsize>,
    closed: AtomicBool,
    panicked: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Queue {
    pub fn new(threads: usize) -> Self {
        Self { shares: (0..threads).map(|_| Padded::default()).collect(), ..Self::default() }
    }

    /// Runs one stage, and returns how many of its tasks the caller ran. Its `Workers` let in one caller at a time.
    pub fn run(&self, count: usize, task: Task, workers: &[JoinHandle<()>]) -> usize {
        let count = u64::from(u32::try_from(count).expect("under 2^32 tasks"));
        let threads = self.shares.len() as u64;
        self.task.0.store((&raw const task).cast_mut().cast(), Relaxed);
        self.unfinished.0.store(count as usize, Relaxed);
        for (thread, share) in (0..).zip(&self.shares) {
            let edge = |thread: u64| (count * thread).div_ceil(threads);
            share.0.store(edge(thread) << 32 | edge(thread + 1), Release);
        }
        fence(SeqCst);
        if self.sleepers.0.load(Relaxed) > 0 {
            workers.iter().for_each(|worker| worker.thread().unpark());
        }
        let mut own_tasks = self.work(0, false);
        let mut polls = 0;
        while self.unfinished.0.load(Acquire) > 0 {
            pause(&mut polls);
            if polls == POLLS_BEFORE_STEALING {
                own_tasks += self.work(0, true);
            }
        }
        if self.panicked.swap(false, Relaxed)
            && let Some(panic) = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take()
        {
            resume_unwind(panic);
        }
        own_tasks
    }

    /// A worker's whole life.
    pub fn serve(&self, thread: usize) {
        let mut polls = 0;
        while !self.closed.load(Acquire) {
            if self.work(thread, polls == POLLS_BEFORE_STEALING) > 0 {
                polls = 0;
            } else if polls < POLLS_BEFORE_SLEEP {
                pause(&mut polls);
            } else {
                self.sleepers.0.fetch_add(1, SeqCst);
                fence(SeqCst);
                if self.work(thread, false) == 0 {
                    std::thread::park();
                }
                self.sleepers.0.fetch_sub(1, SeqCst);
                polls = 0;
            }
        }
    }

    pub fn close(&self) {
        self.closed.store(true, Release);
    }

    /// Runs the thread's own tasks, and everyone's if it `steals`. Returns how many it ran.
    fn work(&self, thread: usize, steals: bool) -> usize {
        let mut done = 0;
        let threads = self.shares.len();
        for owner in (thread..threads).chain(0..thread).take(if steals { threads } else { 1 }) {
            while let Some(index) = claim(&self.shares[owner].0, owner == thread) {
                // SAFETY: the claim acquired the caller's store of the pointer, and the caller keeps the task alive
                // until `unfinished` is zero, which it cannot be before this thread counts the claim below.
                let task = unsafe { *self.task.0.load(Relaxed).cast::<Task>() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| task(index, thread))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                    self.panicked.store(true, Relaxed);
                }
                done += 1;
            }
        }
        if done > 0 {
            self.unfinished.0.fetch_sub(done, Release);
        }
        done
    }
}

fn claim(share: &AtomicU64, from_front: bool) -> Option<usize> {
    let ends = |share: u64| (share >> 32, share & u64::from(u32::MAX));
    let take = |share| (ends(share).0 < ends(share).1).then(|| if from_front { share + (1 << 32) } else { share - 1 });
    let (next, end) = ends(share.fetch_update(Acquire, Relaxed, take).ok()?);
    Some(if from_front { next } else { end - 1 } as usize)
}

fn pause(polls: &mut u32) {
    *polls = polls.wrapping_add(1);
    if polls.is_multiple_of(POLLS_PER_YIELD) {
        std::thread::yield_now();
    } else {
        std::hint::spin_loop();
    }
}
