//! When an island collides again within a step, and which pairs do.

use super::body::DirectBody;
use super::contacts;
use super::island::DirectIsland;
use crate::Real;
use crate::arena::NONE;
use crate::cache::Travel;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::block::{self, Six};
use crate::solve::collisions::{Findings, Moment, Placement};
use crate::solve::tolerance::Tolerances;

/// The operations that one test of two convex pieces counts for.
const TEST_WORK: u64 = 8;
/// A pair that moves by less than this share of its half width in a step sinks in by nothing that counts.
const STILL: Real = 1e-4;

/// How an island's bodies move.
#[derive(Default)]
pub(super) struct Travels {
    /// For each body, how far it moves in a second.
    speeds: Vec<Travel>,
    /// For each body, how far the latest kick sends it in the coming drift from where its contacts were sought, in m.
    unforeseen: Vec<Real>,
}

fn placement(body: &DirectBody, velocity: Six) -> Placement {
    let (linear, angular) = block::split(velocity);
    Placement { pose: body.pose, linear, angular }
}

impl DirectIsland {
    /// Before a kick: collides again the pairs that the past drift and the one ahead take beyond their slack.
    pub(super) fn collide_ahead(&mut self, problem: &Problem, moment: Moment) -> Findings {
        self.take_velocities();
        self.lookout.turn(|place| self.bodies[place].angular, moment.past);
        self.look_around(problem, moment);
        if self.collisions.pairs.is_empty() {
            return Findings::default();
        }
        self.measure_speeds(problem);
        let closes = moment.ahead == 0.0;
        let mut any = false;
        for near in &mut self.collisions.pairs {
            let speed = near.relative(&self.travels.speeds);
            near.pair.slack -= speed * moment.past as Real;
            let ahead =
                if closes && near.pair.first_manifold != NONE { problem.timing.dt } else { moment.ahead as Real };
            near.due = near.pair.slack <= speed * ahead && !(near.is_foreign && closes);
            any |= near.due;
        }
        // The world is then going to collide every pair for the next step, and how far each has sunk would go unseen.
        if closes && (any || self.collisions.has_changed) {
            for index in 0..self.collisions.pairs.len() {
                let is_loaded = self.collisions.load_of(index, &self.patches).is_some_and(|load| load > 0.0);
                let near = &mut self.collisions.pairs[index];
                near.due |=
                    is_loaded && near.relative(&self.travels.speeds) * problem.timing.dt > STILL * near.thickness;
                any |= near.due;
            }
        }
        let findings =
            if any { self.collide(problem, moment.past.at_least(moment.ahead), false) } else { Findings::default() };
        self.renew_rows(problem, &findings);
        findings
    }

    /// After a kick has been solved: collides again the pairs that it sends where their patches do not hold.
    ///
    /// A pair that bears a load is still followed along its old path, so that it keeps the patch which turned it.
    pub(super) fn collide_after(&mut self, problem: &Problem, tolerances: &Tolerances, moment: Moment) -> Findings {
        self.look_around(problem, moment);
        if self.collisions.pairs.is_empty() {
            return Findings::default();
        }
        self.measure_speeds(problem);
        self.measure_unforeseen(problem, moment.ahead);
        let Travels { speeds, unforeseen } = &self.travels;
        let mut any = [false; 2];
        for index in 0..self.collisions.pairs.len() {
            let load = self.collisions.load_of(index, &self.patches);
            let near = &mut self.collisions.pairs[index];
            let astray = near.places.map(|place| unforeseen[place as usize]).into_iter().sum::<Real>();
            let allowed = tolerances.overlap(near.thickness);
            let may_meet = near.pair.slack + allowed < near.relative(speeds) * moment.ahead as Real;
            let is_due = near.pair.new || astray > if load.is_some() { near.thickness } else { allowed };
            let is_loaded = load.is_some_and(|load| load > 0.0);
            near.due = is_due && may_meet && !is_loaded;
            near.widening = if is_due && is_loaded { astray } else { 0.0 };
            any[usize::from(is_loaded)] |= near.due || near.widening > 0.0;
        }
        let mut findings = if any[0] { self.collide(problem, moment.ahead, false) } else { Findings::default() };
        if any[1] {
            self.take_velocities();
            self.measure_speeds(problem);
            self.collisions.pairs.iter_mut().for_each(|near| near.due = near.widening > 0.0);
            findings.has_new_rows |= self.collide(problem, moment.ahead, true).has_new_rows;
        }
        self.renew_rows(problem, &findings);
        findings
    }

