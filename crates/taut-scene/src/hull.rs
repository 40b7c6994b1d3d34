//! Convex hulls for mass and for drawing, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
//!
//! Points are snapped to an integer grid, where the side of a plane is exact, so no input can tangle the surface.

use std::collections::HashMap;

use crate::{Mesh, Vec3};

/// Grid steps across the points' extent: the most for which a triple product fits an `i128`.
const GRID_STEPS: f64 = (1_u64 << 40) as f64;

type Point = [i128; 3];

/// The triangles of the convex hull of some points. It is empty if they are flat, or not all finite.
pub fn convex_hull(points: &[Vec3]) -> Mesh {
    let Some(mut hull) = snap(points).and_then(Hull::start) else { return Mesh::default() };
    let mut next = 0;
    while next < hull.faces.len() {
        hull.grow_from(next);
        next += 1;
    }
    let mut mesh = Mesh::default();
    let mut renumbered = HashMap::new();
    for face in hull.faces.iter().filter(|face| face.alive) {
        mesh.triangles.push(face.corners.map(|corner| {
            *renumbered.entry(corner).or_insert_with(|| {
                mesh.vertices.push(points[corner]);
                mesh.vertices.len() as u32 - 1
            })
        }));
    }
    mesh
}

fn snap(points: &[Vec3]) -> Option<Vec<Point>> {
    let origin = *points.first()?;
    let reach = points.iter().flat_map(|&point| (point - origin).to_array()).map(f64::abs).fold(0.0, f64::max);
    let on_grid = |&point: &Vec3| ((point - origin) / reach * GRID_STEPS).to_array().map(|c| c.round() as i128);
    (reach > 0.0 && points.iter().all(|point| point.is_finite())).then(|| points.iter().map(on_grid).collect())
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn normal(a: Point, b: Point, c: Point) -> Point {
    let u = minus(b, a);
    let v = minus(c, a);
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

fn dot(a: Point, b: Point) -> i128 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

struct Face {
    corners: [usize; 3],
    normal: Point,
    /// The points above this face that no other face has claimed.
    outside: Vec<usize>,
    alive: bool,
}

impl Face {
    fn edges(&self) -> [(usize, usize); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}

struct Hull {
    points: Vec<Point>,
    faces: Vec<Face>,
    face_of_edge: HashMap<(usize, usize), usize>,
}

impl Hull {
    /// A first tetrahedron, if the points span one.
    fn start(points: Vec<Point>) -> Option<Self> {
        let farthest = |measure: &dyn Fn(Point) -> i128| {
            (0..points.len()).max_by_key(|&i| measure(points[i])).filter(|&i| measure(points[i]) > 0)
        };
        let size = |v: Point| v.iter().map(|c| c.abs()).sum();
        let a = farthest(&|p| size(minus(p, points[0])))?;
        let b = farthest(&|p| size(minus(p, points[a])))?;
        let c = farthest(&|p| size(normal(points[a], points[b], p)))?;
        let height = |p| dot(normal(points[a], points[b], points[c]), minus(p, points[a]));
        let d = farthest(&|p| height(p).abs())?;
        let (b, c) = if height(points[d]) > 0 { (c, b) } else { (b, c) };
        let everything = (0..points.len()).collect();
        let mut hull = Self { points, faces: Vec::new(), face_of_edge: HashMap::new() };
        hull.add_faces([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], everything);
        Some(hull)
    }

    fn height(&self, face: usize, point: usize) -> i128 {
        let face = &self.faces[face];
        dot(face.normal, minus(self.points[point], self.points[face.corners[0]]))
    }

    fn add_faces(&mut self, triangles: impl IntoIterator<Item = [usize; 3]>, unclaimed: Vec<usize>) {
        let first = self.faces.len();
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| self.points[corner]);
            let face = Face { corners, normal: normal(a, b, c), outside: Vec::new(), alive: true };
            self.face_of_edge.extend(face.edges().map(|edge| (edge, self.faces.len())));
            self.faces.push(face);
        }
        for point in unclaimed {
            if let Some(face) = (first..self.faces.len()).find(|&face| self.height(face, point) > 0) {
                self.faces[face].outside.push(point);
            }
        }
    }

    /// Replaces every face that the highest point above `face` can see with a cone to that point.
    fn grow_from(&mut self, face: usize) {
        let Some(&apex) = self.faces[face].outside.iter().max_by_key(|&&point| self.height(face, point)) else {
            return;
        };
        let mut cone = Vec::new();
        let mut unclaimed = Vec::new();
        let mut seen = vec![face];
        self.faces[face].alive = false;
        while let Some(face) = seen.pop() {
            unclaimed.append(&mut self.faces[face].outside);
            for (from, to) in self.faces[face].edges() {
                let neighbour = self.face_of_edge[&(to, from)];
                if self.height(neighbour, apex) <= 0 {
                    cone.push([from, to, apex]);
                } else if std::mem::take(&mut self.faces[neighbour].alive) {
                    seen.push(neighbour);
                }
            }
        }
        self.add_faces(cone, unclaimed);
    }
}
