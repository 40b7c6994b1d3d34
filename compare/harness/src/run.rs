//! The body of a runner program: one job, timed, in a process of its own.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use crate::judge::{Judge, Metric};
use crate::memory::PeakMemory;
use crate::protocol::{Job, Measurement, Task};
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::{Engine, Hit, Result, Settings, accuracy, catalog};

/// An engine under its name.
pub struct Runner {
    name: &'static str,
    answer: fn(&Job) -> Result<String>,
}

impl Runner {
    /// Offers the engine `E` as `name`.
    pub fn of<E: Engine>(name: &'static str) -> Self {
        let answer = |Job { settings, task, .. }: &Job| {
            Ok(match task {
                Task::Measure { scene, give_up_at_stretch } => {
                    serde_json::to_string(&measure::<E>(scene, settings, *give_up_at_stretch)?)?
                }
                Task::Log { folder } => serde_json::to_string(&accuracy::log::<E>(folder, settings)?)?,
            })
        };
        Self { name, answer }
    }
}

/// Does the job on standard input with one of `runners`.
pub fn serve(runners: &[Runner]) -> ExitCode {
    match answer(runners) {
        Ok(json) => {
            println!("{json}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn answer(runners: &[Runner]) -> Result<String> {
    let job: Job = serde_json::from_reader(std::io::stdin().lock())?;
    let runner = runners.iter().find(|runner| runner.name == job.engine);
    (runner.ok_or_else(|| format!("no adapter for {}", job.engine))?.answer)(&job)
}

fn measure<E: Engine>(scene: &str, settings: &Settings, give_up_at_stretch: Option<f64>) -> Result<Measurement> {
    let scene = catalog::build(scene)?;
    let mut judge = Judge::new(&scene);
    let mut states = judge.starting_states();
    let mut hits = vec![None; scene.rays.len()];
    let mut steps = Vec::with_capacity(scene.steps);
    let mut serial = Some(0.0);

    let memory = PeakMemory::start();
    let mut simulation = Simulation::<E>::load(&scene, settings)?;
    let first_step = milliseconds(|| simulation.step())?;
    for _ in 0..scene.settling_steps {
        simulation.step()?;
    }
    while steps.len() < scene.steps && !is_stretched_beyond(&judge, give_up_at_stretch) {
        steps.push(if scene.rays.is_empty() {
            milliseconds(|| simulation.step())?
        } else {
            milliseconds(|| cast_rays(&simulation.engine, &scene, &mut hits))?
        });
        serial = serial.zip(simulation.engine.serial_time()).map(|(sum, time)| sum + time);
        // Reading every body disturbs the engine's caches, so it is done only where a figure needs it.
        if judge.is_due(steps.len()) {
            simulation.read(&mut states);
            judge.watch(steps.len(), &states);
        }
    }
    let memory = memory.bytes();

    simulation.read(&mut states);
    let serial = serial.map(|sum| sum / steps.len().max(1) as f64);
    Ok(Measurement { first_step, steps, serial, memory, figures: judge.finish(&states, &hits) })
}

fn is_stretched_beyond(judge: &Judge, limit: Option<f64>) -> bool {
    let stretch = judge.worst_so_far(|metric| matches!(metric, Metric::Stretch { .. }));
    limit.zip(stretch).is_some_and(|(limit, stretch)| stretch > limit)
}

fn cast_rays(engine: &impl Engine, scene: &Scene, hits: &mut [Option<Hit>]) -> Result<()> {
    for (hit, ray) in hits.iter_mut().zip(&scene.rays) {
        *hit = engine.cast_ray(ray)?;
    }
    black_box(hits);
    Ok(())
}

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
