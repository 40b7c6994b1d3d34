//! The decisions for an island that is too large to factor: whether the multigrid solver takes it, and for how long.

use super::island::{Budget, HOLD, Joints, signature};
use super::loads::RELEASE;
use super::mechanism::Mechanism;
use super::sag::{self, Masses, Predictor};
use super::stiffening;
use crate::cache::{Arms, ErrorEstimate, IslandRecord, Offsets, Points, Signal};
use crate::dynamics::Twist;
use crate::lanes::Lanes;
use crate::math::Num;
use crate::model::Solver;
use crate::solve::iterative::Sweeps;
use crate::solve::multigrid::{BUDGET_PER_ITERATION, MultigridSolver, Report};
use crate::solve::tolerance::Tolerances;
use crate::solve::{Notice, Problem, Solution};
use crate::threads::ThreadPool;
use crate::{Real, Vec3};

/// A pile that was built in balance is tried if it would sink by this share of what is allowed. It then costs less than under
/// the iterative solver, and does not creep.
const SLIGHT: Real = 0.1;

/// Whether a problem's first island may be made firmer. Contacts that the user made soft are meant to give.
pub(super) fn is_allowed(problem: &Problem) -> bool {
    let settings = problem.context.settings;
    settings.solver != Solver::Iterative
        && settings.contact_softness.is_none()
        && problem.islands[0].work_budget >= BUDGET_PER_ITERATION
}

/// Whether an island that the direct solver has not taken is held by its load, or is due an estimate of that.
pub(super) fn deserves_a_look(problem: &Problem, index: usize, _: Joints, record: &IslandRecord) -> bool {
    let is_due = record.history.next_estimate == 0 && problem.islands[index].bodies.len() > 1;
    record.outcome.solver != Solver::Direct
        && (record.is_loaded || is_due)
        && is_allowed(&problem.part(index..index + 1))
}

/// The iterative solver's overlaps over what is allowed. They count as far as they bear the island's load.
pub(super) fn overlap_error(problem: &Problem, solution: &Solution) -> Real {
    let tolerances = Tolerances::new(problem, 0);
    let worst = solution.records[0].overlap.ratio;
    if worst * tolerances.overlap(1.0) <= tolerances.lasting_overlap(1.0) {
        return worst;
    }
    sag::measured(problem, solution).depth / tolerances.lasting_overlap(1.0)
}

/// Whether the direct solver might take an island's joints alone.
fn has_mechanism(problem: &Problem, joints: Joints) -> bool {
    let budget = Budget::new(problem, 0, joints);
    budget.may_allow(joints.count, problem.slots.len()) && !budget.is_net
}

/// The iterative solver's gaps and bends over what is allowed. The worst of a net's very many may be as wide as an overlap that
/// lasts, and the net gets shorter substeps if they would keep it so.
pub(super) fn joint_error(problem: &Problem, solution: &mut Solution, joints: Joints) -> Real {
    let IslandRecord { joint_residual, refinement, .. } = solution.records[0];
    if has_mechanism(problem, joints) {
        return joint_residual.ratio;
    }
    let tolerances = Tolerances::new(problem, 0);
    let ratio = joint_residual.ratio * tolerances.gap(1.0) / tolerances.lasting_overlap(1.0);
    if let Some(halvings) =
        stiffening::needed(ratio, refinement).filter(|_| ratio > 1.0 && stiffening::is_allowed(problem))
    {
        stiffening::stiffen(solution, joint_residual.body, halvings, true);
    }
    ratio
}

/// Whether the multigrid solver would mend these errors of the iterative one's.
pub(super) fn would_mend(problem: &Problem, joints: Joints, overlap: ErrorEstimate, of_joints: ErrorEstimate) -> bool {
    // A mechanism that is solved apart closes its own gaps.
    let is_beyond_mechanism =
        !has_mechanism(problem, joints) || matches!(of_joints.signal, Signal::Overload | Signal::Energy);
    is_allowed(problem) && (overlap.ratio > 1.0 || (of_joints.ratio > 1.0 && is_beyond_mechanism))
}

/// One thread's working space.
#[derive(Default)]
pub(super) struct PileControl {
    multigrid: MultigridSolver,
    predictor: Predictor,
    mechanism: Mechanism,
}

