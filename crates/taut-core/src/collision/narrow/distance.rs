//! Distances and straight sweeps, for queries.

use super::pair::Nearest;
use super::{Scratch, gjk, round};
use crate::collision::shape::{Convex, Core, Shape};
use crate::{Real, Vec3};

/// A sweep ends within this part of the thinner piece of touching.
const ARRIVED: Real = 1e-4;
/// A sweep that only grazes a curve slows down; after this many steps it is as good as touching.
const MOST_STEPS: usize = 48;

/// The nearest or deepest points of two pieces, or a lower bound on their gap if it is over `margin`.
pub fn nearest(a: &Convex, b: &Convex, margin: Real, scratch: &mut Scratch) -> Result<Nearest, Real> {
    let above = |plane: &Convex, piece: &Convex| {
        let normal = plane.frame.axes.z;
        let lowest = piece.support(-plane.frame.axes.z);
        let gap = (lowest - plane.frame.origin).dot(normal);
        Nearest { normal, on_a: lowest - normal * gap, gap }.rounded(0.0, piece.radius)
    };
    let found = match (a.core, b.core) {
        (Core::Plane, Core::Plane) => return Err(Real::MAX),
        (Core::Plane, _) => above(a, b),
        (_, Core::Plane) => above(b, a).flipped(),
        (Core::Cuboid { half }, Core::Point) => round::nearest_box_ball(a, half, b, margin)?.0,
        _ => return gjk::nearest(a, b, margin, &mut scratch.polytope),
    };
    if found.gap > margin { Err(found.gap) } else { Ok(found) }
}

/// The first time in `0..=limit` at which `b`, moving along `path`, touches `a`, and how. It is 0 if they start in touch.
pub fn cast(a: &Convex, b: &Convex, path: Vec3, limit: Real, scratch: &mut Scratch) -> Option<(Real, Nearest)> {
    let size = |piece: &Convex| piece.thickness().min(piece.core.reach() + piece.radius);
    let rounding = 4.0 * Real::EPSILON * (b.frame.origin - a.frame.origin).abs().max_part();
    let tolerance = ARRIVED * size(a).min(size(b)) + rounding;
    let length = path.length();
    let mut time = 0.0;
    let mut moved = *b;
    let mut steps = 0;
    loop {
        let found = nearest(a, &moved, length * (limit - time) + tolerance, scratch).ok()?;
        if found.gap <= tolerance || steps == MOST_STEPS {
            return Some((time, found));
        }
        let closing = -path.dot(found.normal);
        if closing * (limit - time) < found.gap {
            return None;
        }
        time += (found.gap - 0.1 * tolerance) / closing;
        moved.frame.origin = b.frame.origin + path * time;
        steps += 1;
    }
}

/// The first time in `0..=1` at which a ball that moves along `path` touches the shape, in the shape's frame.
/// A piece that it touches from the start counts only if the ball is heading well into it. Nothing stops it on its way
/// out of a solid mesh.
pub fn sweep_ball(shape: &Shape, start: Vec3, path: Vec3, radius: Real, scratch: &mut Scratch) -> Option<Real> {
    let ball = Convex::ball(start, radius);
    let mut first = None;
    shape.pieces_along(start.to_f64(), path, Vec3::splat(radius), &mut |piece, best| {
        if let Some((time, _)) = cast(&shape.piece(piece), &ball, path, best, scratch)
            .filter(|(_, hit)| !shape.is_behind(piece, hit.normal))
            .filter(|(time, hit)| *time > 0.0 || -path.dot(hit.normal) > 0.5 * (hit.gap + radius).abs())
        {
            first = Some(time);
        }
        first.unwrap_or(best)
    });
    first
}
