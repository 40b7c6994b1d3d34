//! Adds, edits and removes bodies.

use super::World;
use crate::body::Motion;
use crate::fit::first_box;
use crate::id::{NONE, chain};
use crate::{BodyDef, BodyId, BodyKind, Error, Pose, Quat, Real, Vec3, check};

impl World {
    /// Adds a body, with no colliders yet.
    pub fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let slot = self.bodies.insert(def.build(&mut self.work.traits)?);
        if slot as usize == self.motions.len() {
            self.motions.push(Motion::default());
            self.roster.places.push(NONE);
            self.graph.colours.push(0);
        }
        self.update_mass(slot);
        self.enter(slot);
        Ok(BodyId::at(&self.bodies, slot))
    }

    /// Removes a body with its colliders and joints, and wakes whatever rested on it.
    pub fn remove_body(&mut self, body: BodyId) -> Result<(), Error> {
        let slot = self.movable(body)?;
        while let Some(&joint) = self.bodies[slot].joints.last() {
            self.drop_joint(joint);
        }
        self.withdraw(slot);
        let mut collider = self.bodies[slot].first_collider;
        while collider != NONE {
            self.discard_collider(collider);
            collider = self.colliders[collider].next;
        }
        self.bodies.remove(slot);
        Ok(())
    }

    /// Any body but [`BodyId::WORLD`].
    pub(super) fn movable(&self, body: BodyId) -> Result<u32, Error> {
        if body == BodyId::WORLD {
            return Err(Error::invalid("the body", "the world itself", "name a body that was added"));
        }
        body.find(&self.bodies)
    }

    /// Brings a body, its colliders and its joints into the simulation.
    pub(super) fn enter(&mut self, slot: u32) {
        self.bodies[slot].isolated = false;
        for collider in chain(self.bodies[slot].first_collider, |collider| self.colliders[collider].next) {
            super::colliders::insert(&mut self.broad, &self.bodies[slot], &self.colliders[collider], collider);
        }
        self.disturb(slot);
        for index in 0..self.bodies[slot].joints.len() {
            self.engage_joint(self.bodies[slot].joints[index]);
        }
    }

    /// The opposite of [`Self::enter`].
    pub(super) fn withdraw(&mut self, slot: u32) {
        if self.bodies[slot].isolated {
            return;
        }
        self.wake_dynamic([slot]);
        self.for_pairs_of(slot, Self::remove_pair);
        for index in 0..self.bodies[slot].joints.len() {
            self.disengage_joint(self.bodies[slot].joints[index]);
        }
        for collider in chain(self.bodies[slot].first_collider, |collider| self.colliders[collider].next) {
            self.broad.remove(collider);
        }
        self.still(slot);
    }

    /// Makes a body dynamic, kinematic or fixed. A body that becomes fixed stops.
    pub fn set_body_kind(&mut self, body: BodyId, kind: BodyKind) -> Result<(), Error> {
        let slot = self.movable(body)?;
        if self.bodies[slot].kind != kind {
            self.withdraw(slot);
            let body = &mut self.bodies[slot];
            (body.kind, body.force, body.torque) = (kind, Vec3::ZERO, Vec3::ZERO);
            if kind == BodyKind::Fixed {
                (body.linear, body.angular) = (Vec3::ZERO, Vec3::ZERO);
            }
            body.isolated = true;
            self.update_mass(slot);
            self.enter(slot);
        }
        Ok(())
    }

    /// Puts a body's frame at a position in the world, in m, with an attitude. Its velocity is kept, and nothing on the way
    /// is hit. It also brings back a body that diverged.
    pub fn set_pose(
        &mut self,
        body: BodyId,
        position: impl Into<Vec3<f64>>,
        rotation: impl Into<Quat>,
    ) -> Result<(), Error> {
        let (slot, position) = (self.movable(body)?, position.into());
        check::position(position).map_err(|error| error.of(body))?;
        let pose =
            Pose::new(position, check::rotation("rotation", rotation.into()).map_err(|error| error.of(body))?.to_f64());
        if self.bodies[slot].kind == BodyKind::Fixed || self.bodies[slot].isolated {
            self.withdraw(slot);
            self.bodies[slot].set_pose(pose);
            self.enter(slot);
        } else {
            self.disturb(slot);
            self.bodies[slot].set_pose(pose);
            self.follow_jump(slot);
        }
        Ok(())
    }

    /// Brings the boxes and manifolds of an awake body up to date with a jump.
    pub(crate) fn follow_jump(&mut self, slot: u32) {
        let (body, motion) = (&self.bodies[slot], &mut self.motions[slot as usize]);
        (motion.stale, motion.refitted) = (true, true);
        for collider in chain(body.first_collider, |collider| self.colliders[collider].next) {
            self.broad.update_now(collider, first_box(body, &self.colliders[collider]));
        }
    }

    /// Gives a kinematic body the velocity that brings its frame to this pose in `dt` seconds.
    pub fn move_to(
        &mut self,
        body: BodyId,
        position: impl Into<Vec3<f64>>,
        rotation: impl Into<Quat>,
        dt: Real,
    ) -> Result<(), Error> {
        let (now, position) = (&self.bodies[body.find(&self.bodies)?], position.into());
        check::position(position).and(check::positive("the time step", dt, "s")).map_err(|error| error.of(body))?;
        let rotation = check::rotation("rotation", rotation.into()).map_err(|error| error.of(body))?;
        let goal = Pose::new(position, rotation.to_f64()) * now.traits.frame.to_f64().inverse();
        let turn = (goal.rotation * now.rotation.to_f64().inverse()).to_rotation_vector();
        self.set_velocity(body, (goal.position - now.position).to_real() / dt, turn.to_real() / dt)
    }

    /// Sets the velocity of a body's centre of mass, in m/s, and its spin, in rad/s along the world's axes.
    pub fn set_velocity(
        &mut self,
        body: BodyId,
        linear: impl Into<Vec3>,
        angular: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let (slot, linear, angular) = (body.find(&self.bodies)?, linear.into(), angular.into());
        check::finite_vector("linear velocity", linear, "m/s").map_err(|error| error.of(body))?;
        check::finite_vector("angular velocity", angular, "rad/s").map_err(|error| error.of(body))?;
        let state = &mut self.bodies[slot];
        if (state.linear, state.angular) == (linear, angular) {
            return Ok(());
        }
        if state.kind == BodyKind::Fixed {
            return Err(
                Error::invalid("velocity", "not zero, but the body is fixed", "make the body kinematic").of(body)
            );
        }
        (state.linear, state.angular, state.residue[1]) = (linear, angular, Vec3::ZERO);
        self.disturb(slot);
        Ok(())
    }

    /// Sets the velocity of a body's centre of mass, in m/s.
    pub fn set_linear_velocity(&mut self, body: BodyId, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_velocity(body, velocity, self.body(body)?.angular_velocity())
    }

    /// Sets a body's spin, in rad/s along the world's axes.
    pub fn set_angular_velocity(&mut self, body: BodyId, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_velocity(body, self.body(body)?.linear_velocity(), velocity)
    }

    /// Sets the rates at which a body's linear and angular velocities decay, in 1/s.
    pub fn set_damping(&mut self, body: BodyId, linear: Real, angular: Real) -> Result<(), Error> {
        let slot = body.find(&self.bodies)?;
        let checks = check::not_negative("linear damping", linear, "1/s").and(check::not_negative(
            "angular damping",
            angular,
            "1/s",
        ));
        checks.map_err(|error| error.of(body))?;
        self.bodies[slot]
            .edit(&mut self.work.traits, |traits| (traits.linear_damping, traits.angular_damping) = (linear, angular));
        Ok(())
    }

    /// Multiplies the gravity that a body feels.
    pub fn set_gravity_scale(&mut self, body: BodyId, scale: Real) -> Result<(), Error> {
        let slot = body.find(&self.bodies)?;
        check::finite("gravity scale", scale, "").map_err(|error| error.of(body))?;
        self.bodies[slot].gravity_scale = scale;
        self.disturb(slot);
        Ok(())
    }
}
