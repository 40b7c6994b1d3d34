//! Some of the world's bodies and the constraints on them, in an order that nothing else in the world can change.

use super::tree::GROUND;
use crate::graph::{Class, Link};
use crate::id::NONE;
use crate::island::Island;
use crate::solver::Step;

#[derive(Default)]
pub(super) struct Subject {
    /// Slots of dynamic bodies, ascending.
    pub bodies: Vec<u32>,
    /// The joints and relations, then the contacts.
    pub links: Vec<Link>,
}

impl Subject {
    pub fn take(&mut self, step: &Step, island: &Island) {
        self.bodies.clear();
        self.bodies.extend_from_slice(&step.plan.bodies[island.bodies.clone()]);
        self.links.clear();
        self.links.extend_from_slice(&step.plan.links[island.links.clone()]);
        self.sort();
    }

    pub fn sort(&mut self) {
        self.bodies.sort_unstable();
        self.links.sort_unstable_by_key(rank);
    }

    /// A body's place in `bodies`, or [`GROUND`].
    pub fn place(&self, slot: u32) -> u32 {
        self.bodies.binary_search(&slot).map_or(GROUND, |place| place as u32)
    }

    /// The joints and relations, and the contacts.
    pub fn split(&self) -> (&[Link], &[Link]) {
        self.links.split_at(self.links.partition_point(|link| !link.class.is_contact()))
    }
}

/// The key that orders links. Slots of manifolds depend on other islands, so they only break the last ties.
pub(super) fn rank(link: &Link) -> (bool, [u32; 2], u8, u32) {
    (link.class.is_contact(), link.bodies, link.colour, link.item)
}

/// The slots of all a link's bodies.
pub(super) fn ends(step: &Step, link: &Link) -> impl Iterator<Item = u32> + Clone + use<> {
    let [a, b] = link.bodies;
    let all =
        if link.class == Class::Relation { step.joints.read(link.item as usize).bodies } else { [a, b, NONE, NONE] };
    all.into_iter().take_while(|&body| body != NONE)
}
