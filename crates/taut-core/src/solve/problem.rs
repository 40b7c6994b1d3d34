//! What a solver is given.

use std::ops::Range;

use super::Timing;
use crate::Real;
use crate::cache::{ActiveSet, Activity, Constraint, Extras, Island, MOST_REFINEMENT, Motion, Pair, Partition};
use crate::collision::broad::BroadPhase;
use crate::dynamics::Bodies;
use crate::lanes::Level;
use crate::model::{Collider, Joint, Model, Settings, Solver};

/// The share of the tolerance, on its half width, by which a body may sag under its own weight.
const OWN_SAG: Real = 0.4;

/// What constraints refer to by slot. Nothing changes it during a solve.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub model: &'a Model,
    pub settings: &'a Settings,
    pub level: Level,
    pub bodies: Bodies<'a>,
    pub joints: &'a [Joint],
    pub colliders: &'a [Collider],
    pub broad: &'a BroadPhase,
    pub pairs: &'a [Pair],
    pub extras: &'a [Extras],
    pub motions: &'a [Motion],
    pub has_breakable_joints: bool,
}

/// Some consecutive islands that have constraints. Their bodies are its *rows*, and all are counted from its first.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub context: Context<'a>,
    pub timing: Timing,
    pub islands: &'a [Island],
    /// The slot of each row's body.
    pub slots: &'a [u32],
    pub constraints: &'a [Constraint],
    first_island: usize,
    first_row: usize,
    first_constraint: usize,
    active: &'a ActiveSet,
    partition: &'a Partition,
}

impl<'a> Problem<'a> {
    /// All the islands that have constraints.
    pub(super) fn new(context: Context<'a>, timing: Timing, active: &'a ActiveSet, partition: &'a Partition) -> Self {
        Self {
            context,
            timing,
            islands: partition.constrained_islands(),
            slots: &partition.bodies()[..partition.constrained_bodies()],
            constraints: partition.constraints(),
            first_island: 0,
            first_row: 0,
            first_constraint: 0,
            active,
            partition,
        }
    }

    /// The same, and then each body that has no constraints.
    pub(super) fn with_lone_bodies(self) -> Self {
        Self { islands: self.partition.islands(), slots: self.partition.bodies(), ..self }
    }

    /// One or more of its islands.
    #[inline]
    pub fn part(&self, islands: Range<usize>) -> Self {
        let rows = self.rows_in(islands.clone());
        let constraints = self.constraints_in(islands.clone());
        Self {
            first_island: self.first_island + islands.start,
            first_row: self.first_row + rows.start,
            first_constraint: self.first_constraint + constraints.start,
            islands: &self.islands[islands],
            slots: &self.slots[rows],
            constraints: &self.constraints[constraints],
            ..*self
        }
    }

    #[inline]
    pub fn rows_in(&self, islands: Range<usize>) -> Range<usize> {
        let [first, last] = [&self.islands[islands.start], &self.islands[islands.end - 1]];
        first.bodies.start - self.first_row..last.bodies.end - self.first_row
    }

    #[inline]
    pub fn constraints_in(&self, islands: Range<usize>) -> Range<usize> {
        let [first, last] = [&self.islands[islands.start], &self.islands[islands.end - 1]];
        first.constraints.start - self.first_constraint..last.constraints.end - self.first_constraint
    }

    /// How often the iterative solver halves an island's substeps, so that small bodies sag no more for their size than
    /// large ones. Each halving quarters the sag.
    #[inline]
    pub fn refinement(&self, island: usize) -> u8 {
        let settings = self.context.settings;
        let island = &self.islands[island];
        let refines = settings.solver == Solver::Auto && settings.contact_softness.is_none();
        let sag = if refines { self.timing.default_sag(settings.gravity.length()) } else { 0.0 };
        let allowed = OWN_SAG * island.tolerance * island.mean_thickness;
        (0..MOST_REFINEMENT).take_while(|halvings| sag > allowed * Real::from(1u8 << (2 * halvings))).count() as u8
    }

    /// How a body of one of its constraints takes part. A dynamic one comes with its row.
    #[inline(always)]
    pub fn activity(&self, slot: u32) -> Activity {
        match self.active.activity(slot) {
            Activity::Dynamic(index) => Activity::Dynamic((self.partition.place_of(index) - self.first_row) as u32),
            other => other,
        }
    }

    /// Whether any body of the world is one of its rows.
    #[inline(always)]
    pub fn holds(&self, slot: u32) -> bool {
        let rows = self.first_row..self.first_row + self.slots.len();
        matches!(self.active.activity(slot), Activity::Dynamic(index) if rows.contains(&self.partition.place_of(index)))
    }

    /// It is the same only for problems that start with the same island, unchanged.
    pub fn identity(&self) -> (u64, usize) {
        (self.partition.generation(), self.first_island)
    }

    #[inline(always)]
    pub fn can_move(&self, slot: u32) -> bool {
        matches!(self.active.activity(slot), Activity::Dynamic(_))
    }

    #[inline(always)]
    pub fn island_of(&self, row: usize) -> usize {
        self.partition.island_of(self.first_row + row) - self.first_island
    }
}
