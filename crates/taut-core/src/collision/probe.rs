//! What a shape is like near a point: its nearest piece, and its signed distance, which is how hair sees it.

use std::cell::RefCell;

use super::shape::outline::{Primitive, primitive};
use super::shape::{Convex, Core, Shape, box_about};
use crate::collision::narrow::{Scratch, nearest};
use crate::{Real, Vec3};

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// The piece that is nearest to a point. Of several, it is the first.
pub fn nearest_piece(shape: &Shape, point: Vec3) -> u32 {
    let extent = shape.extent();
    // The search takes its tolerance from the smaller piece, so the point is given a size.
    let ball = Convex::ball(point, 0.01 * extent.thickness.min(1.0));
    let within = point.length() + extent.reach;
    let mut best = (within, 0);
    shape.pieces_near(point.to_f64(), within, &mut |index, within| {
        if let Ok(found) = SCRATCH.with_borrow_mut(|scratch| nearest(&shape.piece(index), &ball, within, scratch))
            && (found.gap, index) < best
        {
            best = (found.gap, index);
        }
        best.0.max(0.0) + ball.radius
    });
    best.1
}

/// The distance to the surface and the outward normal, if the surface is `within` reach. The distance is negative
/// inside a solid, and behind the nearest triangle of a mesh or a height field.
pub fn signed_distance(shape: &Shape, point: Vec3, within: Real) -> Option<(Real, Vec3)> {
    /// Of triangles that share the nearest edge, the one that most faces the point decides the side.
    const FACING_BONUS: Real = 1e-3;
    let ball = Convex::ball(point, 0.0);
    let mut best = None::<(Real, Real, Vec3)>;
    shape.pieces_in(&box_about(point, Vec3::splat(within)), &mut |index| {
        let piece = shape.piece(index);
        let Ok(found) = SCRATCH.with_borrow_mut(|scratch| nearest(&piece, &ball, within, scratch)) else { return };
        let mut rank = found.gap;
        let mut side = 1.0;
        if let (Core::Triangle([a, b, c]), false) = (piece.core, shape.is_convex()) {
            let facing = (piece.frame.axes * (b - a).cross(c - a)).normalized().dot(found.normal);
            rank = found.gap * (1.0 - FACING_BONUS * facing.abs());
            side = facing.signum();
        }
        if best.is_none_or(|best| rank < best.0) {
            best = Some((rank, found.gap * side, found.normal * side));
        }
    });
    best.map(|(_, distance, normal)| (distance, normal))
}

/// The centre and radius of a ball that holds the shape, found in constant time.
pub fn bounding_ball(shape: &Shape) -> (Vec3, Real) {
    if let Some(Primitive::Capsule { radius, half }) = primitive(shape) {
        return (Vec3::ZERO, radius + half);
    }
    let (centre, half) = shape.own_box();
    (centre, half.length())
}
