//! Checks that a world's lists and cross references agree. The step relies on all of it, and its threads on the colours.
//!
//! Each check may index by whatever the checks before it have passed.

use taut_core::arena::{Arena, NONE};
use taut_core::cache::{ActiveSet, Activity, Class, OVERFLOW};
use taut_core::dynamics::RigidBody;
use taut_core::model::{Joint, Relation};

use crate::{BodyId, BodyKind, Event, World};

type Verdict = Result<(), String>;

/// Names the object and the rule that it breaks.
macro_rules! require {
    ($noun:literal, $slot:expr, $($rule:expr),+ $(,)?) => {$({
        let holds: bool = $rule;
        if !holds {
            return Err(flaw($noun, $slot, stringify!($rule)));
        }
    })+};
}

#[cold]
fn flaw(noun: &str, slot: impl std::fmt::Display, rule: &str) -> String {
    format!("{noun} {slot} breaks the rule `{rule}`")
}

/// Marks a slot, and tells whether it was in range and unmarked.
fn first_visit(seen: &mut [bool], slot: u32) -> bool {
    seen.get_mut(slot as usize).is_some_and(|seen| !std::mem::replace(seen, true))
}

fn audit_arena<T>(name: &str, arena: &Arena<T>) -> Verdict {
    let mut seen = vec![false; arena.items.len()];
    require!(
        "the list of",
        name,
        arena.generations.len() == arena.items.len(),
        arena.free.iter().all(|&slot| first_visit(&mut seen, slot) && !arena.holds(slot)),
        arena.slots().count() == arena.len(),
    );
    Ok(())
}

impl World {
    /// Checks the world's inner bookkeeping, and says what is wrong with it. For tests of the engine itself.
    #[doc(hidden)]
    pub fn audit(&self) -> Result<(), String> {
        audit_arena("bodies", &self.model.bodies)?;
        audit_arena("colliders", &self.model.colliders)?;
        audit_arena("joints", &self.model.joints)?;
        audit_arena("pairs", &self.cache.pairs)?;
        audit_arena("manifolds", &self.cache.manifolds)?;
        audit_arena("sleeping islands", &self.state.sleeping_islands)?;
        self.audit_bodies()?;
        self.audit_waking()?;
        self.audit_colliders()?;
        self.audit_joints()?;
        self.audit_pairs()?;
        self.audit_manifolds()?;
        self.audit_graph()
    }

    fn audit_bodies(&self) -> Verdict {
        let (count, mut edited) = (self.model.bodies.items.len(), vec![false; self.model.bodies.items.len()]);
        let fits =
            |event: &Event| !matches!(event, Event::ContactBegan(contact) if contact.count > contact.points.len());
        require!(
            "the",
            "world",
            BodyId::WORLD.find(&self.model.bodies).is_ok() && self.model.bodies[0].kind == BodyKind::Fixed,
            [self.model.joints_of.len(), self.state.bodies.len(), self.cache.bodies.len()] == [count; 3],
            [
                self.cache.motions.len(),
                self.cache.histories.len(),
                self.cache.active.indices.len(),
                self.cache.graph.colours.len()
            ] == [count; 4],
            [self.state.joints.len(), self.cache.joints.len()] == [self.model.joints.items.len(); 2],
            self.cache.edited.iter().all(|&slot| (slot as usize) < count),
            self.events.iter().chain(&self.pending).all(fits),
            self.state
                .last_step
                .is_none_or(|last| [last.dt, last.eased_substep].iter().all(|&time| time > 0.0 && time.is_finite())),
        );
        self.cache.edited.iter().for_each(|&slot| edited[slot as usize] = true);
        for slot in self.model.bodies.slots() {
            let RigidBody { model, state } = self.rigid(slot);
            require!(
                "body",
                slot,
                state.position.is_finite() && (state.rotation.dot(state.rotation) - 1.0).abs() < 1e-3,
                model.is_dynamic() == (model.inverse_mass > 0.0),
                !self.cache.bodies[slot as usize].edited || edited[slot as usize],
            );
        }
        Ok(())
    }

    fn audit_waking(&self) -> Verdict {
        let mut seen = vec![false; self.model.bodies.items.len()];
        let mut listed = ActiveSet { indices: vec![NONE; seen.len()], ..Default::default() };
        for (list, kind) in
            [(&self.cache.active.dynamic, BodyKind::Dynamic), (&self.cache.active.kinematic, BodyKind::Kinematic)]
        {
            for &slot in list {
                require!("awake body", slot, self.model.bodies.holds(slot), first_visit(&mut seen, slot));
                let body = self.rigid(slot);
                require!(
                    "awake body",
                    slot,
                    body.model.kind == kind,
                    body.state.sleeping_island == NONE,
                    !body.state.diverged
                );
                listed.add(slot, body.model.is_dynamic());
            }
        }
        require!("the", "active set", listed.indices == self.cache.active.indices);
        require!("the", "active set", self.cache.motions.iter().map(|motion| &motion.awake).eq(&seen));
        require!(
            "the",
            "world",
            self.state.sleeping_islands.free.iter().all(|&island| self.state.sleeping_islands[island].is_empty())
        );
        for (island, &slot) in self
            .state
            .sleeping_islands
            .slots()
            .flat_map(|island| self.state.sleeping_islands[island].iter().map(move |slot| (island, slot)))
        {
            require!("sleeping body", slot, self.model.bodies.holds(slot), first_visit(&mut seen, slot));
            let body = self.rigid(slot);
            require!(
                "sleeping body",
                slot,
                body.model.is_dynamic(),
                body.state.sleeping_island == island,
                !body.state.diverged
            );
        }
        for slot in self.model.bodies.slots().filter(|&slot| !seen[slot as usize]) {
            let body = self.rigid(slot);
            require!(
                "still body",
                slot,
                body.state.sleeping_island == NONE,
                !body.model.is_dynamic() || body.state.diverged
            );
        }
        Ok(())
    }

