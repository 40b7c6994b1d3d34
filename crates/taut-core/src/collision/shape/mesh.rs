//! Surfaces of any triangles.

use std::fmt;

use super::mass::MassProperties;
use super::measure::{Extent, SHEET, span};
use super::{Topology, has_area, places};
use crate::collision::bvh::{Aabb, Bvh};
use crate::{Error, Real, Vec3};

/// The most triangles or parts in one shape, which leaves their numbers room in a tree.
pub(crate) const MOST_PIECES: usize = 1 << 30;

#[derive(Clone, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Over `usable`.
    pub(crate) tree: Bvh,
    /// The triangles that have an area.
    pub(crate) usable: Vec<u32>,
    /// 1 if the surface is closed and its triangles face out, -1 if they face in, and 0 if it is open.
    pub outward: Real,
    /// For a solid mesh whose every edge joins two triangles.
    pub(crate) topology: Option<Topology>,
    pub(crate) extent: Extent,
    pub(crate) mass: MassProperties,
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} vertices, {} triangles", self.vertices.len(), self.triangles.len())
    }
}

impl Mesh {
    pub(crate) fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        places("mesh vertex", &vertices)?;
        count("mesh", triangles.len(), "triangles")?;
        if let Some(bad) = triangles.iter().position(|corners| corners.iter().any(|&c| c as usize >= vertices.len())) {
            let cure = format!("give indices below {}, the number of vertices", vertices.len());
            return Err(Error::invalid(format!("mesh triangle {bad}"), format!("{:?}", triangles[bad]), cure));
        }
        let corners = |triangle: u32| triangles[triangle as usize].map(|corner| vertices[corner as usize]);
        let all = || (0..triangles.len() as u32).map(corners);
        let usable: Vec<u32> = (0..triangles.len() as u32).filter(|&triangle| has_area(&corners(triangle))).collect();
        if usable.is_empty() {
            return Err(Error::invalid("mesh", "without area", "give a triangle whose corners are not on one line"));
        }
        let tree = Bvh::build(usable.iter().map(|&triangle| around(corners(triangle).into_iter())));
        let mut extent = sheet(all().flatten());
        let (mut mass, mut outward) = MassProperties::enclosed(extent.centre, all());
        let area: f64 = all().map(|[a, b, c]| 0.5 * (b - a).to_f64().cross((c - a).to_f64()).length()).sum();
        if is_closed(all()) && mass.volume > 1e-7 * area * area.sqrt() {
            let (low, high) = span(all().flatten());
            extent.thickness = (0.5 * (high - low).min_part()).min((3.0 * mass.volume / area) as Real);
        } else {
            mass = Default::default();
            outward = Default::default();
        }
        let topology = (outward > 0.0).then(|| Topology::new(triangles.len(), &usable, corners, &tree)).flatten();
        Ok(Self { tree, vertices, triangles, usable, outward, topology, extent, mass })
    }

    /// Whether it is closed and faces out. One that faces in is a room.
    #[inline(always)]
    pub(crate) fn is_solid(&self) -> bool {
        self.outward > 0.0
    }

    #[inline(always)]
    pub(crate) fn corner(&self, triangle: u32, corner: usize) -> Vec3 {
        self.vertices[self.triangles[triangle as usize][corner] as usize]
    }

    /// The triangle that an item of the tree stands for.
    #[inline(always)]
    pub(crate) fn usable(&self, item: u32) -> u32 {
        if self.usable.len() == self.triangles.len() { item } else { self.usable[item as usize] }
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[index as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }
}

/// Whether every edge is also run the other way. Edges are told apart by where their ends are, so vertices need not
/// be shared. Their hashes cancel, which needs no table.
fn is_closed(triangles: impl Iterator<Item = [Vec3; 3]>) -> bool {
    let hash = |from: Vec3, to: Vec3| {
        from.to_array().into_iter().chain(to.to_array()).fold(1_u64, |state, part| {
            let mixed = (state ^ (part as f64 + 0.0).to_bits().rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(27)
        })
    };
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges.fold(0_u64, |sum, (from, to)| sum.wrapping_add(hash(from, to)).wrapping_sub(hash(to, from))) == 0
}

pub(crate) fn count(shape: &str, count: usize, pieces: &str) -> Result<(), Error> {
    if (1..=MOST_PIECES).contains(&count) {
        return Ok(());
    }
    Err(Error::invalid(shape, format!("made of {count} {pieces}"), format!("give from 1 to {MOST_PIECES}")))
}

pub(crate) fn around(points: impl Iterator<Item = Vec3>) -> Aabb {
    let (low, high) = span(points);
    Aabb::outward(low.to_f64(), high.to_f64())
}

/// The extent of a surface that encloses nothing.
pub(super) fn sheet(points: impl Iterator<Item = Vec3> + Clone) -> Extent {
    let (low, high) = span(points.clone());
    let reach = points.map(Vec3::length_squared).fold(0.0, Real::max).sqrt();
    Extent { reach, swing: reach, thickness: SHEET * 0.5 * (high - low).length(), centre: (low + high) * 0.5 }
}
