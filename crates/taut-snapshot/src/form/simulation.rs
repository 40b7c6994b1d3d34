//! What a running scene has besides its world. Bodies, joints and actuators have the scene's indices.

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};

use super::{Id, Number, Pose, Stiffness, Vector};

/// A running scene. It means something only beside the scene that it was started from.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Simulation {
    /// The bytes of its world.
    #[n(0)]
    pub world: ByteVec,
    /// How many bodies and joints the scene has.
    #[n(1)]
    pub counts: [usize; 2],
    /// In order.
    #[n(2)]
    pub added_bodies: Vec<AddedBody>,
    /// In order.
    #[n(3)]
    pub added_welds: Vec<AddedWeld>,
    /// The last value of each that was set.
    #[n(4)]
    pub properties: Vec<Property>,
    /// Each actuator's control and activation.
    #[n(5)]
    pub actuators: Vec<[Number; 2]>,
    /// The axes that actuators, tendons or commands drive, or have driven.
    #[n(6)]
    pub motors: Vec<DrivenAxis>,
    /// The forces and torques that were applied to bodies for the last step, and for the next.
    #[n(7)]
    pub applied: [Vec<(usize, [Vector; 2])>; 2],
    /// None if there are no sensors.
    #[n(8)]
    pub sensors: Option<SensorMemory>,
}

/// A mass in kg, its centre in m, and the rows of its inertia in kg·m².
pub type Inertial = (Number, Vector, [Vector; 3]);

/// A joint's index, and that of one of its axes.
pub type JointAxis = [usize; 2];

/// A body that was added while the scene ran.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct AddedBody {
    /// In the world.
    #[n(0)]
    pub id: Id,
    /// As it was added.
    #[n(1)]
    pub inertial: Inertial,
    /// Likewise.
    #[n(2)]
    pub kind: super::BodyKind,
}

/// A weld that was added while the scene ran.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct AddedWeld {
    /// In the world.
    #[n(0)]
    pub id: Id,
    /// Its name.
    #[n(1)]
    pub name: String,
    /// None is the world.
    #[n(2)]
    pub parent: Option<usize>,
    /// The other body.
    #[n(3)]
    pub child: usize,
}

/// A property that was set while the scene ran.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Property {
    /// Of a body.
    #[n(0)]
    Inertial(#[n(0)] usize, #[n(1)] Inertial),
    /// Of a body's colliders.
    #[n(1)]
    Friction(#[n(0)] usize, #[n(1)] Number),
    /// None is rigid.
    #[n(2)]
    Servo(#[n(0)] JointAxis, #[n(1)] Option<Stiffness>),
    /// Viscous.
    #[n(3)]
    Damping(#[n(0)] JointAxis, #[n(1)] Number),
    /// Dry.
    #[n(4)]
    JointFriction(#[n(0)] JointAxis, #[n(1)] Number),
    /// In kg or kg·m².
    #[n(5)]
    Armature(#[n(0)] JointAxis, #[n(1)] Number),
    /// Of an actuator.
    #[n(6)]
    ActuatorGain(#[n(0)] usize, #[n(1)] Vector),
    /// Of an actuator.
    #[n(7)]
    ActuatorBias(#[n(0)] usize, #[n(1)] Vector),
}

/// An axis whose drive in the world may not be its own.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct DrivenAxis {
    /// Which.
    #[n(0)]
    pub axis: JointAxis,
    /// What its motor obeys.
    #[n(1)]
    pub source: MotorSource,
    /// Its own servo. None is rigid.
    #[n(2)]
    pub servo: Option<Stiffness>,
    /// Its own cap on force.
    #[n(3)]
    pub max_force: Number,
    /// Its own damping.
    #[n(4)]
    pub damping: Number,
}

/// What a motor obeys.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum MotorSource {
    /// Actuators and tendons.
    #[n(0)]
    Actuators,
    /// The target in the world's drive.
    #[n(1)]
    Target,
    /// A velocity, a force, a stiffness and a damping, and perhaps a position.
    #[n(2)]
    Command(#[n(0)] [Number; 4], #[n(1)] Option<Number>),
}

/// What sensors that measure a change keep of past steps.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct SensorMemory {
    /// Each body's pose, linear velocity and angular velocity before the last step, or nothing.
    #[n(0)]
    pub before: Vec<(Pose, Vector, Vector)>,
    /// That step's length, in s.
    #[n(1)]
    pub dt: Number,
    /// Each sensor's means over the two steps before it, the later first.
    #[n(2)]
    pub history: Vec<[Option<Vector>; 2]>,
}
