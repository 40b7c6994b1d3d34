//! The multigrid solver, for islands that bear more load than the iterative solver can and are too large to factor.
//!
//! It takes one implicit step. Newton's method chooses a linear piece for each constraint, and conjugate gradients with
//! multigrid on rigid clusters solve that in near linear time. `docs/stability.md` explains the method. From the bottom up:
//!
//! - `level`, `clusters` and `hierarchy` are the linear algebra.
//! - `graph` orders the island, and `nodes`, `contacts`, `joints` and `joint_run` are its physics.
//! - `newton` iterates to an `accuracy`, with each iteration's `tuning`, and `energy` checks the result.

mod accuracy;
mod clusters;
mod contacts;
mod energy;
mod graph;
mod hierarchy;
mod joint_run;
mod joints;
mod level;
mod newton;
mod nodes;
mod tuning;

pub(super) use graph::Graph;
pub(super) use newton::BUDGET_PER_ITERATION;

use super::iterative::Sweeps;
use super::tolerance::Tolerances;
use super::{Happening, Notice, Problem, Solution};
use crate::aligned::AlignedVec;
use crate::arena::NONE;
use crate::cache::{Class, Constraint, ErrorEstimate, IslandRecord, Outcome, Signal};
use crate::dynamics::Twist;
use crate::lanes::{LANES, Lanes, Wide};
use crate::math::Num;
use crate::threads::ThreadPool;
use crate::{Real, with_lanes};
use contacts::ContactBatch;
use hierarchy::Hierarchy;
use joints::Joints;
use nodes::{Node, Rows};
use tuning::Limits;

/// The bodies, and the batches of contacts, in one task.
const TASK_NODES: usize = 128;
const TASK_BATCHES: usize = 16;

/// How a step went.
#[derive(Clone, Copy)]
pub(super) struct Report {
    pub converged: bool,
    /// Whether that took it one iteration at the most.
    pub is_balanced: bool,
    /// How far the iterative solver's springs would have let the island's weight sink, in m.
    pub sag: Real,
}

/// One island, and the memory to solve it in.
#[derive(Default)]
pub(super) struct MultigridSolver {
    pub graph: Graph,
    nodes: Vec<Node>,
    rows: Rows,
    contacts: AlignedVec<ContactBatch>,
    joints: Joints,
    /// The contacts that are in the linear model.
    modelled: Vec<u32>,
    hierarchy: Hierarchy,
    limits: Limits,
    /// Some nodes, each with a velocity that it moves by and does not keep.
    false_motion: Vec<(u32, Twist<Real>)>,
    pub sweeps: Sweeps,
    /// The constraints that they sweep, if a joint has broken.
    unbroken: Vec<Constraint>,
    /// They are left for the caller to take.
    pub notices: Vec<Notice>,
    /// The share of the step's forces that the next starts from. The rest were an impact's.
    lasting: Real,
    /// In the operations that the work budget counts.
    work: u64,
}

impl MultigridSolver {
    /// Solves a problem of one island, for which the graph has been built.
    pub fn solve(&mut self, problem: &Problem, solution: &mut Solution, pool: &mut ThreadPool) -> Report {
        self.work = 0;
        let are_still = self.load(problem, solution, pool);
        let (accuracy, iterations) = self.iterate(problem, pool);
        self.lasting = accuracy.lasting(problem, &self.limits);
        let is_plain = |constraint: &Constraint| matches!(constraint.class, Class::Contact | Class::Point);
        let is_final = if iterations == 0 && are_still {
            self.joints.are_modelled()
        } else {
            accuracy.is_exact() && problem.constraints.iter().all(is_plain)
        };
        self.find_false_motion(problem);
        self.store(problem, solution, is_final);
        solution.records[0].outcome =
            Outcome { substeps: 1, joint_error: self.joints.widest_gap(), ..Outcome::default() };
        solution.records[0].joint_residual = ErrorEstimate::NONE;
        if !is_final {
            self.sweep(problem, solution, pool);
        }
        self.remove_false_motion(solution);
        self.forget_impact(problem, solution);
        self.report(problem, &mut solution.records[0], accuracy.residual);
        let converged = accuracy.is_steady() || accuracy.is_solved();
        Report { converged, is_balanced: converged && iterations <= 1, sag: self.sag(problem) }
    }

