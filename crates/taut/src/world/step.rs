//! One step, stage by stage.

use taut_core::cache::IslandRecord;
use taut_core::math::Num;
use taut_core::rewind::Rewind;
use taut_core::solve::Timing;
use taut_core::stopwatch::Stopwatch;

use super::{ContactEdit, World};
use crate::{Error, OverBudget, Real, StepReport};

impl World {
    /// Advances by `dt` seconds. Forces that were applied since the last step act for this one and are then cleared.
    ///
    /// It refuses, and moves nothing, if two million pairs of colliders overlap beyond 32 for each collider.
    pub fn step(&mut self, dt: Real) -> Result<&StepReport, Error> {
        self.advance(dt, &mut |_| {})
    }

    /// As [`step`](Self::step), but first lets `edit` veto or alter each contact of the colliders that are
    /// [editable](crate::ColliderDef::editable_contacts). It is called on this thread, in a repeatable order.
    pub fn step_with(&mut self, dt: Real, mut edit: impl FnMut(&mut ContactEdit)) -> Result<&StepReport, Error> {
        self.advance(dt, &mut edit)
    }

    fn advance(&mut self, dt: Real, edit: &mut dyn FnMut(&mut ContactEdit)) -> Result<&StepReport, Error> {
        let timing = Timing::new(dt, &self.model.settings, self.state.last_step.map(|last| last.eased_substep))?;
        let mut watch = Stopwatch::start();
        self.predict_edited(dt);
        self.find_pairs()?;
        self.drop_mended_mass_reports();
        self.report.times.pairs = watch.lap();
        self.update_contacts(None, dt);
        self.offer_contacts(edit);
        self.report.times.contacts = watch.lap();
        let rebuilt = self.work.islands.update(&self.model, &mut self.cache, &mut self.work.pool);
        self.report.times.islands = watch.lap();
        self.solve(timing, rebuilt);
        self.move_bodies(timing);
        self.report.times.solve = watch.lap();
        self.sweep_ccd_candidates();
        self.sum_up();
        self.watch_contacts(dt);
        self.watch_passing_contacts();
        self.update_sleep();
        self.adopt_passing_contacts();
        self.break_joints();
        self.isolate_diverged();
        self.model.age();
        self.state.age();
        self.cache.age();
        self.events.clear();
        std::mem::swap(&mut self.events, &mut self.pending);
        self.report.times.finish = watch.lap();
        self.report.times.shared = self.work.pool.take_shared_time();
        Ok(&self.report)
    }

    fn solve(&mut self, timing: Timing, rebuilt: bool) {
        let Self { model, state, cache, work, .. } = self;
        work.solvers.solve(model, state, cache, &mut work.islands, rebuilt, timing, &mut work.pool);
    }

    fn sum_up(&mut self) {
        let partition = self.work.islands.partition();
        let mut report = StepReport {
            awake_bodies: partition.bodies().len(),
            islands: partition.islands().len(),
            constraints: partition.constraints().len(),
            times: self.report.times,
            ..StepReport::default()
        };
        for (island, IslandRecord { outcome, .. }) in partition.islands().iter().zip(&self.work.islands.records) {
            report.joint_error = report.joint_error.at_least(outcome.joint_error);
            report.penetration = report.penetration.at_least(outcome.penetration);
            if outcome.over_budget {
                report.over_budget += 1;
                if report.worst_over_budget.is_none_or(|worst| outcome.error > worst.error) {
                    let body = self.present_body(outcome.worst_body).unwrap_or_else(|| self.body_id(island.key));
                    report.worst_over_budget = Some(OverBudget { body, error: outcome.error });
                }
            }
        }
        self.report = report;
    }
}
