//! The logs that a run writes.

use std::path::{Path, PathBuf};

use taut_formats::mcap::FoxgloveLog;
use taut_formats::{ContactLog, StateLog, extension};
use taut_scene::{Scene, Simulator};

use crate::outcome::Error;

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
}

/// The logs of a run that is under way.
pub struct Logs {
    states: Option<States>,
    contacts: Option<ContactLog>,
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
        Ok(Self::Csv(StateLog::create(csv_path("--log", path, ".csv or .mcap")?, scene)?))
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

/// Refuses a name that promises another format, which also keeps a slip from overwriting the scene.
fn csv_path<'a>(flag: &str, path: &'a Path, formats: &str) -> Result<&'a Path, Error> {
    match extension(path).as_str() {
        "csv" | "txt" | "log" | "" => Ok(path),
        other => {
            Err(format!("{flag} {}: `.{other}` is not a format of this log; give a {formats} file", path.display())
                .into())
        }
    }
}

impl Logs {
    /// Opens the files and logs time 0.
    pub fn start(args: &LogArgs, scene: &Scene, simulator: &dyn Simulator) -> Result<Self, Error> {
        if args.log.is_some() && args.log == args.contacts {
            return Err("--log and --contacts name the same file; give each its own".into());
        }
        let mut logs = Self { states: None, contacts: None, every: args.log_every };
        if let Some(path) = &args.log {
            logs.states.insert(States::create(path, scene)?).record(0.0, simulator)?;
        }
        if let Some(path) = &args.contacts {
            logs.contacts = Some(ContactLog::create(csv_path("--contacts", path, ".csv")?, scene)?);
        }
        Ok(logs)
    }

    /// Logs the step that ended at `time`, in s.
    pub fn record(&mut self, simulator: &dyn Simulator, step: u64, is_last: bool, time: f64) -> Result<(), Error> {
        if let Some(states) = self.states.as_mut().filter(|_| is_last || step.is_multiple_of(self.every)) {
            states.record(time, simulator)?;
        }
        Ok(self.contacts.as_mut().map_or(Ok(()), |contacts| contacts.record(time, simulator))?)
    }

    /// Puts the files in their places.
    pub fn commit(self) -> Result<(), Error> {
        self.states.map_or(Ok(()), States::commit)?;
        Ok(self.contacts.map_or(Ok(()), ContactLog::commit)?)
    }
}
