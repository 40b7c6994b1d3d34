//! Writes joints.
//!
//! An SDFormat joint is at zero in the poses that the file gives, so its limits, spring and mimic are shifted by the
//! position at which it starts in the scene.

use std::f64::consts::TAU;

use taut_scene::{Axis, AxisId, Joint, JointKind, Stiffness, Target, Vec3};

use super::Writer;
use super::text::numbers;
use crate::robot::NO_LIMIT;
use crate::sdf::joint::AXIS_TAGS;
use crate::{Diagnostic, Result};

/// A joint within this many m or rad of zero is at zero, and the rest is rounding.
const AT_ZERO: f64 = 1e-9;

impl Writer<'_> {
    pub(super) fn joint(&mut self, index: usize) -> Result<()> {
        let joint = &self.scene.joints[index];
        let (model, name) = &self.plan.joints[index];
        if joint.kind == JointKind::General && joint.axes.iter().all(|axis| *axis == Axis::FREE) {
            self.losses.note(true, &joint.name, "a joint that leaves every axis free, so it is left out");
            return Ok(());
        }
        let type_name = type_name(joint)?;
        let offset = joint.offset(self.scene.pose_of(joint.parent), self.scene.bodies[joint.child].pose);
        let is_displaced = offset.position.length().max(offset.rotation.vector().length()) > AT_ZERO;
        self.losses.note(is_displaced, &joint.name, "a joint's starting position: it counts from where it now stands");
        self.losses.note(joint.collide, &joint.name, "collisions across a joint");
        self.losses.note(joint.softness.is_some(), &joint.name, "a joint's stiffness");
        self.losses.note(joint.break_force.min(joint.break_torque).is_finite(), &joint.name, "a breaking force");

        self.xml.open("joint", &[("name", name), ("type", type_name)]).pose(joint.child_frame);
        self.xml.leaf("parent", self.plan.link_from(*model, joint.parent));
        self.xml.leaf("child", self.plan.link_from(*model, Some(joint.child)));
        let directions = match joint.kind {
            JointKind::Weld => Vec::new(),
            JointKind::Universal => vec![offset.rotation.inverse().rotate(Vec3::Z), Vec3::X],
            JointKind::Ball => {
                let is_even = joint.axes.iter().all(|axis| *axis == joint.axes[0] && !has_limits(axis));
                self.losses.note(
                    !is_even || !self.followed[index].is_empty(),
                    &joint.name,
                    "a ball joint's limits or unlike axes",
                );
                Vec::from_iter((joint.axes[0] != Axis::FREE && is_even).then_some(Vec3::Z))
            }
            JointKind::Hinge
            | JointKind::Slider
            | JointKind::Cylindrical
            | JointKind::Planar
            | JointKind::PointOnLine
            | JointKind::Distance
            | JointKind::Cone { .. }
            | JointKind::Screw { .. }
            | JointKind::General => vec![Vec3::Z],
        };
        for (axis, direction) in directions.into_iter().enumerate() {
            self.xml.open(AXIS_TAGS[axis], &[]).leaf("xyz", numbers(direction.to_array()));
            self.axis(AxisId { joint: index, axis });
            self.mimic(AxisId { joint: index, axis });
            self.xml.close();
        }
        if let JointKind::Screw { pitch } = joint.kind {
            self.xml.number("screw_thread_pitch", pitch * TAU);
        }
        self.xml.close();
        Ok(())
    }

    fn start(&self, id: AxisId) -> f64 {
        self.scene.joint_position(id).filter(|position| position.abs() > AT_ZERO).unwrap_or(0.0)
    }

    fn axis(&mut self, id: AxisId) {
        let joint = &self.scene.joints[id.joint];
        let axis = joint.axes[id.axis];
        let start = self.start(id);
        // The reader gives the joint of a kinematic link this motor anyway.
        let is_implied = axis.target == Some(Target::Velocity(0.0)) && self.scene.carries_kinematic_body(joint);
        self.losses.note(axis.target.is_some() && !is_implied, &joint.name, "a motor's target");
        self.losses.note(axis.armature > 0.0, &joint.name, "armature");
        if has_limits(&axis) || axis.max_force.min(axis.max_speed).min(axis.speed_limit).is_finite() {
            self.xml.open("limit", &[]);
            self.xml
                .number("lower", (axis.lower - start).max(-NO_LIMIT))
                .number("upper", (axis.upper - start).min(NO_LIMIT));
            if axis.max_force.is_finite() {
                self.xml.number("effort", axis.max_force);
            }
            if axis.speed_limit.is_finite() {
                self.losses.note(
                    axis.max_speed < axis.speed_limit,
                    &joint.name,
                    "a motor's speed below its joint's limit",
                );
                self.xml.number("velocity", axis.speed_limit);
            } else if axis.max_speed.is_finite() {
                self.xml.flagged_number("velocity", "taut:motor_only", axis.max_speed);
            }
            self.xml.close();
        }
        let (rest, stiffness, damping) = match axis.spring.map(|spring| (spring.rest, spring.stiffness)) {
            Some((rest, Stiffness::Physical { stiffness, damping })) => {
                (rest - start, stiffness, axis.damping + damping)
            }
            tuned => {
                self.losses.note(tuned.is_some(), &joint.name, "a spring that is given by its frequency");
                (0.0, 0.0, axis.damping)
            }
        };
        if damping + axis.friction + stiffness > 0.0 {
            self.xml.open("dynamics", &[]).number("damping", damping).number("friction", axis.friction);
            self.xml.number("spring_reference", rest).number("spring_stiffness", stiffness).close();
        }
    }

    fn mimic(&mut self, follower: AxisId) {
        let couplings =
            self.followed[follower.joint].clone().into_iter().filter(|coupling| coupling.follower == follower);
        for (count, coupling) in couplings.enumerate() {
            let leader = coupling.leader;
            let is_plain =
                |id: AxisId| !matches!(self.scene.joints[id.joint].kind, JointKind::Ball | JointKind::General);
            let name = self.plan.name_from(self.plan.joints[follower.joint].0, &self.plan.joints[leader.joint]);
            let Some(name) = name.filter(|_| count == 0 && is_plain(leader) && is_plain(follower)) else {
                let subject = &self.scene.joints[follower.joint].name;
                self.losses.note(true, subject, "a coupling across models, to a ball joint, or to a second leader");
                continue;
            };
            let offset = coupling.offset + coupling.ratio * self.start(leader) - self.start(follower);
            self.xml.open("mimic", &[("joint", &name), ("axis", AXIS_TAGS[leader.axis])]);
            self.xml.number("multiplier", coupling.ratio).number("offset", offset).number("reference", 0.0).close();
        }
    }
}

fn has_limits(axis: &Axis) -> bool {
    axis.lower.is_finite() || axis.upper.is_finite()
}

fn type_name(joint: &Joint) -> Result<&'static str> {
    match joint.kind {
        JointKind::Weld => Ok("fixed"),
        JointKind::Hinge => Ok("revolute"),
        JointKind::Slider => Ok("prismatic"),
        JointKind::Ball => Ok("ball"),
        JointKind::Universal => Ok("universal"),
        JointKind::Screw { .. } => Ok("screw"),
        JointKind::Cylindrical
        | JointKind::Planar
        | JointKind::PointOnLine
        | JointKind::Distance
        | JointKind::Cone { .. }
        | JointKind::General => {
            let error = Diagnostic::new("SDFormat has no joint of this kind").field(format!("joint {:?}", joint.name));
            Err(error.value(joint.kind.name()).cure("build it from hinges and sliders, or write a .toml file"))
        }
    }
}
