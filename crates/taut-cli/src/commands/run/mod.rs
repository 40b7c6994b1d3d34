//! `taut run`: simulates a scene.

mod budget;
mod coverage;
mod logs;
pub(super) mod summary;
mod versus;

use std::path::PathBuf;
use std::time::Instant;

use taut_formats::Diagnostic;
use taut_scene::{Recording, Scene, Simulator};

use self::budget::BudgetWatch;
use self::logs::{LogArgs, Logs};
use self::summary::StepTimes;
use self::versus::Versus;
use crate::engine::{self, SettingsArgs};
use crate::outcome::{Error, Outcome, Verdict};
use crate::pictures::PictureArgs;
use crate::progress::Progress;
use crate::scene_args::SceneArgs;
use crate::{numbers, print};

/// How long a scene runs if nothing says otherwise, in s.
const DEFAULT_DURATION: f64 = 10.0;

/// More steps than this would take weeks, so they are a slip in `--dt` or `--duration`.
const MAX_STEPS: f64 = 1e12;

/// The arguments of `taut run`.
#[derive(clap::Args)]
pub struct Args {
    /// A .toml, .sdf, .world, .urdf or .xml file, or the name of a built-in example
    scene: PathBuf,
    /// The simulated time in seconds [default: the scene's, else 10]
    #[arg(long, value_name = "S", value_parser = numbers::at_least_zero, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    reading: SceneArgs,
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    pictures: PictureArgs,
    /// Show a second run beside it: other settings, as in "--solver iterative", or any engine's CSV log
    #[arg(long, value_name = "FLAGS|FILE.csv", requires = "replay", help_heading = "Pictures")]
    #[arg(value_parser = Versus::parse, allow_hyphen_values = true)]
    versus: Option<Versus>,
}

/// Simulates the scene, writes the files that were asked for and prints how it went.
pub fn run(args: &Args) -> Outcome {
    let loaded = args.reading.load(&args.scene)?;
    print::warnings(&loaded.warnings);
    let mut scene = loaded.scene;
    let dt = args.settings.apply(&mut scene);
    let steps = step_count(args.duration.or(scene.duration).unwrap_or(DEFAULT_DURATION), dt)?;
    args.logs.check(&scene, steps)?;
    taut_formats::reserve_outputs(args.logs.outputs().chain(args.pictures.outputs()))?;
    let in_scene = |error| Diagnostic::from(error).in_file(&args.scene);
    let mut simulator = engine::start(&scene, args.settings.precision).map_err(in_scene)?;

    let other = args.versus.as_ref().map(|versus| versus.record(&scene, steps as f64 * dt, args.settings.precision));
    let other = other.transpose()?;

    let progress = Progress::new(steps);
    let mut logs = Logs::start(&args.logs, &scene, simulator.as_ref())?;
    let mut pictures = args.pictures.start(&args.scene, || Recording::start(&scene, simulator.as_ref()))?;
    let mut times = StepTimes::default();
    let mut budget = BudgetWatch::default();
    for step in 1..=steps {
        let started = Instant::now();
        simulator.step(dt).map_err(in_scene)?;
        let step_time = started.elapsed();
        let time = step as f64 * dt;
        times.add(step_time);
        if let Some(warning) = budget.observe(&scene, simulator.as_ref(), time) {
            progress.suspend(|| print::warnings([warning]));
        }
        logs.record(simulator.as_mut(), step, steps, time)?;
        if let Some(pictures) = &mut pictures {
            pictures.recording.observe(simulator.as_ref(), time, step_time);
        }
        progress.advance()?;
    }
    drop(progress);
    logs.commit()?;
    if let Some(mut pictures) = pictures {
        pictures.recording.finish(simulator.as_ref(), steps as f64 * dt);
        match &other {
            Some(other) => pictures.write_beside(&versus::describe(simulator.as_ref()), Some(other.shown()))?,
            None => pictures.write()?,
        }
    }

    if args.json {
        print::json(&summary::json(&scene, simulator.as_ref(), steps, dt, &times, &budget))?;
    } else {
        print::line(summary::text(&scene, simulator.as_ref(), steps, dt, &times))?;
    }
    Ok(verdict(&scene, simulator.as_ref()))
}

fn step_count(duration: f64, dt: f64) -> Result<u64, Error> {
    let steps = (duration / dt).round();
    if steps > MAX_STEPS {
        return Err(format!(
            "{duration:?} s in steps of {dt:?} s is {steps:.1e} steps; give a shorter --duration or a longer --dt"
        )
        .into());
    }
    if steps == 0.0 && duration > 0.0 {
        print::warnings([format!(
            "a step of {dt} s does not fit in {duration} s, so none is taken; --dt is in seconds, as in 1/60"
        )]);
    }
    Ok(steps as u64)
}

fn verdict(scene: &Scene, simulator: &dyn Simulator) -> Verdict {
    let diverged = simulator.diverged();
    let Some(&first) = diverged.first() else { return Verdict::Done };
    let others = if diverged.len() > 1 { format!(" and {} more", diverged.len() - 1) } else { String::new() };
    print::note(format_args!(
        "error: the simulation diverged: body `{}`{others} turned non-finite and stopped there; check its mass, speed and forces",
        scene.bodies[first].name
    ));
    Verdict::Problem
}
