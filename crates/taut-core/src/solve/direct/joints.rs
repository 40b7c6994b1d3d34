//! Joints and relations as the direct solver's rows, and back. The Jacobians are those of the iterative solver.

use super::block;
use super::inertia::FreeJoint;
use super::island::{DirectBody, DirectIsland, Joints};
use super::joint_row::{JointRow, RowStart};
use super::limbs::Limbs;
use super::sway::Sway;
use super::system::BodyJacobian;
use super::tension::levers_of;
use super::tree::GROUND;
use super::tuning::{Penalty, Tuning};
use crate::cache::Class;
use crate::constraint::coordinates::{self, Coordinate, JointFrame};
use crate::constraint::drive::DriveTerms;
use crate::constraint::limit::Stop;
use crate::constraint::relation::RelationRow;
use crate::constraint::softness::Spring;
use crate::math::Num;
use crate::model::{Drive, DrivePart, Joint, Layout, Slides, Softness};
use crate::solve::{Problem, Solution};
use crate::{Pose, Quat, Real, Vec3};

/// A body that turns by much more than this in a substep, in rad, may be whipping, and its spin foretells nothing.
const STEADY_TURN: f64 = 0.25;
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// What a joint needs during a step.
struct Entry {
    /// Among the problem's constraints.
    index: usize,
    slot: usize,
    places: [u32; 4],
    /// As in its state.
    turns: [f64; 3],
    coupled: [f64; 2],
}

/// An island's joints, in the island's order.
#[derive(Default)]
pub(super) struct JointList {
    entries: Vec<Entry>,
    edges: Vec<[u32; 2]>,
    limbs: Limbs,
    has_servos: bool,
}

/// Each row of a joint, as its axis and the part of that axis's drive; `None` is a lock.
fn rows_of(joint: &Joint) -> impl Iterator<Item = (usize, Option<DrivePart>)> + use<> {
    const LOCK: u64 = 1 << 7;
    let Layout { locked, driven, .. } = joint.layout;
    let on_axis = |axis: usize| match &joint.drives {
        _ if joint.relation.is_some() => LOCK * u64::from(axis == 0),
        Some(drives) if driven & 1 << axis != 0 => u64::from(drives[axis].parts()),
        _ => LOCK * u64::from(locked & 1 << axis != 0),
    };
    let mut bits = (0..6).fold(0, |bits, axis| bits | on_axis(axis) << (8 * axis));
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some((bit / 8, DrivePart::ALL.get(bit % 8).copied()))
    })
}

fn is_distance(joint: &Joint) -> bool {
    joint.layout.slides == Slides::Distance && joint.relation.is_none()
}

fn pose_of(body: &DirectBody) -> Pose<f64> {
    Pose { position: body.position, rotation: body.rotation }
}

