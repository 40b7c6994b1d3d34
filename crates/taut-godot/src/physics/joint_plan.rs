//! Works out the taut joint for one of Godot's.
//!
//! Godot's angles and angular speeds count clockwise, and taut's anticlockwise. A joint with one body has the world as its
//! first, as it does with Jolt.

use std::f32::consts::{PI, TAU};

use godot::prelude::*;
use taut::{Axis, BodyId, Drive, JointDef, JointId, Pose, Stiffness, World};

use super::convert::{split, to_taut};
use super::joint::{Joint, JointType, Values};
use super::object::Object;
use super::table::Table;
use crate::Result;

/// A cone that is narrower than this, in rad, is locked.
const LEAST_SWING: f32 = 1e-3;
const LOCKED: Drive = Drive { lower: 0.0, upper: 0.0, ..Drive::FREE };

/// How the three turns are measured.
#[derive(Clone, Copy, PartialEq)]
enum Turns {
    /// About z, then y, then x.
    Euler,
    RotationVector,
    SwingAndTwist,
}

#[derive(Clone, PartialEq)]
pub struct Plan {
    bodies: [BodyId; 2],
    frames: [Pose<f64>; 2],
    turns: Turns,
    collide: bool,
    /// In the order of [`Axis::ALL`].
    drives: [Drive; 6],
}

/// A joint's freedom, apart from its bodies.
struct Freedom {
    /// taut's axes within Godot's frame.
    axes: Basis,
    turns: Turns,
    drives: [Drive; 6],
}

impl Plan {
    /// With the space that it belongs in. None unless all its bodies are in one.
    pub fn new(joint: &Joint, objects: &Table<Object>) -> Option<(Rid, Self)> {
        let freedom = Freedom::of(joint)?;
        let first = objects.find(joint.bodies[0]?)?;
        let side = |object: Option<&Object>, frame: Transform3D| {
            let stretch = object.and_then(|object| object.stretch).unwrap_or(Basis::IDENTITY);
            let turned = Transform3D::new(stretch * frame.basis, Vector3::ZERO);
            let rotation =
                |transform| split(transform).map_or(taut::Quat::IDENTITY.to_f64(), |(pose, _)| pose.rotation);
            let rotation = rotation(turned) * rotation(Transform3D::new(freedom.axes, Vector3::ZERO));
            let id = match object {
                Some(object) => object.place.filter(|place| place.space == first.space())?.id,
                None => BodyId::WORLD,
            };
            Some((id, Pose { position: to_taut(stretch * frame.origin).to_f64(), rotation }))
        };
        let own = side(Some(first), joint.frames[0])?;
        let sides = match joint.bodies[1] {
            Some(second) => [own, side(Some(objects.find(second)?), joint.frames[1])?],
            None => [side(None, joint.frames[1])?, own],
        };
        let plan = Self {
            bodies: sides.map(|side| side.0),
            frames: sides.map(|side| side.1),
            turns: freedom.turns,
            collide: !joint.disables_collisions,
            drives: freedom.drives,
        };
        Some((first.space(), plan))
    }

    pub fn def(&self) -> JointDef {
        let [a, b] = self.bodies;
        let mut def = match self.turns {
            Turns::Euler => JointDef::general(a, b),
            Turns::RotationVector => JointDef::ball(a, b),
            Turns::SwingAndTwist => JointDef::cone(a, b, PI),
        };
        for (axis, drive) in Axis::ALL.into_iter().zip(self.drives) {
            def = if drive == LOCKED { def.lock(axis) } else { def.unlock(axis).starting_near(axis, middle(drive)) };
            if drive != LOCKED && drive != Drive::FREE {
                def = def.drive(axis, drive);
            }
        }
        def.frames(self.frames[0], self.frames[1]).collide(self.collide)
    }

    /// A motor's or a spring's target may change in every frame, which must not cost the joint its warm start.
    pub fn differs_only_in_drives(&self, old: &Self) -> bool {
        let locks = |plan: &Self| plan.drives.map(|drive| drive == LOCKED);
        locks(self) == locks(old) && *old == Self { drives: old.drives, ..self.clone() }
    }

    pub fn update_drives(&self, old: &Self, world: &mut World, id: JointId) -> Result<()> {
        for ((axis, drive), old) in Axis::ALL.into_iter().zip(self.drives).zip(old.drives) {
            if drive != old {
                world.set_drive(id, axis, drive.with_limits(drive.lower, drive.upper))?;
            }
            // taut counts whole turns, which a new limit or spring must not wind back.
            if (drive.lower, drive.upper, drive.spring.is_some()) != (old.lower, old.upper, old.spring.is_some()) {
                world.set_joint_turn(id, axis, f64::from(middle(drive)))?;
            }
        }
        Ok(())
    }
}

fn middle(drive: Drive) -> f32 {
    Some(0.5 * (drive.lower + drive.upper)).filter(|middle| middle.is_finite()).unwrap_or(0.0)
}

/// Limits that are the wrong way round leave the axis free.
fn slide(lower: f32, upper: f32) -> Drive {
    if lower <= upper { Drive::FREE.with_limits(lower, upper) } else { Drive::FREE }
}

/// So do limits that allow a whole turn.
fn turn(lower: f32, upper: f32) -> Drive {
    if upper - lower < TAU - 1e-4 { slide(-upper, -lower) } else { Drive::FREE }
}

