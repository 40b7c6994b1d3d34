//! Every shape in a world, and the shapes that are refused.

use taut::{BodyDef, ColliderDef, Error, Pose, Quat, Real, Settings, Shape, Vec3};

use crate::support::*;

#[track_caller]
fn assert_refused(shape: Result<Shape, Error>, words: &str) {
    let message = shape.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_degenerate_hull_is_refused_with_its_reason() {
    let tiny = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 1e-23);
    assert_refused(Shape::hull([[1.0, 2.0, 3.0]]), "a single point");
    assert_refused(Shape::hull([0.0, 0.1, 0.2, 0.7].map(|t| [t, 2.0 * t, 3.0 * t])), "a line");
    assert_refused(Shape::hull(corners(1.0).take(4)), "flat");
    assert_refused(Shape::hull(tiny), "too small");
    assert_refused(Shape::hull(corners(1.0).take(0)), "empty");
    assert_refused(Shape::hull(corners(1.0).chain([[0.0, Real::NAN, 0.0]])), "hull point 8");
    assert_near(Shape::hull(corners(0.5).cycle().take(800)).unwrap().volume(), 1.0, 1e-12);
}

#[test]
fn a_broken_mesh_is_refused_or_repaired() {
    assert_refused(Shape::mesh(corners(1.0), [[0, 1, 2], [0, 1, 8]]), "mesh triangle 1");
    assert_refused(Shape::mesh([[0.0; 3], [1.0; 3], [Real::INFINITY; 3]], [[0, 1, 2]]), "mesh vertex 2");
    assert_refused(Shape::mesh(corners(1.0), [[0, 1, 1]]), "without area");
    assert_refused(Shape::mesh(corners(1.0), [[0; 3]; 0]), "0 triangles");
    assert_refused(Shape::height_field(3, [1.0; 2], [0.0; 7]), "7 heights");
    assert_refused(Shape::height_field(2, [1.0; 2], [0.0, 0.0, 0.0, Real::NAN]), "row 1, column 1");
    assert_refused(Shape::compound([(Pose::IDENTITY, Shape::plane())]), "compound part 0");
    assert_refused(Shape::cone(1.0, -2.0), "cone length");

    let mut world = world(awake());
    add(&mut world, BodyDef::fixed(), Shape::mesh(corners(1.0), [[4, 4, 7], [4, 5, 7], [4, 7, 6]]).unwrap().into());
    let body = cube(&mut world, [0.0, 0.0, 1.6]);
    run(&mut world, 1.0);
    assert_near(position(&world, body).z, 1.5, 1e-3);
}

