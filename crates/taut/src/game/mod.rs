//! What a game needs besides the world: a character, a vehicle, a clock and lines to draw.

mod character;
mod clock;
mod lines;
mod vehicle;

pub use character::{Character, CharacterDef};
pub use clock::FixedStep;
pub use lines::{DebugLine, LineKind};
pub use vehicle::{Controls, Vehicle, VehicleDef, Wheel, WheelDef};

use taut_core::math::Num;

use crate::{Real, Vec3, World};

/// A body takes the load of a foot or a wheel up to this many times its own mass. A pebble that took all of it would
/// be shot away.
const MOST_LOAD_RATIO: Real = 30.0;

/// The part of `v` that is across the unit vector `axis`.
fn across(v: Vec3, axis: Vec3) -> Vec3 {
    v - axis * v.dot(axis)
}

impl World {
    /// Adds for the next step a body's share of the force from something of this mass, without disturbing the body's sleep
    /// or its count towards it.
    fn bear_load(&mut self, slot: u32, force: Vec3, point: Vec3<f64>, mass: Real) {
        let share = (MOST_LOAD_RATIO * (mass * self.model.bodies[slot].inverse_mass).reciprocal_or_zero()).at_most(1.0);
        self.state.bodies[slot as usize].add_force_at(force * share, point);
    }
}
