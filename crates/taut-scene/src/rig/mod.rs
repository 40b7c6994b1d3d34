//! What a robot has besides links and joints: actuators, tendons, fluid drag, sensors, cameras and keyframes.

mod actuation;
mod actuator;
mod adhesion;
mod camera;
mod drag;
mod instruments;
mod keyframe;
mod lidar;
mod motor;
mod route;
mod sensor;
mod tendon;
mod tree;

pub use actuation::Actuation;
pub use actuator::{Activation, Actuator};
pub use adhesion::Adhesion;
pub use camera::{Camera, Landmark, Landmarks, Tracking};
pub use drag::DragBox;
pub use instruments::Instruments;
pub use keyframe::Keyframe;
pub use lidar::{Fan, Scan};
pub use motor::{MotorCommand, MotorSetting, MotorSource};
pub use route::{Obstacle, Span};
pub use sensor::{Measure, Mount, Quantity, Sensor};
pub use tendon::Tendon;

use std::collections::HashSet;

use self::tree::{Crossings, Tree};
use crate::validate::{Check, finite, require};
use crate::{AxisId, JointState, Pose, Scene, Simulator};

/// The most numbers that a scene's sensors may give at once. They take 128 MB.
const MAX_READINGS: usize = 1 << 24;

/// A length that is a sum of joint positions, each times its coefficient.
pub type Transmission = Vec<(AxisId, f64)>;

/// A scene's actuators, tendons, fluid drag, sensors, cameras and keyframes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// What turns controls into forces.
    pub actuators: Vec<Actuator>,
    /// Springs and dampers across several joints.
    pub tendons: Vec<Tendon>,
    /// The bodies that a fluid slows.
    pub drag_boxes: Vec<DragBox>,
    /// What is measured.
    pub sensors: Vec<Sensor>,
    /// What takes pictures.
    pub cameras: Vec<Camera>,
    /// States to start from.
    pub keyframes: Vec<Keyframe>,
}

impl Rig {
    /// Finds an actuator by name, in linear time.
    pub fn actuator_index(&self, name: &str) -> Option<usize> {
        self.actuators.iter().position(|actuator| actuator.name == name)
    }

    /// What makes up the length of each actuator, and then of each tendon.
    fn lengths(&self) -> impl Iterator<Item = (&Transmission, &Vec<Span>)> {
        let of_actuators = self.actuators.iter().map(|actuator| (&actuator.transmission, &actuator.path));
        of_actuators.chain(self.tendons.iter().map(|tendon| (&tendon.transmission, &tendon.path)))
    }

    /// Adds the rig of another scene, whose bodies and joints now start at these indices, and which now lies at `pose`.
    #[doc(hidden)]
    pub fn append(&mut self, other: Self, [first_body, first_joint]: [usize; 2], pose: Pose, prefix: &str) {
        let shift = |terms: &mut Transmission| terms.iter_mut().for_each(|term| term.0.joint += first_joint);
        let shift_path =
            |path: &mut [Span]| path.iter_mut().flat_map(Span::mounts_mut).for_each(|mount| mount.body += first_body);
        for mut keyframe in other.keyframes {
            keyframe.name.insert_str(0, prefix);
            keyframe.shift(first_body, self.actuators.len(), pose);
            shift(&mut keyframe.positions);
            self.keyframes.push(keyframe);
        }
        for mut actuator in other.actuators {
            actuator.name.insert_str(0, prefix);
            shift(&mut actuator.transmission);
            shift_path(&mut actuator.path);
            actuator.adhesion.iter_mut().for_each(|adhesion| adhesion.body += first_body);
            self.actuators.push(actuator);
        }
        for mut tendon in other.tendons {
            tendon.name.insert_str(0, prefix);
            shift(&mut tendon.transmission);
            shift_path(&mut tendon.path);
            self.tendons.push(tendon);
        }
        for mut drag in other.drag_boxes {
            drag.body += first_body;
            drag.wind = pose.rotation.rotate(drag.wind);
            self.drag_boxes.push(drag);
        }
        for mut sensor in other.sensors {
            sensor.name.insert_str(0, prefix);
            match &mut sensor.measure {
                Measure::Position(terms) | Measure::Velocity(terms) => shift(terms),
                Measure::Touch { mount, .. } | Measure::Lidar { mount, .. } => mount.body += first_body,
                Measure::ForceTorque { joint, mount, .. } => {
                    *joint += first_joint;
                    mount.body += first_body;
                }
                Measure::AtMount { mount, reference, .. } => {
                    reference.iter_mut().chain([mount]).for_each(|mount| mount.body += first_body);
                }
            }
            self.sensors.push(sensor);
        }
        for mut camera in other.cameras {
            camera.name.insert_str(0, prefix);
            camera.shift(first_body, pose.rotation);
            self.cameras.push(camera);
        }
    }

