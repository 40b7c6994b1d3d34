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
//! | `glam032`, `glam033`, `glam034` | conversions to and from glam 0.32 to 0.34; a later glam will get a feature of its own |
//! | `mint` | conversions to and from mint 0.5 |
//! | `scene` | the module `scene`, which builds worlds from the scenes that `taut-formats` reads |
// A cast between `Real` and a fixed width is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast, clippy::excessive_precision)]

mod def;
mod event;
mod game;
mod persist;
mod query;
#[cfg(feature = "scene")]
pub mod scene;
mod world;

pub use def::{BodyDef, ColliderDef, JointDef};
pub use event::{BrokenJoint, Contact, ContactPoint, Event, IslandReport, OverBudget, StageTimes, StepReport};
pub use game::{
    AntiRollBar, Character, CharacterDef, Controls, Crush, Curve, DebugLine, DifferentialDef, EngineDef, FixedStep,
    GearboxDef, LineKind, Locking, Tyre, Vehicle, VehicleDef, Wheel, WheelDef,
};
pub use persist::Snapshot;
pub use query::{Hit, QueryFilter, Ray};
pub use taut_core::collision::filter::Filter;
pub use taut_core::collision::shape::{Shape, ShapeView};
pub use taut_core::model::{
    Axis, BodyId, BodyKind, Ccd, ColliderId, Combine, Drive, JointId, Mass, Material, Motor, Settings, Signal,
    Softness, Solver, Stiffness,
};
pub use taut_core::threads::Executor;
#[doc(hidden)]
pub use taut_core::with_lanes;
pub use taut_core::{Error, Pose, Quat, Real, Vec3};
pub use world::{BodyRef, ColliderRef, ContactEdit, Fluid, JointRef, JointType, World};

/// Shared with taut's sibling crates, which pin this crate's exact version. Not part of the API.
#[doc(hidden)]
pub mod internal {
    pub use taut_core::collision::probe::{bounding_ball, signed_distance};
    pub use taut_core::collision::shape::outline::{Outline, Primitive, is_same_shape, outlines, primitive};
    pub use taut_core::fearless_simd;
    pub use taut_core::lanes::{LANES, Lanes, Level, Mask, Simd, Wide, gather, transpose};
    pub use taut_core::math::{Mat3, Num, Sym3, atan2, sin_cos};
    pub use taut_core::threads::ThreadPool;

    pub use crate::query::seen_from;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/characters.md")]
struct Characters;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/vehicles.md")]
struct Vehicles;
