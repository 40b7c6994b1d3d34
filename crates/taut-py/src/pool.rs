//! Shares work on many worlds among threads.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use taut::internal::ThreadPool;
use taut_scene::SimError;

use crate::arrays::Flat;
use crate::member::Member;
use crate::refused;

/// Reading or writing this many worlds is worth handing to another thread.
pub const WORLDS_PER_TASK: usize = 16;

/// One world, which has the threads to itself, or a batch, whose members have one each.
pub struct Pool {
    pub members: Vec<Member>,
    pub alone: bool,
    threads: usize,
    workers: ThreadPool,
}

impl Pool {
    /// `threads` may be zero, for one on each core.
    pub fn new(alone: bool, threads: usize) -> Self {
        let threads = ThreadPool::new(threads).threads();
        Self { members: Vec::new(), alone, threads, workers: ThreadPool::new(if alone { 1 } else { threads }) }
    }

    pub fn threads_per_member(&self) -> usize {
        if self.alone { self.threads } else { 1 }
    }

    /// Something about each of `copies`, gathered on this thread.
    pub fn map<T>(&self, copies: &[usize], about: impl Fn(&Member) -> T) -> Vec<T> {
        copies.iter().map(|&copy| about(&self.members[copy])).collect()
    }

    /// Calls `work(member, row)` for the world at each row of `copies`, and gathers the results by row.
    pub fn each<T: Send + Sync>(
        &mut self,
        copies: &[usize],
        per_task: usize,
        work: impl Fn(&mut Member, usize) -> Result<T, SimError> + Sync,
    ) -> PyResult<Vec<T>> {
        let mut free: Vec<_> = self.members.iter_mut().map(Some).collect();
        let mut jobs: Vec<_> = copies.iter().map(|&copy| (free[copy].take(), None)).collect();
        self.workers.chunks(&mut jobs, per_task, |start, jobs| {
            for (row, (member, result)) in (start..).zip(jobs) {
                *result = member.as_mut().map(|member| work(member, row));
            }
        });
        let placed =
            |copy, error| refused(if self.alone { format!("{error}") } else { format!("copy {copy}: {error}") });
        let results = jobs.into_iter().zip(copies).filter_map(|((_, result), copy)| Some((result?, copy)));
        results.map(|(result, copy)| result.map_err(|error| placed(copy, error))).collect()
    }

    /// An array with a row for each of `copies`.
    pub fn read<'py>(
        &mut self,
        py: Python<'py>,
        copies: &[usize],
        row: impl Fn(&Member) -> Vec<f64> + Sync,
    ) -> PyResult<Flat<'py>> {
        Ok(self.each(copies, WORLDS_PER_TASK, |member, _| Ok(row(member)))?.concat().into_pyarray(py))
    }

    /// Calls `edit(member, item, place)` for each of `items` in each of `copies`. The place counts through both.
    pub fn edit(
        &mut self,
        copies: &[usize],
        items: &[usize],
        edit: impl Fn(&mut Member, usize, usize) -> Result<(), SimError> + Sync,
    ) -> PyResult<()> {
        let all = |member: &mut Member, row| places(row, items).try_for_each(|(place, item)| edit(member, item, place));
        self.each(copies, WORLDS_PER_TASK, all).map(drop)
    }
}

/// Each of `items` with its place in an array that has a row of them for each world.
pub fn places(row: usize, items: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    (row * items.len()..).zip(items.iter().copied())
}
