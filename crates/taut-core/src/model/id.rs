//! Ids that know when their object is gone.

use std::fmt;

use crate::Error;
use crate::arena::Arena;

macro_rules! id {
    ($name:ident, $noun:literal) => {
        #[doc = concat!("Names a ", $noun, " of one world. After its removal, every use of the id is an error.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            #[doc(hidden)]
            pub slot: u32,
            #[doc(hidden)]
            pub generation: u32,
        }

        impl $name {
            #[doc = concat!("A small number for indexing your own tables. A later ", $noun, " may reuse it.")]
            pub fn index(self) -> usize {
                self.slot as usize
            }

            /// The whole id as one number, for storing or sending.
            pub fn to_bits(self) -> u64 {
                u64::from(self.generation) << 32 | u64::from(self.slot)
            }

            /// The id that gave this number.
            pub fn from_bits(bits: u64) -> Self {
                Self { slot: bits as u32, generation: (bits >> 32) as u32 }
            }

            #[doc(hidden)]
            pub fn at<T>(arena: &Arena<T>, slot: u32) -> Self {
                Self { slot, generation: arena.generations[slot as usize] }
            }

            #[doc(hidden)]
            pub fn find<T>(self, arena: &Arena<T>) -> Result<u32, Error> {
                let alive = arena.holds(self.slot) && arena.generations[self.index()] == self.generation;
                if alive { Ok(self.slot) } else { Err(Error::gone(self)) }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($noun, " {}"), self.slot)
            }
        }
    };
}

id!(BodyId, "body");
id!(ColliderId, "collider");
id!(JointId, "joint");

impl BodyId {
    /// The fixed body at the origin that every world has. Join a body to it to pin it in place.
    pub const WORLD: Self = Self { slot: 0, generation: 1 };
}
