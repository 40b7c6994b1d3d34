//! Reads and writes logs.

mod gazebo_csv;
mod table;
mod trace;

use std::path::Path;

use taut_formats::mcap::{BenchmarkLog, is_mcap};
use taut_formats::{Diagnostic, Result, extension, read_bytes, write_file};
use taut_scene::BodyState;

pub use table::Table;
pub use trace::{CONTACTS_FILE, Push, STATES_FILE, Trace};

/// The longest log, in s. Its references take a second of computing for every few minutes.
const MAX_DURATION: f64 = 3600.0;
/// A position or a speed that shows a run to have diverged, long before its energy would overflow.
const BLOWN_UP: f64 = 1e9;

/// Reads a boxes or triball log, in MCAP or CSV.
pub fn read(path: &Path) -> Result<BenchmarkLog> {
    let bytes = read_bytes(path)?;
    let log = if is_mcap(&bytes) || extension(path) == "mcap" {
        BenchmarkLog::from_mcap(&bytes)
    } else {
        Table::parse(bytes).and_then(|table| gazebo_csv::read(&table))
    };
    log.map_err(|error| error.in_file(path))
}

/// Converts a boxes or triball log to the format that the extension of `to` names: `.csv` or `.mcap`.
pub fn convert(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
    let from = from.as_ref();
    let to = to.as_ref();
    match extension(to).as_str() {
        "csv" => write_file(to, gazebo_csv::write(&read(from)?)),
        "mcap" => read(from)?.write_mcap(to),
        _ => {
            Err(Diagnostic::new("the format of a log comes from its name").in_file(to).cure("end it in .csv or .mcap"))
        }
    }
}

/// Refuses times that cannot be scored.
pub fn check_times(times: &[f64]) -> Result<()> {
    let fault = |message: &str, time: f64| Err(Diagnostic::new(message).field("sim_time").value(time));
    if let Some(&time) = times.iter().find(|time| !(0.0..=MAX_DURATION).contains(*time)) {
        return fault("a time must be from 0 to 3600 s", time);
    }
    match times.windows(2).find(|pair| pair[1] <= pair[0]) {
        Some(pair) => fault("the times must rise", pair[1]).map_err(|error| error.cure("keep the samples in order")),
        None if times.is_empty() => Err(Diagnostic::new("the log has no samples").cure("record it again")),
        None => Ok(()),
    }
}

/// Refuses a body's states if the run diverged, and otherwise makes their quaternions unit ones.
pub fn checked(times: &[f64], states: impl IntoIterator<Item = BodyState>) -> Result<Vec<BodyState>> {
    let check = |(time, mut state): (&f64, BodyState)| {
        let vectors = [state.pose.position, state.linear_velocity, state.angular_velocity];
        let unit = state.pose.rotation.normalized().filter(|_| vectors.iter().all(|v| v.length() < BLOWN_UP));
        state.pose.rotation = unit
            .ok_or_else(|| Diagnostic::new(format!("the run diverged: a state is NaN or beyond 1e9 at {time:.4} s")))?;
        Ok(state)
    };
    times.iter().zip(states).map(check).collect()
}
