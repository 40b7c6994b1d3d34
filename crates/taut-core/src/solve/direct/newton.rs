//! One kick's velocities, by a semismooth Newton method.
//!
//! Every row is piecewise linear, or nearly. Each iteration assumes a piece for each, solves the linear system exactly, and
//! lets every row that finds itself on the wrong piece change at once: the primal-dual active set method. A steady island
//! needs one iteration.
//!
//! Alone, that method runs wild in a pile. So each iteration is also drawn towards the one before, as in the proximal
//! method of multipliers, by two terms that vanish at the solution. A contact gives way in proportion to its change of
//! load, so that no force can throw a body faster than the *regularisation*, a speed that shrinks with the error. And a body
//! under far more load than its weight gets a *proximal mass*, so that no wedge can. An unfinished solution is then a little soft
//! and sluggish, and the next substep carries on from it.

use super::block::{self, Six};
use super::island::DirectIsland;
use super::step::FEWEST_ITERATIONS;
use crate::math::Num;
use crate::model::Joint;

/// A speed is negligible under this share of the change that the substep makes.
const NEGLIGIBLE_SPEED: f64 = 3e-3;
/// Or if it moves the smallest body by this share of its size in a substep.
const NEGLIGIBLE_TRAVEL: f64 = 1e-9;
/// A force is close enough within this share of its limit.
const NEGLIGIBLE_SHARE: f64 = 0.01;
/// Both tolerances grow with the iteration's number, up to this factor. They grow as its square if an iteration takes over
/// this many block products.
const LOOSEST: f64 = 25.0;
const CHEAP: u64 = 300;
/// A contact may be off by this share of what friction may, counted on the greatest load that its bodies bear.
const LOAD_SHARE: f64 = 0.3;
/// The regularisation starts at this many negligible speeds,
const FIRST_REGULARISATION: f64 = 3.0;
/// shrinks by this factor in each iteration,
const REGULARISATION_DECAY: f64 = 0.3;
/// unless that is under this share of the error,
const REGULARISATION_OF_ERROR: f64 = 0.1;
/// and never passes this share of the island's pace.
const MOST_REGULARISATION: f64 = 0.05;
/// A body's load could change its speed by the island's pace over this, at most, in one iteration.
const PROXIMAL_MASS: f64 = 0.3;
/// In a pile at rest, rounding alone always has some contact on the edge of letting go. So one with more than this many
/// patches, in which nothing moves at this share of its pace, leaves errors of this many negligible speeds to the next
/// substep.
const PILE_PATCHES: usize = 32;
const CALM_SPEED: f64 = 0.01;
const CALM_ERROR: f64 = 5.0;
/// An arc is close enough within this share of the greatest.
const ARC_SHARE: f64 = 0.02;

