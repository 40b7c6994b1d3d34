//! Forces and impulses.

use super::World;
use crate::{BodyId, Error, Vec3, check};

impl World {
    /// Pushes a dynamic body at its centre of mass during the next step, in N.
    pub fn apply_force(&mut self, body: BodyId, force: impl Into<Vec3>) -> Result<(), Error> {
        self.load(body, force.into(), Vec3::ZERO)
    }

    /// Turns a dynamic body during the next step, in N·m along the world's axes.
    pub fn apply_torque(&mut self, body: BodyId, torque: impl Into<Vec3>) -> Result<(), Error> {
        self.load(body, Vec3::ZERO, torque.into())
    }

    /// Pushes a dynamic body during the next step, in N, at a point of the world, in m.
    pub fn apply_force_at(
        &mut self,
        body: BodyId,
        force: impl Into<Vec3>,
        point: impl Into<Vec3<f64>>,
    ) -> Result<(), Error> {
        let force = force.into();
        self.load(body, force, self.arm(body, point.into())?.cross(force))
    }

    /// Changes a dynamic body's momentum at once, in N·s.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.kick(body, impulse.into(), Vec3::ZERO)
    }

    /// Changes a dynamic body's angular momentum at once, in N·m·s along the world's axes.
    pub fn apply_angular_impulse(&mut self, body: BodyId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.kick(body, Vec3::ZERO, impulse.into())
    }

    /// Strikes a dynamic body, in N·s, at a point of the world, in m.
    pub fn apply_impulse_at(
        &mut self,
        body: BodyId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3<f64>>,
    ) -> Result<(), Error> {
        let impulse = impulse.into();
        self.kick(body, impulse, self.arm(body, point.into())?.cross(impulse))
    }

    fn arm(&self, body: BodyId, point: Vec3<f64>) -> Result<Vec3, Error> {
        check::finite_vector("point", point, "m").map_err(|error| error.of(body))?;
        Ok((point - self.bodies[body.find(&self.bodies)?].position).to_real())
    }

    fn load(&mut self, id: BodyId, force: Vec3, torque: Vec3) -> Result<(), Error> {
        let slot = id.find(&self.bodies)?;
        check::finite_vector("force", force, "N")
            .and(check::finite_vector("torque", torque, "N·m"))
            .map_err(|error| error.of(id))?;
        let body = &mut self.bodies[slot];
        if body.is_dynamic() && !body.isolated && (force, torque) != (Vec3::ZERO, Vec3::ZERO) {
            (body.force, body.torque) = (body.force + force, body.torque + torque);
            self.disturb(slot);
        }
        Ok(())
    }

    fn kick(&mut self, id: BodyId, linear: Vec3, angular: Vec3) -> Result<(), Error> {
        let body = &self.bodies[id.find(&self.bodies)?];
        let checks = check::finite_vector("impulse", linear, "N·s").and(check::finite_vector(
            "angular impulse",
            angular,
            "N·m·s",
        ));
        checks.map_err(|error| error.of(id))?;
        self.set_velocity(
            id,
            body.linear + linear * body.inverse_mass,
            body.angular + body.world_inverse_inertia() * angular,
        )
    }
}
