//! Forces and impulses.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;

use crate::{PhysicsPaused, PhysicsWorld, RigidBody};

/// What pushes a dynamic body in the next step, along the world's axes. Every [`RigidBody`] has one.
///
/// A force lasts for one step, so apply it in `FixedUpdate`. An impulse may be applied at any time, even before spawning.
#[derive(Component, Clone, Debug, Default)]
pub struct Forces(Vec<Load>);

/// With no point, it acts at the centre of mass.
#[derive(Clone, Copy, Debug)]
enum Load {
    Force(Vec3, Option<Vec3>),
    Torque(Vec3),
    Impulse(Vec3, Option<Vec3>),
    AngularImpulse(Vec3),
}

impl Forces {
    /// Pushes at the centre of mass, in N.
    pub fn apply_force(&mut self, force: Vec3) {
        self.0.push(Load::Force(force, None));
    }

    /// Pushes, in N, at a point of the world.
    pub fn apply_force_at_point(&mut self, force: Vec3, point: Vec3) {
        self.0.push(Load::Force(force, Some(point)));
    }

    /// Turns, in N·m.
    pub fn apply_torque(&mut self, torque: Vec3) {
        self.0.push(Load::Torque(torque));
    }

    /// Strikes at the centre of mass, in N·s.
    pub fn apply_linear_impulse(&mut self, impulse: Vec3) {
        self.0.push(Load::Impulse(impulse, None));
    }

    /// Strikes, in N·s, at a point of the world.
    pub fn apply_linear_impulse_at_point(&mut self, impulse: Vec3, point: Vec3) {
        self.0.push(Load::Impulse(impulse, Some(point)));
    }

    /// Changes the angular momentum, in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) {
        self.0.push(Load::AngularImpulse(impulse));
    }
}

/// Pushes a dynamic body at every step, in N along the world's axes. As under gravity, a body that rests falls asleep.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct ConstantForce(pub Vec3);

/// Turns a dynamic body at every step, in N·m along the world's axes.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct ConstantTorque(pub Vec3);

pub(crate) fn apply(
    mut physics: ResMut<PhysicsWorld>,
    paused: Res<PhysicsPaused>,
    mut pushed: Query<(Entity, &mut Forces), Changed<Forces>>,
    loaded: Query<(Entity, &RigidBody, Option<&ConstantForce>, Option<&ConstantTorque>)>,
) {
    for (entity, mut forces) in &mut pushed {
        let loads = forces.0.drain(..);
        let Some(id) = physics.body_id(entity) else { continue };
        for load in loads {
            let result = match load {
                // They would add up until the pause ended.
                Load::Force(..) | Load::Torque(_) if paused.0 => Ok(()),
                Load::Force(force, None) => physics.apply_force(id, force),
                Load::Force(force, Some(point)) => physics.apply_force_at(id, force, point),
                Load::Torque(torque) => physics.apply_torque(id, torque),
                Load::Impulse(impulse, None) => physics.apply_impulse(id, impulse),
                Load::Impulse(impulse, Some(point)) => physics.apply_impulse_at(id, impulse, point),
                Load::AngularImpulse(impulse) => physics.apply_angular_impulse(id, impulse),
            };
            physics.accept(entity, result);
        }
    }
    if paused.0 {
        return;
    }
    for (entity, _, force, torque) in loaded.iter().filter(|(_, kind, ..)| **kind == RigidBody::Dynamic) {
        let load = [force.map_or(Vec3::ZERO, |force| force.0), torque.map_or(Vec3::ZERO, |torque| torque.0)];
        apply_constant(&mut physics, entity, load);
    }
}

fn apply_constant(physics: &mut PhysicsWorld, entity: Entity, load: [Vec3; 2]) {
    let Some(record) = physics.bodies.get_mut(&entity) else { return };
    let id = record.id;
    let bits = |load: [Vec3; 2]| load.map(|part| part.to_array().map(f32::to_bits));
    let has_changed = bits(std::mem::replace(&mut record.constant_load, load)) != bits(load);
    if has_changed {
        let result = physics.wake(id).and_then(|()| physics.apply_steady_load(id, load[0], load[1]));
        physics.accept(entity, result);
    } else if load != [Vec3::ZERO; 2] {
        // Any error was sent when the load changed.
        physics.apply_steady_load(id, load[0], load[1]).ok();
    }
}
