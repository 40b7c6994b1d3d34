//! Axis-aligned boxes.

use crate::Vec3;
use crate::math::Num;

/// A closed box. It is `f32` in both precisions, so it is always rounded outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub low: [f32; 3],
    pub high: [f32; 3],
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Aabb {
    /// Overlaps nothing, and changes no union.
    pub const EMPTY: Self = Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3] };

    /// A box that holds these corners, at most two roundings larger.
    #[inline(always)]
    pub fn outward(low: Vec3<f64>, high: Vec3<f64>) -> Self {
        Self { low: [below(low.x), below(low.y), below(low.z)], high: [above(high.x), above(high.y), above(high.z)] }
    }

    /// Whether the boxes share a point.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        ordered(&self.low, &other.high) & ordered(&other.low, &self.high)
    }

    /// Whether `inner` lies wholly inside.
    #[inline(always)]
    pub fn contains(&self, inner: &Self) -> bool {
        ordered(&self.low, &inner.low) & ordered(&inner.high, &self.high)
    }

    /// The least box that holds both.
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        let a = self;
        let b = other;
        Self {
            low: [a.low[0].at_most(b.low[0]), a.low[1].at_most(b.low[1]), a.low[2].at_most(b.low[2])],
            high: [a.high[0].at_least(b.high[0]), a.high[1].at_least(b.high[1]), a.high[2].at_least(b.high[2])],
        }
    }

    /// Half the surface area, to which the chance of a visit is proportional. Zero when empty.
    #[inline(always)]
    pub fn area(&self) -> f32 {
        let side = |axis: usize| (self.high[axis] - self.low[axis]).at_least(0.0);
        side(0) * (side(1) + side(2)) + side(1) * side(2)
    }

    /// Twice the centre's coordinate.
    #[inline(always)]
    pub(super) fn middle(&self, axis: usize) -> f32 {
        self.low[axis] + self.high[axis]
    }
}

#[inline(always)]
fn ordered(low: &[f32; 3], high: &[f32; 3]) -> bool {
    (low[0] <= high[0]) & (low[1] <= high[1]) & (low[2] <= high[2])
}

/// More than the error of rounding to `f32`, and never subnormal.
#[inline(always)]
fn rounding(value: f64) -> f64 {
    value.abs() * f32::EPSILON as f64 + 1e-30
}

/// A finite `f32` under `value`, wherever there is one.
#[inline(always)]
pub(super) fn below(value: f64) -> f32 {
    ((value - rounding(value)) as f32).within(f32::MAX)
}

/// A finite `f32` over `value`, wherever there is one.
#[inline(always)]
pub(super) fn above(value: f64) -> f32 {
    ((value + rounding(value)) as f32).within(f32::MAX)
}
