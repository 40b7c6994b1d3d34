//! A sphere or capsule against a triangle, box or hull: guess the face, find the nearest point of it, and check.

use super::approach::{Approach, facing_origin};
use super::pair::{Nearest, Touch};
use super::round::{self, Line};
use crate::collision::shape::{Convex, Core, Hull, box_face, greatest_axis};
use crate::{Real, Vec3};

/// A capsule over an edge, within this cosine (4 degrees) of lying on the face, gets points along the face too.
pub(super) const LEANING: Real = 0.9975;

/// A sphere or capsule in the flat piece's frame.
pub(super) struct Round {
    pub line: Line,
    pub radius: Real,
    pub margin: Real,
}

impl Round {
    /// The piece, if it is round, for tests against triangles that are given about its centre.
    #[inline(always)]
    pub fn new(piece: &Convex, margin: Real) -> Option<Self> {
        let half = match piece.core {
            Core::Point => 0.0,
            Core::Segment { half } => half,
            _ => return None,
        };
        Some(Self { line: Line { centre: Vec3::ZERO, axis: piece.frame.axes.z, half }, radius: piece.radius, margin })
    }

    /// Returns whether it settled the pair.
    #[inline]
    fn on_triangle(&self, corners: [Vec3; 3], out: &mut Touch) -> bool {
        let (normal, corners) = facing_origin(corners.map(|corner| corner - self.line.centre));
        let round = Self { line: Line { centre: Vec3::ZERO, ..self.line }, ..*self };
        on_face(&Core::Triangle(corners), normal, 3, |k| corners[k], &round, out).is_ok()
    }

    /// The least height of the core along a direction.
    #[inline(always)]
    fn lowest(&self, direction: Vec3) -> Real {
        self.line.centre.dot(direction) - self.line.axis.dot(direction).abs() * self.line.half
    }
}

/// Returns whether it settled the pair. It does not if the cores overlap deeply, or if its guesses were wrong.
pub(super) fn touch(a: &Convex, b: &Convex, half: Real, margin: Real, out: &mut Touch) -> bool {
    // About the round piece's centre, so that a small one keeps its digits on a vast one.
    let centre = a.frame.untransform(b.frame.origin);
    let axis = a.frame.axes.transposed_times(b.frame.axes.z);
    let round = Round { line: Line { centre, axis, half }, radius: b.radius, margin };
    let settled = match a.core {
        Core::Triangle(corners) => round.on_triangle(corners, out).then_some(()).ok_or(Vec3::ZERO),
        Core::Cuboid { half } => on_box(&a.core, half, &round, out),
        Core::Hull(hull) if hull.faces.len() <= super::polytopes::MOST_FACES => on_hull(&a.core, hull, &round, out),
        _ => Err(Vec3::ZERO),
    };
    if settled.is_ok() && out.patch.count > 0 {
        out.patch.normal = a.frame.axes * out.patch.normal;
        out.patch.points_mut().iter_mut().for_each(|point| point.arm = b.frame.origin + a.frame.axes * point.arm);
    }
    settled.is_ok()
}

#[inline(always)]
fn on_box(core: &Core, half: Vec3, round: &Round, out: &mut Touch) -> Result<(), Vec3> {
    let gaps = round.line.centre.abs() - round.line.axis.abs() * round.line.half - half;
    let mut axis = greatest_axis(gaps);
    let mut towards = round.line.centre;
    for _ in 0..2 {
        let mut normal = Vec3::ZERO;
        let corners = box_face(half, axis, towards[axis]);
        normal[axis] = (1.0 as Real).copysign(towards[axis]);
        let Err(better) = on_face(core, normal, 4, |k| corners[k], round, out) else { return Ok(()) };
        axis = greatest_axis(better.abs());
        towards = better;
    }
    Err(towards)
}

