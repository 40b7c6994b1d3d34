//! One island through one step, by kicks and drifts, with as many substeps as its error calls for.
//!
//! The method is RATTLE (Andersen, 1983): half a kick, drifts with whole kicks between them, and half a kick. It is of second
//! order, keeps momentum and angular momentum, and has no drift of energy. A kick whose drift is too long is solved again for
//! a shorter one, and a step whose error is still too great is taken again.

use super::attempt::{Attempt, SHORTEST_CUT};
use super::body::DirectBody;
use super::contact_rows::JAMMED;
use super::impacts::Window;
use super::island::DirectIsland;
use super::tuning::Kick;
use crate::Real;
use crate::cache::{ErrorEstimate, Signal};
use crate::math::Num;
use crate::model::Solver;
use crate::solve::block;
use crate::solve::notice::{Happening, Notice};
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};

/// The iterations that a kick is always allowed, and so the least that a budget must pay for.
pub const FEWEST_ITERATIONS: u32 = 3;
/// An island that is over its budget takes up to this many drifts for each usual one, however roughly it must solve them.
const ROUGH_DRIFTS: f64 = 3.0;
/// An island in a jam gets at least its budget over this.
const JAM_SAVING: u64 = 30;
/// A last try has only what the others left of the budget. If it ends this many times worse than the best of them, that one is
/// taken again, to its end.
const RELAPSE: Real = 10.0;
/// The most iterations that broken joints earn for a kick.
const ITERATIONS_AFTER_BREAKS: u64 = 60;
/// The impacts at one instant in which even slight blows are struck.
const FIRST_IMPACTS: usize = 3;

/// What a try at a step starts from.
#[derive(Clone, Copy)]
struct TryStart {
    halvings: u8,
    work: u64,
    collision_work: u64,
}

impl DirectIsland {
    /// Solves what was loaded. With `is_whole` that is all of the island, and the step can be taken again.
    pub fn solve(
        &mut self,
        problem: &Problem,
        solution: &mut Solution,
        budget: u64,
        is_whole: bool,
        is_outdated: bool,
    ) {
        let dt = problem.timing.dt as f64;
        let usual = f64::from(problem.timing.substeps);
        let island = self.subset.island;
        let tolerances = Tolerances::new(problem, island);
        self.work = 0;
        self.collision_work = 0;
        self.measure_joints(problem);
        // An island that starts in a jam may never come within its tolerance, so it gets a few iterations for each usual kick.
        let plain = self.cost * u64::from(3 * FEWEST_ITERATIONS * (problem.timing.substeps + 1));
        // Outdated patches show where the iterative solver ended, and not how the step starts.
        let is_wedged = !is_outdated && self.patches.iter().any(|patch| patch.is_jammed());
        let is_jammed = is_wedged || self.widest_gap(problem).0 > JAMMED * self.smallest;
        let budget = if is_jammed { budget.min(plain.max(budget / JAM_SAVING)) } else { budget };
        let affordable =
            (budget / (self.cost * u64::from(if is_jammed { 1 } else { 2 } * FEWEST_ITERATIONS))).max(1) as f64;
        let mut halvings = solution.records[island].history.halvings;
        self.tuning.usual_h = dt / usual;
        self.budget = budget.max(1);
        self.allowed_gap = tolerances.gap(self.smallest as Real) as f64;
        let mut least_error = Real::INFINITY;
        let mut setbacks = 0;
        let mut best = TryStart { halvings, work: 0, collision_work: 0 };
        // Once it goes back: the last try, and that one's error.
        let mut last: Option<(TryStart, Real)> = None;
        let mut is_final = false;
        let mut wasted_work = 0;
        let attempt = loop {
            let start = TryStart { halvings, work: self.work, collision_work: self.collision_work };
            let factor = f64::from(1u32 << halvings.min(24));
            let longest = dt / (usual * factor).at_most(affordable);
            let mut attempt = Attempt {
                tolerances,
                longest,
                strictness: 1.0 / (factor * factor),
                budget,
                starting_work: self.work,
                first_kick: self.cost * u64::from(2 * FEWEST_ITERATIONS),
                kicks: 0,
                breaks: 0,
                drifts: 0,
                elapsed: 0.0,
                left: dt,
                met: None,
                next: longest,
                error: ErrorEstimate::NONE,
                residual: ErrorEstimate::NONE,
                energy: 0.0,
                dissipated: 0.0,
                lost: solution.records[island].history.lost as f64,
                false_work: if is_whole { solution.records[island].history.false_work as f64 } else { 0.0 },
            };
            self.lookout.start(problem, &self.subset, &tolerances, is_whole);
            for solved in &mut self.joints {
                solved.may_break = is_whole && problem.context.joints[solved.slot].can_break();
            }
            let may_be_repeated = is_whole && usual * factor < affordable && setbacks < 2 && last.is_none();
            if self.attempt(problem, &mut attempt, may_be_repeated) {
                let error = attempt.error.ratio;
                let again = match last {
                    None if error > RELAPSE * least_error => best,
                    // The earlier try was cut short, so it may have hidden something worse.
                    Some((other, its_error)) if error > its_error && !is_final => other,
                    _ => break attempt,
                };
                is_final = last.is_some();
                last.get_or_insert((start, error));
                wasted_work += self.work.saturating_sub(again.work);
                TryStart { halvings, work: self.work, collision_work: self.collision_work } = again;
            } else {
                best = if attempt.error.ratio < least_error { start } else { best };
                // An error that shorter substeps do not reduce has some other cause.
                setbacks += u32::from(attempt.error.ratio >= least_error);
                least_error = least_error.at_most(attempt.error.ratio);
                halvings += 1;
            }
            self.load(problem, solution, u64::MAX, is_outdated);
            self.measure_joints(problem);
        };
        self.store(problem, solution, !is_whole);
        let body = self.subset.bodies[0];
        self.notices.extend(attempt.met.map(|other| Notice { body, happening: Happening::Met(other) }));

        let record = &mut solution.records[island];
        // Doubling the substeps' length would quadruple the error.
        record.history.halvings = match attempt.error.ratio {
            ratio if ratio <= 1.0 && 2 * self.work > budget => halvings,
            ratio if ratio < 1.0 / 32.0 => halvings.saturating_sub(2),
            ratio if ratio < 1.0 / 8.0 => halvings.saturating_sub(1),
            ratio if ratio > 1.0 && setbacks > 1 && self.work < budget => 0,
            // Where the budget has run out, short drifts that are roughly solved do better than long ones that are exact.
            ratio if ratio > 1.0 && f64::from(attempt.drifts) < affordable.at_most(ROUGH_DRIFTS * usual) => {
                (halvings + 1).min(halvings.max(2))
            }
            _ => halvings,
        };
        if is_whole {
            record.history.false_work = (attempt.false_work as Real).flushed();
            let outcome = &mut record.outcome;
            let worst = attempt.error.worse(attempt.residual);
            outcome.solver = Solver::Direct;
            outcome.error = worst.ratio;
            outcome.worst_body = worst.body;
            outcome.signal = worst.signal;
            outcome.over_budget = worst.ratio > 1.0;
            outcome.substeps = attempt.drifts;
            outcome.work = (self.work + wasted_work).min(u64::from(u32::MAX)) as u32;
        }
    }

