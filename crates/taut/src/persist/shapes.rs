//! Shapes to the durable form and back. What comes back is the same to the last bit, and is checked like any input.

use std::collections::BTreeMap;
use std::sync::Arc;

use taut_core::collision::shape::Kind;
use taut_snapshot as form;

use super::{Durable, inconsistent, of_stored};
use crate::{Error, Pose, Real, Shape, Vec3};

/// The shapes of a world that is being stored.
#[derive(Default)]
pub(super) struct ShapeTable {
    pub shapes: Vec<form::Shape>,
    /// The places of those whose data can be shared, by the address of that data.
    shared: BTreeMap<usize, u32>,
}

impl ShapeTable {
    /// Adds a shape, unless it shares the data of one that is there.
    pub fn place_of(&mut self, shape: &Shape) -> u32 {
        let address = address(shape);
        if let Some(&place) = address.and_then(|address| self.shared.get(&address)) {
            return place;
        }
        let stored = self.store(shape);
        let place = self.shapes.len() as u32;
        self.shapes.push(stored);
        self.shared.extend(address.map(|address| (address, place)));
        place
    }

    fn store(&mut self, shape: &Shape) -> form::Shape {
        let full = |half: &Real| (2.0 * half).store();
        match &shape.0 {
            Kind::Sphere { radius } => form::Shape::Sphere(radius.store()),
            Kind::Capsule { radius, half } => form::Shape::Capsule(radius.store(), full(half)),
            Kind::Cuboid { half } => form::Shape::Cuboid((*half * 2.0).store()),
            Kind::Cylinder { radius, half } => form::Shape::Cylinder(radius.store(), full(half)),
            Kind::Cone { radius, half } => form::Shape::Cone(radius.store(), full(half)),
            Kind::Ellipsoid { radii } => form::Shape::Ellipsoid(radii.store()),
            Kind::Plane => form::Shape::Plane,
            Kind::Triangle(corners) => form::Shape::Triangle(corners.store()),
            Kind::Hull(hull) => form::Shape::Hull(form::Surface {
                vertices: hull.vertices.store(),
                triangles: hull.triangles.iter().map(|corners| corners.map(u32::from)).collect(),
            }),
            Kind::Mesh(mesh) => {
                form::Shape::Mesh(form::Surface { vertices: mesh.vertices.store(), triangles: mesh.triangles.clone() })
            }
            Kind::HeightField(field) => form::Shape::HeightField(form::HeightField {
                size: field.size.store(),
                columns: field.columns as u32,
                heights: field.heights.store(),
                holes: field.hole_cells().map(|cell| cell.map(|index| index as u32)).collect(),
            }),
            Kind::Compound(compound) => {
                let parts = compound.parts.iter();
                let parts = parts.map(|part| form::Part { pose: part.pose.store(), shape: self.place_of(&part.shape) });
                form::Shape::Compound(parts.collect())
            }
        }
    }
}

fn address(shape: &Shape) -> Option<usize> {
    match &shape.0 {
        Kind::Hull(data) => Some(Arc::as_ptr(data).addr()),
        Kind::Mesh(data) => Some(Arc::as_ptr(data).addr()),
        Kind::HeightField(data) => Some(Arc::as_ptr(data).addr()),
        Kind::Compound(data) => Some(Arc::as_ptr(data).addr()),
        _ => None,
    }
}

pub(super) fn load(stored: &[form::Shape]) -> Result<Vec<Shape>, Error> {
    let mut shapes = Vec::with_capacity(stored.len());
    for (place, shape) in (0..).zip(stored) {
        shapes.push(load_shape(shape, &shapes).map_err(of_stored("shape", place))?);
    }
    Ok(shapes)
}

fn load_shape(stored: &form::Shape, earlier: &[Shape]) -> Result<Shape, Error> {
    let real = Real::load;
    let vector = Vec3::<Real>::load;
    match stored {
        form::Shape::Sphere(radius) => Shape::sphere(real(radius)),
        form::Shape::Capsule(radius, length) => Shape::capsule(real(radius), real(length)),
        form::Shape::Cuboid(extents) => Shape::cuboid(vector(extents)),
        form::Shape::Cylinder(radius, length) => Shape::cylinder(real(radius), real(length)),
        form::Shape::Cone(radius, length) => Shape::cone(real(radius), real(length)),
        form::Shape::Ellipsoid(radii) => Shape::ellipsoid(vector(radii)),
        form::Shape::Plane => Ok(Shape::plane()),
        form::Shape::Triangle([a, b, c]) => Shape::triangle(vector(a), vector(b), vector(c)),
        form::Shape::Hull(hull) => Shape::stored_hull(Durable::load(&hull.vertices), &hull.triangles),
        form::Shape::Mesh(mesh) => Shape::mesh(mesh.vertices.iter().map(vector), &mesh.triangles),
        form::Shape::HeightField(field) => {
            Shape::height_field(field.columns as usize, Durable::load(&field.size), field.heights.iter().map(real))?
                .with_holes(field.holes.iter().map(|cell| cell.map(|index| index as usize)))
        }
        form::Shape::Compound(parts) => {
            Shape::compound(parts.iter().map(|part| load_part(part, earlier)).collect::<Result<Vec<_>, _>>()?)
        }
    }
}

/// Compounds within compounds would let a few bytes stand for millions of parts.
fn load_part(part: &form::Part, earlier: &[Shape]) -> Result<(Pose, Shape), Error> {
    let shape = earlier.get(part.shape as usize).filter(|shape| !matches!(shape.0, Kind::Compound(_)));
    let shape = shape.ok_or_else(|| inconsistent("a part is missing, or is itself a compound"))?;
    Ok((Pose::load(&part.pose), shape.clone()))
}
