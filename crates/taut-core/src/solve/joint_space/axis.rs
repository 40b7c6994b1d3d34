//! All that drives one freedom, as one law: an impulse Λ that falls, piece by piece, as the rate v after the kick rises.
//!
//! The piece that a kick is likely to end on goes into the factor, so springs and servos are implicit at no cost. Only an axis
//! that ends on another piece, or is held between two, needs a row.

use super::linkage::{Freedom, Linkage};
use crate::cache::JointCache;
use crate::constraint::drive::DriveTerms;
use crate::constraint::limit::Stop;
use crate::constraint::softness::Spring;
use crate::math::Num;
use crate::model::{Drive, DrivePart, Motor, Stiffness};
use crate::solve::Problem;

const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Λ = `base` − `weight` v.
#[derive(Clone, Copy, Default)]
struct Line {
    base: f64,
    weight: f64,
}

impl Line {
    #[inline(always)]
    fn at(self, rate: f64) -> f64 {
        self.base - self.weight * rate
    }
}

/// f = −`stiffness` (q − `rest`) − `damping` v.
#[derive(Clone, Copy, Default)]
struct Hooke {
    stiffness: f64,
    damping: f64,
    rest: f64,
}

impl Hooke {
    /// By the implicit midpoint rule, which keeps a spring's energy. A damper that stops the mass within a substep would ring
    /// under that. So its force is taken later, by the share of half a substep that gives the decay e^−z, z = c h / m.
    #[inline(always)]
    fn line(self, freedom: &Freedom, inverse_mass: f64, h: f64) -> Line {
        let z = h * self.damping * inverse_mass;
        let implicit = z * (z + 2.0) / (z * (z + 4.0) + 12.0);
        let springing = 0.25 * h * self.stiffness * (1.0 - implicit);
        let damping = 0.5 * (self.damping + 0.5 * implicit * h * self.stiffness);
        let force = self.stiffness * (self.rest - freedom.position);
        Line {
            base: h * (force + (springing - damping * (1.0 - implicit)) * freedom.rate),
            weight: h * (springing + damping * (1.0 + implicit)),
        }
    }
}

/// The parts that are not linear, in one kick.
#[derive(Clone, Copy, Default)]
struct Kinks {
    motor: Line,
    /// Of the motor's impulse.
    bounds: [f64; 2],
    /// Below the first rate the motor gives its most, and above the second its least.
    caps: [f64; 2],
    friction: f64,
    /// The rates that the limits allow.
    range: [f64; 2],
}

impl Kinks {
    /// The rate at which v = `free` + `inverse_mass` Λ(v).
    #[inline(always)]
    fn solve(&self, free: f64, inverse_mass: f64) -> f64 {
        let share = 1.0 / (1.0 + inverse_mass * self.motor.weight);
        let driven = |free: f64| {
            let rate = clamp((free + inverse_mass * self.motor.base) * share, self.caps);
            clamp(rate, self.bounds.map(|bound| free + inverse_mass * bound))
        };
        let braking = inverse_mass * self.friction;
        clamp(driven(free - braking).at_least(0.0) + driven(free + braking).at_most(0.0), self.range)
    }

    /// The piece at a rate, and the rates between which it holds. Those do not enclose a rate that is on a kink.
    #[inline(always)]
    fn piece(&self, rate: f64) -> (Line, [f64; 2]) {
        let steady = |base: f64| Line { base, weight: 0.0 };
        let [least, most] = self.bounds;
        let (mut line, [mut low, mut high]) = if least == most {
            (steady(least), ANY)
        } else {
            let give = self.motor.weight.reciprocal_or_zero();
            let [slow, fast] = [most, least].map(|bound| clamp((self.motor.base - bound) * give, self.caps));
            match rate {
                _ if rate < slow => (steady(most), [ANY[0], slow]),
                _ if rate > fast => (steady(least), [fast, ANY[1]]),
                _ => (self.motor, [slow, fast]),
            }
        };
        if self.friction > 0.0 {
            line.base -= self.friction.copysign(rate);
            (low, high) = if rate > 0.0 { (low.at_least(0.0), high) } else { (low, high.at_most(0.0)) };
        }
        (line, [low.at_least(self.range[0]), high.at_most(self.range[1])])
    }
}

