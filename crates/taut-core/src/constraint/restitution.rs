//! Newton's law of impact: a point leaves at e times the speed at which it arrived.
//!
//! A point that starts a substep a gap away, closing at the speed u under the acceleration a, arrives at √(u² + 2 a gap).

use crate::math::Num;
use crate::{Real, Vec3};

/// e √(u² + 2 a gap).
#[inline(always)]
pub fn rebound<T: Num>(restitution: T, approach: T, acceleration: T, gap: T) -> T {
    restitution * (approach * approach + (acceleration * gap).times(2.0)).at_least(gap.zero()).sqrt()
}

/// The approach speed below which a contact does not bounce, unless its materials give one: what gravity adds in two
/// steps, or a tenth of that for a contact that gravity does not close.
#[inline]
pub fn default_threshold(normal: Vec3, gravity: Vec3, dt: Real) -> Real {
    2.0 * gravity.dot(normal).abs().at_least(0.1 * gravity.length()) * dt
}
