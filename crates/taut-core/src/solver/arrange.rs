//! Seats a group's constraints in batches of eight, colour by colour.

use std::ops::Range;

use crate::graph::{Class, Link, OVERFLOW};
use crate::id::Arena;
use crate::island::{Group, Plan};
use crate::joint::Joint;
use crate::lanes::LANES;
use crate::roster::{Part, Roster};
use crate::threads::{Shared, ThreadPool};

/// Marks the slot of a kinematic body, in place of the row that it has yet to be given.
const GUEST: u32 = 1 << 31;
/// The batches that one task fills.
const TASK_BATCHES: usize = 64;
/// The links that are worth a thread to sort.
const SORTED_LINKS: usize = 2048;

/// One body of each of eight constraints, by its row in the group.
pub(super) type Ends = [u32; LANES];

/// Who sits in a batch. Idle lanes repeat the first item between two still bodies, and so do nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Seats {
    pub ends: [Ends; 2],
    pub items: [u32; LANES],
    /// Its place among all the group's batches.
    pub place: u32,
    /// Its place among the group's batches of its kind.
    pub batch: u32,
    /// The place of its first driven axis, or of its rich contact data.
    pub extra: u32,
    pub count: u8,
    pub class: Class,
}

impl Seats {
    #[inline(always)]
    pub fn taken(&self) -> &[u32] {
        &self.items[..self.count as usize]
    }
}

/// Batches that share no dynamic body, unless they are `serial`.
pub(super) struct Stage {
    pub seats: Range<usize>,
    /// One bit for each class present.
    pub classes: u8,
    pub serial: bool,
}

/// How many batches of each kind a group needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub balls: u32,
    pub joints: u32,
    pub axes: u32,
    pub relations: u32,
    pub contacts: u32,
    pub points: u32,
    pub rich: u32,
}

/// A group's rows are its dynamic bodies, then one still body, then a copy of a kinematic body for each use of one.
#[derive(Default)]
pub(super) struct Arrangement {
    pub seats: Vec<Seats>,
    pub stages: Vec<Stage>,
    pub guests: Vec<u32>,
    /// The third and fourth bodies of each batch of relations.
    pub more_ends: Vec<[Ends; 2]>,
    pub counts: Counts,
}

const BUCKETS: usize = (OVERFLOW as usize + 1) * Class::COUNT;

fn bucket(link: &Link) -> usize {
    link.colour as usize * Class::COUNT + link.class as usize
}

/// Consecutive batches of one colour, class and layout.
struct Run {
    /// Among the sorted ones.
    links: Range<usize>,
    /// The links in a full batch.
    width: usize,
    class: Class,
    /// Those of its first batch.
    place: usize,
    batch: u32,
    extra: u32,
    /// What each batch takes of the pool that `extra` is in.
    extras: u32,
}

/// One thread's working space.
#[derive(Default)]
pub(super) struct Sorter {
    /// Places among the plan's links, bucket by bucket.
    sorted: Vec<u32>,
    /// For each share of the links, those in each bucket, and then where they go.
    tallies: Vec<[u32; BUCKETS]>,
    runs: Vec<Run>,
}

pub(super) struct Usher<'a> {
    pub plan: &'a Plan,
    pub roster: &'a Roster,
    pub joints: &'a Arena<Joint>,
}

impl Usher<'_> {
    pub fn arrange(&self, group: &Group, into: &mut Arrangement, sorter: &mut Sorter, team: &mut ThreadPool) {
        into.stages.clear();
        into.guests.clear();
        into.counts = Counts::default();
        if group.links.is_empty() {
            return into.seats.clear();
        }
        sorter.sort(&self.plan.links, group.links.clone(), team);
        self.cut_runs(sorter, into);
        into.seats.resize(into.stages.last().map_or(0, |stage| stage.seats.end), Seats::default());
        team.chunks(&mut into.seats, TASK_BATCHES, |first, batches| {
            let mut runs = &sorter.runs[sorter.runs.partition_point(|run| run.place <= first) - 1..];
            for (place, seats) in (first..).zip(batches) {
                runs = &runs[usize::from(runs.get(1).is_some_and(|next| next.place == place))..];
                *seats = self.seat(&sorter.sorted, group, &runs[0], place);
            }
        });
        into.more_ends.clear();
        for run in sorter.runs.iter().filter(|run| run.class == Class::Relation) {
            let batches = &into.seats[run.place..][..run.links.len().div_ceil(run.width)];
            into.more_ends.extend(batches.iter().map(|seats| self.more_ends(seats, group)));
        }
        if self.plan.islands[group.islands.clone()].iter().any(|island| island.driven) {
            into.admit_guests(group.bodies.len() as u32);
        }
        debug_assert!(into.colours_hold(group.bodies.len()));
    }

    #[inline(always)]
    fn link(&self, place: u32) -> &Link {
        &self.plan.links[place as usize]
    }

    /// Cuts the sorted links into runs, and the runs into stages.
    fn cut_runs(&self, Sorter { sorted, tallies, runs }: &mut Sorter, into: &mut Arrangement) {
        runs.clear();
        let (mut start, mut last_colour) = (0, None);
        for &end in tallies.last().into_iter().flatten() {
            let links = &mut sorted[start..end as usize];
            let Some(&Link { colour, class, .. }) = links.first().map(|&place| self.link(place)) else { continue };
            let serial = colour == OVERFLOW;
            if last_colour.replace(colour) != Some(colour) {
                let first = into.stages.last().map_or(0, |stage| stage.seats.end);
                into.stages.push(Stage { seats: first..first, classes: 0, serial });
            }
            let layout = |&place: &u32| self.joints[self.link(place).item].layout;
            let mut add = |alike: &[u32]| {
                let extras = match class {
                    Class::Joint => layout(&alike[0]).driven.count_ones(),
                    _ => u32::from(class == Class::RichContact),
                };
                runs.push(into.add_run(start..start + alike.len(), if serial { 1 } else { LANES }, class, extras));
                start += alike.len();
            };
            if serial {
                // Here order matters, so it must not depend on what other islands did to the list.
                links.sort_unstable_by_key(|&place| (self.link(place).bodies, self.link(place).item));
            } else if class == Class::Joint {
                links.sort_unstable_by_key(layout);
            }
            match class {
                Class::Joint => links.chunk_by(|a, b| layout(a) == layout(b)).for_each(add),
                _ => add(links),
            }
        }
    }

    #[inline(always)]
    fn row(&self, body: u32, group: &Group) -> u32 {
        match self.roster.part(body) {
            Part::Dynamic(place) => self.plan.seats[place as usize] - group.bodies.start as u32,
            Part::Still => group.bodies.len() as u32,
            Part::Kinematic => GUEST | body,
        }
    }

    fn seat(&self, sorted: &[u32], group: &Group, run: &Run, place: usize) -> Seats {
        let rank = place - run.place;
        let links = &sorted[run.links.start + rank * run.width..run.links.end];
        let mut seats = Seats {
            ends: [[group.bodies.len() as u32; LANES]; 2],
            items: [self.link(links[0]).item; LANES],
            place: place as u32,
            batch: run.batch + rank as u32,
            extra: run.extra + rank as u32 * run.extras,
            count: links.len().min(run.width) as u8,
            class: run.class,
        };
        for (lane, &place) in (0..LANES).zip(&links[..seats.count as usize]) {
            let link = self.link(place);
            seats.items[lane] = link.item;
            [seats.ends[0][lane], seats.ends[1][lane]] = link.bodies.map(|body| self.row(body, group));
        }
        seats
    }

    fn more_ends(&self, seats: &Seats, group: &Group) -> [Ends; 2] {
        let mut more = [[group.bodies.len() as u32; LANES]; 2];
        for (lane, &item) in seats.taken().iter().enumerate() {
            let others = self.joints[item].body_slots().skip(2);
            more.iter_mut().zip(others).for_each(|(ends, body)| ends[lane] = self.row(body, group));
        }
        more
    }
}

