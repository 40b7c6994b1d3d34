//! Vehicles.

use minicbor::{Decode, Encode};

use super::{Filter, Hit, Id, Number, Softness, Vector};

/// A chassis on wheels. Directions and places are in the chassis's frame.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Vehicle {
    /// The body.
    #[n(0)]
    pub chassis: Id,
    /// A unit direction.
    #[n(1)]
    pub forward: Vector,
    /// A unit direction.
    #[n(2)]
    pub up: Vector,
    /// In m/s.
    #[n(3)]
    pub top_speed: Number,
    /// What the wheels roll on.
    #[n(4)]
    pub filter: Filter,
    /// That under which the wheels sit at their places, in m/s².
    #[n(5)]
    pub gravity: Number,
    /// The point whose axle does not steer, in m.
    #[n(6)]
    pub pivot: Vector,
    /// What the driver does.
    #[n(7)]
    pub controls: Controls,
    /// How long it has stood still, in s.
    #[n(8)]
    pub rest_time: Number,
    /// In the order in which they were given.
    #[n(9)]
    pub wheels: Vec<Wheel>,
}

/// What a driver does.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Controls {
    /// From −1 to 1.
    #[n(0)]
    pub throttle: Number,
    /// From −1 to 1.
    #[n(1)]
    pub steering: Number,
    /// From 0 to 1.
    #[n(2)]
    pub brake: Number,
    /// From 0 to 1.
    #[n(3)]
    pub handbrake: Number,
}

/// A wheel as it was at the last update.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Wheel {
    /// What the user gave.
    #[n(0)]
    pub def: WheelDef,
    /// The mass that it carries on level ground, in kg.
    #[n(1)]
    pub carried: Number,
    /// From its place, in m.
    #[n(2)]
    pub rise: Number,
    /// To the left, in rad.
    #[n(3)]
    pub steering: Number,
    /// How far it has rolled, in rad.
    #[n(4)]
    pub angle: Number,
    /// In rad/s.
    #[n(5)]
    pub spin: Number,
    /// What it touches.
    #[n(6)]
    pub ground: Option<Hit>,
    /// In N.
    #[n(7)]
    pub load: Number,
    /// In m/s.
    #[n(8)]
    pub slip: Number,
    /// The torque that the brakes were set to, in N·m.
    #[n(9)]
    pub braking: Number,
    /// What acted on it.
    #[n(10)]
    pub impulses: WheelImpulses,
}

/// A wheel as the user gave it. None is the default.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct WheelDef {
    /// In m.
    #[n(0)]
    pub position: Vector,
    /// In m.
    #[n(1)]
    pub radius: Number,
    /// In m.
    #[n(2)]
    pub travel: Option<Number>,
    /// How the vehicle bounces on it.
    #[n(3)]
    pub suspension: Softness,
    /// At full lock, in rad.
    #[n(4)]
    pub steering: Number,
    /// At full throttle, in N·m.
    #[n(5)]
    pub drive: Number,
    /// In N·m.
    #[n(6)]
    pub brake: Option<Number>,
    /// In N·m.
    #[n(7)]
    pub handbrake: Number,
    /// As a multiple of the ground's friction.
    #[n(8)]
    pub grip: Number,
    /// About its axle, in kg·m².
    #[n(9)]
    pub inertia: Option<Number>,
}

/// The impulses on a wheel in the last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct WheelImpulses {
    /// In N·s.
    #[n(0)]
    pub spring: Number,
    /// At the end of its travel, in N·s.
    #[n(1)]
    pub bump_stop: Number,
    /// Along its heading and to its left, in N·s.
    #[n(2)]
    pub tread: [Number; 2],
    /// In N·m·s.
    #[n(3)]
    pub brake: Number,
    /// In N·m·s.
    #[n(4)]
    pub drive: Number,
}
