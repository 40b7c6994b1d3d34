//! `taut bench`: scores physics engines against exact answers.

use std::ffi::OsString;
use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use taut_bench::{Engine, Progress, Report, Row, Setting, Size, SpinFrame, Started, Sweep, World, to_csv, to_json};
use taut_formats::{reserve_outputs, write_file};

use crate::engine::{self, Precision};
use crate::outcome::{Error, Outcome, Verdict};
use crate::{numbers, print};

/// taut's own entrants, and the precision of each.
const OWN: [(&str, &str); 2] = [("taut", "f32"), ("taut-f64", "f64")];
/// What the setting `accurate` means for taut.
const ACCURATE_SUBSTEPS: u32 = 16;

/// The subcommands of `taut bench`.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Run worlds in engines; run it again to resume
    Run(RunArgs),
    /// Score logs against the exact answers
    Score(ScoreArgs),
    /// Write the leaderboard and plots of a sweep as report.html and results.csv
    Report(ReportArgs),
    /// Convert a boxes or triball log between MCAP and CSV
    Convert {
        /// The log to read
        from: PathBuf,
        /// A .csv or .mcap file to write
        to: PathBuf,
    },
    /// List the worlds and the engines
    List,
    /// taut's side of the adapter protocol
    #[command(hide = true)]
    Adapter(AdapterArgs),
}

#[derive(Clone, Copy, ValueEnum)]
enum SweepSize {
    /// The standard cases at 1 ms
    Quick,
    /// One or two cases of each world at 1, 4 and 16 ms
    Standard,
    /// Every case of Gazebo's benchmark and more, from 0.1 to 16 ms
    Full,
}

/// The arguments of `taut bench run`.
#[derive(clap::Args)]
pub struct RunArgs {
    /// Worlds, or families such as boxes and triball [default: all]
    #[arg(value_name = "WORLD")]
    worlds: Vec<String>,
    /// Engines from `taut bench list`, `all`, or NAME=COMMAND for your own adapter
    #[arg(long = "engine", value_name = "NAME", num_args = 1.., default_values = ["taut", "taut-f64"])]
    engines: Vec<String>,
    /// The folder for worlds, logs and scores
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many cases and steps
    #[arg(long, value_enum, default_value = "standard")]
    sweep: SweepSize,
    /// Time steps in seconds, in place of the sweep's
    #[arg(long, value_name = "S", num_args = 1.., value_delimiter = ',', value_parser = numbers::positive)]
    dt: Vec<f64>,
    /// Only these of default, accurate, cone and pyramid
    #[arg(long = "setting", value_name = "NAME", num_args = 1.., value_delimiter = ',', value_parser = parse_setting)]
    settings: Vec<Setting>,
    /// The Python that has the outside engines
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: PathBuf,
    /// Seconds after which a run counts as hung
    #[arg(long, value_name = "S", default_value = "600", value_parser = parse_seconds)]
    timeout: Duration,
    /// Repeat the runs that the folder already has
    #[arg(long)]
    fresh: bool,
    /// Print the rows as one JSON object
    #[arg(long)]
    json: bool,
}

/// The arguments of `taut bench score`.
#[derive(clap::Args)]
pub struct ScoreArgs {
    /// Boxes or triball logs (.mcap, .csv), or folders of single runs
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// Repeat the bug in Gazebo's results of 2024, which take a box's spin in the wrong frame
    #[arg(long)]
    legacy_frame: bool,
    /// Print one JSON object in place of CSV
    #[arg(long)]
    json: bool,
}

/// The arguments of `taut bench report`.
#[derive(clap::Args)]
pub struct ReportArgs {
    /// The --out folder of `taut bench run`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Result files of Gazebo's benchmark to show too
    #[arg(long, value_name = "FILE.csv", num_args = 1..)]
    published: Vec<PathBuf>,
    /// The step of the printed leaderboard, in seconds [default: the nearest to 0.001]
    #[arg(long, value_name = "S", value_parser = numbers::positive)]
    dt: Option<f64>,
    /// Print the rows as one JSON object
    #[arg(long)]
    json: bool,
}

/// The arguments of `taut bench adapter`.
#[derive(clap::Args)]
pub struct AdapterArgs {
    #[arg(value_parser = engine::precision())]
    precision: Precision,
    #[arg(required_unless_present = "check")]
    folder: Option<PathBuf>,
    #[arg(long)]
    check: bool,
}

fn parse_setting(name: &str) -> Result<Setting, String> {
    let setting = Setting::ALL.iter().find(|setting| setting.name().eq_ignore_ascii_case(name));
    setting.copied().ok_or_else(|| "choose from default, accurate, cone and pyramid".into())
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or_else(|| "give a number of seconds above zero".into())
}

impl Command {
    /// Does what the user asked.
    pub fn run(self, itself: &[OsString]) -> Outcome {
        match self {
            Self::Run(args) => return run(args, itself),
            Self::Score(args) => score(&args)?,
            Self::Report(args) => report(&args)?,
            Self::Convert { from, to } => taut_bench::convert(&from, &to)?,
            Self::List => list(itself)?,
            Self::Adapter(args) => args.folder.map_or(Ok(()), |folder| adapt(&folder, args.precision))?,
        }
        Ok(Verdict::Done)
    }
}

fn known_engines(itself: &[OsString]) -> Result<Vec<Engine>, Error> {
    let lost = |error| format!("cannot find the taut program itself: {error}");
    let (program, first) = match itself {
        [] => (std::env::current_exe().map_err(lost)?.into_os_string(), itself),
        [program, first @ ..] => (program.clone(), first),
    };
    let adapter = |precision| first.iter().cloned().chain(["bench", "adapter", precision].map(OsString::from));
    let own = OWN.map(|(name, precision)| Engine::new(name, &program, adapter(precision)));
    Ok(own.into_iter().chain(Engine::shipped().into_iter().map(Ok)).collect::<Result<_, _>>()?)
}

