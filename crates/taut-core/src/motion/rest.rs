//! Tells rest from slow motion.
//!
//! Speed cannot: a balance at its turning point is still, and a body that jitters in its place is not. So a body is *slow*
//! while its net displacement in each window of time is a small share of its size, and a slow island is at rest unless
//! its motion has a [`Trend`] that would carry it on.

use super::BodyView;
use crate::cache::{BodyCache, Drift, WindowClock};
use crate::dynamics::BodyStep;
use crate::{Quat, Real, Vec3};

/// The most that a slow body moves in a window, as a share of its reach. It also bounds the travel still to come, so a
/// body sleeps within about 0.5 % of its reach of its equilibrium.
const SLOW_DRIFT: Real = 3e-3;
/// The square of a speed, in reaches a second, that is rounding in `f32`. It would take over a week to cover one reach.
const NOISE: f64 = 1e-6 * 1e-6;
/// A velocity or an acceleration persists if it keeps this share of itself from one window to the next.
const PERSISTENT: f64 = 0.9;
/// A motion is steady if a constant acceleration fits its velocities to within this share of them.
const STEADY: f64 = 0.05;
/// A turn is added to a shift with this weight, which halves the memory. They cancel only in a left-handed screw whose
/// pitch is this share of its reach, so it is not a round number.
const TURN_WEIGHT: Real = std::f64::consts::FRAC_1_SQRT_2 as Real;

/// Adds a step to a body's drift, and returns whether it is still slow. `rotation` is the one from before the step.
/// A motion that `is_negligible` to the user leaves no drift, and so has no trend.
#[inline(always)]
pub(super) fn follow_drift(
    body: &mut BodyView,
    step: &BodyStep,
    rotation: Quat,
    opens_window: bool,
    is_negligible: bool,
) -> bool {
    let windows = &mut body.cache.drift.windows;
    if opens_window {
        *windows = [windows[1], windows[2], Vec3::ZERO];
    }
    if is_negligible {
        return true;
    }
    let shift = step.shift.to_real() / body.model.reach;
    // With nothing to stop it, a body in flight is at rest only if it does not move at all.
    let flies_on = body.cache.flying && (body.state.linear != Vec3::ZERO || body.state.angular != Vec3::ZERO);
    if !flies_on && shift.length() + step.angle <= SLOW_DRIFT {
        // For a small turn, θ = 2 vec(q' q⁻¹). Taking q' − q for q' changes nothing but the rounding.
        let change = Quat::from_parts(step.rotation.w - rotation.w, step.rotation.vector() - rotation.vector());
        let turn = (change * rotation.inverse()).vector() * 2.0;
        windows[2] = (windows[2] + shift + turn * TURN_WEIGHT).flushed();
        if windows[2].length_squared() <= SLOW_DRIFT * SLOW_DRIFT {
            return true;
        }
    }
    windows[2] = Vec3::ZERO;
    false
}

/// Where a slow motion is going, by its mean velocities u₁, u₂ and u₃ in the last three windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// It coasts or accelerates evenly, so it is real however faint it is: u₃ − 2 u₂ + u₁ ≈ 0.
    Steady,
    /// It has far to go, or its velocity or acceleration keeps up, as in a fall and now and then in any sway.
    Persistent,
    /// It dies out, jitters, or is too faint to measure.
    Settled,
}

/// The slot of the body that has drifted farthest of late, by which its island is judged.
pub fn fastest_drifter(bodies: &[u32], caches: &[BodyCache]) -> Option<u32> {
    let distance = |slot: u32| {
        let [_, middle, last] = caches[slot as usize].drift.windows;
        middle.to_f64().length_squared() + last.to_f64().length_squared()
    };
    // Slots break ties, since the order of an island's bodies depends on other islands.
    let ranked = bodies.iter().map(|&slot| (distance(slot), slot));
    ranked.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, slot)| slot)
}

impl Trend {
    /// The clock has just closed a window.
    pub fn of(drift: &Drift, clock: &WindowClock) -> Self {
        let lengths = clock.lengths.map(|length| length as f64);
        let [u1, u2, u3] = drift.velocities(clock);
        // Both gains of velocity are for the same interval, even if the steps vary.
        let earlier_gain = (u2 - u1) * ((lengths[1] + lengths[2]) / (lengths[0] + lengths[1]));
        let gain = u3 - u2;
        let jerk = (gain - earlier_gain).length();
        let signal = u2.length_squared() + u3.length_squared() - NOISE;
        if signal > 0.0 && jerk < STEADY * signal.sqrt() {
            return Self::Steady;
        }
        // A decay or a sway at the rate ω has jerk = (ω T)² u in windows of length T, so u² T / jerk is at least its travel
        // to come, u / ω, whenever that is more than the travel in a window.
        let goes_far = signal * lengths[2] > SLOW_DRIFT as f64 * jerk;
        if goes_far || persists(u2, u3) || persists(earlier_gain, gain) { Self::Persistent } else { Self::Settled }
    }
}

/// Whether a velocity, or a gain of velocity, keeps up from one window to the next.
fn persists(old: Vec3<f64>, new: Vec3<f64>) -> bool {
    let shared = new.dot(old);
    let keeps_old = shared > PERSISTENT * old.length_squared() + NOISE;
    // A jolt that has died away since hides nothing that is at right angles to it.
    let was_there = (shared - new.length_squared()).abs() < (1.0 - PERSISTENT) * (new.length_squared() - NOISE);
    keeps_old || was_there
}
