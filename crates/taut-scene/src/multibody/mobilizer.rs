//! How one body of a tree moves against its parent.

use super::forest::Branch;
use crate::spatial::{AcceleratingFrame, MovingFrame};
use crate::{AxisId, Dof, JointKind, Pose, Quat, Scene, Twist, Vec3};

/// What the up to six slots of a joint's positions mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Motion {
    /// The axes of a kind of joint.
    Axes(JointKind),
    /// Slides along x, y and z, then a rotation vector whose velocities are those of a ball joint.
    Free,
}

impl Motion {
    pub fn dofs(self) -> &'static [Dof] {
        match self {
            Self::Axes(kind) => kind.dofs(),
            Self::Free => JointKind::General.dofs(),
        }
    }

    pub fn offset(self, positions: [f64; 6]) -> Pose {
        let [x, y, z, rotation @ ..] = positions;
        match self {
            Self::Axes(kind) => kind.offset_at(positions, Pose::IDENTITY),
            Self::Free => Pose::new([x, y, z], Quat::from_rotation_vector(rotation.into())),
        }
    }

    /// The twist of the offset for a unit velocity of each slot.
    fn columns(self, positions: [f64; 6]) -> [Twist; 6] {
        match self {
            Self::Axes(kind) => kind.jacobian(positions, Pose::IDENTITY),
            Self::Free => JointKind::General.jacobian([0.0; 6], Pose::IDENTITY),
        }
    }

    /// The slots whose axes are turned by one another, the outermost first.
    fn gimbal(self) -> &'static [usize] {
        match self {
            Self::Axes(JointKind::Universal) => &[0, 1],
            Self::Axes(JointKind::General) => &[5, 4, 3],
            _ => &[],
        }
    }
}

/// A joint of a tree, or the freedom of a floating base.
#[derive(Clone, Debug)]
pub(super) struct Mobilizer {
    pub joint: Option<usize>,
    pub motion: Motion,
    /// The joint's frames on its own parent and child.
    pub frames: [Pose; 2],
    /// Whether the joint's parent is the tree's child.
    pub is_reversed: bool,
    /// The joint's axis that each slot is.
    pub axes: [Option<AxisId>; 6],
    /// The positions of the slots that are not free.
    locked: [f64; 6],
    /// The slots that are coordinates. They have the indices from `first_coordinate` on.
    pub free_slots: Vec<usize>,
    pub first_coordinate: usize,
    /// For a cone, the greatest swing and the limits of the twist, in rad.
    pub cone: Option<(f64, [f64; 2])>,
}

impl Mobilizer {
    pub fn new(scene: &Scene, branch: Branch) -> Self {
        let mut mobilizer = Self {
            joint: branch.joint,
            motion: Motion::Free,
            frames: [Pose::IDENTITY; 2],
            is_reversed: false,
            axes: [None; 6],
            locked: [0.0; 6],
            free_slots: (0..6).collect(),
            first_coordinate: 0,
            cone: None,
        };
        let Some(index) = branch.joint else { return mobilizer };
        let joint = &scene.joints[index];
        mobilizer.frames = [joint.parent_frame, joint.child_frame];
        mobilizer.is_reversed = joint.child != branch.body;
        let (motion, slots, axis_slots) = match joint.kind {
            JointKind::Ball => (Motion::Free, 3..6, 3..6),
            JointKind::PointOnLine => (Motion::Free, 2..6, 2..3),
            JointKind::Cone { swing } if swing > 0.0 => {
                mobilizer.cone = Some((swing, [joint.axes[0].lower, joint.axes[0].upper]));
                (Motion::Free, 3..6, 0..0)
            }
            JointKind::Cone { .. } => (Motion::Axes(JointKind::Hinge), 0..1, 0..1),
            kind => (Motion::Axes(kind), 0..kind.axis_count(), 0..kind.axis_count()),
        };
        mobilizer.motion = motion;
        mobilizer.free_slots = slots.collect();
        for (axis, slot) in axis_slots.enumerate() {
            mobilizer.axes[slot] = Some(AxisId { joint: index, axis });
            if joint.axes[axis].lower == joint.axes[axis].upper {
                mobilizer.locked[slot] = joint.axes[axis].lower;
                mobilizer.free_slots.retain(|&free| free != slot);
            }
        }
        mobilizer
    }

