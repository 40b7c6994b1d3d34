//! All of an island's joints and relations, with the joints in runs that threads share.

use super::graph::{Edge, Graph};
use super::joint_run::{JointRun, NodeJoint};
use super::nodes::{Node, Place, Rows, Wrench};
use super::tuning::{Limits, Tuning, Violation};
use crate::cache::Class;
use crate::constraint::relation::RelationRow;
use crate::dynamics::Twist;
use crate::math::Num;
use crate::solve::block::{self, Block};
use crate::solve::{Problem, Solution};
use crate::threads::ThreadPool;
use crate::{Real, Vec3};

/// The joints in a run.
const RUN: usize = 64;

#[derive(Default)]
pub(super) struct Joints {
    /// Of the joints that are not relations.
    pub edges: Vec<Edge>,
    runs: Vec<JointRun>,
    /// The impulses of relations, which stay those of the last step: each node, and what it is given.
    fixed_pulls: Vec<(u32, Wrench<Real>)>,
}

impl Joints {
    /// Takes in the joints and their last forces.
    #[allow(clippy::too_many_arguments)]
    pub fn load(
        &mut self,
        problem: &Problem,
        solution: &Solution,
        graph: &Graph,
        rows: &Rows,
        origin: Vec3<f64>,
        limits: &Limits,
        pool: &mut ThreadPool,
    ) {
        self.edges.clear();
        self.fixed_pulls.clear();
        for &edge in &graph.joints {
            if problem.constraints[edge.index as usize].class == Class::Relation {
                self.add_relation(problem, solution, graph, edge);
            } else {
                self.edges.push(edge);
            }
        }
        let Self { edges, runs, .. } = self;
        let count = edges.len().div_ceil(RUN);
        // Those that are spare keep their memory.
        runs.resize_with(count.max(runs.len()), JointRun::default);
        pool.chunks(&mut runs[..count], 1, |index, run| {
            let edges = &edges[index * RUN..edges.len().min((index + 1) * RUN)];
            run[0].load(problem, solution, edges, rows, origin, limits);
        });
    }

    fn add_relation(&mut self, problem: &Problem, solution: &Solution, graph: &Graph, edge: Edge) {
        let context = &problem.context;
        let joint = &context.joints[problem.constraints[edge.index as usize].slot as usize];
        let (state, cache) = solution.read_joint(edge.index as usize);
        let mut poses = [context.bodies.get(joint.bodies[0]).state.inertial_pose(); 4];
        poses
            .iter_mut()
            .zip(joint.body_slots())
            .for_each(|(pose, slot)| *pose = context.bodies.get(slot).state.inertial_pose());
        let row = RelationRow::new(joint, &poses, state.coupled.map(|at| at as f64), context.joints);
        let impulse = cache.forces[0] * problem.timing.dt;
        self.fixed_pulls.extend(joint.body_slots().enumerate().map(|(side, slot)| {
            let force = row.linear[side].to_real() * impulse;
            let torque = row.angular[side].to_real() * impulse;
            (graph.node_of(problem, slot), Wrench { force, torque, load: force.length() })
        }));
    }

    fn runs(&self) -> &[JointRun] {
        &self.runs[..self.edges.len().div_ceil(RUN)]
    }

    pub fn runs_mut(&mut self) -> &mut [JointRun] {
        &mut self.runs[..self.edges.len().div_ceil(RUN)]
    }

    fn each_run(&mut self, pool: &mut ThreadPool, task: impl Fn(&mut JointRun) + Sync) {
        pool.chunks(self.runs_mut(), 1, |_, run| task(&mut run[0]));
    }

    fn iter(&self) -> impl Iterator<Item = &NodeJoint> {
        self.runs().iter().flat_map(|run| &run.joints)
    }

    /// At the start of the step, in m.
    pub fn widest_gap(&self) -> Real {
        self.runs().iter().fold(0.0, |widest, run| run.widest_gap.at_least(widest))
    }

