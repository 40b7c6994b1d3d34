//! Adds, edits and removes colliders.

use std::sync::{Arc, LazyLock};

use taut_core::arena::NONE;
use taut_core::check;
use taut_core::collision::shape::outline::is_same_shape;
use taut_core::model::{Collider, ColliderProperties, Palette};
use taut_core::motion::first_box;

use super::World;
use crate::{BodyId, ColliderDef, ColliderId, Error, Filter, Material, Pose, Quat, Real, Shape, Vec3};

impl World {
    /// Attaches a collider to a body, and updates the body's mass unless that was given outright. The velocity of the centre
    /// of mass is kept. For thousands of parts on one moving body, [`Shape::compound`] is faster.
    pub fn add_collider(&mut self, body: BodyId, def: impl Into<ColliderDef>) -> Result<ColliderId, Error> {
        let owner = body.find(&self.model.bodies)?;
        let mut collider = def.into().build(owner, &mut self.work.collider_properties)?;
        self.check_mass(NONE, &collider)?;
        collider.next = self.model.bodies[owner].first_collider;
        let slot = self.model.colliders.insert_tagged(collider, self.model.settings.id_tag);
        self.model.bodies[owner].first_collider = slot;
        self.follow_added_collider(slot);
        self.attach_collider(slot);
        Ok(ColliderId::at(&self.model.colliders, slot))
    }

