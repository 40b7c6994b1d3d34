//! The node transforms of mesh files, which unlike poses may scale, shear and mirror.

use taut_scene::{Quat, Vec3};

/// The images of the three axes, and of the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Affine {
    pub axes: [Vec3; 3],
    pub origin: Vec3,
}

impl Affine {
    pub const IDENTITY: Self = Self { axes: [Vec3::X, Vec3::Y, Vec3::Z], origin: Vec3::ZERO };

    pub fn shift(origin: Vec3) -> Self {
        Self { origin, ..Self::IDENTITY }
    }

    pub fn turn(rotation: Quat) -> Self {
        Self { axes: Self::IDENTITY.axes.map(|axis| rotation.rotate(axis)), ..Self::IDENTITY }
    }

    pub fn scale(factors: Vec3) -> Self {
        Self { axes: [Vec3::X * factors.x, Vec3::Y * factors.y, Vec3::Z * factors.z], ..Self::IDENTITY }
    }

    /// From a 4 × 4 matrix, given as a function of row and column.
    pub fn from_matrix(entry: impl Fn(usize, usize) -> f64) -> Self {
        let column = |column| Vec3::from([0, 1, 2].map(|row| entry(row, column)));
        Self { axes: [0, 1, 2].map(column), origin: column(3) }
    }

    /// `inner` first, then this one.
    pub fn after(self, inner: Self) -> Self {
        Self { axes: inner.axes.map(|axis| self.vector(axis)), origin: self.origin + self.vector(inner.origin) }
    }

    fn vector(self, v: Vec3) -> Vec3 {
        self.axes[0] * v.x + self.axes[1] * v.y + self.axes[2] * v.z
    }

    /// Moves a triangle, reversing it under a mirror so that it still faces outwards.
    pub fn triangle(self, corners: [Vec3; 3]) -> [Vec3; 3] {
        let [a, b, c] = corners.map(|corner| self.origin + self.vector(corner));
        let mirrored = self.axes[0].dot(self.axes[1].cross(self.axes[2])) < 0.0;
        if mirrored { [a, c, b] } else { [a, b, c] }
    }
}