fn choose_engines(wanted: &[String], itself: &[OsString]) -> Result<Vec<Engine>, Error> {
    let known = known_engines(itself)?;
    let mut chosen = Vec::<Engine>::new();
    for text in wanted {
        if let Some((name, command)) = text.split_once('=') {
            chosen.retain(|engine| engine.name() != name);
            chosen.push(Engine::from_command_line(name, command)?);
            continue;
        }
        for name in text.split(',') {
            let is_meant = |engine: &&Engine| name == "all" || engine.name().eq_ignore_ascii_case(name);
            if !known.iter().any(|engine| is_meant(&engine)) {
                let names = known.iter().map(Engine::name).collect::<Vec<_>>().join(", ");
                let hint = if World::matching(name).is_ok() { "name worlds before --engine" } else { "choose from" };
                return Err(
                    format!("--engine {name}: there is no such engine; {hint} {names}, all or NAME=COMMAND").into()
                );
            }
            let new: Vec<_> =
                known.iter().filter(is_meant).filter(|e| chosen.iter().all(|old| old.name() != e.name())).collect();
            chosen.extend(new.into_iter().cloned());
        }
    }
    Ok(chosen)
}

fn run(args: RunArgs, itself: &[OsString]) -> Outcome {
    let mut sweep = Sweep::new(choose_engines(&args.engines, itself)?);
    if !args.worlds.is_empty() {
        let wanted = args.worlds.iter().map(|name| World::matching(name)).collect::<Result<Vec<_>, _>>()?.concat();
        sweep.worlds.retain(|world| wanted.iter().any(|wanted| wanted.name() == world.name()));
    }
    if !args.settings.is_empty() {
        sweep.settings = args.settings;
    }
    sweep.size = match args.sweep {
        SweepSize::Quick => Size::Quick,
        SweepSize::Standard => Size::Standard,
        SweepSize::Full => Size::Full,
    };
    sweep.dts = args.dt;
    sweep.python = args.python;
    sweep.timeout = args.timeout;
    sweep.fresh = args.fresh;
    let mut runs = Vec::new();
    let rows = sweep.run(&args.out, |progress| {
        show(progress);
        runs.push((progress.status.to_owned(), progress.resumed));
    })?;
    if args.json {
        print_rows(&rows)?;
    } else {
        let count = |wanted: &str| runs.iter().filter(|(status, _)| status == wanted).count();
        let [ok, failed, unsupported, missing] = ["ok", "failed", "unsupported", "missing"].map(count);
        let kept = runs.iter().filter(|(_, resumed)| *resumed).count();
        print::line(format_args!(
            "runs: {ok} scored, {failed} failed, {unsupported} unsupported ({kept} kept from before); engines missing: {missing}\n\
             next: taut bench report {}",
            args.out.display()
        ))?;
    }
    Ok(Verdict::Done)
}

fn show(Progress { done, total, folder, status, note, resumed, .. }: &Progress) {
    if ["failed", "missing"].contains(status) {
        print::note(format_args!("[{done}/{total}] {}: {status}: {note}", folder.display()));
    } else if stderr().is_terminal() && !resumed {
        print::note(format_args!("[{done}/{total}] {}: {status}", folder.display()));
    }
}

fn print_rows(rows: &[Row]) -> Result<(), Error> {
    print::line(to_json(rows))
}

fn score(args: &ScoreArgs) -> Result<(), Error> {
    let frame = if args.legacy_frame { SpinFrame::LegacyWorld } else { SpinFrame::Body };
    let rows = args.logs.iter().map(|log| taut_bench::score(log, frame)).collect::<Result<Vec<_>, _>>()?.concat();
    if args.json { print_rows(&rows) } else { print::line(to_csv(&rows).trim_end()) }
}

fn report(args: &ReportArgs) -> Result<(), Error> {
    let mut report = Report::read(&args.folder)?;
    args.published.iter().try_for_each(|file| report.add_published(file))?;
    let summary = report.markdown(args.dt, &OWN.map(|(name, _)| name))?;
    let page = args.folder.join("report.html");
    let table = args.folder.join("results.csv");
    reserve_outputs([page.as_path(), table.as_path()])?;
    write_file(&page, report.html())?;
    write_file(&table, to_csv(report.rows()))?;
    print::note(format_args!("wrote {} and {}", page.display(), table.display()));
    if args.json { print_rows(report.rows()) } else { print::line(summary) }
}

fn list(itself: &[OsString]) -> Result<(), Error> {
    print::line("Worlds:")?;
    for world in World::ALL {
        print::line(format_args!(
            "  {:20}{}\n  {:20}Exact: {}",
            world.name(),
            world.scene(),
            "",
            world.exact_answer()
        ))?;
    }
    print::line("\nEngines:")?;
    for engine in known_engines(itself)? {
        let install = Some(engine.install_command()).filter(|command| !command.is_empty());
        print::line(format_args!("  {:25}{}", engine.name(), install.unwrap_or("built in")))?;
    }
    Ok(())
}

fn adapt(folder: &Path, precision: Precision) -> taut_formats::Result<()> {
    taut_bench::serve(folder, |scene, setting| {
        let mut scene = scene.clone();
        scene.settings.threads = Some(1);
        let mut configuration = "defaults".to_owned();
        if setting == Setting::Accurate {
            scene.settings.substeps = Some(ACCURATE_SUBSTEPS);
            configuration = format!("{ACCURATE_SUBSTEPS} substeps");
        }
        Ok(Started::new(engine::start(&scene, precision)?, env!("CARGO_PKG_VERSION"), &configuration, "cone"))
    })
}
