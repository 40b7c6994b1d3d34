//! What a step did to an island's energy, and how much of that a method of first order gets wrong.

use super::island::Joints;
use crate::cache::{Class, ErrorEstimate, IslandHistory, Signal};
use crate::constraint::coordinates;
use crate::dynamics::{BodyStep, RigidBody};
use crate::math::Num;
use crate::model::{Drive, Motor};
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution, Timing};
use crate::state::JointState;
use crate::{Pose, Real, Vec3};

/// The time, in s, for which energy that contacts took hides an error in the energy.
const MEMORY: Real = 1.0;
/// Whole numbers of this many J add up alike in any order. It is a power of two far below any energy that counts.
const UNIT: f64 = 1.0 / (1u128 << 64) as f64;

/// The energies by which an island's errors are judged, in J.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scales {
    pub kinetic: f64,
    /// With the work of a fall by each body's reach.
    pub in_play: f64,
    /// What its contacts have lately taken.
    pub lost: f64,
}

impl Scales {
    /// Whether an island is nearly at rest.
    pub fn is_quiet(self, problem: &Problem) -> bool {
        self.kinetic <= problem.islands[0].tolerance as f64 * self.in_play
    }

    /// The energy that an island has lately gained from nothing, over what is allowed.
    pub fn gain_ratio(self, problem: &Problem, history: &IslandHistory) -> Real {
        let allowed = problem.islands[0].tolerance as f64 * (self.in_play + self.lost);
        (history.gained as f64 / allowed.at_least(f64::MIN_POSITIVE)) as Real
    }
}

/// Energies over one step, in J.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Energies<T> {
    /// The change in kinetic energy, less the work of gravity and applied forces.
    gain: T,
    /// The lesser of the start's and the end's, so that an explosion does not excuse itself.
    kinetic: T,
    /// The work of a fall by each body's reach, and of its torque over a radian.
    fall: T,
    /// ½ Δvᵀ M Δv over all the substeps: what semi-implicit Euler loses, and the trapezium rule does not. The second is as
    /// seen in free fall.
    truncation: [T; 2],
    /// The kinetic energy of the centres of mass, which leaves out what rotors store.
    travel: T,
}

impl Energies<Real> {
    /// `frame` is the velocity from which travel is seen.
    #[inline(always)]
    fn of_body(problem: &Problem, body: RigidBody, step: &BodyStep, frame: Vec3) -> Self {
        let RigidBody { model, state } = body;
        let Timing { dt, substeps, .. } = problem.timing;
        let mass = 1.0 / model.inverse_mass;
        let inertia = model.inertia();
        let (before, after) = if model.tumbles() {
            (state.rotation.unrotate(state.angular), step.rotation.unrotate(step.angular))
        } else {
            (state.angular, step.angular)
        };
        let acceleration = body.acceleration(problem.context.settings.gravity);
        let change = step.linear - state.linear;
        let turn = after - before;
        let gain = 0.5 * (mass * change.dot(step.linear + state.linear) + turn.scaled(after + before).dot(inertia));
        let work =
            mass * acceleration.dot(step.shift.to_real()) + 0.5 * dt * state.torque.dot(state.angular + step.angular);
        let kinetic = 0.5 * (mass * state.linear.length_squared() + before.scaled(before).dot(inertia));
        let turning = turn.scaled(turn).dot(inertia);
        let each = 0.5 / substeps as Real;
        Self {
            gain: gain - work,
            kinetic: (kinetic + gain.at_most(0.0)).at_least(0.0),
            fall: mass * acceleration.length() * model.reach + state.torque.length(),
            truncation: [change, change - acceleration * dt]
                .map(|change| each * (mass * change.length_squared() + turning)),
            travel: 0.5 * mass * (state.linear - frame).length_squared(),
        }
    }

    #[inline(always)]
    fn to_array(self) -> [Real; 6] {
        [self.gain, self.kinetic, self.fall, self.truncation[0], self.truncation[1], self.travel]
    }
}

