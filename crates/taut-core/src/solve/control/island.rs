//! The decisions for one island: whether the iterative solver's error is or would be too great, and what the budget allows.

use super::energy::{self, Energies, Scales};
use super::inspection::Inspector;
use super::loads::{LoadEstimator, RELEASE};
use super::{actuated, piles, sag, stiffening};
use crate::cache::{ErrorEstimate, Island, IslandHistory, IslandRecord, Points, Signal};
use crate::constraint::breaking;
use crate::constraint::tension::GREATEST_TURN;
use crate::dynamics::RigidBody;
use crate::lanes::{Four, Lanes};
use crate::math::Num;
use crate::model::{Drive, Solver};
use crate::solve::direct::{DirectIsland, FEWEST_ITERATIONS};
use crate::solve::notice::Notice;
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};
use crate::state::JointState;
use crate::{Real, Vec3};

/// The steps for which a finding stands: that an island needs the direct solver, cannot afford it, or will not sag.
pub(super) const HOLD: u8 = 16;
/// A tree of joints takes linear time, so it gets the budget once for each so many of them.
const BUDGETED_JOINTS: u64 = 1000;
/// `Solver::Direct` takes this many times the work that the budget allows an iteration. That only keeps a step from
/// taking minutes.
const INSISTENCE: u64 = 100;

/// The operations that a step of the direct solver takes for each contact of a heap that is settling.
const HEAP_WORK: u64 = 1000;

/// An island's joints.
#[derive(Clone, Copy, Default)]
pub(super) struct Joints<'a> {
    pub count: usize,
    /// Those that count turns or have drives: each one's index, and its state at the start of the step.
    pub starts: &'a [(usize, JointState)],
}

/// What an island may spend in a step.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub step: u64,
    /// The most for one iteration: a share that leaves two substeps their fewest.
    pub iteration: u64,
    /// Whether it has too many contacts for the direct solver to settle which of them hold.
    pub is_heap: bool,
    /// Whether it has so many loops of joints that the multigrid solver bears a steady load for less.
    pub is_net: bool,
}

impl Budget {
    pub fn new(problem: &Problem, index: usize, joints: Joints) -> Self {
        let island = &problem.islands[index];
        // Each joint that closes a loop takes one away, so a net gets no more than a pile.
        let in_tree = joints.count.min((2 * island.bodies.len()).saturating_sub(joints.count)) as u64;
        let step = u64::from(island.work_budget) * in_tree.max(BUDGETED_JOINTS) / BUDGETED_JOINTS;
        let iteration = step / u64::from(3 * FEWEST_ITERATIONS);
        let is_auto = problem.context.settings.solver != Solver::Direct;
        let most = u64::from(island.work_budget) / HEAP_WORK;
        let is_net = joints.count.saturating_sub(island.bodies.len()) as u64 > most;
        Self {
            step,
            iteration: iteration * if problem.context.settings.solver == Solver::Direct { INSISTENCE } else { 1 },
            is_heap: is_auto && (island.constraints.len() as u64) > most + 5 * joints.count as u64,
            is_net: is_auto && is_net,
        }
    }

    /// Whether an iteration on this many constraints between so many bodies might be affordable.
    pub fn may_allow(self, constraints: usize, bodies: usize) -> bool {
        DirectIsland::least_cost(constraints, constraints.saturating_sub(bodies)) <= self.iteration
    }

    /// Whether the direct solver might take the whole of an island.
    pub fn may_take(problem: &Problem, index: usize, joints: Joints) -> bool {
        let island = &problem.islands[index];
        let budget = Self::new(problem, index, joints);
        !budget.is_heap && budget.may_allow(island.constraints.len(), island.bodies.len())
    }
}

