//! Random numbers that any language can repeat.

use glam::{DQuat, DVec3};

/// A linear congruential generator: s' = 1664525 s + 1013904223 mod 2³², from s = 1.
pub struct Random(u32);

impl Random {
    pub fn new() -> Self {
        Self(1)
    }

    /// A number in [-1, 1).
    pub fn signed(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        f64::from(self.0 >> 8) / f64::from(1 << 23) - 1.0
    }

    /// A whole number in [0, count).
    pub fn below(&mut self, count: usize) -> f64 {
        (count as f64 * (self.signed() + 1.0) / 2.0).floor()
    }

    /// A point in the cube [-1, 1)³.
    pub fn offset(&mut self) -> DVec3 {
        DVec3::new(self.signed(), self.signed(), self.signed())
    }

    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_xyzw(self.signed(), self.signed(), self.signed(), self.signed()).normalize()
    }
}
