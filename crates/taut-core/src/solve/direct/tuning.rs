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

/// A soft constraint, by its inverse compliance: `impulse = weight · (−rate · error − speed)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Penalty {
    /// In kg, or kg·m² for a turn.
    pub weight: f64,
    /// In 1/s.
    pub rate: f64,
}

impl Penalty {
    /// The spring that would ring at `frequency` (Hz) on `mass`.
    pub fn tuned(mass: f64, frequency: f64, damping_ratio: f64, h: f64) -> Self {
        let spring = TunedSpring::new(frequency, damping_ratio, h);
        Self { weight: spring.inverse_compliance(mass), rate: spring.bias_rate() }
    }

    pub fn soft(mass: f64, softness: Softness, h: f64) -> Self {
        Self::tuned(mass, softness.frequency as f64, softness.damping_ratio as f64, h)
    }

    /// The target of a row that is `depth` past where it should be, and that last pushed back with the impulse `carried`.
    ///
    /// `slow` is the fastest correction that may stay in the velocities, and `fast` the fastest of all. Both come on top of
    /// the speed at which the spring bears its load: a cap on the whole would let a heavy load sink.
    #[inline(always)]
    pub fn restore(self, depth: f64, carried: f64, slow: f64, fast: f64) -> Target {
        let wanted = self.rate * depth;
        if wanted <= slow {
            return Target::at(wanted);
        }
        let bearing = carried.at_least(0.0) / self.weight;
        let speed = wanted.at_most(bearing + fast);
        Target { speed, correction: (speed - bearing - slow).at_least(0.0) }
    }
}

/// What a row targets for in one substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// The speed at which it exerts nothing.
    pub speed: f64,
    /// The part of `speed` that only corrects a large error. It moves the bodies, and is then taken back out of their
    /// velocities, so that correction adds no kinetic energy.
    pub correction: f64,
}

impl Target {
    pub fn at(speed: f64) -> Self {
        Self { speed, correction: 0.0 }
    }
}

/// An island's stiffnesses and speeds for one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// The substep, in s.
    pub h: f64,
    pub joint: Penalty,
    pub contact: Penalty,
    /// How far the island and its joints spread, in m: the lever that turns a linear stiffness into an angular one.
    pub extent: f64,
    /// The fastest that an error of position is corrected, in m/s.
    pub fastest_correction: f64,
    /// The fastest that a shallow overlap is corrected, in m/s.
    pub gentle_correction: f64,
    /// The share of the joints' rate at which a rigid servo closes in, in this substep.
    pub servo_share: f64,
}

impl Tuning {
    /// The springs of joints and contacts for an island of this total mass, in a step of `dt` with substeps of `h`.
    pub fn springs(mass: f64, dt: f64, h: f64) -> [Penalty; 2] {
        let rate = (FEWEST_SUBSTEPS / dt).at_least(1.0 / h);
        [JOINT, CONTACT].map(|(cycles, damping_ratio)| Penalty::tuned(mass, cycles * rate, damping_ratio, h))
    }

    /// A step at the joints' rate r would close the share α = 1 − (1 − r h)ⁿ of an error, fast at first and then slowly.
    /// A servo that gets a new goal in every step would jerk, so it closes the same share at one speed: after k of n
    /// substeps, its rate is α / (h (n − α k)).
    pub fn pace_servos(&mut self, done: u32, substeps: u32) {
        let each = self.joint.rate * self.h;
        let closed = 1.0 - (0..substeps).fold(1.0, |left, _| left * (1.0 - each));
        self.servo_share = closed / (each * (f64::from(substeps) - closed * f64::from(done)));
    }
}
