//! What a game needs besides the world: a character, a vehicle, a clock and lines to draw.

mod character;
mod clock;
mod lines;
mod vehicle;

pub use character::{Character, CharacterDef};
pub use clock::FixedStep;
pub use lines::{DebugLine, LineKind};
pub use vehicle::{Controls, Vehicle, VehicleDef, Wheel, WheelDef};

use crate::Vec3;

/// The part of `v` that is across the unit vector `axis`.
fn across(v: Vec3, axis: Vec3) -> Vec3 {
    v - axis * v.dot(axis)
}
