//! What a solver gives back: the one way to write to an island's records while other threads solve other islands.
#![allow(unsafe_code)]

use std::ops::Range;

use super::Problem;
use crate::cache::{Activity, BodyCache, IslandRecord, JointCache, Manifold};
use crate::dynamics::BodyStep;
use crate::state::JointState;
use crate::threads::{SharedSlice, ThreadPool, are_distinct};

/// The lists, by slot, in which each island has some entries.
pub(super) struct Records<'a> {
    pub bodies: &'a mut [BodyCache],
    pub manifolds: &'a mut [Manifold],
    pub joint_states: &'a mut [JointState],
    pub joint_caches: &'a mut [JointCache],
}

#[derive(Clone, Copy)]
pub(super) struct SharedRecords<'a> {
    pub bodies: SharedSlice<'a, BodyCache>,
    pub manifolds: SharedSlice<'a, Manifold>,
    pub joint_states: SharedSlice<'a, JointState>,
    pub joint_caches: SharedSlice<'a, JointCache>,
}

/// The results of a [`Problem`]. Its constraints' forces are read as the start of the solve, and replaced.
pub struct Solution<'a> {
    /// One for each island.
    pub records: &'a mut [IslandRecord],
    /// One for each row: `None` if nothing pushed the body's island, which then flies freely.
    pub steps: &'a mut [Option<BodyStep>],
    problem: Problem<'a>,
    /// It may use only the entries of its problem's bodies and constraints.
    shared: SharedRecords<'a>,
}

impl<'a> Solution<'a> {
    pub(super) fn new(
        problem: Problem<'a>,
        records: &'a mut [IslandRecord],
        steps: &'a mut [Option<BodyStep>],
        Records { bodies, manifolds, joint_states, joint_caches }: &'a mut Records,
    ) -> Self {
        debug_assert!(islands_are_apart(&problem));
        let shared = SharedRecords {
            bodies: SharedSlice::new(bodies),
            manifolds: SharedSlice::new(manifolds),
            joint_states: SharedSlice::new(joint_states),
            joint_caches: SharedSlice::new(joint_caches),
        };
        Self { records: &mut records[..problem.islands.len()], steps, problem, shared }
    }

    /// The problem and the solution of some of its islands.
    pub fn part(&mut self, islands: Range<usize>) -> (Problem<'a>, Solution<'_>) {
        let problem = self.problem.part(islands.clone());
        let steps = &mut self.steps[self.problem.rows_in(islands.clone())];
        (problem, Solution { records: &mut self.records[islands], steps, problem, shared: self.shared })
    }

    /// Calls `task` on all threads for each item, with the part for its islands. Those must be in order, and not overlap.
    pub fn each_part<T: Send + Sync, W: Send + Sync>(
        &mut self,
        items: &mut [T],
        islands_of: fn(&T) -> Range<usize>,
        pool: &mut ThreadPool,
        scratch: &mut [W],
        task: impl Fn(&mut T, &Problem, &mut Solution, &mut W) + Sync,
    ) {
        assert!(items.windows(2).all(|items| islands_of(&items[0]).end <= islands_of(&items[1]).start));
        let whole = SharedSolution {
            records: SharedSlice::new(self.records),
            steps: SharedSlice::new(self.steps),
            problem: &self.problem,
            shared: self.shared,
        };
        pool.chunks_with(items, 1, scratch, |_, items, scratch| {
            // SAFETY: no two items share an island.
            let mut part = unsafe { whole.part(islands_of(&items[0])) };
            task(&mut items[0], &{ part.problem }, &mut part, scratch);
        });
    }

    /// Calls `task` on all threads for each item and its index, with a solution that has constraints but no bodies or islands.
    ///
    /// # Safety
    /// No two calls use one constraint.
    pub(super) unsafe fn each_share<T: Send + Sync>(
        &mut self,
        items: &mut [T],
        pool: &mut ThreadPool,
        task: impl Fn(usize, &mut T, &mut Solution) + Sync,
    ) {
        let Self { problem, shared, .. } = *self;
        pool.chunks(items, 1, |index, items| {
            task(index, &mut items[0], &mut Solution { records: &mut [], steps: &mut [], problem, shared });
        });
    }

