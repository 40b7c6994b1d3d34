//! Joints and relations as the direct solver's rows and laws, and back. The rows are those of the iterative solver.

use super::block;
use super::inertia::Ends;
use super::island::{Body, Island, Joints};
use super::law::{Law, Seat};
use super::limbs::Limbs;
use super::sway::Sway;
use super::system::End;
use super::tension::levers_of;
use super::tree::GROUND;
use super::tuning::{Spring, Tuning};
use crate::graph::Class;
use crate::joint::{Coordinate, Frame, Hold, Joint, LAWS, Layout, Slides, Terms, coordinates};
use crate::math::Num;
use crate::solver::Step;
use crate::{Pose, Quat, Real, Softness, Vec3};

/// The numbers of the laws that are treated apart, as in [`Terms::law`].
const MOTOR: usize = 2;
const LOWER_LIMIT: usize = 3;
const UPPER_LIMIT: usize = 4;
/// A body that turns by much more than this in a substep, in rad, may be whipping, and its spin foretells nothing.
const STEADY_TURN: f64 = 0.25;
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// What a joint needs during a step.
struct Entry {
    slot: u32,
    places: [u32; 4],
    /// Its turns, or a coupling's positions, when last measured.
    angles: [f64; 3],
}

/// An island's joints, in the island's order.
#[derive(Default)]
pub(super) struct JointList {
    entries: Vec<Entry>,
    edges: Vec<[u32; 2]>,
    limbs: Limbs,
    has_servos: bool,
}

/// Each law of a joint, as its axis and its number on that axis; `None` is a lock.
fn laws_of(joint: &Joint) -> impl Iterator<Item = (usize, Option<usize>)> + use<> {
    const LOCK: u64 = 1 << 7;
    let Layout { locked, driven, .. } = joint.layout;
    let on_axis = |axis: usize| match &joint.drives {
        _ if joint.relation.is_some() => LOCK * u64::from(axis == 0),
        Some(drives) if driven & 1 << axis != 0 => u64::from(drives.axes[axis].laws()),
        _ => LOCK * u64::from(locked & 1 << axis != 0),
    };
    let mut bits = (0..6).fold(0, |bits, axis| bits | on_axis(axis) << (8 * axis));
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some((bit / 8, Some(bit % 8).filter(|&which| which < LAWS)))
    })
}

fn is_distance(joint: &Joint) -> bool {
    joint.layout.slides == Slides::Distance && joint.relation.is_none()
}

fn pose_of(body: &Body) -> Pose<f64> {
    Pose { position: body.position, rotation: body.rotation }
}

impl JointList {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.has_servos = false;
    }

    /// Adds a joint whose bodies have these places in the island.
    pub fn load(&mut self, island: &mut Island, slot: u32, joint: &Joint, places: &[u32]) {
        let forces = laws_of(joint).map(|(axis, which)| match (which, &joint.drives) {
            (Some(which), Some(drives)) => drives.forces[axis][which] as f64,
            _ => joint.forces[axis] as f64,
        });
        let rows = laws_of(joint).last().map_or(0, |(axis, _)| axis + 1);
        let levers = if joint.relation.is_some() { Default::default() } else { joint.anchors.map(levers_of) };
        let sway = (is_distance(joint) && rows > 2).then(|| {
            let bodies = [0, 1].map(|side| &island.bodies[places[side] as usize]);
            let [a, b] = [0, 1].map(|side| pose_of(bodies[side]).transform(joint.anchors[side]));
            let lighter = bodies.iter().filter(|body| body.mass > 0.0).min_by(|x, y| x.mass.total_cmp(&y.mass));
            let (mass, size) = lighter.map_or((0.0, 1.0), |body| (body.mass, body.size));
            Sway::new(joint.forces[0] as f64, (b - a).length().at_least(size), mass)
        });
        island.add_joint(places, rows, levers, forces).sway = sway;
        let places = std::array::from_fn(|side| places[side.min(places.len() - 1)]);
        self.entries.push(Entry { slot, places, angles: joint.last_angles() });
        self.has_servos |= joint.drives.iter().flat_map(|drives| &drives.axes).any(|drive| drive.seeks_stiffly());
    }

    /// Makes ready to state the joints in each substep.
    pub fn open<'a>(&'a mut self, step: &'a Step<'a>, movable: &[Body]) -> impl Joints + use<'a> {
        if self.has_servos {
            let node = |place: u32| if (place as usize) < movable.len() { place } else { GROUND };
            self.edges.clear();
            self.edges.extend(self.entries.iter().map(|entry| match step.joints.read(entry.slot as usize).relation {
                Some(_) => [GROUND; 2],
                None => [node(entry.places[0]), node(entry.places[1])],
            }));
            self.limbs.weigh(movable, &self.edges);
        }
        Stater { list: self, step }
    }

    /// Gives the joints their new forces. Returns the widest gap.
    pub fn store(&mut self, step: &Step, island: &Island) -> Real {
        let mut widest = 0.0;
        for (entry, solved) in self.entries.iter_mut().zip(&island.joints) {
            let joint = step.joints.own(entry.slot as usize);
            for ((axis, which), law) in laws_of(joint).zip(&island.laws[solved.laws.clone()]) {
                let force = match (which, &mut joint.drives) {
                    (Some(which), Some(drives)) => &mut drives.forces[axis][which],
                    _ => &mut joint.forces[axis],
                };
                *force = (law.force as Real).flushed();
            }
            // A distance joint has no first coordinate, which leaves room to keep its tension.
            if let Some(sway) = &solved.sway {
                joint.forces[0] = (sway.tension as Real).flushed();
            }
            joint.loads = solved.total.map(|impulse| (impulse / step.timing.dt as f64) as Real);
            if joint.relation.is_none() {
                let found = entry.measure(joint, &island.bodies);
                let locked = (0..3).filter(|axis| joint.layout.locked & 1 << axis != 0);
                let errors = locked.map(|axis| found[axis].value - joint.rest(axis) as f64);
                widest = errors.map(|error| error * error).sum::<f64>().at_least(widest);
            }
            joint.angles = entry.angles.map(|angle| angle as Real);
        }
        widest.sqrt() as Real
    }
}

