//! All that a joint passes from one of its bodies to the other.

use taut_core::constraint::breaking;
use taut_core::model::Relation;

use super::World;
use crate::{Error, JointId, Vec3};

impl World {
    /// The mean force on a joint's second body and the torque about its anchor, with what couplings put on its axes.
    pub(crate) fn transmitted_wrench(&self, id: JointId) -> Result<[Vec3<f64>; 2], Error> {
        let slot = id.find(&self.model.joints)?;
        let joint = &self.model.joints[slot];
        let state = &self.state.joints[slot as usize];
        let mut loads = state.loads.map(|load| load as f64);
        for &other in self.model.joints_near([joint.bodies[0], joint.bodies[1]]) {
            let relation = self.model.joints[other].relation.as_deref();
            let Some(&Relation::Coupling { axes: [leader, follower], ratio, second, .. }) = relation else { continue };
            let terms =
                [(follower, 1.0), (leader, -ratio)].into_iter().chain(second.map(|(axis, ratio)| (axis, -ratio)));
            for ((_, axis), factor) in terms.filter(|&((coupled, _), _)| coupled == id) {
                loads[axis as usize] += (factor * self.state.joints[other as usize].loads[0]) as f64;
            }
        }
        let poses = [0, 1].map(|side| self.rigid(joint.bodies[side]).state.inertial_pose());
        Ok(breaking::wrench(joint, poses, state.turns_f64(), loads))
    }
}
