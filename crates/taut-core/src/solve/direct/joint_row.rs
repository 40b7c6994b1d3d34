//! What acts on one coordinate of a joint: `impulse = clamp(base + weight · (target − speed), low, high)`.

use super::newton::Tolerance;
use super::tuning::{Penalty, Target, Tuning};
use crate::Real;
use crate::constraint::limit::Stop;
use crate::math::Num;
use crate::model::Drive;

pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// The play of a joint that closes a loop, as a share of the island's extent: a few roundings of a stored pose.
const PLAY: f64 = 8.0 * Real::EPSILON as f64;

/// Which piece of a row's law is in force.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Piece {
    Low,
    #[default]
    Between,
    /// Between the bounds, on a servo's cap of speed.
    Capped,
    High,
}

#[derive(Clone, Copy, Debug, Default)]
struct Line {
    base: f64,
    weight: f64,
    target: Target,
    /// Whether each solution's impulse becomes the next one's `base`: the method of multipliers.
    carries: bool,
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
    /// A servo pushes no harder than a drive at its top speed would.
    cap: Option<Line>,
    /// The bounds of the impulse.
    low: f64,
    high: f64,
    /// The travel, in m, that one unit of the coordinate stands for.
    reach: f64,
    piece: Piece,
    /// The impulses of the latest iteration and of the one before. Either may be past a bound.
    pub applied: f64,
    previous: f64,
    /// On a bound, the slope of the linear model, and the speed at which it gives the bound.
    slope: f64,
    speed: f64,
}

/// A coordinate's place in its joint, its speed before the kick, and the force that a row last exerted on it.
#[derive(Clone, Copy)]
pub struct RowStart {
    pub coordinate: usize,
    pub speed: f64,
    /// The most by which the joint's arcs may have been off, in m/s.
    pub arc_error: f64,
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
    pub fn rigid_on(&self, start: RowStart) -> Penalty {
        let reach = self.reach(start);
        Penalty { weight: self.rigid.weight * reach * reach, ..self.rigid }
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
        let mut row = self.row(start, self.rigid_on(start).weight, speed, bounds);
        row.line.base = start.force * self.kick.duration();
        row.line.carries = true;
        row
    }

    /// A rigid row that brings `error` to zero. If it is `exact` it starts from its last force, and else it is a stiff spring.
    /// Under a gross error it is neither: that may be a jam, in which either would build up great forces.
    fn hold(&self, start: RowStart, error: f64, exact: bool, bounds: [f64; 2]) -> JointRow {
        let mut row = JointRow { holds: true, ..self.drive(start, 0.0, bounds) };
        let is_gross = error.abs() * row.reach > self.gross_error;
        let is_spring = self.is_strained || !(exact || self.kick.closes());
        let bearing = if is_spring { (row.line.base / row.line.weight).abs() } else { 0.0 };
        if is_gross || is_spring {
            row.line = Line { base: 0.0, carries: false, ..row.line };
        }
        if !self.kick.closes() {
            let wanted = (-self.rigid.rate * error).within(self.fastest_correction / row.reach);
            // What bears a load, or makes up for the last arc's error, is part of the motion and stays in the velocities.
            let speed = wanted.within(if self.is_strained { 0.0 } else { bearing + start.arc_error / row.reach });
            row.line.target = Target { speed, correction: wanted - speed };
        }
        row
    }

    /// Holds a coordinate where `error` is zero. A lock in a tree can be `exact`; in a loop, rounding would stress it.
    pub fn lock(&self, start: RowStart, error: f64, exact: bool) -> JointRow {
        self.hold(start, error, exact, UNBOUNDED)
    }

    /// Locks a coordinate of a joint that closes a loop. Such rows are often redundant, so any misfit stresses the loop, and
    /// stress calls for shorter drifts. Those stiffen a row only once its error counts, and a little play takes up rounding.
    pub fn closing_lock(&self, start: RowStart, error: f64) -> JointRow {
        let reach = self.reach(start);
        let error = error - error.within(PLAY * self.extent / reach);
        let shortening = self.h / self.usual_h;
        let share = (shortening * shortening).at_least(error.abs() * reach / (Tolerance::SHARE * self.gross_error));
        let rigid = Penalty { weight: self.rigid.weight * share.at_most(1.0), ..self.rigid };
        Self { rigid, ..*self }.lock(start, error, false)
    }

