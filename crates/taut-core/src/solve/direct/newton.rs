//! One kick's velocities, by Newton's method with a line search.
//!
//! For given limits of friction, the velocities minimise a convex merit: the kinetic energy of their distance from the free
//! ones, plus a piecewise quadratic penalty for each row. An iteration assumes a piece for each row, solves that linear system
//! exactly, and goes as far towards its solution as lowers the merit. A steady island needs one.
//!
//! Rigid contacts would let each iteration go only a little way. So they also give in proportion to their change of load, as in
//! the proximal method of multipliers (Rockafellar, 1976). After each iteration that goes most of its way, the loads that they
//! give from, and the limits of friction, are brought up to date.

use super::block::{self, Six};
use super::island::DirectIsland;
use crate::math::Num;
use crate::model::Joint;

/// A speed is negligible under this share of the change that the kick makes.
const NEGLIGIBLE_SPEED: f64 = 1e-3;
/// Or if it moves the smallest body by this share of its size in a substep.
const NEGLIGIBLE_TRAVEL: f64 = 1e-9;
/// Contacts give by this share of the error if they lose their load, and an iteration must cut the error to it for its factor
/// to serve again.
const PROGRESS: f64 = 0.2;
/// An iteration that goes this share of its way has solved its problem well enough.
const MOST_OF_THE_WAY: f64 = 0.75;
/// An arc is close enough within this share of the greatest.
pub(super) const ARC_SHARE: f64 = 0.02;

/// When an iteration's result is good enough.
pub(super) struct Tolerance {
    /// The kick's.
    pub duration: f64,
    /// The least error that matters, in m/s.
    pub speed: f64,
    /// Whether the limits of friction still follow the loads. They may never settle, as in Painlevé's paradox, and with any
    /// fixed limits the solution is one that loses energy.
    pub follows_loads: bool,
}

impl Tolerance {
    /// A negligible share of a force, or of its limit.
    pub const SHARE: f64 = 0.005;
    pub const AT_LIMIT: f64 = 1.0 - 2.0 * Self::SHARE;
}

/// How a kick's solution went.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Convergence {
    /// How far off it was left, in m/s. Zero if it was reached.
    pub residual: f64,
    /// Whether the arcs could not be followed, so that the kick was damped.
    pub damped: bool,
    pub negligible_speed: f64,
}

/// Which linear model an iteration uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Model {
    /// The pieces with which the kick started.
    Guess,
    /// Those of the present velocities.
    Present,
    /// The last one's, and so its factor.
    Same,
}

impl DirectIsland {
    /// Spends about `most` factorisations, and leaves the bodies aimed by the result.
    #[inline(always)]
    pub(super) fn find_velocities(&mut self, joints: &[Joint], most: u32) -> Convergence {
        let kick = self.tuning.kick;
        let start = self.work;
        let end = start + u64::from(most) * self.cost;
        let mut result = Convergence::default();
        let mut model = Model::Guess;
        let mut last_miss = f64::INFINITY;
        loop {
            result.residual = self.settle(model, start..end);
            result.negligible_speed = self.negligible_speed();
            let is_spent = self.work >= end;
            // The inertia from tension is part of the problem, so it is found even past the allowance.
            let may_go_on = self.work < end + (end - start);
            if may_go_on && !kick.closes() && self.absorb_shock(joints, result.damped) {
                model = Model::Present;
                last_miss = f64::INFINITY;
                continue;
            }
            let [mut arcs, mut change] = [0.0; 2];
            if !kick.closes() {
                self.aim(joints, kick.after);
                if result.damped {
                    return result;
                }
                [arcs, change] = self.follow_arcs(joints, kick.after);
            }
            let miss = self.carry_on();
            let least = NEGLIGIBLE_TRAVEL * self.smallest / self.tuning.h;
            if miss <= (ARC_SHARE * arcs).at_least(Tolerance::SHARE * result.negligible_speed).at_least(least) {
                return result;
            }
            // Written so that a NaN fails.
            let converges = miss < MOST_OF_THE_WAY * last_miss;
            if (converges && is_spent && (!may_go_on || miss < PROGRESS * arcs)) || (!converges && change < result.negligible_speed.at_least(PROGRESS * arcs)) {
                return result;
            }
            if !converges {
                result.damped = true;
                self.damp();
            }
            last_miss = miss;
            model = if converges { Model::Same } else { Model::Present };
        }
    }

