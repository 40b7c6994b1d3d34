//! What acts on one coordinate of a joint: `impulse = clamp(base + weight · (target − speed), low, high)`.

use super::newton::Tolerance;
use super::tuning::{Penalty, Target, Tuning};
use crate::constraint::limit::Stop;
use crate::math::Num;
use crate::model::Drive;

/// The share of the fastest correction that may stay in a lock's velocities. Some must, since it makes up for what
/// Newton's method leaves of an arc.
const KEPT_CORRECTION: f64 = 0.1;
/// The share of its last impulse that an exact lock forgets, which bounds the impulse where nothing can close the joint.
const LEAK: f64 = 1e-3;
pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Which piece of the clamp is in force.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Piece {
    Low,
    #[default]
    Between,
    High,
}

/// A servo's cap on its speed: it pushes no harder than a drive at that speed would.
#[derive(Clone, Copy, Debug)]
struct SpeedCap {
    /// The line that is not in use.
    other: Line,
    /// 1 if the lesser of the two lines counts, or −1.
    direction: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Line {
    base: f64,
    weight: f64,
    target: Target,
    /// The share of each iteration's impulse that becomes the next one's `base`: the method of multipliers.
    carry: f64,
}

impl Line {
    #[inline(always)]
    fn at(&self, speed: f64) -> f64 {
        self.base + self.weight * (self.target.speed - speed)
    }
}

/// A lock, a limit, a motor, a spring or dry friction, for one kick.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointRow {
    /// The coordinate that it acts on.
    pub coordinate: usize,
    /// The latest force, in N or N·m.
    pub force: f64,
    /// The mass that its coordinate moves in the joint's own two bodies, if it has been needed in this step.
    pub own_mass: Option<f64>,
    /// Whether it only holds, as a lock or a limit does, and so does no work.
    pub holds: bool,
    line: Line,
    cap: Option<SpeedCap>,
    /// The bounds of the impulse.
    low: f64,
    high: f64,
    /// The travel, in m, that one unit of the coordinate stands for.
    reach: f64,
    piece: Piece,
    /// The impulse that it really gave, which within the tolerance may be past a bound.
    pub applied: f64,
    /// On a bound, the slope of a damper about `speed` that keeps the full force from flinging a light link about.
    slope: f64,
    speed: f64,
}

/// A coordinate's place in its joint, its speed before the kick, and the force that a row last exerted on it.
#[derive(Clone, Copy)]
pub struct RowStart {
    pub coordinate: usize,
    pub speed: f64,
    pub force: f64,
}

/// f = `force` − `stiffness` ΔC − `damping` C'.
#[derive(Clone, Copy)]
pub struct SpringForce {
    pub force: f64,
    pub stiffness: f64,
    pub damping: f64,
}

impl Tuning {
    fn reach(&self, start: RowStart) -> f64 {
        if start.coordinate >= 3 { self.extent } else { 1.0 }
    }

    /// The spring that stands for a rigid hold on this coordinate.
    pub fn rigid(&self, start: RowStart) -> Penalty {
        let reach = self.reach(start);
        Penalty { weight: self.joint.weight * reach * reach, ..self.joint }
    }

    /// Any row, from its weight, the speed that it aims for and the bounds of its impulse.
    pub fn row(&self, start: RowStart, weight: f64, speed: f64, [low, high]: [f64; 2]) -> JointRow {
        JointRow {
            coordinate: start.coordinate,
            force: start.force,
            line: Line { weight, target: Target::at(speed), ..Line::default() },
            low,
            high,
            reach: self.reach(start),
            ..JointRow::default()
        }
    }

    /// Drives a coordinate at `speed`, within bounds of impulse. It starts from its last force, so it never creeps.
    pub fn drive(&self, start: RowStart, speed: f64, bounds: [f64; 2]) -> JointRow {
        let mut row = self.row(start, self.rigid(start).weight, speed, bounds);
        row.line.base = start.force * self.kick.duration();
        row.line.carry = 1.0;
        row
    }

    /// A rigid row that brings `error` to zero. `kept` is the share of the fastest correction that stays in the velocities.
    /// Both come on top of the speed at which the spring bears its load: a cap on the whole would let a heavy load sink.
    fn hold(&self, start: RowStart, error: f64, carry: f64, kept: f64, bounds: [f64; 2]) -> JointRow {
        let mut row = JointRow { holds: true, ..self.drive(start, 0.0, bounds) };
        if self.kick.closes() {
            return row;
        }
        let sign = if error > 0.0 { -1.0 } else { 1.0 };
        let fast = self.fastest_correction / row.reach;
        let bearing = (sign * (1.0 - carry) * row.line.base).at_least(0.0) / row.line.weight;
        let speed = (self.joint.rate * error.abs()).at_most(bearing + fast);
        let target = Target { speed: sign * speed, correction: sign * (speed - bearing - kept * fast).at_least(0.0) };
        row.line = Line { base: carry * row.line.base, target, carry, ..row.line };
        row
    }

