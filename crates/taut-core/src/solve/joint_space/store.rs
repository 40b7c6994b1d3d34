//! Gives the bodies, joints and contacts their results.

use super::JointSpaceIsland;
use super::assembly::free_axis;
use super::linkage::{GROUND, Link, V};
use crate::Real;
use crate::cache::{ErrorEstimate, Outcome};
use crate::dynamics::BodyStep;
use crate::math::{Mat3, Num};
use crate::model::{Joint, Slides, Solver};
use crate::solve::block::{self, Six};
use crate::solve::notice::{Happening, Notice};
use crate::solve::{Problem, Solution};

impl JointSpaceIsland {
    /// Fills in the solution.
    pub(super) fn store(&mut self, problem: &Problem, solution: &mut Solution, error: ErrorEstimate, substeps: u32) {
        let dt = problem.timing.dt as f64;
        let mut axes = self.axes.iter().peekable();
        for (index, (link, ledger)) in self.linkage.links.iter().zip(&self.ledgers).enumerate().skip(1) {
            let (linear, angular) = self.linkage.velocities_of(index);
            let step = BodyStep {
                shift: self.linkage.origin + link.centre - problem.context.bodies.get(link.slot).state.position,
                angle: ledger.turned as Real,
                rotation: link.rotation.to_real(),
                linear: linear.to_real(),
                angular: angular.to_real(),
                stale: self.collisions.has_changed,
            };
            solution.set_step(link.slot, Some(step));
            let Some(constraint) = link.joint else { continue };
            let joint = &problem.context.joints[problem.constraints[constraint].slot as usize];
            let loads = self.loads_of(problem, joint, index).map(|impulse| ((impulse / dt) as Real).flushed());
            let (state, cache) = solution.joint(constraint);
            state.loads =
                std::array::from_fn(|axis| if joint.layout.locked & 1 << axis != 0 { loads[axis] } else { 0.0 });
            cache.forces = state.loads;
            let Some(axis) = free_axis(joint).filter(|_| !link.freedoms.is_empty()) else { continue };
            let freedom = &self.linkage.freedoms[link.carrier];
            state.turns.get_mut(axis.wrapping_sub(3)).into_iter().for_each(|turn| *turn = freedom.position as Real);
            if let (Some(driven), Some(forces)) =
                (axes.next_if(|own| own.freedom == link.carrier), &mut cache.drive_forces)
            {
                state.loads[axis] = (driven.total / dt) as Real;
                forces[axis] =
                    driven.part_forces(freedom.rate, dt / f64::from(substeps)).map(|force| (force as Real).flushed());
            }
        }
        for coupling in &self.couplings {
            let (state, cache) = solution.joint(coupling.constraint);
            state.loads[0] = (coupling.total / dt) as Real;
            state.coupled = [0, 1].map(|term| self.linkage.freedoms[coupling.terms[term].0].position as Real);
            cache.forces[0] = (coupling.force as Real).flushed();
        }
        let penetration = self.collisions.store(solution, &self.contacts, problem.timing.dt);
        let body = problem.islands[0].key;
        let siblings = Self::siblings(&self.linkage.links, problem).map(Happening::Siblings);
        self.notices
            .extend(self.collisions.passing_contacts().chain(siblings).map(|happening| Notice { body, happening }));
        let record = &mut solution.records[0];
        record.collided_again = self.collisions.has_changed;
        record.outcome = Outcome {
            solver: Solver::Direct,
            over_budget: false,
            error: error.ratio,
            worst_body: error.body,
            signal: error.signal,
            substeps,
            work: self.work.min(u64::from(u32::MAX)) as u32,
            joint_error: 0.0,
            penetration,
        };
    }

    /// A joint's impulse on its second body, along each of its coordinates.
    fn loads_of(&self, problem: &Problem, joint: &Joint, index: usize) -> Six {
        let link = &self.linkage.links[index];
        let ledger = &self.ledgers[index];
        let is_second = joint.bodies[1] == link.slot;
        let (force, moment) = block::split(block::scaled(&ledger.momentum, if is_second { 1.0 } else { -1.0 }));
        let torque = moment - ((ledger.pivot + link.pivot) * 0.5).cross(force);
        let [a, b] = [0, 1].map(|side| {
            let rotation = match link.parent {
                _ if (side == 1) == is_second => link.rotation,
                GROUND => problem.context.bodies.get(joint.bodies[side]).state.rotation.to_f64(),
                parent => self.linkage.links[parent].rotation,
            };
            Mat3::from_rotation(rotation * joint.attitudes[side].to_f64())
        });
        // The rows of Cardan angles are the dual of these axes.
        let about = V::new(torque.dot(b.x), torque.dot(a.z.cross(b.x)), torque.dot(a.z));
        block::join(if joint.layout.slides == Slides::World { force } else { a.transposed_times(force) }, about)
    }

    /// The pairs of links that hang from one immovable body.
    fn siblings<'a>(links: &'a [Link], problem: &'a Problem) -> impl Iterator<Item = [u32; 2]> + 'a {
        let roots = links[1..].iter().take_while(|link| link.parent == GROUND && link.joint.is_some());
        let base_of = |link: &Link| {
            let bodies = problem.constraints[link.joint?].bodies;
            Some(bodies[usize::from(bodies[0] == link.slot)])
        };
        roots.clone().filter_map(move |link| {
            let first = roots.clone().find(|other| base_of(other) == base_of(link))?;
            (first.slot != link.slot).then_some([first.slot, link.slot])
        })
    }
}
