//! Where a line enters each kind of solid, in closed form.
//!
//! All of it is `f64`, which costs a scalar no more time, so that a long ray finds a small shape exactly.

use crate::Vec3;

type Vector = Vec3<f64>;

/// A half line in a shape's frame. Its direction is of unit length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub origin: Vector,
    pub direction: Vector,
}

/// Where a line enters a solid. The distance is zero or less if it starts inside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub distance: f64,
    /// Outwards, and of any length.
    pub normal: Vector,
}

const UP: Vector = Vec3::new(0.0, 0.0, 1.0);

impl Line {
    #[inline(always)]
    pub fn at(&self, distance: f64) -> Vector {
        self.origin + self.direction * distance
    }

    #[inline]
    pub fn sphere(&self, centre: Vector, radius: f64) -> Option<Entry> {
        let offset = self.origin - centre;
        let (enter, leave) = within_radius(offset, self.direction, radius)?;
        (leave >= 0.0).then(|| Entry { distance: enter, normal: offset + self.direction * enter })
    }

    pub fn ellipsoid(&self, radii: Vector) -> Option<Entry> {
        let shrink = Vec3::new(1.0 / radii.x, 1.0 / radii.y, 1.0 / radii.z);
        let (enter, leave) = within_radius(self.origin.scaled(shrink), self.direction.scaled(shrink), 1.0)?;
        (leave >= 0.0).then(|| Entry { distance: enter, normal: self.at(enter).scaled(shrink).scaled(shrink) })
    }

    /// A line that enters the endless cylinder beyond the straight part can only meet the cap at that end.
    #[inline]
    pub fn capsule(&self, radius: f64, half_length: f64) -> Option<Entry> {
        let (enter, leave) = within_radius(flat(self.origin), flat(self.direction), radius)?;
        let point = self.at(enter.max(0.0));
        if leave < 0.0 {
            None
        } else if point.z.abs() <= half_length {
            Some(Entry { distance: enter, normal: flat(point) })
        } else {
            self.sphere(UP * half_length.copysign(point.z), radius)
        }
    }

    pub fn cylinder(&self, radius: f64, half_length: f64) -> Option<Entry> {
        let side = within_radius(flat(self.origin), flat(self.direction), radius)?;
        self.between_caps(side, half_length, flat)
    }

    /// The tip is at `half_length` on z. The side is x² + y² = k² (half_length − z)².
    pub fn cone(&self, radius: f64, half_length: f64) -> Option<Entry> {
        let slope = 0.5 * radius / half_length;
        let metric = Vec3::new(1.0, 1.0, -slope * slope);
        // Measuring from the line's nearest point to the tip keeps the quadratic's terms small.
        let from_tip = self.origin - UP * half_length;
        let skipped = -from_tip.dot(self.direction);
        let near = from_tip + self.direction * skipped;
        let direction = self.direction;
        let weighed = direction.scaled(metric);
        let a = weighed.dot(direction);
        let b = weighed.dot(near);
        let c = near.scaled(metric).dot(near);
        let steep = a <= 0.0;
        let discriminant = b * b - a * c;
        if discriminant < 0.0 && !steep {
            return None;
        }
        let q = -(b + discriminant.max(0.0).sqrt().copysign(b));
        let roots = if q == 0.0 { [0.0; 2] } else { [q / if steep { -a.abs() } else { a }, c / q] };
        let first = roots[0].min(roots[1]) + skipped;
        let second = roots[0].max(roots[1]) + skipped;
        // A steep line is inside the double cone before its first root and after its second.
        let side = match (steep, direction.z < 0.0) {
            (false, _) => (first, second),
            (true, true) => (second, f64::INFINITY),
            (true, false) => (f64::NEG_INFINITY, first),
        };
        self.between_caps(side, half_length, |point| flat(point).normalized() + UP * slope)
    }

    fn between_caps(&self, side: (f64, f64), half_length: f64, normal: impl Fn(Vector) -> Vector) -> Option<Entry> {
        let caps = within_slab(self.origin.z, self.direction.z, half_length);
        let enter = side.0.max(caps.0);
        (enter.max(0.0) <= side.1.min(caps.1)).then(|| Entry {
            distance: enter,
            normal: if side.0 > caps.0 { normal(self.at(enter)) } else { UP * -self.direction.z },
        })
    }

