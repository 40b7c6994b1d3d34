//! One substep's velocities, by a semismooth Newton method.
//!
//! Every law is piecewise linear, or nearly. Each iteration assumes a piece for each, solves the linear system exactly, and
//! lets every law that finds itself on the wrong piece change at once: the primal-dual active set method. A steady island
//! needs one iteration.
//!
//! Alone, that method runs wild in a pile. So each iteration is also drawn towards the one before, as in the proximal
//! method of multipliers, by two terms that vanish at the solution. A contact gives way in proportion to its change of
//! load, so that no force can throw a body faster than the *doubt*, a speed that shrinks with the error. And a body
//! under far more load than its weight is *dragged*, so that no wedge can. An unfinished solution is then a little soft
//! and sluggish, and the next substep carries on from it.

use super::block::{self, Six};
use super::island::Island;
use crate::math::Num;
use crate::with_lanes;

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
/// The doubt starts at this many negligible speeds,
const FIRST_DOUBT: f64 = 3.0;
/// shrinks by this factor in each iteration,
const DOUBT_DECAY: f64 = 0.3;
/// unless that is under this share of the error,
const DOUBT_OF_ERROR: f64 = 0.1;
/// and never passes this share of the island's pace.
const MOST_DOUBT: f64 = 0.05;
/// A body's load could change its speed by the island's pace over this, at most, in one iteration.
const DRAG: f64 = 0.3;
/// In a pile at rest, rounding alone always has some contact on the edge of letting go. So one with more than this many
/// patches, in which nothing moves at this share of its pace, leaves errors of this many negligible speeds to the next
/// substep.
const PILE_PATCHES: usize = 32;
const CALM_SPEED: f64 = 0.01;
const CALM_ERROR: f64 = 5.0;
/// How often a substep may be solved again because a joint's force jumped.
const MOST_SHOCKS: u32 = 4;
/// How often the first iteration's factor may be used again.
const MOST_AMENDMENTS: u32 = 3;

/// When an iteration's result is good enough.
pub(super) struct Tolerance {
    pub h: f64,
    pub per_h: f64,
    /// The least error that matters, in m/s.
    pub speed: f64,
    /// A negligible share of a force's limit.
    pub share: f64,
    /// Whether plain changes of piece have had their chance.
    pub cautious: bool,
    /// How fast a force on its bound may move a body before it is checked again, in m/s.
    pub doubt: f64,
}

impl Island {
    /// Iterates at most `most` times, and again for each shock. Returns whether that reached the solution.
    /// `troubled` says that the last substep did not, and `taut` that the joints' tension counts.
    pub(super) fn find_velocities(&mut self, most: u32, troubled: bool, taut: bool) -> bool {
        let (h, pace) = (self.tuning.h, self.pace());
        let mut doubt = FIRST_DOUBT * self.negligible_speed();
        let (mut iteration, mut shocks, mut amendments, mut amend) = (0, 0, 0, false);
        while iteration < most + shocks {
            if std::mem::take(&mut amend) {
                amendments += 1;
                with_lanes!(self.level, _s => self.amend());
            } else {
                iteration += 1;
                if iteration > 1 || troubled {
                    self.drag_loaded_bodies(pace);
                }
                with_lanes!(self.level, _s => self.iterate(doubt.at_most(MOST_DOUBT * pace)));
            }
            let loose = if self.cost > CHEAP { iteration * iteration } else { iteration + amendments };
            let loose = f64::from(loose).at_most(LOOSEST);
            let (speed, share) = (loose * self.negligible_speed(), loose * NEGLIGIBLE_SHARE);
            let tolerance = Tolerance { h, per_h: 1.0 / h, speed, share, cautious: iteration > 2, doubt: pace };
            let laws_settled = self.review_laws(&tolerance);
            let error = self.review_patches(&tolerance).at_least(if laws_settled { 0.0 } else { speed });
            self.measure_tension();
            // A motor that has yet to find its cap makes a shock that is not real.
            let believed = taut && (laws_settled || iteration == most + shocks);
            if believed && shocks < MOST_SHOCKS && self.absorb_shock() {
                shocks += 1;
            } else if error < speed
                || (iteration == 1 && laws_settled && error < CALM_ERROR * speed && self.is_calm_pile(pace))
            {
                return true;
            } else if iteration == 1
                && !troubled
                && amendments < MOST_AMENDMENTS
                && laws_settled
                && self.patches.iter().all(|patch| patch.kept_its_pieces)
            {
                amend = true;
                continue;
            }
            doubt = (DOUBT_DECAY * doubt).at_least(DOUBT_OF_ERROR * error.at_least(speed));
        }
        false
    }

