//! taut's rigid bodies in Bevy.
//!
//! Add [`PhysicsPlugin`], and spawn entities with a [`RigidBody`] and a [`Collider`]. Units are SI, and y is up. A value that
//! the engine refuses is logged and sent as a [`PhysicsError`]. [`PhysicsWorld`] has the whole of the engine's API.

mod body;
mod collider;
mod events;
mod forces;
mod hierarchy;
mod interpolation;
mod joint;
#[cfg(feature = "mesh")]
mod mesh;
mod plugin;
mod query;
mod sync;
mod world;

pub use prelude::*;
pub use taut;

/// All of the plugin's own types.
pub mod prelude {
    pub use crate::body::{
        AngularDamping, AngularVelocity, CenterOfMass, ExternalBody, GravityScale, LinearDamping, LinearVelocity,
        LockedAxes, Mass, RigidBody, RigidBodyDisabled, Sleeping, SleepingDisabled,
    };
    pub use crate::collider::{
        Collider, ColliderDensity, ColliderDisabled, CollisionEventsEnabled, CollisionLayers, Friction, Restitution,
        Sensor, SurfaceMaterial,
    };
    pub use crate::events::{CollidingEntities, CollisionEnd, CollisionStart, Impact, JointBroke, PhysicsError};
    pub use crate::forces::{ConstantForce, ConstantTorque, Forces};
    pub use crate::interpolation::TransformInterpolation;
    pub use crate::joint::{Joint, JointDisabled};
    #[cfg(feature = "mesh")]
    pub use crate::mesh::MeshCollider;
    pub use crate::plugin::{Gravity, PhysicsPaused, PhysicsPlugin, PhysicsSystems};
    pub use crate::query::{SpatialHit, SpatialQuery, SpatialQueryFilter};
    pub use crate::world::PhysicsWorld;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
