//! A scene that is ready to run: the patient's, or an edited copy.

use std::collections::BTreeSet;
use std::sync::Arc;

use taut_scene::{Engine, Scene};

use crate::anatomy::Anatomy;
use crate::suspect::Change;
use crate::{Edit, Error, Precision, Tuning};

#[derive(Clone)]
pub(crate) struct Case {
    pub scene: Arc<Scene>,
    pub anatomy: Arc<Anatomy>,
    /// At time zero. It is never stepped.
    pub origin: Arc<dyn Engine>,
    pub tuning: Tuning,
    /// How it differs from the patient.
    pub edits: Vec<Edit>,
}

impl Case {
    pub fn new(scene: Scene, precision: Precision) -> Result<Self, Error> {
        let origin = taut_dyn::start(&scene, precision)?;
        Ok(Self::running(scene, origin))
    }

    pub fn running(scene: Scene, origin: Box<dyn Engine>) -> Self {
        let tuning = Tuning::new(scene.dt.unwrap_or(Scene::DEFAULT_DT), origin.settings(), origin.precision());
        let tuning = Tuning { tolerance: scene.settings.tolerance, work_budget: scene.settings.work_budget, ..tuning };
        let anatomy = Arc::new(Anatomy::new(&scene, origin.as_ref()));
        Self { scene: Arc::new(scene), anatomy, origin: origin.into(), tuning, edits: Vec::new() }
    }

    /// `None` if the engine refuses the result.
    pub fn edited<'a>(&self, changes: impl IntoIterator<Item = &'a Change>) -> Option<Self> {
        let mut scene = (*self.scene).clone();
        let mut edits = self.edits.clone();
        let mut precision = self.tuning.precision;
        for change in changes {
            change.apply(&mut scene);
            if change.doubles {
                precision = Precision::F64;
            } else {
                edits.push(change.edit.clone());
            }
        }
        Self::new(scene, precision).ok().map(|case| Self { edits, ..case })
    }

    pub fn name(&self, body: usize) -> &str {
        &self.scene.bodies[body].name
    }

    pub fn body_names(&self, bodies: &[usize]) -> Vec<String> {
        bodies.iter().map(|&body| self.name(body).to_owned()).collect()
    }

    /// Each name once, though a joint and a body may share it.
    pub fn subjects(&self, joints: &[usize], bodies: &[usize]) -> Vec<String> {
        let mut names = [self.joint_names(joints), self.body_names(bodies)].concat();
        let mut seen = BTreeSet::new();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    pub fn joint_names(&self, joints: &[usize]) -> Vec<String> {
        joints.iter().map(|&joint| self.scene.joints[joint].name.clone()).collect()
    }
}
