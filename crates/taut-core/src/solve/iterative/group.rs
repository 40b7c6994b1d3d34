//! Takes one group of islands through all the substeps of a step, on one thread or on several.

use super::batch::Schedule;
use super::passes::Pass;
use super::view::Workspace;
use super::{residuals, steady, tree};
use crate::dynamics::{BodyStep, Twist};
use crate::lanes::{LANES, Lanes};
use crate::solve::{Problem, Solution};
use crate::threads::ThreadPool;
use crate::{Real, with_lanes};

/// The bodies whose results one task gathers.
const TASK_BODIES: usize = 256;

/// Fills in a group's solution. The schedule must have been built for it.
pub(super) fn solve(
    problem: &Problem,
    solution: &mut Solution,
    schedule: &Schedule,
    workspace: &mut Workspace,
    pool: &mut ThreadPool,
) {
    let mut problem = *problem;
    if solution.records[0].refinement > 0 {
        problem.timing = problem.timing.refined(solution.records[0].refinement, problem.context.settings);
    }
    workspace.fit(problem.slots.len(), schedule);
    let mut group = GroupSolver { problem: &problem, solution, schedule, workspace, pool };
    group.take_substeps();
    residuals::report(&problem, schedule, group.workspace, group.solution.records);
    group.report_steps();
}

struct GroupSolver<'a, 'b> {
    problem: &'a Problem<'a>,
    solution: &'a mut Solution<'b>,
    schedule: &'a Schedule,
    workspace: &'a mut Workspace,
    pool: &'a mut ThreadPool,
}

impl GroupSolver<'_, '_> {
    fn take_substeps(&mut self) {
        let Problem { timing, context, .. } = self.problem;
        self.load_bodies();
        self.pass(Pass::Prepare);
        if timing.sweeps.is_some() {
            self.take_found_velocities();
        }
        for substep in 0..timing.substeps {
            for iteration in 0..timing.sweeps.unwrap_or(context.settings.iterations(substep)) {
                let opens = substep > 0 && iteration == 0;
                self.pass(Pass::Joints { opens });
                self.pass(Pass::Solve { moved: substep > 0, opens });
            }
            let more = substep + 1 < timing.substeps;
            if self.schedule.counts.rich > 0 {
                self.move_bodies(true, false);
                self.pass(Pass::Bounce);
                self.move_bodies(false, more);
            } else {
                self.move_bodies(true, more);
            }
        }
        self.pass(Pass::Finish);
    }

    /// They stand for the warm start, whose sum would be mostly rounding on a light body under a great load.
    fn take_found_velocities(&mut self) {
        for (row, step) in self.workspace.moving.iter_mut().zip(self.solution.steps.iter().flatten()) {
            row.velocity = Lanes::pack(Twist { linear: step.linear, angular: step.angular });
        }
    }

    #[allow(unsafe_code)]
    fn pass(&mut self, pass: Pass) {
        let Self { problem, solution, schedule, workspace, pool } = self;
        // SAFETY: the solver builds its schedules again whenever the islands or their groups change.
        unsafe { workspace.each_colour_share(problem, solution, schedule, pass.classes(), pool, &|run| pass.run(run)) };
        if !schedule.trees.is_empty() && tree::takes_part_in(pass) {
            // SAFETY: as above.
            unsafe { workspace.each_tree(problem, solution, schedule, pool, &|trees| tree::run(pass, trees)) };
        }
    }

    fn has_joints(&self) -> bool {
        let counts = self.schedule.counts;
        counts.balls + counts.joints + counts.relations > 0
    }

    fn load_bodies(&mut self) {
        let Problem { context, timing, slots, .. } = self.problem;
        let copies = &self.schedule.kinematic_copies;
        let has_joints = self.has_joints();
        let body = |row: usize| {
            let slot = slots.get(row).or_else(|| copies.get(row.checked_sub(slots.len() + 1)?))?;
            Some(context.bodies.get(*slot))
        };
        self.workspace.each_body_share(self.pool, &|mut rows| {
            with_lanes!(context.level, s => for index in 0..rows.batches.len() {
                let first = rows.first_row + index * LANES;
                slots.iter().skip(first + LANES).take(LANES).for_each(|&later| context.bodies.prefetch(later));
                let bodies = std::array::from_fn(|lane| body(first + lane));
                rows.mover(index, has_joints, timing.h).load(s, bodies, context.settings.gravity);
            })
        });
    }

    fn move_bodies(&mut self, advance: bool, restart: bool) {
        let Problem { context, timing, .. } = self.problem;
        let has_joints = self.has_joints();
        self.workspace.each_body_share(self.pool, &|mut rows| {
            with_lanes!(context.level, s => for index in 0..rows.batches.len() {
                let mut mover = rows.mover(index, has_joints, timing.h);
                if advance {
                    mover.advance(s);
                }
                if restart {
                    mover.restart(s);
                }
            })
        });
    }

    /// Says where each body ends the step, unless nothing pushed its island.
    fn report_steps(&mut self) {
        let Self { problem, workspace, .. } = self;
        for island in 0..problem.islands.len() {
            let rows = problem.rows_in(island..island + 1);
            let steps = &mut self.solution.steps[rows.clone()];
            // A NaN counts as a push, so that it reaches the check for bodies that have diverged.
            if rows.clone().all(|row| workspace.bodies[row / LANES].pushed.0[row % LANES] == 0.0) {
                steps.fill(None);
                continue;
            }
            self.pool.chunks(steps, TASK_BODIES, |first, steps| {
                (rows.start + first..).zip(steps).for_each(|(row, step)| *step = Some(step_of(workspace, row)));
            });
            let last_gain = |row: usize| {
                workspace.bodies[row / LANES].last_gain(row % LANES, workspace.moving[row].velocity.unpack())
            };
            steady::remove_overshoot(problem, island, steps, last_gain);
        }
    }
}

#[inline]
fn step_of(workspace: &Workspace, row: usize) -> BodyStep {
    let velocity: Twist<Real> = workspace.moving[row].velocity.unpack();
    let moved: Twist<Real> = workspace.moving[row].moved.unpack();
    BodyStep {
        shift: moved.linear.to_f64(),
        angle: moved.angular.length(),
        rotation: workspace.bodies[row / LANES].rotation.lane(row % LANES),
        linear: velocity.linear,
        angular: velocity.angular,
        stale: false,
    }
}