    fn audit_colliders(&self) -> Verdict {
        let mut seen = vec![false; self.model.colliders.items.len()];
        for owner in self.model.bodies.slots() {
            let (body, mut slot) = (self.rigid(owner), self.model.bodies[owner].first_collider);
            while slot != NONE {
                require!("collider", slot, self.model.colliders.holds(slot), first_visit(&mut seen, slot));
                let (collider, record) = (&self.model.colliders[slot], self.cache.broad.record(slot));
                require!(
                    "collider",
                    slot,
                    collider.body == owner,
                    record.is_some() != body.state.diverged,
                    record.is_none_or(|record| record.fixed == (body.model.kind == BodyKind::Fixed)),
                    record.is_none_or(|record| record.mask == collider.properties.filter.layer_mask()),
                );
                slot = collider.next;
            }
        }
        require!(
            "the list of",
            "colliders",
            self.model.colliders.slots().all(|slot| seen[slot as usize]),
            self.cache
                .broad
                .items()
                .all(|slot| self.model.colliders.holds(slot) || self.cache.broad.record(slot).is_none()),
        );
        Ok(())
    }

    fn audit_joints(&self) -> Verdict {
        let mut listings = vec![0_u8; self.model.joints.items.len()];
        for body in self.model.bodies.slots() {
            for &slot in &self.model.joints_of[body as usize] {
                require!("joint", slot, self.model.joints.holds(slot));
                let side = self.model.joints[slot].body_slots().position(|own| own == body).map_or(0, |side| 1 << side);
                require!("joint", slot, side & !listings[slot as usize] != 0);
                listings[slot as usize] |= side;
            }
        }
        for slot in self.model.joints.slots() {
            let (joint, count) = (&self.model.joints[slot], self.model.joints[slot].body_slots().count());
            let mut fresh = Joint::clone(joint);
            fresh.update_layout();
            require!("joint", slot, listings[slot as usize] == (1 << count) - 1, self.has_its_bodies(joint));
            require!("joint", slot, joint.fixed_axes < 64 && fresh.layout == joint.layout);
            let bodies = || joint.body_slots().map(|body| self.rigid(body));
            let solved = bodies().any(|body| body.model.is_dynamic()) && !bodies().any(|body| body.state.diverged);
            let cached = &self.cache.joints[slot as usize];
            require!("joint", slot, solved == cached.colour.is_some(), solved || cached.graph_index == NONE);
            require!("joint", slot, joint.drives.is_some() == cached.drive_forces.is_some());
        }
        let breakable = self.model.joints.slots().filter(|&slot| self.model.joints[slot].can_break()).count();
        require!("the list of", "joints", breakable == self.cache.breakable_joints);
        Ok(())
    }

    fn has_its_bodies(&self, joint: &Joint) -> bool {
        let count = joint.body_slots().count();
        let shared = |other: &Joint| other.body_slots().all(|body| joint.body_slots().any(|own| own == body));
        let couples = |other: &Joint| other.relation.is_none() && shared(other);
        joint.bodies[count..].iter().all(|&body| body == NONE)
            && match joint.relation.as_deref() {
                None => count == 2,
                Some(Relation::Area { .. }) => count == 3,
                Some(Relation::Volume { .. }) => count == 4,
                Some(Relation::Coupling { axes, .. }) => {
                    count >= 2
                        && axes.iter().all(|(id, _)| {
                            id.find(&self.model.joints).is_ok_and(|slot| couples(&self.model.joints[slot]))
                        })
                }
            }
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
                pair.muted == self.model.joint_keeps_apart(pair.bodies),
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
            let (mut previous, mut slot) = (NONE, self.cache.bodies[body as usize].first_pair);
            while slot != NONE {
                require!("pair", slot, self.cache.pairs.holds(slot));
                let (pair, side) = (&self.cache.pairs[slot], self.cache.pairs[slot].side(body));
                require!("pair", slot, pair.bodies[side] == body, pair.previous[side] == previous);
                (previous, slot, listed) = (slot, pair.next[side], listed + 1);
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
        let (mut colours, mut linked) = (vec![0; self.model.bodies.items.len()], 0);
        let contacts = self.cache.manifolds.slots().map(|slot| {
            let (manifold, [a, b]) =
                (&self.cache.manifolds[slot], self.cache.pairs[self.cache.manifolds[slot].pair].bodies);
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
                let (bit, awake) = (
                    1_u64.checked_shl(colour.into()).unwrap_or(0),
                    self.cache.active.activity(body) != Activity::Inactive,
                );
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
        require!("the", "graph", linked == self.cache.graph.constraints.len(), colours == self.cache.graph.colours);
        Ok(())
    }
}
