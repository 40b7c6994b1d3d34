//! Rotations.

use std::fmt;
use std::ops::Mul;

use super::{Num, Vec3, atan2, sin_cos};
use crate::Real;

/// A rotation, as a unit quaternion. As an array it is `[w, x, y, z]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Quat<T = Real> {
    /// The cosine of half the angle.
    pub w: T,
    /// The axis's x, times the sine of half the angle.
    pub x: T,
    /// The axis's y, times the sine of half the angle.
    pub y: T,
    /// The axis's z, times the sine of half the angle.
    pub z: T,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(1.0, 0.0, 0.0, 0.0);

    /// A right-handed turn about `axis`, in radians. The axis need not be of unit length.
    pub fn from_axis_angle(axis: impl Into<Vec3>, angle: Real) -> Self {
        Quat::from_rotation_vector(axis.into().to_f64().normalized() * angle as f64).to_real()
    }

    /// The shortest turn that takes the direction `from` to the direction `to`.
    pub fn from_arc(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let from = from.into().to_f64().normalized();
        let to = to.into().to_f64().normalized();
        let halfway = from + to;
        if halfway.length_squared() < 1e-20 {
            return Quat::from_parts(0.0, from.perpendicular()).to_real();
        }
        Quat::from_parts(0.5 * halfway.length_squared(), from.cross(halfway)).normalized().to_real()
    }

    /// The same rotation in `f64`.
    #[inline(always)]
    pub fn to_f64(self) -> Quat<f64> {
        Quat::from_parts(self.w as f64, self.vector().to_f64())
    }
}

impl Quat<f64> {
    /// The turn about `vector` by its length, in radians.
    #[inline]
    pub fn from_rotation_vector(vector: Vec3<f64>) -> Self {
        let angle = vector.length();
        let (sin, cos) = sin_cos(0.5 * angle);
        Self::from_parts(cos, vector * if angle > 1e-100 { sin / angle } else { 0.5 })
    }

    /// The nearest rotation in the engine's precision.
    #[inline(always)]
    pub fn to_real(self) -> Quat {
        Quat::from_parts(self.w as Real, self.vector().to_real())
    }
}

impl<T: Copy> Quat<T> {
    /// The quaternion with these parts, w first.
    #[inline(always)]
    pub const fn new(w: T, x: T, y: T, z: T) -> Self {
        Self { w, x, y, z }
    }

    /// `[w, x, y, z]`.
    #[inline(always)]
    pub const fn to_array(self) -> [T; 4] {
        [self.w, self.x, self.y, self.z]
    }

    #[doc(hidden)]
    #[inline(always)]
    pub const fn from_parts(w: T, vector: Vec3<T>) -> Self {
        Self::new(w, vector.x, vector.y, vector.z)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub const fn vector(self) -> Vec3<T> {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl<T: Num> Quat<T> {
    /// The opposite rotation.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self::from_parts(self.w, -self.vector())
    }

    /// The four-dimensional dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.w * other.w + self.vector().dot(other.vector())
    }

    /// The same rotation at unit length.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        let scale = self.w.constant(1.0) / self.dot(self).sqrt();
        Self::from_parts(self.w * scale, self.vector() * scale)
    }

    /// Turns a vector.
    #[inline(always)]
    pub fn rotate(self, v: Vec3<T>) -> Vec3<T> {
        let once = self.vector().cross(v);
        let twice = once + once;
        v + twice * self.w + self.vector().cross(twice)
    }

    /// Turns a vector the opposite way.
    #[inline(always)]
    pub fn unrotate(self, v: Vec3<T>) -> Vec3<T> {
        Self::from_parts(-self.w, self.vector()).rotate(v)
    }

    /// The axis times the angle, in radians, the short way round.
    #[inline(always)]
    pub fn to_rotation_vector(self) -> Vec3<T> {
        let sin = self.vector().length();
        let scale = atan2(sin, self.w.abs()).times(2.0) * sin.reciprocal_or_zero();
        self.vector() * T::select(self.w.below(sin.zero()), -scale, scale)
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` turns by `b`, then by `a`.
impl<T: Num> Mul for Quat<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let a = self.vector();
        let b = other.vector();
        Self::from_parts(self.w * other.w - a.dot(b), b * self.w + a * other.w + a.cross(b))
    }
}

impl<T> From<[T; 4]> for Quat<T> {
    #[inline(always)]
    fn from([w, x, y, z]: [T; 4]) -> Self {
        Self { w, x, y, z }
    }
}

impl<T> From<Quat<T>> for [T; 4] {
    #[inline(always)]
    fn from(q: Quat<T>) -> Self {
        [q.w, q.x, q.y, q.z]
    }
}

impl<T: fmt::Display> fmt::Display for Quat<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {}, {})", self.w, self.x, self.y, self.z)
    }
}
