//! Takes a subset of a problem through the direct solver, and gives the solution its result.

use super::contacts;
use super::island::{DirectBody, DirectIsland};
use super::joints::JointList;
use super::step::GENTLE_CORRECTION;
use super::subset::Subset;
use super::tree::GROUND;
use crate::cache::Outcome;
use crate::dynamics::{BodyStep, RigidBody};
use crate::math::Num;
use crate::model::Solver;
use crate::solve::{Problem, Solution};
use crate::{Real, Vec3};

/// The inertia of a body that may not turn, as a multiple of mass × size². No torque that it meets can tell.
const UNTURNING: f64 = 1e18;
/// How many of the latest immovable bodies are searched before one is added again. Repeats cost only time.
const RECENT_IMMOVABLE: usize = 8;

#[derive(Default)]
pub struct DirectSolver {
    /// What it solves.
    pub subset: Subset,
    island: DirectIsland,
    joints: JointList,
    /// The slots of the immovable bodies, which follow the subset's in the island.
    immovable: Vec<u32>,
}

impl DirectSolver {
    /// Copies the subset's state and forces. Returns false if one iteration on it would take over `most_work`.
    pub fn load(&mut self, problem: &Problem, solution: &mut Solution, most_work: u64) -> bool {
        let context = &problem.context;
        self.island.clear();
        self.island.level = context.level;
        self.joints.clear();
        self.immovable.clear();
        for &slot in &self.subset.bodies {
            let tension = solution.body(slot).tension.to_f64();
            self.island.add_body(DirectBody { tension, ..movable(context.bodies.get(slot), context.settings.gravity) });
        }
        for rank in 0..self.subset.constraints.len() {
            let index = self.subset.constraints[rank];
            let constraint = &problem.constraints[index];
            let mut places = [0; 4];
            let mut count = 0;
            for slot in constraint.all_bodies(context.joints) {
                places[count] = self.place(problem, slot);
                count += 1;
            }
            if constraint.class.is_contact() {
                contacts::load(&mut self.island, problem, constraint, solution.manifold(index), [places[0], places[1]]);
            } else {
                self.joints.load(&mut self.island, problem, solution, index, &places[..count]);
            }
        }
        self.island.plan(most_work)
    }

    /// A body's place in the island. An immovable one is added if need be.
    fn place(&mut self, problem: &Problem, slot: u32) -> u32 {
        let recent = || self.immovable.iter().rev().take(RECENT_IMMOVABLE).position(|&known| known == slot);
        match self.subset.place(slot) {
            GROUND => recent().map(|age| (self.island.bodies.len() - 1 - age) as u32).unwrap_or_else(|| {
                self.immovable.push(slot);
                self.island.add_body(immovable(problem.context.bodies.get(slot)))
            }),
            place => place,
        }
    }

    /// Adds a force and a torque for the whole step to a body, if it is one of the subset's.
    pub fn push(&mut self, slot: u32, force: Vec3, torque: Vec3) {
        if let Some(body) = self.island.bodies.get_mut(self.subset.place(slot) as usize) {
            body.acceleration += force.to_f64() / body.mass;
            body.torque += torque.to_f64();
        }
    }

    /// About the greatest force on the subset's body at this place in the last substep, in N.
    pub fn greatest_force(&self, place: usize) -> f64 {
        self.island.greatest_force(place)
    }

    /// Solves what was loaded. `stale` says that the bodies have other contacts too.
    pub fn solve(&mut self, problem: &Problem, solution: &mut Solution, stale: bool) -> Outcome {
        let island = &mut self.island;
        let dt = problem.timing.dt as f64;
        let mut joints = self.joints.open(problem, &island.bodies[..self.subset.bodies.len()]);
        let over_budget = island.step(&mut joints, dt, problem.timing.substeps).cut_short;
        drop(joints);

        let joint_error = self.joints.store(problem, solution, island);
        let mut penetration = 0.0;
        for (&index, patch) in self.subset.constraints[island.joints.len()..].iter().zip(&island.patches) {
            penetration = contacts::store(solution.manifold(index), patch, dt).at_least(penetration);
        }
        let pushed = stale
            || island.joints.iter().any(|joint| joint.total != [0.0; 6])
            || island.patches.iter().any(|patch| patch.points().iter().any(|point| point.total != 0.0));
        for (&slot, solved) in self.subset.bodies.iter().zip(&island.bodies) {
            let shift = solved.position - problem.context.bodies.get(slot).state.position;
            let step = BodyStep {
                shift,
                angle: solved.turned as Real,
                rotation: solved.rotation.to_real(),
                linear: solved.linear.to_real(),
                angular: solved.angular.to_real(),
                stale,
                // A body should not fall asleep halfway out of an overlap.
                correcting: shift.length() > 0.4 * GENTLE_CORRECTION * dt,
            };
            solution.body(slot).tension = solved.tension.to_real().flushed();
            solution.set_step(slot, pushed.then_some(step));
        }
        Outcome { solver: Solver::Direct, over_budget, joint_error, angle_error: 0.0, penetration }
    }
}

fn immovable(RigidBody { state, .. }: RigidBody) -> DirectBody {
    let zero = Vec3::default();
    DirectBody {
        position: state.position,
        rotation: state.rotation.to_f64(),
        linear: state.linear.to_f64(),
        angular: state.angular.to_f64(),
        mass: 0.0,
        inertia: zero,
        size: 0.0,
        acceleration: zero,
        torque: zero,
        damping: [0.0; 2],
        tension: zero,
        turned: 0.0,
    }
}

fn movable(body: RigidBody, gravity: Vec3) -> DirectBody {
    let RigidBody { model, state } = body;
    let mass = 1.0 / model.inverse_mass as f64;
    let inertia = model.inertia().to_f64();
    let turns = inertia.min_part() > 0.0;
    let size = if turns { (inertia.max_part() / mass).sqrt() } else { model.thickness as f64 };
    DirectBody {
        rotation: state.rotation.to_f64().normalized(),
        mass,
        inertia: if turns { inertia } else { Vec3::splat(UNTURNING * mass * size * size) },
        size,
        acceleration: body.acceleration(gravity).to_f64(),
        torque: state.torque.to_f64(),
        damping: [model.properties.linear_damping as f64, model.properties.angular_damping as f64],
        ..immovable(body)
    }
}
