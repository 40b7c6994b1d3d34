//! How big a shape is.

use super::{Convex, Core, Frame, GREATEST_SIZE, Kind, Shape};
use crate::math::{Mat3, Num};
use crate::{Quat, Real, Vec3};

/// The lengths from which margins and tolerances are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    /// The distance from the origin to the farthest point.
    pub reach: Real,
    /// The same without the rounding radius, which turning does not move.
    pub swing: Real,
    /// Half the least width, or a stand-in for a shape that has none. Never zero.
    pub thickness: Real,
    /// A point deep inside.
    pub centre: Vec3,
}

/// A flat shape's stand-in thickness, as a part of its reach.
pub(super) const SHEET: Real = 0.05;

impl Shape {
    /// The low and high corners of a box about the turned shape.
    #[inline]
    #[doc(hidden)]
    pub fn bounds(&self, rotation: Quat) -> (Vec3, Vec3) {
        if let Kind::Sphere { radius } = self.0 {
            return (Vec3::splat(-radius), Vec3::splat(radius));
        }
        let frame = Frame { axes: Mat3::from_rotation(rotation), origin: Vec3::ZERO };
        if let Some(piece) = self.convex(frame) {
            return piece.bounds();
        }
        self.turned_box(&frame.axes)
    }

    /// The same, but for a hull the box about its own box, which is looser and far cheaper.
    #[inline]
    pub(crate) fn rough_bounds(&self, rotation: Quat) -> (Vec3, Vec3) {
        if let Kind::Hull(_) = self.0 { self.turned_box(&Mat3::from_rotation(rotation)) } else { self.bounds(rotation) }
    }

    fn turned_box(&self, axes: &Mat3) -> (Vec3, Vec3) {
        let (centre, half) = self.own_box();
        let centre = *axes * centre;
        let half = turned_half(axes, half);
        (centre - half, centre + half)
    }

    #[doc(hidden)]
    pub fn extent(&self) -> Extent {
        let piece = match &self.0 {
            Kind::Mesh(mesh) => return mesh.extent,
            Kind::HeightField(field) => return field.extent,
            Kind::Compound(compound) => return compound.extent,
            _ => self.piece(0),
        };
        let swing = piece.core.reach();
        let centre = piece.core.centre();
        let thickness = match piece.core {
            Core::Triangle(corners) => SHEET * Core::Triangle(corners.map(|corner| corner - centre)).reach(),
            _ => piece.thickness(),
        };
        Extent { reach: swing + piece.radius, swing, thickness, centre }
    }
}

impl Convex<'_> {
    /// The low and high corners of a box about the piece.
    #[inline]
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let Frame { axes, origin } = self.frame;
        let roots = |v: Vec3| Vec3::from(v.to_array().map(|part| part.at_least(0.0).sqrt()));
        let square = |v: Vec3| v.scaled(v);
        let disc = |radius| roots(square(axes.x) + square(axes.y)) * radius;
        let even = |half: Vec3| (-half, half);
        let (low, high) = match self.core {
            Core::Point => even(Vec3::splat(self.radius)),
            Core::Segment { half } => even(axes.z.abs() * half + Vec3::splat(self.radius)),
            Core::Cuboid { half } => even(turned_half(&axes, half)),
            Core::Cylinder { radius, half } => even(axes.z.abs() * half + disc(radius) + Vec3::splat(self.radius)),
            Core::Cone { radius, half } => {
                let tip = axes.z * half;
                (tip.min(-tip - disc(radius)), tip.max(disc(radius) - tip))
            }
            Core::Ellipsoid { radii: r } => {
                even(roots(square(axes.x * r.x) + square(axes.y * r.y) + square(axes.z * r.z)))
            }
            Core::Triangle(corners) => span(corners.iter().map(|&corner| axes * corner)),
            Core::Hull(hull) => hull.bounds(&axes),
            Core::Plane => {
                let (mut low, mut high) = even(Vec3::splat(GREATEST_SIZE));
                for k in (0..3).filter(|k| axes.z[(k + 1) % 3] == 0.0 && axes.z[(k + 2) % 3] == 0.0) {
                    *(if axes.z[k] > 0.0 { &mut high[k] } else { &mut low[k] }) = 0.0;
                }
                (low, high)
            }
        };
        (origin + low, origin + high)
    }
}

/// The half extents of a box about a turned box.
#[inline(always)]
pub fn turned_half(axes: &Mat3, half: Vec3) -> Vec3 {
    axes.x.abs() * half.x + axes.y.abs() * half.y + axes.z.abs() * half.z
}

/// The low and high corners of a box about some points.
#[inline(always)]
pub fn span(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    let empty = (Vec3::splat(Real::MAX), Vec3::splat(Real::MIN));
    points.fold(empty, |(low, high), point| (low.min(point), high.max(point)))
}
