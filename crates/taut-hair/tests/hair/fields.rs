//! Distance fields against exact distances.

use taut::Vec3;
use taut_hair::{Field, Mesh};

use crate::support::*;

/// Compares a field with the unit ball's distance, from its middle to outside its grid.
fn assert_is_the_unit_ball(mesh: &Mesh) {
    let field = Field::new(mesh, 40).unwrap();
    for direction in ball_mesh(1.0).vertices.iter().filter(|v| v.y < 0.0).step_by(5) {
        let direction = Vec3::from(direction.to_array()).to_real();
        for (radius, tolerance) in [(0.4, 0.06), (0.95, 0.015), (1.0, 0.015), (1.05, 0.015), (1.3, 0.03), (3.0, 0.6)] {
            let (distance, normal) = field.distance(direction * radius);
            assert_below((distance - (radius - 1.0)).abs(), tolerance);
            assert!(normal.dot(direction) > 0.9);
        }
    }
}

#[test]
fn a_field_knows_the_surface_the_deep_inside_and_the_far_outside() {
    assert_is_the_unit_ball(&ball_mesh(1.0));
}

#[test]
fn holes_loose_triangles_and_any_winding_give_the_same_solid() {
    let mut mesh = ball_mesh(1.0);
    mesh.triangles.retain(|triangle| triangle.iter().all(|&i| mesh.vertices[i as usize].y < 0.9));
    mesh.triangles.iter_mut().step_by(3).for_each(|triangle| triangle.swap(0, 1));
    let vertices: Vec<_> = mesh.triangles.as_flattened().iter().map(|&i| mesh.vertices[i as usize]).collect();
    let triangles = (0..mesh.triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let soup = Mesh::new(vertices, triangles);
    assert_is_the_unit_ball(&soup);
    let field = Field::new(&soup, 40).unwrap();
    assert!(field.holes() == 1 && field.distance([0.0, 0.8, 0.0]).0 < 0.0 && field.distance([0.0, 1.1, 0.0]).0 > 0.0);
}

#[test]
fn a_box_whose_edges_lie_on_the_grid_has_the_right_sign_everywhere() {
    let corner = |i: u32| [i & 1, i >> 1 & 1, i >> 2].map(f64::from).into();
    let field = Field::new(&taut_scene::convex_hull(&(0..8).map(corner).collect::<Vec<_>>()), 20).unwrap();
    for cells in (0..16 * 16 * 16).map(|i| [i % 16, i / 16 % 16, i / 256]) {
        let point = Vec3::from(cells.map(|cell| (cell - 2) as f32 * field.cell()));
        let outside = ((point - Vec3::splat(0.5)).abs() - Vec3::splat(0.5)).max_part();
        assert!(outside.abs() < 0.01 || (field.distance(point).0 > 0.0) == (outside > 0.0), "{point}");
    }
}

#[test]
fn nodes_have_the_exact_distance_to_a_box_in_any_order() {
    let corner = |i: u32| [i & 1, i >> 1 & 1, i >> 2].map(f64::from).into();
    let mut mesh = taut_scene::convex_hull(&(0..8).map(corner).collect::<Vec<_>>());
    // Splitting each triangle about its middle, again and again, gives a deep tree and many slivers.
    for _ in 0..5 {
        for [a, b, c] in std::mem::take(&mut mesh.triangles) {
            let middle = mesh.vertices.len() as u32;
            let [p, q, r] = [a, b, c].map(|vertex| mesh.vertices[vertex as usize]);
            mesh.vertices.push((p + q + r) * (1.0 / 3.0));
            mesh.triangles.extend([[a, b, middle], [b, c, middle], [c, a, middle]]);
        }
    }
    let field = Field::new(&mesh, 10).unwrap();
    for index in (0..1000).map(|index| index * 617 % 1000) {
        let point = Vec3::from([index % 10, index / 10 % 10, index / 100].map(|cell| (cell - 2) as f32 * field.cell()));
        let beyond = (point - Vec3::splat(0.5)).abs() - Vec3::splat(0.5);
        let exact = beyond.max(Vec3::ZERO).length() + beyond.max_part().min(0.0);
        // Farther out, a brick may be coarse.
        assert!(exact > field.cell() || (field.distance(point).0 - exact).abs() < 1e-5, "{point}");
    }
}

#[test]
fn a_sheet_becomes_a_shell() {
    let vertices = [[0.0, 0.01, 0.0], [1.0, 0.01, 0.0], [1.0, 0.01, 1.0], [0.0, 0.01, 1.0]].map(Into::into).to_vec();
    let field = Field::new(&Mesh::new(vertices, vec![[0, 1, 2], [0, 2, 3]]), 50).unwrap();
    assert!(field.distance([0.5, 0.01, 0.5]).0 < 0.0);
    assert!(field.distance([0.5, 0.06, 0.5]).1.y > 0.99 && field.distance([0.5, -0.04, 0.5]).1.y < -0.99);
}

#[test]
fn a_field_is_sparse() {
    let field = Field::new(&ball_mesh(1.0), 200).unwrap();
    let empty = field.bytes();
    field.distance([1.0, 0.0, 0.0]);
    assert!(field.bytes() > empty && field.bytes() < 200 * 200 * 200 * 4 / 4);
}
