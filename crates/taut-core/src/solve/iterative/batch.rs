//! Sorts a group's constraints into batches of eight, colour by colour.
//!
//! A group's rows are its dynamic bodies, then one fixed body, then a copy of a kinematic body for each use of one.

use std::ops::Range;

use super::forest::{Forest, Link};
use super::locks::Freedoms;
use crate::cache::{Activity, Class, Constraint, OVERFLOW};
use crate::lanes::{LANES, Lanes};
use crate::model::Solver;
use crate::solve::Problem;
use crate::threads::{SharedSlice, ThreadPool};

/// Marks the slot of a kinematic body, in place of the row that it has yet to be given.
const KINEMATIC: u32 = 1 << 31;
/// The batches that one task fills.
const TASK_BATCHES: usize = 64;
/// The constraints that are worth a thread to sort.
const SORTED_CONSTRAINTS: usize = 2048;
const BUCKETS: usize = (OVERFLOW as usize + 1) * Class::COUNT;

/// One body of each of eight constraints, by its row.
pub(super) type Ends = [u32; LANES];

/// Up to eight constraints of one class. Idle lanes repeat the first between two fixed bodies, and so do nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    pub ends: [Ends; 2],
    /// Of the manifolds or the joints.
    pub slots: [u32; LANES],
    /// Its place among all the group's batches.
    pub place: u32,
    /// Its place among the group's batches of its kernel.
    pub index: u32,
    /// The place of its first driven axis, or of its rich contact data, and how many of those it has.
    pub first_extra: u32,
    pub extras: u8,
    pub count: u8,
    pub class: Class,
}

/// Batches that share no dynamic body, unless they are `serial`.
pub(super) struct Colour {
    pub batches: Range<usize>,
    /// One bit for each class present.
    pub classes: u8,
    pub serial: bool,
}

/// Up to eight trees of one shape. Each of its links is one batch of joints, which belongs to no colour.
#[derive(Clone)]
pub(super) struct TreeBatch {
    pub batches: Range<usize>,
    /// In [`Schedule::links`].
    pub links: Range<usize>,
    /// Its places in the lists of the kernels' memory.
    pub nodes: Range<usize>,
    pub rows: Range<usize>,
}

/// How many batches of each kernel a group needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub balls: u32,
    pub joints: u32,
    pub axes: u32,
    pub relations: u32,
    pub contacts: u32,
    pub points: u32,
    pub rich: u32,
    pub tree_nodes: u32,
    pub tree_rows: u32,
}

/// The order in which a group's constraints are solved. Each is in one batch.
#[derive(Default)]
pub(super) struct Schedule {
    pub batches: Vec<Batch>,
    pub colours: Vec<Colour>,
    /// They share no dynamic body, and come after the colours.
    pub trees: Vec<TreeBatch>,
    pub links: Vec<Link>,
    /// For each dynamic row, whether its body is in a tree. It is empty if none is.
    pub is_in_tree: Vec<bool>,
    /// For each dynamic row and then for all the others, 1 on each free axis and 0 on each locked one. It is empty if no body
    /// has a lock.
    pub free_axes: Vec<Lanes>,
    /// The slot of the kinematic body in each row after the fixed one.
    pub kinematic_copies: Vec<u32>,
    /// The third and fourth bodies of each batch of relations.
    pub more_ends: Vec<[Ends; 2]>,
    pub counts: Counts,
}

/// Consecutive batches of one colour, class and layout.
struct Run {
    /// Among the sorted ones.
    constraints: Range<usize>,
    /// The constraints in a full batch.
    width: usize,
    /// Its first batch, with no constraints in it.
    first: Batch,
}

/// One thread's working space.
#[derive(Default)]
pub(super) struct Sorter {
    /// Indices of the constraints, bucket by bucket.
    sorted: Vec<u32>,
    /// For each share of the constraints, where its next in each bucket goes.
    cursors: Vec<[u32; BUCKETS]>,
    runs: Vec<Run>,
    forest: Forest,
}

