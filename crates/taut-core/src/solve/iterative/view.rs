//! A group's working memory, and the views through which threads share it: some batches of bodies, some of one
//! colour, or one of trees.
#![allow(unsafe_code)]

use super::axis::AxisBatch;
use super::balls::BallBatch;
use super::batch::{Batch, Ends, Schedule};
use super::bodies::{BodyBatch, BodyRows, Bouncing, Displacement, Moving, Posed};
use super::contacts::ContactBatch;
use super::forest::Link;
use super::joints::JointBatch;
use super::locks::{FreeAxes, Freedoms};
use super::points::PointBatch;
use super::relations::RelationBatch;
use super::rich::RichBatch;
use super::tree::{Node, TreeRow};
use crate::aligned::AlignedVec;
use crate::cache::{Class, JointCache, Manifold};
use crate::dynamics::{InverseMass, Twist};
use crate::lanes::{LANES, Lanes, Simd, Wide, gather_record, rows_of};
use crate::model::Joint;
use crate::solve::solution::SharedRecords;
use crate::solve::{Problem, Solution};
use crate::state::JointState;
use crate::threads::{SharedSlice, ThreadPool, prefetch};
use crate::{Real, Vec3};

/// Batches in one task: about half a microsecond's work, against some tens of nanoseconds to claim it.
const TASK_BATCHES: usize = 4;
const TASK_BODY_BATCHES: usize = 8;
/// A group of more batches than this does not stay in a core's own cache, so each is asked for ahead.
const CACHED_BATCHES: usize = 200;

/// One thread's working space. It grows to fit the largest group and is then reused, so it stays in the cache.
#[derive(Default)]
pub(super) struct Workspace {
    body_batches: usize,
    pub bodies: AlignedVec<BodyBatch>,
    pub moving: AlignedVec<Moving>,
    posed: AlignedVec<Posed>,
    bouncing: AlignedVec<Bouncing>,
    bounces: bool,
    contacts: AlignedVec<ContactBatch>,
    points: AlignedVec<PointBatch>,
    rich: AlignedVec<RichBatch>,
    balls: AlignedVec<BallBatch>,
    pub joints: AlignedVec<JointBatch>,
    axes: AlignedVec<AxisBatch>,
    relations: AlignedVec<RelationBatch>,
    nodes: AlignedVec<Node>,
    tree_rows: AlignedVec<TreeRow>,
    /// For each batch, its joints' gaps at the end of the step, or its contacts' depths at the start or the end.
    pub errors: AlignedVec<Lanes>,
}

fn grow<T: Default + Clone>(list: &mut AlignedVec<T>, count: usize) {
    if list.len() < count {
        // Room that is never touched takes no memory, and spares later steps from allocating.
        let more = if list.capacity() < count { 3 * count - list.len() } else { 0 };
        list.reserve(more);
        list.resize(count, T::default());
    }
}

impl Workspace {
    pub fn fit(&mut self, dynamic_rows: usize, schedule: &Schedule) {
        let counts = schedule.counts;
        self.body_batches = (dynamic_rows + 1 + schedule.kinematic_copies.len()).div_ceil(LANES);
        self.bounces = counts.rich > 0;
        grow(&mut self.bodies, self.body_batches);
        grow(&mut self.moving, self.body_batches * LANES);
        grow(&mut self.posed, self.body_batches * LANES);
        grow(&mut self.bouncing, if self.bounces { self.body_batches * LANES } else { 0 });
        grow(&mut self.contacts, counts.contacts as usize);
        grow(&mut self.points, counts.points as usize);
        grow(&mut self.rich, counts.rich as usize);
        grow(&mut self.balls, counts.balls as usize);
        grow(&mut self.joints, counts.joints as usize);
        grow(&mut self.axes, counts.axes as usize);
        grow(&mut self.relations, counts.relations as usize);
        grow(&mut self.nodes, counts.tree_nodes as usize);
        grow(&mut self.tree_rows, counts.tree_rows as usize);
        grow(&mut self.errors, schedule.batches.len());
    }

