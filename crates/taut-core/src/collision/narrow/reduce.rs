//! Choosing the four points that stand for a larger area of contact.

use super::{Patch, PatchPoint};
use crate::math::Num;
use crate::{Real, Vec3};

/// A later point must beat an earlier one by this factor, so that rounding cannot swap equals from step to step.
const CLEARLY: Real = 1.02;
/// Depths within this part of the patch's width count as equal, for the same reason.
const LEVEL: Real = 1e-4;
/// A point that is this part of the patch's width clear of the deepest is worth half as much.
const CLEAR: Real = 0.01;

/// Keeps the outermost of the deepest points, the one farthest from it, and those that add most area on either side.
#[inline]
pub(super) fn keep_four(points: &[PatchPoint], patch: &mut Patch) {
    if points.len() <= 4 {
        patch.count = 0;
        points.iter().for_each(|point| patch.push(point.arm, point.separation));
    } else {
        choose(points, 0.0, patch);
    }
}

/// The same for any number of points, of which those within `apart` of each other count as one.
pub(super) fn choose(points: &[PatchPoint], apart: Real, patch: &mut Patch) {
    let (sum, least) =
        points.iter().fold((Vec3::ZERO, Real::MAX), |(sum, least), p| (sum + p.arm, least.at_most(p.separation)));
    let centre = sum / points.len() as Real;
    let outward = |point: &PatchPoint| (point.arm - centre).length_squared();
    let width = 2.0 * points.iter().fold(0.0, |most, point| outward(point).at_least(most)).sqrt();
    let deepest =
        |point: &PatchPoint| if point.separation <= least + LEVEL * width { outward(point) + 1e-30 } else { 0.0 };
    let first = best(points, deepest).unwrap_or(&points[0]);
    // Points that bear the load come before wider ones that hang clear.
    let worth = |point: &PatchPoint| width / (width + (point.separation - first.separation).at_least(0.0) / CLEAR);
    patch.count = 0;
    patch.push(first.arm, first.separation);
    let distance = |point: &PatchPoint| (point.arm - first.arm).cross(patch.normal).length() - apart;
    let Some(second) = best(points, |point| distance(point) * worth(point)) else { return };
    patch.push(second.arm, second.separation);
    let across = patch.normal.cross(second.arm - first.arm).normalized();
    for side in [across, -across] {
        let distance = |point: &PatchPoint| (point.arm - first.arm).dot(side) - (apart + LEVEL * width);
        if let Some(point) = best(points, |point| distance(point) * worth(point)) {
            patch.push(point.arm, point.separation);
        }
    }
}

#[inline(always)]
fn best(points: &[PatchPoint], score: impl Fn(&PatchPoint) -> Real) -> Option<&PatchPoint> {
    let mut best = None;
    let mut to_beat = 0.0;
    for point in points {
        let score = score(point);
        if score > to_beat {
            best = Some(point);
            to_beat = CLEARLY * score;
        }
    }
    best
}
