//! Adding, removing and reading joints.

mod def;
pub(crate) mod drive;
mod settings;

use std::mem::MaybeUninit;

use taut::{Axis, Error, JointDef, JointId, JointRef, World};

use self::def::{TautJointDef, TautJointKind};
use self::drive::{TautDrive, TautLimits};
use crate::enums::checked;
use crate::ids::{TautBodyId, TautJointId};
use crate::math::{TautAxis, TautPose, TautSoftness, TautVec3};
use crate::pointers::{borrow, offer};
use crate::status::TautStatus;
use crate::world::{TautWorld, edit, read};

/// One axis of one joint.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautJointAxis {
    pub joint: TautJointId,
    pub axis: MaybeUninit<TautAxis>,
}

impl TautJointAxis {
    unsafe fn get(self) -> Result<(JointId, Axis), Error> {
        Ok((self.joint.get()?, checked("axis", self.axis)?.into()))
    }
}

/// A joint as it now is.
#[repr(C)]
pub struct TautJointState {
    /// Two, or up to four for a coupling, an area or a volume. The rest are zero.
    pub bodies: [TautBodyId; 4],
    /// Its frames on the first two, in the world and within each body's own.
    pub frames: [TautPose; 2],
    pub local_frames: [TautPose; 2],
    pub user_data: u64,
    /// By what it now locks. A rod or a rope is a distance joint, and a grab or an orientation motor a general one.
    pub kind: TautJointKind,
    /// The means on the second body over the last step, in N and in N m about the joint.
    pub force: TautVec3,
    pub torque: TautVec3,
    pub softness: TautSoftness,
    pub break_force: f32,
    pub break_torque: f32,
    pub collide: bool,
    pub enabled: bool,
    pub reserved: [u32; 16],
}

impl From<JointRef<'_>> for TautJointState {
    fn from(joint: JointRef) -> Self {
        let mut bodies = joint.bodies();
        Self {
            bodies: std::array::from_fn(|_| bodies.next().map(Into::into).unwrap_or_default()),
            frames: joint.frames().map(Into::into),
            local_frames: joint.local_frames().map(Into::into),
            user_data: joint.user_data(),
            kind: joint.kind().into(),
            force: joint.force().into(),
            torque: joint.torque().into(),
            softness: joint.softness().into(),
            break_force: joint.breaking_limits().0,
            break_torque: joint.breaking_limits().1,
            collide: joint.collides(),
            enabled: joint.is_enabled(),
            reserved: [0; _],
        }
    }
}

/// One axis of a joint as it now is.
#[repr(C)]
pub struct TautAxisState {
    /// In m, or in rad counted on past a full turn.
    pub position: f64,
    pub velocity: f32,
    /// The mean force or torque along it over the last step, from its drive and limits.
    pub effort: f32,
    pub limits: TautLimits,
    pub locked: bool,
    pub reserved: [u32; 5],
}

unsafe fn add(world: &mut World, def: JointDef, joint: *mut TautJointId) -> Result<(), Error> {
    world.add_joint(def).map(|id| offer(joint, id.into()))
}

/// Adds a joint and wakes its bodies. `joint` may be null, here and in the next four.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_add(
    world: *mut TautWorld,
    def: *const TautJointDef,
    joint: *mut TautJointId,
) -> TautStatus {
    edit(world, |world| add(world, borrow("def", def)?.build()?, joint))
}

/// Adds a gear, a rack or a mimic: follower = ratio * leader + offset. Force passes both ways.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_add_coupling(
    world: *mut TautWorld,
    leader: TautJointAxis,
    follower: TautJointAxis,
    ratio: f32,
    offset: f32,
    joint: *mut TautJointId,
) -> TautStatus {
    edit(world, |world| add(world, JointDef::coupling(leader.get()?, follower.get()?, ratio, offset), joint))
}

/// Keeps follower = first_ratio * first + second_ratio * second + offset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_add_differential(
    world: *mut TautWorld,
    first: TautJointAxis,
    second: TautJointAxis,
    follower: TautJointAxis,
    first_ratio: f32,
    second_ratio: f32,
    offset: f32,
    joint: *mut TautJointId,
) -> TautStatus {
    edit(world, |world| {
        let leaders = [(first.get()?, first_ratio), (second.get()?, second_ratio)];
        add(world, JointDef::differential(leaders, follower.get()?, offset), joint)
    })
}

/// Keeps the triangle of three centres of mass at this area, in m^2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_add_area(
    world: *mut TautWorld,
    a: TautBodyId,
    b: TautBodyId,
    c: TautBodyId,
    area: f32,
    joint: *mut TautJointId,
) -> TautStatus {
    edit(world, |world| add(world, JointDef::area([a.get()?, b.get()?, c.get()?], area), joint))
}

/// Keeps the tetrahedron of four centres of mass at this volume, in m^3. It is positive when the last three run clockwise
/// as seen from the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_add_volume(
    world: *mut TautWorld,
    a: TautBodyId,
    b: TautBodyId,
    c: TautBodyId,
    d: TautBodyId,
    volume: f32,
    joint: *mut TautJointId,
) -> TautStatus {
    edit(world, |world| add(world, JointDef::volume([a.get()?, b.get()?, c.get()?, d.get()?], volume), joint))
}

/// Removes a joint and any couplings of it, and wakes its bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_remove(world: *mut TautWorld, joint: TautJointId) -> TautStatus {
    edit(world, |world| world.remove_joint(joint.get()?))
}

/// Tells whether an id names a joint that is in the world, and so has not broken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_exists(
    world: *const TautWorld,
    joint: TautJointId,
    exists: *mut bool,
) -> TautStatus {
    read(world, exists, |world| Ok(joint.get().and_then(|id| world.joint(id)).is_ok()))
}

/// Reads a joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_get_state(
    world: *const TautWorld,
    joint: TautJointId,
    state: *mut TautJointState,
) -> TautStatus {
    read(world, state, |world| Ok(world.joint(joint.get()?)?.into()))
}

/// Reads one of a joint's axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_get_axis(
    world: *const TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    state: *mut TautAxisState,
) -> TautStatus {
    read(world, state, |world| {
        let joint = world.joint(joint.get()?)?;
        let axis = checked("axis", axis)?.into();
        Ok(TautAxisState {
            position: joint.position(axis),
            velocity: joint.velocity(axis),
            effort: joint.effort(axis),
            limits: joint.drive(axis).into(),
            locked: joint.is_locked(axis),
            reserved: [0; _],
        })
    })
}

/// Reads an axis's drive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_joint_get_drive(
    world: *const TautWorld,
    joint: TautJointId,
    axis: MaybeUninit<TautAxis>,
    drive: *mut TautDrive,
) -> TautStatus {
    read(world, drive, |world| Ok(world.joint(joint.get()?)?.drive(checked("axis", axis)?.into()).into()))
}
