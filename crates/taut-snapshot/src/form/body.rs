//! Bodies.

use minicbor::{Decode, Encode};

use super::{Number, Pose, Vector};

/// A body. Its inertial frame is its centre of mass and its principal axes.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Body {
    /// What moves it.
    #[n(0)]
    pub kind: BodyKind,
    /// How it is kept from tunnelling.
    #[n(1)]
    pub ccd: Ccd,
    /// Whether it may fall asleep.
    #[n(2)]
    pub can_sleep: bool,
    /// Multiplies gravity.
    #[n(3)]
    pub gravity_scale: Number,
    /// In 1/s.
    #[n(4)]
    pub linear_damping: Number,
    /// In 1/s.
    #[n(5)]
    pub angular_damping: Number,
    /// The least speculative margin, in m.
    #[n(6)]
    pub min_margin: Number,
    /// The greatest speculative margin, in m.
    #[n(7)]
    pub max_margin: Number,
    /// Bodies of one group never touch.
    #[n(8)]
    pub group: Option<u32>,
    /// Whether it is kept from turning.
    #[n(9)]
    pub locked_rotation: bool,
    /// None if its colliders give the mass.
    #[n(10)]
    pub given_mass: Option<Mass>,
    /// The user's own number.
    #[n(11)]
    pub user_data: u64,
    /// The frame that the user gave it, within the inertial frame.
    #[n(12)]
    pub frame: Pose,
    /// The newest first.
    #[n(13)]
    pub colliders: Vec<u32>,
    /// In the order in which it lists them.
    #[n(14)]
    pub joints: Vec<u32>,
    /// The inertial frame in the world.
    #[n(15)]
    pub pose: Pose,
    /// Of the centre of mass, in m/s.
    #[n(16)]
    pub linear_velocity: Vector,
    /// In rad/s along the world's axes.
    #[n(17)]
    pub angular_velocity: Vector,
    /// For the next step, in N.
    #[n(18)]
    pub force: Vector,
    /// For the next step, in N·m.
    #[n(19)]
    pub torque: Vector,
    /// How long it has been slow enough to sleep, in s.
    #[n(20)]
    pub rest_time: Number,
    /// Whether it takes no part in the simulation.
    #[n(21)]
    pub diverged: bool,
    /// Whether it is kinematic and has a velocity, or has moved since its contacts were found.
    #[n(22)]
    pub moving: bool,
    /// In place of the world's.
    #[n(23)]
    pub tolerance: Option<Number>,
    /// In place of the world's.
    #[n(24)]
    pub work_budget: Option<u32>,
    /// The world's axes along and about which it is held, one to a bit, in the order of a joint's.
    #[n(25)]
    #[cbor(default)]
    pub locked_axes: u8,
    /// Whether the user took it out of the simulation.
    #[n(26)]
    #[cbor(default)]
    pub disabled: bool,
    /// In m/s. None is zero.
    #[n(27)]
    pub sleep_threshold: Option<Number>,
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum BodyKind {
    /// Forces, contacts and joints.
    #[n(0)]
    Dynamic,
    /// Its own velocity.
    #[n(1)]
    Kinematic,
    /// Nothing.
    #[n(2)]
    Fixed,
}

/// How a fast body is kept from passing through others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Ccd {
    /// It is swept.
    #[n(0)]
    Continuous,
    /// Only the sweeps of others see its path.
    #[n(1)]
    Passive,
    /// It has only its speculative margin.
    #[n(2)]
    Discrete,
}

/// A mass and how it is spread, in the body's frame.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Mass {
    /// In kg.
    #[n(0)]
    pub total: Number,
    /// In m.
    #[n(1)]
    pub center: Vector,
    /// The diagonal of the inertia tensor about the centre, in kg·m².
    #[n(2)]
    pub moments: Vector,
    /// The tensor's xy, xz and yz.
    #[n(3)]
    pub products: Vector,
}
