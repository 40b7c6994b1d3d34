//! A slice that the tasks of one stage write to at once.

use std::marker::PhantomData;
use std::ops::Range;

/// Gives tasks access to different items of one slice.
///
/// The compiler cannot check the rule that makes this sound, so the type stays inside the crate: **while a task holds
/// an item from `own` or `run`, nothing else refers to that item.** Each user rests on one of three facts: ranges do not
/// overlap; a list holds no index twice; or constraints of one colour share no moving body. Debug builds check the last
/// two whenever the step's plan is made. Indices are always checked.
pub struct Shared<'a, T> {
    first: *mut T,
    length: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: under the rule above, each item is used by one thread at a time, or only read.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<T> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self { first: items.as_mut_ptr(), length: items.len(), borrow: PhantomData }
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// An item that no task is writing.
    #[inline(always)]
    pub fn read(self, index: usize) -> &'a T
    where
        T: Sync,
    {
        assert!(index < self.length);
        // SAFETY: in bounds, and not being written, by the type's rule.
        unsafe { &*self.first.add(index) }
    }

    /// An item that is this task's alone.
    #[inline(always)]
    pub fn own(self, index: usize) -> &'a mut T {
        assert!(index < self.length);
        // SAFETY: in bounds, and unaliased by the type's rule.
        unsafe { &mut *self.first.add(index) }
    }

    /// The 64-byte lines that an item takes.
    #[inline(always)]
    pub fn lines(self) -> usize {
        size_of::<T>().div_ceil(64)
    }

    /// Hints that these 64-byte lines of an item will soon be used. Any index will do.
    #[inline(always)]
    pub fn prefetch(self, index: usize, lines: Range<usize>) {
        prefetch(self.first.wrapping_add(index), lines);
    }

    /// A run of items that is this task's alone.
    #[inline(always)]
    pub fn run(self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.length);
        // SAFETY: in bounds, and unaliased by the type's rule.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(range.start), range.len()) }
    }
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
