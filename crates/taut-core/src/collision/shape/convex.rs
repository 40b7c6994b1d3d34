//! A convex piece in its place, and what the narrow phase asks of it.

use super::Hull;
use crate::math::{Mat3, Num};
use crate::{Pose, Real, Vec3};

/// A pose as a matrix, which is quicker to apply many times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub axes: Mat3,
    pub origin: Vec3,
}

impl Frame {
    pub const IDENTITY: Self = Self { axes: Mat3 { x: Vec3::X, y: Vec3::Y, z: Vec3::Z }, origin: Vec3::ZERO };

    #[inline(always)]
    pub fn new(pose: Pose) -> Self {
        Self { axes: Mat3::from_rotation(pose.rotation), origin: pose.position }
    }

    #[inline(always)]
    pub fn transform(&self, point: Vec3) -> Vec3 {
        self.origin + self.axes * point
    }

    #[inline(always)]
    pub fn untransform(&self, point: Vec3) -> Vec3 {
        self.axes.transposed_times(point - self.origin)
    }

    /// A frame that is given within this one.
    #[inline(always)]
    pub fn holding(&self, inner: &Self) -> Self {
        let axes = Mat3 { x: self.axes * inner.axes.x, y: self.axes * inner.axes.y, z: self.axes * inner.axes.z };
        Self { axes, origin: self.transform(inner.origin) }
    }

    /// This frame, as seen from `base`.
    #[inline(always)]
    pub fn relative_to(&self, base: &Self) -> Self {
        let seen = |axis| base.axes.transposed_times(axis);
        let axes = Mat3 { x: seen(self.axes.x), y: seen(self.axes.y), z: seen(self.axes.z) };
        Self { axes, origin: base.untransform(self.origin) }
    }
}

/// A convex shape without its rounding.
#[derive(Clone, Copy, Debug)]
pub enum Core<'a> {
    Point,
    Segment { half: Real },
    Cuboid { half: Vec3 },
    Hull(&'a Hull),
    Triangle([Vec3; 3]),
    Cylinder { radius: Real, half: Real },
    Cone { radius: Real, half: Real },
    Ellipsoid { radii: Vec3 },
    Plane,
}

/// Every point within `radius` of a core.
#[derive(Clone, Copy, Debug)]
pub struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: Real,
    pub frame: Frame,
}

/// The flat face that best looks along a direction.
#[derive(Clone, Copy, Debug)]
pub struct Facing {
    pub normal: Vec3,
    /// A hull's face, or a box's axis.
    pub index: usize,
}

/// The corners of the polygon that stands in for a disc, with the cosine and sine of the angle between them.
struct Rim(usize, Real, Real);
/// For a disc that rests on something: a patch keeps only four points.
const COARSE_RIM: Rim = Rim(8, 0.707_106_781_186_547_5, 0.707_106_781_186_547_5);
/// For a disc that something rests on: within 0.5 % of the circle.
const FINE_RIM: Rim = Rim(32, 0.980_785_280_403_230_4, 0.195_090_322_016_128_27);
/// The tilt, in radians, under which a disc's corners stay fixed to it instead of following its lowest point.
const LEVEL: Real = 1e-3;

