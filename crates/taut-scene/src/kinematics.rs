//! Joint positions from the bodies' poses, and poses from positions.

use std::f64::consts::TAU;

use libm::{atan2, hypot};

use crate::sets::Sets;
use crate::{AxisId, BodyKind, Joint, JointKind, Pose, Quat, Scene, SimError, Vec3};

/// A joint counts as closed within this many m and rad: far above rounding, far below any gap that is meant.
const CLOSED_TOLERANCE: f64 = 1e-7;

/// A joint that is this near to a position, in m or rad, is there already.
const ROUNDING: f64 = 1e-14;

fn twist(rotation: Quat) -> f64 {
    2.0 * atan2(rotation.z, rotation.w)
}

fn roll_pitch_yaw(rotation: Quat) -> [f64; 3] {
    let (x, z) = (rotation.rotate(Vec3::X), rotation.inverse().rotate(Vec3::Z));
    [atan2(z.y, z.z), atan2(-x.z, hypot(x.x, x.y)), atan2(x.y, x.x)]
}

fn turn_about_z(angle: f64) -> Quat {
    Quat::from_axis_angle(Vec3::Z, angle)
}

fn turn_by(vector: Vec3) -> Quat {
    vector.normalized().map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, vector.length()))
}

impl Joint {
    /// The child's joint frame as seen from the parent's, when the two bodies have these poses.
    #[doc(hidden)]
    pub fn offset(&self, parent: Pose, child: Pose) -> Pose {
        self.parent_frame.to_local(parent.to_local(child) * self.child_frame)
    }

    /// The position of each axis, in m or rad, at an [`offset`](Self::offset). Spare entries are zero.
    #[doc(hidden)]
    pub fn positions(&self, offset: Pose) -> [f64; 6] {
        let Pose { position: p, rotation: q } = offset;
        let mut positions = [0.0; 6];
        let mut fill = |values: &[f64]| positions[..values.len()].copy_from_slice(values);
        match self.kind {
            JointKind::Weld => {}
            JointKind::Hinge | JointKind::Cone { .. } | JointKind::Screw { .. } => fill(&[twist(q)]),
            JointKind::Slider | JointKind::PointOnLine => fill(&[p.z]),
            JointKind::Distance => fill(&[p.length()]),
            JointKind::Cylindrical => fill(&[p.z, twist(q)]),
            JointKind::Planar => fill(&[p.x, p.y, twist(q)]),
            JointKind::Ball => fill(&q.to_rotation_vector().to_array()),
            JointKind::General => fill([p.to_array(), roll_pitch_yaw(q)].as_flattened()),
            JointKind::Universal => {
                let [roll, _, yaw] = roll_pitch_yaw(q);
                fill(&[yaw, roll]);
            }
        }
        for ((position, axis), _) in positions.iter_mut().zip(&self.axes).zip(self.kind.turning_axes()).filter(|a| *a.1)
        {
            *position += ((axis.start - *position) / TAU).round() * TAU;
        }
        positions
    }

    /// The offset at which the axes have these positions. What they leave open is taken from `now`.
    fn offset_at(&self, [a, b, c, d, e, f]: [f64; 6], now: Pose) -> Pose {
        match self.kind {
            JointKind::Weld => Pose::IDENTITY,
            JointKind::Hinge => Pose::new(Vec3::ZERO, turn_about_z(a)),
            JointKind::Slider => Pose::at(Vec3::Z * a),
            JointKind::Screw { pitch } => Pose::new(Vec3::Z * (pitch * a), turn_about_z(a)),
            JointKind::Cylindrical => Pose::new(Vec3::Z * a, turn_about_z(b)),
            JointKind::Planar => Pose::new([a, b, 0.0], turn_about_z(c)),
            JointKind::Universal => Pose::new(Vec3::ZERO, turn_about_z(a) * Quat::from_axis_angle(Vec3::X, b)),
            JointKind::Ball => Pose::new(Vec3::ZERO, turn_by(Vec3::new(a, b, c))),
            JointKind::General => Pose::new([a, b, c], Quat::from_rpy(d, e, f)),
            JointKind::PointOnLine => Pose::new(Vec3::Z * a, now.rotation),
            JointKind::Distance => Pose::new(now.position.normalized().unwrap_or(Vec3::Z) * a, now.rotation),
            JointKind::Cone { .. } => Pose::new(Vec3::ZERO, now.rotation * turn_about_z(a - twist(now.rotation))),
        }
    }

    /// Whether its axes are all that it leaves free.
    pub(crate) fn axes_fix_the_offset(&self) -> bool {
        !matches!(self.kind, JointKind::PointOnLine | JointKind::Distance | JointKind::Cone { .. })
    }
}

