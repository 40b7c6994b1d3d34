//! Free flight: the exact parabola, and a tumble that keeps angular momentum by construction.
//!
//! With L the angular momentum in the principal frame and b the middle inverse moment, the energy is
//! b |L|²/2 + (a − b) La²/2 + (c − b) Lc²/2. Each term alone is a steady turn, which is done exactly, and the first commutes
//! with the others (McLachlan, "Explicit Lie-Poisson Integration and the Euler Equations", 1993).

use super::integrate::{decay, turned};
use super::{BodyStep, RigidBody};
use crate::math::{Num, sin_cos};
use crate::precision::DOUBLE;
use crate::{Quat, Real, Vec3};

/// The shares of a step that go to the two remaining terms in turn. These serve a slow tumble.
const SECOND_ORDER: &[f64] = &[0.5, 1.0, 0.5];
/// The greatest turn, in rad, that counts as slow. Free flight in f64 is more exacting.
pub const SLOW_TURN: f64 = 0.15;
/// Blanes and Moan's method S6 ("Practical Symplectic Partitioned Runge-Kutta Methods", 2002).
const FOURTH_ORDER: &[f64] = {
    const A: [f64; 3] = [0.0792036964311957, 0.353172906049774, -0.0420650803577195];
    const B: [f64; 2] = [0.209515106613362, -0.143851773179818];
    const MIDDLE: [f64; 2] = [1.0 - 2.0 * (A[0] + A[1] + A[2]), 0.5 - (B[0] + B[1])];
    &[A[0], B[0], A[1], B[1], A[2], MIDDLE[1], MIDDLE[0], MIDDLE[1], A[2], B[1], A[1], B[0], A[0]]
};
/// The greatest turn, in rad, that one application of those shares may make.
const GREATEST_TURN: f64 = if DOUBLE { 0.25 } else { 1.0 };
/// Bounds the work for an absurd spin. Angular momentum is kept even then.
const MOST_SLICES: f64 = 256.0;

/// What keeps rounding from adding up while a body flies. Dropping it costs one rounding error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compensation {
    /// What rounding left out of the position and the velocity.
    pub position: Vec3,
    pub velocity: Vec3,
    /// Its angular momentum since it began to tumble, or zero. Working it out afresh each step would let it drift.
    pub momentum: Vec3<f64>,
}

/// Where a body ends the step if nothing touches it.
pub fn fly(body: RigidBody, compensation: &mut Compensation, gravity: Vec3, dt: Real) -> BodyStep {
    let RigidBody { model, state } = body;
    let acceleration = body.acceleration(gravity).to_f64();
    let dt = dt as f64;
    let rates = [model.properties.linear_damping, model.properties.angular_damping];
    let kept = rates.map(|rate| if rate > 0.0 && model.is_dynamic() { decay(0.5 * dt * rate as f64) } else { 1.0 });

    // Kahan's sums: what each addition loses is added to the next.
    let start = state.linear.to_f64();
    let mean = (start + compensation.velocity.to_f64()) * kept[0] + acceleration * (0.5 * dt);
    let shift = mean * dt + compensation.position.to_f64();
    let gain = start * (kept[0] * kept[0] - 1.0) + acceleration * (dt * kept[0]) + compensation.velocity.to_f64();
    let linear = (start + gain).to_real();
    let end = state.position + shift;
    compensation.position = (shift - (end - state.position)).to_real().flushed();
    compensation.velocity = (gain - (linear.to_f64() - start)).to_real().flushed();

    let (rotation, angular) = if state.angular == Vec3::ZERO && state.torque == Vec3::ZERO {
        (state.rotation, Vec3::ZERO)
    } else {
        turn(body, &mut compensation.momentum, kept[1], dt)
    };
    let angle = state.angular.length_squared().at_least(angular.length_squared()).sqrt() * dt as Real;
    BodyStep { shift, angle, rotation, linear, angular, stale: model.is_dynamic() }
}

/// Half the torque and damping, a free turn, and the other half.
fn turn(body: RigidBody, momentum: &mut Vec3<f64>, kept: f64, dt: f64) -> (Quat, Vec3) {
    let RigidBody { model, state } = body;
    let start = state.rotation.to_f64().normalized();
    let inverse = model.inverse_inertia.to_f64();
    let half_impulse = state.torque.to_f64() * (0.5 * dt);
    if !model.precesses() {
        let is_locked = model.locks.any_angular();
        let gain =
            if is_locked { body.world_inverse_inertia().to_f64() * half_impulse } else { half_impulse * inverse.x };
        let spin = state.angular.to_f64() * kept + gain;
        return (turned(start, spin * dt).to_real(), ((spin + gain) * kept).to_real());
    }
    if *momentum == Vec3::default() {
        let own = start.unrotate(state.angular.to_f64());
        *momentum = start.rotate(Vec3::new(own.x / inverse.x, own.y / inverse.y, own.z / inverse.z));
    }
    let midway = *momentum * kept + half_impulse;
    *momentum = (midway + half_impulse) * kept;
    let end = tumble(start, midway, inverse, dt, if DOUBLE { 0.0 } else { SLOW_TURN }).to_real();
    // The spin is that of the rounded attitude, so that rounding it costs no momentum.
    let axes = end.to_f64().normalized();
    (end, axes.rotate(axes.unrotate(*momentum).scaled(inverse)).to_real())
}

/// The attitude after turning freely for `dt`. Up to `slow_turn` it is of second order.
pub fn tumble(start: Quat<f64>, momentum: Vec3<f64>, inverse_inertia: Vec3<f64>, dt: f64, slow_turn: f64) -> Quat<f64> {
    let mut order = [0, 1, 2];
    order.sort_unstable_by(|&i, &j| inverse_inertia[i].total_cmp(&inverse_inertia[j]).then(i.cmp(&j)));
    let axes = [order[0], order[2]];
    let middle = inverse_inertia[order[1]];
    let rates = axes.map(|axis| inverse_inertia[axis] - middle);
    let mut own = start.unrotate(momentum);
    // A bound on the two turns from conserved quantities alone, since a method that changes on the way lets energy drift.
    let energy = rates[0] * own[axes[0]] * own[axes[0]] + rates[1] * own[axes[1]] * own[axes[1]];
    let coupling = -rates[0] * rates[1] * momentum.length_squared();
    let turn = (coupling.sqrt() + (coupling + rates[1] * energy).abs().sqrt()) * dt;
    // For a body of revolution one rate is zero, and the other turn is exact however long.
    let (shares, slices) = if turn <= slow_turn || rates.contains(&0.0) {
        (SECOND_ORDER, 1.0)
    } else {
        (FOURTH_ORDER, (turn / GREATEST_TURN).ceil().at_most(MOST_SLICES))
    };
    let mut rotation = Quat::IDENTITY.to_f64();
    for (index, share) in (0..slices as usize).flat_map(|_| shares.iter().enumerate()) {
        let axis = axes[index % 2];
        let rate = rates[index % 2];
        if rate != 0.0 {
            let (sin, cos) = sin_cos(0.5 * rate * own[axis] * share * dt / slices);
            let mut vector = Vec3::default();
            vector[axis] = sin;
            let step = Quat::from_parts(cos, vector);
            rotation = rotation * step;
            own = step.unrotate(own);
        }
    }
    (Quat::from_rotation_vector(momentum * (middle * dt)) * start * rotation).normalized()
}
