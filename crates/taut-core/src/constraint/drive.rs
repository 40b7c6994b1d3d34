//! What a drive does in one substep. Each of its parts is one row: λ = clamp((target − C') / γ, low, high).

use super::limit::Stop;
use super::softness::Spring;
use crate::Real;
use crate::lanes::{Lanes, load_and_store};
use crate::math::Num;
use crate::model::{Drive, DrivePart, Motor, Softness, Stiffness};
use crate::precision::PI;

/// Stands for infinity, which would turn to NaN when multiplied by zero.
const UNBOUNDED: Real = 1e15;

#[derive(Clone, Copy, Default)]
pub struct DriveRow<T> {
    pub target: T,
    /// Zero is rigid.
    pub compliance: T,
    pub low: T,
    pub high: T,
    /// A springy servo pushes no harder than holds this rate, which has the sign of its error. Unbounded for other rows.
    pub speed_cap: T,
}

load_and_store!(DriveRow: target, compliance, low, high, speed_cap);

/// Declares a struct of numbers that can be put in a lane or widened, field by field.
macro_rules! numbers {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name<T> { $($(#[$field_doc])* $field: T),* }

        load_and_store!($name: $($field),*);

        impl $name<Real> {
            pub fn to_f64(self) -> $name<f64> {
                $name { $($field: self.$field as f64),* }
            }
        }

        impl $name<Lanes> {
            pub fn set_lane(&mut self, lane: usize, values: $name<Real>) {
                $(self.$field.0[lane] = values.$field;)*
            }
        }
    };
}

numbers! {
    /// A drive as plain numbers, so that drives of every kind can share lanes.
    DriveTerms {
        /// k = `spring_stiffness` + m × `spring_stiffness_per_mass`, and likewise c, and both for the servo.
        spring_stiffness,
        spring_stiffness_per_mass,
        spring_damping,
        spring_damping_per_mass,
        spring_rest,
        servo_stiffness,
        servo_stiffness_per_mass,
        servo_damping,
        servo_damping_per_mass,
        servo_goal,
        /// 1 if the motor seeks a position, else 0.
        is_servo,
        /// 1 if it does so with a stiffness of its own, else 0.
        is_springy,
        /// The velocity that the motor holds, or for a servo the cap on it.
        motor_speed,
        least_force,
        greatest_force,
        friction,
        lower,
        upper,
        speed_limit,
        armature,
    }
}

#[derive(Default)]
struct Gains {
    stiffness: Real,
    stiffness_per_mass: Real,
    damping: Real,
    damping_per_mass: Real,
}

impl Gains {
    /// k = m ω² and c = 2 m ζ ω for a tuned spring.
    fn new(stiffness: Option<Stiffness>) -> Self {
        match stiffness {
            None => Self::default(),
            Some(Stiffness::Physical { stiffness, damping }) => Self { stiffness, damping, ..Self::default() },
            Some(Stiffness::Tuned(Softness { frequency, damping_ratio })) => {
                let omega = 2.0 * PI * frequency;
                let damping_per_mass = 2.0 * damping_ratio * omega;
                Self { stiffness_per_mass: omega * omega, damping_per_mass, ..Self::default() }
            }
        }
    }
}

impl DriveTerms<Real> {
    pub fn new(drive: &Drive) -> Self {
        let spring = Gains::new(drive.spring.map(|(_, stiffness)| stiffness));
        Self {
            spring_stiffness: spring.stiffness,
            spring_stiffness_per_mass: spring.stiffness_per_mass,
            spring_damping: spring.damping + drive.damping,
            spring_damping_per_mass: spring.damping_per_mass,
            spring_rest: drive.spring.map_or(0.0, |(rest, _)| rest),
            friction: drive.friction,
            armature: drive.armature,
            lower: drive.lower.within(UNBOUNDED),
            upper: drive.upper.within(UNBOUNDED),
            speed_limit: drive.speed_limit.within(UNBOUNDED),
            ..Self::of_motor(drive)
        }
    }

    fn of_motor(drive: &Drive) -> Self {
        let cap = drive.max_force.within(UNBOUNDED);
        let top_speed = drive.max_speed.within(UNBOUNDED);
        let capped = Self { least_force: -cap, greatest_force: cap, ..Self::default() };
        match drive.motor {
            Motor::Off => Self::default(),
            Motor::Velocity(speed) => Self { motor_speed: speed.within(top_speed).within(drive.speed_limit), ..capped },
            Motor::Position(goal) => {
                let servo = Gains::new(drive.servo);
                Self {
                    servo_stiffness: servo.stiffness,
                    servo_stiffness_per_mass: servo.stiffness_per_mass,
                    servo_damping: servo.damping,
                    servo_damping_per_mass: servo.damping_per_mass,
                    servo_goal: goal,
                    is_servo: 1.0,
                    is_springy: if drive.servo.is_some() { 1.0 } else { 0.0 },
                    motor_speed: top_speed.at_most(drive.speed_limit),
                    ..capped
                }
            }
            Motor::Force(force) if drive.max_speed.is_finite() => Self {
                motor_speed: top_speed.copysign(force),
                least_force: force.within(cap).at_most(0.0),
                greatest_force: force.within(cap).at_least(0.0),
                ..capped
            },
            Motor::Force(force) => Self { least_force: force.within(cap), greatest_force: force.within(cap), ..capped },
        }
    }
}

impl<T: Num> DriveTerms<T> {
    /// One part's row, for a coordinate at `position` with this effective mass. `rigid` is how firmly the solver can hold
    /// what should not give at all.
    #[inline(always)]
    pub fn row(&self, part: DrivePart, position: T, mass: T, rigid: Spring<T>, h: T) -> DriveRow<T> {
        match part {
            DrivePart::Spring => self.spring_row(position, mass, h),
            DrivePart::Friction => {
                let bound = self.friction * h;
                DriveRow { target: h.zero(), compliance: h.zero(), low: -bound, high: bound, speed_cap: uncapped(h) }
            }
            DrivePart::Motor => self.motor_row(position, mass, rigid, h),
            DrivePart::LowerLimit => self.limit_row(Stop::Lower, position, self.lower, rigid, h),
            DrivePart::UpperLimit => self.limit_row(Stop::Upper, position, self.upper, rigid, h),
        }
    }

    /// The effective mass of a coordinate on which the bodies alone have this one.
    #[inline(always)]
    pub fn total_mass(&self, of_bodies: T) -> T {
        of_bodies + self.armature
    }

    /// The spring's row with the armature a beside it, for a rate that was C'₀ before the substep:
    /// λ = (target − C') / γ − a (C' − C'₀).
    #[inline(always)]
    pub fn with_armature(&self, spring: DriveRow<T>, last_rate: T) -> DriveRow<T> {
        let is_present = self.armature.above(last_rate.zero());
        let weight = spring.compliance.reciprocal_or_zero();
        let compliance = (weight + self.armature).reciprocal_or_zero();
        let target = (weight * spring.target + self.armature * last_rate) * compliance;
        DriveRow {
            target: T::select(is_present, target, spring.target),
            compliance: T::select(is_present, compliance, spring.compliance),
            low: T::select(is_present, -uncapped(last_rate), spring.low),
            high: T::select(is_present, uncapped(last_rate), spring.high),
            speed_cap: spring.speed_cap,
        }
    }

    /// k and c of the spring or the servo.
    #[inline(always)]
    pub fn gains(&self, part: DrivePart, mass: T) -> [T; 2] {
        if part == DrivePart::Spring {
            [
                self.spring_stiffness + self.spring_stiffness_per_mass * mass,
                self.spring_damping + self.spring_damping_per_mass * mass,
            ]
        } else {
            [
                self.servo_stiffness + self.servo_stiffness_per_mass * mass,
                self.servo_damping + self.servo_damping_per_mass * mass,
            ]
        }
    }

    #[inline(always)]
    fn spring_row(&self, position: T, mass: T, h: T) -> DriveRow<T> {
        let [stiffness, damping] = self.gains(DrivePart::Spring, mass);
        let Spring { bias_rate, compliance } = Spring::from_gains(stiffness, damping, h);
        let bound = T::select(compliance.above(h.zero()), h.constant(UNBOUNDED as f64), h.zero());
        DriveRow {
            target: bias_rate * (self.spring_rest - position),
            compliance,
            low: -bound,
            high: bound,
            speed_cap: uncapped(h),
        }
    }

    #[inline(always)]
    fn motor_row(&self, position: T, mass: T, rigid: Spring<T>, h: T) -> DriveRow<T> {
        let zero = h.zero();
        let is_servo = self.is_servo.above(zero);
        let is_springy = self.is_springy.above(zero);
        let error = self.servo_goal - position;
        let [stiffness, damping] = self.gains(DrivePart::Motor, mass);
        let spring = Spring::from_gains(stiffness, damping, h);
        // A stiff servo comes in no faster than half its force can stop it, or it would overshoot.
        let stoppable = (self.greatest_force * error.abs() * mass.reciprocal_or_zero()).sqrt();
        let rigid_approach = (rigid.bias_rate * error).within(stoppable).within(self.motor_speed);
        let approach = T::select(is_springy, spring.bias_rate * error, rigid_approach);
        let speed_cap = T::select(error.below(zero), -self.motor_speed, self.motor_speed);
        // A servo with neither stiffness nor damping is limp.
        let duration = T::select(is_springy & !spring.compliance.above(zero), zero, h);
        DriveRow {
            target: T::select(is_servo, approach, self.motor_speed),
            compliance: T::select(is_springy, spring.compliance, T::select(is_servo, rigid.compliance, zero)),
            low: self.least_force * duration,
            high: self.greatest_force * duration,
            speed_cap: T::select(is_springy, speed_cap, uncapped(h)),
        }
    }

    #[inline(always)]
    fn limit_row(&self, stop: Stop, position: T, limit: T, rigid: Spring<T>, h: T) -> DriveRow<T> {
        let [low, high] = stop.bounds(h.constant(UNBOUNDED as f64));
        let gap = stop.gap(position, limit);
        let is_out_of_reach = gap.above(self.speed_limit * h);
        DriveRow {
            target: T::select(is_out_of_reach, stop.signed(-self.speed_limit), stop.target(gap, rigid.bias_rate, h)),
            compliance: T::select(is_out_of_reach, h.zero(), rigid.compliance),
            low,
            high,
            speed_cap: uncapped(h),
        }
    }
}

#[inline(always)]
fn uncapped<T: Num>(like: T) -> T {
    like.constant(UNBOUNDED as f64)
}
