//! Brings the pairs' manifolds up to date, and makes the changes to them that threads cannot make at once.

use taut_core::arena::NONE;
use taut_core::cache::{Cache, Extras, Manifold};
use taut_core::contact::{self, Change, DeferredPatch, Draft};
use taut_core::solve::Happening;
use taut_core::threads::prefetch;

use super::World;
use crate::Real;

/// How many changes ahead memory is asked for.
const AHEAD: usize = 4;
/// The room for changes and drafts that a thread always keeps. A first step needs far more than later ones, and gives it back.
const KEPT_MANIFOLDS: usize = 1024;

impl World {
    /// Of all the awake pairs, or of `only` some.
    pub(super) fn update_contacts(&mut self, only: Option<&[u32]>, dt: Real) {
        let Self { model, state, cache, work, .. } = self;
        contact::update_pairs(model, state, cache, only, dt, &mut work.pool, &mut work.contacts);
        self.apply_changes();
        self.resolve_deferred(dt);
    }

    /// In the order of the colliders, so that colours depend neither on threads nor on other islands.
    fn apply_changes(&mut self) {
        let mut scratches = std::mem::take(&mut self.work.contacts);
        let mut order = std::mem::take(&mut self.work.changes);
        for (thread, scratch) in (0..).zip(&scratches) {
            order.extend((0..).zip(&scratch.changes).map(|(index, (colliders, ..))| (*colliders, thread, index)));
        }
        order.sort_unstable_by_key(|([a, b], ..)| u64::from(*a) << 32 | u64::from(*b));
        let change = |place: usize| {
            let &(_, thread, index) = order.get(place)?;
            let scratch = &scratches[thread as usize];
            let (_, slot, change) = scratch.changes[index as usize].clone();
            Some((slot, change, &scratch.drafts))
        };
        for place in 0.. {
            if let Some((slot, ..)) = change(place + 2 * AHEAD) {
                prefetch(&self.cache.pairs[slot], 0..2);
            }
            if let Some((slot, change, drafts)) = change(place + AHEAD) {
                self.prefetch_for(slot, change, drafts);
            }
            let Some((slot, change, drafts)) = change(place) else { break };
            match change {
                Change::Remove => self.remove_pair(slot),
                Change::Replace(range) => self.replace_manifolds(slot, &drafts[range]),
                // An earlier change may have woken it.
                Change::Deactivate if self.cache.pairs[slot].bodies.iter().any(|&body| self.cache.is_awake(body)) => {}
                Change::Deactivate => self.deactivate_pair(slot),
            }
        }
        let room = KEPT_MANIFOLDS.max(self.cache.manifolds.len() / 4);
        // Room that has been given back and taken anew is untouched, and so takes no memory.
        macro_rules! empty {
            ($list:expr) => {
                $list.clear();
                if $list.capacity() > 2 * room {
                    $list.shrink_to(KEPT_MANIFOLDS);
                    $list.reserve(room);
                }
            };
        }
        empty!(order);
        self.work.watched.clear();
        for scratch in &mut scratches {
            self.cache.graph.changed |= std::mem::take(&mut scratch.reclassed);
            self.work.watched.append(&mut scratch.watched);
            empty!(scratch.changes);
            empty!(scratch.drafts);
        }
        self.work.watched.sort_unstable_by_key(|&slot| self.cache.pairs[slot].colliders);
        self.work.contacts = scratches;
        self.work.changes = order;
    }

    /// Asks for the memory that a change will use. One thread applies them all, and would mostly wait.
    fn prefetch_for(&self, slot: u32, change: Change, drafts: &[Draft]) {
        let Self { model, cache, .. } = self;
        let pair = &cache.pairs[slot];
        if let Change::Replace(range) = change {
            let lines = 0..size_of::<Manifold>() / 64;
            drafts[range].iter().for_each(|draft| prefetch(draft, lines.clone()));
            pair.bodies.into_iter().for_each(|body| prefetch(&model.bodies[body], 0..1));
            if let Some(old) = cache.manifolds.items.get(pair.first_manifold as usize) {
                prefetch(old, lines);
            }
        } else {
            let neighbours = pair.next.iter().chain(&pair.previous);
            neighbours.filter_map(|&slot| cache.pairs.items.get(slot as usize)).for_each(|pair| prefetch(pair, 0..1));
        }
    }

