//! The iterative solver: substepped soft constraints, graph-coloured, eight at a time.
//!
//! Small islands are gathered into tiles. One thread takes a tile through all its substeps while it sits in that core's
//! cache. A large island is shared among all threads, colour by colour. Lanes never mix, so a constraint's result is the
//! same whichever way its island is solved, and whatever sits beside it.

mod arrange;
mod balls;
mod bodies;
mod contacts;
mod flight;
mod group;
mod joints;
mod landing;
mod mount;
mod passes;
mod points;
mod relations;
mod rich;
mod rows;
mod steady;
mod timing;

use arrange::{Arrangement, Sorter, Usher};
pub use bodies::{decay, precess};
use group::{GroupSolver, Workspace};
pub use landing::{FASTEST, Landing, Outbox};
pub use rich::bounce_threshold;
pub use timing::Timing;

use crate::body::{Body, Motion};
use crate::contact::{Extras, Manifold, Pair};
use crate::fit::Fitter;
use crate::id::Arena;
use crate::island::{Group, Outcome, Plan};
use crate::joint::Joint;
use crate::lanes::Level;
use crate::roster::Roster;
use crate::threads::{Shared, ThreadPool};
use crate::{Settings, Solver};

/// With fewer constraints than this, a colour is too little work to share among threads.
const SHARED_LINKS: usize = 1500;

/// The world, as open to the tasks of one solve. Each task writes only its own islands' parts.
pub struct Step<'a> {
    pub settings: &'a Settings,
    pub timing: Timing,
    pub level: Level,
    pub plan: &'a Plan,
    pub roster: &'a Roster,
    pub pairs: &'a Arena<Pair>,
    pub extras: &'a [Extras],
    pub fitter: Fitter<'a>,
    pub bodies: Shared<'a, Body>,
    pub motions: Shared<'a, Motion>,
    pub manifolds: Shared<'a, Manifold>,
    pub joints: Shared<'a, Joint>,
    /// One for each of the plan's islands.
    pub outcomes: Shared<'a, Outcome>,
}

impl Step<'_> {
    /// Hints that the body at this place in the plan, if there is one, will soon be used.
    #[inline(always)]
    fn fetch_body(&self, seat: usize) {
        if let Some(&slot) = self.plan.bodies.get(seat) {
            self.bodies.prefetch(slot as usize, 0..Body::HOT_LINES);
        }
    }
}

#[derive(Default)]
struct Desk {
    space: Workspace,
    sorter: Sorter,
}

/// All that the solver keeps between steps. None of it affects a result.
#[derive(Default)]
pub struct Workshop {
    arrangements: Vec<Arrangement>,
    /// One for each thread.
    desks: Vec<Desk>,
    pub outboxes: Vec<Outbox>,
}

impl Workshop {
    pub fn staff(&mut self, threads: usize) {
        self.desks.resize_with(threads, Desk::default);
        self.outboxes.resize_with(threads, Outbox::default);
    }

    /// Follows a new plan.
    pub fn arrange(&mut self, plan: &Plan, roster: &Roster, joints: &Arena<Joint>, team: &mut ThreadPool) {
        if self.arrangements.len() < plan.groups.len() {
            self.arrangements.resize_with(plan.groups.len(), Arrangement::default);
        }
        let usher = Usher { plan, roster, joints };
        let (arrangements, threads) = (&mut self.arrangements[..plan.groups.len()], team.threads());
        for (group, into) in plan.groups.iter().zip(&mut *arrangements) {
            if is_shared(group, plan, threads) {
                usher.arrange(group, into, &mut self.desks[0].sorter, team);
            }
        }
        team.chunks_with(arrangements, 1, &mut self.desks, |index, into, desk| {
            if !is_shared(&plan.groups[index], plan, threads) {
                usher.arrange(&plan.groups[index], &mut into[0], &mut desk.sorter, &mut ThreadPool::new(1));
            }
        });
    }

    pub fn solve(&mut self, step: &Step, team: &mut ThreadPool) {
        let (groups, arrangements, threads) = (&step.plan.groups, &self.arrangements, team.threads());
        let shared = |group: &Group| is_shared(group, step.plan, threads);
        for (group, arrangement) in groups.iter().zip(arrangements).filter(|(group, _)| shared(group)) {
            solve_group(step, group, arrangement, &mut self.desks[0].space, team, &mut self.outboxes);
        }
        let (desks, outboxes) = (Shared::new(&mut self.desks), Shared::new(&mut self.outboxes));
        team.each(groups.len(), &|index, thread| {
            if !shared(&groups[index]) {
                let (space, outbox) = (&mut desks.own(thread).space, outboxes.run(thread..thread + 1));
                solve_group(step, &groups[index], &arrangements[index], space, &mut ThreadPool::new(1), outbox);
            }
        });
        // Islands read these bodies, so they move last.
        team.ranges_with(step.roster.kinematic.len(), 256, &mut self.outboxes, |places, outbox| {
            step.roster.kinematic[places].iter().for_each(|&body| step.fly(body, outbox));
        });
    }
}

/// An island is shared among threads only if it would otherwise keep the others waiting.
fn is_shared(group: &Group, plan: &Plan, threads: usize) -> bool {
    group.links.len() >= SHARED_LINKS.max(plan.links.len() / (2 * threads))
}

fn solve_group(
    step: &Step,
    group: &Group,
    arrangement: &Arrangement,
    space: &mut Workspace,
    team: &mut ThreadPool,
    outboxes: &mut [Outbox],
) {
    if group.links.is_empty() {
        step.outcomes.run(group.islands.clone()).fill(Outcome { solver: Solver::Iterative, ..Outcome::default() });
        return group.bodies.clone().for_each(|seat| {
            step.fetch_body(seat + 4);
            step.fly(step.plan.bodies[seat], &mut outboxes[0]);
        });
    }
    let step = &Step { timing: step.timing.refined(group.refinement, step.settings), ..*step };
    let solver = GroupSolver::new(step, group, arrangement, space);
    solver.solve(team);
    solver.land(team, outboxes);
}
