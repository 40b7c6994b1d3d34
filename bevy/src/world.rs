//! The engine's world as a resource, and which entity stands for what in it.

use std::collections::HashMap;

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use taut::{BodyId, ColliderId, Error, JointId};

use crate::PhysicsError;
use crate::sync::{BodyRecord, ColliderRecord, JointRecord};

/// The [`taut::World`] that the plugin steps, for whatever has no component: characters, vehicles, contacts, the solver's
/// settings and debug lines. Its methods take Bevy's vectors.
///
/// An entity has ids from the first [`Prepare`](crate::PhysicsSystems::Prepare) after it is spawned.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct PhysicsWorld {
    #[deref]
    pub(crate) world: taut::World,
    pub(crate) bodies: EntityHashMap<BodyRecord>,
    pub(crate) colliders: EntityHashMap<ColliderRecord>,
    pub(crate) joints: EntityHashMap<JointRecord>,
    pub(crate) body_entities: HashMap<BodyId, Entity>,
    pub(crate) collider_owners: HashMap<ColliderId, Owners>,
    pub(crate) joint_entities: HashMap<JointId, Entity>,
    /// Removed colliders keep their owners until the next step has reported the ends of their contacts.
    pub(crate) removed_colliders: Vec<ColliderId>,
    pub(crate) has_new_events: bool,
    pub(crate) errors: Vec<PhysicsError>,
}

/// The entities of a collider and of its body.
#[derive(Clone, Copy)]
pub(crate) struct Owners {
    pub collider: Entity,
    pub body: Entity,
}

impl PhysicsWorld {
    /// An entity's body.
    pub fn body_id(&self, entity: Entity) -> Option<BodyId> {
        self.bodies.get(&entity).map(|record| record.id)
    }

    /// An entity's [`Collider`](crate::Collider).
    pub fn collider_id(&self, entity: Entity) -> Option<ColliderId> {
        self.colliders.get(&entity).map(|record| record.id)
    }

    /// An entity's [`Joint`](crate::Joint).
    pub fn joint_id(&self, entity: Entity) -> Option<JointId> {
        self.joints.get(&entity).map(|record| record.id)
    }

    /// The entity that stands for a body.
    pub fn body_entity(&self, body: BodyId) -> Option<Entity> {
        self.body_entities.get(&body).copied()
    }

    /// The entity that stands for a collider.
    pub fn collider_entity(&self, collider: ColliderId) -> Option<Entity> {
        self.collider_owners.get(&collider).map(|owners| owners.collider)
    }

    /// Passes a value on, or keeps the error to be sent.
    pub(crate) fn accept<T>(&mut self, entity: impl Into<Option<Entity>>, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.errors.push(PhysicsError { entity: entity.into(), error })).ok()
    }

    /// For several edits, of which one that is refused does not stop the rest.
    pub(crate) fn accept_all(&mut self, entity: Entity, results: impl IntoIterator<Item = Result<(), Error>>) {
        for result in results {
            self.accept(entity, result);
        }
    }
}
