//! Adds, edits and removes bodies.

use taut_core::arena::NONE;
use taut_core::cache::{BodyCache, IslandHistory, Motion};
use taut_core::model::Body;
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
        let slot = self.model.bodies.insert_tagged(body, self.model.settings.id_tag);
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
        while let Some(&[_, other]) = self.model.exceptions.range([slot, 0]..=[slot, NONE]).next() {
            self.model.set_exception([slot, other], false);
        }
        self.state.bodies[slot as usize] = BodyState::default();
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

    /// Takes a body out of the simulation, with its colliders and joints, or brings it back. While it is out it keeps its pose
    /// and velocity, takes no forces and costs no time, and no query finds it. Its contacts and overlaps end.
    pub fn set_body_enabled(&mut self, body: BodyId, enabled: bool) -> Result<(), Error> {
        let slot = self.added_body(body)?;
        if self.state.bodies[slot as usize].disabled == enabled {
            self.withdraw(slot);
            let state = &mut self.state.bodies[slot as usize];
            state.disabled = !enabled;
            state.clear_forces();
            self.enter(slot);
        }
        Ok(())
    }

    /// Makes an edit that changes which pairs a body can have. It brings back a body that diverged.
    pub(super) fn reenter(&mut self, slot: u32, edit: impl FnOnce(&mut Self)) {
        let touches = self.lift_touches(slot, None);
        self.withdraw(slot);
        edit(self);
        self.state.bodies[slot as usize].diverged = false;
        self.enter(slot);
        self.resume_touches(touches);
    }

    /// Brings a body, its colliders and its joints into the simulation, unless it is disabled or has diverged.
    pub(crate) fn enter(&mut self, slot: u32) {
        if !self.state.bodies[slot as usize].is_simulated() {
            return;
        }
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
        if !self.state.bodies[slot as usize].is_simulated() {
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
            self.reenter(slot, |world| {
                world.model.bodies[slot].kind = kind;
                let state = &mut world.state.bodies[slot as usize];
                state.clear_forces();
                if kind == BodyKind::Fixed {
                    state.stop();
                }
                world.derive_mass(slot);
            });
            self.note_missing_mass(slot);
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
        if self.model.bodies[slot].kind == BodyKind::Fixed || !self.state.bodies[slot as usize].is_simulated() {
            self.reenter(slot, |world| world.place(slot, pose));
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
        let locks = self.model.bodies[slot].locks;
        let linear = locks.project_linear(linear);
        let angular = locks.project_angular(angular);
        let state = &self.state.bodies[slot as usize];
        if state.linear != linear || state.angular != angular {
            self.disturb(slot);
            let state = &mut self.state.bodies[slot as usize];
            state.linear = linear;
            state.angular = angular;
            self.cache.bodies[slot as usize].compensation.velocity = Vec3::ZERO;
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
}

fn checked_pose(position: Vec3<f64>, rotation: Quat) -> Result<Pose<f64>, Error> {
    check::position(position)?;
    Ok(Pose::new(position, check::rotation("rotation", rotation)?.to_f64()))
}