impl Core<'_> {
    /// The farthest point along `direction`, which need not be of unit length. A plane has none.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        match *self {
            Core::Point | Core::Plane => Vec3::ZERO,
            Core::Segment { half } => Vec3::new(0.0, 0.0, half.copysign(direction.z)),
            Core::Cuboid { half } => {
                Vec3::new(half.x.copysign(direction.x), half.y.copysign(direction.y), half.z.copysign(direction.z))
            }
            Core::Hull(hull) => hull.vertices[hull.support(direction)],
            Core::Triangle([a, b, c]) => {
                let better = if (b - a).dot(direction) > 0.0 { b } else { a };
                if (c - better).dot(direction) > 0.0 { c } else { better }
            }
            Core::Cylinder { radius, half } => radial(direction, 0.0) * radius + Vec3::Z * half.copysign(direction.z),
            Core::Cone { radius, half } => {
                let tip = Vec3::Z * half;
                let rim = radial(direction, 0.0) * radius - Vec3::Z * half;
                if (tip - rim).dot(direction) > 0.0 { tip } else { rim }
            }
            Core::Ellipsoid { radii } => direction.scaled(radii).normalized().scaled(radii),
        }
    }

    /// How far the core reaches along `direction`.
    #[inline(always)]
    pub fn height(&self, direction: Vec3) -> Real {
        match *self {
            Core::Cuboid { half } => half.dot(direction.abs()),
            Core::Hull(hull) => hull.height(direction),
            _ => self.support(direction).dot(direction),
        }
    }

    /// The face that best looks along the unit `direction`, or none if a curved side does so better.
    #[inline]
    fn facing(&self, direction: Vec3) -> Option<Facing> {
        let along = |index: usize| {
            let mut normal = Vec3::ZERO;
            normal[index] = (1.0 as Real).copysign(direction[index]);
            Facing { normal, index }
        };
        match *self {
            Core::Point | Core::Segment { .. } | Core::Ellipsoid { .. } => None,
            Core::Plane => Some(Facing { normal: Vec3::Z, index: 0 }),
            Core::Cuboid { .. } => Some(along(greatest_axis(direction.abs()))),
            Core::Hull(hull) => {
                let index = hull.facing(direction);
                Some(Facing { normal: hull.faces[index].normal, index })
            }
            Core::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a).normalized();
                Some(Facing { normal: if normal.dot(direction) < 0.0 { -normal } else { normal }, index: 0 })
            }
            Core::Cylinder { .. } => (direction.z * direction.z > 0.5).then(|| along(2)),
            Core::Cone { radius, half } => {
                let side = (radial(direction, 0.0) * (2.0 * half) + Vec3::Z * radius).normalized();
                (-direction.z > side.dot(direction)).then(|| along(2))
            }
        }
    }

    /// A point well inside.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        match *self {
            Core::Hull(hull) => hull.extent.centre,
            Core::Triangle([a, b, c]) => (a + b + c) / 3.0,
            Core::Cone { radius, half } => Vec3::Z * (cone_inradius(radius, half) - half),
            _ => Vec3::ZERO,
        }
    }

    /// The distance from the origin to the farthest point.
    #[inline]
    pub fn reach(&self) -> Real {
        match *self {
            Core::Point => 0.0,
            Core::Segment { half } => half,
            Core::Cuboid { half } => half.length(),
            Core::Hull(hull) => hull.extent.reach,
            Core::Triangle([a, b, c]) => {
                a.length_squared().at_least(b.length_squared()).at_least(c.length_squared()).sqrt()
            }
            Core::Cylinder { radius, half } | Core::Cone { radius, half } => (radius * radius + half * half).sqrt(),
            Core::Ellipsoid { radii } => radii.max_part(),
            Core::Plane => super::GREATEST_SIZE,
        }
    }
}

