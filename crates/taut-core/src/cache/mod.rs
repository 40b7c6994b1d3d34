//! What a step keeps for the next, and could work out again: pairs, manifolds, warm starts, colours and islands.
//!
//! Results depend on it to the bit, so a clone has it too. A stored world can do without it.

mod active;
mod body;
mod drift;
mod graph;
mod islands;
mod joint;
mod manifold;
mod pair;

pub use active::{ActiveSet, Activity};
pub use body::{BodyCache, Motion, Travel};
pub use drift::{Drift, WindowClock};
pub use graph::{Class, Constraint, Graph, OVERFLOW};
pub use islands::{
    ErrorEstimate, Island, IslandHistory, IslandRecord, Islands, MOST_REFINEMENT, Outcome, Partition, Signal,
};
pub use joint::JointCache;
pub use manifold::{ABSENT, Arms, ContactFrame, Extras, FrictionForces, Manifold, Offsets, Points};
pub use pair::Pair;

use crate::arena::{Arena, NONE, chain};
use crate::collision::broad::BroadPhase;
use crate::rewind::{Tracked, rewind};

#[derive(Clone, Default)]
pub struct Cache {
    /// One for each body slot.
    pub bodies: Tracked<BodyCache>,
    /// One for each body slot.
    pub motions: Tracked<Motion>,
    /// By [`Island::key`], so one for each body slot.
    pub histories: Tracked<IslandHistory>,
    /// One for each joint slot.
    pub joints: Tracked<JointCache>,
    pub pairs: Arena<Pair>,
    pub manifolds: Arena<Manifold>,
    /// One for each manifold slot, or none until a manifold is rich.
    pub extras: Tracked<Extras>,
    pub active: ActiveSet,
    /// The pairs that have an awake body, and some that have just ceased to.
    pub awake_pairs: Vec<u32>,
    pub graph: Graph,
    pub broad: BroadPhase,
    /// Bodies whose path must be predicted again before the next step.
    pub edited: Vec<u32>,
    pub breakable_joints: usize,
    /// Whether some pairs were loaded, or kept through an edit, so that the next search may find them again.
    pub has_kept_pairs: bool,
    /// Pairs of bodies that share an island although nothing ties them, since they would keep meeting.
    pub siblings: Vec<[u32; 2]>,
    pub window_clock: WindowClock,
}

rewind!(Cache => SavedCache {
    tracked {
        bodies: Tracked<BodyCache>, motions: Tracked<Motion>, histories: Tracked<IslandHistory>, joints: Tracked<JointCache>,
        pairs: Arena<Pair>, manifolds: Arena<Manifold>, extras: Tracked<Extras>, active: ActiveSet, graph: Graph, broad: BroadPhase
    }
    copied {
        awake_pairs: Vec<u32>, edited: Vec<u32>, breakable_joints: usize, has_kept_pairs: bool, siblings: Vec<[u32; 2]>,
        window_clock: WindowClock
    }
});

impl Cache {
    /// The slots of a body's pairs.
    #[inline]
    pub fn pairs_of(&self, body: u32) -> impl Iterator<Item = u32> + '_ {
        chain(self.bodies[body as usize].first_pair, move |pair| self.pairs[pair].next_of(body))
    }

    /// A pair's manifolds, with their slots.
    #[inline]
    pub fn manifolds_of(&self, pair: u32) -> impl Iterator<Item = (u32, &Manifold)> {
        let slots = chain(self.pairs[pair].first_manifold, |slot| self.manifolds[slot].next);
        slots.map(|slot| (slot, &self.manifolds[slot]))
    }

    /// Tells the journals that the manifolds of the awake pairs, or of `only` some, are about to be written by several threads.
    pub fn note_manifolds_as_written(&mut self, only: Option<&[u32]>) {
        if !(self.manifolds.items.has_journal() || self.extras.has_journal()) {
            return;
        }
        for &pair in only.unwrap_or(&self.awake_pairs) {
            let mut slot = self.pairs[pair].first_manifold;
            while slot != NONE {
                self.extras.slice_mut([slot]);
                slot = self.manifolds.items.slice_mut([slot])[slot as usize].next;
            }
        }
    }

    /// Tells the graph a manifold's class, if it is awake.
    pub fn reclass_manifold(&mut self, slot: u32) {
        let manifold = &self.manifolds[slot];
        if let Some(constraint) = self.graph.constraints.get_mut(manifold.graph_index as usize) {
            self.graph.changed |= std::mem::replace(&mut constraint.class, manifold.class()) != manifold.class();
        }
    }

    /// Whether a body is dynamic and awake, or kinematic and in motion.
    #[inline]
    pub fn is_awake(&self, body: u32) -> bool {
        self.motions[body as usize].awake
    }
}
