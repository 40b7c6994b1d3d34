//! Three-by-three matrices, general and symmetric.

use std::ops::{Add, Mul};

use super::{Num, Quat, Vec3};
use crate::Real;

/// A matrix, by columns. The columns of a rotation are its frame's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Mat3<T = Real> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
}

impl<T: Num> Mat3<T> {
    /// The matrix of a rotation.
    #[inline(always)]
    pub fn from_rotation(q: Quat<T>) -> Self {
        let one = q.w.constant(1.0);
        let twice = q.vector() + q.vector();
        let square = q.vector().scaled(twice);
        let w = twice * q.w;
        let xy = q.x * twice.y;
        let xz = q.x * twice.z;
        let yz = q.y * twice.z;
        Self {
            x: Vec3::new(one - (square.y + square.z), xy + w.z, xz - w.y),
            y: Vec3::new(xy - w.z, one - (square.x + square.z), yz + w.x),
            z: Vec3::new(xz + w.y, yz - w.x, one - (square.x + square.y)),
        }
    }

    /// `Mᵀ v`.
    #[inline(always)]
    pub fn transposed_times(self, v: Vec3<T>) -> Vec3<T> {
        Vec3::new(self.x.dot(v), self.y.dot(v), self.z.dot(v))
    }

    /// The columns, in order.
    #[inline(always)]
    pub fn columns(self) -> [Vec3<T>; 3] {
        [self.x, self.y, self.z]
    }

    /// Solves `M u = v` by Cramer's rule.
    #[inline(always)]
    pub fn solve(self, v: Vec3<T>) -> Vec3<T> {
        let adjugate = Self { x: self.y.cross(self.z), y: self.z.cross(self.x), z: self.x.cross(self.y) };
        adjugate.transposed_times(v) * (v.x.constant(1.0) / self.x.dot(adjugate.x))
    }

    /// `M diag(d) Mᵀ`: a tensor with principal values `d` along the columns.
    #[inline(always)]
    pub fn spread(self, d: Vec3<T>) -> Sym3<T> {
        let rows = [
            Vec3::new(self.x.x, self.y.x, self.z.x),
            Vec3::new(self.x.y, self.y.y, self.z.y),
            Vec3::new(self.x.z, self.y.z, self.z.z),
        ];
        Sym3::products(rows, [rows[0].scaled(d), rows[1].scaled(d), rows[2].scaled(d)])
    }
}

impl<T: Num> Mul<Vec3<T>> for Mat3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, v: Vec3<T>) -> Vec3<T> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Sym3<T = Real> {
    /// xx, yy and zz.
    pub diagonal: Vec3<T>,
    pub xy: T,
    pub xz: T,
    pub yz: T,
}

impl<T: Num> Sym3<T> {
    /// The matrix with nothing off its diagonal.
    #[inline(always)]
    pub fn from_diagonal(diagonal: Vec3<T>) -> Self {
        let zero = diagonal.x.zero();
        Self { diagonal, xy: zero, xz: zero, yz: zero }
    }

    /// `v vᵀ`.
    #[inline(always)]
    pub fn outer(v: Vec3<T>) -> Self {
        Self { diagonal: v.scaled(v), xy: v.x * v.y, xz: v.x * v.z, yz: v.y * v.z }
    }

    /// The matrix of `left[i] · right[j]`, which the caller knows to be symmetric.
    #[inline(always)]
    pub fn products(left: [Vec3<T>; 3], right: [Vec3<T>; 3]) -> Self {
        Self {
            diagonal: Vec3::new(left[0].dot(right[0]), left[1].dot(right[1]), left[2].dot(right[2])),
            xy: left[0].dot(right[1]),
            xz: left[0].dot(right[2]),
            yz: left[1].dot(right[2]),
        }
    }

    /// `R S Rᵀ`: the tensor of a turned body.
    #[inline(always)]
    pub fn rotated(self, rotation: Quat<T>) -> Self {
        let rows = Mat3::from_rotation(rotation.inverse()).columns();
        Self::products(rows, [self * rows[0], self * rows[1], self * rows[2]])
    }

