//! One step, stage by stage.

use std::time::{Duration, Instant};

use super::{ContactEdit, World};
use crate::direct::Director;
use crate::fit::Fitter;
use crate::math::Num;
use crate::solver::{Step, Timing, Workshop};
use crate::threads::{Shared, ThreadPool};
use crate::{Error, Real, Solver, StepReport};

impl World {
    /// Advances by `dt` seconds. Forces that were applied since the last step act for this one and are then cleared.
    pub fn step(&mut self, dt: Real) -> Result<&StepReport, Error> {
        self.advance(dt, &mut |_| {})
    }

    /// As [`step`](Self::step), but first lets `edit` veto or alter each contact of the colliders that are
    /// [editable](crate::ColliderDef::editable_contacts). It is called on this thread, in a repeatable order.
    pub fn step_with(&mut self, dt: Real, mut edit: impl FnMut(&mut ContactEdit)) -> Result<&StepReport, Error> {
        self.advance(dt, &mut edit)
    }

    fn advance(&mut self, dt: Real, edit: &mut dyn FnMut(&mut ContactEdit)) -> Result<&StepReport, Error> {
        let timing = Timing::new(dt, &self.settings, self.last_timing.map(|[_, eased_h]| eased_h))?;
        let mut watch = Stopwatch(Instant::now());
        self.predict_edited(timing);
        self.find_pairs();
        self.report.times.pairs = watch.lap();
        self.update_contacts(dt);
        self.offer_contacts(edit);
        self.report.times.contacts = watch.lap();
        let replanned = self.plan();
        self.report.times.islands = watch.lap();
        self.solve(timing, replanned);
        self.report.times.solve = watch.lap();
        self.move_boxes();
        self.sweep_strays();
        self.sum_up();
        self.watch_contacts(dt);
        self.put_to_sleep();
        self.break_joints();
        self.isolate_lost();
        self.events.clear();
        std::mem::swap(&mut self.events, &mut self.pending);
        self.report.times.finish = watch.lap();
        self.report.times.shared = std::mem::take(&mut self.work.team.shared);
        Ok(&self.report)
    }

    /// Returns whether the plan is a new one.
    fn plan(&mut self) -> bool {
        let work = &mut self.work;
        let outdated = std::mem::take(&mut self.graph.changed) || !work.plan.made;
        if outdated {
            work.plan.make(&self.roster, &self.graph, &self.bodies, &self.joints, &mut work.team);
            work.outcomes.resize(work.plan.islands.len(), Default::default());
        }
        outdated
    }

    fn solve(&mut self, timing: Timing, replanned: bool) {
        let refines = self.settings.solver == Solver::Auto && self.settings.contact_softness.is_none();
        let refined =
            self.work.plan.refine(if refines { timing.default_sag(self.settings.gravity.length()) } else { 0.0 });
        let (step, director, workshop, team) = self.open(timing);
        if director.lead(&step, replanned, team, &mut workshop.outboxes) || replanned || refined {
            let work = &mut self.work;
            work.plan.cut_groups(&work.outcomes);
            work.workshop.arrange(&work.plan, &self.roster, &self.joints, &mut work.team);
        }
        let (step, director, workshop, team) = self.open(timing);
        workshop.solve(&step, team);
        director.follow(&step, team, &mut workshop.outboxes);
    }

    /// Opens the world to the solvers.
    fn open(&mut self, timing: Timing) -> (Step<'_>, &mut Director, &mut Workshop, &mut ThreadPool) {
        let step = Step {
            settings: &self.settings,
            timing,
            level: self.settings.level(),
            plan: &self.work.plan,
            roster: &self.roster,
            pairs: &self.pairs,
            extras: &self.extras,
            fitter: Fitter {
                colliders: &self.colliders,
                broad: &self.broad,
                gravity: self.settings.gravity,
                dt: timing.dt,
            },
            bodies: Shared::new(&mut self.bodies.items),
            motions: Shared::new(&mut self.motions),
            manifolds: Shared::new(&mut self.manifolds.items),
            joints: Shared::new(&mut self.joints.items),
            outcomes: Shared::new(&mut self.work.outcomes),
        };
        (step, &mut self.work.director, &mut self.work.workshop, &mut self.work.team)
    }

    fn sum_up(&mut self) {
        let (plan, report) = (&self.work.plan, &mut self.report);
        (report.awake_bodies, report.islands, report.constraints) =
            (plan.bodies.len(), plan.islands.len(), plan.links.len());
        (report.joint_error, report.penetration, report.over_budget) = (0.0, 0.0, 0);
        for outcome in &self.work.outcomes {
            report.joint_error = report.joint_error.at_least(outcome.joint_error);
            report.penetration = report.penetration.at_least(outcome.penetration);
            report.over_budget += usize::from(outcome.over_budget);
        }
    }
}

struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> Duration {
        let now = Instant::now();
        now - std::mem::replace(&mut self.0, now)
    }
}
