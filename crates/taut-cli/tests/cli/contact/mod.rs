//! Scene files whose contacts turn, slide or strike within a step, at 60 Hz with default settings.

mod blows;
mod machines;
mod rolling;
mod sliding;
mod threads;

use taut_scene::{BodyState, Precision, Scene, Vec3};

const G: f64 = 9.81;
const DT: f64 = 1.0 / 60.0;

/// Every body's state at the start and after each step.
struct Run {
    scene: Scene,
    frames: Vec<Vec<BodyState>>,
}

impl Run {
    fn new(seconds: f64, text: &str) -> Self {
        let mut scene = taut_formats::from_toml(text, "", &Default::default()).unwrap().scene;
        scene.settings.threads = Some(1);
        scene.settings.sleep = Some(false);
        let mut engine = taut_dyn::start(&scene, Precision::F32).unwrap();
        let mut frames = Vec::new();
        for _ in 0..=(seconds / DT).round() as usize {
            frames.push((0..scene.bodies.len()).map(|body| engine.body_state(body)).collect());
            engine.step(DT).unwrap();
        }
        assert!(engine.diverged().is_empty());
        Self { scene, frames }
    }

    /// Each time, with a body's state.
    fn track(&self, name: &str) -> impl Iterator<Item = (f64, BodyState)> {
        let body = self.scene.bodies.iter().position(|body| body.name == name).unwrap();
        self.frames.iter().enumerate().map(move |(step, frame)| (step as f64 * DT, frame[body]))
    }

    fn last(&self, name: &str) -> BodyState {
        self.track(name).last().unwrap().1
    }

    /// The greatest value of something, given the time and a body's position.
    fn most(&self, name: &str, measure: impl Fn(f64, Vec3) -> f64) -> f64 {
        self.track(name).map(|(time, state)| measure(time, state.pose.position)).fold(f64::MIN, f64::max)
    }
}

#[track_caller]
fn assert_within(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() <= share, "found {found}, expected {expected} within {share} of it");
}

#[track_caller]
fn assert_under(found: f64, limit: f64) {
    assert!(found <= limit, "found {found}, expected at most {limit}");
}
