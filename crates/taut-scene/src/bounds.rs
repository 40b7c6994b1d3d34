//! How far shapes reach.

use crate::{Body, Geometry, Pose, Vec3};

/// A box along the axes of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner, in m.
    pub min: Vec3,
    /// The greatest corner, in m.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, f64::min), max: self.max.zip(other.max, f64::max) }
    }

    /// The smallest box that holds some points; `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }
}

impl Geometry {
    /// The tightest bounds of the shape at a pose; `None` for a plane or an empty shape.
    pub fn bounds(&self, pose: Pose) -> Option<Bounds> {
        let of_points = |points: &[Vec3]| Bounds::around(points.iter().map(|&point| pose.transform_point(point)));
        // `reach` is the shape's extent along a unit direction in its own frame.
        let of_support = |reach: &dyn Fn(Vec3) -> f64| {
            let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| pose.rotation.inverse().rotate(axis));
            let (below, above) = (axes.map(|axis| reach(-axis)), axes.map(reach));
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
}

impl Body {
    /// The bounds of its colliders in the world, planes aside.
    pub fn bounds(&self) -> Option<Bounds> {
        self.colliders.iter().filter_map(|c| c.geometry.bounds(self.pose * c.pose)).reduce(Bounds::union)
    }
}
