//! What acts on one free axis of a joint.

use super::Softness;
use crate::{Error, Real, check};

/// The strength of a spring or a servo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stiffness {
    /// By how the two bodies would oscillate on it, whatever their masses.
    Tuned(Softness),
    /// By Hooke's law.
    Physical {
        /// In N/m or N·m/rad.
        stiffness: Real,
        /// In N·s/m or N·m·s/rad.
        damping: Real,
    },
}

impl From<Softness> for Stiffness {
    fn from(softness: Softness) -> Self {
        Self::Tuned(softness)
    }
}

impl Stiffness {
    fn check(self) -> Result<(), Error> {
        match self {
            Self::Tuned(softness) => softness.check(),
            Self::Physical { stiffness, damping } => {
                check::not_negative("stiffness", stiffness, "")?;
                check::not_negative("damping", damping, "")
            }
        }
    }
}

/// What a [`Drive`]'s motor is told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motor {
    /// Nothing.
    Off,
    /// To hold this velocity.
    Velocity(Real),
    /// To go to this position.
    Position(Real),
    /// To push with this force or torque.
    Force(Real),
}

/// One of the things that a drive does. Limits come last, so they have the last word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrivePart {
    /// With the damping and the armature.
    Spring,
    Friction,
    Motor,
    /// Each with the speed limit in its direction.
    LowerLimit,
    UpperLimit,
}

impl DrivePart {
    pub const COUNT: usize = 5;
    pub const ALL: [Self; Self::COUNT] =
        [Self::Spring, Self::Friction, Self::Motor, Self::LowerLimit, Self::UpperLimit];

    #[inline(always)]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Limits, a motor, a spring, damping, dry friction and armature on one axis. The default has none of them.
///
/// Units are m and N for a slide, and rad and N·m for a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive {
    #[doc(hidden)]
    pub lower: Real,
    #[doc(hidden)]
    pub upper: Real,
    #[doc(hidden)]
    pub speed_limit: Real,
    #[doc(hidden)]
    pub motor: Motor,
    #[doc(hidden)]
    pub max_force: Real,
    #[doc(hidden)]
    pub max_speed: Real,
    #[doc(hidden)]
    pub servo: Option<Stiffness>,
    #[doc(hidden)]
    pub spring: Option<(Real, Stiffness)>,
    #[doc(hidden)]
    pub damping: Real,
    #[doc(hidden)]
    pub friction: Real,
    #[doc(hidden)]
    pub armature: Real,
    #[doc(hidden)]
    pub limits_given: LimitsGiven,
}

/// Whether limits were given, even infinite ones. Drives that differ in this alone act alike, and so are equal.
#[derive(Clone, Copy, Debug)]
pub struct LimitsGiven(bool);

impl PartialEq for LimitsGiven {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Default for Drive {
    fn default() -> Self {
        Self::FREE
    }
}

impl Drive {
    /// Nothing acts on the axis.
    pub const FREE: Self = Self {
        lower: Real::NEG_INFINITY,
        upper: Real::INFINITY,
        speed_limit: Real::INFINITY,
        motor: Motor::Off,
        max_force: Real::INFINITY,
        max_speed: Real::INFINITY,
        servo: None,
        spring: None,
        damping: 0.0,
        friction: 0.0,
        armature: 0.0,
        limits_given: LimitsGiven(false),
    };

    /// Keeps the position between two limits. Either may be infinite; equal ones lock the axis.
    pub fn with_limits(self, lower: Real, upper: Real) -> Self {
        Self { lower, upper, limits_given: LimitsGiven(true), ..self }
    }

    /// Takes the limits away.
    pub fn without_limits(self) -> Self {
        self.with_limits(Real::NEG_INFINITY, Real::INFINITY)
    }

    /// Brakes the axis to this speed, per second, whatever moves it. By default there is no limit.
    pub fn with_speed_limit(self, speed_limit: Real) -> Self {
        Self { speed_limit, ..self }
    }

    /// Makes the motor hold this velocity, per second.
    pub fn with_velocity(self, target: Real) -> Self {
        Self { motor: Motor::Velocity(target), ..self }
    }

    /// Makes the motor a servo that goes to this position.
    pub fn with_position(self, target: Real) -> Self {
        Self { motor: Motor::Position(target), ..self }
    }

    /// Makes the motor push with this steady force or torque.
    pub fn with_force(self, force: Real) -> Self {
        Self { motor: Motor::Force(force), ..self }
    }

    /// Switches the motor off.
    pub fn without_motor(self) -> Self {
        Self { motor: Motor::Off, ..self }
    }

    /// Caps the motor's force or torque. By default there is no cap.
    pub fn with_max_force(self, max_force: Real) -> Self {
        Self { max_force, ..self }
    }

    /// Caps the speed at which the motor moves the axis, per second. By default there is no cap.
    pub fn with_max_speed(self, max_speed: Real) -> Self {
        Self { max_speed, ..self }
    }

    /// Makes the servo springy. By default it is as stiff as a joint.
    pub fn with_servo_stiffness(self, stiffness: impl Into<Stiffness>) -> Self {
        Self { servo: Some(stiffness.into()), ..self }
    }

