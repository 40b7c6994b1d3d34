//! Reads joints, what acts on their axes, and couplings.

use std::f64::consts::TAU;

use taut_scene::{Axis, AxisId, Coupling, Joint, JointKind, Pose, Quat, Scene, Spring, Stiffness, Target, Vec3};

use super::Reader;
use super::bodies::softness;
use super::shapes::{POSE_KEYS, pose};
use super::value::{Keys, Table, Value};
use crate::{Result, suggest};

/// What acts on an axis.
pub(super) const AXIS_KEYS: Keys = &[
    "limits",
    "target_position",
    "target_velocity",
    "target_force",
    "max_force",
    "max_speed",
    "speed_limit",
    "servo",
    "spring",
    "damping",
    "friction",
    "armature",
    "turns",
];

/// Keys that act on the starting pose, and so wait until every joint is there.
pub(super) const START_KEYS: Keys = &["start", "hold", "lock"];

/// The sub-tables for single axes.
pub(super) const AXIS_NAMES: Keys = &["x", "y", "z", "rx", "ry", "rz"];

/// What holds for a whole joint.
pub(super) const STRENGTH_KEYS: Keys = &["collide", "softness", "break_force", "break_torque"];

pub(super) const KIND_KEYS: Keys = &["type", "swing", "pitch"];

const PLACE_KEYS: Keys =
    &["name", "parent", "child", "anchor", "parent_anchor", "axis", "x_axis", "parent_frame", "child_frame", "length"];

const COUPLING_KEYS: Keys = &["leader", "follower", "leader_axis", "follower_axis", "ratio", "offset", "play"];
const SECOND_LEADER_KEYS: Keys = &["second_leader", "second_leader_axis", "second_ratio"];

const KINDS: &[(&str, JointKind)] = &[
    ("weld", JointKind::Weld),
    ("hinge", JointKind::Hinge),
    ("slider", JointKind::Slider),
    ("ball", JointKind::Ball),
    ("universal", JointKind::Universal),
    ("cylindrical", JointKind::Cylindrical),
    ("planar", JointKind::Planar),
    ("point_on_line", JointKind::PointOnLine),
    ("rod", JointKind::Distance),
    ("rope", JointKind::Distance),
    ("distance", JointKind::Distance),
    ("cone", JointKind::Cone { swing: 0.0 }),
    ("screw", JointKind::Screw { pitch: 0.0 }),
    ("general", JointKind::General),
];

pub(super) fn kind(table: &Table, default: Option<JointKind>) -> Result<JointKind> {
    let mut kind = match (table.get("type"), default) {
        (None, Some(default)) => default,
        _ => table.need("type")?.choice(KINDS)?,
    };
    match &mut kind {
        JointKind::Cone { swing } => *swing = table.need("swing")?.at_least_zero()?,
        _ => table.forbid(&["swing"], "only a cone joint has a swing")?,
    }
    match &mut kind {
        JointKind::Screw { pitch } => *pitch = table.need("pitch")?.number()?,
        JointKind::Weld
        | JointKind::Hinge
        | JointKind::Slider
        | JointKind::Ball
        | JointKind::Universal
        | JointKind::Cylindrical
        | JointKind::Planar
        | JointKind::PointOnLine
        | JointKind::Distance
        | JointKind::Cone { .. }
        | JointKind::General => table.forbid(&["pitch"], "only a screw joint has a pitch")?,
    }
    Ok(kind)
}

fn stiffness(table: &Table) -> Result<Stiffness> {
    match table.one_of(&["frequency", "stiffness"])? {
        Some(frequency) if frequency.key == "frequency" => {
            table.forbid(&["damping"], "a frequency goes with `damping_ratio`")?;
            let damping_ratio = table.read("damping_ratio", Value::at_least_zero)?.unwrap_or(1.0);
            Ok(Stiffness::Tuned(taut_scene::Softness { frequency: frequency.positive()?, damping_ratio }))
        }
        Some(stiffness) => {
            table.forbid(&["damping_ratio"], "a stiffness goes with `damping`")?;
            let damping = table.read("damping", Value::at_least_zero)?.unwrap_or(0.0);
            Ok(Stiffness::Physical { stiffness: stiffness.at_least_zero()?, damping })
        }
        None => Err(table.whole.error("this has no strength", "give `frequency` or `stiffness`")),
    }
}

