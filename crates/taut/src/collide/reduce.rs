//! Choosing the four points that stand for a larger area of contact.

use super::{Patch, PatchPoint};
use crate::Real;
use crate::math::Num;

/// A later point must beat an earlier one by this factor, so that rounding cannot swap equals from step to step.
const CLEARLY: Real = 1.02;
/// Depths within this part of the patch's width count as equal, for the same reason.
const LEVEL: Real = 1e-4;

/// Keeps the deepest point, the one farthest from it, and those that add most area on either side.
#[inline]
pub(super) fn keep_four(points: &[PatchPoint], patch: &mut Patch) {
    if points.len() <= 4 {
        patch.count = 0;
        points.iter().for_each(|point| patch.push(point.arm, point.separation));
    } else {
        choose(points, patch);
    }
}

pub(super) fn choose(points: &[PatchPoint], patch: &mut Patch) {
    let width = points.iter().fold(0.0, |most, point| (point.arm - points[0].arm).length_squared().at_least(most));
    let level = LEVEL * width.sqrt();
    let first = points.iter().fold(&points[0], |a, b| if b.separation < a.separation - level { b } else { a });
    patch.count = 0;
    patch.push(first.arm, first.separation);
    let Some(second) = best(points, 0.0, |point| (point.arm - first.arm).length_squared()) else { return };
    patch.push(second.arm, second.separation);
    let across = patch.normal.cross(second.arm - first.arm);
    for side in [across, -across] {
        if let Some(point) = best(points, 1e-4 * width, |point| (point.arm - first.arm).dot(side)) {
            patch.push(point.arm, point.separation);
        }
    }
}

#[inline(always)]
fn best(points: &[PatchPoint], mut to_beat: Real, score: impl Fn(&PatchPoint) -> Real) -> Option<&PatchPoint> {
    let mut best = None;
    for point in points {
        let score = score(point);
        if score > to_beat {
            (best, to_beat) = (Some(point), CLEARLY * score);
        }
    }
    best
}
