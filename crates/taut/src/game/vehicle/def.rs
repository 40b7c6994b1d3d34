//! Describes a vehicle before it is made.

use crate::{Error, Filter, Real, Softness, Vec3};
use taut_core::check;

/// Describes one wheel of a [`VehicleDef`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WheelDef {
    pub(super) position: Vec3,
    pub(super) radius: Real,
    pub(super) travel: Option<Real>,
    pub(super) suspension: Softness,
    pub(super) steering: Real,
    pub(super) drive: Real,
    pub(super) brake: Option<Real>,
    pub(super) handbrake: Real,
    pub(super) grip: Real,
    pub(super) inertia: Option<Real>,
}

impl WheelDef {
    /// A braked wheel that neither steers nor drives. `position` is where its centre lies in the chassis's frame when the
    /// vehicle stands on level ground. Both are in m.
    pub fn new(position: impl Into<Vec3>, radius: Real) -> Self {
        Self {
            position: position.into(),
            radius,
            travel: None,
            suspension: Softness::new(1.5, 0.5),
            steering: 0.0,
            drive: 0.0,
            brake: None,
            handbrake: 0.0,
            grip: 1.6,
            inertia: None,
        }
    }

    /// Sets how far it can rise or drop from its place, in m. The default is half its radius.
    pub fn travel(self, travel: Real) -> Self {
        Self { travel: Some(travel), ..self }
    }

    /// Sets how the vehicle bounces on it. The default is 1.5 Hz with a damping ratio of 0.5.
    pub fn suspension(self, suspension: Softness) -> Self {
        Self { suspension, ..self }
    }

    /// Makes it turn by this angle at full lock, in rad. Give a rear wheel a negative one.
    pub fn steering(self, angle: Real) -> Self {
        Self { steering: angle, ..self }
    }

    /// Makes it drive with this torque at full throttle, in N·m.
    pub fn drive(self, torque: Real) -> Self {
        Self { drive: torque, ..self }
    }

    /// Sets its torque under full braking, in N·m. The default would stop the vehicle at 9 m/s².
    pub fn brake(self, torque: Real) -> Self {
        Self { brake: Some(torque), ..self }
    }

    /// Gives it a handbrake of this torque, in N·m.
    pub fn handbrake(self, torque: Real) -> Self {
        Self { handbrake: torque, ..self }
    }

    /// Sets its coefficient of friction as a multiple of the ground's. The default, 1.6, gives 0.96 on the default
    /// surface, as a tyre has on a dry road.
    pub fn grip(self, grip: Real) -> Self {
        Self { grip, ..self }
    }

    /// Sets its moment of inertia about its axle, in kg·m². The default is that of a ring with 3 % of the mass it carries.
    pub fn inertia(self, inertia: Real) -> Self {
        Self { inertia: Some(inertia), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::finite_vector("position", self.position, "m")?;
        check::positive("radius", self.radius, "m")?;
        check::positive("travel", self.travel.unwrap_or(1.0), "m")?;
        self.suspension.check()?;
        check::finite("steering angle", self.steering, "rad")?;
        check::not_negative("driving torque", self.drive, "N·m")?;
        check::not_negative("braking torque", self.brake.unwrap_or(0.0), "N·m")?;
        check::not_negative("handbrake torque", self.handbrake, "N·m")?;
        check::not_negative("grip", self.grip, "")?;
        check::positive("inertia", self.inertia.unwrap_or(1.0), "kg·m²")
    }
}

/// Describes a vehicle for [`Vehicle::new`](crate::Vehicle::new), which checks it.
#[derive(Clone, Debug, PartialEq)]
pub struct VehicleDef {
    pub(super) forward: Vec3,
    pub(super) up: Vec3,
    pub(super) wheels: Vec<WheelDef>,
    pub(super) top_speed: Real,
    pub(super) filter: Filter,
}

impl VehicleDef {
    /// A vehicle with no wheels yet, whose chassis has these directions in its own frame.
    pub fn new(forward: impl Into<Vec3>, up: impl Into<Vec3>) -> Self {
        let forward = forward.into();
        let up = up.into();
        Self { forward, up, wheels: Vec::new(), top_speed: Real::INFINITY, filter: Filter::ALL }
    }

    /// Adds a wheel.
    pub fn wheel(mut self, wheel: WheelDef) -> Self {
        self.wheels.push(wheel);
        self
    }

    /// Adds a wheel and its mirror image on the other side of the chassis's origin.
    pub fn axle(self, wheel: WheelDef) -> Self {
        let left = self.up.cross(self.forward).normalized();
        let position = wheel.position - left * (2.0 * wheel.position.dot(left));
        self.wheel(wheel).wheel(WheelDef { position, ..wheel })
    }

    /// Sets the speed of the tread past which the wheels are not driven, in m/s. By default there is none.
    pub fn top_speed(self, top_speed: Real) -> Self {
        Self { top_speed, ..self }
    }

    /// Sets what the wheels roll on.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}
