//! Sends each run of batches to the kernel for its class and the pass in hand.

use super::balls::BallBatch;
use super::contacts::ContactSpring;
use super::view::ColourView;
use crate::cache::Class;
use crate::lanes::{Simd, Wide};
use crate::math::Num;
use crate::solve::Timing;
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
    /// One more pass over the joints alone. One that `opens` a substep first updates each joint's Jacobian, while the
    /// joint is in the cache.
    Joints {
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
            Self::Joints { .. } => (1 << Class::Contact as u8) - 1,
            Self::Bounce => 1 << Class::RichContact as u8,
            _ => u8::MAX,
        }
    }

    #[inline(always)]
    fn follows_motion(self) -> bool {
        !matches!(self, Self::Solve { moved: false, .. })
    }

    #[inline(always)]
    fn updates_jacobians(self) -> bool {
        matches!(self, Self::Prepare | Self::Joints { opens: true })
    }

    #[inline(always)]
    fn opens_substep(self) -> bool {
        matches!(self, Self::Solve { opens: true, .. })
    }

    /// Sweeps push out too gently to need taking back.
    #[inline(always)]
    fn solves(self, timing: &Timing) -> bool {
        self != Self::Finish || timing.sweeps.is_none()
    }

    pub fn run(self, run: ColourView) {
        match run.class() {
            Class::Ball => balls(self, run),
            Class::Joint => joints(self, run),
            Class::Relation => relations(self, run),
            Class::Point => points(self, run),
            Class::Contact | Class::RichContact => contacts(self, run),
        }
    }

    #[inline(always)]
    fn spring<S: Simd>(self, s: S, timing: &Timing) -> ContactSpring<Wide<S>> {
        let bias_rate = Wide::splat(s, timing.contact.bias_rate);
        let compliance = Wide::splat(s, timing.contact.compliance);
        ContactSpring::new(bias_rate, compliance, timing.h, self == Self::Finish)
    }
}

/// How much of the next batch is asked for while one is solved.
const FETCHED_LINES: usize = 10 * size_of::<Real>();

/// Runs `$body` in lanes for each batch of a run. It may name how many of a batch's lines it uses.
macro_rules! each {
    ($run:ident . $kernel:ident, $($rest:tt)*) => {
        each!($run.$kernel[..FETCHED_LINES], $($rest)*)
    };
    ($run:ident . $kernel:ident[..$lines:expr], |$s:ident, $view:ident, $($lent:ident),*| $body:expr) => {
        with_lanes!($run.problem().context.level, $s => {
            let mut run = $run;
            for place in 0..run.count() {
                let (mut view, $($lent),*) = run.$kernel(place, $lines);
                let $view = &mut view;
                $body;
            }
        })
    };
}

fn contacts(pass: Pass, run: ColourView) {
    let timing = &run.problem().timing;
    match pass {
        Pass::Prepare => each!(run.contacts, |s, view, batch, rich| {
            view.prefetch_manifolds(0);
            let mut roll = batch.prepare(s, view, timing);
            match rich.first_mut() {
                Some(rich) => {
                    rich.load(view);
                    rich.roll = [roll[0].store(), roll[1].store()];
                }
                None => roll = [Wide::splat(s, 0.0); 2],
            }
            let [change_a, change_b] = batch.responses(s, batch.impulses(s, roll));
            view.add_velocity(s, 0, change_a);
            view.add_velocity(s, 1, change_b);
        }),
        Pass::Bounce => each!(run.contacts, |s, view, batch, rich| rich[0].bounce(s, batch, view, timing.h)),
        _ => each!(run.contacts, |s, view, batch, rich| {
            if pass.opens_substep() {
                batch.close_substep(s);
            }
            let gaps = batch.gaps(s, view, pass.follows_motion());
            match rich.first_mut() {
                Some(rich) if pass.solves(timing) => rich.solve(s, batch, view, gaps, timing.h, pass == Pass::Finish),
                None if pass.solves(timing) => batch.solve(s, view, gaps, pass.spring(s, timing)),
                _ => {}
            }
            let roll = if let Some(rich) = rich.first() { rich.roll(s) } else { [Wide::splat(s, 0.0); 2] };
            if pass == Pass::Finish {
                view.prefetch_manifolds(1);
                batch.store(s, view, gaps, roll, timing);
                view.set_errors((-least(gaps).at_most(least(batch.gaps(s, view, false)))).store());
            }
        }),
    }
}

#[inline(always)]
fn least<T: Num>([a, b, c, d]: [T; 4]) -> T {
    a.at_most(b).at_most(c.at_most(d))
}

fn points(pass: Pass, run: ColourView) {
    let timing = &run.problem().timing;
    match pass {
        Pass::Prepare => each!(run.points, |s, view, batch| {
            view.prefetch_manifolds(0);
            batch.prepare(s, view, timing)
        }),
        _ => each!(run.points, |s, view, batch| {
            if pass.opens_substep() {
                batch.close_substep(s);
            }
            let gap = batch.gap(s, view, pass.follows_motion());
            if pass.solves(timing) {
                batch.solve(s, view, gap, pass.spring(s, timing));
            }
            if pass == Pass::Finish {
                view.prefetch_manifolds(1);
                batch.store(s, view, gap, timing);
                view.set_errors((-gap.at_most(batch.gap(s, view, false))).store());
            }
        }),
    }
}

fn balls(pass: Pass, run: ColourView) {
    let timing = &run.problem().timing;
    match pass {
        Pass::Prepare => each!(run.balls, |s, view, batch| {
            view.prefetch_joints();
            batch.prepare(s, view, timing)
        }),
        Pass::Joints { opens: true } => each!(run.balls, |s, view, batch| batch.update_and_solve(s, view)),
        Pass::Finish => each!(run.balls, |s, view, batch| {
            view.prefetch_joint_records();
            view.set_errors(batch.gap(s, view).store());
            batch.store(s, view, timing)
        }),
        _ => each!(run.balls[..BallBatch::SOLVED_LINES], |s, view, batch| batch.solve(s, view)),
    }
}

fn joints(pass: Pass, run: ColourView) {
    let timing = &run.problem().timing;
    let first = pass == Pass::Prepare;
    let last = pass == Pass::Finish;
    each!(run.joints, |s, view, batch, driven| {
        if first {
            view.prefetch_joints();
            view.prefetch_joint_records();
            batch.load(view, driven, timing.joint, timing.h);
            batch.start_armatures(view, driven);
            batch.gather_masses(s, view);
        }
        if pass.updates_jacobians() || last {
            batch.update(s, view, driven, [first, last], timing.h);
        }
        if last {
            let gap = batch.measure_errors(s, driven);
            view.set_errors(gap.store());
            batch.store(view, driven, timing);
        } else if !first {
            batch.solve(s, view, driven);
        }
    })
}

fn relations(pass: Pass, mut run: ColourView) {
    let timing = &run.problem().timing;
    if pass == Pass::Finish {
        return (0..run.count()).for_each(|place| {
            let (mut view, batch) = run.relations(place, 0);
            batch.store(&mut view, timing);
        });
    }
    let first = pass == Pass::Prepare;
    each!(run.relations, |s, view, batch| {
        if first {
            batch.load(view, timing.h);
        }
        if pass.updates_jacobians() {
            batch.measure(view, timing);
            batch.update(s, view, first);
        }
        if !first {
            batch.solve(s, view);
        }
    })
}
