//! Describes a scene's joints to a world.

use taut_scene as plain;
use taut_scene::{Dof, JointKind, Target};

use super::convert;
use crate::{Axis, BodyId, Drive, JointDef, Real};

pub(super) fn axis(dof: Dof) -> Axis {
    match dof {
        Dof::X => Axis::X,
        Dof::Y => Axis::Y,
        Dof::Z => Axis::Z,
        Dof::Rx => Axis::AboutX,
        Dof::Ry => Axis::AboutY,
        Dof::Rz => Axis::AboutZ,
    }
}

/// The engine's name for each axis of a scene's joint.
pub(super) fn axes(kind: JointKind) -> impl Iterator<Item = Axis> {
    kind.dofs().iter().copied().map(axis)
}

pub(super) fn with_target(drive: Drive, target: Option<Target>) -> Drive {
    match target {
        None => drive.without_motor(),
        Some(Target::Position(position)) => drive.with_position(position as Real),
        Some(Target::Velocity(velocity)) => drive.with_velocity(velocity as Real),
        Some(Target::Force(force)) => drive.with_force(force as Real),
    }
}

fn drive(axis: &plain::Axis) -> Drive {
    let mut drive = with_target(Drive::FREE, axis.target)
        .with_limits(axis.lower as Real, axis.upper as Real)
        .with_max_force(axis.max_force as Real)
        .with_max_speed(axis.max_speed as Real)
        .with_speed_limit(axis.speed_limit as Real)
        .with_damping(axis.damping as Real)
        .with_friction(axis.friction as Real)
        .with_armature(axis.armature as Real);
    if let Some(servo) = axis.servo {
        drive = drive.with_servo_stiffness(convert::stiffness(servo));
    }
    axis.spring.map_or(drive, |spring| drive.with_spring(spring.rest as Real, convert::stiffness(spring.stiffness)))
}

pub(super) fn joint_def(joint: &plain::Joint, a: BodyId, b: BodyId) -> JointDef {
    let def = match joint.kind {
        JointKind::Weld => JointDef::weld(a, b),
        JointKind::Hinge => JointDef::hinge(a, b),
        JointKind::Slider => JointDef::slider(a, b),
        JointKind::Ball => JointDef::ball(a, b),
        JointKind::Universal => JointDef::universal(a, b),
        JointKind::Cylindrical => JointDef::cylindrical(a, b),
        JointKind::Planar => JointDef::planar(a, b),
        JointKind::PointOnLine => JointDef::point_on_line(a, b),
        JointKind::Distance => JointDef::distance(a, b),
        // A cone of no width leaves only the twist.
        JointKind::Cone { swing: 0.0 } => JointDef::hinge(a, b),
        JointKind::Cone { swing } => JointDef::cone(a, b, swing as Real),
        JointKind::Screw { pitch } => JointDef::screw(a, b, pitch as Real),
        JointKind::General => JointDef::general(a, b),
    };
    let mut def = def
        .frames(convert::pose(joint.parent_frame), convert::pose(joint.child_frame))
        .collide(joint.collide)
        .breaks_at(joint.break_force as Real, joint.break_torque as Real);
    for (axis, given) in axes(joint.kind).zip(&joint.axes).filter(|(_, given)| **given != plain::Axis::FREE) {
        def = def.drive(axis, drive(given)).starting_near(axis, given.start as Real);
    }
    joint.softness.map(convert::softness).into_iter().fold(def, JointDef::softness)
}
