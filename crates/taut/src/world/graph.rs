//! Puts manifolds and joints in the graph of awake constraints, and takes them out.

use taut_core::arena::NONE;
use taut_core::cache::{Class, Constraint};

use super::World;

impl World {
    pub(super) fn link_manifold(&mut self, slot: u32) {
        let cache = &mut self.cache;
        let manifold = &mut cache.manifolds[slot];
        if manifold.graph_index == NONE {
            let bodies = cache.pairs[manifold.pair].bodies;
            let constraint = Constraint { slot, bodies, colour: manifold.colour, class: manifold.class() };
            manifold.graph_index = cache.graph.add(constraint);
        }
    }

    pub(super) fn link_joint(&mut self, slot: u32) {
        let joint = &self.model.joints[slot];
        let cached = &mut self.cache.joints[slot as usize];
        if let (NONE, Some(colour)) = (cached.graph_index, cached.colour) {
            let bodies = [joint.bodies[0], joint.bodies[1]];
            cached.graph_index =
                self.cache.graph.add(Constraint { slot, bodies, colour, class: Class::of_joint(joint) });
        }
    }

    pub(crate) fn unlink_manifold(&mut self, slot: u32) {
        let index = std::mem::replace(&mut self.cache.manifolds[slot].graph_index, NONE);
        self.unlink(index);
    }

    pub(crate) fn unlink_joint(&mut self, slot: u32) {
        let index = std::mem::replace(&mut self.cache.joints[slot as usize].graph_index, NONE);
        self.unlink(index);
    }

    fn unlink(&mut self, index: u32) {
        if index != NONE {
            match self.cache.graph.remove(index) {
                Some(moved) if moved.class.is_contact() => self.cache.manifolds[moved.slot].graph_index = index,
                Some(moved) => self.cache.joints[moved.slot as usize].graph_index = index,
                None => {}
            }
        }
    }

    /// After a change of layout, which decides a joint's batch even within its class.
    pub(super) fn reclass_joint(&mut self, slot: u32) {
        let graph = &mut self.cache.graph;
        if let Some(constraint) = graph.constraints.get_mut(self.cache.joints[slot as usize].graph_index as usize) {
            constraint.class = Class::of_joint(&self.model.joints[slot]);
            graph.changed = true;
        }
    }
}