impl Schedule {
    pub fn build(&mut self, problem: &Problem, sorter: &mut Sorter, pool: &mut ThreadPool) {
        self.colours.clear();
        self.kinematic_copies.clear();
        self.more_ends.clear();
        self.counts = Counts::default();
        self.free_axes.clear();
        if problem.islands.iter().any(|island| island.has_locks || island.has_locked_rotation) {
            let bodies = problem.slots.iter().map(|&slot| Freedoms::of(problem.context.bodies.get(slot).model));
            self.free_axes.extend(bodies.chain([Freedoms::ALL]).map(Lanes::pack));
        }
        sorter.sort(problem.constraints, pool);
        sorter.find_trees(problem);
        self.cut_runs(problem, sorter);
        self.batches.resize(self.colours.last().map_or(0, |colour| colour.batches.end), Batch::default());
        pool.chunks(&mut self.batches, TASK_BATCHES, |first, batches| {
            let mut runs = &sorter.runs[sorter.runs.partition_point(|run| run.first.place as usize <= first) - 1..];
            for (place, batch) in (first as u32..).zip(batches) {
                runs = &runs[usize::from(runs.get(1).is_some_and(|next| next.first.place == place))..];
                *batch = runs[0].batch(problem, &sorter.sorted, place);
            }
        });
        for run in sorter.runs.iter().filter(|run| run.first.class == Class::Relation) {
            let batches = &self.batches[run.first.place as usize..][..run.constraints.len().div_ceil(run.width)];
            self.more_ends.extend(batches.iter().map(|batch| more_ends(problem, batch)));
        }
        self.add_trees(problem, &sorter.forest);
        if problem.islands.iter().any(|island| island.driven) {
            self.copy_kinematic_bodies(problem.slots.len() as u32);
        }
        debug_assert!(self.colours_are_apart(problem.slots.len()));
        debug_assert!(self.trees_are_apart(problem.slots.len()));
    }

    /// Cuts the sorted constraints into runs, and the runs into colours.
    fn cut_runs(&mut self, problem: &Problem, Sorter { sorted, cursors, runs, forest }: &mut Sorter) {
        let constraint = |index: u32| &problem.constraints[index as usize];
        let layout = |&index: &u32| problem.context.joints[constraint(index).slot as usize].layout;
        let mut last_end = 0;
        let mut last_colour = None;
        runs.clear();
        for &end in cursors.last().into_iter().flatten() {
            let mut start = std::mem::replace(&mut last_end, end as usize);
            let mut bucket = &mut sorted[start..end as usize];
            if bucket.first().is_some_and(|&index| constraint(index).class <= Class::Joint) {
                bucket = forest.leave_out_trees(bucket);
            }
            let Some(&Constraint { colour, class, .. }) = bucket.first().copied().map(constraint) else { continue };
            let serial = colour == OVERFLOW;
            if last_colour.replace(colour) != Some(colour) {
                let first = self.colours.last().map_or(0, |colour| colour.batches.end);
                self.colours.push(Colour { batches: first..first, classes: 0, serial });
            }
            if class == Class::Joint && !serial {
                bucket.sort_unstable_by_key(layout);
            }
            let mut add = |alike: &[u32]| {
                let extras = match class {
                    Class::Joint => layout(&alike[0]).driven.count_ones() as u8,
                    _ => u8::from(class == Class::RichContact),
                };
                runs.push(self.add_run(start..start + alike.len(), if serial { 1 } else { LANES }, class, extras));
                start += alike.len();
            };
            match class {
                Class::Joint => bucket.chunk_by(|a, b| layout(a) == layout(b)).for_each(add),
                _ => add(bucket),
            }
        }
    }

    /// Makes room for a run at the end of the last colour.
    fn add_run(&mut self, constraints: Range<usize>, width: usize, class: Class, extras: u8) -> Run {
        let batches = constraints.len().div_ceil(width);
        let (index, first_extra) = self.counts.take(class, extras, batches);
        let last = self.colours.len() - 1;
        let colour = &mut self.colours[last];
        let place = colour.batches.end as u32;
        colour.batches.end += batches;
        colour.classes |= 1 << class as u8;
        Run { constraints, width, first: Batch { place, index, first_extra, extras, class, ..Batch::default() } }
    }

