//! From a pair's nearest points to its whole area of contact, by clipping one piece's face to the other's.

use super::pair::{Nearest, Touch};
use super::round::{self, Line};
use super::{Patch, PatchPoint, reduce};
use crate::collision::shape::{Convex, Core, Facing, GREATEST_SIZE};
use crate::math::Num;
use crate::{Real, Vec3};

/// A normal within this cosine (0.8 degrees) of a face's is taken as the face's, which is free of a search's noise.
const SNAP: Real = 0.9999;
/// Faces within this cosine (2.5 degrees) of each other lie together.
pub(super) const TOGETHER: Real = 0.999;
/// A face within this cosine (18 degrees) of the normal may soon lie flat, so its other corners join the patch.
const LEANING: Real = 0.95;

/// Lengths under this part of the thinner piece are rounding.
const SLACK: Real = 2e-4;
/// In overlap under this part of the thinner piece, a feature that holds the deepest point needs no rival tested.
pub(super) const SHALLOW: Real = 0.04;

#[derive(Clone, Debug, Default)]
pub(super) struct Outlines {
    reference: Vec<Vec3>,
    incident: Vec<Vec3>,
    spare: Vec<Vec3>,
    points: Vec<PatchPoint>,
}

/// Passes on the part of a polygon, segment or point where `beyond` is not positive (Sutherland and Hodgman, 1974).
/// Corners within `slack` of the boundary are kept whole, so that flush sides add no corners.
#[inline(always)]
pub(super) fn cut(corners: &[Vec3], beyond: impl Fn(Vec3) -> Real, slack: Real, mut keep: impl FnMut(Vec3)) {
    let Some(&(mut from)) = corners.last() else { return };
    // A segment has one side, not two.
    let mut before = if corners.len() > 2 { beyond(from) } else { 0.0 };
    for &to in corners {
        let after = beyond(to);
        if before.at_most(after) < -slack && before.at_least(after) > slack {
            keep(from + (to - from) * (before / (before - after)));
        }
        if after <= slack {
            keep(to);
        }
        from = to;
        before = after;
    }
}

/// Fills the patch about the pieces' nearest points.
pub(super) fn spread(a: &Convex, b: &Convex, nearest: Nearest, margin: Real, outlines: &mut Outlines, out: &mut Touch) {
    if matches!(a.core, Core::Point) || matches!(b.core, Core::Point) {
        return out.single(nearest, false);
    }
    let face_a = a.facing(nearest.normal);
    let face_b = b.facing(-nearest.normal);
    let mut nearest = nearest;
    nearest.on_a += true_to_curve(a, face_a, nearest.on_a, nearest.normal);
    nearest.on_a += true_to_curve(b, face_b, nearest.on_a + nearest.normal * nearest.gap, -nearest.normal);
    let cosine_a = face_a.map_or(0.0, |face| face.normal.dot(nearest.normal));
    let cosine_b = face_b.map_or(0.0, |face| -face.normal.dot(nearest.normal));
    if cosine_b > cosine_a + 1e-6 {
        spread_on(b, face_b, a, face_a, nearest.flipped(), margin, outlines, out);
        out.patch.flip();
    } else {
        spread_on(a, face_a, b, face_b, nearest, margin, outlines, out);
    }
}

/// The way from a point of a piece to where its curved surface has this normal.
///
/// A search finds the normal far better than the point, and at any other point spin passes for a closing speed.
#[inline(always)]
fn true_to_curve(piece: &Convex, face: Option<Facing>, point: Vec3, normal: Vec3) -> Vec3 {
    match (piece.core, face) {
        (Core::Ellipsoid { .. }, _) => piece.support(normal) - point,
        (Core::Cylinder { .. } | Core::Cone { .. }, None) => piece.towards_meridian(point, normal),
        _ => Vec3::ZERO,
    }
}

#[inline(always)]
fn is_disc(piece: &Convex, face: Option<Facing>) -> bool {
    face.is_some() && matches!(piece.core, Core::Cylinder { .. } | Core::Cone { .. })
}

