//! `<joint>`.

use std::f64::consts::TAU;

use taut_scene::{Axis, AxisId, Coupling, Joint, JointKind, Pose, Quat, Spring, Stiffness, Vec3};

use super::Reader;
use super::model::{Frame, Model};
use crate::robot::{Host, unbounded_if_huge, z_along};
use crate::xml::{Field, Node, OrDefault};
use crate::{Diagnostic, Result};

/// Each type, what it becomes, and how many of `<axis>` and `<axis2>` it moves along.
const TYPES: [(&str, JointKind, usize); 9] = [
    ("revolute", JointKind::Hinge, 1),
    ("continuous", JointKind::Hinge, 1),
    ("prismatic", JointKind::Slider, 1),
    ("fixed", JointKind::Weld, 0),
    ("ball", JointKind::Ball, 0),
    ("universal", JointKind::Universal, 2),
    ("revolute2", JointKind::Universal, 2),
    ("screw", JointKind::Screw { pitch: 0.0 }, 1),
    ("gearbox", JointKind::General, 0),
];

pub(super) const AXIS_TAGS: [&str; 2] = ["axis", "axis2"];

const JOINT_ELEMENTS: &str = "parent child pose axis axis2 physics sensor frame screw_thread_pitch thread_pitch \
    gearbox_ratio gearbox_reference_body";

/// Axes whose cosine is within this of 0 or 1 count as square or parallel: files round angles to a few digits.
pub(super) const AXIS_TOLERANCE: f64 = 1e-3;

/// A gearbox: the child turns by −ratio times the parent's turn, both measured from the reference body.
#[derive(Clone)]
pub(super) struct Gearbox {
    pub reference: Option<usize>,
    /// The parent and the child, each with its axis in its own frame.
    pub wheels: [(usize, Vec3); 2],
    pub ratio: f64,
    /// The error if no hinge holds one of the wheels to the reference body.
    pub unhinged: Diagnostic,
}

fn joint_type(node: Node) -> Result<(&'static str, JointKind, usize)> {
    let field = node.require_attribute("type")?;
    TYPES.into_iter().find(|known| known.0.eq_ignore_ascii_case(field.text())).ok_or_else(|| {
        field
            .error("there is no such joint type")
            .cure(format!("give one of {}", TYPES.map(|known| known.0).join(", ")))
    })
}

pub(super) fn axis_elements(node: Node) -> usize {
    joint_type(node).map_or(0, |known| known.2)
}

pub(super) fn child_name(node: Node) -> Result<Field> {
    let child = node.require_field("child")?;
    if child.text() == "world" {
        return Err(child.error("the world cannot be a joint's child").cure("swap the parent and the child"));
    }
    Ok(child)
}

impl Reader<'_, '_> {
    pub(super) fn read_joint(&mut self, node: Node, name: &str, frame: Frame, model: &mut Model) -> Result<()> {
        self.context.ignore_others(node, JOINT_ELEMENTS);
        self.ignore_tuning(
            node.all("physics").flat_map(Node::children).filter(|child| child.tag() != "provide_feedback"),
        );
        let (type_name, mut kind, axis_count) = joint_type(node)?;
        let parent = carrier(node.require_field("parent")?, model)?;
        let child = frame.link.filter(|child| parent.is_none_or(|parent| parent.0 != child.0)).ok_or_else(|| {
            node.error("the parent and the child are the same body").cure("name frames on two different links")
        })?;
        let directions = [self.direction(node, 0, frame, model)?, self.direction(node, 1, frame, model)?];
        let aligned = match axis_count {
            0 => frame.pose,
            1 => frame.pose * z_along(directions[0]),
            _ => frame.pose * self.cross_frame(node, directions),
        };
        if let JointKind::Screw { pitch } = &mut kind {
            *pitch = screw_pitch(node)?;
        }
        let mut joint = Joint::new(name, kind, parent.map(|parent| parent.0), child.0);
        joint.parent_frame = parent.map_or(aligned, |parent| parent.1.to_local(aligned));
        joint.child_frame = child.1.to_local(aligned);
        for (index, axis) in
            AXIS_TAGS.iter().take(axis_count).enumerate().filter_map(|(i, tag)| Some((i, node.find(tag)?)))
        {
            joint.axes[index] = self.read_axis(axis, type_name != "continuous")?;
            if let Some(mimic) = axis.find("mimic") {
                model.couplings.push(read_mimic(mimic, AxisId { joint: model.joints.len(), axis: index }, model)?);
            }
        }
        match type_name {
            "ball" => self.read_ball(node, &mut joint)?,
            "gearbox" => {
                let axes = directions.map(|direction| frame.pose.rotation.rotate(direction));
                let gearbox = self.read_gearbox(node, [parent, Some(child)], axes, model)?;
                model.gearboxes.extend(gearbox);
            }
            _ => {}
        }
        joint.parent.into_iter().chain([joint.child]).for_each(|body| model.mark_jointed(body));
        let host = Host::Joint { index: model.joints.len(), child: child.1, parent };
        self.read_sensors(node, (name, host), frame.pose, child, model);
        model.joints.push((joint, type_name));
        Ok(())
    }