    /// The iterations that one kick may take. Costly shapes leave it half the budget, or colliding them would be in vain.
    fn iterations(&self, attempt: &Attempt) -> u64 {
        let reserve = FEWEST_ITERATIONS * (attempt.left / attempt.longest) as u32;
        let spent = self.work - self.collision_work.saturating_sub(attempt.budget / 2);
        let affordable = (attempt.budget.saturating_sub(spent) / self.cost).saturating_sub(u64::from(reserve));
        // One blow may take all that is left, but an island whose drifts had to be halved twice needs them all solved.
        let is_hurried = 4.0 * attempt.longest <= self.tuning.usual_h;
        let even = attempt.budget.saturating_sub(spent) / self.cost / (1 + (attempt.left / attempt.longest) as u64);
        affordable.min(if is_hurried { even + even / 2 } else { u64::MAX }).max(u64::from(FEWEST_ITERATIONS))
    }

    /// Finds the joints' coordinates at the start of the step.
    fn measure_joints(&mut self, problem: &Problem) {
        self.system.velocities.clear();
        self.system.velocities.resize(self.bodies.len(), [0.0; 6]);
        self.aim(problem.context.joints, 0.0);
        self.move_joints();
    }

    /// Takes the step. Returns false, perhaps halfway, if it `may_be_repeated` and should be.
    fn attempt(&mut self, problem: &Problem, attempt: &mut Attempt, may_be_repeated: bool) -> bool {
        let is_given_up = |attempt: &Attempt, work: u64| {
            let kicks = f64::from(attempt.kicks) + attempt.left / attempt.longest;
            attempt.error.ratio > 1.0 && may_be_repeated && attempt.kicks_left(work) > 2.0 * kicks
        };
        let (first_gap, _) = self.widest_gap(problem);
        let (first_angle, _) = self.farthest_past_limit(problem);
        let mut before = 0.0;
        self.sinking = 0.0;
        self.work_of_stops = 0.0;
        while attempt.left > 0.0 {
            let mut kick = Kick { before, after: attempt.fit(attempt.next) };
            self.look_ahead(problem, attempt, &mut kick);
            if self.tuning.strikes {
                self.strike_blows(problem, attempt, &mut kick);
            }
            before = self.take_kick(problem, attempt, kick);
            self.move_joints();
            self.bodies.iter_mut().for_each(|body| body.drift(before));
            attempt.drifts += 1;
            attempt.elapsed += before;
            attempt.left -= before;
            if attempt.left == 0.0 {
                let mut kick = Kick { before, after: 0.0 };
                self.look_ahead(problem, attempt, &mut kick);
                self.take_kick(problem, attempt, kick);
            }
            if is_given_up(attempt, self.work) {
                return false;
            }
        }
        if self.joints.is_empty() {
            return true;
        }
        let (gap, body) = self.widest_gap(problem);
        attempt.error.note(
            Signal::JointGap,
            (gap - first_gap) as Real / attempt.tolerances.gap(self.smallest as Real),
            body,
        );
        let (angle, body) = self.farthest_past_limit(problem);
        attempt.error.note(Signal::JointAngle, (angle - first_angle) as Real / attempt.tolerances.angle(), body);
        let false_work = self.false_work();
        let allowed = attempt.tolerances.step_energy(attempt.energy, attempt.dissipated);
        attempt.error.note(
            Signal::Energy,
            (false_work.abs() * allowed.reciprocal_or_zero()) as Real,
            self.worst(|body| body.false_work.abs()),
        );
        if is_given_up(attempt, self.work) {
            return false;
        }
        // Errors that are each within the tolerance may add up over many steps, so their sum is held within it too.
        let most = attempt.tolerances.lasting_energy(attempt.energy);
        let sum = attempt.false_work + false_work;
        let excess = if attempt.error.ratio > 1.0 { false_work } else { sum - most };
        attempt.false_work = (sum - excess.at_least(0.0)).at_least(-most);
        if self.shed(excess) {
            for (body, &velocity) in self.bodies.iter_mut().zip(&self.system.velocities) {
                (body.linear, body.angular) = block::split(velocity);
            }
        }
        true
    }

