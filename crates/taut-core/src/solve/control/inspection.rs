//! Checks a step of the iterative solver, whose contacts were frozen, against the shapes where they ended it.
//!
//! Only what moved far for its size is looked at: the pairs that pushed each other, and whatever lies in the way of a body that
//! left its foretold path.

use super::energy::Scales;
use crate::cache::{Arms, Class, ErrorEstimate, Manifold, Signal, Travel};
use crate::collision::narrow::{self, Patch, Search};
use crate::constraint::restitution;
use crate::contact::Side;
use crate::dynamics::RigidBody;
use crate::dynamics::integrate::turned;
use crate::math::Num;
use crate::solve::envelope::{Envelope, add_neighbours};
use crate::solve::tolerance::Tolerances;
use crate::solve::{Problem, Solution};
use crate::state::BodyState;
use crate::{Real, Vec3};

/// A pair that moves by less than this share of its half width cannot have changed by what an overlap is allowed.
const FAR: Real = 0.3;

/// Two colliders, and what the solver made of them.
#[derive(Clone, Copy)]
struct Suspect {
    colliders: [u32; 2],
    /// The least gap that it ended with, in m. Infinite if they did not push each other.
    gap: Real,
    /// The force between them that lasted to the end, in N.
    load: Real,
}

#[derive(Default)]
pub(super) struct Inspector {
    suspects: Vec<Suspect>,
    neighbours: Vec<[u32; 2]>,
    narrow: narrow::Scratch,
    patches: Vec<Patch>,
}

impl Inspector {
    /// It stops at the first error that is too great.
    pub fn error(&mut self, problem: &Problem, solution: &mut Solution, scales: Scales) -> ErrorEstimate {
        let tolerances = Tolerances::new(problem, 0);
        self.suspects.clear();
        self.neighbours.clear();
        let is_fast = self.list_neighbours(problem, solution, &tolerances);
        let mut error = unordered_blow(problem, solution, scales);
        if is_fast || problem.islands[0].driven {
            self.list_touching(problem, solution);
        }
        let strangers = self.neighbours.iter().map(|&colliders| Suspect { colliders, gap: Real::INFINITY, load: 0.0 });
        self.suspects.extend(strangers);
        self.suspects.sort_unstable_by(|a, b| a.colliders.cmp(&b.colliders).then(a.gap.total_cmp(&b.gap)));
        self.suspects.dedup_by(|later, first| {
            let is_same = later.colliders == first.colliders;
            first.load += if is_same { later.load } else { 0.0 };
            is_same
        });
        let allowed_work = tolerances.contact_work(scales.in_play, 0.0, scales.lost) as Real;
        for index in 0..self.suspects.len() {
            if error.ratio > 1.0 {
                break;
            }
            let suspect = self.suspects[index];
            let colliders = suspect.colliders.map(|slot| &problem.context.colliders[slot as usize]);
            let own = colliders[usize::from(!problem.holds(colliders[0].body))].body;
            let allowed = tolerances.overlap(colliders[0].extent.thickness.at_most(colliders[1].extent.thickness));
            let [gap, deepest] = self.look(problem, solution, suspect, allowed);
            error.note(Signal::ContactMotion, (suspect.gap.at_most(0.0) - deepest) / allowed, own);
            if suspect.load > 0.0 {
                let discrepancy = (gap - suspect.gap).abs();
                error.note(Signal::ContactMotion, discrepancy / allowed, own);
                error.note(Signal::ContactMotion, suspect.load * discrepancy * allowed_work.reciprocal_or_zero(), own);
            }
        }
        error
    }

    /// Lists what lies near the bodies that left their envelopes. Returns whether any body moved far.
    fn list_neighbours(&mut self, problem: &Problem, solution: &Solution, tolerances: &Tolerances) -> bool {
        let dt = problem.timing.dt;
        let mut is_fast = false;
        for (&slot, step) in problem.slots.iter().zip(solution.steps.iter().flatten()) {
            let RigidBody { model, state } = problem.context.bodies.get(slot);
            let travel = step.shift.to_real().length() + model.swing_in(step.angle);
            if 2.0 * travel < FAR * problem.islands[0].least_thickness {
                continue;
            }
            is_fast = true;
            let mut envelope = Envelope::foretold(problem, slot, tolerances);
            envelope.turn(step.angular, dt);
            if !envelope.holds(model, state.position + step.shift) {
                let taken = Envelope::of_step(state.position, step, dt);
                for (collider, area) in taken.boxes(problem, slot, state.inertial_pose(), dt) {
                    add_neighbours(problem, collider, &area, &mut self.neighbours);
                }
            }
        }
        is_fast
    }

    /// Lists the pairs that pushed each other and moved far.
    fn list_touching(&mut self, problem: &Problem, solution: &mut Solution) {
        let context = &problem.context;
        for (index, constraint) in problem.constraints.iter().enumerate().filter(|(_, own)| own.class.is_contact()) {
            let [a, b] = constraint.bodies.map(|slot| travel_of(problem, solution, slot));
            let travel = a.relative_to(&b);
            if travel < FAR * problem.islands[0].least_thickness {
                continue;
            }
            let manifold = solution.manifold(index);
            let mean: Real = manifold.loads.iter().sum();
            let pair = &context.pairs[manifold.pair as usize];
            let [a, b] = pair.colliders.map(|slot| context.colliders[slot as usize].extent.thickness);
            if mean > 0.0 && travel > FAR * a.at_most(b) {
                let colliders = context.model.in_pair_order(pair.colliders);
                self.suspects.push(Suspect { colliders, gap: manifold.gap(), load: mean.at_most(manifold.force()) });
            }
        }
    }

