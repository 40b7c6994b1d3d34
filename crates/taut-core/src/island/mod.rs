//! Sorts the awake bodies into islands, and the islands into groups that are solved together.
//!
//! The plan is a function of the graph alone, and is made again only when the graph has changed.

mod forest;

use std::ops::Range;

use forest::{Forest, Ties};

use crate::body::Body;
use crate::graph::{Graph, Link};
use crate::id::{Arena, NONE};
use crate::joint::Joint;
use crate::roster::Roster;
use crate::threads::ThreadPool;
use crate::{Real, Solver};

/// The constraints in a group of small islands: enough to fill the lanes of every colour, and few enough to stay in a
/// core's own cache through all the substeps.
const TILE_LINKS: usize = 640;
/// The bodies in a group of lone ones.
const TILE_BODIES: usize = 256;
/// The sag that an island may have, as a share of its bodies' half width.
const TOLERATED_SAG: Real = 0.004;
/// Eight times the substeps, which by default serves down to bodies a millimetre or so wide.
const MOST_REFINEMENT: u8 = 3;
/// Thicknesses are counted by how often they go into this length, in m.
const THINNESS_UNIT: Real = 1e3;

/// The bodies that one task sums up.
const TASK_BODIES: usize = 512;

/// What choosing an island's solver needs of a body, gathered on all threads since one may have to read them all.
#[derive(Clone, Copy, Default)]
pub struct Gist {
    pub inverse_mass: Real,
    pub thickness: Real,
    /// Whole numbers add up alike in any order, and the order of bodies depends on other islands.
    thinness: u32,
    /// Whether it keeps its island with the direct solver.
    pub held: bool,
}

/// Dynamic bodies that constraints tie together.
#[derive(Clone, Debug, Default)]
pub struct Island {
    /// In [`Plan::bodies`].
    pub bodies: Range<usize>,
    /// In [`Plan::links`].
    pub links: Range<usize>,
    /// It is tied to a kinematic body in motion, and so may not sleep.
    pub driven: bool,
    /// The harmonic mean of its bodies' thicknesses, which one thin body among many does not sway.
    pub thickness: Real,
    /// The iterative solver gives it 2 to this power times the substeps.
    pub refinement: u8,
}

/// How an island's last step went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub solver: Solver,
    /// Whether any constraint pushed. If none did, its bodies are in free flight.
    pub pushed: bool,
    /// Whether its bodies accelerated steadily through the step.
    pub steady: bool,
    pub over_budget: bool,
    pub joint_error: Real,
    pub penetration: Real,
}

/// Consecutive islands.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub islands: Range<usize>,
    pub bodies: Range<usize>,
    pub links: Range<usize>,
    pub refinement: u8,
}

#[derive(Default)]
pub struct Plan {
    /// False until the plan is first made.
    pub made: bool,
    /// The awake dynamic bodies, island by island. Lone bodies come last.
    pub bodies: Vec<u32>,
    /// The island of each of those.
    pub island_of: Vec<u32>,
    /// For each of those that has a constraint, as of when the plan was made.
    pub gists: Vec<Gist>,
    /// For each place in the roster, the body's index in `bodies`.
    pub seats: Vec<u32>,
    /// The awake constraints, island by island.
    pub links: Vec<Link>,
    pub islands: Vec<Island>,
    pub groups: Vec<Group>,
    forest: Forest,
    /// For each roster place, its island.
    labels: Vec<u32>,
    /// For each root, its island's links.
    counts: Vec<u32>,
}

impl Plan {
    pub fn make(
        &mut self,
        roster: &Roster,
        graph: &Graph,
        bodies: &Arena<Body>,
        joints: &Arena<Joint>,
        team: &mut ThreadPool,
    ) {
        let ties = Ties { links: &graph.links, roster, joints };
        self.forest.grow(ties, team);
        self.label();
        self.sort(ties, team);
        self.weigh(bodies, team);
        self.made = true;
    }