/// Whether an island may go straight to the direct solver in this step. It counts the island's timers down.
pub(super) fn deserves_a_look(problem: &Problem, index: usize, joints: Joints, record: &mut IslandRecord) -> bool {
    let island = &problem.islands[index];
    let history = &mut record.history;
    history.next_estimate = history.next_estimate.saturating_sub(1);
    history.next_attempt = history.next_attempt.saturating_sub(1);
    history.next_in_joint_space = history.next_in_joint_space.saturating_sub(1);
    history.next_trial = history.next_trial.saturating_sub(1);
    if history.estimated_bodies != signature(island) {
        history.next_estimate = 0;
    }
    let is_wanted = match problem.context.settings.solver {
        Solver::Iterative => false,
        Solver::Direct => true,
        Solver::Auto if Budget::new(problem, index, joints).is_net => record.needs_direct,
        Solver::Auto => {
            let is_due = history.next_estimate == 0 && island.bodies.len() > 1;
            record.needs_direct || record.is_loaded || is_due || actuated::is_due(problem, index, joints, history)
        }
    };
    is_wanted && history.next_attempt == 0 && Budget::may_take(problem, index, joints)
}

/// It changes when an island's loads may have: with any body of a small one, and else with a doubling of its bodies or of their
/// ratio of masses.
pub(super) fn signature(island: &Island) -> u8 {
    let count = island.bodies.len();
    if count < 128 { count as u8 } else { 128 | (16 * count.ilog2() + (island.mass_ratio as u64).max(1).ilog2()) as u8 }
}

/// One thread's working space.
#[derive(Default)]
pub(super) struct IslandControl {
    pub direct: DirectIsland,
    estimator: LoadEstimator,
    inspector: Inspector,
    terms: Vec<Energies<Real>>,
    /// Of the islands that it has solved in this step.
    pub notices: Vec<Notice>,
}

impl IslandControl {
    /// Solves an island directly if it is actuated, is held there or would sag, and can afford that.
    pub fn solve_if_hard(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints) {
        if actuated::is_due(problem, 0, joints, &solution.records[0].history) {
            self.direct.subset.take_all(problem);
            let budget = Budget::new(problem, 0, joints).step;
            if actuated::solve(problem, solution, &mut self.direct.subset, budget, &mut self.notices) {
                return;
            }
        }
        let IslandRecord { history, needs_direct, is_loaded, .. } = &mut solution.records[0];
        let held = *needs_direct || *is_loaded || problem.context.settings.solver == Solver::Direct;
        let mut sags = false;
        if history.next_estimate == 0 {
            history.next_estimate = HOLD - 1;
            history.estimated_bodies = signature(&problem.islands[0]);
            sags = self.estimator.predicted_error(problem, joints.count, &mut self.direct.subset)
                > if held { RELEASE } else { 1.0 };
        }
        if held || sags {
            self.direct.subset.take_all(problem);
            if self.load(problem, solution, joints, false) {
                self.solve(problem, solution, joints, false, if sags { HOLD } else { 0 });
            } else if sags {
                solution.records[0].history.next_estimate = 0;
            }
        }
    }

