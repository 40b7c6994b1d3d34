//! One task's share of the pairs, with their manifolds.
#![allow(unsafe_code)]

use std::ops::Range;

use super::Draft;
use crate::arena::{NONE, chain};
use crate::cache::{Constraint, Extras, Manifold, Pair};
use crate::threads::{SharedSlice, ThreadPool, are_distinct};

/// The most pairs in one task. Most take a few nanoseconds, and those that are rebuilt some hundreds.
pub(super) const TASK_PAIRS: usize = 256;
/// How many pairs ahead memory is asked for.
const AHEAD: usize = 24;

/// The records that the tasks write to.
pub(super) struct PairRecords<'a> {
    pub pairs: &'a mut [Pair],
    pub manifolds: &'a mut [Manifold],
    pub extras: &'a mut [Extras],
    pub constraints: &'a mut [Constraint],
}

#[derive(Clone, Copy)]
struct SharedPairs<'a> {
    pairs: SharedSlice<'a, Pair>,
    manifolds: SharedSlice<'a, Manifold>,
    extras: SharedSlice<'a, Extras>,
    constraints: SharedSlice<'a, Constraint>,
}

impl PairRecords<'_> {
    /// Shares out some awake pairs among the threads, and perhaps idle ones too if those `are_all`.
    pub fn each_share<W: Send + Sync>(
        self,
        awake: &[u32],
        are_all: bool,
        pool: &mut ThreadPool,
        scratch: &mut [W],
        task: impl Fn(PairsView, &mut W) + Sync,
    ) {
        debug_assert!(self.are_apart(awake));
        // The order of the visits changes nothing, so when most pairs are awake they are taken as they lie in memory.
        let listed = (!are_all || 2 * awake.len() <= self.pairs.len()).then_some(awake);
        let count = listed.map_or(self.pairs.len(), <[u32]>::len);
        // Some pairs cost a hundred times more than others, so the last task must be a small part of the whole.
        let many = pool.threads() > 1 && count > TASK_PAIRS;
        let size = if many { (count / (64 * pool.threads())).clamp(32, TASK_PAIRS) } else { TASK_PAIRS };
        let shared = SharedPairs {
            pairs: SharedSlice::new(self.pairs),
            manifolds: SharedSlice::new(self.manifolds),
            extras: SharedSlice::new(self.extras),
            constraints: SharedSlice::new(self.constraints),
        };
        pool.ranges_with(count, size, scratch, |range, scratch| {
            // SAFETY: no two ranges overlap, and the cache keeps its pairs apart, as debug builds have just checked.
            task(unsafe { PairsView::new(shared, listed, range) }, scratch);
        });
    }

    /// Whether no pair is listed twice, and no two share a manifold or a place in the graph.
    fn are_apart(&self, awake: &[u32]) -> bool {
        let next = |slot: u32| self.manifolds[slot as usize].next;
        let manifolds = || awake.iter().flat_map(|&pair| chain(self.pairs[pair as usize].first_manifold, next));
        let in_graph = manifolds().map(|slot| self.manifolds[slot as usize].graph_index).filter(|&index| index != NONE);
        are_distinct(awake.iter().copied()) && are_distinct(manifolds()) && are_distinct(in_graph)
    }
}

/// Some pairs, known by their place among these.
pub(super) struct PairsView<'a> {
    shared: SharedPairs<'a>,
    /// The list that `range` is in. With none, it is a range of slots.
    listed: Option<&'a [u32]>,
    range: Range<usize>,
}

impl<'a> PairsView<'a> {
    /// # Safety
    /// While it lives, nothing else refers to these pairs, their manifolds, or those manifolds' extras and constraints.
    unsafe fn new(shared: SharedPairs<'a>, listed: Option<&'a [u32]>, range: Range<usize>) -> Self {
        Self { shared, listed, range }
    }

    /// Visits each pair, with its place. Most need no more, so this loop is kept tight.
    #[inline(always)]
    pub fn for_each(&mut self, mut visit: impl FnMut(usize, &mut Pair)) {
        let pairs = self.shared.pairs;
        match self.listed {
            Some(listed) => {
                for (place, &slot) in listed[self.range.clone()].iter().enumerate() {
                    pairs.prefetch(slot as usize + AHEAD, 0..1);
                    // SAFETY: it is one of this view's, and is lent for the call alone.
                    visit(place, unsafe { pairs.get_mut(slot as usize) });
                }
            }
            None => {
                // SAFETY: they are this view's, and each is lent for one call.
                for (place, pair) in unsafe { pairs.slice_mut(self.range.clone()) }.iter_mut().enumerate() {
                    pairs.prefetch(self.range.start + place + AHEAD, 0..1);
                    visit(place, pair);
                }
            }
        }
    }

    #[inline(always)]
    pub fn get(&mut self, place: usize) -> PairView<'_> {
        assert!(place < self.range.len());
        let index = self.range.start + place;
        let slot = self.listed.map_or(index as u32, |listed| listed[index]);
        // SAFETY: it is one of this view's, and borrows the view.
        PairView { slot, pair: unsafe { self.shared.pairs.get_mut(slot as usize) }, shared: &self.shared }
    }
}

pub(super) struct PairView<'a> {
    pub slot: u32,
    /// Only the world changes its lists.
    pub pair: &'a mut Pair,
    shared: &'a SharedPairs<'a>,
}

impl PairView<'_> {
    #[inline(always)]
    pub fn prefetch_manifold(&self) {
        if self.pair.first_manifold != NONE {
            self.shared.manifolds.prefetch(self.pair.first_manifold as usize, 0..SharedSlice::<Manifold>::LINES);
        }
    }

    /// Its manifolds, with their slots.
    #[inline(always)]
    pub fn manifolds(&self) -> impl Iterator<Item = (u32, &Manifold)> {
        // SAFETY: they are this pair's, and borrow the view.
        let get = |slot: u32| unsafe { self.shared.manifolds.get(slot as usize) };
        chain(self.pair.first_manifold, move |slot| get(slot).next).map(move |slot| (slot, get(slot)))
    }

    /// Whether [`overwrite`](Self::overwrite) can take it. Otherwise the world must.
    #[inline(always)]
    pub fn can_overwrite(&self, draft: &Draft) -> bool {
        draft.predecessor != NONE && !(draft.manifold.rich && self.shared.extras.is_empty())
    }

    /// Puts a draft in the place of its predecessor. Returns whether the graph has changed.
    #[inline(always)]
    pub fn overwrite(&mut self, draft: &Draft) -> bool {
        assert!(self.manifolds().any(|(slot, _)| slot == draft.predecessor));
        let slot = draft.predecessor as usize;
        let class = draft.manifold.class();
        // SAFETY: the manifold is this pair's, and so are its extras and its constraint.
        unsafe {
            let old = self.shared.manifolds.get_mut(slot);
            let reclassed = class != old.class() && old.graph_index != NONE;
            if reclassed {
                self.shared.constraints.get_mut(old.graph_index as usize).class = class;
            }
            *old = draft.in_place_of(old);
            if draft.manifold.rich {
                *self.shared.extras.get_mut(slot) = draft.extras;
            }
            reclassed
        }
    }
}