    /// Shares the batches of bodies among the threads.
    pub fn each_body_share(&mut self, pool: &mut ThreadPool, task: &(dyn Fn(BodyRows) + Sync)) {
        let size = if pool.threads() == 1 { self.body_batches } else { TASK_BODY_BATCHES };
        let bounces = self.bounces;
        let moving = SharedSlice::new(&mut self.moving);
        let posed = SharedSlice::new(&mut self.posed);
        let bouncing = SharedSlice::new(&mut self.bouncing);
        pool.chunks(&mut self.bodies[..self.body_batches], size, |first, batches| {
            let rows = first * LANES..(first + batches.len()) * LANES;
            // SAFETY: these rows are those of this chunk's batches, and no two chunks overlap.
            task(unsafe {
                BodyRows {
                    first_row: rows.start,
                    batches,
                    moving: moving.slice_mut(rows.clone()),
                    posed: posed.slice_mut(rows.clone()),
                    bouncing: bouncing.slice_mut(if bounces { rows } else { 0..0 }),
                }
            });
        });
    }

    /// Goes through the colours that have any of these `classes`, and shares each among the threads.
    ///
    /// # Safety
    /// The schedule was built for this solution's problem.
    pub unsafe fn each_colour_share(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        schedule: &Schedule,
        classes: u8,
        pool: &mut ThreadPool,
        task: &(dyn Fn(ColourView) + Sync),
    ) {
        let group = self.share(problem, solution, schedule);
        for colour in schedule.colours.iter().filter(|colour| colour.classes & classes != 0) {
            let batches = &schedule.batches[colour.batches.clone()];
            let size = if colour.serial || pool.threads() == 1 { batches.len() } else { TASK_BATCHES };
            pool.each(batches.len().div_ceil(size), &|index, _| {
                let share = &batches[index * size..batches.len().min((index + 1) * size)];
                for run in
                    share.chunk_by(|a, b| a.class == b.class).filter(|run| classes & 1 << run[0].class as u8 != 0)
                {
                    // SAFETY: the tasks that run at once have different batches of a colour that is not serial.
                    task(unsafe { ColourView::new(&group, run) });
                }
            });
        }
    }

    /// Shares the batches of trees among the threads.
    ///
    /// # Safety
    /// The schedule was built for this solution's problem.
    pub unsafe fn each_tree(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        schedule: &Schedule,
        pool: &mut ThreadPool,
        task: &(dyn Fn(TreeView) + Sync),
    ) {
        let group = self.share(problem, solution, schedule);
        pool.each(schedule.trees.len(), &|index, _| {
            let tree = &schedule.trees[index];
            // SAFETY: trees share no dynamic body, and the schedule gave these batches and places to this one alone.
            task(unsafe {
                TreeView {
                    links: &schedule.links[tree.links.clone()],
                    joints: ColourView::new(&group, &schedule.batches[tree.batches.clone()]),
                    nodes: group.nodes.slice_mut(tree.nodes.clone()),
                    rows: group.tree_rows.slice_mut(tree.rows.clone()),
                }
            });
        });
    }

    #[inline(always)]
    fn share<'a>(
        &'a mut self,
        problem: &'a Problem,
        solution: &'a mut Solution,
        schedule: &'a Schedule,
    ) -> SharedGroup<'a> {
        SharedGroup {
            problem,
            schedule,
            records: solution.shared(),
            rows: Rows {
                moving: SharedSlice::new(&mut self.moving),
                posed: SharedSlice::new(&mut self.posed),
                bouncing: SharedSlice::new(&mut self.bouncing),
                dynamic: problem.slots.len() as u32,
            },
            contacts: SharedSlice::new(&mut self.contacts),
            points: SharedSlice::new(&mut self.points),
            rich: SharedSlice::new(&mut self.rich),
            balls: SharedSlice::new(&mut self.balls),
            joints: SharedSlice::new(&mut self.joints),
            axes: SharedSlice::new(&mut self.axes),
            relations: SharedSlice::new(&mut self.relations),
            bodies: &self.bodies,
            nodes: SharedSlice::new(&mut self.nodes),
            tree_rows: SharedSlice::new(&mut self.tree_rows),
            errors: SharedSlice::new(&mut self.errors),
        }
    }
}

#[derive(Clone, Copy)]
struct Rows<'a> {
    moving: SharedSlice<'a, Moving>,
    posed: SharedSlice<'a, Posed>,
    bouncing: SharedSlice<'a, Bouncing>,
    /// The number of dynamic bodies, and so the row of the fixed one. Constraints write only to rows before it.
    dynamic: u32,
}

struct SharedGroup<'a> {
    problem: &'a Problem<'a>,
    schedule: &'a Schedule,
    records: SharedRecords<'a>,
    rows: Rows<'a>,
    contacts: SharedSlice<'a, ContactBatch>,
    points: SharedSlice<'a, PointBatch>,
    rich: SharedSlice<'a, RichBatch>,
    balls: SharedSlice<'a, BallBatch>,
    joints: SharedSlice<'a, JointBatch>,
    axes: SharedSlice<'a, AxisBatch>,
    relations: SharedSlice<'a, RelationBatch>,
    bodies: &'a [BodyBatch],
    nodes: SharedSlice<'a, Node>,
    tree_rows: SharedSlice<'a, TreeRow>,
    errors: SharedSlice<'a, Lanes>,
}

