//! A sphere or capsule against a cylinder.
//!
//! Half the squared distance from a point of the capsule's axis to the cylinder is convex and smooth along that axis, so Newton's
//! method finds its least in a few steps, where GJK takes a dozen on a curve.

use super::pair::Nearest;
use crate::collision::shape::Convex;
use crate::math::Num;
use crate::{Real, Vec3};

const MOST_STEPS: usize = 16;
/// The search ends when the normal is this near to square with the capsule's axis, as a sine.
const SQUARE: Real = 16.0 * Real::EPSILON;
/// Cores that are nearer than this share of the round piece's radius give no sure normal.
const APART: Real = 0.05;

/// `length` is half that of the round piece's axis. Gives `None` if that axis is in the cylinder or nearly so.
pub(super) fn nearest_to_round(a: &Convex, [radius, half]: [Real; 2], b: &Convex, length: Real) -> Option<Nearest> {
    let centre = a.frame.untransform(b.frame.origin);
    let axis = a.frame.axes.transposed_times(b.frame.axes.z);
    // From the cylinder to the point so far along, and the second derivative there.
    let measure = |along: Real| {
        let point = centre + axis * along;
        let square = point.x * point.x + point.y * point.y;
        let mut outside = Vec3::new(0.0, 0.0, point.z - point.z.within(half));
        let mut curvature = if outside.z == 0.0 { 0.0 } else { axis.z * axis.z };
        if square > radius * radius {
            let inside = radius / square.sqrt();
            let round = point.x * axis.y - point.y * axis.x;
            outside.x = point.x * (1.0 - inside);
            outside.y = point.y * (1.0 - inside);
            curvature += axis.x * axis.x + axis.y * axis.y - inside * round * round / square;
        }
        (outside, curvature)
    };
    let mut bracket = [-length, length];
    let mut is_tried = [false; 2];
    let mut along = (-centre.dot(axis)).within(length);
    for _ in 0..MOST_STEPS {
        let (outside, curvature) = measure(along);
        let distance = outside.length();
        (distance > APART * b.radius).then_some(())?;
        let slope = outside.dot(axis);
        let end = usize::from(slope > 0.0);
        bracket[end] = along;
        is_tried[end] = true;
        if slope.abs() <= SQUARE * (distance + radius) || bracket[0] == bracket[1] {
            let normal = a.frame.axes * (outside / distance);
            let on_a = b.frame.origin + b.frame.axes.z * along - normal * distance;
            return Some(Nearest { normal, on_a, gap: distance }.rounded(0.0, b.radius));
        }
        along -= slope / curvature.at_least(Real::EPSILON);
        if !(bracket[0] < along && along < bracket[1]) {
            along = if is_tried[1 - end] { 0.5 * (bracket[0] + bracket[1]) } else { bracket[1 - end] };
        }
    }
    None
}