impl JointList {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.has_servos = false;
    }

    /// Adds the problem's constraint with this index, whose bodies have these places in the island.
    pub fn load(
        &mut self,
        island: &mut DirectIsland,
        problem: &Problem,
        solution: &mut Solution,
        index: usize,
        places: &[u32],
    ) {
        let slot = problem.constraints[index].slot as usize;
        let joint = &problem.context.joints[slot];
        let (state, cache) = solution.joint(index);
        let forces = rows_of(joint).map(|(axis, part)| match (part, &cache.drive_forces) {
            (Some(part), Some(forces)) => forces[axis][part as usize] as f64,
            _ => cache.forces[axis] as f64,
        });
        let coordinates = rows_of(joint).last().map_or(0, |(axis, _)| axis + 1);
        let levers = if joint.relation.is_some() { Default::default() } else { joint.anchors.map(levers_of) };
        let sway = (is_distance(joint) && coordinates > 2).then(|| {
            let bodies = [0, 1].map(|side| &island.bodies[places[side] as usize]);
            let [a, b] = [0, 1].map(|side| pose_of(bodies[side]).transform(joint.anchors[side]));
            let lighter = bodies.iter().filter(|body| body.mass > 0.0).min_by(|x, y| x.mass.total_cmp(&y.mass));
            let (mass, size) = lighter.map_or((0.0, 1.0), |body| (body.mass, body.size));
            Sway::new(cache.tension as f64, (b - a).length().at_least(size), mass)
        });
        island.add_joint(places, coordinates, levers, forces).sway = sway;
        self.entries.push(Entry {
            index,
            slot,
            places: std::array::from_fn(|side| places[side.min(places.len() - 1)]),
            turns: state.turns_f64(),
            coupled: state.coupled.map(|position| position as f64),
        });
        self.has_servos |= joint.any_drive(Drive::is_rigid_servo);
    }

    /// Makes ready to build the joints' rows in each substep.
    pub fn open<'a>(&'a mut self, problem: &'a Problem<'a>, movable: &[DirectBody]) -> impl Joints + use<'a> {
        if self.has_servos {
            let node = |place: u32| if (place as usize) < movable.len() { place } else { GROUND };
            self.edges.clear();
            self.edges.extend(self.entries.iter().map(|entry| match problem.context.joints[entry.slot].relation {
                Some(_) => [GROUND; 2],
                None => [node(entry.places[0]), node(entry.places[1])],
            }));
            self.limbs.measure(movable, &self.edges);
        }
        RowBuilder { list: self, problem }
    }

    /// Gives the joints their new forces. Returns the widest gap.
    pub fn store(&mut self, problem: &Problem, solution: &mut Solution, island: &DirectIsland) -> Real {
        let mut widest = 0.0;
        for (entry, solved) in self.entries.iter_mut().zip(&island.joints) {
            let joint = &problem.context.joints[entry.slot];
            let (state, cache) = solution.joint(entry.index);
            for ((axis, part), row) in rows_of(joint).zip(&island.joint_rows[solved.rows.clone()]) {
                let force = match (part, &mut cache.drive_forces) {
                    (Some(part), Some(forces)) => &mut forces[axis][part as usize],
                    _ => &mut cache.forces[axis],
                };
                *force = (row.force as Real).flushed();
            }
            if let Some(sway) = &solved.sway {
                cache.tension = (sway.tension as Real).flushed();
            }
            if joint.relation.is_none() {
                let found = entry.measure(joint, &island.bodies);
                let locked = (0..3).filter(|axis| joint.layout.locked & 1 << axis != 0);
                let errors = locked.map(|axis| found[axis].value - joint.rest(axis) as f64);
                widest = errors.map(|error| error * error).sum::<f64>().at_least(widest);
            }
            state.loads = solved.total.map(|impulse| (impulse / problem.timing.dt as f64) as Real);
            state.turns = entry.turns.map(|turn| turn as Real);
            state.coupled = entry.coupled.map(|position| position as Real);
        }
        widest.sqrt() as Real
    }
}

impl Entry {
    #[inline(always)]
    fn measure(&mut self, joint: &Joint, bodies: &[DirectBody]) -> [Coordinate<f64>; 6] {
        let poses = [pose_of(&bodies[self.places[0] as usize]), pose_of(&bodies[self.places[1] as usize])];
        let found = coordinates::measure(joint, poses, self.turns);
        for turn in (0..3).filter(|turn| joint.layout.locked & 8 << turn == 0) {
            self.turns[turn] = found[3 + turn].value;
        }
        found
    }

    /// A distance joint's coordinates, with slides across it in place of the first two.
    #[inline(never)]
    fn measure_with_sway(&mut self, joint: &Joint, bodies: &[DirectBody]) -> [Coordinate<f64>; 6] {
        let mut found = self.measure(joint, bodies);
        let [a, b] = [0, 1].map(|side| bodies[self.places[side] as usize].rotation.rotate(joint.anchors[side]));
        let across = found[2].linear.perpendicular();
        for (row, linear) in [across, found[2].linear.cross(across)].into_iter().enumerate() {
            found[row] = Coordinate { value: 0.0, linear, on_a: a.cross(linear), on_b: b.cross(linear) };
        }
        found
    }

