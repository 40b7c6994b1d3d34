//! Which colliders may meet. Contacts, sensors and sweeps all ask here.

use std::sync::Arc;

use super::{BodyId, BodyKind, Collider, Model};

impl Model {
    /// Whether two colliders may meet at all: they are enabled, their bodies differ and share no group, and their filters
    /// agree.
    #[inline]
    fn passes_filters(&self, a: &Collider, b: &Collider) -> bool {
        let group = self.bodies[a.body].properties.group;
        let grouped = group.is_some() && group == self.bodies[b.body].properties.group;
        let enabled = a.properties.enabled && b.properties.enabled;
        enabled && a.body != b.body && !grouped && a.properties.filter.touches(b.properties.filter)
    }

    /// Whether two colliders make a pair while their boxes overlap: one is a sensor, or one can be pushed.
    #[inline]
    pub fn makes_pair(&self, a: &Collider, b: &Collider) -> bool {
        let can_meet = match (a.properties.role.sensor, b.properties.role.sensor) {
            (false, false) => self.bodies[a.body].is_dynamic() || self.bodies[b.body].is_dynamic(),
            (true, true) => a.properties.detects_sensors() || b.properties.detects_sensors(),
            _ => true,
        };
        can_meet && self.passes_filters(a, b)
    }

    /// Whether a collider belongs in the broad phase's fixed tree, whose items make no pairs with each other.
    pub fn is_scenery(&self, collider: &Collider) -> bool {
        self.bodies[collider.body].kind == BodyKind::Fixed && !collider.properties.detects_fixed()
    }

    /// The narrow phase works from the first collider's body, which is most precise if that is the small one.
    #[inline]
    pub fn in_pair_order(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        let rank = |slot: u32| {
            let collider = &self.colliders[slot];
            (self.bodies[collider.body].kind == BodyKind::Fixed, collider.extent.reach, slot)
        };
        if rank(a) > rank(b) { [b, a] } else { [a, b] }
    }

    pub fn set_exception(&mut self, [a, b]: [u32; 2], is_excepted: bool) {
        let exceptions = Arc::make_mut(&mut self.exceptions);
        for pair in [[a, b], [b, a]] {
            if is_excepted {
                exceptions.insert(pair);
            } else {
                exceptions.remove(&pair);
            }
        }
    }

    /// Whether an exception or a joint keeps two bodies from touching. A joint to the world itself does not, since the ground
    /// may be one of the world's colliders.
    #[inline]
    pub fn keeps_apart(&self, [a, b]: [u32; 2]) -> bool {
        let keeps_apart = |&slot: &u32| {
            let joint = &self.joints[slot];
            joint.enabled && !joint.collide && (joint.bodies[..2] == [a, b] || joint.bodies[..2] == [b, a])
        };
        if !self.exceptions.is_empty() && self.exceptions.contains(&[a, b]) {
            return true;
        }
        a.min(b) != BodyId::WORLD.slot && self.joints_near([a, b]).iter().any(keeps_apart)
    }

    /// Whether two colliders are sure to push each other where they meet, so that a sweep may stop at them.
    pub fn always_collide(&self, a: &Collider, b: &Collider) -> bool {
        let is_solid = |collider: &Collider| !collider.properties.role.sensor && !collider.properties.role.editable;
        is_solid(a) && is_solid(b) && self.makes_pair(a, b) && !self.keeps_apart([a.body, b.body])
    }
}