/// One batch of trees.
pub(super) struct TreeView<'a> {
    pub links: &'a [Link],
    /// One batch for each link.
    pub joints: ColourView<'a>,
    /// The root, and then each link's child.
    pub nodes: &'a mut [Node],
    /// Link by link.
    pub rows: &'a mut [TreeRow],
}

/// Some batches of one colour and class, or the links of one batch of trees. It lends one at a time.
pub(super) struct ColourView<'a> {
    group: &'a SharedGroup<'a>,
    /// A copy, which can stay in registers.
    rows: Rows<'a>,
    batches: &'a [Batch],
}

/// Declares the method that lends one batch and its kernel's memory, and asks for this many lines of the next one's.
macro_rules! lend {
    ($list:ident: $kernel:ty, $classes:pat $(, $extras:ident: $extra:ty)?) => {
        #[inline(always)]
        pub fn $list(&mut self, place: usize, lines: usize) -> (BatchView<'_>, &mut $kernel $(, &mut [$extra])?) {
            let batch = &self.batches[place];
            assert!(matches!(batch.class, $classes));
            self.prefetch_next(batch, self.group.$list, lines);
            let _extras = batch.first_extra as usize..batch.first_extra as usize + batch.extras as usize;
            // SAFETY: the schedule gave these places to this batch alone, and they borrow the view.
            unsafe {
                (
                    BatchView { group: self.group, rows: self.rows, batch },
                    self.group.$list.get_mut(batch.index as usize),
                    $(self.group.$extras.slice_mut(_extras),)?
                )
            }
        }
    };
}

impl<'a> ColourView<'a> {
    /// # Safety
    /// While it lives, nothing else uses these batches, their constraints or the rows of their dynamic bodies.
    unsafe fn new(group: &'a SharedGroup<'a>, batches: &'a [Batch]) -> Self {
        Self { group, rows: group.rows, batches }
    }

    #[inline(always)]
    pub fn problem(&self) -> &'a Problem<'a> {
        self.group.problem
    }

    pub fn class(&self) -> Class {
        self.batches[0].class
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.batches.len()
    }

    /// Its batches, in runs of one class.
    pub fn each_run(self, mut task: impl FnMut(ColourView)) {
        self.batches.chunk_by(|a, b| a.class == b.class).for_each(|batches| task(Self { batches, ..self }));
    }

    /// Lends one batch without its kernel's memory.
    #[inline(always)]
    pub fn batch(&mut self, place: usize) -> BatchView<'_> {
        BatchView { group: self.group, rows: self.rows, batch: &self.batches[place] }
    }

    lend!(contacts: ContactBatch, Class::Contact | Class::RichContact, rich: RichBatch);
    lend!(points: PointBatch, Class::Point);
    lend!(balls: BallBatch, Class::Ball);
    lend!(joints: JointBatch, Class::Joint, axes: AxisBatch);
    lend!(relations: RelationBatch, Class::Relation);

    #[inline(always)]
    fn prefetch_next<T>(&self, batch: &Batch, kernels: SharedSlice<T>, lines: usize) {
        let all = &self.group.schedule.batches;
        if let Some(next) = all.get(batch.place as usize + 1).filter(|_| lines > 0 && all.len() > CACHED_BATCHES) {
            kernels.prefetch(batch.index as usize + 1, 0..SharedSlice::<T>::LINES.min(lines));
            let lines = if batch.class.is_contact() { SharedSlice::<Moving>::LINES } else { 1 };
            next.ends.as_flattened().iter().for_each(|&row| self.rows.moving.prefetch(row as usize, 0..lines));
        }
    }
}

/// One batch's constraints and the rows of their bodies. A `side` is 0 for body A and 1 for B, or up to 3 in a relation.
pub(super) struct BatchView<'a> {
    group: &'a SharedGroup<'a>,
    rows: Rows<'a>,
    batch: &'a Batch,
}

macro_rules! gather {
    ($(#[$doc:meta])* $name:ident: $rows:ident . $field:ident -> $record:ident) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Simd>(&self, s: S, side: usize) -> $record<Wide<S>> {
            let rows = self.rows.$rows;
            let ends = self.ends(side);
            gather_record(
                s,
                // SAFETY: a row of this batch is its own, or is not dynamic and so is never written.
                #[inline(always)]
                |lane| unsafe { &rows.get(ends[lane] as usize).$field },
            )
        }
    };
}

