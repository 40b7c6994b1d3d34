//! Where an entity is, and which body it belongs to.
//!
//! `GlobalTransform` is a frame old in the fixed schedules, so poses are worked out from the `Transform`s.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;

use crate::{ExternalBody, RigidBody};

pub(crate) type IsBody = Or<(With<RigidBody>, With<ExternalBody>)>;

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    bodies: Query<'w, 's, (), (IsBody, Allow<Disabled>)>,
}

impl Hierarchy<'_, '_> {
    /// The nearest first.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.parents.iter_ancestors(entity)
    }

    /// The nearest ancestor that is a body.
    pub fn body_above(&self, entity: Entity) -> Option<Entity> {
        self.ancestors(entity).find(|&ancestor| self.bodies.contains(ancestor))
    }

    /// The entity whose body a collider is on. One with no body above it is a static body of its own.
    pub fn owner(&self, collider: Entity) -> Entity {
        if self.bodies.contains(collider) { collider } else { self.body_above(collider).unwrap_or(collider) }
    }

    /// An entity's transform in the world, given those of each entity in its parent.
    pub fn global(&self, entity: Entity, local: &impl Fn(Entity) -> Transform) -> Transform {
        match self.ancestors(entity).next() {
            Some(parent) => compose(self.global(parent, local), local(entity)),
            None => local(entity),
        }
    }
}

/// Keeps each factor of scale exact where it can, so that a shape is not built again for a rounding error.
pub(crate) fn compose(parent: Transform, child: Transform) -> Transform {
    let is_uniform = parent.scale.min_element() == parent.scale.max_element();
    if is_uniform || child.rotation == Quat::IDENTITY {
        return parent * child;
    }
    // The parent's scale lies along other axes of the child. Any shear is dropped.
    let stretch = Transform::from_scale(parent.scale).to_matrix();
    parent.with_scale(Vec3::ONE) * Transform::from_matrix(stretch * child.to_matrix())
}
