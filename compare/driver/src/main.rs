//! Builds a runner for taut and one for the rivals, runs the scenes in turn, and prints the results.

mod adapter;
mod report;
mod rope;
mod runners;
mod summary;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, value_parser};
use harness::{Result, Settings, catalog};

use runners::Runners;
use summary::Entry;
use table::Style;

#[derive(Parser)]
#[command(about, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    speed: SpeedArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Time, memory and quality on each scene (the default)
    Speed(SpeedArgs),
    /// Quality alone on the heavy-on-light scenes, with the engines side by side
    Stability {
        /// Scenes or groups of scenes
        #[arg(short, long, value_delimiter = ',', default_value = "stability")]
        scenes: Vec<String>,
        #[command(flatten)]
        solver: SolverArgs,
        #[command(flatten)]
        common: CommonArgs,
    },
    /// Finds each engine's cheapest setting that keeps a 20-link rope from stretching
    Rope {
        /// The ball's mass over a link's
        #[arg(long, default_value_t = 1e4)]
        ratio: f64,
        /// The stretch allowed, in percent
        #[arg(long, default_value_t = 1.0)]
        stretch: f64,
        #[command(flatten)]
        common: CommonArgs,
    },
    /// Builds the runners and runs nothing
    Build(CommonArgs),
    /// Lists the scenes and their groups
    List,
    /// Runs a rival for `taut bench run`; needs `build` first
    Adapter {
        /// The engine
        #[arg(value_parser = adapter::ENGINES)]
        engine: String,
        /// Holds job.json, and gets the logs
        #[arg(required_unless_present = "check")]
        folder: Option<PathBuf>,
        /// Only tests that the engine has been built
        #[arg(long, conflicts_with = "folder")]
        check: bool,
    },
}

#[derive(Args)]
struct SpeedArgs {
    /// Scenes or groups of scenes; see `list`
    #[arg(short, long, value_delimiter = ',', default_value = "speed,level,raycast")]
    scenes: Vec<String>,
    /// Thread counts
    #[arg(short, long, value_delimiter = ',', default_value = "1", value_parser = value_parser!(u16).range(1..=64))]
    threads: Vec<u16>,
    /// Runs of each engine on each scene; the median counts
    #[arg(short, long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    repeats: u32,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Args)]
struct SolverArgs {
    /// Substeps for every engine (Jolt's collision steps), in place of its default
    #[arg(long, value_parser = value_parser!(u32).range(1..=100_000))]
    substeps: Option<u32>,
    /// Solver passes in a substep, in place of the default; Box3D has no such setting
    #[arg(long, value_parser = value_parser!(u32).range(1..=255))]
    iterations: Option<u32>,
}

#[derive(Args)]
struct CommonArgs {
    /// Engines: taut or a variant such as taut-iterative, rapier, box3d, jolt, physx
    #[arg(short, long, value_delimiter = ',', default_value = "taut,rapier,box3d,jolt,physx")]
    engines: Vec<String>,
    /// Prints Markdown tables
    #[arg(long)]
    markdown: bool,
}

impl SolverArgs {
    fn settings(&self, threads: u16) -> Settings {
        Settings {
            threads: threads.into(),
            substeps: self.substeps,
            iterations: self.iterations,
            ..Settings::default()
        }
    }
}

impl CommonArgs {
    fn style(&self) -> Style {
        if self.markdown { Style::Markdown } else { Style::Plain }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    run(cli.command.unwrap_or(Command::Speed(cli.speed))).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Speed(args) => return speed(&args),
        Command::Stability { scenes, solver, common } => stability(&scenes, &solver, &common)?,
        Command::Rope { ratio, stretch, common } => rope::report(ratio, stretch, &common.engines, common.style())?,
        Command::Build(common) => drop(Runners::build(&common.engines)?),
        Command::List => list(),
        Command::Adapter { engine, folder, .. } => adapter::run(&engine, folder.as_deref())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Fails if a run of taut does, or is outside a quality limit.
fn speed(args: &SpeedArgs) -> Result<ExitCode> {
    let scenes = catalog::expand(&args.scenes)?;
    let runners = Runners::build(&args.common.engines)?;
    let settings: Vec<_> = args.threads.iter().map(|&threads| args.solver.settings(threads)).collect();
    let style = args.common.style();
    println!("{}\n", report::preamble(&settings[0], args.repeats));
    let mut results = Vec::new();
    for scene in scenes {
        let entries = runners.interleave(&scene, &args.common.engines, &settings, args.repeats);
        println!("{}", report::scene_table(&scene, &entries).render(style));
        results.push((scene, entries));
    }
    for table in report::overview(&results) {
        println!("{}", table.render(style));
    }
    let mut ours = results.iter().flat_map(|(_, entries)| entries).filter(|entry| !entry.is_rival());
    Ok(if ours.all(Entry::counts) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn stability(scenes: &[String], solver: &SolverArgs, common: &CommonArgs) -> Result<()> {
    let scenes = catalog::expand(scenes)?;
    let runners = Runners::build(&common.engines)?;
    let settings = solver.settings(1);
    let run = |scene: String| {
        let entries = runners.interleave(&scene, &common.engines, &[settings], 1);
        (scene, entries)
    };
    let results: Vec<_> = scenes.into_iter().map(run).collect();
    println!("{}", report::stability_table(&results, &settings).render(common.style()));
    Ok(())
}

fn list() {
    for (group, scenes) in catalog::GROUPS {
        println!("{group}: {}", scenes.join(", "));
    }
    println!("\nall scenes: {}", catalog::names().collect::<Vec<_>>().join(", "));
}
