//! Where a ray enters each of the simple shapes, in the shape's own frame.
//!
//! A ray is `origin + t × direction`, and its direction need not be a unit vector.

use taut_scene::{Geometry, Vec3};

use crate::look::times;

#[derive(Clone, Copy)]
pub enum Solid {
    /// By its half extents.
    Box(Vec3),
    /// By its radii.
    Ellipsoid(Vec3),
    Capsule {
        radius: f64,
        half_length: f64,
    },
    /// A cylinder or a cone along z, whose radius is `radius + slope × z`.
    Frustum {
        radius: f64,
        slope: f64,
        half_length: f64,
    },
}

/// The t at which a t² + 2 b t + c turns negative.
#[inline]
fn falling_root(a: f64, b: f64, c: f64) -> Option<f64> {
    let discriminant = b * b - a * c;
    if discriminant < 0.0 {
        return None;
    }
    // Of the two forms, this takes the one in which nothing cancels.
    Some(if b < 0.0 { c / (discriminant.sqrt() - b) } else { -(b + discriminant.sqrt()) / a })
}

#[inline]
fn enter_ball(origin: Vec3, direction: Vec3, radius: f64) -> Option<f64> {
    falling_root(direction.dot(direction), origin.dot(direction), origin.dot(origin) - radius * radius)
}

/// For the endless surface x² + y² = (radius + slope z)².
#[inline]
fn enter_side(origin: Vec3, direction: Vec3, radius: f64, slope: f64) -> Option<f64> {
    let across = |a: Vec3, b: Vec3| a.x * b.x + a.y * b.y;
    let start = radius + slope * origin.z;
    let rate = slope * direction.z;
    let a = across(direction, direction) - rate * rate;
    falling_root(a, across(origin, direction) - start * rate, across(origin, origin) - start * start)
}

impl Solid {
    pub fn of(geometry: &Geometry) -> Option<Self> {
        Some(match *geometry {
            Geometry::Box { size } => Self::Box(size / 2.0),
            Geometry::Sphere { radius } => Self::Ellipsoid(Vec3::splat(radius)),
            Geometry::Ellipsoid { radii } => Self::Ellipsoid(radii),
            Geometry::Capsule { radius, length } => Self::Capsule { radius, half_length: length / 2.0 },
            Geometry::Cylinder { radius, length } => Self::Frustum { radius, slope: 0.0, half_length: length / 2.0 },
            Geometry::Cone { radius, length } => {
                Self::Frustum { radius: radius / 2.0, slope: -radius / length, half_length: length / 2.0 }
            }
            Geometry::Plane
            | Geometry::Hull(_)
            | Geometry::Triangle(_)
            | Geometry::Mesh(_)
            | Geometry::HeightField(_)
            | Geometry::Compound(_) => return None,
        })
    }

    /// At least its reach either way along a unit direction.
    pub fn reach(self, along: Vec3) -> f64 {
        match self {
            Self::Box(half) => half.dot(along.zip(along, |part, _| part.abs())),
            Self::Ellipsoid(radii) => times(radii, along).length(),
            Self::Capsule { radius, half_length } => radius + half_length * along.z.abs(),
            Self::Frustum { radius, slope, half_length } => {
                (radius + slope.abs() * half_length) * Vec3 { z: 0.0, ..along }.length() + half_length * along.z.abs()
            }
        }
    }

    /// The t at which the ray's line enters it, which may be negative.
    #[inline]
    pub fn enter(self, origin: Vec3, direction: Vec3) -> Option<f64> {
        let is_between_ends = |t: f64, half_length: f64| (origin.z + t * direction.z).abs() <= half_length;
        match self {
            Self::Box(half) => {
                let rate = Vec3::splat(1.0).zip(direction, |one, part| one / part);
                let middle = times(-origin, rate);
                let margin = half.zip(rate, |half, rate| half * rate.abs());
                let [first, last] = [middle - margin, middle + margin];
                let is_beside = |offset: f64, part: f64, half: f64| part == 0.0 && offset.abs() > half;
                let misses = is_beside(origin.x, direction.x, half.x)
                    || is_beside(origin.y, direction.y, half.y)
                    || is_beside(origin.z, direction.z, half.z);
                // An axis that the ray is square to gives NaN or an infinity, which these pass over.
                Some(first.x.max(first.y).max(first.z)).filter(|&t| t <= last.x.min(last.y).min(last.z) && !misses)
            }
            Self::Ellipsoid(radii) => {
                let scale = Vec3::splat(1.0).zip(radii, |one, radius| one / radius);
                enter_ball(times(origin, scale), times(direction, scale), 1.0)
            }
            Self::Capsule { radius, half_length } => {
                let side = enter_side(origin, direction, radius, 0.0)?;
                if is_between_ends(side, half_length) {
                    return Some(side);
                }
                let height = if side.is_finite() { origin.z + side * direction.z } else { -direction.z };
                enter_ball(origin - Vec3::Z * half_length.copysign(height), direction, radius)
            }
            Self::Frustum { radius, slope, half_length } => {
                let end = half_length.copysign(-direction.z);
                let t = (end - origin.z) / direction.z;
                let [x, y, _] = (origin + direction * t).to_array();
                let rim = radius + slope * end;
                if x * x + y * y < rim * rim {
                    return Some(t);
                }
                enter_side(origin, direction, radius, slope).filter(|&t| is_between_ends(t, half_length))
            }
        }
    }

    /// The outward unit normal at a point of its surface.
    #[inline]
    pub fn normal(self, point: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = point;
        let outward = match self {
            Self::Box(half) => {
                let outside = point.zip(half, |along, half| along.abs() - half);
                let most = outside.x.max(outside.y).max(outside.z);
                point.zip(outside, |along, outside| if outside == most { along } else { 0.0 })
            }
            Self::Ellipsoid(radii) => point.zip(radii, |along, radius| along / (radius * radius)),
            Self::Capsule { half_length, .. } => Vec3::new(x, y, z - z.clamp(-half_length, half_length)),
            Self::Frustum { radius, slope, half_length } => {
                let across = (x * x + y * y).sqrt();
                let is_on_end = z.abs() - half_length > across - (radius + slope * z);
                if is_on_end { Vec3::Z * z } else { Vec3::new(x, y, -slope * across) }
            }
        };
        outward.normalized().unwrap_or(Vec3::Z)
    }
}
