//! What the doctor examines.

use std::sync::Arc;

use taut_scene::{Engine, Scene};

use crate::case::Case;
use crate::{Error, Precision};

/// A scene, or a copy of a live world, ready to be examined.
#[derive(Clone)]
pub struct Patient {
    pub(crate) case: Case,
    pub(crate) live: bool,
    /// What a live world has that its scene lacks.
    pub(crate) losses: Vec<String>,
}

impl Patient {
    /// A scene, with the time step and the settings that it asks for.
    pub fn scene(scene: &Scene, precision: Precision) -> Result<Self, Error> {
        Self { case: Case::new(scene.clone(), precision)?, live: false, losses: Vec::new() }.checked()
    }

    /// A live world from this moment on, in steps of `dt` seconds, with no input. To examine a snapshot, restore it.
    ///
    /// Its bodies and joints are named as their ids print, such as `body 3`, unless [`with_names`](Self::with_names) names them.
    pub fn world(world: &taut::World, dt: f64) -> Result<Self, Error> {
        let (scene, simulation) = taut::scene::Simulation::from_world(world.clone());
        Self::live(scene, Box::new(simulation), dt)
    }

    /// As [`world`](Self::world), in double precision.
    #[cfg(feature = "f64")]
    pub fn world_f64(world: &taut_f64::World, dt: f64) -> Result<Self, Error> {
        let (scene, simulation) = taut_f64::scene::Simulation::from_world(world.clone());
        Self::live(scene, Box::new(simulation), dt)
    }

    /// As [`world`](Self::world), for an engine of either precision, with the names of the scene that it was started from.
    pub fn engine(engine: &dyn Engine, source: &Scene, dt: f64) -> Result<Self, Error> {
        let (scene, copy) = engine.export(source);
        let patient = Self::live(scene, copy, dt)?;
        patient.case.scene.validate()?;
        Ok(patient)
    }

    /// Offers `new_name` the name of each body and joint, and takes any that it returns. Names must stay distinct.
    pub fn with_names(mut self, mut new_name: impl FnMut(&str) -> Option<String>) -> Result<Self, Error> {
        let scene = Arc::make_mut(&mut self.case.scene);
        let bodies = scene.bodies.iter_mut().map(|body| &mut body.name);
        for name in bodies.chain(scene.joints.iter_mut().map(|joint| &mut joint.name)) {
            *name = new_name(name).unwrap_or_else(|| std::mem::take(name));
        }
        scene.validate()?;
        Ok(self)
    }

    fn live(mut scene: Scene, engine: Box<dyn Engine>, dt: f64) -> Result<Self, Error> {
        scene.dt = Some(dt);
        let losses = engine.warnings().to_vec();
        Self { case: Case::running(scene, engine), live: true, losses }.checked()
    }

    fn checked(self) -> Result<Self, Error> {
        self.case.origin.fork().step(self.case.tuning.dt)?;
        Ok(self)
    }
}

impl std::fmt::Debug for Patient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Patient");
        fields.field("bodies", &self.case.scene.bodies.len()).field("tuning", &self.case.tuning).finish_non_exhaustive()
    }
}
