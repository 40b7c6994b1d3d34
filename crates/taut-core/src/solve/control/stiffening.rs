//! Shorter substeps for an island whose load its soft contacts cannot bear. Each halving makes them four times as stiff, for
//! twice the work, and the island stays in the iterative solver's lanes.

use super::island::HOLD;
use super::piles;
use crate::Real;
use crate::cache::MOST_REFINEMENT;
use crate::model::Solver;
use crate::solve::{Problem, Solution};

pub(super) fn is_allowed(problem: &Problem) -> bool {
    problem.context.settings.solver == Solver::Auto && piles::is_allowed(problem)
}

/// The halvings for a sag that is `ratio` times the aim after `halvings`, if they are not too many.
pub(super) fn needed(ratio: Real, halvings: u8) -> Option<u8> {
    let unstiffened = ratio * Real::from(1u8 << (2 * halvings));
    (0..=MOST_REFINEMENT).find(|halvings| unstiffened <= Real::from(1u8 << (2 * halvings)))
}

/// Has a body keep its island at so many halvings, or more.
pub(super) fn stiffen(solution: &mut Solution, slot: u32, halvings: u8, is_heap: bool) {
    let own = solution.body(slot);
    own.stiffening = own.stiffening.max(halvings);
    own.stiffens_heap |= is_heap && halvings > 0;
    let record = &mut solution.records[0];
    record.stiffening = record.stiffening.max(halvings);
    record.is_stiff_heap |= is_heap && halvings > 0;
    record.history.next_softening = HOLD;
}

/// Takes a halving back now and then, if the sag that `ratio` gives, over the aim, leaves room for that.
pub(super) fn soften(problem: &Problem, solution: &mut Solution, ratio: impl FnOnce(&Solution) -> Real) {
    let record = &mut solution.records[0];
    record.history.next_softening = record.history.next_softening.saturating_sub(1);
    if record.stiffening == 0 || record.history.next_softening > 0 {
        return;
    }
    record.history.next_softening = HOLD;
    if 4.0 * ratio(solution) < 1.0 {
        limit(problem, solution, solution.records[0].stiffening - 1);
    }
}

/// Leaves an island with at most so many halvings.
pub(super) fn limit(problem: &Problem, solution: &mut Solution, most: u8) {
    if solution.records[0].stiffening > most {
        solution.records[0].stiffening = most;
        solution.records[0].is_stiff_heap &= most > 0;
        for &slot in problem.slots {
            let own = solution.body(slot);
            own.stiffening = own.stiffening.min(most);
            own.stiffens_heap &= most > 0;
        }
    }
}
