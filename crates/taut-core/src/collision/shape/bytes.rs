//! Shapes as bytes, for snapshots. What is read back is the same to the last bit, and is checked like any input.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Hull, Kind, Shape, places};
use crate::{Error, Pose, Quat, Real, Vec3};

/// Writes shapes one after another. Data that they share is written once.
#[derive(Default)]
pub struct ShapeWriter {
    /// The number of each shared shape so far, by its address. The clone keeps the address in use.
    written: BTreeMap<usize, (u32, Shape)>,
}

/// Reads what a [`ShapeWriter`] wrote, in the same order.
#[derive(Default)]
pub struct ShapeReader {
    shared: Vec<Shape>,
}

mod tag {
    pub const SPHERE: u8 = 0;
    pub const CAPSULE: u8 = 1;
    pub const CUBOID: u8 = 2;
    pub const CYLINDER: u8 = 3;
    pub const CONE: u8 = 4;
    pub const ELLIPSOID: u8 = 5;
    pub const PLANE: u8 = 6;
    pub const TRIANGLE: u8 = 7;
    pub const HULL: u8 = 8;
    pub const MESH: u8 = 9;
    pub const HEIGHT_FIELD: u8 = 10;
    pub const COMPOUND: u8 = 11;
    pub const REPEAT: u8 = 12;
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

fn put_reals(out: &mut Vec<u8>, values: impl IntoIterator<Item = Real>) {
    out.extend(values.into_iter().flat_map(Real::to_le_bytes));
}

fn put_counts(out: &mut Vec<u8>, values: impl IntoIterator<Item = usize>) {
    out.extend(values.into_iter().flat_map(|value| (value as u32).to_le_bytes()));
}

fn put_surface(out: &mut Vec<u8>, tag: u8, vertices: &[Vec3], triangles: &[[impl Copy + Into<u32>; 3]]) {
    out.push(tag);
    put_counts(out, [vertices.len(), triangles.len()]);
    put_reals(out, vertices.iter().flat_map(|vertex| vertex.to_array()));
    put_counts(out, triangles.iter().flatten().map(|&corner| corner.into() as usize));
}

impl ShapeWriter {
    pub fn write(&mut self, shape: &Shape, out: &mut Vec<u8>) {
        if let Some(&(number, _)) = address(shape).and_then(|address| self.written.get(&address)) {
            out.push(tag::REPEAT);
            return put_counts(out, [number as usize]);
        }
        let mut plain = |tag: u8, values: &[Real]| {
            out.push(tag);
            put_reals(out, values.iter().copied());
        };
        match &shape.0 {
            &Kind::Sphere { radius } => plain(tag::SPHERE, &[radius]),
            &Kind::Capsule { radius, half } => plain(tag::CAPSULE, &[radius, 2.0 * half]),
            &Kind::Cuboid { half } => plain(tag::CUBOID, &(half * 2.0).to_array()),
            &Kind::Cylinder { radius, half } => plain(tag::CYLINDER, &[radius, 2.0 * half]),
            &Kind::Cone { radius, half } => plain(tag::CONE, &[radius, 2.0 * half]),
            &Kind::Ellipsoid { radii } => plain(tag::ELLIPSOID, &radii.to_array()),
            Kind::Plane => plain(tag::PLANE, &[]),
            Kind::Triangle(corners) => plain(tag::TRIANGLE, corners.map(Vec3::to_array).as_flattened()),
            Kind::Hull(hull) => put_surface(out, tag::HULL, &hull.vertices, &hull.triangles),
            Kind::Mesh(mesh) => put_surface(out, tag::MESH, &mesh.vertices, &mesh.triangles),
            Kind::HeightField(field) => {
                plain(tag::HEIGHT_FIELD, &field.size);
                put_counts(out, [field.columns, field.heights.len()]);
                put_reals(out, field.heights.iter().copied());
            }
            Kind::Compound(compound) => {
                out.push(tag::COMPOUND);
                put_counts(out, [compound.parts.len()]);
                for part in &compound.parts {
                    put_reals(out, part.pose.position.to_array().into_iter().chain(part.pose.rotation.to_array()));
                    self.write(&part.shape, out);
                }
            }
        }
        if let Some(address) = address(shape) {
            self.written.insert(address, (self.written.len() as u32, shape.clone()));
        }
    }
}

pub(super) fn damaged(what: &str) -> Error {
    Error::invalid("stored shape", what, "load a copy that is not damaged")
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (head, rest) = bytes.split_first_chunk().ok_or_else(|| damaged("cut short"))?;
    *bytes = rest;
    Ok(*head)
}

fn real(bytes: &mut &[u8]) -> Result<Real, Error> {
    take(bytes).map(Real::from_le_bytes)
}

fn number(bytes: &mut &[u8]) -> Result<u32, Error> {
    take(bytes).map(u32::from_le_bytes)
}

fn point(bytes: &mut &[u8]) -> Result<Vec3, Error> {
    Ok(Vec3::new(real(bytes)?, real(bytes)?, real(bytes)?))
}

/// The list grows as it is read, so a false count cannot claim memory.
fn list<T>(count: u32, mut read: impl FnMut() -> Result<T, Error>) -> Result<Vec<T>, Error> {
    (0..count).map(|_| read()).collect()
}

fn surface(bytes: &mut &[u8]) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), Error> {
    let (vertices, triangles) = (number(bytes)?, number(bytes)?);
    Ok((list(vertices, || point(bytes))?, list(triangles, || Ok([number(bytes)?, number(bytes)?, number(bytes)?]))?))
}

