//! Named groups of at most eight numbers, which one object stores as a row and eight objects as lanes.

use fearless_simd::Simd;

use super::{LANES, Lanes, Wide};
use crate::math::Sym3;
use crate::{Quat, Real, Vec3};

/// A value that occupies consecutive places of a row.
pub trait Part<T>: Sized {
    fn take(row: &[T; LANES], at: &mut usize) -> Self;
    fn put(self, row: &mut [T; LANES], at: &mut usize);
}

macro_rules! single {
    ($type:ty $(, $level:ident)?) => {
        impl$(<$level: Simd>)? Part<$type> for $type {
            #[inline(always)]
            fn take(row: &[Self; LANES], at: &mut usize) -> Self {
                *at += 1;
                row[*at - 1]
            }
            #[inline(always)]
            fn put(self, row: &mut [Self; LANES], at: &mut usize) {
                *at += 1;
                row[*at - 1] = self;
            }
        }
    };
}

single!(Real);
single!(Wide<S>, S);

macro_rules! parts {
    ($type:ident: $($field:ident),*) => {
        impl<T: $crate::lanes::Part<T>> $crate::lanes::Part<T> for $type<T> {
            #[inline(always)]
            fn take(row: &[T; $crate::lanes::LANES], at: &mut usize) -> Self {
                Self { $($field: $crate::lanes::Part::take(row, at)),* }
            }
            #[inline(always)]
            fn put(self, row: &mut [T; $crate::lanes::LANES], at: &mut usize) {
                $($crate::lanes::Part::put(self.$field, row, at);)*
            }
        }
    };
}
pub(crate) use parts;

parts!(Vec3: x, y, z);
parts!(Quat: w, x, y, z);
parts!(Sym3: diagonal, xy, xz, yz);

/// One number for each of a manifold's points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Four<T>(pub [T; 4]);

impl<T: Part<T>> Part<T> for Four<T> {
    #[inline(always)]
    fn take(row: &[T; LANES], at: &mut usize) -> Self {
        Self([T::take(row, at), T::take(row, at), T::take(row, at), T::take(row, at)])
    }
    #[inline(always)]
    fn put(self, row: &mut [T; LANES], at: &mut usize) {
        for part in self.0 {
            part.put(row, at);
        }
    }
}

impl Four<Lanes> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, s: S) -> Four<Wide<S>> {
        Four([self.0[0].load(s), self.0[1].load(s), self.0[2].load(s), self.0[3].load(s)])
    }
}

impl<S: Simd> Four<Wide<S>> {
    #[inline(always)]
    pub fn store(self) -> Four<Lanes> {
        Four([self.0[0].store(), self.0[1].store(), self.0[2].store(), self.0[3].store()])
    }
}

/// Declares a struct over a number type, with `load` and `store`. If it fits in a row, it can be gathered.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident<T> { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<T> { $($(#[$field_doc])* pub $field: $type),* }

        impl Default for $name<$crate::lanes::Lanes> {
            fn default() -> Self {
                Self { $($field: Default::default()),* }
            }
        }

        $crate::lanes::load_and_store!($name: $($field),*);
        $crate::lanes::parts!($name: $($field),*);
    };
}
pub(crate) use record;

impl Lanes {
    /// The row that holds one object's record.
    #[inline(always)]
    pub fn pack(record: impl Part<Real>) -> Self {
        let mut row = Self::ZERO;
        record.put(&mut row.0, &mut 0);
        row
    }

    /// The record that this row holds.
    #[inline(always)]
    pub fn unpack<R: Part<Real>>(&self) -> R {
        R::take(&self.0, &mut 0)
    }
}

/// The records in the rows `row(0)` to `row(7)`, in lanes.
#[inline(always)]
pub fn gather_record<'a, S: Simd, R: Part<Wide<S>>>(s: S, row: impl Fn(usize) -> &'a Lanes) -> R {
    R::take(&super::gather(s, [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)]), &mut 0)
}

/// Each lane's record as a row.
#[inline(always)]
pub fn rows_of<S: Simd>(s: S, record: impl Part<Wide<S>>) -> [Wide<S>; LANES] {
    let mut columns = [Wide::splat(s, 0.0); LANES];
    record.put(&mut columns, &mut 0);
    super::transpose(s, columns)
}
