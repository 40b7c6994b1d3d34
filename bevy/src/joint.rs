//! The components of a joint.

use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Isometry3d, Quat, Vec3};
use taut::{Axis, BodyId, Drive, JointDef, Softness};

/// Ties a frame on one body to a frame on another. It may be on any entity, and acts while both bodies exist.
///
/// By default the frames are the bodies' own, and the joint's axis is their z. To tie a body to the world, use a static one.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Joint {
    /// The first body's entity.
    #[entities]
    pub body1: Entity,
    /// The second body's entity, whose motion the joint measures.
    #[entities]
    pub body2: Entity,
    /// The joint's frame within each body, in m. Scale does not move it.
    pub frames: [Isometry3d; 2],
    /// The limits, motor, spring and friction of its axis, in m and N or in rad and N·m.
    pub drive: Drive,
    /// Whether the two bodies touch each other. By default they do not.
    pub collide: bool,
    /// The force at which it [breaks](crate::JointBroke), in N.
    pub break_force: f32,
    /// The torque at which it breaks, in N·m.
    pub break_torque: f32,
    /// Makes its locks and limits springy.
    pub softness: Option<Softness>,
    pub(crate) kind: JointKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JointKind {
    Fixed,
    Revolute,
    Prismatic,
    Spherical,
    Cone { swing: f32 },
    Distance,
}

impl JointKind {
    pub fn def(self, [a, b]: [BodyId; 2]) -> JointDef {
        match self {
            Self::Fixed => JointDef::weld(a, b),
            Self::Revolute => JointDef::hinge(a, b),
            Self::Prismatic => JointDef::slider(a, b),
            Self::Spherical => JointDef::ball(a, b),
            Self::Cone { swing } => JointDef::cone(a, b, swing),
            Self::Distance => JointDef::distance(a, b),
        }
    }

    pub fn driven_axis(self) -> Axis {
        match self {
            Self::Prismatic | Self::Distance => Axis::Z,
            Self::Fixed | Self::Revolute | Self::Spherical | Self::Cone { .. } => Axis::AboutZ,
        }
    }
}

impl Joint {
    fn new(kind: JointKind, body1: Entity, body2: Entity) -> Self {
        Self {
            body1,
            body2,
            frames: [Isometry3d::IDENTITY; 2],
            drive: Drive::FREE,
            collide: false,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
            softness: None,
            kind,
        }
    }

    /// Holds the frames together.
    pub fn fixed(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Fixed, body1, body2)
    }

    /// A hinge: leaves a turn about the axis.
    pub fn revolute(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Revolute, body1, body2)
    }

    /// A slider: leaves a slide along the axis.
    pub fn prismatic(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Prismatic, body1, body2)
    }

    /// A ball joint: holds the anchors together.
    pub fn spherical(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Spherical, body1, body2)
    }

    /// A ball joint that keeps the two axes within `swing` radians of each other. Its drive is that of the twist.
    pub fn cone(body1: Entity, body2: Entity, swing: f32) -> Self {
        Self::new(JointKind::Cone { swing }, body1, body2)
    }

    /// Measures the distance between the anchors, for you to limit or spring.
    pub fn distance(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Distance, body1, body2)
    }

    /// Keeps the anchors at most `length` metres apart.
    pub fn rope(body1: Entity, body2: Entity, length: f32) -> Self {
        Self::distance(body1, body2).with_limits(f32::NEG_INFINITY, length)
    }

    /// Places the joint within each body, in m.
    pub fn with_anchors(mut self, on_body1: Vec3, on_body2: Vec3) -> Self {
        self.frames[0].translation = on_body1.into();
        self.frames[1].translation = on_body2.into();
        self
    }

    /// Points the joint's axis this way within both bodies.
    pub fn with_axis(mut self, axis: Dir3) -> Self {
        for frame in &mut self.frames {
            frame.rotation = Quat::from_rotation_arc(Vec3::Z, *axis);
        }
        self
    }

    /// Limits its axis, in m or rad.
    pub fn with_limits(self, lower: f32, upper: f32) -> Self {
        Self { drive: self.drive.with_limits(lower, upper), ..self }
    }

    /// Drives its axis at a velocity, in m/s or rad/s, with at most this force or torque.
    pub fn with_motor(self, velocity: f32, max_force: f32) -> Self {
        Self { drive: self.drive.with_velocity(velocity).with_max_force(max_force), ..self }
    }

    /// Makes it break at a force, in N, or a torque, in N·m. Either may be infinite.
    pub fn breaking_at(self, break_force: f32, break_torque: f32) -> Self {
        Self { break_force, break_torque, ..self }
    }
}

/// Switches a joint off.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct JointDisabled;
