//! What a step tells of itself, as messages and as events for observers.

use bevy_derive::Deref;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use taut::{ColliderId, Contact, Error};

use crate::world::Owners;
use crate::{CollisionEventsEnabled, Joint, PhysicsWorld};

/// Two colliders began to touch, or one entered a [`Sensor`](crate::Sensor).
///
/// As a message it comes once, with any sensor first. Observers get it for each of the two, with that one as `collider1`.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionStart {
    /// The first collider's entity.
    #[event_target]
    pub collider1: Entity,
    /// The second collider's entity.
    pub collider2: Entity,
    /// The entity of the first collider's body.
    pub body1: Entity,
    /// The entity of the second collider's body.
    pub body2: Entity,
    /// `None` for a sensor.
    pub impact: Option<Impact>,
}

/// Where and how hard two colliders met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// In m in the world.
    pub point: Vec3,
    /// The unit direction in which the first collider is pushed.
    pub normal: Vec3,
    /// The mean force on the first collider over the step, in N.
    pub force: Vec3,
}

/// Two colliders parted, or one was removed, so the entities may be gone. It is sent as [`CollisionStart`] is.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionEnd {
    /// The first collider's entity.
    #[event_target]
    pub collider1: Entity,
    /// The second collider's entity.
    pub collider2: Entity,
    /// The entity of the first collider's body.
    pub body1: Entity,
    /// The entity of the second collider's body.
    pub body2: Entity,
}

/// The colliders that have begun to touch this one since it was given this component, and still do.
#[derive(Component, Clone, Debug, Default, Deref)]
#[require(CollisionEventsEnabled)]
pub struct CollidingEntities(EntityHashSet);

/// A joint broke. Its entity stays, without the [`Joint`].
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroke {
    /// The joint's entity.
    pub entity: Entity,
    /// Where it was, in m in the world.
    pub point: Vec3,
}

/// A value that the engine refused, or a body that it cannot simulate as given. It is logged too.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsError {
    /// The entity at fault, unless that was a resource or the step.
    pub entity: Option<Entity>,
    /// The value and the cure.
    pub error: Error,
}

#[derive(SystemParam)]
pub(crate) struct Outbox<'w, 's> {
    commands: Commands<'w, 's>,
    starts: MessageWriter<'w, CollisionStart>,
    ends: MessageWriter<'w, CollisionEnd>,
    breaks: MessageWriter<'w, JointBroke>,
    colliding: Query<'w, 's, &'static mut CollidingEntities>,
}

impl Outbox<'_, '_> {
    fn start(&mut self, [first, second]: [Owners; 2], contact: Option<&Contact>) {
        let event = |own: Owners, other: Owners, sign: f32| CollisionStart {
            collider1: own.collider,
            collider2: other.collider,
            body1: own.body,
            body2: other.body,
            impact: contact.map(|contact| Impact {
                point: centre(contact),
                normal: sign * Vec3::from(contact.normal),
                force: sign * Vec3::from(contact.force()),
            }),
        };
        self.starts.write(event(first, second, 1.0));
        for event in [event(first, second, 1.0), event(second, first, -1.0)] {
            if let Ok(mut colliding) = self.colliding.get_mut(event.collider1) {
                colliding.0.insert(event.collider2);
            }
            self.commands.trigger(event);
        }
    }

    fn end(&mut self, [first, second]: [Owners; 2]) {
        let event = |own: Owners, other: Owners| CollisionEnd {
            collider1: own.collider,
            collider2: other.collider,
            body1: own.body,
            body2: other.body,
        };
        self.ends.write(event(first, second));
        for event in [event(first, second), event(second, first)] {
            if let Ok(mut colliding) = self.colliding.get_mut(event.collider1) {
                colliding.0.remove(&event.collider2);
            }
            self.commands.trigger(event);
        }
    }
}

fn centre(contact: &Contact) -> Vec3 {
    let points = contact.points();
    points.iter().map(|point| Vec3::from(point.position)).sum::<Vec3>() / points.len() as f32
}

pub(crate) fn send_events(mut physics: ResMut<PhysicsWorld>, mut outbox: Outbox) {
    let physics = &mut *physics;
    if !std::mem::take(&mut physics.has_new_events) {
        return;
    }
    let owners = |[a, b]: [ColliderId; 2]| Some([*physics.collider_owners.get(&a)?, *physics.collider_owners.get(&b)?]);
    for event in physics.world.events() {
        let mut complain =
            |body, error| physics.errors.push(PhysicsError { entity: physics.body_entities.get(body).copied(), error });
        match event {
            taut::Event::ContactBegan(contact) => {
                owners(contact.colliders).into_iter().for_each(|pair| outbox.start(pair, Some(contact)));
            }
            taut::Event::SensorEntered(pair) => owners(*pair).into_iter().for_each(|pair| outbox.start(pair, None)),
            taut::Event::ContactEnded(pair) | taut::Event::SensorExited(pair) => {
                owners(*pair).into_iter().for_each(|pair| outbox.end(pair));
            }
            taut::Event::Massless(body) => {
                let cure = "give it a Mass, or a closed collider; it weighs 1 kg meanwhile";
                complain(body, Error::invalid("the volume of its colliders", "zero", cure));
            }
            taut::Event::Diverged(body) => {
                let cure = "check its mass and forces, and give it a new Transform to bring it back";
                complain(body, Error::invalid("its motion", "not finite or over 1e9 m/s", cure));
            }
            _ => {}
        }
    }
    for broken in physics.world.broken_joints() {
        let Some(entity) = physics.joint_entities.remove(&broken.id) else { continue };
        physics.joints.remove(&entity);
        let event = JointBroke { entity, point: broken.position.into() };
        outbox.breaks.write(event);
        if let Ok(mut joint) = outbox.commands.get_entity(entity) {
            joint.try_remove::<Joint>();
        }
        outbox.commands.trigger(event);
    }
    for collider in physics.removed_colliders.drain(..) {
        physics.collider_owners.remove(&collider);
    }
}

pub(crate) fn send_errors(
    mut physics: ResMut<PhysicsWorld>,
    names: Query<&Name>,
    mut errors: MessageWriter<PhysicsError>,
) {
    for report in physics.errors.drain(..) {
        let error = &report.error;
        match report.entity.map(|entity| (entity, names.get(entity))) {
            Some((entity, Ok(name))) => log::error!("entity {entity} ({name}): {error}"),
            Some((entity, Err(_))) => log::error!("entity {entity}: {error}"),
            None => log::error!("{error}"),
        }
        errors.write(report);
    }
}
