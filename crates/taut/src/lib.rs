//! Rigid bodies and ropes that hold without tuning.
#![allow(dead_code)]
// A cast between `Real` and a fixed width is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast, clippy::excessive_precision)]

mod broad;
mod bvh;
mod collide;
mod error;
mod lanes;
mod math;
mod precision;
mod shape;
mod team;

pub use error::Error;
pub use math::{Pose, Quat, Vec3};
pub use precision::Real;
pub use shape::Shape;

/// Shared with taut's sibling crates, which pin this crate's exact version. Not part of the API.
#[doc(hidden)]
pub mod internal {
    pub use crate::lanes::{LANES, Lanes, Level, Mask, Simd, Wide, gather, transpose};
    pub use crate::math::{Mat3, Num, Sym3, atan2, sin_cos};
    pub use crate::team::Team;
    pub use fearless_simd;
}
