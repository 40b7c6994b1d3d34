//! Finds the pairs that a body makes when it leaves the path along which the world sought them.

use super::{Collisions, NearPair, Placement};
use crate::collision::bvh::Aabb;
use crate::solve::Problem;
use crate::solve::envelope::{Envelope, add_neighbours};
use crate::solve::subset::Subset;
use crate::solve::tolerance::Tolerances;
use crate::{Real, Vec3};

/// A kick's place in its step, in s.
#[derive(Clone, Copy)]
pub struct Moment {
    pub elapsed: f64,
    /// The lengths of the drifts before it and after it.
    pub past: f64,
    pub ahead: f64,
}

/// What an island knows of the space around it.
#[derive(Default)]
pub struct Lookout {
    /// One for each movable body. None if the island is only part of one.
    envelopes: Vec<Envelope>,
    /// The colliders of the bodies that have left their first envelopes, each with its new box.
    boxes: Vec<(u32, Aabb)>,
    found: Vec<[u32; 2]>,
}

impl Lookout {
    /// Makes ready for a step. An island that `is_whole` looks beyond its own pairs.
    pub fn start(&mut self, problem: &Problem, subset: &Subset, tolerances: &Tolerances, is_whole: bool) {
        let slots = subset.bodies.iter().filter(|_| is_whole);
        self.envelopes.clear();
        self.envelopes.extend(slots.map(|&slot| Envelope::foretold(problem, slot, tolerances)));
        self.boxes.clear();
    }

    /// Notes that the bodies have turned at these spins for a `time`.
    #[inline(always)]
    pub fn turn(&mut self, spin: impl Fn(usize) -> Vec3<f64>, time: f64) {
        for (place, envelope) in self.envelopes.iter_mut().enumerate() {
            envelope.turn(spin(place).to_real(), time as Real);
        }
    }

    /// Gives a new envelope to each body that its velocities take out of its own, and takes in the pairs there. Returns how
    /// many searches that took.
    pub fn look_around(
        &mut self,
        problem: &Problem,
        subset: &mut Subset,
        collisions: &mut Collisions,
        placed: impl Fn(usize) -> Placement,
        moment: Moment,
    ) -> u64 {
        let Self { envelopes, boxes, found } = self;
        let mut searches = 0;
        let model = problem.context.model;
        let left = problem.timing.dt - moment.elapsed as Real;
        found.clear();
        for (place, envelope) in envelopes.iter_mut().enumerate().filter(|_| moment.ahead > 0.0) {
            let slot = subset.bodies[place];
            let Placement { pose, linear, angular } = placed(place);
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
            searches += (boxes.len() - others) as u64;
        }
        if !found.is_empty() {
            found.sort_unstable();
            found.dedup();
            found.retain(|&colliders| collisions.find(colliders).is_none());
            collisions.add_pairs(found.iter().map(|&colliders| NearPair::new(problem, subset, colliders)));
        }
        searches
    }
}
