//! Sorts the awake bodies into islands: sets of dynamic bodies that constraints tie together.
//!
//! The islands are a function of the graph alone, and are found again only when it has changed.

mod record;
mod union_find;

use std::ops::Range;

pub use record::{ErrorEstimate, IslandHistory, IslandRecord, Outcome, Signal};
use union_find::{Edges, UnionFind};

use super::{Cache, Constraint};
use crate::Real;
use crate::arena::NONE;
use crate::math::Num;
use crate::model::Model;
use crate::threads::ThreadPool;

/// Thicknesses are counted by how often they go into this length, in m.
const THINNESS_UNIT: Real = 1e3;
/// The bodies that one task sums up.
const TASK_BODIES: usize = 512;

#[derive(Clone, Debug, Default)]
pub struct Island {
    /// In [`Partition::bodies`].
    pub bodies: Range<usize>,
    /// In [`Partition::constraints`].
    pub constraints: Range<usize>,
    /// Its lowest body slot, by which it is known again after the graph has changed. This and all that follows `driven` are
    /// found only for an island with constraints.
    pub key: u32,
    /// It is tied to a kinematic body in motion, and so may not sleep.
    pub driven: bool,
    /// The harmonic mean of its bodies' thicknesses, which one thin body among many does not sway.
    pub mean_thickness: Real,
    pub least_thickness: Real,
    /// The heaviest body's mass over the lightest's.
    pub mass_ratio: Real,
    /// The least of its bodies' tolerances. A body that has none of its own counts with the world's.
    pub tolerance: Real,
    /// The greatest of its bodies' work budgets, counted likewise.
    pub work_budget: u32,
}

/// The awake dynamic bodies and their constraints, island by island. Each is in exactly one. Lone bodies come last.
#[derive(Default)]
pub struct Partition {
    islands: Vec<Island>,
    /// How many of the islands have constraints.
    constrained: usize,
    bodies: Vec<u32>,
    constraints: Vec<Constraint>,
    /// For each of `bodies`, its island.
    island_of: Vec<u32>,
    /// For each dynamic body of the active set, its place in `bodies`.
    places: Vec<u32>,
}

impl Partition {
    #[inline(always)]
    pub fn islands(&self) -> &[Island] {
        &self.islands
    }

    /// The islands that have constraints, which come first.
    #[inline(always)]
    pub fn constrained_islands(&self) -> &[Island] {
        &self.islands[..self.constrained]
    }

    /// How many of the bodies those islands have.
    pub fn constrained_bodies(&self) -> usize {
        self.constrained_islands().last().map_or(0, |island| island.bodies.end)
    }

    #[inline(always)]
    pub fn bodies(&self) -> &[u32] {
        &self.bodies
    }

    #[inline(always)]
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// The island of the body at this place in [`bodies`](Self::bodies).
    #[inline(always)]
    pub fn island_of(&self, place: usize) -> usize {
        self.island_of[place] as usize
    }

    /// The place in [`bodies`](Self::bodies) of the body with this index in the active set.
    #[inline(always)]
    pub fn place_of(&self, active_index: u32) -> usize {
        self.places[active_index as usize] as usize
    }
}

/// What an island needs of a body, gathered on all threads since one may have to read them all.
#[derive(Clone, Copy, Default)]
struct BodySummary {
    inverse_mass: Real,
    thickness: Real,
    /// Whole numbers add up alike in any order, and the order of bodies depends on other islands.
    thinness: u32,
    tolerance: Real,
    work_budget: u32,
    needs_direct: bool,
}

#[derive(Default)]
pub struct Islands {
    partition: Partition,
    /// One for each island.
    pub records: Vec<IslandRecord>,
    /// Whether they are those of the cache that was last given.
    built: bool,
    union_find: UnionFind,
    /// For each dynamic body of the active set, its island.
    labels: Vec<u32>,
    /// For each root, its island's constraints.
    counts: Vec<u32>,
    summaries: Vec<BodySummary>,
}

impl Islands {
    #[inline(always)]
    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    pub fn split(&mut self) -> (&Partition, &mut [IslandRecord]) {
        (&self.partition, &mut self.records)
    }

    /// Forgets the islands of a world that has been replaced.
    pub fn clear(&mut self) {
        self.built = false;
        self.records.clear();
    }

    /// Finds the islands again if the graph has changed, and says whether it had.
    pub fn update(&mut self, model: &Model, cache: &mut Cache, pool: &mut ThreadPool) -> bool {
        if !std::mem::take(&mut cache.graph.changed) && self.built {
            return false;
        }
        let edges = Edges { constraints: &cache.graph.constraints, active: &cache.active, joints: &model.joints };
        self.union_find.join(edges, pool);
        self.label();
        self.sort(edges, pool);
        self.summarise(model, cache, pool);
        self.built = true;
        true
    }

    /// Tells the graph the classes of the manifolds that were rebuilt within the step.
    pub fn reclass_manifolds(&self, cache: &mut Cache) {
        let islands = self.partition.islands.iter().zip(&self.records).filter(|(_, record)| record.collided_again);
        let constraints = islands.flat_map(|(island, _)| &self.partition.constraints[island.constraints.clone()]);
        for constraint in constraints.filter(|constraint| constraint.class.is_contact()) {
            cache.reclass_manifold(constraint.slot);
        }
    }

