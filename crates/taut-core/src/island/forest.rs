//! Union-find over the places of the roster. The lowest place of an island is its root.
//!
//! Each thread takes a run of places and the links that they hold. It joins what lies within its run, and leaves the
//! rest to one thread. The roots do not depend on the runs.

use std::ops::Range;

use crate::graph::{Class, Link};
use crate::id::Arena;
use crate::joint::Joint;
use crate::roster::{Part, Roster};
use crate::threads::{Shared, ThreadPool};

/// Every run looks through all the links for its own, so more runs than this gain little.
const MOST_RUNS: usize = 8;
/// The links that are worth a thread.
const RUN_LINKS: usize = 2048;
/// The links that are sifted at a time.
const SIFTED: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Ties<'a> {
    pub links: &'a [Link],
    pub roster: &'a Roster,
    pub joints: &'a Arena<Joint>,
}

#[derive(Default)]
pub(super) struct Forest {
    /// For each place, its root.
    pub parents: Vec<u32>,
    /// For each place, the number of links that it holds.
    pub held: Vec<u32>,
    runs: Vec<Run>,
}

/// On cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Run {
    /// The links that its places hold.
    links: Vec<u32>,
    /// Ties to places in later runs.
    crossing: Vec<[u32; 2]>,
    /// Places that are tied to a kinematic body in motion.
    driven: Vec<u32>,
}

impl Ties<'_> {
    /// A link is held by its dynamic body of lowest place.
    #[inline(always)]
    fn holder(&self, link: &Link) -> u32 {
        let place = |body: u32| self.roster.places[body as usize];
        let lowest = place(link.bodies[0]).min(place(link.bodies[1]));
        match link.class {
            Class::Relation => self.joints[link.item].body_slots().map(place).fold(lowest, u32::min),
            _ => lowest,
        }
    }
}

impl Forest {
    pub fn grow(&mut self, ties: Ties, team: &mut ThreadPool) {
        let places = ties.roster.dynamic.len();
        let count = (ties.links.len() / RUN_LINKS).clamp(1, team.threads().min(MOST_RUNS));
        self.runs.resize_with(count, Run::default);
        self.parents.resize(places, 0);
        self.held.resize(places, 0);
        let (parents, held) = (Shared::new(&mut self.parents), Shared::new(&mut self.held));
        team.chunks(&mut self.runs, 1, |index, run| {
            let own = places * index / count..places * (index + 1) / count;
            run[0].join(ties, own.clone(), parents.run(own.clone()), held.run(own));
        });
        for &[a, b] in self.runs.iter().flat_map(|run| &run.crossing) {
            unite(&mut self.parents, 0, a, b);
        }
        // A parent is never after its child, so one pass in order flattens the trees.
        for place in 0..places {
            self.parents[place] = self.parents[self.parents[place] as usize];
        }
    }

    pub fn driven(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().flat_map(|run| run.driven.iter().copied())
    }

    /// Copies the links to `sorted`, once `held` has been changed to where each place's first link goes.
    pub fn deal(&mut self, ties: Ties, sorted: &mut [Link], team: &mut ThreadPool) {
        let (next, sorted) = (Shared::new(&mut self.held), Shared::new(sorted));
        team.chunks(&mut self.runs, 1, |_, run| {
            for link in run[0].links.iter().map(|&link| &ties.links[link as usize]) {
                let next = next.own(ties.holder(link) as usize);
                *sorted.own(*next as usize) = *link;
                *next += 1;
            }
        });
    }
}

impl Run {
    /// `parents` and `held` are those of `places` alone.
    fn join(&mut self, ties: Ties, places: Range<usize>, parents: &mut [u32], held: &mut [u32]) {
        let places = places.start as u32..places.end as u32;
        parents.iter_mut().zip(places.clone()).for_each(|(parent, place)| *parent = place);
        held.fill(0);
        self.sift(ties, &places);
        self.crossing.clear();
        self.driven.clear();
        for link in self.links.iter().map(|&link| &ties.links[link as usize]) {
            let holder = ties.holder(link);
            held[(holder - places.start) as usize] += 1;
            let mut tie = |part: Part| match part {
                Part::Dynamic(place) if place < places.end => unite(parents, places.start, holder, place),
                Part::Dynamic(place) => self.crossing.push([holder, place]),
                Part::Kinematic => self.driven.push(holder),
                Part::Still => {}
            };
            if link.class == Class::Relation {
                ties.joints[link.item].body_slots().for_each(|body| tie(ties.roster.part(body)));
            } else {
                let [a, b] = link.bodies;
                tie(ties.roster.part(if ties.roster.places[a as usize] == holder { b } else { a }));
            }
        }
    }

    /// Finds its own links without a branch, which would be mispredicted.
    fn sift(&mut self, ties: Ties, places: &Range<u32>) {
        self.links.clear();
        if places.len() == ties.roster.dynamic.len() {
            return self.links.extend(0..ties.links.len() as u32);
        }
        for (links, first) in ties.links.chunks(SIFTED).zip((0..).step_by(SIFTED)) {
            let (mut own, mut count) = ([0; SIFTED], 0);
            for (index, link) in (first..).zip(links) {
                own[count % SIFTED] = index;
                count += usize::from(ties.holder(link).wrapping_sub(places.start) < places.end - places.start);
            }
            self.links.extend(&own[..count]);
        }
    }
}

/// Rem's algorithm (Patwary, Blair and Manne, "Experiments on Union-Find Algorithms", 2010). `parents` starts at `first`.
#[inline(always)]
fn unite(parents: &mut [u32], first: u32, mut a: u32, mut b: u32) {
    loop {
        let (above_a, above_b) = (parents[(a - first) as usize], parents[(b - first) as usize]);
        if above_a == above_b {
            return;
        }
        let (later, earlier) = if above_a > above_b { (a, b) } else { (b, a) };
        parents[(later - first) as usize] = above_a.min(above_b);
        (a, b) = (above_a.max(above_b), earlier);
    }
}
