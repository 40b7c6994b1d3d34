//! `--versus`: a second run to show beside the first.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use taut_scene::{Recording, Scene};

use crate::engine::{self, Precision, SettingsArgs};
use crate::outcome::Error;
use crate::progress::Progress;

/// What the first run is compared with.
#[derive(Clone, Debug)]
pub struct Versus {
    /// What the user typed.
    pub label: String,
    rival: Rival,
}

#[derive(Clone, Debug)]
enum Rival {
    /// The same scene again. Settings that these leave out are the first run's.
    Settings {
        settings: SettingsArgs,
        sets_precision: bool,
    },
    Log(PathBuf),
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    settings: SettingsArgs,
}

impl Versus {
    /// Reads the flag's value.
    pub fn parse(text: &str) -> Result<Self, String> {
        let rival = if text.trim_start().starts_with("--") {
            let flags = Flags::try_parse_from(text.split_whitespace()).map_err(|error| {
                let complaint = error.to_string();
                let first_line = complaint.lines().next().unwrap_or_default().trim_start_matches("error: ");
                format!("{first_line}; give settings such as \"--solver iterative --substeps 8\"")
            })?;
            Rival::Settings { settings: flags.settings, sets_precision: text.contains("--precision") }
        } else if taut_formats::extension(Path::new(text)) == "csv" {
            Rival::Log(text.into())
        } else {
            return Err("give settings such as \"--solver iterative\", or a log that ends in .csv".into());
        };
        Ok(Self { label: text.trim().to_owned(), rival })
    }

    /// Reads the log, or runs the scene for `duration` in s with the other settings.
    pub fn record(&self, scene: &Scene, duration: f64, precision: Precision) -> Result<Recording, Error> {
        let (settings, precision) = match &self.rival {
            Rival::Log(path) => return Ok(taut_formats::read_state_log(path, scene)?),
            Rival::Settings { settings, sets_precision: true } => (settings, settings.precision),
            Rival::Settings { settings, .. } => (settings, precision),
        };
        let mut scene = scene.clone();
        let dt = settings.apply(&mut scene);
        let steps = super::step_count(duration, dt)?;
        let failed = |error| format!("--versus {:?}: {error}", self.label);
        let mut simulator = engine::start(&scene, precision).map_err(failed)?;
        let mut recording = Recording::start(&scene, simulator.as_ref());
        let progress = Progress::new(steps);
        for step in 1..=steps {
            let started = Instant::now();
            simulator.step(dt).map_err(failed)?;
            recording.observe(simulator.as_ref(), step as f64 * dt, started.elapsed());
            progress.advance()?;
        }
        recording.finish(simulator.as_ref(), steps as f64 * dt);
        Ok(recording)
    }
}

/// The settings that a run really has, to label it with.
pub fn describe(simulator: &dyn taut_scene::Simulator) -> String {
    let settings = simulator.settings();
    let counts = [("substeps", settings.substeps), ("iterations", settings.iterations)];
    let counts = counts.into_iter().filter_map(|(name, count)| Some(format!(" --{name} {}", count?)));
    format!("--solver {}{}", settings.solver.unwrap_or_default().name(), counts.collect::<String>())
}