impl PileControl {
    /// Of the islands that it has solved in this step.
    pub fn notices(&mut self) -> &mut Vec<Notice> {
        &mut self.multigrid.notices
    }

    pub fn sweeps(&mut self) -> &mut Sweeps {
        &mut self.multigrid.sweeps
    }

    /// Solves an island that is held by its load, or that would sag.
    pub fn solve_if_loaded(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        joints: Joints,
        pool: &mut ThreadPool,
    ) {
        let record = &mut solution.records[0];
        if record.history.next_estimate == 0 {
            record.history.next_estimate = HOLD - 1;
            record.history.estimated_bodies = signature(&problem.islands[0]);
        }
        if record.is_loaded {
            self.multigrid.graph.build(problem);
            self.solve(problem, solution, joints, 0, pool);
        } else if self.would_sag(problem, solution) {
            self.solve(problem, solution, joints, HOLD, pool);
        }
    }

    /// Whether an island would be seen to sink into the iterative solver's contacts. If so, its graph has been built.
    fn would_sag(&mut self, problem: &Problem, solution: &Solution) -> bool {
        let masses = Masses::of(problem);
        let may_crush = masses.may_crush(problem);
        if !may_crush && !masses.is_quiet {
            return false;
        }
        let record = &solution.records[0];
        let may_balance = masses.is_quiet && record.history.next_trial == 0;
        let least = SLIGHT * sag::allowed_at_rest(problem);
        let in_motion = sag::allowed_in_motion(problem);
        let sunk = sag::measured(problem, solution).mean;
        // What has come to rest with its sag sank as it moved, and nobody saw that.
        let is_fresh = may_balance && sunk < least;
        let has_sunk = sunk > in_motion || (may_balance && record.is_stiff_heap);
        if !(may_crush || is_fresh || has_sunk) {
            return false;
        }
        self.multigrid.graph.build(problem);
        has_sunk || {
            let predicted = self.predictor.sag(problem, &self.multigrid.graph, may_crush);
            predicted > if is_fresh { least.at_least(sunk / RELEASE) } else { in_motion }
        }
    }

    /// Takes again a step of the iterative solver.
    pub fn retake(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints, pool: &mut ThreadPool) {
        joints.starts.iter().for_each(|&(index, start)| *solution.joint(index).0 = start);
        rewind_gaps(problem, solution);
        // A blow is soon over, but an island that keeps failing is tried less and less often.
        let history = &mut solution.records[0].history;
        history.hold = (2 * history.hold + 1).min(4 * HOLD);
        let hold = history.hold - 1;
        self.multigrid.graph.build(problem);
        self.solve(problem, solution, joints, hold, pool);
        solution.steps.iter_mut().flatten().for_each(|step| step.stale = true);
    }

    fn solve(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints, least: u8, pool: &mut ThreadPool) {
        let has_mechanism = has_mechanism(problem, joints);
        let is_held =
            solution.records[0].needs_direct && has_mechanism && self.mechanism.load(problem, solution, joints);
        let notices = self.multigrid.notices.len();
        let report = self.multigrid.solve(problem, solution, pool);
        if is_held && notices == self.multigrid.notices.len() {
            self.mechanism.solve(problem, solution);
        } else {
            release_mechanism(problem, solution, has_mechanism);
        }
        let record = &mut solution.records[0];
        record.by_multigrid = true;
        record.history.gained = 0.0;
        record.history.overlap = 0.0;
        stiffening::limit(problem, solution, 0);
        if !(is_given_up(problem, solution, report) && self.stiffens(problem, solution, report)) {
            self.hold(problem, solution, report, least);
        }
    }

