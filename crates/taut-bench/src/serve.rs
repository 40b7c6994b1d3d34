//! The adapter's side of the protocol, for any [`Simulator`].

use std::path::Path;
use std::time::Duration;

use cpu_time::ProcessTime;
use taut_formats::{ContactLog, Diagnostic, Result, StateLog};
use taut_scene::{BodyKind, Scene, Simulator};

use crate::job::{Answer, Job, RESULT_FILE, Setting, write_json};
use crate::logs::{CONTACTS_FILE, STATES_FILE};

/// An engine that is ready to step, and what results should say of it.
pub struct Started {
    simulator: Box<dyn Simulator>,
    answer: Answer,
}

impl Started {
    /// `configuration` says in a few words what the setting meant, and `friction_model` is `cone` or `pyramid`.
    pub fn new(simulator: Box<dyn Simulator>, version: &str, configuration: &str, friction_model: &str) -> Self {
        let [version, configuration, friction_model] = [version, configuration, friction_model].map(String::from);
        Self { simulator, answer: Answer { version, configuration, friction_model, ..Answer::default() } }
    }
}

/// Does the job in `folder` with the engine that `start` makes, and writes its logs there.
pub fn serve(folder: impl AsRef<Path>, start: impl FnOnce(&Scene, Setting) -> Result<Started>) -> Result<()> {
    let folder = folder.as_ref();
    let job = Job::read(folder)?;
    let scene = job.to_scene();
    let Started { mut simulator, answer } = start(&scene, job.setting)?;
    // The log leaves out fixed bodies.
    let mut as_logged = scene.clone();
    for (body, _) in as_logged.bodies.iter_mut().zip(&job.bodies).filter(|(_, body)| !body.logged) {
        body.kind = BodyKind::Fixed;
    }
    let mut states = StateLog::create(folder.join(STATES_FILE), &as_logged)?;
    let mut contacts = job.log_contacts.then(|| ContactLog::create(folder.join(CONTACTS_FILE), &scene)).transpose()?;
    let overhead = clock_overhead();
    let mut spent = Duration::ZERO;
    for step in 1..=job.steps {
        let clock = ProcessTime::now();
        simulator.step(job.dt)?;
        spent += clock.elapsed().saturating_sub(overhead);
        let time = step as f64 * job.dt;
        // An engine may freeze a body that turned non-finite, which must not pass for a result.
        if !simulator.diverged().is_empty() {
            return Err(Diagnostic::new(format!("the run diverged at {time:.4} s")));
        }
        states.record(time, simulator.as_ref())?;
        contacts.as_mut().map_or(Ok(()), |contacts| contacts.record(time, simulator.as_ref()))?;
    }
    states.commit()?;
    contacts.map_or(Ok(()), ContactLog::commit)?;
    write_json(&folder.join(RESULT_FILE), &Answer { cpu_seconds: Some(spent.as_secs_f64()), ..answer })
}

/// The median cost of reading the clock, which rivals that of a fast engine's step.
fn clock_overhead() -> Duration {
    let mut laps: Vec<_> = (0..1001).map(|_| ProcessTime::now().elapsed()).collect();
    laps.sort();
    laps[laps.len() / 2]
}
