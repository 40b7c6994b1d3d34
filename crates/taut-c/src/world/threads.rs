//! Threads that the host lends.

use std::ffi::c_void;
use std::sync::Arc;

use taut::{Error, Executor};

use super::{TautWorld, edit};
use crate::pointers::Context;
use crate::status::TautStatus;

/// Takes tasks until none is left. It never waits for another call.
pub type TautJob = unsafe extern "C" fn(data: *mut c_void);

/// Calls `job(data)` up to `count` times at once, on any threads, and returns when those calls have. It is called many
/// times in a step. Fewer calls only take longer.
pub type TautRunJobs = Option<unsafe extern "C" fn(job: TautJob, data: *mut c_void, count: u32, context: *mut c_void)>;

struct HostThreads {
    threads: usize,
    run: unsafe extern "C" fn(TautJob, *mut c_void, u32, *mut c_void),
    context: Context,
}

/// The engine's jobs never panic.
unsafe extern "C" fn run_job(data: *mut c_void) {
    (*data.cast::<&(dyn Fn() + Sync)>())();
}

impl Executor for HostThreads {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run(&self, count: usize, mut job: &(dyn Fn() + Sync)) {
        // SAFETY: the host returns only when its calls have, so `job` outlives them.
        unsafe { (self.run)(run_job, (&raw mut job).cast(), count as u32, self.context.get()) }
    }
}

/// Has a world and its later clones work on your threads and start none, or with a null `run` go back to taut's own.
/// `threads` includes the caller of `run`. It never changes a result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_set_executor(
    world: *mut TautWorld,
    threads: u32,
    run: TautRunJobs,
    context: *mut c_void,
) -> TautStatus {
    edit(world, |world| {
        if run.is_some() && threads == 0 {
            return Err(Error::invalid("threads", 0, "give 1 or more"));
        }
        let host = run.map(|run| HostThreads { threads: threads as usize, run, context: Context(context) });
        world.set_executor(host.map(|host| Arc::new(host) as _));
        Ok(())
    })
}
