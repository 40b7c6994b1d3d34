//! taut's whole API for a running scene, in plain `f64` data whatever the engine's precision.

use crate::{
    AxisId, AxisProperties, BodyKind, BodyState, Filter, Inertial, Keyframe, MotorCommand, Pose, Property, Scene,
    SimError, Simulator, Stiffness, Vec3, Wrench,
};

/// Which build of the engine runs. World positions are `f64` in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// The crate `taut`.
    #[default]
    F32,
    /// The crate `taut-f64`.
    F64,
}

impl Precision {
    /// Every precision.
    pub const ALL: [Self; 2] = [Self::F32, Self::F64];

    /// The name that flags and Python use.
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

/// What can be read of a joint's axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointQuantity {
    /// In m, or in rad counted on past a full turn.
    Position,
    /// In m/s or rad/s.
    Velocity,
    /// The mean force or torque of its motor, limits, spring and friction over the last step, in N or N·m.
    Effort,
}

/// What can be read of an actuator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActuatorQuantity {
    /// As it was given, before any clamp.
    Control,
    /// For an actuator with no dynamics, its clamped control.
    Activation,
    /// Along its transmission, in the present state. Zero while all its axes follow targets of their own.
    Force,
}

/// A new state for one axis of a joint. `None` keeps what it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisChange {
    /// The axis.
    pub id: AxisId,
    /// In m or rad.
    pub position: Option<f64>,
    /// In m/s or rad/s.
    pub velocity: Option<f64>,
}

/// The engine's body that one or more rigidly joined bodies of the scene were merged into.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MergedBody {
    /// A small number that the bodies merged into it share, and no others.
    pub index: usize,
    /// What moves it. A body that is welded to the world is fixed.
    pub kind: BodyKind,
    /// In kg, as the engine has it.
    pub mass: f64,
}

impl MergedBody {
    /// A merged body from its parts.
    pub const fn new(index: usize, kind: BodyKind, mass: f64) -> Self {
        Self { index, kind, mass }
    }
}

/// The size of the problem that the last step solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepCounts {
    /// The merged bodies that were awake.
    pub awake_bodies: usize,
    /// Those of them that the direct solver had.
    pub direct_bodies: usize,
    /// The joints and contact manifolds.
    pub constraints: usize,
    /// The islands that ran out of their work budget.
    pub islands_over_budget: usize,
}

/// A ray in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// In m.
    pub origin: Vec3,
    /// Of any length but zero.
    pub direction: Vec3,
    /// How far it reaches, in m; may be infinite.
    pub length: f64,
}

/// Where a query met one of the scene's bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body's index.
    pub body: usize,
    /// Along the ray, or between the two surfaces and negative for an overlap, in m.
    pub distance: f64,
    /// In m in the world frame.
    pub point: Vec3,
    /// The unit direction out of the body.
    pub normal: Vec3,
}

impl Hit {
    /// A hit from its parts.
    pub const fn new(body: usize, distance: f64, point: Vec3, normal: Vec3) -> Self {
        Self { body, distance, point, normal }
    }
}

/// A scene that runs on taut, in either precision. The command, Python and the doctor all stand on it.
///
/// Where a [`Simulator`] is the little that a viewer or a log needs of any engine, this is everything. It gains methods
/// as taut gains features, so implement `Simulator` for an engine of your own, and not this. `taut_dyn::start` makes
/// one.
///
/// Bodies and joints have the scene's indices. An index that is not the scene's gives an error, `None` or an empty
/// list.
pub trait Engine: Simulator + Send + Sync {
    /// The precision that it computes in.
    fn precision(&self) -> Precision;

    /// What had to be made up to simulate the scene, or left out to describe the world.
    fn warnings(&self) -> &[String];

    /// A copy that goes on exactly as this would.
    fn fork(&self) -> Box<dyn Engine>;

    /// The whole state as bytes: the world, controls, activations, motor commands, changed properties, and what has
    /// been added or removed.
    fn snapshot(&self) -> Vec<u8>;

    /// Takes on the [`snapshot`](Self::snapshot) of an engine that was started from the same scene in the same
    /// precision. The bytes of its world's own snapshot also serve, and leave all else as it is.
    fn restore(&mut self, snapshot: &[u8]) -> Result<(), SimError>;

    /// The present state as a scene of its own, and a copy of the engine that has that scene's indices.
    ///
    /// Names come from `source`, the scene that this was started from. Merged bodies are one body, with the first name.
    fn export(&self, source: &Scene) -> (Scene, Box<dyn Engine>);

    /// Makes the default stiffness that of steps of `dt` seconds at once. After a change of step or substeps it
    /// otherwise ramps there over seconds.
    fn skip_stiffness_ramp(&mut self, dt: f64);

    /// How much the last step had to solve.
    fn step_counts(&self) -> StepCounts;

    /// Whether a body turned non-finite in the last step. [`diverged`](Simulator::diverged) says which.
    fn diverged_in_last_step(&self) -> bool;

    /// The engine's body for one of the scene's; `None` once it has been removed.
    fn merged_body(&self, body: usize) -> Option<MergedBody>;

    /// Gives bodies new states. The rest of a linkage that nothing anchors moves rigidly with the first of its bodies
    /// that is listed, so that no joint is torn.
    fn set_body_states(&mut self, states: &[(usize, BodyState)]) -> Result<(), SimError>;

    /// Whether a joint is solved: its two sides were not merged, and it has not broken.
    fn is_joint_active(&self, joint: usize) -> bool;

