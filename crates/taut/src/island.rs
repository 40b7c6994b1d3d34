//! Sorts the awake bodies into islands, and the islands into groups that are solved together.
//!
//! The plan is a function of the graph alone, and is made again only when the graph has changed.

use std::ops::Range;

use crate::body::Body;
use crate::graph::{Class, Graph, Link};
use crate::id::{Arena, NONE};
use crate::joint::Joint;
use crate::roster::{Part, Roster};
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

/// Dynamic bodies that constraints tie together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Island {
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
pub(crate) struct Outcome {
    pub solver: Solver,
    /// Whether any constraint pushed. If none did, its bodies are in free flight.
    pub pushed: bool,
    pub over_budget: bool,
    pub joint_error: Real,
    pub penetration: Real,
}

/// Consecutive islands.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub islands: Range<usize>,
    pub bodies: Range<usize>,
    pub links: Range<usize>,
    pub refinement: u8,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// False until the plan is first made.
    pub made: bool,
    /// The awake dynamic bodies, island by island. Lone bodies come last.
    pub bodies: Vec<u32>,
    /// The island of each of those.
    pub island_of: Vec<u32>,
    /// For each place in the roster, the body's index in `bodies`.
    pub seats: Vec<u32>,
    /// The awake constraints, island by island.
    pub links: Vec<Link>,
    pub islands: Vec<Island>,
    pub groups: Vec<Group>,
    parents: Vec<u32>,
    /// For each link, the roster place of one of its dynamic bodies.
    holders: Vec<u32>,
    /// For each roster place, its island.
    labels: Vec<u32>,
    driven: Vec<u32>,
}

impl Plan {
    pub fn make(&mut self, roster: &Roster, graph: &Graph, bodies: &Arena<Body>, joints: &Arena<Joint>) {
        self.join(roster, graph, joints);
        self.label(roster.dynamic.len());
        self.sort(roster, graph);
        for island in self.islands.iter_mut().take_while(|island| !island.links.is_empty()) {
            // Whole numbers add up alike in any order, and the order of bodies depends on other islands.
            let thinness =
                self.bodies[island.bodies.clone()].iter().map(|&slot| (THINNESS_UNIT / bodies[slot].thickness) as u32);
            island.thickness =
                THINNESS_UNIT * island.bodies.len() as Real / thinness.map(u64::from).sum::<u64>() as Real;
        }
        self.made = true;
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

    /// Union-find over roster places. The lowest place of an island is its root.
    fn join(&mut self, roster: &Roster, graph: &Graph, joints: &Arena<Joint>) {
        self.parents.clear();
        self.parents.extend(0..roster.dynamic.len() as u32);
        self.holders.clear();
        self.driven.clear();
        for link in &graph.links {
            let (mut root, mut driven) = (NONE, false);
            let mut tie = |body| match roster.part(body) {
                Part::Dynamic(place) => root = unite(&mut self.parents, root, place),
                Part::Kinematic => driven = true,
                Part::Still => {}
            };
            if link.class == Class::Relation {
                joints[link.item].body_slots().for_each(tie);
            } else {
                tie(link.bodies[0]);
                tie(link.bodies[1]);
            }
            self.holders.push(root);
            if driven {
                self.driven.push(root);
            }
        }
    }

    /// Numbers the islands and counts their bodies and links into the ends of their ranges.
    fn label(&mut self, bodies: usize) {
        // A parent is never after its child, so one pass in order flattens the trees.
        for place in 0..bodies {
            self.parents[place] = self.parents[self.parents[place] as usize];
        }
        self.labels.clear();
        self.labels.resize(bodies, NONE);
        self.islands.clear();
        let islands = &mut self.islands;
        let mut island_of = |place: u32| {
            let label = &mut self.labels[self.parents[place as usize] as usize];
            if *label == NONE {
                *label = islands.len() as u32;
                islands.push(Island::default());
            }
            *label
        };
        self.holders.iter_mut().for_each(|holder| *holder = island_of(*holder));
        (0..bodies as u32).for_each(|place| _ = island_of(place));
        for place in 0..bodies {
            self.labels[place] = self.labels[self.parents[place] as usize];
            self.islands[self.labels[place] as usize].bodies.end += 1;
        }
        self.holders.iter().for_each(|&island| self.islands[island as usize].links.end += 1);
        self.driven.iter().for_each(|&place| self.islands[self.labels[place as usize] as usize].driven = true);
    }

    /// A counting sort of the bodies and the links by island.
    fn sort(&mut self, roster: &Roster, graph: &Graph) {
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
        for ((&body, &island), seat) in roster.dynamic.iter().zip(&self.labels).zip(&mut self.seats) {
            let next = &mut self.islands[island as usize].bodies.end;
            (self.bodies[*next], self.island_of[*next], *seat) = (body, island, *next as u32);
            *next += 1;
        }
        for (link, &island) in graph.links.iter().zip(&self.holders) {
            let next = &mut self.islands[island as usize].links.end;
            self.links[*next] = *link;
            *next += 1;
        }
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

/// Joins the set of `place` to that whose root is `root`, if there is one, and returns the new root.
#[inline(always)]
fn unite(parents: &mut [u32], root: u32, mut place: u32) -> u32 {
    while parents[place as usize] != place {
        let grandparent = parents[parents[place as usize] as usize];
        parents[place as usize] = grandparent;
        place = grandparent;
    }
    if root != NONE {
        parents[root.max(place) as usize] = root.min(place);
    }
    root.min(place)
}
