//! One running world.

use pyo3::prelude::*;
use taut_scene::{AxisId, Engine, OverBudget, Settings, SimError, Wrench};

use crate::model::Model;

/// A body, a force in N and a torque in N·m on it, and where the force acts in its frame if not at its centre of mass.
pub type Push = (usize, [f64; 3], [f64; 3], Option<[f64; 3]>);

/// A world, alone or in a batch.
pub struct Member {
    pub model: Py<Model>,
    pub engine: Box<dyn Engine>,
    pub steps: u64,
    /// What acts in each step of the next call that steps.
    pub pushes: Vec<Push>,
    /// The first island that was over budget since this was started or copied, and the time in s.
    pub first_over_budget: Option<(OverBudget, f64)>,
}

impl Member {
    pub fn new(model: Py<Model>, keyframe: Option<&str>) -> Result<Self, SimError> {
        let engine = model.get().start(keyframe)?;
        Ok(Self { model, engine, steps: 0, pushes: Vec::new(), first_over_budget: None })
    }

    /// A copy that steps on this many threads.
    pub fn duplicate(&self, py: Python<'_>, threads: usize) -> Result<Self, SimError> {
        let model = self.model.clone_ref(py);
        let pushes = self.pushes.clone();
        let mut copy = Self { model, engine: self.engine.fork(), steps: self.steps, pushes, first_over_budget: None };
        copy.set_threads(threads)?;
        Ok(copy)
    }

    pub fn set_threads(&mut self, threads: usize) -> Result<(), SimError> {
        // Setting anything may wake bodies, so it is done only for a change.
        if self.engine.settings().threads == Some(threads) {
            return Ok(());
        }
        let mut settings = Settings::default();
        settings.threads = Some(threads);
        self.engine.set_settings(&settings)
    }

    /// The axis at this place in Python's arrays.
    pub fn axis(&self, joint: usize) -> AxisId {
        self.model.get().axes[joint]
    }

    /// Whether a body has not been removed.
    pub fn has_body(&self, body: usize) -> bool {
        self.engine.merged_body(body).is_some()
    }

    /// Passes over those that are gone already.
    pub fn remove_bodies(&mut self, bodies: &[usize]) -> Result<(), SimError> {
        for &body in bodies {
            if self.has_body(body) {
                self.engine.remove_body(body)?;
            }
        }
        match self.model.get().scene.hair.iter().find(|patch| patch.body.is_some_and(|body| !self.has_body(body))) {
            Some(patch) => {
                Err(SimError::new(format!("hair `{}` grows on a body to be removed; keep that body", patch.name)))
            }
            None => Ok(()),
        }
    }

    /// In s.
    pub fn time(&self) -> f64 {
        self.steps as f64 * self.model.get().dt
    }

    /// Takes one step, and says whether a body diverged in it.
    pub fn step(&mut self) -> Result<bool, SimError> {
        for &(body, force, torque, point) in &self.pushes {
            let Some(center) = self.engine.center_of_mass(body) else { continue };
            let arm = point.map(|point| self.engine.body_state(body).pose.transform_point(point.into()) - center);
            let mut wrench = Wrench { force: force.into(), torque: torque.into() };
            arm.into_iter().for_each(|arm| wrench.torque += arm.cross(wrench.force));
            self.engine.apply_force(body, wrench.force, wrench.torque)?;
        }
        self.engine.step(self.model.get().dt)?;
        self.steps += 1;
        if self.first_over_budget.is_none() {
            self.first_over_budget = self.engine.worst_over_budget().map(|island| (island, self.time()));
        }
        Ok(self.engine.diverged_in_last_step())
    }
}
