//! Starting states: from plugins, `<model_state>` and a world's `<state>`.

use std::collections::BTreeMap;
use std::ops::Range;

use taut_scene::{AxisId, BodyKind, JointKind, Pose, Scene, Vec3};

use super::Reader;
use super::model::{Model, Nested};
use crate::xml::{Field, Node, OrDefault};
use crate::{Diagnostic, Result};

/// Gazebo's systems that only run, show or measure a simulation, by a word of their file's name.
const PASSIVE_PLUGINS: [&str; 8] = [
    "-physics-system",
    "-user-commands-",
    "-scene-broadcaster-",
    "-sensors-system",
    "-publisher-",
    "-contact-system",
    "-imu-system",
    "-log-system",
];

/// One change to the state that the poses describe. Vectors and poses are in the world frame.
#[derive(Clone)]
pub(super) enum Start {
    Pose(usize, Pose),
    /// The diagnostic says where it was asked for.
    JointPosition(AxisId, Amount, Diagnostic),
    /// The velocity of a link's origin, and its spin.
    FrameVelocity(usize, Vec3, Vec3),
    /// The velocity of the centre of mass of each of some links, and their spin.
    Velocity(Range<usize>, Vec3, Vec3),
    JointVelocity(AxisId, Amount, Diagnostic),
}

/// A joint's position or velocity as the file gives it.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    number: f64,
    /// What turns it into radians. It means nothing on an axis that slides.
    angle_unit: f64,
}

impl Amount {
    fn in_si_units(self, scene: &Scene, id: AxisId) -> f64 {
        let turns = scene.joints[id.joint].kind.turning_axes().get(id.axis) == Some(&true);
        if turns { self.number * self.angle_unit } else { self.number }
    }
}

impl Reader<'_, '_> {
    /// What the plugins and `<model_state>` of a model, or of the `<include>` that brings it, say about it.
    pub(super) fn read_starts(&mut self, owner: Node, model: &Model) -> Result<Vec<Start>> {
        let mut starts = Vec::new();
        let mut states: Vec<Node> = owner.all("model_state").collect();
        for plugin in owner.all("plugin") {
            let file = plugin.attribute("filename").map_or("", Field::text);
            if file.contains("set-model-state") || plugin.name().ends_with("::SetModelState") {
                states.extend(plugin.all("model_state"));
            } else if file.contains("InitialVelocityPlugin") {
                let vector = |tag| plugin.field(tag).parse_or(Vec3::ZERO, Field::vector);
                starts.push(Start::Velocity(0..model.totals.bodies, vector("linear")?, vector("angular")?));
            } else if !PASSIVE_PLUGINS.iter().any(|word| file.contains(word)) {
                self.context
                    .warn_once(format!("plugin {file}"), || plugin.error("ignored: plugins are not run").value(file));
            }
        }
        for state in states {
            self.read_state(state, model, None, &mut starts)?;
        }
        Ok(starts)
    }

    /// The state that Gazebo saves with a world, which overrides where its models are.
    pub(super) fn read_world_state(&mut self, node: Node, world: &mut Model) -> Result<()> {
        self.context.ignore_others(node, "model model_state light light_state sim_time real_time wall_time iterations");
        for state in node.all("model").chain(node.all("model_state")) {
            if let (Some(index), Some(_)) = (world.nested_named(state.name()), state.find("pose")) {
                let (pose, frame) = self.read_pose(state)?;
                world.nested[index].pose = frame.parse_or(pose, |frame| Ok(world.frame(frame)?.pose * pose))?;
            }
        }
        let mut starts = Vec::new();
        self.read_state(node, world, Some(Pose::IDENTITY), &mut starts)?;
        world.starts.append(&mut starts);
        Ok(())
    }

