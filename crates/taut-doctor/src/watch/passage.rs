//! What a fast body met in one step, against what lay in its way: tunnelling and ghost hits.

use taut_scene::{BodyKind, BodyState, Ccd, Contact, Engine, Filter, Pose, Quat, Vec3};

use super::{Sighting, pushing};
use crate::case::Case;

/// A body is fast if it moves by more than this share of its width in a step.
pub(super) const FAST: f64 = 0.5;
/// Slow bodies are tested against at most this many fast ones, which keeps the cost linear.
const MOST_FAST_BODIES: usize = 16;
/// An arc is tested in straight pieces of this angle, in rad.
const ARC: f64 = 0.1;
/// A path misses if it stays this share of the body's width clear.
const CLEARANCE: f64 = 0.05;
/// A hit counts if it changes the velocity by this share.
const DEFLECTION: f64 = 0.01;
/// A path is tested at intervals of this share of the body's width, up to `MOST_SAMPLES` of them.
const SAMPLE_SPACING: f64 = 0.25;
const MOST_SAMPLES: f64 = 256.0;

pub(super) struct Step<'a> {
    pub case: &'a Case,
    pub engine: &'a dyn Engine,
    pub before: &'a [BodyState],
    pub after: &'a [BodyState],
    pub dt: f64,
}

