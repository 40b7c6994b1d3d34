//! Building and weighing shapes.

use super::oracle::{KINDS, Solid};
use super::*;
use crate::collision::shape::{Kind, MassProperties};
use crate::precision::PI;

fn counts(shape: &Shape) -> (usize, usize) {
    let Kind::Hull(hull) = &shape.0 else { panic!("{shape:?} is no hull") };
    (hull.vertices.len(), hull.faces.len())
}

fn assert_alike(a: MassProperties, b: MassProperties, tolerance: f64) {
    let probe = Vec3::new(0.3, -0.5, 0.8);
    assert!((a.volume / b.volume - 1.0).abs() < tolerance && (a.centre - b.centre).length() < tolerance, "{a:?} {b:?}");
    assert!((a.inertia * probe - b.inertia * probe).length() < tolerance * b.inertia.trace(), "{a:?} {b:?}");
}

#[test]
fn curved_shapes_weigh_what_fine_hulls_of_them_do_and_fill_their_bounds() {
    let mut dice = Dice(5);
    for kind in 0..KINDS {
        let solid = Solid::random(kind, 1.0, &mut dice);
        let piece = solid.shape.piece(0);
        let turn = dice.rotation();
        let (low, high) = solid.shape.bounds(turn);
        for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
            let reach = |n: Vec3| solid.reach(Pose::new(Vec3::ZERO, turn), n.to_f64()) as Real;
            assert!((high.dot(axis) - reach(axis)).abs() + (low.dot(axis) + reach(-axis)).abs() < 1e-5, "{kind}");
        }
        if solid.shape.volume() > 0.0 {
            let hull = Shape::hull((0..1500).map(|_| dice.direction()).map(|n| piece.support(n) + n * piece.radius));
            assert_alike(hull.unwrap().mass_properties(), solid.shape.mass_properties(), 0.025);
        }
    }
}

#[test]
fn a_box_weighs_the_same_as_a_hull_a_mesh_and_two_halves() {
    let half = Vec3::new(1.0, 0.5, 0.25);
    let turn = Quat::from_axis_angle(Vec3::Z, 0.5 * PI);
    let halves = [-0.5, 0.5].map(|x| (Pose::new([x, 0.0, 0.0], turn), Shape::cuboid([1.0, 1.0, 0.5]).unwrap()));
    let inside_out = box_mesh(half.scaled(Vec3::new(1.0, -1.0, 1.0)));
    for shape in [Shape::hull(corners(half)).unwrap(), box_mesh(half), inside_out, Shape::compound(halves).unwrap()] {
        assert_alike(shape.mass_properties(), Shape::cuboid(half * 2.0).unwrap().mass_properties(), 1e-6);
    }
    let (vertices, triangles) = grid(4, 1.0, |x, y| x * x + y * y);
    assert_eq!(Shape::mesh(vertices, triangles).unwrap().volume(), 0.0);
}

#[test]
fn nearly_coplanar_faces_merge() {
    let mut dice = Dice(6);
    let turn = dice.rotation();
    let lattice = (0..125).map(|k| Vec3::new((k % 5) as Real, (k / 5 % 5) as Real, (k / 25) as Real));
    assert_eq!(counts(&Shape::hull(lattice.map(|point| turn.rotate(point))).unwrap()), (8, 6));
    let rough = corners(Vec3::splat(1.0)).into_iter().map(|corner| corner + dice.vector(-2e-4, 2e-4));
    assert_eq!(counts(&Shape::hull(rough).unwrap()), (8, 6));
    let spoke = |k: u32| Quat::from_axis_angle(Vec3::Z, (k / 2) as Real * PI / 32.0).rotate(Vec3::X);
    assert_eq!(counts(&Shape::hull((0..128).map(|k| spoke(k) + Vec3::Z * (k % 2) as Real)).unwrap()), (128, 66));
}

#[test]
fn a_face_budget_is_met_and_keeps_most_of_the_volume() {
    let mut dice = Dice(7);
    let points: Vec<Vec3> = (0..500).map(|_| dice.direction()).collect();
    for (budget, kept) in [(4, 0.05), (20, 0.5), (100, 0.85)] {
        let hull = Shape::simplified_hull(points.clone(), budget).unwrap();
        assert!(
            (budget - 2..=budget).contains(&counts(&hull).1) && hull.volume() > kept * 4.18,
            "{hull:?} {}",
            hull.volume()
        );
    }
    assert_eq!(counts(&Shape::simplified_hull(corners(Vec3::splat(0.5)), 6).unwrap()), (8, 6));
}

#[test]
fn awkward_clouds_give_hulls_that_hold_every_point_and_can_be_stored() {
    let mut dice = Dice(8);
    for case in 0..300 {
        let turn = dice.rotation();
        let squash = [[1.0, 1.0, 1.0], [1.0, 1.0, 1e-3], [1.0, 1e-3, 1e-3]][case % 3];
        let noise = [0.0, 1e-7, 1e-5, 1e-3][case / 3 % 4];
        let offset = [0.0, 20.0][case / 12 % 2];
        let mut point = || Vec3::from(dice.vector(-2.5, 2.5).to_array().map(Real::round)) + dice.vector(-noise, noise);
        let points: Vec<Vec3> =
            (0..80).map(|_| turn.rotate(point().scaled(squash.into())) + Vec3::X * offset).collect();
        let shape = Shape::hull(points.clone()).unwrap();
        let Kind::Hull(hull) = &shape.0 else { unreachable!() };
        for face in &hull.faces {
            assert!(
                points.iter().all(|point| point.dot(face.normal) < face.offset + 5e-3 * hull.extent.thickness + 2e-5),
                "{case}"
            );
        }
        let triangles: Vec<_> = hull.triangles.iter().map(|corners| corners.map(u32::from)).collect();
        assert_eq!(Shape::stored_hull(hull.vertices.clone(), &triangles).as_ref(), Ok(&shape), "{case}");
    }
}
