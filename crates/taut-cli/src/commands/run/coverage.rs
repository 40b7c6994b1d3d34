//! What a log that is shown beside a run leaves out.

use taut_scene::{Activity, Frame, Recording};

/// The most bodies that a warning names.
const NAMED: usize = 3;

/// Warnings about the times and the bodies of a run that `log` lacks. The run has steps of `dt` from 0 to `duration`, in s.
pub fn warnings(log: &Recording, duration: f64, dt: f64) -> Vec<String> {
    times(log.frames(), duration, dt).into_iter().chain(bodies(log)).collect()
}

fn times(frames: &[Frame], duration: f64, dt: f64) -> Option<String> {
    let start = frames.first()?.time;
    let end = frames.last()?.time;
    let cure = if start.abs() > dt / 2.0 {
        "start the log at time 0".to_owned()
    } else if (end - duration).abs() > dt / 2.0 {
        format!("give --duration {} to match them", rounded(end))
    } else {
        return None;
    };
    let [start, end, duration] = [start, end, duration].map(rounded);
    Some(format!(
        "the log covers {start} to {end} s and the run 0 to {duration} s, so each is blank outside its own times; {cure}"
    ))
}

fn bodies(log: &Recording) -> Vec<String> {
    let mut absent = Vec::new();
    let mut patchy = Vec::new();
    for (index, body) in log.scene.bodies.iter().enumerate() {
        let is_unknown = |frame: &Frame| frame.bodies[index].activity == Activity::Unknown;
        if log.frames().iter().all(is_unknown) {
            absent.push(body.name.as_str());
        } else if let Some(frame) = log.frames().iter().find(|frame| is_unknown(frame)) {
            patchy.push((frame.time, body.name.as_str()));
        }
    }
    const OUTCOME: &str = "so the states, energy and joint errors that need them are left out";
    let mut warnings = Vec::new();
    if !absent.is_empty() {
        warnings
            .push(format!("the log has no rows for {}, {OUTCOME}; log every body that is not fixed", list(&absent)));
    }
    if let Some(first) = patchy.iter().map(|&(time, _)| time).reduce(f64::min) {
        let names: Vec<_> = patchy.iter().map(|&(_, name)| name).collect();
        warnings.push(format!(
            "the log lacks some rows for {}, first at {} s, {OUTCOME}; give each body a row at each time",
            list(&names),
            rounded(first)
        ));
    }
    warnings
}

/// To the microsecond, which hides a clock's rounding.
fn rounded(time: f64) -> f64 {
    (time * 1e6).round() / 1e6
}

fn list(names: &[&str]) -> String {
    let named: Vec<_> = names.iter().take(NAMED).map(|name| format!("`{name}`")).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
