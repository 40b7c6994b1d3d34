//! Named states to start from.

use super::{check_body, check_terms};
use crate::validate::{Check, finite, pose, require, vector};
use crate::{AxisId, BodyState, Pose, Scene};

/// A state that a scene can start from. What it does not list stays as the scene has it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Keyframe {
    /// Unique among the scene's keyframes.
    pub name: String,
    /// Bodies by index, with their states.
    pub bodies: Vec<(usize, BodyState)>,
    /// Roughly where turning axes are, in rad, as in [`Axis::start`](crate::Axis::start).
    pub positions: Vec<(AxisId, f64)>,
    /// Actuators by index, each with its control and its activation.
    pub actuators: Vec<(usize, [f64; 2])>,
}

impl Keyframe {
    /// A keyframe that lists nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(super) fn shift(&mut self, first_body: usize, first_actuator: usize, pose: Pose) {
        for (body, state) in &mut self.bodies {
            *body += first_body;
            state.pose = pose * state.pose;
            state.linear_velocity = pose.rotation.rotate(state.linear_velocity);
            state.angular_velocity = pose.rotation.rotate(state.angular_velocity);
        }
        self.actuators.iter_mut().for_each(|(actuator, _)| *actuator += first_actuator);
    }

    pub(super) fn check(&self, scene: &Scene) -> Check {
        for &(body, state) in &self.bodies {
            check_body(body, scene)?;
            pose("a pose", state.pose)?;
            vector("a linear velocity", state.linear_velocity)?;
            vector("an angular velocity", state.angular_velocity)?;
        }
        for &(actuator, [control, activation]) in &self.actuators {
            let exists = actuator < scene.rig.actuators.len();
            require(exists, "an actuator's index", actuator, "the index of an actuator in the scene")?;
            finite("a control", control)?;
            finite("an activation", activation)?;
        }
        check_terms(&self.positions, scene)
    }
}

impl Scene {
    /// Makes the scene start from the keyframe of this name. Returns whether there is one.
    ///
    /// # Panics
    /// If the keyframe has an index that is not the scene's.
    pub fn start_from(&mut self, keyframe: &str) -> bool {
        let Some(keyframe) = self.rig.keyframes.iter().find(|other| other.name == keyframe) else { return false };
        for &(index, state) in &keyframe.bodies {
            let body = &mut self.bodies[index];
            body.pose = state.pose;
            body.linear_velocity = state.linear_velocity;
            body.angular_velocity = state.angular_velocity;
        }
        for &(id, position) in &keyframe.positions {
            self.joints[id.joint].axes[id.axis].start = position;
        }
        for &(index, [control, activation]) in &keyframe.actuators {
            self.rig.actuators[index].control = control;
            self.rig.actuators[index].activation = activation;
        }
        true
    }
}