    /// Finds the speeds at new velocities, and takes the linear model's impulses there, within their bounds.
    pub fn measure(&mut self, rows: &Rows, limits: &Limits, pool: &mut ThreadPool) {
        self.each_run(pool, |run| run.measure(rows, limits));
    }

    pub fn add_violation(&self, sum: &mut Violation<f64>) {
        for joint in self.iter() {
            sum.work += joint.load * joint.violation;
            sum.load += joint.load;
            sum.worst = sum.worst.at_least(joint.violation);
        }
    }

    /// Chooses the linear model, and takes its impulses at the present speeds.
    pub fn linearise(&mut self, tuning: &Tuning, nodes: &mut [Node], pool: &mut ThreadPool) {
        self.each_run(pool, |run| run.linearise(tuning));
        nodes.iter_mut().take_while(|_| !self.edges.is_empty()).for_each(|node| node.extra_inertia = 0.0);
        for joint in self.iter() {
            for (node, lever) in joint.edge.ends.into_iter().zip(joint.levers) {
                nodes.get_mut(node as usize).into_iter().for_each(|node| node.extra_inertia += joint.stiffness * lever);
            }
        }
    }

    /// Gives each node its joints' impulses.
    pub fn pull(&self, nodes: &mut [Node]) {
        if self.edges.is_empty() && self.fixed_pulls.is_empty() {
            return;
        }
        nodes.iter_mut().for_each(|node| node.pull = Wrench::ZERO);
        let add = |node: &mut Node, more: Wrench<Real>| {
            node.pull.force += more.force;
            node.pull.torque += more.torque;
            node.pull.load += more.load;
        };
        for &(node, pull) in &self.fixed_pulls {
            nodes.get_mut(node as usize).into_iter().for_each(|node| add(node, pull));
        }
        for joint in self.iter() {
            for (node, sign) in joint.edge.ends.into_iter().zip([-1.0, 1.0]) {
                let Some(node) = nodes.get_mut(node as usize) else { continue };
                let (force, torque) = block::split(block::scaled(&joint.wrench, sign));
                let torque = (torque - node.centre.to_f64().cross(force)).to_real();
                add(node, Wrench { force: force.to_real(), torque, load: joint.load as Real });
            }
        }
    }

    /// Jᵀ W J of the joint with this place among the edges, about the island's origin.
    #[inline(always)]
    pub fn spring(&self, place: usize) -> Block {
        let run = &self.runs[place / RUN];
        run.spring(&run.joints[place % RUN])
    }

    /// That of motors and springs, of relations, and of kinematic bodies. There are so many `movable` nodes.
    pub fn driving_work(&self, rows: &Rows, movable: usize) -> f64 {
        let work: f64 = self.runs().iter().map(|run| run.driving_work(rows, movable)).sum();
        let of_relations = self.fixed_pulls.iter().map(|&(node, pull)| {
            Twist { linear: pull.force, angular: pull.torque }.dot(rows.velocities[node as usize].unpack())
        });
        work + of_relations.sum::<Real>().at_least(0.0) as f64
    }

    /// Whether the springs are all that there is to them, while nothing moves.
    pub fn are_modelled(&self) -> bool {
        self.fixed_pulls.is_empty() && self.broken().next().is_none()
    }

    /// Those that have given way, each by its index among the problem's constraints.
    pub fn broken(&self) -> impl Iterator<Item = usize> {
        self.iter().filter(|joint| joint.yields).map(|joint| joint.edge.index as usize)
    }

    /// Σ λ² / m, where m is the mass that a joint's two bodies have between them.
    pub fn strain(&self, rows: &Rows) -> f64 {
        let inverse_mass = |node: u32| rows.places[node as usize].unpack::<Place<Real>>().inverse_mass as f64;
        self.iter().map(|joint| joint.load * joint.load * joint.edge.ends.map(inverse_mass).iter().sum::<f64>()).sum()
    }
}