    /// Collides again before a kick, and notes what that shows of the last drift's error.
    fn look_ahead(&mut self, problem: &Problem, attempt: &mut Attempt, kick: &mut Kick) {
        let findings = self.collide_ahead(problem, attempt.moment(*kick));
        attempt.stop_at_meeting(&findings, kick);
        self.tuning.strikes = self.is_elastic();
        // What was gained by error must not excuse itself.
        attempt.energy = (self.energy_in_play() - self.false_work().at_least(0.0)).at_least(attempt.energy);
        if kick.before > 0.0 {
            let slot = |place: u32| self.subset.bodies.get(place as usize).copied().unwrap_or(self.subset.bodies[0]);
            self.sinking = findings.sinking;
            let (overlap, place) = findings.overlap;
            attempt.error.note(Signal::Overlap, overlap as Real / attempt.tolerances.overlap(1.0), slot(place));
            let (work, place) = findings.work;
            let allowed = attempt.tolerances.contact_work(attempt.energy, attempt.dissipated, attempt.lost);
            attempt.error.note(Signal::ContactMotion, (work * allowed.reciprocal_or_zero()) as Real, slot(place));
        }
    }

    /// Strikes the blows that land now, in their order, and ends the kick's drift at the next.
    fn strike_blows(&mut self, problem: &Problem, attempt: &mut Attempt, kick: &mut Kick) {
        let kinetic: f64 = self.bodies.iter().map(DirectBody::kinetic_energy).sum();
        let mut impacts = 0;
        loop {
            let shortest = attempt.shortest(self.work).at_least(SHORTEST_CUT * attempt.longest);
            let window = Window {
                least_energy: attempt.tolerances.share as f64 * kinetic,
                great: shortest.at_most(kick.after),
                slight: if impacts < FIRST_IMPACTS { kick.after } else { -1.0 },
            };
            let time = self.time_to_blow(window, 0.5 * kick.before);
            if time > 0.0 {
                if time < kick.after {
                    // What is left of the step must not be too short a drift either.
                    let latest = attempt.left - SHORTEST_CUT * attempt.longest;
                    kick.after = time.at_most(latest).at_least(window.great);
                }
                return;
            }
            if kick.before > 0.0 {
                self.take_kick(problem, attempt, Kick { after: 0.0, ..*kick });
                kick.before = 0.0;
                continue;
            }
            self.tune(problem, attempt, *kick);
            attempt.dissipated += self.strike(problem, window, self.iterations(attempt));
            self.look_ahead(problem, attempt, kick);
            attempt.kicks += 1;
            impacts += 1;
            // Blows between bodies that are pressed together would go on for ever.
            if impacts >= FIRST_IMPACTS * (1 + self.patches.len()) || self.work >= attempt.budget {
                return;
            }
        }
    }

