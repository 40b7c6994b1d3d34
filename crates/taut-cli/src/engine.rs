//! The flags that set up the engine, shared by every command that simulates.

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use taut_scene::Precision;
use taut_scene::{Scene, Settings, SimError, Simulator, Solver};

use crate::{numbers, print};

/// More threads than any machine has cores.
const MAX_THREADS: i64 = 1024;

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
    /// The error that an island of bodies may have, as a share of their size and energy [default: the scene's, else 0.01]
    #[arg(long, value_name = "SHARE", value_parser = numbers::positive, allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
    /// The operations that error control may spend on one island in one step [default: the scene's, else 300000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), allow_negative_numbers = true)]
    pub work_budget: Option<u32>,
    /// The precision of the engine; positions are f64 in both
    #[arg(long, value_parser = precision(), default_value = Precision::default().name())]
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
    one_of(Solver::ALL, Solver::name)
}

/// Reads a precision by its name.
pub fn precision() -> impl TypedValueParser<Value = Precision> {
    one_of(Precision::ALL, Precision::name)
}

pub fn one_of<T: Copy + Default + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |given: String| all.into_iter().find(|&value| name(value) == given).unwrap_or_default();
    PossibleValuesParser::new(all.map(name)).map(named)
}

impl SettingsArgs {
    /// Writes the flags into a scene's own settings, and returns its time step in s.
    pub fn apply(&self, scene: &mut Scene) -> f64 {
        let mut given = Settings::default();
        given.substeps = self.substeps;
        given.iterations = self.iterations;
        given.solver = self.solver;
        given.tolerance = self.tolerance;
        given.work_budget = self.work_budget;
        given.threads = self.threads.map(usize::from);
        given.sleep = self.no_sleep.then_some(false);
        scene.settings = given.or(scene.settings);
        scene.dt = self.dt.or(scene.dt);
        scene.dt.unwrap_or(Scene::DEFAULT_DT)
    }
}

/// Builds a scene in the engine, and prints any warnings about it.
pub fn start(scene: &Scene, precision: Precision) -> Result<Box<dyn Simulator>, SimError> {
    let bodies = taut_dyn::start(scene, precision)?;
    print::warnings(bodies.warnings());
    if scene.hair.is_empty() {
        return Ok(bodies);
    }
    Ok(Box::new(taut_hair::SceneHair::new(scene, bodies)?))
}
