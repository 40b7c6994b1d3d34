//! Keyframes. Their joint coordinates become states of bodies, by forward kinematics.

use taut_scene::{Activation, AxisId, BodyKind, BodyState, JointKind, Keyframe, Pose, Quat, Vec3};

use super::attributes::{Attributes, overwrite};
use super::joint::Coordinate;
use super::{Model, name_or, unsupported};
use crate::Result;
use crate::xml::Node;

/// What a joint has in `qpos` and in `qvel`, or a mocap body in `mpos` and `mquat`.
#[derive(Clone, Default)]
struct Numbers {
    position: Vec<f64>,
    velocity: [f64; 6],
}

fn vector(numbers: &[f64]) -> Vec3 {
    Vec3::new(numbers[0], numbers[1], numbers[2])
}

fn quaternion(numbers: &[f64]) -> Quat {
    Quat::new(numbers[0], numbers[1], numbers[2], numbers[3]).normalized().unwrap_or_default()
}

fn flat(pose: Pose) -> Vec<f64> {
    [&pose.position.to_array()[..], &pose.rotation.to_array()].concat()
}

/// Overwrites the numbers of each of several things in turn with those under `key`.
fn deal<'n>(given: &Attributes, key: &str, places: impl Iterator<Item = &'n mut [f64]>) -> Result<()> {
    let Some(field) = given.get(key) else { return Ok(()) };
    let places: Vec<&mut f64> = places.flatten().collect();
    let mut numbers: Vec<f64> = places.iter().map(|number| **number).collect();
    overwrite(field, &mut numbers)?;
    places.into_iter().zip(numbers).for_each(|(place, number)| *place = number);
    Ok(())
}

impl Model<'_> {
    pub(super) fn read_keyframe(&mut self, node: Node) -> Result<()> {
        if node.tag() != "key" {
            return Err(unsupported(node));
        }
        let given = Attributes::of(node).only("time qpos qvel act ctrl mpos mquat")?;
        let mut numbers = self.numbers_at(|coordinate| coordinate.reference);
        // The key of an attached model lists only what is that model's.
        let parts = node.part()..self.parts[node.part()].end;
        let is_listed = |body: usize| parts.contains(&self.links[body].node.part());
        let moved: Vec<usize> =
            self.coordinates.iter().map(|coordinate| coordinate.body).filter(|&body| is_listed(body)).collect();
        let mut own: Vec<Numbers> = moved.iter().map(|&body| numbers[body].clone()).collect();
        deal(&given, "qpos", own.iter_mut().map(|own| &mut own.position[..]))?;
        // A quaternion has one number more than its angular velocity.
        deal(&given, "qvel", own.iter_mut().map(|own| &mut own.velocity[..(own.position.len() - 1).max(1)]))?;
        moved.into_iter().zip(own).for_each(|(body, own)| numbers[body] = own);
        for (key, part) in [("mpos", 0..3), ("mquat", 3..7)] {
            let mocap = numbers.iter_mut().enumerate();
            let mocap =
                mocap.filter(|&(body, _)| self.scene.bodies[body].kind == BodyKind::Kinematic && is_listed(body));
            deal(&given, key, mocap.map(|(_, own)| &mut own.position[part.clone()]))?;
        }

        let mut keyframe = Keyframe::new(name_or(node, "key", self.scene.rig.keyframes.len()));
        let states = self.states(&numbers).into_iter().enumerate();
        keyframe.bodies = states.filter(|(body, _)| self.scene.bodies[*body].kind != BodyKind::Fixed).collect();
        for &Coordinate { body, joint, .. } in &self.coordinates {
            let hinge = joint.filter(|&joint| self.scene.joints[joint].kind == JointKind::Hinge);
            keyframe.positions.extend(hinge.map(|joint| (AxisId { joint, axis: 0 }, numbers[body].position[0])));
        }
        let actuators = &self.scene.rig.actuators;
        keyframe.actuators = (0..actuators.len()).map(|index| (index, [0.0; 2])).collect();
        let has_control = |actuator: usize| parts.contains(&self.actuator_parts[actuator]);
        let listed = keyframe.actuators.iter_mut().filter(|(index, _)| has_control(*index));
        deal(&given, "ctrl", listed.map(|(_, own)| &mut own[..1]))?;
        let lags = |actuator: usize| has_control(actuator) && actuators[actuator].dynamics != Activation::Instant;
        let lagging = keyframe.actuators.iter_mut().filter(|(index, _)| lags(*index));
        deal(&given, "act", lagging.map(|(_, own)| &mut own[1..]))?;
        self.scene.rig.keyframes.push(keyframe);
        Ok(())
    }

    /// Each body's numbers at rest, with hinges and slides where `position` says.
    fn numbers_at(&self, position: impl Fn(&Coordinate) -> f64) -> Vec<Numbers> {
        let at_rest = |position| Numbers { position, ..Numbers::default() };
        let mut numbers: Vec<Numbers> = self.scene.bodies.iter().map(|body| at_rest(flat(body.pose))).collect();
        for coordinate in &self.coordinates {
            match coordinate.joint.map(|joint| self.scene.joints[joint].kind) {
                Some(JointKind::Ball) => numbers[coordinate.body].position = Quat::IDENTITY.to_array().into(),
                Some(_) => numbers[coordinate.body].position = vec![position(coordinate)],
                None => {}
            }
        }
        numbers
    }

    /// Each body's state, with hinges and slides where `position` says.
    pub(super) fn states_at(&self, position: impl Fn(&Coordinate) -> f64) -> Vec<BodyState> {
        self.states(&self.numbers_at(position))
    }

    fn states(&self, numbers: &[Numbers]) -> Vec<BodyState> {
        // Until the end, linear velocities are those of the point of each body that is at the world's origin.
        let mut states: Vec<BodyState> = Vec::new();
        for (link, Numbers { position, velocity }) in self.links.iter().zip(numbers) {
            let Some(joint) = link.joint.map(|joint| &self.scene.joints[joint]) else {
                let pose = Pose::new(vector(position), quaternion(&position[3..]));
                let angular_velocity = pose.rotation.rotate(vector(&velocity[3..]));
                let linear_velocity = vector(velocity) + pose.position.cross(angular_velocity);
                states.push(BodyState { pose, linear_velocity, angular_velocity });
                continue;
            };
            let mut state = states[link.parent];
            let offset = match joint.kind {
                JointKind::Ball => Pose::new(Vec3::ZERO, quaternion(position)),
                kind => kind.offset_at([position[0]; 6], Pose::IDENTITY),
            };
            let frame = state.pose * joint.parent_frame * offset;
            let [slide, turn] = match joint.kind {
                JointKind::Ball => [Vec3::ZERO, vector(velocity)],
                JointKind::Slider => [Vec3::Z * velocity[0], Vec3::ZERO],
                _ => [Vec3::ZERO, Vec3::Z * velocity[0]],
            }
            .map(|local| frame.rotation.rotate(local));
            state.pose = frame * joint.child_frame.inverse();
            state.pose.rotation = state.pose.rotation.normalized().unwrap_or_default();
            state.linear_velocity += slide + frame.position.cross(turn);
            state.angular_velocity += turn;
            states.push(state);
        }
        for (state, body) in states.iter_mut().zip(&self.scene.bodies) {
            let center = state.pose.transform_point(body.mass_properties().center);
            state.linear_velocity += state.angular_velocity.cross(center);
        }
        states
    }
}
