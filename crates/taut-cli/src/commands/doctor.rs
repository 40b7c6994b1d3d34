//! `taut doctor`: finds why a scene misbehaves.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use taut_doctor::{Diagnosis, Doctor, Limits, Patient};
use taut_formats::{Diagnostic, OutputFile, extension, reserve_outputs, to_toml, write_file, write_sdf};

use crate::engine::SettingsArgs;
use crate::outcome::{Error, Outcome, Verdict};
use crate::progress::Progress;
use crate::scene_args::SceneArgs;
use crate::{numbers, print};

/// The arguments of `taut doctor`.
#[derive(clap::Args)]
pub struct Args {
    /// A .toml, .sdf, .world, .urdf or .xml file, or the name of a built-in example
    scene: PathBuf,
    /// The simulated time to watch, in seconds [default: the scene's, else 10]
    #[arg(long, value_name = "S", value_parser = numbers::positive, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// The wall time in seconds after which it reports what it has found
    #[arg(long, value_name = "S", default_value = "90", value_parser = numbers::positive, allow_negative_numbers = true)]
    time_limit: f64,
    /// Save the cured scene as a .toml, .sdf or .world file
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Write a page that replays the scene before and after the cure
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    reading: SceneArgs,
}

/// What counts as unhealthy.
#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The gaps in a chain's joints, in percent of its length [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = share, allow_negative_numbers = true)]
    max_stretch: Option<f64>,
    /// An overlap, in percent of the smaller body's width [default: 5]
    #[arg(long, value_name = "PERCENT", value_parser = share, allow_negative_numbers = true)]
    max_penetration: Option<f64>,
    /// How long an overlap must last to count, in seconds [default: 0.25]
    #[arg(long, value_name = "S", value_parser = numbers::at_least_zero, allow_negative_numbers = true)]
    patience: Option<f64>,
    /// Energy gained, in percent of that in play [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = share, allow_negative_numbers = true)]
    max_energy: Option<f64>,
    /// The shaking of a body at rest, in percent of its width [default: 0.2]
    #[arg(long, value_name = "PERCENT", value_parser = share, allow_negative_numbers = true)]
    max_jitter: Option<f64>,
    /// How far a joint turns past a limit or about a locked axis, in degrees [default: 3]
    #[arg(long, value_name = "DEGREES", value_parser = angle, allow_negative_numbers = true)]
    max_angle: Option<f64>,
    /// Energy that a linkage loses with nothing to brake it, in percent of its greatest kinetic energy [default: 20]
    #[arg(long, value_name = "PERCENT", value_parser = share, allow_negative_numbers = true)]
    max_energy_loss: Option<f64>,
    /// The change in a free linkage's momentum or angular momentum, in percent [default: 5]
    #[arg(long, value_name = "PERCENT", value_parser = share, allow_negative_numbers = true)]
    max_momentum: Option<f64>,
}

fn share(percent: &str) -> Result<f64, String> {
    match percent.trim() {
        "off" => Ok(f64::INFINITY),
        text => numbers::positive(text.trim_end_matches('%').trim_end())
            .map(|percent| percent / 100.0)
            .map_err(|_| "give a percentage above zero, such as 0.5, or `off`".to_owned()),
    }
}

fn angle(degrees: &str) -> Result<f64, String> {
    match degrees.trim() {
        "off" => Ok(f64::INFINITY),
        text => numbers::positive(text.trim_end_matches("deg").trim_end_matches('°'))
            .map(f64::to_radians)
            .map_err(|_| "give degrees above zero, such as 5, or `off`".to_owned()),
    }
}

impl LimitArgs {
    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.stretch = self.max_stretch.unwrap_or(limits.stretch);
        limits.penetration = self.max_penetration.unwrap_or(limits.penetration);
        limits.patience = self.patience.unwrap_or(limits.patience);
        limits.energy = self.max_energy.unwrap_or(limits.energy);
        limits.jitter = self.max_jitter.unwrap_or(limits.jitter);
        limits.angle = self.max_angle.unwrap_or(limits.angle);
        limits.energy_loss = self.max_energy_loss.unwrap_or(limits.energy_loss);
        limits.momentum = self.max_momentum.unwrap_or(limits.momentum);
        limits
    }
}

/// Examines the scene, prints the diagnosis and writes the files that were asked for.
pub fn run(args: &Args) -> Outcome {
    // A bad path must fail before the long work.
    let cured = args.write.as_deref().map(|path| args.output(path, &["toml", "sdf", "world"])).transpose()?;
    drop(cured);
    let report = args.report.as_deref().map(|path| args.output(path, &["html", "htm"])).transpose()?;
    let loaded = args.reading.load(&args.scene)?;
    reserve_outputs([&args.write, &args.report].into_iter().filter_map(Option::as_deref))?;
    print::warnings(&loaded.warnings);
    let mut scene = loaded.scene;
    args.settings.apply(&mut scene);
    let in_scene = |error| Diagnostic::from(error).in_file(&args.scene);
    let patient = Patient::scene(&scene, args.settings.precision).map_err(in_scene)?;

    let progress = Progress::in_stages();
    let diagnosis = args.doctor().examine_with(&patient, |now| match progress.show(now.stage, now.share) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    });
    let diagnosis = diagnosis.map_err(in_scene)?;
    let page = report.as_ref().map(|_| progress.show("recording", 1.0).map(|()| diagnosis.html(&args.title())));
    progress.show("", 1.0)?;
    drop(progress);

    print::line(if args.json { diagnosis.json() } else { diagnosis.to_string() })?;
    if let Some((mut file, page)) = report.zip(page) {
        file.write_all(page?.map_err(in_scene)?.as_bytes()).map_err(|error| file.error(&error))?;
        file.commit()?;
    }
    args.write.iter().try_for_each(|path| write_cure(&diagnosis, path))?;
    Ok(if diagnosis.healthy { Verdict::Done } else { Verdict::Problem })
}

impl Args {
    fn doctor(&self) -> Doctor {
        let doctor = Doctor::new()
            .with_limits(self.limits.limits())
            .with_threads(self.settings.threads.map_or(0, usize::from))
            .with_time_limit(Duration::try_from_secs_f64(self.time_limit).unwrap_or(Duration::MAX));
        self.duration.into_iter().fold(doctor, Doctor::with_duration)
    }

    fn title(&self) -> String {
        format!("Diagnosis of {}", self.scene.file_name().unwrap_or(self.scene.as_os_str()).to_string_lossy())
    }

    fn output(&self, path: &Path, formats: &[&str]) -> Result<OutputFile, Error> {
        if !formats.contains(&extension(path).as_str()) {
            let error = Diagnostic::new("this is not written in that format").in_file(path);
            return Err(error.cure(format!("name a file that ends in .{}", formats.join(" or ."))).into());
        }
        Ok(OutputFile::create(path)?)
    }
}

/// Saves the cure or, for a healthy scene that needs none, the cheapest settings.
fn write_cure(diagnosis: &Diagnosis, path: &Path) -> Result<(), Error> {
    let Some(cure) = diagnosis.cure.as_ref().or(diagnosis.cheapest.as_ref()) else {
        print::warnings([format!("{} was not written, as there is no change to make", path.display())]);
        return Ok(());
    };
    let mut scene = cure.scene();
    scene.settings.threads = None;
    if extension(path) == "toml" {
        write_file(path, to_toml(&scene)?)?;
    } else {
        print::warnings(write_sdf(&scene, path)?);
    }
    print::note(format_args!("wrote {}; run it with {}", path.display(), cure.tuning.flags().join(" ")));
    Ok(())
}
