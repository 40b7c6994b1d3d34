//! Keeps each body's mass, inertial frame and size up to date with its colliders.

use taut_core::arena::{NONE, chain};
use taut_core::math::Num;
use taut_core::model::{Body, Collider, Locks, MassSum, Model};

use super::World;
use crate::{BodyId, BodyKind, Error, Event, Mass, Pose, Real, Vec3};

impl World {
    /// Gives a body's mass outright, or with `None` takes it from its colliders again.
    pub fn set_mass(&mut self, body: BodyId, mass: impl Into<Option<Mass>>) -> Result<(), Error> {
        let slot = self.added_body(body)?;
        let mass = mass.into();
        mass.unwrap_or_else(|| self.summed_mass(slot, NONE, None)).check().map_err(|error| error.of(body))?;
        self.model.bodies[slot].edit(&mut self.work.body_properties, |properties| properties.given_mass = mass);
        self.update_mass(slot);
        Ok(())
    }

    /// The mass that a body has while it is dynamic.
    pub(super) fn mass_of(&self, body: u32) -> Mass {
        self.model.bodies[body].properties.given_mass.unwrap_or_else(|| self.summed_mass(body, NONE, None))
    }

    /// The mass of a body's colliders, less one and with another.
    fn summed_mass(&self, body: u32, without: u32, with: Option<&Collider>) -> Mass {
        let mut sum = MassSum::default();
        let others = self.model.colliders_of(body).filter(|&slot| slot != without);
        with.into_iter().chain(others.map(|slot| &self.model.colliders[slot])).for_each(|collider| sum.add(collider));
        sum.total()
    }

    /// Whether a body could take a collider, in place of the one in the slot `without`.
    pub(super) fn check_mass(&self, without: u32, with: &Collider) -> Result<(), Error> {
        let body = &self.model.bodies[with.body];
        if !body.is_dynamic() || body.properties.given_mass.is_some() {
            return Ok(());
        }
        self.summed_mass(with.body, without, Some(with)).check().map_err(|error| error.of(self.body_id(with.body)))
    }

    /// Wakes a body whose colliders or mass have changed, and follows the change.
    pub(super) fn update_mass(&mut self, slot: u32) {
        self.disturb(slot);
        self.derive_mass(slot);
        self.note_missing_mass(slot);
    }

    /// Has the next step report a body whose colliders were meant to weigh something and do not.
    pub(super) fn note_missing_mass(&mut self, slot: u32) {
        let event = Event::Massless(self.body_id(slot));
        if self.lacks_mass(slot) && !self.pending.contains(&event) {
            self.pending.push(event);
        }
    }