    /// Measures the iterative solver's error, and takes the step again if it is too great and the budget allows.
    pub fn check(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints) {
        let IslandRecord { history, overlap, mut joint_residual, .. } = solution.records[0];
        let (error, scales) = self.error_of_motion(problem, solution, joints);
        let tolerances = Tolerances::new(problem, 0);
        let mean = &mut solution.records[0].history.overlap;
        *mean = (*mean + (overlap.ratio.at_most(1.0) - *mean) / Real::from(HOLD)).flushed();
        let to_lasting = tolerances.overlap(1.0) / tolerances.lasting_overlap(1.0);
        let lasting = mean.at_most(overlap.ratio) * to_lasting;
        let worst_of_late = mean.at_least(overlap.ratio) * to_lasting;
        let may_retake = history.next_attempt == 0 && Budget::may_take(problem, 0, joints);
        let mut overlap_error = overlap;
        if may_retake {
            stiffening::soften(problem, solution, |_| worst_of_late / RELEASE);
            overlap_error.note(Signal::Overlap, lasting, overlap.body);
        } else {
            stiffening::soften(problem, solution, |solution| {
                let sag = sag::measured(problem, solution).mean / sag::allowed_at_rest(problem);
                sag.at_least(joint_residual.ratio / tolerances.crowding)
            });
            overlap_error.ratio = piles::overlap_error(problem, solution);
            joint_residual.ratio = piles::joint_error(problem, solution, joints);
        }
        let gain = ErrorEstimate { ratio: scales.gain_ratio(problem, &solution.records[0].history), ..error };
        let mut error = error.worse(overlap_error).worse(joint_residual);
        let is_controlled = problem.context.settings.solver != Solver::Iterative;
        let overload = if is_controlled { overload(problem, solution, joints) } else { ErrorEstimate::NONE };
        error = error.worse(overload);
        if is_controlled && may_retake && error.ratio <= 1.0 {
            error = error.worse(self.inspector.error(problem, solution, scales));
        }
        let outcome = &mut solution.records[0].outcome;
        outcome.error = error.ratio;
        outcome.worst_body = error.body;
        outcome.signal = error.signal;
        outcome.over_budget = is_controlled && error.ratio > 1.0;
        if !outcome.over_budget {
            // At rest, failures are forgotten at a quarter of the rate. Else the solvers could take turns, and shake it for ever.
            let forgets = !scales.is_quiet(problem) || history.next_estimate.is_multiple_of(4);
            solution.records[0].history.hold = history.hold.saturating_sub(u8::from(forgets));
            solution.records[0].history.halvings = 0;
            return;
        }
        if may_retake {
            self.direct.subset.take_all(problem);
            if self.load(problem, solution, joints, true) {
                undo(problem, solution, joints);
                // A blow is soon over, but an island that keeps failing is tried less and less often.
                let hold = (2 * history.hold + 1).min(4 * HOLD);
                solution.records[0].history = IslandHistory { hold, ..history };
                self.direct.load(problem, solution, u64::MAX, true);
                return self.solve(problem, solution, joints, true, hold - 1);
            }
        }
        solution.records[0].by_multigrid = piles::would_mend(
            problem,
            joints,
            overlap_error,
            if gain.ratio > 1.0 { gain } else { joint_residual.worse(overload) },
        );
        // Its joints may be affordable alone.
        if joint_residual.ratio > 1.0 {
            solution.body(joint_residual.body).direct_steps = HOLD;
            solution.records[0].needs_direct = true;
        }
    }

    fn load(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints, is_outdated: bool) -> bool {
        let affordable = self.direct.load(problem, solution, Budget::new(problem, 0, joints).iteration, is_outdated);
        if !affordable {
            solution.records[0].history.next_attempt = HOLD;
        }
        affordable
    }

    /// Solves what was loaded, and holds the island for `steps`, or longer if the iterative solver would have erred.
    fn solve(&mut self, problem: &Problem, solution: &mut Solution, joints: Joints, is_outdated: bool, steps: u8) {
        self.direct.solve(problem, solution, Budget::new(problem, 0, joints).step, true, is_outdated);
        self.notices.append(&mut self.direct.notices);
        solution.records[0].history.gained = 0.0;
        solution.records[0].history.overlap = 0.0;
        let (error, scales) = self.error_of_motion(problem, solution, joints);
        let would_err = error.ratio > RELEASE;
        let steps = if would_err { steps.max(solution.records[0].history.hold).max(1) } else { steps };
        hold(problem, solution, &self.direct, steps, self.direct.has_loops(), may_stiffen(problem, joints, scales));
    }

    /// The errors of a step that its velocities show: in its energy, in how far a jointed body turns in a substep, and in creep.
    fn error_of_motion(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        joints: Joints,
    ) -> (ErrorEstimate, Scales) {
        let (mut error, scales) = energy::judge(problem, solution, joints, &mut self.terms);
        let scale = problem.timing.h / GREATEST_TURN as Real;
        for (&slot, step) in problem.slots.iter().zip(&*solution.steps).take_while(|_| joints.count > 0) {
            let spin = step.map_or_else(|| problem.context.bodies.get(slot).state.angular, |step| step.angular);
            error.note(Signal::JointMotion, spin.length_squared() * (scale * scale), slot);
        }
        if let Some(slot) = braking_body(problem, joints) {
            error.note(Signal::JointMotion, 2.0, slot);
        }
        // Loose bodies rattle for a while after they land, and are given that time.
        let is_overdue = joints.count > 0 || (scales.lost < scales.in_play && Budget::may_take(problem, 0, joints));
        if scales.is_quiet(problem) && is_overdue && joints.count < problem.constraints.len() {
            error = error.worse(jitter(problem, solution));
        }
        // Creep adds up only in motion that lasts, and contacts that take much of an island's energy soon end that.
        let lasts =
            scales.lost < problem.islands[0].tolerance as f64 * scales.kinetic && Budget::may_take(problem, 0, joints);
        if lasts || problem.islands[0].driven {
            error = error.worse(creep(problem, solution, lasts));
        }
        (error, scales)
    }
}

