//! The cost of a run, counted and not timed, so that a diagnosis repeats.
//!
//! The unit is one iterative pass over one constraint. The other weights are rough fits to timings.

use taut_scene::{Engine, Solver};

use crate::{Precision, Tuning};

const STEP: f64 = 80.0;
const BODY_STEP: f64 = 3.0;
const BODY_SUBSTEP: f64 = 0.8;
/// Finding a constraint, bringing it up to date and packing it.
const CONSTRAINT_STEP: f64 = 5.0;
/// The lanes that a pass leaves idle, which matter in a small scene.
const IDLE_LANES: f64 = 12.0;
const DIRECT_SUBSTEP: f64 = 40.0;
const DOUBLE_PRECISION: f64 = 1.7;

/// What one step has to solve.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workload {
    /// Those that are awake.
    pub bodies: f64,
    pub constraints: f64,
    /// The share of the bodies that the direct solver has.
    pub direct: f64,
    pub over_budget: bool,
}

impl Workload {
    /// What an engine's last step solved.
    pub fn of(engine: &dyn Engine) -> Self {
        let counts = engine.step_counts();
        Self {
            bodies: counts.awake_bodies as f64,
            constraints: counts.constraints as f64,
            direct: counts.direct_bodies as f64 / counts.awake_bodies.max(1) as f64,
            over_budget: counts.islands_over_budget > 0,
        }
    }

    /// The work of one step.
    pub fn work(&self, tuning: &Tuning) -> f64 {
        let pass = self.constraints + IDLE_LANES * self.constraints.min(1.0);
        let iterative = (1.0 - self.direct) * f64::from(tuning.iterations) * pass;
        let substep = self.bodies * BODY_SUBSTEP + iterative + self.direct * self.constraints * DIRECT_SUBSTEP;
        let step = STEP + self.bodies * BODY_STEP + self.constraints * CONSTRAINT_STEP;
        (step + f64::from(tuning.substeps) * substep)
            * if tuning.precision == Precision::F64 { DOUBLE_PRECISION } else { 1.0 }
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
