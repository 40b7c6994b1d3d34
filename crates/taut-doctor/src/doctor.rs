//! The options of an examination, and its start.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::clock::Clock;
use crate::lab::Lab;
use crate::{Diagnosis, Error, Patient, Progress, inquiry};

/// How long a scene is watched if nothing says otherwise, in s.
const DEFAULT_DURATION: f64 = 10.0;
/// More steps than this in one run are a slip in the duration or the time step.
const MAX_STEPS: f64 = 1e9;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// What counts as unhealthy. Each share or angle may be infinite, to ignore that symptom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The gaps in a chain's joints, as a share of its length. The default is 0.01.
    pub stretch: f64,
    /// An overlap, as a share of the smaller body's least width. The default is 0.05.
    pub penetration: f64,
    /// How long an overlap must last to count, in s. The default is 0.25.
    pub patience: f64,
    /// The energy that bodies gain with nothing to drive them, as a share of that in play. The default is 0.01.
    pub energy: f64,
    /// The shaking of a body that should be at rest, as a share of its least width. The default is 0.002.
    pub jitter: f64,
    /// How far a joint turns past a limit or about a locked axis, in rad. The default is 3 degrees.
    pub angle: f64,
    /// The energy that a linkage loses with nothing to brake it, as a share of its greatest kinetic energy. The default is 0.2.
    pub energy_loss: f64,
    /// The change in a free linkage's momentum or angular momentum, as a share of its bodies'. The default is 0.05.
    pub momentum: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            stretch: 0.01,
            penetration: 0.05,
            patience: 0.25,
            energy: 0.01,
            jitter: 0.002,
            angle: 3_f64.to_radians(),
            energy_loss: 0.2,
            momentum: 0.05,
        }
    }
}

/// Examines patients. The same patient and options give the same diagnosis on any number of threads, unless time runs out.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Doctor {
    duration: Option<f64>,
    limits: Limits,
    time_limit: Option<Duration>,
    threads: usize,
}

impl Doctor {
    /// A doctor with the default [`Limits`] and no time limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the simulated time that it watches, in s. The default is the scene's duration, or else 10 s.
    pub fn with_duration(self, seconds: f64) -> Self {
        Self { duration: Some(seconds), ..self }
    }

    /// Sets what counts as unhealthy.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the wall time after which it reports what it has found so far.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Sets how many experiments run at once. The default, 0, is one for each core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Examines a patient.
    pub fn examine(&self, patient: &Patient) -> Result<Diagnosis, Error> {
        let clock = Clock::new(self.time_limit);
        inquiry::examine(patient, self.lab(patient, &clock)?)
    }

    /// As [`examine`](Self::examine), and calls `progress` on this thread about twenty times a second. If that breaks,
    /// the examination ends as if time had run out.
    pub fn examine_with(
        &self,
        patient: &Patient,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Diagnosis, Error> {
        let clock = Clock::new(self.time_limit);
        let lab = self.lab(patient, &clock)?;
        let (alive, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _alive = alive;
                inquiry::examine(patient, lab)
            });
            loop {
                if progress(clock.progress()).is_break() {
                    clock.stop();
                    break;
                }
                if ended.recv_timeout(PROGRESS_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn lab<'a>(&self, patient: &Patient, clock: &'a Clock) -> Result<Lab<'a>, Error> {
        let limits = self.limits;
        let dt = patient.case.tuning.dt;
        let duration = self.duration.or(patient.case.scene.duration).unwrap_or(DEFAULT_DURATION);
        let refuse =
            |field: &str, value: f64, cure: &str| Err(Error::new(format!("{field} is {value:?}; give {cure}")));
        if !(0.5..=MAX_STEPS).contains(&(duration / dt)) {
            return refuse("the duration", duration, &format!("a time of 1 to {MAX_STEPS:e} steps of {dt:?} s"));
        }
        let Limits { stretch, penetration, energy, jitter, patience, angle, energy_loss, momentum } = limits;
        for (name, share) in [
            ("stretch", stretch),
            ("penetration", penetration),
            ("energy", energy),
            ("jitter", jitter),
            ("angles", angle),
            ("energy loss", energy_loss),
            ("momentum", momentum),
        ] {
            if share.is_nan() || share <= 0.0 {
                return refuse(&format!("the limit on {name}"), share, "a share above zero");
            }
        }
        if !(0.0..f64::INFINITY).contains(&patience) {
            return refuse("the patience", patience, "a finite time, zero or more");
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if self.threads == 0 { cores() } else { self.threads };
        Ok(Lab { duration: (duration / dt).round() * dt, limits, threads, grace: 0.0, clock })
    }
}