#[inline(always)]
fn on_hull(core: &Core, hull: &Hull, round: &Round, out: &mut Touch) -> Result<(), Vec3> {
    let mut face = 0;
    let mut widest = Real::MIN;
    for (index, plane) in hull.faces.iter().enumerate() {
        let gap = round.lowest(plane.normal) - plane.offset;
        if gap > widest {
            face = index;
            widest = gap;
        }
    }
    if widest - round.radius > round.margin {
        out.apart(widest - round.radius);
        return Ok(());
    }
    for _ in 0..2 {
        let ring = hull.rings.of(face);
        let corner = |k: usize| hull.vertices[ring[k] as usize];
        let Err(better) = on_face(core, hull.faces[face].normal, ring.len(), corner, round, out) else { return Ok(()) };
        face = hull.facing(better);
    }
    Err(Vec3::ZERO)
}

/// Contact with one face, about the round piece's centre. If the nearest point is elsewhere, returns a better direction.
#[inline(always)]
fn on_face(
    core: &Core,
    normal: Vec3,
    sides: usize,
    corner: impl Fn(usize) -> Vec3,
    round: &Round,
    out: &mut Touch,
) -> Result<(), Vec3> {
    let Line { centre, axis, half } = round.line;
    let lowest = round.lowest(normal) - corner(0).dot(normal);
    if lowest - round.radius > round.margin {
        out.apart(lowest - round.radius);
        return Ok(());
    }
    let corner = |k: usize| corner(k) - centre;
    let approach = Approach::new(axis, half, normal, sides, corner);
    let side = |k: usize| [corner((k + sides - 1) % sides), corner(k)];
    settle(&approach, side, |direction| core.support(direction) - centre, round, out)
}

/// The same, once the approach is known. `side` gives a side's ends, and `support` the whole core's farthest point.
#[inline(always)]
pub(super) fn settle(
    approach: &Approach<Real>,
    side: impl Fn(usize) -> [Vec3; 2],
    support: impl Fn(Vec3) -> Vec3,
    round: &Round,
    out: &mut Touch,
) -> Result<(), Vec3> {
    let Round { line: Line { axis, half, .. }, radius, margin } = *round;
    let Approach { normal, height, slope, from, to, on_side, .. } = *approach;
    let along_face = |out: &mut Touch| {
        for &along in &[from, to][..1 + usize::from(to - from > 1e-3 * radius)] {
            let height = height + slope * along;
            if height - radius <= margin {
                out.patch.push(axis * along - normal * height, height - radius);
            }
        }
    };
    if approach.is_on_face() {
        out.start(normal, approach.lowest(half) - radius, true);
        along_face(out);
        return if approach.lowest(half) > 0.0 { Ok(()) } else { Err(normal) };
    }
    let distance = approach.square.sqrt();
    if distance < 1e-3 * radius {
        return Err(normal);
    }
    let direction = approach.away * (1.0 / distance);
    let excess = (support(direction) - on_side).dot(direction);
    if distance - excess - radius > margin {
        out.apart(distance - excess - radius);
        return Ok(());
    }
    if excess > 1e-4 * radius {
        return Err(direction);
    }
    let nearest = Nearest { normal: direction, on_a: on_side, gap: distance - radius };
    if half > 0.0 && from <= to && direction.dot(normal) > LEANING {
        out.start(direction, nearest.gap, false);
        along_face(out);
        if out.patch.points().iter().all(|point| point.separation > nearest.gap + 5e-3 * radius) {
            out.patch.push(on_side, nearest.gap);
        }
    } else {
        out.single(nearest, false);
        if half > 0.0 {
            let [start, end] = side(approach.side as usize);
            if (end - start).cross(axis).length_squared() < round::PARALLEL * (end - start).length_squared() {
                round::widen(
                    &Line::between(start, end),
                    &Line { centre: Vec3::ZERO, axis, half },
                    (0.0, radius),
                    margin,
                    out,
                );
            }
        }
    }
    Ok(())
}
