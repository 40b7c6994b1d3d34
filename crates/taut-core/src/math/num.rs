//! The arithmetic that scalars and lanes share.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

/// A scalar or eight of them. Every operation gives the same bits in either form, on any CPU.
pub trait Num:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
{
    /// The result of a comparison.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;
    /// Whether this is double precision.
    const DOUBLE: bool;

    /// A constant of this type. Lanes take their vector level from `self`.
    fn constant(self, value: f64) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// Where `self < other`.
    fn below(self, other: Self) -> Self::Mask;
    /// `yes` where the mask is set, else `no`.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Whether a mask is set anywhere.
    fn any(mask: Self::Mask) -> bool;

    /// Where `self > other`.
    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    /// The greater value, by comparison: hardware `max` differs between CPUs on signed zero.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self::select(self.below(floor), floor, self)
    }

    /// The lesser value.
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        Self::select(ceiling.below(self), ceiling, self)
    }

    /// The value, held between `-limit` and `limit`.
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        self.at_least(-limit).at_most(limit)
    }

    /// The value times a constant.
    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * self.constant(factor)
    }

    /// Zero.
    #[inline(always)]
    fn zero(self) -> Self {
        self.constant(0.0)
    }

    /// The reciprocal of a value that is not negative, or zero if that would overflow.
    #[inline(always)]
    fn reciprocal_or_zero(self) -> Self {
        let least = self.constant(if Self::DOUBLE { 1e-300 } else { 1e-37 });
        Self::select(self.above(least), self.constant(1.0) / self, self.zero())
    }

    /// Zero in place of a value so small that its products would be subnormal, and slow.
    #[inline(always)]
    fn flushed(self) -> Self {
        Self::select(self.abs().below(self.constant(if Self::DOUBLE { 1e-60 } else { 1e-15 })), self.zero(), self)
    }
}

macro_rules! scalar {
    ($type:ty, $double:expr) => {
        impl Num for $type {
            type Mask = bool;
            const DOUBLE: bool = $double;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                value as $type
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                <$type>::sqrt(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                <$type>::abs(self)
            }
            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }
            #[inline(always)]
            fn any(mask: bool) -> bool {
                mask
            }
        }
    };
}

scalar!(f32, false);
scalar!(f64, true);