/// Adds a step to an island's history. Returns the error in energy that the iterative solver made, or would have made.
/// `terms` is working space.
pub(super) fn judge(
    problem: &Problem,
    solution: &mut Solution,
    joints: Joints,
    terms: &mut Vec<Energies<Real>>,
) -> (ErrorEstimate, Scales) {
    let has_contacts = joints.count < problem.constraints.len();
    let (energies, worst) = sum_up(problem, solution.steps, has_contacts, terms);
    let drives = DriveWork::new(problem, solution, joints.starts);
    let history = &mut solution.records[0].history;
    let Timing { dt, substeps, .. } = problem.timing;
    let kept = MEMORY / (MEMORY + dt);
    let lost = if has_contacts { (drives.net - energies.gain).at_least(0.0) as Real } else { 0.0 };
    note_loss(history, lost, dt);
    history.gained = bounded(history.gained * kept + (energies.gain - drives.put_in) as Real);

    let mut error = ErrorEstimate::NONE;
    error.note(Signal::Energy, if energies.gain.is_finite() { 0.0 } else { Real::MAX }, worst);
    let tolerances = Tolerances::new(problem, 0);
    let tolerance = problem.islands[0].tolerance as f64;
    let scales =
        Scales { kinetic: energies.kinetic, in_play: energies.kinetic + energies.fall, lost: history.lost as f64 };
    // Bodies that have all parted fly freely, and have no energies here.
    if scales.gain_ratio(problem, history) > 1.0 && (terms.is_empty() || has_other_sources(problem)) {
        history.gained = 0.0;
    }
    error.note(Signal::Energy, scales.gain_ratio(problem, history), worst);
    if joints.count > 0 {
        // An impact, or a motor that starts or stops, adds about one substep's share of its work to the estimate. That is
        // no error.
        let impacts = 2.0 * (lost as f64 + drives.of_motors) / f64::from(substeps);
        let rounding = Real::EPSILON as f64 * energies.kinetic;
        let allowed =
            tolerances.energy(energies.travel + tolerance * energies.fall, history.lost as f64) + impacts + rounding;
        let truncation = energies.truncation[0].at_most(energies.truncation[1]);
        error.note(Signal::Energy, (truncation / allowed.at_least(f64::MIN_POSITIVE)) as Real, worst);
    }
    (error, scales)
}

/// Adds a step in which contacts took so much energy to an island's history.
pub(super) fn note_loss(history: &mut IslandHistory, lost: Real, dt: Real) {
    history.lost = bounded(history.lost * (MEMORY / (MEMORY + dt)) + lost.at_least(0.0));
}

fn bounded(energy: Real) -> Real {
    energy.at_least(0.0).at_most(Real::MAX).flushed()
}

/// An island's energies, and the body whose velocity changed most. Travel is seen from the ground if it `has_contacts`, and
/// else from one of its own bodies.
fn sum_up(
    problem: &Problem,
    steps: &[Option<BodyStep>],
    has_contacts: bool,
    terms: &mut Vec<Energies<Real>>,
) -> (Energies<f64>, u32) {
    let bodies = problem.context.bodies;
    let frame = if has_contacts { Vec3::ZERO } else { bodies.get(problem.islands[0].key).state.linear };
    let mut worst = ErrorEstimate { ratio: 0.0, body: problem.islands[0].key, signal: Signal::Energy };
    let mut greatest = 0.0;
    terms.clear();
    for (&slot, step) in problem.slots.iter().zip(steps.iter().flatten()) {
        let own = Energies::of_body(problem, bodies.get(slot), step, frame);
        worst.note(Signal::Energy, own.truncation[0], slot);
        greatest = (own.gain.abs() + own.kinetic + own.fall + own.truncation[0] + own.travel).at_least(greatest);
        terms.push(own);
    }
    // Whole numbers add up alike in any order, and the order of bodies depends on other islands.
    let unit = greatest as f64 / (1u64 << 36) as f64;
    let count = unit.reciprocal_or_zero();
    let mut sums = [0i64; 6];
    for own in terms.iter() {
        sums.iter_mut()
            .zip(own.to_array())
            .for_each(|(sum, term)| *sum = sum.wrapping_add((term as f64 * count) as i64));
    }
    let [gain, kinetic, fall, plain, falling, travel] = sums.map(|sum| sum as f64 * unit);
    let gain = if worst.ratio < Real::MAX { gain } else { f64::INFINITY };
    (Energies { gain, kinetic, fall, truncation: [plain, falling], travel }, worst.body)
}

