//! Shapes, and every fact that differs between them.

use std::f64::consts::PI;
use std::ops::Add;
use std::sync::Arc;

use crate::mass::{MassCache, enclosed, solid};
use crate::validate::{Check, CheckedShapes, at_least_zero, finite, pose, positive, require, vector};
use crate::{Bounds, Inertial, Pose, Vec3, convex_hull};

/// Real compounds nest two or three deep; the limit keeps every walk over one off the end of the stack.
const MAX_COMPOUND_DEPTH: usize = 16;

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

    /// Whether it is a plane or a height field: ground, which has no mass and no far side.
    pub fn is_terrain(&self) -> bool {
        match self {
            Self::Plane | Self::HeightField(_) => true,
            Self::Sphere { .. }
            | Self::Capsule { .. }
            | Self::Box { .. }
            | Self::Hull(_)
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Ellipsoid { .. }
            | Self::Triangle(_)
            | Self::Mesh(_)
            | Self::Compound(_) => false,
        }
    }

    /// The tightest bounds of the shape at a pose; `None` for a plane or an empty shape.
    pub fn bounds(&self, pose: Pose) -> Option<Bounds> {
        let of_points = |points: &[Vec3]| Bounds::around(points.iter().map(|&point| pose.transform_point(point)));
        // `reach` is the shape's extent along a unit direction in its own frame.
        let of_support = |reach: &dyn Fn(Vec3) -> f64| {
            let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| pose.rotation.inverse().rotate(axis));
            let below = axes.map(|axis| reach(-axis));
            let above = axes.map(reach);
            Some(Bounds { min: pose.position - below.into(), max: pose.position + above.into() })
        };
        let sideways = |d: Vec3| (d.x * d.x + d.y * d.y).sqrt();
        match *self {
            Self::Sphere { radius } => of_support(&|_| radius),
            Self::Capsule { radius, length } => of_support(&|d| radius + d.z.abs() * length / 2.0),
            Self::Box { size } => of_support(&|d| d.zip(size, |d, side| d.abs() * side).dot(Vec3::splat(0.5))),
            Self::Cylinder { radius, length } => of_support(&|d| radius * sideways(d) + d.z.abs() * length / 2.0),
            Self::Cone { radius, length } => {
                of_support(&|d| (radius * sideways(d) - d.z * length / 2.0).max(d.z * length / 2.0))
            }
            Self::Ellipsoid { radii } => of_support(&|d| d.zip(radii, |d, radius| d * radius).length()),
            Self::Hull(ref points) => of_points(points),
            Self::Triangle(ref corners) => of_points(corners),
            Self::Mesh(ref mesh) => of_points(&mesh.vertices),
            Self::HeightField(ref field) => {
                let samples = (0..field.rows).flat_map(|row| (0..field.columns).map(move |column| (column, row)));
                Bounds::around(samples.map(|(column, row)| pose.transform_point(field.point(column, row))))
            }
            Self::Compound(ref parts) => {
                parts.iter().filter_map(|part| part.geometry.bounds(pose * part.pose)).reduce(Bounds::union)
            }
            Self::Plane => None,
        }
    }

    /// A point inside each of the convex solids that make up the shape, when it has this pose.
    pub fn interior_points(&self, pose: Pose) -> Vec<Vec3> {
        match self {
            Self::Sphere { .. }
            | Self::Capsule { .. }
            | Self::Box { .. }
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Ellipsoid { .. } => vec![pose.position],
            Self::Hull(points) => {
                let sum = points.iter().fold(Vec3::ZERO, |sum, &point| sum + point);
                vec![pose.transform_point(sum / points.len() as f64)]
            }
            Self::Compound(parts) => {
                parts.iter().flat_map(|part| part.geometry.interior_points(pose * part.pose)).collect()
            }
            Self::Plane | Self::Triangle(_) | Self::Mesh(_) | Self::HeightField(_) => Vec::new(),
        }
    }

    /// Its mass properties at a density of 1 kg/m³.
    pub(crate) fn unit_inertial(&self, cache: &mut MassCache) -> Inertial {
        let ellipsoid = |r: Vec3| solid(4.0 / 3.0 * PI * r.x * r.y * r.z, r.to_array().map(|r| r * r / 5.0));
        match *self {
            Self::Sphere { radius } => ellipsoid(Vec3::splat(radius)),
            Self::Ellipsoid { radii } => ellipsoid(radii),
            Self::Box { size } => solid(size.x * size.y * size.z, size.to_array().map(|side| side * side / 12.0)),
            Self::Capsule { radius: r, length: l } => {
                let tube = solid(PI * r * r * l, [r * r / 4.0, r * r / 4.0, l * l / 12.0]);
                let ends_along = r * r / 5.0 + l * l / 4.0 + 3.0 * l * r / 8.0;
                tube + solid(4.0 / 3.0 * PI * r * r * r, [r * r / 5.0, r * r / 5.0, ends_along])
            }
            Self::Cylinder { radius: r, length: l } => solid(PI * r * r * l, [r * r / 4.0, r * r / 4.0, l * l / 12.0]),
            Self::Cone { radius: r, length: l } => {
                let about_centre = solid(PI * r * r * l / 3.0, [0.15 * r * r, 0.15 * r * r, 3.0 / 80.0 * l * l]);
                Inertial { center: Vec3::new(0.0, 0.0, -l / 4.0), ..about_centre }
            }
            Self::Hull(ref points) => enclosed(&convex_hull(points)).unwrap_or_default(),
            Self::Mesh(ref mesh) => {
                enclosed(mesh).or_else(|| enclosed(&convex_hull(&mesh.vertices))).unwrap_or_default()
            }
            Self::Compound(ref parts) => {
                let placed = parts.iter().map(|part| cache.at_unit_density(&part.geometry).transformed(part.pose));
                placed.reduce(Add::add).unwrap_or_default()
            }
            Self::Plane | Self::Triangle(_) | Self::HeightField(_) => Inertial::default(),
        }
    }

    /// `depth` is the number of compounds around it.
    pub(crate) fn check(&self, checked: &mut CheckedShapes, depth: usize) -> Check {
        if self.shared_address().is_some_and(|address| !checked.insert(address)) {
            return Ok(());
        }
        let points = |points: &[Vec3]| points.iter().try_for_each(|&point| vector("a vertex", point));
        let sides = |field, sides: &[f64]| sides.iter().try_for_each(|&side| positive(field, side));
        match *self {
            Self::Sphere { radius } => positive("radius", radius),
            Self::Capsule { radius, length } => positive("radius", radius).and(at_least_zero("length", length)),
            Self::Cylinder { radius, length } | Self::Cone { radius, length } => {
                positive("radius", radius).and(positive("length", length))
            }
            Self::Box { size } => sides("size", &size.to_array()),
            Self::Ellipsoid { radii } => sides("radius", &radii.to_array()),
            Self::Plane => Ok(()),
            Self::Hull(ref corners) => points(corners),
            Self::Triangle(ref corners) => points(corners),
            Self::Mesh(ref mesh) => {
                let highest = mesh.triangles.as_flattened().iter().max().copied().unwrap_or(0);
                let cure = format!("an index below the vertex count, {}", mesh.vertices.len());
                require(!mesh.triangles.is_empty(), "the triangle count", 0, "at least one")?;
                require((highest as usize) < mesh.vertices.len(), "a triangle's corner", highest, &cure)?;
                points(&mesh.vertices)
            }
            Self::HeightField(ref field) => {
                let grid = [field.columns, field.rows];
                require(field.columns >= 2 && field.rows >= 2, "the grid", grid, "at least 2 by 2 samples")?;
                let complete = field.columns.checked_mul(field.rows) == Some(field.heights.len());
                require(complete, "the number of heights", field.heights.len(), "one for each sample")?;
                sides("size", &field.size).and(field.heights.iter().try_for_each(|&height| finite("a height", height)))
            }
            Self::Compound(ref parts) => {
                require(depth < MAX_COMPOUND_DEPTH, "the depth of nesting", depth, "a flatter compound")?;
                require(!parts.is_empty(), "the part count", 0, "at least one")?;
                parts.iter().try_for_each(|p| pose("a part's pose", p.pose).and(p.geometry.check(checked, depth + 1)))
            }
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
