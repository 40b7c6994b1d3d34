//! An island's bodies and constraints in the direct solver: how they are taken in, and how they are given back.

use super::body::DirectBody;
use super::contact_rows::ContactRows;
use super::detection::Travels;
use super::joint_row::JointRow;
use super::joints::DirectJoint;
use super::limbs::Limbs;
use super::system::{BodyJacobian, MassMatrix, System};
use super::tuning::Tuning;
use crate::Real;
use crate::dynamics::BodyStep;
use crate::math::{Num, Vec3};
use crate::model::{Drive, Joint};
use crate::solve::collisions::{Collisions, Lookout};
use crate::solve::notice::{Happening, Notice};
use crate::solve::spanning_tree::{GROUND, Loops};
use crate::solve::subset::Subset;
use crate::solve::{Problem, Solution};

/// The operations that a loop adds to a factorisation, at the least. A ladder's take about this many.
const LOOP_WORK: u64 = 16;
/// The fastest that an error is corrected, in m/s for each √m of the bodies' size.
const FASTEST_CORRECTION: f64 = 6.0;
/// Correcting a stack's shallow overlaps lifts its top no faster than this, in m/s.
const GENTLE_CORRECTION: f64 = 0.02;

/// An island, and the memory to solve it in. The system's constraints are the joints, and then the patches.
#[derive(Default)]
pub struct DirectIsland {
    /// What it solves.
    pub subset: Subset,
    /// Of the last step that it took.
    pub notices: Vec<Notice>,
    /// The movable ones, then the others.
    pub(super) bodies: Vec<DirectBody>,
    pub(super) joints: Vec<DirectJoint>,
    pub(super) joint_rows: Vec<JointRow>,
    /// The joints' Jacobians where the bodies are aimed.
    pub(super) ends_ahead: Vec<BodyJacobian>,
    pub(super) collisions: Collisions,
    pub(super) lookout: Lookout,
    pub(super) travels: Travels,
    pub(super) patches: Vec<ContactRows>,
    /// As they were before the last collision.
    pub(super) old_patches: Vec<ContactRows>,
    /// The patches, and the forces of the joints' rows, as they were before a kick.
    pub(super) saved_patches: Vec<ContactRows>,
    pub(super) saved_forces: Vec<f64>,
    /// Joints that bear more than breaks them: that ratio, and each one's place.
    pub(super) overloads: Vec<(f64, usize)>,
    pub(super) system: System,
    pub(super) tuning: Tuning,
    pub(super) limbs: Limbs,
    /// The most operations that one iteration takes.
    pub(super) cost: u64,
    /// The operations spent on this step.
    pub(super) work: u64,
    /// The part of that which went on colliding again.
    pub(super) collision_work: u64,
    /// The work of the loads on contacts that have sunk in unseen, in J. Correction will give it back, so the next kick must
    /// take it, or a body could rock for ever.
    pub(super) sinking: f64,
    /// What joints' stops have done in this step, in J. They can only take energy, so any that they give is error.
    pub(super) work_of_stops: f64,
    /// The step's budget, and the error in m that an iteration may leave if it takes all of that.
    pub(super) budget: u64,
    pub(super) allowed_gap: f64,
    /// The movable bodies' total, in kg.
    pub(super) mass: f64,
    /// The least size, in m.
    pub(super) smallest: f64,
    /// The greatest contact force on each movable body.
    pub(super) loads: Vec<f64>,
    /// Each movable body's tension, from the joints' latest forces.
    pub(super) tensions: Vec<Vec3<f64>>,
    loops: Loops,
    /// The same, of the joints that lock an axis.
    locked_loops: Loops,
    edges: Vec<[u32; 2]>,
}

impl DirectIsland {
    /// About the least that an iteration takes on this many constraints, of which `loops` close a loop and so fill in.
    pub fn least_cost(constraints: usize, loops: usize) -> u64 {
        System::assembly_work(2 * constraints, 0) + LOOP_WORK * loops as u64
    }

