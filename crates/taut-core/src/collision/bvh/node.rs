//! Eight boxes side by side.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Aabb;
use crate::lanes::LANES;
use crate::math::Num;

/// Eight boxes: low x, y and z, then high x, y and z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Boxes([[f32; LANES]; 6]);

impl Boxes {
    pub const EMPTY: Self = {
        let low = [f32::INFINITY; LANES];
        let high = [f32::NEG_INFINITY; LANES];
        Self([low, low, low, high, high, high])
    };

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Aabb {
        let s = &self.0;
        Aabb { low: [s[0][lane], s[1][lane], s[2][lane]], high: [s[3][lane], s[4][lane], s[5][lane]] }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, bounds: &Aabb) {
        for axis in 0..3 {
            self.0[axis][lane] = bounds.low[axis];
            self.0[axis + 3][lane] = bounds.high[axis];
        }
    }

    /// The box around all eight lanes.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let s = &self.0;
        Aabb {
            low: [fold(&s[0], f32::at_most), fold(&s[1], f32::at_most), fold(&s[2], f32::at_most)],
            high: [fold(&s[3], f32::at_least), fold(&s[4], f32::at_least), fold(&s[5], f32::at_least)],
        }
    }

    #[inline(always)]
    pub fn side<S: Simd>(&self, s: S, side: usize) -> f32x8<S> {
        self.0[side].simd_into(s)
    }

    /// One bit for each lane whose box overlaps `area`, which is finite or empty.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, s: S, area: &Aabb) -> u8 {
        (self.overlapping_along(s, area, 0) & self.overlapping_along(s, area, 1) & self.overlapping_along(s, area, 2))
            .to_bitmask() as u8
    }

    #[inline(always)]
    fn overlapping_along<S: Simd>(&self, s: S, area: &Aabb, axis: usize) -> fearless_simd::mask32x8<S> {
        self.side(s, axis).simd_le(area.high[axis]) & self.side(s, axis + 3).simd_ge(area.low[axis])
    }
}

/// Eight children, each an item or another node. Unused lanes hold empty boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Node {
    pub boxes: Boxes,
    pub children: [u32; LANES],
    /// One bit for each lane that holds an item.
    pub items: u8,
    /// One bit for each lane that holds a node.
    pub branches: u8,
}

impl Node {
    pub const EMPTY: Self = Self { boxes: Boxes::EMPTY, children: [0; LANES], items: 0, branches: 0 };

    #[inline(always)]
    pub fn used(&self) -> u8 {
        self.items | self.branches
    }

    #[inline(always)]
    pub fn holds_item(&self, lane: usize) -> bool {
        self.items >> lane & 1 != 0
    }

    /// Puts a child in a lane that is free.
    #[inline(always)]
    pub fn fill(&mut self, lane: usize, child: u32, is_item: bool, bounds: &Aabb) {
        self.boxes.set_lane(lane, bounds);
        self.children[lane] = child;
        self.items |= u8::from(is_item) << lane;
        self.branches |= u8::from(!is_item) << lane;
    }

    pub fn clear(&mut self, lane: usize) {
        self.boxes.set_lane(lane, &Aabb::EMPTY);
        self.items &= !(1 << lane);
        self.branches &= !(1 << lane);
    }
}

#[inline(always)]
fn fold(v: &[f32; LANES], pick: impl Fn(f32, f32) -> f32) -> f32 {
    let half = [pick(v[0], v[4]), pick(v[1], v[5]), pick(v[2], v[6]), pick(v[3], v[7])];
    pick(pick(half[0], half[2]), pick(half[1], half[3]))
}

/// The lanes whose bits are set, lowest first.
pub struct Bits(pub u8);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize % LANES;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}
