//! How stiff "rigid" is. It follows the island's whole mass, so a light link under a heavy load does not give way.

use std::f64::consts::TAU;

use crate::math::Num;

/// A joint's spring, as cycles in each substep and a damping ratio. It mends about a quarter of an error in a substep;
/// mending faster makes a snapping rope whip.
const JOINT: (f64, f64) = (1.0, 10.0);
/// A contact's spring is softer, so that rounding in the separations does not decide which points bear the load.
const CONTACT: (f64, f64) = (0.5, 4.0);
/// With fewer substeps than this the springs stay as stiff as with this many, or a tall column would buckle.
const FEWEST_SUBSTEPS: f64 = 4.0;

/// An implicit spring over one substep: `impulse = weight · (−rate · error − speed)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    /// In kg, or kg·m² for a turn.
    pub weight: f64,
    /// In 1/s.
    pub rate: f64,
}

impl Spring {
    /// The spring that would ring at `frequency` (Hz) on `mass`.
    pub fn tuned(mass: f64, frequency: f64, damping_ratio: f64, h: f64) -> Self {
        let angular = TAU * frequency;
        let spread = angular * h + 2.0 * damping_ratio;
        Self { weight: mass * angular * h * spread, rate: angular / spread }
    }

    /// The aim of a row that is `depth` past where it should be, and that last pushed back with the impulse `carried`.
    ///
    /// `slow` is the fastest mending that may stay in the velocities, and `fast` the fastest of all. Both come on top of
    /// the speed at which the spring bears its load: a cap on the whole would let a heavy load sink.
    #[inline(always)]
    pub fn restore(self, depth: f64, carried: f64, slow: f64, fast: f64) -> Aim {
        let wanted = self.rate * depth;
        if wanted <= slow {
            return Aim::at(wanted);
        }
        let bearing = carried.at_least(0.0) / self.weight;
        let speed = wanted.at_most(bearing + fast);
        Aim { speed, mending: (speed - bearing - slow).at_least(0.0) }
    }
}

/// What a row aims for in one substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    /// The speed at which it exerts nothing.
    pub speed: f64,
    /// The part of `speed` that only mends a large error. It moves the bodies, and is then taken back out of their
    /// velocities, so that mending adds no kinetic energy.
    pub mending: f64,
}

impl Aim {
    pub fn at(speed: f64) -> Self {
        Self { speed, mending: 0.0 }
    }
}

/// An island's stiffnesses and speeds for one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// The substep, in s.
    pub h: f64,
    pub joint: Spring,
    pub contact: Spring,
    /// How far the island and its joints spread, in m: the lever that turns a linear stiffness into an angular one.
    pub extent: f64,
    /// The fastest that an error of position is mended, in m/s.
    pub fastest_mending: f64,
    /// The fastest that a shallow overlap is mended, in m/s.
    pub gentle_mending: f64,
    /// The share of the joints' rate at which a rigid servo closes in, in this substep.
    pub servo_share: f64,
}

impl Tuning {
    /// The springs of joints and contacts for an island of this total mass, in a step of `dt` with substeps of `h`.
    pub fn springs(mass: f64, dt: f64, h: f64) -> [Spring; 2] {
        let rate = (FEWEST_SUBSTEPS / dt).at_least(1.0 / h);
        [JOINT, CONTACT].map(|(cycles, damping_ratio)| Spring::tuned(mass, cycles * rate, damping_ratio, h))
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