    /// Each free slot, with the index of its coordinate.
    pub fn coordinates(&self) -> impl Iterator<Item = (usize, usize)> {
        self.free_slots.iter().copied().zip(self.first_coordinate..)
    }

    /// Its own part of a vector of all the coordinates, by slot.
    pub fn gather(&self, vector: &[f64], mut others: [f64; 6]) -> [f64; 6] {
        self.coordinates().for_each(|(slot, coordinate)| others[slot] = vector[coordinate]);
        others
    }

    /// The opposite of [`gather`](Self::gather).
    pub fn scatter(&self, own: [f64; 6], vector: &mut [f64]) {
        self.coordinates().for_each(|(slot, coordinate)| vector[coordinate] = own[slot]);
    }

    pub fn positions(&self, all: &[f64]) -> [f64; 6] {
        self.gather(all, self.locked)
    }

    /// The joint's frames on the tree's parent and child.
    fn frames_from_root(&self) -> [Pose; 2] {
        let [first, second] = self.frames;
        if self.is_reversed { [second, first] } else { [first, second] }
    }

    /// The body's pose. Also gives `column` the twist, at the body's origin, of each of its coordinates.
    pub fn place(&self, parent: Pose, positions: &[f64], mut column: impl FnMut(usize, Twist)) -> Pose {
        let own = self.positions(positions);
        let offset = self.motion.offset(own);
        let [inboard, outboard] = self.frames_from_root();
        let near = parent * inboard;
        let far = near * if self.is_reversed { offset.inverse() } else { offset };
        let mut pose = far * outboard.inverse();
        pose.rotation = pose.rotation.normalized().unwrap_or_default();

        // A joint's columns lie along its parent's frame, and are of the origin of its child's.
        let (axes, anchor, sign) =
            if self.is_reversed { (far.rotation, near.position, -1.0) } else { (near.rotation, far.position, 1.0) };
        let columns = self.motion.columns(own);
        for (slot, coordinate) in self.coordinates() {
            let linear = axes.rotate(columns[slot].linear) * sign;
            let angular = axes.rotate(columns[slot].angular) * sign;
            column(coordinate, Twist { linear, angular }.at(pose.position - anchor));
        }
        pose
    }

    /// The body's frame within its parent's, from the positions, velocities and accelerations of all the coordinates.
    pub fn relative_motion(&self, [positions, velocities, accelerations]: [&[f64]; 3]) -> AcceleratingFrame {
        let own = self.positions(positions);
        let columns = self.motion.columns(own);
        let rates = self.gather(velocities, [0.0; 6]);
        let combined =
            |weights: [f64; 6]| (0..6).fold(Twist::default(), |sum, slot| sum + columns[slot] * weights[slot]);
        let mut acceleration = combined(self.gather(accelerations, [0.0; 6]));
        let mut outer_spin = Vec3::ZERO;
        for &slot in self.motion.gimbal() {
            let spin = columns[slot].angular * rates[slot];
            acceleration.angular += outer_spin.cross(spin);
            outer_spin += spin;
        }
        let moving = MovingFrame { pose: self.motion.offset(own), twist: combined(rates) };
        let offset = AcceleratingFrame { moving, acceleration };
        let [inboard, outboard] = self.frames_from_root();
        AcceleratingFrame::at_rest(inboard)
            .compose(if self.is_reversed { offset.inverse() } else { offset })
            .compose(AcceleratingFrame::at_rest(outboard.inverse()))
    }
}
