//! Checks that a world's lists and cross references agree. The step relies on all of it, and its threads on the colours.
//!
//! Each check may index by whatever the checks before it have passed.

use crate::graph::{Class, OVERFLOW};
use crate::id::{Arena, NONE};
use crate::joint::{IDLE, Joint, Relation};
use crate::roster::Part;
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
        audit_arena("bodies", &self.bodies)?;
        audit_arena("colliders", &self.colliders)?;
        audit_arena("joints", &self.joints)?;
        audit_arena("pairs", &self.pairs)?;
        audit_arena("manifolds", &self.manifolds)?;
        audit_arena("sleeping islands", &self.beds)?;
        self.audit_bodies()?;
        self.audit_waking()?;
        self.audit_colliders()?;
        self.audit_joints()?;
        self.audit_pairs()?;
        self.audit_manifolds()?;
        self.audit_graph()
    }

    fn audit_bodies(&self) -> Verdict {
        let (count, mut edited) = (self.bodies.items.len(), vec![false; self.bodies.items.len()]);
        let fits =
            |event: &Event| !matches!(event, Event::ContactBegan(contact) if contact.count > contact.points.len());
        require!(
            "the",
            "world",
            BodyId::WORLD.find(&self.bodies).is_ok() && self.bodies[0].kind == BodyKind::Fixed,
            [self.motions.len(), self.roster.places.len(), self.graph.colours.len()] == [count; 3],
            self.edited.iter().all(|&slot| (slot as usize) < count),
            self.events.iter().chain(&self.pending).all(fits),
            self.last_timing.is_none_or(|times| times.iter().all(|&time| time > 0.0 && time.is_finite())),
        );
        self.edited.iter().for_each(|&slot| edited[slot as usize] = true);
        for slot in self.bodies.slots() {
            let body = &self.bodies[slot];
            require!(
                "body",
                slot,
                body.position.is_finite() && (body.rotation.dot(body.rotation) - 1.0).abs() < 1e-3,
                body.is_dynamic() == (body.inverse_mass > 0.0),
                !body.edited || edited[slot as usize],
            );
        }
        Ok(())
    }

    fn audit_waking(&self) -> Verdict {
        let mut seen = vec![false; self.bodies.items.len()];
        let mut listed = crate::roster::Roster { places: vec![NONE; seen.len()], ..Default::default() };
        for (list, kind) in [(&self.roster.dynamic, BodyKind::Dynamic), (&self.roster.kinematic, BodyKind::Kinematic)] {
            for &slot in list {
                require!("awake body", slot, self.bodies.holds(slot), first_visit(&mut seen, slot));
                let body = &self.bodies[slot];
                require!("awake body", slot, body.kind == kind, body.bed == NONE, !body.isolated);
                listed.add(slot, body.is_dynamic());
            }
        }
        require!("the", "roster", listed.places == self.roster.places);
        require!("the", "roster", self.motions.iter().map(|motion| &motion.awake).eq(&seen));
        require!("the", "world", self.beds.free.iter().all(|&bed| self.beds[bed].is_empty()));
        for (bed, &slot) in self.beds.slots().flat_map(|bed| self.beds[bed].iter().map(move |slot| (bed, slot))) {
            require!("sleeping body", slot, self.bodies.holds(slot), first_visit(&mut seen, slot));
            let body = &self.bodies[slot];
            require!("sleeping body", slot, body.is_dynamic(), body.bed == bed, !body.isolated);
        }
        for slot in self.bodies.slots().filter(|&slot| !seen[slot as usize]) {
            let body = &self.bodies[slot];
            require!("still body", slot, body.bed == NONE, !body.is_dynamic() || body.isolated);
        }
        Ok(())
    }

    fn audit_colliders(&self) -> Verdict {
        let mut seen = vec![false; self.colliders.items.len()];
        for owner in self.bodies.slots() {
            let (body, mut slot) = (&self.bodies[owner], self.bodies[owner].first_collider);
            while slot != NONE {
                require!("collider", slot, self.colliders.holds(slot), first_visit(&mut seen, slot));
                let (collider, record) = (&self.colliders[slot], self.broad.record(slot));
                require!(
                    "collider",
                    slot,
                    collider.body == owner,
                    record.is_some() != body.isolated,
                    record.is_none_or(|record| record.fixed == (body.kind == BodyKind::Fixed)),
                    record.is_none_or(|record| record.sieve == collider.traits.filter.sieve()),
                );
                slot = collider.next;
            }
        }
        require!(
            "the list of",
            "colliders",
            self.colliders.slots().all(|slot| seen[slot as usize]),
            self.broad.items().all(|slot| self.colliders.holds(slot) || self.broad.record(slot).is_none()),
        );
        Ok(())
    }

    fn audit_joints(&self) -> Verdict {
        let mut listings = vec![0_u8; self.joints.items.len()];
        for body in self.bodies.slots() {
            for &slot in &self.bodies[body].joints {
                require!("joint", slot, self.joints.holds(slot));
                let side = self.joints[slot].body_slots().position(|own| own == body).map_or(0, |side| 1 << side);
                require!("joint", slot, side & !listings[slot as usize] != 0);
                listings[slot as usize] |= side;
            }
        }
        for slot in self.joints.slots() {
            let (joint, count) = (&self.joints[slot], self.joints[slot].body_slots().count());
            let mut fresh = Joint::clone(joint);
            fresh.lay_out();
            require!("joint", slot, listings[slot as usize] == (1 << count) - 1, self.has_its_bodies(joint));
            require!("joint", slot, joint.fixed_axes < 64 && fresh.layout == joint.layout);
            let bodies = || joint.body_slots().map(|body| &self.bodies[body]);
            let solved = bodies().any(|body| body.is_dynamic()) && !bodies().any(|body| body.isolated);
            require!("joint", slot, solved == (joint.colour != IDLE), solved || joint.link == NONE);
        }
        let breakable = self.joints.slots().filter(|&slot| self.joints[slot].can_break()).count();
        require!("the list of", "joints", breakable == self.breakable_joints);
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
                        && axes
                            .iter()
                            .all(|(id, _)| id.find(&self.joints).is_ok_and(|slot| couples(&self.joints[slot])))
                }
            }
    }

    fn audit_pairs(&self) -> Verdict {
        let mut keys = Vec::with_capacity(self.pairs.len());
        for slot in self.pairs.slots() {
            let pair = &self.pairs[slot];
            require!(
                "pair",
                slot,
                pair.colliders.iter().all(|&collider| self.broad.record(collider).is_some()),
                pair.colliders.map(|collider| self.colliders[collider].body) == pair.bodies,
                pair.bodies[0] != pair.bodies[1],
                pair.place == NONE || self.awake_pairs.get(pair.place as usize) == Some(&slot),
                pair.place != NONE || pair.bodies.iter().all(|&body| !self.motions[body as usize].awake),
                pair.muted == self.joint_keeps_apart(pair.bodies),
            );
            keys.push(
                u64::from(pair.colliders[0].min(pair.colliders[1])) << 32
                    | u64::from(pair.colliders[0].max(pair.colliders[1])),
            );
        }
        keys.sort_unstable();
        require!("the list of", "pairs", self.pairs.free.iter().all(|&slot| self.pairs[slot].place == NONE));
        require!("the list of", "pairs", keys.windows(2).all(|keys| keys[0] != keys[1]));
        for (place, &slot) in (0..).zip(&self.awake_pairs) {
            require!("awake pair", slot, self.pairs.holds(slot) && self.pairs[slot].place == place);
        }
        let mut listed = 0;
        for body in self.bodies.slots() {
            let (mut previous, mut slot) = (NONE, self.bodies[body].first_pair);
            while slot != NONE {
                require!("pair", slot, self.pairs.holds(slot));
                let (pair, side) = (&self.pairs[slot], self.pairs[slot].side(body));
                require!("pair", slot, pair.bodies[side] == body, pair.previous[side] == previous);
                (previous, slot, listed) = (slot, pair.next[side], listed + 1);
            }
        }
        require!("the list of", "pairs", listed == 2 * self.pairs.len());
        Ok(())
    }

    fn audit_manifolds(&self) -> Verdict {
        let mut seen = vec![false; self.manifolds.items.len()];
        for pair in self.pairs.slots() {
            let mut slot = self.pairs[pair].first_manifold;
            while slot != NONE {
                require!("manifold", slot, self.manifolds.holds(slot), first_visit(&mut seen, slot));
                let manifold = &self.manifolds[slot];
                require!(
                    "manifold",
                    slot,
                    manifold.pair == pair,
                    manifold.count <= 4,
                    !manifold.rich || !self.extras.is_empty()
                );
                slot = manifold.next;
            }
        }
        require!("the list of", "extras", [0, seen.len()].contains(&self.extras.len()));
        require!("the list of", "manifolds", self.manifolds.slots().all(|slot| seen[slot as usize]));
        Ok(())
    }

    fn audit_graph(&self) -> Verdict {
        let (mut colours, mut linked) = (vec![0; self.bodies.items.len()], 0);
        let contacts = self.manifolds.slots().map(|slot| {
            let (manifold, [a, b]) = (&self.manifolds[slot], self.pairs[self.manifolds[slot].pair].bodies);
            (slot, manifold.class(), [a, b, NONE, NONE], manifold.colour, manifold.link)
        });
        let joints = self.joints.slots().filter(|&slot| self.joints[slot].colour != IDLE).map(|slot| {
            let joint = &self.joints[slot];
            (slot, joint.class(), joint.bodies, joint.colour, joint.link)
        });
        for (slot, class, bodies, colour, place) in contacts.chain(joints) {
            let mut dynamic =
                bodies.into_iter().filter(|&body| body != NONE && self.bodies[body].is_dynamic()).peekable();
            require!("constraint", slot, colour <= OVERFLOW, dynamic.peek().is_some());
            let bed = dynamic.peek().map(|&body| self.bodies[body].bed);
            for body in dynamic {
                let (bit, awake) =
                    (1_u64.checked_shl(colour.into()).unwrap_or(0), self.roster.part(body) != Part::Still);
                require!(
                    "constraint",
                    slot,
                    colours[body as usize] & bit == 0,
                    awake == (place != NONE),
                    Some(self.bodies[body].bed) == bed
                );
                colours[body as usize] |= bit;
            }
            if place != NONE {
                let link =
                    self.graph.links.get(place as usize).map(|link| (link.item, link.class, link.bodies, link.colour));
                let expected: (u32, Class, _, _) = (slot, class, [bodies[0], bodies[1]], colour);
                require!("constraint", slot, link == Some(expected));
                linked += 1;
            }
        }
        require!("the", "graph", linked == self.graph.links.len(), colours == self.graph.colours);
        Ok(())
    }
}
