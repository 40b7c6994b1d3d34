//! The flags that set up the engine, shared by every command that simulates.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use taut_scene::{Scene, Settings, SimError, Simulator, Solver};

use crate::{numbers, print};

/// More threads than any machine has cores.
const MAX_THREADS: i64 = 1024;

/// Which build of the engine runs.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    F32,
    F64,
}

/// Settings that override the scene's.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArgs {
    /// The time step in seconds, such as 0.001 or 1/240 [default: the scene's, else 1/60]
    #[arg(long, value_name = "S", value_parser = numbers::positive, allow_negative_numbers = true)]
    pub dt: Option<f64>,
    /// Substeps in each step
    #[arg(long, value_name = "N", value_parser = passes(), allow_negative_numbers = true)]
    pub substeps: Option<u32>,
    /// Solver passes in each substep
    #[arg(long, value_name = "N", value_parser = passes(), allow_negative_numbers = true)]
    pub iterations: Option<u32>,
    /// The solver; auto gives each island of bodies the one that it needs
    #[arg(long, value_parser = solver())]
    pub solver: Option<Solver>,
    /// The precision of the engine; positions are f64 in both
    #[arg(long, value_enum, default_value_t)]
    pub precision: Precision,
    /// The number of threads, which never changes the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
    /// Keep resting bodies awake
    #[arg(long, overrides_with = "no_sleep")]
    pub no_sleep: bool,
}

fn passes() -> impl TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(1..=i64::from(Settings::MAX_PASSES))
}

fn solver() -> impl TypedValueParser<Value = Solver> {
    let named = |name: String| Solver::ALL.into_iter().find(|solver| solver.name() == name).unwrap_or_default();
    PossibleValuesParser::new(Solver::ALL.map(Solver::name)).map(named)
}

impl SettingsArgs {
    /// Writes the flags into a scene's own settings, and returns its time step in s.
    pub fn apply(&self, scene: &mut Scene) -> f64 {
        let mut given = Settings::default();
        (given.substeps, given.iterations, given.solver) = (self.substeps, self.iterations, self.solver);
        (given.threads, given.sleep) = (self.threads.map(usize::from), self.no_sleep.then_some(false));
        scene.settings = given.or(scene.settings);
        scene.dt = self.dt.or(scene.dt);
        scene.dt.unwrap_or(Scene::DEFAULT_DT)
    }
}

/// Builds a scene in the engine, and prints any warnings about it.
pub fn start(scene: &Scene, precision: Precision) -> Result<Box<dyn Simulator>, SimError> {
    let bodies: Box<dyn Simulator> = match precision {
        Precision::F32 => {
            let simulation = taut::scene::Simulation::new(scene)?;
            print::warnings(simulation.warnings());
            Box::new(simulation)
        }
        Precision::F64 => {
            let simulation = taut_f64::scene::Simulation::new(scene)?;
            print::warnings(simulation.warnings());
            Box::new(simulation)
        }
    };
    if scene.hair.is_empty() {
        return Ok(bodies);
    }
    Ok(Box::new(taut_hair::SceneHair::new(scene, bodies)?))
}