    /// The unit direction of the first or second axis, in the joint's frame.
    fn direction(&mut self, joint: Node, index: usize, frame: Frame, model: &Model) -> Result<Vec3> {
        let Some(axis) = joint.find(AXIS_TAGS[index]) else { return Ok(Vec3::Z) };
        let direction = axis.field("xyz").parse_or(Vec3::Z, Field::direction)?;
        let flag = axis.field("use_parent_model_frame");
        let in_model = flag.parse_or(self.version < 5, Field::flag)?;
        if let Some(flag) = flag.filter(|_| in_model && self.version >= 7) {
            let warning = flag.error("ignored, as in Gazebo since SDFormat 1.7");
            self.context.warn(warning.cure("write <xyz expressed_in=\"__model__\">"));
        }
        let basis = match axis.find("xyz").and_then(|xyz| xyz.attribute("expressed_in")) {
            Some(name) => model.frame(name)?.pose.rotation,
            None if in_model && self.version < 7 => Quat::IDENTITY,
            None => return Ok(direction),
        };
        Ok((frame.pose.rotation.inverse() * basis).rotate(direction))
    }

    /// The frame whose z is the first axis and whose x is the second.
    fn cross_frame(&mut self, node: Node, [first, second]: [Vec3; 2]) -> Pose {
        let across = second - first * first.dot(second);
        if first.dot(second).abs() > AXIS_TOLERANCE {
            let warning = node.error("the two axes are not square to each other, so the second is turned until it is");
            self.context.warn(warning.cure("for skewed axes, use two revolute joints and a link between them"));
        }
        match across.normalized().filter(|_| across.length() > AXIS_TOLERANCE) {
            Some(x) => Pose::new(Vec3::ZERO, Quat::from_axes(x, first.cross(x), first)),
            None => z_along(first),
        }
    }

    fn read_axis(&mut self, node: Node, has_range: bool) -> Result<Axis> {
        self.context.ignore_others(node, "xyz limit dynamics mimic use_parent_model_frame");
        let mut axis = Axis::FREE;
        if let Some(limit) = node.find("limit") {
            self.context.ignore_others(limit, "lower upper effort velocity");
            let bound = |tag, default| limit.field(tag).parse_or(default, Field::bound).map(unbounded_if_huge);
            let cap = |tag| bound(tag, -1.0).map(|cap: f64| if cap < 0.0 { f64::INFINITY } else { cap });
            axis.max_force = cap("effort")?;
            axis.max_speed = cap("velocity")?;
            axis.speed_limit = self.speed_limit(limit, axis.max_speed)?;
            let lower = bound("lower", axis.lower)?;
            let upper = bound("upper", axis.upper)?;
            if lower > upper {
                self.context
                    .warn(limit.error("the lower limit is above the upper, so neither holds").cure("swap them"));
            } else if has_range {
                axis.lower = lower;
                axis.upper = upper;
            }
        }
        if let Some(dynamics) = node.find("dynamics") {
            self.context.ignore_others(dynamics, "damping friction spring_reference spring_stiffness");
            let amount = |tag| dynamics.field(tag).parse_or(0.0, Field::non_negative);
            axis.damping = amount("damping")?;
            axis.friction = amount("friction")?;
            let rest = dynamics.field("spring_reference").parse_or(0.0, Field::number)?;
            let stiffness = amount("spring_stiffness")?;
            axis.spring =
                (stiffness > 0.0).then_some(Spring::new(rest, Stiffness::Physical { stiffness, damping: 0.0 }));
        }
        Ok(axis)
    }

