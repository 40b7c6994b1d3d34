//! Values as little-endian bytes, with no padding.

use taut_core::aligned::AlignedVec;
use taut_core::rewind::Tracked;

use crate::Error;
use crate::persist::damaged;

pub(super) trait Dump: Sized {
    /// A digest of what its bytes mean.
    const LAYOUT: u64;

    fn put(&self, out: &mut Vec<u8>);
    fn take(from: &mut &[u8]) -> Result<Self, Error>;
}

/// FNV-1a over a text, less its white space, and then over the digests of its parts.
pub(super) const fn digest(text: &str, parts: &[u64]) -> u64 {
    const fn mix(hash: u64, word: u64) -> u64 {
        (hash ^ word).wrapping_mul(0x0100_0000_01b3)
    }
    let mut hash = 0xcbf2_9ce4_8422_2325;
    let mut index = 0;
    while index < text.len() {
        // Compilers differ in how `stringify!` spaces its tokens.
        if !text.as_bytes()[index].is_ascii_whitespace() {
            hash = mix(hash, text.as_bytes()[index] as u64);
        }
        index += 1;
    }
    index = 0;
    while index < parts.len() {
        hash = mix(hash, parts[index]).rotate_left(29);
        index += 1;
    }
    hash
}

/// The layout of the field that an accessor gives.
pub(super) const fn layout_of<S, T: Dump>(_: fn(&S) -> &T) -> u64 {
    T::LAYOUT
}

/// Dumps structs field by field. A field that is left out does not compile; those after `;` are not dumped, and are
/// loaded with the value given.
macro_rules! structs {
    ($($(for<$parameter:ident>)? struct $type:ty { $($field:ident),* $(; $($omitted:ident: $value:expr),*)? })*) => {$(
        impl$(<$parameter: Dump>)? Dump for $type {
            const LAYOUT: u64 = digest(stringify!($($field),*), &[$(layout_of(|value: &Self| &value.$field)),*]);

            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn take(from: &mut &[u8]) -> Result<Self, Error> {
                Ok(Self { $($field: Dump::take(from)?,)* $($($omitted: $value,)*)? })
            }
        }
    )*};
}

/// Dumps enums that have no fields as one byte. A variant that is left out does not compile.
macro_rules! enums {
    ($(enum $type:ty { $($tag:literal $variant:ident),* })*) => {$(
        impl Dump for $type {
            const LAYOUT: u64 = digest(stringify!($($tag $variant),*), &[]);

            fn put(&self, out: &mut Vec<u8>) {
                out.push(match self { $(Self::$variant => $tag),* });
            }

            fn take(from: &mut &[u8]) -> Result<Self, Error> {
                match u8::take(from)? {
                    $($tag => Ok(Self::$variant),)*
                    tag => Err(damaged(format_args!("marked with {tag}, which is no {}", stringify!($type)))),
                }
            }
        }
    )*};
}

pub(super) use {enums, structs};

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Dump for $type {
            const LAYOUT: u64 = digest(stringify!($type), &[]);

            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn take(from: &mut &[u8]) -> Result<Self, Error> {
                let (head, rest) = from.split_first_chunk().ok_or_else(|| damaged("cut short"))?;
                *from = rest;
                Ok(Self::from_le_bytes(*head))
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, f32, f64);

/// Every count is of things that have 32-bit slots.
impl Dump for usize {
    const LAYOUT: u64 = u32::LAYOUT;

    fn put(&self, out: &mut Vec<u8>) {
        (*self as u32).put(out);
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        Ok(u32::take(from)? as usize)
    }
}

impl Dump for bool {
    const LAYOUT: u64 = digest("bool", &[]);

    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        match u8::take(from)? {
            flag @ (0 | 1) => Ok(flag == 1),
            flag => Err(damaged(format_args!("marked with {flag}, which is neither true nor false"))),
        }
    }
}

impl<T: Dump> Dump for Option<T> {
    const LAYOUT: u64 = digest("option", &[T::LAYOUT]);

    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        bool::take(from)?.then(|| T::take(from)).transpose()
    }
}

impl<T: Dump> Dump for Box<T> {
    const LAYOUT: u64 = T::LAYOUT;

    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        T::take(from).map(Self::new)
    }
}

impl<T: Dump + Copy, const N: usize> Dump for [T; N] {
    const LAYOUT: u64 = digest("array", &[T::LAYOUT, N as u64]);

    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        let mut values = [T::take(from)?; N];
        for value in &mut values[1..] {
            *value = T::take(from)?;
        }
        Ok(values)
    }
}

macro_rules! lists {
    ($($type:ident),*) => {$(
        impl<T: Dump> Dump for $type<T> {
            const LAYOUT: u64 = digest("list", &[T::LAYOUT]);

            fn put(&self, out: &mut Vec<u8>) {
                self.len().put(out);
                self.iter().for_each(|value| value.put(out));
            }

            fn take(from: &mut &[u8]) -> Result<Self, Error> {
                let count = usize::take(from)?;
                let mut values = Self::default();
                // A false count claims little more memory than the bytes themselves take.
                values.reserve_exact(count.min(2 * from.len() / size_of::<T>()));
                for _ in 0..count {
                    values.push(T::take(from)?);
                }
                Ok(values)
            }
        }
    )*};
}

lists!(Vec, AlignedVec);

impl<T: Dump> Dump for Tracked<T> {
    const LAYOUT: u64 = AlignedVec::<T>::LAYOUT;

    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(from: &mut &[u8]) -> Result<Self, Error> {
        AlignedVec::take(from).map(Self::from)
    }
}
