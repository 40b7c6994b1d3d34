//! What a game needs besides the world: a character, a vehicle, a clock and lines to draw.

mod character;
mod clock;
mod lines;
mod vehicle;

pub use character::{Character, CharacterDef, Crush};
pub use clock::FixedStep;
pub use lines::{DebugLine, LineKind};
pub use vehicle::{
    AntiRollBar, Controls, Curve, DifferentialDef, EngineDef, GearboxDef, Locking, Tyre, Vehicle, VehicleDef, Wheel,
    WheelDef,
};

use taut_core::math::Num;

use crate::{BodyId, Hit, Real, Vec3, World};

/// A body takes the load of a foot or a wheel up to this many times its own mass. A pebble that took all of it would
/// be shot away.
const MOST_LOAD_RATIO: Real = 30.0;

/// The part of `v` that is across the unit vector `axis`.
fn across(v: Vec3, axis: Vec3) -> Vec3 {
    v - axis * v.dot(axis)
}

impl World {
    /// The velocity of a conveyor's surface within its body.
    fn belt_velocity(&self, hit: &Hit) -> Vec3 {
        let material = self.model.colliders[hit.collider.slot].properties.material_of(hit.piece);
        let pose = self.shape_pose(hit.collider.slot);
        let belt = material.surface_velocity_at(pose.untransform(hit.point).to_real());
        across(pose.rotation.to_real().rotate(belt), hit.normal)
    }

    /// The velocity of the surface that was hit.
    fn surface_velocity(&self, hit: &Hit) -> Vec3 {
        self.rigid(hit.body.slot).state.velocity_at(hit.point) + self.belt_velocity(hit)
    }

    /// Whether a group, an exception or a joint keeps two bodies from touching, and so the sweeps of one from meeting the other.
    fn keeps_apart(&self, a: BodyId, b: BodyId) -> bool {
        let [first, second] = [a, b].map(|body| self.model.bodies[body.slot].properties.group);
        (first.is_some() && first == second) || self.model.keeps_apart([a.slot, b.slot])
    }

    /// Adds for the next step a body's share of the force from something of this mass, without disturbing the body's sleep
    /// or its count towards it.
    fn bear_load(&mut self, slot: u32, force: Vec3, point: Vec3<f64>, mass: Real) {
        let share = (MOST_LOAD_RATIO * (mass * self.model.bodies[slot].inverse_mass).reciprocal_or_zero()).at_most(1.0);
        self.state.bodies[slot as usize].add_force_at(force * share, point);
    }
}
