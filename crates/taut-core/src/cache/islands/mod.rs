//! Sorts the awake bodies into islands: sets of dynamic bodies that constraints tie together.
//!
//! The islands are a function of the graph and the siblings alone, and are found again only when it has changed.

mod record;
mod union_find;

use std::ops::Range;

pub use record::{ErrorEstimate, IslandHistory, IslandRecord, MOST_REFINEMENT, Outcome, Signal};
use union_find::{Edges, UnionFind};

use super::{Cache, Constraint};
use crate::Real;
use crate::arena::NONE;
use crate::math::Num;
use crate::model::Model;
use crate::rewind::Tracked;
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
    /// Whether any of its bodies has a locked axis.
    pub has_locks: bool,
    /// Whether any is one that no torque turns.
    pub has_locked_rotation: bool,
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
    /// How often it has been found.
    generation: u64,
}

impl Partition {
    /// It changes whenever the islands do.
    pub fn generation(&self) -> u64 {
        self.generation
    }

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
    has_locks: bool,
    has_locked_rotation: bool,
    needs_direct: bool,
    is_loaded: bool,
    stiffening: u8,
    stiffens_heap: bool,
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
    /// For each root, its island's constraints, and how it is likely to be solved.
    counts: Vec<(u32, u8)>,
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
        let edges = Edges {
            constraints: &cache.graph.constraints,
            active: &cache.active,
            joints: &model.joints,
            siblings: &cache.siblings,
        };
        self.union_find.join(edges, pool);
        self.label(cache);
        self.sort(edges, pool);
        self.summarise(model, cache, pool);
        self.partition.generation += 1;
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
    pub fn save_histories(&self, histories: &mut Tracked<IslandHistory>) {
        for (island, record) in self.partition.constrained_islands().iter().zip(&self.records) {
            histories[island.key as usize] = record.history;
        }
    }

    /// Numbers the islands, and gives each ranges of the right lengths that start at zero. Those that are solved alike come
    /// together, so that they can share lanes.
    fn label(&mut self, cache: &Cache) {
        const DIRECT: u8 = MOST_REFINEMENT + 1;
        const LONE: u8 = DIRECT + 1;
        let roots = &self.union_find.parents;
        let owned = &self.union_find.owned;
        let islands = &mut self.partition.islands;
        self.counts.clear();
        self.counts.resize(roots.len(), (0, 0));
        for ((&root, &owned), &slot) in roots.iter().zip(owned).zip(&cache.active.dynamic) {
            let body = &cache.bodies[slot as usize];
            let (count, kind) = &mut self.counts[root as usize];
            *count += owned;
            *kind = (*kind).max(if body.direct_steps > 0 { DIRECT } else { body.stiffening.min(MOST_REFINEMENT) });
        }
        let kind_of = |(count, kind): (u32, u8)| usize::from(if count > 0 { kind } else { LONE });
        let mut next = [0; LONE as usize + 2];
        let leaders = (0..roots.len()).filter(|&index| roots[index] as usize == index);
        leaders.for_each(|index| next[kind_of(self.counts[index]) + 1] += 1);
        (0..=LONE as usize).for_each(|kind| next[kind + 1] += next[kind]);
        islands.clear();
        islands.resize(next[LONE as usize + 1] as usize, Island::default());
        self.labels.resize(roots.len(), NONE);
        for (index, &root) in roots.iter().enumerate() {
            if root as usize == index {
                let next = &mut next[kind_of(self.counts[index])];
                self.labels[index] = std::mem::replace(next, *next + 1);
                islands[self.labels[index] as usize].constraints.end = self.counts[index].0 as usize;
            }
            self.labels[index] = self.labels[root as usize];
            islands[self.labels[index] as usize].bodies.end += 1;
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
                    has_locks: body.locks.any(),
                    has_locked_rotation: body.properties.locked_rotation,
                    needs_direct: cache.bodies[slot as usize].direct_steps > 0,
                    is_loaded: cache.bodies[slot as usize].loaded_steps > 0,
                    stiffening: cache.bodies[slot as usize].stiffening.min(MOST_REFINEMENT),
                    stiffens_heap: cache.bodies[slot as usize].stiffens_heap,
                };
            }
        });
        self.records.clear();
        for island in &mut partition.islands[..partition.constrained] {
            let summaries = &self.summaries[island.bodies.clone()];
            island.key = partition.bodies[island.bodies.clone()].iter().copied().fold(NONE, u32::min);
            island.measure(summaries);
            let needs_direct = summaries.iter().any(|body| body.needs_direct);
            let is_loaded = summaries.iter().any(|body| body.is_loaded);
            let stiffening = summaries.iter().fold(0, |most, body| body.stiffening.max(most));
            let is_stiff_heap = summaries.iter().any(|body| body.stiffens_heap);
            let history = cache.histories[island.key as usize];
            self.records.push(IslandRecord {
                history,
                needs_direct,
                is_loaded,
                stiffening,
                is_stiff_heap,
                ..IslandRecord::default()
            });
        }
        self.records.resize(partition.islands.len(), IslandRecord::default());
    }
}

impl Island {
    /// Finds its sizes, masses, tolerance and budget.
    fn measure(&mut self, bodies: &[BodySummary]) {
        let mut heaviest = Real::INFINITY;
        let mut lightest = 0.0;
        let mut thinness = 0;
        self.least_thickness = Real::INFINITY;
        self.tolerance = Real::INFINITY;
        self.work_budget = 0;
        self.has_locks = false;
        self.has_locked_rotation = false;
        for body in bodies {
            heaviest = heaviest.at_most(body.inverse_mass);
            lightest = lightest.at_least(body.inverse_mass);
            self.has_locks |= body.has_locks;
            self.has_locked_rotation |= body.has_locked_rotation;
            thinness += u64::from(body.thinness);
            self.least_thickness = self.least_thickness.at_most(body.thickness);
            self.tolerance = self.tolerance.at_most(body.tolerance);
            self.work_budget = self.work_budget.max(body.work_budget);
        }
        self.mass_ratio = lightest / heaviest;
        self.mean_thickness = THINNESS_UNIT * bodies.len() as Real / thinness as Real;
    }
}
