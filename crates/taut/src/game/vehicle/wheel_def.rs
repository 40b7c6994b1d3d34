//! Describes a wheel.

use taut_core::check;

use super::Tyre;
use crate::{Error, Real, Softness, Vec3};

/// Describes one wheel of a [`VehicleDef`](crate::VehicleDef). Each field has a builder of the same name, which gives
/// the default that `None` stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelDef {
    /// Its centre in the chassis's frame when the vehicle stands on level ground, in m.
    pub position: Vec3,
    /// In m.
    pub radius: Real,
    /// How far it can rise or drop from its place, in m.
    pub travel: Option<Real>,
    /// How the vehicle bounces on it.
    pub suspension: Softness,
    /// Its angle at full lock, in rad.
    pub steering: Real,
    /// Its own motor's torque at full throttle, in N·m.
    pub drive: Real,
    /// Its torque under full braking, in N·m.
    pub brake: Option<Real>,
    /// Its handbrake's torque, in N·m.
    pub handbrake: Real,
    /// Its coefficient of friction as a multiple of the ground's.
    pub grip: Real,
    /// About its axle, in kg·m².
    pub inertia: Option<Real>,
    /// In m.
    pub width: Option<Real>,
    /// How its force grows with slip.
    pub tyre: Tyre,
    /// The mass that its spring and its tyre are chosen for, in kg.
    pub sprung_mass: Option<Real>,
    /// Whether it runs in a track.
    pub tracked: bool,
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
            width: None,
            tyre: Tyre::default(),
            sprung_mass: None,
            tracked: false,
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

    /// Gives it a motor of its own with this torque at full throttle, in N·m. It needs none to be driven by an engine.
    pub fn drive(self, torque: Real) -> Self {
        Self { drive: torque, ..self }
    }

    /// Sets its torque under full braking, in N·m. The default follows its load, and stops the vehicle at 9 m/s².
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

    /// Sets its width, in m. The default is 0.6 of its radius. Its tread is round from side to side.
    pub fn width(self, width: Real) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Sets how its force grows with slip.
    pub fn tyre(self, tyre: Tyre) -> Self {
        Self { tyre, ..self }
    }

    /// Sets the mass that its spring and its tyre are chosen for, in kg. The default is its share of the chassis's, so
    /// give this for a wheel that also bears a trailer or cargo.
    pub fn sprung_mass(self, mass: Real) -> Self {
        Self { sprung_mass: Some(mass), ..self }
    }

    /// Makes it run in a track, with the other tracked wheels on its side of the chassis's origin.
    pub fn tracked(self) -> Self {
        Self { tracked: true, ..self }
    }

    pub(super) fn travel_or_default(&self) -> Real {
        self.travel.unwrap_or(0.5 * self.radius)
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
        check::positive("inertia", self.inertia.unwrap_or(1.0), "kg·m²")?;
        check::positive("width", self.width.unwrap_or(1.0), "m")?;
        check::positive("sprung mass", self.sprung_mass.unwrap_or(1.0), "kg")?;
        self.tyre.check()
    }
}
