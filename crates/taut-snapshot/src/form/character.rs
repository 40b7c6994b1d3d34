//! Characters.

use minicbor::{Decode, Encode};

use super::{Filter, Id, Number, Rotation, Vector};

/// A walking capsule.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Character {
    /// In m.
    #[n(0)]
    pub height: Number,
    /// In m.
    #[n(1)]
    pub radius: Number,
    /// Where it was made, in m.
    #[n(2)]
    pub start: Vector,
    /// The up that the user gave, if any.
    #[n(3)]
    pub given_up: Option<Vector>,
    /// In rad.
    #[n(4)]
    pub max_slope: Number,
    /// In m.
    #[n(5)]
    pub step_height: Number,
    /// In kg.
    #[n(6)]
    pub mass: Number,
    /// In N.
    #[n(7)]
    pub push_force: Number,
    /// What it touches.
    #[n(8)]
    pub filter: Filter,
    /// The unit direction in force.
    #[n(9)]
    pub up: Vector,
    /// Its kinematic body.
    #[n(10)]
    pub body: Id,
    /// That body's capsule.
    #[n(11)]
    pub collider: Id,
    /// Of its feet, in m.
    #[n(12)]
    pub position: Vector,
    /// The mean in the last update, in m/s.
    #[n(13)]
    pub velocity: Vector,
    /// In the air, the velocity that it has besides its walk, in m/s.
    #[n(14)]
    pub flight: Vector,
    /// What it stands on.
    #[n(15)]
    pub footing: Option<Footing>,
    /// What stopped or turned it in the last update.
    #[n(16)]
    pub bumps: Vec<Hit>,
    /// In m/s², or none for the world's.
    #[n(17)]
    pub gravity: Option<Number>,
    /// In m/s², or none for the default.
    #[n(18)]
    pub traction: Option<Number>,
    /// In N, or none for the default.
    #[n(19)]
    pub crush_force: Option<Number>,
    /// How far its ground turned in the last update, in rad.
    #[n(20)]
    #[cbor(default)]
    pub ground_yaw: Number,
    /// What other bodies do to it.
    #[n(21)]
    #[cbor(default)]
    pub pushes: Pushes,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Footing {
    /// The ground.
    #[n(0)]
    pub hit: Hit,
    /// The feet, in m in the frame of the body that is stood on.
    #[n(1)]
    pub anchor: Vector,
    /// Of the ground there, in m/s.
    #[n(2)]
    pub velocity: Vector,
    /// Of the body that is stood on, if it is known.
    #[n(3)]
    pub rotation: Option<Rotation>,
}

/// What other bodies do to a character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct Pushes {
    /// The velocity that blows have given it, in m/s.
    #[n(0)]
    pub knock: Vector,
    /// The recent mean of the force that could move it, in N.
    #[n(1)]
    pub pressure: Vector,
    /// The recent mean of the force that could not, in N.
    #[n(2)]
    pub squeeze: Number,
    /// What crushes it.
    #[n(3)]
    pub crush: Option<Crush>,
}

/// What crushes a character.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Crush {
    /// Where.
    #[n(0)]
    pub by: Hit,
    /// In m.
    #[n(1)]
    pub depth: Number,
    /// In N.
    #[n(2)]
    pub force: Number,
}

/// Where a query met a collider.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Hit {
    /// The collider.
    #[n(0)]
    pub collider: Id,
    /// Its body.
    #[n(1)]
    pub body: Id,
    /// The triangle or the part.
    #[n(2)]
    pub piece: u32,
    /// In m.
    #[n(3)]
    pub distance: Number,
    /// In m in the world.
    #[n(4)]
    pub point: Vector,
    /// The unit direction out of the collider.
    #[n(5)]
    pub normal: Vector,
}
