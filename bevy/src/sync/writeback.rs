//! Gives each entity its body's pose.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;

use crate::PhysicsWorld;
use crate::hierarchy::{Hierarchy, IsBody};

/// `due` has the bodies to write, each with its depth in the hierarchy.
pub(crate) fn write_transforms(
    mut physics: ResMut<PhysicsWorld>,
    mut due: Local<Vec<(usize, Entity)>>,
    hierarchy: Hierarchy,
    bodies: Query<Entity, IsBody>,
    mut transforms: Query<&mut Transform, Allow<Disabled>>,
) {
    let PhysicsWorld { world, bodies: records, .. } = &mut *physics;
    for entity in &bodies {
        let Some(record) = records.get_mut(&entity) else { continue };
        let (Ok(body), Ok(transform)) = (world.body(record.id), transforms.get(entity)) else { continue };
        let position = Vec3::from(body.position());
        let rotation = Quat::from(body.rotation());
        // A `Transform` that differs from the record was refused, or is that of an external body.
        if (position, rotation) != (record.position, record.rotation)
            || record.is_nested
            || *transform != record.transform
        {
            record.position = position;
            record.rotation = rotation;
            due.push((hierarchy.ancestors(entity).count(), entity));
        }
    }
    // A child's transform depends on its parent's new one.
    due.sort_unstable_by_key(|&(depth, _)| depth);
    for (_, entity) in due.drain(..) {
        let Some(record) = records.get_mut(&entity) else { continue };
        let mut translation = record.position;
        let mut rotation = record.rotation;
        if let Some(parent) = hierarchy.ancestors(entity).next() {
            let parent = hierarchy.global(parent, &|entity| transforms.get(entity).copied().unwrap_or_default());
            let unturn = parent.rotation.conjugate();
            translation = unturn * (translation - parent.translation) / parent.scale;
            rotation = unturn * rotation;
        }
        // Under a parent of no size, no transform reaches the body.
        if let Some(mut transform) = transforms.get_mut(entity).ok().filter(|_| translation.is_finite()) {
            record.transform.translation = translation;
            record.transform.rotation = rotation;
            transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
        }
    }
}
