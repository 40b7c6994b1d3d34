//! Sends each run of batches to the kernel for its class and the pass in hand.

use super::Step;
use super::arrange::{Arrangement, Seats};
use super::balls::BallBatch;
use super::contacts::{ContactBatch, Spring};
use super::joints::{AxisBatch, JointBatch};
use super::points::PointBatch;
use super::relations::RelationBatch;
use super::rich::RichBatch;
use super::rows::Rows;
use crate::graph::Class;
use crate::lanes::{LANES, Lanes, Simd, Wide};
use crate::math::Num;
use crate::threads::Shared;
use crate::{Real, with_lanes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Takes in the constraints and applies the last step's forces.
    Prepare,
    /// `moved` marks every substep but the first, and `opens` the first pass of those.
    Solve {
        moved: bool,
        opens: bool,
    },
    /// One more pass over the joints alone. One that `opens` a substep first turns each joint's rows to the bodies' new
    /// places, while the joint is in the cache.
    Tighten {
        opens: bool,
    },
    Bounce,
    /// Takes back the speed with which contacts pushed overlap out, measures the errors, and hands the results to the
    /// manifolds and the joints.
    Finish,
}

impl Pass {
    /// One bit for each class that it concerns.
    pub fn classes(self) -> u8 {
        match self {
            Self::Tighten { .. } => (1 << Class::Contact as u8) - 1,
            Self::Bounce => 1 << Class::RichContact as u8,
            _ => u8::MAX,
        }
    }

    #[inline(always)]
    fn follows_motion(self) -> bool {
        !matches!(self, Self::Solve { moved: false, .. })
    }

    #[inline(always)]
    fn aims(self) -> bool {
        matches!(self, Self::Prepare | Self::Tighten { opens: true })
    }

    #[inline(always)]
    fn opens_substep(self) -> bool {
        matches!(self, Self::Solve { opens: true, .. })
    }
}

/// A group's batches, open to all the threads that solve it.
#[derive(Clone, Copy)]
pub(super) struct Kernels<'a> {
    pub step: &'a Step<'a>,
    pub arrangement: &'a Arrangement,
    pub rows: Rows<'a>,
    /// The place in the plan of the body in the first row.
    pub first_body: usize,
    pub contacts: Shared<'a, ContactBatch>,
    pub points: Shared<'a, PointBatch>,
    pub rich: Shared<'a, RichBatch>,
    pub balls: Shared<'a, BallBatch>,
    pub joints: Shared<'a, JointBatch>,
    pub axes: Shared<'a, AxisBatch>,
    pub relations: Shared<'a, RelationBatch>,
    /// For each batch, its joints' gaps or its contacts' depths at the end of the step.
    pub errors: Shared<'a, Lanes>,
}

/// A group of more batches than this does not stay in a core's own cache, so each is asked for ahead.
const CACHED_BATCHES: usize = 200;
/// How much of the next batch is asked for while one is solved.
const FETCHED_LINES: usize = 10 * size_of::<Real>();

/// Runs `$body` in lanes for each batch of a run. It may name how many of a batch's lines it uses.
macro_rules! each {
    ($kernels:ident . $pool:ident, $($rest:tt)*) => {
        each!($kernels.$pool[..FETCHED_LINES], $($rest)*)
    };
    ($kernels:ident . $pool:ident[..$lines:expr], $run:ident, |$s:ident, $batch:ident, $seats:ident, $rows:ident| $body:expr) => {
        with_lanes!($kernels.step.level, $s => {
            let (pool, $rows, all) = ($kernels.$pool, &{ $kernels.rows }, &$kernels.arrangement.seats[..]);
            for $seats in $run {
                if let Some(next) = all.get($seats.place as usize + 1).filter(|_| all.len() > CACHED_BATCHES) {
                    pool.prefetch($seats.batch as usize + 1, 0..pool.lines().min($lines));
                    $rows.fetch(&next.ends, $seats.class);
                }
                let $batch = pool.own($seats.batch as usize);
                $body;
            }
        })
    };
}

