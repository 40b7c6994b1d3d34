//! Newton's method on the constraints' pieces: (M + Jᵀ W J) Δv = M (v_free − v) + Jᵀ λ.
//!
//! After each iteration the impulses are those of its linear model, cut to what the constraints can give. This is the
//! primal-dual active-set method (Hintermüller, Ito and Kunisch, 2002), with springs that stiffen as the error falls.

use super::accuracy::{Accuracy, Imbalance};
use super::hierarchy::Goal;
use super::level::SpatialInertia;
use super::tuning::{Tuning, Violation};
use super::{MultigridSolver, TASK_BATCHES, TASK_NODES};
use crate::dynamics::Twist;
use crate::lanes::{LANES, Lanes, Wide};
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::block::{self, ZERO_BLOCK};
use crate::threads::{ThreadPool, prefetch};
use crate::{Real, with_lanes};

/// An iteration's cost is in proportion to the island, so the budget buys a number of them: eight by default.
pub const BUDGET_PER_ITERATION: u32 = 37_500;
/// How many nodes ahead memory is asked for.
const AHEAD: usize = 8;
/// The springs that one task makes.
const TASK_SPRINGS: usize = 64;

impl MultigridSolver {
    /// Returns how near it came, and the iterations that it took.
    pub(super) fn iterate(&mut self, problem: &Problem, pool: &mut ThreadPool) -> (Accuracy, u32) {
        let most_iterations = (problem.islands[0].work_budget / BUDGET_PER_ITERATION).clamp(3, 100);
        let mut iterations = 0;
        let mut give = 0.0;
        loop {
            let imbalance = self.find_imbalance(problem, pool);
            let accuracy = Accuracy::new(problem, &self.limits, self.violation(problem), imbalance);
            if accuracy.is_steady() || (iterations > 0 && accuracy.is_solved()) || iterations == most_iterations {
                return (accuracy, iterations);
            }
            give = accuracy.give(give);
            let least_shortfall = accuracy.least_shortfall(&self.limits, iterations == 0);
            self.linearise(problem, &Tuning { dt: problem.timing.dt, give, least_shortfall }, pool);
            self.take_step(problem, accuracy.goal(give), pool);
            iterations += 1;
        }
    }

    fn violation(&self, problem: &Problem) -> Violation<f64> {
        let lanes = with_lanes!(problem.context.level, s => {
            let zero = Wide::splat(s, 0.0);
            let mut sum = Violation { work: zero, load: zero, worst: zero };
            for batch in self.contacts.iter() {
                let own = batch.violation.load(s);
                sum = Violation { work: sum.work + own.work, load: sum.load + own.load, worst: sum.worst.at_least(own.worst) };
            }
            sum.store()
        });
        let total = |lanes: Lanes| lanes.0.iter().map(|&part| part as f64).sum();
        let worst = lanes.worst.0.into_iter().fold(0.0, Num::at_least) as f64;
        let mut sum = Violation { work: total(lanes.work), load: total(lanes.load), worst };
        self.joints.add_violation(&mut sum);
        sum
    }

    /// Sums the constraints' impulses on each body.
    fn balance_nodes(&mut self, problem: &Problem, pool: &mut ThreadPool) {
        let Self { graph, nodes, rows, contacts, joints, .. } = self;
        joints.pull(nodes);
        let last = nodes.len() - 1;
        pool.chunks(nodes, TASK_NODES, |first, nodes| {
            with_lanes!(problem.context.level, s => for (index, node) in (first..).zip(nodes.iter_mut()) {
                let wrench = |side: u32| {
                    let contact = side as usize / 2;
                    &contacts[contact / LANES].wrenches[side as usize % 2][contact % LANES]
                };
                let mut sum = Wide::splat(s, 0.0);
                graph.sides_of((index + AHEAD).min(last)).iter().for_each(|&side| prefetch(wrench(side), 0..1));
                for &side in graph.sides_of(index) {
                    sum += wrench(side).load(s);
                }
                node.balance(rows.velocities[index].unpack(), sum.store().unpack());
            })
        });
    }

