//! Saves and restores records at a cost that follows what changed.
//!
//! A [`Tracked`] list that has been saved keeps a shared copy of itself, its base, and a journal of the items that have been
//! written since. A saved version is that base and those items. So the level and the sleepers are copied once.

use std::fmt;
use std::ops::{Deref, Index, IndexMut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use crate::aligned::AlignedVec;

/// A list takes a new base once one in this many of its items is changed and idle, and at least `FEW`. Each save copies
/// those for nothing, and a new base copies all.
const IDLE_SHARE: usize = 32;
const FEW: usize = 64;
/// The steps after which a journal that nothing has used is dropped.
const UNUSED_STEPS: u32 = 600;

pub trait Rewind {
    type Saved: Clone;

    fn save(&self) -> Self::Saved;
    fn restore(&mut self, saved: &Self::Saved);
    /// Ends a step, and drops the journals that no longer pay.
    fn age(&mut self);
}

/// Implements [`Rewind`] field by field. A field that is left out does not compile.
macro_rules! rewind {
    ($type:ident => $saved:ident {
        tracked { $($tracked:ident: $tracked_type:ty),* $(,)? }
        copied { $($copied:ident: $copied_type:ty),* $(,)? }
        $(scratch { $($scratch:ident),* })?
    }) => {
        #[derive(Clone)]
        pub struct $saved {
            $($tracked: <$tracked_type as $crate::rewind::Rewind>::Saved,)*
            $($copied: $copied_type,)*
        }

        impl $crate::rewind::Rewind for $type {
            type Saved = $saved;

            fn save(&self) -> $saved {
                let Self { $($tracked,)* $($copied,)* $($($scratch: _,)*)? } = self;
                $saved { $($tracked: $tracked.save(),)* $($copied: Clone::clone($copied),)* }
            }

            fn restore(&mut self, saved: &$saved) {
                $(self.$tracked.restore(&saved.$tracked);)*
                $(self.$copied.clone_from(&saved.$copied);)*
            }

            fn age(&mut self) {
                $(self.$tracked.age();)*
            }
        }
    };
}
pub(crate) use rewind;

impl<T: Rewind, const N: usize> Rewind for [T; N] {
    type Saved = [T::Saved; N];

    fn save(&self) -> Self::Saved {
        self.each_ref().map(T::save)
    }

    fn restore(&mut self, saved: &Self::Saved) {
        self.iter_mut().zip(saved).for_each(|(own, saved)| own.restore(saved));
    }

    fn age(&mut self) {
        self.iter_mut().for_each(T::age);
    }
}

/// A list that knows which of its items were written. Until it is first saved, that costs one test for each write.
pub struct Tracked<T> {
    items: AlignedVec<T>,
    journal: OnceLock<Journal<T>>,
}

struct Base<T> {
    items: AlignedVec<T>,
    /// For [`Tracked::sum`].
    sum: OnceLock<u64>,
}

struct Journal<T> {
    /// It is never longer than the list. Items beyond it count as changed.
    base: Arc<Base<T>>,
    /// The items that may differ from the base's, in the order in which they were first written.
    changed: Vec<u32>,
    /// For each item of the base, the step in which it was last written, or zero if it is not among those.
    written: Vec<u32>,
    /// Counted from 1.
    step: u32,
    /// How many items were written in this step.
    busy: usize,
    last_used: AtomicU32,
    /// The list as it is, if it has been saved or restored since it was last written.
    latest: OnceLock<Version<T>>,
}

/// A [`Tracked`] list as it once was.
pub type Version<T> = Arc<Changes<T>>;

pub struct Changes<T> {
    base: Arc<Base<T>>,
    changed: Vec<u32>,
    /// Those items, and then the ones beyond the base.
    items: AlignedVec<T>,
}

impl<T> Journal<T> {
    fn new(base: Arc<Base<T>>) -> Self {
        let written = vec![0; base.items.len()];
        Self {
            base,
            changed: Vec::new(),
            written,
            step: 1,
            busy: 0,
            last_used: AtomicU32::new(1),
            latest: OnceLock::new(),
        }
    }

    #[inline]
    fn note(&mut self, index: usize) {
        self.latest.take();
        if let Some(written) = self.written.get_mut(index).filter(|written| **written != self.step) {
            self.busy += 1;
            if std::mem::replace(written, self.step) == 0 {
                self.changed.push(index as u32);
            }
        }
    }
}

impl<T> Tracked<T> {
    #[inline]
    pub fn push(&mut self, item: T) {
        self.journal.get_mut().into_iter().for_each(|journal| journal.note(self.items.len()));
        self.items.push(item);
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        (index < self.len()).then(|| &mut self[index])
    }

    #[inline]
    pub fn has_journal(&self) -> bool {
        self.journal.get().is_some()
    }

    /// All the items. Only those that are named in `written`, here or earlier in the step, may be written.
    #[inline]
    pub fn slice_mut(&mut self, written: impl IntoIterator<Item = u32>) -> &mut [T] {
        if let Some(journal) = self.journal.get_mut() {
            written.into_iter().for_each(|index| journal.note(index as usize));
        }
        &mut self.items
    }

    pub fn capacity(&self) -> usize {
        self.items.capacity()
    }

    /// For any change at all. The next save copies the whole list.
    pub fn untracked(&mut self) -> &mut AlignedVec<T> {
        self.journal.take();
        &mut self.items
    }
}

impl<T: Clone> Tracked<T> {
    /// Makes it at least this long.
    #[inline]
    pub fn grow_to(&mut self, length: usize, item: T) {
        if self.items.len() < length {
            self.journal.get_mut().into_iter().for_each(|journal| journal.note(self.items.len()));
            self.items.resize(length, item);
        }
    }

    fn journal(&self) -> &Journal<T> {
        let start = || Journal::new(Arc::new(Base { items: self.items.clone(), sum: OnceLock::new() }));
        let journal = self.journal.get_or_init(start);
        journal.last_used.store(journal.step, Relaxed);
        journal
    }

    /// Σ term(index, item), which wraps. A list must always be given the same `term`, since the base's sum is kept.
    #[inline]
    pub fn sum(&self, term: impl Fn(usize, &T) -> u64) -> u64 {
        let Journal { base, changed, .. } = self.journal();
        let sum_from = |items: &[T], first: usize| {
            (first..items.len()).fold(0, |sum: u64, index| sum.wrapping_add(term(index, &items[index])))
        };
        let mut sum = base.sum.get_or_init(|| sum_from(&base.items, 0)).wrapping_add(sum_from(self, base.items.len()));
        for index in changed.iter().map(|&index| index as usize) {
            sum = sum.wrapping_add(term(index, &self.items[index])).wrapping_sub(term(index, &base.items[index]));
        }
        sum
    }
}

impl<T: Clone> Rewind for Tracked<T> {
    type Saved = Version<T>;

    fn save(&self) -> Version<T> {
        let Journal { base, changed, latest, .. } = self.journal();
        Arc::clone(latest.get_or_init(|| {
            let beyond = &self.items[base.items.len()..];
            let mut items = AlignedVec::default();
            items.reserve_exact(changed.len() + beyond.len());
            items.extend(changed.iter().map(|&index| self.items[index as usize].clone()));
            items.extend_from_slice(beyond);
            Arc::new(Changes { base: Arc::clone(base), changed: changed.clone(), items })
        }))
    }

    fn restore(&mut self, saved: &Version<T>) {
        let Self { items, journal } = self;
        let base = &saved.base.items;
        if !journal.get().is_some_and(|journal| Arc::ptr_eq(&journal.base, &saved.base)) {
            items.clear();
            items.extend_from_slice(base);
            *journal = OnceLock::from(Journal::new(Arc::clone(&saved.base)));
        }
        let Some(journal) = journal.get_mut() else { return };
        *journal.last_used.get_mut() = journal.step;
        if journal.latest.get().is_some_and(|latest| Arc::ptr_eq(latest, saved)) {
            return;
        }
        // A journal only grows between restores, so the saved one is mostly the start of this one.
        let common = if journal.changed.starts_with(&saved.changed) { saved.changed.len() } else { 0 };
        for index in journal.changed.drain(common..).map(|index| index as usize) {
            items[index].clone_from(&base[index]);
            journal.written[index] = 0;
        }
        saved.changed[common..].iter().for_each(|&index| journal.note(index as usize));
        let (changed, beyond) = saved.items.split_at(saved.changed.len());
        for (&index, item) in saved.changed.iter().zip(changed) {
            items[index as usize].clone_from(item);
        }
        items.truncate(base.len());
        items.extend_from_slice(beyond);
        journal.latest = OnceLock::from(Arc::clone(saved));
    }

    #[inline]
    fn age(&mut self) {
        let Some(journal) = self.journal.get_mut() else { return };
        let changes = journal.changed.len() + (self.items.len() - journal.written.len());
        let is_wasteful = changes > 2 * std::mem::take(&mut journal.busy) + FEW + self.items.len() / IDLE_SHARE;
        let is_unused = journal.step - *journal.last_used.get_mut() > UNUSED_STEPS;
        if is_wasteful || is_unused || journal.step == u32::MAX {
            self.journal.take();
        } else {
            journal.step += 1;
        }
    }
}

impl<T> Default for Tracked<T> {
    fn default() -> Self {
        AlignedVec::default().into()
    }
}

impl<T> From<AlignedVec<T>> for Tracked<T> {
    fn from(items: AlignedVec<T>) -> Self {
        Self { items, journal: OnceLock::new() }
    }
}

/// A copy has no journal.
impl<T: Clone> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        self.items.clone().into()
    }
}

