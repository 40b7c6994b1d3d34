//! Which islands `Solver::Auto` gives to the direct solver.
//!
//! An island goes there on evidence: its kind of joints, its masses, the weight that its bodies carry, or an error that the
//! iterative solver keeps making. It stays while any evidence lasts, at half the thresholds, and for a while after. All
//! that the choice remembers is in the cache, so a copy of the world chooses alike.

use super::loads::LoadEstimator;
use crate::Real;
use crate::cache::{Class, IslandHistory, IslandRecord, OVERFLOW, Outcome};
use crate::math::Num;
use crate::model::{Drive, Relation, Solver};
use crate::solve::direct::{DirectSolver, Subset};
use crate::solve::{Problem, Solution};

/// The steps for which an island stays with the direct solver after its last evidence, or away after it was too costly.
const HOLD: u8 = 60;
/// The steps between estimates of the loads of an island whose count of bodies has not changed.
const ESTIMATE_INTERVAL: u8 = 16;
/// The same for one that was moving too much for that, which takes little to find out.
const TUMBLING_INTERVAL: u8 = 4;
/// An island with more constraints than this, beyond a tree of joints, is over the budget whatever its shape.
const MOST_CONSTRAINTS: usize = 4000;
/// An island of up to this many bodies costs so little that weak evidence is enough.
const FEW_BODIES: usize = 32;
/// From this ratio of the heaviest body to the lightest, the masses count as evidence: ten, less rounding.
const CONTRAST: Real = 9.99;
/// The same for jointed bodies that nothing anchors. A ragdoll's trunk and hand differ by less.
const LOOSE_CONTRAST: Real = 3.0 * CONTRAST;
/// The iterative solver cannot be trusted with a body that carries this many times its own mass.
const GREATEST_LOAD: Real = 30.0;
/// Nor with a slender stack or chain whose `Loads::sag` is this: a column of five.
const GREATEST_SAG: Real = 15.0;
/// An island is slender if the square of its height is this many times its bodies, as a pyramid's never is.
const SLENDER: usize = 3;
/// An error of this share of the thinnest body is too much if it lasts for `PATIENCE` steps,
const TOLERATED_ERROR: Real = 0.05;
const PATIENCE: u8 = 8;
/// and this share is too much at once, where the masses differ.
const GROSS_ERROR: Real = 0.25;
/// A stack is settling, rather than tumbling, while its bodies are slower than this, in m/s for each √m of their size.
const QUIET_SPEED: Real = 0.5;

/// What can be told of an island at a glance. It changes only when the islands do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Features {
    bodies: usize,
    constraints: usize,
    pub joints: usize,
    /// Whether any joint is more than a plain ball joint.
    machined: bool,
    /// Whether a joint ties it to a body that it cannot move.
    anchored: bool,
    /// Whether a body has more joints than there are colours. The iterative solver takes those one by one, and each
    /// undoes the others' work.
    overflows: bool,
    mass_ratio: Real,
    least_thickness: Real,
}

impl Features {
    pub fn new(problem: &Problem, index: usize) -> Self {
        let island = &problem.islands[index];
        let mut features = Self {
            bodies: island.bodies.len(),
            constraints: island.constraints.len(),
            mass_ratio: island.mass_ratio,
            least_thickness: island.least_thickness,
            ..Self::default()
        };
        let constraints = &problem.constraints[problem.constraints_in(index..index + 1)];
        for joint in constraints.iter().filter(|constraint| !constraint.class.is_contact()) {
            features.joints += 1;
            features.machined |= joint.class != Class::Ball;
            features.overflows |= joint.colour == OVERFLOW;
            features.anchored |= joint.bodies.iter().any(|&slot| !problem.can_move(slot));
        }
        features
    }

    /// As many of its joints as could form a tree, which the direct solver takes in linear time however large it is.
    pub fn tree_joints(&self) -> usize {
        self.joints.min(self.bodies)
    }

    /// Whether its masses differ by more than the iterative solver can be trusted with.
    fn is_uneven(&self) -> bool {
        self.mass_ratio >= self.bulk() * if self.joints > 0 && !self.anchored { LOOSE_CONTRAST } else { CONTRAST }
    }

    /// The factor by which evidence must be stronger, since a pile costs more for each body the larger it is.
    fn bulk(&self) -> Real {
        (self.bodies.saturating_sub(self.joints) as Real / FEW_BODIES as Real).at_least(1.0)
    }

    /// Whether its masses or the layout of its joints alone call for the direct solver.
    pub fn is_hard(&self) -> bool {
        let looped = self.joints >= self.bodies + usize::from(self.anchored) && self.joints >= 2;
        let mechanism = self.joints >= 2 && (self.is_uneven() || (self.machined && self.anchored));
        mechanism
            || self.overflows
            || (self.bodies <= FEW_BODIES && (looped || (self.is_uneven() && self.constraints >= 2)))
    }

    /// Whether the whole island is worth an attempt in this step. It counts the island's timers down.
    pub fn deserves_a_look(&self, record: &mut IslandRecord, solver: Solver) -> bool {
        let history = &mut record.history;
        history.next_estimate = history.next_estimate.saturating_sub(1);
        history.next_attempt = history.next_attempt.saturating_sub(1);
        if history.next_attempt > 0 || solver == Solver::Direct {
            return history.next_attempt == 0;
        }
        let erring = history.erring_steps >= PATIENCE;
        if self.constraints - self.tree_joints() > MOST_CONSTRAINTS {
            history.next_attempt = u8::from(self.is_hard() || (erring && self.is_uneven()));
            return false;
        }
        record.needs_direct || self.is_hard() || erring || (self.estimate_is_due(history) && self.merits_estimate())
    }