    fn find_imbalance(&mut self, problem: &Problem, pool: &mut ThreadPool) -> Imbalance {
        self.balance_nodes(problem, pool);
        let mut found = Imbalance::default();
        let mut total = 0.0;
        for (node, velocity) in self.nodes.iter().zip(&self.rows.velocities) {
            found.impulse += node.impulse(velocity.unpack());
            let [imbalance, load] = node.imbalance_and_load();
            found.worst = found.worst.at_least(imbalance / load.at_least(Real::MIN_POSITIVE));
            found.mean += imbalance;
            total += load;
        }
        Imbalance { mean: found.mean * total.reciprocal_or_zero(), ..found }
    }

    /// Chooses each constraint's piece, and makes the linear system.
    fn linearise(&mut self, problem: &Problem, tuning: &Tuning, pool: &mut ThreadPool) {
        let vectors = problem.context.level;
        pool.chunks(&mut self.contacts, TASK_BATCHES, |_, batches| {
            with_lanes!(vectors, s => for batch in batches.iter_mut() {
                batch.linearise(s, tuning);
            })
        });
        self.joints.linearise(tuning, &mut self.nodes, pool);
        self.balance_nodes(problem, pool);

        let Self { graph, nodes, contacts, joints, modelled, hierarchy, limits, .. } = self;
        modelled.clear();
        let is_modelled =
            |contact: &u32| contacts[*contact as usize / LANES].modelled & 1 << (*contact as usize % LANES) != 0;
        modelled.extend((0..graph.contacts.len() as u32).filter(is_modelled));
        let (level, imbalances) = hierarchy.problem();
        level.springs.resize(modelled.len() + joints.edges.len(), ZERO_BLOCK);
        pool.chunks(&mut level.springs, TASK_SPRINGS, |first, springs| {
            with_lanes!(vectors, _s => for (index, spring) in (first..).zip(springs.iter_mut()) {
                *spring = match modelled.get(index) {
                    Some(&contact) => contacts[contact as usize / LANES].spring(contact as usize % LANES),
                    None => joints.spring(index - modelled.len()),
                };
            })
        });
        level.masses.clear();
        level.masses.extend(nodes.iter().map(|node| SpatialInertia::of(&node.mass_at_origin())));
        level.locks.clear();
        if problem.islands[0].has_locks {
            level.locks.extend(nodes.iter().map(|node| node.locks_at_origin(limits.mass)));
        }
        imbalances.clear();
        imbalances.extend(nodes.iter().map(|node| node.imbalance_at_origin()));
        level.anchors.clear();
        level.anchors.resize(nodes.len(), ZERO_BLOCK);
        level.ends.clear();
        let edges = modelled.iter().map(|&contact| &graph.contacts[contact as usize]);
        for (spring, edge) in edges.chain(&joints.edges).enumerate() {
            let [a, b] = edge.ends;
            if (a.max(b) as usize) < nodes.len() {
                level.ends.push((spring as u32, edge.ends));
            } else {
                block::add_block(&mut level.anchors[a.min(b) as usize], &level.springs[spring], 1.0);
            }
        }
        self.work += 2 * (level.springs.len() + nodes.len()) as u64;
        hierarchy.build(vectors, pool);
    }

    /// Solves the linear system, and takes the constraints' impulses at the new velocities.
    fn take_step(&mut self, problem: &Problem, goal: Goal, pool: &mut ThreadPool) {
        let Self { nodes, rows, contacts, joints, hierarchy, limits, .. } = self;
        let (changes, iterations) = hierarchy.solve(problem.context.level, goal);
        for ((node, velocity), &change) in nodes.iter().zip(&mut rows.velocities).zip(changes) {
            *velocity = Lanes::pack(velocity.unpack::<Twist<Real>>().plus(node.twist_from_origin(change)));
        }
        pool.chunks(contacts, TASK_BATCHES, |_, batches| {
            with_lanes!(problem.context.level, s => for batch in batches.iter_mut() {
                batch.update(s, rows, limits);
            })
        });
        joints.measure(rows, limits, pool);
        self.work += u64::from(iterations) * (self.modelled.len() + joints.edges.len() + nodes.len()) as u64 / 2;
    }
}