    fn tune(&mut self, problem: &Problem, attempt: &Attempt, kick: Kick) {
        self.tuning.set_kick(kick, self.mass, attempt.elapsed, problem.timing.dt as f64);
        self.tuning.slop = self.allowed_gap * self.cost as f64 / (self.budget as f64 * self.tuning.h);
    }

    /// Solves a kick, shortening the drift after it until its error allows. Returns that drift's length.
    fn take_kick(&mut self, problem: &Problem, attempt: &mut Attempt, mut kick: Kick) -> f64 {
        let may_break = self.joints.iter().any(|joint| joint.may_break);
        let mut looks = if kick.closes() { 0 } else { FEWEST_ITERATIONS };
        self.tuning.is_damped = false;
        let mut granted = 0;
        let (convergence, ratio) = loop {
            self.tune(problem, attempt, kick);
            if may_break {
                self.save_forces();
            }
            let iterations = self.iterations(attempt).max(std::mem::take(&mut granted));
            let convergence = self.solve_kick(problem, iterations);
            attempt.kicks += 1;
            let breaks = if may_break { self.break_joints(problem) } else { 0 };
            if breaks > 0 {
                attempt.breaks += breaks;
                continue;
            }
            // Each break takes a solve, whatever the budget. A solve that is kept may cost as much as they all did.
            let earned = u64::from(FEWEST_ITERATIONS * attempt.breaks).min(ITERATIONS_AFTER_BREAKS);
            if may_break && convergence.residual > 0.0 && earned > iterations {
                granted = earned;
                self.restore_forces();
                continue;
            }
            attempt.energy = attempt.energy.at_least(self.energy_of_drives());
            let allowed = attempt.tolerances.drift_energy(attempt.energy, self.dissipation()) * attempt.strictness;
            let borrowed = self.borrowed_momentum() / (attempt.tolerances.momentum_rate() * attempt.strictness);
            let work = if convergence.damped {
                self.work_along_dropped_arcs(problem.context.joints)
            } else {
                self.work_along_arcs()
            };
            let ratio = (work * allowed.reciprocal_or_zero()).at_least(borrowed);
            // The error goes as the square of the length, and the next try aims for half of what is allowed.
            let wanted = kick.after * (0.5 * ratio.reciprocal_or_zero()).sqrt().at_least(0.25).at_most(2.0);
            let wanted = if ratio == 0.0 { 2.0 * kick.after } else { wanted };
            if !kick.closes() {
                attempt.next = wanted.at_least(attempt.shortest(self.work)).at_most(attempt.longest);
            }
            if ratio > 1.0 && attempt.next < 0.75 * kick.after {
                kick.after = attempt.fit(attempt.next);
                continue;
            }
            // Arcs that would do more work than there is energy belong to no real motion.
            if ratio * attempt.strictness * attempt.tolerances.share as f64 > 1.0 && !self.tuning.is_damped {
                self.tuning.is_damped = true;
                continue;
            }
            if looks == 0 || self.work >= attempt.budget {
                break (convergence, ratio);
            }
            looks -= 1;
            let findings = self.collide_after(problem, &attempt.tolerances, attempt.moment(kick));
            if !(attempt.stop_at_meeting(&findings, &mut kick) | findings.has_new_rows) {
                break (convergence, ratio);
            }
        };
        // More than a drift may make up for is no passing error.
        let allowed = attempt.tolerances.drift_energy(attempt.energy, attempt.dissipated);
        let excess = if self.joints.is_empty() { 0.0 } else { (self.false_work() - 2.0 * allowed).at_least(0.0) };
        if excess > 0.0 {
            attempt.error.note(
                Signal::Energy,
                (1.0 + excess * allowed.reciprocal_or_zero()) as Real,
                self.worst(|body| body.false_work),
            );
        }
        attempt.dissipated += self.finish_kick(problem.context.joints, convergence, excess);
        if convergence.damped || convergence.residual > 0.0 {
            let fastest = self.worst(|body| body.angular.length_squared());
            let travel = (convergence.residual * self.tuning.h) as Real;
            attempt.residual.note(Signal::Residual, travel / attempt.tolerances.gap(self.smallest as Real), fastest);
            attempt.error.note(Signal::JointMotion, if convergence.damped { ratio as Real } else { 0.0 }, fastest);
        }
        kick.after
    }
}
