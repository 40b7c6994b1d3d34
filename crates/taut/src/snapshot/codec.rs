//! Values as little-endian bytes, with no padding.

use std::sync::Arc;

use taut_core::aligned::AlignedVec;
use taut_core::arena::Arena;
use taut_core::collision::shape::{ShapeReader, ShapeWriter};

use super::damaged;
use crate::{Error, Shape};

#[derive(Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    shapes: ShapeWriter,
}

pub(crate) struct Reader<'a> {
    pub bytes: &'a [u8],
    shapes: ShapeReader,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, shapes: ShapeReader::default() }
    }
}

pub(crate) trait Stored: Sized {
    fn put(&self, out: &mut Writer);
    fn take(from: &mut Reader) -> Result<Self, Error>;
}

/// Stores structs field by field. A field that is left out does not compile; those after `;` are not stored, and are
/// loaded with the value given.
macro_rules! structs {
    ($($type:ty { $($field:ident),* $(,)? $(; $($unstored:ident: $value:expr),* $(,)?)? })*) => {$(
        impl $crate::snapshot::Stored for $type {
            fn put(&self, out: &mut $crate::snapshot::Writer) {
                $($crate::snapshot::Stored::put(&self.$field, out);)*
            }

            fn take(from: &mut $crate::snapshot::Reader) -> Result<Self, $crate::Error> {
                Ok(Self { $($field: $crate::snapshot::Stored::take(from)?,)* $($($unstored: $value,)*)? })
            }
        }
    )*};
}

/// Stores enums as a tag and the variant's fields.
macro_rules! enums {
    ($($type:ty { $($tag:literal $variant:ident $(($value:ident))? $({ $($field:ident),* })?),* $(,)? })*) => {$(
        impl Stored for $type {
            fn put(&self, out: &mut Writer) {
                match self {$(
                    Self::$variant $(($value))? $({ $($field),* })? => {
                        out.bytes.push($tag);
                        $($value.put(out);)?
                        $($($field.put(out);)*)?
                    }
                )*}
            }

            fn take(from: &mut Reader) -> Result<Self, Error> {
                match u8::take(from)? {
                    $($tag => {
                        $(let $value = Stored::take(from)?;)?
                        Ok(Self::$variant $(($value))? $({ $($field: Stored::take(from)?),* })?)
                    })*
                    tag => Err($crate::snapshot::damaged(format_args!("marked with {tag}, which is no {}", stringify!($type)))),
                }
            }
        }
    )*};
}

pub(crate) use {enums, structs};

#[cold]
fn cut_short() -> Error {
    damaged("cut short")
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            #[inline]
            fn put(&self, out: &mut Writer) {
                out.bytes.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn take(from: &mut Reader) -> Result<Self, Error> {
                let (head, rest) = from.bytes.split_first_chunk().ok_or_else(cut_short)?;
                from.bytes = rest;
                Ok(Self::from_le_bytes(*head))
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, f32, f64);

/// Every count is of things that have 32-bit slots.
impl Stored for usize {
    fn put(&self, out: &mut Writer) {
        (*self as u32).put(out);
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        Ok(u32::take(from)? as usize)
    }
}

impl Stored for bool {
    fn put(&self, out: &mut Writer) {
        out.bytes.push(u8::from(*self));
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        match u8::take(from)? {
            flag @ (0 | 1) => Ok(flag == 1),
            flag => Err(damaged(format_args!("marked with {flag}, which is neither true nor false"))),
        }
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Writer) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        bool::take(from)?.then(|| T::take(from)).transpose()
    }
}

impl<T: Stored> Stored for Box<T> {
    fn put(&self, out: &mut Writer) {
        T::put(self, out);
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        T::take(from).map(Self::new)
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        Ok((A::take(from)?, B::take(from)?))
    }
}

impl<T: Stored + Copy, const N: usize> Stored for [T; N] {
    fn put(&self, out: &mut Writer) {
        self.iter().for_each(|value| value.put(out));
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        let mut values = [T::take(from)?; N];
        for value in &mut values[1..] {
            *value = T::take(from)?;
        }
        Ok(values)
    }
}

macro_rules! lists {
    ($($type:ident),*) => {$(
        impl<T: Stored> Stored for $type<T> {
            fn put(&self, out: &mut Writer) {
                self.len().put(out);
                self.iter().for_each(|value| value.put(out));
            }

            fn take(from: &mut Reader) -> Result<Self, Error> {
                let (count, mut values) = (usize::take(from)?, Self::default());
                // A false count claims little more memory than the bytes themselves take.
                values.reserve_exact(count.min(2 * from.bytes.len() / size_of::<T>()));
                for _ in 0..count {
                    values.push(T::take(from)?);
                }
                Ok(values)
            }
        }
    )*};
}

lists!(Vec, AlignedVec);

impl<T: Stored> Stored for Arena<T> {
    fn put(&self, out: &mut Writer) {
        self.items.put(out);
        self.generations.put(out);
        self.free.put(out);
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        Ok(Self { items: Stored::take(from)?, generations: Stored::take(from)?, free: Stored::take(from)? })
    }
}

impl Stored for Shape {
    fn put(&self, out: &mut Writer) {
        out.shapes.write(self, &mut out.bytes);
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        from.shapes.read(&mut from.bytes)
    }
}

impl<T: Stored> Stored for Arc<T> {
    fn put(&self, out: &mut Writer) {
        T::put(self, out);
    }

    fn take(from: &mut Reader) -> Result<Self, Error> {
        T::take(from).map(Self::new)
    }
}