    fn weigh(&mut self, bodies: &Arena<Body>, team: &mut ThreadPool) {
        let tied = self.islands.partition_point(|island| !island.links.is_empty());
        self.gists.resize(self.islands[..tied].last().map_or(0, |island| island.bodies.end), Gist::default());
        team.chunks(&mut self.gists, TASK_BODIES, |first, gists| {
            for (gist, &slot) in gists.iter_mut().zip(&self.bodies[first..]) {
                let Body { inverse_mass, thickness, direct, .. } = bodies[slot];
                *gist = Gist {
                    inverse_mass,
                    thickness,
                    thinness: (THINNESS_UNIT / thickness) as u32,
                    held: direct.hold > 0,
                };
            }
        });
        for island in &mut self.islands[..tied] {
            let thinness: u64 = self.gists[island.bodies.clone()].iter().map(|gist| u64::from(gist.thinness)).sum();
            island.thickness = THINNESS_UNIT * island.bodies.len() as Real / thinness as Real;
        }
    }

    /// Gives islands of small bodies shorter substeps, so that they sag no more for their size than large ones.
    /// `sag` is how far, in m, a body's own weight presses it in. Returns whether any island's share changed.
    pub fn refine(&mut self, sag: Real) -> bool {
        let mut changed = false;
        for island in self.islands.iter_mut().take_while(|island| !island.links.is_empty()) {
            // Halving the substep quarters the sag.
            let too_soft = |&halvings: &u8| sag > TOLERATED_SAG * island.thickness * Real::from(1u8 << (2 * halvings));
            let refinement = (0..MOST_REFINEMENT).take_while(too_soft).count() as u8;
            changed |= std::mem::replace(&mut island.refinement, refinement) != refinement;
        }
        changed
    }

    /// Numbers the islands and counts their bodies and links into the ends of their ranges.
    fn label(&mut self) {
        let Forest { parents, held, .. } = &self.forest;
        self.counts.clear();
        self.counts.resize(parents.len(), 0);
        parents.iter().zip(held).for_each(|(&root, &held)| self.counts[root as usize] += held);
        self.labels.resize(parents.len(), NONE);
        self.islands.clear();
        for tied in [true, false] {
            for (place, &root) in parents.iter().enumerate() {
                if (self.counts[root as usize] > 0) != tied {
                    continue;
                }
                if root as usize == place {
                    self.labels[place] = self.islands.len() as u32;
                    self.islands.push(Island { links: 0..self.counts[place] as usize, ..Island::default() });
                }
                self.labels[place] = self.labels[root as usize];
                self.islands[self.labels[place] as usize].bodies.end += 1;
            }
        }
        self.forest.driven().for_each(|place| self.islands[self.labels[place as usize] as usize].driven = true);
    }

    /// A counting sort of the bodies by island, and of the links by body, so that neighbours in a colour share cache lines.
    fn sort(&mut self, ties: Ties, team: &mut ThreadPool) {
        let (mut bodies, mut links) = (0, 0);
        for island in &mut self.islands {
            let counts = (island.bodies.end, island.links.end);
            (island.bodies, island.links) = (bodies..bodies, links..links);
            (bodies, links) = (bodies + counts.0, links + counts.1);
        }
        for list in [&mut self.bodies, &mut self.island_of, &mut self.seats] {
            list.resize(bodies, 0);
        }
        self.links.resize(links, Link::default());
        for (place, (&body, &label)) in ties.roster.dynamic.iter().zip(&self.labels).enumerate() {
            let Island { bodies, links, .. } = &mut self.islands[label as usize];
            (self.bodies[bodies.end], self.island_of[bodies.end], self.seats[place]) = (body, label, bodies.end as u32);
            bodies.end += 1;
            links.end += std::mem::replace(&mut self.forest.held[place], links.end as u32) as usize;
        }
        self.forest.deal(ties, &mut self.links, team);
    }

    /// Groups the islands that the direct solver has not taken.
    pub fn cut_groups(&mut self, outcomes: &[Outcome]) {
        self.groups.clear();
        for (index, island) in self.islands.iter().enumerate().filter(|(i, _)| outcomes[*i].solver != Solver::Direct) {
            let has_room = |group: &Group| match (group.links.len(), island.links.len()) {
                (0, _) => group.bodies.len() < TILE_BODIES,
                (held, more) => more > 0 && held + more <= TILE_LINKS,
            };
            match self.groups.last_mut() {
                Some(group)
                    if group.islands.end == index && group.refinement == island.refinement && has_room(group) =>
                {
                    (group.islands.end, group.bodies.end, group.links.end) =
                        (index + 1, island.bodies.end, island.links.end);
                }
                _ => self.groups.push(Group {
                    islands: index..index + 1,
                    bodies: island.bodies.clone(),
                    links: island.links.clone(),
                    refinement: island.refinement,
                }),
            }
        }
    }
}