    /// Copies the subset's state and forces. Returns false if one iteration on it would take over `most_work`.
    /// With `is_outdated`, its contacts have been through the step once already.
    pub fn load(&mut self, problem: &Problem, solution: &mut Solution, most_work: u64, is_outdated: bool) -> bool {
        let context = &problem.context;
        let movable = self.subset.bodies.len();
        self.subset.forget_immovable();
        self.collisions.load(problem, solution, &mut self.subset, is_outdated);
        self.bodies.clear();
        self.system.truncate(0);
        self.system.masses.resize(movable, MassMatrix::default());
        self.joints.clear();
        self.joint_rows.clear();
        self.loops.clear(movable);
        self.locked_loops.clear(movable);
        for rank in 0..self.subset.constraints.len() {
            let index = self.subset.constraints[rank];
            if !problem.constraints[index].class.is_contact() {
                self.add_joint(problem, solution, index);
            }
        }
        self.add_bodies(problem);
        self.ends_ahead.clone_from(&self.system.ends);
        self.make_rows(problem);
        let Some(cost) = self.system.plan(most_work) else { return false };
        self.cost = cost;
        self.measure(context.joints, problem.islands[self.subset.island].tolerance as f64);
        self.limbs.beyond.clear();
        if self.joints.iter().any(|joint| context.joints[joint.slot].any_drive(Drive::is_rigid_servo)) {
            let node = |place: u32| if (place as usize) < movable { place } else { GROUND };
            self.edges.clear();
            self.edges.extend(self.joints.iter().map(|joint| match context.joints[joint.slot].relation {
                Some(_) => [GROUND; 2],
                None => [node(joint.places[0]), node(joint.places[1])],
            }));
            self.limbs.measure(&self.bodies[..movable], &self.edges);
        }
        true
    }

    /// Takes in the subset's bodies that it does not yet have.
    pub(super) fn add_bodies(&mut self, Problem { context, .. }: &Problem) {
        for (place, slot) in self.subset.slots().enumerate().skip(self.bodies.len()) {
            let body = context.bodies.get(slot);
            let moves = place < self.subset.bodies.len();
            self.bodies.push(if moves {
                DirectBody::movable(body, context.settings.gravity)
            } else {
                DirectBody::immovable(body)
            });
        }
    }

    fn add_joint(&mut self, problem: &Problem, solution: &mut Solution, index: usize) {
        let slot = problem.constraints[index].slot as usize;
        let joint = &problem.context.joints[slot];
        let mut places = [0; 4];
        let count =
            places.iter_mut().zip(joint.body_slots()).map(|(place, slot)| *place = self.subset.add(slot)).count();
        let places = &places[..count];
        self.add_bodies(problem);
        let (state, cache) = solution.joint(index);
        let mut solved = DirectJoint::new(index, slot, joint, state, places, &self.bodies);
        let first = self.joint_rows.len();
        self.joint_rows.extend(joint.rows().map(|(axis, part)| match (part, &cache.drive_forces) {
            (Some(part), Some(forces)) => JointRow::remembered(forces[axis][part as usize] as f64),
            _ => JointRow::remembered(cache.forces[axis] as f64),
        }));
        solved.rows = first..self.joint_rows.len();
        solved.in_tree = count == 2 && joint.relation.is_none() && !self.loops.join(places[0], places[1]);
        let locks = count == 2 && joint.relation.is_none() && joint.layout.locked != 0;
        // Its rows may repeat its bodies' locks, as they may the rows of a loop.
        let is_held = places.iter().any(|&place| self.bodies[place as usize].locks.any());
        solved.is_exact = locks && !self.locked_loops.join(places[0], places[1]) && !is_held;
        places.iter().for_each(|&place| self.bodies[place as usize].jointed = true);
        self.system.add_jacobian(places, joint.rows().last().map_or(0, |(axis, _)| axis + 1));
        self.joints.push(solved);
    }

