//! One running world.

use pyo3::prelude::*;
use taut_scene::{AxisId, Engine, OverBudget, Settings, SimError, Vec3};

use crate::model::Model;

/// A body, and a force in N and a torque in N·m on it.
pub type Push = (usize, [f64; 3], [f64; 3]);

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
    pub fn new(model: Py<Model>) -> Result<Self, SimError> {
        let engine = taut_dyn::start(&model.get().scene, model.get().precision)?;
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

    /// In s.
    pub fn time(&self) -> f64 {
        self.steps as f64 * self.model.get().dt
    }

    /// Takes one step, and says whether a body diverged in it.
    pub fn step(&mut self) -> Result<bool, SimError> {
        for &(body, force, torque) in &self.pushes {
            self.engine.apply_force(body, force.into(), torque.into())?;
        }
        self.engine.step(self.model.get().dt)?;
        self.steps += 1;
        if self.first_over_budget.is_none() {
            self.first_over_budget = self.engine.worst_over_budget().map(|island| (island, self.time()));
        }
        Ok(self.engine.diverged_in_last_step())
    }

    /// The net force of the last step's contacts on each body, in N.
    pub fn contact_forces(&self) -> Vec<Vec3> {
        let mut forces = vec![Vec3::ZERO; self.engine.body_count()];
        for contact in self.engine.contacts() {
            forces[contact.body_a] += contact.force;
            forces[contact.body_b] -= contact.force;
        }
        forces
    }
}