    /// Makes the system's velocities the bodies' own.
    pub(super) fn take_velocities(&mut self) {
        self.system.velocities.clear();
        self.system.velocities.extend(self.bodies.iter().map(|body| body.velocity()));
    }

    fn measure_speeds(&mut self, problem: &Problem) {
        self.travels.speeds.clear();
        self.travels.speeds.extend(self.subset.slots().zip(&self.system.velocities).map(|(slot, &velocity)| {
            let (linear, angular) = block::split(velocity);
            Travel {
                shift: linear.to_real(),
                swing: angular.length() as Real * problem.context.bodies.get(slot).model.swing,
            }
        }));
    }

    /// A body that is only slowed goes nowhere new, and its fall is in every margin.
    fn measure_unforeseen(&mut self, problem: &Problem, span: f64) {
        let Travels { speeds, unforeseen } = &mut self.travels;
        let bodies = self.subset.slots().zip(&self.bodies).zip(&self.system.velocities);
        unforeseen.clear();
        unforeseen.extend(bodies.zip(&*speeds).map(|(((slot, body), &velocity), speed)| {
            let (linear, angular) = block::split(block::difference(&velocity, &body.velocity()));
            let swing = angular.length() * problem.context.bodies.get(slot).model.swing as f64;
            let change = (linear.length() - body.acceleration.length() * span).at_least(0.0) + swing;
            (change as Real).at_most(speed.length()) * span as Real
        }));
    }

    fn collide(&mut self, problem: &Problem, span: f64, widens: bool) -> Findings {
        let placed = |place: usize| placement(&self.bodies[place], self.system.velocities[place]);
        let tests = self.collisions.tests();
        let findings = self.collisions.collide(problem, &self.subset, placed, &self.patches, span as Real, widens);
        let work = TEST_WORK * u64::from(self.collisions.tests().wrapping_sub(tests));
        self.work += work;
        self.collision_work += work;
        findings
    }

    fn renew_rows(&mut self, problem: &Problem, findings: &Findings) {
        if findings.has_new_rows {
            self.make_rows(problem);
            self.cost = self.system.plan(u64::MAX).unwrap_or(self.cost);
        }
    }

    /// Makes the system's patches those of the manifolds. Rows that are still good are kept.
    pub(super) fn make_rows(&mut self, problem: &Problem) {
        self.system.truncate(self.joints.len());
        std::mem::swap(&mut self.patches, &mut self.old_patches);
        self.collisions.make_rows(problem, &self.old_patches, &mut self.patches, |source| {
            let mut rows = source.old.copied().unwrap_or_else(|| contacts::rows(problem, source.draft, source.bodies));
            rows.sunk += source.sunk as f64;
            contacts::add_jacobian(&mut self.system, &source.draft.manifold, source.near.places);
            rows
        });
    }

    /// Takes in the pairs that the system's velocities lead to.
    fn look_around(&mut self, problem: &Problem, moment: Moment) {
        let placed = |place: usize| placement(&self.bodies[place], self.system.velocities[place]);
        let searches = self.lookout.look_around(problem, &mut self.subset, &mut self.collisions, placed, moment);
        self.work += TEST_WORK * searches;
        self.add_late_bodies(problem, moment);
    }

    /// Takes in the bodies that it has come upon, where they have got to. Another island's keep to their foretold paths.
    fn add_late_bodies(&mut self, problem: &Problem, moment: Moment) {
        let known = self.bodies.len();
        self.add_bodies(problem);
        for (slot, body) in self.subset.slots().zip(&mut self.bodies).skip(known) {
            if problem.can_move(slot) {
                body.linear = problem.context.motions[slot as usize].ahead.shift.to_f64() / problem.timing.dt as f64;
            }
            body.aim(body.velocity(), moment.elapsed);
            body.drift(moment.elapsed);
            body.aim(body.velocity(), moment.ahead);
            self.system.velocities.push(body.velocity());
        }
    }
}
