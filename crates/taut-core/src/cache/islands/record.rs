//! What is known of an island beyond its members.

use crate::Real;
use crate::arena::NONE;
use crate::model::Solver;
pub use taut_base::Signal;

/// Eight times the substeps, which by default serves down to bodies a millimetre or so wide, or under 64 times the load.
pub const MOST_REFINEMENT: u8 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct IslandRecord {
    pub history: IslandHistory,
    /// Whether any of its bodies has [`direct_steps`](crate::cache::BodyCache::direct_steps) left.
    pub needs_direct: bool,
    /// Whether any has [`loaded_steps`](crate::cache::BodyCache::loaded_steps) left.
    pub is_loaded: bool,
    /// The greatest of its bodies' [`stiffening`](crate::cache::BodyCache::stiffening).
    pub stiffening: u8,
    /// Whether any [`stiffens_heap`](crate::cache::BodyCache::stiffens_heap).
    pub is_stiff_heap: bool,
    /// Whether the multigrid solver takes this step.
    pub by_multigrid: bool,
    /// The iterative solver gives it 2 to this power times the substeps.
    pub refinement: u8,
    /// What the iterative solver left of its contacts' overlaps, and of its joints' gaps and bends.
    pub overlap: ErrorEstimate,
    pub joint_residual: ErrorEstimate,
    /// Whether its manifolds were rebuilt within the step.
    pub collided_again: bool,
    /// Whether it will find its own contacts in the next step.
    pub searches: bool,
    pub outcome: Outcome,
}

impl IslandRecord {
    /// Whether the iterative solver is to take this step, or has.
    #[inline]
    pub fn is_iterative(&self) -> bool {
        self.outcome.solver != Solver::Direct && !self.by_multigrid
    }
}

/// What error control remembers from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IslandHistory {
    /// The steps until its loads are estimated again.
    pub next_estimate: u8,
    /// The low bits of its count of bodies at the last estimate.
    pub estimated_bodies: u8,
    /// The steps until the direct solver tries it again, after it was too costly.
    pub next_attempt: u8,
    /// The steps until it is tried in joint space again, after that failed.
    pub next_in_joint_space: u8,
    /// The steps until it may be given longer substeps again.
    pub next_softening: u8,
    /// The steps for which it stays with the direct solver once there is no sign that it must.
    pub hold: u8,
    /// The steps until the multigrid solver tries it again only because it is at rest.
    pub next_trial: u8,
    /// The steps in a row in which the multigrid solver did not converge.
    pub failures: u8,
    /// How often the direct solver halves its substeps.
    pub halvings: u8,
    /// The same in joint space.
    pub joint_space_halvings: u8,
    /// The energy that it has lately gained from nothing, and that its contacts have lately taken, in J.
    pub gained: Real,
    pub lost: Real,
    /// What the direct solver's steps have gained by error in all, in J.
    pub false_work: Real,
    /// The mean of late of its worst overlap, over what is allowed for a moment.
    pub overlap: Real,
}

/// How an island's last step went.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub solver: Solver,
    /// The work budget ran out with the error still over the tolerance.
    pub over_budget: bool,
    /// The measured error over the tolerance, so that above 1 is too much.
    pub error: Real,
    /// The slot of the body where the error is worst, or `NONE`.
    pub worst_body: u32,
    pub signal: Signal,
    pub substeps: u32,
    /// In the operations that the work budget counts.
    pub work: u32,
    pub joint_error: Real,
    pub penetration: Real,
}

impl Default for Outcome {
    fn default() -> Self {
        Self {
            solver: Solver::Iterative,
            over_budget: false,
            error: 0.0,
            worst_body: NONE,
            signal: Signal::Overlap,
            substeps: 0,
            work: 0,
            joint_error: 0.0,
            penetration: 0.0,
        }
    }
}

/// The worst error so far, over what is allowed.
#[derive(Clone, Copy, Debug)]
pub struct ErrorEstimate {
    pub ratio: Real,
    /// The slot of the body that has it.
    pub body: u32,
    pub signal: Signal,
}

impl ErrorEstimate {
    pub const NONE: Self = Self { ratio: 0.0, body: NONE, signal: Signal::Overlap };

    /// A NaN counts as the worst of all. Ties go to the lower slot, so the order of the notes does not matter.
    #[inline]
    pub fn note(&mut self, signal: Signal, ratio: Real, body: u32) {
        let ratio = if ratio < Real::MAX { ratio } else { Real::MAX };
        if ratio > self.ratio || (ratio == self.ratio && ratio > 0.0 && (body, signal) < (self.body, self.signal)) {
            *self = Self { ratio, body, signal };
        }
    }

    pub fn worse(mut self, other: Self) -> Self {
        self.note(other.signal, other.ratio, other.body);
        self
    }
}

impl Default for ErrorEstimate {
    fn default() -> Self {
        Self::NONE
    }
}
