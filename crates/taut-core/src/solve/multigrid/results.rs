//! Gives the solution its forces and gaps, and measures what is left, in one pass over the contacts that threads share.
#![allow(unsafe_code)]

use super::contacts::ContactBatch;
use super::graph::Edge;
use super::{MultigridSolver, TASK_BATCHES, nodes};
use crate::cache::{IslandRecord, Outcome, Signal};
use crate::dynamics::Twist;
use crate::lanes::{LANES, Lanes, Simd, Wide};
use crate::math::Num;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};
use crate::threads::ThreadPool;
use crate::{Real, with_lanes};

/// What one task's contacts came to.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The deepest overlap, in m.
    depth: Real,
    /// The greatest overlap for its size, and a node that has it.
    worst: (Real, u32),
    /// Σ λ² / m.
    strain: Lanes,
}

impl Tally {
    #[inline(always)]
    fn note_overlaps<S: Simd>(&mut self, s: S, [depth, share]: [Wide<S>; 2], edges: &[Edge]) {
        if (depth.above(Wide::splat(s, self.depth)) | share.above(Wide::splat(s, self.worst.0))).any() {
            for ((edge, depth), share) in edges.iter().zip(depth.store().0).zip(share.store().0) {
                self.depth = depth.at_least(self.depth);
                self.worst = if share > self.worst.0 { (share, edge.ends[0].min(edge.ends[1])) } else { self.worst };
            }
        }
    }
}

/// Calls `visit` for each of a task's batches, with its edges, and asks for the manifolds ahead.
#[inline(always)]
fn each_batch(
    task: usize,
    batches: &[ContactBatch],
    edges: &[Edge],
    solution: &mut Solution,
    mut visit: impl FnMut(&ContactBatch, &[Edge], &mut Solution),
) {
    for (index, batch) in batches.iter().enumerate().skip(task * TASK_BATCHES).take(TASK_BATCHES) {
        let mut ahead = edges[index * LANES..].chunks(LANES);
        let own = ahead.next().unwrap_or_default();
        ahead.nth(1).into_iter().flatten().for_each(|edge| solution.prefetch_manifold(edge.index as usize));
        visit(batch, own, solution);
    }
}

impl MultigridSolver {
    /// Unless the step `is_final`, sweeps follow, and then [`store_gaps`](Self::store_gaps).
    pub(super) fn store(&mut self, problem: &Problem, solution: &mut Solution, is_final: bool, pool: &mut ThreadPool) {
        let dt = problem.timing.dt;
        let Self { graph, nodes, rows, contacts, joints, tallies, .. } = self;
        for ((node, &slot), velocity) in nodes.iter().zip(&graph.slots).zip(&rows.velocities) {
            let velocity: Twist<Real> = velocity.unpack();
            let velocity = if is_final { velocity } else { velocity.plus(node.kick(velocity)) };
            solution.set_step(slot, Some(nodes::step_at(problem.context.bodies.get(slot), velocity, dt, false)));
        }
        tallies.resize(contacts.len().div_ceil(TASK_BATCHES), Tally::default());
        let store_contacts = |task: usize, tally: &mut Tally, solution: &mut Solution| {
            *tally = Tally::default();
            with_lanes!(problem.context.level, s => each_batch(task, contacts, &graph.contacts, solution, #[inline(always)] |batch, edges, solution| {
                batch.store(s, solution, edges, dt, is_final);
                tally.strain.add(s, batch.strain(s, rows));
                if is_final {
                    tally.note_overlaps(s, batch.overlap(s, dt), edges);
                }
            }))
        };
        // SAFETY: the graph has one edge for each constraint, and an edge is in one batch or one run.
        unsafe {
            solution.each_share(joints.runs_mut(), pool, |_, run, solution| run.store(problem, solution));
            solution.each_share(tallies, pool, store_contacts);
        }
    }

    /// Gives the manifolds their true gaps, at the velocities with which the sweeps ended.
    pub(super) fn store_gaps(&mut self, problem: &Problem, solution: &mut Solution, pool: &mut ThreadPool) {
        let Self { graph, rows, contacts, tallies, .. } = self;
        let store = |task: usize, tally: &mut Tally, solution: &mut Solution| {
            with_lanes!(problem.context.level, s => each_batch(task, contacts, &graph.contacts, solution, #[inline(always)] |batch, edges, solution| {
                tally.note_overlaps(s, batch.store_gaps(s, solution, edges, rows, problem.timing.dt), edges);
            }))
        };
        // SAFETY: as in `store`.
        unsafe { solution.each_share(tallies, pool, store) };
    }

    pub(super) fn report(&self, problem: &Problem, record: &mut IslandRecord, residual: Real) {
        let island = &problem.islands[0];
        let tolerances = Tolerances::new(problem, 0);
        let mut error = record.joint_residual;
        error.note(Signal::Residual, residual * problem.timing.dt / tolerances.gap(island.mean_thickness), island.key);
        for &Tally { worst: (share, node), .. } in &self.tallies {
            error.note(Signal::Overlap, share / tolerances.overlap(1.0), self.graph.slots[node as usize]);
        }
        record.outcome = Outcome {
            over_budget: error.ratio > 1.0,
            error: error.ratio,
            worst_body: error.body,
            signal: error.signal,
            work: self.work.clamp(1, u64::from(u32::MAX)) as u32,
            penetration: self.tallies.iter().fold(0.0, |deepest, tally| tally.depth.at_least(deepest)),
            ..record.outcome
        };
    }

    /// Σ F² / k over Σ m g, which is the sag of the island's centre of mass if its weight is what loads it.
    pub(super) fn sag(&self, problem: &Problem) -> Real {
        let of_contacts: Real = self.tallies.iter().flat_map(|tally| tally.strain.0).sum();
        let strain = of_contacts + self.joints.strain(&self.rows) as Real;
        let weight: Real = self.nodes.iter().map(|node| node.weight).sum();
        problem.timing.default_sag(strain / problem.timing.dt)
            * (self.lasting * self.lasting)
            * weight.reciprocal_or_zero()
    }
}
