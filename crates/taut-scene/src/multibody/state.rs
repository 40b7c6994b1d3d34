//! Positions and velocities in generalised coordinates, from a scene or from a running one.

use super::mobilizer::Motion;
use super::{Link, Multibody};
use crate::spatial::MovingFrame;
use crate::{AxisId, BodyState, JointState, Pose, Scene, SimError, Simulator, Twist};

/// Where a [`Multibody`] is and how it moves. Take one from it, and edit that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MultibodyState {
    /// One for each coordinate, in m or rad.
    pub positions: Vec<f64>,
    /// One for each coordinate, in m/s or rad/s.
    pub velocities: Vec<f64>,
    /// The poses of the bodies that forces do not move.
    pub(super) anchors: Vec<Pose>,
}

impl Multibody {
    /// The scene's own pose, at rest.
    pub fn start(&self) -> &MultibodyState {
        &self.start
    }

    /// The state of a simulator that was started from the same scene.
    pub fn read(&self, simulator: &dyn Simulator) -> Result<MultibodyState, SimError> {
        if simulator.body_count() < self.link_of.len() {
            let counts = format!("{} bodies, and the scene {}", simulator.body_count(), self.link_of.len());
            return Err(SimError::new(format!("the simulator has {counts}; start it from the same scene")));
        }
        let is_lost = |axis: AxisId| simulator.joint_state(axis).is_none();
        if let Some(lost) = self.coordinates.iter().find(|coordinate| coordinate.axis.is_some_and(is_lost)) {
            return Err(SimError::new(format!("joint `{}` has broken; query a tree that is whole", lost.name)));
        }
        Ok(self.state_of(|body| simulator.body_state(body), |axis| simulator.joint_state(axis).unwrap_or_default()))
    }

    pub(super) fn state_of_scene(&self, scene: &Scene) -> MultibodyState {
        let body_state = |body: usize| BodyState { pose: scene.bodies[body].pose, ..BodyState::default() };
        self.state_of(body_state, |axis| JointState::new(scene.joint_position(axis).unwrap_or(0.0), 0.0))
    }

    fn state_of(
        &self,
        body_state: impl Fn(usize) -> BodyState,
        joint_state: impl Fn(AxisId) -> JointState,
    ) -> MultibodyState {
        let zeros = vec![0.0; self.coordinates.len()];
        let anchors = self.anchors.iter().map(|&body| body_state(body).pose).collect();
        let mut state = MultibodyState { positions: zeros.clone(), velocities: zeros, anchors };
        for link in self.links.iter().filter(|link| !link.mobilizer.free_slots.is_empty()) {
            let [positions, velocities] = match link.mobilizer.motion {
                Motion::Free => self.free_motion(link, &body_state),
                Motion::Axes(_) => {
                    let axes = link.mobilizer.axes.map(|axis| axis.map(&joint_state).unwrap_or_default());
                    [axes.map(|axis| axis.position), axes.map(|axis| axis.velocity)]
                }
            };
            link.mobilizer.scatter(positions, &mut state.positions);
            link.mobilizer.scatter(velocities, &mut state.velocities);
        }
        state
    }

    /// The positions and velocities of a [`Motion::Free`], from the states of its two bodies.
    fn free_motion(&self, link: &Link, body_state: impl Fn(usize) -> BodyState) -> [[f64; 6]; 2] {
        let frame = |body: usize| {
            let state = body_state(body);
            let Some(own) = self.link_of[body] else { return MovingFrame::at_rest(state.pose) };
            let twist = Twist { linear: state.linear_velocity, angular: state.angular_velocity };
            MovingFrame {
                pose: state.pose,
                twist: twist.at(-state.pose.rotation.rotate(self.links[own].inertial.center)),
            }
        };
        let mut sides = [link.parent.map(frame).unwrap_or_default(), frame(link.body)];
        if link.mobilizer.is_reversed {
            sides.reverse();
        }
        let [parent, child] = [0, 1].map(|side| sides[side].compose(MovingFrame::at_rest(link.mobilizer.frames[side])));
        let MovingFrame { pose, twist } = parent.inverse().compose(child);
        let slots = Twist { linear: pose.position, angular: pose.rotation.to_rotation_vector() };
        [slots.to_array(), twist.to_array()]
    }
}
