//! Coulomb's law: |λ| ≤ limit, where the limit is μ times the normal impulse. Within it there is no slip, and on it λ
//! opposes the slip.
//!
//! Sliding and twisting share one ellipsoid (Goyal, Ruina and Papadopoulos, "Planar Sliding with Dry Friction", 1991). The
//! solvers scale λ and the slip so that it is a ball. Rolling resistance obeys the same law with a limit of its own.

use crate::math::Num;

#[inline(always)]
fn length_squared<T: Num, const N: usize>(impulse: [T; N]) -> T {
    let mut sum = impulse[0] * impulse[0];
    for &part in &impulse[1..] {
        sum += part * part;
    }
    sum
}

/// Whether the impulse that would stop the slip is past the limit.
#[inline(always)]
pub fn slides<T: Num, const N: usize>(sticking: [T; N], limit: T) -> T::Mask {
    length_squared(sticking).above(limit * limit)
}

/// The nearest impulse within the limit.
#[inline(always)]
pub fn project<T: Num, const N: usize>(mut impulse: [T; N], limit: T) -> [T; N] {
    let length = length_squared(impulse).sqrt();
    let share = T::select(length.above(limit), limit / length, limit.constant(1.0));
    for part in &mut impulse {
        *part = *part * share;
    }
    impulse
}

/// The `sticking` impulse if that is within the limit, and else the projection of `sliding`.
///
/// `sliding` is the last impulse less the slip times one number, so at its fixed point friction opposes the slip exactly.
#[inline(always)]
pub fn stick_or_slide<T: Num, const N: usize>(mut sticking: [T; N], sliding: [T; N], limit: T) -> [T; N] {
    let slides = slides(sticking, limit);
    for (part, projected) in sticking.iter_mut().zip(project(sliding, limit)) {
        *part = T::select(slides, projected, *part);
    }
    sticking
}
