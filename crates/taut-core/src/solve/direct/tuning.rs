//! How stiff "rigid" is. It follows the island's whole mass, so a light link under a heavy load does not give way.

use crate::constraint::softness::TunedSpring;
use crate::math::Num;
use crate::model::Softness;
use crate::solve::collisions::CORRECTION;

/// A rigid row resists a change of speed as this many times the island's mass would. Each iteration on an exact one then
/// leaves under 1 % of its error, and a mass ratio of a million still leaves digits to spare.
pub const STIFFNESS: f64 = 150.0;

/// The time that an impact stands for, as a share of the usual substep: too short for any force to count.
const INSTANT: f64 = 1e-9;

/// An instant at which forces act, between two drifts of these lengths, in s.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kick {
    /// Zero if it opens a step or follows a bounce.
    pub before: f64,
    /// Zero if it closes a step or is a bounce.
    pub after: f64,
}

impl Kick {
    /// The time whose forces it stands for.
    #[inline(always)]
    pub fn duration(self) -> f64 {
        0.5 * (self.before + self.after)
    }

    /// Whether it ends at the velocities of that instant, and not at those of a drift.
    #[inline(always)]
    pub fn closes(self) -> bool {
        self.after == 0.0
    }

    /// The longer of its drifts.
    #[inline(always)]
    pub fn longest(self) -> f64 {
        self.before.at_least(self.after)
    }

    /// Whether it is between two drifts.
    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.before > 0.0 && self.after > 0.0
    }
}

/// A soft constraint, by its inverse compliance: `impulse = weight · (−rate · error − speed)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Penalty {
    /// In kg, or kg·m² for a turn.
    pub weight: f64,
    /// In 1/s.
    pub rate: f64,
}

/// What a row aims for in one kick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// The speed at which it exerts nothing.
    pub speed: f64,
    /// The further speed that corrects an error of position. It moves the bodies in the drift and leaves no velocity, so
    /// that correction adds no kinetic energy.
    pub correction: f64,
}

impl Target {
    pub fn at(speed: f64) -> Self {
        Self { speed, correction: 0.0 }
    }
}

/// An island's stiffnesses and speeds for one kick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// The longer of the kick's two drifts, in s.
    pub h: f64,
    /// The substep that the settings ask for, in s.
    pub usual_h: f64,
    pub kick: Kick,
    /// Whether the kick is an impulse that strikes some blows, and whether blows are left for such kicks.
    pub is_impact: bool,
    pub strikes: bool,
    /// Whether it is to be solved by the implicit Euler method from the start.
    pub is_damped: bool,
    pub rigid: Penalty,
    /// How far the island and its joints spread, in m: the lever that turns a linear stiffness into an angular one.
    pub extent: f64,
    /// The fastest that an error of position is corrected, in m/s.
    pub fastest_correction: f64,
    /// The fastest that a shallow overlap is corrected, in m/s.
    pub gentle_correction: f64,
    /// An error in a joint beyond this, in m, is not of the solver's making.
    pub gross_error: f64,
    /// Whether a contact is deep or a joint grossly open. Constraints may then be at odds, and exact ones would build up
    /// great forces.
    pub is_strained: bool,
    /// The error that one iteration may leave, in m/s. A contact that chased less would keep a pile astir.
    pub slop: f64,
    /// The share of the rigid rate at which a rigid servo closes in.
    pub servo_share: f64,
}

impl Tuning {
    /// Tunes it for a kick of an island of this total mass, `elapsed` into a step of `dt`.
    pub fn set_kick(&mut self, kick: Kick, mass: f64, elapsed: f64, dt: f64) {
        self.kick = kick;
        self.h = kick.longest();
        self.is_impact = false;
        self.rigid = Penalty { weight: STIFFNESS * mass * (kick.duration() / self.h), rate: CORRECTION / self.h };
        // A servo that gets a new goal in every step would jerk if it closed in fast at first and then slowly. So it closes
        // two thirds of its error at one speed.
        self.servo_share = 1.0 / (self.rigid.rate * (1.5 * dt - elapsed));
    }

    /// Tunes it for an impact.
    pub fn set_impact(&mut self, mass: f64) {
        self.kick = Kick { before: INSTANT * self.usual_h, after: 0.0 };
        self.h = self.usual_h;
        self.is_impact = true;
        self.is_damped = false;
        self.rigid = Penalty { weight: STIFFNESS * mass, rate: CORRECTION / self.h };
    }

    /// The spring that would ring with this softness on `mass`.
    pub fn soft(&self, mass: f64, softness: Softness) -> Penalty {
        let spring = TunedSpring::new(softness.frequency as f64, softness.damping_ratio as f64, self.h);
        Penalty { weight: spring.inverse_compliance(mass) * (self.kick.duration() / self.h), rate: spring.bias_rate() }
    }

    /// The time in which a gap may close.
    #[inline(always)]
    pub fn horizon(&self) -> f64 {
        if self.kick.closes() { self.h } else { self.kick.after }
    }
}
