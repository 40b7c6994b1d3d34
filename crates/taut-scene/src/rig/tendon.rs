//! Tendons.

use super::{Span, Transmission, check_range, check_terms};
use crate::Scene;
use crate::validate::{Check, at_least_zero};

/// A spring and a damper on a sum of joint positions, or along a path.
///
/// A cord between two points is a tendon over the axis of a [distance joint](crate::JointKind::Distance).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tendon {
    /// Unique among the scene's tendons.
    pub name: String,
    /// Its length is that of this and of the path together.
    pub transmission: Transmission,
    /// Where it runs through space.
    pub path: Vec<Span>,
    /// The force for each unit of stretch.
    pub stiffness: f64,
    /// The force for each unit of length per second.
    pub damping: f64,
    /// The lengths between which the spring is slack.
    pub rest: [f64; 2],
}

impl Tendon {
    /// A tendon that exerts no force yet.
    pub fn new(name: impl Into<String>, transmission: Transmission) -> Self {
        Self { name: name.into(), transmission, path: Vec::new(), stiffness: 0.0, damping: 0.0, rest: [0.0; 2] }
    }

    pub(super) fn check(&self, scene: &Scene) -> Check {
        check_terms(&self.transmission, scene)?;
        at_least_zero("stiffness", self.stiffness)?;
        at_least_zero("damping", self.damping)?;
        check_range("the rest length", self.rest)
    }
}