    /// Adds a batch for each link of each eight trees that are alike.
    fn add_trees(&mut self, problem: &Problem, forest: &Forest) {
        self.trees.clear();
        self.links.clear();
        for alike in forest.batches() {
            let links = forest.links(&alike[0]);
            let rows = links.iter().map(|link| link.row_count() as u32).sum();
            let take = |count: &mut u32, more: u32| std::mem::replace(count, *count + more) as usize..*count as usize;
            self.trees.push(TreeBatch {
                batches: self.batches.len()..self.batches.len() + links.len(),
                links: self.links.len()..self.links.len() + links.len(),
                nodes: take(&mut self.counts.tree_nodes, links.len() as u32 + 1),
                rows: take(&mut self.counts.tree_rows, rows),
            });
            self.links.extend(links);
            for (rank, link) in links.iter().enumerate() {
                let extras = link.layout.driven.count_ones() as u8;
                let (index, first_extra) = self.counts.take(link.class, extras, 1);
                let mut batch = Batch {
                    ends: [[problem.slots.len() as u32; LANES]; 2],
                    slots: [forest.joint(&alike[0], rank).slot; LANES],
                    place: self.batches.len() as u32,
                    index,
                    first_extra,
                    extras,
                    count: alike.len() as u8,
                    class: link.class,
                };
                for (lane, joint) in alike.iter().map(|tree| forest.joint(tree, rank)).enumerate() {
                    batch.slots[lane] = joint.slot;
                    batch.ends[0][lane] = joint.rows[0];
                    batch.ends[1][lane] = joint.rows[1];
                }
                self.batches.push(batch);
            }
        }
        self.is_in_tree.clear();
        if let Some(first) = self.trees.first() {
            self.is_in_tree.resize(problem.slots.len(), false);
            let rows = self.batches[first.batches.start..].iter().flat_map(|batch| batch.ends.as_flattened());
            for &row in rows.filter(|&&row| (row as usize) < problem.slots.len()) {
                self.is_in_tree[row as usize] = true;
            }
        }
    }

    fn copy_kinematic_bodies(&mut self, fixed_row: u32) {
        let ends = self.batches.iter_mut().map(|batch| &mut batch.ends).chain(&mut self.more_ends);
        for row in ends.flat_map(|ends| ends.as_flattened_mut()).filter(|row| **row >= KINEMATIC) {
            self.kinematic_copies.push(*row - KINEMATIC);
            *row = fixed_row + self.kinematic_copies.len() as u32;
        }
    }

    /// The rule that lets threads share the rows: within a colour, no dynamic body appears twice.
    fn colours_are_apart(&self, dynamic_rows: usize) -> bool {
        self.colours.iter().filter(|colour| !colour.serial).all(|colour| {
            let batches = self.batches[colour.batches.clone()].iter();
            let relations = batches.clone().filter(|batch| batch.class == Class::Relation);
            let ends =
                batches.map(|batch| batch.ends).chain(relations.map(|batch| self.more_ends[batch.index as usize]));
            crate::threads::are_distinct(ends.flatten().flatten().filter(|&row| (row as usize) < dynamic_rows))
        })
    }

    /// And no dynamic body is in two trees, or twice in one.
    fn trees_are_apart(&self, dynamic_rows: usize) -> bool {
        let nodes = self.trees.iter().flat_map(|tree| {
            let links = || self.links[tree.links.clone()].iter().zip(&self.batches[tree.batches.clone()]);
            let root = links().take(1).map(|(link, batch)| batch.ends[1 - link.child_side()]);
            root.chain(links().map(|(link, batch)| batch.ends[link.child_side()]))
        });
        crate::threads::are_distinct(nodes.flatten().filter(|&row| (row as usize) < dynamic_rows))
    }
}

impl Counts {
    /// Counts some more batches. Returns the first one's place among those of its kernel, and that of its first extra.
    fn take(&mut self, class: Class, extras: u8, batches: usize) -> (u32, u32) {
        let take = |count: &mut u32, each: u8| std::mem::replace(count, *count + u32::from(each) * batches as u32);
        match class {
            Class::Ball => (take(&mut self.balls, 1), 0),
            Class::Joint => (take(&mut self.joints, 1), take(&mut self.axes, extras)),
            Class::Relation => (take(&mut self.relations, 1), 0),
            Class::Point => (take(&mut self.points, 1), 0),
            Class::Contact | Class::RichContact => (take(&mut self.contacts, 1), take(&mut self.rich, extras)),
        }
    }
}

#[inline(always)]
pub(super) fn row_of(problem: &Problem, body: u32) -> u32 {
    match problem.activity(body) {
        Activity::Dynamic(row) => row,
        Activity::Inactive => problem.slots.len() as u32,
        Activity::Kinematic => KINEMATIC | body,
    }
}