impl<'a> BatchView<'a> {
    #[inline(always)]
    pub fn problem(&self) -> &'a Problem<'a> {
        self.group.problem
    }

    /// The lanes that are not idle.
    #[inline(always)]
    pub fn lanes(&self) -> std::ops::Range<usize> {
        0..LANES.min(self.batch.count as usize)
    }

    #[inline(always)]
    fn ends(&self, side: usize) -> &'a Ends {
        if side < 2 {
            return &self.batch.ends[side];
        }
        assert!(self.batch.class == Class::Relation);
        &self.group.schedule.more_ends[self.batch.index as usize][side - 2]
    }

    /// Whether a body is at rest for the whole step.
    #[inline(always)]
    pub fn is_fixed(&self, side: usize, lane: usize) -> bool {
        self.ends(side)[lane] == self.rows.dynamic
    }

    /// 1 where either body is in a tree, and else 0. `None` if the group has no trees.
    #[inline(always)]
    pub fn touches_tree(&self) -> Option<Lanes> {
        let is_in_tree = &self.group.schedule.is_in_tree;
        if is_in_tree.is_empty() {
            return None;
        }
        let mut touches = Lanes::ZERO;
        for (lane, touches) in touches.0.iter_mut().enumerate() {
            let holds = |side: usize| is_in_tree.get(self.batch.ends[side][lane] as usize) == Some(&true);
            *touches = Real::from(u8::from(holds(0) | holds(1)));
        }
        Some(touches)
    }

    /// `None` if no body of the group has a locked axis.
    #[inline(always)]
    pub fn free_axes<S: Simd>(&self, s: S) -> Option<FreeAxes<Wide<S>>> {
        if self.has_locks() { Some(FreeAxes([self.free_axes_of(s, 0), self.free_axes_of(s, 1)])) } else { None }
    }

    #[inline(always)]
    pub fn has_locks(&self) -> bool {
        !self.group.schedule.free_axes.is_empty()
    }

    #[inline(always)]
    pub fn free_axes_of<S: Simd>(&self, s: S, side: usize) -> Freedoms<Wide<S>> {
        gather_record(
            s,
            #[inline(always)]
            |lane| self.free_axes_row(side, lane),
        )
    }

    #[inline(always)]
    fn free_axes_row(&self, side: usize, lane: usize) -> &Lanes {
        &self.group.schedule.free_axes[self.ends(side)[lane].min(self.rows.dynamic) as usize]
    }

    gather!(velocity: moving.velocity -> Twist);
    gather!(
        /// The velocity summed over the substeps so far.
        moved: moving.moved -> Twist
    );
    gather!(inverse_mass: posed.inverse_mass -> InverseMass);
    gather!(displacement: posed.displacement -> Displacement);
    gather!(
        /// At the start of the substep.
        velocity_before: bouncing.before -> Twist
    );

    /// The spin that this substep would have with no constraints.
    #[inline(always)]
    pub fn free_spin(&self, side: usize) -> Vec3<Lanes> {
        let mut spin = Vec3::<Lanes>::default();
        for (lane, &row) in self.ends(side).iter().enumerate() {
            spin.set_lane(lane, self.group.bodies[row as usize / LANES].free.angular.lane(row as usize % LANES));
        }
        spin
    }

    pub fn displacement_of(&self, side: usize, lane: usize) -> Displacement<Real> {
        // SAFETY: no constraint writes to these.
        unsafe { self.rows.posed.get(self.ends(side)[lane] as usize) }.displacement.unpack()
    }

    #[inline(always)]
    pub fn set_velocity<S: Simd>(&mut self, s: S, side: usize, velocity: Twist<Wide<S>>) {
        self.scatter(
            s,
            side,
            self.rows.moving,
            velocity,
            #[inline(always)]
            |row, value| row.velocity = value.store(),
        );
    }

    /// Cheaper than a gather and a scatter where the velocity itself is not needed.
    #[inline(always)]
    pub fn add_velocity<S: Simd>(&mut self, s: S, side: usize, change: Twist<Wide<S>>) {
        self.scatter(
            s,
            side,
            self.rows.moving,
            change,
            #[inline(always)]
            |row, change| row.velocity.add(s, change),
        );
    }

    /// Keeps the next substep from starting with this change of velocity.
    #[inline(always)]
    pub fn forget<S: Simd>(&mut self, s: S, side: usize, change: Twist<Wide<S>>) {
        self.scatter(
            s,
            side,
            self.rows.bouncing,
            change,
            #[inline(always)]
            |row, change| row.forgotten.add(s, change),
        );
    }

    /// Writes a twist to each body's row, less what falls on its locked axes.
    #[inline(always)]
    fn scatter<S: Simd, Row>(
        &mut self,
        s: S,
        side: usize,
        rows: SharedSlice<Row>,
        twist: Twist<Wide<S>>,
        write: impl Fn(&mut Row, Wide<S>),
    ) {
        let dynamic = self.rows.dynamic;
        let mut values = rows_of(s, twist);
        if self.has_locks() {
            for (lane, value) in values.iter_mut().enumerate() {
                *value = *value * self.free_axes_row(side, lane).load(s);
            }
        }
        for (row, value) in (*self.ends(side)).into_iter().zip(values) {
            if row < dynamic {
                // SAFETY: the row of a dynamic body is this batch's alone within its colour.
                write(unsafe { rows.get_mut(row as usize) }, value);
            }
        }
    }

    /// The slot of a lane's manifold or joint.
    #[inline(always)]
    pub fn slot(&self, lane: usize) -> u32 {
        self.batch.slots[lane]
    }

    #[inline(always)]
    pub fn manifold(&self, lane: usize) -> &Manifold {
        assert!(self.batch.class.is_contact());
        // SAFETY: the manifold is this batch's, and borrows the view.
        unsafe { self.group.records.manifolds.get(self.slot(lane) as usize) }
    }

    #[inline(always)]
    pub fn manifold_mut(&mut self, lane: usize) -> &mut Manifold {
        assert!(self.batch.class.is_contact());
        // SAFETY: the manifold is this batch's, and borrows the view.
        unsafe { self.group.records.manifolds.get_mut(self.slot(lane) as usize) }
    }

    #[inline(always)]
    pub fn joint(&self, lane: usize) -> &'a Joint {
        &self.problem().context.joints[self.slot(lane) as usize]
    }

    #[inline(always)]
    pub fn joint_records(&mut self, lane: usize) -> (&mut JointState, &mut JointCache) {
        assert!(!self.batch.class.is_contact());
        let records = self.group.records;
        let slot = self.slot(lane) as usize;
        // SAFETY: the joint is this batch's, and borrows the view.
        unsafe { (records.joint_states.get_mut(slot), records.joint_caches.get_mut(slot)) }
    }

    #[inline(always)]
    pub fn set_errors(&mut self, errors: Lanes) {
        // SAFETY: each batch has its own place.
        *unsafe { self.group.errors.get_mut(self.batch.place as usize) } = errors;
    }

    /// The slots of the batch after next. Colours scatter them through memory, so they are asked for ahead. Past the last
    /// batch of a class the hints are idle, and harmless.
    #[inline(always)]
    fn later_slots(&self) -> impl Iterator<Item = usize> {
        let later = self.group.schedule.batches.get(self.batch.place as usize + 2);
        later.map_or(&[][..], |later| &later.slots).iter().map(|&slot| slot as usize)
    }

    /// Asks for later manifolds from this 64-byte line on, as counted in single precision.
    #[inline(always)]
    pub fn prefetch_manifolds(&self, first_line: usize) {
        let lines = first_line * size_of::<Real>() / 4..3 * size_of::<Real>() / 4;
        self.later_slots().for_each(|slot| self.group.records.manifolds.prefetch(slot, lines.clone()));
    }

    /// Asks for later joints' anchors and forces, and the positions of the next batch's bodies.
    #[inline(always)]
    pub fn prefetch_joints(&self) {
        let Problem { context, slots, .. } = self.problem();
        for slot in self.later_slots() {
            prefetch(context.joints.as_ptr().wrapping_add(slot), 0..2);
            self.group.records.joint_caches.prefetch(slot, 0..1);
        }
        let next = self.group.schedule.batches.get(self.batch.place as usize + 1);
        for &slot in
            next.map_or(&[][..], |next| next.ends.as_flattened()).iter().filter_map(|&row| slots.get(row as usize))
        {
            prefetch(context.bodies.states.as_ptr().wrapping_add(slot as usize), 0..1);
        }
    }

    #[inline(always)]
    pub fn prefetch_joint_records(&self) {
        for slot in self.later_slots() {
            self.group.records.joint_states.prefetch(slot, 0..1);
            self.group.records.joint_caches.prefetch(slot, 0..1);
        }
    }
}
