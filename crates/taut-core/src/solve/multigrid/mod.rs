//! The multigrid solver, for islands that bear more load than the iterative solver can and are too large to factor.
//!
//! It takes one implicit step. Newton's method chooses a linear piece for each constraint, and conjugate gradients with
//! multigrid on rigid clusters solve that in near linear time. `docs/stability.md` explains the method. From the bottom up:
//!
//! - `level`, `clusters` and `hierarchy` are the linear algebra.
//! - `graph` orders the island, and `nodes`, `contacts`, `joints` and `joint_run` are its physics.
//! - `newton` iterates to an `accuracy`, with each iteration's `tuning`, `energy` checks the result, and `results` gives it back.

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
mod results;
mod tuning;

pub(super) use graph::Graph;
pub(super) use newton::BUDGET_PER_ITERATION;

use super::iterative::Sweeps;
use super::{Happening, Notice, Problem, Solution};
use crate::aligned::AlignedVec;
use crate::arena::NONE;
use crate::cache::{Class, Constraint, ErrorEstimate, Outcome};
use crate::dynamics::Twist;
use crate::lanes::{LANES, Lanes};
use crate::threads::ThreadPool;
use crate::{Real, with_lanes};
use contacts::ContactBatch;
use hierarchy::Hierarchy;
use joints::Joints;
use nodes::{Node, Rows};
use results::Tally;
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
    /// One for each task of contacts.
    tallies: Vec<Tally>,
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
        self.store(problem, solution, is_final, pool);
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

    /// Has the iterative solver mend what is left between light bodies, and add what the springs leave out: bounces, rolling
    /// resistance, relations and the turning of joints.
    fn sweep(&mut self, problem: &Problem, solution: &mut Solution, pool: &mut ThreadPool) {
        let dt = problem.timing.dt;
        let mut whole = *problem;
        whole.timing = problem.timing.of_sweeps(problem.context.settings);
        let body = self.graph.slots[0];
        if self.joints.broken().next().is_some() {
            self.unbroken.clear();
            self.unbroken.extend(problem.constraints);
            for index in self.joints.broken() {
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
        self.store_gaps(problem, solution, pool);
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
