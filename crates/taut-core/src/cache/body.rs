//! What is cached for each body.

use super::Drift;
use crate::arena::NONE;
use crate::dynamics::flight::Compensation;
use crate::{Real, Vec3};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BodyCache {
    /// How far it may move before its fat boxes must be checked.
    pub clearance: Real,
    pub first_pair: u32,
    pub drift: Drift,
    /// Whether its last step was free flight.
    pub flying: bool,
    /// Whether it is in [`Cache::edited`](super::Cache::edited).
    pub edited: bool,
    /// The steps for which it keeps its island with the direct solver.
    pub direct_steps: u8,
    /// The steps for which it keeps its island from the iterative solver, whatever the island's size.
    pub loaded_steps: u8,
    /// How often the iterative solver halves its island's substeps, so that it bears its load.
    pub stiffening: u8,
    /// Whether that is for the weight of a whole heap. If not, it lapses when the body is buried in one.
    pub stiffens_heap: bool,
    pub compensation: Compensation,
}

impl Default for BodyCache {
    fn default() -> Self {
        Self {
            clearance: 0.0,
            first_pair: NONE,
            drift: Drift::default(),
            flying: false,
            edited: false,
            direct_steps: 0,
            loaded_steps: 0,
            stiffening: 0,
            stiffens_heap: false,
            compensation: Compensation::default(),
        }
    }
}

/// A bound on how far a body's surface moves in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Travel {
    /// Of the centre of mass.
    pub shift: Vec3,
    /// What turning adds.
    pub swing: Real,
}

impl Travel {
    #[inline(always)]
    pub fn length(&self) -> Real {
        self.shift.length() + self.swing
    }

    #[inline(always)]
    pub fn relative_to(&self, other: &Self) -> Real {
        (self.shift - other.shift).length() + (self.swing + other.swing)
    }
}

/// All that a pair needs to know of a body to tell whether its manifolds still hold. Zero for a body at rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    /// In the last step.
    pub past: Travel,
    /// In the coming step, at its present velocity.
    pub ahead: Travel,
    /// It moved in a way that its manifolds' separations did not follow.
    pub stale: bool,
    /// One of its fat boxes changed.
    pub refitted: bool,
    pub awake: bool,
    /// The key of its island, if that will find its own contacts in the coming step. Else zero, which is no island's.
    pub searcher: u32,
}