    /// Removes a collider, and wakes whatever rested on it.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        let slot = collider.find(&self.model.colliders)?;
        let Collider { body, next, .. } = self.model.colliders[slot];
        self.detach_collider(slot);
        let earlier = self.model.colliders_of(body).find(|&earlier| self.model.colliders[earlier].next == slot);
        match earlier {
            Some(earlier) => self.model.colliders[earlier].next = next,
            None => self.model.bodies[body].first_collider = next,
        }
        self.discard_collider(slot);
        self.update_mass(body);
        Ok(())
    }

    /// Frees the slot, and with it any large shape.
    pub(super) fn discard_collider(&mut self, slot: u32) {
        static SMALL: LazyLock<Shape> = LazyLock::new(Shape::plane);
        self.model.colliders[slot].shape = SMALL.clone();
        self.model.colliders.remove(slot);
    }

    /// Gives a collider another shape. It keeps its mass if it was given one, and else its density.
    pub fn set_shape(&mut self, collider: ColliderId, shape: Shape) -> Result<(), Error> {
        self.edit_collider(collider, |collider, _| {
            collider.extent = shape.extent();
            collider.shape = shape;
        })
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
        self.edit_collider(collider, |_, properties| properties.pose = Pose { position, rotation })
    }

    /// Gives a collider another size of the same kind of shape. Its pairs stay, so it does not leave the sensors it is in.
    pub(crate) fn resize_collider(&mut self, collider: ColliderId, shape: Shape, pose: Pose) -> Result<(), Error> {
        let body = self.collider(collider)?.body();
        let place = self.rigid(body.slot).pose();
        let resized = &mut self.model.colliders[collider.slot];
        let properties = ColliderProperties { pose, ..(*resized.properties).clone() }.fitted_to(&shape)?;
        resized.properties = properties.interned(&mut self.work.collider_properties);
        resized.extent = shape.extent();
        resized.shape = shape;
        resized.local = self.model.bodies[body.slot].properties.frame * pose;
        self.update_mass(body.slot);
        self.set_pose(body, place.position, place.rotation.to_real())
    }

    /// Changes what a collider touches.
    pub fn set_filter(&mut self, collider: ColliderId, filter: Filter) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.filter = filter)
    }

    /// Switches a collider off or on. While it is off it touches nothing and no query finds it, but its body keeps its mass.
    pub fn set_collider_enabled(&mut self, collider: ColliderId, enabled: bool) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.enabled = enabled)
    }

    /// Sets whether a collider is a [sensor](ColliderDef::sensor).
    pub fn set_sensor(&mut self, collider: ColliderId, is_sensor: bool) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.role.sensor = is_sensor)
    }

    /// Sets whether a collider [detects sensors](ColliderDef::detect_sensors) while it is one.
    pub fn set_detect_sensors(&mut self, collider: ColliderId, detects: bool) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.sensing.sensors = detects)
    }

    /// Sets whether a collider [detects fixed ones](ColliderDef::detect_fixed) while it is a fixed sensor.
    pub fn set_detect_fixed(&mut self, collider: ColliderId, detects: bool) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.sensing.fixed = detects)
    }

    /// Sets whether a collider [reports its contacts](ColliderDef::report_contacts).
    pub fn set_report_contacts(&mut self, collider: ColliderId, reports: bool) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.role.reports = reports)
    }

    /// Sets whether a collider's contacts are [editable](ColliderDef::editable_contacts).
    pub fn set_editable_contacts(&mut self, collider: ColliderId, editable: bool) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.role.editable = editable)
    }

    /// Sets a collider's density, in kg/m³, in place of any mass that it was given.
    pub fn set_density(&mut self, collider: ColliderId, density: Real) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| {
            properties.density = density;
            properties.given_mass = None;
        })
    }

    /// Gives a collider this [mass](ColliderDef::mass), in kg.
    pub fn set_collider_mass(&mut self, collider: ColliderId, mass: Real) -> Result<(), Error> {
        self.edit_collider(collider, |_, properties| properties.given_mass = Some(mass))
    }

    /// Changes a collider's surface, and wakes what it touches.
    pub fn set_material(&mut self, collider: ColliderId, material: Material) -> Result<(), Error> {
        let slot = collider.find(&self.model.colliders)?;
        let material = material.checked().map_err(|error| error.of(collider))?;
        self.resurface(slot, ColliderProperties { material, ..(*self.model.colliders[slot].properties).clone() });
        Ok(())
    }

    /// Gives each piece of a collider's shape [a surface of its own](ColliderDef::piece_materials). With no indices, they all
    /// have the collider's again.
    pub fn set_piece_materials(
        &mut self,
        collider: ColliderId,
        materials: impl Into<Vec<Material>>,
        indices: impl Into<Vec<u8>>,
    ) -> Result<(), Error> {
        let slot = collider.find(&self.model.colliders)?;
        let palette = Palette { materials: materials.into(), indices: indices.into() }
            .checked()
            .map_err(|error| error.of(collider))?;
        let Collider { shape, properties, .. } = &self.model.colliders[slot];
        let palette = (!palette.indices.is_empty()).then(|| Arc::new(palette));
        let properties = ColliderProperties { palette, ..(**properties).clone() }
            .fitted_to(shape)
            .map_err(|error| error.of(collider))?;
        self.resurface(slot, properties);
        Ok(())
    }

    fn resurface(&mut self, slot: u32, properties: ColliderProperties) {
        self.model.colliders[slot].properties = properties.interned(&mut self.work.collider_properties);
        self.for_pairs_of(self.model.colliders[slot].body, |world, pair| {
            let pair = &mut world.cache.pairs[pair];
            if pair.colliders.contains(&slot) && pair.first_manifold != NONE {
                pair.slack = 0.0;
                let bodies = pair.bodies;
                world.wake_sleepers(bodies);
            }
        });
    }

    fn edit_collider(
        &mut self,
        id: ColliderId,
        edit: impl FnOnce(&mut Collider, &mut ColliderProperties),
    ) -> Result<(), Error> {
        let slot = id.find(&self.model.colliders)?;
        let mut edited = self.model.colliders[slot].clone();
        let mut properties = (*edited.properties).clone();
        edit(&mut edited, &mut properties);
        let properties = properties.fitted_to(&edited.shape).map_err(|error| error.of(id))?;
        properties.clone().checked().map_err(|error| error.of(id))?;
        edited.properties = properties.interned(&mut self.work.collider_properties);
        let old = &self.model.colliders[slot];
        if edited.properties == old.properties && is_same_shape(&edited.shape, &old.shape) {
            return Ok(());
        }
        self.check_mass(slot, &edited)?;
        let touches = self.lift_touches(edited.body, Some(slot));
        self.detach_collider(slot);
        self.model.colliders[slot] = edited;
        self.update_mass(self.model.colliders[slot].body);
        self.attach_collider(slot);
        self.resume_touches(touches);
        Ok(())
    }

    fn attach_collider(&mut self, slot: u32) {
        let owner = self.model.colliders[slot].body;
        let collider = &mut self.model.colliders[slot];
        collider.local = self.model.bodies[owner].properties.frame * collider.properties.pose;
        if self.state.bodies[owner as usize].is_simulated() {
            self.insert_box(slot);
        }
    }

    fn detach_collider(&mut self, slot: u32) {
        let body = self.model.colliders[slot].body;
        self.for_pairs_of(body, |world, pair| {
            if world.cache.pairs[pair].colliders.contains(&slot) {
                world.remove_pair(pair);
            }
        });
        if self.state.bodies[body as usize].is_simulated() {
            self.cache.broad.remove(slot);
        }
    }

    /// Puts a collider in the broad phase.
    pub(crate) fn insert_box(&mut self, slot: u32) {
        let collider = &self.model.colliders[slot];
        let body = self.rigid(collider.body);
        let bounds = first_box(body, collider);
        self.cache.broad.insert(slot, bounds, self.model.is_scenery(collider), collider.properties.layer_mask());
    }
}
