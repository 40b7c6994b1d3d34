//! Tells of contacts and overlaps that begin and end, and carries them through edits.
//!
//! An edit that remakes a collider's pairs must not report an end and a beginning of what never ceased.

use taut_core::cache::Pair;

use super::World;
use crate::{ColliderId, Event};

/// A pair that was touching before an edit.
pub(super) struct Touch {
    colliders: [u32; 2],
    /// What to report if it is over.
    ends: [Option<Event>; 2],
}

impl World {
    /// Each sensor among two colliders that detects the other, followed by that.
    pub(super) fn detections(&self, [a, b]: [u32; 2]) -> [Option<[ColliderId; 2]>; 2] {
        [[a, b], [b, a]].map(|slots| {
            let [own, other] = slots.map(|slot| &self.model.colliders[slot].properties);
            let detects = if other.role.sensor { own.detects_sensors() } else { own.role.sensor };
            detects.then(|| slots.map(|slot| ColliderId::at(&self.model.colliders, slot)))
        })
    }

    fn end_events(&self, colliders: [u32; 2]) -> [Option<Event>; 2] {
        let roles = colliders.map(|slot| self.model.colliders[slot].properties.role);
        if roles.iter().any(|role| role.sensor) {
            return self.detections(colliders).map(|ids| ids.map(Event::SensorExited));
        }
        let ids = colliders.map(|slot| ColliderId::at(&self.model.colliders, slot));
        [roles.iter().any(|role| role.reports).then_some(Event::ContactEnded(ids)), None]
    }

    pub(super) fn end_touch(&mut self, slot: u32) {
        if std::mem::take(&mut self.cache.pairs[slot].touching) {
            let ends = self.end_events(self.cache.pairs[slot].colliders);
            self.pending.extend(ends.into_iter().flatten());
        }
    }

    /// Lets the pairs of a body, or of `only` one of its colliders, be removed without a report.
    pub(super) fn lift_touches(&mut self, body: u32, only: Option<u32>) -> Vec<Touch> {
        let mut touches = Vec::new();
        self.for_pairs_of(body, |world, slot| {
            let Pair { colliders, touching, .. } = world.cache.pairs[slot];
            if touching && only.is_none_or(|only| colliders.contains(&only)) {
                world.cache.pairs[slot].touching = false;
                touches.push(Touch { colliders, ends: world.end_events(colliders) });
            }
        });
        touches
    }

    /// Makes those pairs again, for the next step to judge. One that now cannot touch, or would be reported otherwise, ends.
    pub(super) fn resume_touches(&mut self, touches: Vec<Touch>) {
        for Touch { colliders, ends } in touches {
            let [a, b] = colliders.map(|slot| &self.model.colliders[slot]);
            let is_found = !(self.model.is_scenery(a) && self.model.is_scenery(b));
            if is_found && self.model.makes_pair(a, b) && self.end_events(colliders) == ends {
                let pair = self.insert_pair(self.model.in_pair_order(colliders));
                self.cache.pairs[pair].touching = true;
                // An island that finds its own contacts would report this one as new.
                self.cache.motions[self.cache.pairs[pair].bodies[0] as usize].searcher = 0;
                self.cache.has_kept_pairs = true;
            } else {
                self.pending.extend(ends.into_iter().flatten());
            }
        }
    }
}