    /// Finds the island's mass and sizes.
    fn measure(&mut self, joints: &[Joint], tolerance: f64) {
        let mut low = Vec3::splat(f64::INFINITY);
        let mut high = Vec3::splat(f64::NEG_INFINITY);
        let mut sizes = 0.0;
        self.mass = 0.0;
        self.smallest = f64::INFINITY;
        for body in &self.bodies[..self.subset.bodies.len()] {
            low = low.min(body.pose.position - Vec3::splat(body.size));
            high = high.max(body.pose.position + Vec3::splat(body.size));
            self.mass += body.mass;
            self.smallest = self.smallest.at_most(body.size);
            sizes += body.size;
        }
        let count = self.subset.bodies.len() as f64;
        let radius = 0.5 * (high - low).length();
        let arms = self.joints.iter().flat_map(|joint| joint.places.into_iter().zip(joints[joint.slot].anchors));
        let arms = arms.filter(|&(place, _)| self.bodies[place as usize].mass > 0.0);
        self.tuning.extent = arms.fold(radius, |longest, (_, arm)| arm.length().at_least(longest));
        self.tuning.fastest_correction = FASTEST_CORRECTION * (sizes / count).sqrt();
        self.tuning.gross_error = tolerance * sizes / count;
        self.tuning.gentle_correction = GENTLE_CORRECTION / count.at_most(radius * count / sizes);
    }

    /// Adds a force and a torque for the whole step to a body, if it is one of the subset's.
    pub fn push(&mut self, slot: u32, force: crate::Vec3, torque: crate::Vec3) {
        if let Some(body) = self.bodies.get_mut(self.subset.place(slot) as usize) {
            body.acceleration += body.locks.project_linear(force.to_f64()) / body.mass;
            body.torque += torque.to_f64();
        }
    }

    /// Counts some energy, in J, as gained by error. The step takes it out of the motion if it is over the tolerance.
    pub fn owe(&mut self, energy: Real) {
        self.bodies[0].false_work += energy as f64;
    }

    pub fn has_loops(&self) -> bool {
        self.joints.iter().any(|joint| !joint.in_tree)
    }

    /// About the greatest force on the subset's body at this place in the last kick, in N: of a contact, or also of a joint.
    pub fn greatest_force(&self, place: usize, with_joints: bool) -> f64 {
        let pull = if with_joints { self.tensions[place].max_part() / self.bodies[place].size } else { 0.0 };
        self.loads[place].at_least(pull)
    }

    /// Fills in the solution. `stale` says that the bodies have other contacts too.
    pub(super) fn store(&mut self, problem: &Problem, solution: &mut Solution, stale: bool) {
        let dt = problem.timing.dt as f64;
        let body = self.subset.bodies[0];
        let mut widest = 0.0;
        self.notices.clear();
        for solved in &self.joints {
            let joint = &problem.context.joints[solved.slot];
            let (state, cache) = solution.joint(solved.index);
            for ((axis, part), row) in joint.rows().zip(&self.joint_rows[solved.rows.clone()]) {
                *cache.force_mut(axis, part) = (row.force as Real).flushed();
            }
            self.notices
                .extend(solved.is_broken.then_some(Notice { body, happening: Happening::Broke(solved.slot as u32) }));
            widest = solved.gap(joint).at_least(widest);
            state.loads = solved.total.map(|impulse| (impulse / dt) as Real);
            state.turns = solved.now.turns.map(|turn| turn as Real);
            state.coupled = solved.now.coupled.map(|position| position as Real);
        }
        let penetration = self.collisions.store(solution, &self.patches, problem.timing.dt);
        self.notices.extend(self.collisions.passing_contacts().map(|happening| Notice { body, happening }));
        let record = &mut solution.records[self.subset.island];
        record.outcome.joint_error = widest as Real;
        record.outcome.penetration = penetration.at_least(if stale { record.outcome.penetration } else { 0.0 });
        record.collided_again = self.collisions.has_changed;
        let pushed = stale || self.bodies.iter().any(|body| body.pushed);
        for (&slot, solved) in self.subset.bodies.iter().zip(&self.bodies) {
            let shift = solved.pose.position - problem.context.bodies.get(slot).state.position;
            let step = BodyStep {
                shift,
                angle: solved.turned as Real,
                rotation: solved.pose.rotation.to_real(),
                linear: solved.linear.to_real(),
                angular: solved.angular.to_real(),
                stale: stale || self.collisions.has_changed,
            };
            solution.set_step(slot, pushed.then_some(step));
        }
    }
}