impl Step<'_> {
    /// A body whose middle entered something solid, because one of the two was fast.
    pub fn tunnelling(&self) -> Option<Sighting> {
        let scene = &self.case.scene;
        let anatomy = &self.case.anatomy;
        let fast_bodies = self.fast_bodies();
        for (body, part) in anatomy.movers() {
            let poses = [self.before[body].pose, self.after[body].pose];
            let is_fast = (poses[1].position - poses[0].position).length() > FAST * part.width;
            if !is_fast && fast_bodies.is_empty() {
                continue;
            }
            for &(interior_point, filter) in &part.interior_points {
                let line = poses.map(|pose| pose.transform_point(interior_point));
                let ahead = if is_fast { self.entered(line, filter) } else { Vec::new() };
                let nearby = fast_bodies.iter().filter(|&&(other, travel, reach)| {
                    travel > FAST * part.width && (line[1] - self.after[other].pose.position).length() < reach + travel
                });
                let mut others = ahead.into_iter().chain(nearby.map(|fast| fast.0));
                if let Some(other) =
                    others.find(|&other| anatomy.may_touch(scene, body, other) && self.enters(line, filter, other))
                {
                    return Some(Sighting { position: line[0], ..Sighting::at(1.0, vec![body, other], self.after) });
                }
            }
        }
        None
    }

    /// The largest bodies that are fast for some other: each with how far its surface moved, and its reach.
    fn fast_bodies(&self) -> Vec<(usize, f64, f64)> {
        let anatomy = &self.case.anatomy;
        let moving = anatomy.parts.iter().enumerate().filter(|(_, part)| part.kind != BodyKind::Fixed);
        let travels = moving.map(|(body, part)| (body, part.surface_speed(&self.before[body]) * self.dt, part.reach));
        let mut fast_bodies: Vec<_> = travels.filter(|fast| fast.1 > FAST * anatomy.thinnest).collect();
        fast_bodies.sort_by(|a, b| b.2.total_cmp(&a.2));
        fast_bodies.truncate(MOST_FAST_BODIES);
        fast_bodies
    }

    /// Whether a point that moved along a line entered a body, in that body's own moving frame, where the line is an arc.
    fn enters(&self, [from, to]: [Vec3; 2], filter: Filter, other: usize) -> bool {
        let start = self.before[other].pose;
        let end = self.after[other].pose;
        let part = &self.case.anatomy.parts[other];
        // Past half a turn, the two poses no longer tell which way it went.
        if self.before[other].angular_velocity.length() * self.dt > std::f64::consts::PI {
            return false;
        }
        let pivot = if part.is_dynamic() { part.whole.center } else { Vec3::ZERO };
        let pivots = [start, end].map(|pose| pose.transform_point(pivot));
        let turn = (end.rotation * start.rotation.inverse()).to_rotation_vector();
        let pieces = (turn.length() / ARC).ceil().max(1.0);
        let seen_at_the_end = |piece: u32| {
            let share = f64::from(piece) / pieces;
            let arm = (from - pivots[0]) * (1.0 - share) + (to - pivots[1]) * share;
            let rest = turn
                .normalized()
                .map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, turn.length() * (1.0 - share)));
            pivots[1] + rest.rotate(arm)
        };
        (0..pieces as u32).any(|piece| {
            let line = [piece, piece + 1].map(seen_at_the_end);
            self.entered(line, filter).contains(&other)
        })
    }

    /// The bodies that a line enters from outside, of those that a collider with this filter would touch.
    fn entered(&self, line: [Vec3; 2], filter: Filter) -> Vec<usize> {
        let hits = self.engine.cast_segment(line, filter);
        hits.iter().filter(|hit| hit.distance > 0.0).map(|hit| hit.body).collect()
    }

    /// An unswept body that was pushed by one thing alone, which its path would have missed.
    pub fn ghost(&self, contacts: &[Contact]) -> Option<Sighting> {
        let scene = &self.case.scene;
        let parts = &self.case.anatomy.parts;
        let is_swept = |body: usize| parts[body].kind != BodyKind::Fixed && scene.bodies[body].ccd == Ccd::Continuous;
        if contacts.iter().all(|contact| is_swept(contact.body_a) || is_swept(contact.body_b)) {
            return None;
        }
        let pairs = pushing(contacts);
        let unswept = pairs.iter().filter(|pair| !pair.iter().copied().any(is_swept));
        let [body, other] = unswept.flat_map(|&[a, b]| [[a, b], [b, a]]).find(|&[body, other]| {
            let is_alone = || pairs.iter().filter(|pair| pair.contains(&body)).count() == 1;
            parts[body].is_dynamic() && self.is_deflected(body) && is_alone() && self.would_miss(body, other)
        })?;
        Some(Sighting::at(1.0, vec![body, other], self.after))
    }

    fn is_deflected(&self, body: usize) -> bool {
        let old = self.before[body].linear_velocity;
        let width = self.case.anatomy.parts[body].width;
        let push = self.after[body].linear_velocity - old - self.pull(body) * self.dt;
        old.length() * self.dt > FAST * width && push.length() > DEFLECTION * old.length()
    }

    fn pull(&self, body: usize) -> Vec3 {
        let scale =
            if self.case.anatomy.parts[body].is_dynamic() { self.case.scene.bodies[body].gravity_scale } else { 0.0 };
        self.case.scene.gravity * scale
    }

    /// Where a body would have been, this far into the step, had nothing touched it.
    fn unhindered(&self, body: usize, time: f64) -> Pose {
        let BodyState { pose, linear_velocity, angular_velocity: spin } = self.before[body];
        let part = &self.case.anatomy.parts[body];
        let turn = spin.normalized().map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, spin.length() * time));
        let pivot = if part.is_dynamic() { pose.transform_point(part.own.center) } else { pose.position };
        let moved = pivot + linear_velocity * time + self.pull(body) * (0.5 * time * time);
        Pose::new(moved + turn.rotate(pose.position - pivot), turn * pose.rotation)
    }

    fn would_miss(&self, body: usize, other: usize) -> bool {
        let width = self.case.anatomy.parts[body].width;
        let touches = |pose| self.engine.near_body(body, pose, CLEARANCE * width).iter().any(|near| near.body == other);
        let travel = (self.before[body].linear_velocity - self.before[other].linear_velocity).length() * self.dt;
        let samples = (travel / (SAMPLE_SPACING * width)).ceil().max(4.0);
        let seen_from_other = |sample: u32| {
            let time = self.dt * f64::from(sample) / samples;
            self.after[other].pose * self.unhindered(other, time).to_local(self.unhindered(body, time))
        };
        let path = (0..=samples as u32).map(seen_from_other);
        samples <= MOST_SAMPLES && !path.chain([self.after[body].pose]).any(touches)
    }
}
