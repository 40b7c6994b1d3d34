//! One kick's velocities, by Newton's method with a line search.
//!
//! For given limits of friction, the velocities minimise a convex merit: the kinetic energy of their distance from the free
//! ones, plus a piecewise quadratic penalty for each row. An iteration assumes a piece for each row, solves that linear system
//! exactly, and goes as far towards its solution as lowers the merit. A steady island needs one.
//!
//! Rigid contacts would let each iteration go only a little way. So they also give in proportion to their change of load, as in
//! the proximal method of multipliers (Rockafellar, 1976). After each iteration that goes most of its way, the loads that they
//! give from, and the limits of friction, are brought up to date.

use std::ops::Range;

use super::contact_rows::ContactRows;
use super::island::DirectIsland;
use crate::math::Num;
use crate::model::Joint;
use crate::solve::block::{self, Six};

/// A speed is negligible under this share of the change that the kick makes.
const NEGLIGIBLE_SPEED: f64 = 1e-4;
/// Or if it moves the smallest body by this share of its size in a substep.
const NEGLIGIBLE_TRAVEL: f64 = 1e-9;
/// A kick that has taken under one part in this of the budget is cheap, and is solved more finely.
const CHEAP: f64 = 1000.0;
/// The share of its error, or of its way, that a good iteration leaves. Contacts give by this share of the error if they lose
/// their load, so that they leave no more.
pub(super) const PROGRESS: f64 = 0.2;

/// When an iteration's result is good enough.
pub(super) struct Tolerance {
    /// The kick's.
    pub duration: f64,
    /// The least error that matters, in m/s.
    pub speed: f64,
    /// The share of a body's load by which a contact's force may be off. Friction lags its load by that much.
    pub load_share: f64,
    /// Whether the limits of friction still follow the loads. They may never settle, as in Painlevé's paradox, and with any
    /// fixed limits the solution is one that loses energy.
    pub follows_loads: bool,
}

