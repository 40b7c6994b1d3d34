//! A world's hair, which follows its bodies and pushes nothing back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use taut_hair::SceneHair;
use taut_scene::{BodyState, Scene, SimError, Simulator};

/// Stands in for the engine under a [`SceneHair`], and shows it the states that were last posted.
#[derive(Clone, Default)]
struct Puppet(Arc<Mutex<Vec<BodyState>>>);

impl Puppet {
    fn states(&self) -> MutexGuard<'_, Vec<BodyState>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, bodies: &dyn Simulator) {
        *self.states() = (0..bodies.body_count()).map(|body| bodies.body_state(body)).collect();
    }
}

impl Simulator for Puppet {
    fn step(&mut self, _dt: f64) -> Result<(), SimError> {
        Ok(())
    }

    fn body_count(&self) -> usize {
        self.states().len()
    }

    fn body_state(&self, body: usize) -> BodyState {
        self.states()[body]
    }
}

/// All the hair of a scene.
pub struct Mane {
    puppet: Puppet,
    hair: SceneHair,
}

// SAFETY: `SceneHair` lacks these traits only because it hides the type of its simulator, which here is a `Puppet`.
// That and its hair have both, as the constant below checks.
#[allow(unsafe_code)]
unsafe impl Send for Mane {}
#[allow(unsafe_code)]
unsafe impl Sync for Mane {}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Puppet, taut_hair::Hair, taut::Shape)>();
};

impl Mane {
    /// The scene's hair in its authored style, on the bodies as they now lie; `None` if it has none.
    pub fn new(scene: &Scene, bodies: &dyn Simulator, threads: usize) -> Result<Option<Self>, SimError> {
        if scene.hair.is_empty() {
            return Ok(None);
        }
        let (mut scene, puppet) = (scene.clone(), Puppet::default());
        puppet.post(bodies);
        scene.bodies.iter_mut().zip(&*puppet.states()).for_each(|(body, state)| body.pose = state.pose);
        scene.settings.threads = Some(threads);
        Ok(Some(Self { hair: SceneHair::new(&scene, Box::new(puppet.clone()))?, puppet }))
    }

    /// A copy that goes on from this moment.
    pub fn duplicate(&self, threads: usize) -> Self {
        let puppet = Puppet(Arc::new(Mutex::new(self.puppet.states().clone())));
        Self { hair: self.hair.copied_onto(Box::new(puppet.clone()), threads), puppet }
    }

    /// All that moves in it.
    pub fn motion(&mut self) -> Result<Vec<u8>, SimError> {
        self.hair.motion()
    }

    /// Takes on the motion of the same scene's hair.
    pub fn set_motion(&mut self, bytes: &[u8]) -> Result<(), SimError> {
        self.hair.set_motion(bytes)
    }

    /// Catches up with bodies that have just stepped by `dt` seconds.
    pub fn follow(&mut self, bodies: &dyn Simulator, dt: f64) -> Result<(), SimError> {
        self.puppet.post(bodies);
        self.hair.step(dt)
    }

    /// Its strands and their points.
    pub fn view(&self) -> &dyn Simulator {
        &self.hair
    }
}
