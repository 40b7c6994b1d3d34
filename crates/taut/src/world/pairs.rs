//! Makes and unmakes pairs and their manifolds.

use super::World;
use crate::collider::{Collider, Role};
use crate::contact::{Change, Draft, Extras, Manifold, Pair, Refresher, TASK_PAIRS};
use crate::graph::Link;
use crate::id::{NONE, chain};
use crate::threads::{Shared, prefetch};
use crate::{BodyKind, Real};

/// How many changes ahead memory is asked for.
const AHEAD: usize = 4;
/// The room for changes and new manifolds that a thread always keeps. A first step needs far more than later ones, and gives it back.
const KEPT_MANIFOLDS: usize = 1024;

impl World {
    pub(super) fn find_pairs(&mut self) {
        let (bodies, colliders) = (&self.bodies, &self.colliders);
        let accept = |a: u32, b: u32| {
            let (a, b) = (&colliders[a], &colliders[b]);
            let (body_a, body_b) = (&bodies[a.body], &bodies[b.body]);
            let can_meet = match (a.traits.role.sensor, b.traits.role.sensor) {
                (false, false) => body_a.is_dynamic() || body_b.is_dynamic(),
                (first, second) => first != second,
            };
            a.body != b.body
                && a.traits.filter.touches(b.traits.filter)
                && can_meet
                && (body_a.traits.group.is_none() || body_a.traits.group != body_b.traits.group)
        };
        let mut found = std::mem::take(&mut self.work.new_pairs);
        found.clear();
        self.broad.find_new_pairs(&mut self.work.team, self.settings.level(), &accept, &mut found);
        for (index, &(a, b)) in found.iter().enumerate() {
            self.fetch_for_new(&found[index..]);
            self.add_pair([a, b]);
        }
        self.work.new_pairs = found;
    }

    /// Asks for the memory that pairs to come will use: for each, the next link in a chain of three.
    fn fetch_for_new(&self, coming: &[(u32, u32)]) {
        let colliders = |ahead: usize| {
            coming.get(ahead * AHEAD).into_iter().flat_map(|&(a, b)| [&self.colliders[a], &self.colliders[b]])
        };
        colliders(3).for_each(|collider| prefetch(collider, 0..2));
        colliders(2).for_each(|collider| prefetch(&self.bodies[collider.body].kind, 0..2));
        let neighbours = colliders(1).map(|collider| self.bodies[collider.body].first_pair as usize);
        neighbours
            .chain(self.pairs.free.iter().rev().nth(AHEAD).map(|&slot| slot as usize))
            .filter_map(|slot| self.pairs.items.get(slot))
            .for_each(|pair| prefetch(pair, 0..2));
    }

    fn add_pair(&mut self, mut colliders: [u32; 2]) {
        // The narrow phase works from the first collider's body, which is most precise if that is the small one.
        let rank = |collider: &Collider| (self.bodies[collider.body].kind == BodyKind::Fixed, collider.extent.reach);
        if rank(&self.colliders[colliders[0]]) > rank(&self.colliders[colliders[1]]) {
            colliders.swap(0, 1);
        }
        let [a, b] = colliders.map(|slot| &self.colliders[slot]);
        let role = Role {
            sensor: a.traits.role.sensor | b.traits.role.sensor,
            reports: a.traits.role.reports | b.traits.role.reports,
            editable: a.traits.role.editable | b.traits.role.editable,
        };
        let bodies = [a.body, b.body];
        let next = bodies.map(|body| self.bodies[body].first_pair);
        let slot = self.pairs.insert(Pair {
            colliders,
            bodies,
            slack: 0.0,
            first_manifold: NONE,
            cache: 0,
            place: NONE,
            next,
            previous: [NONE; 2],
            role,
            muted: self.joint_keeps_apart(bodies),
            new: true,
            touching: false,
        });
        for (body, next) in bodies.into_iter().zip(next) {
            self.bodies[body].first_pair = slot;
            if next != NONE {
                let side = self.pairs[next].side(body);
                self.pairs[next].previous[side] = slot;
            }
        }
        self.enlist_pair(slot);
    }

    pub(crate) fn remove_pair(&mut self, slot: u32) {
        self.end_touch(slot);
        self.clear_manifolds(slot);
        self.retire_pair(slot);
        let Pair { bodies, next, previous, .. } = self.pairs[slot];
        for (side, body) in bodies.into_iter().enumerate() {
            if next[side] != NONE {
                let neighbour = &mut self.pairs[next[side]];
                neighbour.previous[neighbour.side(body)] = previous[side];
            }
            if previous[side] == NONE {
                self.bodies[body].first_pair = next[side];
            } else {
                let neighbour = &mut self.pairs[previous[side]];
                neighbour.next[neighbour.side(body)] = next[side];
            }
        }
        self.pairs.remove(slot);
    }