    /// Keeps the island while it would sag, or has a body that would be crushed, and for `least` steps in any case.
    fn hold(&self, problem: &Problem, solution: &mut Solution, report: Report, least: u8) {
        let tolerances = Tolerances::new(problem, 0);
        // While it is in balance, nothing is cheaper.
        let share = if report.is_balanced { RELEASE * SLIGHT } else { RELEASE };
        let sags = report.sag > share * sag::allowed_at_rest(problem) * Real::from(1u8 << (2 * problem.refinement(0)));
        let bearable = if sags { RELEASE * tolerances.gap(1.0) } else { tolerances.overlap(1.0) };
        let mut is_loaded = false;
        for (place, (slot, squeeze)) in self.multigrid.squeezes(problem).enumerate() {
            let own = if place == 0 { least.max(u8::from(sags)) } else { 0 };
            let cache = solution.body(slot);
            cache.loaded_steps = cache.loaded_steps.saturating_sub(1).max(u8::from(squeeze > bearable)).max(own);
            is_loaded |= cache.loaded_steps > 0;
        }
        let record = &mut solution.records[0];
        record.is_loaded = is_loaded;
        if !is_loaded {
            record.history.next_estimate = 0;
            record.history.next_trial = u8::MAX;
        }
    }

    /// Where very many contacts open and slide, shorter substeps do better than Newton's method, if they can bear the load.
    /// Returns whether they can.
    fn stiffens(&mut self, problem: &Problem, solution: &mut Solution, report: Report) -> bool {
        let to_come = if Masses::of(problem).may_crush(problem) {
            self.predictor.sag(problem, &self.multigrid.graph, true)
        } else {
            0.0
        };
        let ratio = report.sag.at_least(to_come) / sag::allowed_at_rest(problem);
        let Some(halvings) = stiffening::needed(ratio, 0).filter(|_| stiffening::is_allowed(problem)) else {
            return false;
        };
        let least = RELEASE * Tolerances::new(problem, 0).gap(1.0);
        for (place, (slot, squeeze)) in self.multigrid.squeezes(problem).enumerate() {
            let cache = solution.body(slot);
            cache.loaded_steps = 0;
            if place == 0 || squeeze > least {
                stiffening::stiffen(solution, slot, halvings, true);
            }
        }
        solution.records[0].is_loaded = false;
        true
    }
}

/// Ends the direct solver's hold on an island's bodies, unless its joints were left open and it `has_mechanism`.
fn release_mechanism(problem: &Problem, solution: &mut Solution, has_mechanism: bool) {
    if std::mem::take(&mut solution.records[0].needs_direct) {
        problem.slots.iter().for_each(|&slot| solution.body(slot).direct_steps = 0);
    }
    let ErrorEstimate { ratio, body, .. } = solution.records[0].joint_residual;
    if ratio > 1.0 && has_mechanism {
        solution.body(body).direct_steps = HOLD;
        solution.records[0].needs_direct = true;
    }
}

/// Whether Newton's method has failed for long enough. An island that is nearly still soon settles, unless it is a loose heap.
fn is_given_up(problem: &Problem, solution: &mut Solution, report: Report) -> bool {
    let history = &mut solution.records[0].history;
    history.failures = if report.converged { 0 } else { history.failures.saturating_add(1) };
    if history.failures >= HOLD {
        history.next_trial = u8::MAX;
    }
    history.failures >= HOLD || (history.failures > 0 && !Masses::of(problem).is_quiet)
}

/// Takes the bodies' steps back out of the manifolds' gaps.
fn rewind_gaps(problem: &Problem, solution: &mut Solution) {
    for (index, constraint) in problem.constraints.iter().enumerate().filter(|(_, own)| own.class.is_contact()) {
        let [a, b] = constraint.bodies.map(|slot| {
            let state = problem.context.bodies.get(slot).state;
            match problem.can_move(slot).then(|| solution.step(slot)).flatten() {
                Some(step) => {
                    let turn = step.rotation * state.rotation.inverse();
                    Twist {
                        linear: step.shift.to_real(),
                        angular: turn.vector().normalized() * step.angle.copysign(turn.w),
                    }
                }
                None => Twist { linear: state.linear, angular: state.angular }.times(problem.timing.dt),
            }
        });
        let manifold = solution.manifold(index);
        let [normal, tangent, third] = manifold.axes();
        let arms: Arms<Real> = manifold.arms.unpack();
        let offsets: Offsets<Real> = manifold.offsets.unpack();
        let mut points: Points<Real> = manifold.points.unpack();
        for i in 0..manifold.count as usize {
            let offset: Vec3 = tangent * offsets.x.0[i] + third * offsets.y.0[i];
            points.separation.0[i] -= (b.at(arms.b + offset) - a.at(arms.a + offset)).dot(normal);
        }
        manifold.points = Lanes::pack(points);
    }
}
