//! `<velocity_decay>`: the share of its velocity that a link loses in each step, as in Gazebo Classic with ODE.
//!
//! A scene has a rate a second instead, so that its motion does not depend on the step: 1 − share = exp(−rate × step).

/// The step of a world that gives none, in s.
pub(super) const DEFAULT_STEP: f64 = 0.001;

/// Losing everything in one step would be an infinite rate.
const GREATEST_SHARE: f64 = 1.0 - 1e-9;

pub(super) fn rate(share: f64, step: f64) -> f64 {
    0.0 - libm::log1p(-share.min(GREATEST_SHARE)) / step
}

pub(super) fn share(rate: f64, step: f64) -> f64 {
    0.0 - libm::expm1(-rate * step)
}
