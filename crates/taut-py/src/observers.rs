//! What follows a lone world from step to step and never acts on it: its hair, recordings and logs.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use pyo3::prelude::*;
use taut_hair::AttachedHair;

use crate::logs::Logs;
use crate::member::Member;
use crate::refused;
use crate::replay::{Recorder, Tape};

#[derive(Default)]
pub struct Observers {
    pub hair: Option<AttachedHair>,
    recorders: Vec<Recorder>,
    /// The mutex is never locked. It lends the compressor the `Sync` that a Python class needs.
    logs: Mutex<Option<Logs>>,
}

impl Observers {
    /// Takes a copy of `source`. With none, the scene's hair starts in its style, on the bodies as they now lie.
    pub fn reset_hair(&mut self, world: &Member, source: Option<&AttachedHair>, threads: usize) -> PyResult<()> {
        let scene = &world.model.get().scene;
        self.hair = match source {
            Some(source) => {
                let mut hair = source.clone();
                hair.set_threads(threads);
                Some(hair)
            }
            None if scene.hair.is_empty() => None,
            None => {
                let mut scene = scene.clone();
                for (index, body) in scene.bodies.iter_mut().enumerate() {
                    body.pose = world.engine.body_state(index).pose;
                }
                scene.settings.threads = Some(threads);
                Some(AttachedHair::new(&scene, world.engine.as_ref()).map_err(refused)?)
            }
        };
        Ok(())
    }

    /// Takes `steps` steps, or stops after one in which the world diverged and returns true.
    pub fn step(&mut self, world: &mut Member, steps: u64) -> PyResult<bool> {
        for _ in 0..steps {
            let began = (!self.recorders.is_empty()).then(Instant::now);
            let diverged = world.step().map_err(refused)?;
            if let Some(hair) = &mut self.hair {
                hair.step(world.engine.as_ref(), world.model.get().dt).map_err(refused)?;
            }
            if let Some(step_time) = began.map(|began| began.elapsed()) {
                self.recorders.retain(|recorder| recorder.observe(world, self.hair.as_ref(), step_time));
            }
            if let Some(logs) = self.logs() {
                logs.observe(world).map_err(refused)?;
            }
            if diverged {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn record(&mut self, world: &Member) -> Tape {
        let (tape, recorder) = Tape::start(world, self.hair.as_ref());
        self.recorders.push(recorder);
        tape
    }

    pub fn start_logs(&mut self, world: &Member, states: &Path, contacts: Option<&Path>) -> PyResult<()> {
        if self.logs().is_some() {
            return Err(refused("this world is being logged already; end that log first"));
        }
        *self.logs() = Some(Logs::start(world, states, contacts).map_err(refused)?);
        Ok(())
    }

    /// A log has the same bodies from start to end.
    pub fn require_no_log(&mut self) -> PyResult<()> {
        let logged = || refused("this world is being logged, so its bodies must stay the same; end the log first");
        if self.logs().is_none() { Ok(()) } else { Err(logged()) }
    }

    pub fn end_logs(&mut self) -> PyResult<()> {
        self.logs().take().map_or(Ok(()), Logs::commit).map_err(refused)
    }

    fn logs(&mut self) -> &mut Option<Logs> {
        self.logs.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
