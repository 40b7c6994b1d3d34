//! What is known of an island beyond its members.

use crate::Real;
use crate::model::Solver;

#[derive(Clone, Copy, Debug, Default)]
pub struct IslandRecord {
    pub history: IslandHistory,
    /// Whether any of its bodies has [`direct_steps`](crate::cache::BodyCache::direct_steps) left.
    pub needs_direct: bool,
    /// The iterative solver gives it 2 to this power times the substeps.
    pub refinement: u8,
    pub outcome: Outcome,
}

/// What the choice of solver remembers from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IslandHistory {
    /// The steps until its loads are estimated again.
    pub next_estimate: u8,
    /// The low bits of its count of bodies at the last estimate.
    pub estimated_bodies: u8,
    /// The steps for which the iterative solver's error has been too great.
    pub erring_steps: u8,
    /// The steps until the direct solver tries it again, after it was too costly.
    pub next_attempt: u8,
}

/// How an island's last step went.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub solver: Solver,
    pub over_budget: bool,
    /// The widest gap in a joint, with any slide past a limit, in m.
    pub joint_error: Real,
    /// The worst bend about a locked axis, or angle past a limit, in rad.
    pub angle_error: Real,
    pub penetration: Real,
}

impl Default for Outcome {
    fn default() -> Self {
        Self { solver: Solver::Iterative, over_budget: false, joint_error: 0.0, angle_error: 0.0, penetration: 0.0 }
    }
}
