//! A place and an attitude together.

use std::ops::Mul;

use super::{Num, Quat, Vec3};
use crate::Real;

/// One frame's place and attitude within another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose<T = Real> {
    /// The frame's origin, in m.
    pub position: Vec3<T>,
    /// The frame's attitude.
    pub rotation: Quat<T>,
}

impl Pose {
    /// The outer frame itself.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// The same pose in `f64`.
    #[inline(always)]
    pub fn to_f64(self) -> Pose<f64> {
        Pose { position: self.position.to_f64(), rotation: self.rotation.to_f64() }
    }
}

impl Pose<f64> {
    /// The nearest pose in the engine's precision.
    #[inline(always)]
    pub fn to_real(self) -> Pose {
        Pose { position: self.position.to_real(), rotation: self.rotation.to_real() }
    }
}

impl<T: Num> Pose<T> {
    /// The pose with this origin and attitude.
    #[inline(always)]
    pub fn new(position: impl Into<Vec3<T>>, rotation: impl Into<Quat<T>>) -> Self {
        Self { position: position.into(), rotation: rotation.into() }
    }

    /// Takes a point of this frame to the outer one.
    #[inline(always)]
    pub fn transform(self, point: Vec3<T>) -> Vec3<T> {
        self.position + self.rotation.rotate(point)
    }

    /// Takes a point of the outer frame to this one.
    #[inline(always)]
    pub fn untransform(self, point: Vec3<T>) -> Vec3<T> {
        self.rotation.unrotate(point - self.position)
    }

    /// The outer frame, as seen from this one.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { position: -self.rotation.unrotate(self.position), rotation: self.rotation.inverse() }
    }

    /// This frame, as seen from `base`.
    #[inline(always)]
    pub fn relative_to(self, base: Self) -> Self {
        Self { position: base.untransform(self.position), rotation: base.rotation.inverse() * self.rotation }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `outer * inner` places `inner`, which is given within `outer`.
impl<T: Num> Mul for Pose<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, inner: Self) -> Self {
        Self { position: self.transform(inner.position), rotation: self.rotation * inner.rotation }
    }
}

impl Pose {
    /// With no negative zero.
    #[doc(hidden)]
    pub fn with_plain_zeros(self) -> Self {
        let Self { position, rotation: Quat { w, x, y, z } } = self;
        Self { position: position + Vec3::ZERO, rotation: Quat::new(w + 0.0, x + 0.0, y + 0.0, z + 0.0) }
    }
}
