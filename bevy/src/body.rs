//! The components of a body.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use taut::{Axis, BodyId, BodyKind};

use crate::Forces;

/// Makes an entity a body, whose shape is its own [`Collider`](crate::Collider) and those of its descendants.
///
/// The simulation writes its `Transform`. Changing that, or an ancestor's, teleports it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform, LinearVelocity, AngularVelocity, Forces)]
pub enum RigidBody {
    /// Forces move it.
    #[default]
    Dynamic,
    /// It keeps the velocity that you give it, whatever it meets.
    Kinematic,
    /// It never moves.
    Static,
}

impl RigidBody {
    pub(crate) fn kind(self) -> BodyKind {
        match self {
            Self::Dynamic => BodyKind::Dynamic,
            Self::Kinematic => BodyKind::Kinematic,
            Self::Static => BodyKind::Fixed,
        }
    }
}

/// Has an entity stand for a body that you added to the [`PhysicsWorld`](crate::PhysicsWorld) yourself, such as a character's.
///
/// The entity's `Transform` follows the body, events and queries name the entity, and the body is removed with this component.
/// Move and change the body through the world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
pub struct ExternalBody(pub BodyId);

/// The velocity of a body's centre of mass, in m/s along the world's axes.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
pub struct LinearVelocity(pub Vec3);

/// A body's spin, in rad/s along the world's axes.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
pub struct AngularVelocity(pub Vec3);

/// The rate at which a body's velocity decays, in 1/s.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct LinearDamping(pub f32);

/// The rate at which a body's spin decays, in 1/s.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct AngularDamping(pub f32);

/// Multiplies the gravity that a body feels.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct GravityScale(pub f32);

/// A body's whole mass, in kg, spread as its colliders spread theirs.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Mass(pub f32);

/// A body's centre of mass, in m along its own axes, in place of its colliders'.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct CenterOfMass(pub Vec3);

/// Keeps a dynamic body from moving along, or turning about, some of the world's axes.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LockedAxes {
    /// Along x, y and z.
    pub translation: [bool; 3],
    /// About x, y and z.
    pub rotation: [bool; 3],
}

impl LockedAxes {
    /// It cannot turn.
    pub const ROTATION_LOCKED: Self = Self { translation: [false; 3], rotation: [true; 3] };
    /// It can only turn.
    pub const TRANSLATION_LOCKED: Self = Self { translation: [true; 3], rotation: [false; 3] };
    /// It turns only about y.
    pub const UPRIGHT: Self = Self { translation: [false; 3], rotation: [true, false, true] };
    /// It stays in the plane of x and y, for a game in two dimensions.
    pub const PLANE_XY: Self = Self { translation: [false, false, true], rotation: [true, true, false] };

    pub(crate) fn by_axis(self) -> impl Iterator<Item = (Axis, bool)> {
        Axis::ALL.into_iter().zip(self.translation.into_iter().chain(self.rotation))
    }
}

/// Marks a body that is asleep. Insert it to put a body to sleep, with all that it touches, and remove it to wake them.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Sleeping;

/// Keeps a body awake.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct SleepingDisabled;

/// Takes a body out of the simulation, with its colliders and joints. It keeps its pose and velocity.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct RigidBodyDisabled;
