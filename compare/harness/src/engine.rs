//! The trait that each engine's adapter implements.

use std::fmt;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::scene::{Body, Joint, Pose, Ray, Scene, Velocity};

/// A physics engine, seen by the harness. [`crate::conformance::verify`] tests an implementation.
pub trait Engine: Sized {
    /// The engine's handle to a body.
    type BodyId: Copy + PartialEq;

    /// Makes a world with the scene's gravity and shapes, and no bodies yet.
    fn new(scene: &Scene, settings: &Settings) -> Result<Self>;

    /// Adds `body`, which is `scene.bodies[index]`. Some scenes do so between steps.
    fn add_body(&mut self, index: usize, body: &Body) -> Result<Self::BodyId>;

    /// Removes a body that has no joints.
    fn remove_body(&mut self, body: Self::BodyId) -> Result<()>;

    /// Adds a joint between `bodies`, which then no longer collide with each other.
    fn add_joint(&mut self, joint: &Joint, bodies: [Self::BodyId; 2]) -> Result<()>;

    /// Does whatever the engine advises after loading a level, such as rebuilding a tree. Not timed.
    fn finish_loading(&mut self) {}

    /// Advances by `dt` seconds.
    fn step(&mut self, dt: f64) -> Result<()>;

    /// The time, in ms, for which the last step ran on one thread alone, if the engine tells.
    fn serial_time(&self) -> Option<f64> {
        None
    }

    /// The pose of the body's frame.
    fn pose(&self, body: Self::BodyId) -> Pose;

    /// The body's velocity.
    fn velocity(&self, body: Self::BodyId) -> Velocity;

    /// The closest hit. Called only after a step.
    fn cast_ray(&self, ray: &Ray) -> Result<Option<Hit>>;

    /// The forces on `body` at its contact points in the last step, if the engine tells. Only the accuracy
    /// benchmark's adapter asks.
    fn contacts(&self, _body: Self::BodyId) -> Option<Vec<Contact<Self::BodyId>>> {
        None
    }
}

/// A contact point, in world coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Contact<BodyId> {
    /// The body that exerts the force.
    pub other: BodyId,
    /// In m.
    pub point: DVec3,
    /// Friction included, in N.
    pub force: DVec3,
}

/// Where a ray meets a shape.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// From the ray's origin, in m.
    pub distance: f64,
    /// The surface's outward unit normal.
    pub normal: DVec3,
}

/// How to run an engine. Whatever is left out stays at the engine's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// Threads in all, the caller's included.
    pub threads: usize,
    /// Substeps in a step; Jolt calls them collision steps.
    pub substeps: Option<u32>,
    /// Solver passes in a substep. Box3D has no such setting.
    pub iterations: Option<u32>,
    /// Turns on what the engine offers for stiffer joints, apart from substeps and iterations.
    pub stiff_joints: bool,
    /// Turns on what it offers for more exact contacts.
    pub exact_contacts: bool,
    /// Lifts the limits on speed and spin, and turns gyroscopic torque on.
    pub ideal: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threads: 1, substeps: None, iterations: None, stiff_joints: false, exact_contacts: false, ideal: false }
    }
}

/// Lists the solver settings that are not left at their defaults.
impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes = [
            self.substeps.map(|count| format!("substeps {count}")),
            self.iterations.map(|count| format!("iterations {count}")),
            self.stiff_joints.then(|| "stiff joints".to_owned()),
            self.exact_contacts.then(|| "exact contacts".to_owned()),
        ];
        let changes: Vec<_> = changes.into_iter().flatten().collect();
        formatter.write_str(&if changes.is_empty() { "defaults".to_owned() } else { changes.join(", ") })
    }
}
