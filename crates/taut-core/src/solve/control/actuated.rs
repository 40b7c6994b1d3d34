//! The decisions for an island whose motors push with forces or through springs, as a robot's do.
//!
//! Such motors take their drives from piece to piece, and the other solvers solve the whole island again for each change. So it
//! is solved in joint space wherever that can be done. A linkage that is left to itself is not: there the sparse solver's
//! freedom from drift counts for more, and so does the even way in which it shares a load among redundant contacts.

use std::cell::RefCell;

use super::energy;
use super::island::{HOLD, Joints};
use crate::Real;
use crate::cache::IslandHistory;
use crate::model::{Drive, Joint, Motor};
use crate::solve::joint_space::{Failure, JointSpaceIsland};
use crate::solve::subset::Subset;
use crate::solve::{Notice, Problem, Solution};

/// The steps for which the sparse solver stands by, should this one fail. It too finds its own contacts.
const COVER: u8 = 2;

thread_local! {
    /// All worlds share it, so that it stays in the cache while a thread steps many copies of a robot in turn.
    static SOLVER: RefCell<Box<JointSpaceIsland>> = RefCell::default();
}

pub(super) fn is_due(problem: &Problem, island: usize, joints: Joints, history: &IslandHistory) -> bool {
    let pushes = |drive: &Drive| drive.is_springy_servo() || matches!(drive.motor, Motor::Force(_));
    let has_pushing_motor =
        |joint: &Joint| (0..6).any(|axis| joint.layout.driven & 1 << axis != 0 && pushes(joint.drive(axis)));
    let constraints = &problem.constraints[problem.constraints_in(island..island + 1)];
    let mut driven = joints.starts.iter().map(|&(index, _)| &problem.context.joints[constraints[index].slot as usize]);
    history.next_in_joint_space == 0 && driven.any(has_pushing_motor)
}

/// Solves an island that is all of the `subset`, and returns whether it could.
pub(super) fn solve(
    problem: &Problem,
    solution: &mut Solution,
    subset: &mut Subset,
    budget: u64,
    notices: &mut Vec<Notice>,
) -> bool {
    let outcome = SOLVER.with_borrow_mut(|solver| {
        solver.solve(problem, solution, subset, budget)?;
        notices.append(&mut solver.notices);
        Ok(solver.lost as Real)
    });
    let Ok(lost) = outcome else {
        solution.records[0].history.next_in_joint_space = if outcome == Err(Failure::Unsuited) { HOLD } else { 0 };
        return false;
    };
    for &slot in problem.slots {
        let cache = solution.body(slot);
        cache.loaded_steps = 0;
        // Each body keeps it, since the island may split.
        cache.direct_steps = COVER;
    }
    let record = &mut solution.records[0];
    record.needs_direct = true;
    record.is_loaded = false;
    record.searches = true;
    record.history.gained = 0.0;
    record.history.overlap = 0.0;
    energy::note_loss(&mut record.history, lost, problem.timing.dt);
    true
}
