//! Joints and relations in the direct solver: where they are now, and where the coming drift takes them.

use std::ops::Range;

use super::body::DirectBody;
use super::sway::Sway;
use super::system::BodyJacobian;
use crate::cache::Class;
use crate::constraint::coordinates::{self, Coordinate, JointFrame};
use crate::constraint::relation::{self, RelationRow};
use crate::math::Num;
use crate::model::{Joint, Layout, Slides, Turns};
use crate::solve::block::{self, Six};
use crate::state::JointState;
use crate::{Quat, Vec3};

type V = Vec3<f64>;

/// A joint's coordinates at one pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointPosition {
    pub values: Six,
    /// As in its state.
    pub turns: [f64; 3],
    pub coupled: [f64; 2],
}

/// A joint or a relation.
#[derive(Clone, Debug)]
pub struct DirectJoint {
    /// Among the problem's constraints.
    pub index: usize,
    pub slot: usize,
    pub places: [u32; 4],
    pub rows: Range<usize>,
    /// Whether it closes no loop of joints.
    pub in_tree: bool,
    /// Whether its locks close no loop of locks, and so cannot be redundant.
    pub is_exact: bool,
    /// Whether too great a load would break it within the step, and whether one has.
    pub may_break: bool,
    pub is_broken: bool,
    pub now: JointPosition,
    pub ahead: JointPosition,
    /// How fast each coordinate changed over the last drift.
    pub last_rates: Six,
    /// What that drift's arc added to the coordinates' rates at its end.
    pub last_arc: Six,
    /// And at its start.
    pub first_arc: Six,
    /// How far the joint is from each principal axis, on each of its first two bodies.
    levers: [V; 2],
    pub sway: Option<Sway>,
    /// Each coordinate's impulse in the whole step so far.
    pub total: Six,
}

/// A point's distance from each principal axis of its body.
pub(super) fn levers_of(arm: V) -> V {
    let square = arm.scaled(arm);
    V::new((square.y + square.z).sqrt(), (square.x + square.z).sqrt(), (square.x + square.y).sqrt())
}

impl DirectJoint {
    pub fn new(
        index: usize,
        slot: usize,
        joint: &Joint,
        state: &JointState,
        places: &[u32],
        bodies: &[DirectBody],
    ) -> Self {
        let is_distance = joint.layout.slides == Slides::Distance && joint.relation.is_none();
        let sway = (is_distance && (joint.layout.locked | joint.layout.driven) & 0b100 != 0).then(|| {
            let bodies = [0, 1].map(|side| &bodies[places[side] as usize]);
            let [a, b] = [0, 1].map(|side| bodies[side].pose.transform(joint.anchors[side]));
            let lighter = bodies.iter().filter(|body| body.mass > 0.0).min_by(|x, y| x.mass.total_cmp(&y.mass));
            let (mass, size) = lighter.map_or((0.0, 1.0), |body| (body.mass, body.size));
            Sway::new((b - a).length().at_least(size), mass)
        });
        let now =
            JointPosition { values: [0.0; 6], turns: state.turns_f64(), coupled: state.coupled.map(|at| at as f64) };
        Self {
            index,
            slot,
            places: std::array::from_fn(|side| places[side.min(places.len() - 1)]),
            rows: 0..0,
            in_tree: false,
            is_exact: false,
            may_break: false,
            is_broken: false,
            now,
            ahead: now,
            last_rates: [0.0; 6],
            last_arc: [0.0; 6],
            first_arc: [0.0; 6],
            levers: if joint.relation.is_some() { Default::default() } else { joint.anchors.map(levers_of) },
            sway,
            total: [0.0; 6],
        }
    }

    /// Measures it where its bodies are aimed, a time `h` on at these velocities, and sets its Jacobian there.
    #[inline(always)]
    pub fn measure_ahead(
        &mut self,
        joints: &[Joint],
        bodies: &[DirectBody],
        velocities: &[Six],
        (rates, h): (&Six, f64),
        ends: &mut [BodyJacobian],
    ) {
        let joint = &joints[self.slot];
        let poses = [bodies[self.places[0] as usize].ahead, bodies[self.places[1] as usize].ahead];
        let mut found = match Class::of_joint(joint) {
            Class::Relation => return self.measure_relation(joints, bodies, velocities, h, ends),
            Class::Ball => {
                let frame = |arm| JointFrame { arm, attitude: Quat::IDENTITY.to_f64() };
                let arms = [poses[0].rotation.rotate(joint.anchors[0]), poses[1].rotation.rotate(joint.anchors[1])];
                let gap = (poses[1].position - poses[0].position) + (arms[1] - arms[0]);
                let [x, y, z, ..] =
                    coordinates::coordinates(Layout::default(), frame(arms[0]), frame(arms[1]), gap, 0.0, [0.0; 3]);
                [x, y, z, Coordinate::default(), Coordinate::default(), Coordinate::default()]
            }
            _ => {
                // Whole turns are counted from where the rates lead, so a drift may make any number.
                let near = std::array::from_fn(|turn| self.now.turns[turn] + h * rates[3 + turn]);
                let mut found = coordinates::measure(joint, poses, near);
                for turn in (0..3).filter(|turn| joint.layout.locked & 8 << turn == 0) {
                    self.ahead.turns[turn] = found[3 + turn].value;
                }
                if self.sway.is_some() {
                    let [a, b] = [0, 1].map(|side| poses[side].rotation.rotate(joint.anchors[side]));
                    let across = found[2].linear.perpendicular();
                    for (row, linear) in [across, found[2].linear.cross(across)].into_iter().enumerate() {
                        found[row] = Coordinate { value: 0.0, linear, on_a: a.cross(linear), on_b: b.cross(linear) };
                    }
                }
                found
            }
        };
        if joint.layout.slides == Slides::World {
            // Both bodies are pushed at one point, or a gap would leave a couple that changes the angular momentum.
            let gap = V::new(found[0].value, found[1].value, found[2].value);
            for slide in &mut found[..3] {
                if bodies[self.places[1] as usize].mass > 0.0 {
                    slide.on_b -= gap.cross(slide.linear);
                } else {
                    slide.on_a += gap.cross(slide.linear);
                }
            }
        }
        for (axis, coordinate) in found.iter().enumerate() {
            self.ahead.values[axis] = coordinate.value;
            ends[0].rows[axis] = block::join(-coordinate.linear, -coordinate.on_a);
            ends[1].rows[axis] = block::join(coordinate.linear, coordinate.on_b);
        }
    }

