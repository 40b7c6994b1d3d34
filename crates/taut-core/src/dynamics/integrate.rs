//! One substep of semi-implicit Euler, for bodies under constraints.
//!
//! v' = (v + h M⁻¹ f) e^(−h c) + M⁻¹ Jᵀ λ, then x' = x + h v' and q' = exp(h ω' / 2) q. The solvers find λ.

use crate::math::{Mat3, Num};
use crate::{Quat, Vec3};

/// (v + gain) × kept, where `gain` is what forces add and `kept` is the [`decay`] of damping.
#[inline(always)]
pub fn free_velocity<T: Num>(velocity: Vec3<T>, gain: Vec3<T>, kept: T) -> Vec3<T> {
    (velocity + gain) * kept
}

/// e^−x to fourth order, in a form that stays between 0 and 1 for any x.
#[inline(always)]
pub fn decay<T: Num>(x: T) -> T {
    let one = x.constant(1.0);
    one / (one + x * (one + x.times(0.5) * (one + x.times(1.0 / 3.0) * (one + x.times(0.25)))))
}

/// exp(θ / 2) q.
#[inline(always)]
pub fn turned(rotation: Quat<f64>, turn: Vec3<f64>) -> Quat<f64> {
    (Quat::from_rotation_vector(turn) * rotation).normalized()
}

/// The same with no trigonometry, for lanes: tan(θ / 2) / θ to fifth order. The plain half lags by a percent at 100 rad/s.
#[inline(always)]
pub fn turned_by_series<T: Num>(rotation: Quat<T>, turn: Vec3<T>) -> Quat<T> {
    let square = turn.length_squared().at_most(turn.x.constant(1e3));
    let half = square.constant(0.5) + square * (square.constant(1.0 / 24.0) + square.times(1.0 / 240.0));
    (Quat::from_parts(square.constant(1.0), turn * half) * rotation).normalized()
}

/// Euler's equations, I ω' = I ω × ω, by one Newton step of the implicit midpoint rule in the principal frame. The result
/// is scaled back to the starting energy, so that no spin is too fast. Lanes whose inverse inertia is zero are left alone.
#[inline(always)]
pub fn gyroscopic_step<T: Num>(spin: Vec3<T>, rotation: Quat<T>, inverse_inertia: Vec3<T>, h: T) -> Vec3<T> {
    let axes = Mat3::from_rotation(rotation);
    let one = h.constant(1.0);
    let w = axes.transposed_times(spin);
    // Only the moments' ratios matter, and these are in proportion to them.
    let l = inverse_inertia * inverse_inertia.max_part().reciprocal_or_zero();
    let moments = Vec3::new(l.y * l.z, l.z * l.x, l.x * l.y);
    let gaps = Vec3::new(moments.y - moments.z, moments.z - moments.x, moments.x - moments.y);
    let k = gaps.scaled(l) * (h * (moments.x * l.x).reciprocal_or_zero());
    let half = k * h.constant(-0.5);
    let jacobian = Mat3 {
        x: Vec3::new(one, half.y * w.z, half.z * w.y),
        y: Vec3::new(half.x * w.z, one, half.z * w.x),
        z: Vec3::new(half.x * w.y, half.y * w.x, one),
    };
    let next = w + jacobian.solve(k.scaled(Vec3::new(w.y * w.z, w.z * w.x, w.x * w.y)));
    let before = w.scaled(w).dot(moments);
    let after = next.scaled(next).dot(moments);
    let change = axes * (next * (before * after.reciprocal_or_zero()).sqrt() - w);
    // The test also fails on the NaN of a singular Jacobian.
    Vec3::select(after.above(h.constant(1e-24)) & after.below(h.constant(1e30)), spin + change, spin)
}
