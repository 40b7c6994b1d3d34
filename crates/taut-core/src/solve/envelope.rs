//! The motion for which a body's neighbours have been sought.
//!
//! The world seeks them along the path that a body's velocity foretells. A blow or a motor can send it elsewhere, and what it
//! may then meet is sought again.

use super::Problem;
use super::tolerance::Tolerances;
use crate::collision::bvh::Aabb;
use crate::dynamics::BodyStep;
use crate::math::Num;
use crate::model::{Body, Ccd};
use crate::{Pose, Real, Vec3};

/// A new envelope leaves this share of its own travel to spare.
const SPARE: Real = 0.25;

/// Any stretch of a straight path, with a steady spin.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    start: Vec3<f64>,
    path: Vec3,
    spin: Vec3,
    /// How far the body's surface may depart from that motion, in m.
    room: Real,
    /// How far other spins have turned it from that motion so far, in rad.
    twist: Real,
}

impl Envelope {
    /// The world's, with room for the overlap that is allowed.
    #[inline]
    pub fn foretold(problem: &Problem, slot: u32, tolerances: &Tolerances) -> Self {
        let Problem { context, timing, .. } = problem;
        let body = context.bodies.get(slot);
        let fall = body.acceleration(context.settings.gravity).length() * timing.dt * timing.dt;
        let is_followed = body.model.ccd == Ccd::Continuous;
        Self {
            start: body.state.position,
            path: context.motions[slot as usize].ahead.shift,
            spin: body.state.angular,
            room: if is_followed { fall + tolerances.overlap(body.model.thickness) } else { Real::INFINITY },
            twist: 0.0,
        }
    }

    /// That of a body which goes on from `start` at these velocities for a `time`.
    pub fn new(body: &Body, start: Vec3<f64>, [linear, spin]: [Vec3; 2], time: Real) -> Self {
        let travel = linear.length() * time + body.swing_in(spin.length() * time);
        Self { start, path: linear * time, spin, room: body.thickness + SPARE * travel, twist: 0.0 }
    }

    /// That of a step which has been taken, with no room to spare.
    pub fn of_step(start: Vec3<f64>, step: &BodyStep, dt: Real) -> Self {
        Self { start, path: step.shift.to_real(), spin: Vec3::X * (step.angle / dt), room: 0.0, twist: 0.0 }
    }

    /// Notes that the body has turned at `spin` for a `time`.
    #[inline]
    pub fn turn(&mut self, spin: Vec3, time: Real) {
        self.twist += (spin - self.spin).length() * time;
    }

    /// Whether it holds the body at this position.
    #[inline]
    pub fn holds(&self, body: &Body, position: Vec3<f64>) -> bool {
        let shift = (position - self.start).to_real();
        let share = (shift.dot(self.path) * self.path.length_squared().reciprocal_or_zero()).at_least(0.0).at_most(1.0);
        (shift - self.path * share).length() + body.swing_in(self.twist) <= self.room
    }

    /// Gives each of a body's colliders, with a box around all that it may reach in a `time` from this pose.
    pub fn boxes(
        &self,
        problem: &Problem,
        slot: u32,
        pose: Pose<f64>,
        time: Real,
    ) -> impl Iterator<Item = (u32, Aabb)> {
        let model = problem.context.model;
        let body = &model.bodies[slot];
        let swing = Vec3::splat(body.swing_in(self.spin.length() * time));
        let reach = Vec3::splat(body.reach);
        let room = Vec3::splat(self.room);
        let path = self.path;
        model.colliders_of(slot).map(move |slot| {
            let collider = &model.colliders[slot];
            let placed = collider.turned(pose.rotation.to_real());
            let (low, high) = collider.shape.bounds(placed.rotation);
            let low = (placed.position + low - swing).max(-reach) + path.min(Vec3::ZERO) - room;
            let high = (placed.position + high + swing).min(reach) + path.max(Vec3::ZERO) + room;
            (slot, Aabb::outward(pose.position + low.to_f64(), pose.position + high.to_f64()))
        })
    }
}

/// Adds to `found` the pairs of colliders that one would make with those whose boxes overlap an area, each in its own order.
pub fn add_neighbours(problem: &Problem, collider: u32, area: &Aabb, found: &mut Vec<[u32; 2]>) {
    let model = problem.context.model;
    problem.context.broad.overlaps(area, false, |other| {
        if model.always_collide(&model.colliders[collider], &model.colliders[other]) {
            found.push(model.in_pair_order([collider, other]));
        }
    });
}
