//! Bodies, which robot files call links, and what is attached to them.

use crate::validate::{Check, CheckedShapes, at_least_zero, error_control, finite, pose, require, vector};
use crate::{BodyKind, Ccd, Filter, Geometry, Mat3, Material, Pose, Vec3};

/// Red, green and blue in sRGB, then opacity, each from 0 to 1.
pub type Color = [f32; 4];

/// Mass and how it is spread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inertial {
    /// In kg.
    pub mass: f64,
    /// The centre of mass in the body's frame, in m.
    pub center: Vec3,
    /// The inertia tensor about the centre of mass, along the body's axes, in kg·m².
    pub inertia: Mat3,
}

/// A shape that touches others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// May be empty.
    pub name: String,
    /// Where it lies in the body's frame.
    pub pose: Pose,
    /// Its shape.
    pub geometry: Geometry,
    /// In kg/m³. Unused when the body has an [`Inertial`].
    pub density: f64,
    /// Its surface.
    pub material: Material,
    /// What it touches.
    pub filter: Filter,
    /// A sensor notices overlaps and pushes nothing.
    pub sensor: bool,
    /// Its colour when the body has no visuals; `None` leaves it to the viewer.
    pub color: Option<Color>,
}

impl Collider {
    /// The default density, in kg/m³: water's.
    pub const DEFAULT_DENSITY: f64 = 1000.0;

    /// A collider at the body's origin, with the default density and surface.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            name: String::new(),
            pose: Pose::IDENTITY,
            geometry,
            density: Self::DEFAULT_DENSITY,
            material: Material::default(),
            filter: Filter::ALL,
            sensor: false,
            color: None,
        }
    }

    /// Sets the pose in the body's frame.
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets the surface.
    pub fn with_material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    fn check(&self, shapes: &mut CheckedShapes) -> Check {
        pose("pose", self.pose)?;
        at_least_zero("density", self.density)?;
        self.material.check()?;
        self.geometry.check(shapes, 0)
    }
}

impl From<Geometry> for Collider {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

/// A shape that is only drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Visual {
    /// May be empty.
    pub name: String,
    /// Where it lies in the body's frame.
    pub pose: Pose,
    /// Its shape.
    pub geometry: Geometry,
    /// `None` leaves it to the viewer.
    pub color: Option<Color>,
}

impl Visual {
    /// A visual at the body's origin.
    pub fn new(geometry: Geometry) -> Self {
        Self { name: String::new(), pose: Pose::IDENTITY, geometry, color: None }
    }
}

/// A rigid body or a robot's link.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Unique among the scene's bodies.
    pub name: String,
    /// What moves it.
    pub kind: BodyKind,
    /// Its frame in the world.
    pub pose: Pose,
    /// The velocity of its centre of mass, in m/s in the world frame.
    pub linear_velocity: Vec3,
    /// In rad/s in the world frame.
    pub angular_velocity: Vec3,
    /// Its mass given outright, which may be zero; `None` takes it from the colliders' density.
    pub inertial: Option<Inertial>,
    /// The rate at which its linear velocity decays, in 1/s.
    pub linear_damping: f64,
    /// The rate at which its angular velocity decays, in 1/s.
    pub angular_damping: f64,
    /// Multiplies gravity.
    pub gravity_scale: f64,
    /// Whether it may fall asleep.
    pub can_sleep: bool,
    /// The speed, in m/s, under which it may fall asleep even if it would have moved on.
    pub sleep_threshold: f64,
    /// Whether it is held along or about each of the world's axes, in the order of [`Dof`](crate::Dof).
    pub locks: [bool; 6],
    /// How it is kept from tunnelling.
    pub ccd: Ccd,
    /// The least speculative margin, in m; `None` leaves it to the engine.
    pub min_margin: Option<f64>,
    /// The greatest speculative margin, in m; `None` leaves it to the engine.
    pub max_margin: Option<f64>,
    /// Bodies of one group never touch each other: the links of a robot, say.
    pub group: Option<u32>,
    /// In place of [the scene's](crate::Settings::tolerance). An island takes the least of its bodies'.
    pub tolerance: Option<f64>,
    /// In place of [the scene's](crate::Settings::work_budget). An island takes the greatest of its bodies'.
    pub work_budget: Option<u32>,
    /// What touches.
    pub colliders: Vec<Collider>,
    /// What is drawn. With none, the colliders are.
    pub visuals: Vec<Visual>,
}

impl Body {
    /// A body at rest at the origin, with no shape.
    pub fn new(name: impl Into<String>, kind: BodyKind) -> Self {
        Self {
            name: name.into(),
            kind,
            pose: Pose::IDENTITY,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            inertial: None,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            can_sleep: true,
            sleep_threshold: 0.0,
            locks: [false; 6],
            ccd: Ccd::default(),
            min_margin: None,
            max_margin: None,
            group: None,
            tolerance: None,
            work_budget: None,
            colliders: Vec::new(),
            visuals: Vec::new(),
        }
    }

    /// A body that forces move.
    pub fn dynamic(name: impl Into<String>) -> Self {
        Self::new(name, BodyKind::Dynamic)
    }

    /// A body that never moves.
    pub fn fixed(name: impl Into<String>) -> Self {
        Self::new(name, BodyKind::Fixed)
    }

    /// Sets the position, in m.
    pub fn with_position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// Adds a collider.
    pub fn with_collider(mut self, collider: impl Into<Collider>) -> Self {
        self.colliders.push(collider.into());
        self
    }

    /// Whether one rigid body can stand for both. If not, a weld between them stays a joint.
    pub(crate) fn can_merge_with(&self, other: &Self) -> bool {
        // Every field is named, so that a new one must be either compared here or combined by the assembly.
        let Self {
            group,
            gravity_scale,
            linear_damping,
            angular_damping,
            ccd,
            min_margin,
            max_margin,
            locks,
            name: _,
            kind: _,
            pose: _,
            linear_velocity: _,
            angular_velocity: _,
            inertial: _,
            can_sleep: _,
            sleep_threshold: _,
            tolerance: _,
            work_budget: _,
            colliders: _,
            visuals: _,
        } = *self;
        group == other.group
            && gravity_scale == other.gravity_scale
            && linear_damping == other.linear_damping
            && angular_damping == other.angular_damping
            && locks == other.locks
            && ccd == other.ccd
            && min_margin == other.min_margin
            && max_margin == other.max_margin
    }

    pub(crate) fn check(&self, shapes: &mut CheckedShapes) -> Check {
        pose("pose", self.pose)?;
        vector("linear velocity", self.linear_velocity)?;
        vector("angular velocity", self.angular_velocity)?;
        at_least_zero("linear damping", self.linear_damping)?;
        at_least_zero("angular damping", self.angular_damping)?;
        at_least_zero("sleep threshold", self.sleep_threshold)?;
        finite("gravity scale", self.gravity_scale)?;
        let least = self.min_margin.unwrap_or(0.0);
        let greatest = self.max_margin.unwrap_or(f64::INFINITY);
        at_least_zero("the least margin", least)?;
        require(greatest >= least, "the greatest margin", greatest, "at least the least margin")?;
        error_control(self.tolerance, self.work_budget)?;
        if let Some(inertial) = self.inertial {
            at_least_zero("mass", inertial.mass)?;
            vector("centre of mass", inertial.center)?;
            inertial.inertia.0.iter().try_for_each(|&row| vector("a row of the inertia", row.into()))?;
        }
        for collider in &self.colliders {
            collider.check(shapes).map_err(|fault| format!("{} collider: {fault}", collider.geometry.kind_name()))?;
        }
        Ok(())
    }
}
