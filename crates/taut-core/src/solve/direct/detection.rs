//! When an island collides again within a step, and which pairs do.

use super::collisions::{Findings, NearPair, Placed};
use super::island::DirectIsland;
use crate::Real;
use crate::arena::NONE;
use crate::cache::Travel;
use crate::collision::bvh::Aabb;
use crate::math::Num;
use crate::solve::Problem;
use crate::solve::block;
use crate::solve::envelope::{Envelope, add_neighbours};
use crate::solve::tolerance::Tolerances;

/// The operations that one test of two convex pieces counts for.
const TEST_WORK: u64 = 8;
/// A pair that moves by less than this share of its half width in a step sinks in by nothing that counts.
const STILL: Real = 1e-4;

/// What an island knows of the space around it.
#[derive(Default)]
pub(super) struct Lookout {
    /// One for each movable body. None if the island is only part of one.
    envelopes: Vec<Envelope>,
    /// The colliders of the bodies that have left their first envelopes, each with its new box.
    boxes: Vec<(u32, Aabb)>,
    found: Vec<[u32; 2]>,
    /// For each body, how far it moves in a second.
    speeds: Vec<Travel>,
    /// For each body, how far the latest kick sends it in the coming drift from where its contacts were sought, in m.
    unforeseen: Vec<Real>,
}

/// A kick's place in its step, in s.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub elapsed: f64,
    /// The lengths of the drifts before it and after it.
    pub past: f64,
    pub ahead: f64,
}

impl DirectIsland {
    /// Makes ready for a step. An island that `is_whole` looks beyond its own pairs.
    pub(super) fn start_lookout(&mut self, problem: &Problem, tolerances: &Tolerances, is_whole: bool) {
        let slots = self.subset.bodies.iter().filter(|_| is_whole);
        self.lookout.envelopes.clear();
        self.lookout.envelopes.extend(slots.map(|&slot| Envelope::foretold(problem, slot, tolerances)));
        self.lookout.boxes.clear();
    }

    /// Before a kick: collides again the pairs that the past drift and the one ahead take beyond their slack.
    pub(super) fn collide_ahead(&mut self, problem: &Problem, moment: Moment) -> Findings {
        self.take_velocities();
        for (envelope, body) in self.lookout.envelopes.iter_mut().zip(&self.bodies) {
            envelope.turn(body.angular.to_real(), moment.past as Real);
        }
        self.look_around(problem, moment);
        if self.collisions.pairs.is_empty() {
            return Findings::default();
        }
        self.measure_speeds(problem);
        let closes = moment.ahead == 0.0;
        let mut any = false;
        for near in &mut self.collisions.pairs {
            let speed = near.relative(&self.lookout.speeds);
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
                    is_loaded && near.relative(&self.lookout.speeds) * problem.timing.dt > STILL * near.thickness;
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
        let Lookout { speeds, unforeseen, .. } = &self.lookout;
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
        self.lookout.speeds.clear();
        self.lookout.speeds.extend(self.subset.slots().zip(&self.system.velocities).map(|(slot, &velocity)| {
            let (linear, angular) = block::split(velocity);
            Travel {
                shift: linear.to_real(),
                swing: angular.length() as Real * problem.context.bodies.get(slot).model.swing,
            }
        }));
    }

    /// A body that is only slowed goes nowhere new, and its fall is in every margin.
    fn measure_unforeseen(&mut self, problem: &Problem, span: f64) {
        let Lookout { speeds, unforeseen, .. } = &mut self.lookout;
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
        let placed = Placed { subset: &self.subset, bodies: &self.bodies, velocities: &self.system.velocities };
        let tests = self.collisions.tests();
        let findings = self.collisions.collide(problem, placed, &self.patches, span as Real, widens);
        let work = TEST_WORK * u64::from(self.collisions.tests().wrapping_sub(tests));
        self.work += work;
        self.collision_work += work;
        findings
    }

    fn renew_rows(&mut self, problem: &Problem, findings: &Findings) {
        if findings.has_new_rows {
            self.collisions.make_rows(problem, &mut self.system, self.joints.len(), &mut self.patches);
            self.cost = self.system.plan(u64::MAX).unwrap_or(self.cost);
        }
    }

    /// Gives a new envelope to each body that the system's velocities take out of its own, and takes in the pairs there.
    fn look_around(&mut self, problem: &Problem, moment: Moment) {
        let Lookout { envelopes, boxes, found, .. } = &mut self.lookout;
        let model = problem.context.model;
        let left = problem.timing.dt - moment.elapsed as Real;
        found.clear();
        for (place, envelope) in envelopes.iter_mut().enumerate().filter(|_| moment.ahead > 0.0) {
            let slot = self.subset.bodies[place];
            let pose = self.bodies[place].pose;
            let (linear, angular) = block::split(self.system.velocities[place]);
            let mut later = *envelope;
            later.turn(angular.to_real(), moment.ahead as Real);
            if later.holds(&model.bodies[slot], pose.position + linear * moment.ahead) {
                continue;
            }
            *envelope = Envelope::new(&model.bodies[slot], pose.position, [linear.to_real(), angular.to_real()], left);
            boxes.retain(|&(collider, _)| model.colliders[collider].body != slot);
            let others = boxes.len();
            for (collider, area) in envelope.boxes(problem, slot, pose, left) {
                add_neighbours(problem, collider, &area, found);
                let strays = boxes[..others].iter().filter(|(other, reached)| {
                    reached.overlaps(&area)
                        && model.always_collide(&model.colliders[collider], &model.colliders[*other])
                });
                found.extend(strays.map(|&(other, _)| model.in_pair_order([collider, other])));
                boxes.push((collider, area));
            }
            self.work += TEST_WORK * (boxes.len() - others) as u64;
        }
        if found.is_empty() {
            return;
        }
        found.sort_unstable();
        found.dedup();
        found.retain(|&colliders| self.collisions.find(colliders).is_none());
        self.collisions.add_pairs(found.iter().map(|&colliders| NearPair::new(problem, &mut self.subset, colliders)));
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
