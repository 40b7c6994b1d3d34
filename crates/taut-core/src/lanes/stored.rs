//! Lanes in memory.

use fearless_simd::prelude::*;

use super::{LANES, Wide};
use crate::math::{Mat3, Sym3};
use crate::precision::RealVector;
use crate::{Quat, Real, Vec3};

/// Eight stored numbers: one quantity of eight objects, or eight quantities of one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub struct Lanes(pub [Real; LANES]);

impl Lanes {
    /// Zero in every lane.
    pub const ZERO: Self = Self([0.0; LANES]);

    /// Brings the numbers into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, s: S) -> Wide<S> {
        Wide(RealVector::load_array_ref(s, &self.0))
    }

    /// Adds to the numbers.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, s: S, more: Wide<S>) {
        *self = (self.load(s) + more).store();
    }
}

macro_rules! load_and_store {
    ($type:ident: $($field:ident),*) => {
        #[doc(hidden)]
        #[allow(dead_code)]
        impl $type<$crate::lanes::Lanes> {
            #[inline(always)]
            pub fn load<S: $crate::lanes::Simd>(&self, s: S) -> $type<$crate::lanes::Wide<S>> {
                $type { $($field: self.$field.load(s)),* }
            }
        }

        #[doc(hidden)]
        #[allow(dead_code)]
        impl<S: $crate::lanes::Simd> $type<$crate::lanes::Wide<S>> {
            #[inline(always)]
            pub fn store(self) -> $type<$crate::lanes::Lanes> {
                $type { $($field: self.$field.store()),* }
            }
        }
    };
}
pub(crate) use load_and_store;

load_and_store!(Vec3: x, y, z);
load_and_store!(Quat: w, x, y, z);
load_and_store!(Mat3: x, y, z);
load_and_store!(Sym3: diagonal, xy, xz, yz);

#[doc(hidden)]
impl Vec3<Lanes> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.0[lane], self.y.0[lane], self.z.0[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, v: Vec3) {
        self.x.0[lane] = v.x;
        self.y.0[lane] = v.y;
        self.z.0[lane] = v.z;
    }
}

#[doc(hidden)]
impl Quat<Lanes> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Quat {
        Quat::new(self.w.0[lane], self.x.0[lane], self.y.0[lane], self.z.0[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, q: Quat) {
        self.w.0[lane] = q.w;
        self.x.0[lane] = q.x;
        self.y.0[lane] = q.y;
        self.z.0[lane] = q.z;
    }
}

impl Default for Quat<Lanes> {
    fn default() -> Self {
        Self::new(Lanes([1.0; LANES]), Lanes::ZERO, Lanes::ZERO, Lanes::ZERO)
    }
}

#[doc(hidden)]
impl Vec3 {
    #[inline(always)]
    pub fn in_every_lane<S: Simd>(self, s: S) -> Vec3<Wide<S>> {
        Vec3::new(Wide::splat(s, self.x), Wide::splat(s, self.y), Wide::splat(s, self.z))
    }
}
