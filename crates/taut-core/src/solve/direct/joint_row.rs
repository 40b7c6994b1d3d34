//! What acts on one coordinate of a joint: `impulse = clamp(weight · (target − speed), low, high)`.

use super::newton::Tolerance;
use super::tuning::{Penalty, Target, Tuning};
use crate::constraint::limit::Stop;
use crate::math::Num;
use crate::model::Drive;

/// The share of the fastest correction that may stay in a joint's velocities. Some must: it is what bends a swinging
/// link's path into an arc without taking energy from it.
const KEPT_CORRECTION: f64 = 0.1;

/// Which piece of the clamp is in force.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Piece {
    Low,
    #[default]
    Between,
    High,
}

/// A lock, a limit, a motor, a spring or dry friction, for one substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointRow {
    /// The coordinate that it acts on.
    pub coordinate: usize,
    /// The latest force, in N or N·m.
    pub force: f64,
    weight: f64,
    target: Target,
    /// The bounds of the impulse.
    low: f64,
    high: f64,
    /// The travel, in m, that one unit of the coordinate stands for.
    reach: f64,
    /// Whether it only holds, as a lock or a limit does, and so does no work.
    holds: bool,
    piece: Piece,
    /// The impulse that takes the last iteration's correction back out.
    pub(super) split_impulse: f64,
    /// On a bound, the slope of a damper about `speed` that keeps the full force from flinging a light link about.
    slope: f64,
    speed: f64,
}

/// A coordinate's place in its joint, and the force that a row last exerted on it.
#[derive(Clone, Copy)]
pub struct RowStart {
    pub coordinate: usize,
    pub turning: bool,
    pub force: f64,
}

impl Tuning {
    fn reach(&self, start: RowStart) -> f64 {
        if start.turning { self.extent } else { 1.0 }
    }

    /// The spring that stands for a rigid hold on this coordinate.
    pub fn rigid(&self, start: RowStart) -> Penalty {
        let reach = self.reach(start);
        Penalty { weight: self.joint.weight * reach * reach, ..self.joint }
    }

    /// A rigid row that brings `error` to zero.
    fn hold(&self, start: RowStart, error: f64, bounds: [f64; 2]) -> JointRow {
        let sign = if error > 0.0 { -1.0 } else { 1.0 };
        let fast = self.fastest_correction / self.reach(start);
        let spring = self.rigid(start);
        let target = spring.restore(error.abs(), sign * start.force * self.h, KEPT_CORRECTION * fast, fast);
        let target = Target { speed: sign * target.speed, correction: sign * target.correction };
        JointRow { target, holds: true, ..self.row(start, spring.weight, 0.0, bounds) }
    }

    /// Any row, from its weight, the speed that it aims for and the bounds of its impulse.
    pub fn row(&self, start: RowStart, weight: f64, speed: f64, [low, high]: [f64; 2]) -> JointRow {
        let target = Target::at(speed);
        let reach = self.reach(start);
        JointRow {
            coordinate: start.coordinate,
            force: start.force,
            weight,
            target,
            low,
            high,
            reach,
            ..JointRow::default()
        }
    }

    /// Holds a coordinate where `error` is zero.
    pub fn lock(&self, start: RowStart, error: f64) -> JointRow {
        self.hold(start, error, [f64::NEG_INFINITY, f64::INFINITY])
    }

    /// As [`Self::lock`], for a coordinate of any units that changes by `gain` when a body moves by a metre.
    pub fn scaled_lock(&self, start: RowStart, error: f64, gain: f64) -> JointRow {
        let joint = Penalty { weight: self.joint.weight * (gain * gain).reciprocal_or_zero(), ..self.joint };
        Self { joint, fastest_correction: self.fastest_correction * gain, ..*self }.lock(start, error)
    }

    /// Keeps a coordinate at `position` on one side of a drive's stop.
    pub fn limit(&self, start: RowStart, stop: Stop, position: f64, drive: &Drive) -> JointRow {
        let gap = stop.gap(position, if stop == Stop::Lower { drive.lower } else { drive.upper } as f64);
        let bounds = stop.bounds(f64::INFINITY);
        let speed_limit = drive.speed_limit as f64;
        if gap > speed_limit * self.h {
            return self.drive(start, stop.signed(-speed_limit), bounds);
        }
        let row = self.hold(start, stop.signed(gap), bounds);
        if gap < 0.0 { row } else { JointRow { target: Target::at(stop.target(gap, 0.0, self.h)), ..row } }
    }