impl Kernels<'_> {
    pub fn run(&self, pass: Pass, seats: &[Seats]) {
        for run in seats.chunk_by(|a, b| a.class == b.class) {
            match run[0].class {
                class if pass.classes() & 1 << class as u8 == 0 => {}
                Class::Ball => self.balls(pass, run),
                Class::Joint => self.joints(pass, run),
                Class::Relation => self.relations(pass, run),
                Class::Point => self.points(pass, run),
                Class::Contact | Class::RichContact => self.contacts(pass, run),
            }
        }
    }

    fn contacts(&self, pass: Pass, run: &[Seats]) {
        let (timing, manifolds) = (&self.step.timing, self.step.manifolds);
        let rich = |seats: &Seats| (seats.class == Class::RichContact).then(|| self.rich.own(seats.extra as usize));
        match pass {
            Pass::Prepare => each!(self.contacts, run, |s, batch, seats, rows| {
                self.fetch_ahead(seats, manifolds, 0..3);
                let mut roll = batch.prepare(s, seats, rows, manifolds, timing);
                match rich(seats) {
                    Some(rich) => {
                        self.admit_rich(rich, seats);
                        rich.roll = [roll[0].store(), roll[1].store()];
                    }
                    None => roll = [Wide::splat(s, 0.0); 2],
                }
                let [kick_a, kick_b] = batch.kicks(s, batch.held(s, roll));
                rows.add_velocity(s, &seats.ends[0], kick_a);
                rows.add_velocity(s, &seats.ends[1], kick_b);
            }),
            Pass::Bounce => each!(self.contacts, run, |s, batch, seats, rows| {
                self.rich.own(seats.extra as usize).bounce(s, batch, seats, rows, timing.h)
            }),
            _ => each!(self.contacts, run, |s, batch, seats, rows| {
                if pass.opens_substep() {
                    batch.close_substep(s);
                }
                let (gaps, mut roll) = (batch.gaps(s, seats, rows, pass.follows_motion()), [Wide::splat(s, 0.0); 2]);
                if let Some(rich) = rich(seats) {
                    rich.solve(s, batch, seats, rows, gaps, timing.h, pass == Pass::Finish);
                    roll = rich.roll(s);
                } else {
                    batch.solve(s, seats, rows, gaps, self.spring(s, pass));
                }
                if pass == Pass::Finish {
                    self.fetch_ahead(seats, manifolds, 1..3);
                    batch.store(s, seats, manifolds, gaps, roll, timing);
                    self.note_error(seats, (-gaps[0].at_most(gaps[1]).at_most(gaps[2].at_most(gaps[3]))).store());
                }
            }),
        }
    }

    fn points(&self, pass: Pass, run: &[Seats]) {
        let (timing, manifolds) = (&self.step.timing, self.step.manifolds);
        match pass {
            Pass::Prepare => each!(self.points, run, |s, batch, seats, rows| {
                self.fetch_ahead(seats, manifolds, 0..3);
                batch.prepare(s, seats, rows, manifolds, timing)
            }),
            _ => each!(self.points, run, |s, batch, seats, rows| {
                if pass.opens_substep() {
                    batch.close_substep(s);
                }
                let gap = batch.gap(s, seats, rows, pass.follows_motion());
                batch.solve(s, seats, rows, gap, self.spring(s, pass));
                if pass == Pass::Finish {
                    self.fetch_ahead(seats, manifolds, 1..3);
                    batch.store(s, seats, manifolds, gap, timing);
                    self.note_error(seats, (-gap).store());
                }
            }),
        }
    }

    #[inline(always)]
    fn spring<S: Simd>(&self, s: S, pass: Pass) -> Spring<Wide<S>> {
        let timing = &self.step.timing;
        let (speed, leak) = (Wide::splat(s, timing.contact.speed), Wide::splat(s, timing.contact.leak));
        Spring::new(speed, leak, timing.h, pass == Pass::Finish)
    }

    #[inline(always)]
    fn note_error(&self, seats: &Seats, errors: Lanes) {
        *self.errors.own(seats.place as usize) = errors;
    }

    /// Asks for these 64-byte lines of the items of the batch after next. Colours scatter a batch's items through memory.
    #[inline(always)]
    fn fetch_ahead<T>(&self, seats: &Seats, items: Shared<T>, lines: std::ops::Range<usize>) {
        if let Some(ahead) = self.arrangement.seats.get(seats.place as usize + 2) {
            // Past the last batch of this class the hints are idle, and harmless.
            for item in ahead.items {
                items.prefetch(item as usize, lines.start * size_of::<Real>() / 4..lines.end * size_of::<Real>() / 4);
            }
        }
    }

    /// Asks for the positions of the next batch's bodies.
    #[inline(always)]
    fn fetch_jointed_bodies(&self, seats: &Seats) {
        let (next, step) = (self.arrangement.seats.get(seats.place as usize + 1), self.step);
        let dynamic = &step.plan.bodies[self.first_body..][..self.rows.dynamic as usize];
        for &row in next.map_or(&[][..], |next| next.ends.as_flattened()) {
            dynamic.get(row as usize).into_iter().for_each(|&slot| step.bodies.prefetch(slot as usize, 0..1));
        }
    }

    #[inline(never)]
    fn admit_rich(&self, rich: &mut RichBatch, seats: &Seats) {
        let (step, gravity) = (self.step, self.step.settings.gravity);
        for lane in 0..LANES {
            let manifold = step.manifolds.read(seats.items[lane] as usize);
            let [a, b] =
                step.pairs[manifold.pair].bodies.map(|body| step.bodies.read(body as usize).acceleration(gravity));
            rich.admit(lane, manifold, &step.extras[seats.items[lane] as usize], b - a, gravity, &step.timing);
        }
    }

    fn balls(&self, pass: Pass, run: &[Seats]) {
        let Step { timing, joints, bodies, .. } = self.step;
        match pass {
            Pass::Prepare => each!(self.balls, run, |s, batch, seats, rows| {
                self.fetch_ahead(seats, *joints, 0..2);
                self.fetch_jointed_bodies(seats);
                batch.prepare(s, seats, rows, *joints, *bodies, timing)
            }),
            Pass::Tighten { opens: true } => {
                each!(self.balls, run, |s, batch, seats, rows| batch.aim_and_solve(s, seats, rows))
            }
            Pass::Finish => each!(self.balls, run, |s, batch, seats, rows| {
                self.fetch_ahead(seats, *joints, 1..2);
                self.note_error(seats, batch.gap(s, seats, rows).store());
                batch.store(s, seats, *joints, timing)
            }),
            _ => each!(self.balls[..BallBatch::SOLVED_LINES], run, |s, batch, seats, rows| batch.solve(s, seats, rows)),
        }
    }

    fn joints(&self, pass: Pass, run: &[Seats]) {
        let Step { timing, joints, bodies, .. } = self.step;
        let driven = |batch: &JointBatch, seats: &Seats| {
            self.axes.run(seats.extra as usize..seats.extra as usize + batch.driven_axes())
        };
        each!(self.joints, run, |s, batch, seats, rows| {
            let (first, last) = (pass == Pass::Prepare, pass == Pass::Finish);
            if first {
                batch.admit(seats, rows, *joints, *bodies, self.axes, timing);
                batch.weigh(s, seats, rows);
            }
            if pass.aims() || last {
                batch.aim(s, seats, rows, driven(batch, seats), [first, last], timing.h);
            }
            if last {
                self.note_error(seats, batch.gap);
                batch.store(seats, *joints, driven(batch, seats), timing);
            } else if !first {
                batch.solve(s, seats, rows, driven(batch, seats));
            }
        })
    }

    fn relations(&self, pass: Pass, run: &[Seats]) {
        let Step { timing, joints, bodies, .. } = self.step;
        if pass == Pass::Finish {
            return run
                .iter()
                .for_each(|seats| self.relations.read(seats.batch as usize).store(seats, *joints, timing));
        }
        each!(self.relations, run, |s, batch, seats, rows| {
            let first = pass == Pass::Prepare;
            if first {
                batch.admit(seats, &self.arrangement.more_ends[seats.batch as usize], *joints, timing.h);
            }
            if pass.aims() {
                batch.measure(seats, rows, *joints, *bodies, timing);
                batch.aim(s, rows, first);
            }
            if !first {
                batch.solve(s, rows);
            }
        })
    }
}