    /// Calls `visit` for each of a body's pairs. It may remove the pair that it is given.
    pub(crate) fn for_pairs_of(&mut self, body: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut slot = self.bodies[body].first_pair;
        while slot != NONE {
            let next = self.pairs[slot].next[self.pairs[slot].side(body)];
            visit(self, slot);
            slot = next;
        }
    }

    /// Calls `visit` for each of a pair's manifolds. It may remove the manifold that it is given.
    pub(super) fn for_manifolds_of(&mut self, pair: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut slot = self.pairs[pair].first_manifold;
        while slot != NONE {
            let next = self.manifolds[slot].next;
            visit(self, slot);
            slot = next;
        }
    }

    pub(crate) fn manifolds_of(&self, pair: u32) -> impl Iterator<Item = &Manifold> {
        chain(self.pairs[pair].first_manifold, |slot| self.manifolds[slot].next).map(|slot| &self.manifolds[slot])
    }

    pub(super) fn enlist_pair(&mut self, slot: u32) {
        if self.pairs[slot].place == NONE {
            self.pairs[slot].place = self.awake_pairs.len() as u32;
            self.awake_pairs.push(slot);
        }
    }

    fn retire_pair(&mut self, slot: u32) {
        let place = std::mem::replace(&mut self.pairs[slot].place, NONE);
        if place != NONE {
            self.awake_pairs.swap_remove(place as usize);
            if let Some(&moved) = self.awake_pairs.get(place as usize) {
                self.pairs[moved].place = place;
            }
        }
    }

    pub(super) fn update_contacts(&mut self, dt: Real) {
        let slots = self.pairs.items.len();
        let refresher = Refresher {
            bodies: &self.bodies.items,
            motions: &self.motions,
            colliders: &self.colliders.items,
            broad: &self.broad,
            pairs: Shared::new(&mut self.pairs.items),
            manifolds: Shared::new(&mut self.manifolds.items),
            extras: Shared::new(&mut self.extras),
            links: Shared::new(&mut self.graph.links),
            gravity: self.settings.gravity,
            dt,
        };
        // The order of the visits changes nothing, so when most pairs are awake they are taken as they lie in memory.
        let (awake, in_place) = (&self.awake_pairs, 2 * self.awake_pairs.len() > slots);
        let count = if in_place { slots } else { awake.len() };
        // Some pairs cost a hundred times more than others, so the last task must be a small part of the whole.
        let many = self.work.team.threads() > 1 && count > TASK_PAIRS;
        let size = if many { (count / (64 * self.work.team.threads())).clamp(32, TASK_PAIRS) } else { TASK_PAIRS };
        self.work.team.ranges_with(count, size, &mut self.work.narrow, |places, scratch| {
            refresher.refresh(places.map(|place| if in_place { place as u32 } else { awake[place] }), scratch);
        });
        self.apply_changes();
        self.settle_doubts(dt);
    }

    /// In the order of the colliders, so that colours depend neither on threads nor on other islands.
    fn apply_changes(&mut self) {
        let (mut narrow, mut order) = (std::mem::take(&mut self.work.narrow), std::mem::take(&mut self.work.changes));
        for (thread, scratch) in (0..).zip(&narrow) {
            order.extend((0..).zip(&scratch.changes).map(|(index, (colliders, ..))| (*colliders, thread, index)));
        }
        order.sort_unstable_by_key(|([a, b], ..)| u64::from(*a) << 32 | u64::from(*b));
        let change = |place: usize| {
            let &(_, thread, index) = order.get(place)?;
            let (_, slot, change) = narrow[thread as usize].changes[index as usize].clone();
            Some((slot, change, &narrow[thread as usize].drafts))
        };
        for place in 0.. {
            if let Some((slot, ..)) = change(place + 2 * AHEAD) {
                prefetch(&self.pairs[slot], 0..2);
            }
            if let Some((slot, change, made)) = change(place + AHEAD) {
                self.fetch_for(slot, change, made);
            }
            let Some((slot, change, manifolds)) = change(place) else { break };
            match (slot, change) {
                (slot, Change::Remove) => self.remove_pair(slot),
                (slot, Change::Replace(made)) => self.replace_manifolds(slot, &manifolds[made]),
                // An earlier change may have woken it.
                (slot, Change::Retire)
                    if self.pairs[slot].bodies.iter().any(|&body| self.motions[body as usize].awake) => {}
                (slot, Change::Retire) => self.retire_pair(slot),
            }
        }
        let room = KEPT_MANIFOLDS.max(self.manifolds.len() / 4);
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
        for scratch in &mut narrow {
            self.graph.changed |= std::mem::take(&mut scratch.reclassed);
            self.work.watched.append(&mut scratch.watched);
            empty!(scratch.changes);
            empty!(scratch.drafts);
        }
        self.work.watched.sort_unstable_by_key(|&slot| self.pairs[slot].colliders);
        (self.work.narrow, self.work.changes) = (narrow, order);
    }

