//! Triangle models of the basic shapes.
//!
//! A vertex lies at `anchor × scale + normal × rounding`, so one model serves every size: a box with softened edges, a
//! ball (no scale) and a capsule (scale along z alone) are all a core swollen by a radius.

use std::f64::consts::{FRAC_PI_2, TAU};

use taut_scene::Vec3;

use super::Bounds;
use crate::look::times;

/// The brightness of the darker panels of round shapes, which show their spin.
const PANEL: f64 = 0.74;

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub anchor: Vec3,
    pub normal: Vec3,
    /// Multiplies the colour.
    pub shade: f64,
}

impl Vertex {
    pub fn position(&self, scale: Vec3, rounding: f64) -> Vec3 {
        times(self.anchor, scale) + self.normal * rounding
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub vertices: Vec<Vertex>,
    /// Anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Whether its back may be seen: a mesh from a file may be open, or wound either way.
    pub two_sided: bool,
}

impl Model {
    pub fn anchor_bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().map(|vertex| vertex.anchor))
    }

    /// The square from −1 to 1 that faces +z.
    pub fn square() -> Self {
        let mut model = Self::default();
        model.add_grid(1, 1, |i, j| Vertex {
            anchor: Vec3::new(2.0 * i as f64 - 1.0, 2.0 * j as f64 - 1.0, 0.0),
            normal: Vec3::Z,
            shade: 1.0,
        });
        model
    }

    /// The cube from −1 to 1, with faces that rounding pulls apart and bevels that close the gaps.
    pub fn cube() -> Self {
        let mut model = Self::default();
        let sign = |corner: u32, axis: u32| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
        for corner in 0..8 {
            let anchor = Vec3::new(sign(corner, 0), sign(corner, 1), sign(corner, 2));
            let faces = [Vec3::X, Vec3::Y, Vec3::Z];
            model.vertices.extend(faces.map(|axis| Vertex { anchor, normal: times(axis, anchor), shade: 1.0 }));
        }
        let at = |corner: u32, axis: u32| 3 * corner + axis;
        for corner in 0..8 {
            model.add_outward(&[at(corner, 0), at(corner, 1), at(corner, 2)]);
            for (axis, u, v) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
                if corner & (1 << u | 1 << v) == 0 {
                    model.add_outward(&[0, 1 << u, 1 << u | 1 << v, 1 << v].map(|step| at(corner | step, axis)));
                }
                if corner & 1 << axis == 0 {
                    let far = corner | 1 << axis;
                    model.add_outward(&[at(corner, u), at(far, u), at(far, v), at(corner, v)]);
                }
            }
        }
        model
    }

    /// Half balls at z = ±1, joined by a tube if `tube` is set. A quarter turn has `steps` segments.
    pub fn ball(steps: usize, tube: bool) -> Self {
        let mut model = Self::default();
        let dark = if tube { 1.0 } else { PANEL };
        for (end, start, shades) in [(-1.0, -FRAC_PI_2, [dark, 1.0]), (1.0, 0.0, [1.0, dark])] {
            let arc = (0..=steps).map(|step| start + FRAC_PI_2 * step as f64 / steps as f64);
            let profile: Vec<_> = arc.map(|angle| ([0.0, end], [angle.cos(), angle.sin()])).collect();
            model.add_lathe(&profile, steps, shades);
        }
        if tube {
            model.add_lathe(&[([0.0, -1.0], [1.0, 0.0]), ([0.0, 1.0], [1.0, 0.0])], steps, [1.0; 2]);
        }
        model
    }

    /// The cylinder of radius 1 from z = −1 to 1.
    pub fn cylinder(steps: usize) -> Self {
        let down = [0.0, -1.0];
        let out = [1.0, 0.0];
        let up = [0.0, 1.0];
        let mut model = Self::default();
        model.add_lathe(&[(down, down), ([1.0, -1.0], down)], steps, [1.0, PANEL]);
        let side = [([1.0, -1.0], down), ([1.0, -1.0], out), ([1.0, 1.0], out), ([1.0, 1.0], up)];
        model.add_lathe(&side, steps, [1.0; 2]);
        model.add_lathe(&[([1.0, 1.0], up), (up, up)], steps, [1.0, PANEL]);
        model
    }

    /// A cone at its true size.
    pub fn cone(radius: f64, length: f64, steps: usize) -> Self {
        let half = length / 2.0;
        let slant = radius.hypot(length);
        let down = [0.0, -1.0];
        let out = [length / slant, radius / slant];
        let mut model = Self::default();
        model.add_lathe(&[([0.0, -half], down), ([radius, -half], down)], steps, [1.0, PANEL]);
        let side = [1.0, 0.5, 0.2, 0.0].map(|share| ([radius * share, half - length * share], out));
        model.add_lathe(&side, steps, [1.0; 2]);
        model
    }

    /// An ellipsoid at its true size.
    pub fn ellipsoid(radii: Vec3, steps: usize) -> Self {
        let mut model = Self::ball(steps, false);
        for vertex in &mut model.vertices {
            vertex.anchor = times(vertex.normal, radii);
            vertex.normal = vertex.normal.zip(radii, |n, r| n / r).normalized().unwrap_or(vertex.normal);
        }
        model
    }

    /// Turns a profile about z. Each entry is an anchor and a normal, as radius and height; quarters alternate shades.
    fn add_lathe(&mut self, profile: &[([f64; 2], [f64; 2])], steps: usize, shades: [f64; 2]) {
        for quarter in 0..4 {
            self.add_grid(steps, profile.len() - 1, |step, row| {
                let (sin, cos) = (TAU * (quarter * steps + step) as f64 / (4 * steps) as f64).sin_cos();
                let turned = |[radius, z]: [f64; 2]| Vec3::new(radius * cos, radius * sin, z);
                Vertex { anchor: turned(profile[row].0), normal: turned(profile[row].1), shade: shades[quarter % 2] }
            });
        }
    }

    fn add_grid(&mut self, columns: usize, rows: usize, vertex: impl Fn(usize, usize) -> Vertex) {
        let first = self.vertices.len();
        let at = |column: usize, row: usize| (first + row * (columns + 1) + column) as u32;
        for row in 0..=rows {
            self.vertices.extend((0..=columns).map(|column| vertex(column, row)));
        }
        for (i, j) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            self.triangles.push([at(i, j), at(i + 1, j), at(i + 1, j + 1)]);
            self.triangles.push([at(i, j), at(i + 1, j + 1), at(i, j + 1)]);
        }
    }

    /// Adds a convex polygon, wound to face away from the origin.
    fn add_outward(&mut self, polygon: &[u32]) {
        for pair in polygon[1..].windows(2) {
            let triangle = [polygon[0], pair[0], pair[1]];
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position(Vec3::splat(1.0), 1.0));
            self.triangles.push(if a.dot(b.cross(c)) > 0.0 { triangle } else { [polygon[0], pair[1], pair[0]] });
        }
    }
}
