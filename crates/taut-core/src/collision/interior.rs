//! Makes meshes and compounds, which need the narrow phase to find a point that is inside them.

use std::borrow::Borrow;
use std::sync::Arc;

use super::narrow::{Scratch, nearest};
use super::shape::compound::Compound;
use super::shape::mesh::Mesh;
use super::shape::{Convex, Kind, Shape};
use crate::{Error, Pose, Vec3};

/// The number of triangles under which a mesh's thickness is measured.
const SOUNDINGS: usize = 16;

impl Shape {
    /// A surface of triangles, for fixed or moving bodies. The vertices are in m, and each triangle is three indices
    /// into them. Both sides collide, and triangles with no area are ignored. A closed mesh has the mass of the solid
    /// that it encloses; an open one has none. If a closed mesh's triangles run anticlockwise as seen from outside, it
    /// pushes out whatever is inside it. Wind a room the other way.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl IntoIterator<Item = impl Borrow<[u32; 3]>>,
    ) -> Result<Self, Error> {
        let triangles = triangles.into_iter().map(|triangle| *triangle.borrow()).collect();
        let mut mesh = Mesh::new(vertices.into_iter().map(Into::into).collect(), triangles)?;
        mesh.find_inside();
        Ok(Self(Kind::Mesh(Arc::new(mesh))))
    }

    /// Any number of shapes that act as one, each with its pose. A part may be any shape but a plane. Where parts
    /// overlap, the mass of each counts.
    pub fn compound(parts: impl IntoIterator<Item = (Pose, Shape)>) -> Result<Self, Error> {
        let mut compound = Compound::new(parts.into_iter())?;
        compound.find_inside();
        Ok(Self(Kind::Compound(Arc::new(compound))))
    }
}

impl Mesh {
    /// Moves the extent's centre into the mesh's own material, where a ring's or a cup's centre of mass is not.
    fn find_inside(&mut self) {
        let mut scratch = Scratch::default();
        let mut clearance = |point: Vec3| {
            self.tree.nearest(point.to_f64(), self.extent.reach, |item, best| {
                let piece = Convex::triangle(self.triangle(self.usable[item as usize]));
                nearest(&piece, &Convex::ball(point, 0.0), best, &mut scratch).map_or(best, |found| found.gap)
            })
        };
        let mut best = (-1.0, Vec3::ZERO);
        for &triangle in self.usable.iter().step_by(self.usable.len().div_ceil(SOUNDINGS)) {
            let [a, b, c] = self.triangle(triangle);
            let surface = (a + b + c) / 3.0;
            let inward = (c - a).cross(b - a).normalized() * self.outward;
            // The deepest ball that touches this triangle and crosses no other.
            let mut depth = self.extent.thickness * self.outward.abs();
            while depth > 1e-3 * self.extent.thickness && clearance(surface + inward * depth) < 0.9 * depth {
                depth *= 0.7;
            }
            if depth > best.0 {
                best = (depth, surface + inward * depth);
            }
        }
        self.extent.centre = best.1;
        if best.0 > 0.0 {
            self.extent.thickness = best.0;
        }
    }
}

impl Compound {
    /// Moves the extent's centre to the centre of mass, which spin does not move, if a part reaches it.
    fn find_inside(&mut self) {
        let centre = self.mass.centre.to_real();
        let point = Convex::ball(centre, 0.0);
        let mut scratch = Scratch::default();
        let mut pieces = self.parts.iter().filter_map(|part| part.shape.convex(part.frame));
        if pieces.any(|piece| nearest(&piece, &point, 0.1 * self.extent.thickness, &mut scratch).is_ok()) {
            self.extent.centre = centre;
        }
    }
}
