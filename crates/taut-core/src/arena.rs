//! Lists whose items keep their slots.

use std::ops::{Index, IndexMut};

use crate::rewind::{Rewind, Tracked, Version};

/// Stands for no slot.
pub const NONE: u32 = u32::MAX;

/// Items that keep their slots. A slot's generation is odd while it is in use.
#[derive(Clone)]
pub struct Arena<T> {
    pub items: Tracked<T>,
    pub generations: Tracked<u32>,
    pub free: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { items: Tracked::default(), generations: Tracked::default(), free: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn insert(&mut self, item: T) -> u32 {
        self.insert_tagged(item, 0)
    }

    /// A slot that is new starts with the tag in the upper half of its generation.
    #[inline]
    pub fn insert_tagged(&mut self, item: T, tag: u16) -> u32 {
        let Some(slot) = self.free.pop() else {
            self.items.push(item);
            self.generations.push(u32::from(tag) << 16 | 1);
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

    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    /// The slots in use, in order.
    pub fn slots(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.items.len() as u32).filter(|&slot| self.holds(slot))
    }
}

impl<T: Clone> Rewind for Arena<T> {
    type Saved = (Version<T>, Version<u32>, Vec<u32>);

    fn save(&self) -> Self::Saved {
        (self.items.save(), self.generations.save(), self.free.clone())
    }

    fn restore(&mut self, (items, generations, free): &Self::Saved) {
        self.items.restore(items);
        self.generations.restore(generations);
        self.free.clone_from(free);
    }

    fn age(&mut self) {
        self.items.age();
        self.generations.age();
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

/// Sets a slot's entry in a list that runs beside an arena, and grows the list if the slot is a new one.
#[macro_export]
macro_rules! set_slot {
    ($list:expr, $slot:expr, $value:expr) => {
        if $slot as usize == $list.len() { $list.push($value) } else { $list[$slot as usize] = $value }
    };
}
