//! One world at one time step: the `job.json` of the adapter protocol (docs/accuracy-adapters.md).

use std::path::Path;

use serde::{Deserialize, Serialize};
use taut_formats::{Diagnostic, Result, read_text};
use taut_scene::{self as scene, BodyState, Collider, Geometry, Inertial, Mat3, Material, Pose, Quat, Scene, Vec3};

use crate::mechanics::{G, Mass};

/// The latest version. A job has the earliest that can express it, so that older adapters still run what they can.
const PROTOCOL: u32 = 2;
pub const GROUND: &str = "ground";
pub const JOB_FILE: &str = "job.json";
pub const RESULT_FILE: &str = "result.json";

/// How an engine is set up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// As it comes.
    #[default]
    Default,
    /// Its most accurate documented setting.
    Accurate,
    /// The defaults, with a round friction cone in place of a pyramid.
    Cone,
    /// The defaults, with a friction pyramid in place of a cone.
    Pyramid,
}

impl Setting {
    /// Every setting.
    pub const ALL: &[Self] = &[Self::Default, Self::Accurate, Self::Cone, Self::Pyramid];

    /// Its name in jobs, results and folders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Accurate => "accurate",
            Self::Cone => "cone",
            Self::Pyramid => "pyramid",
        }
    }
}

/// Deriving serde's traits for [`Setting`] would make them part of the API.
mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Setting;

    pub fn serialize<S: Serializer>(setting: &Setting, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(setting.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Setting, D::Error> {
        let name = String::deserialize(from)?;
        let setting = Setting::ALL.iter().find(|setting| setting.name() == name);
        setting.copied().ok_or_else(|| D::Error::custom(format!("there is no setting `{name}`")))
    }
}

/// The one field that every version of a job has.
#[derive(Deserialize)]
struct Header {
    protocol: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub protocol: u32,
    pub world: String,
    /// Tells a world's variants apart; empty if it has only one.
    pub case: String,
    pub engine: String,
    #[serde(with = "by_name")]
    pub setting: Setting,
    pub dt: f64,
    pub steps: usize,
    /// What `steps` was made from, in s.
    pub duration: f64,
    pub gravity: [f64; 3],
    pub ground: bool,
    pub friction: f64,
    pub restitution: f64,
    pub log_contacts: bool,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
}

/// It starts unrotated, with its frame at its centre of mass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub name: String,
    pub mass: f64,
    pub inertia: [f64; 3],
    pub logged: bool,
    pub position: [f64; 3],
    pub linear_velocity: [f64; 3],
    pub angular_velocity: [f64; 3],
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Shape {
    Sphere { radius: f64, offset: [f64; 3] },
    Box { size: [f64; 3], offset: [f64; 3] },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JointKind {
    Hinge,
    Ball,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    pub kind: JointKind,
    pub parent: Option<usize>,
    pub child: usize,
    pub anchor: [f64; 3],
    pub axis: [f64; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spring: Option<Spring>,
}

/// torque = stiffness × (rest − angle), where a hinge's angle starts at zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spring {
    pub stiffness: f64,
    pub rest: f64,
}

impl Joint {
    pub fn hinge(parent: Option<usize>, child: usize, anchor: Vec3, axis: Vec3) -> Self {
        Self { kind: JointKind::Hinge, parent, child, anchor: anchor.into(), axis: axis.into(), spring: None }
    }
}

/// An adapter's `result.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub version: String,
    pub cpu_seconds: Option<f64>,
    pub friction_model: String,
    pub configuration: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
}

pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).map_err(|error| Diagnostic::new(error.to_string()).in_file(path))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string(value).map_err(|error| Diagnostic::new(error.to_string()).in_file(path))?;
    taut_formats::write_file(path, text + "\n")
}

impl Body {
    fn solid(name: String, mass: f64, inertia_per_kg: [f64; 3], shape: Shape) -> Self {
        Self {
            name,
            mass,
            inertia: inertia_per_kg.map(|i| i * mass),
            logged: true,
            shapes: vec![shape],
            ..Self::default()
        }
    }

    pub fn cuboid(name: impl Into<String>, mass: f64, size: [f64; 3]) -> Self {
        let [x, y, z] = size.map(|side| side * side / 12.0);
        Self::solid(name.into(), mass, [y + z, x + z, x + y], Shape::Box { size, offset: [0.0; 3] })
    }

    pub fn ball(name: impl Into<String>, mass: f64, radius: f64) -> Self {
        Self::solid(name.into(), mass, [0.4 * radius * radius; 3], Shape::Sphere { radius, offset: [0.0; 3] })
    }

