//! Keeps the constraints from setting the bodies moving.
//!
//! Constraints that are solved exactly do no positive work at the velocities with which they leave the bodies:
//! Σ (v − v_free)ᵀ M v ≤ 0. Pushing overlap out does, and so does a solution that was cut short. The bodies move by that within
//! the step, but do not keep the speed.

use super::MultigridSolver;
use crate::dynamics::Twist;
use crate::lanes::{LANES, Wide};
use crate::math::Num;
use crate::solve::{Problem, Solution};
use crate::{Real, Vec3, with_lanes};

impl MultigridSolver {
    /// Lists what to take from the velocities of the bodies on which false work was done.
    pub(super) fn find_false_motion(&mut self, problem: &Problem) {
        let frame = Twist { linear: self.frame_velocity(problem), angular: Vec3::ZERO };
        let velocities = self.rows.velocities.iter().map(|row| row.unpack::<Twist<Real>>());
        let works = self
            .nodes
            .iter()
            .zip(velocities)
            .map(|(node, velocity)| (node.work(velocity, frame), velocity.minus(frame)));
        let [net, gained] = works
            .clone()
            .fold([0.0; 2], |[net, gained], ([work, _], _)| [net + work as f64, gained + work.at_least(0.0) as f64]);
        self.false_motion.clear();
        if net <= 0.0 {
            return;
        }
        let share = ((net - self.driving_work(problem)) / gained) as Real;
        for (index, ([work, twice_energy], velocity)) in
            (0..).zip(works).filter(|(_, ([work, _], _))| share > 0.0 && *work > 0.0)
        {
            self.false_motion.push((index, velocity.times((share * work / twice_energy).at_most(1.0))));
        }
    }

    pub(super) fn remove_false_motion(&self, solution: &mut Solution) {
        for &(node, velocity) in &self.false_motion {
            let slot = self.graph.slots[node as usize];
            let Some(mut step) = solution.step(slot).copied() else { continue };
            step.linear -= velocity.linear;
            step.angular -= velocity.angular;
            solution.set_step(slot, Some(step));
        }
    }

    /// The velocity from which its motion is seen: that of its centre of mass if nothing holds it.
    fn frame_velocity(&self, problem: &Problem) -> Vec3 {
        let mut edges = self.graph.joints.iter().chain(&self.graph.contacts);
        if problem.islands[0].has_locks || edges.any(|edge| edge.ends[0].max(edge.ends[1]) as usize >= self.nodes.len())
        {
            return Vec3::ZERO;
        }
        let shares = self.nodes.iter().zip(&self.rows.velocities);
        shares.fold(Vec3::ZERO, |sum, (node, row)| {
            sum + row.unpack::<Twist<Real>>().linear * (node.mass / self.limits.mass)
        })
    }

    /// What motors, springs, moving surfaces and kinematic bodies may rightly have put in.
    fn driving_work(&self, problem: &Problem) -> f64 {
        let of_surfaces = with_lanes!(problem.context.level, s => {
            let mut sum = Wide::splat(s, 0.0);
            for batch in self.contacts.iter() {
                sum += batch.driving_work(s);
            }
            sum.store()
        });
        let mut work = of_surfaces.0.iter().sum::<Real>();
        for (contact, edge) in self.graph.contacts.iter().enumerate().take_while(|_| !self.graph.kinematic.is_empty()) {
            for side in (0..2).filter(|&side| edge.ends[side] as usize > self.nodes.len()) {
                let wrench: Twist<Real> = self.contacts[contact / LANES].wrenches[side][contact % LANES].unpack();
                work -= wrench.dot(self.rows.velocities[edge.ends[side] as usize].unpack());
            }
        }
        work.at_least(0.0) as f64 + self.joints.driving_work(&self.rows, self.nodes.len())
    }
}
