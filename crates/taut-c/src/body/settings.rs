//! Changing what a body's definition set.

use std::mem::MaybeUninit;

use super::def::{TautBodyKind, TautCcd, TautMass, given_budget, given_group};
use crate::enums::checked;
use crate::ids::TautBodyId;
use crate::math::{TautAxis, unless_auto};
use crate::status::TautStatus;
use crate::world::{TautWorld, edit};

/// Makes a body dynamic, kinematic or fixed. One that becomes fixed stops.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_kind(
    world: *mut TautWorld,
    body: TautBodyId,
    kind: MaybeUninit<TautBodyKind>,
) -> TautStatus {
    edit(world, |world| world.set_body_kind(body.get()?, checked("kind", kind)?.into()))
}

/// Takes a body out of the simulation or brings it back. Meanwhile it keeps its pose and velocity, and no query finds it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_enabled(world: *mut TautWorld, body: TautBodyId, enabled: bool) -> TautStatus {
    edit(world, |world| world.set_body_enabled(body.get()?, enabled))
}

/// Gives a body's mass outright, or with null takes it from its colliders again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_mass(
    world: *mut TautWorld,
    body: TautBodyId,
    mass: *const TautMass,
) -> TautStatus {
    edit(world, |world| world.set_mass(body.get()?, mass.as_ref().map(|&mass| mass.into())))
}

/// Sets the rates at which a body's velocities decay, in 1/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_damping(
    world: *mut TautWorld,
    body: TautBodyId,
    linear: f32,
    angular: f32,
) -> TautStatus {
    edit(world, |world| world.set_damping(body.get()?, linear, angular))
}

/// Multiplies the gravity that a body feels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_gravity_scale(
    world: *mut TautWorld,
    body: TautBodyId,
    scale: f32,
) -> TautStatus {
    edit(world, |world| world.set_gravity_scale(body.get()?, scale))
}

/// Locks or frees a body's motion along or about one of the world's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_locked(
    world: *mut TautWorld,
    body: TautBodyId,
    axis: MaybeUninit<TautAxis>,
    locked: bool,
) -> TautStatus {
    edit(world, |world| world.set_locked(body.get()?, checked("axis", axis)?.into(), locked))
}

/// Sets whether torques, contacts and joints cannot turn a body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_rotation_locked(
    world: *mut TautWorld,
    body: TautBodyId,
    locked: bool,
) -> TautStatus {
    edit(world, |world| world.set_rotation_locked(body.get()?, locked))
}

/// Sets how a body is kept from tunnelling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_ccd(
    world: *mut TautWorld,
    body: TautBodyId,
    ccd: MaybeUninit<TautCcd>,
) -> TautStatus {
    edit(world, |world| world.set_ccd(body.get()?, checked("ccd", ccd)?.into()))
}

/// Bounds how far ahead a body's contacts are sought on account of its speed, in m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_margins(
    world: *mut TautWorld,
    body: TautBodyId,
    least: f32,
    greatest: f32,
) -> TautStatus {
    edit(world, |world| world.set_speculative_margin(body.get()?, least, greatest))
}

/// Sets whether a body may fall asleep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_can_sleep(
    world: *mut TautWorld,
    body: TautBodyId,
    can_sleep: bool,
) -> TautStatus {
    edit(world, |world| world.set_can_sleep(body.get()?, can_sleep))
}

/// Sets the speed below which a body may sleep, in m/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_sleep_threshold(
    world: *mut TautWorld,
    body: TautBodyId,
    speed: f32,
) -> TautStatus {
    edit(world, |world| world.set_sleep_threshold(body.get()?, speed))
}

/// Puts a body in a group whose bodies never touch each other, or in TAUT_NO_GROUP.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_group(world: *mut TautWorld, body: TautBodyId, group: u32) -> TautStatus {
    edit(world, |world| world.set_group(body.get()?, given_group(group)))
}

/// Makes two bodies pass through each other, or takes that exception back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_collision_exception(
    world: *mut TautWorld,
    body: TautBodyId,
    other: TautBodyId,
    excepted: bool,
) -> TautStatus {
    edit(world, |world| world.set_collision_exception(body.get()?, other.get()?, excepted))
}

/// Gives a body its own tolerance, or with TAUT_AUTO the world's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_tolerance(
    world: *mut TautWorld,
    body: TautBodyId,
    tolerance: f32,
) -> TautStatus {
    edit(world, |world| world.set_tolerance(body.get()?, unless_auto(tolerance)))
}

/// Gives a body its own work budget, or with 0 the world's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_work_budget(
    world: *mut TautWorld,
    body: TautBodyId,
    work_budget: u32,
) -> TautStatus {
    edit(world, |world| world.set_work_budget(body.get()?, given_budget(work_budget)))
}

/// Attaches a number of your own to a body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_body_set_user_data(
    world: *mut TautWorld,
    body: TautBodyId,
    user_data: u64,
) -> TautStatus {
    edit(world, |world| world.set_user_data(body.get()?, user_data))
}