impl Scene {
    pub(crate) fn offset_of(&self, joint: &Joint) -> Pose {
        joint.offset(self.pose_of(joint.parent), self.bodies[joint.child].pose)
    }

    /// Where a joint's axis starts, in m or rad; `None` if there is no such axis.
    pub fn joint_position(&self, id: AxisId) -> Option<f64> {
        let joint = self.joints.get(id.joint).filter(|joint| id.axis < joint.kind.axis_count())?;
        Some(joint.positions(self.offset_of(joint))[id.axis])
    }

    /// Whether a joint is rigid, or has every axis locked, and its bodies already lie as it demands.
    pub(crate) fn holds_as_one(&self, joint: &Joint) -> bool {
        let unyielding =
            joint.softness.is_none() && joint.break_force.is_infinite() && joint.break_torque.is_infinite();
        if !(unyielding && joint.axes_fix_the_offset() && joint.axes.iter().all(|axis| axis.lower == axis.upper)) {
            return false;
        }
        let now = self.offset_of(joint);
        let locked = std::array::from_fn(|index| joint.axes.get(index).map_or(0.0, |axis| axis.lower));
        let gap = joint.offset_at(locked, now).to_local(now);
        gap.position.length() < CLOSED_TOLERANCE && gap.rotation.vector().length() < CLOSED_TOLERANCE
    }

    /// Starts an axis at `position`, in m or rad, by moving everything on the joint's free side.
    ///
    /// Axes that are coupled to it follow. On an error the scene may be partly moved.
    pub fn set_joint_position(&mut self, id: AxisId, position: f64) -> Result<(), SimError> {
        let mut reached = vec![(id, position)];
        let mut next = 0;
        while let Some(&(id, position)) = reached.get(next) {
            self.move_axis(id, position)?;
            for coupling in &self.couplings {
                let other = coupling.other_side(id, position);
                reached.extend(other.filter(|other| reached.iter().all(|seen| seen.0 != other.0)));
            }
            next += 1;
        }
        Ok(())
    }

    fn move_axis(&mut self, id: AxisId, position: f64) -> Result<(), SimError> {
        let joint =
            self.joints.get(id.joint).ok_or_else(|| SimError::new(format!("there is no joint {}", id.joint)))?;
        let refuse =
            |why: &str| Err(SimError::new(format!("cannot start joint `{}` at {position}: {why}", joint.name)));
        if id.axis >= joint.axes.len() {
            return refuse("it has no such free axis; name a joint that moves");
        }
        if !position.is_finite() {
            return refuse("give a finite number");
        }
        let now = self.offset_of(joint);
        let mut positions = joint.positions(now);
        if (std::mem::replace(&mut positions[id.axis], position) - position).abs() < ROUNDING {
            return Ok(());
        }
        let frame = self.pose_of(joint.parent) * joint.parent_frame;
        let (from, to) = (frame * now, frame * joint.offset_at(positions, now));
        let (side, from, to) = match self.free_side(id.joint) {
            Some((side, true)) => (side, from, to),
            Some((side, false)) => (side, to, from),
            None => return refuse("it is part of a closed loop; place the bodies in the file instead"),
        };
        let turn = to.rotation * from.rotation.inverse();
        for index in side {
            let body = &mut self.bodies[index];
            body.pose = to * from.to_local(body.pose);
            body.pose.rotation = body.pose.rotation.normalized().unwrap_or_default();
            body.linear_velocity = turn.rotate(body.linear_velocity);
            body.angular_velocity = turn.rotate(body.angular_velocity);
        }
        self.joints[id.joint].axes[id.axis].start = position;
        Ok(())
    }

    /// The bodies that hang on this joint alone, and whether they are on the child's side.
    fn free_side(&self, cut: usize) -> Option<(Vec<usize>, bool)> {
        let mut sets = self.linkages(|index| index != cut);
        let (joint, world) = (&self.joints[cut], self.bodies.len());
        let [parent, child, ground] = [joint.parent.unwrap_or(world), joint.child, world].map(|body| sets.find(body));
        let free = if child == ground { parent } else { child };
        (parent != child).then(|| ((0..world).filter(|&body| sets.find(body) == free).collect(), free == child))
    }

    /// Bodies united by the chosen joints. One more index stands for the world, and holds the fixed bodies.
    pub(crate) fn linkages(&self, chosen: impl Fn(usize) -> bool) -> Sets {
        let world = self.bodies.len();
        let mut sets = Sets::new(world + 1);
        for body in (0..world).filter(|&body| self.bodies[body].kind == BodyKind::Fixed) {
            sets.unite(body, world);
        }
        for (_, joint) in self.joints.iter().enumerate().filter(|&(index, _)| chosen(index)) {
            sets.unite(joint.parent.unwrap_or(world), joint.child);
        }
        sets
    }
}