    /// A pair's gap at the end of the step, and the least that it had on the way.
    fn look(&mut self, problem: &Problem, solution: &Solution, suspect: Suspect, allowed: Real) -> [Real; 2] {
        let dt = problem.timing.dt;
        let colliders = suspect.colliders.map(|slot| &problem.context.colliders[slot as usize]);
        let starts = colliders.map(|collider| problem.context.bodies.get(collider.body));
        let ends = colliders.map(|collider| end_of(problem, solution, collider.body));
        let side = |side: usize, state| Side { body: RigidBody { state, ..starts[side] }, collider: colliders[side] };
        let [a, b] = [0, 1].map(|own| side(own, &ends[own]).moving(ends[0].position, Vec3::ZERO, Vec3::ZERO));
        let margin = if suspect.load > 0.0 { suspect.gap.at_least(0.0) + 2.0 * allowed } else { 0.0 };
        let gap = narrow::least_gap(&a, &b, margin, &mut self.narrow, &mut self.patches);

        let travels = colliders.map(|collider| travel_of(problem, solution, collider.body));
        let travel = travels[0].relative_to(&travels[1]);
        let thickness = a.extent.thickness.at_most(b.extent.thickness);
        if suspect.gap.is_finite() || travel < 2.0 * thickness {
            return [gap, gap];
        }
        // It may have passed right through.
        let [a, b] = [0, 1].map(|own| {
            let turn = (ends[own].rotation * starts[own].state.rotation.inverse()).to_rotation_vector();
            let is_short = ends[own].angular.length() * dt < 2.0;
            let spin = if is_short { turn / dt } else { ends[own].angular };
            side(own, starts[own].state).moving(starts[0].state.position, travels[own].shift / dt, spin)
        });
        let search = Search { dt, margin: travel, sweep: true };
        narrow::find_patches(&a, &b, search, &mut 0, &mut self.narrow, &mut self.patches);
        let passes = |patch: &Patch| narrow::gaps_over(patch, [&a, &b], dt)[1] < -2.0 * thickness;
        [gap, if self.patches.iter().any(passes) { gap.at_most(-thickness) } else { gap }]
    }
}

/// How far a body moved in the step. Another island's is taken to have moved as was foretold.
#[inline]
fn travel_of(problem: &Problem, solution: &Solution, slot: u32) -> Travel {
    match problem.holds(slot).then(|| solution.step(slot)).flatten() {
        Some(step) => {
            Travel { shift: step.shift.to_real(), swing: problem.context.bodies.get(slot).model.swing_in(step.angle) }
        }
        None => problem.context.motions[slot as usize].ahead,
    }
}

/// Likewise, where it ended.
fn end_of(problem: &Problem, solution: &Solution, slot: u32) -> BodyState {
    let start = *problem.context.bodies.get(slot).state;
    if let Some(step) = problem.holds(slot).then(|| solution.step(slot)).flatten() {
        return BodyState {
            position: start.position + step.shift,
            rotation: step.rotation,
            angular: step.angular,
            ..start
        };
    }
    let position = start.position + problem.context.motions[slot as usize].ahead.shift.to_f64();
    let rotation = turned(start.rotation.to_f64(), (start.angular * problem.timing.dt).to_f64()).to_real();
    BodyState { position, rotation, ..start }
}

/// The iterative solver bounces each contact by itself, so a blow that other constraints feel is passed on wrongly. That
/// counts by the blow's share of the island's energy.
fn unordered_blow(problem: &Problem, solution: &mut Solution, scales: Scales) -> ErrorEstimate {
    let context = &problem.context;
    let mut error = ErrorEstimate::NONE;
    let mut is_loaded = |index: usize| {
        !problem.constraints[index].class.is_contact() || solution.manifold(index).loads.iter().any(|&load| load > 0.0)
    };
    let is_elastic = |index: usize| {
        let constraint = &problem.constraints[index];
        constraint.class == Class::RichContact && context.extras[constraint.slot as usize].restitution > 0.0
    };
    let indices = 0..problem.constraints.len();
    if !indices.clone().any(|index| is_elastic(index) && is_loaded(index))
        || indices.filter(|&index| is_loaded(index)).nth(1).is_none()
    {
        return error;
    }
    let allowed = Tolerances::new(problem, 0).blow(scales.kinetic, scales.lost) as Real;
    for (index, constraint) in problem.constraints.iter().enumerate().filter(|(_, own)| own.class.is_contact()) {
        let bodies = constraint.bodies.map(|slot| context.bodies.get(slot));
        let manifold = solution.manifold(index);
        let approach = approach_speed(manifold, bodies);
        let threshold = manifold.extras(constraint.slot, context.extras).threshold;
        let default = || restitution::default_threshold(manifold.normal(), context.settings.gravity, problem.timing.dt);
        if approach > threshold.unwrap_or_else(default) {
            let energy = 0.5 * approach * manifold.loads.iter().sum::<Real>() * problem.timing.dt;
            let own = constraint.bodies[usize::from(!bodies[0].model.is_dynamic())];
            error.note(Signal::Blow, energy * allowed.reciprocal_or_zero(), own);
        }
    }
    error
}

/// At the start of the step.
fn approach_speed(manifold: &Manifold, [a, b]: [RigidBody; 2]) -> Real {
    let arms: Arms<Real> = manifold.arms.unpack();
    let velocity = |body: RigidBody, arm: Vec3| body.state.linear + body.state.angular.cross(arm);
    (velocity(a, arms.a) - velocity(b, arms.b)).dot(manifold.normal())
}
