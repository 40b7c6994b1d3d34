//! Union-find over the dynamic bodies of the active set, by index. The lowest index of an island is its root.
//!
//! A constraint belongs to its dynamic body of lowest index. Each thread takes a run of bodies and their constraints. It
//! joins what lies within its run, and leaves the rest to one thread. The roots do not depend on the runs.

use std::ops::Range;

use crate::arena::Arena;
use crate::cache::{ActiveSet, Activity, Class, Constraint};
use crate::model::Joint;
use crate::threads::{SharedSlice, ThreadPool};

/// Every run looks through all the constraints for its own, so more runs than this gain little.
const MOST_RUNS: usize = 8;
/// The constraints that are worth a thread.
const RUN_CONSTRAINTS: usize = 2048;
/// The constraints that are filtered at a time.
const FILTERED: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Edges<'a> {
    pub constraints: &'a [Constraint],
    pub active: &'a ActiveSet,
    pub joints: &'a Arena<Joint>,
    pub siblings: &'a [[u32; 2]],
}

impl Edges<'_> {
    #[inline(always)]
    fn owner(&self, constraint: &Constraint) -> u32 {
        let index = |body: u32| self.active.indices[body as usize];
        let lowest = index(constraint.bodies[0]).min(index(constraint.bodies[1]));
        match constraint.class {
            Class::Relation => self.joints[constraint.slot].body_slots().map(index).fold(lowest, u32::min),
            _ => lowest,
        }
    }
}

#[derive(Default)]
pub(super) struct UnionFind {
    /// For each body, its root.
    pub parents: Vec<u32>,
    /// For each body, the number of constraints that belong to it.
    pub owned: Vec<u32>,
    /// For each body, where its next constraint goes in a sorted list.
    cursors: Vec<u32>,
    runs: Vec<Run>,
}

/// On cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Run {
    bodies: Range<u32>,
    /// Those that belong to its bodies.
    constraints: Vec<u32>,
    /// Edges to bodies in later runs.
    crossing: Vec<[u32; 2]>,
    /// Bodies that are tied to a kinematic body in motion.
    driven: Vec<u32>,
}

/// Calls `task` for each run, with the parts of two lists that are its bodies'.
fn each_run(
    runs: &mut [Run],
    [mut first, mut second]: [&mut [u32]; 2],
    pool: &mut ThreadPool,
    task: impl Fn(&mut Run, &mut [u32], &mut [u32]) + Sync,
) {
    let count = runs.len();
    let mut runs = runs.iter_mut();
    let mut parts: [_; MOST_RUNS] = std::array::from_fn(|_| {
        let run = runs.next()?;
        Some((first.split_off_mut(..run.bodies.len())?, second.split_off_mut(..run.bodies.len())?, run))
    });
    pool.chunks(&mut parts[..count], 1, |_, parts| {
        parts.iter_mut().flatten().for_each(|(first, second, run)| task(run, first, second));
    });
}

impl UnionFind {
    pub fn join(&mut self, edges: Edges, pool: &mut ThreadPool) {
        let bodies = edges.active.dynamic.len();
        let count = (edges.constraints.len() / RUN_CONSTRAINTS).clamp(1, pool.threads().min(MOST_RUNS));
        self.runs.resize_with(count, Run::default);
        for (index, run) in self.runs.iter_mut().enumerate() {
            run.bodies = (bodies * index / count) as u32..(bodies * (index + 1) / count) as u32;
        }
        self.parents.resize(bodies, 0);
        self.owned.resize(bodies, 0);
        each_run(&mut self.runs, [&mut self.parents, &mut self.owned], pool, |run, parents, owned| {
            run.join(edges, parents, owned);
        });
        for &[a, b] in self.runs.iter().flat_map(|run| &run.crossing) {
            unite(&mut self.parents, 0, a, b);
        }
        for bodies in edges.siblings {
            if let [Activity::Dynamic(a), Activity::Dynamic(b)] = bodies.map(|slot| edges.active.activity(slot)) {
                unite(&mut self.parents, 0, a, b);
            }
        }
        // A parent is never after its child, so one pass in order flattens the trees.
        for index in 0..bodies {
            self.parents[index] = self.parents[self.parents[index] as usize];
        }
    }