    pub(crate) fn check(&self, scene: &Scene) -> Check {
        let tree = std::cell::LazyCell::new(|| Tree::new(scene));
        let check_path = |path: &[Span]| path.iter().try_for_each(|span| span.check(scene, &tree));
        check_each("actuator", &self.actuators, |actuator| {
            (&actuator.name, actuator.check(scene).and(check_path(&actuator.path)))
        })?;
        check_each("tendon", &self.tendons, |tendon| {
            (&tendon.name, tendon.check(scene).and(check_path(&tendon.path)))
        })?;
        check_each("sensor", &self.sensors, |sensor| (&sensor.name, sensor.check(scene)))?;
        let numbers: usize = self.sensors.iter().map(Sensor::width).sum();
        require(
            numbers <= MAX_READINGS,
            "the count of the sensors' numbers",
            numbers,
            &format!("at most {MAX_READINGS}"),
        )?;
        check_each("camera", &self.cameras, |camera| (&camera.name, camera.check(scene.bodies.len())))?;
        check_each("keyframe", &self.keyframes, |keyframe| (&keyframe.name, keyframe.check(scene)))?;
        self.drag_boxes.iter().try_for_each(|drag| drag.check(scene)).map_err(|fault| format!("drag: {fault}"))
    }
}

impl Scene {
    /// The axes that the actuators and tendons of a valid scene act on, with repeats.
    #[doc(hidden)]
    pub fn rigged_axes(&self) -> Vec<AxisId> {
        let tree = Tree::new(self);
        let mut axes = Vec::new();
        for (terms, path) in self.rig.lengths() {
            axes.extend(terms.iter().map(|term| term.0).chain(Crossings::new(path, self, &tree).axes()));
        }
        axes
    }
}

fn check_each<T>(kind: &str, items: &[T], check: impl Fn(&T) -> (&String, Check)) -> Check {
    let mut names = HashSet::new();
    items.iter().map(check).try_for_each(|(name, outcome)| {
        let unique = require(names.insert(name), "the name", "repeated", "each its own");
        unique.and(outcome).map_err(|fault| format!("{kind} `{name}`: {fault}"))
    })
}

fn check_terms(terms: &[(AxisId, f64)], scene: &Scene) -> Check {
    terms.iter().try_for_each(|&(id, number)| {
        let exists = scene.joints.get(id.joint).is_some_and(|joint| id.axis < joint.axes.len());
        require(exists, "an axis", id, "a free axis of a joint in the scene")?;
        finite("an axis's number", number)
    })
}

fn check_body(body: usize, scene: &Scene) -> Check {
    require(body < scene.bodies.len(), "a body's index", body, "the index of a body in the scene")
}

fn check_range(field: &str, [lower, upper]: [f64; 2]) -> Check {
    let ordered = lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY;
    require(ordered, field, [lower, upper], "a lower bound that is at most the upper")
}

/// A transmission's length and its rate. An axis whose joint has broken counts as zero.
fn measure(terms: &[(AxisId, f64)], simulator: &dyn Simulator) -> JointState {
    let mut sum = JointState::default();
    for &(id, coefficient) in terms {
        let state = simulator.joint_state(id).unwrap_or_default();
        sum.position += coefficient * state.position;
        sum.velocity += coefficient * state.velocity;
    }
    sum
}
