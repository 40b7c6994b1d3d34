//! Adding, removing and reading bodies.

pub(crate) mod def;

mod motion;
mod settings;

use taut::BodyRef;

use self::def::{TautBodyDef, TautMass};
use crate::ids::{TautBodyId, TautColliderId, TautJointId};
use crate::math::{TautBounds, TautPoint, TautPose, TautVec3};
use crate::pointers::{borrow, fill, offer};
use crate::status::TautStatus;
use crate::world::{TautWorld, edit, read};

/// Where a body is and how it moves.
#[repr(C)]
pub struct TautBodyState {
    pub pose: TautPose,
    /// In the world. For a body that is not dynamic, its origin.
    pub center_of_mass: TautPoint,
    /// Of its centre of mass, in m/s.
    pub linear_velocity: TautVec3,
    /// In rad/s along the world's axes.
    pub angular_velocity: TautVec3,
    pub user_data: u64,
    pub asleep: bool,
    /// Whether it turned non-finite. It takes no part in the simulation until it is given a pose.
    pub diverged: bool,
    pub reserved: [u32; 7],
}

impl From<BodyRef<'_>> for TautBodyState {
    fn from(body: BodyRef) -> Self {
        Self {
            pose: body.pose().into(),
            center_of_mass: body.center_of_mass().into(),
            linear_velocity: body.linear_velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            user_data: body.user_data(),
            asleep: body.is_asleep(),
            diverged: body.has_diverged(),
            reserved: [0; _],
        }
    }
}

/// Adds a body, with no colliders yet. `body` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_add(
    world: *mut TautWorld,
    def: *const TautBodyDef,
    body: *mut TautBodyId,
) -> TautStatus {
    edit(world, |world| world.add_body(borrow("def", def)?.build()?).map(|id| offer(body, id.into())))
}

/// Removes a body with its colliders and joints, and wakes whatever rested on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_remove(world: *mut TautWorld, body: TautBodyId) -> TautStatus {
    edit(world, |world| world.remove_body(body.get()?))
}

/// Tells whether an id names a body that is in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_exists(world: *const TautWorld, body: TautBodyId, exists: *mut bool) -> TautStatus {
    read(world, exists, |world| Ok(body.get().and_then(|id| world.body(id)).is_ok()))
}

/// Reads where a body is and how it moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_state(
    world: *const TautWorld,
    body: TautBodyId,
    state: *mut TautBodyState,
) -> TautStatus {
    read(world, state, |world| Ok(world.body(body.get()?)?.into()))
}

/// Reads all of a body's settings, as the definition that would make it as it now is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_def(
    world: *const TautWorld,
    body: TautBodyId,
    def: *mut TautBodyDef,
) -> TautStatus {
    read(world, def, |world| Ok(world.body(body.get()?)?.into()))
}

/// Reads the mass that a body has while it is dynamic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_mass(
    world: *const TautWorld,
    body: TautBodyId,
    mass: *mut TautMass,
) -> TautStatus {
    read(world, mass, |world| Ok(world.body(body.get()?)?.mass().into()))
}

/// Reads the velocity of a body's material at a point of the world, in m/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_velocity_at(
    world: *const TautWorld,
    body: TautBodyId,
    point: TautPoint,
    velocity: *mut TautVec3,
) -> TautStatus {
    read(world, velocity, |world| Ok(world.body(body.get()?)?.velocity_at(point).into()))
}

/// Reads the box around a body's colliders. If it has none, both corners are its origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_bounds(
    world: *const TautWorld,
    body: TautBodyId,
    bounds: *mut TautBounds,
) -> TautStatus {
    read(world, bounds, |world| {
        let body = world.body(body.get()?)?;
        Ok(body.bounds().unwrap_or((body.position(), body.position())).into())
    })
}

/// Lists a body's colliders, the newest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_colliders(
    world: *const TautWorld,
    body: TautBodyId,
    colliders: *mut TautColliderId,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| {
        fill(colliders, capacity, world.body(body.get()?)?.colliders().map(|collider| collider.id().into()))
    })
}

/// Lists a body's joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_get_joints(
    world: *const TautWorld,
    body: TautBodyId,
    joints: *mut TautJointId,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |world| fill(joints, capacity, world.body(body.get()?)?.joints().map(|joint| joint.id().into())))
}
