//! Joints.

use super::cursor::unknown;
use super::{Cursor, NONE};
use crate::{Axis, Coupling, Drive, Error, Joint, Motor, Number, Pose, Relation, Slides, Stiffness, Turns};

const AXES: [Axis; 6] = [Axis::X, Axis::Y, Axis::Z, Axis::AboutX, Axis::AboutY, Axis::AboutZ];

pub(super) fn joint(from: &mut Cursor) -> Result<Joint, Error> {
    let anchors: [_; 2] = from.array(Cursor::doubles)?;
    let bodies: [_; 4] = from.array(Cursor::u32)?;
    // The last substep's forces, of which a distance joint's first was its estimate of tension.
    from.skip_reals(6)?;
    let loads = from.reals()?;
    let softness = from.option(Cursor::softness)?;
    let slides = from.choice("measure of slides", [Slides::World, Slides::Frame, Slides::Distance, Slides::Screw])?;
    let turns = from.choice("measure of turns", [Turns::Cardan, Turns::Cone, Turns::Vector])?;
    // The axes that its kind and its drives together lock, and those that are driven.
    from.skip(2)?;
    let attitudes: [_; 2] = from.array(Cursor::reals)?;
    let mut angles = from.reals()?;
    let pitch = from.real()?;
    let locked_axes = from.u8()?;
    let collide = from.bool()?;
    // Its colour and its place in the constraint graph.
    from.skip(5)?;
    let [break_force, break_torque] = from.reals()?;
    let drives = from.option(drives)?.unwrap_or_default();
    let relation = from.option(|from| relation(from, &mut angles))?;
    Ok(Joint {
        user_data: from.u64()?,
        bodies: bodies.into_iter().filter(|&body| body != NONE).collect(),
        frames: [0, 1].map(|side| Pose { position: anchors[side], rotation: attitudes[side] }),
        slides,
        turns,
        locked_axes,
        pitch,
        drives,
        softness,
        collide,
        break_force,
        break_torque,
        relation,
        angles,
        loads,
        disabled: false,
        ovality: None,
    })
}

fn drives(from: &mut Cursor) -> Result<Vec<Drive>, Error> {
    let mut drives = Vec::new();
    for axis in AXES {
        let drive = drive(from, axis)?;
        drives.extend((drive != free(axis)).then_some(drive));
    }
    // The last substep's five forces on each axis.
    from.skip_reals(30)?;
    Ok(drives)
}

fn drive(from: &mut Cursor, axis: Axis) -> Result<Drive, Error> {
    Ok(Drive {
        axis,
        lower: from.real()?,
        upper: from.real()?,
        motor: motor(from)?,
        max_force: from.real()?,
        max_speed: from.real()?,
        servo: from.option(stiffness)?,
        spring: from.option(|from| Ok((from.real()?, stiffness(from)?)))?,
        damping: from.real()?,
        friction: from.real()?,
        speed_limit: None,
        armature: None,
    })
}

/// What was stored for an axis with no drive.
fn free(axis: Axis) -> Drive {
    Drive {
        axis,
        lower: Number(f64::NEG_INFINITY),
        upper: Number(f64::INFINITY),
        motor: None,
        max_force: Number(f64::INFINITY),
        max_speed: Number(f64::INFINITY),
        servo: None,
        spring: None,
        damping: Number(0.0),
        friction: Number(0.0),
        speed_limit: None,
        armature: None,
    }
}

fn motor(from: &mut Cursor) -> Result<Option<Motor>, Error> {
    match from.u8()? {
        0 => Ok(None),
        1 => Ok(Some(Motor::Velocity(from.real()?))),
        2 => Ok(Some(Motor::Position(from.real()?))),
        3 => Ok(Some(Motor::Force(from.real()?))),
        tag => Err(unknown("kind of motor", tag)),
    }
}

fn stiffness(from: &mut Cursor) -> Result<Stiffness, Error> {
    match from.u8()? {
        0 => Ok(Stiffness::Tuned(from.softness()?)),
        1 => Ok(Stiffness::Physical(from.real()?, from.real()?)),
        tag => Err(unknown("kind of stiffness", tag)),
    }
}

/// A coupling kept its two positions in its joint's first two angles, and takes them out of there.
fn relation(from: &mut Cursor, angles: &mut [Number; 3]) -> Result<Relation, Error> {
    match from.u8()? {
        0 => {
            let [leader, follower, _] = std::mem::take(angles);
            Ok(Relation::Coupling(Coupling {
                second: None,
                play: None,
                axes: from.array(|from| Ok((from.id()?, from.choice("axis", AXES)?)))?,
                ratio: from.real()?,
                offset: from.real()?,
                positions: [leader, follower],
            }))
        }
        1 => Ok(Relation::Area(from.real()?)),
        2 => Ok(Relation::Volume(from.real()?)),
        tag => Err(unknown("kind of relation", tag)),
    }
}
