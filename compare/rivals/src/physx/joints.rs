//! PhysX's joints. They work about x, and stop their bodies from colliding, as the scenes' do.

use glam::{DQuat, DVec3};
use harness::Result;
use harness::scene::{Joint, JointKind, Motor, Pose};
use physx_sys::*;

use super::convert::transform;
use crate::made;

/// Asks for the usual distance from a limit at which it becomes active.
const USUAL_MARGIN: f32 = -1.0;

type Create<T> = unsafe extern "C" fn(
    *mut PxPhysics,
    *mut PxRigidActor,
    *const PxTransform,
    *mut PxRigidActor,
    *const PxTransform,
) -> *mut T;

pub fn add(joint: &Joint, bodies: [*mut PxRigidActor; 2]) -> Result<()> {
    match joint.kind {
        JointKind::Ball => _ = create(phys_PxSphericalJointCreate, joint, bodies)?,
        JointKind::Weld => _ = create(phys_PxFixedJointCreate, joint, bodies)?,
        JointKind::Hinge { limits, motor } => drive(create(phys_PxRevoluteJointCreate, joint, bodies)?, limits, motor),
        // The spherical joint has no limit on twist, and the revolute one no spring.
        JointKind::Cone { swing, twist } => limit(create(phys_PxD6JointCreate, joint, bodies)?, swing, twist),
        JointKind::SprungHinge { stiffness, damping, rest, .. } => {
            spring(create(phys_PxD6JointCreate, joint, bodies)?, stiffness, damping, rest);
        }
    }
    Ok(())
}

fn create<T>(create: Create<T>, joint: &Joint, [first, second]: [*mut PxRigidActor; 2]) -> Result<*mut T> {
    let [on_first, on_second] = joint.frames.map(transform);
    made(unsafe { create(super::physics(), first, &on_first, second, &on_second) }, "a joint")
}

fn drive(hinge: *mut PxRevoluteJoint, limits: Option<[f64; 2]>, motor: Option<Motor>) {
    unsafe {
        if let Some([least, most]) = limits {
            PxRevoluteJoint_setLimit_mut(hinge, &PxJointAngularLimitPair_new(least as f32, most as f32, USUAL_MARGIN));
            PxRevoluteJoint_setRevoluteJointFlag_mut(hinge, PxRevoluteJointFlag::LimitEnabled, true);
        }
        if let Some(motor) = motor {
            PxRevoluteJoint_setDriveVelocity_mut(hinge, motor.speed as f32, false);
            // Otherwise the limit is on the impulse.
            PxJoint_setConstraintFlag_mut(hinge.cast(), PxConstraintFlag::DriveLimitsAreForces, true);
            PxRevoluteJoint_setDriveForceLimit_mut(hinge, motor.max_torque as f32);
            PxRevoluteJoint_setRevoluteJointFlag_mut(hinge, PxRevoluteJointFlag::DriveEnabled, true);
        }
    }
}

fn limit(joint: *mut PxD6Joint, swing: f64, twist: f64) {
    unsafe {
        for axis in [PxD6Axis::Twist, PxD6Axis::Swing1, PxD6Axis::Swing2] {
            PxD6Joint_setMotion_mut(joint, axis, PxD6Motion::Limited);
        }
        PxD6Joint_setSwingLimit_mut(joint, &PxJointLimitCone_new(swing as f32, swing as f32, USUAL_MARGIN));
        PxD6Joint_setTwistLimit_mut(joint, &PxJointAngularLimitPair_new(-twist as f32, twist as f32, USUAL_MARGIN));
    }
}

fn spring(joint: *mut PxD6Joint, stiffness: f64, damping: f64, rest: f64) {
    let slack = Pose { position: DVec3::ZERO, rotation: DQuat::from_rotation_x(rest) };
    unsafe {
        let spring = PxD6JointDrive_new_1(stiffness as f32, damping as f32, f32::MAX, false);
        PxD6Joint_setMotion_mut(joint, PxD6Axis::Twist, PxD6Motion::Free);
        PxD6Joint_setDrive_mut(joint, PxD6Drive::Twist, &spring);
        PxD6Joint_setDrivePosition_mut(joint, &transform(slack), false);
    }
}