    /// As [`Self::lock`], for a coordinate of any units that changes by `gain` when a body moves by a metre. If it has
    /// `play`, the row is the stop that it is on or heading for.
    pub fn scaled_lock(&self, start: RowStart, error: f64, play: f64, gain: f64) -> JointRow {
        let rigid = Penalty { weight: self.rigid.weight * (gain * gain).reciprocal_or_zero(), ..self.rigid };
        let scaled = Self {
            rigid,
            fastest_correction: self.fastest_correction * gain,
            gross_error: self.gross_error * gain,
            ..*self
        };
        let row = if play > 0.0 {
            let stop = if error + start.speed * self.horizon() < 0.0 { Stop::Lower } else { Stop::Upper };
            let start = RowStart { force: stop.signed(stop.signed(start.force).at_least(0.0)), ..start };
            scaled.limit(start, stop, error, &Drive::FREE.with_limits(-play as Real, play as Real))
        } else {
            scaled.lock(start, error, false)
        };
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
        let mut row = self.hold(start, stop.signed(gap.at_most(0.0)), true, if is_ahead { [0.0; 2] } else { bounds });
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
        let scale = (self.rigid_on(start).weight / (duration * (h * spring.stiffness + spring.damping))).at_most(1.0);
        let stiffness = spring.stiffness * scale;
        let implicit = (0.25 * h * spring.damping * own_mass.reciprocal_or_zero()).at_most(1.0);
        let damping = (spring.damping * scale + implicit * h * stiffness) * duration;
        let [before, after] =
            [self.kick.before, self.kick.after].map(|drift| 0.25 * (1.0 - implicit) * drift * drift * stiffness);
        let mut row = self.row(start, after + 0.5 * (1.0 + implicit) * damping, 0.0, bounds);
        row.line.base = spring.force * scale * duration + (before - 0.5 * (1.0 - implicit) * damping) * start.speed;
        row
    }

    /// A servo's row that never pushes its coordinate past `speed`.
    pub fn capped(&self, start: RowStart, row: JointRow, speed: f64) -> JointRow {
        JointRow { cap: Some(self.drive(start, speed, UNBOUNDED).line), ..row }
    }
}

impl JointRow {
    /// A row that has yet to be built, and last exerted `force`.
    pub fn remembered(force: f64) -> Self {
        Self { force, ..Self::default() }
    }

    /// An unbounded row with a further impulse of −`armature` × (speed − the speed before the kick).
    pub fn with_armature(mut self, start: RowStart, armature: f64) -> Self {
        self.line.weight += armature;
        self.line.base += armature * start.speed;
        self
    }

    /// The piece and the impulse that a speed asks for.
    #[inline(always)]
    fn law(&self, speed: f64) -> (Piece, f64) {
        let mut found = (Piece::Between, self.line.at(speed));
        if let Some(cap) = self.cap.filter(|cap| (cap.at(speed) - found.1) * 1f64.copysign(cap.target.speed) < 0.0) {
            found = (Piece::Capped, cap.at(speed));
        }
        match found.1 {
            impulse if impulse >= self.high => (Piece::High, self.high),
            impulse if impulse <= self.low => (Piece::Low, self.low),
            _ => found,
        }
    }

    /// The line of a piece that is between the bounds.
    #[inline(always)]
    fn line_of(&self, piece: Piece) -> &Line {
        self.cap.as_ref().filter(|_| piece == Piece::Capped).unwrap_or(&self.line)
    }

    #[inline(always)]
    fn is_linear(&self) -> bool {
        self.low == f64::NEG_INFINITY && self.high == f64::INFINITY && self.cap.is_none()
    }

    pub fn is_lock(&self) -> bool {
        self.holds && self.is_linear()
    }

    /// Guesses the piece from the last force and the present speed. `mass` gives the least that the coordinate could move.
    #[inline(always)]
    pub fn guess(&mut self, speed: f64, duration: f64, mass: impl Fn() -> f64) {
        self.applied = self.force * duration;
        if self.is_linear() {
            return;
        }
        let (piece, bound) = self.law(speed);
        self.piece = piece;
        if matches!(piece, Piece::Low | Piece::High) && self.low < self.high {
            let was_there = (self.force * duration - bound).abs() <= Tolerance::SHARE * bound.abs();
            let falls_short = || (self.line.at(speed) / (1.0 + self.line.weight / mass())).abs() > bound.abs();
            if self.line.target.correction != 0.0 || !(was_there || (bound != 0.0 && falls_short())) {
                self.piece = Piece::Between;
            }
        }
    }

