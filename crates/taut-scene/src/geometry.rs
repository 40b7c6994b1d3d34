//! Shapes.

use std::sync::Arc;

use crate::{Pose, Vec3};

/// A shape in its own frame. Lengths are in m, sizes are full extents, and a clone shares any large data.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// A ball about the origin.
    Sphere {
        /// The radius, in m.
        radius: f64,
    },
    /// A centred cylinder along z with a half ball on each end.
    Capsule {
        /// The radius, in m.
        radius: f64,
        /// The length of the straight part, in m.
        length: f64,
    },
    /// A centred box.
    Box {
        /// The full extents, in m.
        size: Vec3,
    },
    /// The endless half-space z ≤ 0.
    Plane,
    /// The convex hull of some points, in m.
    Hull(Arc<[Vec3]>),
    /// A centred cylinder along z.
    Cylinder {
        /// The radius, in m.
        radius: f64,
        /// The full length, in m.
        length: f64,
    },
    /// A cone with its base at z = −length/2 and its tip at z = +length/2.
    Cone {
        /// The radius of the base, in m.
        radius: f64,
        /// The distance from base to tip, in m.
        length: f64,
    },
    /// A centred ellipsoid.
    Ellipsoid {
        /// The semi-axes, in m.
        radii: Vec3,
    },
    /// One triangle, by its corners in m.
    Triangle([Vec3; 3]),
    /// A surface of triangles, which need not be convex.
    Mesh(Arc<Mesh>),
    /// Terrain.
    HeightField(Arc<HeightField>),
    /// Several shapes that act as one.
    Compound(Arc<[Part]>),
}

impl Geometry {
    /// A centred box of these full extents, in m.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Self::Box { size: size.into() }
    }

    /// The kind of shape, in lower case with underscores.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "sphere",
            Self::Capsule { .. } => "capsule",
            Self::Box { .. } => "box",
            Self::Plane => "plane",
            Self::Hull(_) => "hull",
            Self::Cylinder { .. } => "cylinder",
            Self::Cone { .. } => "cone",
            Self::Ellipsoid { .. } => "ellipsoid",
            Self::Triangle(_) => "triangle",
            Self::Mesh(_) => "mesh",
            Self::HeightField(_) => "height_field",
            Self::Compound(_) => "compound",
        }
    }

    /// The address of the shared data, if the shape has any: a key for caching work per distinct shape.
    #[doc(hidden)]
    pub fn shared_address(&self) -> Option<usize> {
        match self {
            Self::Hull(points) => Some(Arc::as_ptr(points).addr()),
            Self::Mesh(mesh) => Some(Arc::as_ptr(mesh).addr()),
            Self::HeightField(field) => Some(Arc::as_ptr(field).addr()),
            Self::Compound(parts) => Some(Arc::as_ptr(parts).addr()),
            Self::Sphere { .. }
            | Self::Capsule { .. }
            | Self::Box { .. }
            | Self::Plane
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Ellipsoid { .. }
            | Self::Triangle(_) => None,
        }
    }
}

/// Triangles that share vertices.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The corners, in m.
    pub vertices: Vec<Vec3>,
    /// Indices into `vertices`, anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Triangles by the indices of their corners.
    pub const fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles }
    }
}

/// Heights along z over a regular grid that is centred on the origin.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HeightField {
    /// The number of samples along x, at least 2.
    pub columns: usize,
    /// The number of samples along y, at least 2.
    pub rows: usize,
    /// The full extents along x and y, in m.
    pub size: [f64; 2],
    /// The heights in m, at `row * columns + column`. Row 0 and column 0 have the least y and x.
    pub heights: Vec<f64>,
}

impl HeightField {
    /// A grid of `columns` × `rows` heights over these extents, in m.
    pub const fn new(columns: usize, rows: usize, size: [f64; 2], heights: Vec<f64>) -> Self {
        Self { columns, rows, size, heights }
    }

    /// The position of a sample, in m.
    pub fn point(&self, column: usize, row: usize) -> Vec3 {
        let along = |index: usize, count: usize| index as f64 / (count - 1) as f64 - 0.5;
        let height = self.heights[row * self.columns + column];
        Vec3::new(along(column, self.columns) * self.size[0], along(row, self.rows) * self.size[1], height)
    }
}

/// One shape of a compound.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Where it lies in the compound's frame.
    pub pose: Pose,
    /// Its shape.
    pub geometry: Geometry,
}

impl Part {
    /// A shape at a pose in the compound's frame.
    pub const fn new(pose: Pose, geometry: Geometry) -> Self {
        Self { pose, geometry }
    }
}
