//! Seats a group's constraints in batches of eight, colour by colour.

use std::ops::Range;

use crate::graph::{Class, Link, OVERFLOW};
use crate::id::Arena;
use crate::island::{Group, Plan};
use crate::joint::Joint;
use crate::lanes::LANES;
use crate::roster::{Part, Roster};
use crate::team::Team;

/// Marks the slot of a kinematic body, in place of the row that it has yet to be given.
const GUEST: u32 = 1 << 31;
/// The batches that one task fills.
const TASK_BATCHES: usize = 64;

/// One body of each of eight constraints, by its row in the group.
pub(super) type Ends = [u32; LANES];

/// Who sits in a batch. Idle lanes repeat the first item between two still bodies, and so do nothing.
#[derive(Clone, Copy)]
pub(super) struct Seats {
    pub ends: [Ends; 2],
    pub items: [u32; LANES],
    /// Its place among all the group's batches.
    pub place: u32,
    /// Its place among the group's batches of its kind.
    pub batch: u32,
    /// The place of its first driven axis, or of its rich contact data.
    pub extra: u32,
    /// The place of its first link among the sorted ones.
    first: u32,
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

pub(super) struct Usher<'a> {
    pub plan: &'a Plan,
    pub roster: &'a Roster,
    pub joints: &'a Arena<Joint>,
}

impl Usher<'_> {
    pub fn arrange(&self, group: &Group, into: &mut Arrangement, sorted: &mut Vec<u32>, team: &mut Team) {
        into.seats.clear();
        into.stages.clear();
        into.guests.clear();
        into.more_ends.clear();
        into.counts = Counts::default();
        if group.links.is_empty() {
            return;
        }
        let ends = sort_by_bucket(&self.plan.links, group.links.clone(), sorted);
        let (mut start, mut colour) = (0, None);
        for end in ends.map(|end| end as usize) {
            let offset = std::mem::replace(&mut start, end);
            let links = &mut sorted[offset..end];
            let Some(first) = links.first().map(|&place| self.link(place)) else { continue };
            let serial = first.colour == OVERFLOW;
            if colour.replace(first.colour) != Some(first.colour) {
                into.stages.push(Stage { seats: into.seats.len()..0, classes: 0, serial });
            }
            self.batch_all(links, offset, group, into);
            if let Some(stage) = into.stages.last_mut() {
                (stage.seats.end, stage.classes) = (into.seats.len(), stage.classes | 1 << first.class as u8);
            }
        }
        team.chunks(&mut into.seats, TASK_BATCHES, |_, batches| {
            batches.iter_mut().for_each(|seats| self.seat(sorted, group, seats));
        });
        if self.plan.islands[group.islands.clone()].iter().any(|island| island.driven) {
            into.admit_guests(group.bodies.len() as u32);
        }
        debug_assert!(into.colours_hold(group.bodies.len()));
    }

    #[inline(always)]
    fn link(&self, place: u32) -> &Link {
        &self.plan.links[place as usize]
    }

    /// Cuts links of one colour and class into batches. `first` is their place among the sorted ones.
    fn batch_all(&self, links: &mut [u32], mut first: usize, group: &Group, into: &mut Arrangement) {
        let layout = |&place: &u32| self.joints[self.link(place).item].layout;
        let mut add = |batch: &[u32]| {
            self.add_batch(batch, first as u32, group, into);
            first += batch.len();
        };
        let Link { colour, class, .. } = *self.link(links[0]);
        if colour == OVERFLOW {
            // Here order matters, so it must not depend on what other islands did to the list.
            links.sort_unstable_by_key(|&place| (self.link(place).bodies, self.link(place).item));
            links.chunks(1).for_each(add);
        } else if class == Class::Joint {
            links.sort_unstable_by_key(layout);
            links.chunk_by(|a, b| layout(a) == layout(b)).flat_map(|alike| alike.chunks(LANES)).for_each(add);
        } else {
            links.chunks(LANES).for_each(&mut add);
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

    fn seat(&self, sorted: &[u32], group: &Group, seats: &mut Seats) {
        for (lane, &place) in (0..LANES).zip(&sorted[seats.first as usize..][..seats.count as usize]) {
            let link = self.link(place);
            seats.items[lane] = link.item;
            [seats.ends[0][lane], seats.ends[1][lane]] = link.bodies.map(|body| self.row(body, group));
        }
    }

    /// Adds a batch whose lanes are all idle as yet.
    fn add_batch(&self, links: &[u32], place_of_first: u32, group: &Group, into: &mut Arrangement) {
        let (still, first) = (group.bodies.len() as u32, self.link(links[0]));
        let take = |count: &mut u32, more: u32| std::mem::replace(count, *count + more);
        let counts = &mut into.counts;
        let (batch, extra) = match first.class {
            Class::Ball => (take(&mut counts.balls, 1), 0),
            Class::Joint => (
                take(&mut counts.joints, 1),
                take(&mut counts.axes, self.joints[first.item].layout.driven.count_ones()),
            ),
            Class::Relation => {
                let mut more = [[still; LANES]; 2];
                for (lane, &place) in links.iter().enumerate() {
                    let others = self.joints[self.link(place).item].body_slots().skip(2);
                    more.iter_mut().zip(others).for_each(|(ends, body)| ends[lane] = self.row(body, group));
                }
                into.more_ends.push(more);
                (take(&mut counts.relations, 1), 0)
            }
            Class::Contact => (take(&mut counts.contacts, 1), 0),
            Class::Point => (take(&mut counts.points, 1), 0),
            Class::RichContact => (take(&mut counts.contacts, 1), take(&mut counts.rich, 1)),
        };
        into.seats.push(Seats {
            ends: [[still; LANES]; 2],
            items: [first.item; LANES],
            place: into.seats.len() as u32,
            batch,
            extra,
            first: place_of_first,
            count: links.len() as u8,
            class: first.class,
        });
    }
}

/// A counting sort of these places among the links. Returns where each bucket ends.
fn sort_by_bucket(links: &[Link], places: Range<usize>, sorted: &mut Vec<u32>) -> [u32; BUCKETS] {
    let (links, mut next) = (&links[places.clone()], [0; BUCKETS]);
    links.iter().for_each(|link| next[bucket(link)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    sorted.resize(links.len(), 0);
    for (place, link) in places.zip(links) {
        sorted[next[bucket(link)] as usize] = place as u32;
        next[bucket(link)] += 1;
    }
    next
}

impl Arrangement {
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