/// `slack` is where a spring rests unless it says otherwise.
fn apply_axis(table: &Table, axis: &mut Axis, slack: f64) -> Result<()> {
    const STIFFNESS_KEYS: Keys = &["frequency", "damping_ratio", "stiffness", "damping"];
    if let Some(limits) = table.get("limits") {
        [axis.lower, axis.upper] = limits.array(Value::unbounded)?;
        if axis.lower > axis.upper || axis.lower == f64::INFINITY || axis.upper == f64::NEG_INFINITY {
            return Err(limits.error("no position lies within these", "give the lower limit first"));
        }
    }
    if let Some(target) = table.one_of(&["target_position", "target_velocity", "target_force"])? {
        axis.target = Some(match target.key {
            "target_position" => Target::Position(target.number()?),
            "target_velocity" => Target::Velocity(target.number()?),
            _ => Target::Force(target.number()?),
        });
    }
    table.set("max_force", &mut axis.max_force, Value::cap)?;
    table.set("max_speed", &mut axis.max_speed, Value::cap)?;
    table.set("speed_limit", &mut axis.speed_limit, Value::cap)?;
    table.set("servo", &mut axis.servo, |servo| stiffness(&servo.table(&[STIFFNESS_KEYS])?))?;
    table.set("spring", &mut axis.spring, |spring| {
        let spring = spring.table(&[&["rest"], STIFFNESS_KEYS])?;
        Ok(Spring::new(spring.read("rest", Value::number)?.unwrap_or(slack), stiffness(&spring)?))
    })?;
    table.set("damping", &mut axis.damping, Value::at_least_zero)?;
    table.set("friction", &mut axis.friction, Value::at_least_zero)?;
    table.set("armature", &mut axis.armature, Value::at_least_zero)?;
    table.set("turns", &mut axis.start, |turns| Ok(turns.number()?.round() * TAU))
}

/// The index of the axis that a name such as `rz` stands for.
fn axis_index(kind: JointKind, name: &str, value: Value) -> Result<usize> {
    let names: Vec<_> = kind.dofs().iter().map(|dof| dof.name()).collect();
    let unknown =
        || value.error(format!("a {} joint has no such axis", kind.name()), suggest(name, names.iter().copied()));
    names.iter().position(|&known| known == name).ok_or_else(unknown)
}

/// Applies a table's keys to the whole joint and to every axis, then its sub-tables to their own axes.
pub(super) fn apply_joint(table: &Table, joint: &mut Joint, slack: f64) -> Result<()> {
    table.set("collide", &mut joint.collide, Value::flag)?;
    table.set("softness", &mut joint.softness, softness)?;
    table.set("break_force", &mut joint.break_force, Value::cap)?;
    table.set("break_torque", &mut joint.break_torque, Value::cap)?;
    if joint.axes.is_empty() {
        table.forbid(&[AXIS_KEYS, START_KEYS].concat(), "a weld has no axis for this to act on")?;
    }
    joint.axes.iter_mut().try_for_each(|axis| apply_axis(table, axis, slack))?;
    for value in AXIS_NAMES.iter().filter_map(|name| table.get(name)) {
        let axis = &mut joint.axes[axis_index(joint.kind, value.key, value)?];
        if value.is_table() {
            apply_axis(&value.table(&[AXIS_KEYS])?, axis, slack)?;
        } else {
            *axis = value.choice(&[("locked", Axis::limited(0.0, 0.0)), ("free", Axis::FREE)])?;
        }
    }
    Ok(())
}

/// Moves a joint to `start`: one number for its first axis, or a list with one for each.
pub(super) fn apply_start(scene: &mut Scene, joint: usize, start: Value) -> Result<()> {
    let positions = if start.is_list() { start.list(Value::number)? } else { vec![start.number()?] };
    for (axis, position) in positions.into_iter().enumerate() {
        scene.set_joint_position(AxisId { joint, axis }, position).map_err(|error| start.locate(error.into()))?;
    }
    Ok(())
}

/// Gives each of a joint's axes a position target where it now stands.
pub(super) fn hold(scene: &mut Scene, joint: usize) {
    for axis in 0..scene.joints[joint].axes.len() {
        scene.joints[joint].axes[axis].target = scene.joint_position(AxisId { joint, axis }).map(Target::Position);
    }
}

pub(super) fn apply_hold_and_lock(scene: &mut Scene, joint: usize, table: &Table) -> Result<()> {
    if table.read("hold", Value::flag)? == Some(true) {
        table.forbid(&["target_position", "target_velocity", "target_force"], "`hold` sets the target")?;
        hold(scene, joint);
    }
    if table.read("lock", Value::flag)? == Some(true) {
        scene.lock_joint(joint);
    }
    Ok(())
}