    /// Holds a coordinate where `error` is zero. A lock in a tree can be `exact`; in a loop, rounding would stress it.
    pub fn lock(&self, start: RowStart, error: f64, exact: bool) -> JointRow {
        self.hold(start, error, if exact { 1.0 - LEAK } else { 0.0 }, KEPT_CORRECTION, UNBOUNDED)
    }

    /// As [`Self::lock`], for a coordinate of any units that changes by `gain` when a body moves by a metre.
    pub fn scaled_lock(&self, start: RowStart, error: f64, gain: f64) -> JointRow {
        let joint = Penalty { weight: self.joint.weight * (gain * gain).reciprocal_or_zero(), ..self.joint };
        let row = Self { joint, fastest_correction: self.fastest_correction * gain, ..*self }.lock(start, error, false);
        JointRow { reach: gain.reciprocal_or_zero(), ..row }
    }

    /// Keeps a coordinate at `position` on one side of a drive's stop.
    pub fn limit(&self, start: RowStart, stop: Stop, position: f64, drive: &Drive) -> JointRow {
        let gap = stop.gap(position, if stop == Stop::Lower { drive.lower } else { drive.upper } as f64);
        let bounds = stop.bounds(f64::INFINITY);
        let speed_limit = drive.speed_limit as f64;
        // An impact that has yet to start belongs to the next step.
        let is_ahead = self.kick.closes() && gap > 0.0 && start.force == 0.0;
        if speed_limit.is_finite() && (is_ahead || gap > speed_limit * self.horizon()) {
            return JointRow { holds: true, ..self.drive(start, stop.signed(-speed_limit), bounds) };
        }
        let mut row = self.hold(start, stop.signed(gap), 0.0, 0.0, if is_ahead { [0.0; 2] } else { bounds });
        if gap > 0.0 {
            row.line.target = Target::at(stop.target(gap, 0.0, self.horizon()));
        }
        row
    }

    /// A spring and damper by the trapezium rule, which keeps the spring's energy and takes what the damper was given.
    ///
    /// A damper that stops `own_mass` within a substep would ring under that rule, so the rule goes over to implicit Euler
    /// as c h / m approaches 4.
    pub fn spring(&self, start: RowStart, spring: SpringForce, own_mass: f64, bounds: [f64; 2]) -> JointRow {
        let duration = self.kick.duration();
        let h = self.h;
        // Nothing is stiffer than a rigid hold.
        let scale = (self.rigid(start).weight / (duration * (h * spring.stiffness + spring.damping))).at_most(1.0);
        let stiffness = spring.stiffness * scale;
        let implicit = (0.25 * h * spring.damping * own_mass.reciprocal_or_zero()).at_most(1.0);
        let damping = (spring.damping * scale + implicit * h * stiffness) * duration;
        let [before, after] = [self.kick.before, self.kick.after].map(|drift| 0.25 * (1.0 - implicit) * drift * drift * stiffness);
        let mut row = self.row(start, after + 0.5 * (1.0 + implicit) * damping, 0.0, bounds);
        row.line.base = spring.force * scale * duration + (before - 0.5 * (1.0 - implicit) * damping) * start.speed;
        row
    }

    /// A servo's row that never pushes its coordinate past `speed`.
    pub fn capped(&self, start: RowStart, row: JointRow, speed: f64) -> JointRow {
        let other = self.drive(start, speed, UNBOUNDED).line;
        JointRow { cap: Some(SpeedCap { other, direction: 1f64.copysign(speed) }), ..row }
    }
}

impl JointRow {
    /// A row that has yet to be built, and last exerted `force`.
    pub fn remembered(force: f64) -> Self {
        Self { force, ..Self::default() }
    }

    /// Takes whichever of a capped servo's two lines counts at this speed. Returns whether that is the other one.
    #[inline(always)]
    fn choose_line(&mut self, speed: f64) -> bool {
        let Some(cap) = &mut self.cap else { return false };
        let changes = cap.direction * (cap.other.at(speed) - self.line.at(speed)) < 0.0;
        if changes {
            std::mem::swap(&mut self.line, &mut cap.other);
        }
        changes
    }

