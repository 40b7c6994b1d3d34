//! Closed forms for spheres and capsules. Each test returns whether it settled the pair.

use super::pair::{Nearest, Touch};
use crate::collision::shape::{Convex, greatest_axis};
use crate::math::Num;
use crate::{Real, Vec3};

/// Lines within this squared sine (six degrees) of parallel touch along a length, not at a point.
pub(super) const PARALLEL: Real = 0.01;

/// A segment, by its middle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub centre: Vec3,
    /// Of unit length.
    pub axis: Vec3,
    pub half: Real,
}

impl Line {
    #[inline(always)]
    pub fn of(capsule: &Convex, half: Real) -> Self {
        Self { centre: capsule.frame.origin, axis: capsule.frame.axes.z, half }
    }

    #[inline(always)]
    pub fn between(from: Vec3, to: Vec3) -> Self {
        let length = (to - from).length();
        Self { centre: (from + to) * 0.5, axis: (to - from) * length.reciprocal_or_zero(), half: 0.5 * length }
    }

    #[inline(always)]
    pub fn at(&self, along: Real) -> Vec3 {
        self.centre + self.axis * along
    }

    #[inline(always)]
    pub fn nearest_to(&self, point: Vec3) -> Vec3 {
        self.at((point - self.centre).dot(self.axis).within(self.half))
    }

    /// The nearest points of this line and another.
    #[inline(always)]
    pub fn nearest_pair(&self, other: &Self) -> (Vec3, Vec3) {
        let across = self.axis.cross(other.axis);
        let along = (other.centre - self.centre).cross(other.axis).dot(across) / (across.length_squared() + 1e-30);
        let on_other = other.nearest_to(self.at(along.within(self.half)));
        (self.nearest_to(on_other), on_other)
    }

    /// The ends of the stretch of this line that runs beside another, if they are nearly parallel.
    #[inline(always)]
    pub fn beside(&self, other: &Self) -> Option<[Vec3; 2]> {
        let cosine = self.axis.dot(other.axis);
        if 1.0 - cosine * cosine > PARALLEL {
            return None;
        }
        let middle = (other.centre - self.centre).dot(self.axis);
        let half = other.half * cosine.abs();
        let low = (middle - half).at_least(-self.half);
        let high = (middle + half).at_most(self.half);
        (high - low > 0.01 * self.half.at_most(half)).then(|| [self.at(low), self.at(high)])
    }
}

/// Contact between balls about two points. `any` gives the normal if the points coincide.
#[inline(always)]
fn about(points: (Vec3, Vec3), radii: (Real, Real), margin: Real, any: impl Fn() -> Vec3, out: &mut Touch) -> bool {
    let between = points.1 - points.0;
    let distance = between.length();
    if distance - (radii.0 + radii.1) > margin {
        out.apart(distance - (radii.0 + radii.1));
    } else {
        let normal = if distance > 1e-4 * (radii.0 + radii.1) { between * (1.0 / distance) } else { any() };
        out.single(Nearest { normal, on_a: points.0, gap: distance }.rounded(radii.0, radii.1), false);
    }
    true
}

#[inline(always)]
pub(super) fn balls(a: &Convex, b: &Convex, margin: Real, out: &mut Touch) -> bool {
    about((a.frame.origin, b.frame.origin), (a.radius, b.radius), margin, || Vec3::Z, out)
}

#[inline(always)]
pub(super) fn capsule_ball(a: &Convex, half: Real, b: &Convex, margin: Real, out: &mut Touch) -> bool {
    let points = (Line::of(a, half).nearest_to(b.frame.origin), b.frame.origin);
    about(points, (a.radius, b.radius), margin, || a.frame.axes.x, out)
}

pub(super) fn capsules(a: &Convex, half_a: Real, b: &Convex, half_b: Real, margin: Real, out: &mut Touch) -> bool {
    let first = Line::of(a, half_a);
    let second = Line::of(b, half_b);
    let across = || {
        let across = first.axis.cross(second.axis);
        if across.length_squared() > 1e-8 { across.normalized() } else { a.frame.axes.x }
    };
    about(first.nearest_pair(&second), (a.radius, b.radius), margin, across, out);
    if out.patch.count > 0 {
        widen(&first, &second, (a.radius, b.radius), margin, out);
    }
    true
}

/// Turns the one point between two nearly parallel lines into the ends of the stretch that they share.
#[inline(always)]
pub(super) fn widen(a: &Line, b: &Line, radii: (Real, Real), margin: Real, out: &mut Touch) {
    let Some(ends) = a.beside(b) else { return };
    let nearest = out.patch.points[0];
    let normal = out.patch.normal;
    let tolerance = 1e-4 * (ends[1] - ends[0]).length();
    out.patch.count = 0;
    for end in ends {
        let between = b.nearest_to(end) - end;
        let along = between.dot(normal);
        let radius = radii.0 + radii.1;
        let distance = if along > 0.0 && radius > 0.0 { between.length() } else { along };
        if distance - radius <= margin {
            out.patch.push(end + normal * radii.0, (distance - radius).at_least(nearest.separation - tolerance));
        }
    }
    if out.patch.points().iter().all(|point| point.separation > nearest.separation + tolerance) {
        out.patch.push(nearest.arm, nearest.separation);
    }
}

#[inline(always)]
pub(super) fn clamped(point: Vec3, half: Vec3) -> Vec3 {
    point.max(-half).min(half)
}

pub(super) fn box_ball(a: &Convex, half: Vec3, b: &Convex, margin: Real, out: &mut Touch) -> bool {
    match nearest_box_ball(a, half, b, margin) {
        Ok((nearest, flat)) => out.single(nearest, flat),
        Err(gap) => out.apart(gap),
    }
    true
}

/// The nearest points and whether they are on a face, or the gap if that is over `margin`.
#[inline(always)]
pub(super) fn nearest_box_ball(a: &Convex, half: Vec3, b: &Convex, margin: Real) -> Result<(Nearest, bool), Real> {
    let centre = a.frame.untransform(b.frame.origin);
    let outside = centre - clamped(centre, half);
    let mut distance = outside.length();
    if distance - b.radius > margin {
        return Err(distance - b.radius);
    }
    let mut normal = outside / distance;
    if distance < 1e-15 {
        let axis = greatest_axis(centre.abs() - half);
        normal = Vec3::ZERO;
        distance = centre[axis].abs() - half[axis];
        normal[axis] = (1.0 as Real).copysign(centre[axis]);
    }
    let flat = normal.abs().max_part() == 1.0;
    let normal = a.frame.axes * normal;
    Ok((Nearest { normal, on_a: b.frame.origin - normal * distance, gap: distance - b.radius }, flat))
}