    /// Drives a coordinate at `speed`, within bounds of impulse. It starts from its last force, so it never creeps.
    pub fn drive(&self, start: RowStart, speed: f64, bounds: [f64; 2]) -> JointRow {
        let weight = self.rigid(start).weight;
        self.row(start, weight, speed + start.force * self.h / weight, bounds)
    }
}

impl JointRow {
    /// A row that has yet to be built, and last exerted `force`.
    pub fn remembered(force: f64) -> Self {
        Self { force, ..Self::default() }
    }

    /// The same row on a coordinate that also changes at this speed of itself.
    pub fn allowing_for(self, drift: f64) -> Self {
        Self { target: Target { speed: self.target.speed - drift, ..self.target }, ..self }
    }

    #[inline(always)]
    fn trial(&self, speed: f64) -> f64 {
        self.weight * (self.target.speed - speed)
    }

    /// Guesses the piece from the last force and the present speed.
    #[inline(always)]
    pub(super) fn guess(&mut self, speed: f64, h: f64) {
        let last = self.force * h;
        let trial = self.trial(speed);
        // A stored force may have been rounded, or eased by the damper.
        let margin = 0.05 * last.abs();
        self.piece = if last - margin <= self.low && trial <= self.low {
            Piece::Low
        } else if (last + margin >= self.high && trial >= self.high) || self.low == self.high {
            Piece::High
        } else {
            Piece::Between
        };
    }

    /// The row during an instant's bounce: what holds keeps its speed, and a finite force has no time to act.
    pub(super) fn during_bounce(&self, speed: f64, stiffening: f64) -> Self {
        let engaged = self.holds && self.piece == Piece::Between;
        let (low, high) = if self.holds { (self.low, self.high) } else { (0.0, 0.0) };
        let target = Target::at(if engaged { speed } else { self.target.speed });
        let piece = if self.holds { self.piece } else { Piece::High };
        Self { force: 0.0, weight: self.weight * stiffening, target, low, high, piece, slope: 0.0, ..*self }
    }

    /// The impulse and the weight on the present piece.
    #[inline(always)]
    pub(super) fn respond(&self, speed: f64) -> (f64, f64) {
        let eased = self.slope * (self.speed - speed);
        match self.piece {
            Piece::Low => (self.low + eased, self.slope),
            Piece::Between => (self.trial(speed), self.weight),
            Piece::High => (self.high + eased, self.slope),
        }
    }

    /// The power that it may rightly put in at this speed, in W.
    pub(super) fn power(&self, speed: f64) -> f64 {
        if self.holds { 0.0 } else { (self.force * speed).at_least(0.0) }
    }

    /// Records the force and moves to the piece that the new speed asks for. Returns whether the old one was good enough.
    /// `mass` gives the least that the coordinate could move.
    #[inline(always)]
    pub(super) fn review(&mut self, speed: f64, tolerance: &Tolerance, mass: impl Fn() -> f64) -> bool {
        let trial = self.trial(speed);
        let applied = self.respond(speed).0;
        let wanted = trial.at_least(self.low).at_most(self.high);
        self.force = applied.at_least(self.low).at_most(self.high) * tolerance.per_h;
        self.split_impulse = if self.piece == Piece::Between { -self.weight * self.target.correction } else { 0.0 };
        if applied == wanted && self.slope == 0.0 {
            return true;
        }
        let off = (applied - wanted).abs();
        let allowed = tolerance.speed / self.reach;
        let beyond = if trial < self.low { Piece::Low } else { Piece::High };
        let (next, allowed) = match self.piece {
            Piece::Between => (beyond, allowed * mass()),
            piece if trial != wanted && piece == beyond => (piece, tolerance.share * wanted.abs()),
            _ => (Piece::Between, (allowed * self.weight).at_most(0.5 * (self.high - self.low))),
        };
        if off <= allowed {
            return true;
        }
        let saturated = next != Piece::Between && self.low < self.high && tolerance.cautious;
        let leeway =
            if next == self.piece { (self.target.speed - speed).abs() } else { tolerance.regularisation / self.reach };
        self.slope = if saturated { (wanted.abs() / leeway).at_most(self.weight) } else { 0.0 };
        self.piece = next;
        self.speed = speed;
        false
    }
}
