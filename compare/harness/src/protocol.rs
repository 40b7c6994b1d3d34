//! What the driver and a runner say to each other, as JSON: a [`Job`] on standard input, the answer on output.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::judge::Figure;

/// One run of one engine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The engine's name, as given to [`crate::serve`].
    pub engine: String,
    /// How to run the engine.
    pub settings: Settings,
    /// What to do.
    pub task: Task,
}

/// What a runner can do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Task {
    /// Times and judges a scene. The answer is a [`Measurement`].
    Measure {
        /// A name that [`crate::catalog::build`] knows.
        scene: String,
        /// Ends the run once the stretch has passed this, in percent, to keep a search short.
        give_up_at_stretch: Option<f64>,
    },
    /// Simulates a world of the accuracy benchmark and logs it. The answer is the processor time, in s.
    Log {
        /// Holds `job.json`, and gets the logs.
        folder: PathBuf,
    },
}

/// What one run measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    /// The first step, in ms.
    pub first_step: f64,
    /// Each timed step or pass of rays, in ms.
    pub steps: Vec<f64>,
    /// The mean time, in ms, for which a timed step ran on one thread alone, if the engine tells.
    pub serial: Option<f64>,
    /// The peak of resident memory above its level before the engine was made, in bytes.
    pub memory: Option<u64>,
    /// The judge's figures, one for each of the scene's checks.
    pub figures: Vec<Figure>,
}
