//! Exact distances between convex shapes, by trying every direction that could be the best one.
//!
//! The signed distance of two convex sets is the greatest gap between their shadows on a line. For polytopes that
//! line is along a face normal, across two edges, or from a vertex to another vertex or an edge.

use glam::DVec3;

use crate::scene::{Pose, Shape};

/// Lengths and sines below this count as zero.
const TINY: f64 = 1e-9;

/// A point, a segment or a polytope, grown by a radius.
#[derive(Clone, Debug)]
pub struct Convex {
    vertices: Vec<DVec3>,
    /// Pairs of indices into `vertices`.
    edges: Vec<[usize; 2]>,
    normals: Vec<DVec3>,
    radius: f64,
    /// A point inside.
    pub centre: DVec3,
    /// The radius of a sphere about `centre` that lies inside the shape.
    inner_radius: f64,
    /// The radius of a sphere about `centre` that holds the shape.
    pub outer_radius: f64,
}

impl Convex {
    /// `None` for a mesh.
    pub fn of(shape: &Shape) -> Option<Self> {
        Some(match *shape {
            Shape::Sphere { radius } => Self::point(DVec3::ZERO, radius),
            Shape::Capsule { half_segment, radius } => {
                Self::segment(-half_segment * DVec3::Y, half_segment * DVec3::Y, radius)
            }
            Shape::Box { half_extents } => {
                let sign = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
                Self::hull((0..8).map(|i| half_extents * DVec3::new(sign(i, 1), sign(i, 2), sign(i, 4))).collect())
            }
            Shape::Hull { ref points } => Self::hull(points.clone()),
            Shape::Mesh { .. } => return None,
        })
    }

    pub fn point(at: DVec3, radius: f64) -> Self {
        Self::new(vec![at], Vec::new(), Vec::new(), radius)
    }

    pub fn segment(from: DVec3, to: DVec3, radius: f64) -> Self {
        Self::new(vec![from, to], vec![[0, 1]], Vec::new(), radius)
    }

    /// A face is a plane through three points with none beyond it, and an edge is two points on two faces.
    fn hull(points: Vec<DVec3>) -> Self {
        let pairs = || (0..points.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
        let mut faces = Vec::<(DVec3, DVec3)>::new();
        for ([a, b], c) in pairs().flat_map(|pair| points.iter().map(move |&c| (pair, c))) {
            let Some(normal) = unit((points[b] - points[a]).cross(c - points[a])) else { continue };
            for normal in [normal, -normal] {
                let is_face = points.iter().all(|&point| normal.dot(point - c) < TINY);
                if is_face && faces.iter().all(|(known, _)| known.distance(normal) > TINY) {
                    faces.push((normal, c));
                }
            }
        }
        let is_edge = |ends: &[usize; 2]| {
            let holds = |(normal, on): &&(DVec3, DVec3)| ends.iter().all(|&end| normal.dot(*on - points[end]) < TINY);
            faces.iter().filter(holds).count() >= 2
        };
        let edges = pairs().filter(is_edge).collect();
        Self::new(points, edges, faces.iter().map(|face| face.0).collect(), 0.0)
    }

    fn new(vertices: Vec<DVec3>, edges: Vec<[usize; 2]>, normals: Vec<DVec3>, radius: f64) -> Self {
        let centre = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
        let outer_radius = radius + vertices.iter().map(|vertex| vertex.distance(centre)).fold(0.0, f64::max);
        let mut convex = Self { vertices, edges, normals, radius, centre, inner_radius: radius, outer_radius };
        let to_faces = convex.normals.iter().map(|&normal| convex.reach(normal) - centre.dot(normal));
        convex.inner_radius = to_faces.reduce(f64::min).unwrap_or(radius);
        convex
    }

    pub fn placed(&self, pose: Pose) -> Self {
        Self {
            vertices: self.vertices.iter().map(|&vertex| pose.transform(vertex)).collect(),
            edges: self.edges.clone(),
            normals: self.normals.iter().map(|&normal| pose.rotation * normal).collect(),
            centre: pose.transform(self.centre),
            ..*self
        }
    }

    /// How far the shape extends along a unit vector.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.radius + self.vertices.iter().map(|vertex| vertex.dot(direction)).fold(f64::MIN, f64::max)
    }

