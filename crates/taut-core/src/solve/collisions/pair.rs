//! A pair of colliders, as one island sees it within a step.

use crate::Real;
use crate::arena::NONE;
use crate::cache::{Pair, Travel};
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::subset::Subset;

pub struct NearPair {
    /// Its lists, of manifolds and of each movable body's pairs, are the island's.
    pub pair: Pair,
    pub places: [u32; 2],
    /// Half the least width of the thinner collider.
    pub thickness: Real,
    /// Whether one of its bodies is another island's. Such a pair has no manifolds.
    pub is_foreign: bool,
    pub due: bool,
    /// What its margin is to be widened by, in m.
    pub widening: Real,
    /// The deepest overlap that its rows knew of when it last fell due.
    pub(super) known_overlap: Real,
}

impl NearPair {
    /// One that the world does not have, or that reaches another island.
    pub fn new(problem: &Problem, subset: &mut Subset, colliders: [u32; 2]) -> Self {
        let mut near = Self::of(problem, Pair { slack: Real::MIN, ..Pair::new(problem.context.model, colliders) });
        let is_foreign = |slot: u32| problem.context.bodies.get(slot).model.is_dynamic() && !subset.holds(slot);
        near.is_foreign = near.pair.bodies.into_iter().any(is_foreign);
        near.places = near.pair.bodies.map(|slot| subset.add(slot));
        near
    }

    /// One of the world's, without its manifolds. With `is_outdated`, those have been through the step once already.
    pub(super) fn copied(problem: &Problem, pair: &Pair, is_outdated: bool) -> Self {
        let slack = if is_outdated && pair.first_manifold != NONE { Real::MIN } else { pair.slack };
        Self::of(problem, Pair { first_manifold: NONE, slack, ..*pair })
    }

    fn of(problem: &Problem, pair: Pair) -> Self {
        let [a, b] = pair.colliders.map(|slot| problem.context.colliders[slot as usize].extent.thickness);
        let thickness = a.at_most(b);
        Self { pair, places: [0; 2], thickness, is_foreign: false, due: false, widening: 0.0, known_overlap: 0.0 }
    }

    /// How far it moves, given how far each of the island's bodies does.
    #[inline(always)]
    pub fn relative(&self, travels: &[Travel]) -> Real {
        travels[self.places[0] as usize].relative_to(&travels[self.places[1] as usize])
    }
}
