//! What a game needs besides the world: a character, a vehicle, a clock and lines to draw.

mod character;
mod clock;
mod lines;
mod vehicle;

pub use character::{Character, CharacterDef};
pub use clock::FixedStep;
pub use lines::{DebugLine, LineKind};
pub use vehicle::{Controls, Vehicle, VehicleDef, Wheel, WheelDef};

use crate::body::Body;
use crate::math::Num;
use crate::{Real, Vec3};

/// A body takes the load of a foot or a wheel up to this many times its own mass. A pebble that took all of it would
/// be shot away.
const MOST_LOAD_RATIO: Real = 30.0;

/// The part of `v` that is across the unit vector `axis`.
fn across(v: Vec3, axis: Vec3) -> Vec3 {
    v - axis * v.dot(axis)
}

impl Body {
    /// The speed that a point gains along a unit direction for each N·s applied there, in 1/kg.
    fn mobility(&self, point: Vec3<f64>, direction: Vec3) -> Real {
        let lever = self.rotation.unrotate((point - self.position).to_real().cross(direction));
        self.inverse_mass + lever.scaled(self.inverse_inertia).dot(lever)
    }

    /// The share of the load that it takes from something of this mass.
    fn share_of_load(&self, mass: Real) -> Real {
        (MOST_LOAD_RATIO * (mass * self.inverse_mass).reciprocal_or_zero()).at_most(1.0)
    }

    /// Adds a force for the next step without disturbing the body's sleep or its count towards it.
    fn lean(&mut self, force: Vec3, point: Vec3<f64>) {
        self.force += force;
        self.torque += (point - self.position).to_real().cross(force);
    }
}