/// The frame's orientation in the world: z along `axis`, and x along `x_axis` if that is given.
fn orientation(table: &Table) -> Result<Quat> {
    let z = table.read("axis", Value::direction)?.unwrap_or(Vec3::Z);
    let Some(value) = table.get("x_axis") else { return Ok(Quat::between(Vec3::Z, z)) };
    let x = value.direction()?;
    if x.dot(z).abs() > 1e-3 {
        return Err(value.error("this is not at a right angle to `axis`", "give a direction that is"));
    }
    let y = z.cross(x).normalized().unwrap_or(Vec3::Y);
    Ok(Quat::from_axes(y.cross(z), y, z))
}

fn place(table: &Table, joint: &mut Joint, parent: Pose, child: Pose) -> Result<()> {
    if table.get("parent_frame").or(table.get("child_frame")).is_some() {
        table.forbid(&["anchor", "parent_anchor", "axis", "x_axis"], "the frames already place the joint")?;
        joint.parent_frame = pose(&table.need("parent_frame")?.table(&[POSE_KEYS])?)?;
        joint.child_frame = pose(&table.need("child_frame")?.table(&[POSE_KEYS])?)?;
        return Ok(());
    }
    let anchor = table.read("anchor", Value::vector)?.unwrap_or(child.position);
    let rotation = orientation(table)?;
    let other_end = if joint.kind == JointKind::Distance { parent.position } else { anchor };
    let parent_anchor = table.read("parent_anchor", Value::vector)?.unwrap_or(other_end);
    joint.parent_frame = parent.to_local(Pose::new(parent_anchor, rotation));
    joint.child_frame = child.to_local(Pose::new(anchor, rotation));
    Ok(())
}

impl<'a> Reader<'a> {
    /// Adds a joint, and returns its table for the keys that have to wait.
    pub(super) fn joint(&mut self, section: Value<'a>) -> Result<(usize, Table<'a>)> {
        let table = section.table(&[KIND_KEYS, PLACE_KEYS, STRENGTH_KEYS, AXIS_KEYS, START_KEYS, AXIS_NAMES])?;
        let parent = table.read("parent", |name| self.find_body(name))?.flatten();
        let named = table.need("child")?;
        let child = self.find_body(named)?.filter(|&child| Some(child) != parent);
        let child = child
            .ok_or_else(|| named.error("a joint's child cannot be the world or its own parent", "name another body"))?;
        let mut joint = Joint::new(self.name(&table)?, kind(&table, None)?, parent, child);
        let parent = self.loaded.scene.pose_of(parent);
        let child = self.loaded.scene.bodies[child].pose;
        place(&table, &mut joint, parent, child)?;
        let gap = if joint.kind == JointKind::Distance { joint.offset(parent, child).position.length() } else { 0.0 };
        let length = table.read("length", Value::positive)?.unwrap_or(gap);
        match table.need("type")?.text()? {
            "rod" => joint.axes[0] = Axis::limited(length, length),
            "rope" => joint.axes[0].upper = length,
            _ => table.forbid(&["length"], "only a rod or a rope has a length")?,
        }
        apply_joint(&table, &mut joint, length)?;
        Ok((self.add_joint(joint, &table)?, table))
    }

    pub(super) fn coupled_axis(&self, table: &Table<'a>, key: &str) -> Result<AxisId> {
        let named = table.need(key)?;
        let joint = self.find_joint(named)?;
        let kind = self.loaded.scene.joints[joint].kind;
        if kind == JointKind::Weld {
            return Err(named.error("a weld has no axis", "name a joint that moves"));
        }
        let axis = table.read(&format!("{key}_axis"), |name| axis_index(kind, name.text()?, name))?;
        Ok(AxisId { joint, axis: axis.unwrap_or(0) })
    }

    pub(super) fn coupling(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[COUPLING_KEYS, SECOND_LEADER_KEYS])?;
        let leader = self.coupled_axis(&table, "leader")?;
        let follower = self.coupled_axis(&table, "follower")?;
        if leader == follower {
            return Err(table.need("follower")?.error("this is the leader too", "name another joint"));
        }
        let ratio = table.read("ratio", Value::number)?.unwrap_or(1.0);
        let offset = table.read("offset", Value::number)?.unwrap_or(0.0);
        let mut coupling = Coupling::new(leader, follower, ratio, offset);
        coupling.play = table.read("play", Value::at_least_zero)?.unwrap_or(0.0);
        if table.get("second_leader").is_some() {
            let ratio = table.read("second_ratio", Value::number)?.unwrap_or(1.0);
            coupling.second_leader = Some((self.coupled_axis(&table, "second_leader")?, ratio));
        } else {
            table.forbid(SECOND_LEADER_KEYS, "this goes with `second_leader`")?;
        }
        self.loaded.scene.couplings.push(coupling);
        Ok(())
    }
}
