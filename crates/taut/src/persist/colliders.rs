//! Colliders to the durable form and back.

use std::sync::Arc;

use taut_core::arena::NONE;
use taut_core::collision::bvh::Aabb;
use taut_core::model::{Collider, ColliderProperties, Model, Palette, Role, Sensing};
use taut_snapshot as form;

use super::convert::check_unit;
use super::{Durable, inconsistent, of_stored};
use crate::{ColliderDef, Error, Shape, World};

/// `shape` is its shape's place in the table.
pub(super) fn store(world: &World, slot: u32, shape: u32) -> form::Collider {
    let collider = &world.model.colliders[slot];
    let ColliderProperties { filter, role, sensing, enabled, material, palette, pose, density, given_mass } =
        &*collider.properties;
    form::Collider {
        shape,
        pose: pose.store(),
        density: density.store(),
        material: material.store(),
        filter: filter.store(),
        sensor: role.sensor,
        reports_contacts: role.reports,
        editable_contacts: role.editable,
        disabled: !enabled,
        detects_sensors: sensing.sensors,
        detects_fixed: sensing.fixed,
        given_mass: given_mass.store(),
        palette: palette
            .as_ref()
            .map(|palette| form::Palette { materials: palette.materials.store(), indices: palette.indices.clone() }),
        user_data: collider.user_data,
        new: world.cache.broad.record(slot).is_some_and(|record| record.before == Some(Aabb::EMPTY)),
    }
}

/// Fills the next slot. The collider has yet to be attached.
pub(super) fn load(
    world: &mut World,
    slot: u32,
    stored: Option<&form::Collider>,
    shapes: &[Shape],
) -> Result<(), Error> {
    let interner = &mut world.work.collider_properties;
    let Some(stored) = stored else {
        world.model.colliders.insert(ColliderDef::plane().build(NONE, interner)?);
        return Ok(());
    };
    let properties = ColliderProperties {
        filter: Durable::load(&stored.filter),
        role: Role { sensor: stored.sensor, reports: stored.reports_contacts, editable: stored.editable_contacts },
        material: Durable::load(&stored.material),
        pose: Durable::load(&stored.pose),
        density: Durable::load(&stored.density),
        given_mass: Durable::load(&stored.given_mass),
        sensing: Sensing { sensors: stored.detects_sensors, fixed: stored.detects_fixed },
        enabled: !stored.disabled,
        palette: stored.palette.as_ref().map(|palette| {
            Arc::new(Palette { materials: Durable::load(&palette.materials), indices: palette.indices.clone() })
        }),
    };
    let shape = shapes.get(stored.shape as usize);
    let shape = shape.ok_or_else(|| inconsistent(format_args!("collider {slot} has no shape")))?;
    check_collider(&properties, shape).map_err(of_stored("collider", slot))?;
    world.model.colliders.insert(Collider::new(NONE, shape.clone(), properties.interned(interner), stored.user_data));
    Ok(())
}

fn check_collider(properties: &ColliderProperties, shape: &Shape) -> Result<(), Error> {
    properties.clone().fitted_to(shape)?.checked()?;
    properties.palette.as_deref().cloned().map(Palette::checked).transpose()?;
    check_unit("rotation", properties.pose.rotation.dot(properties.pose.rotation))?;
    let materials = properties.palette.iter().flat_map(|palette| &palette.materials).chain([&properties.material]);
    let mut grains = materials.filter_map(|material| material.grain);
    grains.try_for_each(|(direction, _)| check_unit("friction direction", direction.length_squared()))
}

/// Puts each collider in its body's list and in its body's inertial frame.
pub(super) fn attach(model: &mut Model, bodies: &[form::Body]) -> Result<(), Error> {
    for (owner, stored) in model.bodies.slots().collect::<Vec<_>>().into_iter().zip(bodies) {
        let body = &mut model.bodies[owner];
        for &slot in stored.colliders.iter().rev() {
            if !model.colliders.holds(slot) || model.colliders[slot].body != NONE {
                return Err(inconsistent(format_args!("body {owner} lists collider {slot}, which is not its own")));
            }
            let collider = &mut model.colliders[slot];
            collider.body = owner;
            collider.next = std::mem::replace(&mut body.first_collider, slot);
            collider.local = body.properties.frame * collider.properties.pose;
        }
    }
    Ok(())
}