    #[inline(never)]
    fn measure_relation(
        &mut self,
        joints: &[Joint],
        bodies: &[DirectBody],
        velocities: &[Six],
        h: f64,
        ends: &mut [BodyJacobian],
    ) {
        let joint = &joints[self.slot];
        let bodies = self.places.map(|place| &bodies[place as usize]);
        let spins = self.places.map(|place| block::split(velocities[place as usize]).1);
        let rates = relation::turning_rates(joint, &bodies.map(|body| body.pose), &spins, joints);
        let near = [0, 1].map(|axis| self.now.coupled[axis] + h * rates[axis]);
        let found = RelationRow::new(joint, &bodies.map(|body| body.ahead), near, joints);
        self.ahead.coupled = found.positions;
        self.ahead.values[0] = found.value;
        for (side, end) in ends.iter_mut().enumerate() {
            end.rows[0] = block::join(found.linear[side], found.angular[side]);
        }
    }

    /// How far each coordinate moves in the coming drift, given the Jacobians at its start and at its end.
    ///
    /// The rows of locked coordinates spin with a rotor. So their errors are taken as a vector, along the rows of the start.
    #[inline(always)]
    pub fn travel(&self, joint: &Joint, now: &[BodyJacobian], ahead: &[BodyJacobian]) -> Six {
        let mut travel = std::array::from_fn(|axis| self.ahead.values[axis] - self.now.values[axis]);
        if joint.relation.is_some() {
            return travel;
        }
        for first in [0, 3].into_iter().skip(usize::from(joint.layout.slides == Slides::World)) {
            let locked = (first..first + 3).filter(|axis| joint.layout.locked & 1 << axis != 0);
            let direction = |ends: &[BodyJacobian], axis: usize| {
                let (linear, angular) = block::split(ends[1].rows[axis]);
                if first == 0 { linear } else { angular }
            };
            if (joint.layout.locked >> first & 0b111).count_ones() < 2 {
                continue;
            }
            let error = |values: &Six, ends| {
                let parts = locked.clone().map(|axis| direction(ends, axis) * (values[axis] - joint.rest(axis) as f64));
                parts.fold(V::default(), |sum, part| sum + part)
            };
            let change = error(&self.ahead.values, ahead) - error(&self.now.values, now);
            for axis in locked.clone() {
                let along = direction(now, axis);
                travel[axis] = change.dot(along) * along.length_squared().reciprocal_or_zero();
            }
        }
        travel
    }

    /// Zeroes the arcs of coordinates whose rates are not those of their values.
    #[inline(always)]
    pub fn drop_unmeasured(&self, joint: &Joint, arc: &mut Six) {
        if self.sway.is_some() {
            arc[..2].fill(0.0);
        }
        if joint.layout.turns == Turns::Vector && joint.layout.locked >> 3 != 0b111 {
            arc[3..].fill(0.0);
        }
    }

    /// Its geometric stiffness about each principal axis of its first two bodies, given each coordinate's force.
    #[inline(always)]
    pub fn tension(&self, joint: &Joint, forces: &Six) -> [V; 2] {
        if joint.relation.is_some() {
            return Default::default();
        }
        let force = block::split(*forces).0.length();
        // A hinge's torque could set a link wobbling only about the axes that it locks. In a loop that torque may be vast.
        let locks_one = (joint.layout.locked >> 3).count_ones() == 1;
        let torques =
            [3, 4, 5].map(|axis| if locks_one && joint.layout.locked & 1 << axis != 0 { forces[axis] } else { 0.0 });
        let torque = V::splat(V::from(torques).length());
        // The lever of a slide along the first frame reaches to the second.
        let slides = matches!(joint.layout.slides, Slides::Frame | Slides::Screw);
        let slid = if slides { block::split(self.now.values).0.length() } else { 0.0 };
        [(self.levers[0] + V::splat(slid)) * force + torque, self.levers[1] * force + torque]
    }

    /// Breaks it.
    pub fn give_way(&mut self) {
        self.may_break = false;
        self.is_broken = true;
        self.sway = None;
    }

    /// The most by which it has turned past a limit, in rad.
    pub fn past_limit(&self, joint: &Joint) -> f64 {
        let driven =
            (3..6).filter(|axis| joint.relation.is_none() && !self.is_broken && joint.layout.driven & 1 << axis != 0);
        driven.fold(0.0, |most, axis| {
            let drive = joint.drive(axis);
            let angle = self.now.values[axis];
            most.at_least(drive.lower as f64 - angle).at_least(angle - drive.upper as f64)
        })
    }

    /// The length of its gap, in m.
    pub fn gap(&self, joint: &Joint) -> f64 {
        let locked =
            (0..3).filter(|axis| joint.relation.is_none() && !self.is_broken && joint.layout.locked & 1 << axis != 0);
        locked
            .map(|axis| self.now.values[axis] - joint.rest(axis) as f64)
            .map(|error| error * error)
            .sum::<f64>()
            .sqrt()
    }
}
