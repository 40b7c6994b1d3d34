//! What may change about a scene while it runs, without adding or removing anything.

use crate::validate::{Check, at_least_zero, finite, vector};
use crate::{AxisId, Inertial, SimError, Stiffness};

/// A new value for one property of a body, an axis or an actuator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    /// A body's mass and how it is spread. Its frame goes on moving as it did.
    Inertial(usize, Inertial),
    /// The coefficient of friction of all a body's colliders.
    Friction(usize, f64),
    /// As [`Axis::servo`](crate::Axis::servo). It also replaces the gains of a standing
    /// [`MotorCommand`](crate::MotorCommand).
    Servo(AxisId, Option<Stiffness>),
    /// As [`Axis::damping`](crate::Axis::damping).
    Damping(AxisId, f64),
    /// As [`Axis::friction`](crate::Axis::friction).
    JointFriction(AxisId, f64),
    /// As [`Axis::armature`](crate::Axis::armature).
    Armature(AxisId, f64),
    /// An actuator's [gain](crate::Actuator::gain).
    ActuatorGain(usize, [f64; 3]),
    /// An actuator's [bias](crate::Actuator::bias).
    ActuatorBias(usize, [f64; 3]),
}

/// The properties of one axis, as in [`Axis`](crate::Axis).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AxisProperties {
    /// The stiffness of a position target; `None` is rigid.
    pub servo: Option<Stiffness>,
    /// In N·s/m or N·m·s/rad.
    pub damping: f64,
    /// In N or N·m.
    pub friction: f64,
    /// In kg or kg·m².
    pub armature: f64,
}

impl Property {
    /// Equal for two values of the same property of the same thing.
    #[doc(hidden)]
    pub fn key(&self) -> [usize; 3] {
        match *self {
            Self::Inertial(body, _) => [0, body, 0],
            Self::Friction(body, _) => [1, body, 0],
            Self::Servo(id, _) => [2, id.joint, id.axis],
            Self::Damping(id, _) => [3, id.joint, id.axis],
            Self::JointFriction(id, _) => [4, id.joint, id.axis],
            Self::Armature(id, _) => [5, id.joint, id.axis],
            Self::ActuatorGain(actuator, _) => [6, actuator, 0],
            Self::ActuatorBias(actuator, _) => [7, actuator, 0],
        }
    }

    /// Checks that its numbers are finite and in range.
    pub fn validate(&self) -> Result<(), SimError> {
        self.check().map_err(SimError::new)
    }

    fn check(&self) -> Check {
        match *self {
            Self::Inertial(_, inertial) => {
                at_least_zero("mass", inertial.mass)?;
                vector("centre of mass", inertial.center)?;
                (0..3).try_for_each(|axis| at_least_zero("a moment of inertia", inertial.inertia.0[axis][axis]))?;
                inertial.inertia.0.iter().try_for_each(|&row| vector("a row of the inertia", row.into()))
            }
            Self::Friction(_, friction) | Self::JointFriction(_, friction) => at_least_zero("friction", friction),
            Self::Servo(_, servo) => servo.map_or(Ok(()), Stiffness::check),
            Self::Damping(_, damping) => at_least_zero("damping", damping),
            Self::Armature(_, armature) => at_least_zero("armature", armature),
            Self::ActuatorGain(_, gain) => gain.into_iter().try_for_each(|gain| finite("a gain", gain)),
            Self::ActuatorBias(_, bias) => bias.into_iter().try_for_each(|bias| finite("a bias", bias)),
        }
    }
}
