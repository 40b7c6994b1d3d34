//! The quantities that Python reads as arrays. Whatever has been removed or has broken gives NaN.

use pyo3::prelude::*;
use taut_scene::{ActuatorQuantity, AxisProperties, BodyState, Engine, JointQuantity, Stiffness, Wrench};

use crate::member::Member;
use crate::refused;

/// Gives a world's numbers for some bodies, axes or actuators.
pub type Reader = fn(&Member, &[usize]) -> Vec<f64>;

pub fn reader(quantity: &str) -> PyResult<Reader> {
    Ok(match quantity {
        "positions" => |world, bodies| of_states(world, bodies, |state| state.pose.position.to_array()),
        "orientations" => |world, bodies| of_states(world, bodies, |state| state.pose.rotation.to_array()),
        "velocities" => |world, bodies| of_states(world, bodies, |state| state.linear_velocity.to_array()),
        "angular_velocities" => |world, bodies| of_states(world, bodies, |state| state.angular_velocity.to_array()),
        "centers_of_mass" => |world, bodies| rows(bodies, |body| world.engine.center_of_mass(body).map(Into::into)),
        "frame_velocities" => |world, bodies| rows(bodies, |body| frame_velocity(world.engine.as_ref(), body)),
        "contact_wrenches" => contact_wrenches,
        "body_properties" => |world, bodies| rows(bodies, |body| body_properties(world.engine.as_ref(), body)),
        "joint_positions" => |world, joints| of_axes(world, joints, JointQuantity::Position),
        "joint_velocities" => |world, joints| of_axes(world, joints, JointQuantity::Velocity),
        "joint_efforts" => |world, joints| of_axes(world, joints, JointQuantity::Effort),
        "joint_properties" => {
            |world, joints| rows(joints, |joint| world.engine.axis_properties(world.axis(joint)).map(axis_row))
        }
        "controls" => |world, actuators| of_actuators(world, actuators, ActuatorQuantity::Control),
        "activations" => |world, actuators| of_actuators(world, actuators, ActuatorQuantity::Activation),
        "actuator_forces" => |world, actuators| of_actuators(world, actuators, ActuatorQuantity::Force),
        "actuator_properties" => |world, actuators| {
            actuators.iter().flat_map(|&index| world.engine.actuator_gains(index)).flatten().flatten().collect()
        },
        _ => return Err(refused(format!("there is no quantity `{quantity}`"))),
    })
}

fn rows<const N: usize>(items: &[usize], row: impl Fn(usize) -> Option<[f64; N]>) -> Vec<f64> {
    items.iter().flat_map(|&item| row(item).unwrap_or([f64::NAN; N])).collect()
}

fn of_states<const N: usize>(world: &Member, bodies: &[usize], part: impl Fn(BodyState) -> [f64; N]) -> Vec<f64> {
    rows(bodies, |body| world.has_body(body).then(|| part(world.engine.body_state(body))))
}

fn of_axes(world: &Member, joints: &[usize], quantity: JointQuantity) -> Vec<f64> {
    rows(joints, |joint| Some([world.engine.joint_value(world.axis(joint), quantity)?]))
}

fn of_actuators(world: &Member, actuators: &[usize], quantity: ActuatorQuantity) -> Vec<f64> {
    rows(actuators, |actuator| Some([world.engine.actuator_value(actuator, quantity)?]))
}

fn frame_velocity(engine: &dyn Engine, body: usize) -> Option<[f64; 3]> {
    engine.velocity_at(body, engine.body_state(body).pose.position).map(Into::into)
}

fn wrench_row(Wrench { force, torque }: Wrench) -> [f64; 6] {
    [force.x, force.y, force.z, torque.x, torque.y, torque.z]
}

fn contact_wrenches(world: &Member, bodies: &[usize]) -> Vec<f64> {
    let wrenches = world.engine.contact_wrenches();
    rows(bodies, |body| world.has_body(body).then(|| wrench_row(wrenches[body])))
}

/// The wrenches of joints by name, which this world may not have.
pub fn joint_wrenches(world: &Member, names: &[String]) -> Vec<f64> {
    let joints: Vec<usize> = names.iter().map(|name| world.engine.joint_index(name).unwrap_or(usize::MAX)).collect();
    let wrenches = world.engine.joint_wrenches(&joints).into_iter();
    wrenches.flat_map(|wrench| wrench.map_or([f64::NAN; 6], wrench_row)).collect()
}

/// The mass, its centre, the inertia and the friction.
fn body_properties(engine: &dyn Engine, body: usize) -> Option<[f64; 14]> {
    let inertial = engine.inertial(body)?;
    let mut row = [inertial.mass; 14];
    row[1..4].copy_from_slice(&inertial.center.to_array());
    row[4..13].copy_from_slice(inertial.inertia.0.as_flattened());
    row[13] = engine.friction(body).unwrap_or(f64::NAN);
    Some(row)
}

/// The damping, the friction, the armature and the two gains.
fn axis_row(properties: AxisProperties) -> [f64; 5] {
    let [stiffness, damping] = gains(properties).unwrap_or([f64::NAN; 2]);
    [properties.damping, properties.friction, properties.armature, stiffness, damping]
}

/// A servo's stiffness and damping, if it was given them.
pub fn gains(properties: AxisProperties) -> Option<[f64; 2]> {
    match properties.servo? {
        Stiffness::Physical { stiffness, damping } => Some([stiffness, damping]),
        Stiffness::Tuned(_) => None,
    }
}
