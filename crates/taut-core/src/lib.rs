//! taut's records, collision detection and solvers. Depend on `taut` or `taut-f64`, never on this crate.
//!
//! Each module imports only those declared before it. `docs/architecture.md` explains them.
// A cast between `Real` and a fixed width is needed in one precision and idle in the other.
#![allow(clippy::unnecessary_cast, clippy::excessive_precision, missing_docs)]

pub mod precision;

pub mod math;

pub mod lanes;

pub mod check;

pub mod rewind;

pub mod arena;

pub mod collision;

pub mod model;

pub mod state;

pub mod dynamics;

pub mod constraint;

pub mod cache;

pub mod contact;

pub mod solve;

pub mod motion;

pub use fearless_simd;
pub use math::{Pose, Quat, Vec3};
pub use precision::Real;
pub use taut_base::{Error, aligned, stopwatch, threads};
