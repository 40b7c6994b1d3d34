//! Locks on a body's motion along and about the world's axes.
//!
//! With P the projection onto the free axes, a locked body obeys P M v' = P f with v = P v. So its inverse mass matrix is
//! (P M P)⁺, which is not P M⁻¹ P unless the locked axes are principal ones.

use super::Axis;
use crate::math::{Num, Sym3};
use crate::{Real, Vec3};

/// The share of a body's inverse mass under which locks count as having taken all of it. A constraint that is within a
/// hundredth of a radian of a locked axis would otherwise drive the body along the free ones like a wedge.
pub const LEAST_MOBILITY: Real = 1e-4;

/// One bit for each [`Axis`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locks(pub u8);

impl Locks {
    pub const NONE: Self = Self(0);

    pub fn with(self, axis: Axis, locked: bool) -> Self {
        Self(if locked { self.0 | axis.bit() } else { self.0 & !axis.bit() })
    }

    /// Whether it has an axis, numbered as in [`Axis::ALL`].
    #[inline(always)]
    pub fn has(self, axis: usize) -> bool {
        self.0 & 1 << axis != 0
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self != Self::NONE
    }

    #[inline(always)]
    pub fn any_angular(self) -> bool {
        self.0 >> 3 != 0
    }

    /// P v.
    #[inline]
    pub fn project_linear<T: Num>(self, v: Vec3<T>) -> Vec3<T> {
        self.project(0, v)
    }

    /// P ω.
    #[inline]
    pub fn project_angular<T: Num>(self, v: Vec3<T>) -> Vec3<T> {
        self.project(3, v)
    }

    #[inline]
    fn project<T: Num>(self, first: usize, v: Vec3<T>) -> Vec3<T> {
        let kept = |axis: usize, part: T| if self.has(first + axis) { part.zero() } else { part };
        Vec3::new(kept(0, v.x), kept(1, v.y), kept(2, v.z))
    }

    /// (P I P)⁺, given W = I⁻¹ along the world's axes. Each locked axis e is eliminated in turn: W −= W e eᵀ W / (eᵀ W e).
    #[inline]
    pub fn inverse_inertia(self, mut inverse: Sym3<f64>) -> Sym3<f64> {
        let eliminated =
            |w: Sym3<f64>, column: Vec3<f64>, pivot: f64| w + Sym3::outer(column).scaled(-pivot.reciprocal_or_zero());
        if self.has(3) {
            inverse = eliminated(inverse, Vec3::new(inverse.diagonal.x, inverse.xy, inverse.xz), inverse.diagonal.x);
        }
        if self.has(4) {
            inverse = eliminated(inverse, Vec3::new(inverse.xy, inverse.diagonal.y, inverse.yz), inverse.diagonal.y);
        }
        if self.has(5) {
            inverse = eliminated(inverse, Vec3::new(inverse.xz, inverse.yz, inverse.diagonal.z), inverse.diagonal.z);
        }
        // What rounding left in the locked rows.
        let free = self.project_angular(Vec3::splat(1.0));
        Sym3 {
            diagonal: inverse.diagonal.scaled(free),
            xy: inverse.xy * free.x * free.y,
            xz: inverse.xz * free.x * free.z,
            yz: inverse.yz * free.y * free.z,
        }
    }
}