    /// Takes that back for the bodies that have been given a mass since.
    pub(super) fn drop_mended_mass_reports(&mut self) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.retain(|event| match event {
            Event::Massless(body) => body.find(&self.model.bodies).is_ok_and(|slot| self.lacks_mass(slot)),
            _ => true,
        });
        self.pending = pending;
    }

    fn lacks_mass(&self, slot: u32) -> bool {
        let body = &self.model.bodies[slot];
        if body.inverse_mass as f64 != 1.0 / Mass::STAND_IN.total || body.properties.given_mass.is_some() {
            return false;
        }
        let colliders = || self.model.colliders_of(slot).map(|slot| &self.model.colliders[slot]);
        let mut sum = MassSum::default();
        colliders().for_each(|collider| sum.add(collider));
        sum.is_empty()
            && colliders().any(|collider| !collider.properties.role.sensor && collider.properties.density > 0.0)
    }

    /// Works out a body's inverse mass and its size. Its inertial frame goes to its centre of mass and principal axes,
    /// without moving anything in the world.
    pub(crate) fn derive_mass(&mut self, slot: u32) {
        let mut frame = Pose::IDENTITY;
        let mut inverse_mass = 0.0;
        let mut inverse_inertia = Vec3::ZERO;
        let mut locks = Locks::NONE;
        if self.model.bodies[slot].is_dynamic() {
            let mass = Some(self.mass_of(slot)).filter(|mass| mass.check().is_ok()).unwrap_or(Mass::STAND_IN);
            let (moments, axes) = mass.principal();
            frame = Pose::new(mass.center, axes).inverse().to_real().with_plain_zeros();
            inverse_mass = (1.0 / mass.total) as Real;
            locks = self.model.bodies[slot].properties.locks;
            if !self.model.bodies[slot].properties.locked_rotation {
                inverse_inertia = Vec3::from(moments.to_array().map(|moment| 1.0 / moment)).to_real();
            }
        }
        self.model.bodies[slot].inverse_mass = inverse_mass;
        self.model.bodies[slot].inverse_inertia = inverse_inertia;
        self.model.bodies[slot].locks = locks;
        let state = &mut self.state.bodies[slot as usize];
        let linear = locks.project_linear(state.linear);
        let angular = locks.project_angular(state.angular);
        // The sign of a zero is left as it is, so that a loaded world keeps its bits.
        if linear != state.linear || angular != state.angular {
            state.linear = linear;
            state.angular = angular;
        }
        // The choice of solver follows the masses and sizes.
        self.cache.graph.changed = true;
        if frame != self.model.bodies[slot].properties.frame {
            self.reframe(slot, frame);
        }
        if self.model.bodies[slot].kind == BodyKind::Fixed {
            // As if it had always been fixed, since a stored world does not say what it was before.
            let body = &mut self.model.bodies[slot];
            body.reach = 0.0;
            body.swing = 0.0;
            body.thickness = 0.0;
        } else {
            self.measure(slot);
        }
    }

    fn reframe(&mut self, slot: u32, frame: Pose) {
        let pose = self.rigid(slot).pose();
        let old_to_new = frame.to_f64() * self.model.bodies[slot].properties.frame.to_f64().inverse();
        self.model.bodies[slot].edit(&mut self.work.body_properties, |properties| properties.frame = frame);
        self.place(slot, pose);
        self.cache.motions[slot as usize].stale = self.cache.is_awake(slot);
        for &joint in &self.model.joints_of[slot as usize] {
            let joint = &mut self.model.joints[joint];
            for side in (0..2).filter(|&side| joint.bodies[side] == slot) {
                joint.anchors[side] = old_to_new.transform(joint.anchors[side]);
                joint.attitudes[side] = (old_to_new.rotation * joint.attitudes[side].to_f64()).normalized().to_real();
            }
        }
        let mut next = self.model.bodies[slot].first_collider;
        while next != NONE {
            let collider = &mut self.model.colliders[next];
            collider.local = frame * collider.properties.pose;
            next = collider.next;
        }
    }

    /// Follows a collider that has just been added. If that leaves the mass as it was, the others are not looked at, or a
    /// body of many would take quadratic time to build.
    pub(super) fn follow_added_collider(&mut self, slot: u32) {
        let collider = &self.model.colliders[slot];
        let owner = collider.body;
        let body = &mut self.model.bodies[owner];
        if collider.next == NONE || (body.is_dynamic() && body.properties.given_mass.is_none()) {
            return self.update_mass(owner);
        }
        if body.kind != BodyKind::Fixed {
            grow(body, collider);
        }
        self.cache.graph.changed = true;
        self.disturb(owner);
    }

    /// Finds a body's reach, swing and thickness. One with no colliders is as large as its inertia suggests.
    fn measure(&mut self, slot: u32) {
        let Model { bodies, colliders, .. } = &mut self.model;
        let body = &mut bodies[slot];
        body.reach = 0.0;
        body.swing = 0.0;
        body.thickness = Real::INFINITY;
        chain(body.first_collider, |slot| colliders[slot].next).for_each(|slot| grow(body, &colliders[slot]));
        if body.first_collider == NONE {
            let reach = (2.5 * body.inertia().max_part() * body.inverse_mass).sqrt();
            body.reach = if reach > 0.0 { reach } else { 1.0 };
            body.thickness = body.reach;
        }
    }
}

/// Counts one more collider in a body's sizes.
fn grow(body: &mut Body, collider: &Collider) {
    let offset = body.properties.frame.transform(collider.properties.pose.position).length();
    body.reach = body.reach.at_least(offset + collider.extent.reach);
    body.swing = body.swing.at_least(offset + collider.extent.swing);
    body.thickness = body.thickness.at_most(collider.extent.thickness);
}
