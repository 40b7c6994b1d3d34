//! Changing a joint.

use std::mem::MaybeUninit;

use taut::Drive;

use super::drive::{TautDrive, TautMotor};
use crate::enums::checked;
use crate::ids::{TautBodyId, TautJointId};
use crate::math::{TautAxis, TautPose, TautQuat, TautSoftness};
use crate::pointers::borrow;
use crate::status::TautStatus;
use crate::world::{TautWorld, edit};

/// Tells a free axis's motor what to do, and keeps the rest of its drive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_motor(
    world: *mut TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    motor: MaybeUninit<TautMotor>,
    target: f32,
) -> TautStatus {
    edit(world, |world| {
        let motor = checked("motor", motor)?.aimed_at(target);
        world.edit_drive(joint.get()?, checked("axis", axis)?.into(), |drive| Drive { motor, ..drive })
    })
}

/// Replaces a free axis's drive. Its limits stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_drive(
    world: *mut TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    drive: *const TautDrive,
) -> TautStatus {
    edit(world, |world| world.set_drive(joint.get()?, checked("axis", axis)?.into(), borrow("drive", drive)?.build()?))
}

/// Keeps a free axis between two limits. Either may be infinite, and equal ones hold it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_limits(
    world: *mut TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    lower: f32,
    upper: f32,
) -> TautStatus {
    edit(world, |world| {
        world.edit_drive(joint.get()?, checked("axis", axis)?.into(), |drive| drive.with_limits(lower, upper))
    })
}

/// Holds an axis at zero, or frees it. One that has a drive or is coupled cannot be locked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_locked(
    world: *mut TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    locked: bool,
) -> TautStatus {
    edit(world, |world| world.set_joint_locked(joint.get()?, checked("axis", axis)?.into(), locked))
}

/// Moves a joint's frame on one of its two bodies, within that body's frame. This is how to move a grab.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_frame(
    world: *mut TautWorld,
    joint: TautJointId,
    body: TautBodyId,
    frame: TautPose,
) -> TautStatus {
    edit(world, |world| world.set_joint_frame(joint.get()?, body.get()?, frame.position, frame.rotation))
}

/// Aims an orientation motor at an attitude of its second body within its first, which is a bone's local rotation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_target_rotation(
    world: *mut TautWorld,
    joint: TautJointId,
    rotation: TautQuat,
) -> TautStatus {
    edit(world, |world| world.set_target_rotation(joint.get()?, rotation))
}

/// Says roughly where a turning axis is after its bodies were given new poses, which fix it only up to whole turns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_turn(
    world: *mut TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    angle: f64,
) -> TautStatus {
    edit(world, |world| world.set_joint_turn(joint.get()?, checked("axis", axis)?.into(), angle))
}

/// Switches a joint off or on. Meanwhile it holds nothing and lets its bodies touch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_enabled(
    world: *mut TautWorld,
    joint: TautJointId,
    enabled: bool,
) -> TautStatus {
    edit(world, |world| world.set_joint_enabled(joint.get()?, enabled))
}

/// Sets whether a joint's two bodies touch each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_collide(
    world: *mut TautWorld,
    joint: TautJointId,
    collide: bool,
) -> TautStatus {
    edit(world, |world| world.set_joint_collide(joint.get()?, collide))
}

/// Sets the force, in N, and the torque, in N m, at which a joint breaks. Either may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_breaking_limits(
    world: *mut TautWorld,
    joint: TautJointId,
    force: f32,
    torque: f32,
) -> TautStatus {
    edit(world, |world| world.set_breaking_limits(joint.get()?, force, torque))
}

/// Makes a joint's locks and limits springy, or with two zeros stiff.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_softness(
    world: *mut TautWorld,
    joint: TautJointId,
    softness: TautSoftness,
) -> TautStatus {
    edit(world, |world| world.set_joint_softness(joint.get()?, softness.given()))
}

/// Sets how far a cone swings about its x and about its y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_swing_limits(
    world: *mut TautWorld,
    joint: TautJointId,
    about_x: f32,
    about_y: f32,
) -> TautStatus {
    edit(world, |world| world.set_swing_limits(joint.get()?, [about_x, about_y]))
}

/// Sets a screw's pitch, in m/rad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_pitch(world: *mut TautWorld, joint: TautJointId, pitch: f32) -> TautStatus {
    edit(world, |world| world.set_pitch(joint.get()?, pitch))
}

/// Sets the ratio and the offset of a coupling, or those of a differential's first leader.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_coupling(
    world: *mut TautWorld,
    joint: TautJointId,
    ratio: f32,
    offset: f32,
) -> TautStatus {
    edit(world, |world| world.set_coupling(joint.get()?, ratio, offset))
}

/// Lets a coupling's follower stray this far either way: half of a gear's backlash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_play(world: *mut TautWorld, joint: TautJointId, play: f32) -> TautStatus {
    edit(world, |world| world.set_play(joint.get()?, play))
}

/// Sets the area or the volume that a joint keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_rest_size(world: *mut TautWorld, joint: TautJointId, size: f32) -> TautStatus {
    edit(world, |world| world.set_rest_size(joint.get()?, size))
}

/// Attaches a number of your own to a joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_set_user_data(
    world: *mut TautWorld,
    joint: TautJointId,
    user_data: u64,
) -> TautStatus {
    edit(world, |world| world.set_joint_user_data(joint.get()?, user_data))
}