impl Run {
    fn batch(&self, problem: &Problem, sorted: &[u32], place: u32) -> Batch {
        let rank = place - self.first.place;
        let indices = &sorted[self.constraints.start + rank as usize * self.width..self.constraints.end];
        let mut batch = Batch {
            ends: [[problem.slots.len() as u32; LANES]; 2],
            slots: [problem.constraints[indices[0] as usize].slot; LANES],
            place,
            index: self.first.index + rank,
            first_extra: self.first.first_extra + rank * u32::from(self.first.extras),
            count: indices.len().min(self.width) as u8,
            ..self.first
        };
        for (lane, &index) in (0..LANES).zip(&indices[..batch.count as usize]) {
            let constraint = &problem.constraints[index as usize];
            batch.slots[lane] = constraint.slot;
            batch.ends[0][lane] = row_of(problem, constraint.bodies[0]);
            batch.ends[1][lane] = row_of(problem, constraint.bodies[1]);
        }
        batch
    }
}

fn more_ends(problem: &Problem, batch: &Batch) -> [Ends; 2] {
    let mut more = [[problem.slots.len() as u32; LANES]; 2];
    for (lane, &slot) in batch.slots[..batch.count as usize].iter().enumerate() {
        let others = problem.context.joints[slot as usize].body_slots().skip(2);
        more.iter_mut().zip(others).for_each(|(ends, body)| ends[lane] = row_of(problem, body));
    }
    more
}

impl Sorter {
    /// Hands the sorted joints to the forest, colour by colour.
    fn find_trees(&mut self, problem: &Problem) {
        let ends = &self.cursors[self.cursors.len() - 1];
        let start = |bucket: usize| bucket.checked_sub(1).map_or(0, |before| ends[before] as usize);
        let joints = |colour: usize| {
            start(colour * Class::COUNT + Class::Ball as usize)..start(colour * Class::COUNT + Class::Relation as usize)
        };
        // `Solver::Iterative` asks for Gauss-Seidel throughout.
        let colours = (0..=OVERFLOW as usize).filter(|_| problem.context.settings.solver != Solver::Iterative);
        self.forest.find(problem, colours.flat_map(|colour| &self.sorted[joints(colour)]).copied());
    }

    /// A counting sort by colour and class. The last share's cursors are left where each bucket ends.
    #[allow(unsafe_code)]
    fn sort(&mut self, constraints: &[Constraint], pool: &mut ThreadPool) {
        let bucket = |constraint: &Constraint| constraint.colour as usize * Class::COUNT + constraint.class as usize;
        let shares = (constraints.len() / SORTED_CONSTRAINTS).clamp(1, pool.threads());
        let edge = |share: usize| constraints.len() * share / shares;
        self.cursors.resize(shares, [0; BUCKETS]);
        pool.chunks(&mut self.cursors, 1, |share, counts| {
            counts[0] = [0; BUCKETS];
            constraints[edge(share)..edge(share + 1)].iter().for_each(|constraint| counts[0][bucket(constraint)] += 1);
        });
        let mut start = 0;
        for bucket in 0..BUCKETS {
            self.cursors.iter_mut().for_each(|cursors| start += std::mem::replace(&mut cursors[bucket], start));
        }
        self.sorted.resize(constraints.len(), 0);
        let sorted = SharedSlice::new(&mut self.sorted);
        pool.chunks(&mut self.cursors, 1, |share, cursors| {
            for (index, constraint) in (edge(share) as u32..).zip(&constraints[edge(share)..edge(share + 1)]) {
                let cursor = &mut cursors[0][bucket(constraint)];
                // SAFETY: each share's cursor stays within the places that it counted for that bucket.
                *unsafe { sorted.get_mut(*cursor as usize) } = index;
                *cursor += 1;
            }
        });
        // Order matters in the serial colour, so it must not depend on what other islands did to the list.
        let serial = self.cursors[shares - 1][OVERFLOW as usize * Class::COUNT - 1] as usize;
        self.sorted[serial..].sort_unstable_by_key(|&index| {
            let Constraint { class, bodies, slot, .. } = constraints[index as usize];
            (class, bodies, slot)
        });
    }
}
