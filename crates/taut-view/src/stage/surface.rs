//! Turns bare triangles into models: finds normals, and coarsens what is too fine.

use std::collections::HashMap;

use taut_scene::{HeightField, Mesh, Vec3};

use super::Bounds;
use super::model::{Model, Vertex};

/// Faces meet smoothly if the cosine between them is above this (about 32°), and at a crease otherwise.
const SMOOTH_COSINE: f64 = 0.85;
/// A vertex with more faces is the hub of a fan. Shading it flat keeps the work linear.
const MAX_SMOOTH_FACES: usize = 64;
/// Vertices that are closer than the mesh's size over this are one: STL files repeat every corner.
pub const WELD_CELLS: f64 = 1e6;

pub fn terrain(field: &HeightField) -> Mesh {
    let cells = |columns: usize, rows: usize| (0..rows).flat_map(move |row| (0..columns).map(move |c| (c, row)));
    if field.columns < 2 || field.rows < 2 || field.columns.checked_mul(field.rows) != Some(field.heights.len()) {
        return Mesh::default();
    }
    let at = |column: usize, row: usize| (row * field.columns + column) as u32;
    let halves = |(i, j)| [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]];
    Mesh::new(
        cells(field.columns, field.rows).map(|(column, row)| field.point(column, row)).collect(),
        cells(field.columns - 1, field.rows - 1).flat_map(halves).collect(),
    )
}

/// A model of the mesh with at most `max_triangles`.
pub fn shaded(mesh: &Mesh, max_triangles: usize) -> Model {
    let mut merged = clustered(mesh, WELD_CELLS);
    let mut cells = 2.0 * (max_triangles as f64).sqrt();
    while merged.triangles.len() > max_triangles {
        merged = clustered(mesh, cells);
        cells *= 0.8;
    }
    with_normals(&merged)
}

/// Merges the vertices in each cell of a grid (Rossignac and Borrel, 1993), and drops triangles with no area.
pub fn clustered(mesh: &Mesh, cells: f64) -> Mesh {
    let bounds = Bounds::of(mesh.vertices.iter().copied());
    let cell_size = 2.0 * bounds.radius() / cells;
    let mut clusters = HashMap::new();
    let mut sums: Vec<(Vec3, f64)> = Vec::new();
    let mut cluster_of = |&vertex: &Vec3| {
        let cell = vertex.is_finite().then(|| ((vertex - bounds.min) / cell_size).to_array().map(|c| c as i64))?;
        let index = *clusters.entry(cell).or_insert_with(|| {
            sums.push((Vec3::ZERO, 0.0));
            sums.len() - 1
        });
        sums[index] = (sums[index].0 + vertex, sums[index].1 + 1.0);
        Some(index as u32)
    };
    let renamed: Vec<Option<u32>> = mesh.vertices.iter().map(&mut cluster_of).collect();
    let vertices: Vec<Vec3> = sums.iter().map(|&(sum, count)| sum / count).collect();
    let surviving = mesh.triangles.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.map(|index| renamed.get(index as usize).copied().flatten());
        Some([a?, b?, c?]).filter(|&triangle| area_vector(&vertices, triangle).normalized().is_some())
    });
    let triangles = surviving.collect();
    Mesh::new(vertices, triangles)
}

fn area_vector(vertices: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|index| vertices[index as usize]);
    (b - a).cross(c - a)
}

fn with_normals(mesh: &Mesh) -> Model {
    let areas: Vec<Vec3> = mesh.triangles.iter().map(|&triangle| area_vector(&mesh.vertices, triangle)).collect();
    let normals: Vec<Vec3> = areas.iter().map(|area| area.normalized().unwrap_or(Vec3::Z)).collect();
    let mut faces_at = vec![Vec::new(); mesh.vertices.len()];
    for (face, triangle) in mesh.triangles.iter().enumerate() {
        triangle.iter().for_each(|&corner| faces_at[corner as usize].push(face));
    }
    let mut model = Model { two_sided: true, ..Model::default() };
    let mut known = HashMap::new();
    for (triangle, &flat) in mesh.triangles.iter().zip(&normals) {
        let corners = triangle.map(|corner| {
            let faces = &faces_at[corner as usize];
            let neighbours = if faces.len() <= MAX_SMOOTH_FACES { faces.as_slice() } else { &[] };
            let smooth = neighbours.iter().filter(|&&face| normals[face].dot(flat) > SMOOTH_COSINE);
            let normal = smooth.fold(Vec3::ZERO, |sum, &face| sum + areas[face]).normalized().unwrap_or(flat);
            *known.entry((corner, normal.to_array().map(|c| (c * 100.0).round() as i8))).or_insert_with(|| {
                model.vertices.push(Vertex { anchor: mesh.vertices[corner as usize], normal, shade: 1.0 });
                model.vertices.len() as u32 - 1
            })
        });
        model.triangles.push(corners);
    }
    model
}
