//! Runs worlds in engines, and keeps each run in a folder of its own.

mod engine;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use taut_formats::{Diagnostic, Result, write_file, write_sdf};

pub use self::engine::Engine;
use self::engine::Launcher;
use crate::job::{Answer, JOB_FILE, Job, RESULT_FILE, Setting, read_json, write_json};
use crate::row::{Row, to_csv};
use crate::score::{SpinFrame, identity, score_run};
use crate::worlds::{Size, World};

pub const RUNS_FOLDER: &str = "runs";
pub const SCORES_FILE: &str = "scores.csv";
/// Written when the adapter has ended. A run without it was interrupted.
const ENDED_FILE: &str = "ended.json";
/// An adapter may have to compile itself when it is first checked.
const CHECK_TIMEOUT: Duration = Duration::from_secs(600);
/// In s. Below it a log runs to gigabytes, and above it a triball slide has no steps to compare.
const STEP_RANGE: std::ops::RangeInclusive<f64> = 1e-5..=0.1;

#[derive(Serialize, Deserialize)]
struct Ended {
    failure: Option<String>,
}

/// A run that has just ended, or an engine that was found missing.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// How many of the sweep's runs are behind.
    pub done: usize,
    /// How many there are.
    pub total: usize,
    /// Its folder.
    pub folder: &'a Path,
    /// `ok`, `failed`, `unsupported` or `missing`.
    pub status: &'a str,
    /// The reason for any status but `ok`.
    pub note: &'a str,
    /// Whether an earlier sweep had already run it.
    pub resumed: bool,
}

/// A plan of runs. Running it again in the same folder resumes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// The engines to run.
    pub engines: Vec<Engine>,
    /// The worlds; all of them at first.
    pub worlds: Vec<World>,
    /// The settings; all at first. A friction model runs only on triball, in the engines that have two.
    pub settings: Vec<Setting>,
    /// Which cases and steps.
    pub size: Size,
    /// Time steps in s that replace the size's, if there are any.
    pub dts: Vec<f64>,
    /// The interpreter of the shipped adapters.
    pub python: PathBuf,
    /// The wall time after which a run counts as hung.
    pub timeout: Duration,
    /// Whether to repeat the runs that the folder already has.
    pub fresh: bool,
}

fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Diagnostic::new(format!("cannot make the folder: {error}")).in_file(path))
}

impl Sweep {
    /// The standard sweep of these engines.
    pub fn new(engines: Vec<Engine>) -> Self {
        Self {
            engines,
            worlds: World::ALL.to_vec(),
            settings: Setting::ALL.to_vec(),
            size: Size::default(),
            dts: Vec::new(),
            python: "python3".into(),
            timeout: Duration::from_secs(600),
            fresh: false,
        }
    }

    fn jobs(&self, engine: &Engine) -> Vec<Job> {
        let mut jobs = Vec::new();
        for world in &self.worlds {
            let other_friction = engine.other_friction.filter(|_| world.name().starts_with("triball"));
            let settings = [Setting::Default, Setting::Accurate].into_iter().chain(other_friction);
            for setting in settings.filter(|setting| self.settings.contains(setting)) {
                let own = |job| Job { engine: engine.name().into(), setting, ..job };
                jobs.extend(world.jobs(self.size, &self.dts).into_iter().map(own));
            }
        }
        jobs
    }