    /// Returns whether the bodies start from rest.
    fn load(&mut self, problem: &Problem, solution: &mut Solution, pool: &mut ThreadPool) -> bool {
        let Self { graph, nodes, rows, contacts, joints, limits, .. } = self;
        let bodies = problem.context.bodies;
        let origin = bodies.get(graph.slots[graph.slots.len() / 2]).state.position;
        nodes.resize(graph.slots.len(), Node::default());
        pool.chunks(nodes, TASK_NODES, |first, nodes| {
            for (node, &slot) in nodes.iter_mut().zip(&graph.slots[first..]) {
                *node = Node::new(problem, bodies.get(slot), origin);
            }
        });
        let unseen = accuracy::unseen_speed(problem);
        let are_still = nodes.iter().zip(&graph.slots).all(|(node, &slot)| {
            let state = bodies.get(slot).state;
            node.is_slower_than(unseen, Twist { linear: state.linear, angular: state.angular })
        });
        rows.load(problem, graph, nodes, origin, are_still);
        *limits = Limits::new(nodes, rows, problem.islands[0].mean_thickness);
        contacts.resize(graph.contacts.len().div_ceil(LANES), ContactBatch::default());
        pool.chunks(contacts, TASK_BATCHES, |first, batches| {
            with_lanes!(problem.context.level, s => for (index, batch) in (first..).zip(batches.iter_mut()) {
                let mut ahead = graph.contacts[index * LANES..].chunks(LANES);
                let edges = ahead.next().unwrap_or_default();
                ahead.nth(1).into_iter().flatten().for_each(|edge| solution.prefetch_manifold(edge.index as usize));
                batch.load(s, problem, solution, edges, rows, limits);
            })
        });
        joints.load(problem, solution, graph, rows, origin, limits, pool);
        are_still && graph.kinematic.is_empty()
    }

    fn store(&mut self, problem: &Problem, solution: &mut Solution, is_final: bool) {
        let dt = problem.timing.dt;
        for ((node, &slot), velocity) in self.nodes.iter().zip(&self.graph.slots).zip(&self.rows.velocities) {
            let velocity: Twist<Real> = velocity.unpack();
            let velocity = if is_final { velocity } else { velocity.plus(node.kick(velocity)) };
            solution.set_step(slot, Some(nodes::step_at(problem.context.bodies.get(slot), velocity, dt, false)));
        }
        self.joints.store(problem, solution);
        with_lanes!(problem.context.level, s => for (index, batch) in self.contacts.iter().enumerate() {
            let mut ahead = self.graph.contacts[index * LANES..].chunks(LANES);
            let edges = ahead.next().unwrap_or_default();
            ahead.nth(1).into_iter().flatten().for_each(|edge| solution.prefetch_manifold(edge.index as usize));
            batch.store(s, solution, edges, dt, is_final);
        });
    }

