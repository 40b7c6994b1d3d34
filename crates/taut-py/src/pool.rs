//! Shares work on many worlds among threads.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use taut::internal::ThreadPool;
use taut_scene::SimError;

use crate::arrays::{Column, Flat, Numbers};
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

    /// Calls `work(member, row)` likewise. If any world refuses, they are all put back as they were.
    pub fn each_or_none(
        &mut self,
        copies: &[usize],
        work: impl Fn(&mut Member, usize) -> Result<(), SimError> + Sync,
    ) -> PyResult<()> {
        let before = self.each(copies, 1, |member, _| Ok(member.engine.fork()))?;
        self.each(copies, 1, work).map(drop).inspect_err(|_| {
            copies.iter().zip(before).for_each(|(&copy, engine)| self.members[copy].engine = engine);
        })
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

    /// Calls `edit` for each of `items` in each of `copies`.
    pub fn edit<const N: usize>(
        &mut self,
        copies: &[usize],
        items: &[usize],
        parts: &[Option<Numbers<'_>>; N],
        edit: Edit<N>,
    ) -> PyResult<()> {
        self.each(copies, WORLDS_PER_TASK, edit_row(items, Column::of(parts)?, edit)).map(drop)
    }
}

/// Changes one item of a world, given the item, its place in the arrays, and the arrays.
pub type Edit<const N: usize> = fn(&mut Member, usize, usize, [Column; N]) -> Result<(), SimError>;

/// Applies an edit to each of `items` in the world of a row.
pub fn edit_row<const N: usize>(
    items: &[usize],
    columns: [Column; N],
    edit: Edit<N>,
) -> impl Fn(&mut Member, usize) -> Result<(), SimError> + Sync {
    move |member, row| places(row, items).try_for_each(|(place, item)| edit(member, item, place, columns))
}

/// Each of `items` with its place in an array that has a row of them for each world.
pub fn places(row: usize, items: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    (row * items.len()..).zip(items.iter().copied())
}
