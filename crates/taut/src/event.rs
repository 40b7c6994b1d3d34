//! What a step tells of itself.

use std::time::Duration;

use taut_core::cache::Outcome;

use crate::{BodyId, ColliderId, JointId, Real, Signal, Solver, Vec3};

/// Something that happened in a step, or in the edits before it. The order of a step's events is repeatable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a box would make every step with a new contact allocate")]
pub enum Event {
    /// Two colliders began to touch, at least one of which [reports contacts](crate::ColliderDef::report_contacts).
    /// If they touch in several patches, this is the one with the greatest force.
    ContactBegan(Contact),
    /// They parted, or one was removed.
    ContactEnded([ColliderId; 2]),
    /// A collider entered a sensor. The sensor is first. Two sensors that both [detect sensors](crate::ColliderDef::detect_sensors)
    /// each have their own event.
    SensorEntered([ColliderId; 2]),
    /// A collider left a sensor, or one of them was removed. The sensor is first.
    SensorExited([ColliderId; 2]),
    /// A body fell asleep.
    FellAsleep(BodyId),
    /// A body woke.
    Woke(BodyId),
    /// A joint passed its breaking force or torque, and was removed. [`World::broken_joints`](crate::World::broken_joints)
    /// tells what it joined.
    JointBroke(JointId),
    /// A body turned non-finite or passed 1e9 m/s or rad/s. It keeps its last pose and takes no part in the simulation
    /// until it is given a new one.
    Diverged(BodyId),
    /// A dynamic body's colliders enclose no volume, so it weighs a stand-in 1 kg. Give one of them a
    /// [mass](crate::ColliderDef::mass), or the body [its own](crate::BodyDef::mass).
    Massless(BodyId),
}

/// A joint as it was when it broke.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BrokenJoint {
    /// The id that it had.
    pub id: JointId,
    /// Its first two bodies.
    pub bodies: [BodyId; 2],
    /// The number of your own that was attached to it.
    pub user_data: u64,
    /// Where it was on the second body, in m in the world.
    pub position: Vec3<f64>,
    /// The mean force on the second body over the step, in N.
    pub force: Vec3,
    /// The mean torque on the second body about the joint, in N·m.
    pub torque: Vec3,
}

/// A flat patch where two colliders touch, or nearly do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The two colliders.
    pub colliders: [ColliderId; 2],
    /// Their bodies.
    pub bodies: [BodyId; 2],
    /// The unit direction in which the first body is pushed.
    pub normal: Vec3,
    pub(crate) points: [ContactPoint; 4],
    pub(crate) count: usize,
}

/// One point of a [`Contact`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// On the first collider's surface, in m in the world.
    pub position: Vec3<f64>,
    /// The gap, in m; negative for overlap.
    pub separation: Real,
    /// The mean force on the first body over the last step, friction included, in N.
    pub force: Vec3,
}

impl Contact {
    /// Its one to four points.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count]
    }

    /// The mean force on the first body over the last step, in N.
    pub fn force(&self) -> Vec3 {
        self.points().iter().fold(Vec3::ZERO, |sum, point| sum + point.force)
    }
}

/// How the last step went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StepReport {
    /// The dynamic bodies that were awake.
    pub awake_bodies: usize,
    /// The islands that they formed. [`World::islands`](crate::World::islands) tells of each.
    pub islands: usize,
    /// The contact patches and joints that were solved.
    pub constraints: usize,
    /// The widest gap in any joint, in m.
    pub joint_error: Real,
    /// The deepest overlap, in m.
    pub penetration: Real,
    /// How many islands ran out of their work budget with their error still over their tolerance.
    pub over_budget: usize,
    /// The one of those that is farthest off.
    pub worst_over_budget: Option<OverBudget>,
    /// The wall time of each stage.
    pub times: StageTimes,
}

/// An island that ran out of its work budget with its error still over its tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverBudget {
    /// The body of the island where the error is worst.
    pub body: BodyId,
    /// The island's error over its tolerance.
    pub error: Real,
}

/// The wall time of each stage of a step. All are zero on `wasm32-unknown-unknown`, which has no clock.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StageTimes {
    /// Finding the pairs that have come near each other.
    pub pairs: Duration,
    /// Bringing contacts up to date.
    pub contacts: Duration,
    /// Finding the islands and batching their constraints.
    pub islands: Duration,
    /// The substeps.
    pub solve: Duration,
    /// Bounding boxes, sweeps, sleep and events.
    pub finish: Duration,
    /// The part of all those in which the work was shared among threads.
    pub shared: Duration,
}

impl StageTimes {
    /// The whole step.
    pub fn total(&self) -> Duration {
        self.pairs + self.contacts + self.islands + self.solve + self.finish
    }
}

/// How one island of touching or jointed bodies fared in the last step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IslandReport {
    /// Its bodies.
    pub bodies: Vec<BodyId>,
    /// The solver that it got.
    pub solver: Solver,
    /// The widest gap in one of its joints, in m.
    pub joint_error: Real,
    /// Its deepest overlap, in m.
    pub penetration: Real,
    /// Its measured error over its tolerance, so that above 1 is too much.
    pub error: Real,
    /// The body where that error is worst, if any was measured.
    pub worst_body: Option<BodyId>,
    /// The kind of that error.
    pub signal: Signal,
    /// The substeps that it took.
    pub substeps: u32,
    /// What it spent of its [work budget](crate::Settings::with_work_budget).
    pub work: u32,
    /// Whether it ran out of its work budget with its error still over its tolerance.
    pub over_budget: bool,
}

impl IslandReport {
    pub(crate) fn new(bodies: Vec<BodyId>, worst_body: Option<BodyId>, outcome: &Outcome) -> Self {
        let Outcome { solver, joint_error, penetration, error, signal, substeps, work, over_budget, .. } = *outcome;
        Self { bodies, solver, joint_error, penetration, error, worst_body, signal, substeps, work, over_budget }
    }
}