    /// Guesses the piece from the last force and the present speed. `mass` gives the least that the coordinate could move.
    #[inline(always)]
    pub fn guess(&mut self, speed: f64, duration: f64, mass: impl Fn() -> f64) {
        self.choose_line(speed);
        let last = self.force * duration;
        let trial = self.line.at(speed);
        // A stored force may have been rounded, or eased by the damper.
        let margin = 0.05 * last.abs();
        let reached = || trial / (1.0 + self.line.weight / mass());
        self.piece = if self.low == self.high {
            Piece::High
        } else if trial <= self.low && (last - margin <= self.low || (self.low < 0.0 && reached() < self.low)) {
            Piece::Low
        } else if trial >= self.high && (last + margin >= self.high || (self.high > 0.0 && reached() > self.high)) {
            Piece::High
        } else {
            Piece::Between
        };
    }

    /// The impulse and the weight on the present piece.
    #[inline(always)]
    pub fn respond(&self, speed: f64) -> (f64, f64) {
        let eased = self.slope * (self.speed - speed);
        match self.piece {
            Piece::Low => (self.low + eased, self.slope),
            Piece::Between => (self.line.at(speed), self.line.weight),
            Piece::High => (self.high + eased, self.slope),
        }
    }

    /// The impulse that takes the correction back out.
    #[inline(always)]
    pub fn split_impulse(&self, least_speed: f64) -> f64 {
        let Line { weight, target, .. } = self.line;
        let corrects = self.piece == Piece::Between && target.correction.abs() * self.reach > least_speed;
        if corrects { -weight * target.correction } else { 0.0 }
    }

    /// Notes a split impulse that changed its speed by `change`.
    pub fn note_split_impulse(&mut self, change: f64, least_speed: f64) {
        if self.piece == Piece::Between {
            self.applied += self.split_impulse(least_speed) - self.line.weight * change;
        }
    }

    /// Makes ready for another iteration at this speed. Returns how far off the last one was, in m/s.
    #[inline(always)]
    pub fn carry_on(&mut self, speed: f64) -> f64 {
        if self.line.carry > 0.0 && self.piece == Piece::Between {
            self.line.base = self.line.carry * self.applied;
        }
        let wanted = self.line.at(speed).at_least(self.low).at_most(self.high);
        let is_stiff = self.holds || self.line.carry > 0.0;
        if is_stiff && self.slope == 0.0 { (wanted - self.applied).abs() * self.reach / self.line.weight } else { 0.0 }
    }

    /// The travel that a speed of its coordinate stands for, if it holds that coordinate now.
    #[inline(always)]
    pub fn held_speed(&self, speed: f64) -> f64 {
        if self.piece == Piece::Between { speed.abs() * self.reach } else { 0.0 }
    }

    /// Records the force and moves to the piece that the new speed asks for. Returns whether the old one was good enough.
    /// `mass` gives the least that the coordinate could move.
    #[inline(always)]
    pub fn review(&mut self, speed: f64, tolerance: &Tolerance, mass: impl Fn() -> f64) -> bool {
        let applied = self.respond(speed).0;
        self.applied = applied;
        self.force = applied.at_least(self.low).at_most(self.high) / tolerance.duration;
        if self.choose_line(speed) && self.piece == Piece::Between {
            return false;
        }
        let trial = self.line.at(speed);
        let wanted = trial.at_least(self.low).at_most(self.high);
        if applied == wanted && self.slope == 0.0 {
            return true;
        }
        let off = (applied - wanted).abs();
        let allowed = tolerance.speed / self.reach;
        let beyond = if trial < self.low { Piece::Low } else { Piece::High };
        let (next, allowed) = match self.piece {
            Piece::Between => (beyond, allowed * mass()),
            piece if trial != wanted && piece == beyond => (piece, tolerance.share * wanted.abs()),
            _ => (Piece::Between, (allowed * self.line.weight).at_most(0.5 * (self.high - self.low))),
        };
        if off <= allowed {
            return true;
        }
        let saturated = next != Piece::Between && self.low < self.high && tolerance.cautious;
        let leeway = if next == self.piece { ((trial - wanted) / self.line.weight).abs() } else { tolerance.pace / self.reach };
        self.slope = if saturated { (wanted.abs() / leeway).at_most(self.line.weight) } else { 0.0 };
        self.piece = next;
        self.speed = speed;
        false
    }
}
