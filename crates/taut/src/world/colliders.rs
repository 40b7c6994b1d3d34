//! Adds, edits and removes colliders, and keeps their bodies' mass and size up to date.

use std::sync::LazyLock;

use super::World;
use crate::body::{Body, MassSum};
use crate::collider::{Collider, ColliderTraits};
use crate::collision::broad::BroadPhase;
use crate::fit::first_box;
use crate::id::{NONE, chain};
use crate::math::Num;
use crate::{
    BodyId, BodyKind, ColliderDef, ColliderId, Error, Filter, Mass, Material, Pose, Quat, Real, Shape, Vec3, check,
};

pub(super) fn insert(broad: &mut BroadPhase, body: &Body, collider: &Collider, slot: u32) {
    broad.insert(slot, first_box(body, collider), body.kind == BodyKind::Fixed, collider.traits.filter.sieve());
}

impl World {
    /// Attaches a collider to a body, and updates the body's mass unless that was given outright. The velocity of the centre
    /// of mass is kept. For thousands of parts on one moving body, [`Shape::compound`] is faster.
    pub fn add_collider(&mut self, body: BodyId, def: impl Into<ColliderDef>) -> Result<ColliderId, Error> {
        let owner = body.find(&self.bodies)?;
        let mut collider = def.into().build(owner, &mut self.work.traits)?;
        self.check_mass(owner, NONE, &collider)?;
        collider.next = self.bodies[owner].first_collider;
        let slot = self.colliders.insert(collider);
        self.bodies[owner].first_collider = slot;
        self.admit_collider(slot);
        Ok(ColliderId::at(&self.colliders, slot))
    }