#[inline(always)]
fn clamp(value: f64, [low, high]: [f64; 2]) -> f64 {
    value.at_least(low).at_most(high)
}

#[derive(Clone, Copy, Default)]
pub(super) struct DrivenAxis {
    pub freedom: usize,
    /// The travel, in m, that one unit of it stands for.
    pub lever: f64,
    spring: Hooke,
    pub armature: f64,
    /// The motor is a servo, or else holds a `speed`.
    servo: Option<Hooke>,
    speed: f64,
    motor_forces: [f64; 2],
    friction: f64,
    speed_limit: f64,

    passive: Line,
    kinks: Kinks,
    /// The piece that is in the factor, and the rates between which it holds.
    modelled: Line,
    valid: [f64; 2],
    /// Whether it has a row, and what that has added to the piece.
    pub has_row: bool,
    pub correction: f64,

    /// In the last kick, the force of the parts that are not linear, and that of the rest.
    forces: [f64; 2],
    /// The impulse in the whole step so far.
    pub total: f64,
}

impl DrivenAxis {
    /// That of the last link's one freedom. Gives `None` for a rigid servo or a tuned spring, which depend on bodies' masses.
    pub fn new(linkage: &Linkage, drive: &Drive, cache: &JointCache, axis: usize, problem: &Problem) -> Option<Self> {
        let stiffnesses = [drive.servo.filter(|_| drive.is_springy_servo()), drive.spring.map(|(_, own)| own)];
        let is_tuned = stiffnesses.iter().any(|own| matches!(own, Some(Stiffness::Tuned(_))));
        (!is_tuned && !drive.is_rigid_servo()).then_some(())?;
        let link = linkage.links.last()?;
        let terms = DriveTerms::new(drive).to_f64();
        let hooke = |part: DrivePart, rest: crate::Real| {
            let [stiffness, damping] = terms.gains(part, 0.0);
            Hooke { stiffness, damping, rest: rest as f64 }
        };
        let motor = terms.row(DrivePart::Motor, linkage.freedoms[link.carrier].position, 0.0, Spring::default(), 1.0);
        let servo = if let Motor::Position(goal) = drive.motor { Some(hooke(DrivePart::Motor, goal)) } else { None };
        let last = cache.drive_forces.as_ref().map_or([0.0; DrivePart::COUNT], |forces| forces[axis]);
        let [passive, kinked @ ..] = last.map(|force| force as f64);
        Some(Self {
            freedom: link.carrier,
            lever: if axis < 3 { 1.0 } else { problem.context.bodies.get(link.slot).model.reach as f64 },
            spring: hooke(DrivePart::Spring, drive.spring.map_or(0.0, |(rest, _)| rest)),
            armature: drive.armature as f64,
            servo,
            speed: if servo.is_some() { motor.speed_cap.abs() } else { motor.target },
            motor_forces: [motor.low, motor.high],
            friction: drive.friction as f64,
            speed_limit: drive.speed_limit as f64,
            forces: [kinked.iter().sum(), passive],
            ..Self::default()
        })
    }

    /// Makes the law of a kick of length `h`, and guesses its piece. Returns what that adds to the freedom's articulated `mass`.
    #[inline(always)]
    pub fn prepare(&mut self, freedom: &Freedom, mass: f64, h: f64, recovery: f64) -> f64 {
        let inverse_mass = 1.0 / (mass + self.armature);
        self.passive = self.spring.line(freedom, inverse_mass, h);
        self.passive.base += self.armature * freedom.rate;
        self.passive.weight += self.armature;
        let caps = match self.servo {
            Some(servo) if servo.rest < freedom.position => [-self.speed, ANY[1]],
            Some(_) => [ANY[0], self.speed],
            None => [self.speed; 2],
        };
        let [lower, upper] = [(Stop::Lower, freedom.stops[0]), (Stop::Upper, freedom.stops[1])]
            .map(|(stop, limit)| stop.target(stop.gap(freedom.position, limit), recovery, h).within(self.speed_limit));
        self.kinks = Kinks {
            motor: self.servo.map_or(Line::default(), |servo| servo.line(freedom, inverse_mass, h)),
            bounds: self.motor_forces.map(|force| force * h),
            caps,
            friction: self.friction * h,
            range: [lower, upper],
        };
        // All else is taken to push it as in the last kick.
        let free = freedom.rate + freedom.change - inverse_mass * self.forces[0] * h;
        let rate = self.kinks.solve(free, inverse_mass);
        (self.modelled, self.valid) = self.kinks.piece(rate);
        self.has_row = !(self.valid[0] < rate && rate < self.valid[1]);
        self.correction = 0.0;
        if self.has_row {
            self.modelled = Line { base: (rate - free) * (mass + self.armature), weight: 0.0 };
        }
        self.passive.weight + self.modelled.weight
    }