impl ShapeReader {
    /// Reads one shape from the front of `bytes`, and moves past it.
    pub fn read(&mut self, bytes: &mut &[u8]) -> Result<Shape, Error> {
        let shape = match take::<1>(bytes)?[0] {
            tag::SPHERE => Shape::sphere(real(bytes)?),
            tag::CAPSULE => Shape::capsule(real(bytes)?, real(bytes)?),
            tag::CUBOID => Shape::cuboid(point(bytes)?),
            tag::CYLINDER => Shape::cylinder(real(bytes)?, real(bytes)?),
            tag::CONE => Shape::cone(real(bytes)?, real(bytes)?),
            tag::ELLIPSOID => Shape::ellipsoid(point(bytes)?),
            tag::PLANE => Ok(Shape::plane()),
            tag::TRIANGLE => Shape::triangle(point(bytes)?, point(bytes)?, point(bytes)?),
            tag::HULL => surface(bytes).and_then(|(vertices, triangles)| {
                places("hull point", &vertices)?;
                let hull = Hull::from_triangles(vertices, &triangles).ok_or_else(|| damaged("a broken hull"))?;
                Ok(Shape(Kind::Hull(Arc::new(hull))))
            }),
            tag::MESH => surface(bytes).and_then(|(vertices, triangles)| Shape::mesh(vertices, triangles)),
            tag::HEIGHT_FIELD => {
                let (size, columns) = ([real(bytes)?, real(bytes)?], number(bytes)?);
                Shape::height_field(columns as usize, size, list(number(bytes)?, || real(bytes))?)
            }
            tag::COMPOUND => Shape::compound(list(number(bytes)?, || self.part(bytes))?),
            tag::REPEAT => return self.shared.get(number(bytes)? as usize).cloned().ok_or_else(|| damaged("missing")),
            _ => Err(damaged("of an unknown kind")),
        }?;
        self.shared.extend(address(&shape).map(|_| shape.clone()));
        Ok(shape)
    }

    fn part(&mut self, bytes: &mut &[u8]) -> Result<(Pose, Shape), Error> {
        let pose = Pose::new(point(bytes)?, Quat::from_parts(real(bytes)?, point(bytes)?));
        let nested = || damaged("a compound within a compound");
        if bytes.first() == Some(&tag::COMPOUND) {
            return Err(nested());
        }
        let shape = self.read(bytes)?;
        if matches!(shape.0, Kind::Compound(_)) { Err(nested()) } else { Ok((pose, shape)) }
    }
}
