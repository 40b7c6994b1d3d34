//! Forces that are affine in an axis's position and velocity, and the motor setting that follows one through a step.

use crate::validate::{Check, at_least_zero, finite};
use crate::{JointState, Stiffness, Target};

/// A goal that is farther than this from an axis, in m or rad, would drown the axis's own position in `f32`. Such a spring's
/// force hardly changes in a step, so it is worked out once.
const FARTHEST_GOAL: f64 = 1e4;

/// The usual command of a robot's motor: f = `force` + `stiffness` (`position` − q) + `damping` (`velocity` − q').
///
/// The axis's cap on force applies to the sum. Units are m and N for a slide, rad and N·m for a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MotorCommand {
    /// `None` leaves out the term with the stiffness.
    pub position: Option<f64>,
    /// Per second.
    pub velocity: f64,
    /// The feed-forward term.
    pub force: f64,
    /// The proportional gain.
    pub stiffness: f64,
    /// The derivative gain.
    pub damping: f64,
}

impl MotorCommand {
    pub(super) fn check(&self) -> Check {
        finite("the position", self.position.unwrap_or(0.0))?;
        finite("the velocity", self.velocity)?;
        finite("the force", self.force)?;
        at_least_zero("stiffness", self.stiffness)?;
        at_least_zero("damping", self.damping)
    }

    pub(super) fn law(&self) -> AffineForce {
        let stiffness = self.position.map_or(0.0, |_| self.stiffness);
        let offset = self.force + stiffness * self.position.unwrap_or(0.0) + self.damping * self.velocity;
        AffineForce { offset, stiffness, damping: self.damping }
    }
}

/// What an axis's motor obeys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MotorSource {
    /// The actuators and tendons that reach it.
    Actuators,
    /// A target, or none, which the engine keeps itself.
    Target,
    /// A command.
    Command(MotorCommand),
}

/// What an axis's motor and damper do in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotorSetting {
    /// As in [`Axis`](crate::Axis).
    pub target: Option<Target>,
    /// Likewise.
    pub servo: Option<Stiffness>,
    /// Likewise.
    pub max_force: f64,
    /// Likewise.
    pub damping: f64,
}

impl MotorSetting {
    /// An axis's own setting, with a motor that gives the `active` force up to a cap, and the `passive` one in full.
    ///
    /// `lone_cap` is that of a force that acts alone, so that a servo can apply it within the step. The axis's `state`
    /// is costly, and is asked for only if it matters.
    pub(super) fn following(
        self,
        [active, passive]: [AffineForce; 2],
        lone_cap: Option<f64>,
        mut state: impl FnMut() -> JointState,
    ) -> Self {
        let mut force = active;
        let servo_cap = lone_cap.filter(|_| force.has_goal(&mut state));
        let cap = lone_cap.unwrap_or(self.max_force);
        if servo_cap.is_none() && cap.is_finite() {
            let is_steady = force.stiffness == 0.0 && force.damping == 0.0;
            force = force.clamped(if is_steady { JointState::default() } else { state() }, [-cap, cap]);
        }
        force.add(passive);
        let AffineForce { offset, stiffness, damping } = force;
        let setting = Self { max_force: servo_cap.unwrap_or(f64::INFINITY), ..self };
        if force.has_goal(&mut state) {
            let servo = Some(Stiffness::Physical { stiffness, damping });
            return Self { target: Some(Target::Position(offset / stiffness)), servo, ..setting };
        }
        let spring = if stiffness > 0.0 { stiffness * state().position } else { 0.0 };
        Self { target: Some(Target::Force(offset - spring)), damping: self.damping + damping, ..setting }
    }
}

/// f = `offset` − `stiffness` × position − `damping` × velocity.
#[derive(Clone, Copy, Default)]
pub(super) struct AffineForce {
    pub offset: f64,
    pub stiffness: f64,
    pub damping: f64,
}

impl AffineForce {
    pub fn at(self, state: JointState) -> f64 {
        self.offset - self.stiffness * state.position - self.damping * state.velocity
    }

    /// Itself while it is within the range, and else the steady force at the bound.
    pub fn clamped(self, state: JointState, [lower, upper]: [f64; 2]) -> Self {
        let force = self.at(state);
        if (lower..=upper).contains(&force) {
            self
        } else {
            Self { offset: force.clamp(lower, upper), ..Self::default() }
        }
    }

    pub fn add(&mut self, other: Self) {
        self.offset += other.offset;
        self.stiffness += other.stiffness;
        self.damping += other.damping;
    }

    /// Whether a position servo can follow it.
    fn has_goal(self, state: impl FnOnce() -> JointState) -> bool {
        let is_near = |position: f64| (self.offset - self.stiffness * position).abs() < FARTHEST_GOAL * self.stiffness;
        self.stiffness > 0.0 && (is_near(0.0) || is_near(state().position))
    }
}
