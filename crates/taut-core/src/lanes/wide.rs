//! Lanes in registers.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use fearless_simd::prelude::*;

use super::Lanes;
use crate::Real;
use crate::math::Num;
use crate::precision::{DOUBLE, RealMask, RealVector};

/// Makes an operation a function of its own at the level's instructions. The compiler then reduces its many layers of
/// wrappers once, and inlines the result. Doing so at every use would take most of the time of building the kernels.
macro_rules! reduced {
    ($simd:expr, $operation:expr) => {
        $simd.vectorize(
            #[inline(always)]
            move || $operation,
        )
    };
}
pub(super) use reduced;

/// Eight numbers being computed with at the vector level `S`.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub(super) RealVector<S>);

/// The result of comparing lanes.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(RealMask<S>);

impl<S: Simd> Wide<S> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(s: S, value: Real) -> Self {
        reduced!(s, Self(RealVector::splat(s, value)))
    }

    /// The stored form.
    #[inline(always)]
    pub fn store(self) -> Lanes {
        reduced!(self.0.simd, Lanes(self.0.to_array()))
    }
}

impl<S: Simd> Mask<S> {
    /// One bit a lane, lane 0 lowest.
    #[inline(always)]
    pub fn bits(self) -> u8 {
        self.0.to_bitmask() as u8
    }

    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }
}

impl<S: Simd> Num for Wide<S> {
    type Mask = Mask<S>;
    const DOUBLE: bool = DOUBLE;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0.simd, value as Real)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        reduced!(self.0.simd, Self(self.0.sqrt()))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        reduced!(self.0.simd, Self(self.0.abs()))
    }
    #[inline(always)]
    fn below(self, other: Self) -> Mask<S> {
        reduced!(self.0.simd, Mask(self.0.simd_lt(other.0)))
    }
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        reduced!(yes.0.simd, Self(mask.0.select(yes.0, no.0)))
    }
    #[inline(always)]
    fn any(mask: Mask<S>) -> bool {
        mask.any()
    }
}

macro_rules! binary {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                reduced!(self.0.token(), Self(self.0.$method(other.0)))
            }
        }
    )*};
}

binary!(Wide: Add add, Sub sub, Mul mul, Div div);
binary!(Mask: BitAnd bitand, BitOr bitor);

impl<S: Simd> Mul<Real> for Wide<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Real) -> Self {
        reduced!(self.0.simd, Self(self.0 * factor))
    }
}

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        reduced!(self.0.simd, Self(-self.0))
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        reduced!(self.0.token(), Self(!self.0))
    }
}

impl<S: Simd> AddAssign for Wide<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> SubAssign for Wide<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