    /// Makes the servo as stiff as a joint again.
    pub fn without_servo_stiffness(self) -> Self {
        Self { servo: None, ..self }
    }

    /// Adds a spring that is slack at `rest`.
    pub fn with_spring(self, rest: Real, stiffness: impl Into<Stiffness>) -> Self {
        Self { spring: Some((rest, stiffness.into())), ..self }
    }

    /// Takes the spring away.
    pub fn without_spring(self) -> Self {
        Self { spring: None, ..self }
    }

    /// Adds viscous damping, in N·s/m or N·m·s/rad.
    pub fn with_damping(self, damping: Real) -> Self {
        Self { damping, ..self }
    }

    /// Adds dry friction of this force or torque.
    pub fn with_friction(self, friction: Real) -> Self {
        Self { friction, ..self }
    }

    /// Adds inertia to this axis alone, in kg or kg·m². A geared motor's is its rotor's times the square of the ratio.
    pub fn with_armature(self, armature: Real) -> Self {
        Self { armature, ..self }
    }

    /// The lower and the upper limit, which are infinite where there is none.
    pub fn limits(&self) -> (Real, Real) {
        (self.lower, self.upper)
    }

    /// The speed to which the axis is braked.
    pub fn speed_limit(&self) -> Real {
        self.speed_limit
    }

    /// What the motor is told.
    pub fn motor(&self) -> Motor {
        self.motor
    }

    /// The cap on the motor's force or torque.
    pub fn max_force(&self) -> Real {
        self.max_force
    }

    /// The cap on the motor's speed.
    pub fn max_speed(&self) -> Real {
        self.max_speed
    }

    /// The servo's stiffness, if it is springy.
    pub fn servo_stiffness(&self) -> Option<Stiffness> {
        self.servo
    }

    /// Where the spring is slack, and its stiffness.
    pub fn spring(&self) -> Option<(Real, Stiffness)> {
        self.spring
    }

    /// The viscous damping.
    pub fn damping(&self) -> Real {
        self.damping
    }

    /// The dry friction.
    pub fn friction(&self) -> Real {
        self.friction
    }

    /// The inertia on this axis alone.
    pub fn armature(&self) -> Real {
        self.armature
    }

    /// With the limits of the drive that it replaces, unless it has its own or is to free the axis.
    #[doc(hidden)]
    pub fn in_place_of(self, old: &Self) -> Self {
        let has_limits = self.limits_given.0 || self.limits() != Self::FREE.limits();
        if has_limits || self == Self::FREE { self } else { self.with_limits(old.lower, old.upper) }
    }

    #[doc(hidden)]
    pub fn locks(&self) -> bool {
        self.lower == self.upper
    }

    /// The [`DrivePart::bit`] of each part that acts.
    #[doc(hidden)]
    pub fn parts(&self) -> u8 {
        let springs = self.spring.is_some() || self.damping > 0.0 || self.armature > 0.0;
        let motor = self.motor != Motor::Off;
        let [lower, upper] = [self.lower, self.upper].map(|limit| limit.is_finite() || self.speed_limit.is_finite());
        let present = [springs, self.friction > 0.0, motor, lower, upper];
        present.into_iter().rev().fold(0, |bits, present| bits << 1 | u8::from(present))
    }

    /// Whether it is a servo with no stiffness of its own.
    #[doc(hidden)]
    pub fn is_rigid_servo(&self) -> bool {
        matches!(self.motor, Motor::Position(_)) && self.servo.is_none()
    }

    /// Whether it is a servo with a stiffness of its own.
    #[doc(hidden)]
    pub fn is_springy_servo(&self) -> bool {
        matches!(self.motor, Motor::Position(_)) && self.servo.is_some()
    }

    /// Whether it would move a joint that is at rest, however slowly.
    #[doc(hidden)]
    pub fn runs(&self) -> bool {
        matches!(self.motor, Motor::Velocity(speed) if speed != 0.0) && self.max_force > 0.0
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        let ordered = self.lower <= self.upper && self.lower < Real::INFINITY && self.upper > Real::NEG_INFINITY;
        if !ordered {
            let range = format!("{} to {}", self.lower, self.upper);
            return Err(Error::invalid("the range between the limits", range, "give two numbers, the lower one first"));
        }
        if let Motor::Velocity(target) | Motor::Position(target) | Motor::Force(target) = self.motor {
            check::finite("motor target", target, "")?;
        }
        check::cap("greatest motor force", self.max_force, "")?;
        check::cap("greatest motor speed", self.max_speed, "")?;
        check::cap("speed limit", self.speed_limit, "")?;
        check::not_negative("damping", self.damping, "")?;
        check::not_negative("friction", self.friction, "")?;
        check::not_negative("armature", self.armature, "")?;
        check::finite("spring's rest position", self.spring.map_or(0.0, |(rest, _)| rest), "")?;
        self.servo.into_iter().chain(self.spring.map(|(_, stiffness)| stiffness)).try_for_each(Stiffness::check)
    }
}
