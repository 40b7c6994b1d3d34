//! Reads a shape back.

use super::{Kind, Shape};
use crate::{Pose, Quat, Real, Vec3};

/// What a [`Shape`] is, in the terms of the function that made it. Sizes are in m, and lengths are full ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ShapeView<'a> {
    Sphere {
        radius: Real,
    },
    Capsule {
        radius: Real,
        length: Real,
    },
    Cuboid {
        size: Vec3,
    },
    Cylinder {
        radius: Real,
        length: Real,
    },
    Cone {
        radius: Real,
        length: Real,
    },
    Ellipsoid {
        radii: Vec3,
    },
    Plane,
    Triangle {
        corners: [Vec3; 3],
    },
    /// Its triangles run counter-clockwise as seen from outside.
    Hull {
        vertices: &'a [Vec3],
        triangles: Vec<[u32; 3]>,
    },
    Mesh {
        vertices: &'a [Vec3],
        triangles: &'a [[u32; 3]],
    },
    /// Each hole is a column and a row.
    HeightField {
        columns: usize,
        size: [Real; 2],
        heights: &'a [Real],
        holes: Vec<[usize; 2]>,
    },
    /// A compound that was given as a part appears as its own parts.
    Compound {
        parts: Vec<(Pose, &'a Shape)>,
    },
}

impl Shape {
    /// Its kind and its dimensions.
    pub fn view(&self) -> ShapeView<'_> {
        match &self.0 {
            &Kind::Sphere { radius } => ShapeView::Sphere { radius },
            &Kind::Capsule { radius, half } => ShapeView::Capsule { radius, length: 2.0 * half },
            &Kind::Cuboid { half } => ShapeView::Cuboid { size: half * 2.0 },
            &Kind::Cylinder { radius, half } => ShapeView::Cylinder { radius, length: 2.0 * half },
            &Kind::Cone { radius, half } => ShapeView::Cone { radius, length: 2.0 * half },
            &Kind::Ellipsoid { radii } => ShapeView::Ellipsoid { radii },
            Kind::Plane => ShapeView::Plane,
            Kind::Triangle(corners) => ShapeView::Triangle { corners: **corners },
            Kind::Hull(hull) => ShapeView::Hull {
                vertices: &hull.vertices,
                triangles: hull.triangles.iter().map(|corners| corners.map(u32::from)).collect(),
            },
            Kind::Mesh(mesh) => ShapeView::Mesh { vertices: &mesh.vertices, triangles: &mesh.triangles },
            Kind::HeightField(field) => ShapeView::HeightField {
                columns: field.columns,
                size: field.size,
                heights: &field.heights,
                holes: field.hole_cells().collect(),
            },
            Kind::Compound(compound) => {
                ShapeView::Compound { parts: compound.parts.iter().map(|part| (part.pose, &part.shape)).collect() }
            }
        }
    }

    /// The low and high corners of the box around it, in m along its own axes. A plane reaches 1e9 m.
    pub fn local_bounds(&self) -> (Vec3, Vec3) {
        self.bounds(Quat::IDENTITY)
    }

    pub(crate) fn name(&self) -> &'static str {
        match self.0 {
            Kind::Sphere { .. } => "sphere",
            Kind::Capsule { .. } => "capsule",
            Kind::Cuboid { .. } => "box",
            Kind::Cylinder { .. } => "cylinder",
            Kind::Cone { .. } => "cone",
            Kind::Ellipsoid { .. } => "solid ellipsoid",
            Kind::Plane => "plane",
            Kind::Triangle(_) => "triangle",
            Kind::Hull(_) => "hull",
            Kind::Mesh(_) => "mesh",
            Kind::HeightField(_) => "height field",
            Kind::Compound(_) => "compound",
        }
    }
}
