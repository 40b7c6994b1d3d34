//! Adds, edits and removes the engine's colliders.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use taut::{ColliderDef, ColliderId, Error, Filter, Material};

use super::changes::Changes;
use crate::hierarchy::{Hierarchy, compose};
use crate::prelude::*;
use crate::world::Owners;

/// In kg/m³, as in the engine.
const DEFAULT_DENSITY: f32 = 1000.0;

pub(crate) struct ColliderRecord {
    pub id: ColliderId,
    body: Entity,
    /// What its shape was made from: when the component last changed, and the scale. Scaling a mesh is slow.
    source: (Tick, Vec3),
}

#[derive(QueryData)]
pub(crate) struct ColliderData {
    collider: Ref<'static, Collider>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

/// What a collider takes from its body's entity if it has none of its own.
#[derive(QueryData)]
pub(crate) struct InheritedData {
    material: Option<&'static SurfaceMaterial>,
    friction: Option<&'static Friction>,
    restitution: Option<&'static Restitution>,
    density: Option<&'static ColliderDensity>,
    layers: Option<&'static CollisionLayers>,
    reports: Has<CollisionEventsEnabled>,
}

pub(crate) fn colliders(
    mut physics: ResMut<PhysicsWorld>,
    mut changes: ResMut<Changes>,
    hierarchy: Hierarchy,
    transforms: Query<&Transform, Allow<Disabled>>,
    components: Query<ColliderData>,
    inherited: Query<InheritedData>,
) {
    let Changes { entities, masses, .. } = &mut *changes;
    for &entity in entities.iter() {
        let body = hierarchy.owner(entity);
        let data = components.get(entity).ok();
        if let Some(record) = physics.colliders.get(&entity)
            && (data.is_none() || record.body != body || physics.collider(record.id).is_err())
        {
            masses.insert(record.body);
            remove(&mut physics, entity);
        }
        let (Some(data), Some(record)) = (data, physics.bodies.get(&body)) else { continue };
        let place = place_in_body(&hierarchy, &transforms, entity, body, record.scale);
        let result = set_shape(&mut physics, Owners { collider: entity, body }, &data.collider, place);
        physics.accept(entity, result);
        if let (Ok(own), Ok(of_body)) = (inherited.get(entity), inherited.get(body)) {
            configure(&mut physics, entity, &data, &own, &of_body);
        }
        masses.insert(body);
    }
}

/// It does not pass through the body's pose, whose rounding would make it change as the body moves.
fn place_in_body(
    hierarchy: &Hierarchy,
    transforms: &Query<&Transform, Allow<Disabled>>,
    entity: Entity,
    body: Entity,
    body_scale: Vec3,
) -> Transform {
    let Some(parent) = hierarchy.ancestors(entity).next().filter(|_| entity != body) else {
        return Transform::from_scale(body_scale);
    };
    let local = transforms.get(entity).copied().unwrap_or_default();
    compose(place_in_body(hierarchy, transforms, parent, body, body_scale), local)
}

fn remove(physics: &mut PhysicsWorld, entity: Entity) {
    if let Some(record) = physics.colliders.remove(&entity) {
        physics.removed_colliders.push(record.id);
        // It may have gone with its body.
        physics.remove_collider(record.id).ok();
    }
}

fn set_shape(
    physics: &mut PhysicsWorld,
    owners: Owners,
    collider: &Ref<Collider>,
    place: Transform,
) -> Result<(), Error> {
    let source = (collider.last_changed(), place.scale);
    let rotation = collider.shape_rotation(place.rotation);
    if let Some(record) = physics.colliders.get_mut(&owners.collider) {
        if record.source != source {
            physics.world.set_shape(record.id, collider.scaled_shape(place.scale)?)?;
            record.source = source;
        }
        return physics.world.set_collider_pose(record.id, place.translation, rotation);
    }
    let Some(body) = physics.body_id(owners.body) else { return Ok(()) };
    let def = ColliderDef::new(collider.scaled_shape(place.scale)?).at(place.translation).rotation(rotation);
    let id = physics.add_collider(body, def)?;
    physics.colliders.insert(owners.collider, ColliderRecord { id, body: owners.body, source });
    physics.collider_owners.insert(id, owners);
    Ok(())
}

fn configure(
    physics: &mut PhysicsWorld,
    entity: Entity,
    data: &ColliderDataItem,
    own: &InheritedDataItem,
    of_body: &InheritedDataItem,
) {
    let Some(id) = physics.collider_id(entity) else { return };
    let material = own.material.or(of_body.material).map_or_else(Material::default, |material| material.0);
    let mut material = along_shape_axes(material, data.collider.shape_rotation(Quat::IDENTITY));
    if let Some(friction) = own.friction.or(of_body.friction) {
        material = material.with_friction(friction.0);
    }
    if let Some(restitution) = own.restitution.or(of_body.restitution) {
        material = material.with_restitution(restitution.0);
    }
    let has_material = physics.collider(id).is_ok_and(|collider| collider.material() == material);
    let layers = own.layers.or(of_body.layers);
    let results = [
        // Setting it would wake what it touches.
        if has_material { Ok(()) } else { physics.set_material(id, material) },
        physics.set_density(id, own.density.or(of_body.density).map_or(DEFAULT_DENSITY, |density| density.0)),
        physics.set_filter(id, layers.map_or(Filter::ALL, |layers| Filter::new(layers.memberships, layers.filters))),
        physics.set_sensor(id, data.is_sensor),
        physics.set_report_contacts(id, own.reports || of_body.reports),
        physics.set_collider_enabled(id, !data.is_disabled),
    ];
    physics.accept_all(entity, results);
}

fn along_shape_axes(material: Material, shape_rotation: Quat) -> Material {
    let turned = |direction: taut::Vec3| shape_rotation.inverse() * Vec3::from(direction);
    let material = material.with_surface_velocity(turned(material.surface_velocity()));
    let material = material.with_surface_spin(turned(material.surface_spin()));
    match material.friction_along() {
        Some((direction, friction)) => material.with_friction_along(turned(direction), friction),
        None => material,
    }
}
