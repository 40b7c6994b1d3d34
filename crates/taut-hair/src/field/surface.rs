//! Makes any set of triangles into a closed surface that is wound one way.

use std::collections::BTreeMap;

use taut::Vec3;

use crate::Error;
use crate::pack::Triple;

#[derive(Clone)]
pub struct Surface {
    /// The mesh's own, then the centre of each hole.
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The vertices round each hole.
    pub rims: Vec<Vec<u32>>,
}

/// An edge's lower and higher vertex, its triangle, and whether that runs along it upwards.
type Side = ([u32; 2], u32, bool);

impl Surface {
    pub fn new(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Result<Self, Error> {
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
            let count = vertices.len();
            return Err(Error::new(format!("a mesh's triangle names vertex {index}; give indices below {count}")));
        }
        // Meshes repeat vertices along the seams of their textures. Adding zero makes −0 equal to 0.
        let mut firsts = BTreeMap::new();
        let first_alike =
            |(index, v): (u32, &Vec3)| *firsts.entry(v.to_array().map(|x| (x + 0.0).to_bits())).or_insert(index);
        let welded: Vec<u32> = (0..).zip(&vertices).map(first_alike).collect();
        let triangles = triangles.iter().map(|triangle| triangle.map(|index| welded[index as usize]));
        let mut triangles: Vec<_> = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        // A two-sided mesh has each triangle twice.
        let unordered = |&(mut triangle): &[u32; 3]| {
            triangle.sort_unstable();
            triangle
        };
        triangles.sort_by_cached_key(unordered);
        triangles.dedup_by_key(|triangle| unordered(triangle));
        if triangles.is_empty() {
            return Err(Error::new("a mesh has no triangle with any area; give one that has"));
        }
        let mut surface = Self { vertices, triangles, rims: Vec::new() };
        surface.orient();
        surface.close();
        Ok(surface)
    }

    pub fn holes(&self) -> usize {
        self.rims.len()
    }

    pub fn own_vertices(&self) -> &[Vec3] {
        &self.vertices[..self.vertices.len() - self.holes()]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.vertices) + size_of_val(&*self.triangles)
    }

    #[inline]
    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.each(|index| self.vertices[index as usize])
    }

    /// Volume over area: half the thickness of a slab.
    pub fn depth(&self) -> f64 {
        let area = |&triangle: &[u32; 3]| {
            let [a, b, c] = self.corners(triangle).map(Vec3::to_f64);
            0.5 * (b - a).cross(c - a).length()
        };
        self.volume(self.triangles.iter().copied()).abs() / self.triangles.iter().map(area).sum::<f64>().max(1e-300)
    }

    /// Takes away the triangles that close the holes.
    pub fn reopen(&mut self) {
        let own = self.own_vertices().len() as u32;
        self.triangles.retain(|triangle| triangle[2] < own);
    }

    /// Adds to values at the mesh's own vertices those at the centres of its holes.
    pub fn extend_to_holes(&self, values: &mut Vec<Vec3>) {
        for rim in &self.rims {
            values.push(mean(values, rim.iter().copied()));
        }
    }

    /// The signed volume between some triangles and their middle.
    fn volume(&self, triangles: impl Iterator<Item = [u32; 3]> + Clone) -> f64 {
        let middle = mean(&self.vertices, triangles.clone().flatten());
        let cones = triangles.map(|triangle| self.corners(triangle).map(|corner| (corner - middle).to_f64()));
        cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    /// Every triangle's sides, with those of one edge together.
    fn sides(&self) -> Vec<Side> {
        let of_triangle = |(triangle, &[a, b, c]): (u32, &[u32; 3])| {
            [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], triangle, from < to))
        };
        let mut sides: Vec<Side> = (0..).zip(&self.triangles).flat_map(of_triangle).collect();
        sides.sort_unstable();
        sides
    }

    /// Winds each connected piece one way, with its outside out.
    fn orient(&mut self) {
        let mut neighbours = vec![Vec::new(); self.triangles.len()];
        for edge in self.sides().chunk_by(|a, b| a.0 == b.0) {
            if let [(_, a, a_rises), (_, b, b_rises)] = *edge {
                neighbours[a as usize].push((b as usize, a_rises == b_rises));
                neighbours[b as usize].push((a as usize, a_rises == b_rises));
            }
        }
        for piece in pieces(&neighbours) {
            piece.iter().filter(|(_, flipped)| *flipped).for_each(|&(triangle, _)| self.triangles[triangle].swap(0, 1));
            if self.volume(piece.iter().map(|&(triangle, _)| self.triangles[triangle])) < 0.0 {
                piece.iter().for_each(|&(triangle, _)| self.triangles[triangle].swap(0, 1));
            }
        }
    }

    /// Fills each hole with a fan about its centre.
    fn close(&mut self) {
        let mut neighbours = vec![Vec::new(); self.vertices.len()];
        let mut open = Vec::new();
        for edge in self.sides().chunk_by(|a, b| a.0 == b.0) {
            let [low, high] = edge[0].0;
            let surplus = edge.iter().map(|side| if side.2 { 1 } else { -1 }).sum::<i32>();
            for _ in 0..surplus.abs() {
                open.push(if surplus > 0 { [high, low] } else { [low, high] });
                neighbours[low as usize].push((high as usize, false));
                neighbours[high as usize].push((low as usize, false));
            }
        }
        let mut centres = vec![0; neighbours.len()];
        for piece in pieces(&neighbours).filter(|piece| piece.len() > 1) {
            let rim: Vec<u32> = piece.iter().map(|&(vertex, _)| vertex as u32).collect();
            rim.iter().for_each(|&vertex| centres[vertex as usize] = self.vertices.len() as u32);
            self.vertices.push(mean(&self.vertices, rim.iter().copied()));
            self.rims.push(rim);
        }
        self.triangles.extend(open.into_iter().map(|[from, to]| [from, to, centres[from as usize]]));
    }
}

fn mean(values: &[Vec3], vertices: impl Iterator<Item = u32>) -> Vec3 {
    let add = |(sum, count): (Vec3<f64>, f64), index| (sum + values[index as usize].to_f64(), count + 1.0);
    let (sum, count) = vertices.fold((Vec3::default(), 0.0), add);
    (sum / count).to_real()
}

/// The connected pieces of a graph. A link may flip a flag, and each node comes with the flag that it was reached with.
fn pieces(neighbours: &[Vec<(usize, bool)>]) -> impl Iterator<Item = Vec<(usize, bool)>> {
    let mut seen = vec![false; neighbours.len()];
    (0..neighbours.len()).filter_map(move |start| {
        if std::mem::replace(&mut seen[start], true) {
            return None;
        }
        let mut piece = vec![(start, false)];
        let mut done = 0;
        while let Some(&(node, flag)) = piece.get(done) {
            let new = neighbours[node].iter().filter(|(other, _)| !std::mem::replace(&mut seen[*other], true));
            piece.extend(new.map(|&(other, flips)| (other, flag != flips)));
            done += 1;
        }
        Some(piece)
    })
}
