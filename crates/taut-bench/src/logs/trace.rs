//! What an adapter logged: `states.csv` and `contacts.csv`.

use std::path::Path;

use taut_formats::{Diagnostic, Result};
use taut_scene::{BodyState, Pose, Quat, Vec3};

use super::table::{Line, Table};
use crate::job::Job;

pub const STATES_FILE: &str = "states.csv";
pub const CONTACTS_FILE: &str = "contacts.csv";
const STATE_COLUMNS: [&str; 13] = ["x", "y", "z", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx", "wy", "wz"];

/// A contact force on one body.
#[derive(Clone, Copy, Debug)]
pub struct Push {
    pub step: usize,
    pub point: Vec3,
    pub force: Vec3,
}

/// A whole run. Sample 0 follows the first step.
pub struct Trace {
    pub times: Vec<f64>,
    /// For each logged body, its state at each time.
    pub states: Vec<Vec<BodyState>>,
    /// For each logged body, the contact forces on it.
    pub pushes: Vec<Vec<Push>>,
}

impl Trace {
    pub fn read(folder: &Path, job: &Job) -> Result<Self> {
        let states = folder.join(STATES_FILE);
        let contacts = folder.join(CONTACTS_FILE);
        let states = read_states(&Table::read(&states)?, job).map_err(|error| error.in_file(&states))?;
        let times: Vec<_> = (1..=job.steps).map(|step| step as f64 * job.dt).collect();
        super::check_times(&times)?;
        let states: Vec<_> = states.into_iter().map(|states| super::checked(&times, states)).collect::<Result<_>>()?;
        let pushes = if job.log_contacts && contacts.exists() {
            read_pushes(&Table::read(&contacts)?, job).map_err(|error| error.in_file(&contacts))?
        } else {
            vec![Vec::new(); states.len()]
        };
        Ok(Self { times, states, pushes })
    }

    /// The times and states of the `body`th logged body.
    pub fn of(&self, body: usize) -> impl Iterator<Item = (f64, &BodyState)> {
        self.times.iter().copied().zip(&self.states[body])
    }
}

fn header(table: &Table) -> Result<(Line<'_>, impl Iterator<Item = Line<'_>>)> {
    table.under_header("time").ok_or_else(|| Diagnostic::new("there is no header with a column named time"))
}

/// The number of steps taken at a logged time. Rounding lets an engine keep its clock in single precision.
fn steps_at(time: f64, job: &Job) -> usize {
    (time / job.dt).round() as usize
}

/// A name may be scoped by its model's, as in SDFormat.
fn logged_index(name: &str, job: &Job) -> Option<usize> {
    job.logged_bodies().position(|(_, body)| name.rsplit("::").next() == Some(&body.name))
}

fn read_states(table: &Table, job: &Job) -> Result<Vec<Vec<BodyState>>> {
    let (header, lines) = header(table)?;
    let time = header.column("time")?;
    let body = header.column("body")?;
    let numbers = header.columns(STATE_COLUMNS)?;
    let mut states = vec![Vec::new(); job.logged_bodies().count()];
    for line in lines {
        let steps = steps_at(line.number(&time)?, job);
        let Some(body) = logged_index(line.text(&body)?, job).filter(|_| (1..=job.steps).contains(&steps)) else {
            continue;
        };
        if steps != states[body].len() + 1 {
            let expected = states[body].len() + 1;
            return Err(line
                .fault(format!("step {steps} stands where step {expected} should"))
                .cure("log every step once"));
        }
        let n = line.numbers(&numbers)?;
        states[body].push(BodyState {
            pose: Pose::new([n[0], n[1], n[2]], Quat::new(n[3], n[4], n[5], n[6])),
            linear_velocity: Vec3::new(n[7], n[8], n[9]),
            angular_velocity: Vec3::new(n[10], n[11], n[12]),
        });
    }
    match job.logged_bodies().zip(&states).find(|(_, states)| states.len() < job.steps) {
        Some(((_, body), states)) => Err(Diagnostic::new(format!(
            "the log is cut off: {} has {} of {} steps",
            body.name,
            states.len(),
            job.steps
        ))),
        None => Ok(states),
    }
}

fn read_pushes(table: &Table, job: &Job) -> Result<Vec<Vec<Push>>> {
    let (header, lines) = header(table)?;
    let time = header.column("time")?;
    let pair = header.columns(["body_a", "body_b"])?;
    let numbers = header.columns(["x", "y", "z", "fx", "fy", "fz"])?;
    let mut pushes = vec![Vec::new(); job.logged_bodies().count()];
    for line in lines {
        let Some(step) = steps_at(line.number(&time)?, job).checked_sub(1).filter(|&step| step < job.steps) else {
            continue;
        };
        let n = line.numbers(&numbers)?;
        if !n.iter().all(|number| number.is_finite()) {
            return Err(line.fault("the run diverged: a contact is not finite"));
        }
        for (side, sign) in pair.iter().zip([1.0, -1.0]) {
            if let Some(body) = logged_index(line.text(side)?, job) {
                pushes[body].push(Push {
                    step,
                    point: Vec3::new(n[0], n[1], n[2]),
                    force: Vec3::new(n[3], n[4], n[5]) * sign,
                });
            }
        }
    }
    Ok(pushes)
}