impl<T: PartialEq> PartialEq for Tracked<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Tracked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(f)
    }
}

impl<T> Deref for Tracked<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<usize> for Tracked<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Tracked<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        if let Some(journal) = self.journal.get_mut() {
            journal.note(index);
        }
        &mut self.items[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn term(index: usize, item: &u64) -> u64 {
        item.wrapping_mul(2 * index as u64 + 1)
    }

    #[test]
    fn any_version_comes_back_after_any_writes_and_restores() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut tracked = Tracked::default();
        let mut plain = Vec::new();
        let mut versions = vec![(tracked.save(), plain.clone())];
        for _ in 0..20_000 {
            let value = dice.u64(..);
            match dice.u8(..100) {
                0..20 => {
                    tracked.push(value);
                    plain.push(value);
                }
                20..90 if !plain.is_empty() => {
                    let index = dice.usize(..plain.len());
                    tracked[index] = value;
                    plain[index] = value;
                }
                90..95 => tracked.age(),
                95..99 => versions.push((tracked.save(), plain.clone())),
                _ => {
                    let (version, then) = &versions[dice.usize(versions.len().saturating_sub(9)..versions.len())];
                    tracked.restore(version);
                    plain.clone_from(then);
                }
            }
            assert!(*tracked == *plain);
            let sum = plain.iter().enumerate().fold(0, |sum: u64, (index, item)| sum.wrapping_add(term(index, item)));
            assert_eq!(tracked.sum(term), sum);
        }
    }

    #[test]
    fn a_version_holds_only_what_is_busy_even_if_the_list_grew_after_the_first() {
        let mut tracked = Tracked::default();
        tracked.save();
        tracked.grow_to(10_000, 0);
        for step in 0..5000 {
            (0..10).for_each(|index| tracked[step + index] += 1);
            tracked.age();
            assert!(tracked.save().items.len() <= 20 + FEW + 10_000 / IDLE_SHARE);
        }
    }
}