/// The energy that constraints gave some of an island's bodies in the step.
pub(super) fn gain_of(problem: &Problem, solution: &Solution, is_counted: impl Fn(u32) -> bool) -> Real {
    let gains = problem.slots.iter().filter(|&&slot| is_counted(slot)).filter_map(|&slot| {
        let own = Energies::of_body(problem, problem.context.bodies.get(slot), solution.step(slot)?, Vec3::ZERO);
        Some((own.gain as f64 / UNIT) as i128)
    });
    (gains.fold(0, i128::wrapping_add) as f64 * UNIT) as Real
}

/// Whether something whose work is not known may give an island energy: a kinematic body, a belt or a soft constraint.
pub(super) fn has_other_sources(problem: &Problem) -> bool {
    let context = &problem.context;
    let settings = context.settings;
    problem.islands[0].driven
        || problem.constraints.iter().any(|constraint| match constraint.class {
            Class::Contact | Class::Point => settings.contact_softness.is_some(),
            Class::RichContact => {
                let extras = &context.extras[constraint.slot as usize];
                extras.softness.or(settings.contact_softness).is_some() || extras.slip != [0.0; 3]
            }
            Class::Ball | Class::Joint | Class::Relation => {
                context.joints[constraint.slot as usize].softness.or(settings.joint_softness).is_some()
            }
        })
}

/// The work of an island's motors and springs over one step, in J.
#[derive(Clone, Copy, Debug, Default)]
struct DriveWork {
    net: f64,
    /// That of the axes which did positive work.
    put_in: f64,
    /// That of the axes with no spring, whatever its sign.
    of_motors: f64,
}

impl DriveWork {
    /// `starts` has the problem's joints that have axes, each with its state at the start of the step.
    fn new(problem: &Problem, solution: &mut Solution, starts: &[(usize, JointState)]) -> Self {
        let is_active = |drive: &Drive| drive.motor != Motor::Off || drive.spring.is_some();
        let mut net = 0i128;
        let mut put_in = 0i128;
        let mut of_motors = 0i128;
        for &(index, start) in starts {
            let joint = &problem.context.joints[problem.constraints[index].slot as usize];
            let end = *solution.joint(index).0;
            for axis in (0..6).filter(|&axis| joint.layout.driven & 1 << axis != 0 && is_active(joint.drive(axis))) {
                let travel = if axis >= 3 {
                    (end.turns[axis - 3] - start.turns[axis - 3]) as f64
                } else {
                    let poses = [0, 1].map(|side| poses_of(problem, solution, joint.bodies[side]));
                    let [before, after] = [(0, start), (1, end)].map(|(time, state)| {
                        coordinates::measure(joint, poses.map(|pose| pose[time]), state.turns_f64())
                    });
                    after[axis].value - before[axis].value
                };
                let work = (end.loads[axis] as f64 * travel / UNIT) as i128;
                net = net.wrapping_add(work);
                put_in = put_in.wrapping_add(work.max(0));
                let drive = joint.drive(axis);
                if drive.spring.is_none() && !drive.is_springy_servo() {
                    of_motors = of_motors.wrapping_add(work.wrapping_abs());
                }
            }
        }
        Self { net: net as f64 * UNIT, put_in: put_in as f64 * UNIT, of_motors: of_motors as f64 * UNIT }
    }
}

/// A body's inertial frame at the start and at the end of the step.
fn poses_of(problem: &Problem, solution: &Solution, slot: u32) -> [Pose<f64>; 2] {
    let start = problem.context.bodies.get(slot).state.inertial_pose();
    let step = if problem.can_move(slot) { solution.step(slot) } else { None };
    [start, step.map_or(start, |step| Pose { position: start.position + step.shift, rotation: step.rotation.to_f64() })]
}