    /// The sum of the diagonal.
    #[inline(always)]
    pub fn trace(self) -> T {
        self.diagonal.x + self.diagonal.y + self.diagonal.z
    }

    /// Every entry times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        Self { diagonal: self.diagonal * factor, xy: self.xy * factor, xz: self.xz * factor, yz: self.yz * factor }
    }

    /// The inverse of a positive-definite matrix, or zero for a singular one.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        // The determinant is a cube, which would leave f32's range for very light or very heavy bodies.
        let scale = self.trace().reciprocal_or_zero();
        let Self { diagonal: d, xy, xz, yz } = self.scaled(scale);
        let adjugate = Self {
            diagonal: Vec3::new(d.y * d.z - yz * yz, d.x * d.z - xz * xz, d.x * d.y - xy * xy),
            xy: xz * yz - xy * d.z,
            xz: xy * yz - xz * d.y,
            yz: xy * xz - yz * d.x,
        };
        let determinant = d.x * adjugate.diagonal.x + xy * adjugate.xy + xz * adjugate.xz;
        adjugate.scaled(scale * determinant.reciprocal_or_zero())
    }
}

impl Sym3 {
    /// In double precision.
    pub fn to_f64(self) -> Sym3<f64> {
        Sym3 { diagonal: self.diagonal.to_f64(), xy: self.xy as f64, xz: self.xz as f64, yz: self.yz as f64 }
    }
}

impl Sym3<f64> {
    /// In the engine's precision.
    pub fn to_real(self) -> Sym3 {
        Sym3 { diagonal: self.diagonal.to_real(), xy: self.xy as Real, xz: self.xz as Real, yz: self.yz as Real }
    }

    /// The principal values and the rotation whose axes they lie along, by Jacobi's method.
    /// A diagonal matrix keeps its order and gives no rotation.
    pub fn principal(self) -> (Vec3<f64>, Quat<f64>) {
        const MOST_TURNS: usize = 32;
        let mut axes = Quat::new(1.0, 0.0, 0.0, 0.0);
        let mut seen = self;
        for _ in 0..MOST_TURNS {
            let off = Vec3::new(seen.yz, seen.xz, seen.xy);
            let largest = off.abs().max_part();
            let Some(k) = (0..3).find(|&k| off[k].abs() == largest) else { break };
            if largest <= 1e-15 * self.diagonal.abs().max_part() {
                break;
            }
            let gap = seen.diagonal[(k + 1) % 3] - seen.diagonal[(k + 2) % 3];
            let mut turn = Vec3::default();
            turn[k] = 0.5 * super::atan2(2.0 * off[k] * gap.signum(), gap.abs());
            axes = (axes * Quat::from_rotation_vector(turn)).normalized();
            seen = self.rotated(axes.inverse());
        }
        (seen.diagonal, axes)
    }
}

impl<T: Num> Mul<Vec3<T>> for Sym3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, v: Vec3<T>) -> Vec3<T> {
        Vec3::new(
            self.diagonal.x * v.x + self.xy * v.y + self.xz * v.z,
            self.xy * v.x + self.diagonal.y * v.y + self.yz * v.z,
            self.xz * v.x + self.yz * v.y + self.diagonal.z * v.z,
        )
    }
}

impl<T: Num> Add for Sym3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, o: Self) -> Self {
        Self { diagonal: self.diagonal + o.diagonal, xy: self.xy + o.xy, xz: self.xz + o.xz, yz: self.yz + o.yz }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn principal_axes_rebuild_the_tensor() {
        for (i, values) in [[1.0, 2.0, 3.0], [5.0, 5.0, 0.1], [1e-6, 1.0, 1.0 + 1e-6]].into_iter().enumerate() {
            let turn = Quat::from_rotation_vector(Vec3::new(0.3 + i as f64, -1.1, 0.7));
            let tensor = Sym3::from_diagonal(values.into()).rotated(turn);
            let (found, axes) = tensor.principal();
            let probe = Vec3::new(0.2, -0.9, 0.4);
            assert!((Mat3::from_rotation(axes).spread(found) * probe - tensor * probe).length() < 1e-13);
            assert!((tensor.inverse() * (tensor * probe) - probe).length() < 1e-8);
        }
    }
}