    /// Removes a collider, and wakes whatever rested on it.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        let slot = collider.find(&self.colliders)?;
        let Collider { body, next, .. } = self.colliders[slot];
        self.dismiss_collider(slot);
        let earlier = self.colliders_of(body).find(|&earlier| self.colliders[earlier].next == slot);
        match earlier {
            Some(earlier) => self.colliders[earlier].next = next,
            None => self.bodies[body].first_collider = next,
        }
        self.discard_collider(slot);
        self.update_mass(body);
        Ok(())
    }

    /// Frees the slot, and with it any large shape.
    pub(super) fn discard_collider(&mut self, slot: u32) {
        static SMALL: LazyLock<Shape> = LazyLock::new(Shape::plane);
        self.colliders[slot].shape = SMALL.clone();
        self.colliders.remove(slot);
    }

    /// Gives a collider another shape.
    pub fn set_shape(&mut self, collider: ColliderId, shape: Shape) -> Result<(), Error> {
        self.edit_collider(collider, |collider, _| (collider.extent, collider.shape) = (shape.extent(), shape))
    }

    /// Moves a collider within its body's frame, in m.
    pub fn set_collider_pose(
        &mut self,
        collider: ColliderId,
        position: impl Into<Vec3>,
        rotation: impl Into<Quat>,
    ) -> Result<(), Error> {
        let position = position.into();
        check::finite_vector("position", position, "m").map_err(|error| error.of(collider))?;
        let rotation = check::rotation("rotation", rotation.into()).map_err(|error| error.of(collider))?;
        self.edit_collider(collider, |_, traits| traits.pose = Pose { position, rotation })
    }

    /// Gives a collider another size of the same kind of shape. Its pairs stay, so it does not leave the sensors it is in.
    pub(crate) fn resize_collider(&mut self, collider: ColliderId, shape: Shape, pose: Pose) -> Result<(), Error> {
        let (slot, body) = (collider.find(&self.colliders)?, self.collider(collider)?.body());
        let (resized, state) = (&mut self.colliders[slot], &self.bodies[body.slot]);
        resized.traits = ColliderTraits { pose, ..*resized.traits }.shared(&mut self.work.traits);
        (resized.extent, resized.shape, resized.local) = (shape.extent(), shape, state.traits.frame * pose);
        let place = state.pose();
        self.update_mass(body.slot);
        self.set_pose(body, place.position, place.rotation.to_real())
    }

    /// Changes what a collider touches.
    pub fn set_filter(&mut self, collider: ColliderId, filter: Filter) -> Result<(), Error> {
        self.edit_collider(collider, |_, traits| traits.filter = filter)
    }

    /// Changes a collider's surface, and wakes what it touches.
    pub fn set_material(&mut self, collider: ColliderId, material: Material) -> Result<(), Error> {
        let slot = collider.find(&self.colliders)?;
        let material = material.checked().map_err(|error| error.of(collider))?;
        self.colliders[slot].traits =
            ColliderTraits { material, ..*self.colliders[slot].traits }.shared(&mut self.work.traits);
        self.for_pairs_of(self.colliders[slot].body, |world, pair| {
            if world.pairs[pair].colliders.contains(&slot) && world.pairs[pair].first_manifold != NONE {
                world.pairs[pair].slack = 0.0;
                world.wake_dynamic(world.pairs[pair].bodies);
            }
        });
        Ok(())
    }

    /// Gives a body's mass outright, or with `None` takes it from its colliders again.
    pub fn set_mass(&mut self, body: BodyId, mass: impl Into<Option<Mass>>) -> Result<(), Error> {
        let (slot, mass) = (self.movable(body)?, mass.into());
        mass.unwrap_or_else(|| self.summed_mass(slot, NONE, None)).check().map_err(|error| error.of(body))?;
        self.bodies[slot].edit(&mut self.work.traits, |traits| traits.given_mass = mass);
        self.update_mass(slot);
        Ok(())
    }

    fn edit_collider(
        &mut self,
        id: ColliderId,
        edit: impl FnOnce(&mut Collider, &mut ColliderTraits),
    ) -> Result<(), Error> {
        let slot = id.find(&self.colliders)?;
        let (mut edited, mut traits) = (self.colliders[slot].clone(), *self.colliders[slot].traits);
        edit(&mut edited, &mut traits);
        edited.traits = traits.shared(&mut self.work.traits);
        self.check_mass(edited.body, slot, &edited)?;
        self.dismiss_collider(slot);
        self.colliders[slot] = edited;
        self.admit_collider(slot);
        Ok(())
    }

    fn admit_collider(&mut self, slot: u32) {
        let owner = self.colliders[slot].body;
        self.update_mass(owner);
        let (body, collider) = (&self.bodies[owner], &mut self.colliders[slot]);
        collider.local = body.traits.frame * collider.traits.pose;
        if !body.isolated {
            insert(&mut self.broad, body, collider, slot);
        }
    }

    fn dismiss_collider(&mut self, slot: u32) {
        let body = self.colliders[slot].body;
        self.for_pairs_of(body, |world, pair| {
            if world.pairs[pair].colliders.contains(&slot) {
                world.remove_pair(pair);
            }
        });
        if !self.bodies[body].isolated {
            self.broad.remove(slot);
        }
    }

    pub(crate) fn colliders_of(&self, body: u32) -> impl Iterator<Item = u32> + '_ {
        chain(self.bodies[body].first_collider, |slot| self.colliders[slot].next)
    }

    /// The mass of a body's colliders, less one and with another.
    pub(super) fn summed_mass(&self, body: u32, without: u32, with: Option<&Collider>) -> Mass {
        let mut sum = MassSum::default();
        let others = self.colliders_of(body).filter(|&slot| slot != without).map(|slot| &self.colliders[slot]);
        with.into_iter().chain(others).for_each(|collider| sum.add(collider));
        sum.total()
    }

    fn check_mass(&self, body: u32, without: u32, with: &Collider) -> Result<(), Error> {
        if !self.bodies[body].is_dynamic() || self.bodies[body].traits.given_mass.is_some() {
            return Ok(());
        }
        self.summed_mass(body, without, Some(with)).check().map_err(|error| error.of(BodyId::at(&self.bodies, body)))
    }

    /// Moves a body's inner frame to its centre of mass and principal axes, without moving anything in the world.
    pub(super) fn update_mass(&mut self, slot: u32) {
        let body = &self.bodies[slot];
        let (mut frame, mut inverse_mass, mut inverse_inertia) = (Pose::IDENTITY, 0.0, Vec3::ZERO);
        if body.is_dynamic() {
            let mass = body.traits.given_mass.unwrap_or_else(|| self.summed_mass(slot, NONE, None));
            let mass = if mass.check().is_ok() { mass } else { Mass::STAND_IN };
            let (moments, axes) = mass.principal();
            (frame, inverse_mass) =
                (Pose::new(mass.center, axes).inverse().to_real().with_plain_zeros(), (1.0 / mass.total) as Real);
            if !body.traits.locked_rotation {
                inverse_inertia = Vec3::from(moments.to_array().map(|moment| 1.0 / moment)).to_real();
            }
        }
        (self.bodies[slot].inverse_mass, self.bodies[slot].inverse_inertia) = (inverse_mass, inverse_inertia);
        // The choice of solver follows the masses and sizes.
        self.graph.changed = true;
        self.disturb(slot);
        if frame != self.bodies[slot].traits.frame {
            self.reframe(slot, frame);
        }
        if self.bodies[slot].kind != BodyKind::Fixed {
            self.measure(slot);
        }
    }

    fn reframe(&mut self, slot: u32, frame: Pose) {
        let body = &mut self.bodies[slot];
        let (pose, old_to_new) = (body.pose(), frame.to_f64() * body.traits.frame.to_f64().inverse());
        body.edit(&mut self.work.traits, |traits| traits.frame = frame);
        body.set_pose(pose);
        self.motions[slot as usize].stale = self.motions[slot as usize].awake;
        for &joint in &body.joints {
            let joint = &mut self.joints[joint];
            for side in (0..2).filter(|&side| joint.bodies[side] == slot) {
                joint.anchors[side] = old_to_new.transform(joint.anchors[side]);
                joint.attitudes[side] = (old_to_new.rotation * joint.attitudes[side].to_f64()).normalized().to_real();
            }
        }
        let mut next = body.first_collider;
        while next != NONE {
            let collider = &mut self.colliders[next];
            (collider.local, next) = (frame * collider.traits.pose, collider.next);
        }
    }

    /// Finds a body's reach, swing and thickness. One with no colliders is as large as its inertia suggests.
    fn measure(&mut self, slot: u32) {
        let body = &self.bodies[slot];
        let (mut reach, mut swing, mut thickness) = (0.0 as Real, 0.0 as Real, Real::INFINITY);
        for collider in self.colliders_of(slot).map(|collider| &self.colliders[collider]) {
            let offset = body.traits.frame.transform(collider.traits.pose.position).length();
            reach = reach.at_least(offset + collider.extent.reach);
            swing = swing.at_least(offset + collider.extent.swing);
            thickness = thickness.at_most(collider.extent.thickness);
        }
        if body.first_collider == NONE {
            reach = (2.5 * body.inertia().max_part() * body.inverse_mass).sqrt();
            reach = if reach > 0.0 { reach } else { 1.0 };
            thickness = reach;
        }
        let body = &mut self.bodies[slot];
        (body.reach, body.swing, body.thickness) = (reach, swing, thickness);
    }
}
