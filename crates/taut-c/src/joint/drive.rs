//! What acts on one free axis of a joint.

use std::mem::MaybeUninit;

use taut::{Drive, Error, Motor, Stiffness};

use crate::enums::{c_enum, checked};
use crate::math::TautSoftness;
use crate::reserved::{check_reserved, reserved};

/// The strength of a spring or a servo, in one of two ways. All zeros mean that none is given.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TautStiffness {
    /// By how the two bodies would oscillate on it, whatever their masses.
    pub softness: TautSoftness,
    /// Or by Hooke's law: in N/m and N s/m, or for a turn in N m/rad and N m s/rad.
    pub stiffness: f32,
    pub damping: f32,
}

impl TautStiffness {
    pub(super) fn given(self, name: &str) -> Result<Option<Stiffness>, Error> {
        let Self { softness, stiffness, damping } = self;
        let physical = (stiffness != 0.0 || damping != 0.0).then_some(Stiffness::Physical { stiffness, damping });
        match (softness.given(), physical) {
            (Some(_), Some(_)) => Err(Error::invalid(name, "given both ways", "set its softness or its stiffness")),
            (softness, physical) => Ok(softness.map(Stiffness::Tuned).or(physical)),
        }
    }
}

impl From<Option<Stiffness>> for TautStiffness {
    fn from(stiffness: Option<Stiffness>) -> Self {
        match stiffness {
            None => Self::default(),
            Some(Stiffness::Tuned(softness)) => Self { softness: softness.into(), ..Self::default() },
            Some(Stiffness::Physical { stiffness, damping }) => Self { stiffness, damping, ..Self::default() },
        }
    }
}

/// What a motor does with its target.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautMotor {
    Off,
    /// It holds that velocity.
    Velocity,
    /// It is a servo that goes to that position.
    Position,
    /// It pushes with that force or torque.
    Force,
}

c_enum!(TautMotor ends with Force);

impl TautMotor {
    pub(super) fn aimed_at(self, target: f32) -> Motor {
        match self {
            Self::Off => Motor::Off,
            Self::Velocity => Motor::Velocity(target),
            Self::Position => Motor::Position(target),
            Self::Force => Motor::Force(target),
        }
    }
}

/// The least and the greatest position of an axis. They are infinite where there is no limit.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct TautLimits {
    pub lower: f32,
    pub upper: f32,
}

impl From<Drive> for TautLimits {
    fn from(drive: Drive) -> Self {
        Self { lower: drive.lower, upper: drive.upper }
    }
}

/// A motor, a spring, damping, friction and armature on one axis. Units are m and N for a slide, and rad and N m for a turn.
#[repr(C)]
pub struct TautDrive {
    pub motor: MaybeUninit<TautMotor>,
    pub target: f32,
    /// Caps on the motor, which may be infinite.
    pub max_force: f32,
    pub max_speed: f32,
    /// Makes a servo springy. By default it is as stiff as a joint.
    pub servo: TautStiffness,
    /// A spring, and where it is slack.
    pub spring: TautStiffness,
    pub spring_rest: f32,
    /// Viscous damping.
    pub damping: f32,
    /// The force or torque of dry friction.
    pub friction: f32,
    /// Inertia on this axis alone, in kg or kg m^2.
    pub armature: f32,
    /// The speed to which the axis is braked, whatever moves it. It may be infinite.
    pub speed_limit: f32,
    pub reserved: [u32; 7],
}

impl From<Drive> for TautDrive {
    fn from(drive: Drive) -> Self {
        let (motor, target) = match drive.motor() {
            Motor::Off => (TautMotor::Off, 0.0),
            Motor::Velocity(target) => (TautMotor::Velocity, target),
            Motor::Position(target) => (TautMotor::Position, target),
            Motor::Force(target) => (TautMotor::Force, target),
        };
        let (spring_rest, spring) = drive.spring().unzip();
        Self {
            motor: MaybeUninit::new(motor),
            target,
            max_force: drive.max_force(),
            max_speed: drive.max_speed(),
            servo: drive.servo_stiffness().into(),
            spring: spring.into(),
            spring_rest: spring_rest.unwrap_or(0.0),
            damping: drive.damping(),
            friction: drive.friction(),
            armature: drive.armature(),
            speed_limit: drive.speed_limit(),
            reserved: reserved(),
        }
    }
}

impl TautDrive {
    /// It has no limits.
    pub(super) unsafe fn build(&self) -> Result<Drive, Error> {
        check_reserved("drive", &self.reserved)?;
        Ok(Drive {
            motor: checked("motor", self.motor)?.aimed_at(self.target),
            max_force: self.max_force,
            max_speed: self.max_speed,
            servo: self.servo.given("servo")?,
            spring: self.spring.given("spring")?.map(|stiffness| (self.spring_rest, stiffness)),
            damping: self.damping,
            friction: self.friction,
            armature: self.armature,
            speed_limit: self.speed_limit,
            ..Drive::FREE
        })
    }
}

/// A drive that does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_drive() -> TautDrive {
    Drive::FREE.into()
}
