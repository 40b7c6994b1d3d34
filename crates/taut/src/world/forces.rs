//! Forces and impulses.

use taut_core::check;

use super::World;
use crate::{BodyId, Error, Vec3};

impl World {
    /// Pushes a dynamic body at its centre of mass during the next step, in N.
    pub fn apply_force(&mut self, body: BodyId, force: impl Into<Vec3>) -> Result<(), Error> {
        self.add_forces(body, force.into(), Vec3::ZERO)
    }

    /// Turns a dynamic body during the next step, in N·m along the world's axes.
    pub fn apply_torque(&mut self, body: BodyId, torque: impl Into<Vec3>) -> Result<(), Error> {
        self.add_forces(body, Vec3::ZERO, torque.into())
    }

    /// Pushes a dynamic body during the next step, in N, at a point of the world, in m.
    pub fn apply_force_at(
        &mut self,
        body: BodyId,
        force: impl Into<Vec3>,
        point: impl Into<Vec3<f64>>,
    ) -> Result<(), Error> {
        let force = force.into();
        self.add_forces(body, force, self.arm(body, point.into())?.cross(force))
    }

    /// Pushes a dynamic body during the next step, in N, and turns it, in N·m, as a field does: a body that is asleep feels
    /// nothing, and one that rests under the load falls asleep. Call it before each step.
    pub fn apply_steady_load(
        &mut self,
        body: BodyId,
        force: impl Into<Vec3>,
        torque: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        if !self.state.bodies[slot as usize].is_asleep() {
            let rest_time = self.state.bodies[slot as usize].rest_time;
            self.add_forces(body, force.into(), torque.into())?;
            self.state.bodies[slot as usize].rest_time = rest_time;
        }
        Ok(())
    }

    /// Changes a dynamic body's momentum at once, in N·s.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.add_impulses(body, impulse.into(), Vec3::ZERO)
    }

    /// Changes a dynamic body's angular momentum at once, in N·m·s along the world's axes.
    pub fn apply_angular_impulse(&mut self, body: BodyId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.add_impulses(body, Vec3::ZERO, impulse.into())
    }

    /// Strikes a dynamic body, in N·s, at a point of the world, in m.
    pub fn apply_impulse_at(
        &mut self,
        body: BodyId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3<f64>>,
    ) -> Result<(), Error> {
        let impulse = impulse.into();
        self.add_impulses(body, impulse, self.arm(body, point.into())?.cross(impulse))
    }

    fn arm(&self, body: BodyId, point: Vec3<f64>) -> Result<Vec3, Error> {
        check::finite_vector("point", point, "m").map_err(|error| error.of(body))?;
        Ok((point - self.find_rigid(body)?.state.position).to_real())
    }

    fn add_forces(&mut self, id: BodyId, force: Vec3, torque: Vec3) -> Result<(), Error> {
        let slot = id.find(&self.model.bodies)?;
        check::finite_vector("force", force, "N").map_err(|error| error.of(id))?;
        check::finite_vector("torque", torque, "N·m").map_err(|error| error.of(id))?;
        let state = &mut self.state.bodies[slot as usize];
        if self.model.bodies[slot].is_dynamic() && state.is_simulated() && (force != Vec3::ZERO || torque != Vec3::ZERO)
        {
            state.force += force;
            state.torque += torque;
            self.disturb(slot);
        }
        Ok(())
    }

    fn add_impulses(&mut self, id: BodyId, linear: Vec3, angular: Vec3) -> Result<(), Error> {
        let body = self.find_rigid(id)?;
        check::finite_vector("impulse", linear, "N·s").map_err(|error| error.of(id))?;
        check::finite_vector("angular impulse", angular, "N·m·s").map_err(|error| error.of(id))?;
        let velocity = body.state.linear + linear * body.model.inverse_mass;
        self.set_velocity(id, velocity, body.state.angular + body.world_inverse_inertia() * angular)
    }
}
