//! Lays a tree of models out as one scene.

use std::collections::HashMap;

use taut_scene::{AxisId, BodyKind, Coupling, JointKind, Pose, Scene, Target, Vec3};

use super::joint::{AXIS_TOLERANCE, Gearbox};
use super::model::Model;
use super::state::Start;
use crate::{Loaded, Result};

#[derive(Default)]
struct Layout {
    loaded: Loaded,
    starts: Vec<Start>,
    gearboxes: Vec<Gearbox>,
    groups: u32,
}

/// What a model takes from those around it.
#[derive(Clone, Copy, Default)]
struct Setting<'p> {
    prefix: &'p str,
    pose: Pose,
    is_static: bool,
    self_collide: bool,
    group: Option<u32>,
}

pub(super) fn lay_out(world: &Model, scene: Scene) -> Result<Loaded> {
    let mut layout = Layout::default();
    layout.loaded.scene = scene;
    layout.add(world, Setting::default());
    let scene = &mut layout.loaded.scene;
    couple_gears(scene, layout.gearboxes)?;
    layout.starts.sort_by_key(Start::stage);
    layout.starts.into_iter().try_for_each(|start| start.apply(scene))?;
    drive_kinematic_links(scene);
    Ok(layout.loaded)
}

/// A kinematic link moves only as its joint is told to, so the joint gets a motor that keeps its starting speed.
fn drive_kinematic_links(scene: &mut Scene) {
    for joint in 0..scene.joints.len() {
        if !scene.carries_kinematic_body(&scene.joints[joint]) {
            continue;
        }
        for axis in 0..scene.joints[joint].axes.len() {
            let id = AxisId { joint, axis };
            if scene.couplings.iter().all(|coupling| coupling.follower != id) {
                scene.joints[joint].axes[axis].target = Some(Target::Velocity(starting_speed(scene, id)));
            }
        }
    }
}

/// The rate of an axis between two bodies whose velocities are those of their origins.
fn starting_speed(scene: &Scene, id: AxisId) -> f64 {
    let joint = &scene.joints[id.joint];
    let child = &scene.bodies[joint.child];
    let mut linear = child.linear_velocity;
    let mut angular = child.angular_velocity;
    if let Some(parent) = joint.parent.map(|parent| &scene.bodies[parent]) {
        linear -= parent.linear_velocity + parent.angular_velocity.cross(child.pose.position - parent.pose.position);
        angular -= parent.angular_velocity;
    }
    let first = (scene.pose_of(joint.parent) * joint.parent_frame).rotation;
    let direction = match (joint.kind, id.axis) {
        (JointKind::Ball, axis) => first.rotate([Vec3::X, Vec3::Y, Vec3::Z][axis]),
        (JointKind::Universal, 1) => (child.pose * joint.child_frame).rotation.rotate(Vec3::X),
        (_, 0) => first.rotate(Vec3::Z),
        _ => return 0.0,
    };
    direction.dot(if joint.kind.turning_axes()[id.axis] { angular } else { linear })
}

impl Layout {
    fn add(&mut self, model: &Model, setting: Setting) {
        let first_body = self.loaded.scene.bodies.len();
        let first_joint = self.loaded.scene.joints.len();
        self.add_links(model, setting);
        self.add_joints(model, setting, first_body);
        self.loaded.scene.rig.append(model.rig.clone(), [first_body, first_joint], setting.pose, setting.prefix);
        for nested in &model.nested {
            let prefix = nested.name.as_ref().map(|name| format!("{}{name}::", setting.prefix));
            let is_merged = prefix.is_none();
            let own_group = (nested.model.totals.bodies > 1).then_some(self.groups);
            self.groups += u32::from(own_group.is_some());
            let inner = Setting {
                prefix: prefix.as_deref().unwrap_or(setting.prefix),
                pose: setting.pose * nested.pose,
                is_static: setting.is_static || nested.is_static,
                self_collide: if is_merged { setting.self_collide } else { nested.model.self_collide },
                group: if is_merged || nested.is_jointed { setting.group } else { own_group },
            };
            self.add(&nested.model, inner);
            let body = first_body + nested.first_body;
            let joint = first_joint + nested.first_joint;
            self.starts.extend(nested.starts.iter().map(|start| start.shifted(body, joint)));
        }
        self.starts.extend(model.starts.iter().map(|start| start.shifted(first_body, first_joint)));
    }

    fn add_links(&mut self, model: &Model, setting: Setting) {
        for (link, self_collide) in &model.links {
            let mut body = link.clone();
            body.name.insert_str(0, setting.prefix);
            body.pose = setting.pose * body.pose;
            body.group = setting.group.filter(|_| !self_collide.unwrap_or(setting.self_collide));
            if setting.is_static {
                body.kind = BodyKind::Fixed;
            }
            self.loaded.scene.bodies.push(body);
        }
    }

    fn add_joints(&mut self, model: &Model, setting: Setting, first_body: usize) {
        let scene = &mut self.loaded.scene;
        let first_joint = scene.joints.len();
        for (joint, type_name) in &model.joints {
            let mut joint = joint.clone();
            joint.name.insert_str(0, setting.prefix);
            joint.child += first_body;
            match &mut joint.parent {
                Some(parent) => *parent += first_body,
                None => joint.parent_frame = setting.pose * joint.parent_frame,
            }
            scene.joints.push(joint);
            self.loaded.joint_types.push(type_name);
        }
        for mut coupling in model.couplings.iter().cloned() {
            coupling.leader.joint += first_joint;
            coupling.follower.joint += first_joint;
            scene.couplings.push(coupling);
        }
        self.gearboxes.extend(model.gearboxes.iter().map(|gearbox| Gearbox {
            reference: gearbox.reference.map(|body| first_body + body),
            wheels: gearbox.wheels.map(|(body, axis)| (first_body + body, axis)),
            ..gearbox.clone()
        }));
    }
}

/// Turns each gearbox into a coupling of the hinges that hold its two links.
fn couple_gears(scene: &mut Scene, gearboxes: Vec<Gearbox>) -> Result<()> {
    // For a reference body and a wheel: the hinge, and the direction in the wheel's frame of its rising angle.
    let mut hinges = HashMap::new();
    let joints = scene.joints.iter().enumerate().take_while(|_| !gearboxes.is_empty());
    for (index, joint) in joints.filter(|(_, joint)| joint.kind == JointKind::Hinge) {
        hinges.insert((joint.parent, joint.child), (index, joint.child_frame.rotation.rotate(Vec3::Z)));
        hinges.extend(
            joint
                .parent
                .map(|parent| ((Some(joint.child), parent), (index, joint.parent_frame.rotation.rotate(-Vec3::Z)))),
        );
    }
    for gearbox in gearboxes {
        let hinge = |(wheel, axis): (usize, Vec3)| {
            let &(joint, direction) = hinges.get(&(gearbox.reference, wheel))?;
            let cosine = axis.dot(direction);
            (cosine.abs() > 1.0 - AXIS_TOLERANCE).then_some((AxisId { joint, axis: 0 }, cosine.signum()))
        };
        let [Some((leader, leader_sign)), Some((follower, follower_sign))] = gearbox.wheels.map(hinge) else {
            return Err(gearbox.unhinged);
        };
        scene.couplings.push(Coupling::new(leader, follower, -gearbox.ratio * leader_sign * follower_sign, 0.0));
    }
    Ok(())
}