    /// Asks for the memory that a change will use. One thread applies them all, and would mostly wait.
    fn fetch_for(&self, slot: u32, change: Change, made: &[Draft]) {
        let (pair, lines) = (&self.pairs[slot], 0..size_of::<Manifold>() / 64);
        if let Change::Replace(range) = change {
            made[range].iter().for_each(|made| prefetch(made, lines.clone()));
            pair.bodies.into_iter().for_each(|body| prefetch(&self.bodies[body].kind, 0..1));
            self.manifolds
                .items
                .get(pair.first_manifold as usize)
                .into_iter()
                .for_each(|old| prefetch(old, lines.clone()));
        } else {
            let neighbours =
                pair.next.iter().chain(&pair.previous).filter_map(|&slot| self.pairs.items.get(slot as usize));
            neighbours.for_each(|neighbour| prefetch(neighbour, 0..1));
        }
    }

    /// Each of `made` names in `link` the manifold that it succeeds, whose slot and colour it keeps.
    pub(super) fn replace_manifolds(&mut self, pair: u32, made: &[Draft]) {
        let bodies = self.pairs[pair].bodies;
        self.wake_dynamic(bodies);
        self.for_manifolds_of(pair, |world, slot| {
            if !made.iter().any(|made| made.manifold.link == slot) {
                world.remove_manifold(slot);
            }
        });
        let mut next = NONE;
        for Draft { manifold: made, extras } in made.iter().rev() {
            if made.link == NONE {
                let dynamic = bodies.into_iter().filter(|&body| self.bodies[body].is_dynamic());
                let colour = self.graph.take_colour(dynamic);
                next = self.manifolds.insert(Manifold { pair, next, colour, ..*made });
                self.link_manifold(next);
            } else {
                let old = &mut self.manifolds[made.link];
                *old = Manifold { pair, next, colour: old.colour, link: old.link, ..*made };
                next = made.link;
                self.reclass_manifold(next);
            }
            self.set_extras(next, extras);
        }
        self.pairs[pair].first_manifold = next;
    }

    pub(super) fn set_extras(&mut self, slot: u32, extras: &Extras) {
        if self.manifolds[slot].rich || !self.extras.is_empty() {
            self.extras.resize(self.manifolds.items.len(), Extras::default());
            self.extras[slot as usize] = *extras;
        }
    }

    /// Whatever rested on these manifolds wakes.
    pub(super) fn clear_manifolds(&mut self, pair: u32) {
        if self.pairs[pair].first_manifold != NONE {
            self.replace_manifolds(pair, &[]);
        }
    }

    fn remove_manifold(&mut self, slot: u32) {
        self.unlink_manifold(slot);
        self.graph.free_colour(self.manifolds[slot].colour, self.pairs[self.manifolds[slot].pair].bodies);
        self.manifolds.remove(slot);
    }

    pub(super) fn reclass_manifold(&mut self, slot: u32) {
        let manifold = &self.manifolds[slot];
        if let Some(link) = self.graph.links.get_mut(manifold.link as usize) {
            self.graph.changed |= std::mem::replace(&mut link.class, manifold.class()) != manifold.class();
        }
    }

    pub(super) fn link_manifold(&mut self, item: u32) {
        let manifold = &mut self.manifolds[item];
        if manifold.link == NONE {
            let bodies = self.pairs[manifold.pair].bodies;
            manifold.link = self.graph.add(Link { item, bodies, colour: manifold.colour, class: manifold.class() });
        }
    }

    pub(super) fn unlink_manifold(&mut self, slot: u32) {
        let place = std::mem::replace(&mut self.manifolds[slot].link, NONE);
        self.unlink(place);
    }

    pub(super) fn unlink(&mut self, place: u32) {
        if place != NONE {
            match self.graph.remove(place) {
                Some(moved) if moved.class.is_contact() => self.manifolds[moved.item].link = place,
                Some(moved) => self.joints[moved.item].link = place,
                None => {}
            }
        }
    }
}
