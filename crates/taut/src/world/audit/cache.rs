//! Checks the cache against a model and a state that have passed their own checks.

use taut_core::arena::NONE;
use taut_core::cache::{ActiveSet, Activity, Class, OVERFLOW};

use super::{Verdict, audit_arena, first_visit, flaw, require};
use crate::{BodyKind, World};

impl World {
    pub(super) fn audit_cache(&self) -> Verdict {
        audit_arena("pairs", &self.cache.pairs)?;
        audit_arena("manifolds", &self.cache.manifolds)?;
        self.audit_cached_bodies()?;
        self.audit_active_set()?;
        self.audit_boxes()?;
        self.audit_cached_joints()?;
        self.audit_pairs()?;
        self.audit_manifolds()?;
        self.audit_graph()
    }

    fn audit_cached_bodies(&self) -> Verdict {
        let Self { model, cache, .. } = self;
        let count = model.bodies.items.len();
        require!(
            "the",
            "cache",
            [cache.bodies.len(), cache.motions.len(), cache.histories.len()] == [count; 3],
            [cache.active.indices.len(), cache.graph.colours.len()] == [count; 2],
            cache.edited.iter().chain(cache.siblings.as_flattened()).all(|&slot| (slot as usize) < count),
        );
        let mut edited = vec![false; count];
        cache.edited.iter().for_each(|&slot| edited[slot as usize] = true);
        for slot in model.bodies.slots() {
            let body = &model.bodies[slot];
            require!("body", slot, body.is_dynamic() == (body.inverse_mass > 0.0));
            require!("body", slot, !cache.bodies[slot as usize].edited || edited[slot as usize]);
        }
        Ok(())
    }

    fn audit_active_set(&self) -> Verdict {
        let active = &self.cache.active;
        let mut awake = vec![false; self.model.bodies.items.len()];
        let mut listed = ActiveSet::default();
        listed.indices.grow_to(awake.len(), NONE);
        for (list, kind) in [(&active.dynamic, BodyKind::Dynamic), (&active.kinematic, BodyKind::Kinematic)] {
            for &slot in list {
                require!("awake body", slot, self.model.bodies.holds(slot), first_visit(&mut awake, slot));
                let body = self.rigid(slot);
                require!(
                    "awake body",
                    slot,
                    body.model.kind == kind,
                    !body.state.is_asleep(),
                    body.state.is_simulated()
                );
                listed.add(slot, body.model.is_dynamic());
            }
        }
        require!("the", "active set", *listed.indices == *active.indices);
        require!("the", "active set", self.cache.motions.iter().map(|motion| &motion.awake).eq(&awake));
        for slot in self.model.bodies.slots().filter(|&slot| !awake[slot as usize]) {
            let body = self.rigid(slot);
            require!(
                "inactive body",
                slot,
                !body.model.is_dynamic() || body.state.is_asleep() || !body.state.is_simulated()
            );
        }
        Ok(())
    }

    fn audit_boxes(&self) -> Verdict {
        let colliders = &self.model.colliders;
        let broad = &self.cache.broad;
        for slot in colliders.slots() {
            let body = self.rigid(colliders[slot].body);
            let record = broad.record(slot);
            require!(
                "collider",
                slot,
                record.is_some() == body.state.is_simulated(),
                record.is_none_or(|record| record.fixed == self.model.is_scenery(&colliders[slot])),
                record.is_none_or(|record| record.mask == colliders[slot].properties.layer_mask()),
            );
        }
        require!("the", "broad phase", broad.items().all(|slot| colliders.holds(slot) || broad.record(slot).is_none()));
        Ok(())
    }

    fn audit_cached_joints(&self) -> Verdict {
        let joints = &self.model.joints;
        require!("the", "cache", self.cache.joints.len() == joints.items.len());
        for slot in joints.slots() {
            let bodies = || joints[slot].body_slots().map(|body| self.rigid(body));
            let acts = joints[slot].enabled && bodies().all(|body| body.state.is_simulated());
            let solved = acts && bodies().any(|body| body.model.is_dynamic());
            let cached = &self.cache.joints[slot as usize];
            require!("joint", slot, solved == cached.colour.is_some(), solved || cached.graph_index == NONE);
            require!("joint", slot, joints[slot].drives.is_some() == cached.drive_forces.is_some());
        }
        let breakable = joints.slots().filter(|&slot| joints[slot].can_break()).count();
        require!("the list of", "joints", breakable == self.cache.breakable_joints);
        Ok(())
    }