    pub fn at(self, position: impl Into<[f64; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    pub fn moving(self, velocity: impl Into<[f64; 3]>, spin: impl Into<[f64; 3]>) -> Self {
        Self { linear_velocity: velocity.into(), angular_velocity: spin.into(), ..self }
    }

    pub fn without_shapes(self) -> Self {
        Self { shapes: Vec::new(), ..self }
    }

    pub fn mass_properties(&self) -> Mass {
        Mass { mass: self.mass, inertia: self.inertia.into() }
    }

    pub fn start(&self) -> BodyState {
        BodyState {
            pose: Pose::at(self.position),
            linear_velocity: self.linear_velocity.into(),
            angular_velocity: self.angular_velocity.into(),
        }
    }

    fn to_scene(&self, material: Material) -> scene::Body {
        let mut body = scene::Body::dynamic(&self.name).with_position(self.position);
        body.inertial = Some(Inertial { mass: self.mass, center: Vec3::ZERO, inertia: Mat3::diagonal(self.inertia) });
        body.linear_velocity = self.linear_velocity.into();
        body.angular_velocity = self.angular_velocity.into();
        body.can_sleep = false;
        for shape in &self.shapes {
            let (geometry, offset) = match *shape {
                Shape::Sphere { radius, offset } => (Geometry::Sphere { radius }, offset),
                Shape::Box { size, offset } => (Geometry::cuboid(size), offset),
            };
            body.colliders.push(Collider::new(geometry).with_pose(Pose::at(offset)).with_material(material));
        }
        body
    }
}

impl Job {
    /// Bodies under gravity, with no ground.
    pub fn new(duration: f64, bodies: Vec<Body>) -> Self {
        Self { duration, gravity: [0.0, 0.0, -G], bodies, ..Self::default() }
    }

    pub fn named(self, case: impl Into<String>) -> Self {
        Self { case: case.into(), ..self }
    }

    pub fn on_ground(self, friction: f64) -> Self {
        Self { ground: true, friction, ..self }
    }

    /// Tilts gravity towards `downhill`, which is a slope whose ground stays flat.
    pub fn tilted(self, degrees: f64, downhill: Vec3) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Self { gravity: ((downhill * sin - Vec3::Z * cos) * G).into(), ..self }
    }

    /// Takes ceil(duration / dt) steps, as Gazebo's benchmark does.
    pub fn stepped(self, dt: f64) -> Self {
        // A quotient such as 10 / 0.0001 can round to just above a whole number.
        Self { protocol: self.earliest_protocol(), dt, steps: (self.duration / dt - 1e-6).ceil() as usize, ..self }
    }

    /// Version 2 has springs, and shapes on jointed bodies.
    fn earliest_protocol(&self) -> u32 {
        let is_plain = |joint: &Joint| joint.spring.is_none() && self.bodies[joint.child].shapes.is_empty();
        if self.joints.iter().all(is_plain) { 1 } else { 2 }
    }

    /// The name of its folder among one engine's runs.
    pub fn label(&self) -> String {
        let milliseconds = (self.dt * 1e12).round() / 1e9;
        let parts = [self.world.clone(), self.case.clone(), format!("{milliseconds}ms")];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(JOB_FILE);
        let Header { protocol } = read_json(&path)?;
        let fault = |message: &str| Diagnostic::new(message).in_file(&path);
        if !(1..=PROTOCOL).contains(&protocol) {
            return Err(fault("this taut reads only 1 and 2").field("protocol").value(protocol).cure("update taut"));
        }
        let job: Self = read_json(&path)?;
        let joined = job.joints.iter().flat_map(|joint| joint.parent.into_iter().chain([joint.child]));
        if joined.max().is_some_and(|body| body >= job.bodies.len()) {
            return Err(fault("a joint names a body that is not there").cure("run the sweep again"));
        }
        Ok(job)
    }

    pub fn logged_bodies(&self) -> impl Iterator<Item = (usize, &Body)> {
        self.bodies.iter().enumerate().filter(|(_, body)| body.logged)
    }

    /// Bodies keep their indices, and the ground comes last.
    pub fn to_scene(&self) -> Scene {
        let material = Material::new(self.friction, self.restitution);
        let mut scene = Scene::default();
        scene.name = self.world.clone();
        scene.gravity = self.gravity.into();
        scene.dt = Some(self.dt);
        scene.duration = Some(self.duration);
        scene.bodies = self.bodies.iter().map(|body| body.to_scene(material)).collect();
        if self.ground {
            scene.add_body(
                scene::Body::fixed(GROUND).with_collider(Collider::new(Geometry::Plane).with_material(material)),
            );
        }
        for (i, joint) in self.joints.iter().enumerate() {
            let (kind, rotation) = match joint.kind {
                JointKind::Hinge => (scene::JointKind::Hinge, Quat::between(Vec3::Z, joint.axis.into())),
                JointKind::Ball => (scene::JointKind::Ball, Quat::IDENTITY),
            };
            let added =
                scene.join(format!("joint_{i}"), kind, joint.parent, joint.child, Pose::new(joint.anchor, rotation));
            if let Some((axis, Spring { stiffness, rest })) = added.axes.first_mut().zip(joint.spring) {
                axis.spring = Some(scene::Spring::new(rest, scene::Stiffness::Physical { stiffness, damping: 0.0 }));
            }
        }
        scene
    }
}