    /// A plain ball joint's slides, without the cost of its turns.
    fn measure_ball(&self, joint: &Joint, bodies: &[DirectBody]) -> [Coordinate<f64>; 6] {
        let [a, b] = [0, 1].map(|side| &bodies[self.places[side] as usize]);
        let frame = |arm| JointFrame { arm, attitude: Quat::IDENTITY.to_f64() };
        let arms = [a.rotation.rotate(joint.anchors[0]), b.rotation.rotate(joint.anchors[1])];
        let gap = (b.position - a.position) + (arms[1] - arms[0]);
        let [x, y, z, ..] =
            coordinates::coordinates(Layout::default(), frame(arms[0]), frame(arms[1]), gap, 0.0, [0.0; 3]);
        [x, y, z, Coordinate::default(), Coordinate::default(), Coordinate::default()]
    }

    /// Sets a relation's Jacobian, and returns its one row.
    fn relation_row(
        &mut self,
        joints: &[Joint],
        bodies: &[DirectBody],
        tuning: &Tuning,
        ends: &mut [BodyJacobian],
        softness: Option<Softness>,
        force: f64,
    ) -> JointRow {
        let poses = self.places.map(|place| pose_of(&bodies[place as usize]));
        let found = RelationRow::new(&joints[self.slot], &poses, self.coupled, joints);
        self.coupled = found.positions;
        // The row is in its own units, so it is scaled to a slide for the stiffness and the speeds to mean the same.
        let mut gain = 0.0;
        for (side, end) in ends.iter_mut().enumerate() {
            end.rows[0] = block::join(found.linear[side], found.angular[side]);
            gain = gain.at_least(found.linear[side].length()).at_least(found.angular[side].length() / tuning.extent);
        }
        let start = RowStart { coordinate: 0, turning: false, force };
        let Some(softness) = softness else { return tuning.scaled_lock(start, found.value, gain) };
        let mass = FreeJoint { bodies, ends }.effective_mass(0, 0);
        lock(tuning, start, found.value, Some(Penalty::soft(mass, softness, tuning.h)))
    }
}

struct RowBuilder<'a> {
    list: &'a mut JointList,
    problem: &'a Problem<'a>,
}

