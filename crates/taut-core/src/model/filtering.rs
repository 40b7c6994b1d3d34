//! Which colliders may meet. Contacts, sensors and sweeps all ask here.

use super::{BodyId, BodyKind, Collider, Model};

impl Model {
    /// Whether two colliders may meet at all: their bodies differ and share no group, and their filters agree.
    #[inline]
    fn passes_filters(&self, a: &Collider, b: &Collider) -> bool {
        let group = self.bodies[a.body].properties.group;
        let grouped = group.is_some() && group == self.bodies[b.body].properties.group;
        a.body != b.body && !grouped && a.properties.filter.touches(b.properties.filter)
    }

    /// Whether two colliders make a pair while their boxes overlap: one is a sensor, or one can be pushed.
    #[inline]
    pub fn makes_pair(&self, a: &Collider, b: &Collider) -> bool {
        let can_meet = match (a.properties.role.sensor, b.properties.role.sensor) {
            (false, false) => self.bodies[a.body].is_dynamic() || self.bodies[b.body].is_dynamic(),
            (first, second) => first != second,
        };
        can_meet && self.passes_filters(a, b)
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

    /// Whether a joint keeps two bodies from touching. One to the world itself does not, since the ground may be one of
    /// the world's colliders.
    #[inline]
    pub fn joint_keeps_apart(&self, [a, b]: [u32; 2]) -> bool {
        let keeps_apart = |&slot: &u32| {
            let joint = &self.joints[slot];
            !joint.collide && (joint.bodies[..2] == [a, b] || joint.bodies[..2] == [b, a])
        };
        a.min(b) != BodyId::WORLD.slot && self.joints_near([a, b]).iter().any(keeps_apart)
    }

    /// Whether two colliders are sure to push each other where they meet, so that a sweep may stop at them.
    pub fn always_collide(&self, a: &Collider, b: &Collider) -> bool {
        let is_solid = |collider: &Collider| !collider.properties.role.sensor && !collider.properties.role.editable;
        is_solid(a) && is_solid(b) && self.makes_pair(a, b) && !self.joint_keeps_apart([a.body, b.body])
    }
}