    #[inline(always)]
    fn iterate(&mut self, doubt: f64) {
        let system = &mut self.system;
        system.begin();
        for (link, joint) in self.joints.iter().enumerate() {
            let (speeds, mut impulses, mut weights) = (&system.links[link].speeds, [0.0; 6], [0.0; 6]);
            for law in &self.laws[joint.laws.clone()] {
                let (impulse, weight) = law.respond(speeds[law.row]);
                impulses[law.row] += impulse;
                weights[law.row] += weight;
            }
            if let Some(sway) = &joint.sway {
                sway.respond(speeds, self.tuning.h, &mut impulses, &mut weights);
            }
            system.add_joint(link, &impulses, &weights);
        }
        for (link, patch) in (self.joints.len()..).zip(&mut self.patches).filter(|(_, patch)| patch.is_active()) {
            let response = patch.respond(&system.links[link].speeds, self.tuning.h, doubt);
            system.add_patch(link, &response);
        }
        system.decompose();
        self.outcome.iterations += 1;
        system.advance();
        system.measure();
    }

    /// An iteration with the last one's factor, for when no piece has changed: a sliding foot's friction follows its load.
    #[inline(always)]
    fn amend(&mut self) {
        for (link, patch) in (self.joints.len()..).zip(&self.patches).filter(|(_, patch)| patch.is_active()) {
            self.system.push(link, &patch.shortfall(&self.system.links[link].speeds, self.tuning.h));
        }
        self.system.advance();
        self.system.measure();
    }

    /// Drags the bodies whose load is more than their own momentum, or the island's pace, could account for.
    fn drag_loaded_bodies(&mut self, pace: f64) {
        for ((mass, load), body) in self.system.masses.iter_mut().zip(&self.loads).zip(&self.bodies) {
            mass.drag =
                (DRAG * load * self.tuning.h / (mass.linear * (pace + body.linear.length())) - 1.0).at_least(0.0);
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
        let least = self.tuning.fastest_mending / 3.0;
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

    /// Lets every law check its piece. Returns whether all were good enough.
    fn review_laws(&mut self, tolerance: &Tolerance) -> bool {
        let (system, mut settled) = (&self.system, true);
        for (link, joint) in self.joints.iter().enumerate() {
            for law in &mut self.laws[joint.laws.clone()] {
                let row = law.row;
                settled &= law.review(system.links[link].speeds[row], tolerance, || system.mass_along(link, row));
            }
        }
        settled
    }

    /// Lets every patch check its points and its grip. Returns the worst error, as a speed.
    fn review_patches(&mut self, tolerance: &Tolerance) -> f64 {
        let (system, mut worst) = (&self.system, 0.0);
        for (link, patch) in system.links[self.joints.len()..].iter().zip(&mut self.patches) {
            let slack = system.movable_ends(link).fold(f64::INFINITY, |least, body| {
                let borne = LOAD_SHARE * tolerance.share * self.loads[body] * tolerance.h;
                least.at_most(tolerance.speed * system.masses[body].linear + borne)
            });
            worst = worst.at_least(patch.review(&self.tuning, &link.speeds, slack, tolerance));
        }
        self.weigh_loads();
        worst
    }

    /// Finds the greatest contact force on each body.
    pub(super) fn weigh_loads(&mut self) {
        self.loads.clear();
        self.loads.resize(self.system.masses.len(), 0.0);
        for (link, patch) in self.system.links[self.joints.len()..].iter().zip(&self.patches) {
            for body in self.system.movable_ends(link) {
                self.loads[body] = self.loads[body].at_least(patch.load());
            }
        }
    }
}