#[test]
fn every_shape_comes_to_rest_on_every_floor_at_any_scale_and_place() {
    let mut faults = Vec::new();
    for (scale, x) in [(1.0, 0.0), (1.0, 1e6), (1e-3, 0.0), (500.0, 0.0)] {
        let half = 0.5 * scale;
        let part = |x: Real| (Pose::new([x, 0.0, 0.0], Quat::IDENTITY), cube_mesh(0.5 * scale));
        let shapes = [
            Shape::sphere(half),
            Shape::cuboid([scale; 3]),
            Shape::hull(corners(half)),
            Shape::cylinder(half, scale),
            Shape::cone(half, scale),
            Shape::ellipsoid([scale, 0.8 * scale, half]),
            Ok(cube_mesh(half)),
            Shape::compound([part(-half), part(half)]),
        ];
        let floors = [
            ColliderDef::new(Shape::plane()),
            ColliderDef::new(cube_mesh(4.0 * scale)).at([0.0, 0.0, -4.0 * scale]),
            ColliderDef::new(Shape::cylinder(4.0 * scale, scale).unwrap()).at([0.0, 0.0, -half]),
            ColliderDef::new(Shape::height_field(12, [8.0 * scale; 2], [0.0; 144]).unwrap()),
        ];
        for (index, floor) in floors.iter().enumerate() {
            for shape in shapes.iter().flatten() {
                let mut world = world(Settings::default().with_threads(1).with_gravity([0.0, 0.0, -9.81 * scale]));
                add(&mut world, BodyDef::fixed().at([x, 0.0, 0.0]), floor.clone());
                let rest = Vec3::new(0.3, 0.2, 0.5) * scale as f64 + Vec3::new(x, 0.0, 0.0);
                let start = BodyDef::dynamic().at(rest + Vec3::new(0.0, 0.0, 0.3 * scale as f64));
                let body = add(&mut world, start.rotation(Quat::from_axis_angle(Vec3::Z, 0.4)), shape.clone().into());
                run(&mut world, 2.0);
                let error = (position(&world, body) - rest).length() / scale as f64;
                let asleep = world.body(body).unwrap().is_asleep();
                if error > 0.03 || !asleep {
                    faults.push(format!("{shape:?} on floor {index} x {scale}: off by {error:.1e}, asleep {asleep}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn a_cylinder_rolls_smoothly_over_a_mesh() {
    let mut world = world(awake());
    add(&mut world, BodyDef::fixed(), Shape::height_field(41, [20.0; 2], [0.0; 41 * 41]).unwrap().into());
    let start = BodyDef::dynamic().at([-8.0, 0.1, 0.25]).rotation(Quat::from_arc(Vec3::Z, Vec3::Y));
    let drum = add(
        &mut world,
        start.linear_velocity([3.0, 0.0, 0.0]).angular_velocity([0.0, 12.0, 0.0]),
        Shape::cylinder(0.25, 0.6).unwrap().into(),
    );
    for _ in 0..300 {
        world.step(DT).unwrap();
        assert_near(position(&world, drum).z, 0.25, 5e-4);
    }
    assert!((position(&world, drum) - Vec3::new(7.0, 0.1, 0.25)).length() < 0.03, "{}", position(&world, drum));
}

#[test]
fn a_cone_rolls_in_a_circle_about_its_tip() {
    let mut world = world(awake());
    floor(&mut world);
    let side = Vec3::new(-0.3, 0.0, -1.0);
    let tip = Vec3::Z * 0.5;
    let lying = Quat::from_arc(side, Vec3::X);
    let rate = Vec3::X * 4.0;
    let centre_of_mass = lying.rotate(Vec3::Z * -0.75);
    let start = BodyDef::dynamic().at(-lying.rotate(tip).to_f64()).rotation(lying).angular_velocity(rate);
    let cone =
        add(&mut world, start.linear_velocity(rate.cross(centre_of_mass)), Shape::cone(0.3, 1.0).unwrap().into());
    run(&mut world, 3.0);
    assert_near(world.body(cone).unwrap().pose().transform(tip.to_f64()).length(), 0.0, 0.03);
    assert_near(spin(&world, cone).length(), 4.0, 0.2);
}

#[test]
fn a_heap_of_every_shape_stays_in_a_bowl() {
    let mut world = world(awake());
    let along = |k: usize| 0.5 * k as Real - 6.0;
    let heights = (0..625).map(|k| 0.15 * (along(k % 25) * along(k % 25) + along(k / 25) * along(k / 25)));
    add(&mut world, BodyDef::fixed(), Shape::height_field(25, [12.0; 2], heights).unwrap().into());
    let ball = |x: Real| (Pose::new([x, 0.0, 0.0], Quat::IDENTITY), Shape::sphere(0.2).unwrap());
    let shapes = [
        Shape::capsule(0.2, 0.4),
        Shape::cuboid([0.5, 0.4, 0.3]),
        Shape::hull(corners(0.25).skip(1)),
        Shape::cylinder(0.25, 0.4),
        Shape::cone(0.3, 0.5),
        Shape::ellipsoid([0.35, 0.25, 0.2]),
        Ok(cube_mesh(0.2)),
        Shape::compound([ball(-0.2), ball(0.2)]),
    ];
    let mut random = Random(3);
    let drop = |k: usize| {
        let start = BodyDef::dynamic().at([(k % 3) as f64 - 1.0, (k / 3 % 3) as f64 - 1.0, (k / 9) as f64 + 1.5]);
        add(
            &mut world,
            start.rotation(Quat::from_arc(Vec3::Z, random.vector(-1.0, 1.0))),
            shapes[k % 8].clone().unwrap().into(),
        )
    };
    let bodies: Vec<_> = (0..48).map(drop).collect();
    run(&mut world, 8.0);
    for (k, body) in bodies.into_iter().enumerate() {
        let at = position(&world, body);
        let speed = velocity(&world, body).length();
        // Nothing resists a dumbbell that rolls clear of the heap.
        let rolls = k % 8 == 7 && (speed - 0.2 * spin(&world, body).length()).abs() < 0.02;
        assert!(
            at.z > 0.15 * (at.x * at.x + at.y * at.y) + 0.1 && at.z < 2.0 && (speed < 0.5 || rolls),
            "{at} {speed}"
        );
    }
    let deepest = world
        .contacts()
        .flat_map(|contact| contact.points().to_vec())
        .map(|point| point.separation)
        .fold(0.0, Real::min);
    assert!(deepest > -0.01, "{deepest}");
}

#[test]
fn a_compound_of_thousands_of_parts_rests_level() {
    let mut world = world(awake());
    floor(&mut world);
    let brick = Shape::cuboid([0.1; 3]).unwrap();
    let place = |k: usize| Vec3::new((k % 40) as Real, (k / 40 % 40) as Real, (k / 1600) as Real) * 0.1;
    let raft = Shape::compound((0..4800).map(|k| (Pose::new(place(k), Quat::IDENTITY), brick.clone()))).unwrap();
    let body = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.2]), raft.into());
    run(&mut world, 1.0);
    assert!((position(&world, body) - Vec3::new(0.0, 0.0, 0.05)).length() < 1e-3, "{}", position(&world, body));
    assert_eq!(world.contacts().count(), 1);
}

#[test]
fn eight_thousand_cubes_land_with_no_capacity_to_set() {
    let mut world = world(Settings::default());
    floor(&mut world);
    let place = |k: usize| [k % 20, k / 20 % 20, k / 400].map(|index| 1.1 * index as f64 + 0.6);
    let cubes: Vec<_> = (0..8000).map(|k| cube(&mut world, place(k))).collect();
    run(&mut world, 10.0);
    assert!(cubes.iter().all(|&body| position(&world, body).z > 0.45));
}
