//! How finely an island is solved, and how firm its springs are on the way.

use super::hierarchy::Goal;
use super::tuning::{Limits, Violation};
use crate::Real;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::tolerance::Tolerances;

/// The share of the tolerated gap by which the top of a stack may be off in a step.
const TRAVEL: Real = 0.05;
/// In an impact, the tolerances by which its change of speed may be off. The next step mends that.
const IMPACT: Real = 3.0;
/// The share of all the loads that may be out of balance.
const IMBALANCE: Real = 0.003;
/// The share of the tolerance by which the forces on a body may be out of balance, if it is to go on as it is.
const BALANCE: Real = 0.01;
/// The springs give by this share of what is left of the error, so that each iteration can raise a load tenfold.
const PROGRESS: Real = 0.1;
/// They give by at least this many times what is allowed. Firmer ones would keep lightly loaded contacts opening and closing.
const LEAST_GIVE: Real = 5.0;
/// An iteration that leaves over this share of the loads out of balance had springs too firm for its linear solve. The next
/// one's are softer in proportion, by at most `MOST_SOFTENING`.
const ROUGH: Real = 0.01;
const MOST_SOFTENING: Real = 4.0;

/// The speed by which the top of a stack at rest may be off.
fn allowed_at_rest(problem: &Problem) -> Real {
    TRAVEL * Tolerances::new(problem, 0).gap(problem.islands[0].mean_thickness) / problem.timing.dt
}

/// A creep under this speed would pass for steady and go on for ever, so a slower island is solved from rest.
pub(super) fn unseen_speed(problem: &Problem) -> Real {
    PROGRESS * allowed_at_rest(problem)
}

/// How far the bodies are from balance.
#[derive(Clone, Copy, Default)]
pub(super) struct Imbalance {
    /// The greatest share of a body's load, and the share of all the loads.
    pub worst: Real,
    pub mean: Real,
    /// Σ m |v − v_free|: the impulse that the constraints leave in the bodies.
    pub impulse: Real,
}

/// An iterate's errors, beside what is allowed.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    /// The speed by which the constraints are off, averaged over their loads, and the greatest.
    pub residual: Real,
    worst: Real,
    allowed: Real,
    load: f64,
    imbalance: Imbalance,
    balance: Real,
}

impl Accuracy {
    pub fn new(problem: &Problem, limits: &Limits, violation: Violation<f64>, imbalance: Imbalance) -> Self {
        let tolerances = Tolerances::new(problem, 0);
        let in_impact = IMPACT * tolerances.share * imbalance.impulse / limits.mass;
        Self {
            residual: (violation.work * violation.load.reciprocal_or_zero()) as Real,
            worst: violation.worst as Real,
            allowed: allowed_at_rest(problem).at_least(in_impact) / limits.layers,
            load: violation.load,
            imbalance,
            balance: BALANCE * problem.islands[0].tolerance,
        }
    }

    /// Whether an iteration would change nothing that could ever be seen.
    pub fn is_steady(&self) -> bool {
        self.worst <= PROGRESS * self.allowed && self.imbalance.worst <= self.balance
    }

    /// Whether the load is borne within the tolerance.
    pub fn is_solved(&self) -> bool {
        self.residual <= self.allowed && self.imbalance.mean <= IMBALANCE
    }

    /// Whether each constraint and each body is nearly right too.
    pub fn is_exact(&self) -> bool {
        self.worst <= self.allowed && self.imbalance.worst <= PROGRESS
    }

    /// The speed by which a constraint is to give if its load doubles, after an iteration with the `last` such.
    pub fn give(&self, last: Real) -> Real {
        let softer = last * (self.imbalance.mean / ROUGH).at_most(MOST_SOFTENING);
        (PROGRESS * self.residual).at_least(LEAST_GIVE * self.allowed).at_least(softer.at_most(self.residual / ROUGH))
    }

    /// A point that bears nothing joins the model if it sinks in faster than this. While nothing bears the island's weight yet,
    /// so does one that only touches.
    pub fn least_shortfall(&self, limits: &Limits, is_first: bool) -> Real {
        let is_unloaded = is_first && self.load < 0.5 * limits.weight as f64;
        self.allowed * if is_unloaded { -0.5 } else { 0.5 }
    }

    /// An error of energy E in the linear solve puts the impulses off by about √(E / (load × give)) of themselves.
    pub fn goal(&self, give: Real) -> Goal {
        Goal { energy: 0.005 * self.load * give as f64, share: 0.01, most_iterations: 10 }
    }

    /// The share of the impulses that will be there in the next step. The rest were an impact's.
    pub fn lasting(&self, problem: &Problem, limits: &Limits) -> Real {
        let usual = 2.0 * limits.weight + PROGRESS * limits.mass * problem.islands[0].mean_thickness.sqrt();
        usual / usual.at_least(self.imbalance.impulse)
    }
}
