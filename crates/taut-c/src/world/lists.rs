//! All that is in a world, in bulk.

use taut::{BodyRef, Event};

use super::{TautWorld, read};
use crate::ids::{TautBodyId, TautColliderId, TautJointId};
use crate::math::TautPose;
use crate::pointers::fill;
use crate::status::TautStatus;

/// A body, and where it is.
#[repr(C)]
pub struct TautBodyPose {
    pub body: TautBodyId,
    pub user_data: u64,
    pub pose: TautPose,
}

impl From<BodyRef<'_>> for TautBodyPose {
    fn from(body: BodyRef) -> Self {
        Self { body: body.id().into(), user_data: body.user_data(), pose: body.pose().into() }
    }
}

/// Lists every body that was added, in the order of their indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_poses(
    world: *const TautWorld,
    poses: *mut TautBodyPose,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(poses, capacity, world.bodies().map(Into::into)))
}

/// Lists the dynamic bodies that the last step may have moved: those that are awake, and those that fell asleep in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_moved_poses(
    world: *const TautWorld,
    poses: *mut TautBodyPose,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| {
        let sleepers = world.events().iter().filter_map(|event| match *event {
            Event::FellAsleep(body) => world.body(body).ok().filter(BodyRef::is_asleep),
            _ => None,
        });
        fill(poses, capacity, world.awake_bodies().chain(sleepers).map(Into::into))
    })
}

/// Lists every collider.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_colliders(
    world: *const TautWorld,
    colliders: *mut TautColliderId,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(colliders, capacity, world.colliders().map(|collider| collider.id().into())))
}

/// Lists every joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_world_get_joints(
    world: *const TautWorld,
    joints: *mut TautJointId,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(joints, capacity, world.joints().map(|joint| joint.id().into())))
}