    /// Chooses the piece for a new factor. A bound has a damper's slope, as friction does, until the impulse has come to it.
    #[inline(always)]
    pub fn linearise(&mut self, speed: f64) {
        let (piece, bound) = self.law(speed);
        self.piece = piece;
        self.speed = speed;
        self.slope = 0.0;
        if matches!(piece, Piece::Low | Piece::High) && (self.high - self.low).is_finite() {
            let middle = 0.5 * (self.low + self.high);
            let lacking = ((bound - self.applied) * (bound - middle).reciprocal_or_zero()).at_least(0.0).at_most(1.0);
            let share = (bound - middle) * (self.line.at(speed) - middle).reciprocal_or_zero();
            self.slope = self.line.weight * lacking * share.at_least(0.0).at_most(1.0);
        }
    }

    #[inline(always)]
    pub fn keeps_its_piece(&self, speed: f64) -> bool {
        self.slope == 0.0 && self.law(speed).0 == self.piece
    }

    /// The impulse and the weight of the linear model.
    #[inline(always)]
    pub fn modelled(&self, speed: f64) -> (f64, f64) {
        let eased = self.slope * (self.speed - speed);
        match self.piece {
            Piece::Low => (self.low + eased, self.slope),
            Piece::High => (self.high + eased, self.slope),
            piece => (self.line_of(piece).at(speed), self.line_of(piece).weight),
        }
    }

    /// Notes the impulse of an iteration that ended at this speed. Returns how far it is from the solution, in m/s.
    /// `mass` gives the least that the coordinate could move.
    #[inline(always)]
    pub fn review(&mut self, speed: f64, tolerance: &Tolerance, mass: impl Fn() -> f64) -> f64 {
        self.previous = self.applied;
        self.applied = self.modelled(speed).0;
        let (piece, wanted) = self.law(speed);
        if self.applied == wanted {
            return 0.0;
        }
        // Either the impulse is off, or, if that is within the bounds, the speed is.
        let slack = tolerance.speed * mass() / self.reach + Tolerance::SHARE * wanted.abs();
        let by_impulse = (self.applied - wanted).abs() * tolerance.speed / slack;
        let line = self.line_of(piece);
        let by_speed = (line.at(speed) - self.applied).abs() * self.reach / line.weight;
        let is_within =
            (self.low..=self.high).contains(&self.applied) && (self.cap.is_none() || piece == Piece::Capped);
        if is_within { by_speed.at_most(by_impulse) } else { by_impulse }
    }

    /// Its part of the merit's slope, a `share` of the way from the speed before the iteration to that after.
    #[inline(always)]
    pub fn slope(&self, [before, after]: [f64; 2], share: f64) -> f64 {
        let speed = before + (after - before) * share;
        if self.is_linear() { 0.0 } else { (self.modelled(speed).0 - self.law(speed).1) * (after - before) }
    }

    /// Keeps only this share of the last iteration.
    #[inline(always)]
    pub fn shorten(&mut self, share: f64) {
        self.applied = self.previous + (self.applied - self.previous) * share;
    }

    /// Makes the latest impulse its force.
    #[inline(always)]
    pub fn update(&mut self, duration: f64) {
        self.force = self.applied.at_least(self.low).at_most(self.high) / duration;
    }

    /// Makes ready for another solution at this speed. Returns how far off the last one was, in m/s.
    #[inline(always)]
    pub fn carry_on(&mut self, speed: f64) -> f64 {
        let bounded = self.applied.at_least(self.low).at_most(self.high);
        if self.line.carries {
            self.line.base = bounded;
        }
        let is_stiff = self.holds || self.line.carries;
        if is_stiff { (self.law(speed).1 - bounded).abs() * self.reach / self.line.weight } else { 0.0 }
    }

    /// In N at its reach, unless it only holds.
    pub fn driving_force(&self) -> f64 {
        if self.holds { 0.0 } else { self.force.abs() * self.reach.reciprocal_or_zero() }
    }

    /// The travel that a speed of its coordinate stands for, if it holds that coordinate now.
    #[inline(always)]
    pub fn held_speed(&self, speed: f64) -> f64 {
        if self.piece == Piece::Between { speed.abs() * self.reach } else { 0.0 }
    }

    /// The speed at which it corrects an error of position, in m/s.
    #[inline(always)]
    pub fn correction_speed(&self) -> f64 {
        self.line.target.correction.abs() * self.reach
    }

    /// The split impulse that corrects its position, if that is at over `least_speed`.
    #[inline(always)]
    pub fn split_impulse(&self, least_speed: f64) -> f64 {
        let Line { weight, target, .. } = self.line;
        let corrects = self.piece == Piece::Between && target.correction.abs() * self.reach > least_speed;
        if corrects { weight * target.correction } else { 0.0 }
    }
}