    /// Runs everything into `folder`, and returns the rows. An engine's failure is a row, not an error.
    pub fn run(&self, folder: impl AsRef<Path>, mut tell: impl FnMut(&Progress)) -> Result<Vec<Row>> {
        let folder = folder.as_ref();
        if let Some(dt) = self.dts.iter().find(|dt| !STEP_RANGE.contains(dt)) {
            return Err(Diagnostic::new("the step is out of range")
                .field("dt")
                .value(dt)
                .cure("give 0.00001 to 0.1 s"));
        }
        let launcher =
            Launcher { python: self.python.clone(), scripts: folder.join("adapters"), timeout: self.timeout };
        let plans: Vec<_> = self.engines.iter().map(|engine| (engine, self.jobs(engine))).collect();
        let total = plans.iter().map(|(_, jobs)| jobs.len()).sum();
        let mut done = 0;
        let mut all = Vec::new();
        let mut record = |folder: &Path, rows: Vec<Row>, runs: usize, resumed: bool| {
            write_file(folder.join(SCORES_FILE), to_csv(&rows))?;
            done += runs;
            tell(&Progress {
                done,
                total,
                folder,
                status: rows[0].text("status"),
                note: rows[0].text("note"),
                resumed,
            });
            all.extend(rows);
            Ok::<_, Diagnostic>(())
        };
        for (engine, jobs) in plans {
            let home = folder.join(RUNS_FOLDER).join(engine.name());
            let _lock = claim(&home)?;
            let place = |job: &Job| home.join(job.setting.name()).join(job.label());
            let earlier = |job: &Job| if self.fresh { None } else { earlier_run(&place(job), job) };
            if jobs.iter().any(|job| earlier(job).is_none())
                && let Some(row) = check_installed(&launcher, engine, &home)?
            {
                record(&home, vec![row], jobs.len(), false)?;
                continue;
            }
            for job in &jobs {
                let earlier = earlier(job);
                let folder = place(job);
                let resumed = earlier.is_some();
                let ended = earlier.map_or_else(|| simulate(&launcher, engine, job, &folder), Ok)?;
                record(&folder, judge(&folder, job, ended)?, 1, resumed)?;
            }
        }
        Ok(all)
    }
}

/// Locks an engine's folder, as two sweeps in it would clear each other's runs. Different engines may run at once.
fn claim(home: &Path) -> Result<File> {
    make_folder(home)?;
    let lock = File::create(home.join("lock"))
        .map_err(|error| Diagnostic::new(format!("cannot write in the folder: {error}")).in_file(home))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Diagnostic::new("another sweep is running here")
            .in_file(home)
            .cure("wait for it, or give another folder")),
        // A file system without locks is no reason to stop.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(lock),
    }
}

/// Returns the row of an engine that is missing.
fn check_installed(launcher: &Launcher, engine: &Engine, home: &Path) -> Result<Option<Row>> {
    // It may have been missing before; if it was not, there is nothing to remove.
    let _ = fs::remove_file(home.join(SCORES_FILE));
    let failure = launcher.call(engine, Path::new("--check"), &home.join("check.txt"), CHECK_TIMEOUT)?;
    Ok(failure.map(|failure| {
        let note = match engine.install_command() {
            "" => failure,
            command => format!("install it with `{command}` ({failure})"),
        };
        Row::default().with("engine", engine.name()).with("status", "missing").with("note", note)
    }))
}

fn earlier_run(folder: &Path, job: &Job) -> Option<Ended> {
    read_json(&folder.join(ENDED_FILE)).ok().filter(|_| Job::read(folder).is_ok_and(|earlier| earlier == *job))
}

fn simulate(launcher: &Launcher, engine: &Engine, job: &Job, folder: &Path) -> Result<Ended> {
    // Files of an earlier attempt must not pass for this one's.
    if folder.exists() {
        fs::remove_dir_all(folder)
            .map_err(|error| Diagnostic::new(format!("cannot clear the folder: {error}")).in_file(folder))?;
    }
    make_folder(folder)?;
    write_json(&folder.join(JOB_FILE), job)?;
    write_sdf(&job.to_scene(), folder.join("world.sdf"))?;
    let ended = Ended { failure: launcher.call(engine, folder, &folder.join("output.txt"), launcher.timeout)? };
    write_json(&folder.join(ENDED_FILE), &ended)?;
    Ok(ended)
}

/// The rows of a run that has ended: at least one.
fn judge(folder: &Path, job: &Job, ended: Ended) -> Result<Vec<Row>> {
    let unscored = |status: &str, note: String| {
        let note = note.replace(&format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR), "");
        Ok(vec![identity(job).with("status", status).with("note", note)])
    };
    let answer = match (ended.failure, read_json::<Answer>(&folder.join(RESULT_FILE))) {
        (Some(failure), _) => return unscored("failed", failure),
        (None, Err(error)) => return unscored("failed", error.to_string()),
        (None, Ok(Answer { unsupported: Some(reason), .. })) => return unscored("unsupported", reason),
        (None, Ok(answer)) => answer,
    };
    match score_run(folder, job, &answer, SpinFrame::Body) {
        Err(error) => unscored("failed", error.to_string()),
        Ok((rows, log)) => {
            let path = folder.join("log.mcap");
            log.filter(|_| !path.exists()).map_or(Ok(()), |log| log.write_mcap(&path))?;
            Ok(rows.into_iter().map(|row| identity(job).with("status", "ok").with("note", "").merged(row)).collect())
        }
    }
}
