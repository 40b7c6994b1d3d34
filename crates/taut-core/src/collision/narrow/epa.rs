//! The depth of two cores that overlap, by an expanding polytope (van den Bergen, 2001).

use super::gjk::{Difference, Point, Simplex, Vertex};
use super::pair::Nearest;
use crate::Real;

/// Flat pieces finish long before this. Curved ones that overlap deeply get the best direction found so far.
const MOST_VERTICES: usize = 96;

#[derive(Clone, Copy, Debug)]
struct Face {
    corners: [u8; 3],
    normal: Point,
    /// From the origin to the face's plane.
    distance: f64,
}

/// A polytope inside the difference, about the origin.
#[derive(Clone, Debug, Default)]
pub(super) struct Polytope {
    vertices: Vec<Vertex>,
    faces: Vec<Face>,
    rim: Vec<[u8; 2]>,
}

impl Polytope {
    /// Grows from a simplex that holds or touches the origin. `guess` is the normal for cores with no volume between them.
    pub fn deepest(&mut self, difference: &Difference, mut simplex: Simplex, guess: Point) -> Nearest {
        let touching = simplex;
        if let Err(normal) = inflate(difference, &mut simplex, guess) {
            return Nearest { normal: normal.to_real(), on_a: foot_on_a(touching).on_a.to_real(), gap: 0.0 };
        }
        self.start(&simplex);
        let mut best = self.faces[0];
        let mut depth = f64::MAX;
        while let Some(&face) = self.faces.iter().min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            let vertex = difference.support(face.normal);
            let height = vertex.at.dot(face.normal);
            if height < depth {
                best = face;
                depth = height;
            }
            let done = depth - face.distance <= difference.tolerance || self.vertices.len() == MOST_VERTICES;
            if done || !self.add(vertex, 1e-3 * difference.tolerance) {
                break;
            }
        }
        // One face of the difference may be several triangles, of which only one is under the origin.
        let level = |face: &&Face| face.normal.dot(best.normal) > 1.0 - 1e-6;
        let feet = self.faces.iter().filter(level).chain([&best]).map(|face| {
            let [a, b, c] = face.corners.map(|corner| self.vertices[corner as usize]);
            foot_on_a(Simplex { vertices: [a, b, c, c], count: 3 })
        });
        let foot = feet.min_by(|a, b| a.at.length_squared().total_cmp(&b.at.length_squared())).unwrap_or_default();
        Nearest { normal: -best.normal.to_real(), on_a: foot.on_a.to_real(), gap: -depth as Real }
    }

    fn start(&mut self, simplex: &Simplex) {
        self.vertices.clear();
        self.faces.clear();
        self.vertices.extend(simplex.vertices);
        let [a, b, c, d] = simplex.vertices.map(|vertex| vertex.at);
        if (b - a).cross(c - a).dot(d - a) > 0.0 {
            self.vertices.swap(0, 1);
        }
        for corners in [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] {
            self.faces.push(self.face(corners));
        }
    }

    #[inline]
    fn face(&self, corners: [u8; 3]) -> Face {
        let [a, b, c] = corners.map(|corner| self.vertices[corner as usize].at);
        let normal = (b - a).cross(c - a).normalized();
        Face { corners, normal, distance: if normal == Point::default() { f64::MAX } else { normal.dot(a) } }
    }

    /// Replaces the faces that see the vertex. Returns false if rounding has made that impossible.
    fn add(&mut self, vertex: Vertex, slack: f64) -> bool {
        self.rim.clear();
        self.faces.retain(|face| {
            let hidden = face.normal.dot(vertex.at) <= face.distance + slack;
            let [a, b, c] = face.corners;
            for [from, to] in [[a, b], [b, c], [c, a]].into_iter().filter(|_| !hidden) {
                match self.rim.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => _ = self.rim.swap_remove(shared),
                    None => self.rim.push([from, to]),
                }
            }
            hidden
        });
        let tip = self.vertices.len() as u8;
        self.vertices.push(vertex);
        for k in 0..self.rim.len() {
            self.faces.push(self.face([self.rim[k][0], self.rim[k][1], tip]));
        }
        !self.rim.is_empty() && self.faces.len() <= 2 * self.vertices.len()
    }
}

/// The point nearest the origin, among a simplex's first three vertices.
fn foot_on_a(mut simplex: Simplex) -> Vertex {
    while simplex.count < 3 {
        simplex.push(simplex.vertices[0]);
    }
    simplex.count = 3;
    simplex.shrink_to(&simplex.on_triangle(0, 1, 2))
}

/// Adds vertices until the simplex is a tetrahedron, or returns a normal along which the cores only touch.
fn inflate(difference: &Difference, simplex: &mut Simplex, guess: Point) -> Result<(), Point> {
    while simplex.count < 4 {
        let [a, b, c, _] = simplex.vertices.map(|vertex| vertex.at);
        let mut across = match simplex.count {
            1 => guess,
            2 => (b - a).normalized().perpendicular(),
            _ => (b - a).cross(c - a).normalized(),
        };
        if across == Point::default() {
            return Err(guess);
        }
        if across.dot(guess) < 0.0 {
            across = -across;
        }
        let vertex = difference.support(-across);
        if (a - vertex.at).dot(across) <= difference.tolerance {
            return Err(across);
        }
        simplex.push(vertex);
    }
    Ok(())
}
