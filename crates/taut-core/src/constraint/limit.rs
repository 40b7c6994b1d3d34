//! A stop on a joint's coordinate: gap ≥ 0, and the impulse only pushes away from the stop.
//!
//! An open gap may close within the substep, so gap' ≥ −gap / h. Overlap is pushed out at the bias rate: gap' ≥ −β gap.
//! A speed limit bounds the same rate while the stop is out of reach: gap' ≥ −limit. It has no compliance, which would let a
//! load exceed it for good.

use crate::math::Num;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Lower,
    Upper,
}

impl Stop {
    /// How far a coordinate at `position` is from a stop at `limit`. Negative is overlap.
    #[inline(always)]
    pub fn gap<T: Num>(self, position: T, limit: T) -> T {
        if self == Self::Lower { position - limit } else { limit - position }
    }

    /// Turns a quantity along the gap into one along the coordinate.
    #[inline(always)]
    pub fn signed<T: Num>(self, value: T) -> T {
        if self == Self::Lower { value } else { -value }
    }

    /// The coordinate's rate beyond which the stop pushes.
    #[inline(always)]
    pub fn target<T: Num>(self, gap: T, bias_rate: T, h: T) -> T {
        self.signed(-T::select(gap.above(h.zero()), gap / h, gap * bias_rate))
    }

    /// The least and the greatest impulse.
    #[inline(always)]
    pub fn bounds<T: Num>(self, unbounded: T) -> [T; 2] {
        if self == Self::Lower { [unbounded.zero(), unbounded] } else { [-unbounded, unbounded.zero()] }
    }
}
