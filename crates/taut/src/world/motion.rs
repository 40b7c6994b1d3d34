//! Keeps predictions and boxes in step with edits, and takes diverged bodies out.

use super::World;
use crate::fit::Fitter;
use crate::roster::Part;
use crate::solver::{FASTEST, Timing};
use crate::{BodyId, Event, Vec3};

impl World {
    /// Wakes a body and has its path predicted again, after an edit to how it moves.
    pub(crate) fn disturb(&mut self, slot: u32) {
        self.wake_body(slot);
        let body = &mut self.bodies[slot];
        (body.rest_time, body.room, body.momentum) = (0.0, 0.0, Vec3::default());
        if !std::mem::replace(&mut body.edited, true) {
            self.edited.push(slot);
        }
    }

    /// Has every awake body's path predicted again.
    pub(super) fn disturb_all(&mut self) {
        for &slot in self.roster.dynamic.iter().chain(&self.roster.kinematic) {
            let body = &mut self.bodies[slot];
            body.room = 0.0;
            if !std::mem::replace(&mut body.edited, true) {
                self.edited.push(slot);
            }
        }
    }

    /// Each step predicts the next, so only edited bodies need it here, unless the step's length has changed.
    pub(super) fn predict_edited(&mut self, timing: Timing) {
        let dt = timing.dt;
        if self.last_timing.replace([dt, timing.eased_h]).is_some_and(|[last, _]| last != dt) {
            self.disturb_all();
        }
        let fitter = Fitter { colliders: &self.colliders, broad: &self.broad, gravity: self.settings.gravity, dt };
        let outbox = &mut self.work.workshop.outboxes[0];
        for slot in self.edited.drain(..) {
            let body = &mut self.bodies[slot];
            if !std::mem::take(&mut body.edited) || self.roster.part(slot) == Part::Still {
                continue;
            }
            let linear = body.linear + body.acceleration(fitter.gravity) * dt;
            let angular = body.angular.length() + (body.torque * body.inverse_inertia.max_part()).length() * dt;
            // Caught here, it cannot take its neighbours with it.
            if linear.length() + angular < FASTEST {
                fitter.fit(body, &mut self.motions[slot as usize], &mut outbox.boxes);
            } else {
                outbox.lost.push(slot);
            }
        }
        self.move_boxes();
        self.isolate_lost();
    }

    pub(super) fn move_boxes(&mut self) {
        self.broad.update_many(&mut self.work.team, &mut self.work.workshop.outboxes);
    }

    pub(super) fn isolate_lost(&mut self) {
        let mut lost = std::mem::take(&mut self.work.slots);
        lost.extend(self.work.workshop.outboxes.iter_mut().flat_map(|outbox| outbox.lost.drain(..)));
        lost.sort_unstable();
        for slot in lost.drain(..) {
            self.withdraw(slot);
            let body = &mut self.bodies[slot];
            (body.linear, body.angular, body.force, body.torque) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
            (body.isolated, body.residue) = (true, [Vec3::ZERO; 2]);
            self.pending.push(Event::Diverged(BodyId::at(&self.bodies, slot)));
        }
        self.work.slots = lost;
    }
}
