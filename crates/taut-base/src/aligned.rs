//! A vector that starts on a cache line and still grows without being copied.
//!
//! The system's allocator grows a large block by remapping its pages, but only if the block asks for no special
//! alignment. A plain `Vec` of aligned items is copied, which doubles its memory for a moment and leaves a hole.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator};
use allocator_api2::vec::Vec;

const LINE: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct AlignedVec<T>(Vec<T, OnLines>);

impl<T> Default for AlignedVec<T> {
    fn default() -> Self {
        Self(Vec::new_in(OnLines))
    }
}

impl<T> Deref for AlignedVec<T> {
    type Target = Vec<T, OnLines>;
    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for AlignedVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Asks for a line more than is needed, and uses it from the first boundary past its start. The byte before that
/// boundary holds the distance to the start.
#[derive(Clone, Copy)]
pub struct OnLines;

fn padded(layout: Layout) -> Result<Layout, AllocError> {
    Layout::from_size_align(layout.size() + LINE, 1).ok().filter(|_| layout.align() <= LINE).ok_or(AllocError)
}

fn margin(block: NonNull<u8>) -> usize {
    LINE - block.addr().get() % LINE
}

/// # Safety
/// `block` has `padded(layout)`.
unsafe fn lend(block: NonNull<u8>, layout: Layout) -> NonNull<[u8]> {
    // SAFETY: the margin is 1 to `LINE` bytes, which the padding covers.
    unsafe {
        block.add(margin(block) - 1).write(margin(block) as u8);
        NonNull::slice_from_raw_parts(block.add(margin(block)), layout.size())
    }
}

/// # Safety
/// `items` came from `lend`.
unsafe fn block_of(items: NonNull<u8>) -> NonNull<u8> {
    // SAFETY: `lend` left the margin there.
    unsafe { items.sub(items.sub(1).read().into()) }
}

// SAFETY: every block comes from the global allocator with `padded` of its layout, and goes back with the same.
unsafe impl Allocator for OnLines {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: a padded layout is never empty.
        unsafe { Ok(lend(NonNull::new(alloc::alloc(padded(layout)?)).ok_or(AllocError)?, layout)) }
    }

    unsafe fn deallocate(&self, items: NonNull<u8>, layout: Layout) {
        if let Ok(layout) = padded(layout) {
            // SAFETY: the caller gives what `lend` did.
            unsafe { alloc::dealloc(block_of(items).as_ptr(), layout) }
        }
    }

    unsafe fn grow(&self, items: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: the caller gives what `lend` did. Either margin and the smaller size fit within either block.
        unsafe {
            let block = block_of(items);
            let old_margin = margin(block_of(items));
            let block = alloc::realloc(block.as_ptr(), padded(old)?, padded(new)?.size());
            let block = NonNull::new(block).ok_or(AllocError)?;
            if margin(block) != old_margin {
                block.add(old_margin).copy_to(block.add(margin(block)), old.size().min(new.size()));
            }
            Ok(lend(block, new))
        }
    }

    unsafe fn shrink(&self, items: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: `grow` serves either way.
        unsafe { self.grow(items, old, new) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Many at once, so that they cannot grow in place and their margins change.
    #[test]
    fn items_survive_growing_and_shrinking_and_stay_on_a_line() {
        let mut lists = vec![(AlignedVec::default(), vec![]); 7];
        let mut dice = fastrand::Rng::with_seed(3);
        for round in 0..2000_u32 {
            let (aligned, plain) = &mut lists[dice.usize(..7)];
            let length = 1 + dice.usize(..if round % 50 == 0 { 100_000 } else { 300 });
            aligned.resize(length, round);
            plain.resize(length, round);
            aligned.shrink_to_fit();
            assert!(aligned[..] == plain[..] && aligned.as_ptr().addr() % LINE == 0);
        }
    }
}
