//! Trigonometry from the four basic operations, since each platform's library rounds in its own way.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::Num;

/// `(sin, cos)` of an angle in radians.
#[inline]
pub fn sin_cos(angle: f64) -> (f64, f64) {
    if angle.abs() <= FRAC_PI_4 {
        return near_zero(angle);
    }
    // π/2 in two parts, the first short enough for its multiples to be exact.
    const HEAD: f64 = (FRAC_PI_2 * 4294967296.0) as u64 as f64 / 4294967296.0;
    const TAIL: f64 = (FRAC_PI_2 - HEAD) + 6.123233995736766e-17;
    let quarters = (angle / FRAC_PI_2).round();
    let (sin, cos) = near_zero(((angle - quarters * HEAD) - quarters * TAIL).within(1.0));
    match quarters as i64 & 3 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

/// Taylor's series in nested form, with as many terms as the angle needs.
#[inline(always)]
fn near_zero(angle: f64) -> (f64, f64) {
    #[inline(always)]
    fn series<const TERMS: usize>(angle: f64) -> (f64, f64) {
        let square = angle * angle;
        let mut sin = 1.0;
        let mut cos = 1.0;
        for term in (1..=TERMS).rev() {
            let n = 2.0 * term as f64;
            sin = 1.0 - sin * (square * (1.0 / (n * (n + 1.0))));
            cos = 1.0 - cos * (square * (1.0 / (n * (n - 1.0))));
        }
        (angle * sin, cos)
    }
    if angle.abs() < 0.1 { series::<4>(angle) } else { series::<8>(angle) }
}

/// The angle of the point `(x, y)`, from -π to π; zero at the origin.
#[inline(always)]
pub fn atan2<T: Num>(y: T, x: T) -> T {
    let across = y.abs();
    let along = x.abs();
    let zero = x.zero();
    let small = across.at_most(along);
    let large = across.at_least(along);
    // Measuring from 45° where that is nearer keeps the series' argument under tan(22.5°).
    let slanted = small.above(large.times(SQRT_2 - 1.0));
    let ratio =
        T::select(slanted, small - large, small) * T::select(slanted, small + large, large).reciprocal_or_zero();
    // Σ (−ratio²)ⁿ / (2n + 1), as four sums that do not wait for each other.
    let square = ratio * ratio;
    let fourth = square * square;
    let mut sums = [zero; 4];
    let eighth = fourth * fourth;
    for round in (0..if T::DOUBLE { 5 } else { 2 }).rev() {
        for (term, sum) in (4 * round..).zip(&mut sums) {
            *sum = x.constant(1.0 / (2 * term + 1) as f64) + eighth * *sum;
        }
    }
    let sum = (sums[0] - square * sums[1]) + fourth * (sums[2] - square * sums[3]);
    let octant = ratio * sum + T::select(slanted, x.constant(FRAC_PI_4), zero);
    let quadrant = T::select(across.above(along), x.constant(FRAC_PI_2) - octant, octant);
    let half = T::select(x.below(zero), x.constant(PI) - quadrant, quadrant);
    T::select(y.below(zero), -half, half)
}

#[cfg(test)]
#[allow(clippy::disallowed_methods)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library_all_round() {
        for angle in (-4000..4000).map(|i| f64::from(i) * 0.00731) {
            let (sin, cos) = sin_cos(angle);
            assert!((sin - angle.sin()).abs() < 4e-16 && (cos - angle.cos()).abs() < 4e-16, "{angle}");
            assert!((atan2(3.0 * sin, 3.0 * cos) - sin.atan2(cos)).abs() < 2e-15, "{angle}");
            assert!((f64::from(atan2(sin as f32, cos as f32)) - sin.atan2(cos)).abs() < 6e-7, "{angle}");
        }
    }
}
