//! What acts on one coordinate of a joint: `impulse = clamp(weight · (aim − speed), low, high)`.

use super::newton::Tolerance;
use super::tuning::{Aim, Spring, Tuning};
use crate::math::Num;

/// The share of the fastest mending that may stay in a joint's velocities. Some must: it is what bends a swinging
/// link's path into an arc without taking energy from it.
const KEPT_MENDING: f64 = 0.1;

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
pub struct Law {
    /// The coordinate that it acts on.
    pub row: usize,
    /// The latest force, in N or N·m.
    pub force: f64,
    weight: f64,
    aim: Aim,
    /// The bounds of the impulse.
    low: f64,
    high: f64,
    /// The travel, in m, that one unit of the coordinate stands for.
    reach: f64,
    /// Whether it only holds, as a lock or a limit does, and so does no work.
    holds: bool,
    piece: Piece,
    /// The impulse that takes the last iteration's mending back out.
    pub(super) relief: f64,
    /// On a bound, the slope of a damper about `speed` that keeps the full force from flinging a light link about.
    slope: f64,
    speed: f64,
}

/// A coordinate's place in its joint, and the force that a law last exerted on it.
#[derive(Clone, Copy)]
pub struct Seat {
    pub row: usize,
    pub turning: bool,
    pub force: f64,
}

impl Tuning {
    fn reach(&self, seat: Seat) -> f64 {
        if seat.turning { self.extent } else { 1.0 }
    }

    /// The spring that stands for a rigid hold on this coordinate.
    pub fn rigid(&self, seat: Seat) -> Spring {
        let reach = self.reach(seat);
        Spring { weight: self.joint.weight * reach * reach, ..self.joint }
    }

    /// A rigid law that brings `error` to zero.
    fn hold(&self, seat: Seat, error: f64, bounds: [f64; 2]) -> Law {
        let (sign, fast) = (if error > 0.0 { -1.0 } else { 1.0 }, self.fastest_mending / self.reach(seat));
        let spring = self.rigid(seat);
        let aim = spring.restore(error.abs(), sign * seat.force * self.h, KEPT_MENDING * fast, fast);
        let aim = Aim { speed: sign * aim.speed, mending: sign * aim.mending };
        Law { aim, holds: true, ..self.law(seat, spring.weight, 0.0, bounds) }
    }

    /// Any law, from its weight, the speed that it aims for and the bounds of its impulse.
    pub fn law(&self, seat: Seat, weight: f64, speed: f64, [low, high]: [f64; 2]) -> Law {
        let (aim, reach) = (Aim::at(speed), self.reach(seat));
        Law { row: seat.row, force: seat.force, weight, aim, low, high, reach, ..Law::default() }
    }

    /// Holds a coordinate where `error` is zero.
    pub fn lock(&self, seat: Seat, error: f64) -> Law {
        self.hold(seat, error, [f64::NEG_INFINITY, f64::INFINITY])
    }

    /// As [`Self::lock`], for a coordinate of any units that changes by `gain` when a body moves by a metre.
    pub fn scaled_lock(&self, seat: Seat, error: f64, gain: f64) -> Law {
        let joint = Spring { weight: self.joint.weight * (gain * gain).reciprocal_or_zero(), ..self.joint };
        Self { joint, fastest_mending: self.fastest_mending * gain, ..*self }.lock(seat, error)
    }

    /// Keeps a coordinate on one side of a stop that is `gap` away; `side` is 1 for a lower limit and −1 for an upper.
    pub fn limit(&self, seat: Seat, gap: f64, side: f64) -> Law {
        let law = self.hold(seat, side * gap, if side > 0.0 { [0.0, f64::INFINITY] } else { [f64::NEG_INFINITY, 0.0] });
        if gap < 0.0 { law } else { Law { aim: Aim::at(-side * gap / self.h), ..law } }
    }

    /// Drives a coordinate at `speed`, within bounds of impulse. It starts from its last force, so it never creeps.
    pub fn drive(&self, seat: Seat, speed: f64, bounds: [f64; 2]) -> Law {
        let weight = self.rigid(seat).weight;
        self.law(seat, weight, speed + seat.force * self.h / weight, bounds)
    }
}

impl Law {
    /// A law that has yet to be stated, and last exerted `force`.
    pub fn remembered(force: f64) -> Self {
        Self { force, ..Self::default() }
    }

    /// The same law on a coordinate that also changes at this speed of itself.
    pub fn allowing_for(self, drift: f64) -> Self {
        Self { aim: Aim { speed: self.aim.speed - drift, ..self.aim }, ..self }
    }

    #[inline(always)]
    fn trial(&self, speed: f64) -> f64 {
        self.weight * (self.aim.speed - speed)
    }

    /// Guesses the piece from the last force and the present speed.
    #[inline(always)]
    pub(super) fn guess(&mut self, speed: f64, h: f64) {
        let (last, trial) = (self.force * h, self.trial(speed));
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

    /// The law during an instant's bounce: what holds keeps its speed, and a finite force has no time to act.
    pub(super) fn during_bounce(&self, speed: f64, stiffening: f64) -> Self {
        let engaged = self.holds && self.piece == Piece::Between;
        let (low, high) = if self.holds { (self.low, self.high) } else { (0.0, 0.0) };
        let aim = Aim::at(if engaged { speed } else { self.aim.speed });
        let piece = if self.holds { self.piece } else { Piece::High };
        Self { force: 0.0, weight: self.weight * stiffening, aim, low, high, piece, slope: 0.0, ..*self }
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
        let (trial, applied) = (self.trial(speed), self.respond(speed).0);
        let wanted = trial.at_least(self.low).at_most(self.high);
        self.force = applied.at_least(self.low).at_most(self.high) * tolerance.per_h;
        self.relief = if self.piece == Piece::Between { -self.weight * self.aim.mending } else { 0.0 };
        if applied == wanted && self.slope == 0.0 {
            return true;
        }
        let (off, allowed) = ((applied - wanted).abs(), tolerance.speed / self.reach);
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
        let leeway = if next == self.piece { (self.aim.speed - speed).abs() } else { tolerance.doubt / self.reach };
        self.slope = if saturated { (wanted.abs() / leeway).at_most(self.weight) } else { 0.0 };
        (self.piece, self.speed) = (next, speed);
        false
    }
}
