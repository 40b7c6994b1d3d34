//! The jointed bodies of an island that is too large to factor.
//!
//! The iterative solver takes the whole island. The direct solver then moves the jointed bodies again from where they
//! started, under the forces that the iterative one found between them and the loose bodies. Momentum is kept, and a rope
//! holds its wrecking ball while that ploughs through a pile of any size.

use super::island::{Budget, Joints, hold};
use super::{energy, handover};
use crate::cache::{Arms, Constraint, FrictionForces, Manifold, Offsets};
use crate::math::Num;
use crate::model::Solver;
use crate::solve::direct::DirectIsland;
use crate::solve::spanning_tree::GROUND;
use crate::solve::subset::Subset;
use crate::solve::{Problem, Solution};
use crate::{Real, Vec3};

#[derive(Default)]
pub(super) struct Mechanism {
    pub island: usize,
    solver: DirectIsland,
    budget: u64,
    /// The contacts between its bodies and the rest of the island.
    boundary: Vec<usize>,
}

impl Mechanism {
    /// Copies the joints' forces, before the iterative solver changes them. Returns false if even they are too costly.
    pub fn load(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints) -> bool {
        let budget = Budget::new(problem, 0, joints);
        if problem.context.settings.solver == Solver::Iterative
            || joints.count == 0
            || !budget.may_allow(joints.count, problem.slots.len())
        {
            return false;
        }
        self.budget = budget.step;
        self.choose_subset(problem);
        !self.boundary.is_empty() && self.solver.load(problem, solution, budget.iteration, false)
    }

    /// Makes the forces that it has copied safe for the iterative solver to start from.
    pub fn hand_over(&self, problem: &Problem, solution: &mut Solution) {
        for &index in self.solver.subset.constraints.iter().chain(&self.boundary) {
            handover::forget_great_forces(problem, solution, index);
        }
    }

    fn choose_subset(&mut self, problem: &Problem) {
        let subset = &mut self.solver.subset;
        let movable = |constraint: &Constraint| {
            constraint.all_bodies(problem.context.joints).filter(|&slot| problem.can_move(slot))
        };
        let joints = problem.constraints.iter().filter(|constraint| !constraint.class.is_contact());
        subset.bodies.clear();
        subset.bodies.extend(joints.flat_map(movable));
        subset.bodies.sort_unstable();
        subset.bodies.dedup();
        subset.constraints.clear();
        self.boundary.clear();
        for (index, constraint) in problem.constraints.iter().enumerate() {
            match movable(constraint).filter(|&slot| subset.place(slot) != GROUND).count() {
                0 => {}
                inside if inside == movable(constraint).count() => subset.constraints.push(index),
                _ => self.boundary.push(index),
            }
        }
        Subset::sort_constraints(problem, &mut subset.constraints);
        Subset::sort_constraints(problem, &mut self.boundary);
    }

    /// Replaces the iterative solver's result for its bodies and constraints.
    pub fn solve(&mut self, problem: &Problem, solution: &mut Solution) {
        let mut work = 0.0;
        let mut is_cut = false;
        for &index in &self.boundary {
            let wrenches = mean_wrenches(solution.manifold(index));
            for (slot, (force, torque)) in problem.constraints[index].bodies.into_iter().zip(wrenches) {
                let Some(step) = solution.step(slot).filter(|_| self.solver.subset.holds(slot)) else { continue };
                // A greater force is right only where the body was solved to be. Taken as given, it would fling it away.
                let share = (handover::bearable_force(problem, slot) / force.length()).at_most(1.0);
                self.solver.push(slot, force * share, torque * share);
                work += share * (force.dot(step.shift.to_real()) + torque.dot(step.angular) * problem.timing.dt);
                is_cut |= share < 1.0;
            }
        }
        // The loose bodies felt those forces in full, so it pays for what they gained.
        if is_cut && !energy::has_other_sources(problem) {
            let given = energy::gain_of(problem, solution, |slot| !self.solver.subset.holds(slot));
            self.solver.owe((given + work).at_least(0.0));
        }
        self.solver.solve(problem, solution, self.budget, false, false);
        for &slot in problem.slots.iter().filter(|&&slot| !self.solver.subset.holds(slot)) {
            solution.body(slot).direct_steps = 0;
        }
        hold(problem, solution, &self.solver, 0, true, false);
    }
}

/// The mean force and torque of the last step on each of a manifold's bodies.
fn mean_wrenches(manifold: &Manifold) -> [(Vec3, Vec3); 2] {
    let [normal, tangent, third] = manifold.axes();
    let arms: Arms<Real> = manifold.arms.unpack();
    let offsets: Offsets<Real> = manifold.offsets.unpack();
    let friction = manifold.friction.unpack::<FrictionForces<Real>>().mean;
    let mut force = tangent * friction.x + third * friction.y;
    let mut couple = normal * friction.z;
    for (i, &load) in manifold.loads.iter().enumerate() {
        force += normal * load;
        couple += (tangent * offsets.y.0[i] - third * offsets.x.0[i]) * load;
    }
    [(-force, -(couple + arms.a.cross(force))), (force, couple + arms.b.cross(force))]
}
