//! The wrenches that joints bear.

use std::cell::LazyCell;

use taut_scene::{Engine, Wrench};

use super::convert::{plain_point, plain_vector};
use super::{SceneJoint, Simulation, export};

impl Simulation {
    pub(super) fn read_wrenches(&self, joints: &[usize]) -> Vec<Option<Wrench>> {
        let loads = LazyCell::new(|| self.link_loads());
        let gravity = |link| {
            let scale = self.body_id(link).map_or(1.0, |id| export::gravity_scale(&self.world, id));
            plain_vector(self.world.settings().gravity()) * scale
        };
        let wrench = |&joint: &usize| match self.joints.get(joint)? {
            SceneJoint::Live(..) => self.solved_wrench(joint),
            SceneJoint::Merged(_) => self.articulation.merged_wrench(self, joint, &loads, gravity),
        };
        joints.iter().map(wrench).collect()
    }

    fn solved_wrench(&self, joint: usize) -> Option<Wrench> {
        let [force, torque] = self.world.transmitted_wrench(self.joint_id(joint)?).ok()?;
        Some(Wrench { force: plain_point(force), torque: plain_point(torque) })
    }

    /// What contacts, applied forces and solved joints did to each of the scene's bodies, about its centre of mass.
    fn link_loads(&self) -> Vec<Wrench> {
        let mut loads = self.contact_wrenches();
        for &(link, wrench) in &self.applied.last {
            loads[link] += wrench;
        }
        for (joint, ends) in self.articulation.ends().iter().enumerate() {
            let Some(wrench) = self.solved_wrench(joint) else { continue };
            let anchor = self.articulation.anchor(self, joint);
            for (link, share) in ends.parent.map(|parent| (parent, -wrench)).into_iter().chain([(ends.child, wrench)]) {
                loads[link] += share.moved(anchor, self.center_of_mass(link).unwrap_or(anchor));
            }
        }
        loads
    }
}

/// What was applied to each of the scene's bodies, about its centre of mass. The world knows only the sum on a merged
/// body, and forgets that after the step.
#[derive(Clone, Default)]
pub(super) struct AppliedWrenches {
    pub last: Vec<(usize, Wrench)>,
    pub next: Vec<(usize, Wrench)>,
}

impl AppliedWrenches {
    pub fn end_step(&mut self) {
        std::mem::swap(&mut self.last, &mut self.next);
        self.next.clear();
    }
}
