//! A scene as plain data that names no engine. SI units throughout.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::judge::Check;

/// Density of every body that has no [`Mass`] of its own, in kg/m³.
pub const DENSITY: f64 = 1000.0;

/// Everything that a run needs. No body is damped, and two bodies that share a joint never collide.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scene {
    /// In m/s².
    pub gravity: DVec3,
    /// The length of a step, in s.
    pub dt: f64,
    /// Untimed steps between the first and the timed ones, in which bodies may fall asleep.
    pub settling_steps: usize,
    /// Timed steps, or timed passes over the rays if there are any.
    pub steps: usize,
    /// How many pairs a body needs room for, in an engine whose capacity is fixed.
    pub pairs_per_body: u32,
    /// Shapes, shared between colliders.
    pub shapes: Vec<Shape>,
    /// Every body, including those that come later.
    pub bodies: Vec<Body>,
    /// Joints, all between bodies that are there throughout.
    pub joints: Vec<Joint>,
    /// Rays whose closest hits are timed in place of steps.
    pub rays: Vec<Ray>,
    /// What the judge reports.
    #[serde(skip)]
    pub checks: Vec<Check>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            gravity: DVec3::new(0.0, -10.0, 0.0),
            dt: 1.0 / 60.0,
            settling_steps: 0,
            steps: 600,
            pairs_per_body: 8,
            shapes: Vec::new(),
            bodies: Vec::new(),
            joints: Vec::new(),
            rays: Vec::new(),
            checks: Vec::new(),
        }
    }
}

impl Scene {
    /// Returns the index of `shape`, adding it if it is new.
    pub fn shape(&mut self, shape: Shape) -> usize {
        self.shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        })
    }

    /// Adds a body and returns its index.
    pub fn add(&mut self, body: Body) -> usize {
        self.bodies.push(body);
        self.bodies.len() - 1
    }

    /// Joins two bodies where they stand, at a point and about a unit axis in world coordinates.
    pub fn join(&mut self, bodies: [usize; 2], anchor: DVec3, axis: DVec3, kind: JointKind) {
        let frame = Pose { position: anchor, rotation: DQuat::from_rotation_arc(DVec3::X, axis) };
        let frames = bodies.map(|body| self.bodies[body].pose.inverse() * frame);
        self.joints.push(Joint { bodies, frames, kind });
    }

    /// Whether any body may sleep.
    pub fn allows_sleep(&self) -> bool {
        self.bodies.iter().any(|body| body.sleep != Sleep::Never)
    }
}

/// A rigid transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// In m.
    pub position: DVec3,
    /// From local to outer coordinates.
    pub rotation: DQuat,
}

impl Pose {
    /// An unrotated pose.
    pub fn at(x: f64, y: f64, z: f64) -> Self {
        Self::from(DVec3::new(x, y, z))
    }

    /// Takes a local point to outer coordinates.
    pub fn transform(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    /// The transform that undoes this one.
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }
}

impl From<DVec3> for Pose {
    fn from(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY }
    }
}

impl std::ops::Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position: self.transform(inner.position), rotation: self.rotation * inner.rotation }
    }
}

/// A body's velocity, in world coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Velocity {
    /// Of the centre of mass, in m/s.
    pub linear: DVec3,
    /// In rad/s.
    pub angular: DVec3,
}

/// Collision geometry, in m.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are lengths that their names describe")]
pub enum Shape {
    Sphere {
        radius: f64,
    },
    /// Along the y axis.
    Capsule {
        half_segment: f64,
        radius: f64,
    },
    Box {
        half_extents: DVec3,
    },
    /// The convex hull of the points.
    Hull {
        points: Vec<DVec3>,
    },
    /// On fixed bodies only. Triangles run anticlockwise seen from outside.
    Mesh {
        vertices: Vec<DVec3>,
        triangles: Vec<[u32; 3]>,
    },
}

/// A shape on a body.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Collider {
    /// An index into [`Scene::shapes`].
    pub shape: usize,
    /// In the body's frame.
    pub pose: Pose,
    /// Coulomb's coefficient.
    pub friction: f64,
    /// From 0 to 1.
    pub restitution: f64,
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Motion {
    /// Nothing.
    Fixed,
    /// It keeps its starting velocity.
    Kinematic,
    /// Forces.
    Dynamic,
}

