//! Works the cache out again from the durable form, when it was left out or is of another revision.
//!
//! Nothing that the user can see may change: no sleeper wakes, and no event is repeated or lost.

use std::collections::BTreeMap;

use taut_core::arena::NONE;
use taut_core::collision::broad::{BroadPhase, Record};
use taut_core::collision::bvh::Aabb;
use taut_core::motion::first_box;
use taut_snapshot as form;

use super::contacts::load_contact;
use super::inconsistent;
use crate::{Error, World};

impl World {
    /// The world's model and state are those of `stored`, and have passed their audit.
    pub(super) fn rebuild_cache(&mut self, stored: &form::World) -> Result<(), Error> {
        // The calls that make constraints also wake their bodies, so they work on a state in which none sleeps.
        let state = self.state.clone();
        self.state.bodies.untracked().iter_mut().for_each(|body| body.sleeping_island = NONE);
        let awake: Vec<_> = self
            .model
            .bodies
            .slots()
            .zip(&stored.bodies)
            .filter_map(|(slot, stored)| {
                let body = &state.bodies[slot as usize];
                let moves = stored.kind == form::BodyKind::Dynamic || stored.moving;
                (moves && body.is_simulated() && !body.is_asleep()).then_some(slot)
            })
            .collect();
        for slot in awake {
            self.activate(slot);
            self.forget_path(slot);
        }
        for slot in self.model.joints.slots().collect::<Vec<_>>() {
            self.engage_joint(slot);
        }
        let new = self.new_colliders(stored);
        self.restore_pairs(stored)?;
        self.find_other_pairs(&new)?;
        self.state = state;

        self.set_sleepers_aside(&new);
        self.warm_start_joints();
        self.mark_free_flight();
        Ok(())
    }

    /// For each collider slot, whether the next step is the first to see it.
    fn new_colliders(&self, stored: &form::World) -> Vec<bool> {
        let mut new = vec![false; self.model.colliders.items.len()];
        for (slot, collider) in self.model.colliders.slots().zip(&stored.colliders) {
            new[slot as usize] = collider.new;
        }
        new
    }

    fn is_simulated(&self, collider: u32) -> bool {
        self.model.colliders.holds(collider)
            && self.state.bodies[self.model.colliders[collider].body as usize].is_simulated()
    }

    /// Makes the pairs that have contacts or are touching, in the order in which `contacts` listed them.
    fn restore_pairs(&mut self, stored: &form::World) -> Result<(), Error> {
        let mut made = BTreeMap::new();
        let mut pair_of = |world: &mut Self, colliders @ [a, b]: [u32; 2]| {
            if !(world.is_simulated(a)
                && world.is_simulated(b)
                && world.model.makes_pair(&world.model.colliders[a], &world.model.colliders[b]))
            {
                return Err(inconsistent(format_args!("colliders {a} and {b} touch, but cannot")));
            }
            Ok(*made.entry(colliders).or_insert_with(|| world.insert_pair(colliders)))
        };
        let mut patches = Vec::new();
        for contacts in stored.contacts.chunk_by(|a, b| a.colliders == b.colliders) {
            patches.push((pair_of(self, contacts[0].colliders)?, contacts));
        }
        // Colours are the order of the solve, and a step hands them out in the order of the colliders.
        patches.sort_by_key(|(_, contacts)| contacts[0].colliders);
        for (pair, contacts) in patches {
            let drafts = contacts.iter().map(|contact| load_contact(self, pair, contact));
            let drafts = drafts.collect::<Result<Vec<_>, _>>()?;
            self.replace_manifolds(pair, &drafts);
        }
        for &colliders in &stored.touching {
            let pair = pair_of(self, colliders)?;
            self.cache.pairs[pair].touching = true;
        }
        Ok(())
    }

    /// Fills the broad phase, and adds the pairs that were merely near. Those of new colliders are left to the next step,
    /// which must look at them even if neither body is awake.
    fn find_other_pairs(&mut self, new: &[bool]) -> Result<(), Error> {
        let slots = 0..new.len() as u32;
        let seen = |slot: u32| self.is_simulated(slot) && !new[slot as usize];
        let mut records: Vec<_> = slots.clone().map(|slot| seen(slot).then(|| self.first_record(slot))).collect();
        // The next step fits the boxes of awake bodies. A sleeper's must already reach what it rests on.
        for pair in self.cache.pairs.slots().map(|slot| &self.cache.pairs[slot]) {
            if let (false, [Some(mut first), Some(second)]) = (
                pair.bodies.iter().any(|&body| self.cache.is_awake(body)),
                pair.colliders.map(|slot| records[slot as usize]),
            ) {
                first.fat = first.fat.union(&Aabb { low: second.fat.high, high: second.fat.low });
                records[pair.colliders[0] as usize] = Some(first);
            }
        }
        self.cache.broad = BroadPhase::from_records(&records);
        self.cache.has_kept_pairs = true;
        self.find_pairs()?;
        self.cache.has_kept_pairs = true;
        for slot in slots {
            if new[slot as usize] && self.is_simulated(slot) {
                self.insert_box(slot);
            }
        }
        Ok(())
    }

    fn first_record(&self, slot: u32) -> Record {
        let collider = &self.model.colliders[slot];
        let body = self.rigid(collider.body);
        Record {
            fat: first_box(body, collider),
            before: Some(Aabb::EMPTY),
            fixed: self.model.is_scenery(collider),
            mask: collider.properties.layer_mask(),
        }
    }

    /// Takes the pairs that have no awake body out of the step, and sleepers' constraints out of the graph.
    fn set_sleepers_aside(&mut self, new: &[bool]) {
        let is_asleep = |world: &Self, body: u32| world.state.bodies[body as usize].is_asleep();
        for slot in self.cache.pairs.slots().collect::<Vec<_>>() {
            let bodies = self.cache.pairs[slot].bodies;
            if bodies.into_iter().any(|body| is_asleep(self, body)) {
                self.for_manifolds_of(slot, Self::unlink_manifold);
            }
            let is_new = self.cache.pairs[slot].colliders.iter().any(|&collider| new[collider as usize]);
            if !is_new && !bodies.into_iter().any(|body| self.cache.is_awake(body)) {
                self.cache.pairs[slot].new = false;
                self.deactivate_pair(slot);
            }
        }
        for slot in self.model.joints.slots().collect::<Vec<_>>() {
            if self.model.joints[slot].body_slots().any(|body| is_asleep(self, body)) {
                self.unlink_joint(slot);
            }
        }
    }

    /// A body that nothing holds is expected to fall, so its contacts are sought along that path.
    fn mark_free_flight(&mut self) {
        for &slot in &self.cache.active.dynamic {
            self.cache.bodies[slot as usize].flying = self.cache.graph.colours[slot as usize] == 0;
        }
    }
}
