//! Ids that know when their object is gone, and the storage behind them.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::Error;
use crate::aligned::AlignedVec;

/// Stands for no slot.
pub const NONE: u32 = u32::MAX;

macro_rules! id {
    ($name:ident, $noun:literal) => {
        #[doc = concat!("Names a ", $noun, " of one world. After its removal, every use of the id is an error.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            pub slot: u32,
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

            pub fn at<T>(arena: &Arena<T>, slot: u32) -> Self {
                Self { slot, generation: arena.generations[slot as usize] }
            }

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

/// Items that keep their slots. A slot's generation is odd while it is in use.
#[derive(Clone, Debug)]
pub struct Arena<T> {
    pub items: AlignedVec<T>,
    pub generations: Vec<u32>,
    pub free: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { items: AlignedVec::default(), generations: Vec::new(), free: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn insert(&mut self, item: T) -> u32 {
        let Some(slot) = self.free.pop() else {
            self.items.push(item);
            self.generations.push(1);
            return self.items.len() as u32 - 1;
        };
        self[slot] = item;
        self.renew(slot);
        slot
    }

    /// Frees the slot. Its item stays readable until the slot is reused.
    pub fn remove(&mut self, slot: u32) {
        debug_assert!(self.holds(slot));
        self.renew(slot);
        self.free.push(slot);
    }

    fn renew(&mut self, slot: u32) {
        self.generations[slot as usize] = self.generations[slot as usize].wrapping_add(1);
    }

    pub fn holds(&self, slot: u32) -> bool {
        self.generations.get(slot as usize).is_some_and(|generation| generation % 2 == 1)
    }

    pub fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    /// The slots in use, in order.
    pub fn slots(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.items.len() as u32).filter(|&slot| self.holds(slot))
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, slot: u32) -> &T {
        &self.items[slot as usize]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.items[slot as usize]
    }
}

/// The slots of a linked list, given the first and how to find the next.
pub fn chain(first: u32, next: impl Fn(u32) -> u32) -> impl Iterator<Item = u32> {
    let present = |slot| (slot != NONE).then_some(slot);
    std::iter::successors(present(first), move |&slot| present(next(slot)))
}
