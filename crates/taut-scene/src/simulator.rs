//! What viewers, logs and benchmarks need from any engine.

use std::fmt;

use crate::{AxisId, Body, Pose, Settings, Solver, Strands, Target, Vec3};

/// Why a scene or a simulator refused a request. The message names the subject, the value and the cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimError(String);

impl SimError {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// The error of an engine that lacks a feature.
    pub fn unsupported(feature: &str) -> Self {
        Self(format!("this engine does not support {feature}"))
    }
}

impl fmt::Display for SimError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SimError {}

impl From<taut_base::Error> for SimError {
    fn from(error: taut_base::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyState {
    /// The body's frame in the world.
    pub pose: Pose,
    /// The velocity of its centre of mass, in m/s in the world frame.
    pub linear_velocity: Vec3,
    /// In rad/s in the world frame.
    pub angular_velocity: Vec3,
}

/// Where one axis of a joint is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// In m, or in rad counted on past a full turn.
    pub position: f64,
    /// In m/s or rad/s.
    pub velocity: f64,
}

impl JointState {
    /// An axis at this position and velocity.
    pub fn new(position: f64, velocity: f64) -> Self {
        Self { position, velocity }
    }
}

/// One point where two bodies touched during the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The index of the first body.
    pub body_a: usize,
    /// The index of the second body.
    pub body_b: usize,
    /// In m in the world frame.
    pub point: Vec3,
    /// The unit direction in which the first body is pushed out.
    pub normal: Vec3,
    /// The overlap in m; negative for a gap.
    pub depth: f64,
    /// The mean force on the first body over the step, friction included, in N.
    pub force: Vec3,
}

impl Contact {
    /// A contact between two bodies that has no depth or force yet.
    pub fn new([body_a, body_b]: [usize; 2], point: Vec3, normal: Vec3) -> Self {
        Self { body_a, body_b, point, normal, ..Self::default() }
    }
}

/// How one island of touching or jointed bodies was solved.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IslandReport {
    /// The indices of its bodies.
    pub bodies: Vec<usize>,
    /// The solver that it got.
    pub solver: Solver,
    /// The widest gap in one of its joints, in m.
    pub joint_error: f64,
    /// Its deepest overlap, in m.
    pub penetration: f64,
    /// Its measured error over its tolerance, so that above 1 is too much.
    pub error: f64,
    /// The index of the body where that error is worst, if any was measured.
    pub worst_body: Option<usize>,
    /// The kind of that error.
    pub signal: crate::Signal,
    /// The substeps that it took.
    pub substeps: u32,
    /// What it spent of its work budget.
    pub work: u32,
    /// Whether it ran out of its work budget with its error still over its tolerance.
    pub over_budget: bool,
}

/// An island that ran out of its work budget with its error still over its tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverBudget {
    /// The index of the body where the error is worst.
    pub body: usize,
    /// The island's error over its tolerance.
    pub error: f64,
}

impl OverBudget {
    /// An island with this error at this body.
    pub fn new(body: usize, error: f64) -> Self {
        Self { body, error }
    }

    /// The facts, for a warning. `name` is the body's, and `time` is in s.
    pub fn describe(&self, name: &str, time: f64) -> String {
        format!(
            "at {} s the island of body `{name}` ran out of its work budget with an error of {:.2} times its tolerance",
            time as f32, self.error
        )
    }
}

/// How the last step went.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepReport {
    /// The islands that are awake.
    pub islands: Vec<IslandReport>,
    /// The widest gap in any joint, in m.
    pub joint_error: f64,
    /// The deepest overlap, in m.
    pub penetration: f64,
    /// In J.
    pub kinetic_energy: f64,
    /// The energy of height, in J, from zero at the origin.
    pub potential_energy: f64,
    /// The indices of the joints that have broken so far.
    pub broken_joints: Vec<usize>,
}

/// Pulls a point of a body towards a point in the world, as a mouse does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drag {
    /// The body's index.
    pub body: usize,
    /// The point that is held, in m in the body's frame.
    pub local_point: Vec3,
    /// Where it is pulled, in m in the world frame.
    pub target: Vec3,
}

impl Drag {
    /// Pulls the body's `local_point` towards `target`.
    pub fn new(body: usize, local_point: Vec3, target: Vec3) -> Self {
        Self { body, local_point, target }
    }
}

