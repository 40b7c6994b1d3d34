//! A wheel's state.

use super::{Controls, WheelDef};
use crate::{Hit, Real, Vec3};

/// The default brakes' deceleration, in m/s²: just short of a skid on a dry road.
const BRAKING: Real = 9.0;
/// The default wheel's share of the mass that it carries.
const WHEEL_MASS: Real = 0.03;

/// A wheel as it was at the last update.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// How far it has risen from its place, in m.
    pub rise: Real,
    /// How far it is steered to the left, in rad.
    pub steering: Real,
    /// How far it has rolled forwards, in rad from −π to π.
    pub angle: Real,
    /// How fast it rolls forwards, in rad/s.
    pub spin: Real,
    /// The ground under it, if it touches.
    pub ground: Option<Hit>,
    /// The ground's force along the normal, in N.
    pub load: Real,
    /// How fast its tread slides over the ground, in m/s. It is zero until the tyre passes the peak of its curves.
    pub slip: Real,
    /// Its tread's speed less the road's, over the road's or over 0.5 m/s if that is more.
    pub slip_ratio: Real,
    /// How far to the left of its heading it travels, in rad.
    pub slip_angle: Real,
    /// The ground's whole force on it, in N along the world's axes.
    pub force: Vec3,
    /// What [`Vehicle::set_wheel_torque`](crate::Vehicle::set_wheel_torque) gave it, in N·m.
    pub extra_torque: Real,
    /// What [`Vehicle::set_wheel_brake`](crate::Vehicle::set_wheel_brake) gave it, in N·m.
    pub extra_brake: Real,
    /// The mass that it carries when the vehicle stands level, in kg.
    pub(super) carried: Real,
    /// The torque that the brakes were set to for that mass, in N·m.
    pub(super) braking: Real,
    pub(super) impulses: WheelImpulses,
}

/// What acted on a wheel in the last update, in N·s or N·m·s. The next starts from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct WheelImpulses {
    pub spring: Real,
    pub bump_stop: Real,
    /// Along its heading and to its left.
    pub tread: [Real; 2],
    pub brake: Real,
    /// From its motor, the drivetrain and its track.
    pub drive: Real,
}

impl Wheel {
    pub(super) fn inertia(&self, def: &WheelDef) -> Real {
        def.inertia.unwrap_or(WHEEL_MASS * self.carried * def.radius * def.radius)
    }

    /// The torques, in N·m, of the brakes that anti-lock may ease and of those that it may not, while it bears `mass`.
    pub(super) fn brake_torques(&self, def: &WheelDef, controls: Controls, mass: Real) -> [Real; 2] {
        let pedal = controls.brake * def.brake.unwrap_or(BRAKING * mass * def.radius);
        [pedal, controls.handbrake * def.handbrake + self.extra_brake]
    }
}
