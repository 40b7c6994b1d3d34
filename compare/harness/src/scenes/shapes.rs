//! Shapes and masses that several scenes use.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::{centred, grid};
use crate::scene::{Mass, Shape};

/// Points spread evenly over an ellipsoid, along a Fibonacci spiral.
pub fn rock(half_axes: DVec3, count: usize) -> Shape {
    let golden_angle = PI * (3.0 - 5.0_f64.sqrt());
    let point = |index| {
        let y = 2.0 * centred(index, count) / count as f64;
        let (sin, cos) = (golden_angle * index as f64).sin_cos();
        let radius = (1.0 - y * y).sqrt();
        half_axes * DVec3::new(radius * cos, y, radius * sin)
    };
    Shape::Hull { points: (0..count).map(point).collect() }
}

/// A square mesh about the origin, `cells` a side and each 1 m wide, at the height `height(x, z)`.
pub fn terrain(cells: usize, height: fn(f64, f64) -> f64) -> Shape {
    let side = cells + 1;
    let vertex = |(i, k)| {
        let x = centred(i, side);
        let z = centred(k, side);
        DVec3::new(x, height(x, z), z)
    };
    let cell = |(i, k)| {
        let [near, along_z, along_x, far] = [0, 1, side, side + 1].map(|offset| (i * side + k + offset) as u32);
        [[near, along_z, far], [near, far, along_x]]
    };
    Shape::Mesh {
        vertices: grid(side, side).map(vertex).collect(),
        triangles: grid(cells, cells).flat_map(cell).collect(),
    }
}

pub fn box_mass(size: DVec3, mass: f64) -> Mass {
    let moments = mass / 12.0 * (size.length_squared() - size * size);
    Mass { mass, centre: DVec3::ZERO, inertia: DMat3::from_diagonal(moments) }
}

pub fn ball_mass(radius: f64, mass: f64) -> Mass {
    Mass { mass, centre: DVec3::ZERO, inertia: DMat3::IDENTITY * (0.4 * mass * radius * radius) }
}
