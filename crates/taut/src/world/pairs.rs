//! Makes and unmakes pairs.

use taut_core::arena::NONE;
use taut_core::cache::Pair;
use taut_core::threads::prefetch;

use super::World;
use crate::Error;

/// How many pairs ahead memory is asked for.
const AHEAD: usize = 4;
/// A world may have this many pairs, and so many more for each collider. A dense pile has under ten for each, and one
/// that touches takes about a kilobyte.
const MOST_PAIRS: usize = 2_000_000;
const MOST_PAIRS_EACH: usize = 32;

impl World {
    pub(crate) fn find_pairs(&mut self) -> Result<(), Error> {
        let Self { model, cache, work, .. } = self;
        let accept = |a: u32, b: u32| model.makes_pair(&model.colliders[a], &model.colliders[b]);
        let most = MOST_PAIRS + MOST_PAIRS_EACH * model.colliders.len();
        let room = most.saturating_sub(cache.pairs.len());
        if !cache.broad.find_new_pairs(&mut work.pool, model.settings.level(), &accept, room, &mut work.new_pairs) {
            let cure = "spread out bodies that start in one place, or keep them apart with filters or a group";
            return Err(Error::invalid(
                "the number of pairs of colliders that overlap",
                format_args!("over {most}"),
                cure,
            ));
        }
        let mut found = std::mem::take(&mut work.new_pairs);
        if std::mem::take(&mut cache.has_kept_pairs) {
            found.retain(|&(a, b)| {
                // The first is on the smaller body, whose list is the shorter.
                let body = model.colliders[model.in_pair_order([a, b])[0]].body;
                !cache.pairs_of(body).any(|slot| [[a, b], [b, a]].contains(&cache.pairs[slot].colliders))
            });
        }
        for (index, &(a, b)) in found.iter().enumerate() {
            self.prefetch_for_new(&found[index..]);
            self.insert_pair(self.model.in_pair_order([a, b]));
        }
        self.work.new_pairs = found;
        Ok(())
    }

    /// Asks for the memory that pairs to come will use: for each, the next link in a chain of three.
    fn prefetch_for_new(&self, coming: &[(u32, u32)]) {
        let Self { model, cache, .. } = self;
        let colliders = |ahead: usize| {
            coming.get(ahead * AHEAD).into_iter().flat_map(|&(a, b)| [&model.colliders[a], &model.colliders[b]])
        };
        colliders(3).for_each(|collider| prefetch(collider, 0..2));
        for collider in colliders(2) {
            prefetch(&model.bodies[collider.body], 0..1);
            prefetch(&cache.bodies[collider.body as usize], 0..1);
        }
        let neighbours = colliders(1).map(|collider| cache.bodies[collider.body as usize].first_pair);
        let next_free = cache.pairs.free.iter().rev().nth(AHEAD).copied();
        for pair in neighbours.chain(next_free).filter_map(|slot| cache.pairs.items.get(slot as usize)) {
            prefetch(pair, 0..2);
        }
    }

    /// Makes an awake pair of two colliders, in this order.
    #[inline]
    pub(crate) fn insert_pair(&mut self, colliders: [u32; 2]) -> u32 {
        let Self { model, cache, .. } = self;
        let pair = Pair::new(model, colliders);
        let bodies = pair.bodies;
        let next = bodies.map(|body| cache.bodies[body as usize].first_pair);
        let slot = cache.pairs.insert(Pair { next, ..pair });
        for (body, next) in bodies.into_iter().zip(next) {
            cache.bodies[body as usize].first_pair = slot;
            if next != NONE {
                let side = cache.pairs[next].side(body);
                cache.pairs[next].previous[side] = slot;
            }
        }
        self.activate_pair(slot);
        slot
    }

    pub(super) fn remove_pair(&mut self, slot: u32) {
        self.end_touch(slot);
        self.clear_manifolds(slot);
        self.deactivate_pair(slot);
        let cache = &mut self.cache;
        let Pair { bodies, next, previous, .. } = cache.pairs[slot];
        for (side, body) in bodies.into_iter().enumerate() {
            if next[side] != NONE {
                let neighbour = &mut cache.pairs[next[side]];
                neighbour.previous[neighbour.side(body)] = previous[side];
            }
            if previous[side] == NONE {
                cache.bodies[body as usize].first_pair = next[side];
            } else {
                let neighbour = &mut cache.pairs[previous[side]];
                neighbour.next[neighbour.side(body)] = next[side];
            }
        }
        cache.pairs.remove(slot);
    }

    /// Follows a change in whether a joint or an exception keeps two bodies apart.
    pub(super) fn update_muting(&mut self, [a, b]: [u32; 2]) {
        let muted = self.model.keeps_apart([a, b]);
        self.for_pairs_of(if self.model.bodies[a].is_dynamic() { a } else { b }, |world, slot| {
            let pair = &world.cache.pairs[slot];
            if pair.bodies.iter().all(|body| [a, b].contains(body)) && pair.muted != muted {
                world.end_touch(slot);
                world.clear_manifolds(slot);
                let pair = &mut world.cache.pairs[slot];
                pair.muted = muted;
                pair.slack = 0.0;
                // The next step must look at it even if neither body is awake.
                pair.new = true;
                world.activate_pair(slot);
            }
        });
    }

    /// Calls `visit` for each of a body's pairs. It may remove the pair that it is given.
    pub(crate) fn for_pairs_of(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut slot = self.cache.bodies[body as usize].first_pair;
        while slot != NONE {
            let next = self.cache.pairs[slot].next_of(body);
            visit(self, slot);
            slot = next;
        }
    }

    pub(super) fn activate_pair(&mut self, slot: u32) {
        let cache = &mut self.cache;
        if cache.pairs[slot].awake_index == NONE {
            cache.pairs[slot].awake_index = cache.awake_pairs.len() as u32;
            cache.awake_pairs.push(slot);
        }
    }

    pub(crate) fn deactivate_pair(&mut self, slot: u32) {
        let cache = &mut self.cache;
        let index = std::mem::replace(&mut cache.pairs[slot].awake_index, NONE);
        if index != NONE {
            cache.awake_pairs.swap_remove(index as usize);
            if let Some(&moved) = cache.awake_pairs.get(index as usize) {
                cache.pairs[moved].awake_index = index;
            }
        }
    }
}
