//! Takes one group of islands through all the substeps of a step, on one thread or on several.

use super::Step;
use super::arrange::{Arrangement, Seats};
use super::balls::BallBatch;
use super::bodies::{BodyBatch, Mover, Needs};
use super::contacts::ContactBatch;
use super::joints::{AxisBatch, JointBatch};
use super::landing::{Landing, Outbox};
use super::passes::{Kernels, Pass};
use super::points::PointBatch;
use super::relations::RelationBatch;
use super::rich::RichBatch;
use super::rows::{Bouncing, Moving, Posed, Rows, Twist};
use crate::aligned::AlignedVec;
use crate::graph::Class;
use crate::island::{Group, Outcome};
use crate::lanes::{LANES, Lanes};
use crate::math::Num;
use crate::threads::{Shared, ThreadPool};
use crate::{Real, Solver, with_lanes};

/// Batches in one task: about half a microsecond's work, against some tens of nanoseconds to claim it.
const TASK_BATCHES: usize = 4;
const TASK_BODY_BATCHES: usize = 8;
const TASK_BODIES: usize = 64;
/// How many bodies ahead memory is asked for.
const BODIES_AHEAD: usize = 8;

/// One thread's working space. It grows to fit the largest group and is then reused, so it stays in the cache.
#[derive(Default)]
pub(super) struct Workspace {
    bodies: AlignedVec<BodyBatch>,
    moving: AlignedVec<Moving>,
    posed: AlignedVec<Posed>,
    bouncing: AlignedVec<Bouncing>,
    contacts: AlignedVec<ContactBatch>,
    points: AlignedVec<PointBatch>,
    rich: AlignedVec<RichBatch>,
    balls: AlignedVec<BallBatch>,
    joints: AlignedVec<JointBatch>,
    axes: AlignedVec<AxisBatch>,
    relations: AlignedVec<RelationBatch>,
    errors: AlignedVec<Lanes>,
}

fn fit<T: Default + Clone>(pool: &mut AlignedVec<T>, count: usize) -> Shared<'_, T> {
    if pool.len() < count {
        // Room that is never touched takes no memory, and spares later steps from allocating.
        let more = if pool.capacity() < count { 3 * count - pool.len() } else { 0 };
        pool.reserve(more);
        pool.resize(count, T::default());
    }
    Shared::new(&mut pool[..count])
}

pub(super) struct GroupSolver<'a> {
    kernels: Kernels<'a>,
    group: &'a Group,
    bodies: Shared<'a, BodyBatch>,
    body_batches: usize,
    needs: Needs,
}

impl<'a> GroupSolver<'a> {
    pub fn new(step: &'a Step<'a>, group: &'a Group, arrangement: &'a Arrangement, space: &'a mut Workspace) -> Self {
        let (counts, dynamic) = (arrangement.counts, group.bodies.len());
        let needs = Needs { places: counts.balls + counts.joints + counts.relations > 0, bounces: counts.rich > 0 };
        let body_batches = (dynamic + 1 + arrangement.guests.len()).div_ceil(LANES);
        let rows = Rows {
            moving: fit(&mut space.moving, body_batches * LANES),
            posed: fit(&mut space.posed, body_batches * LANES),
            bouncing: fit(&mut space.bouncing, if needs.bounces { body_batches * LANES } else { 0 }),
            dynamic: dynamic as u32,
        };
        let kernels = Kernels {
            step,
            arrangement,
            rows,
            first_body: group.bodies.start,
            contacts: fit(&mut space.contacts, counts.contacts as usize),
            points: fit(&mut space.points, counts.points as usize),
            rich: fit(&mut space.rich, counts.rich as usize),
            balls: fit(&mut space.balls, counts.balls as usize),
            joints: fit(&mut space.joints, counts.joints as usize),
            axes: fit(&mut space.axes, counts.axes as usize),
            relations: fit(&mut space.relations, counts.relations as usize),
            errors: fit(&mut space.errors, arrangement.seats.len()),
        };
        Self { kernels, group, bodies: fit(&mut space.bodies, body_batches), body_batches, needs }
    }

    /// Works out the step, the constraints' forces and each island's outcome.
    pub fn solve(&self, team: &mut ThreadPool) {
        let step = self.kernels.step;
        self.load(team);
        self.pass(team, Pass::Prepare);
        for substep in 0..step.timing.substeps {
            for iteration in 0..step.settings.iterations(substep) {
                let opens = substep > 0 && iteration == 0;
                self.pass(team, Pass::Tighten { opens });
                self.pass(team, Pass::Solve { moved: substep > 0, opens });
            }
            let more = substep + 1 < step.timing.substeps;
            if self.needs.bounces {
                self.move_bodies(team, true, false);
                self.pass(team, Pass::Bounce);
                self.move_bodies(team, false, more);
            } else {
                self.move_bodies(team, true, more);
            }
        }
        self.pass(team, Pass::Finish);
        self.judge();
    }

    /// Moves the bodies to where the step ended.
    pub fn land(&self, team: &mut ThreadPool, outboxes: &mut [Outbox]) {
        let step = self.kernels.step;
        team.ranges_with(self.group.bodies.len(), TASK_BODIES, outboxes, |rows, outbox| {
            for row in rows {
                let seat = self.group.bodies.start + row;
                step.fetch_body(seat + BODIES_AHEAD);
                let (slot, outcome) = (step.plan.bodies[seat], self.outcome(row as u32));
                let body = step.bodies.read(slot as usize);
                match outcome {
                    _ if body.direct.apart => {}
                    Outcome { pushed: false, .. } => step.fly(slot, outbox),
                    Outcome { steady: false, .. } => step.land(slot, self.landing(row), outbox),
                    _ => step.land(slot, self.landing(row).without_overshoot(body, step.timing.h), outbox),
                }
            }
        });
    }

