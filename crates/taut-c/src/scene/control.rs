//! A scene's bodies, axes, actuators and sensors, by their indices.

use std::mem::MaybeUninit;

use taut::{Error, Pose};
use taut_scene::{AxisChange, BodyState, Engine, JointQuantity, MotorCommand, Simulator, Target};

use super::{edit, read};
use crate::enums::checked;
use crate::ids::{TautBodyId, TautJointId};
use crate::joint::drive::TautMotor;
use crate::math::{TautPose, TautVec3};
use crate::pointers::{fill, item, required, slice};
use crate::status::TautStatus;
use crate::world::TautWorld;

/// One of a scene's bodies, in the frame that its file gives it.
#[repr(C)]
pub struct TautSceneBody {
    /// The world's body that it is part of. Bodies that are rigidly joined share one.
    pub body: TautBodyId,
    pub pose: TautPose,
    /// Of its centre of mass.
    pub linear_velocity: TautVec3,
    pub angular_velocity: TautVec3,
    pub reserved: [u32; 8],
}

/// One of a scene's axes.
#[repr(C)]
pub struct TautSceneAxis {
    /// In m, or in rad counted on past a full turn.
    pub position: f64,
    pub velocity: f64,
    /// The mean force or torque of its motor, limits, spring and friction over the last step.
    pub effort: f64,
}

/// The usual command of a robot's motor: force + stiffness * (position - q) + damping * (velocity - q').
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautMotorCommand {
    pub position: f64,
    pub velocity: f64,
    pub force: f64,
    pub stiffness: f64,
    pub damping: f64,
}

fn check_count(name: &str, count: usize, wanted: usize) -> Result<(), Error> {
    if count == wanted {
        Ok(())
    } else {
        Err(Error::invalid("count", count, format_args!("give the scene's number of {name}, {wanted}")))
    }
}

/// Reads a scene's body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_get_body(
    world: *const TautWorld,
    index: usize,
    body: *mut TautSceneBody,
) -> TautStatus {
    read(world, body, |scene| {
        item("index", &scene.source.scene.bodies, index)?;
        let id = scene.simulation.body_id(index).map(TautBodyId::from).unwrap_or_default();
        scene.simulation.world().body(id.get()?)?;
        let BodyState { pose, linear_velocity, angular_velocity } = scene.simulation.body_state(index);
        Ok(TautSceneBody {
            body: id,
            pose: Pose::new(pose.position.to_array(), pose.rotation.to_array()).into(),
            linear_velocity: linear_velocity.into(),
            angular_velocity: angular_velocity.into(),
            reserved: [0; _],
        })
    })
}

/// Moves a scene's body and sets its velocity. The rest of a robot that nothing anchors moves with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_set_body(
    world: *mut TautWorld,
    index: usize,
    pose: TautPose,
    linear_velocity: TautVec3,
    angular_velocity: TautVec3,
) -> TautStatus {
    edit(world, |scene| {
        item("index", &scene.source.scene.bodies, index)?;
        let rotation = Pose::from(pose).rotation.normalized().to_array();
        let state = BodyState {
            pose: taut_scene::Pose::new(pose.position, rotation.into()),
            linear_velocity: linear_velocity.into(),
            angular_velocity: angular_velocity.into(),
        };
        Ok(scene.simulation.set_body_states(&[(index, state)])?)
    })
}

/// Gives the world's joint for a scene's. It is zero if the two sides became one body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_get_joint(
    world: *const TautWorld,
    index: usize,
    joint: *mut TautJointId,
) -> TautStatus {
    read(world, joint, |scene| {
        item("index", &scene.source.scene.joints, index)?;
        Ok(scene.simulation.joint_id(index).map(Into::into).unwrap_or_default())
    })
}

/// Lists every axis. One whose joint has broken is all NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_get_axes(
    world: *const TautWorld,
    axes: *mut TautSceneAxis,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    read(world, count, |scene| {
        let states = scene.source.axes.iter().map(|&axis| match scene.simulation.joint_state(axis) {
            Some(state) => TautSceneAxis {
                position: state.position,
                velocity: state.velocity,
                effort: scene.simulation.joint_value(axis, JointQuantity::Effort).unwrap_or(0.0),
            },
            None => TautSceneAxis { position: f64::NAN, velocity: f64::NAN, effort: f64::NAN },
        });
        Ok(fill(axes, capacity, states)?)
    })
}

/// Sets every axis's position and velocity, by moving the bodies. Either array may be null, to keep what they have. A joint
/// in a closed loop is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_set_axes(
    world: *mut TautWorld,
    positions: *const f64,
    velocities: *const f64,
    count: usize,
) -> TautStatus {
    edit(world, |scene| {
        check_count("axes", count, scene.source.axes.len())?;
        let at = |values: *const f64, index| (!values.is_null()).then(|| values.add(index).read());
        let change = |(index, &id)| AxisChange { id, position: at(positions, index), velocity: at(velocities, index) };
        let changes: Vec<_> = scene.source.axes.iter().enumerate().map(change).collect();
        Ok(scene.simulation.set_joint_states(&changes)?)
    })
}

/// Tells an axis's motor what to do. It keeps its caps on force and speed, and its actuators leave it alone until they are
/// given controls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_set_motor(
    world: *mut TautWorld,
    axis: usize,
    motor: MaybeUninit<TautMotor>,
    target: f64,
) -> TautStatus {
    edit(world, |scene| {
        let target = match checked("motor", motor)? {
            TautMotor::Off => None,
            TautMotor::Velocity => Some(Target::Velocity(target)),
            TautMotor::Position => Some(Target::Position(target)),
            TautMotor::Force => Some(Target::Force(target)),
        };
        Ok(scene.simulation.set_target(*item("axis", &scene.source.axes, axis)?, target)?)
    })
}

/// The same with a command, which is followed within each step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_set_motor_command(
    world: *mut TautWorld,
    axis: usize,
    command: TautMotorCommand,
) -> TautStatus {
    edit(world, |scene| {
        let TautMotorCommand { position, velocity, force, stiffness, damping } = command;
        let command = MotorCommand { position: Some(position), velocity, force, stiffness, damping };
        Ok(scene.simulation.set_motor_command(*item("axis", &scene.source.axes, axis)?, command)?)
    })
}

/// Holds every actuator at a control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_set_controls(
    world: *mut TautWorld,
    controls: *const f64,
    count: usize,
) -> TautStatus {
    edit(world, |scene| {
        check_count("actuators", count, scene.source.scene.rig.actuators.len())?;
        let mut controls = slice("controls", controls, count)?.iter().copied().enumerate();
        // All are checked first, so that a refusal changes nothing.
        if let Some((index, control)) = controls.clone().find(|(_, control)| !control.is_finite()) {
            return Err(Error::invalid(format_args!("controls[{index}]"), control, "give a finite number").into());
        }
        Ok(controls.try_for_each(|(index, control)| scene.simulation.set_control(index, control))?)
    })
}

/// Lists the numbers of all the sensors, in the order of TAUT_SCENE_LIST_READINGS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_read_sensors(
    world: *mut TautWorld,
    readings: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    edit(world, |scene| {
        required("count", count)?.write(fill(readings, capacity, scene.simulation.read_sensors()?)?);
        Ok(())
    })
}

/// Takes on the states and controls that a keyframe lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_scene_set_keyframe(world: *mut TautWorld, index: usize) -> TautStatus {
    edit(world, |scene| Ok(scene.simulation.set_keyframe(item("index", &scene.source.scene.rig.keyframes, index)?)?))
}