impl Entry {
    #[inline(always)]
    fn measure(&mut self, joint: &Joint, bodies: &[Body]) -> [Coordinate<f64>; 6] {
        let poses = [pose_of(&bodies[self.places[0] as usize]), pose_of(&bodies[self.places[1] as usize])];
        let found = joint.measure(poses, self.angles);
        for turn in (0..3).filter(|turn| joint.layout.locked & 8 << turn == 0) {
            self.angles[turn] = found[3 + turn].value;
        }
        found
    }

    /// A distance joint's coordinates, with slides across it in place of the first two.
    #[inline(never)]
    fn measure_with_sway(&mut self, joint: &Joint, bodies: &[Body]) -> [Coordinate<f64>; 6] {
        let mut found = self.measure(joint, bodies);
        let [a, b] = [0, 1].map(|side| bodies[self.places[side] as usize].rotation.rotate(joint.anchors[side]));
        let across = found[2].linear.perpendicular();
        for (row, linear) in [across, found[2].linear.cross(across)].into_iter().enumerate() {
            found[row] = Coordinate { value: 0.0, linear, on_a: a.cross(linear), on_b: b.cross(linear) };
        }
        found
    }

    /// A plain ball joint's slides, without the cost of its turns.
    fn measure_ball(&self, joint: &Joint, bodies: &[Body]) -> [Coordinate<f64>; 6] {
        let [a, b] = [0, 1].map(|side| &bodies[self.places[side] as usize]);
        let frame = |arm| Frame { arm, attitude: Quat::IDENTITY.to_f64() };
        let arms = [a.rotation.rotate(joint.anchors[0]), b.rotation.rotate(joint.anchors[1])];
        let gap = (b.position - a.position) + (arms[1] - arms[0]);
        let [x, y, z, ..] = coordinates(Layout::default(), frame(arms[0]), frame(arms[1]), gap, 0.0, [0.0; 3]);
        [x, y, z, Coordinate::default(), Coordinate::default(), Coordinate::default()]
    }
}

struct Stater<'a> {
    list: &'a mut JointList,
    step: &'a Step<'a>,
}

