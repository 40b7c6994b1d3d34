//! Finds the colliders whose fat boxes have come to overlap.
//!
//! A pair is new when its boxes overlap now and did not at the last search, so no set of pairs is kept, and no result
//! depends on the trees' shape.

mod search;
#[cfg(test)]
mod tests;

use crate::collision::bvh::{Aabb, Tree};
use crate::collision::filter::LayerMask;
use crate::lanes::Level;
use crate::rewind::{Tracked, rewind};
use crate::threads::{SharedSlice, ThreadPool, are_distinct};
use crate::{Real, Vec3};

const MOVING: usize = 0;
const FIXED: usize = 1;
/// Once more than one in this many items has moved, it is cheaper to treat them all as moved.
const BULK: usize = 5;
/// Fewer moves than this are not worth sharing among threads.
const SHARED_MOVES: usize = 512;

#[derive(Clone, Copy, Default)]
struct Entry {
    fat: Aabb,
    present: bool,
    fixed: bool,
    /// Whether the item is in the list of those that moved.
    listed: bool,
}

/// One tree for fixed colliders and one for the rest. Items are collider slots.
#[derive(Clone, Default)]
pub struct BroadPhase {
    trees: [Tree; 2],
    entries: Tracked<Entry>,
    moved: Vec<u32>,
    /// Whether all items of the moving tree count as moved, listed or not.
    in_bulk: bool,
    scratch: search::Scratch,
}

rewind!(BroadPhase => SavedBroadPhase {
    tracked { trees: [Tree; 2], entries: Tracked<Entry> }
    copied { moved: Vec<u32>, in_bulk: bool }
    scratch { scratch }
});

/// All that is known of an item, from which the trees can be built again.
#[derive(Clone, Copy, PartialEq)]
pub struct Record {
    pub fat: Aabb,
    /// Its box at the last search, if it has changed since.
    pub before: Option<Aabb>,
    pub fixed: bool,
    pub mask: LayerMask,
}

impl BroadPhase {
    /// The broad phase that has these records, item by item.
    pub fn from_records(records: &[Option<Record>]) -> Self {
        let mut broad = Self::default();
        broad.entries.grow_to(records.len(), Entry::default());
        let present = || (0..).zip(records).filter_map(|(item, record)| Some((item, (*record)?)));
        for (index, tree) in broad.trees.iter_mut().enumerate() {
            let own = present().filter(|(_, record)| usize::from(record.fixed) == index);
            tree.fill(own.map(|(item, record)| (item, record.fat, record.mask)));
        }
        for (item, Record { fat, before, fixed, .. }) in present() {
            broad.entries[item as usize] = Entry { fat, present: true, fixed, listed: false };
            broad.trees[usize::from(fixed)].remember(item, &before.unwrap_or(fat));
            if before.is_some() {
                broad.list(item);
            }
        }
        broad
    }

    /// None for an absent item.
    pub fn record(&self, item: u32) -> Option<Record> {
        let &Entry { fat, fixed, .. } = self.entries.get(item as usize).filter(|entry| entry.present)?;
        let tree = &self.trees[usize::from(fixed)];
        let (node, lane) = tree.place(item);
        let before = Some(tree.before(node).lane(lane)).filter(|before| *before != fat);
        Some(Record { fat, before, fixed, mask: tree.item_mask(item) })
    }

    /// The items up to the highest that was ever inserted.
    pub fn items(&self) -> std::ops::Range<u32> {
        0..self.entries.len() as u32
    }

    /// Adds an item that is absent. All its pairs will be new.
    pub fn insert(&mut self, item: u32, fat: Aabb, fixed: bool, mask: LayerMask) {
        let index = item as usize;
        self.entries.grow_to(index + 1, Entry::default());
        debug_assert!(!self.entries[index].present);
        self.entries[index] = Entry { fat, present: true, fixed, ..self.entries[index] };
        self.list(item);
        self.trees[usize::from(fixed)].insert(item, fat, mask);
    }

    pub fn remove(&mut self, item: u32) {
        let entry = &mut self.entries[item as usize];
        debug_assert!(entry.present);
        entry.present = false;
        entry.fat = Aabb::EMPTY;
        self.trees[usize::from(entry.fixed)].remove(item);
    }

    /// Moves an item in constant time. Queries miss the move until [`settle`](Self::settle).
    #[inline]
    fn update(&mut self, item: u32, fat: Aabb) {
        let entry = &mut self.entries[item as usize];
        entry.fat = fat;
        self.trees[usize::from(entry.fixed)].update(item, &fat);
        self.list(item);
    }

