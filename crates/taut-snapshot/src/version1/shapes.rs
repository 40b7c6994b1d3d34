//! Shapes, which were stored within their colliders.

use super::cursor::unknown;
use super::{Cursor, inconsistent};
use crate::{Collider, Error, HeightField, Part, Shape, Surface};

const COMPOUND: u8 = 11;
const REPEAT: u8 = 12;

/// Every shape so far.
#[derive(Default)]
pub(super) struct Shapes {
    all: Vec<Shape>,
    /// The places of the hulls, meshes, height fields and compounds. A repeat names one by its place in this list.
    repeatable: Vec<u32>,
}

impl Shapes {
    /// Reads a shape, and returns its place.
    pub fn read(&mut self, from: &mut Cursor) -> Result<u32, Error> {
        let tag = from.u8()?;
        self.read_tagged(tag, from)
    }

    fn read_tagged(&mut self, tag: u8, from: &mut Cursor) -> Result<u32, Error> {
        let shape = match tag {
            0 => Shape::Sphere(from.real()?),
            1 => Shape::Capsule(from.real()?, from.real()?),
            2 => Shape::Cuboid(from.reals()?),
            3 => Shape::Cylinder(from.real()?, from.real()?),
            4 => Shape::Cone(from.real()?, from.real()?),
            5 => Shape::Ellipsoid(from.reals()?),
            6 => Shape::Plane,
            7 => Shape::Triangle(from.array(Cursor::reals)?),
            8 => Shape::Hull(surface(from)?),
            9 => Shape::Mesh(surface(from)?),
            10 => Shape::HeightField(height_field(from)?),
            COMPOUND => Shape::Compound(from.list(|from| self.part(from))?),
            REPEAT => {
                let earlier = self.repeatable.get(from.u32()? as usize);
                return earlier.copied().ok_or_else(|| inconsistent("it repeats a shape that it lacks"));
            }
            _ => return Err(unknown("kind of shape", tag)),
        };
        let place = self.all.len() as u32;
        if matches!(shape, Shape::Hull(_) | Shape::Mesh(_) | Shape::HeightField(_) | Shape::Compound(_)) {
            self.repeatable.push(place);
        }
        self.all.push(shape);
        Ok(place)
    }

    /// A part was never a compound, which bounds the recursion.
    fn part(&mut self, from: &mut Cursor) -> Result<Part, Error> {
        let pose = from.pose()?;
        let tag = from.u8()?;
        if tag != COMPOUND {
            let shape = self.read_tagged(tag, from)?;
            if !matches!(self.all[shape as usize], Shape::Compound(_)) {
                return Ok(Part { pose, shape });
            }
        }
        Err(inconsistent("a compound is within a compound"))
    }

    /// Leaves out the shapes of removed colliders, and gives the others their new places.
    pub fn in_use(self, mut colliders: Vec<Collider>) -> (Vec<Collider>, Vec<Shape>) {
        let mut used = vec![false; self.all.len()];
        colliders.iter().for_each(|collider| used[collider.shape as usize] = true);
        for shape in &self.all {
            if let Shape::Compound(parts) = shape {
                parts.iter().for_each(|part| used[part.shape as usize] = true);
            }
        }
        let mut kept = Vec::new();
        let mut places = Vec::new();
        for (mut shape, used) in self.all.into_iter().zip(used) {
            if let Shape::Compound(parts) = &mut shape {
                parts.iter_mut().for_each(|part| part.shape = places[part.shape as usize]);
            }
            places.push(kept.len() as u32);
            kept.extend(used.then_some(shape));
        }
        colliders.iter_mut().for_each(|collider| collider.shape = places[collider.shape as usize]);
        (colliders, kept)
    }
}

fn surface(from: &mut Cursor) -> Result<Surface, Error> {
    let [vertices, triangles] = from.array(Cursor::u32)?;
    Ok(Surface {
        vertices: from.repeat(vertices, Cursor::reals)?,
        triangles: from.repeat(triangles, |from| from.array(Cursor::u32))?,
    })
}

fn height_field(from: &mut Cursor) -> Result<HeightField, Error> {
    Ok(HeightField { size: from.reals()?, columns: from.u32()?, heights: from.list(Cursor::real)?, holes: Vec::new() })
}
