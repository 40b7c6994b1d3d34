//! A running scene and what the user can do to it.

use std::time::{Duration, Instant};

use taut_scene::{
    Body, BodyKind, Collider, Drag, Frame, Geometry, Pose, Recording, Scene, Settings, SimError, Simulator, Vec3,
};

use super::Source;
use crate::stage::{Bounds, Stage};

/// The scene is first run for this long in s, or for this much wall time, to see where the camera should look.
const PREVIEW: (f64, Duration) = (3.0, Duration::from_millis(250));
/// A poll steps for at most this long, so that a heavy scene slows down but still answers the mouse.
const STEPPING_LIMIT: Duration = Duration::from_millis(40);
/// A ball's radius, as a share of the scene's.
const BALL_SIZE: f64 = 0.05;
/// A ball weighs as much as this many typical bodies, so that it makes an impression on any scene.
const BALL_WEIGHT: f64 = 8.0;
/// A ball is this many times as fast as a body that falls through the scene's radius on Earth.
const BALL_SPEED: f64 = 2.5;

pub struct Game {
    /// With the balls that have been thrown.
    pub scene: Scene,
    pub simulator: Box<dyn Simulator>,
    pub placement: Pose,
    pub action: Vec<Vec3>,
    /// What the engine has when nothing overrides the scene.
    pub own_settings: Settings,
    /// The scene's own bodies, which come before the balls.
    own_bodies: usize,
    steps: u64,
    /// Simulated time that is due, in s.
    owed: f64,
    step_time: Duration,
}

impl Game {
    pub fn open(source: &dyn Source, mut scene: Scene, overrides: Settings) -> Result<Self, SimError> {
        let mut trial = source.start(&scene)?;
        let own_settings = trial.settings().or(scene.settings);
        let preview = preview(&scene, trial.as_mut());
        drop(trial);
        scene.settings = overrides.or(scene.settings);
        let stage = Stage::new(&preview, super::MAX_TRIANGLES).map_err(|error| SimError::new(error.to_string()))?;
        Ok(Self {
            simulator: source.start(&scene)?,
            placement: stage.placement,
            action: stage.action,
            own_settings,
            own_bodies: scene.bodies.len(),
            scene,
            steps: 0,
            owed: 0.0,
            step_time: Duration::ZERO,
        })
    }

    pub fn reset(&mut self, source: &dyn Source) -> Result<(), SimError> {
        let mut scene = self.scene.clone();
        scene.bodies.truncate(self.own_bodies);
        self.simulator = source.start(&scene)?;
        self.scene = scene;
        self.steps = 0;
        self.owed = 0.0;
        Ok(())
    }

    pub fn frame(&self) -> Frame {
        let mut frame = Frame::capture(&self.scene, self.simulator.as_ref(), self.steps as f64 * dt(&self.scene));
        frame.step_time = self.step_time;
        frame
    }

    pub fn step(&mut self) -> Result<(), SimError> {
        let started = Instant::now();
        self.simulator.step(dt(&self.scene))?;
        self.step_time = started.elapsed();
        self.steps += 1;
        Ok(())
    }

    /// Takes the steps that fit in this much more simulated time, in s.
    pub fn advance(&mut self, seconds: f64) -> Result<(), SimError> {
        let started = Instant::now();
        let dt = dt(&self.scene);
        self.owed += seconds;
        // Rounding to the nearest step keeps a screen at the step rate from getting none, then two.
        while self.owed >= dt / 2.0 {
            self.step()?;
            self.owed = if started.elapsed() > STEPPING_LIMIT { 0.0 } else { self.owed - dt };
        }
        Ok(())
    }

    /// Runs on with the scene's own settings, but for these.
    pub fn override_settings(&mut self, overrides: Settings) -> Result<(), SimError> {
        let mut settings = Settings::default();
        settings.substeps = overrides.substeps.or(self.own_settings.substeps);
        settings.iterations = overrides.iterations.or(self.own_settings.iterations);
        settings.solver = overrides.solver.or(self.own_settings.solver);
        self.simulator.set_settings(&settings)?;
        self.scene.settings = settings.or(self.scene.settings);
        Ok(())
    }

    pub fn drag(&mut self, body: usize, local_point: Vec3, target: Vec3) -> Result<(), SimError> {
        // The body may have gone since the page chose it, if the file was reloaded.
        let movable = self.scene.bodies.get(body).is_some_and(|body| body.kind == BodyKind::Dynamic);
        self.simulator.drag(movable.then(|| Drag::new(body, local_point, self.placement.transform_point(target))))
    }

    pub fn throw(&mut self, from: Vec3, at: Vec3) -> Result<(), SimError> {
        let size = Bounds::of(self.action.iter().copied()).radius();
        let [from, at] = [from, at].map(|point| self.placement.transform_point(point));
        let radius = BALL_SIZE * size;
        let flight = (at - from).length().max(radius) / (BALL_SPEED * (2.0 * 9.81 * size).sqrt());
        let mut collider = Collider::new(Geometry::Sphere { radius });
        collider.color = Some([0.25, 0.28, 0.36, 1.0]);
        if let Some(mass) = self.typical_mass() {
            collider.density = BALL_WEIGHT * mass / (4.0 / 3.0 * std::f64::consts::PI * radius.powi(3));
        }
        let name = format!("thrown ball {}", self.scene.bodies.len() - self.own_bodies + 1);
        let mut ball = Body::dynamic(name).with_position(from).with_collider(collider);
        ball.linear_velocity = (at - from) / flight - self.scene.gravity * (flight / 2.0);
        self.simulator.add_body(&ball)?;
        self.scene.add_body(ball);
        Ok(())
    }

    /// The median mass of the scene's own moving bodies, in kg.
    fn typical_mass(&self) -> Option<f64> {
        let own = self.scene.bodies[..self.own_bodies].iter().zip(self.scene.mass_properties());
        let moving = own.filter(|(body, inertial)| body.kind == BodyKind::Dynamic && inertial.mass > 0.0);
        let mut masses: Vec<f64> = moving.map(|(_, inertial)| inertial.mass).collect();
        masses.sort_by(f64::total_cmp);
        masses.get(masses.len() / 2).copied()
    }
}

fn dt(scene: &Scene) -> f64 {
    scene.dt.unwrap_or(Scene::DEFAULT_DT)
}

fn preview(scene: &Scene, simulator: &mut dyn Simulator) -> Recording {
    const SAMPLE_INTERVAL: f64 = 0.2;
    let mut recording = Recording::start(scene, simulator);
    let started = Instant::now();
    let mut time = 0.0;
    let mut sampled = 0.0;
    // A step that fails here fails again in the run itself, where it is shown.
    while time < PREVIEW.0 && started.elapsed() < PREVIEW.1 && simulator.step(dt(scene)).is_ok() {
        time += dt(scene);
        if time - sampled >= SAMPLE_INTERVAL {
            recording.observe(simulator, time, Duration::ZERO);
            sampled = time;
        }
    }
    recording
}
