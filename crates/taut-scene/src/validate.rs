//! Checks that a scene's numbers and indices make sense. Each type checks its own fields, with the helpers here.

use std::collections::HashSet;

use crate::{AxisId, Body, Pose, Scene, SimError, Softness, Vec3};

/// A quaternion that was rounded to `f32` on its way here still passes.
const UNIT_TOLERANCE: f64 = 1e-5;

pub(crate) type Check = Result<(), String>;

/// The addresses of the shared shapes that have passed.
pub(crate) type CheckedShapes = HashSet<usize>;

pub(crate) fn require(holds: bool, field: &str, value: impl std::fmt::Debug, cure: &str) -> Check {
    if holds { Ok(()) } else { Err(format!("{field} is {value:?}; give {cure}")) }
}

pub(crate) fn finite(field: &str, value: f64) -> Check {
    require(value.is_finite(), field, value, "a finite number")
}

pub(crate) fn positive(field: &str, value: f64) -> Check {
    require(value.is_finite() && value > 0.0, field, value, "a finite number above zero")
}

pub(crate) fn at_least_zero(field: &str, value: f64) -> Check {
    require(value.is_finite() && value >= 0.0, field, value, "a finite number, zero or more")
}

pub(crate) fn cap(field: &str, value: f64) -> Check {
    require(value >= 0.0, field, value, "zero or more")
}

pub(crate) fn vector(field: &str, value: Vec3) -> Check {
    require(value.is_finite(), field, value.to_array(), "finite numbers")
}

pub(crate) fn pose(field: &str, pose: Pose) -> Check {
    vector(field, pose.position)?;
    let is_unit = (pose.rotation.length() - 1.0).abs() < UNIT_TOLERANCE;
    require(is_unit, field, pose.rotation, "a quaternion of length 1")
}

pub(crate) fn error_control(tolerance: Option<f64>, work_budget: Option<u32>) -> Check {
    tolerance.map_or(Ok(()), |tolerance| positive("tolerance", tolerance))?;
    require(work_budget != Some(0), "the work budget", 0, "at least 1")
}

pub(crate) fn softness(softness: Option<Softness>) -> Check {
    softness.map_or(Ok(()), |s| positive("frequency", s.frequency).and(at_least_zero("damping ratio", s.damping_ratio)))
}

impl Body {
    /// Checks that its numbers are finite and in range.
    pub fn validate(&self) -> Result<(), SimError> {
        self.check(&mut CheckedShapes::new()).map_err(|fault| SimError::new(format!("body `{}`: {fault}", self.name)))
    }
}

impl Scene {
    /// Checks that numbers are finite and in range, that indices exist and that names are unique.
    pub fn validate(&self) -> Result<(), SimError> {
        let about = |subject: &str, name: &str, fault: String| SimError::new(format!("{subject} `{name}`: {fault}"));
        self.check_globals().map_err(SimError::new)?;
        let mut shapes = CheckedShapes::new();
        let mut names = HashSet::new();
        for body in &self.bodies {
            let unique = require(names.insert(&body.name), "the name", "repeated", "each body its own");
            unique.and(body.check(&mut shapes)).map_err(|fault| about("body", &body.name, fault))?;
        }
        names.clear();
        for joint in &self.joints {
            let unique = require(names.insert(&joint.name), "the name", "repeated", "each joint its own");
            unique.and(joint.check(self.bodies.len())).map_err(|fault| about("joint", &joint.name, fault))?;
        }
        for patch in &self.hair {
            let exists = patch.body.is_none_or(|body| body < self.bodies.len());
            require(exists, "its body's index", patch.body, "the index of a body in the scene")
                .and(pose("the pose", patch.pose))
                .and(patch.settings.validate().map_err(|error| error.to_string()))
                .map_err(|fault| about("hair", &patch.name, fault))?;
        }
        self.rig.check(self).map_err(SimError::new)?;
        self.check_couplings().map_err(|fault| SimError::new(format!("coupling: {fault}")))
    }

    fn check_couplings(&self) -> Check {
        let exists = |id: AxisId| self.joints.get(id.joint).is_some_and(|joint| id.axis < joint.axes.len());
        for coupling in &self.couplings {
            for (id, _) in coupling.terms() {
                require(exists(id), "an axis", id, "a free axis of a joint in the scene")?;
            }
            require(coupling.leader != coupling.follower, "the follower", "the leader itself", "two different axes")?;
            if let Some((id, ratio)) = coupling.second_leader {
                require(id != coupling.leader && id != coupling.follower, "the second leader", id, "a third axis")?;
                positive("the size of the second ratio", ratio.abs())?;
            }
            at_least_zero("play", coupling.play)?;
            finite("ratio", coupling.ratio).and(finite("offset", coupling.offset))?;
        }
        Ok(())
    }
}
