use std::f64::consts::TAU;
use std::sync::Arc;

use taut_scene::{Body, Geometry, Inertial, Part, Pose, Vec3, convex_hull};

use crate::{Dice, assert_near};

fn corners(size: Vec3, pose: Pose) -> Vec<Vec3> {
    let signs = |i: usize| Vec3::from([i & 1, i >> 1 & 1, i >> 2].map(|bit| bit as f64 - 0.5));
    (0..8).map(|i| pose.transform_point(signs(i).zip(size, |sign, side| sign * side))).collect()
}

/// The hull of rings of points, each ring given by its radius and height.
fn lathe(rings: impl IntoIterator<Item = (f64, f64)>) -> Geometry {
    let angles = (0..96).map(|i| f64::from(i) / 96.0 * TAU);
    let ring = |(radius, z): (f64, f64)| angles.clone().map(move |a| Vec3::new(radius * a.cos(), radius * a.sin(), z));
    Geometry::Hull(rings.into_iter().flat_map(ring).collect())
}

#[track_caller]
fn assert_same_mass(found: Inertial, expected: Inertial, share: f64) {
    assert!((found.mass / expected.mass - 1.0).abs() < share, "{found:?} is not {expected:?}");
    assert_near(found.center, expected.center, share);
    for row in 0..3 {
        assert_near(found.inertia.0[row].into(), expected.inertia.0[row], share * expected.inertia.trace());
    }
}

#[test]
fn hull_of_a_turned_box_weighs_as_the_box() {
    let mut dice = Dice(3);
    for _ in 0..50 {
        let size = dice.vector() + Vec3::splat(1.1);
        let pose = dice.pose();
        let hull = Geometry::Hull(corners(size, pose).repeat(3).into());
        assert_same_mass(hull.inertial(7.0), Geometry::cuboid(size).inertial(7.0).transformed(pose), 1e-12);
    }
}

#[test]
fn round_shapes_weigh_and_reach_as_their_fine_hulls() {
    let arc = |stretch: f64, lift: f64| {
        let angles = (0..=32).map(|i| f64::from(i) / 128.0 * TAU);
        angles.flat_map(move |a| [1.0, -1.0].map(|side| (0.3 * a.cos(), side * (lift + stretch * a.sin()))))
    };
    let pairs = [
        (Geometry::Cylinder { radius: 0.3, length: 1.0 }, lathe([(0.3, -0.5), (0.3, 0.5)])),
        (Geometry::Cone { radius: 0.3, length: 1.0 }, lathe([(0.3, -0.5), (0.0, 0.5)])),
        (Geometry::Capsule { radius: 0.3, length: 1.0 }, lathe(arc(0.3, 0.5))),
        (Geometry::Ellipsoid { radii: Vec3::new(0.3, 0.3, 0.7) }, lathe(arc(0.7, 0.0))),
    ];
    let pose = Dice(4).pose();
    for (exact, hull) in pairs {
        assert_same_mass(hull.inertial(1.0), exact.inertial(1.0), 3e-3);
        let exact = exact.bounds(pose).unwrap();
        let hull = hull.bounds(pose).unwrap();
        assert_near(hull.min, exact.min, 1e-3);
        assert_near(hull.max, exact.max, 1e-3);
    }
}

#[test]
fn two_halves_weigh_as_the_whole() {
    let half = |x| Part::new(Pose::at([x, 0.0, 0.0]), Geometry::cuboid([1.0, 3.0, 4.0]));
    let halves = Geometry::Compound([half(-0.5), half(0.5)].into());
    let whole = Geometry::cuboid([2.0, 3.0, 4.0]).inertial(1.0);
    assert_eq!((whole.mass, whole.inertia.0[0][0]), (24.0, 50.0));
    assert_same_mass(halves.inertial(1.0), whole, 1e-14);
}

#[test]
fn open_and_inverted_meshes_still_have_their_volume() {
    let cube = convex_hull(&corners(Vec3::splat(2.0), Pose::IDENTITY));
    let mut open = cube.clone();
    let mut inverted = cube;
    open.triangles.pop();
    inverted.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    for mesh in [open, inverted] {
        assert_same_mass(Geometry::Mesh(Arc::new(mesh)).inertial(1.0), Geometry::cuboid([2.0; 3]).inertial(1.0), 1e-14);
    }
}

#[test]
fn hull_holds_every_point_of_a_lattice_full_of_ties() {
    let mut dice = Dice(5);
    for _ in 0..30 {
        let points: Vec<Vec3> = (0..60).map(|_| (dice.vector() * 2.0).to_array().map(f64::round).into()).collect();
        let hull = convex_hull(&points);
        assert_eq!(hull.triangles.len(), 2 * hull.vertices.len() - 4);
        for [a, b, c] in hull.triangles.iter().map(|triangle| triangle.map(|i| hull.vertices[i as usize])) {
            assert!(points.iter().all(|&point| (b - a).cross(c - a).dot(point - a) <= 0.0));
        }
    }
}

#[test]
fn flat_points_have_no_hull() {
    for points in [&[][..], &[Vec3::X; 5], &[Vec3::X, Vec3::Y, Vec3::ZERO, Vec3::X + Vec3::Y], &[Vec3::splat(f64::NAN)]]
    {
        assert!(convex_hull(points).triangles.is_empty());
    }
}

#[test]
fn bad_size_is_named_with_its_body() {
    let error = Body::dynamic("ball").with_collider(Geometry::Sphere { radius: -0.5 }).validate().unwrap_err();
    assert_eq!(error.to_string(), "body `ball`: sphere collider: radius is -0.5; give a finite number above zero");
}
