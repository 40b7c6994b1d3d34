//! Keeps predictions and boxes in step with edits, and takes diverged bodies out.

use taut_core::motion::MotionUpdate;
use taut_core::solve::Timing;
use taut_core::state::LastStep;

use super::World;
use crate::{Event, Real, Vec3};

impl World {
    /// Wakes a body and has its path predicted again, after an edit to how it moves.
    pub(crate) fn disturb(&mut self, slot: u32) {
        self.wake_body(slot);
        self.state.bodies[slot as usize].rest_time = 0.0;
        self.cache.bodies[slot as usize].compensation.momentum = Vec3::default();
        self.forget_path(slot);
    }

    pub(crate) fn forget_path(&mut self, slot: u32) {
        let body = &mut self.cache.bodies[slot as usize];
        body.clearance = 0.0;
        if !std::mem::replace(&mut body.edited, true) {
            self.cache.edited.push(slot);
        }
    }

    /// Has every awake body's path predicted again.
    pub(super) fn forget_all_paths(&mut self) {
        for index in 0..self.cache.active.dynamic.len() {
            let slot = self.cache.active.dynamic[index];
            // New settings may choose a solver that does not find its own contacts.
            self.cache.motions[slot as usize].searcher = 0;
            self.forget_path(slot);
        }
        for index in 0..self.cache.active.kinematic.len() {
            self.forget_path(self.cache.active.kinematic[index]);
        }
    }

    /// Each step predicts the next, so only edited bodies need it here, unless the step's length has changed.
    pub(super) fn predict_edited(&mut self, dt: Real) {
        if self.state.last_step.is_some_and(|last| last.dt != dt) {
            self.forget_all_paths();
        }
        let Self { model, state, cache, work, .. } = self;
        MotionUpdate { model, state, cache, dt, pool: &mut work.pool, scratch: &mut work.motion }.predict_edited();
        self.isolate_diverged();
    }

    pub(super) fn move_bodies(&mut self, Timing { dt, eased_h, .. }: Timing) {
        let Self { model, state, cache, work, .. } = self;
        state.last_step = Some(LastStep { dt, eased_substep: eased_h });
        let update = MotionUpdate { model, state, cache, dt, pool: &mut work.pool, scratch: &mut work.motion };
        update.advance(work.islands.partition(), work.solvers.steps());
        let partition = work.islands.partition();
        for (island, _) in
            partition.constrained_islands().iter().zip(&work.islands.records).filter(|(_, own)| own.searches)
        {
            for &slot in &partition.bodies()[island.bodies.clone()] {
                cache.motions[slot as usize].searcher = island.key;
            }
        }
    }

    pub(super) fn isolate_diverged(&mut self) {
        let mut diverged = std::mem::take(&mut self.work.slots);
        diverged.extend(self.work.motion.iter_mut().flat_map(|scratch| scratch.diverged.drain(..)));
        diverged.sort_unstable();
        for slot in diverged.drain(..) {
            self.withdraw(slot);
            let state = &mut self.state.bodies[slot as usize];
            state.stop();
            state.clear_forces();
            state.diverged = true;
            self.cache.bodies[slot as usize].compensation = Default::default();
            self.pending.push(Event::Diverged(self.body_id(slot)));
        }
        self.work.slots = diverged;
    }
}