    /// In gz-sim the limit on velocity holds whatever moves the joint. In a converted URDF it caps only the motor.
    fn speed_limit(&mut self, limit: Node, max_speed: f64) -> Result<f64> {
        let Some(velocity) = limit.field("velocity") else { return Ok(f64::INFINITY) };
        if velocity.node().attribute("taut:motor_only").parse_or(false, Field::flag)? {
            return Ok(f64::INFINITY);
        }
        if max_speed == 0.0 {
            self.context.warn_once("zero velocity", || {
                let warning =
                    velocity.error("zero, as exporters leave it, stops the motor but does not lock the joint");
                warning.cure("give the real limit, or -1 for none")
            });
            return Ok(f64::INFINITY);
        }
        Ok(max_speed)
    }

    /// A ball joint's `<axis>` gives the dynamics of all three turns.
    fn read_ball(&mut self, node: Node, joint: &mut Joint) -> Result<()> {
        let Some(given) = node.find("axis") else { return Ok(()) };
        let mut axis = self.read_axis(given, true)?;
        if axis.lower.is_finite() || axis.upper.is_finite() || given.find("mimic").is_some() {
            self.context.warn(given.error("a ball joint has no limits and no mimic, so they are ignored"));
        }
        axis.lower = Axis::FREE.lower;
        axis.upper = Axis::FREE.upper;
        joint.axes.fill(axis);
        Ok(())
    }

    fn read_gearbox(
        &mut self,
        node: Node,
        wheels: [Option<(usize, Pose)>; 2],
        axes: [Vec3; 2],
        model: &Model,
    ) -> Result<Option<Gearbox>> {
        let (Some(reference), [Some(parent), Some(child)]) = (node.field("gearbox_reference_body"), wheels) else {
            let warning = node.error("this gearbox couples nothing");
            self.context.warn(warning.cure("give it two links and a <gearbox_reference_body>"));
            return Ok(None);
        };
        let wheel = |(index, pose): (usize, Pose), axis| (index, pose.rotation.inverse().rotate(axis));
        Ok(Some(Gearbox {
            reference: carrier(reference, model)?.map(|link| link.0),
            wheels: [wheel(parent, axes[0]), wheel(child, axes[1])],
            ratio: node.field("gearbox_ratio").parse_or(1.0, Field::number)?,
            unhinged: reference
                .error("a gearbox needs each of its links on a revolute joint to this body, about the gearbox's axis")
                .cure("add those joints, or use <mimic>"),
        }))
    }
}

/// The link that carries a named frame; `None` for the world.
fn carrier(name: Field, model: &Model) -> Result<Option<(usize, Pose)>> {
    if name.text() == "world" { Ok(None) } else { Ok(model.frame(name)?.link) }
}

/// In m/rad. The older `<thread_pitch>` is in rad/m, and positive for a left-handed thread.
fn screw_pitch(node: Node) -> Result<f64> {
    match (node.field("screw_thread_pitch"), node.field("thread_pitch")) {
        (None, Some(old)) if old.number()? == 0.0 => {
            Err(old.error("this cannot be zero").cure("use a prismatic joint"))
        }
        (None, Some(old)) => Ok(-1.0 / old.number()?),
        (new, _) => Ok(new.parse_or(1.0, Field::number)? / TAU),
    }
}

/// follower = multiplier × (leader − reference) + offset.
fn read_mimic(node: Node, follower: AxisId, model: &Model) -> Result<Coupling> {
    let index = node.attribute("axis").parse_or(0, |field| {
        let index = AXIS_TAGS.iter().position(|&tag| tag == field.text());
        index.ok_or_else(|| field.error("there is no such axis").cure("give axis or axis2"))
    })?;
    let name = node.require_attribute("joint")?;
    let leader = model.axis(name, index)?;
    if leader == follower {
        return Err(name.error("an axis cannot mimic itself").cure("name another joint"));
    }
    let number = |tag, default| node.field(tag).parse_or(default, Field::number);
    let ratio = number("multiplier", 1.0)?;
    Ok(Coupling::new(leader, follower, ratio, number("offset", 0.0)? - ratio * number("reference", 0.0)?))
}
