//! States what a drive does in one substep, in the one form that both solvers take.

use super::drive::{Drive, Motor, Stiffness};
use crate::math::Num;
use crate::precision::PI;
use crate::{Real, Softness};

/// Spring and damper, dry friction, motor, lower limit, upper limit. Limits come last, so they have the last word.
pub const LAWS: usize = 5;
pub const FIRST_LIMIT: usize = 3;
/// Stands for infinity, which would turn to NaN when multiplied by zero.
const ENDLESS: Real = 1e15;

/// impulse = clamp((target − rate) / compliance, low, high), where `rate` is the coordinate's after the impulse.
#[derive(Clone, Copy, Default)]
pub struct Law<T> {
    pub target: T,
    /// Zero is rigid.
    pub compliance: T,
    pub low: T,
    pub high: T,
}

crate::lanes::load_and_store!(Law: target, compliance, low, high);

/// How firmly the solver can hold what should be rigid: rate = −`speed` × error − `compliance` × impulse.
#[derive(Clone, Copy)]
pub struct Hold<T> {
    pub speed: T,
    pub compliance: T,
}

/// A drive as plain numbers, so that drives of every kind can share lanes: the spring's [`gains`], the servo's, and
/// those that [`Terms::law`] names.
#[derive(Clone, Copy, Default)]
pub struct Terms<T>(pub [T; TERMS]);

pub const TERMS: usize = 18;

impl Terms<Real> {
    pub fn new(drive: &Drive) -> Self {
        let finite = |value: Real| value.within(ENDLESS);
        let (cap, top_speed) = (finite(drive.max_force), finite(drive.max_speed));
        // The goal, the speed, whether it seeks the goal, and the range of its force.
        let [goal, speed, seeks, weakest, strongest] = match drive.motor {
            Motor::Off => [0.0; 5],
            Motor::Velocity(speed) => [0.0, speed.within(top_speed), 0.0, -cap, cap],
            Motor::Position(goal) => [goal, top_speed, 1.0, -cap, cap],
            Motor::Force(force) if drive.max_speed.is_finite() => {
                [0.0, top_speed.copysign(force), 0.0, force.within(cap).at_most(0.0), force.within(cap).at_least(0.0)]
            }
            Motor::Force(force) => [0.0, 0.0, 0.0, force.within(cap), force.within(cap)],
        };
        let servo = drive.servo.filter(|_| seeks > 0.0);
        let mut terms = [0.0; TERMS];
        terms[..4].copy_from_slice(&gains(drive.spring.map(|(_, stiffness)| stiffness)));
        terms[2] += drive.damping;
        terms[4..8].copy_from_slice(&gains(servo));
        let (rest, springy) = (drive.spring.map_or(0.0, |(rest, _)| rest), if servo.is_some() { 1.0 } else { 0.0 });
        terms[8..15].copy_from_slice(&[goal, speed, seeks, weakest, strongest, springy, rest]);
        terms[15..].copy_from_slice(&[drive.friction, finite(drive.lower), finite(drive.upper)]);
        Self(terms)
    }

    pub fn to_f64(self) -> Terms<f64> {
        Terms(self.0.map(|term| term as f64))
    }
}

/// Stiffness and damping, each as a constant and as a multiple of the mass: k = m ω², c = 2 m ζ ω.
fn gains(stiffness: Option<Stiffness>) -> [Real; 4] {
    match stiffness {
        None => [0.0; 4],
        Some(Stiffness::Physical { stiffness, damping }) => [stiffness, 0.0, damping, 0.0],
        Some(Stiffness::Tuned(Softness { frequency, damping_ratio })) => {
            let omega = 2.0 * PI * frequency;
            [0.0, omega * omega, 0.0, 2.0 * damping_ratio * omega]
        }
    }
}

impl<T: Num> Terms<T> {
    /// Law number `which` for a coordinate at `position`, which resists a push as `mass` does, over a substep `h`.
    #[inline(always)]
    pub fn law(&self, which: usize, position: T, mass: T, hold: Hold<T>, h: T) -> Law<T> {
        let [.., goal, speed, seeks, weakest, strongest, springy, rest, friction, lower, upper] = self.0;
        let (zero, endless) = (h.zero(), h.constant(ENDLESS as f64));
        match which {
            0 => {
                let (rate, compliance) = self.spring(0, mass, h);
                let limit = T::select(compliance.above(zero), endless, zero);
                Law { target: rate * (rest - position), compliance, low: -limit, high: limit }
            }
            1 => Law { target: zero, compliance: zero, low: -friction * h, high: friction * h },
            2 => {
                let (is_servo, is_springy, error) = (seeks.above(zero), springy.above(zero), goal - position);
                let (rate, compliance) = self.spring(4, mass, h);
                // A stiff servo comes in no faster than half its force can stop it, or it would overshoot.
                let stoppable = (strongest * error.abs() * mass.reciprocal_or_zero()).sqrt();
                let approach = T::select(is_springy, rate * error, (hold.speed * error).within(stoppable));
                // A servo with neither stiffness nor damping is limp.
                let reach = T::select(is_springy & !compliance.above(zero), zero, h);
                Law {
                    target: T::select(is_servo, approach.within(speed), speed),
                    compliance: T::select(is_springy, compliance, T::select(is_servo, hold.compliance, zero)),
                    low: weakest * reach,
                    high: strongest * reach,
                }
            }
            3 => Law {
                target: closing(position - lower, hold, h),
                compliance: hold.compliance,
                low: zero,
                high: endless,
            },
            _ => Law {
                target: -closing(upper - position, hold, h),
                compliance: hold.compliance,
                low: -endless,
                high: zero,
            },
        }
    }

    /// An implicit spring (Catto, "Soft Constraints", 2011): rate = k / (hk + c), compliance = 1 / (h (hk + c)).
    #[inline(always)]
    fn spring(&self, first: usize, mass: T, h: T) -> (T, T) {
        let stiffness = self.0[first] + self.0[first + 1] * mass;
        let give = (h * stiffness + self.0[first + 2] + self.0[first + 3] * mass).reciprocal_or_zero();
        (stiffness * give, give / h)
    }
}

/// The least rate of a gap to a limit: it may close within the substep, and overlap is pushed out gently.
#[inline(always)]
fn closing<T: Num>(gap: T, hold: Hold<T>, h: T) -> T {
    -T::select(gap.above(h.zero()), gap / h, gap * hold.speed)
}
