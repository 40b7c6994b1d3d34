//! From logs to rows of errors.

use std::path::Path;

use taut_formats::mcap::BenchmarkLog;
use taut_formats::{Diagnostic, Result};
use taut_scene::{BodyState, Quat};

use crate::job::{Answer, JOB_FILE, Job, RESULT_FILE, read_json};
use crate::logs::{self, STATES_FILE, Trace};
use crate::row::Row;
use crate::worlds::{Scoring, Size, World, boxes, triball};

/// The frame in which a box's angular velocity meets its inertia.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpinFrame {
    /// The body's, which is right: L = R I Rᵀ ω.
    #[default]
    Body,
    /// The world's, which is the bug in Gazebo's results of 2024: L = I ω. An exact tumble scores 0.9 by it.
    LegacyWorld,
}

impl SpinFrame {
    pub(crate) fn apply(self, state: &BodyState) -> BodyState {
        let mut state = *state;
        if self == Self::LegacyWorld {
            state.pose.rotation = Quat::IDENTITY;
        }
        state
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Body => "body",
            Self::LegacyWorld => "world (legacy bug)",
        }
    }
}

/// gz-sim logs its back end by the plugin's file name.
pub fn engine_name(logged: &str) -> &str {
    let plugins = [
        ("dartsim-plugin", "dart"),
        ("bullet-featherstone-plugin", "bullet-featherstone"),
        ("bullet-plugin", "bullet"),
    ];
    plugins.into_iter().find(|(plugin, _)| logged.contains(plugin)).map_or(logged, |(_, name)| name)
}

/// Scores a boxes or triball log in MCAP or CSV, or the folder of one run of a [`Sweep`](crate::Sweep).
///
/// There is a row for each logged model, or one for a world whose bodies are judged together.
pub fn score(path: impl AsRef<Path>, frame: SpinFrame) -> Result<Vec<Row>> {
    let path = path.as_ref();
    let folder = if path.ends_with(STATES_FILE) { path.parent().unwrap_or(path) } else { path };
    let rows = if folder.join(JOB_FILE).is_file() {
        let job = Job::read(folder)?;
        check_unedited(&job)
            .and_then(|()| Ok(score_run(folder, &job, &read_json(&folder.join(RESULT_FILE))?, frame)?.0))
    } else if path.is_dir() {
        Err(Diagnostic::new("this folder has no job.json").cure("name one run's folder, or use `taut bench report`"))
    } else {
        score_log(&logs::read(path)?, frame)
    };
    rows.map_err(|error| error.in_file(path))
}

/// The exact answers hold only for the worlds as they are generated.
fn check_unedited(job: &Job) -> Result<()> {
    let world = World::named(&job.world)?;
    let mut own = [Size::Standard, Size::Full].into_iter().flat_map(|size| world.jobs(size, &[job.dt]));
    if own.any(|own| Job { engine: job.engine.clone(), setting: job.setting, ..own } == *job) {
        return Ok(());
    }
    Err(Diagnostic::new("its job.json is not a world of this benchmark, so it has no exact answer")
        .cure("run the sweep again"))
}

fn score_log(log: &BenchmarkLog, frame: SpinFrame) -> Result<Vec<Row>> {
    let rows = match log {
        BenchmarkLog::Boxes(log) => boxes::score(log, frame)?,
        BenchmarkLog::Triball(log) => triball::score(log)?,
    };
    if rows.is_empty() { Err(Diagnostic::new("the log has no models").cure("record it again")) } else { Ok(rows) }
}

/// The columns that say which run a row is of.
pub fn identity(job: &Job) -> Row {
    Row::default()
        .with("world", job.world.as_str())
        .with("case", job.case.as_str())
        .with("engine", job.engine.as_str())
        .with("setting", job.setting.name())
        .with("dt", job.dt)
}

/// Scores what an adapter wrote. Gazebo's worlds also give their log in its layout.
pub fn score_run(
    folder: &Path,
    job: &Job,
    answer: &Answer,
    frame: SpinFrame,
) -> Result<(Vec<Row>, Option<BenchmarkLog>)> {
    if let Some(reason) = &answer.unsupported {
        return Err(Diagnostic::new(format!("the engine cannot model this world: {reason}")));
    }
    let trace = Trace::read(folder, job)?;
    let (rows, log) = match World::named(&job.world)?.scoring {
        Scoring::Direct(score) => (vec![score(job, &trace)], None),
        Scoring::Gazebo(to_log) => {
            let log = signed(to_log(job, &trace), job, answer);
            (score_log(&log, frame)?, Some(log))
        }
    };
    let duration = job.steps as f64 * job.dt;
    let about = identity(job)
        .with("simTime", duration)
        .with("time", answer.cpu_seconds)
        .with("timeRatio", answer.cpu_seconds.map(|seconds| seconds / duration))
        .with("version", answer.version.as_str())
        .with("configuration", answer.configuration.as_str());
    Ok((rows.into_iter().map(|row| row.merged(about.clone())).collect(), log))
}

fn signed(mut log: BenchmarkLog, job: &Job, answer: &Answer) -> BenchmarkLog {
    let signature = (job.engine.clone(), answer.cpu_seconds.unwrap_or(0.0));
    match &mut log {
        BenchmarkLog::Boxes(log) => (log.engine, log.computing_time) = signature,
        BenchmarkLog::Triball(log) => {
            (log.engine, log.computing_time) = signature;
            if !answer.friction_model.is_empty() {
                log.friction_model = format!("{}_model", answer.friction_model);
            }
        }
    }
    log
}