    #[inline]
    pub fn cuboid(&self, half: Vector) -> Option<Entry> {
        let [x, y, z] = [0, 1, 2].map(|axis| within_slab(self.origin[axis], self.direction[axis], half[axis]));
        let enter = x.0.max(y.0).max(z.0);
        (enter.max(0.0) <= x.1.min(y.1).min(z.1)).then(|| {
            let axis = if enter == x.0 { 0 } else { 2 - usize::from(enter == y.0) };
            let mut normal = Vector::default();
            normal[axis] = -self.direction[axis];
            Entry { distance: enter, normal }
        })
    }

    /// The solid in which `normal · p ≤ offset` for every plane.
    #[inline]
    pub fn polytope(&self, planes: impl Iterator<Item = (Vector, f64)>) -> Option<Entry> {
        let mut entry = Entry { distance: 0.0, normal: UP };
        let mut leave = f64::INFINITY;
        for (normal, offset) in planes {
            let height = normal.dot(self.origin) - offset;
            let closing = -normal.dot(self.direction);
            let crossing = height / closing;
            if closing > 0.0 && crossing > entry.distance {
                entry = Entry { distance: crossing, normal };
            } else if closing < 0.0 {
                leave = leave.min(crossing);
            } else if closing == 0.0 && height > 0.0 {
                return None;
            }
        }
        (entry.distance <= leave).then_some(entry)
    }

    /// Either side counts. Corners are first seen along the line, where rounding cannot flip the sign of an edge's test,
    /// so no line slips between triangles (Woop et al., "Watertight Ray/Triangle Intersection", 2013).
    #[inline]
    pub fn triangle(&self, corners: [Vector; 3]) -> Option<Entry> {
        let Vec3 { x, y, z } = self.direction;
        let right = if x.abs() > z.abs() { Vec3::new(-y, x, 0.0) } else { Vec3::new(0.0, -z, y) };
        let up = self.direction.cross(right);
        let [a, b, c] = corners.map(|corner| [right, up].map(|axis| axis.dot(corner - self.origin)));
        let sides = [[a, b], [b, c], [c, a]].map(|[from, to]| from[0] * to[1] - from[1] * to[0]);
        if sides.iter().any(|&side| side < 0.0) && sides.iter().any(|&side| side > 0.0) {
            return None;
        }
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let along = normal.dot(self.direction);
        let distance = normal.dot(corners[0] - self.origin) / along;
        (distance >= 0.0 && along != 0.0)
            .then(|| Entry { distance, normal: if along > 0.0 { -normal } else { normal } })
    }
}

#[inline(always)]
fn flat(v: Vector) -> Vector {
    Vec3::new(v.x, v.y, 0.0)
}

/// The span of t with |origin + t direction| ≤ radius. It is found from the nearest point, which avoids cancellation
/// (Haines et al., "Precision Improvements for Ray/Sphere Intersection", 2019).
#[inline(always)]
fn within_radius(origin: Vector, direction: Vector, radius: f64) -> Option<(f64, f64)> {
    let square = direction.length_squared();
    if square < 1e-200 {
        return (origin.length_squared() <= radius * radius).then_some((f64::NEG_INFINITY, f64::INFINITY));
    }
    let inverse = 1.0 / square;
    let middle = -origin.dot(direction) * inverse;
    let room = radius * radius - (origin + direction * middle).length_squared();
    (room >= 0.0).then(|| {
        let half = (room * inverse).sqrt();
        (middle - half, middle + half)
    })
}

/// The span of t with |origin + t direction| ≤ half, which ends before it starts if there is none.
#[inline(always)]
fn within_slab(origin: f64, direction: f64, half: f64) -> (f64, f64) {
    if direction == 0.0 {
        let end = if origin.abs() <= half { f64::INFINITY } else { f64::NEG_INFINITY };
        return (-end, end);
    }
    let inverse = 1.0 / direction;
    let side = half.copysign(direction);
    ((-side - origin) * inverse, (side - origin) * inverse)
}