    fn pass(&self, team: &mut ThreadPool, pass: Pass) {
        let arrangement = self.kernels.arrangement;
        for stage in arrangement.stages.iter().filter(|stage| stage.classes & pass.classes() != 0) {
            let seats = &arrangement.seats[stage.seats.clone()];
            if stage.serial {
                self.kernels.run(pass, seats);
            } else {
                share(team, seats, |seats| self.kernels.run(pass, seats));
            }
        }
    }

    fn each_mover(&self, team: &mut ThreadPool, task: impl Fn(&mut dyn Iterator<Item = Mover>) + Sync) {
        let (rows, needs, h) = (self.kernels.rows, self.needs, self.kernels.step.timing.h);
        let size = if team.threads() == 1 { self.body_batches } else { TASK_BODY_BATCHES };
        team.each(self.body_batches.div_ceil(size), &|index, _| {
            let batches = index * size..self.body_batches.min((index + 1) * size);
            task(&mut batches.map(|index| Mover {
                batch: self.bodies.own(index),
                rows,
                first: index * LANES,
                needs,
                h,
            }));
        });
    }

    fn load(&self, team: &mut ThreadPool) {
        let (step, guests) = (self.kernels.step, &self.kernels.arrangement.guests);
        let dynamic = &step.plan.bodies[self.group.bodies.clone()];
        let body = |row: usize| {
            let slot = dynamic.get(row).or_else(|| guests.get(row.checked_sub(dynamic.len() + 1)?))?;
            Some(step.bodies.read(*slot as usize))
        };
        self.each_mover(team, |movers| {
            with_lanes!(step.level, s => for mut mover in movers {
                (0..LANES).for_each(|lane| step.fetch_body(self.group.bodies.start + mover.first + LANES + lane));
                mover.load(s, std::array::from_fn(|lane| body(mover.first + lane)), step.settings.gravity, &step.timing);
            })
        });
    }

    fn move_bodies(&self, team: &mut ThreadPool, advance: bool, restart: bool) {
        self.each_mover(team, |movers| {
            with_lanes!(self.kernels.step.level, s => for mut mover in movers {
                if advance {
                    mover.advance(s);
                }
                if restart {
                    mover.restart(s);
                }
            })
        });
    }

    fn outcome(&self, row: u32) -> &'a Outcome {
        let step = self.kernels.step;
        step.outcomes.read(step.plan.island_of[self.group.bodies.start + row as usize] as usize)
    }

    /// Gathers each island's worst errors, and whether anything pushed it.
    fn judge(&self) {
        let (kernels, step) = (&self.kernels, self.kernels.step);
        let outcomes = step.outcomes.run(self.group.islands.clone());
        let islands = &step.plan.island_of[self.group.bodies.clone()];
        for (outcome, island) in outcomes.iter_mut().zip(&step.plan.islands[self.group.islands.clone()]) {
            let mut rows = island.bodies.clone().map(|seat| seat - self.group.bodies.start);
            // A NaN counts as a push, so that it reaches the check for bodies that are lost.
            let pushed = rows.any(|row| self.bodies.read(row / LANES).pushed.0[row % LANES] != 0.0);
            let steady = pushed
                && step.is_steady(island, |seat| {
                    let row = seat - self.group.bodies.start;
                    let velocity = kernels.rows.moving.read(row).velocity.unpack();
                    [velocity, self.bodies.read(row / LANES).last_gain(row % LANES, velocity)]
                });
            *outcome = Outcome { solver: Solver::Iterative, pushed, steady, ..Outcome::default() };
        }
        for seats in kernels.arrangement.seats.iter().filter(|seats| seats.class != Class::Relation) {
            let errors = &kernels.errors.read(seats.place as usize).0[..seats.count as usize];
            let mut note = |island: usize, error: Real| {
                let Outcome { penetration, joint_error, .. } = &mut outcomes[island];
                let worst = if seats.class.is_contact() { penetration } else { joint_error };
                *worst = worst.at_least(error);
            };
            if self.group.islands.len() == 1 {
                note(0, errors.iter().fold(0.0, |worst, &error| worst.at_least(error)));
                continue;
            }
            for (lane, &error) in errors.iter().enumerate() {
                let island = islands[seats.ends[0][lane].min(seats.ends[1][lane]) as usize];
                note(island as usize - self.group.islands.start, error);
            }
        }
    }

    #[inline]
    fn landing(&self, row: usize) -> Landing {
        let moving = self.kernels.rows.moving.read(row);
        let (velocity, moved): (Twist<Real>, Twist<Real>) = (moving.velocity.unpack(), moving.moved.unpack());
        Landing {
            shift: moved.linear.to_f64(),
            angle: moved.angular.length(),
            rotation: self.bodies.read(row / LANES).rotation.lane(row % LANES),
            linear: velocity.linear,
            angular: velocity.angular,
            stale: false,
        }
    }
}

fn share(team: &mut ThreadPool, seats: &[Seats], task: impl Fn(&[Seats]) + Sync) {
    if team.threads() == 1 {
        return task(seats);
    }
    team.each(seats.len().div_ceil(TASK_BATCHES), &|index, _| {
        task(&seats[index * TASK_BATCHES..seats.len().min((index + 1) * TASK_BATCHES)]);
    });
}
