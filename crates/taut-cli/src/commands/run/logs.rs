//! The logs that a run writes.

use std::path::{Path, PathBuf};

use taut_formats::mcap::FoxgloveLog;
use taut_formats::{ContactLog, SensorLog, StateLog, extension};
use taut_scene::{BodyKind, Scene, Sensor, Simulator};

use crate::outcome::Error;
use crate::output_size;

/// The usual size of one body's state in a log, in bytes.
const STATE_BYTES: f64 = 200.0;

/// The usual size of one number in a log, in bytes.
const NUMBER_BYTES: f64 = 20.0;

/// Past this many bytes, the contacts so far are taken to show how many there will be.
const CONTACT_SAMPLE_BYTES: u64 = 50_000_000;

/// Which logs are wanted.
#[derive(clap::Args)]
#[command(next_help_heading = "Logs")]
pub struct LogArgs {
    /// Write every moving body's state, at time 0 and after each step
    #[arg(long, value_name = "FILE.csv|.mcap")]
    log: Option<PathBuf>,
    /// Log the states of only every Nth step, and of the last
    #[arg(long, value_name = "N", requires = "log", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    log_every: u64,
    /// Write each contact point and its mean force, after each step
    #[arg(long, value_name = "FILE.csv")]
    contacts: Option<PathBuf>,
    /// Write the readings of the scene's sensors, after each step
    #[arg(long, value_name = "FILE.csv")]
    sensors: Option<PathBuf>,
}

impl LogArgs {
    /// The files that will be written.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        [&self.log, &self.contacts, &self.sensors].into_iter().filter_map(Option::as_deref)
    }

    /// Refuses a log of the wrong format or of an absurd size, before the run starts.
    pub fn check(&self, scene: &Scene, steps: u64) -> Result<(), Error> {
        if let Some(path) = &self.contacts {
            check_csv("--contacts", path, ".csv")?;
        }
        if let Some(path) = &self.sensors {
            check_csv("--sensors", path, ".csv")?;
            let columns: usize = scene.rig.sensors.iter().map(Sensor::width).sum();
            if columns == 0 {
                return Err(format!("--sensors {}: the scene has no sensors; add some to it", path.display()).into());
            }
            let bytes = steps as f64 * columns as f64 * NUMBER_BYTES;
            output_size::check("--sensors", path, bytes, "give a shorter --duration or a longer --dt")?;
        }
        let Some(path) = &self.log else { return Ok(()) };
        if extension(path) != "mcap" {
            check_csv("--log", path, ".csv or .mcap")?;
        }
        let bodies = scene.bodies.iter().filter(|body| body.kind != BodyKind::Fixed).count();
        let bytes = (steps / self.log_every) as f64 * bodies as f64 * STATE_BYTES;
        output_size::check("--log", path, bytes, "give --log-every, a shorter --duration or a longer --dt")
    }
}

/// The logs of a run that is under way.
pub struct Logs {
    states: Option<States>,
    contacts: Option<(ContactLog, PathBuf)>,
    sensors: Option<SensorLog>,
    every: u64,
}

/// The log of states, in the format that its name asks for.
enum States {
    Csv(StateLog),
    Mcap(Box<FoxgloveLog>),
}

impl States {
    fn create(path: &Path, scene: &Scene) -> Result<Self, Error> {
        if extension(path) == "mcap" {
            return Ok(Self::Mcap(Box::new(FoxgloveLog::create(path, scene)?)));
        }
        Ok(Self::Csv(StateLog::create(path, scene)?))
    }

    fn record(&mut self, time: f64, simulator: &dyn Simulator) -> taut_formats::Result<()> {
        match self {
            Self::Csv(log) => log.record(time, simulator),
            Self::Mcap(log) => log.record(time, simulator),
        }
    }

    fn commit(self) -> taut_formats::Result<()> {
        match self {
            Self::Csv(log) => log.commit(),
            Self::Mcap(log) => log.commit(),
        }
    }
}

/// Refuses a name that promises another format: it may be a scene, named after a flag that lacks its file.
fn check_csv(flag: &str, path: &Path, formats: &str) -> Result<(), Error> {
    match extension(path).as_str() {
        "csv" | "txt" | "log" | "" => Ok(()),
        other => {
            Err(format!("{flag} {}: `.{other}` is not a format of this log; give a {formats} file", path.display())
                .into())
        }
    }
}

impl Logs {
    /// Opens the files and logs time 0.
    pub fn start(args: &LogArgs, scene: &Scene, simulator: &dyn Simulator) -> Result<Self, Error> {
        let mut logs = Self { states: None, contacts: None, sensors: None, every: args.log_every };
        if let Some(path) = &args.log {
            logs.states.insert(States::create(path, scene)?).record(0.0, simulator)?;
        }
        if let Some(path) = &args.contacts {
            logs.contacts = Some((ContactLog::create(path, scene)?, path.clone()));
        }
        logs.sensors = args.sensors.as_ref().map(|path| SensorLog::create(path, scene)).transpose()?;
        Ok(logs)
    }

    /// Logs the step, of `steps` in all, that ended at `time`, in s.
    pub fn record(&mut self, simulator: &mut dyn Simulator, step: u64, steps: u64, time: f64) -> Result<(), Error> {
        if let Some(sensors) = &mut self.sensors {
            sensors.record(time, simulator)?;
        }
        if let Some(states) = self.states.as_mut().filter(|_| step == steps || step.is_multiple_of(self.every)) {
            states.record(time, simulator)?;
        }
        let Some((contacts, path)) = &mut self.contacts else { return Ok(()) };
        contacts.record(time, simulator)?;
        if contacts.bytes() < CONTACT_SAMPLE_BYTES {
            return Ok(());
        }
        let bytes = contacts.bytes() as f64 / step as f64 * steps as f64;
        output_size::check("--contacts", path, bytes, "give a shorter --duration or a longer --dt")
    }

    /// Puts the files in their places.
    pub fn commit(self) -> Result<(), Error> {
        self.states.map_or(Ok(()), States::commit)?;
        self.sensors.map_or(Ok(()), SensorLog::commit)?;
        Ok(self.contacts.map_or(Ok(()), |(contacts, _)| contacts.commit())?)
    }
}
