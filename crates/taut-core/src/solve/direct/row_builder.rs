//! Builds a joint's rows for a kick, from its locks and its drives.

use super::body::DirectBody;
use super::inertia::FreeJoint;
use super::joint_row::{JointRow, RowStart, SpringForce, UNBOUNDED};
use super::joints::DirectJoint;
use super::limbs::Limb;
use super::newton::PROGRESS;
use super::system::BodyJacobian;
use super::tuning::Tuning;
use crate::constraint::drive::DriveTerms;
use crate::constraint::limit::Stop;
use crate::constraint::softness::Spring;
use crate::math::Num;
use crate::model::{Drive, DrivePart, Joint, Softness};
use crate::solve::block::{self, Six};

pub struct RowBuilder<'a> {
    pub joint: &'a Joint,
    pub solved: &'a DirectJoint,
    /// The joint's own, or else the world's.
    pub softness: Option<Softness>,
    pub bodies: &'a [DirectBody],
    pub ends: &'a [BodyJacobian],
    /// All that lies beyond the joint, if the island has rigid servos.
    pub limb: Option<&'a Limb>,
    pub tuning: &'a Tuning,
}

impl RowBuilder<'_> {
    /// Each row holds its latest force on entry, and passes it on. `speeds` are the coordinates' before the kick, and `arc`
    /// is what their curvature is expected to add.
    pub fn build(&self, rows: &mut [JointRow], speeds: &Six, arc: &Six) {
        let (slides, turns) = block::split(*arc);
        let arc_error = PROGRESS * (slides.length() + turns.length() * self.tuning.extent);
        for (row, (axis, part)) in rows.iter_mut().zip(self.joint.rows()) {
            let start = RowStart { coordinate: axis, speed: speeds[axis], arc_error, force: row.force };
            let mut own_mass = row.own_mass;
            *row = match part {
                _ if self.solved.is_broken => self.tuning.row(RowStart { force: 0.0, ..start }, 1.0, 0.0, [0.0; 2]),
                None if self.joint.relation.is_some() => self.relation(start),
                None => self.lock(start),
                Some(part) => self.drive(start, part, &mut own_mass),
            };
            row.own_mass = own_mass;
        }
    }

    fn free(&self) -> FreeJoint<'_> {
        FreeJoint { bodies: self.bodies, ends: self.ends }
    }

    fn lock(&self, start: RowStart) -> JointRow {
        let error = self.solved.now.values[start.coordinate] - self.joint.rest(start.coordinate) as f64;
        match self.softness {
            Some(softness) => {
                self.soft_lock(start, error, self.free().locked_mass(start.coordinate, self.joint), softness)
            }
            None if self.solved.is_exact => self.tuning.lock(start, error, true),
            None => self.tuning.closing_lock(start, error),
        }
    }

    /// k = m ω² and c = 2 m ζ ω.
    fn soft_lock(&self, start: RowStart, error: f64, mass: f64, softness: Softness) -> JointRow {
        let omega = std::f64::consts::TAU * softness.frequency as f64;
        let stiffness = mass * omega * omega;
        let damping = 2.0 * mass * softness.damping_ratio as f64 * omega;
        self.tuning.spring(start, SpringForce { force: -stiffness * error, stiffness, damping }, mass, UNBOUNDED)
    }

    fn relation(&self, start: RowStart) -> JointRow {
        let error = self.solved.now.values[0];
        let play = self.joint.relation.as_ref().map_or(0.0, |relation| relation.play()) as f64;
        if let Some(softness) = self.softness {
            let mass = self.free().effective_mass(0, 0);
            if error.abs() < play {
                return self.tuning.row(RowStart { force: 0.0, ..start }, 1.0, 0.0, [0.0; 2]);
            }
            return self.soft_lock(start, error - error.within(play), mass, softness);
        }
        // The row is in its own units, so it is scaled to a slide for the stiffness and the speeds to mean the same.
        let gains = self.ends.iter().map(|end| block::split(end.rows[0]));
        let gains = gains.map(|(linear, angular)| linear.length().at_least(angular.length() / self.tuning.extent));
        self.tuning.scaled_lock(start, error, play, gains.fold(0.0, Num::at_least))
    }

    /// The inertia that a rigid servo must stop.
    fn moved_mass(&self, axis: usize) -> f64 {
        let end = &self.ends[1];
        let pivot = self.bodies[end.body as usize].pose.transform(self.joint.anchors[1]);
        let about = block::split(end.rows[axis]).1;
        let moved = self.limb.map_or(0.0, |limb| if axis >= 3 { limb.inertia_about(about, pivot) } else { limb.mass });
        moved.at_least(self.free().effective_mass(axis, 0))
    }

    fn drive(&self, start: RowStart, part: DrivePart, own_mass: &mut Option<f64>) -> JointRow {
        let tuning = self.tuning;
        let axis = start.coordinate;
        let drive: &Drive = self.joint.drive(axis);
        let position = self.solved.now.values[axis];
        let armature = drive.armature as f64;
        let mut mass =
            || armature + *own_mass.get_or_insert_with(|| self.free().effective_mass(axis, self.joint.layout.locked));
        let soft = self.softness.map(|softness| tuning.soft(mass(), softness));
        let is_rigid_servo = part == DrivePart::Motor && drive.is_rigid_servo();
        let is_springy = part == DrivePart::Spring || (part == DrivePart::Motor && drive.is_springy_servo());
        let mass = match part {
            DrivePart::LowerLimit if soft.is_none() => return tuning.limit(start, Stop::Lower, position, drive),
            DrivePart::UpperLimit if soft.is_none() => return tuning.limit(start, Stop::Upper, position, drive),
            _ if is_rigid_servo => armature + self.moved_mass(axis),
            _ if is_springy => mass(),
            _ => 0.0,
        };
        let penalty = soft.unwrap_or(tuning.rigid_on(start));
        let share = if is_rigid_servo && soft.is_none() { tuning.servo_share } else { 1.0 };
        let terms = DriveTerms::new(drive).to_f64();
        let rigid = Spring { bias_rate: share * penalty.rate, compliance: 1.0 / penalty.weight };
        let mut row = terms.row(part, position, mass, rigid, tuning.h);
        // A motor with no cap would fight a stop with a force that has no bound.
        if part == DrivePart::Motor && !is_springy && drive.max_force.is_infinite() {
            let [lower, upper] = [drive.lower, drive.upper].map(|limit| (limit as f64 - position) / tuning.horizon());
            row.target = row.target.at_least(lower.at_most(0.0)).at_most(upper.at_least(0.0));
        }
        let duration = tuning.kick.duration();
        let bounds = [row.low, row.high].map(|bound| bound * (duration / tuning.h));
        let has_armature = part == DrivePart::Spring && armature > 0.0;
        if has_armature || (is_springy && row.compliance > 0.0) {
            let [stiffness, damping] = terms.gains(part, mass);
            let force = row.target * (tuning.h * stiffness + damping);
            let pull = SpringForce { force, stiffness, damping };
            if has_armature {
                return tuning.spring(start, pull, mass, UNBOUNDED).with_armature(start, armature);
            }
            let spring = tuning.spring(start, pull, mass, bounds);
            let is_capped = part == DrivePart::Motor && drive.max_speed.at_most(drive.speed_limit).is_finite();
            if is_capped { tuning.capped(start, spring, row.speed_cap) } else { spring }
        } else if row.compliance > 0.0 {
            // The pace leaves alone the speed at which a servo bears its load, so that it rests quite still.
            let bearing = (1.0 - share) * start.force * duration / penalty.weight;
            tuning.row(start, penalty.weight.at_most(tuning.rigid_on(start).weight), row.target + bearing, bounds)
        } else {
            tuning.drive(start, row.target, bounds)
        }
    }
}