    /// Keeps each island's history for whichever island next has its key.
    pub fn save_histories(&self, histories: &mut [IslandHistory]) {
        for (island, record) in self.partition.constrained_islands().iter().zip(&self.records) {
            histories[island.key as usize] = record.history;
        }
    }

    /// Numbers the islands, and gives each ranges of the right lengths that start at zero.
    fn label(&mut self) {
        let roots = &self.union_find.parents;
        let owned = &self.union_find.owned;
        let islands = &mut self.partition.islands;
        self.counts.clear();
        self.counts.resize(roots.len(), 0);
        roots.iter().zip(owned).for_each(|(&root, &owned)| self.counts[root as usize] += owned);
        self.labels.resize(roots.len(), NONE);
        islands.clear();
        for constrained in [true, false] {
            for (index, &root) in roots.iter().enumerate() {
                if (self.counts[root as usize] > 0) != constrained {
                    continue;
                }
                if root as usize == index {
                    self.labels[index] = islands.len() as u32;
                    islands.push(Island { constraints: 0..self.counts[index] as usize, ..Island::default() });
                }
                self.labels[index] = self.labels[root as usize];
                islands[self.labels[index] as usize].bodies.end += 1;
            }
        }
        self.union_find.driven().for_each(|index| islands[self.labels[index as usize] as usize].driven = true);
        self.partition.constrained = islands.partition_point(|island| !island.constraints.is_empty());
    }

    /// A counting sort of the bodies by island, and of the constraints by body, so that neighbours in a colour share
    /// cache lines.
    fn sort(&mut self, edges: Edges, pool: &mut ThreadPool) {
        let partition = &mut self.partition;
        let mut bodies = 0;
        let mut constraints = 0;
        for island in &mut partition.islands {
            bodies += std::mem::replace(&mut island.bodies, bodies..bodies).len();
            constraints += std::mem::replace(&mut island.constraints, constraints..constraints).len();
        }
        for list in [&mut partition.bodies, &mut partition.island_of, &mut partition.places] {
            list.resize(bodies, 0);
        }
        partition.constraints.resize(constraints, Constraint::default());
        let place_body = |index: usize, owned: u32| {
            let label = self.labels[index];
            let island = &mut partition.islands[label as usize];
            partition.bodies[island.bodies.end] = edges.active.dynamic[index];
            partition.island_of[island.bodies.end] = label;
            partition.places[index] = island.bodies.end as u32;
            island.bodies.end += 1;
            island.constraints.end += owned as usize;
            island.constraints.end as u32 - owned
        };
        // SAFETY: the islands' ranges start apart by their counts, and each body takes the next part of its island's.
        #[allow(unsafe_code)]
        unsafe {
            self.union_find.sort_constraints(edges, place_body, &mut partition.constraints, pool);
        }
    }

    fn summarise(&mut self, model: &Model, cache: &Cache, pool: &mut ThreadPool) {
        let partition = &mut self.partition;
        self.summaries.resize(partition.constrained_bodies(), BodySummary::default());
        pool.chunks(&mut self.summaries, TASK_BODIES, |first, summaries| {
            for (summary, &slot) in summaries.iter_mut().zip(&partition.bodies[first..]) {
                let body = &model.bodies[slot];
                *summary = BodySummary {
                    inverse_mass: body.inverse_mass,
                    thickness: body.thickness,
                    thinness: (THINNESS_UNIT / body.thickness) as u32,
                    tolerance: body.properties.tolerance.unwrap_or(model.settings.tolerance),
                    work_budget: body.properties.work_budget.unwrap_or(model.settings.work_budget),
                    needs_direct: cache.bodies[slot as usize].direct_steps > 0,
                };
            }
        });
        self.records.clear();
        for island in &mut partition.islands[..partition.constrained] {
            let summaries = &self.summaries[island.bodies.clone()];
            island.key = partition.bodies[island.bodies.clone()].iter().copied().fold(NONE, u32::min);
            let needs_direct = island.measure(summaries);
            let history = cache.histories[island.key as usize];
            self.records.push(IslandRecord { history, needs_direct, ..IslandRecord::default() });
        }
        self.records.resize(partition.islands.len(), IslandRecord::default());
    }
}

impl Island {
    /// Finds its sizes, masses, tolerance and budget. Returns whether any body keeps it with the direct solver.
    fn measure(&mut self, bodies: &[BodySummary]) -> bool {
        let mut heaviest = Real::INFINITY;
        let mut lightest = 0.0;
        let mut thinness = 0;
        let mut needs_direct = false;
        self.least_thickness = Real::INFINITY;
        self.tolerance = Real::INFINITY;
        self.work_budget = 0;
        for body in bodies {
            heaviest = heaviest.at_most(body.inverse_mass);
            lightest = lightest.at_least(body.inverse_mass);
            thinness += u64::from(body.thinness);
            needs_direct |= body.needs_direct;
            self.least_thickness = self.least_thickness.at_most(body.thickness);
            self.tolerance = self.tolerance.at_most(body.tolerance);
            self.work_budget = self.work_budget.max(body.work_budget);
        }
        self.mass_ratio = lightest / heaviest;
        self.mean_thickness = THINNESS_UNIT * bodies.len() as Real / thinness as Real;
        needs_direct
    }
}