    /// Moves an item, and leaves queries exact.
    pub fn update_now(&mut self, item: u32, fat: Aabb) {
        self.update(item, fat);
        self.trees.iter_mut().for_each(Tree::repair);
    }

    /// Moves the items in these lists, and leaves queries exact and the lists empty.
    ///
    /// # Safety
    /// No item is there twice.
    #[allow(unsafe_code)]
    pub unsafe fn update_many(
        &mut self,
        pool: &mut ThreadPool,
        lists: &mut [impl AsMut<Vec<(u32, Aabb)>> + Send + Sync],
    ) {
        debug_assert!(are_distinct(lists.iter_mut().flat_map(|list| list.as_mut().iter().map(|&(item, _)| item))));
        let count: usize = lists.iter_mut().map(|list| list.as_mut().len()).sum();
        if count == 0 {
            return;
        }
        let in_bulk = count * BULK > self.trees[MOVING].len();
        if in_bulk {
            let items = lists.iter_mut().flat_map(|list| list.as_mut().iter().map(|&(item, _)| item));
            let entries = SharedSlice::new(self.entries.slice_mut(items));
            pool.chunks(lists, if count < SHARED_MOVES { lists.len() } else { 1 }, |_, lists| {
                for list in lists {
                    list.as_mut().retain(|&(item, fat)| {
                        // SAFETY: no other task has this item.
                        let entry = unsafe { entries.get_mut(item as usize) };
                        entry.fat = fat;
                        entry.fixed
                    });
                }
            });
        }
        lists.iter_mut().flat_map(|list| list.as_mut().drain(..)).for_each(|(item, fat)| self.update(item, fat));
        if in_bulk {
            self.in_bulk = true;
            self.trees[MOVING].update_all(pool, |item| self.entries[item as usize].fat);
        }
        self.settle();
    }

    /// Makes queries exact after updates.
    fn settle(&mut self) {
        self.trees.iter_mut().for_each(Tree::settle);
    }

    #[inline(always)]
    pub fn fat(&self, item: u32) -> &Aabb {
        &self.entries[item as usize].fat
    }

    /// Sets `out` to the sorted pairs (low, high), not both fixed, that overlap now, did not at the last call, and pass
    /// their masks and `accept`. If there are over `most`, it returns false, and the call does not count.
    pub fn find_new_pairs(
        &mut self,
        pool: &mut ThreadPool,
        level: Level,
        accept: &(impl Fn(u32, u32) -> bool + Sync),
        most: usize,
        out: &mut Vec<(u32, u32)>,
    ) -> bool {
        self.settle();
        self.in_bulk |= self.moved.len() * BULK > self.trees[MOVING].len();
        if !self.search(pool, level, accept, most, out) {
            return false;
        }
        if std::mem::take(&mut self.in_bulk) {
            self.trees[MOVING].remember_all(pool);
        }
        for item in self.moved.drain(..) {
            let entry = &mut self.entries[item as usize];
            entry.listed = false;
            if entry.present {
                self.trees[usize::from(entry.fixed)].remember(item, &entry.fat);
            }
        }
        true
    }

    /// Visits each item whose fat box overlaps `area`, in an order that must not reach any result.
    pub fn overlaps(&self, area: &Aabb, fixed_only: bool, mut visit: impl FnMut(u32)) {
        self.trees[FIXED].bvh().overlaps(area, &mut visit);
        if !fixed_only {
            self.trees[MOVING].bvh().overlaps(area, &mut visit);
        }
    }

    /// As [`Bvh::cast`](crate::collision::bvh::Bvh::cast), over all items.
    pub fn cast(&self, origin: Vec3<f64>, path: Vec3, padding: Vec3, mut visit: impl FnMut(u32, Real) -> Real) {
        let sweep = crate::collision::bvh::Sweep::new(origin, path, padding);
        let best = self.trees[FIXED].bvh().sweep(&sweep, 1.0, &mut visit);
        self.trees[MOVING].bvh().sweep(&sweep, best, &mut visit);
    }

    /// As [`Bvh::nearest`](crate::collision::bvh::Bvh::nearest), over all items.
    pub fn nearest(&self, point: Vec3<f64>, within: Real, mut visit: impl FnMut(u32, Real) -> Real) {
        let best = self.trees[FIXED].bvh().nearest(point, within, &mut visit);
        self.trees[MOVING].bvh().nearest(point, best, &mut visit);
    }

    #[inline]
    fn list(&mut self, item: u32) {
        if !std::mem::replace(&mut self.entries[item as usize].listed, true) {
            self.moved.push(item);
        }
    }
}