impl Tolerance {
    /// A negligible share of a force, of its limit or of an arc.
    pub const SHARE: f64 = 0.01;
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
    pub(super) fn find_velocities(&mut self, joints: &[Joint], most: u64) -> Convergence {
        let kick = self.tuning.kick;
        let allowance = self.work..self.work + most * self.cost;
        // Tension and arcs are part of the problem, so they may take as much again.
        let last = allowance.end + most * self.cost;
        let mut result = Convergence { damped: self.tuning.is_damped, ..Convergence::default() };
        if result.damped {
            self.damp();
        }
        let mut model = Model::Guess;
        let mut last_miss = f64::INFINITY;
        loop {
            result.residual = self.settle(model, allowance.clone());
            result.negligible_speed = self.negligible_speed();
            if self.work < last && !kick.closes() && self.absorb_shock(joints, result.damped) {
                model = Model::Present;
                last_miss = f64::INFINITY;
                continue;
            }
            if !kick.closes() {
                self.aim(joints, kick.after);
            }
            if result.damped {
                return result;
            }
            let [arcs, change] = if kick.closes() { [0.0; 2] } else { self.follow_arcs(joints, kick.after) };
            let miss = self.carry_on();
            let least = NEGLIGIBLE_TRAVEL * self.smallest / self.tuning.h;
            let is_close = miss <= (Tolerance::SHARE * arcs.at_least(result.negligible_speed)).at_least(least);
            // Written so that a NaN fails.
            let converges = miss < (1.0 - PROGRESS) * last_miss && self.work < last;
            let is_rough = change < result.negligible_speed.at_least(PROGRESS * arcs);
            if is_close || (is_rough && (!converges || self.work >= allowance.end)) {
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
    fn settle(&mut self, mut model: Model, allowance: Range<u64>) -> f64 {
        let mut regularisation = self.negligible_speed();
        let mut sets_give = model == Model::Guess;
        let mut last_error = f64::INFINITY;
        let mut trust = 1.0;
        loop {
            if model == Model::Same {
                self.iterate_with_factor();
            } else {
                self.iterate(model == Model::Guess, sets_give.then_some(regularisation), trust);
            }
            let tolerance = self.tolerance(&allowance);
            let error = self.review(&tolerance);
            let is_solved = error <= tolerance.speed;
            let share = if is_solved { 1.0 } else { self.search_line() };
            // Written so that a NaN ends it.
            let goes_on = self.work < allowance.end && error > tolerance.speed;
            // A guess's error is the first measure of how much contacts should give.
            sets_give = share >= 1.0 - PROGRESS || model == Model::Guess;
            if sets_give || !goes_on {
                self.update(&tolerance);
            }
            if !goes_on {
                return if is_solved { 0.0 } else { error };
            }
            trust = if share == 1.0 { trust / PROGRESS } else { 1.0 };
            let serves = sets_give && error < PROGRESS * last_error && self.keeps_its_pieces();
            model = if serves { Model::Same } else { Model::Present };
            if sets_give {
                let most = if last_error.is_finite() {
                    regularisation
                } else {
                    PROGRESS * PROGRESS * self.tuning.fastest_correction
                };
                regularisation = (PROGRESS * error).at_most(most).at_least(PROGRESS * tolerance.speed);
                last_error = error;
            }
        }
    }

    /// It loosens with the work and the iterations that the kick has taken of its `allowance`.
    fn tolerance(&self, allowance: &Range<u64>) -> Tolerance {
        let spent = self.work - allowance.start;
        let share = (spent * (2 + spent / self.cost) / 3) as f64 / self.budget as f64;
        let roughness = (CHEAP * spent as f64 / self.budget as f64).at_most(1.0);
        let coarse = self.allowed_gap * share * roughness / self.tuning.h;
        // An error as great as the motion would keep a stack swaying, so a cheap one at rest is solved more finely.
        let fastest = self.bodies.iter().fold(0.0, |most, body| body.linear.length_squared().at_least(most)).sqrt();
        let fine = (coarse * share / Tolerance::SHARE).at_least(Tolerance::SHARE * fastest);
        let afforded = coarse.at_most(fine);
        Tolerance {
            duration: self.tuning.kick.duration(),
            speed: self.negligible_speed().at_least(afforded),
            load_share: roughness * Tolerance::SHARE,
            follows_loads: 3 * spent <= 2 * (allowance.end - allowance.start),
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

    /// Solves a new linear model. With a `regularisation`, the contacts' give is set anew. `trust` is how many
    /// times a body's mass friction's slope may fall short of a damper's.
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
                (linear - body.linear).length_squared()
                    + (angular - body.angular).length_squared() * (body.size * body.size)
            };
            mass.linear * square(mass.free).at_least(square(now))
        });
        let least = NEGLIGIBLE_TRAVEL * self.smallest / self.tuning.h;
        (NEGLIGIBLE_SPEED * (squares.sum::<f64>() / self.mass).sqrt()).at_least(least)
    }

    /// Notes the last iteration's impulses. Returns how far the worst is from the solution, in m/s.
    #[inline(always)]
    fn review(&mut self, tolerance: &Tolerance) -> f64 {
        for (jacobian, patch) in self.system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            patch.apply(&jacobian.speeds);
        }
        self.find_loads(|patch| patch.applied_load() / tolerance.duration);
        let system = &self.system;
        let mut worst = 0.0;
        for (index, joint) in self.joints.iter().enumerate() {
            for row in &mut self.joint_rows[joint.rows.clone()] {
                let coordinate = row.coordinate;
                let speed = system.jacobians[index].speeds[coordinate];
                worst = row.review(speed, tolerance, || system.mass_along(index, coordinate)).at_least(worst);
            }
        }
        for (jacobian, patch) in system.jacobians[self.joints.len()..].iter().zip(&self.patches) {
            let slack = system.movable_ends(jacobian).fold(f64::INFINITY, |least, body| {
                let borne = tolerance.load_share * self.loads[body] * tolerance.duration;
                least.at_most(tolerance.speed * system.masses[body].linear + borne)
            });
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
                    slope +=
                        row.slope([jacobian.previous_speeds[row.coordinate], jacobian.speeds[row.coordinate]], share);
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
    #[inline(always)]
    pub(super) fn find_loads(&mut self, load: impl Fn(&ContactRows) -> f64) {
        self.loads.clear();
        self.loads.resize(self.system.masses.len(), 0.0);
        for (jacobian, patch) in self.system.jacobians[self.joints.len()..].iter().zip(&self.patches) {
            for body in self.system.movable_ends(jacobian) {
                self.loads[body] = self.loads[body].at_least(load(patch));
            }
        }
    }
}
