//! Velocities and sleep, which both the user and the engine change.

use bevy_ecs::prelude::*;
use taut::Error;

use super::BodyRecord;
use crate::prelude::*;

/// After the colliders and joints, since those wake a body.
pub(crate) fn motion(
    mut physics: ResMut<PhysicsWorld>,
    bodies: Query<(Entity, &RigidBody, &LinearVelocity, &AngularVelocity, Has<Sleeping>), Without<ExternalBody>>,
) {
    let physics = &mut *physics;
    for (entity, _, linear, angular, is_asleep) in bodies.iter().filter(|(_, kind, ..)| **kind != RigidBody::Static) {
        let Some(record) = physics.bodies.get_mut(&entity) else { continue };
        let result = apply_edits(&mut physics.world, record, *linear, *angular, is_asleep);
        physics.accept(entity, result);
    }
}

/// A component that the user left alone is not passed on, so an edit through the world stands.
fn apply_edits(
    world: &mut taut::World,
    record: &mut BodyRecord,
    LinearVelocity(linear): LinearVelocity,
    AngularVelocity(angular): AngularVelocity,
    is_asleep: bool,
) -> Result<(), Error> {
    if std::mem::replace(&mut record.linear_velocity, linear) != linear {
        world.set_linear_velocity(record.id, linear)?;
    }
    if std::mem::replace(&mut record.angular_velocity, angular) != angular {
        world.set_angular_velocity(record.id, angular)?;
    }
    match (std::mem::replace(&mut record.is_asleep, is_asleep), is_asleep) {
        (false, true) => world.put_to_sleep(record.id).map(drop),
        (true, false) => world.wake(record.id),
        _ => Ok(()),
    }
}

pub(crate) fn write_motion(
    mut commands: Commands,
    mut physics: ResMut<PhysicsWorld>,
    mut bodies: Query<(Entity, &RigidBody, &mut LinearVelocity, &mut AngularVelocity, Has<Sleeping>)>,
) {
    let PhysicsWorld { world, bodies: records, .. } = &mut *physics;
    for (entity, kind, mut linear, mut angular, was_asleep) in &mut bodies {
        if *kind == RigidBody::Static && !was_asleep {
            continue;
        }
        let Some(record) = records.get_mut(&entity) else { continue };
        let Ok(body) = world.body(record.id) else { continue };
        record.linear_velocity = body.linear_velocity().into();
        record.angular_velocity = body.angular_velocity().into();
        record.is_asleep = body.is_asleep();
        linear.set_if_neq(LinearVelocity(record.linear_velocity));
        angular.set_if_neq(AngularVelocity(record.angular_velocity));
        match (was_asleep, record.is_asleep) {
            (false, true) => _ = commands.entity(entity).try_insert(Sleeping),
            (true, false) => _ = commands.entity(entity).try_remove::<Sleeping>(),
            _ => {}
        }
    }
}