    /// Iterates until the rows are solved, or the step's work is past `allowance`. Returns the error that is left, or zero.
    #[inline(always)]
    fn settle(&mut self, mut model: Model, allowance: std::ops::Range<u64>) -> f64 {
        let duration = self.tuning.kick.duration();
        let mut regularisation = self.negligible_speed();
        let mut last_error = f64::INFINITY;
        let mut is_updated = true;
        let mut trust = 1.0;
        loop {
            if model == Model::Same {
                self.iterate_with_factor();
            } else {
                self.iterate(model == Model::Guess, (model == Model::Guess || (is_updated && last_error.is_finite())).then_some(regularisation), trust);
            }
            let follows_loads = 3 * (self.work - allowance.start) <= 2 * (allowance.end - allowance.start);
            let afforded = crate::knob(6, 1.0) * self.travel_per_work * (self.work - allowance.start) as f64 * (1.0 + crate::knob(7, 0.0) * ((self.work - allowance.start) / self.cost) as f64) / self.tuning.h;
            let tolerance = Tolerance { duration, speed: self.negligible_speed().at_least(afforded), follows_loads };
            let error = self.review(&tolerance);
            let is_solved = error <= tolerance.speed;
            let share = if is_solved { 1.0 } else { self.search_line() };
            crate::trace!(3; "    same {} work {} share {share:.3} error {error:.2e} speed {:.2e} reg {regularisation:.1e}", model == Model::Same, self.work, tolerance.speed); // TRACE
            // Written so that a NaN ends it.
            let goes_on = self.work < allowance.end && error > tolerance.speed;
            // A guess says nothing of how much contacts should give, so its error is the first measure of that.
            is_updated = share >= MOST_OF_THE_WAY || model == Model::Guess;
            if is_updated || !goes_on {
                self.update(&tolerance);
            }
            if !goes_on {
                return if is_solved { 0.0 } else { error };
            }
            trust = if share == 1.0 { crate::knob(5, 4.0) * trust } else { 1.0 };
            let serves = is_updated && error < PROGRESS * last_error && self.keeps_its_pieces();
            model = if serves { Model::Same } else { Model::Present };
            if is_updated {
                let most = if last_error.is_finite() { regularisation } else { self.tuning.fastest_correction * PROGRESS * PROGRESS };
                regularisation = (PROGRESS * error).at_most(most).at_least(PROGRESS * tolerance.speed);
                last_error = error;
            }
        }
    }

    /// Makes the joints' rows ready for another iteration. Returns how far off the last one was, in m/s.
    #[inline(always)]
    fn carry_on(&mut self) -> f64 {
        let mut miss = 0.0;
        for (joint, jacobian) in self.joints.iter().zip(&self.system.jacobians) {
            for row in &mut self.joint_rows[joint.rows.clone()] {
                miss = row.carry_on(jacobian.speeds[row.coordinate]).at_least(miss);
            }
        }
        miss
    }

    /// A joint's modelled impulses at the present velocities, and how they fall as its speeds rise.
    #[inline(always)]
    fn joint_response(&self, index: usize) -> [Six; 2] {
        let joint = &self.joints[index];
        let speeds = &self.system.jacobians[index].speeds;
        let mut impulses = [0.0; 6];
        let mut weights = [0.0; 6];
        for row in &self.joint_rows[joint.rows.clone()] {
            let (impulse, weight) = row.modelled(speeds[row.coordinate]);
            impulses[row.coordinate] += impulse;
            weights[row.coordinate] += weight;
        }
        if let Some(sway) = &joint.sway {
            impulses[..2].copy_from_slice(&[sway.impulse(0, speeds), sway.impulse(1, speeds)]);
            weights[..2].fill(sway.mass);
        }
        [impulses, weights]
    }

    /// Solves a new linear model. With a `regularisation`, the contacts' give is set anew.
    #[inline(always)]
    fn iterate(&mut self, guess: bool, regularisation: Option<f64>, trust: f64) {
        self.system.begin();
        for index in 0..self.joints.len() {
            let speeds = &self.system.jacobians[index].speeds;
            for row in self.joint_rows[self.joints[index].rows.clone()].iter_mut().filter(|_| !guess) {
                row.linearise(speeds[row.coordinate]);
            }
            let [impulses, weights] = self.joint_response(index);
            self.system.add_joint(index, &impulses, &weights);
        }
        let system = &mut self.system;
        for (jacobian, patch) in (self.joints.len()..).zip(&mut self.patches) {
            regularisation.into_iter().for_each(|regularisation| patch.regularise(regularisation));
            if let Some(response) = patch.linearise(&system.jacobians[jacobian].speeds, guess, trust) {
                system.add_patch(jacobian, &response);
            }
        }
        system.decompose();
        system.take_step();
        self.work += self.cost;
    }

    /// An iteration with the last one's factor, for when no piece has changed: an arc has, or a sliding foot's load.
    #[inline(always)]
    fn iterate_with_factor(&mut self) {
        self.system.restart();
        for index in 0..self.joints.len() {
            let [impulses, _] = self.joint_response(index);
            self.system.push(index, &impulses);
        }
        for (jacobian, patch) in (self.joints.len()..).zip(&mut self.patches).filter(|(_, patch)| patch.is_modelled) {
            self.system.push(jacobian, &patch.recentre(&self.system.jacobians[jacobian].speeds));
        }
        self.system.take_step();
        self.work += (self.system.ends.len() + self.system.masses.len()) as u64;
    }

