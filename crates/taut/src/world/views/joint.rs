//! Reads a joint.

use taut_core::model::{Joint, Relation, Slides, Turns};

use super::JointRef;
use crate::{Axis, BodyId, Drive, JointId, Pose, Quat, Real, Softness, Vec3};

/// A joint's kind, named after the function of [`JointDef`](crate::JointDef) that makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum JointType {
    Weld,
    Hinge,
    Slider,
    Cylindrical,
    Planar,
    Universal,
    Ball,
    PointOnLine,
    /// Round or elliptical, with these swings about x and y.
    Cone {
        swings: [Real; 2],
    },
    Screw {
        pitch: Real,
    },
    /// Also a rod or a rope, which differ in the limits of z.
    Distance,
    /// It locks nothing, and acts only through its drives, as a grab or an orientation motor does.
    Free,
    /// Any other choice of locked axes.
    General,
    Coupling {
        leader: (JointId, Axis),
        follower: (JointId, Axis),
        ratio: Real,
        offset: Real,
    },
    Differential {
        leaders: [((JointId, Axis), Real); 2],
        follower: (JointId, Axis),
        offset: Real,
    },
    Area {
        area: Real,
    },
    Volume {
        volume: Real,
    },
}

impl<'a> JointRef<'a> {
    fn record(&self) -> &'a Joint {
        &self.world.model.joints[self.slot]
    }

    /// Its kind, as it is now locked and unlocked.
    pub fn kind(&self) -> JointType {
        let joint = self.record();
        let free = !joint.fixed_axes & 0b111_111;
        let leaves = |axes: &[Axis]| free == axes.iter().fold(0, |bits, axis| bits | axis.bit());
        match (joint.relation.as_deref(), joint.layout.slides, joint.layout.turns) {
            (Some(&Relation::Coupling { axes: [leader, follower], ratio, offset, second, .. }), ..) => match second {
                None => JointType::Coupling { leader, follower, ratio, offset },
                Some(second) => JointType::Differential { leaders: [(leader, ratio), second], follower, offset },
            },
            (Some(&Relation::Area { rest }), ..) => JointType::Area { area: rest },
            (Some(&Relation::Volume { rest }), ..) => JointType::Volume { volume: rest },
            (_, Slides::Distance, _) => JointType::Distance,
            (_, Slides::Screw, _) => JointType::Screw { pitch: joint.pitch },
            (_, _, Turns::Cone) => {
                let about_x = joint.drive(Axis::AboutX as usize).upper;
                JointType::Cone { swings: [about_x, about_x / (joint.ovality + 1.0).sqrt()] }
            }
            _ if leaves(&[]) => JointType::Weld,
            _ if leaves(&[Axis::AboutZ]) => JointType::Hinge,
            _ if leaves(&[Axis::Z]) => JointType::Slider,
            _ if leaves(&[Axis::Z, Axis::AboutZ]) => JointType::Cylindrical,
            _ if leaves(&[Axis::X, Axis::Y, Axis::AboutZ]) => JointType::Planar,
            _ if leaves(&[Axis::AboutX, Axis::AboutZ]) => JointType::Universal,
            (_, _, Turns::Vector) if leaves(&Axis::ALL[3..]) => JointType::Ball,
            (_, _, Turns::Vector) if leaves(&Axis::ALL[2..]) => JointType::PointOnLine,
            (_, _, Turns::Vector) if leaves(&Axis::ALL) => JointType::Free,
            _ => JointType::General,
        }
    }

    /// The two bodies that it joins, or the two to four of a coupling, an area or a volume.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<'a> {
        let world = self.world;
        world.model.joints[self.slot].body_slots().map(move |slot| world.body_id(slot))
    }

    /// Its frames on the first and second bodies, in the world.
    pub fn frames(&self) -> [Pose<f64>; 2] {
        let joint = &self.world.model.joints[self.slot];
        let frame = |side: usize| Pose::new(joint.anchors[side], joint.attitudes[side].to_f64());
        [0, 1].map(|side| self.world.rigid(joint.bodies[side]).state.inertial_pose() * frame(side))
    }

    /// An axis's position: in m, or in rad counted on past a full turn.
    pub fn position(&self, axis: Axis) -> f64 {
        self.world.joint_coordinate(self.slot, axis).value
    }

    /// An axis's velocity, in m/s or rad/s.
    pub fn velocity(&self, axis: Axis) -> Real {
        self.position_and_velocity(axis).1
    }

    /// Both, for the cost of one.
    pub(crate) fn position_and_velocity(&self, axis: Axis) -> (f64, Real) {
        let row = self.world.joint_coordinate(self.slot, axis);
        let [a, b] = [0, 1].map(|side| self.world.rigid(self.world.model.joints[self.slot].bodies[side]).state);
        (row.value, row.rate(a, b) as Real)
    }

    /// The mean force or torque along a free axis over the last step, from all that acts on it, in N or N·m.
    pub fn effort(&self, axis: Axis) -> Real {
        self.world.state.joints[self.slot as usize].loads[axis as usize]
    }

    /// The mean force on the second body over the last step, in N along the world's axes. For a coupling, an area or a
    /// volume, x is the force conjugate to its equation.
    pub fn force(&self) -> Vec3 {
        self.world.joint_load(self.slot).0
    }

    /// The mean torque on the second body about the joint over the last step, in N·m along the world's axes.
    pub fn torque(&self) -> Vec3 {
        self.world.joint_load(self.slot).1
    }

    /// What acts on an axis.
    pub fn drive(&self, axis: Axis) -> Drive {
        let drive = self.world.model.joints[self.slot].drive(axis as usize);
        drive.with_limits(drive.lower, drive.upper)
    }

    /// Its frames on the first and second bodies, each within that body's own frame.
    pub fn local_frames(&self) -> [Pose<f64>; 2] {
        let joint = self.record();
        [0, 1].map(|side| {
            let body = self.world.model.bodies[joint.bodies[side]].properties.frame.to_f64();
            Pose::new(joint.anchors[side], joint.attitudes[side].to_f64()).relative_to(body)
        })
    }

    /// The attitude of the second body's frame within the first's at which the joint's two frames are in line. That is its
    /// [target](crate::World::set_target_rotation).
    pub fn target_rotation(&self) -> Quat {
        let [a, b] = self.local_frames();
        (a.rotation * b.rotation.inverse()).to_real()
    }

    /// Whether it holds an axis at zero. Equal limits do not count.
    pub fn is_locked(&self, axis: Axis) -> bool {
        self.record().fixed_axes & axis.bit() != 0
    }

    /// Whether it is [enabled](crate::World::set_joint_enabled).
    pub fn is_enabled(&self) -> bool {
        self.record().enabled
    }

    /// The force, in N, and the torque, in N·m, at which it breaks. Either may be infinite.
    pub fn breaking_limits(&self) -> (Real, Real) {
        (self.record().break_force, self.record().break_torque)
    }

    /// The softness of its locks and limits, if it was given one.
    pub fn softness(&self) -> Option<Softness> {
        self.record().softness
    }

    /// A coupling's [play](crate::JointDef::play). Zero for any other joint.
    pub fn play(&self) -> Real {
        self.record().relation.as_deref().map_or(0.0, Relation::play)
    }

    /// Whether its two bodies touch each other.
    pub fn collides(&self) -> bool {
        self.record().collide
    }
}
