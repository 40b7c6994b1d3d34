//! Rigid bodies and ropes that hold without tuning.
//!
//! Make a [`World`], add bodies with [`BodyDef`], give them shapes with [`ColliderDef`], tie them with [`JointDef`], and
//! call [`World::step`]. Units are SI, and by default z is up. Input is checked where it enters: a refused call returns an
//! [`Error`] that names the value and the cure, and changes nothing.
//!
//! The crates `taut` and `taut-f64` have the same API, and differ in [`Real`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `glam033`, `glam034` | conversions to and from glam 0.33 and 0.34; a later glam will get a feature of its own |
//! | `mint` | conversions to and from mint 0.5 |
//! | `scene` | the module `scene`, which builds worlds from the scenes that `taut-formats` reads |
// A cast between `Real` and a fixed width is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast, clippy::excessive_precision)]

mod aligned;
mod body;
mod broad;
mod bvh;
mod collide;
mod collider;
mod contact;
mod direct;
mod error;
mod event;
mod fit;
mod game;
mod graph;
mod id;
mod island;
mod joint;
mod lanes;
mod material;
mod math;
mod precision;
mod query;
mod recent;
mod roster;
#[cfg(feature = "scene")]
pub mod scene;
mod settings;
mod shape;
mod snapshot;
mod solver;
mod team;
mod world;

pub use body::{BodyDef, BodyKind, Ccd, Mass};
pub use collider::{ColliderDef, Filter};
pub use error::Error;
pub use event::{Contact, ContactPoint, Event, IslandReport, StageTimes, StepReport};
pub use game::{
    Character, CharacterDef, Controls, DebugLine, FixedStep, LineKind, Vehicle, VehicleDef, Wheel, WheelDef,
};
pub use id::{BodyId, ColliderId, JointId};
pub use joint::{Axis, Drive, JointDef, Stiffness};
pub use material::{Combine, Material};
pub use math::{Pose, Quat, Vec3};
pub use precision::Real;
pub use query::{Hit, QueryFilter, Ray};
pub use settings::{Settings, Softness, Solver};
pub use shape::Shape;
pub use snapshot::Snapshot;
pub use world::{BodyRef, ColliderRef, ContactEdit, JointRef, World};

/// Shared with taut's sibling crates, which pin this crate's exact version. Not part of the API.
#[doc(hidden)]
pub mod internal {
    pub use crate::lanes::{LANES, Lanes, Level, Mask, Simd, Wide, gather, transpose};
    pub use crate::math::{Mat3, Num, Sym3, atan2, sin_cos};
    pub use crate::shape::outline::{Outline, is_same_shape, outlines};
    pub use crate::shape::probe::{Primitive, bounding_ball, primitive, signed_distance};
    pub use crate::team::Team;
    pub use fearless_simd;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
