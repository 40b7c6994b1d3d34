//! Enums that come from C, where they may hold any number.

use std::mem::MaybeUninit;

use taut::Error;

/// A `repr(u32)` enum whose values run from zero to `LAST`.
pub(crate) trait CEnum: Copy {
    const NAME: &str;
    const LAST: Self;
}

pub(crate) unsafe fn checked<T: CEnum>(field: &str, given: MaybeUninit<T>) -> Result<T, Error> {
    let number = given.as_ptr().cast::<u32>().read();
    let last = std::mem::transmute_copy::<T, u32>(&T::LAST);
    if number > last {
        return Err(Error::invalid(field, number as i32, format_args!("give a {}, from 0 to {last}", T::NAME)));
    }
    Ok(given.assume_init())
}

/// Implements [`CEnum`]. Given the engine's enum and the variants that the two share, it also converts both ways, so that
/// a variant that one of them lacks does not compile.
macro_rules! c_enum {
    ($ours:ident ends with $last:ident) => {
        impl $crate::enums::CEnum for $ours {
            const NAME: &str = stringify!($ours);
            const LAST: Self = Self::$last;
        }
    };
    ($ours:ident = $theirs:ident: $($variant:ident),+) => {
        impl $crate::enums::CEnum for $ours {
            const NAME: &str = stringify!($ours);
            const LAST: Self = *[$(Self::$variant),+].last().unwrap();
        }

        impl From<$ours> for $theirs {
            fn from(value: $ours) -> Self {
                match value {
                    $($ours::$variant => Self::$variant),+
                }
            }
        }

        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                match value {
                    $($theirs::$variant => Self::$variant),+
                }
            }
        }
    };
}

pub(crate) use c_enum;
