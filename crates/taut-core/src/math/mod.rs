//! Small vectors, rotations and matrices, written once for scalars and lanes.

mod convert;
mod matrix;
mod num;
mod pose;
mod quat;
mod trig;
mod vec3;

pub use matrix::{Mat3, Sym3};
pub use num::Num;
pub use pose::Pose;
pub use quat::Quat;
pub use trig::{atan2, sin_cos};
pub use vec3::Vec3;
