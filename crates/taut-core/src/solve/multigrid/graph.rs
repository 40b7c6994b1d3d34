//! An island's bodies and constraints, in an order that nothing else in the world can change.

use crate::cache::{Activity, Class};
use crate::solve::Problem;

/// A constraint, and its two bodies' nodes.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Edge {
    /// Among the problem's constraints.
    pub index: u32,
    pub ends: [u32; 2],
}

/// The nodes are the island's bodies by slot, then one for all that are at rest, then one for each use of a kinematic body.
#[derive(Default)]
pub(in crate::solve) struct Graph {
    /// The slot of each of the island's bodies.
    pub slots: Vec<u32>,
    /// The slot of each kinematic node's.
    pub kinematic: Vec<u32>,
    pub contacts: Vec<Edge>,
    pub joints: Vec<Edge>,
    /// For each node, where its entries start in `sides`, and then the total.
    starts: Vec<u32>,
    /// Twice a contact's place, plus the side of it that the node is on.
    sides: Vec<u32>,
    /// For each of the problem's rows.
    nodes: Vec<u32>,
    sorted: Vec<Edge>,
    /// Of the problem that it was built for.
    identity: Option<(u64, usize)>,
}

impl Graph {
    /// Takes a problem of one island.
    pub fn build(&mut self, problem: &Problem) {
        if self.identity.replace(problem.identity()) == Some(problem.identity()) {
            return;
        }
        self.slots.clear();
        self.slots.extend(problem.slots);
        self.slots.sort_unstable();
        self.nodes.resize(self.slots.len(), 0);
        for (node, &slot) in (0..).zip(&self.slots) {
            if let Activity::Dynamic(row) = problem.activity(slot) {
                self.nodes[row as usize] = node;
            }
        }
        self.sort_edges(problem);
        self.kinematic.clear();
        self.contacts.clear();
        self.joints.clear();
        let fixed = self.slots.len() as u32;
        for &(mut edge) in &self.sorted {
            let constraint = &problem.constraints[edge.index as usize];
            for side in (0..2).filter(|_| problem.islands[0].driven) {
                if problem.activity(constraint.bodies[side]) == Activity::Kinematic {
                    self.kinematic.push(constraint.bodies[side]);
                    edge.ends[side] = fixed + self.kinematic.len() as u32;
                }
            }
            (if constraint.class >= Class::Contact { &mut self.contacts } else { &mut self.joints }).push(edge);
        }
        self.list_sides();
    }

    /// The node of one of the island's bodies, or else that of those at rest.
    #[inline(always)]
    pub fn node_of(&self, problem: &Problem, slot: u32) -> u32 {
        match problem.activity(slot) {
            Activity::Dynamic(row) => self.nodes[row as usize],
            _ => self.slots.len() as u32,
        }
    }

    /// A counting sort by the lower node, and then a sort of each node's few.
    fn sort_edges(&mut self, problem: &Problem) {
        let mut unsorted = std::mem::take(&mut self.contacts);
        unsorted.clear();
        unsorted.extend((0..).zip(problem.constraints).map(|(index, constraint)| Edge {
            index,
            ends: constraint.bodies.map(|slot| self.node_of(problem, slot)),
        }));
        let owner = |edge: &Edge| edge.ends[0].min(edge.ends[1]) as usize;
        self.starts.clear();
        self.starts.resize(self.slots.len() + 2, 0);
        unsorted.iter().for_each(|edge| self.starts[owner(edge) + 1] += 1);
        (0..=self.slots.len()).for_each(|node| self.starts[node + 1] += self.starts[node]);
        self.sorted.resize(unsorted.len(), Edge::default());
        for edge in &unsorted {
            self.sorted[self.starts[owner(edge)] as usize] = *edge;
            self.starts[owner(edge)] += 1;
        }
        for own in self.sorted.chunk_by_mut(|a, b| owner(a) == owner(b)) {
            // Slots of manifolds depend on other islands, so they only break the last ties.
            own.sort_unstable_by_key(|edge| {
                let constraint = &problem.constraints[edge.index as usize];
                (constraint.colour, constraint.bodies, constraint.slot)
            });
        }
        self.contacts = unsorted;
    }

    fn list_sides(&mut self) {
        let count = self.slots.len();
        let ends =
            || (0..2 * self.contacts.len()).map(|side| (side as u32, self.contacts[side / 2].ends[side % 2] as usize));
        self.starts.clear();
        self.starts.resize(count + 1, 0);
        ends().filter(|&(_, node)| node < count).for_each(|(_, node)| self.starts[node] += 1);
        (0..count).for_each(|node| self.starts[node + 1] += self.starts[node]);
        self.sides.resize(self.starts[count] as usize, 0);
        for (side, node) in ends().rev().filter(|&(_, node)| node < count) {
            self.starts[node] -= 1;
            self.sides[self.starts[node] as usize] = side;
        }
    }

    /// For each of a node's contacts, twice its place, plus the side of it that the node is on.
    #[inline(always)]
    pub fn sides_of(&self, node: usize) -> &[u32] {
        &self.sides[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}