impl Sorter {
    /// A counting sort of these places among the links. The last tally is left with where each bucket ends.
    fn sort(&mut self, links: &[Link], places: Range<usize>, team: &mut ThreadPool) {
        let shares = (places.len() / SORTED_LINKS).clamp(1, team.threads());
        let edge = |share: usize| places.start + places.len() * share / shares;
        self.tallies.resize(shares, [0; BUCKETS]);
        team.chunks(&mut self.tallies, 1, |share, tally| {
            tally[0] = [0; BUCKETS];
            links[edge(share)..edge(share + 1)].iter().for_each(|link| tally[0][bucket(link)] += 1);
        });
        let mut start = 0;
        for bucket in 0..BUCKETS {
            self.tallies.iter_mut().for_each(|tally| start += std::mem::replace(&mut tally[bucket], start));
        }
        self.sorted.resize(places.len(), 0);
        let sorted = Shared::new(&mut self.sorted);
        team.chunks(&mut self.tallies, 1, |share, tally| {
            for (place, link) in (edge(share) as u32..).zip(&links[edge(share)..edge(share + 1)]) {
                let next = &mut tally[0][bucket(link)];
                *sorted.own(*next as usize) = place;
                *next += 1;
            }
        });
    }
}

impl Arrangement {
    /// Makes room for a run at the end of the last stage.
    fn add_run(&mut self, links: Range<usize>, width: usize, class: Class, extras: u32) -> Run {
        let (batches, counts) = (links.len().div_ceil(width), &mut self.counts);
        let take = |count: &mut u32, each: u32| std::mem::replace(count, *count + each * batches as u32);
        let (batch, extra) = match class {
            Class::Ball => (take(&mut counts.balls, 1), 0),
            Class::Joint => (take(&mut counts.joints, 1), take(&mut counts.axes, extras)),
            Class::Relation => (take(&mut counts.relations, 1), 0),
            Class::Point => (take(&mut counts.points, 1), 0),
            Class::Contact | Class::RichContact => (take(&mut counts.contacts, 1), take(&mut counts.rich, extras)),
        };
        let last = self.stages.len() - 1;
        let stage = &mut self.stages[last];
        (stage.seats.end, stage.classes) = (stage.seats.end + batches, stage.classes | 1 << class as u8);
        Run { links, width, class, place: stage.seats.end - batches, batch, extra, extras }
    }

    fn admit_guests(&mut self, still: u32) {
        let ends = self.seats.iter_mut().map(|seats| &mut seats.ends).chain(&mut self.more_ends);
        for row in ends.flat_map(|ends| ends.as_flattened_mut()).filter(|row| **row >= GUEST) {
            self.guests.push(*row - GUEST);
            *row = still + self.guests.len() as u32;
        }
    }

    /// The rule that lets threads share the rows: within a stage, no dynamic body appears twice.
    fn colours_hold(&self, dynamic: usize) -> bool {
        let mut last_stage = vec![usize::MAX; dynamic];
        self.stages.iter().enumerate().filter(|(_, stage)| !stage.serial).all(|(index, stage)| {
            let seats = self.seats[stage.seats.clone()].iter();
            let relations = seats.clone().filter(|seats| seats.class == Class::Relation);
            let ends = seats.map(|seats| seats.ends).chain(relations.map(|seats| self.more_ends[seats.batch as usize]));
            let mut rows = ends.flatten().flatten().map(|row| row as usize).filter(|&row| row < dynamic);
            rows.all(|row| std::mem::replace(&mut last_stage[row], index) != index)
        })
    }
}
