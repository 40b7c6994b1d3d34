//! Vectors in three dimensions.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

use super::Num;
use crate::Real;

/// A vector or a point. Arrays convert to and from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vec3<T = Real> {
    /// The part along x.
    pub x: T,
    /// The part along y.
    pub y: T,
    /// The part along z.
    pub z: T,
}

impl Vec3 {
    /// The zero vector.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// The unit vector along x.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// The unit vector along y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// The unit vector along z.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// The same vector in `f64`, as world positions are.
    #[inline(always)]
    pub fn to_f64(self) -> Vec3<f64> {
        Vec3::new(self.x as f64, self.y as f64, self.z as f64)
    }
}

impl Vec3<f64> {
    /// The nearest vector in the engine's precision.
    #[inline(always)]
    pub fn to_real(self) -> Vec3 {
        Vec3::new(self.x as Real, self.y as Real, self.z as Real)
    }
}

impl<T: Copy> Vec3<T> {
    /// The vector with these parts.
    #[inline(always)]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    /// The vector with three equal parts.
    #[inline(always)]
    pub const fn splat(part: T) -> Self {
        Self::new(part, part, part)
    }

    /// `[x, y, z]`.
    #[inline(always)]
    pub const fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }
}

impl<T: Num> Vec3<T> {
    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, o: Self) -> Self {
        Self::new(self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)
    }

    /// The length, squared.
    #[inline(always)]
    pub fn length_squared(self) -> T {
        self.dot(self)
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> T {
        self.dot(self).sqrt()
    }

    /// The unit vector in this direction, or zero for the zero vector.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.length().reciprocal_or_zero()
    }

    /// The product, part by part.
    #[inline(always)]
    pub fn scaled(self, by: Self) -> Self {
        Self::new(self.x * by.x, self.y * by.y, self.z * by.z)
    }

    /// The magnitude of each part.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The lesser of each pair of parts.
    #[inline(always)]
    pub fn min(self, o: Self) -> Self {
        Self::new(self.x.at_most(o.x), self.y.at_most(o.y), self.z.at_most(o.z))
    }

    /// The greater of each pair of parts.
    #[inline(always)]
    pub fn max(self, o: Self) -> Self {
        Self::new(self.x.at_least(o.x), self.y.at_least(o.y), self.z.at_least(o.z))
    }

    /// The least part.
    #[inline(always)]
    pub fn min_part(self) -> T {
        self.x.at_most(self.y).at_most(self.z)
    }

    /// The greatest part.
    #[inline(always)]
    pub fn max_part(self) -> T {
        self.x.at_least(self.y).at_least(self.z)
    }

    /// A unit vector at right angles to this unit vector (Duff et al., "Building an Orthonormal Basis, Revisited").
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        let one = self.z.constant(1.0);
        let sign = T::select(self.z.below(one.zero()), -one, one);
        let lean = -self.x / (sign + self.z);
        Self::new(one + sign * self.x * lean, sign * self.y * lean, -sign * self.x)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        Self::new(T::select(mask, yes.x, no.x), T::select(mask, yes.y, no.y), T::select(mask, yes.z, no.z))
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn flushed(self) -> Self {
        Self::new(self.x.flushed(), self.y.flushed(), self.z.flushed())
    }
}

impl<T: Copy + Into<f64>> Vec3<T> {
    /// Whether no part is infinite or NaN.
    #[inline(always)]
    pub fn is_finite(self) -> bool {
        self.x.into().is_finite() & self.y.into().is_finite() & self.z.into().is_finite()
    }
}

impl<T: Num> Add for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, o: Self) -> Self {
        Self::new(self.x + o.x, self.y + o.y, self.z + o.z)
    }
}

impl<T: Num> Sub for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, o: Self) -> Self {
        Self::new(self.x - o.x, self.y - o.y, self.z - o.z)
    }
}

impl<T: Num> Neg for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Num> Mul<T> for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<T: Num> Div<T> for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: T) -> Self {
        Self::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }
}

impl<T: Num> AddAssign for Vec3<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Num> SubAssign for Vec3<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<T> Index<usize> for Vec3<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, axis: usize) -> &T {
        [&self.x, &self.y, &self.z][axis]
    }
}

impl<T> IndexMut<usize> for Vec3<T> {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut T {
        [&mut self.x, &mut self.y, &mut self.z][axis]
    }
}

impl<T> From<[T; 3]> for Vec3<T> {
    #[inline(always)]
    fn from([x, y, z]: [T; 3]) -> Self {
        Self { x, y, z }
    }
}

impl<T> From<Vec3<T>> for [T; 3] {
    #[inline(always)]
    fn from(v: Vec3<T>) -> Self {
        [v.x, v.y, v.z]
    }
}

impl<T: fmt::Display> fmt::Display for Vec3<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}
