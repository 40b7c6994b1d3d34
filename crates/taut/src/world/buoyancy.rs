//! Buoyancy and drag in a fluid with a flat surface.
//!
//! F = −ρ V g at the centre of the submerged volume V. Drag takes the body's motion through the fluid at the rate c ρ V / m.

use taut_core::check;
use taut_core::collision::shape::Submerged;
use taut_core::dynamics::integrate::{decay, turned};
use taut_core::math::Num;

use super::World;
use crate::{BodyId, Error, Pose, Real, Vec3};

/// A fluid below a plane, for [`World::apply_buoyancy`], which checks it. For waves, give each body the plane that touches
/// the water there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid {
    point: Vec3<f64>,
    up: Vec3,
    density: Real,
    velocity: Vec3,
    linear_drag: Real,
    angular_drag: Real,
}

impl Fluid {
    /// Still water whose surface passes through this point of the world, in m, and faces `up`.
    pub fn below(point: impl Into<Vec3<f64>>, up: impl Into<Vec3>) -> Self {
        Self {
            point: point.into(),
            up: up.into(),
            density: 1000.0,
            velocity: Vec3::ZERO,
            linear_drag: 2.0,
            angular_drag: 2.0,
        }
    }

    /// Sets its density, in kg/m³. The default is 1000.
    pub fn with_density(self, density: Real) -> Self {
        Self { density, ..self }
    }

    /// Makes it flow, in m/s.
    pub fn with_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Sets the rates, in 1/s, at which it takes the linear and the angular motion of a body that floats in it. Both are in
    /// proportion to the mass displaced. The defaults are 2.
    pub fn with_drag(self, linear_drag: Real, angular_drag: Real) -> Self {
        Self { linear_drag, angular_drag, ..self }
    }

    fn checked(self) -> Result<Self, Error> {
        check::position(self.point)?;
        check::not_negative("density", self.density, "kg/m³")?;
        check::finite_vector("velocity", self.velocity, "m/s")?;
        check::not_negative("linear drag", self.linear_drag, "1/s")?;
        check::not_negative("angular drag", self.angular_drag, "1/s")?;
        Ok(Self { up: check::direction("up", self.up)?, ..self })
    }
}

impl World {
    /// Gives a dynamic body the buoyancy and the drag of a fluid for the next step, which is to last `dt` seconds. Returns the
    /// volume that its colliders displace, in m³; where they overlap, it counts twice.
    ///
    /// It wakes nothing, so [`wake`](Self::wake) a body when its fluid rises or starts to flow.
    pub fn apply_buoyancy(&mut self, id: BodyId, fluid: &Fluid, dt: Real) -> Result<Real, Error> {
        let slot = id.find(&self.model.bodies)?;
        let fluid = fluid.checked().map_err(|error| error.of("the fluid"))?;
        check::positive("the time step", dt, "s")?;
        let Submerged { volume, moment } = self.submerged(slot, &fluid, dt);
        let body = self.rigid(slot);
        if volume > 0.0 && body.model.is_dynamic() && self.cache.is_awake(slot) {
            let displaced = fluid.density * volume as Real;
            let lift = self.model.settings.gravity * -displaced;
            // The share that drag takes in the step stays under 1, however light the body.
            let rate = |drag: Real| (1.0 - decay((drag * displaced * body.model.inverse_mass * dt).at_most(1e3))) / dt;
            let drag = (fluid.velocity - body.state.linear) * (rate(fluid.linear_drag) / body.model.inverse_mass);
            let turning_drag = self.body(id)?.angular_momentum() * -rate(fluid.angular_drag);
            let state = &mut self.state.bodies[slot as usize];
            state.force += lift + drag;
            state.torque += (moment / volume).to_real().cross(lift) + turning_drag;
            self.forget_path(slot);
        }
        Ok(volume as Real)
    }

    /// About the centre of mass, as the body will lie halfway through the step. A force from where it starts would lag, and
    /// make it bob ever higher.
    fn submerged(&self, slot: u32, fluid: &Fluid, dt: Real) -> Submerged {
        let state = self.rigid(slot).state;
        let half = 0.5 * dt as f64;
        let midway = Pose::new(Vec3::<f64>::default(), turned(state.rotation.to_f64(), state.angular.to_f64() * half));
        let up = fluid.up.to_f64();
        let level = up.dot(fluid.point - state.position - state.linear.to_f64() * half);
        let colliders = self.model.colliders_of(slot).map(|slot| &self.model.colliders[slot]);
        let solid = colliders.filter(|collider| collider.properties.enabled && !collider.properties.role.sensor);
        let parts = solid.map(|collider| collider.shape.submerged(midway * collider.local.to_f64(), up, level));
        parts.fold(Submerged::default(), Submerged::plus)
    }
}