/// Whether a body may sleep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sleep {
    /// It is always simulated.
    Never,
    /// It starts awake.
    Allowed,
    /// It starts asleep. An engine that cannot do so has [`Scene::settling_steps`] to get there.
    Asleep,
}

/// Mass properties given outright.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mass {
    /// In kg.
    pub mass: f64,
    /// The centre of mass in the body's frame, in m.
    pub centre: DVec3,
    /// About the centre of mass, along the body's axes, in kg·m².
    pub inertia: DMat3,
}

/// A rigid body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    /// What moves it.
    pub motion: Motion,
    /// Where it starts.
    pub pose: Pose,
    /// How it starts.
    pub velocity: Velocity,
    /// Its shapes; an anchor has none.
    pub colliders: Vec<Collider>,
    /// `None` takes the mass from the colliders, at [`DENSITY`].
    pub mass: Option<Mass>,
    /// When false, its colliders are there but filtered out of every pair.
    pub collides: bool,
    /// Whether it may sleep.
    pub sleep: Sleep,
    /// The steps in which it exists, the first step being number 0.
    pub lifetime: Range<usize>,
}

impl Body {
    /// A fixed body with no shape, to hang joints from.
    pub fn anchor(pose: impl Into<Pose>) -> Self {
        Self {
            motion: Motion::Fixed,
            pose: pose.into(),
            velocity: Velocity::default(),
            colliders: Vec::new(),
            mass: None,
            collides: true,
            sleep: Sleep::Never,
            lifetime: 0..usize::MAX,
        }
    }

    /// A fixed body of one shape, with a friction of 0.6 and no bounce.
    pub fn fixed(shape: usize, pose: impl Into<Pose>) -> Self {
        let collider = Collider { shape, pose: Pose::default(), friction: 0.6, restitution: 0.0 };
        Self { colliders: vec![collider], ..Self::anchor(pose) }
    }

    /// A dynamic body of one shape, at rest, with a friction of 0.6 and no bounce.
    pub fn dynamic(shape: usize, pose: impl Into<Pose>) -> Self {
        Self { motion: Motion::Dynamic, ..Self::fixed(shape, pose) }
    }
}

/// Two frames held together. They coincide at the start, and their x axis is the joint's axis.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Joint {
    /// Indices into [`Scene::bodies`].
    pub bodies: [usize; 2],
    /// The joint's frame in each body.
    pub frames: [Pose; 2],
    /// What may move.
    pub kind: JointKind,
}

impl Joint {
    /// The frames, turned for an engine whose joints work about the unit vector `axis` in place of x.
    pub fn frames_about(&self, axis: DVec3) -> [Pose; 2] {
        let rotation = DQuat::from_rotation_arc(axis, DVec3::X);
        self.frames.map(|frame| frame * Pose { position: DVec3::ZERO, rotation })
    }
}

/// What a joint lets move. Angles are the second body's relative to the first, right-handed, in rad.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum JointKind {
    /// Any rotation.
    Ball,
    /// A ball joint with limits.
    Cone {
        /// The greatest angle between the two frames' axes.
        swing: f64,
        /// The greatest turn about the axis, either way.
        twist: f64,
    },
    /// Rotation about the axis.
    Hinge {
        /// The least and the greatest angle.
        limits: Option<[f64; 2]>,
        /// What drives it.
        motor: Option<Motor>,
    },
    /// Rotation about the axis, against a spring.
    SprungHinge {
        /// In N·m/rad.
        stiffness: f64,
        /// In N·m·s/rad.
        damping: f64,
        /// The stiffness again, as the frequency at which the two bodies would ring about their own centres, in Hz.
        frequency: f64,
        /// The angle at which it is slack.
        rest: f64,
    },
    /// Nothing.
    Weld,
}

/// Drives a hinge at a steady speed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Motor {
    /// In rad/s.
    pub speed: f64,
    /// In N·m.
    pub max_torque: f64,
}

/// A ray of limited length.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ray {
    /// In m.
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// In m.
    pub length: f64,
}
