//! A spring and damper, taken implicitly over one substep (Catto, "Soft Constraints", 2011).
//!
//! λ = −h (k (C + h C') + c C'), where C' is the rate after the impulse. So C' = −β C − γ λ, with the bias rate
//! β = k / (h k + c) and the compliance γ = 1 / (h (h k + c)). A spring that rings at ω on a mass m has k = m ω² and
//! c = 2 m ζ ω.

use crate::Real;
use crate::math::Num;
use crate::model::Softness;

/// C' = −`bias_rate` × C − `compliance` × λ.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring<T> {
    pub bias_rate: T,
    pub compliance: T,
}

impl<T: Num> Spring<T> {
    /// From k and c. With neither, both parts are zero.
    #[inline(always)]
    pub fn from_gains(stiffness: T, damping: T, h: T) -> Self {
        let give = (h * stiffness + damping).reciprocal_or_zero();
        Self { bias_rate: stiffness * give, compliance: give / h }
    }
}

impl Spring<Real> {
    /// The spring on a unit mass. Divide its compliance by a row's effective mass.
    #[inline]
    pub fn on_unit_mass(softness: Softness, h: Real) -> Self {
        let tuned = TunedSpring::new(softness.frequency, softness.damping_ratio, h);
        let compliance = tuned.bias_rate() / tuned.omega / (tuned.omega * h);
        Self { bias_rate: tuned.bias_rate(), compliance: compliance.at_most(1e12) }
    }
}

/// A spring given by its frequency and damping ratio.
#[derive(Clone, Copy)]
pub struct TunedSpring<T> {
    pub omega: T,
    /// (h k + c) / (m ω) = ω h + 2 ζ.
    pub resistance: T,
    h: T,
}

impl<T: Num> TunedSpring<T> {
    #[inline(always)]
    pub fn new(frequency: T, damping_ratio: T, h: T) -> Self {
        let omega = frequency.times(std::f64::consts::TAU);
        Self { omega, resistance: omega * h + damping_ratio.times(2.0), h }
    }

    /// β.
    #[inline(always)]
    pub fn bias_rate(self) -> T {
        self.omega / self.resistance
    }

    /// 1 / γ, on this mass.
    #[inline(always)]
    pub fn inverse_compliance(self, mass: T) -> T {
        mass * self.omega * self.h * self.resistance
    }
}
