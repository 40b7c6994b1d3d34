//! The cost of a run, counted and not timed, so that a diagnosis repeats.
//!
//! The unit is one iterative pass over one constraint. The other weights are rough fits to timings.

use taut_scene::Solver;

use crate::Tuning;

const STEP: f64 = 40.0;
const BODY_STEP: f64 = 4.0;
const BODY_SUBSTEP: f64 = 0.3;
/// Finding a constraint, bringing it up to date and packing it.
const CONSTRAINT_STEP: f64 = 4.0;
const DIRECT_SUBSTEP: f64 = 12.0;

/// What one step has to solve.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    /// Those that are awake.
    pub bodies: f64,
    pub constraints: f64,
    /// The share of the bodies that the direct solver has.
    pub direct: f64,
    pub over_budget: bool,
}

impl Load {
    /// The work of one step.
    pub fn work(&self, tuning: &Tuning) -> f64 {
        let solving = (1.0 - self.direct) * f64::from(tuning.iterations) + self.direct * DIRECT_SUBSTEP;
        let substep = self.bodies * BODY_SUBSTEP + self.constraints * solving;
        STEP + self.bodies * BODY_STEP + self.constraints * CONSTRAINT_STEP + f64::from(tuning.substeps) * substep
    }

    /// The work of a second, foreseen for other settings than the `base` that it was seen with.
    pub fn foreseen(&self, tuning: &Tuning, base: &Tuning) -> f64 {
        let direct = match tuning.solver {
            Solver::Iterative => 0.0,
            Solver::Direct => 1.0,
            Solver::Auto if base.solver == Solver::Auto => self.direct,
            // It will take the troubled islands, and may leave some others.
            Solver::Auto => 0.9,
        };
        Self { direct, ..*self }.work(tuning) / tuning.dt
    }
}
