//! Fluid drag, by the model of an equivalent box in MuJoCo's documentation ("Fluid forces").

use std::f64::consts::PI;

use super::check_body;
use crate::validate::{Check, at_least_zero, pose, vector};
use crate::{BodyState, Pose, Quat, Scene, Vec3};

/// A box about a body's centre of mass, which a fluid resists. It has no buoyancy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DragBox {
    /// The body's index.
    pub body: usize,
    /// The box's axes within the body's frame.
    pub rotation: Quat,
    /// Its full extents, in m.
    pub size: Vec3,
    /// The fluid's, in kg/m³.
    pub density: f64,
    /// The fluid's, in Pa·s.
    pub viscosity: f64,
    /// The fluid's velocity, in m/s in the world frame.
    pub wind: Vec3,
}

impl DragBox {
    /// A box along a body's own axes, in a vacuum.
    pub const fn new(body: usize, size: Vec3) -> Self {
        Self { body, rotation: Quat::IDENTITY, size, density: 0.0, viscosity: 0.0, wind: Vec3::ZERO }
    }

    /// The force at the centre of mass, in N, and the torque, in N·m, in the world frame.
    ///
    /// Each face meets ½ ρ v² over its area. To that is added Stokes's drag on a ball whose diameter is the mean extent.
    pub fn wrench(&self, state: BodyState) -> [Vec3; 2] {
        let attitude = state.pose.rotation * self.rotation;
        let velocity = attitude.inverse().rotate(state.linear_velocity - self.wind);
        let spin = attitude.inverse().rotate(state.angular_velocity);
        let Vec3 { x, y, z } = self.size;
        let fourth = |side: f64| side * side * side * side;
        let areas = Vec3::new(y * z, z * x, x * y);
        let moments = Vec3::new(x * (fourth(y) + fourth(z)), y * (fourth(z) + fourth(x)), z * (fourth(x) + fourth(y)));
        let quadratic = |weights: Vec3, rates| weights.zip(rates, |weight, rate| weight * rate * rate.abs());
        let diameter = (x + y + z) / 3.0;
        let stokes = PI * self.viscosity * diameter;
        let force = quadratic(areas, velocity) * (self.density / 2.0) + velocity * (3.0 * stokes);
        let torque = quadratic(moments, spin) * (self.density / 64.0) + spin * (stokes * diameter * diameter);
        [attitude.rotate(-force), attitude.rotate(-torque)]
    }

    pub(super) fn check(&self, scene: &Scene) -> Check {
        check_body(self.body, scene)?;
        pose("the rotation", Pose::new(Vec3::ZERO, self.rotation))?;
        self.size.to_array().into_iter().try_for_each(|side| at_least_zero("size", side))?;
        at_least_zero("density", self.density)?;
        at_least_zero("viscosity", self.viscosity)?;
        vector("wind", self.wind)
    }
}