impl Freedom {
    fn of(joint: &Joint) -> Option<Self> {
        let values = joint.values.first()?;
        // Godot's sliders and cones lie along x, and taut's along z.
        let along_x = Basis::from_cols(Vector3::UP, Vector3::BACK, Vector3::RIGHT);
        let (axes, turns, drives) = match joint.kind {
            JointType::Empty => return None,
            JointType::Pin => (
                Basis::IDENTITY,
                Turns::RotationVector,
                [LOCKED, LOCKED, LOCKED, Drive::FREE, Drive::FREE, Drive::FREE],
            ),
            JointType::Hinge => {
                (Basis::IDENTITY, Turns::Euler, [LOCKED, LOCKED, LOCKED, LOCKED, LOCKED, hinge(values)])
            }
            JointType::Slider => {
                let along = slide(
                    values.number("linear_limit", "lower_distance"),
                    values.number("linear_limit", "upper_distance"),
                );
                let about =
                    turn(values.number("angular_limit", "lower_angle"), values.number("angular_limit", "upper_angle"));
                (along_x, Turns::Euler, [LOCKED, LOCKED, along, LOCKED, LOCKED, about])
            }
            JointType::ConeTwist => {
                let swing = values.number("", "swing_span");
                let twist = turn(-values.number("", "twist_span"), values.number("", "twist_span"));
                let cone = Drive::FREE.with_limits(f32::NEG_INFINITY, if swing < 0.0 { PI } else { swing.min(PI) });
                match (0.0..LEAST_SWING).contains(&swing) {
                    true => (along_x, Turns::Euler, [LOCKED, LOCKED, LOCKED, LOCKED, LOCKED, twist]),
                    false => (along_x, Turns::SwingAndTwist, [LOCKED, LOCKED, LOCKED, cone, Drive::FREE, twist]),
                }
            }
            JointType::Generic6Dof => return Some(Self::generic(&joint.values)),
        };
        Some(Self { axes, turns, drives })
    }

    /// Euler angles fail where the second reaches a right angle, so the axis that turns least is made the second. The one that
    /// turns most is the last, which is fixed in the second body, as a steered wheel's axle is.
    fn generic(values: &[Values]) -> Self {
        let range = |axis: usize| {
            let drive = generic_turn(&values[axis], 1.0);
            drive.upper - drive.lower
        };
        // Of equals, x is the twist.
        let mut by_range = [1, 2, 0];
        by_range.sort_by(|&a, &b| range(a).total_cmp(&range(b)));
        let [least, between, most] = by_range;
        let [x, y, z] = [most, least, between].map(|axis| Basis::IDENTITY.rows[axis]);
        let handedness = x.cross(y).dot(z);
        let order = [(most, 1.0), (least, handedness), (between, 1.0)];
        let [slide_x, slide_y, slide_z] = order.map(|(axis, sign)| generic_slide(&values[axis], sign));
        let [turn_x, turn_y, turn_z] = order.map(|(axis, sign)| generic_turn(&values[axis], sign));
        let turns = if turn_y.lower.abs().max(turn_y.upper) < 0.5 * PI { Turns::Euler } else { Turns::RotationVector };
        let drives = [slide_x, slide_y, slide_z, turn_x, turn_y, turn_z];
        Self { axes: Basis::from_cols(x, y * handedness, z), turns, drives }
    }
}

fn hinge(values: &Values) -> Drive {
    let mut drive = Drive::FREE;
    if values.is_on("angular_limit") {
        drive = turn(values.number("angular_limit", "lower"), values.number("angular_limit", "upper"));
    }
    if values.is_on("motor") && drive != LOCKED {
        let ticks = godot::classes::Engine::singleton().get_physics_ticks_per_second() as f32;
        let max_torque = values.number("motor", "max_impulse").max(0.0) * ticks;
        drive = drive.with_velocity(-values.number("motor", "target_velocity")).with_max_force(max_torque);
    }
    drive
}

/// `sign` is −1 if taut's axis runs against Godot's.
fn generic_slide(values: &Values, sign: f32) -> Drive {
    let limits = ["lower_distance", "upper_distance"].map(|name| sign * values.number("linear_limit", name));
    let [lower, upper] = if sign > 0.0 { limits } else { [limits[1], limits[0]] };
    let drive = if values.is_on("linear_limit") { slide(lower, upper) } else { Drive::FREE };
    powered(drive, values, ["linear_motor", "linear_spring"], sign)
}

fn generic_turn(values: &Values, sign: f32) -> Drive {
    let limits = ["lower_angle", "upper_angle"].map(|name| sign * values.number("angular_limit", name));
    let [lower, upper] = if sign > 0.0 { limits } else { [limits[1], limits[0]] };
    let drive = if values.is_on("angular_limit") { turn(lower, upper) } else { Drive::FREE };
    powered(drive, values, ["angular_motor", "angular_spring"], -sign)
}

fn powered(mut drive: Drive, values: &Values, [motor, spring]: [&str; 2], sign: f32) -> Drive {
    if drive.lower == drive.upper {
        return drive;
    }
    if values.is_on(motor) {
        let max_force = values.number(motor, "force_limit").max(0.0);
        drive = drive.with_velocity(sign * values.number(motor, "target_velocity")).with_max_force(max_force);
    }
    if values.is_on(spring) {
        let [stiffness, damping] = ["stiffness", "damping"].map(|name| values.number(spring, name).max(0.0));
        drive = drive
            .with_spring(sign * values.number(spring, "equilibrium_point"), Stiffness::Physical { stiffness, damping });
    }
    drive
}
