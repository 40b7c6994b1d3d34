//! Finds the entities whose body, collider or joint may have changed.

use bevy_app::App;
use bevy_ecs::entity::{EntityHashSet, EntityIndexSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::hierarchy::IsBody;
use crate::prelude::*;

/// The sets keep their order, so that the same program makes the same calls.
#[derive(Resource, Default)]
pub(crate) struct Changes {
    /// Those that have lost a component. `RemovedComponents` would miss some, since many frames may pass between steps.
    stripped: EntityIndexSet,
    /// Those whose body or collider is to be read.
    pub entities: Vec<Entity>,
    /// Bodies whose mass is to be worked out again.
    pub masses: EntityIndexSet,
    /// Those whose joint is to be read.
    pub joints: EntityIndexSet,
}

/// Names once the components whose change or removal matters to an entity and its descendants.
macro_rules! watched {
    ($(($($component:ty),*)),*) => {
        type Watched = ($(($($component,)*),)*);
        type IsEdited = Or<($(Or<($(Changed<$component>,)*)>,)*)>;
    };
}

watched!(
    (RigidBody, ExternalBody, LinearDamping, AngularDamping, GravityScale, Mass, CenterOfMass, LockedAxes),
    (SleepingDisabled, RigidBodyDisabled, ChildOf),
    (Collider, Friction, Restitution, SurfaceMaterial, ColliderDensity, CollisionLayers),
    (Sensor, CollisionEventsEnabled, ColliderDisabled)
);

type MayMatter = Or<(IsBody, With<Collider>, With<Children>)>;

pub(crate) fn watch_removals(app: &mut App) {
    app.init_resource::<Changes>();
    app.add_observer(|event: On<Remove, (Watched, Disabled)>, mut changes: ResMut<Changes>| {
        changes.stripped.insert(event.entity);
    });
    app.add_observer(|event: On<Remove, (Joint, JointDisabled, Disabled)>, mut changes: ResMut<Changes>| {
        changes.joints.insert(event.entity);
    });
    // Queries pass over a disabled entity, so it is removed from the engine like one that has no components.
    app.add_observer(|event: On<Add, Disabled>, mut changes: ResMut<Changes>| {
        changes.stripped.insert(event.entity);
        changes.joints.insert(event.entity);
    });
}

pub(crate) fn find_changes(
    mut changes: ResMut<Changes>,
    mut seen: Local<EntityHashSet>,
    physics: Res<PhysicsWorld>,
    edited: Query<Entity, (IsEdited, MayMatter)>,
    moved: Query<(Entity, &Transform), (Changed<Transform>, MayMatter)>,
    children: Query<&Children, Allow<Disabled>>,
    physical: Query<(), Or<(IsBody, With<Collider>)>>,
) {
    // The plugin's own writes are changes too.
    let is_edit = |(entity, transform): &(Entity, &Transform)| {
        physics.bodies.get(entity).is_none_or(|record| record.transform != **transform)
    };
    let Changes { stripped, entities, .. } = &mut *changes;
    entities.clear();
    entities.extend(stripped.drain(..).chain(&edited).chain(moved.iter().filter(is_edit).map(|(entity, _)| entity)));
    seen.clear();
    entities.retain(|&entity| seen.insert(entity));
    let mut next = 0;
    while let Some(&entity) = entities.get(next) {
        entities.extend(children.get(entity).into_iter().flatten().filter(|&&child| seen.insert(child)));
        next += 1;
    }
    let is_known = |entity| physics.bodies.contains_key(&entity) || physics.colliders.contains_key(&entity);
    entities.retain(|&entity| physical.contains(entity) || is_known(entity));
    // Bodies that are spawned together get their ids in that order, whatever their other components.
    entities.sort_unstable_by_key(|entity| (entity.index_u32(), entity.to_bits()));
}