/// The same, where A's face is the one that better looks along the normal.
#[allow(clippy::too_many_arguments)]
fn spread_on(
    a: &Convex,
    face_a: Option<Facing>,
    b: &Convex,
    face_b: Option<Facing>,
    nearest: Nearest,
    margin: Real,
    outlines: &mut Outlines,
    out: &mut Touch,
) {
    let cosine = face_a.map_or(0.0, |face| face.normal.dot(nearest.normal));
    let normal = face_a.filter(|_| cosine > SNAP).map_or(nearest.normal, |face| face.normal);
    outlines.reference.clear();
    outlines.incident.clear();
    a.outline(normal, face_a, true, &mut outlines.reference);
    b.outline(-normal, face_b, false, &mut outlines.incident);
    let ridges = ridge(&outlines.reference, normal).zip(ridge(&outlines.incident, -normal));
    // The sides of the polygon that stands in for a disc are not edges.
    let ridges = ridges.filter(|_| !(is_disc(a, face_a) || is_disc(b, face_b)));
    if let Some(face) = face_a.filter(|_| cosine > if b.radius > 0.0 { super::faces::LEANING } else { LEANING }) {
        let thickness = a.thickness().at_most(b.thickness());
        let slack = SLACK * if thickness < GREATEST_SIZE { thickness } else { 0.0 };
        outlines.clip(normal, slack);
        outlines.measure(outlines.reference[0], face.normal, normal, b.radius, margin);
        if outlines.points.len() > 1 || (cosine > SNAP && !outlines.points.is_empty()) {
            if outlines.points.iter().all(|point| point.separation > nearest.gap + 10.0 * slack) {
                outlines.points.push(PatchPoint { arm: nearest.on_a, separation: nearest.gap });
            }
            out.start(normal, nearest.gap, cosine > SNAP);
            return reduce::keep_four(&outlines.points, &mut out.patch);
        }
    }
    out.single(nearest, false);
    let Some((first, second)) = ridges else { return };
    let first = Line::between(first.0, first.1);
    let second = Line::between(second.0, second.1);
    // When the normal is a face's, any side of that face may have been picked.
    let holds = |line: &Line, point: Vec3| (line.nearest_to(point) - point).length() < 0.05 * line.half;
    let on_b = nearest.on_a + nearest.normal * (nearest.gap + b.radius);
    if holds(&first, nearest.on_a - nearest.normal * a.radius) && holds(&second, on_b) {
        round::widen(&first, &second, (a.radius, b.radius), margin, out);
    }
}

/// The side of an outline that lies farthest along `direction`.
#[inline]
fn ridge(corners: &[Vec3], direction: Vec3) -> Option<(Vec3, Vec3)> {
    let mut best = None;
    let mut highest = Real::MIN;
    let mut from = *corners.last().filter(|_| corners.len() > 1)?;
    for &to in corners {
        let height = (from + to).dot(direction);
        if height > highest {
            best = Some((from, to));
            highest = height;
        }
        from = to;
    }
    best
}

impl Outlines {
    /// Fills the patch with the part of B's face, or line, that is over a face of A.
    #[allow(clippy::too_many_arguments)]
    fn overlay(
        &mut self,
        a: &Convex,
        face: Facing,
        b: &Convex,
        facing: Option<Facing>,
        thickness: Real,
        margin: Real,
        out: &mut Touch,
    ) {
        self.reference.clear();
        self.incident.clear();
        a.outline(face.normal, Some(face), true, &mut self.reference);
        b.outline(-face.normal, facing, false, &mut self.incident);
        self.clip(face.normal, if b.is_flat() && a.is_flat() { 0.0 } else { SLACK * thickness });
        self.measure(self.reference[0], face.normal, face.normal, b.radius, margin);
        out.start(face.normal, 0.0, true);
        reduce::keep_four(&self.points, &mut out.patch);
    }

    /// Cuts the incident outline to the reference polygon, as seen along `normal`.
    fn clip(&mut self, normal: Vec3, slack: Real) {
        let Some(&(mut from)) = self.reference.last() else { return };
        for &to in &self.reference {
            let outward = (to - from).cross(normal);
            let beyond = |corner: Vec3| (corner - from).dot(outward);
            if self.incident.iter().any(|&corner| beyond(corner) > 0.0) {
                self.spare.clear();
                cut(&self.incident, beyond, slack * outward.length(), |corner| self.spare.push(corner));
                std::mem::swap(&mut self.incident, &mut self.spare);
            }
            from = to;
        }
    }

    /// Keeps the part of the incident outline where `beyond` is not positive.
    fn cut(&mut self, beyond: impl Fn(Vec3) -> Real) {
        self.spare.clear();
        cut(&self.incident, beyond, 0.0, |corner| self.spare.push(corner));
        std::mem::swap(&mut self.incident, &mut self.spare);
    }

    /// Lists the incident corners that, along `normal`, are near the plane through `base` that looks along `up`.
    #[inline(always)]
    fn measure(&mut self, base: Vec3, up: Vec3, normal: Vec3, radius: Real, margin: Real) {
        let slant = if up == normal { 1.0 } else { 1.0 / up.dot(normal) };
        self.points.clear();
        for &corner in &self.incident {
            let height = (corner - base).dot(up) * slant;
            if height - radius <= margin {
                self.points.push(PatchPoint { arm: corner - normal * height, separation: height - radius });
            }
        }
    }
}

