//! What Python's arrays do to one body, axis or actuator of one world. `place` is its place in each array.

use taut_scene::{AxisId, Mat3, MotorCommand, Property, SimError, Stiffness, Target, Vec3};

use crate::arrays::Column;
use crate::member::{Member, Push};
use crate::readings::gains;

/// Names the subject of an error.
pub fn about<'a>(kind: &'a str, name: &'a str) -> impl Fn(SimError) -> SimError + 'a {
    move |error| SimError::new(format!("{kind} `{name}`: {error}"))
}

/// From at most one of a position, a velocity and a force. None switches the motor off.
pub fn target(
    world: &mut Member,
    joint: usize,
    place: usize,
    [position, velocity, force]: [Column; 3],
) -> Result<(), SimError> {
    let position = position.number(place).map(Target::Position);
    let velocity = velocity.number(place).map(Target::Velocity);
    let force = force.number(place).map(Target::Force);
    let axis = world.axis(joint);
    if !world.engine.is_joint_active(axis.joint) {
        return Ok(());
    }
    world.engine.set_target(axis, position.or(velocity).or(force))
}

/// From a position, a velocity, a force, a stiffness and a damping. Gains that it needs and lacks are the servo's.
/// `None` if the joint is gone.
pub fn command(
    world: &Member,
    joint: usize,
    place: usize,
    columns: [Column; 5],
) -> Result<Option<(AxisId, MotorCommand)>, SimError> {
    let [position, velocity, force, stiffness, damping] = columns.map(|column| column.number(place));
    let axis = world.axis(joint);
    let Some(own) = world.engine.axis_properties(axis).map(gains) else { return Ok(None) };
    let gain = |index: usize, given: Option<f64>, is_needed: bool| {
        let missing = || {
            let name = &world.model.get().scene.joints[axis.joint].name;
            let gain = ["stiffness", "damping"][index];
            SimError::new(format!(
                "joint `{name}` has no {gain} for this command; give {gain}=, or call set_gains first"
            ))
        };
        given.or(if is_needed { own.map(|own| own[index]) } else { Some(0.0) }).ok_or_else(missing)
    };
    let command = MotorCommand {
        position,
        velocity: velocity.unwrap_or(0.0),
        force: force.unwrap_or(0.0),
        stiffness: gain(0, stiffness, position.is_some())?,
        damping: gain(1, damping, position.or(velocity).is_some())?,
    };
    Ok(Some((axis, command)))
}

/// From a stiffness and a damping, or neither for a rigid servo.
pub fn servo(
    world: &mut Member,
    joint: usize,
    place: usize,
    [stiffness, damping]: [Column; 2],
) -> Result<(), SimError> {
    let gains = stiffness.number(place).zip(damping.number(place));
    let servo = gains.map(|(stiffness, damping)| Stiffness::Physical { stiffness, damping });
    world.engine.set_property(Property::Servo(world.axis(joint), servo))
}

/// From a damping, a friction and an armature.
pub fn joint_properties(world: &mut Member, joint: usize, place: usize, columns: [Column; 3]) -> Result<(), SimError> {
    let axis = world.axis(joint);
    let kinds = [Property::Damping, Property::JointFriction, Property::Armature];
    let given = kinds.into_iter().zip(columns).filter_map(|(kind, column)| Some(kind(axis, column.number(place)?)));
    given.into_iter().try_for_each(|property| world.engine.set_property(property))
}

/// From a mass, its centre, an inertia and a friction. A mass alone scales the inertia with it.
pub fn body_properties(world: &mut Member, body: usize, place: usize, columns: [Column; 4]) -> Result<(), SimError> {
    let [mass, center, inertia, friction] = columns;
    let Some(old) = world.engine.inertial(body) else { return Ok(()) };
    let mut new = old;
    if let Some(mass) = mass.number(place).filter(|&mass| mass != old.mass) {
        new = old.scaled(if old.mass > 0.0 { mass / old.mass } else { 1.0 });
        new.mass = mass;
    }
    new.center = center.entry(place).map_or(new.center, Vec3::from);
    if let Some([xx, xy, xz, _, yy, yz, _, _, zz]) = inertia.entry(place) {
        new.inertia = Mat3::symmetric(xx, yy, zz, xy, xz, yz);
    }
    let mass = (new != old).then_some(Property::Inertial(body, new));
    let friction = friction.number(place).map(|friction| Property::Friction(body, friction));
    let named = about("body", &world.model.get().scene.bodies[body].name);
    mass.into_iter().chain(friction).try_for_each(|property| world.engine.set_property(property)).map_err(named)
}

/// From a control and an activation.
pub fn actuator(
    world: &mut Member,
    index: usize,
    place: usize,
    [control, activation]: [Column; 2],
) -> Result<(), SimError> {
    control.number(place).map_or(Ok(()), |control| world.engine.set_control(index, control))?;
    activation.number(place).map_or(Ok(()), |activation| world.engine.set_activation(index, activation))
}

/// From a gain and a bias.
pub fn actuator_properties(
    world: &mut Member,
    index: usize,
    place: usize,
    [gain, bias]: [Column; 2],
) -> Result<(), SimError> {
    let gain = gain.entry(place).map(|gain| Property::ActuatorGain(index, gain));
    let bias = bias.entry(place).map(|bias| Property::ActuatorBias(index, bias));
    gain.into_iter().chain(bias).try_for_each(|property| world.engine.set_property(property))
}

/// From a force, a torque and a point of the world.
pub fn push(
    world: &mut Member,
    body: usize,
    place: usize,
    [force, torque, point]: [Column; 3],
) -> Result<(), SimError> {
    let on_body = |point: [f64; 3]| world.engine.body_state(body).pose.inverse().transform_point(point.into()).into();
    let point = point.entry(place).map(on_body);
    let push: Push = (body, force.entry(place).unwrap_or_default(), torque.entry(place).unwrap_or_default(), point);
    world.pushes.push(push);
    Ok(())
}
