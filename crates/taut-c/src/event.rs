//! What happened in a step.

use taut::{BodyId, BrokenJoint, ColliderId, Event};

use crate::contact::TautContact;
use crate::ids::{TautBodyId, TautColliderId, TautJointId};
use crate::math::{TautPoint, TautVec3};
use crate::pointers::fill;
use crate::status::TautStatus;
use crate::world::{TautWorld, read};

/// What happened. Later releases may add kinds, so pass over any that you do not know.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautEventKind {
    /// `colliders`, of which one or both report contacts, began to touch. `contact` is their patch with the greatest force.
    ContactBegan,
    /// `colliders` parted, or one was removed.
    ContactEnded,
    /// The second of `colliders` entered the first, a sensor.
    SensorEntered,
    /// It left, or one of them was removed.
    SensorExited,
    /// `body` fell asleep.
    FellAsleep,
    /// `body` woke.
    Woke,
    /// `joint` broke, and was removed.
    JointBroke,
    /// `body` turned non-finite, and takes no part in the simulation until it is given a pose.
    Diverged,
    /// The colliders of `body` enclose no volume, so it weighs a stand-in 1 kg.
    Massless,
}

/// Something that happened in a step, or in the edits before it. The fields that its kind does not use are zero.
#[repr(C)]
pub struct TautEvent {
    pub colliders: [TautColliderId; 2],
    pub body: TautBodyId,
    pub joint: TautJointId,
    pub contact: TautContact,
    pub kind: TautEventKind,
    pub reserved: [u32; 7],
}

impl TautEvent {
    fn new(kind: TautEventKind) -> Self {
        Self {
            colliders: Default::default(),
            body: TautBodyId::default(),
            joint: TautJointId::default(),
            contact: TautContact::default(),
            kind,
            reserved: [0; _],
        }
    }

    /// `None` for a kind that C has yet to be given.
    fn of(event: &Event) -> Option<Self> {
        let of_pair = |kind, pair: [ColliderId; 2]| Self { colliders: pair.map(Into::into), ..Self::new(kind) };
        let of_body = |kind, body: BodyId| Self { body: body.into(), ..Self::new(kind) };
        Some(match *event {
            Event::ContactBegan(ref contact) => {
                Self { contact: contact.into(), ..of_pair(TautEventKind::ContactBegan, contact.colliders) }
            }
            Event::ContactEnded(pair) => of_pair(TautEventKind::ContactEnded, pair),
            Event::SensorEntered(pair) => of_pair(TautEventKind::SensorEntered, pair),
            Event::SensorExited(pair) => of_pair(TautEventKind::SensorExited, pair),
            Event::FellAsleep(body) => of_body(TautEventKind::FellAsleep, body),
            Event::Woke(body) => of_body(TautEventKind::Woke, body),
            Event::JointBroke(joint) => Self { joint: joint.into(), ..Self::new(TautEventKind::JointBroke) },
            Event::Diverged(body) => of_body(TautEventKind::Diverged, body),
            Event::Massless(body) => of_body(TautEventKind::Massless, body),
            _ => return None,
        })
    }
}

/// A joint as it was when it broke.
#[repr(C)]
pub struct TautBrokenJoint {
    pub joint: TautJointId,
    pub bodies: [TautBodyId; 2],
    pub user_data: u64,
    /// Where it was on the second body, in the world.
    pub position: TautPoint,
    /// The means on the second body over the step, in N and in N m about the joint.
    pub force: TautVec3,
    pub torque: TautVec3,
    pub reserved: [u32; 4],
}

impl From<&BrokenJoint> for TautBrokenJoint {
    fn from(joint: &BrokenJoint) -> Self {
        Self {
            joint: joint.id.into(),
            bodies: joint.bodies.map(Into::into),
            user_data: joint.user_data,
            position: joint.position.into(),
            force: joint.force.into(),
            torque: joint.torque.into(),
            reserved: [0; _],
        }
    }
}

/// Lists what happened in the last step, and in the edits just before it, in a repeatable order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_events(
    world: *const TautWorld,
    events: *mut TautEvent,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(events, capacity, world.events().iter().filter_map(TautEvent::of)))
}

/// Lists the joints that broke in the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_broken_joints(
    world: *const TautWorld,
    joints: *mut TautBrokenJoint,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(joints, capacity, world.broken_joints().iter().map(Into::into)))
}
