//! What error control reads of an island: its joints' errors, and its energies.

use super::body::DirectBody;
use super::island::DirectIsland;
use super::joints::DirectJoint;
use crate::Real;
use crate::math::Num;
use crate::model::Joint;
use crate::solve::Problem;

impl DirectIsland {
    /// That of any rigid joint, in m, and the slot of one of its movable bodies.
    pub(super) fn widest_gap(&self, problem: &Problem) -> (f64, u32) {
        self.worst_joint(problem, DirectJoint::gap)
    }

    /// Likewise, of the angle past a limit, in rad.
    pub(super) fn farthest_past_limit(&self, problem: &Problem) -> (f64, u32) {
        self.worst_joint(problem, DirectJoint::past_limit)
    }

    fn worst_joint(
        &self,
        Problem { context, .. }: &Problem,
        error: impl Fn(&DirectJoint, &Joint) -> f64,
    ) -> (f64, u32) {
        let mut worst = (0.0, 0);
        for solved in &self.joints {
            let joint = &context.joints[solved.slot];
            let error = error(solved, joint);
            if error > worst.0 && joint.softness.or(context.settings.joint_softness).is_none() {
                let movable = solved.places.iter().find_map(|&place| self.subset.bodies.get(place as usize));
                worst = (error, movable.copied().unwrap_or(0));
            }
        }
        worst
    }

    pub(super) fn false_work(&self) -> f64 {
        self.bodies.iter().map(|body| body.false_work).sum::<f64>() + self.work_of_stops.at_least(0.0)
    }

    /// The slot of the movable body with the most of something.
    pub(super) fn worst(&self, measure: impl Fn(&DirectBody) -> f64) -> u32 {
        let bodies = self.subset.bodies.iter().zip(&self.bodies);
        bodies.max_by(|a, b| measure(a.1).total_cmp(&measure(b.1))).map_or(0, |(&slot, _)| slot)
    }

    /// The work of the drives' latest forces over the allowed gap. A weightless motor that has stalled has no other energy.
    pub(super) fn energy_of_drives(&self) -> f64 {
        self.joint_rows.iter().map(|row| row.driving_force()).sum::<f64>() * self.allowed_gap
    }

    /// The kinetic energy, less that of the centre of mass if nothing holds it, and the work of a fall by each body's size
    /// and of a turn by a radian.
    pub(super) fn energy_in_play(&self) -> f64 {
        let movable = &self.bodies[..self.subset.bodies.len()];
        let energy = |body: &DirectBody| {
            body.kinetic_energy() + body.mass * body.acceleration.length() * body.size + body.torque.length()
        };
        let whole: f64 = movable.iter().map(energy).sum();
        (whole - 0.5 * self.mass * self.frame_velocity().length_squared()).at_least(whole * Real::EPSILON as f64)
    }
}
