//! Lets a kinematic body follow the motor of the joint that it hangs on.
//!
//! A joint cannot move a kinematic body. So such a body is simulated as a weightless dynamic one, whose motors have no
//! limit on their force and which still passes through whatever forces cannot move.

use std::borrow::Cow;

use crate::{AxisId, BodyKind, Filter, Inertial, Joint, Mat3, Scene, SimError, Target, Vec3};

/// The mass of a driven body that has none, in kg and kg·m². Its motion does not depend on it.
const UNIT_MASS: f64 = 1.0;

impl Scene {
    /// Whether a joint is all that could move its child: the child is kinematic, and forces do not move the parent.
    #[doc(hidden)]
    pub fn carries_kinematic_body(&self, joint: &Joint) -> bool {
        self.bodies[joint.child].kind == BodyKind::Kinematic
            && joint.parent.is_none_or(|parent| self.bodies[parent].kind != BodyKind::Dynamic)
    }

    /// The scene with its driven kinematic bodies made dynamic.
    pub(crate) fn with_driven_bodies(&self) -> Result<Cow<'_, Self>, SimError> {
        let joints = self.driving_joints();
        if joints.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let mut scene = self.clone();
        for index in joints {
            scene.drive_rigidly(index);
        }
        let class_of = |body: usize, filter| (filter, self.bodies[body].kind == BodyKind::Dynamic);
        let touches = |a: (Filter, bool), b: (Filter, bool)| (a.1 || b.1) && a.0.touches(b.0, self.filter_rule);
        scene.assign_layers(class_of, (Filter::ALL, true), touches)?;
        Ok(Cow::Owned(scene))
    }

    /// The joints that drive a kinematic body, and those by which further kinematic bodies hang on it.
    fn driving_joints(&self) -> Vec<usize> {
        let carrying = || self.joints.iter().enumerate().filter(|(_, joint)| self.carries_kinematic_body(joint));
        let is_driven = |index: usize, joint: &Joint| {
            joint.axes.iter().any(|axis| axis.target.is_some())
                || self.couplings.iter().any(|coupling| coupling.follower.joint == index)
        };
        let mut joints: Vec<usize> =
            carrying().filter(|&(index, joint)| is_driven(index, joint)).map(|(index, _)| index).collect();
        if joints.is_empty() {
            return joints;
        }
        let mut hanging = vec![Vec::new(); self.bodies.len()];
        for (index, joint) in carrying().filter(|&(index, joint)| !is_driven(index, joint)) {
            joint.parent.into_iter().for_each(|parent| hanging[parent].push(index));
        }
        let mut next = 0;
        while let Some(&index) = joints.get(next) {
            joints.append(&mut hanging[self.joints[index].child]);
            next += 1;
        }
        joints
    }

    fn drive_rigidly(&mut self, joint: usize) {
        for (index, axis) in self.joints[joint].axes.iter_mut().enumerate() {
            let id = AxisId { joint, axis: index };
            axis.max_force = f64::INFINITY;
            if axis.target.is_none() && self.couplings.iter().all(|coupling| coupling.follower != id) {
                axis.target = Some(Target::Velocity(0.0));
            }
        }
        let body = &mut self.bodies[self.joints[joint].child];
        let own = Some(body.mass_properties()).filter(|mass| mass.mass > 0.0 && mass.resists_every_turn());
        let unit = Inertial { mass: UNIT_MASS, center: Vec3::ZERO, inertia: Mat3::diagonal([UNIT_MASS; 3]) };
        // A kinematic body's velocity is that of its origin.
        body.inertial = Some(Inertial { center: Vec3::ZERO, ..own.unwrap_or(unit) });
        body.kind = BodyKind::Dynamic;
        body.gravity_scale = 0.0;
    }
}
