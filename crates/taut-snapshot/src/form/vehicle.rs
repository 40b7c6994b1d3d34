//! Vehicles.

use minicbor::{Decode, Encode};

use super::{Differential, Drivetrain, Engine, Filter, Gearbox, Hit, Id, Locking, Number, Softness, Vector};

/// A chassis on wheels. Directions and places are in the chassis's frame. None is the default, and number 6 is retired.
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
    /// What the driver does.
    #[n(7)]
    pub controls: Controls,
    /// How long it has stood still, in s.
    #[n(8)]
    pub rest_time: Number,
    /// In the order in which they were given.
    #[n(9)]
    pub wheels: Vec<Wheel>,
    /// What drives the differentials.
    #[n(10)]
    pub engine: Option<Engine>,
    /// The engine's.
    #[n(11)]
    pub gearbox: Option<Gearbox>,
    /// The driven axles.
    #[n(12)]
    #[cbor(default)]
    pub differentials: Vec<Differential>,
    /// Between the driven axles.
    #[n(13)]
    pub center_locking: Option<Locking>,
    /// Between pairs of wheels.
    #[n(14)]
    #[cbor(default)]
    pub anti_roll_bars: Vec<AntiRollBar>,
    /// Whether the brakes ease off before a skid.
    #[n(15)]
    pub anti_lock: Option<bool>,
    /// In m².
    #[n(16)]
    #[cbor(default)]
    pub drag_area: Number,
    /// In m².
    #[n(17)]
    #[cbor(default)]
    pub downforce_area: Number,
    /// At full lock, in rad/s.
    #[n(18)]
    pub track_steering: Option<Number>,
    /// The state of the engine and the gearbox.
    #[n(19)]
    #[cbor(default)]
    pub drivetrain: Drivetrain,
    /// What joints and contacts do to the chassis.
    #[n(20)]
    #[cbor(default)]
    pub outside_load: OutsideLoad,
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
    /// From 0 to 1.
    #[n(4)]
    #[cbor(default)]
    pub clutch: Number,
    /// For a manual gearbox.
    #[n(5)]
    #[cbor(default)]
    pub gear: i32,
}

/// A wheel as it was at the last update.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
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
    /// Its tread's speed less the road's, over the road's.
    #[n(11)]
    #[cbor(default)]
    pub slip_ratio: Number,
    /// In rad.
    #[n(12)]
    #[cbor(default)]
    pub slip_angle: Number,
    /// From the ground, in N along the world's axes.
    #[n(13)]
    #[cbor(default)]
    pub force: Vector,
    /// On top of the throttle's, in N·m.
    #[n(14)]
    #[cbor(default)]
    pub extra_torque: Number,
    /// On top of the pedal's, in N·m.
    #[n(15)]
    #[cbor(default)]
    pub extra_brake: Number,
}

/// A wheel as the user gave it. None is the default.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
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
    /// In m.
    #[n(10)]
    pub width: Option<Number>,
    /// How it grips.
    #[n(11)]
    pub tyre: Option<Tyre>,
    /// In kg.
    #[n(12)]
    pub sprung_mass: Option<Number>,
    /// Whether it runs in a track.
    #[n(13)]
    #[cbor(default)]
    pub tracked: bool,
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

/// Points, each x and y.
pub type Curve = Vec<[Number; 2]>;

/// How a wheel grips.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Tyre {
    /// Friction against the slip ratio.
    #[n(0)]
    pub longitudinal: Curve,
    /// Friction against the slip angle, in rad.
    #[n(1)]
    pub lateral: Curve,
    /// As a share of the load.
    #[n(2)]
    pub rolling_resistance: Number,
}

/// A spring between two wheels.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct AntiRollBar {
    /// Their numbers.
    #[n(0)]
    pub wheels: [u32; 2],
    /// In N/m.
    #[n(1)]
    pub stiffness: Number,
}

/// What joints and contacts do to a chassis: linear and angular, along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct OutsideLoad {
    /// In m/s² and rad/s².
    #[n(0)]
    pub acceleration: [Vector; 2],
    /// The velocities with which the last step was to end, in m/s and rad/s.
    #[n(1)]
    pub expected: Option<[Vector; 2]>,
}
