//! Some of a problem's bodies and the constraints on them, in an order that nothing else in the world can change.

use super::tree::GROUND;
use crate::solve::Problem;

#[derive(Default)]
pub struct Subset {
    /// Slots of dynamic bodies, ascending.
    pub bodies: Vec<u32>,
    /// Indices among the problem's constraints: the joints and relations, then the contacts.
    pub constraints: Vec<usize>,
}

impl Subset {
    pub fn take_all(&mut self, problem: &Problem) {
        self.bodies.clear();
        self.bodies.extend_from_slice(problem.slots);
        self.bodies.sort_unstable();
        self.constraints.clear();
        self.constraints.extend(0..problem.constraints.len());
        Self::sort_constraints(problem, &mut self.constraints);
    }

    /// Slots of manifolds depend on other islands, so they only break the last ties.
    pub fn sort_constraints(problem: &Problem, indices: &mut [usize]) {
        indices.sort_unstable_by_key(|&index| {
            let constraint = &problem.constraints[index];
            (constraint.class.is_contact(), constraint.bodies, constraint.colour, constraint.slot)
        });
    }

    /// A body's place in `bodies`, or [`GROUND`].
    pub fn place(&self, slot: u32) -> u32 {
        self.bodies.binary_search(&slot).map_or(GROUND, |place| place as u32)
    }
}