impl Convex<'_> {
    pub fn ball(centre: Vec3, radius: Real) -> Self {
        Self { core: Core::Point, radius, frame: Frame { origin: centre, ..Frame::IDENTITY } }
    }

    #[inline(always)]
    pub fn triangle(corners: [Vec3; 3]) -> Self {
        Self { core: Core::Triangle(corners), radius: 0.0, frame: Frame::IDENTITY }
    }

    /// The core's farthest point along `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.frame.transform(self.core.support(self.frame.axes.transposed_times(direction)))
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        self.frame.transform(self.core.centre())
    }

    /// The flat face that best looks along the unit `direction`, if there is one.
    #[inline]
    pub fn facing(&self, direction: Vec3) -> Option<Facing> {
        let face = self.core.facing(self.frame.axes.transposed_times(direction))?;
        Some(Facing { normal: self.frame.axes * face.normal, ..face })
    }

    /// The normal of the face of a plane or box that a point is farthest in front of.
    pub fn face_towards(&self, point: Vec3) -> Vec3 {
        let (Core::Cuboid { half }, local) = (self.core, self.frame.untransform(point)) else {
            return self.frame.axes.z;
        };
        let axis = greatest_axis(local.abs() - half);
        self.frame.axes.columns()[axis] * (1.0 as Real).copysign(local[axis])
    }

    /// The shortest way from a point to the plane that holds the piece's z axis and `direction`.
    #[inline]
    pub fn towards_meridian(&self, point: Vec3, direction: Vec3) -> Vec3 {
        let across = self.frame.axes.z.cross(direction);
        across * ((self.frame.origin - point).dot(across) / (across.length_squared() + 1e-12))
    }

    #[inline(always)]
    pub fn is_plane(&self) -> bool {
        matches!(self.core, Core::Plane)
    }

    /// Whether it has no thickness of its own.
    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        matches!(self.core, Core::Plane | Core::Triangle(_))
    }

    /// Half the least width. A plane or a triangle has no inside to be lost in, and counts as endlessly thick.
    #[inline]
    pub fn thickness(&self) -> Real {
        match self.core {
            Core::Point | Core::Segment { .. } => self.radius,
            Core::Cuboid { half: radii } | Core::Ellipsoid { radii } => radii.min_part(),
            Core::Hull(hull) => hull.extent.thickness,
            Core::Cylinder { radius, half } => radius.at_most(half) + self.radius,
            Core::Cone { radius, half } => cone_inradius(radius, half),
            Core::Triangle(_) | Core::Plane => super::GREATEST_SIZE,
        }
    }

    /// Lists the corners of the face, line or point of the core that looks along `direction`.
    /// A face's corners run anticlockwise about its normal. `fine` draws a disc closely.
    pub fn outline(&self, direction: Vec3, face: Option<Facing>, fine: bool, out: &mut Vec<Vec3>) {
        let direction = self.frame.axes.transposed_times(direction);
        let mut add = |point| out.push(self.frame.transform(point));
        match (self.core, face) {
            (Core::Segment { half }, _) => [-half, half].into_iter().for_each(|z| add(Vec3::Z * z)),
            (Core::Cuboid { half }, Some(Facing { index, .. })) => {
                box_face(half, index, direction[index]).into_iter().for_each(add);
            }
            (Core::Hull(hull), Some(face)) => hull.corners(face.index).for_each(add),
            (Core::Triangle([a, b, c]), _) => {
                let front = (b - a).cross(c - a).dot(direction) >= 0.0;
                if front { [a, b, c] } else { [a, c, b] }.into_iter().for_each(add);
            }
            (Core::Cylinder { radius, half } | Core::Cone { radius, half }, Some(_)) => {
                let Rim(corners, cos, sin) = if fine { FINE_RIM } else { COARSE_RIM };
                let mut spoke = radial(direction, LEVEL) * radius;
                let sin = sin.copysign(direction.z);
                for _ in 0..corners {
                    add(spoke + Vec3::Z * half.copysign(direction.z));
                    spoke = Vec3::new(spoke.x * cos - spoke.y * sin, spoke.x * sin + spoke.y * cos, 0.0);
                }
            }
            (Core::Cylinder { radius, half } | Core::Cone { radius, half }, None) => {
                let spoke = radial(direction, 0.0) * radius;
                add(spoke - Vec3::Z * half);
                add(if matches!(self.core, Core::Cone { .. }) { Vec3::ZERO } else { spoke } + Vec3::Z * half);
            }
            _ => add(self.core.support(direction)),
        }
    }
}

/// The corners of a box's face, anticlockwise from outside. The face is at the end of `axis` that has the sign of `side`.
#[inline(always)]
pub fn box_face(half: Vec3, axis: usize, side: Real) -> [Vec3; 4] {
    let mut centre = Vec3::ZERO;
    let mut u = Vec3::ZERO;
    let mut v = Vec3::ZERO;
    let next = (axis + 1) % 3;
    let last = (axis + 2) % 3;
    centre[axis] = half[axis].copysign(side);
    u[next] = half[next];
    v[last] = half[last].copysign(side);
    [centre + u + v, centre + v - u, centre - u - v, centre + u - v]
}

/// The unit vector along the part of `direction` that is across z, or x if that part is no longer than `least`.
#[inline(always)]
fn radial(direction: Vec3, least: Real) -> Vec3 {
    let length = (direction.x * direction.x + direction.y * direction.y).sqrt();
    if length > least + 1e-18 { Vec3::new(direction.x / length, direction.y / length, 0.0) } else { Vec3::X }
}

fn cone_inradius(radius: Real, half: Real) -> Real {
    2.0 * half * radius / (radius + (radius * radius + 4.0 * half * half).sqrt())
}

#[inline(always)]
pub fn greatest_axis(v: Vec3) -> usize {
    let first = usize::from(v.y > v.x);
    if v.z > v.x.at_least(v.y) { 2 } else { first }
}
