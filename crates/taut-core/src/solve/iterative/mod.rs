//! The iterative solver: substepped soft constraints, graph-coloured, eight at a time. Trees of joints are solved exactly.
//!
//! Small islands are gathered into groups. One thread takes a group through all its substeps while it sits in that core's
//! cache. A large island is shared among all threads, colour by colour. Lanes never mix, so a constraint's result is the
//! same whichever way its island is solved, and whatever sits beside it.

mod anchors;
mod axis;
mod balls;
mod batch;
mod bodies;
mod contacts;
mod forest;
mod group;
mod joints;
mod locks;
mod passes;
mod points;
mod relations;
mod residuals;
mod rich;
mod steady;
mod tree;
mod view;

use std::ops::Range;

use super::{Problem, Solution};
use crate::cache::IslandRecord;
use crate::threads::ThreadPool;
use batch::{Schedule, Sorter};
use view::Workspace;

/// The constraints in a group of small islands: enough to fill the lanes of every colour, and few enough to stay in a
/// core's own cache through all the substeps.
const GROUP_CONSTRAINTS: usize = 640;
/// With fewer constraints than this, a colour is too little work to share among threads.
const SHARED_CONSTRAINTS: usize = 1500;
/// Consecutive islands that are solved together.
#[derive(Default)]
struct Group {
    islands: Range<usize>,
    /// Whether all threads work on it, since it would otherwise keep the others waiting.
    is_shared: bool,
    schedule: Schedule,
}

#[derive(Default)]
struct ThreadScratch {
    workspace: Workspace,
    sorter: Sorter,
}

/// Finishes a step of one island whose velocities and forces another solver has nearly found.
#[derive(Default)]
pub(super) struct Sweeps {
    schedule: Schedule,
    scratch: ThreadScratch,
}

impl Sweeps {
    /// Starts from the velocities in the solution's steps. The problem's timing is [that for sweeps](super::Timing::of_sweeps).
    pub fn solve(&mut self, problem: &Problem, solution: &mut Solution, pool: &mut ThreadPool) {
        let mut alone = ThreadPool::new(1);
        let pool = if problem.constraints.len() >= SHARED_CONSTRAINTS { pool } else { &mut alone };
        self.schedule.build(problem, &mut self.scratch.sorter, pool);
        solution.records[0].refinement = 0;
        group::solve(problem, solution, &self.schedule, &mut self.scratch.workspace, pool);
    }
}

#[derive(Default)]
pub(super) struct IterativeSolver {
    /// Those past `group_count` are kept for their memory.
    groups: Vec<Group>,
    group_count: usize,
    scratch: Vec<ThreadScratch>,
}

impl IterativeSolver {
    /// Solves the islands that the direct solver has not. `changed` says that they are not those of the last call.
    pub fn solve(&mut self, problem: &Problem, solution: &mut Solution, changed: bool, pool: &mut ThreadPool) {
        self.scratch.resize_with(pool.threads(), ThreadScratch::default);
        if refine(problem, solution.records) || changed {
            self.cut_groups(problem, solution.records, pool.threads());
            self.schedule(problem, pool);
        }
        let groups = &mut self.groups[..self.group_count];
        for group in groups.iter().filter(|group| group.is_shared) {
            let (problem, mut solution) = solution.part(group.islands.clone());
            group::solve(&problem, &mut solution, &group.schedule, &mut self.scratch[0].workspace, pool);
        }
        let islands_of = |group: &Group| group.islands.clone();
        solution.each_part(groups, islands_of, pool, &mut self.scratch, |group, problem, solution, scratch| {
            if !group.is_shared {
                group::solve(problem, solution, &group.schedule, &mut scratch.workspace, &mut ThreadPool::new(1));
            }
        });
    }

    /// Trades one thread's working space with that of `sweeps`, so that a large island is held in lanes only once.
    pub fn trade_scratch(&mut self, thread: usize, sweeps: &mut Sweeps) {
        self.scratch.resize_with(self.scratch.len().max(thread + 1), ThreadScratch::default);
        std::mem::swap(&mut self.scratch[thread], &mut sweeps.scratch);
    }

    fn cut_groups(&mut self, problem: &Problem, records: &[IslandRecord], threads: usize) {
        let size = |islands: Range<usize>| problem.constraints_in(islands).len();
        self.group_count = 0;
        for (index, record) in records.iter().enumerate().filter(|(_, record)| record.is_iterative()) {
            let takes_it = |group: &&mut Group| {
                group.islands.end == index
                    && records[group.islands.start].refinement == record.refinement
                    && size(group.islands.start..index + 1) <= GROUP_CONSTRAINTS
            };
            if let Some(group) = self.groups[..self.group_count].last_mut().filter(takes_it) {
                group.islands.end += 1;
                continue;
            }
            if self.groups.len() == self.group_count {
                self.groups.push(Group::default());
            }
            let group = &mut self.groups[self.group_count];
            group.islands = index..index + 1;
            group.is_shared =
                size(index..index + 1) >= SHARED_CONSTRAINTS.max(problem.constraints.len() / (2 * threads));
            self.group_count += 1;
        }
    }

    fn schedule(&mut self, problem: &Problem, pool: &mut ThreadPool) {
        let groups = &mut self.groups[..self.group_count];
        for group in groups.iter_mut().filter(|group| group.is_shared) {
            group.schedule.build(&problem.part(group.islands.clone()), &mut self.scratch[0].sorter, pool);
        }
        pool.chunks_with(groups, 1, &mut self.scratch, |_, groups, scratch| {
            for group in groups.iter_mut().filter(|group| !group.is_shared) {
                let part = problem.part(group.islands.clone());
                group.schedule.build(&part, &mut scratch.sorter, &mut ThreadPool::new(1));
            }
        });
    }
}

/// Gives each island its refinement. Returns whether any changed.
fn refine(problem: &Problem, records: &mut [IslandRecord]) -> bool {
    let mut changed = false;
    for (island, record) in records.iter_mut().enumerate() {
        let refinement = problem.refinement(island).max(record.stiffening);
        changed |= std::mem::replace(&mut record.refinement, refinement) != refinement;
    }
    changed
}