impl Joints for RowBuilder<'_> {
    fn build(
        &mut self,
        index: usize,
        bodies: &[DirectBody],
        tuning: &Tuning,
        ends: &mut [BodyJacobian],
        rows: &mut [JointRow],
    ) {
        let context = &self.problem.context;
        let entry = &mut self.list.entries[index];
        let joint = &context.joints[entry.slot];
        let softness = joint.softness.or(context.settings.joint_softness);
        let found = match Class::of_joint(joint) {
            Class::Relation => {
                return rows[0] = entry.relation_row(context.joints, bodies, tuning, ends, softness, rows[0].force);
            }
            Class::Ball => entry.measure_ball(joint, bodies),
            _ if is_distance(joint) => entry.measure_with_sway(joint, bodies),
            _ => entry.measure(joint, bodies),
        };
        for (axis, coordinate) in found.iter().enumerate() {
            ends[0].rows[axis] = block::join(-coordinate.linear, -coordinate.on_a);
            ends[1].rows[axis] = block::join(coordinate.linear, coordinate.on_b);
        }
        let drift = if joint.layout.slides == Slides::World && softness.is_none() {
            let of =
                |side: usize| centripetal_drift(&bodies[entry.places[side] as usize], joint.anchors[side], tuning.h);
            block::join(of(1) - of(0), Vec3::default())
        } else {
            [0.0; 6]
        };
        let free = FreeJoint { bodies, ends };
        for (row, (axis, part)) in rows.iter_mut().zip(rows_of(joint)) {
            let start = RowStart { coordinate: axis, turning: axis >= 3, force: row.force };
            let position = found[axis].value;
            let Some(part) = part else {
                let soft = softness.map(|softness| Penalty::soft(free.locked_mass(axis, joint), softness, tuning.h));
                *row = lock(tuning, start, position - joint.rest(axis) as f64, soft).allowing_for(drift[axis]);
                continue;
            };
            let drive = joint.drive(axis);
            let own_mass = || free.effective_mass(axis, joint.layout.locked);
            let soft = softness.map(|softness| Penalty::soft(own_mass(), softness, tuning.h));
            *row = match part {
                DrivePart::LowerLimit if soft.is_none() => tuning.limit(start, Stop::Lower, position, drive),
                DrivePart::UpperLimit if soft.is_none() => tuning.limit(start, Stop::Upper, position, drive),
                DrivePart::Motor if drive.is_rigid_servo() => {
                    let limb = &self.list.limbs.beyond[index];
                    let body = &bodies[ends[1].body as usize];
                    let pivot = body.position + body.rotation.rotate(joint.anchors[1]);
                    let moved = if start.turning { limb.inertia_about(found[axis].on_b, pivot) } else { limb.mass };
                    drive_row(tuning, start, drive, part, position, moved.at_least(free.effective_mass(axis, 0)), soft)
                }
                _ => drive_row(
                    tuning,
                    start,
                    drive,
                    part,
                    position,
                    if drive.is_tuned() { own_mass() } else { 0.0 },
                    soft,
                ),
            };
        }
    }
}

fn drive_row(
    tuning: &Tuning,
    start: RowStart,
    drive: &Drive,
    part: DrivePart,
    position: f64,
    mass: f64,
    soft: Option<Penalty>,
) -> JointRow {
    let penalty = soft.unwrap_or(tuning.rigid(start));
    let is_paced = part == DrivePart::Motor && drive.is_rigid_servo() && soft.is_none();
    let share = if is_paced { tuning.servo_share } else { 1.0 };
    // The pace leaves alone the speed at which the servo bears its load, so that it rests quite still.
    let bearing = (1.0 - share) * start.force * tuning.h / penalty.weight;
    let rigid = Spring { bias_rate: share * penalty.rate, compliance: 1.0 / penalty.weight };
    let row = DriveTerms::new(drive).to_f64().row(part, position, mass, rigid, tuning.h);
    if row.compliance > 0.0 {
        let weight = (1.0 / row.compliance).at_most(tuning.rigid(start).weight);
        tuning.row(start, weight, row.target + bearing, [row.low, row.high])
    } else {
        tuning.drive(start, row.target, [row.low, row.high])
    }
}

/// The mean speed at which a substep's turn takes an anchor off its tangent, with θ = h |ω|:
/// (1 − cos θ) / θ² · h ω × (ω × r) − (1 − sin θ / θ) ω × r. Without the second term a fast joint gains energy.
#[inline(always)]
fn centripetal_drift(body: &DirectBody, anchor: Vec3<f64>, h: f64) -> Vec3<f64> {
    let square = body.angular.length_squared() * (h * h);
    let along = body.angular.cross(body.rotation.rotate(anchor));
    let trust = (2.0 - square * (1.0 / (STEADY_TURN * STEADY_TURN))).at_most(1.0).at_least(0.0);
    let inward = 0.5 - square * (1.0 / 24.0);
    let lag = square * (1.0 / 6.0 - square * (1.0 / 120.0));
    (body.angular.cross(along) * (h * inward) - along * lag) * trust
}

fn lock(tuning: &Tuning, start: RowStart, error: f64, soft: Option<Penalty>) -> JointRow {
    match soft {
        Some(penalty) => tuning.row(start, penalty.weight, -penalty.rate * error, UNBOUNDED),
        None => tuning.lock(start, error),
    }
}