impl Joints for Stater<'_> {
    fn state(&mut self, index: usize, bodies: &[Body], tuning: &Tuning, ends: &mut [End], laws: &mut [Law]) {
        let entry = &mut self.list.entries[index];
        let joint = self.step.joints.read(entry.slot as usize);
        let softness = joint.softness.or(self.step.settings.joint_softness);
        let found = match joint.class() {
            Class::Relation => return laws[0] = entry.relate(self.step, bodies, tuning, ends, softness, laws[0].force),
            Class::Ball => entry.measure_ball(joint, bodies),
            _ if is_distance(joint) => entry.measure_with_sway(joint, bodies),
            _ => entry.measure(joint, bodies),
        };
        for (row, coordinate) in found.iter().enumerate() {
            ends[0].rows[row] = block::join(-coordinate.linear, -coordinate.on_a);
            ends[1].rows[row] = block::join(coordinate.linear, coordinate.on_b);
        }
        let bend = if joint.layout.slides == Slides::World && softness.is_none() {
            let of = |side: usize| bend(&bodies[entry.places[side] as usize], joint.anchors[side], tuning.h);
            block::join(of(1) - of(0), Vec3::default())
        } else {
            [0.0; 6]
        };
        let held = Ends { bodies, ends };
        for (law, (row, which)) in laws.iter_mut().zip(laws_of(joint)) {
            let (seat, position) = (Seat { row, turning: row >= 3, force: law.force }, found[row].value);
            let moved_alone = || held.mass_moved(row, joint.layout.locked);
            let (Some(which), Some(drives)) = (which, &joint.drives) else {
                let soft = softness.map(|softness| spring(softness, held.mass_locked(row, joint), tuning.h));
                *law = lock(tuning, seat, position - joint.rest(row) as f64, soft).allowing_for(bend[row]);
                continue;
            };
            let (drive, soft) = (&drives.axes[row], softness.map(|softness| spring(softness, moved_alone(), tuning.h)));
            *law = match which {
                LOWER_LIMIT if soft.is_none() => tuning.limit(seat, position - drive.lower as f64, 1.0),
                UPPER_LIMIT if soft.is_none() => tuning.limit(seat, drive.upper as f64 - position, -1.0),
                _ => {
                    let mass = if which == MOTOR && drive.seeks_stiffly() {
                        let (limb, body) = (&self.list.limbs.beyond[index], &bodies[ends[1].body as usize]);
                        let pivot = body.position + body.rotation.rotate(joint.anchors[1]);
                        let moved = if seat.turning { limb.inertia_about(found[row].on_b, pivot) } else { limb.mass };
                        moved.at_least(held.mass_moved(row, 0))
                    } else {
                        if drive.is_tuned() { moved_alone() } else { 0.0 }
                    };
                    let hold = soft.unwrap_or(tuning.rigid(seat));
                    let is_paced = which == MOTOR && drive.seeks_stiffly() && soft.is_none();
                    let share = if is_paced { tuning.servo_share } else { 1.0 };
                    // The pace leaves alone the speed at which the servo bears its load, so that it rests quite still.
                    let bearing = (1.0 - share) * seat.force * tuning.h / hold.weight;
                    let hold = Hold { speed: share * hold.rate, compliance: 1.0 / hold.weight };
                    let stated = Terms::new(drive).to_f64().law(which, position, mass, hold, tuning.h);
                    let bounds = [stated.low, stated.high];
                    if stated.compliance > 0.0 {
                        tuning.law(
                            seat,
                            (1.0 / stated.compliance).at_most(tuning.rigid(seat).weight),
                            stated.target + bearing,
                            bounds,
                        )
                    } else {
                        tuning.drive(seat, stated.target, bounds)
                    }
                }
            };
        }
    }
}

impl Entry {
    /// States a relation's one row, and returns its law.
    fn relate(
        &mut self,
        step: &Step,
        bodies: &[Body],
        tuning: &Tuning,
        ends: &mut [End],
        softness: Option<Softness>,
        force: f64,
    ) -> Law {
        let poses = self.places.map(|place| pose_of(&bodies[place as usize]));
        let joint = |slot: u32| step.joints.read(slot as usize);
        let found = joint(self.slot).relate(&poses, [self.angles[0], self.angles[1]], joint);
        self.angles[..2].copy_from_slice(&found.positions);
        // The row is in its own units, so it is scaled to a slide for the stiffness and the speeds to mean the same.
        let mut gain = 0.0;
        for (side, end) in ends.iter_mut().enumerate() {
            end.rows[0] = block::join(found.linear[side], found.angular[side]);
            gain = gain.at_least(found.linear[side].length()).at_least(found.angular[side].length() / tuning.extent);
        }
        let seat = Seat { row: 0, turning: false, force };
        match softness {
            Some(softness) => lock(
                tuning,
                seat,
                found.value,
                Some(spring(softness, Ends { bodies, ends }.mass_moved(0, 0), tuning.h)),
            ),
            None => tuning.scaled_lock(seat, found.value, gain),
        }
    }
}

/// The mean speed at which a substep's turn takes an anchor off its tangent, with θ = h |ω|:
/// (1 − cos θ) / θ² · h ω × (ω × r) − (1 − sin θ / θ) ω × r. Without the second term a fast joint gains energy.
#[inline(always)]
fn bend(body: &Body, anchor: Vec3<f64>, h: f64) -> Vec3<f64> {
    let (square, along) = (body.angular.length_squared() * (h * h), body.angular.cross(body.rotation.rotate(anchor)));
    let trust = (2.0 - square * (1.0 / (STEADY_TURN * STEADY_TURN))).at_most(1.0).at_least(0.0);
    let (inward, lag) = (0.5 - square * (1.0 / 24.0), square * (1.0 / 6.0 - square * (1.0 / 120.0)));
    (body.angular.cross(along) * (h * inward) - along * lag) * trust
}

fn spring(softness: Softness, mass: f64, h: f64) -> Spring {
    Spring::tuned(mass, softness.frequency as f64, softness.damping_ratio as f64, h)
}

fn lock(tuning: &Tuning, seat: Seat, error: f64, soft: Option<Spring>) -> Law {
    match soft {
        Some(spring) => tuning.law(seat, spring.weight, -spring.rate * error, UNBOUNDED),
        None => tuning.lock(seat, error),
    }
}
