//! A small engine and scenes for the tests.

use std::time::Duration;

use taut_scene::{
    Body, BodyKind, BodyState, Contact, Drag, Geometry, Quat, Recording, Scene, Settings, SimError, Simulator, Vec3,
};

/// Bodies that follow exact parabolas, spin steadily and go wherever they are dragged.
pub struct Toy {
    scene: Scene,
    drag: Option<Drag>,
    /// What it reports, whatever the bodies do.
    pub contacts: Vec<Contact>,
}

impl Toy {
    pub fn new(scene: &Scene) -> Self {
        Self { scene: scene.clone(), drag: None, contacts: Vec::new() }
    }
}

impl Simulator for Toy {
    fn step(&mut self, dt: f64) -> Result<(), SimError> {
        for body in self.scene.bodies.iter_mut().filter(|body| body.kind == BodyKind::Dynamic) {
            body.pose.position += (body.linear_velocity + self.scene.gravity * (dt / 2.0)) * dt;
            body.linear_velocity += self.scene.gravity * dt;
            if let Some(axis) = body.angular_velocity.normalized() {
                body.pose.rotation =
                    Quat::from_axis_angle(axis, body.angular_velocity.length() * dt) * body.pose.rotation;
            }
        }
        if let Some(drag) = self.drag {
            self.scene.bodies[drag.body].pose.position = drag.target - drag.local_point;
        }
        Ok(())
    }

    fn body_count(&self) -> usize {
        self.scene.bodies.len()
    }

    fn body_state(&self, body: usize) -> BodyState {
        let Body { pose, linear_velocity, angular_velocity, .. } = self.scene.bodies[body];
        BodyState { pose, linear_velocity, angular_velocity }
    }

    fn contacts(&self) -> Vec<Contact> {
        self.contacts.clone()
    }

    fn settings(&self) -> Settings {
        self.scene.settings
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result<(), SimError> {
        self.drag = drag;
        Ok(())
    }

    fn add_body(&mut self, body: &Body) -> Result<usize, SimError> {
        Ok(self.scene.add_body(body.clone()))
    }

    fn set_settings(&mut self, settings: &Settings) -> Result<(), SimError> {
        self.scene.settings = settings.or(self.scene.settings);
        Ok(())
    }
}

pub fn record(scene: &Scene, steps: u32, dt: f64) -> Recording {
    let mut toy = Toy::new(scene);
    let mut recording = Recording::start(scene, &toy);
    for step in 1..=steps {
        toy.step(dt).unwrap();
        recording.observe(&toy, f64::from(step) * dt, Duration::ZERO);
    }
    recording.finish(&toy, f64::from(steps) * dt);
    recording
}

/// A pure red body, which nothing else in a picture resembles.
pub fn red(name: &str, geometry: Geometry) -> Body {
    let mut body = Body::dynamic(name).with_collider(geometry);
    body.colliders[0].color = Some([1.0, 0.0, 0.0, 1.0]);
    body
}

pub fn scene_of(bodies: impl IntoIterator<Item = Body>) -> Scene {
    let mut scene = Scene::default();
    scene.bodies.extend(bodies);
    scene
}

/// A ball 2 m above a floor.
pub fn falling_ball() -> Scene {
    let ball = red("ball", Geometry::Sphere { radius: 0.5 }).with_position([0.0, 0.0, 2.0]);
    scene_of([Body::fixed("floor").with_collider(Geometry::Plane), ball])
}

/// Repeatable vectors whose components are spread from −1 to 1.
pub fn noise(mut seed: u64) -> impl FnMut() -> Vec3 {
    move || {
        let mut next = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
        };
        Vec3::new(next(), next(), next())
    }
}
