//! Adds, edits and removes bodies.

use taut_core::arena::NONE;
use taut_core::cache::{BodyCache, IslandHistory, Motion};
use taut_core::model::{Body, BodyProperties};
use taut_core::motion::first_box;
use taut_core::state::BodyState;
use taut_core::{check, set_slot};

use super::World;
use crate::{BodyDef, BodyId, BodyKind, Error, Pose, Quat, Real, Vec3};

impl World {
    /// Adds a body, with no colliders yet.
    pub fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let (body, state) = def.build(&mut self.work.body_properties)?;
        let slot = self.insert_body(body, state);
        self.update_mass(slot);
        self.enter(slot);
        Ok(self.body_id(slot))
    }

    /// Gives a body its slot in every list. It takes no part in the simulation yet.
    pub(crate) fn insert_body(&mut self, body: Body, state: BodyState) -> u32 {
        let slot = self.model.bodies.insert(body);
        set_slot!(self.model.joints_of, slot, Vec::new());
        set_slot!(self.state.bodies, slot, state);
        set_slot!(self.cache.bodies, slot, BodyCache::default());
        set_slot!(self.cache.motions, slot, Motion::default());
        set_slot!(self.cache.histories, slot, IslandHistory::default());
        set_slot!(self.cache.active.indices, slot, NONE);
        set_slot!(self.cache.graph.colours, slot, 0);
        slot
    }

    /// Removes a body with its colliders and joints, and wakes whatever rested on it.
    pub fn remove_body(&mut self, body: BodyId) -> Result<(), Error> {
        let slot = self.added_body(body)?;
        while let Some(&joint) = self.model.joints_of[slot as usize].last() {
            self.drop_joint(joint);
        }
        self.withdraw(slot);
        let mut collider = self.model.bodies[slot].first_collider;
        while collider != NONE {
            self.discard_collider(collider);
            collider = self.model.colliders[collider].next;
        }
        self.model.bodies.remove(slot);
        Ok(())
    }

    /// The slot of any body but [`BodyId::WORLD`].
    pub(super) fn added_body(&self, body: BodyId) -> Result<u32, Error> {
        if body == BodyId::WORLD {
            return Err(Error::invalid("the body", "the world itself", "name a body that was added"));
        }
        body.find(&self.model.bodies)
    }

    /// Brings a body, its colliders and its joints into the simulation.
    pub(crate) fn enter(&mut self, slot: u32) {
        self.state.bodies[slot as usize].diverged = false;
        let mut collider = self.model.bodies[slot].first_collider;
        while collider != NONE {
            self.insert_box(collider);
            collider = self.model.colliders[collider].next;
        }
        self.disturb(slot);
        self.for_joints_of(slot, Self::engage_joint);
    }

    /// The opposite of [`Self::enter`].
    pub(super) fn withdraw(&mut self, slot: u32) {
        if self.state.bodies[slot as usize].diverged {
            return;
        }
        self.wake_sleepers([slot]);
        self.for_pairs_of(slot, Self::remove_pair);
        self.for_joints_of(slot, Self::disengage_joint);
        self.model.colliders_of(slot).for_each(|collider| self.cache.broad.remove(collider));
        self.deactivate(slot);
    }

    /// Makes a body dynamic, kinematic or fixed. A body that becomes fixed stops.
    pub fn set_body_kind(&mut self, body: BodyId, kind: BodyKind) -> Result<(), Error> {
        let slot = self.added_body(body)?;
        if self.model.bodies[slot].kind != kind {
            self.withdraw(slot);
            self.model.bodies[slot].kind = kind;
            let state = &mut self.state.bodies[slot as usize];
            state.clear_forces();
            if kind == BodyKind::Fixed {
                state.stop();
            }
            self.derive_mass(slot);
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
        let slot = self.added_body(body)?;
        let pose = checked_pose(position.into(), rotation.into()).map_err(|error| error.of(body))?;
        if self.model.bodies[slot].kind == BodyKind::Fixed || self.state.bodies[slot as usize].diverged {
            self.withdraw(slot);
            self.place(slot, pose);
            self.enter(slot);
        } else {
            self.disturb(slot);
            self.place(slot, pose);
            self.follow_jump(slot);
        }
        Ok(())
    }

    /// Gives the user's frame this pose.
    pub(super) fn place(&mut self, slot: u32, pose: Pose<f64>) {
        self.state.bodies[slot as usize].place(self.model.bodies[slot].properties.frame, pose);
        self.cache.bodies[slot as usize].compensation.position = Vec3::ZERO;
    }

    /// Brings the boxes and manifolds of an awake body up to date with a jump.
    pub(super) fn follow_jump(&mut self, slot: u32) {
        let motion = &mut self.cache.motions[slot as usize];
        motion.stale = true;
        motion.refitted = true;
        for collider in self.model.colliders_of(slot) {
            let bounds = first_box(self.rigid(slot), &self.model.colliders[collider]);
            self.cache.broad.update_now(collider, bounds);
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
        let now = self.find_rigid(body)?;
        let pose = checked_pose(position.into(), rotation.into()).map_err(|error| error.of(body))?;
        check::positive("the time step", dt, "s").map_err(|error| error.of(body))?;
        let goal = pose * now.model.properties.frame.to_f64().inverse();
        let turn = (goal.rotation * now.state.rotation.to_f64().inverse()).to_rotation_vector();
        self.set_velocity(body, (goal.position - now.state.position).to_real() / dt, turn.to_real() / dt)
    }

    /// Sets the velocity of a body's centre of mass, in m/s, and its spin, in rad/s along the world's axes.
    pub fn set_velocity(
        &mut self,
        body: BodyId,
        linear: impl Into<Vec3>,
        angular: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        let linear = linear.into();
        let angular = angular.into();
        self.model.bodies[slot].check_velocity(linear, angular).map_err(|error| error.of(body))?;
        let state = &mut self.state.bodies[slot as usize];
        if state.linear != linear || state.angular != angular {
            state.linear = linear;
            state.angular = angular;
            self.cache.bodies[slot as usize].compensation.velocity = Vec3::ZERO;
            self.disturb(slot);
        }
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
        let slot = body.find(&self.model.bodies)?;
        check::not_negative("linear damping", linear, "1/s").map_err(|error| error.of(body))?;
        check::not_negative("angular damping", angular, "1/s").map_err(|error| error.of(body))?;
        self.model.bodies[slot].edit(&mut self.work.body_properties, |properties| {
            properties.linear_damping = linear;
            properties.angular_damping = angular;
        });
        Ok(())
    }

    /// Multiplies the gravity that a body feels.
    pub fn set_gravity_scale(&mut self, body: BodyId, scale: Real) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        check::finite("gravity scale", scale, "").map_err(|error| error.of(body))?;
        self.model.bodies[slot].gravity_scale = scale;
        self.disturb(slot);
        Ok(())
    }

    /// Gives a body a [tolerance](BodyDef::tolerance) of its own, or with `None` the world's.
    pub fn set_tolerance(&mut self, body: BodyId, tolerance: impl Into<Option<Real>>) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        let tolerance = tolerance.into();
        tolerance.map_or(Ok(()), check::tolerance).map_err(|error| error.of(body))?;
        self.edit_error_control(slot, |properties| properties.tolerance = tolerance);
        Ok(())
    }

    /// Gives a body a [work budget](BodyDef::work_budget) of its own, or with `None` the world's.
    pub fn set_work_budget(&mut self, body: BodyId, work_budget: impl Into<Option<u32>>) -> Result<(), Error> {
        let slot = body.find(&self.model.bodies)?;
        let work_budget = work_budget.into();
        work_budget.map_or(Ok(()), check::work_budget).map_err(|error| error.of(body))?;
        self.edit_error_control(slot, |properties| properties.work_budget = work_budget);
        Ok(())
    }

    fn edit_error_control(&mut self, slot: u32, edit: impl FnOnce(&mut BodyProperties)) {
        let body = &mut self.model.bodies[slot];
        let old = *body.properties;
        body.edit(&mut self.work.body_properties, edit);
        if *body.properties != old {
            // Its island is summed up again only when the graph has changed.
            self.cache.graph.changed = true;
            self.disturb(slot);
        }
    }
}

fn checked_pose(position: Vec3<f64>, rotation: Quat) -> Result<Pose<f64>, Error> {
    check::position(position)?;
    Ok(Pose::new(position, check::rotation("rotation", rotation)?.to_f64()))
}