/// Whether an island of contacts is at rest or on its way there. In motion that lasts, the direct solver's other gifts count.
fn may_stiffen(problem: &Problem, joints: Joints, scales: Scales) -> bool {
    let settles = scales.kinetic <= problem.islands[0].tolerance as f64 * scales.in_play + scales.lost;
    joints.count == 0 && settles && stiffening::is_allowed(problem)
}

/// √(−ω₋ · ω₊) dt: how far a body's rim goes to and fro. Contacts that see only their own bodies' masses can keep a linkage
/// rocking for ever, on too little energy to show.
fn jitter(problem: &Problem, solution: &Solution) -> ErrorEstimate {
    let tolerances = Tolerances::new(problem, 0);
    let mut error = ErrorEstimate::NONE;
    for (&slot, step) in problem.slots.iter().zip(solution.steps.iter().flatten()) {
        let RigidBody { model, state } = problem.context.bodies.get(slot);
        let reversal = -state.angular.dot(step.angular);
        if reversal > 0.0 {
            let swing = model.swing_in(reversal.sqrt() * problem.timing.dt);
            error.note(Signal::JointMotion, swing / tolerances.lasting_overlap(model.thickness), slot);
        }
    }
    error
}

/// A body that a rigid servo of limited force must stop in time, together with other bodies. The iterative solver knows the
/// inertia of a joint's own two alone, so it would overshoot.
fn braking_body(problem: &Problem, joints: Joints) -> Option<u32> {
    let brakes = |drive: &Drive| drive.is_rigid_servo() && drive.max_force.is_finite();
    let driven = joints.starts.iter().filter(|_| joints.count > 1).map(|&(index, _)| &problem.constraints[index]);
    let braking = driven.filter(|constraint| {
        let joint = &problem.context.joints[constraint.slot as usize];
        (0..6).any(|axis| joint.layout.driven & 1 << axis != 0 && brakes(joint.drive(axis)))
    });
    braking.flat_map(|constraint| constraint.bodies).filter(|&slot| problem.can_move(slot)).min()
}

/// A joint that bore more than breaks it. The iterative solver cannot let it go within a step.
fn overload(problem: &Problem, solution: &mut Solution, joints: Joints) -> ErrorEstimate {
    let context = &problem.context;
    let mut error = ErrorEstimate::NONE;
    let constraints =
        problem.constraints.iter().enumerate().take_while(|_| joints.count > 0 && context.has_breakable_joints);
    for (index, constraint) in constraints.filter(|(_, constraint)| !constraint.class.is_contact()) {
        let joint = &context.joints[constraint.slot as usize];
        if joint.can_break() {
            let state = solution.joint(index).0;
            let poses = constraint.bodies.map(|slot| context.bodies.get(slot).state.inertial_pose());
            let ratio = breaking::load_ratio(joint, poses, state.turns_f64(), state.loads.map(|load| load as f64));
            let own = constraint.bodies[usize::from(!problem.can_move(constraint.bodies[0]))];
            error.note(Signal::Overload, if ratio > 1.0 { ratio as Real } else { 0.0 }, own);
        }
    }
    error
}

