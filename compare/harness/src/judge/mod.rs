//! One judge for all engines. It sees poses, velocities and ray hits, never an engine's own contacts or errors.

mod convex;
mod geometry;
mod metric;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::Hit;
use crate::scene::{Pose, Scene, Velocity};
use metric::Evidence;
pub use metric::Metric;

/// A body at one moment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct State {
    /// Of the body's frame.
    pub pose: Pose,
    /// In world coordinates.
    pub velocity: Velocity,
}

/// A figure that a scene asks for.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    metric: Metric,
    /// The steps between looks; `None` looks only at the end.
    period: Option<usize>,
    limit: Option<f64>,
    failure: Option<f64>,
}

impl Check {
    /// The metric's value after the last step.
    pub const fn at_end(metric: Metric) -> Self {
        Self { metric, period: None, limit: None, failure: None }
    }

    /// Its greatest value over every timed step.
    pub const fn peak(metric: Metric) -> Self {
        Self { metric, period: Some(1), limit: None, failure: None }
    }

    /// Its greatest value over every tenth timed step, which is how the speed scenes' limits are defined.
    pub const fn sampled(metric: Metric) -> Self {
        Self { metric, period: Some(10), limit: None, failure: None }
    }

    /// Sets the greatest value allowed, in the metric's unit.
    pub const fn at_most(self, limit: f64) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Sets the value beyond which the scene has fallen apart, so that its time says nothing.
    pub const fn fails_beyond(self, failure: f64) -> Self {
        Self { failure: Some(failure), ..self }
    }

    fn is_due(&self, step: usize) -> bool {
        self.period.is_some_and(|period| step.is_multiple_of(period))
    }

    fn label(&self) -> String {
        format!("{}{}", if self.period == Some(1) { "peak " } else { "" }, self.metric.label())
    }
}

/// The outcome of a [`Check`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// The name and the unit.
    pub label: String,
    /// `None` if a body's state was not finite.
    pub value: Option<f64>,
    /// The greatest value allowed.
    pub limit: Option<f64>,
    /// Whether the value shows that the scene fell apart.
    pub failed: bool,
}

impl Figure {
    /// Whether the value is finite and within its limit.
    pub fn holds(&self) -> bool {
        self.value.is_some_and(|value| self.limit.is_none_or(|limit| value <= limit))
    }
}

/// Follows one run of a scene.
pub struct Judge<'a> {
    scene: &'a Scene,
    /// For each check, the worst value of the steps watched.
    worst: Vec<f64>,
    diverged: bool,
}

impl<'a> Judge<'a> {
    /// Starts on a run.
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, worst: vec![f64::MIN; scene.checks.len()], diverged: false }
    }

    /// Every body as the scene places it.
    pub fn starting_states(&self) -> Vec<Option<State>> {
        self.scene.bodies.iter().map(|body| Some(State { pose: body.pose, velocity: body.velocity })).collect()
    }

    /// Whether [`Self::watch`] has to be called after timed step number `step`, counted from 1.
    pub fn is_due(&self, step: usize) -> bool {
        self.scene.checks.iter().any(|check| check.is_due(step))
    }

    /// Takes note of the bodies after timed step number `step`.
    pub fn watch(&mut self, step: usize, states: &[Option<State>]) {
        self.note(states, &[], |check| check.is_due(step));
    }

    fn note(&mut self, states: &[Option<State>], hits: &[Option<Hit>], wanted: impl Fn(&Check) -> bool) {
        self.diverged |= !states.iter().flatten().all(is_finite);
        let evidence = Evidence::new(self.scene, states, hits);
        for (check, worst) in self.scene.checks.iter().zip(&mut self.worst).filter(|(check, _)| wanted(check)) {
            *worst = if self.diverged { f64::INFINITY } else { worst.max(check.metric.measure(&evidence)) };
        }
    }

    /// The worst value yet of the first check whose metric is `wanted`.
    pub fn worst_so_far(&self, wanted: impl Fn(&Metric) -> bool) -> Option<f64> {
        self.scene.checks.iter().position(|check| wanted(&check.metric)).map(|index| self.worst[index])
    }

    /// Gives the figures, from the final states and a hit or a miss for each of the scene's rays.
    pub fn finish(mut self, states: &[Option<State>], hits: &[Option<Hit>]) -> Vec<Figure> {
        self.note(states, hits, |_| true);
        let figure = |(check, worst): (&Check, f64)| Figure {
            label: check.label(),
            value: worst.is_finite().then_some(worst),
            limit: check.limit,
            failed: !worst.is_finite() || check.failure.is_some_and(|failure| worst > failure),
        };
        self.scene.checks.iter().zip(self.worst).map(figure).collect()
    }
}

fn is_finite(State { pose, velocity }: &State) -> bool {
    pose.position.is_finite() && pose.rotation.is_finite() && (velocity.linear + velocity.angular).is_finite()
}