/// When an iteration's result is good enough.
pub(super) struct Tolerance {
    /// The kick's.
    pub duration: f64,
    /// The least error that matters, in m/s.
    pub speed: f64,
    /// A negligible share of a force's limit.
    pub share: f64,
    /// Whether plain changes of piece have had their chance.
    pub cautious: bool,
    /// How fast a force on its bound may move a body before it is checked again, in m/s.
    pub pace: f64,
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

impl DirectIsland {
    /// Factors about `most` times, and leaves the bodies aimed by the result. `troubled` says that the last kick did not
    /// reach its solution.
    #[inline(always)]
    pub(super) fn find_velocities(&mut self, joints: &[Joint], most: u32, troubled: bool) -> Convergence {
        let kick = self.tuning.kick;
        let pace = self.pace();
        let mut regularisation = FIRST_REGULARISATION * self.negligible_speed();
        let mut result = Convergence::default();
        // Factors in all, those for a change of pieces, and uses of the present one.
        let mut factors = 0;
        let mut iteration = 0;
        let mut uses = 0;
        let mut last_miss = f64::INFINITY;
        let mut keeps_factor = false;
        loop {
            if std::mem::take(&mut keeps_factor) {
                uses += 1;
                self.resolve();
            } else {
                factors += 1;
                uses = 1;
                if iteration > 0 || troubled {
                    self.add_proximal_mass(pace);
                }
                self.iterate(regularisation.at_most(MOST_REGULARISATION * pace));
            }
            let loose = if self.cost > CHEAP { (iteration + 1) * (iteration + 1) } else { iteration + 1 };
            let loose = f64::from(loose).at_most(LOOSEST);
            let speed = loose * self.negligible_speed();
            let share = loose * NEGLIGIBLE_SHARE;
            let tolerance = Tolerance { duration: kick.duration(), speed, share, cautious: iteration > 1, pace };
            let rows_settled = self.review_rows(&tolerance);
            let error = self.review_patches(&tolerance).at_least(if rows_settled { 0.0 } else { speed });
            let kept_pieces = rows_settled && self.patches.iter().all(|patch| patch.kept_its_pieces);
            let is_calm = || factors == 1 && rows_settled && error < CALM_ERROR * speed && self.is_calm_pile(pace);
            let settled = error < speed || is_calm();
            let is_spent = factors >= 2 * most || (!settled && iteration + 1 >= most);
            crate::trace!(3; "    factors {factors} iteration {iteration} uses {uses} rows {rows_settled} error {error:.2e} speed {speed:.2e} last_miss {last_miss:.2e}"); // TRACE
            result.negligible_speed = speed;
            // A motor that has yet to find its cap makes a shock that is not real.
            if (rows_settled || is_spent) && factors < 2 * most && !kick.closes() && self.absorb_shock(joints, result.damped) {
                last_miss = f64::INFINITY;
                continue;
            }
            if !(settled || is_spent) {
                keeps_factor = kept_pieces && iteration == 0 && !troubled && uses <= FEWEST_ITERATIONS;
                iteration += u32::from(!keeps_factor);
                if !keeps_factor {
                    regularisation = (REGULARISATION_DECAY * regularisation).at_least(REGULARISATION_OF_ERROR * error.at_least(speed));
                }
                continue;
            }
            result.residual = if settled { 0.0 } else { error };
            if !kick.closes() {
                self.aim(joints, kick.after);
            }
            if result.damped || !settled {
                return result;
            }
            let arcs = if kick.closes() { 0.0 } else { self.follow_arcs(joints, kick.after) };
            let miss = self.carry_on();
            let least = NEGLIGIBLE_TRAVEL * self.smallest / self.tuning.h;
            if miss <= (crate::knob(3, ARC_SHARE) * arcs).at_least(0.01 * speed).at_least(least) {
                return result;
            }
            // Written so that a NaN fails.
            let converges = miss < 0.75 * last_miss && !is_spent;
            if !converges && (kick.closes() || miss < speed) {
                return result;
            }
            if !converges {
                result.damped = true;
                self.damp();
            }
            last_miss = miss;
            keeps_factor = converges && kept_pieces;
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

    /// A joint's impulses at the present velocities, and how they fall as its speeds rise.
    #[inline(always)]
    fn joint_response(&self, index: usize) -> [Six; 2] {
        let joint = &self.joints[index];
        let speeds = &self.system.jacobians[index].speeds;
        let mut impulses = [0.0; 6];
        let mut weights = [0.0; 6];
        for row in &self.joint_rows[joint.rows.clone()] {
            let (impulse, weight) = row.respond(speeds[row.coordinate]);
            impulses[row.coordinate] += impulse;
            weights[row.coordinate] += weight;
        }
        if let Some(sway) = &joint.sway {
            impulses[..2].copy_from_slice(&[sway.impulse(0, speeds), sway.impulse(1, speeds)]);
            weights[..2].fill(sway.mass);
        }
        [impulses, weights]
    }

    #[inline(always)]
    fn iterate(&mut self, regularisation: f64) {
        self.system.begin();
        for index in 0..self.joints.len() {
            let [impulses, weights] = self.joint_response(index);
            self.system.add_joint(index, &impulses, &weights);
        }
        let system = &mut self.system;
        let duration = self.tuning.kick.duration();
        for (jacobian, patch) in (self.joints.len()..).zip(&mut self.patches).filter(|(_, patch)| patch.is_active()) {
            let response = patch.respond(&system.jacobians[jacobian].speeds, duration, regularisation);
            system.add_patch(jacobian, &response);
        }
        system.decompose();
        system.advance();
        system.measure();
        self.work += self.cost;
    }

    /// An iteration with the last one's factor, for when no piece has changed: an arc has, or a sliding foot's load.
    #[inline(always)]
    fn resolve(&mut self) {
        self.system.restart();
        for index in 0..self.joints.len() {
            let [impulses, _] = self.joint_response(index);
            self.system.push(index, &impulses);
        }
        let duration = self.tuning.kick.duration();
        for (jacobian, patch) in (self.joints.len()..).zip(&self.patches).filter(|(_, patch)| patch.is_active()) {
            self.system.push(jacobian, &patch.impulses(&self.system.jacobians[jacobian].speeds, duration));
        }
        self.system.advance();
        self.system.measure();
        self.work += (self.system.ends.len() + self.system.masses.len()) as u64;
    }

    /// Adds mass to the bodies whose load is more than their own momentum, or the island's pace, could account for.
    fn add_proximal_mass(&mut self, pace: f64) {
        for ((mass, load), body) in self.system.masses.iter_mut().zip(&self.loads).zip(&self.bodies) {
            mass.proximal = (PROXIMAL_MASS * load * self.tuning.h / (mass.linear * (pace + body.linear.length()))
                - 1.0)
                .at_least(0.0);
        }
    }

    fn is_calm_pile(&self, pace: f64) -> bool {
        let slow = |velocity: &Six| block::split(*velocity).0.length() < CALM_SPEED * pace;
        self.patches.len() > PILE_PATCHES && self.system.velocities.iter().all(slow)
    }

    /// The speed of whatever drives the island: its mass, a kinematic body, or a fall from its own height.
    fn pace(&self) -> f64 {
        let (movable, driven) = self.bodies.split_at(self.system.masses.len());
        let mean = movable.iter().map(|body| body.mass * body.linear.length_squared()).sum::<f64>() / self.mass;
        let least = self.tuning.fastest_correction / 3.0;
        driven.iter().fold(mean, |most, body| most.at_least(body.linear.length_squared())).sqrt().at_least(least)
    }

    /// A small share of the changes of speed in this substep, with or without the constraints.
    fn negligible_speed(&self) -> f64 {
        let changes = self.bodies.iter().zip(&self.system.masses).zip(&self.system.velocities);
        let (free, held) = changes.fold((0.0, 0.0), |(free, held), ((body, mass), &now)| {
            let change = |to| mass.linear * (block::split(to).0 - body.linear).length_squared();
            (free + change(mass.free), held + change(now))
        });
        let least = NEGLIGIBLE_TRAVEL * self.smallest / self.tuning.h;
        // An island that is cheap to iterate can afford a blow to a tenth of that share.
        let held = if self.cost > CHEAP { held } else { 0.01 * held };
        (NEGLIGIBLE_SPEED * (free.at_least(held) / self.mass).sqrt()).at_least(least)
    }

    /// Lets every row check its piece. Returns whether all were good enough.
    fn review_rows(&mut self, tolerance: &Tolerance) -> bool {
        let system = &self.system;
        let mut settled = true;
        for (jacobian, joint) in self.joints.iter().enumerate() {
            for row in &mut self.joint_rows[joint.rows.clone()] {
                let coordinate = row.coordinate;
                settled &= row.review(system.jacobians[jacobian].speeds[coordinate], tolerance, || {
                    system.mass_along(jacobian, coordinate)
                });
            }
        }
        settled
    }

    /// Lets every patch check its points and its grip. Returns the worst error, as a speed.
    fn review_patches(&mut self, tolerance: &Tolerance) -> f64 {
        let system = &self.system;
        let mut worst = 0.0;
        for (jacobian, patch) in system.jacobians[self.joints.len()..].iter().zip(&mut self.patches) {
            let slack = system.movable_ends(jacobian).fold(f64::INFINITY, |least, body| {
                let borne = LOAD_SHARE * tolerance.share * self.loads[body] * tolerance.duration;
                least.at_most(tolerance.speed * system.masses[body].linear + borne)
            });
            worst = worst.at_least(patch.review(&self.tuning, &jacobian.speeds, slack, tolerance));
        }
        self.find_loads();
        worst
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