    fn audit_pairs(&self) -> Verdict {
        let mut keys = Vec::with_capacity(self.cache.pairs.len());
        for slot in self.cache.pairs.slots() {
            let pair = &self.cache.pairs[slot];
            require!(
                "pair",
                slot,
                pair.colliders.iter().all(|&collider| self.cache.broad.record(collider).is_some()),
                pair.colliders.map(|collider| self.model.colliders[collider].body) == pair.bodies,
                pair.bodies[0] != pair.bodies[1],
                !pair.deferred,
                pair.awake_index == NONE || self.cache.awake_pairs.get(pair.awake_index as usize) == Some(&slot),
                pair.awake_index != NONE || pair.bodies.iter().all(|&body| !self.cache.motions[body as usize].awake),
                pair.muted == self.model.keeps_apart(pair.bodies),
            );
            keys.push(
                u64::from(pair.colliders[0].min(pair.colliders[1])) << 32
                    | u64::from(pair.colliders[0].max(pair.colliders[1])),
            );
        }
        keys.sort_unstable();
        require!(
            "the list of",
            "pairs",
            self.cache.pairs.free.iter().all(|&slot| self.cache.pairs[slot].awake_index == NONE)
        );
        require!("the list of", "pairs", keys.windows(2).all(|keys| keys[0] != keys[1]));
        for (place, &slot) in (0..).zip(&self.cache.awake_pairs) {
            require!("awake pair", slot, self.cache.pairs.holds(slot) && self.cache.pairs[slot].awake_index == place);
        }
        let mut listed = 0;
        for body in self.model.bodies.slots() {
            let mut previous = NONE;
            let mut slot = self.cache.bodies[body as usize].first_pair;
            while slot != NONE {
                require!("pair", slot, self.cache.pairs.holds(slot));
                let pair = &self.cache.pairs[slot];
                let side = self.cache.pairs[slot].side(body);
                require!("pair", slot, pair.bodies[side] == body, pair.previous[side] == previous);
                previous = slot;
                slot = pair.next[side];
                listed += 1;
            }
        }
        require!("the list of", "pairs", listed == 2 * self.cache.pairs.len());
        Ok(())
    }

    fn audit_manifolds(&self) -> Verdict {
        let mut seen = vec![false; self.cache.manifolds.items.len()];
        for pair in self.cache.pairs.slots() {
            let mut slot = self.cache.pairs[pair].first_manifold;
            while slot != NONE {
                require!("manifold", slot, self.cache.manifolds.holds(slot), first_visit(&mut seen, slot));
                let manifold = &self.cache.manifolds[slot];
                require!(
                    "manifold",
                    slot,
                    manifold.pair == pair,
                    manifold.count <= 4,
                    !manifold.rich || !self.cache.extras.is_empty()
                );
                slot = manifold.next;
            }
        }
        require!("the list of", "extras", [0, seen.len()].contains(&self.cache.extras.len()));
        require!("the list of", "manifolds", self.cache.manifolds.slots().all(|slot| seen[slot as usize]));
        Ok(())
    }

    fn audit_graph(&self) -> Verdict {
        let mut colours = vec![0; self.model.bodies.items.len()];
        let mut linked = 0;
        let contacts = self.cache.manifolds.slots().map(|slot| {
            let manifold = &self.cache.manifolds[slot];
            let [a, b] = self.cache.pairs[self.cache.manifolds[slot].pair].bodies;
            (slot, manifold.class(), [a, b, NONE, NONE], manifold.colour, manifold.graph_index)
        });
        let joints = self.model.joints.slots().filter_map(|slot| {
            let joint = &self.model.joints[slot];
            let cached = &self.cache.joints[slot as usize];
            Some((slot, Class::of_joint(joint), joint.bodies, cached.colour?, cached.graph_index))
        });
        for (slot, class, bodies, colour, place) in contacts.chain(joints) {
            let mut dynamic =
                bodies.into_iter().filter(|&body| body != NONE && self.model.bodies[body].is_dynamic()).peekable();
            require!("constraint", slot, colour <= OVERFLOW, dynamic.peek().is_some());
            let island = dynamic.peek().map(|&body| self.state.bodies[body as usize].sleeping_island);
            for body in dynamic {
                let bit = 1_u64.checked_shl(colour.into()).unwrap_or(0);
                let awake = self.cache.active.activity(body) != Activity::Inactive;
                require!(
                    "constraint",
                    slot,
                    colours[body as usize] & bit == 0,
                    awake == (place != NONE),
                    Some(self.state.bodies[body as usize].sleeping_island) == island
                );
                colours[body as usize] |= bit;
            }
            if place != NONE {
                let found = self
                    .cache
                    .graph
                    .constraints
                    .get(place as usize)
                    .map(|found| (found.slot, found.class, found.bodies, found.colour));
                let expected: (u32, Class, _, _) = (slot, class, [bodies[0], bodies[1]], colour);
                require!("constraint", slot, found == Some(expected));
                linked += 1;
            }
        }
        require!("the", "graph", linked == self.cache.graph.constraints.len(), *colours == *self.cache.graph.colours);
        Ok(())
    }
}
