//! Writes a body's new state, and makes it ready for the next step.

use super::bounds::Predictor;
use super::rest::follow_drift;
use super::{BodyView, MotionScratch};
use crate::cache::Travel;
use crate::check::FARTHEST;
use crate::dynamics::{BodyStep, RigidBody, flight};
use crate::math::Num;
use crate::model::Ccd;
use crate::{Quat, Real, Vec3};

/// Beyond this, in m/s or rad/s, a body has diverged. The solver's products would soon overflow.
const FASTEST: Real = 1e9;

/// How a step follows the bodies' drift.
#[derive(Clone, Copy)]
pub(super) struct SleepWatch {
    pub enabled: bool,
    pub opens_window: bool,
}

/// Ends a body's step where a solver put it, or else where it flies to.
#[inline(always)]
pub(super) fn advance(
    mut body: BodyView,
    solved: Option<&BodyStep>,
    predictor: &Predictor,
    watch: SleepWatch,
    scratch: &mut MotionScratch,
) {
    let was_flying = std::mem::replace(&mut body.cache.flying, solved.is_none());
    let step = match solved {
        Some(step) => {
            if was_flying {
                body.cache.compensation = Default::default();
            }
            if body.model.locks.any() { step.projected(body.model.locks) } else { *step }
        }
        None => {
            let rigid = RigidBody { model: body.model, state: body.state };
            flight::fly(rigid, &mut body.cache.compensation, predictor.gravity, predictor.dt)
        }
    };
    let position = body.state.position + step.shift;
    let speed = step.linear.length();
    let spin = step.angular.length();
    body.state.clear_forces();
    // Written so that a NaN fails.
    let sound = speed + spin + step.rotation.w.abs() < FASTEST && position.length_squared() < 4.0 * FARTHEST * FARTHEST;
    if !sound {
        body.state.rest_time = 0.0;
        return scratch.diverged.push(body.slot);
    }
    body.state.position = position;
    let rotation = std::mem::replace(&mut body.state.rotation, step.rotation);
    body.state.linear = step.linear.flushed();
    body.state.angular = step.angular.flushed();

    // Turns about different axes do not add up as vectors, so a solver's angle can be short of the chord.
    let change = Quat::from_parts(step.rotation.w - rotation.w, step.rotation.vector() - rotation.vector());
    let angle = step.angle.at_least(2.0 * (change.w * change.w + change.vector().length_squared()).sqrt());
    let past = Travel { shift: step.shift.to_real(), swing: body.model.swing_in(angle) };
    if left_its_path(&body, past) && body.model.ccd == Ccd::Continuous && body.model.is_dynamic() {
        scratch.ccd_candidates.push(body.slot);
    }
    body.motion.past = past;
    body.motion.stale = step.stale;
    body.motion.refitted = false;
    body.cache.clearance -= past.length();
    predictor.predict(&mut body, &mut scratch.boxes);
    body.motion.searcher = 0;

    let may_sleep = watch.enabled && body.model.can_sleep;
    let is_negligible = speed + spin * body.model.reach < body.model.sleep_threshold;
    let slow = may_sleep && follow_drift(&mut body, &step, rotation, watch.opens_window, is_negligible);
    body.state.rest_time = if slow { body.state.rest_time + predictor.dt } else { 0.0 };
}

/// Whether it ended more than its own thickness from where its contacts were sought.
#[inline(always)]
fn left_its_path(body: &BodyView, past: Travel) -> bool {
    let predicted = body.motion.ahead.shift;
    // A contact that is off centre lets a fast body through by spinning it, with little change of path.
    let foreseen = if past.swing > 0.5 * body.model.thickness { Vec3::ZERO } else { predicted };
    let unforeseen = (past.shift - predicted).length_squared().at_least((past.shift - foreseen).length_squared());
    unforeseen > body.model.thickness * body.model.thickness
}

/// A body that would diverge is caught here, where it cannot take its neighbours with it.
pub(super) fn predict_or_isolate(mut body: BodyView, predictor: &Predictor, scratch: &mut MotionScratch) {
    let linear = body.state.linear + body.rigid().acceleration(predictor.gravity) * predictor.dt;
    let spin_gain = (body.state.torque * body.model.inverse_inertia.max_part()).length() * predictor.dt;
    if linear.length() + (body.state.angular.length() + spin_gain) < FASTEST {
        predictor.predict(&mut body, &mut scratch.boxes);
    } else {
        scratch.diverged.push(body.slot);
    }
}