    pub fn driven(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().flat_map(|run| run.driven.iter().copied())
    }

    /// Copies the constraints of the last `join` to `sorted`. For each body in turn, `start(body, count)` says where its
    /// own go.
    ///
    /// # Safety
    /// Those ranges do not overlap.
    #[allow(unsafe_code)]
    pub unsafe fn sort_constraints(
        &mut self,
        edges: Edges,
        mut start: impl FnMut(usize, u32) -> u32,
        sorted: &mut [Constraint],
        pool: &mut ThreadPool,
    ) {
        self.cursors.clear();
        self.cursors.extend(self.owned.iter().enumerate().map(|(body, &owned)| start(body, owned)));
        let sorted = SharedSlice::new(sorted);
        each_run(&mut self.runs, [&mut self.cursors, &mut self.owned], pool, |run, cursors, _| {
            for constraint in run.constraints.iter().map(|&index| &edges.constraints[index as usize]) {
                let cursor = &mut cursors[(edges.owner(constraint) - run.bodies.start) as usize];
                // SAFETY: the cursor stays within its body's range.
                *unsafe { sorted.get_mut(*cursor as usize) } = *constraint;
                *cursor += 1;
            }
        });
    }
}

impl Run {
    /// `parents` and `owned` are those of its bodies alone.
    fn join(&mut self, edges: Edges, parents: &mut [u32], owned: &mut [u32]) {
        let bodies = self.bodies.clone();
        parents.iter_mut().zip(bodies.clone()).for_each(|(parent, body)| *parent = body);
        owned.fill(0);
        self.find_constraints(edges);
        self.crossing.clear();
        self.driven.clear();
        for constraint in self.constraints.iter().map(|&index| &edges.constraints[index as usize]) {
            let owner = edges.owner(constraint);
            owned[(owner - bodies.start) as usize] += 1;
            let mut tie = |body: u32| match edges.active.activity(body) {
                Activity::Dynamic(other) if other < bodies.end => unite(parents, bodies.start, owner, other),
                Activity::Dynamic(other) => self.crossing.push([owner, other]),
                Activity::Kinematic => self.driven.push(owner),
                Activity::Inactive => {}
            };
            if constraint.class == Class::Relation {
                edges.joints[constraint.slot].body_slots().for_each(tie);
            } else {
                let [a, b] = constraint.bodies;
                tie(if edges.active.indices[a as usize] == owner { b } else { a });
            }
        }
    }

    /// Filters without a branch, which would be mispredicted.
    fn find_constraints(&mut self, edges: Edges) {
        let Range { start, end } = self.bodies;
        self.constraints.clear();
        if self.bodies.len() == edges.active.dynamic.len() {
            return self.constraints.extend(0..edges.constraints.len() as u32);
        }
        for (constraints, first) in edges.constraints.chunks(FILTERED).zip((0..).step_by(FILTERED)) {
            let mut own = [0; FILTERED];
            let mut count = 0;
            for (index, constraint) in (first..).zip(constraints) {
                own[count % FILTERED] = index;
                count += usize::from(edges.owner(constraint).wrapping_sub(start) < end - start);
            }
            self.constraints.extend(&own[..count]);
        }
    }
}

/// Rem's algorithm (Patwary, Blair and Manne, "Experiments on Union-Find Algorithms", 2010). `parents` starts at `first`.
#[inline(always)]
fn unite(parents: &mut [u32], first: u32, mut a: u32, mut b: u32) {
    loop {
        let above_a = parents[(a - first) as usize];
        let above_b = parents[(b - first) as usize];
        if above_a == above_b {
            return;
        }
        let (later, earlier) = if above_a > above_b { (a, b) } else { (b, a) };
        parents[(later - first) as usize] = above_a.min(above_b);
        a = above_a.max(above_b);
        b = earlier;
    }
}