    /// Only a saved world's state has poses, and then `saved_at` is the model's pose in the world.
    fn read_state(&mut self, node: Node, model: &Model, saved_at: Option<Pose>, starts: &mut Vec<Start>) -> Result<()> {
        let is_saved = saved_at.is_some();
        if let Some(model_pose) = saved_at {
            starts.extend(
                self.read_link_poses(node, model, model_pose)?.into_iter().map(|(body, pose)| Start::Pose(body, pose)),
            );
        }
        // Saved link poses already say where the joints are.
        let has_poses =
            is_saved && node.children().any(|child| child.tag().starts_with("link") && child.find("pose").is_some());
        for child in node.children() {
            match child.tag() {
                "link" | "link_state" => self.read_link_state(child, model, is_saved, starts)?,
                "joint" | "joint_state" if !has_poses => read_joint_state(child, model, starts)?,
                "model" | "model_state" => match model.nested_named(child.name()).map(|index| &model.nested[index]) {
                    Some(nested) => {
                        let mut inner = Vec::new();
                        let inner_at = saved_at.map(|outer| self.saved_model_pose(child, model, outer, nested));
                        self.read_state(child, &nested.model, inner_at.transpose()?, &mut inner)?;
                        starts.extend(inner.iter().map(|start| start.shifted(nested.first_body, nested.first_joint)));
                    }
                    None => self.context.warn(child.error("ignored: there is no model of this name")),
                },
                "pose" if !is_saved => self.context.ignore(child, "give the model's own <pose> instead"),
                "scale" if child.content().vector()? != Vec3::splat(1.0) => {
                    self.context.ignore(child, "models are not scaled")
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Where a model within `outer`, which is at `outer_pose`, was saved.
    fn saved_model_pose(&mut self, state: Node, outer: &Model, outer_pose: Pose, nested: &Nested) -> Result<Pose> {
        // The world's own models have been moved to their saved poses already.
        if outer.is_world || state.find("pose").is_none() {
            return Ok(outer_pose * nested.pose);
        }
        let (pose, frame) = self.read_pose(state)?;
        frame
            .filter(|frame| frame.text() != "world")
            .parse_or(pose, |frame| Ok(outer_pose * outer.frame(frame)?.pose * pose))
    }

    /// The saved poses of a model's links, in the world. A frame on a link that has a saved pose has moved with it.
    fn read_link_poses(&mut self, state: Node, model: &Model, model_pose: Pose) -> Result<BTreeMap<usize, Pose>> {
        let mut waiting = BTreeMap::new();
        for node in state.all("link").chain(state.all("link_state")).filter(|node| node.find("pose").is_some()) {
            waiting.insert(link_index(node, model)?, self.read_pose(node)?);
        }
        let mut placed: BTreeMap<usize, Pose> = BTreeMap::new();
        while let Some(first) = waiting.pop_first() {
            // Each link on the stack is relative to the next one.
            let mut stack = vec![first];
            while let Some(&(body, (pose, name))) = stack.last() {
                let name = name.filter(|name| name.text() != "world");
                let frame = name.map(|name| model.frame(name)).transpose()?;
                let carrier =
                    frame.and_then(|frame| frame.link).filter(|_| name.is_some_and(|name| name.text() != "__model__"));
                if let Some(entry) = carrier.and_then(|(link, _)| waiting.remove_entry(&link)) {
                    stack.push(entry);
                    continue;
                }
                let moved = carrier.and_then(|(link, unmoved)| Some(*placed.get(&link)? * unmoved.inverse()));
                placed.insert(body, frame.map_or(pose, |frame| moved.unwrap_or(model_pose) * frame.pose * pose));
                stack.pop();
            }
        }
        Ok(placed)
    }

    fn read_link_state(&mut self, node: Node, model: &Model, is_saved: bool, starts: &mut Vec<Start>) -> Result<()> {
        let body = link_index(node, model)?;
        if let Some(pose) = node.find("pose").filter(|_| !is_saved) {
            self.context.ignore(pose, "give the link's own <pose> instead");
        }
        let [x, y, z, spin @ ..] = node.field("velocity").parse_or([0.0; 6], Field::numbers)?;
        let linear = node.field("linear_velocity").parse_or(Vec3::new(x, y, z), Field::vector)?;
        let angular =
            node.field("angular_velocity").parse_or(spin.into(), |field| Ok(field.vector()? * unit(field)?))?;
        starts.push(Start::FrameVelocity(body, linear, angular));
        Ok(())
    }
}

fn link_index(state: Node, model: &Model) -> Result<usize> {
    let name = state.require_attribute("name")?;
    Ok(model.frame(name)?.link.ok_or_else(|| name.error("this is not a link").cure("name one"))?.0)
}

fn read_joint_state(node: Node, model: &Model, starts: &mut Vec<Start>) -> Result<()> {
    let mut angles = BTreeMap::new();
    for (angle, place) in node.all("angle").zip(0..) {
        angles.insert(angle.attribute("axis").parse_or(place, Field::whole)? as usize, angle.content());
    }
    for (index, tag) in ["axis_state", "axis2_state"].into_iter().enumerate() {
        let old = angles.get(&index).copied();
        let value = |name| node.find(tag).and_then(|state| state.field(name));
        let given = [
            (value("position").or(old), Start::JointPosition as fn(_, _, _) -> _),
            (value("velocity"), Start::JointVelocity),
        ];
        for (field, start) in given.into_iter().filter_map(|(field, start)| Some((field?, start))) {
            let axis = model.axis(node.require_attribute("name")?, index)?;
            let amount = Amount { number: field.number()?, angle_unit: unit(field)? };
            starts
                .extend((amount.number != 0.0).then(|| start(axis, amount, field.error("the joint cannot start so"))));
        }
    }
    Ok(())
}

/// The factor that turns a value into radians, if it says that it is in degrees.
fn unit(field: Field) -> Result<f64> {
    Ok(if field.node().attribute("degrees").parse_or(false, Field::flag)? { 1.0_f64.to_radians() } else { 1.0 })
}

impl Start {
    /// The same start, with the numbering of a model whose first body and joint have these indices.
    pub fn shifted(&self, first_body: usize, first_joint: usize) -> Self {
        let mut start = self.clone();
        match &mut start {
            Self::Pose(body, _) | Self::FrameVelocity(body, ..) => *body += first_body,
            Self::Velocity(bodies, ..) => *bodies = bodies.start + first_body..bodies.end + first_body,
            Self::JointPosition(axis, ..) | Self::JointVelocity(axis, ..) => axis.joint += first_joint,
        }
        start
    }

    /// Poses come first, since the velocities of centres of mass depend on them.
    pub fn stage(&self) -> u8 {
        match self {
            Self::Pose(..) => 0,
            Self::JointPosition(..) => 1,
            Self::FrameVelocity(..) | Self::Velocity(..) => 2,
            Self::JointVelocity(..) => 3,
        }
    }

    pub fn apply(self, scene: &mut Scene) -> Result<()> {
        match self {
            Self::Pose(body, pose) => scene.bodies[body].pose = pose,
            Self::JointPosition(axis, position, place) => {
                let position = position.in_si_units(scene, axis);
                scene.set_joint_position(axis, position).map_err(|error| place.cure(error.to_string()))?;
            }
            Self::FrameVelocity(body, linear, angular) => {
                let arm = center(scene, body);
                set_velocity(scene, body, linear + angular.cross(arm), angular);
            }
            Self::Velocity(bodies, linear, angular) => {
                bodies.for_each(|body| set_velocity(scene, body, linear, angular))
            }
            Self::JointVelocity(axis, speed, place) => {
                move_beyond(scene, axis, speed.in_si_units(scene, axis))
                    .ok_or_else(|| place.cure("it is in a closed loop; give link velocities"))?;
            }
        }
        Ok(())
    }
}

/// From a body's origin to its centre of mass, in the world frame.
fn center(scene: &Scene, body: usize) -> Vec3 {
    let body = &scene.bodies[body];
    let inertial = body.inertial.filter(|_| body.kind != BodyKind::Kinematic);
    body.pose.rotation.rotate(inertial.unwrap_or_default().center)
}

fn set_velocity(scene: &mut Scene, body: usize, linear: Vec3, angular: Vec3) {
    let body = &mut scene.bodies[body];
    if body.kind != BodyKind::Fixed {
        body.linear_velocity = linear;
        body.angular_velocity = angular;
    }
}

/// Adds the motion of one axis to every body beyond the joint. `None` if the joint is in a loop.
fn move_beyond(scene: &mut Scene, id: AxisId, speed: f64) -> Option<()> {
    let joint = &scene.joints[id.joint];
    let (frame, direction) = match id.axis {
        0 => (scene.pose_of(joint.parent) * joint.parent_frame, Vec3::Z),
        _ => (scene.bodies[joint.child].pose * joint.child_frame, Vec3::X),
    };
    let rate = frame.rotation.rotate(direction) * speed;
    let (slide, spin) = match joint.kind {
        JointKind::Slider => (rate, Vec3::ZERO),
        JointKind::Screw { pitch } => (rate * pitch, rate),
        _ => (Vec3::ZERO, rate),
    };
    let mut children = vec![Vec::new(); scene.bodies.len()];
    scene
        .joints
        .iter()
        .for_each(|joint| joint.parent.into_iter().for_each(|parent| children[parent].push(joint.child)));
    let mut open = vec![joint.child];
    let mut reached = vec![false; scene.bodies.len()];
    while let Some(index) = open.pop() {
        if std::mem::replace(&mut reached[index], true) {
            return None;
        }
        let body = &scene.bodies[index];
        let arm = body.pose.position + center(scene, index) - frame.position;
        set_velocity(scene, index, body.linear_velocity + slide + spin.cross(arm), body.angular_velocity + spin);
        open.extend(&children[index]);
    }
    Some(())
}
