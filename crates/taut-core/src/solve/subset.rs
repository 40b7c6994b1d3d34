//! Some of a problem's bodies and the constraints on them, in an order that nothing else in the world can change.

use super::spanning_tree::GROUND;
use crate::solve::Problem;

#[derive(Default)]
pub struct Subset {
    /// The problem's island whose tolerance, history and outcome are its own.
    pub island: usize,
    /// Slots of dynamic bodies, ascending.
    pub bodies: Vec<u32>,
    /// Indices among the problem's constraints: the joints and relations, then the contacts.
    pub constraints: Vec<usize>,
    /// Slots of the immovable bodies that it meets. Their places follow those of `bodies`.
    immovable: Vec<u32>,
    /// Those slots in ascending order, each with its place.
    immovable_places: Vec<(u32, u32)>,
}

impl Subset {
    /// Takes all of a problem of one island.
    pub fn take_all(&mut self, problem: &Problem) {
        self.take(problem, 0, &[0]);
    }

    /// Takes all of some islands, which go by the `leader` among them.
    pub fn take(&mut self, problem: &Problem, leader: usize, islands: &[usize]) {
        self.island = leader;
        self.bodies.clear();
        self.constraints.clear();
        for &island in islands {
            self.bodies.extend_from_slice(&problem.slots[problem.rows_in(island..island + 1)]);
            self.constraints.extend(problem.constraints_in(island..island + 1));
        }
        self.bodies.sort_unstable();
        Self::sort_constraints(problem, &mut self.constraints);
    }

    /// Slots of manifolds depend on other islands, so they only break the last ties.
    pub fn sort_constraints(problem: &Problem, indices: &mut [usize]) {
        indices.sort_unstable_by_key(|&index| {
            let constraint = &problem.constraints[index];
            (constraint.class.is_contact(), constraint.bodies, constraint.colour, constraint.slot)
        });
    }

    /// A body's place in `bodies`, or [`GROUND`].
    pub fn place(&self, slot: u32) -> u32 {
        self.bodies.binary_search(&slot).map_or(GROUND, |place| place as u32)
    }

    pub fn holds(&self, slot: u32) -> bool {
        self.place(slot) != GROUND
    }

    pub fn forget_immovable(&mut self) {
        self.immovable.clear();
        self.immovable_places.clear();
    }

    /// A body's place. One that is not among `bodies` is taken to be immovable, and is added if need be.
    pub fn add(&mut self, slot: u32) -> u32 {
        self.find(slot).map(|place| place as u32).unwrap_or_else(|| {
            let place = (self.bodies.len() + self.immovable.len()) as u32;
            self.immovable.push(slot);
            self.immovable_places.insert(self.immovable_places.partition_point(|known| known.0 < slot), (slot, place));
            place
        })
    }

    /// The place of a body, movable or not.
    pub fn find(&self, slot: u32) -> Option<usize> {
        self.bodies.binary_search(&slot).ok().or_else(|| {
            let rank = self.immovable_places.binary_search_by_key(&slot, |known| known.0).ok()?;
            Some(self.immovable_places[rank].1 as usize)
        })
    }

    pub fn slot_at(&self, place: usize) -> u32 {
        self.bodies.get(place).copied().unwrap_or_else(|| self.immovable[place - self.bodies.len()])
    }

    /// The slot of the body at each place.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.bodies.iter().chain(&self.immovable).copied()
    }
}