/// |ω × v| dt / 2: how fast a body creeps over one that turns, when their contact is frozen for a step. The carrier is a
/// kinematic body or, `among_all`, the heavier of two.
fn creep(problem: &Problem, solution: &mut Solution, among_all: bool) -> ErrorEstimate {
    let tolerances = Tolerances::new(problem, 0);
    let mut error = ErrorEstimate::NONE;
    for (index, constraint) in problem.constraints.iter().enumerate().filter(|(_, own)| own.class.is_contact()) {
        let bodies = constraint.bodies.map(|slot| problem.context.bodies.get(slot));
        let side = usize::from(bodies[1].model.inverse_mass < bodies[0].model.inverse_mass);
        let [carrier, rider] = [bodies[side], bodies[1 - side]];
        if carrier.model.is_dynamic() && !(among_all && solution.manifold(index).force() > 0.0) {
            continue;
        }
        let speed =
            carrier.state.angular.cross(rider.state.linear - carrier.state.linear).length() * (0.5 * problem.timing.dt);
        error.note(Signal::ContactMotion, speed / tolerances.creep(rider.model.thickness), constraint.bodies[1 - side]);
    }
    error
}

/// Takes back what the iterative solver left in an island's constraints, but for a guess at the contacts' forces.
pub(super) fn undo(problem: &Problem, solution: &mut Solution, joints: Joints) {
    for &(index, start) in joints.starts {
        *solution.joint(index).0 = start;
    }
    for (index, constraint) in problem.constraints.iter().enumerate() {
        if constraint.class.is_contact() {
            let manifold = solution.manifold(index);
            let points: Points<Real> = manifold.points.unpack();
            manifold.points = Lanes::pack(Points { force: Four([0.0; 4]), ..points });
            manifold.friction = Lanes::ZERO;
        } else {
            solution.joint(index).1.forget_forces();
        }
    }
}

/// Keeps with the direct solver the bodies whose loads the iterative one could not bear, and lets the others' time run.
/// The island is kept for `least` steps whatever its loads. Those of joints count if the joints would be `soft`.
/// If it `may_stiffen`, loads that shorter substeps would bear get those instead.
pub(super) fn hold(
    problem: &Problem,
    solution: &mut Solution,
    direct: &DirectIsland,
    least: u8,
    soft: bool,
    may_stiffen: bool,
) {
    let tolerances = Tolerances::new(problem, 0);
    // An acceleration of one makes a spring of the iterative solver's give by this much.
    let give = problem.timing.default_sag(1.0);
    // A mechanism inside a pile has no second try at a step, so a moment's slack must not release it.
    let is_mechanism = direct.subset.bodies.len() < problem.slots.len();
    let when_pressed = solution.records[0].history.hold.max(if is_mechanism { HOLD } else { 1 });
    // Weights stay as they are, but an applied force may go on growing.
    let is_pushed = direct.subset.bodies.iter().any(|&slot| problem.context.bodies.get(slot).state.force != Vec3::ZERO);
    let aim = if is_pushed { RELEASE / 4.0 } else { RELEASE };
    let mut needs_direct = false;
    let mut is_loaded = false;
    for (place, &slot) in direct.subset.bodies.iter().enumerate() {
        let body = problem.context.bodies.get(slot).model;
        let sag = direct.greatest_force(place, soft) as Real * body.inverse_mass * give;
        let ratio = sag / tolerances.lasting_overlap(body.thickness);
        let halvings = stiffening::needed(ratio / aim, 0).filter(|_| ratio > 1.0 && may_stiffen);
        halvings.into_iter().for_each(|halvings| stiffening::stiffen(solution, slot, halvings, false));
        let pressed = ratio > 1.0 && halvings.is_none();
        let contact_sag = direct.greatest_force(place, false) as Real * body.inverse_mass * give;
        let cache = solution.body(slot);
        cache.loaded_steps = u8::from(pressed && contact_sag > tolerances.overlap(body.thickness));
        is_loaded |= cache.loaded_steps > 0;
        let steps = &mut cache.direct_steps;
        *steps =
            steps.saturating_sub(1).max(if pressed { when_pressed } else { 0 }).max(if place == 0 { least } else { 0 });
        needs_direct |= *steps > 0;
    }
    solution.records[0].needs_direct = needs_direct;
    solution.records[0].is_loaded = is_loaded;
}
