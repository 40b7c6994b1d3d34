//! Reads and sets the positions at which a scene's joints start.

use std::f64::consts::TAU;

use crate::union_find::UnionFind;
use crate::{AxisId, BodyKind, Joint, Pose, Scene, SimError};

/// A joint counts as closed within this many m and rad: far above rounding, far below any gap that is meant.
const CLOSED_TOLERANCE: f64 = 1e-7;

/// A joint that is this near to a position, in m or rad, is there already.
const ROUNDING: f64 = 1e-14;

impl Joint {
    /// The child's joint frame as seen from the parent's, when the two bodies have these poses.
    #[doc(hidden)]
    pub fn offset(&self, parent: Pose, child: Pose) -> Pose {
        self.parent_frame.to_local(parent.to_local(child) * self.child_frame)
    }

    /// The position of each axis, in m or rad, at an [`offset`](Self::offset). Spare entries are zero.
    #[doc(hidden)]
    pub fn positions(&self, offset: Pose) -> [f64; 6] {
        let mut positions = self.kind.positions(offset);
        for ((position, axis), dof) in positions.iter_mut().zip(&self.axes).zip(self.kind.dofs()) {
            if dof.is_rotation() {
                *position += ((axis.start - *position) / TAU).round() * TAU;
            }
        }
        positions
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
        if !(unyielding && joint.kind.axes_fix_the_offset() && joint.axes.iter().all(|axis| axis.lower == axis.upper)) {
            return false;
        }
        let now = self.offset_of(joint);
        let locked = std::array::from_fn(|index| joint.axes.get(index).map_or(0.0, |axis| axis.lower));
        let gap = joint.kind.offset_at(locked, now).to_local(now);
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
        let from = frame * now;
        let to = frame * joint.kind.offset_at(positions, now);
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
        let joint = &self.joints[cut];
        let world = self.bodies.len();
        let [parent, child, ground] = [joint.parent.unwrap_or(world), joint.child, world].map(|body| sets.find(body));
        let free = if child == ground { parent } else { child };
        (parent != child).then(|| ((0..world).filter(|&body| sets.find(body) == free).collect(), free == child))
    }

    /// Bodies united by the chosen joints. One more index stands for the world, and holds the fixed bodies.
    pub(crate) fn linkages(&self, chosen: impl Fn(usize) -> bool) -> UnionFind {
        let world = self.bodies.len();
        let mut sets = UnionFind::new(world + 1);
        for body in (0..world).filter(|&body| self.bodies[body].kind == BodyKind::Fixed) {
            sets.unite(body, world);
        }
        for (_, joint) in self.joints.iter().enumerate().filter(|&(index, _)| chosen(index)) {
            sets.unite(joint.parent.unwrap_or(world), joint.child);
        }
        sets
    }
}
