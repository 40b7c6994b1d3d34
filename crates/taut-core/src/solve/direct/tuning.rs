//! How stiff "rigid" is. It follows the island's whole mass, so a light link under a heavy load does not give way.

use crate::constraint::softness::TunedSpring;
use crate::math::Num;
use crate::model::Softness;

/// A joint's spring, as cycles in each substep and a damping ratio. It corrects about a quarter of an error in a substep;
/// correcting faster makes a snapping rope whip.
const JOINT: (f64, f64) = (1.0, 10.0);
/// A contact's spring is softer, so that rounding in the separations does not decide which points bear the load.
const CONTACT: (f64, f64) = (0.5, 4.0);
/// With fewer substeps than this the springs stay as stiff as with this many, or a tall column would buckle.
const FEWEST_SUBSTEPS: f64 = 4.0;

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
    pub kick: Kick,
    pub joint: Penalty,
    pub contact: Penalty,
    /// How far the island and its joints spread, in m: the lever that turns a linear stiffness into an angular one.
    pub extent: f64,
    /// The fastest that an error of position is corrected, in m/s.
    pub fastest_correction: f64,
    /// The fastest that a shallow overlap is corrected, in m/s.
    pub gentle_correction: f64,
    /// The widest gap that an inexact arc may be taken to have left, in m.
    pub arc_error: f64,
    /// Whether positions were corrected in the last kick, which may have opened joints.
    pub corrects: bool,
    /// The error that one iteration may leave, in m/s. A contact that chased less would keep a pile astir.
    pub slop: f64,
    /// The share of the joints' rate at which a rigid servo closes in.
    pub servo_share: f64,
}

impl Tuning {
    /// Sets the springs of joints and contacts for an island of this total mass, `elapsed` into a step of `dt`.
    pub fn set_kick(&mut self, kick: Kick, mass: f64, elapsed: f64, dt: f64) {
        self.kick = kick;
        self.h = kick.before.at_least(kick.after);
        let rate = (FEWEST_SUBSTEPS / dt).at_least(1.0 / self.h);
        [self.joint, self.contact] = [JOINT, CONTACT].map(|(cycles, ratio)| self.tuned(mass, cycles * rate, ratio));
        // A servo that gets a new goal in every step would jerk if it closed in fast at first and then slowly. So it closes
        // two thirds of its error at one speed.
        self.servo_share = 1.0 / (self.joint.rate * (1.5 * dt - elapsed));
    }

    /// The spring that would ring at `frequency` (Hz) on `mass`.
    fn tuned(&self, mass: f64, frequency: f64, damping_ratio: f64) -> Penalty {
        let spring = TunedSpring::new(frequency, damping_ratio, self.h);
        Penalty { weight: spring.inverse_compliance(mass) * (self.kick.duration() / self.h), rate: spring.bias_rate() }
    }

    pub fn soft(&self, mass: f64, softness: Softness) -> Penalty {
        self.tuned(mass, softness.frequency as f64, softness.damping_ratio as f64)
    }

    /// The time in which a gap may close.
    #[inline(always)]
    pub fn horizon(&self) -> f64 {
        if self.kick.closes() { self.h } else { self.kick.after }
    }
}
