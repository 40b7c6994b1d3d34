//! Adds, edits and removes the engine's bodies.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use taut::{BodyDef, BodyId, BodyKind, Error};

use super::changes::Changes;
use crate::hierarchy::Hierarchy;
use crate::prelude::*;
use crate::world::Owners;

/// A pose that comes through a parent's is rounded, by about this share of its size.
const ROUNDING: f32 = 1e-6;

/// A body, and what its components held when they last agreed with it. A component that differs is the user's edit.
pub(crate) struct BodyRecord {
    pub id: BodyId,
    pub is_external: bool,
    /// Whether an ancestor is a body, and so moves without moving this one.
    pub is_nested: bool,
    pub transform: Transform,
    /// In the world, as are the next two.
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub is_asleep: bool,
    /// The force and the torque.
    pub constant_load: [Vec3; 2],
    has_own_mass: bool,
}

#[derive(QueryData)]
pub(crate) struct BodyData {
    transform: &'static Transform,
    kind: Option<&'static RigidBody>,
    external: Option<&'static ExternalBody>,
    has_collider: Has<Collider>,
    linear_damping: Option<&'static LinearDamping>,
    angular_damping: Option<&'static AngularDamping>,
    gravity_scale: Option<&'static GravityScale>,
    locks: Option<&'static LockedAxes>,
    stays_awake: Has<SleepingDisabled>,
    is_disabled: Has<RigidBodyDisabled>,
}

pub(crate) fn bodies(
    mut physics: ResMut<PhysicsWorld>,
    mut changes: ResMut<Changes>,
    hierarchy: Hierarchy,
    transforms: Query<&Transform, Allow<Disabled>>,
    components: Query<BodyData>,
) {
    let Changes { entities, masses, joints, .. } = &mut *changes;
    for &entity in entities.iter() {
        let is_nested = hierarchy.body_above(entity).is_some();
        let data = components.get(entity).ok();
        let data =
            data.filter(|data| data.kind.is_some() || data.external.is_some() || data.has_collider && !is_nested);
        let external = data.as_ref().and_then(|data| data.external).map(|external| external.0);
        let is_stale = |record: &BodyRecord| data.is_none() || record.is_external.then_some(record.id) != external;
        if physics.bodies.get(&entity).is_some_and(is_stale) {
            joints.extend(remove(&mut physics, entity));
        }
        let Some(data) = data else { continue };
        let global = hierarchy.global(entity, &|entity| transforms.get(entity).copied().unwrap_or_default());
        if !physics.bodies.contains_key(&entity) {
            let result = add(&mut physics, entity, &data, global);
            physics.accept(entity, result);
        }
        let Some(record) = physics.bodies.get_mut(&entity) else { continue };
        record.is_nested = is_nested;
        record.scale = global.scale;
        record.transform.scale = data.transform.scale;
        if external.is_none() {
            let result = teleport(&mut physics, entity, *data.transform, global);
            physics.accept(entity, result);
            configure(&mut physics, entity, &data);
            masses.insert(entity);
        }
    }
}

fn kind_of(data: &BodyDataItem) -> BodyKind {
    data.kind.map_or(BodyKind::Fixed, |kind| kind.kind())
}

fn add(physics: &mut PhysicsWorld, entity: Entity, data: &BodyDataItem, global: Transform) -> Result<(), Error> {
    let id = match data.external {
        Some(&ExternalBody(id)) => adopt(physics, entity, id)?,
        None => physics.add_body(BodyDef::new(kind_of(data)).at(global.translation).rotation(global.rotation))?,
    };
    let record = BodyRecord {
        id,
        is_external: data.external.is_some(),
        is_nested: false,
        transform: *data.transform,
        position: global.translation,
        rotation: global.rotation,
        scale: global.scale,
        linear_velocity: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        is_asleep: false,
        constant_load: [Vec3::ZERO; 2],
        has_own_mass: false,
    };
    physics.bodies.insert(entity, record);
    physics.body_entities.insert(id, entity);
    Ok(())
}

fn adopt(physics: &mut PhysicsWorld, entity: Entity, id: BodyId) -> Result<BodyId, Error> {
    if id == BodyId::WORLD || physics.body_entities.contains_key(&id) {
        return Err(Error::invalid("ExternalBody", id, "give a body that you added, and that no other entity has"));
    }
    let owners = Owners { collider: entity, body: entity };
    physics.collider_owners.extend(physics.world.body(id)?.colliders().map(|collider| (collider.id(), owners)));
    Ok(id)
}