    /// A small share of the changes of speed in this kick, with or without the constraints.
    fn negligible_speed(&self) -> f64 {
        let changes = self.bodies.iter().zip(&self.system.masses).zip(&self.system.velocities);
        let squares = changes.map(|((body, mass), &now)| {
            let square = |to| {
                let (linear, angular) = block::split(to);
                (linear - body.linear).length_squared() + (angular - body.angular).length_squared() * (body.size * body.size)
            };
            mass.linear * square(mass.free).at_least(square(now))
        });
        let least = NEGLIGIBLE_TRAVEL * self.smallest / self.tuning.h;
        (NEGLIGIBLE_SPEED * (squares.sum::<f64>() / self.mass).sqrt()).at_least(least)
    }

    /// Notes the last iteration's impulses. Returns how far the worst is from the solution, in m/s.
    #[inline(always)]
    fn review(&mut self, tolerance: &Tolerance) -> f64 {
        let system = &self.system;
        let mut worst = 0.0;
        for (index, joint) in self.joints.iter().enumerate() {
            for row in &mut self.joint_rows[joint.rows.clone()] {
                let coordinate = row.coordinate;
                let speed = system.jacobians[index].speeds[coordinate];
                worst = row.review(speed, tolerance, || system.mass_along(index, coordinate)).at_least(worst);
            }
        }
        for (jacobian, patch) in system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            let slack = system.movable_ends(jacobian).fold(f64::INFINITY, |least, body| {
                let borne = Tolerance::SHARE * self.loads[body] * tolerance.duration;
                least.at_most(tolerance.speed * system.masses[body].linear + borne)
            });
            patch.apply(&jacobian.speeds);
            worst = patch.error(&jacobian.speeds, slack, tolerance).at_least(worst);
        }
        worst
    }

    /// Goes back along the last iteration to where the merit is least, and returns the share that is kept.
    ///
    /// The merit's slope is the linear model's, plus the sum over the rows of (modelled impulse − wanted impulse) × change of
    /// speed. It rises all the way, and its zero is found by halving.
    fn search_line(&mut self) -> f64 {
        let slope = |share: f64| {
            let jacobians = &self.system.jacobians;
            let mut slope = (share - 1.0) * self.system.descent;
            for (joint, jacobian) in self.joints.iter().zip(jacobians) {
                for row in &self.joint_rows[joint.rows.clone()] {
                    slope += row.slope([jacobian.previous_speeds[row.coordinate], jacobian.speeds[row.coordinate]], share);
                }
            }
            for (patch, jacobian) in self.patches.iter().zip(&jacobians[self.joints.len()..]) {
                slope += patch.slope([&jacobian.previous_speeds, &jacobian.speeds], share);
            }
            slope
        };
        let mut trials = 1;
        let mut high = (1.0, slope(1.0));
        if high.1 > 0.0 {
            let mut low = (0.0, slope(0.0));
            let enough = -PROGRESS * PROGRESS * low.1;
            // Ending just past the least puts the row that stopped it on its new piece.
            while high.1 > enough && enough > 0.0 && trials < f32::MANTISSA_DIGITS {
                let secant = low.0 + (high.0 - low.0) * (0.5 * enough - low.1) / (high.1 - low.1);
                let share = if trials % 2 == 1 { secant } else { 0.5 * (low.0 + high.0) };
                let found = (share, slope(share));
                *(if found.1 < 0.0 { &mut low } else { &mut high }) = found;
                trials += 1;
            }
            high.0 = if enough > 0.0 { high.0 } else { 0.0 };
            self.system.shorten(high.0);
            self.joint_rows.iter_mut().for_each(|row| row.shorten(high.0));
            self.patches.iter_mut().for_each(|patch| patch.shorten(high.0));
        }
        self.work += u64::from(trials) * self.system.jacobians.len() as u64 / 2;
        high.0
    }

    /// Makes the latest impulses the rows' forces.
    #[inline(always)]
    fn update(&mut self, tolerance: &Tolerance) {
        self.joint_rows.iter_mut().for_each(|row| row.update(tolerance.duration));
        self.patches.iter_mut().for_each(|patch| patch.update(tolerance));
        self.find_loads();
    }

    fn keeps_its_pieces(&self) -> bool {
        let jacobians = &self.system.jacobians;
        let mut joints = self.joints.iter().zip(jacobians);
        let mut patches = self.patches.iter().zip(&jacobians[self.joints.len()..]);
        joints.all(|(joint, jacobian)| {
            self.joint_rows[joint.rows.clone()].iter().all(|row| row.keeps_its_piece(jacobian.speeds[row.coordinate]))
        }) && patches.all(|(patch, jacobian)| patch.keeps_its_pieces(&jacobian.speeds))
    }

    /// Finds the greatest contact force on each body.
    pub(super) fn find_loads(&mut self) {
        self.loads.clear();
        self.loads.resize(self.system.masses.len(), 0.0);
        for (jacobian, patch) in self.system.jacobians[self.joints.len()..].iter().zip(&self.patches) {
            for body in self.system.movable_ends(jacobian) {
                self.loads[body] = self.loads[body].at_least(patch.load());
            }
        }
    }
}