    /// One quantity of an axis of an active joint.
    fn joint_value(&self, axis: AxisId, quantity: JointQuantity) -> Option<f64>;

    /// Sets the positions and velocities of joints by forward kinematics, moving the bodies on each one's free side.
    ///
    /// Coupled axes follow, other joints keep their states, and joints that are not active are passed over. A joint in
    /// a closed loop is refused. After an error the bodies are where they were.
    fn set_joint_states(&mut self, changes: &[AxisChange]) -> Result<(), SimError>;

    /// Takes on the states, controls and activations that one of the scene's keyframes lists.
    fn set_keyframe(&mut self, keyframe: &Keyframe) -> Result<(), SimError>;

    /// Sets the stiffness with which an axis of an active joint holds a position target.
    fn set_servo_stiffness(&mut self, axis: AxisId, stiffness: Stiffness) -> Result<(), SimError> {
        self.set_property(Property::Servo(axis, Some(stiffness)))
    }

    /// Gives an axis's motor a command, which holds until it gets another or a target, or one of its actuators a
    /// control.
    fn set_motor_command(&mut self, axis: AxisId, command: MotorCommand) -> Result<(), SimError>;

    /// One quantity of an actuator.
    fn actuator_value(&self, actuator: usize, quantity: ActuatorQuantity) -> Option<f64>;

    /// Sets an actuator's activation. One with no dynamics ignores it.
    fn set_activation(&mut self, actuator: usize, activation: f64) -> Result<(), SimError>;

    /// An actuator's gain and bias.
    fn actuator_gains(&self, actuator: usize) -> Option<[[f64; 3]; 2]>;

    /// A body's own mass, whatever it is merged with.
    fn inertial(&self, body: usize) -> Option<Inertial>;

    /// The greatest coefficient of friction among a body's colliders; `None` if it has none.
    fn friction(&self, body: usize) -> Option<f64>;

    /// The properties of an axis of an active joint, without what actuators or a command add to them.
    fn axis_properties(&self, axis: AxisId) -> Option<AxisProperties>;

    /// Changes a property. For a body or joint that is gone, the change is only noted.
    fn set_property(&mut self, property: Property) -> Result<(), SimError>;

    /// The last value of each property that has been set, to carry them over to a fresh start.
    fn changed_properties(&self) -> Vec<Property>;

    /// Removes a body, all that is merged with it, and their joints. Every index keeps its meaning.
    fn remove_body(&mut self, body: usize) -> Result<(), SimError>;

    /// Welds a body to another, or to the world, as they now lie, and returns the joint's index.
    ///
    /// The weld is at the child's origin, and `breaks_at` a force in N or a torque in N·m, which may be infinite. The
    /// name of an added weld that is gone may be given again, and keeps its index.
    fn add_weld(
        &mut self,
        name: &str,
        parent: Option<usize>,
        child: usize,
        breaks_at: [f64; 2],
    ) -> Result<usize, SimError>;

    /// Removes a joint, as if it had broken. One whose two sides were merged is refused.
    fn remove_joint(&mut self, joint: usize) -> Result<(), SimError>;

    /// Finds a joint of the scene or an added weld.
    fn joint_index(&self, name: &str) -> Option<usize>;

    /// The mean wrench of each of these joints on its child over the last step, about the joint's frame there.
    ///
    /// It counts all that the joint passes on, its motor and couplings included, and a merged weld has one too. It is
    /// `None` for a joint that is gone, and for a merged one that shares its load with another rigid path.
    fn joint_wrenches(&self, joints: &[usize]) -> Vec<Option<Wrench>>;

    /// A body's centre of mass, in m in the world frame.
    fn center_of_mass(&self, body: usize) -> Option<Vec3> {
        let center = self.inertial(body)?.center;
        Some(self.body_state(body).pose.transform_point(center))
    }

    /// The velocity in m/s of a body's material at a point of the world, such as its frame's origin.
    fn velocity_at(&self, body: usize, point: Vec3) -> Option<Vec3> {
        let arm = point - self.center_of_mass(body)?;
        let state = self.body_state(body);
        Some(state.linear_velocity + state.angular_velocity.cross(arm))
    }

    /// Applies a force in N at a point of the world, for the next step.
    fn apply_force_at(&mut self, body: usize, force: Vec3, point: Vec3) -> Result<(), SimError> {
        let arm = point - self.center_of_mass(body).unwrap_or(point);
        self.apply_force(body, force, arm.cross(force))
    }

    /// The sum of the last step's contact forces on each body, with their torque about its centre of mass.
    fn contact_wrenches(&self) -> Vec<Wrench> {
        let mut sums = vec![Wrench::default(); self.body_count()];
        for contact in self.contacts() {
            for (body, force) in [(contact.body_a, contact.force), (contact.body_b, -contact.force)] {
                let center = self.center_of_mass(body).unwrap_or(contact.point);
                sums[body] += Wrench::of_force(force, contact.point - center);
            }
        }
        sums
    }

    /// The first hit of each ray, which passes through sensors and the `ignored` bodies. The rays share the threads.
    fn cast_rays(&mut self, rays: &[Ray], ignored: &[usize]) -> Result<Vec<Option<Hit>>, SimError>;

    /// Every hit between two points, on the colliders that one with this filter would touch. A segment that starts
    /// inside a solid hits it at distance zero.
    fn cast_segment(&self, ends: [Vec3; 2], filter: Filter) -> Vec<Hit>;

    /// The colliders of other merged bodies that would be `within` this many m of a body's, if it had this pose.
    fn near_body(&self, body: usize, pose: Pose, within: f64) -> Vec<Hit>;
}