/// Returns the entities of its joints, which go with it.
fn remove(physics: &mut PhysicsWorld, entity: Entity) -> Vec<Entity> {
    let Some(BodyRecord { id, .. }) = physics.bodies.remove(&entity) else { return Vec::new() };
    physics.body_entities.remove(&id);
    // The user may have removed it from the world already.
    let Ok(body) = physics.world.body(id) else { return Vec::new() };
    physics.removed_colliders.extend(body.colliders().map(|collider| collider.id()));
    let joints = body.joints().filter_map(|joint| physics.joint_entities.get(&joint.id()).copied()).collect();
    let result = physics.remove_body(id);
    physics.accept(entity, result);
    joints
}

fn teleport(physics: &mut PhysicsWorld, entity: Entity, local: Transform, global: Transform) -> Result<(), Error> {
    let Some(record) = physics.bodies.get_mut(&entity) else { return Ok(()) };
    let slack = if local == global { 0.0 } else { ROUNDING };
    let is_in_place = global.translation.abs_diff_eq(record.position, slack * (1.0 + record.position.length()))
        && global.rotation.abs_diff_eq(record.rotation, slack);
    if !is_in_place {
        physics.world.set_pose(record.id, global.translation, global.rotation)?;
        record.position = global.translation;
        record.rotation = global.rotation;
    }
    record.transform = local;
    Ok(())
}

fn configure(physics: &mut PhysicsWorld, entity: Entity, data: &BodyDataItem) {
    let Some(record) = physics.bodies.get_mut(&entity) else { return };
    let id = record.id;
    let kind = kind_of(data);
    if kind == BodyKind::Fixed {
        // It stops, and takes its components' velocities again when it is freed.
        record.linear_velocity = Vec3::ZERO;
        record.angular_velocity = Vec3::ZERO;
    }
    let gravity_scale = data.gravity_scale.map_or(1.0, |scale| scale.0);
    let has_gravity_scale = physics.body(id).is_ok_and(|body| body.gravity_scale() == gravity_scale);
    let linear_damping = data.linear_damping.map_or(0.0, |damping| damping.0);
    let angular_damping = data.angular_damping.map_or(0.0, |damping| damping.0);
    let mut locks = data.locks.copied().unwrap_or_default().by_axis();
    let result = physics.set_body_kind(id, kind);
    if physics.accept(entity, result).is_none() {
        return;
    }
    let results = [
        physics.set_damping(id, linear_damping, angular_damping),
        // Setting it would wake the body.
        if has_gravity_scale { Ok(()) } else { physics.set_gravity_scale(id, gravity_scale) },
        locks.try_for_each(|(axis, is_locked)| physics.set_locked(id, axis, is_locked)),
        physics.set_can_sleep(id, !data.stays_awake),
        physics.set_body_enabled(id, !data.is_disabled),
    ];
    physics.accept_all(entity, results);
}

/// After the colliders, since their shapes spread the mass.
pub(crate) fn masses(
    mut physics: ResMut<PhysicsWorld>,
    mut changes: ResMut<Changes>,
    components: Query<(Option<&Mass>, Option<&CenterOfMass>)>,
) {
    for entity in changes.masses.drain(..) {
        let Some(record) = physics.bodies.get_mut(&entity).filter(|record| !record.is_external) else { continue };
        let Ok((mass, centre)) = components.get(entity) else { continue };
        let id = record.id;
        let has_own_mass = mass.is_some() || centre.is_some();
        if std::mem::replace(&mut record.has_own_mass, has_own_mass) || has_own_mass {
            let result = set_mass(&mut physics, id, mass, centre);
            physics.accept(entity, result);
        }
    }
}

fn set_mass(
    world: &mut taut::World,
    id: BodyId,
    mass: Option<&Mass>,
    centre: Option<&CenterOfMass>,
) -> Result<(), Error> {
    if let Some(Mass(mass)) = mass.filter(|mass| !(mass.0 > 0.0 && mass.0.is_finite())) {
        return Err(Error::invalid("Mass", format_args!("{mass} kg"), "give a finite mass above zero"));
    }
    world.set_mass(id, None)?;
    if mass.is_none() && centre.is_none() {
        return Ok(());
    }
    let summed = world.body(id)?.mass();
    let total = mass.map_or(summed.total(), |mass| mass.0);
    let [x, y, z] = summed.inertia().map(|row| row.map(|entry| entry * (total / summed.total())));
    let centre = centre.map_or(summed.center(), |centre| centre.0.into());
    world.set_mass(id, taut::Mass::new(total, [x[0], y[1], z[2]]).with_products(x[1], x[2], y[2]).with_center(centre))
}
