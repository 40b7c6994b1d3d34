//! Rigid bodies.
//!
//! Inside the engine a body's frame is its centre of mass and its principal axes, so that its inertia is three numbers.
//! The frame that the user gave it is kept as an offset from that inner frame.

mod def;
mod mass;

pub use def::BodyDef;
pub use mass::Mass;
pub use mass::MassSum;

use std::sync::Arc;

use crate::math::{Mat3, Num, Sym3};
use crate::recent::RecentTraits;
use crate::{Pose, Quat, Real, Vec3};

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BodyKind {
    /// Forces, contacts and joints.
    #[default]
    Dynamic,
    /// Its own velocity, whatever it meets.
    Kinematic,
    /// Nothing.
    Fixed,
}

/// How a fast body is kept from passing through others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ccd {
    /// It is swept whenever it is fast for its size.
    #[default]
    Continuous,
    /// It is never swept for its own sake, but continuous bodies see it along its whole path.
    Passive,
    /// It is found only within its speculative margin.
    Discrete,
}

/// What a step reads and writes comes first, to share cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Body {
    /// The centre of mass.
    pub position: Vec3<f64>,
    /// The principal axes.
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
    /// Zero unless dynamic.
    pub inverse_mass: Real,
    /// About the principal axes. Zero unless dynamic and free to turn.
    pub inverse_inertia: Vec3,
    pub force: Vec3,
    pub torque: Vec3,
    pub gravity_scale: Real,
    /// The distance to its farthest point.
    pub reach: Real,
    /// How far its surface can move for each radian that it turns: zero for a centred sphere.
    pub swing: Real,
    /// Half the least width of its thinnest collider.
    pub thickness: Real,
    /// How far it may move before its fat boxes must be checked.
    pub room: Real,
    /// How long it has been slow enough to sleep.
    pub rest_time: Real,
    pub first_collider: u32,
    pub kind: BodyKind,
    pub ccd: Ccd,
    pub can_sleep: bool,
    /// Whether its last step was free flight.
    pub flying: bool,
    pub traits: Arc<BodyTraits>,
    pub direct: crate::direct::Memory,
    pub first_pair: u32,
    /// What rounding left out of the position and the velocity in free flight.
    pub residue: [Vec3; 2],
    /// Its angular momentum since it began to tumble freely, or zero. Working it out afresh each step would let it drift.
    pub momentum: Vec3<f64>,
    /// The sleeping island that it belongs to.
    pub bed: u32,
    /// Whether it is on the world's list of bodies whose path must be predicted again.
    pub edited: bool,
    /// Whether it turned non-finite, and was taken out of the simulation.
    pub isolated: bool,
    pub joints: Vec<u32>,
    pub user_data: u64,
}

/// What a step never changes, and is mostly the same in many bodies, which share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyTraits {
    /// The user's frame within the inner one.
    pub frame: Pose,
    pub linear_damping: Real,
    pub angular_damping: Real,
    pub min_margin: Real,
    pub max_margin: Real,
    pub group: Option<u32>,
    pub locked_rotation: bool,
    pub given_mass: Option<Mass>,
}

impl Body {
    /// The 64-byte lines that a step uses of a body that is not in flight.
    pub const HOT_LINES: usize = std::mem::offset_of!(Self, residue).div_ceil(64);

    pub fn edit(&mut self, recent: &mut RecentTraits, edit: impl FnOnce(&mut BodyTraits)) {
        let mut traits = *self.traits;
        edit(&mut traits);
        self.traits = recent.bodies.share(traits);
    }

    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// The inner frame in the world.
    pub fn inner_pose(&self) -> Pose<f64> {
        Pose { position: self.position, rotation: self.rotation.to_f64() }
    }

    /// The user's frame in the world.
    pub fn pose(&self) -> Pose<f64> {
        if self.traits.frame == Pose::IDENTITY {
            self.inner_pose()
        } else {
            self.inner_pose() * self.traits.frame.to_f64()
        }
    }

    pub fn set_pose(&mut self, pose: Pose<f64>) {
        let rotation = if self.traits.frame.rotation == Quat::IDENTITY {
            pose.rotation.to_real()
        } else {
            (pose.rotation * self.traits.frame.rotation.to_f64().inverse()).normalized().to_real()
        };
        self.position = pose.position - rotation.to_f64().rotate(self.traits.frame.position.to_f64());
        self.rotation = rotation;
        self.residue[0] = Vec3::ZERO;
    }

    pub fn world_inverse_inertia(&self) -> Sym3 {
        Mat3::from_rotation(self.rotation).spread(self.inverse_inertia)
    }

    /// The principal moments, or zeros for a body that torque does not turn.
    pub fn inertia(&self) -> Vec3 {
        let Vec3 { x, y, z } = self.inverse_inertia;
        Vec3::new(x.reciprocal_or_zero(), y.reciprocal_or_zero(), z.reciprocal_or_zero())
    }

    /// Whether its spin changes with no torque, as it does unless all its moments are equal.
    #[inline(always)]
    pub fn tumbles(&self) -> bool {
        self.inverse_inertia.x != self.inverse_inertia.y || self.inverse_inertia.y != self.inverse_inertia.z
    }

    /// From gravity and applied forces.
    #[inline(always)]
    pub fn acceleration(&self, gravity: Vec3) -> Vec3 {
        if self.is_dynamic() { gravity * self.gravity_scale + self.force * self.inverse_mass } else { Vec3::ZERO }
    }

    pub fn velocity_at(&self, point: Vec3<f64>) -> Vec3 {
        self.linear + self.angular.cross((point - self.position).to_real())
    }
}

/// A bound on how far a body's surface moves in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Travel {
    /// Of the centre of mass.
    pub shift: Vec3,
    /// What turning adds.
    pub swing: Real,
}

impl Travel {
    #[inline(always)]
    pub fn length(&self) -> Real {
        self.shift.length() + self.swing
    }

    #[inline(always)]
    pub fn relative_to(&self, other: &Self) -> Real {
        (self.shift - other.shift).length() + (self.swing + other.swing)
    }
}

/// All that a pair needs to know of a body to tell whether its manifolds still hold. Zero for a body at rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    /// In the last step.
    pub past: Travel,
    /// In the coming step, at its present velocity.
    pub ahead: Travel,
    /// It moved in a way that its manifolds' separations did not follow.
    pub stale: bool,
    /// One of its fat boxes changed.
    pub refitted: bool,
    pub awake: bool,
}

/// A body takes the load of a foot or a wheel up to this many times its own mass. A pebble that took all of it would
/// be shot away.
const MOST_LOAD_RATIO: Real = 30.0;

impl Body {
    /// The speed that a point gains along a unit direction for each N·s applied there, in 1/kg.
    pub fn mobility(&self, point: Vec3<f64>, direction: Vec3) -> Real {
        let lever = self.rotation.unrotate((point - self.position).to_real().cross(direction));
        self.inverse_mass + lever.scaled(self.inverse_inertia).dot(lever)
    }

    /// The share of the load that it takes from something of this mass.
    pub fn share_of_load(&self, mass: Real) -> Real {
        (MOST_LOAD_RATIO * (mass * self.inverse_mass).reciprocal_or_zero()).at_most(1.0)
    }

    /// Adds a force for the next step without disturbing the body's sleep or its count towards it.
    pub fn lean(&mut self, force: Vec3, point: Vec3<f64>) {
        self.force += force;
        self.torque += (point - self.position).to_real().cross(force);
    }
}
