//! A slice that the tasks of one stage write to at once.
//!
//! The access rule: **while a task holds an item mutably, nothing else refers to that item.** The compiler cannot check
//! it, so every access is `unsafe`. The engine wraps them in a few views, each of which can reach only its own items, and
//! debug builds check with [`are_distinct`] that no two views of a stage share any.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;

/// Gives tasks access to different items of one slice. Indices are always checked.
pub struct SharedSlice<'a, T> {
    first: *mut T,
    length: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: under the access rule, each item is written by one thread at a time, or only read.
unsafe impl<T: Send + Sync> Sync for SharedSlice<'_, T> {}

impl<T> Clone for SharedSlice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SharedSlice<'_, T> {}

impl<'a, T> SharedSlice<'a, T> {
    /// The 64-byte lines that an item takes.
    pub const LINES: usize = size_of::<T>().div_ceil(64);

    pub fn new(items: &'a mut [T]) -> Self {
        Self { first: items.as_mut_ptr(), length: items.len(), borrow: PhantomData }
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// # Safety
    /// Nothing writes to the item while the reference lives.
    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> &'a T {
        assert!(index < self.length);
        // SAFETY: it is in bounds, and the caller keeps the rule.
        unsafe { &*self.first.add(index) }
    }

    /// # Safety
    /// Nothing else refers to the item while the reference lives.
    #[inline(always)]
    pub unsafe fn get_mut(self, index: usize) -> &'a mut T {
        assert!(index < self.length);
        // SAFETY: it is in bounds, and the caller keeps the rule.
        unsafe { &mut *self.first.add(index) }
    }

    /// # Safety
    /// Nothing else refers to these items while the reference lives.
    #[inline(always)]
    pub unsafe fn slice_mut(self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.length);
        // SAFETY: they are in bounds, and the caller keeps the rule.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(range.start), range.len()) }
    }

    /// Hints that these 64-byte lines of an item will soon be used. Any index will do.
    #[inline(always)]
    pub fn prefetch(self, index: usize, lines: Range<usize>) {
        prefetch(self.first.wrapping_add(index), lines);
    }
}

/// Whether no index occurs twice. It keeps its table, so that a steady step allocates nothing in a debug build either.
pub fn are_distinct(indices: impl IntoIterator<Item = u32>) -> bool {
    thread_local!(static SEEN: RefCell<(u64, Vec<u64>)> = const { RefCell::new((0, Vec::new())) });
    SEEN.with_borrow_mut(|(call, last_call)| {
        *call += 1;
        indices.into_iter().all(|index| {
            let index = index as usize;
            if last_call.len() <= index {
                last_call.resize(4 * (index + 1), 0);
            }
            std::mem::replace(&mut last_call[index], *call) != *call
        })
    })
}

/// Hints that these 64-byte lines, counted from an address, will soon be used. Any address will do.
#[inline(always)]
pub fn prefetch<T>(item: *const T, lines: Range<usize>) {
    for _address in lines.map(|line| item.cast::<i8>().wrapping_add(64 * line)) {
        // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 CPU has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_index_is_found_and_earlier_calls_do_not_count() {
        assert!(are_distinct([3, 900, 0]));
        assert!(are_distinct([900, 3]));
        assert!(!are_distinct([7, 900, 7]));
    }
}