    /// The distance to `other`; when they overlap, minus the shortest move that parts them.
    /// Once that is known to be over `enough`, some value over `enough` is returned.
    pub fn distance(&self, other: &Self, enough: f64) -> f64 {
        let between = other.centre - self.centre;
        let across_edges = self.spans().flat_map(|(_, a)| other.spans().map(move |(_, b)| a.cross(b)));
        let lines = std::iter::once(between)
            .chain(self.normals.iter().chain(&other.normals).copied())
            .chain(across_edges)
            .chain(self.lines_from_vertices(other))
            .chain(other.lines_from_vertices(self))
            // Serves shapes with one centre, for which there may be no other line.
            .chain([DVec3::X]);
        let mut best = f64::MIN;
        for direction in lines.filter_map(unit).flat_map(|line| [line, -line]) {
            // The inner spheres rule out most directions without a pass over the vertices.
            if between.dot(direction) - self.inner_radius - other.inner_radius > best {
                best = best.max(-self.reach(direction) - other.reach(-direction));
                if best > enough {
                    break;
                }
            }
        }
        best
    }

    /// Each edge's start, and the vector to its end.
    fn spans(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.edges.iter().map(|&[from, to]| (self.vertices[from], self.vertices[to] - self.vertices[from]))
    }

    fn lines_from_vertices(&self, other: &Self) -> impl Iterator<Item = DVec3> {
        self.vertices.iter().flat_map(move |&vertex| {
            let to_edges = other.spans().map(move |(start, span)| (start - vertex).reject_from(span));
            other.vertices.iter().map(move |&target| target - vertex).chain(to_edges)
        })
    }
}

fn unit(vector: DVec3) -> Option<DVec3> {
    (vector.length_squared() > TINY * TINY).then(|| vector.normalize())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, SQRT_2};

    use glam::DQuat;

    use super::*;

    fn cube(position: DVec3, rotation: DQuat) -> Convex {
        Convex::of(&Shape::Box { half_extents: DVec3::splat(0.5) }).unwrap().placed(Pose { position, rotation })
    }

    fn assert_distance(a: &Convex, b: &Convex, expected: f64) {
        for found in [a.distance(b, f64::MAX), b.distance(a, f64::MAX)] {
            assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
        }
    }

    #[test]
    fn a_cube_has_six_faces_and_twelve_edges() {
        let cube = cube(DVec3::ZERO, DQuat::IDENTITY);
        assert_eq!((cube.normals.len(), cube.edges.len()), (6, 12));
    }

    #[test]
    fn cubes_meet_face_to_face_and_edge_to_edge() {
        let upright = cube(DVec3::ZERO, DQuat::IDENTITY);
        assert_distance(&upright, &cube(DVec3::new(0.3, 0.9, 0.1), DQuat::IDENTITY), -0.1);
        let ridge = cube(DVec3::ZERO, DQuat::from_rotation_x(FRAC_PI_4));
        assert_distance(&ridge, &cube(DVec3::new(0.1, 1.4, 0.2), DQuat::from_rotation_z(FRAC_PI_4)), 1.4 - SQRT_2);
    }

    #[test]
    fn a_sphere_meets_a_cube_at_a_corner_at_an_edge_and_inside() {
        let cube = cube(DVec3::ZERO, DQuat::IDENTITY);
        assert_distance(&cube, &Convex::point(DVec3::new(0.6, 0.7, 0.7), 0.4), -0.1);
        assert_distance(&cube, &Convex::point(DVec3::new(1.0, 1.0, 0.2), 0.5), FRAC_1_SQRT_2 - 0.5);
        assert_distance(&cube, &Convex::point(DVec3::new(0.4, 0.1, 0.0), 0.2), -0.3);
    }

    #[test]
    fn capsules_meet_crossed_and_parallel() {
        let along_x = Convex::segment(-DVec3::X, DVec3::X, 0.3);
        assert_distance(&along_x, &Convex::segment(DVec3::new(0.2, 0.5, -1.0), DVec3::new(0.2, 0.5, 2.0), 0.3), -0.1);
        assert_distance(&along_x, &Convex::segment(DVec3::new(0.0, 0.5, 0.0), DVec3::new(3.0, 0.5, 0.0), 0.3), -0.1);
    }
}
