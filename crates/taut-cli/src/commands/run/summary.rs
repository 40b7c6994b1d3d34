//! What a run prints at its end.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, Value, json};
use taut_scene::{AxisId, BodyKind, JointState, Scene, Simulator};

use super::budget::BudgetWatch;

/// Step times are counted in bins that keep this many leading bits, which is within 0.2 %.
const BIN_BITS: u32 = 10;

/// The wall times of a run's steps, in bounded memory. The first builds the contacts, so it is kept apart.
#[derive(Default)]
pub struct StepTimes {
    first: Option<Duration>,
    later_total: Duration,
    later_count: u64,
    /// How many later steps took each number of nanoseconds.
    bins: BTreeMap<u64, u64>,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl StepTimes {
    /// Counts a step.
    pub fn add(&mut self, time: Duration) {
        if self.first.is_none() {
            self.first = Some(time);
            return;
        }
        let nanoseconds = time.as_nanos() as u64;
        let dropped_bits = (u64::BITS - nanoseconds.leading_zeros()).saturating_sub(BIN_BITS);
        *self.bins.entry(nanoseconds >> dropped_bits << dropped_bits).or_default() += 1;
        self.later_total += time;
        self.later_count += 1;
    }

    /// The `step_ms` object of a command's JSON.
    pub fn json(&self) -> Value {
        json!({ "first": self.first.map(milliseconds), "mean": self.mean(), "p99": self.p99() })
    }

    fn mean(&self) -> Option<f64> {
        (self.later_count > 0).then(|| milliseconds(self.later_total) / self.later_count as f64)
    }

    fn p99(&self) -> Option<f64> {
        let mut slower = 0;
        let bin = self.bins.iter().rev().find(|&(_, count)| {
            slower += count;
            slower > self.later_count / 100
        });
        bin.map(|(&nanoseconds, _)| milliseconds(Duration::from_nanos(nanoseconds)))
    }
}

fn body_json(simulator: &dyn Simulator, body: usize) -> Value {
    let state = simulator.body_state(body);
    json!({
        "position": state.pose.position.to_array(),
        "orientation": state.pose.rotation.to_array(),
        "linear_velocity": state.linear_velocity.to_array(),
        "angular_velocity": state.angular_velocity.to_array(),
        "asleep": simulator.is_asleep(body),
    })
}

fn joint_json(simulator: &dyn Simulator, joint: usize, axis_count: usize, broken: bool) -> Value {
    let states: Vec<JointState> =
        (0..axis_count).filter_map(|axis| simulator.joint_state(AxisId { joint, axis })).collect();
    let first = (!broken).then(|| states.first().copied().unwrap_or_default());
    let position = first.map(|state| state.position);
    let velocity = first.map(|state| state.velocity);
    let mut object = json!({ "position": position, "velocity": velocity, "broken": broken });
    if states.len() > 1 {
        object["positions"] = states.iter().map(|state| state.position).collect();
        object["velocities"] = states.iter().map(|state| state.velocity).collect();
    }
    object
}

/// The object that `--json` prints.
pub fn json(
    scene: &Scene,
    simulator: &dyn Simulator,
    steps: u64,
    dt: f64,
    times: &StepTimes,
    budget: &BudgetWatch,
) -> Value {
    let report = simulator.report();
    let bodies = scene.bodies.iter().enumerate().map(|(index, body)| (body.name.clone(), body_json(simulator, index)));
    let joints = scene.joints.iter().enumerate().map(|(index, joint)| {
        (joint.name.clone(), joint_json(simulator, index, joint.axes.len(), report.broken_joints.contains(&index)))
    });
    json!({
        "steps": steps,
        "dt": dt,
        "step_ms": times.json(),
        "state_hash": format!("{:016x}", simulator.state_hash()),
        "joint_error": report.joint_error,
        "penetration": report.penetration,
        "over_budget": budget.json(scene),
        "diverged": simulator.diverged().iter().map(|&body| &scene.bodies[body].name).collect::<Vec<_>>(),
        "bodies": bodies.collect::<Map<_, _>>(),
        "joints": joints.collect::<Map<_, _>>(),
    })
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A few lines for a person.
pub fn text(scene: &Scene, simulator: &dyn Simulator, steps: u64, dt: f64, times: &StepTimes) -> String {
    let moving: Vec<usize> =
        (0..scene.bodies.len()).filter(|&body| scene.bodies[body].kind != BodyKind::Fixed).collect();
    let mut lines = vec![format!(
        "Simulated {} and {} for {} s in {}.",
        counted(moving.len(), "moving body", "moving bodies"),
        counted(scene.joints.len(), "joint", "joints"),
        (steps as f64 * dt) as f32,
        counted(steps as usize, "step", "steps"),
    )];
    if let (Some(mean), Some(p99)) = (times.mean(), times.p99()) {
        let pace = dt * 1e3 / mean;
        lines.push(format!("A step took {mean:.3} ms (99 % within {p99:.3} ms): {pace:.1} times real time."));
    }
    let report = simulator.report();
    lines.push(format!(
        "At the end: {} asleep, widest joint gap {:.3} mm, deepest overlap {:.3} mm.",
        moving.iter().filter(|&&body| simulator.is_asleep(body)).count(),
        report.joint_error * 1e3,
        report.penetration * 1e3,
    ));
    if let Some(&first) = report.broken_joints.first() {
        let broken = counted(report.broken_joints.len(), "joint", "joints");
        lines.push(format!("{broken} broke, such as `{}`.", scene.joints[first].name));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_step_is_left_out_of_the_mean_and_the_percentile() {
        let mut times = StepTimes::default();
        [5000].into_iter().chain(1..=200).for_each(|ms| times.add(Duration::from_millis(ms)));
        assert_eq!(times.mean(), Some(100.5));
        assert!((times.p99().unwrap() / 198.0 - 1.0).abs() < 0.002);
    }
}