    fn row_of(&self, slot: u32) -> usize {
        match self.problem.activity(slot) {
            Activity::Dynamic(row) if (row as usize) < self.steps.len() => row as usize,
            _ => panic!("body {slot} is not one of this island's"),
        }
    }

    pub fn step(&self, slot: u32) -> Option<&BodyStep> {
        self.steps[self.row_of(slot)].as_ref()
    }

    pub fn set_step(&mut self, slot: u32, step: Option<BodyStep>) {
        self.steps[self.row_of(slot)] = step;
    }

    /// The cache of one of its bodies.
    pub fn body(&mut self, slot: u32) -> &mut BodyCache {
        let slot = self.problem.slots[self.row_of(slot)];
        // SAFETY: the body is this solution's, and borrows it.
        unsafe { self.shared.bodies.get_mut(slot as usize) }
    }

    /// The manifold of the problem's constraint with this index.
    pub fn manifold(&mut self, index: usize) -> &mut Manifold {
        let constraint = &self.problem.constraints[index];
        assert!(constraint.class.is_contact());
        // SAFETY: the manifold is this solution's, and borrows it.
        unsafe { self.shared.manifolds.get_mut(constraint.slot as usize) }
    }

    /// The same, to read.
    #[inline(always)]
    pub fn read_manifold(&self, index: usize) -> &Manifold {
        let constraint = &self.problem.constraints[index];
        assert!(constraint.class.is_contact());
        // SAFETY: the manifold is this solution's, and borrows it.
        unsafe { self.shared.manifolds.get(constraint.slot as usize) }
    }

    /// Hints that it will soon be used.
    #[inline(always)]
    pub fn prefetch_manifold(&self, index: usize) {
        let slot = self.problem.constraints[index].slot as usize;
        self.shared.manifolds.prefetch(slot, 0..SharedSlice::<Manifold>::LINES);
    }

    /// The joint of the problem's constraint with this index.
    pub fn joint(&mut self, index: usize) -> (&mut JointState, &mut JointCache) {
        let constraint = &self.problem.constraints[index];
        assert!(!constraint.class.is_contact());
        let slot = constraint.slot as usize;
        // SAFETY: the joint is this solution's, and borrows it.
        unsafe { (self.shared.joint_states.get_mut(slot), self.shared.joint_caches.get_mut(slot)) }
    }

    /// The same, to read.
    #[inline(always)]
    pub fn read_joint(&self, index: usize) -> (&JointState, &JointCache) {
        let constraint = &self.problem.constraints[index];
        assert!(!constraint.class.is_contact());
        let slot = constraint.slot as usize;
        // SAFETY: the joint is this solution's, and borrows it.
        unsafe { (self.shared.joint_states.get(slot), self.shared.joint_caches.get(slot)) }
    }

    /// For a view that divides its constraints further.
    pub(super) fn shared(&mut self) -> SharedRecords<'_> {
        self.shared
    }
}

struct SharedSolution<'a> {
    records: SharedSlice<'a, IslandRecord>,
    steps: SharedSlice<'a, Option<BodyStep>>,
    problem: &'a Problem<'a>,
    shared: SharedRecords<'a>,
}

impl<'a> SharedSolution<'a> {
    /// # Safety
    /// No other part that has any of these islands lives as long as this one does.
    unsafe fn part(&self, islands: Range<usize>) -> Solution<'a> {
        // SAFETY: islands share no record, row, body or constraint.
        unsafe {
            Solution {
                records: self.records.slice_mut(islands.clone()),
                steps: self.steps.slice_mut(self.problem.rows_in(islands.clone())),
                problem: self.problem.part(islands),
                shared: self.shared,
            }
        }
    }
}

/// The rule that lets threads take different islands: no body, manifold or joint is listed twice.
fn islands_are_apart(problem: &Problem) -> bool {
    let slots = |contacts: bool| {
        let of_kind = problem.constraints.iter().filter(move |constraint| constraint.class.is_contact() == contacts);
        of_kind.map(|constraint| constraint.slot)
    };
    are_distinct(problem.slots.iter().copied()) && are_distinct(slots(true)) && are_distinct(slots(false))
}
