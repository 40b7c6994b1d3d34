//! How bodies move: their inertia, and the integrators.

pub mod flight;
pub mod integrate;
mod rigid_body;
mod twist;

pub use rigid_body::{Bodies, RigidBody};
pub use twist::{InverseMass, Twist};

use crate::model::Locks;
use crate::{Quat, Real, Vec3};

/// Where a body ends a step.
#[derive(Clone, Copy)]
pub struct BodyStep {
    /// Of the centre of mass.
    pub shift: Vec3<f64>,
    /// How far it turned, in rad.
    pub angle: Real,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
    /// Whether its manifolds' separations were left behind, and so must be rebuilt.
    pub stale: bool,
}

impl BodyStep {
    /// Without what rounding left along the locked axes.
    pub fn projected(self, locks: Locks) -> Self {
        Self {
            shift: locks.project_linear(self.shift),
            linear: locks.project_linear(self.linear),
            angular: locks.project_angular(self.angular),
            ..self
        }
    }
}
