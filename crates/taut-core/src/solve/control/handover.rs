//! Makes the direct solver's forces safe for the iterative one to start from.
//!
//! A force of thousands of times a body's weight is in balance only to the direct solver's precision. What is left over
//! would fling the body away before the iterative solver's few passes could take it back.

use crate::Real;
use crate::cache::Points;
use crate::lanes::Lanes;
use crate::math::Num;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};

/// Gives an island to the iterative solver although some of its bodies bear heavy loads.
pub(super) fn hand_over(problem: &Problem, solution: &mut Solution) {
    for (index, constraint) in problem.constraints.iter().enumerate() {
        if constraint.bodies.into_iter().any(|slot| problem.can_move(slot) && solution.body(slot).direct_steps > 0) {
            forget_great_forces(problem, solution, index);
        }
    }
    problem.slots.iter().for_each(|&slot| solution.body(slot).direct_steps = 0);
    solution.records[0].needs_direct = false;
}

/// The force under which a dynamic body would sink into the iterative solver's contacts as far as it may.
pub(super) fn bearable_force(problem: &Problem, slot: u32) -> Real {
    let body = problem.context.bodies.get(slot).model;
    Tolerances::new(problem, 0).overlap(body.thickness) / (body.inverse_mass * problem.timing.default_sag(1.0))
}

/// Forgets a constraint's forces if the iterative solver could not bear them within the tolerance.
pub(super) fn forget_great_forces(problem: &Problem, solution: &mut Solution, index: usize) {
    let constraint = &problem.constraints[index];
    let bodies = constraint.all_bodies(problem.context.joints).filter(|&slot| problem.can_move(slot));
    let bearable = bodies.map(|slot| bearable_force(problem, slot)).fold(Real::INFINITY, Num::at_most);
    if constraint.class.is_contact() {
        let manifold = solution.manifold(index);
        let mut points: Points<Real> = manifold.points.unpack();
        if points.force.0.iter().sum::<Real>() > bearable {
            points.force.0 = [0.0; 4];
            manifold.points = Lanes::pack(points);
            manifold.friction = Lanes::ZERO;
        }
        return;
    }
    let (_, cache) = solution.joint(index);
    let driven = cache.drive_forces.iter().flat_map(|forces| forces.as_flattened());
    if cache.forces.iter().chain(driven).any(|force| force.abs() > bearable) {
        cache.forget_forces();
    }
}