/// A running [`Scene`](crate::Scene). Bodies and joints keep the scene's indices.
///
/// An engine needs only the first three methods. A method that returns no `Result` may panic on an index that is
/// not the scene's.
pub trait Simulator {
    /// Advances by `dt` seconds.
    fn step(&mut self, dt: f64) -> Result<(), SimError>;

    /// The number of bodies, fixed and added ones included.
    fn body_count(&self) -> usize;

    /// A body's state.
    fn body_state(&self, body: usize) -> BodyState;

    /// Whether a body is asleep.
    fn is_asleep(&self, _body: usize) -> bool {
        false
    }

    /// The bodies that have turned non-finite so far, and were taken out of the simulation.
    fn diverged(&self) -> Vec<usize> {
        Vec::new()
    }

    /// The state of a joint's axis; `None` if there is no such axis or the engine cannot tell.
    fn joint_state(&self, _axis: AxisId) -> Option<JointState> {
        None
    }

    /// The contacts of the last step, in a repeatable order.
    fn contacts(&self) -> Vec<Contact> {
        Vec::new()
    }

    /// The scene's hair, if it has any. It stays the same for the whole run.
    fn strands(&self) -> Vec<Strands> {
        Vec::new()
    }

    /// The points of all the [`strands`](Self::strands), in order and root first, in m in the world frame.
    fn strand_points(&self) -> Vec<[f32; 3]> {
        Vec::new()
    }

    /// Gathers a report on the last step. It takes time in proportion to the scene.
    fn report(&self) -> StepReport {
        StepReport::default()
    }

    /// Of the islands that were over budget in the last step, the one that is farthest off. Unlike
    /// [`report`](Self::report), it takes no time when there is none.
    fn worst_over_budget(&self) -> Option<OverBudget> {
        None
    }

    /// The settings in force.
    fn settings(&self) -> Settings {
        Settings::default()
    }

    /// A hash of every bit of every body's state. taut gives its `World::state_hash`, and the default is FNV-1a.
    fn state_hash(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for state in (0..self.body_count()).map(|body| self.body_state(body)) {
            let vectors = [state.pose.position, state.linear_velocity, state.angular_velocity];
            let numbers = vectors.into_iter().flat_map(Vec3::to_array).chain(state.pose.rotation.to_array());
            for byte in numbers.flat_map(f64::to_le_bytes) {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x0000_0100_0000_01b3);
            }
        }
        hash
    }

    /// Gives an axis's motor a target, or switches it off. Its actuators leave it alone until one is given a control.
    fn set_target(&mut self, _axis: AxisId, _target: Option<Target>) -> Result<(), SimError> {
        Err(SimError::unsupported("joint targets"))
    }

    /// Holds an actuator at a control.
    fn set_control(&mut self, _actuator: usize, _control: f64) -> Result<(), SimError> {
        Err(SimError::unsupported("actuators"))
    }

    /// The numbers of all the scene's sensors, in order.
    fn read_sensors(&mut self) -> Result<Vec<f64>, SimError> {
        Err(SimError::unsupported("sensors"))
    }

    /// Moves a body and sets its velocity.
    fn set_body_state(&mut self, _body: usize, _state: BodyState) -> Result<(), SimError> {
        Err(SimError::unsupported("setting a body's state"))
    }

    /// Applies a force in N at the body's centre of mass and a torque in N·m, in the world frame, for the next step.
    fn apply_force(&mut self, _body: usize, _force: Vec3, _torque: Vec3) -> Result<(), SimError> {
        Err(SimError::unsupported("applied forces"))
    }

    /// Starts or moves the one drag, or lets go for `None`.
    fn drag(&mut self, _drag: Option<Drag>) -> Result<(), SimError> {
        Err(SimError::unsupported("dragging"))
    }

    /// Adds a body, such as a thrown ball, and returns its index.
    fn add_body(&mut self, _body: &Body) -> Result<usize, SimError> {
        Err(SimError::unsupported("adding bodies"))
    }

    /// Changes the settings that are not `None`.
    fn set_settings(&mut self, _settings: &Settings) -> Result<(), SimError> {
        Err(SimError::unsupported("changing settings"))
    }
}