    fn estimate_is_due(&self, history: &IslandHistory) -> bool {
        history.next_estimate == 0 || history.estimated_bodies != self.bodies as u8
    }

    /// Whether an estimate of its loads could find anything, even in a single column.
    fn merits_estimate(&self) -> bool {
        let bodies = self.bodies as Real;
        (self.machined && self.joints >= 2) || self.mass_ratio * bodies * (bodies + 1.0) / 2.0 >= GREATEST_SAG
    }

    /// Decides on one island that deserves a look. If it needs the direct solver, `subset` is left holding it.
    pub fn needs_direct(
        &self,
        problem: &Problem,
        solution: &mut Solution,
        subset: &mut Subset,
        estimator: &mut LoadEstimator,
    ) -> bool {
        let IslandRecord { history, needs_direct: held, .. } = &mut solution.records[0];
        let held = *held;
        let uneven = self.is_uneven();
        let erring = std::mem::take(&mut history.erring_steps) >= PATIENCE;
        let due = self.estimate_is_due(history);
        let tumbling = !(held || self.anchored || uneven || is_quiet(problem));
        let mut evidence = self.is_hard()
            || (erring && !tumbling && (uneven || self.bodies <= FEW_BODIES))
            || (due && self.machined && self.joints >= 2 && is_machine(problem));
        if due {
            history.next_estimate = if tumbling { TUMBLING_INTERVAL } else { ESTIMATE_INTERVAL };
            history.estimated_bodies = self.bodies as u8;
        }
        if !(evidence || held || (due && !tumbling)) {
            return false;
        }
        subset.take_all(problem);
        if due && !evidence {
            let loads = estimator.estimate(problem, subset);
            let margin = if held { 0.5 } else { 1.0 };
            let slender = (loads.height as usize).pow(2) >= SLENDER * self.bodies;
            evidence = (uneven && loads.greatest >= margin * self.bulk() * GREATEST_LOAD)
                || (slender && loads.sag >= margin * GREATEST_SAG);
            // A few held bodies must not take a whole pile with them.
            if !(evidence || uneven) && self.bulk() > 2.0 {
                return false;
            }
        }
        if evidence {
            solution.body(problem.islands[0].key).direct_steps = HOLD;
            solution.records[0].needs_direct = true;
        }
        held || evidence
    }

    /// Counts the steps for which the iterative solver has erred.
    pub fn note_iterative_error(&self, record: &mut IslandRecord) {
        record.history.erring_steps = match worst_error(&record.outcome) / self.least_thickness {
            error if error > GROSS_ERROR && self.is_uneven() => PATIENCE,
            error if error > TOLERATED_ERROR => record.history.erring_steps.saturating_add(1),
            _ => 0,
        };
    }
}

fn worst_error(outcome: &Outcome) -> Real {
    outcome.joint_error.at_least(outcome.penetration)
}

/// Notes that an island was over the budget.
pub(super) fn refuse(record: &mut IslandRecord) {
    record.history.next_attempt = HOLD;
}

/// Keeps with the direct solver the bodies whose loads the iterative one could not bear, and lets the others' time run.
pub(super) fn note_direct_loads(problem: &Problem, solution: &mut Solution, solver: &DirectSolver) {
    let Problem { timing, islands, context, .. } = problem;
    let erring = worst_error(&solution.records[0].outcome) > 0.5 * TOLERATED_ERROR * islands[0].least_thickness;
    // An acceleration of one makes a spring of the iterative solver's give by this much.
    let give = timing.contact.compliance * timing.h / timing.contact.bias_rate;
    let mut needs_direct = false;
    for (place, &slot) in solver.subset.bodies.iter().enumerate() {
        let body = context.bodies.get(slot).model;
        let sag = solver.greatest_force(place) as Real * body.inverse_mass * give;
        let pressed = sag > 0.5 * TOLERATED_ERROR * body.thickness || (erring && slot == islands[0].key);
        let steps = &mut solution.body(slot).direct_steps;
        *steps = if pressed { HOLD } else { steps.saturating_sub(1) };
        needs_direct |= *steps > 0;
    }
    solution.records[0].needs_direct = needs_direct;
}

fn is_quiet(problem: &Problem) -> bool {
    let mut bodies = problem.slots.iter().map(|&slot| problem.context.bodies.get(slot));
    bodies.all(|body| body.state.linear.length_squared() <= QUIET_SPEED * QUIET_SPEED * body.model.reach)
}

/// Whether its joints are a robot's or a structure's, and not a ragdoll's: two or more are actuated, welded or coupled.
fn is_machine(problem: &Problem) -> bool {
    let joints = problem.constraints.iter().filter(|constraint| !constraint.class.is_contact());
    let joints = joints.map(|constraint| &problem.context.joints[constraint.slot as usize]);
    let exacting = joints.map(|joint| match joint.relation.as_deref() {
        Some(Relation::Coupling { .. }) => 2,
        Some(Relation::Area { .. } | Relation::Volume { .. }) => 0,
        None => usize::from(joint.any_drive(Drive::is_actuated) || joint.layout.locked == 0b111_111),
    });
    exacting.sum::<usize>() >= 2
}
