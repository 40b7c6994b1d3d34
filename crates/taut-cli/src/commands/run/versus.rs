//! `--versus`: a second run to show beside the first.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use taut_formats::Diagnostic;
use taut_scene::{Recording, Scene};
use taut_view::Run;

use super::coverage;
use crate::engine::{self, Precision, SettingsArgs};
use crate::outcome::Error;
use crate::print;
use crate::progress::Progress;

/// What the first run is compared with.
#[derive(Clone, Debug)]
pub struct Versus {
    /// What the user typed.
    label: String,
    rival: Rival,
}

/// The second run.
pub struct SecondRun {
    label: String,
    recording: Recording,
    /// What a log lacks.
    warnings: Vec<String>,
}

impl SecondRun {
    /// The run for a page, which repeats the warnings for whoever is sent it.
    pub fn shown(&self) -> Run<'_> {
        let caption: Vec<_> = self.warnings.iter().map(|warning| format!("Warning: {warning}.")).collect();
        Run::new(&self.recording).with_label(&self.label).with_caption(caption.join("\n"))
    }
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

    /// Reads the log and warns of what it lacks, or runs the scene for `duration` in s with the other settings.
    pub fn record(&self, scene: &Scene, duration: f64, precision: Precision) -> Result<SecondRun, Error> {
        let mut warnings = Vec::new();
        let recording = match &self.rival {
            Rival::Settings { settings, sets_precision } => {
                let precision = if *sets_precision { settings.precision } else { precision };
                self.simulate(scene, duration, settings, precision)?
            }
            Rival::Log(path) => {
                let log = taut_formats::read_state_log(path, scene)?;
                warnings = coverage::warnings(&log, duration, scene.dt.unwrap_or(Scene::DEFAULT_DT));
                print::warnings(warnings.iter().map(|warning| Diagnostic::new(warning).in_file(path)));
                log
            }
        };
        Ok(SecondRun { label: self.label.clone(), recording, warnings })
    }

    fn simulate(
        &self,
        scene: &Scene,
        duration: f64,
        settings: &SettingsArgs,
        precision: Precision,
    ) -> Result<Recording, Error> {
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
