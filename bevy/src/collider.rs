//! The components of a collider.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy_ecs::prelude::*;
use bevy_math::{Isometry3d, Quat, Vec2, Vec3, Vec3Swizzles};
use bevy_transform::components::Transform;
use taut::{Error, Material, Pose, Shape};

/// Turns a shape whose axis is z, as the engine's are, so that its axis is y.
const Z_TO_Y: Quat = Quat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// A shape on the [`RigidBody`](crate::RigidBody) of this entity or of its nearest ancestor. With none, it is static.
///
/// Sizes are in m, lengths are full ones, and the entity's scale stretches them. Clones share their data. A size that is refused
/// gives a [`PhysicsError`](crate::PhysicsError) once the collider is spawned.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Collider {
    shape: Result<Shape, Error>,
    /// Whether the shape's z lies along the entity's y.
    is_upright: bool,
}

impl Collider {
    pub(crate) fn of(shape: Result<Shape, Error>) -> Self {
        Self { shape, is_upright: false }
    }

    fn upright(shape: Result<Shape, Error>) -> Self {
        Self { shape, is_upright: true }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::of(Shape::sphere(radius))
    }

    /// A box.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        Self::of(Shape::cuboid([x_length, y_length, z_length]))
    }

    /// A capsule along y. `length` is that of its straight part.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::upright(Shape::capsule(radius, length))
    }

    /// A cylinder along y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::upright(Shape::cylinder(radius, height))
    }

    /// A cone whose tip points along y, with its origin at half its height.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::upright(Shape::cone(radius, height))
    }

    /// Endless ground, solid below y = 0.
    pub fn plane() -> Self {
        Self::upright(Ok(Shape::plane()))
    }

    /// Terrain that is centred on the origin and spans `size` along x and z. The heights come in rows of `columns`, starting at
    /// the least x and z.
    pub fn height_field(columns: usize, size: Vec2, heights: &[f32]) -> Self {
        // Turned upright, the engine's rows start at the greatest z.
        let heights = heights.rchunks(columns.max(1)).flatten().copied();
        Self::upright(Shape::height_field(columns, size.to_array(), heights))
    }

    /// The convex hull of some points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::of(Shape::hull(points))
    }

    /// A surface of triangles, for static or moving bodies. A closed one has the mass of the solid that it encloses.
    pub fn trimesh(vertices: impl IntoIterator<Item = Vec3>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        Self::of(Shape::mesh(vertices, triangles))
    }

    /// Many shapes as one, which is faster than as many child entities.
    pub fn compound(parts: impl IntoIterator<Item = (Isometry3d, Self)>) -> Self {
        let parts = parts.into_iter().map(|(place, part)| {
            let pose = Pose::new(place.translation, part.shape_rotation(place.rotation));
            Ok((pose, part.shape?))
        });
        Self::of(parts.collect::<Result<Vec<_>, Error>>().and_then(Shape::compound))
    }

    /// The engine's shape under a scale along the entity's axes.
    pub(crate) fn scaled_shape(&self, scale: Vec3) -> Result<Shape, Error> {
        let shape = self.shape.as_ref().map_err(Error::clone)?;
        if !self.is_upright {
            return shape.scaled(scale);
        }
        // The engine's message would name its own axes.
        let cure =
            "give finite factors above zero, equal along x and z for a cylinder or cone, and all equal for a capsule";
        shape.scaled(scale.xzy()).map_err(|_| Error::invalid("scale", scale, cure))
    }

    /// The rotation of the engine's shape, given the entity's.
    pub(crate) fn shape_rotation(&self, rotation: Quat) -> Quat {
        if self.is_upright { rotation * Z_TO_Y } else { rotation }
    }
}

/// Any of the engine's shapes, along its own axes.
impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self::of(Ok(shape))
    }
}

/// Coulomb's coefficient of friction. The default is 0.6, and a pair takes the mean.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Friction(pub f32);

/// The share of the approach speed that a bounce returns, from 0 to 1. The default is 0, and a pair takes the mean.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Restitution(pub f32);

/// A whole surface, with rules for pairs, rolling resistance or a conveyor's velocity. [`Friction`] and [`Restitution`] override
/// it. Its directions are along the entity's axes.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceMaterial(pub Material);

/// In kg/m³. The default is water's, 1,000.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct ColliderDensity(pub f32);

/// 32 layers, one to a bit. Two colliders touch if each is a member of a layer in the other's filters. The default is all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionLayers {
    /// The layers that it is in.
    pub memberships: u32,
    /// The layers that it touches.
    pub filters: u32,
}

impl CollisionLayers {
    /// In the first layers, and touching the second.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }
}

/// Makes a collider report what enters and leaves it, push nothing and weigh nothing.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Sensor;

/// Has a collider's contacts send [`CollisionStart`](crate::CollisionStart) and [`CollisionEnd`](crate::CollisionEnd). One of
/// the two colliders is enough, and a [`Sensor`] does not need it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct CollisionEventsEnabled;

/// Switches a collider off. Its body keeps its mass.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ColliderDisabled;