    /// Has the iterative solver mend what is left between light bodies, and add what the springs leave out: bounces, rolling
    /// resistance, relations and the turning of joints.
    fn sweep(&mut self, problem: &Problem, solution: &mut Solution, pool: &mut ThreadPool) {
        let dt = problem.timing.dt;
        let mut whole = *problem;
        whole.timing = problem.timing.of_sweeps(problem.context.settings);
        let body = self.graph.slots[0];
        let mut broken = self.joints.broken().peekable();
        if broken.peek().is_some() {
            self.unbroken.clear();
            self.unbroken.extend(problem.constraints);
            for index in broken {
                self.notices.push(Notice { body, happening: Happening::Broke(self.unbroken[index].slot) });
                self.unbroken[index].slot = NONE;
            }
            self.unbroken.retain(|constraint| constraint.slot != NONE);
            whole.constraints = &self.unbroken;
        }
        self.sweeps.solve(&whole, solution, pool);
        for (&slot, velocity) in self.graph.slots.iter().zip(&mut self.rows.velocities) {
            let Some(step) = solution.step(slot) else { continue };
            let turn = step.rotation * problem.context.bodies.get(slot).state.rotation.inverse();
            let turn = turn.vector().normalized() * step.angle.copysign(turn.w);
            *velocity = Lanes::pack(Twist { linear: step.shift.to_real(), angular: turn }.times(1.0 / dt));
        }
        with_lanes!(problem.context.level, s => for (batch, edges) in self.contacts.iter_mut().zip(self.graph.contacts.chunks(LANES)) {
            batch.store_gaps(s, solution, edges, &self.rows, dt);
        });
    }

    fn forget_impact(&self, problem: &Problem, solution: &mut Solution) {
        for (index, constraint) in problem.constraints.iter().enumerate().take_while(|_| self.lasting < 1.0) {
            if constraint.class.is_contact() {
                solution.manifold(index).scale_forces(self.lasting);
            } else {
                solution.joint(index).1.forces.iter_mut().for_each(|force| *force *= self.lasting);
            }
        }
    }

    fn report(&self, problem: &Problem, record: &mut IslandRecord, residual: Real) {
        let dt = problem.timing.dt;
        let island = &problem.islands[0];
        let tolerances = Tolerances::new(problem, 0);
        let mut error = record.joint_residual;
        error.note(Signal::Residual, residual * dt / tolerances.gap(island.mean_thickness), island.key);
        let mut penetration = 0.0;
        with_lanes!(problem.context.level, s => for (batch, edges) in self.contacts.iter().zip(self.graph.contacts.chunks(LANES)) {
            let [depth, share] = batch.overlap(s, dt);
            if (depth.above(Wide::splat(s, penetration)) | share.above(Wide::splat(s, error.ratio * tolerances.overlap(1.0)))).any() {
                for (lane, edge) in edges.iter().enumerate() {
                    penetration = depth.store().0[lane].at_least(penetration);
                    let body = self.graph.slots[edge.ends[0].min(edge.ends[1]) as usize];
                    error.note(Signal::Overlap, share.store().0[lane] / tolerances.overlap(1.0), body);
                }
            }
        });
        record.outcome = Outcome {
            over_budget: error.ratio > 1.0,
            error: error.ratio,
            worst_body: error.body,
            signal: error.signal,
            work: self.work.clamp(1, u64::from(u32::MAX)) as u32,
            penetration,
            ..record.outcome
        };
    }

    /// Σ F² / k over Σ m g, which is the sag of the island's centre of mass if its weight is what loads it.
    fn sag(&self, problem: &Problem) -> Real {
        let strains = with_lanes!(problem.context.level, s => {
            let mut sum = Wide::splat(s, 0.0);
            for batch in self.contacts.iter() {
                sum += batch.strain(s, &self.rows);
            }
            sum.store()
        });
        let strain = strains.0.iter().sum::<Real>() + self.joints.strain(&self.rows) as Real;
        let weight: Real = self.nodes.iter().map(|node| node.weight).sum();
        problem.timing.default_sag(strain / problem.timing.dt)
            * (self.lasting * self.lasting)
            * weight.reciprocal_or_zero()
    }

    /// Each body's slot, with how far the iterative solver's springs would give under the force that it passes on, over its size.
    pub fn squeezes(&self, problem: &Problem) -> impl Iterator<Item = (u32, Real)> {
        let give = problem.timing.default_sag(0.5 * self.lasting / problem.timing.dt);
        self.graph
            .slots
            .iter()
            .zip(&self.nodes)
            .map(move |(&slot, node)| (slot, give * node.transmitted / (node.mass * node.size)))
    }
}
