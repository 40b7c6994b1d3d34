//! A vehicle's engine, gearbox and differentials. None is the default.

use minicbor::{Decode, Encode};

use super::{Curve, Number};

/// An engine.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Engine {
    /// In N·m against rad/s.
    #[n(0)]
    pub torque: Curve,
    /// In rad/s.
    #[n(1)]
    pub max_speed: Number,
    /// In rad/s.
    #[n(2)]
    pub idle_speed: Number,
    /// In kg·m².
    #[n(3)]
    pub inertia: Option<Number>,
    /// At its greatest speed with the throttle shut, in N·m.
    #[n(4)]
    pub braking: Option<Number>,
}

/// A gearbox and its clutch.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Gearbox {
    /// Ratios, first gear first.
    #[n(0)]
    pub forward: Vec<Number>,
    /// Positive ratios.
    #[n(1)]
    pub reverse: Vec<Number>,
    /// A ratio.
    #[n(2)]
    pub final_drive: Number,
    /// Whether it chooses its gear.
    #[n(3)]
    pub automatic: bool,
    /// In s.
    #[n(4)]
    pub shift_time: Number,
    /// As a share of the engine's greatest speed.
    #[n(5)]
    pub shift_up: Number,
    /// Likewise.
    #[n(6)]
    pub shift_down: Number,
    /// In N·m.
    #[n(7)]
    pub clutch_torque: Option<Number>,
}

/// A driven axle.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Differential {
    /// Their numbers.
    #[n(0)]
    pub wheels: [u32; 2],
    /// Between them.
    #[n(1)]
    pub locking: Locking,
    /// Its part of the gearbox's torque.
    #[n(2)]
    pub share: Number,
    /// It multiplies the gearbox's.
    #[n(3)]
    pub ratio: Number,
}

/// How a differential resists a difference of speed.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Locking {
    /// The slower side's torque over the faster's.
    #[n(0)]
    pub bias_ratio: Number,
    /// In N·m.
    #[n(1)]
    pub preload: Number,
}

/// The state of an engine and a gearbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct Drivetrain {
    /// In rad/s.
    #[n(0)]
    pub engine_speed: Number,
    /// Zero is neutral.
    #[n(1)]
    pub gear: i32,
    /// Of the shift into that gear, in s.
    #[n(2)]
    pub shift_left: Number,
    /// What left the gearbox in the last update, in N·m·s.
    #[n(3)]
    pub output: Number,
}