/// Any piece against the solid behind the plane through `base`.
pub(super) fn on_half_space(
    base: Vec3,
    normal: Vec3,
    b: &Convex,
    margin: Real,
    outlines: &mut Outlines,
    out: &mut Touch,
) {
    let gap = (b.support(-normal) - base).dot(normal) - b.radius;
    if b.is_plane() || gap > margin {
        return out.apart(if b.is_plane() { GREATEST_SIZE } else { gap });
    }
    outlines.incident.clear();
    b.outline(-normal, b.facing(-normal), false, &mut outlines.incident);
    outlines.measure(base, normal, normal, b.radius, margin);
    out.start(normal, gap, true);
    reduce::keep_four(&outlines.points, &mut out.patch);
}

/// Keeps to a box the patch that [`on_half_space`] has just made, unless none of it is there.
///
/// Every point stays on B's outline. One that was moved along the plane would take B's spin for a closing speed.
pub(super) fn confine(
    base: Vec3,
    b: &Convex,
    [low, high]: [Vec3; 2],
    margin: Real,
    outlines: &mut Outlines,
    patch: &mut Patch,
) {
    let normal = patch.normal;
    let foot = |corner: Vec3| corner - normal * (corner - base).dot(normal);
    for axis in 0..3 {
        outlines.cut(|corner| low[axis] - foot(corner)[axis]);
        outlines.cut(|corner| foot(corner)[axis] - high[axis]);
    }
    outlines.measure(base, normal, normal, b.radius, margin);
    if !outlines.points.is_empty() {
        reduce::keep_four(&outlines.points, patch);
    }
}

/// Clips B to a face of A, along which the gap is `gap`. Returns false if the nearest points are elsewhere.
/// `proven` says that no other axis has a wider gap.
#[allow(clippy::too_many_arguments)]
pub(super) fn on_face(
    a: &Convex,
    face: Facing,
    b: &Convex,
    gap: Real,
    proven: bool,
    margin: Real,
    outlines: &mut Outlines,
    out: &mut Touch,
) -> bool {
    if gap > margin {
        out.apart(gap);
        return true;
    }
    let normal = face.normal;
    let thickness = a.thickness().at_most(b.thickness());
    if !proven && gap < -SHALLOW * thickness {
        return false;
    }
    let facing = b.facing(-normal);
    outlines.overlay(a, face, b, facing, thickness, margin, out);
    // Of two faces that lie together, the larger piece's is the steadier, unless its corner is what touches.
    if let Some(other) = facing.filter(|other| other.normal.dot(normal) < -TOGETHER && !a.is_flat())
        && out.patch.least() > gap + 0.1 * SLACK * thickness
        && b.core.reach() > a.core.reach()
    {
        outlines.overlay(b, other, a, Some(face), thickness, margin, out);
        out.patch.flip();
    }
    out.gap = gap;
    out.patch.least() <= gap + 10.0 * SLACK * thickness + if proven { 0.3 * gap.abs() } else { 0.0 }
}

/// A solid against the face of a triangle or box that looks at it, which is how most rest. Returns whether that is all.
pub(super) fn on_likely_face(a: &Convex, b: &Convex, margin: Real, outlines: &mut Outlines, out: &mut Touch) -> bool {
    let towards = if a.is_flat() { b.centre() - a.centre() } else { a.face_towards(b.centre()) };
    let Some(face) = a.facing(towards) else { return false };
    let gap = (b.support(-face.normal) - a.support(face.normal)).dot(face.normal);
    on_face(a, face, b, gap, false, margin, outlines, out)
}

/// Contact between an edge of each piece. Returns false if they do not cross. `cosine` is between the normal and that of
/// the nearest face.
#[allow(clippy::too_many_arguments)]
pub(super) fn on_edges(
    [a, b]: [&Convex; 2],
    edges: &[Line; 2],
    normal: Vec3,
    gap: Real,
    cosine: Real,
    margin: Real,
    outlines: &mut Outlines,
    out: &mut Touch,
) -> bool {
    let (on_a, on_b) = edges[0].nearest_pair(&edges[1]);
    let slack = 10.0 * SLACK * a.thickness().at_most(b.thickness());
    let length = edges[0].half.at_most(edges[1].half);
    if (on_b - on_a).cross(normal).length_squared() > slack * slack {
        return false;
    }
    // Other corners of the face matter only if its tilt leaves them within the margin.
    if cosine > LEANING && (1.0 - cosine * cosine) * length * length < (margin - gap) * (margin - gap) {
        spread(a, b, Nearest { normal, on_a, gap }, margin, outlines, out);
    } else {
        out.single(Nearest { normal, on_a, gap }, true);
        round::widen(&edges[0], &edges[1], (0.0, 0.0), margin, out);
    }
    out.flat = true;
    true
}
