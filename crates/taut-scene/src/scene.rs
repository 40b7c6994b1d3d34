//! A whole scene and the settings that it asks for.

use crate::validate::{Check, at_least_zero, error_control, positive, require, softness, vector};
use crate::{Body, Coupling, FilterRule, HairPatch, Joint, JointKind, Pose, Rig, Softness, Solver, Vec3};

/// How an engine steps. `None` leaves a setting as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Substeps in each step.
    pub substeps: Option<u32>,
    /// Solver passes in each substep.
    pub iterations: Option<u32>,
    /// The solver.
    pub solver: Option<Solver>,
    /// The error that an island may have, as a share of its bodies' size and of its energy.
    pub tolerance: Option<f64>,
    /// The operations that error control may spend on one island in one step.
    pub work_budget: Option<u32>,
    /// Whether resting bodies sleep.
    pub sleep: Option<bool>,
    /// The number of threads. It never changes the result, so files do not store it.
    pub threads: Option<usize>,
    /// The stiffness of contacts whose materials give none.
    pub contact_softness: Option<Softness>,
    /// The stiffness of joints that give none.
    pub joint_softness: Option<Softness>,
}

impl Settings {
    /// The most substeps or iterations that a file or a flag may ask for. More is a slip of the finger.
    pub const MAX_PASSES: u32 = 1000;

    /// These settings, with each gap filled from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            substeps: self.substeps.or(fallback.substeps),
            iterations: self.iterations.or(fallback.iterations),
            solver: self.solver.or(fallback.solver),
            tolerance: self.tolerance.or(fallback.tolerance),
            work_budget: self.work_budget.or(fallback.work_budget),
            sleep: self.sleep.or(fallback.sleep),
            threads: self.threads.or(fallback.threads),
            contact_softness: self.contact_softness.or(fallback.contact_softness),
            joint_softness: self.joint_softness.or(fallback.joint_softness),
        }
    }
}

/// Everything needed to start a simulation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// A title; may be empty.
    pub name: String,
    /// In m/s².
    pub gravity: Vec3,
    /// The time step that the scene asks for, in s.
    pub dt: Option<f64>,
    /// How long the scene asks to run, in s.
    pub duration: Option<f64>,
    /// The settings that it asks for.
    pub settings: Settings,
    /// How the colliders' filters are read.
    pub filter_rule: FilterRule,
    /// The bodies.
    pub bodies: Vec<Body>,
    /// The joints.
    pub joints: Vec<Joint>,
    /// Gears, racks and mimics between joints.
    pub couplings: Vec<Coupling>,
    /// Actuators, tendons, fluid drag, sensors, cameras and keyframes.
    pub rig: Rig,
    /// Hair and fur.
    pub hair: Vec<HairPatch>,
}

impl Default for Scene {
    /// An empty scene under 9.81 m/s² along −z.
    fn default() -> Self {
        Self {
            name: String::new(),
            gravity: Vec3::new(0.0, 0.0, -9.81),
            dt: None,
            duration: None,
            settings: Settings::default(),
            filter_rule: FilterRule::default(),
            bodies: Vec::new(),
            joints: Vec::new(),
            couplings: Vec::new(),
            rig: Rig::default(),
            hair: Vec::new(),
        }
    }
}

impl Scene {
    /// The time step of a scene that gives none, in s.
    pub const DEFAULT_DT: f64 = 1.0 / 60.0;

    /// Adds a body and returns its index.
    pub fn add_body(&mut self, body: Body) -> usize {
        self.bodies.push(body);
        self.bodies.len() - 1
    }

    /// Joins two bodies as they now lie, at a frame given in the world, and returns the joint for further edits.
    ///
    /// # Panics
    /// If `parent` or `child` is not the index of a body.
    pub fn join(
        &mut self,
        name: impl Into<String>,
        kind: JointKind,
        parent: Option<usize>,
        child: usize,
        frame: Pose,
    ) -> &mut Joint {
        let mut joint = Joint::new(name, kind, parent, child);
        joint.parent_frame = self.pose_of(parent).to_local(frame);
        joint.child_frame = self.bodies[child].pose.to_local(frame);
        let index = self.joints.len();
        self.joints.push(joint);
        &mut self.joints[index]
    }

    /// The pose of a body, or of the world for `None`.
    ///
    /// # Panics
    /// If `body` is not the index of a body.
    pub fn pose_of(&self, body: Option<usize>) -> Pose {
        body.map_or(Pose::IDENTITY, |index| self.bodies[index].pose)
    }

    /// Finds a body by name, in linear time.
    pub fn body_index(&self, name: &str) -> Option<usize> {
        self.bodies.iter().position(|body| body.name == name)
    }

    /// Finds a joint by name, in linear time.
    pub fn joint_index(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    pub(crate) fn check_globals(&self) -> Check {
        vector("gravity", self.gravity)?;
        positive("dt", self.dt.unwrap_or(Self::DEFAULT_DT))?;
        at_least_zero("duration", self.duration.unwrap_or(0.0))?;
        require(self.settings.substeps != Some(0), "substeps", 0, "at least 1")?;
        require(self.settings.iterations != Some(0), "iterations", 0, "at least 1")?;
        error_control(self.settings.tolerance, self.settings.work_budget)?;
        softness(self.settings.contact_softness)?;
        softness(self.settings.joint_softness)
    }
}