    /// Gives the deferred pairs their manifolds, soonest first, so that each sees those that may hide it.
    fn resolve_deferred(&mut self, dt: Real) {
        let mut scratches = std::mem::take(&mut self.work.contacts);
        let mut deferred = std::mem::take(&mut scratches[0].deferred);
        scratches[1..].iter_mut().for_each(|scratch| deferred.append(&mut scratch.deferred));
        deferred.sort_unstable_by(|a, b| {
            let place = |patch: &DeferredPatch| (self.cache.pairs[patch.pair].colliders, patch.index);
            a.sooner(b).then_with(|| place(a).cmp(&place(b)))
        });
        let scratch = &mut scratches[0];
        for patches in deferred.chunk_by(|a, b| a.pair == b.pair) {
            let pair = patches[0].pair;
            contact::resolve_deferred(&self.model, &self.state, &mut self.cache, patches, dt, scratch);
            if !scratch.drafts.is_empty() || self.cache.pairs[pair].first_manifold != NONE {
                self.replace_manifolds(pair, &scratch.drafts);
            }
            scratch.drafts.clear();
        }
        deferred.clear();
        scratch.deferred = deferred;
        self.work.contacts = scratches;
    }

    /// Gives the pairs the manifolds that islands found within the step, so that their forces are reported and kept.
    pub(super) fn adopt_passing_contacts(&mut self) {
        let mut has_searched = false;
        for index in 0..self.work.solvers.notices().len() {
            let Happening::Touched(colliders, draft) = self.work.solvers.notices()[index].happening else { continue };
            let body = self.model.colliders[colliders[0]].body;
            let find = |cache: &Cache| cache.pairs_of(body).find(|&slot| cache.pairs[slot].colliders == colliders);
            // The next step would find the same pairs, and report it if there are too many.
            if find(&self.cache).is_none() && !std::mem::replace(&mut has_searched, true) && self.find_pairs().is_err()
            {
                continue;
            }
            let is_awake = |pair: &u32| self.cache.pairs[*pair].bodies.iter().any(|&body| self.cache.is_awake(body));
            if let Some(pair) = find(&self.cache).filter(is_awake) {
                let next = self.cache.pairs[pair].first_manifold;
                self.cache.pairs[pair].first_manifold = self.add_manifold(pair, &draft, next);
                self.cache.pairs[pair].slack = Real::MIN;
            }
        }
    }

    /// Returns its slot. It comes before `next` in its pair's list.
    fn add_manifold(&mut self, pair: u32, draft: &Draft, next: u32) -> u32 {
        let dynamic = self.cache.pairs[pair].bodies.into_iter().filter(|&body| self.model.bodies[body].is_dynamic());
        let colour = self.cache.graph.take_colour(dynamic);
        let slot = self.cache.manifolds.insert(Manifold { pair, next, colour, ..draft.manifold });
        self.link_manifold(slot);
        self.set_extras(slot, &draft.extras);
        slot
    }

    /// Wakes the pair's bodies, and gives it these manifolds in place of its own.
    pub(crate) fn replace_manifolds(&mut self, pair: u32, drafts: &[Draft]) {
        let bodies = self.cache.pairs[pair].bodies;
        self.wake_sleepers(bodies);
        self.for_manifolds_of(pair, |world, slot| {
            if !drafts.iter().any(|draft| draft.predecessor == slot) {
                world.remove_manifold(slot);
            }
        });
        let mut next = NONE;
        for draft in drafts.iter().rev() {
            if draft.predecessor == NONE {
                next = self.add_manifold(pair, draft, next);
            } else {
                let old = &mut self.cache.manifolds[draft.predecessor];
                *old = Manifold { next, ..draft.in_place_of(old) };
                next = draft.predecessor;
                self.cache.reclass_manifold(next);
                self.set_extras(next, &draft.extras);
            }
        }
        self.cache.pairs[pair].first_manifold = next;
    }

    /// Whatever rested on these manifolds wakes.
    pub(super) fn clear_manifolds(&mut self, pair: u32) {
        if self.cache.pairs[pair].first_manifold != NONE {
            self.replace_manifolds(pair, &[]);
        }
    }

    fn remove_manifold(&mut self, slot: u32) {
        self.unlink_manifold(slot);
        let Manifold { colour, pair, .. } = self.cache.manifolds[slot];
        self.cache.graph.free_colour(colour, self.cache.pairs[pair].bodies);
        self.cache.manifolds.remove(slot);
    }

    pub(super) fn set_extras(&mut self, slot: u32, extras: &Extras) {
        let cache = &mut self.cache;
        if cache.manifolds[slot].rich || !cache.extras.is_empty() {
            cache.extras.grow_to(cache.manifolds.items.len(), Extras::default());
            cache.extras[slot as usize] = *extras;
        }
    }

    /// Calls `visit` for each of a pair's manifolds. It may remove the manifold that it is given.
    pub(crate) fn for_manifolds_of(&mut self, pair: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut slot = self.cache.pairs[pair].first_manifold;
        while slot != NONE {
            let next = self.cache.manifolds[slot].next;
            visit(self, slot);
            slot = next;
        }
    }
}
