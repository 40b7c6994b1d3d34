//! Adds, edits and removes the engine's joints.

use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use taut::{BodyId, Drive, Error, JointId, Pose};

use super::changes::Changes;
use crate::joint::JointKind;
use crate::prelude::*;

pub(crate) struct JointRecord {
    pub id: JointId,
    /// The component as it was last read.
    joint: Joint,
}

/// `waiting` has the joints that lack a body, and are made once it is there.
pub(crate) fn joints(
    mut physics: ResMut<PhysicsWorld>,
    mut changes: ResMut<Changes>,
    mut waiting: Local<EntityIndexSet>,
    edited: Query<Entity, (With<Joint>, Or<(Changed<Joint>, Changed<JointDisabled>)>)>,
    components: Query<(Ref<Joint>, Has<JointDisabled>)>,
) {
    changes.joints.extend(&edited);
    changes.joints.extend(waiting.drain(..));
    for entity in changes.joints.drain(..) {
        let Ok((joint, is_disabled)) = components.get(entity) else {
            remove(&mut physics, entity);
            continue;
        };
        let ends = |joint: &Joint| (joint.kind, joint.body1, joint.body2);
        let is_stale = |record: &JointRecord| ends(&record.joint) != ends(&joint) || physics.joint(record.id).is_err();
        if physics.joints.get(&entity).is_some_and(is_stale) {
            remove(&mut physics, entity);
        }
        let bodies = match [joint.body1, joint.body2].map(|end| physics.body_id(end).ok_or(end)) {
            [Ok(first), Ok(second)] => [first, second],
            [Err(missing), _] | [_, Err(missing)] => {
                // A body may be despawned before its joints, and that is no mistake.
                if joint.is_added() {
                    let error = Error::invalid("a joint's body", missing, "give an entity that has a RigidBody");
                    physics.accept::<()>(entity, Err(error));
                }
                waiting.insert(entity);
                continue;
            }
        };
        let result = apply(&mut physics, entity, &joint, bodies, !is_disabled);
        physics.accept(entity, result);
    }
}

fn remove(physics: &mut PhysicsWorld, entity: Entity) {
    if let Some(record) = physics.joints.remove(&entity) {
        physics.joint_entities.remove(&record.id);
        // It may have gone with a body.
        physics.remove_joint(record.id).ok();
    }
}

fn apply(
    physics: &mut PhysicsWorld,
    entity: Entity,
    joint: &Joint,
    bodies: [BodyId; 2],
    enabled: bool,
) -> Result<(), Error> {
    let (lower, upper) = joint.drive.limits();
    if joint.kind == JointKind::Distance && upper <= 0.0 {
        return Err(Error::invalid("a joint's greatest length", format_args!("{upper} m"), "give one above zero"));
    }
    let frames = joint.frames.map(|frame| Pose::new(frame.translation, frame.rotation));
    let Some(record) = physics.joints.get_mut(&entity) else {
        let mut def = joint.kind.def(bodies).frames(frames[0], frames[1]);
        if joint.drive != Drive::FREE {
            def = def.drive(joint.kind.driven_axis(), joint.drive);
        }
        def = def.collide(joint.collide).breaks_at(joint.break_force, joint.break_torque).enabled(enabled);
        let id = physics.add_joint(joint.softness.into_iter().fold(def, taut::JointDef::softness))?;
        physics.joints.insert(entity, JointRecord { id, joint: joint.clone() });
        physics.joint_entities.insert(id, entity);
        return Ok(());
    };
    let id = record.id;
    let world = &mut physics.world;
    world.set_joint_enabled(id, enabled)?;
    if joint.frames != record.joint.frames {
        for (body, frame) in bodies.into_iter().zip(joint.frames) {
            world.set_joint_frame(id, body, frame.translation, frame.rotation)?;
        }
    }
    if joint.drive != record.joint.drive {
        // The component's limits count even if it has none.
        world.set_drive(id, joint.kind.driven_axis(), joint.drive.with_limits(lower, upper))?;
    }
    world.set_joint_collide(id, joint.collide)?;
    world.set_breaking_limits(id, joint.break_force, joint.break_torque)?;
    world.set_joint_softness(id, joint.softness)?;
    record.joint.clone_from(joint);
    Ok(())
}