    /// The impulse of the piece in the factor, at the rate before the kick.
    #[inline(always)]
    pub fn modelled_impulse(&self, rate: f64) -> f64 {
        self.passive.at(rate) + self.modelled.at(rate)
    }

    /// Gives it a row if a rate is off its piece. Returns whether it did.
    #[inline(always)]
    pub fn review(&mut self, rate: f64) -> bool {
        let is_new = !self.has_row && (rate < self.valid[0] || rate > self.valid[1]);
        self.has_row |= is_new;
        is_new
    }

    /// The impulse of the parts that are not linear, and how much of its fall with the rate is in the factor.
    #[inline(always)]
    pub fn kinked(&self, rate: f64) -> [f64; 2] {
        [self.modelled.at(rate) + self.correction, self.modelled.weight]
    }

    /// The rate at which its law holds, given the present rate and impulse.
    #[inline(always)]
    pub fn wanted_rate(&self, rate: f64, impulse: f64, inverse_mass: f64) -> f64 {
        self.kinks.solve(rate - inverse_mass * impulse, inverse_mass)
    }

    /// The impulses between which it stays at a rate, if that is `near` a kink.
    #[inline(always)]
    pub fn holding_impulses(&self, rate: f64, near: f64) -> Option<[f64; 2]> {
        let [(faster, valid), (slower, _)] = [rate + near, rate - near].map(|rate| self.kinks.piece(rate));
        let least = if rate + near > self.kinks.range[1] { ANY[0] } else { faster.at(rate) };
        let most = if rate - near < self.kinks.range[0] { ANY[1] } else { slower.at(rate) };
        (least < most && (rate - near < valid[0] || rate + near > valid[1])).then_some([least, most])
    }

    /// Ends a kick. Returns the work that it did, and what it took or gave for good.
    #[inline(always)]
    pub fn finish(&mut self, freedom: &Freedom, h: f64) -> [f64; 2] {
        let [kinked, _] = self.kinked(freedom.rate);
        let passive = self.passive.at(freedom.rate);
        self.forces = [kinked, passive].map(|impulse| impulse * (1.0 / h));
        self.total += kinked + passive;
        let mean = freedom.rate - 0.5 * freedom.change;
        let is_spring = self.servo.is_some() && !self.has_row && self.modelled.weight > 0.0;
        let damping = self.spring.damping + self.servo.filter(|_| is_spring).map_or(0.0, |servo| servo.damping);
        let exchanged = (if is_spring { self.kinks.friction } else { kinked } * mean).abs();
        [(kinked + passive) * mean, exchanged + h * damping * mean * mean]
    }

    /// The last kick's force, shared among the drive's parts.
    pub fn part_forces(&self, rate: f64, h: f64) -> [f64; DrivePart::COUNT] {
        let [kinked, passive] = self.forces;
        let is_at = |bound: f64| self.has_row && (rate - bound).abs() <= 1e-3 * (1.0 + bound.abs());
        let rubbing = if is_at(0.0) { 0.0 } else { -self.friction.copysign(rate) };
        let is_capped = self.kinks.caps.into_iter().any(is_at) || !self.has_row;
        let motor = clamp(if is_capped { kinked - rubbing } else { self.kinks.motor.at(rate) / h }, self.motor_forces);
        let friction = (kinked - motor).within(self.friction);
        let stop = if self.kinks.range.into_iter().any(is_at) { kinked - motor - friction } else { 0.0 };
        [passive, friction, motor, stop.at_least(0.0), stop.at_most(0.0)]
    }
}
