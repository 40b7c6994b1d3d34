//! Closed meshes are solids.

use std::f64::consts::TAU;

use taut::{BodyDef, ColliderDef, Pose, Quat, Real, Settings, Shape, Vec3};

use crate::support::*;

const PITCH: f64 = 0.002;

/// A closed right-handed V thread, whose other side is a cylinder of radius `back`.
fn thread(root: f64, back: f64, turns: u32, sides: u32) -> Shape {
    // Each row of vertices is one turn of the root or of the crest.
    let last = 2 * turns;
    let top = (turns + 2) as f64 * PITCH;
    let about = |side: u32, radius: f64, z: f64| {
        let angle = TAU * (side % sides) as f64 / sides as f64;
        Vec3::new(radius * angle.cos(), radius * angle.sin(), z).to_real()
    };
    let helix = |side: u32, row: u32| {
        let along = side + row / 2 * sides;
        let z = (0.25 + along as f64 / sides as f64 + 0.5 * (row % 2) as f64) * PITCH;
        about(side, root + 0.6 * PITCH * (row % 2) as f64, z)
    };
    let mut triangles = Vec::new();
    for side in 0..sides {
        let outline = |side: u32| {
            let ends = [about(side, back, top), about(side, back, 0.0)];
            (0..=last).map(|row| helix(side, row)).chain(ends).collect::<Vec<_>>()
        };
        let [from, to] = [outline(side), outline(side + 1)];
        for (k, next) in (0..from.len()).map(|k| (k, (k + 1) % from.len())) {
            triangles.extend([[from[k], to[k], to[next]], [from[k], to[next], from[next]]]);
        }
    }
    // Where each end of the thread steps back by a pitch.
    let [low, high] = [about(0, back, 0.0), about(0, back, top)];
    triangles.extend([0, 1].map(|row| [low, helix(0, row), helix(0, row + 1)]));
    triangles.extend([0, 1].map(|row| [high, helix(0, last + row + 1), helix(0, last + row)]));
    if back > root {
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    let count = triangles.len() as u32;
    let shape =
        Shape::mesh(triangles.into_iter().flatten(), (0..count).map(|k| [3 * k, 3 * k + 1, 3 * k + 2])).unwrap();
    assert!(shape.volume() > 0.0);
    shape
}

#[test]
fn a_nut_spins_down_a_slick_bolt_and_holds_on_a_rough_one() {
    const SECONDS: f64 = 0.4;
    const RATE: f64 = 960.0;
    for friction in [0.0, 0.2] {
        let mut world = world(awake());
        let bolt = ColliderDef::new(thread(0.0068, 0.004, 8, 48)).friction(friction);
        add(&mut world, BodyDef::fixed().at([0.0, 0.0, -3.0 * PITCH]), bolt);
        let nut = ColliderDef::new(thread(0.007, 0.012, 2, 47)).friction(friction);
        let nut = add(&mut world, BodyDef::dynamic(), nut.density(7800.0));
        let mut turned = 0.0;
        for _ in 0..(SECONDS * RATE) as usize {
            world.step((1.0 / RATE) as Real).unwrap();
            turned -= spin(&world, nut).z / RATE;
            assert_near(-position(&world, nut).z, turned * PITCH / TAU, 0.1 * PITCH);
        }
        // The square of a tube's radius of gyration is the mean of its radii's squares.
        let gyration_squared = 0.5 * (0.0076 * 0.0076 + 0.012 * 0.012);
        let free = 0.5 * G * SECONDS * SECONDS * PITCH / TAU / gyration_squared;
        assert_near(turned, if friction > 0.0 { 0.0 } else { free }, 0.15 * free);
    }
}

#[test]
fn a_tower_of_mesh_cubes_stands_flush_or_twisted() {
    for twist in [0.0, 0.003, 0.3] {
        let mut world = world(Settings::default().with_threads(1));
        add(&mut world, BodyDef::fixed().at([0.0, 0.0, -2.0]), cube_mesh(2.0).into());
        let cubes = [0, 1, 2, 3, 4].map(|level| {
            let start = BodyDef::dynamic().at([0.0, 0.0, 0.26 + 0.51 * level as f64]);
            add(
                &mut world,
                start.rotation(Quat::from_axis_angle(Vec3::Z, twist * level as Real)),
                cube_mesh(0.25).into(),
            )
        });
        run(&mut world, 4.0);
        assert_near((position(&world, cubes[4]) - Vec3::new(0.0, 0.0, 2.25)).length(), 0.0, 0.01);
        assert!(world.body(cubes[4]).unwrap().is_asleep(), "{twist}");
    }
}

#[test]
fn a_mesh_glides_over_solid_tiles() {
    for speed in [0.7, 10.0] {
        let mut world = world(awake());
        for tile in 0..24 {
            add(
                &mut world,
                BodyDef::fixed().at([tile as f64, 0.0, -0.5]),
                ColliderDef::new(cube_mesh(0.5)).friction(0.0),
            );
        }
        let start = BodyDef::dynamic().at([0.0, 0.1, 0.25]).linear_velocity([speed, 0.0, 0.0]);
        let slider = add(&mut world, start, ColliderDef::new(cube_mesh(0.25)).friction(0.0));
        for _ in 0..120 {
            world.step(DT).unwrap();
            assert_near(position(&world, slider).z, 0.25, 1e-3);
        }
        assert_near(velocity(&world, slider).x, speed as f64, 0.01 * speed as f64);
    }
}

#[test]
fn a_body_inside_a_solid_mesh_comes_out() {
    let ball = |x: Real| (Pose::new([x, 0.0, 0.0], Quat::IDENTITY), Shape::sphere(0.05).unwrap());
    let shapes = [
        Shape::sphere(0.05),
        Shape::capsule(0.015, 0.05),
        Shape::cuboid([0.1; 3]),
        Shape::compound([ball(-0.05), ball(0.05)]),
        Ok(cube_mesh(0.05)),
    ];
    for shape in shapes.map(Result::unwrap) {
        for block in [BodyDef::fixed(), BodyDef::dynamic()] {
            let mut world = world(Settings::default().with_threads(1));
            floor(&mut world);
            add(&mut world, block.at([0.0, 0.0, 0.5]), cube_mesh(0.5).into());
            let body = add(&mut world, BodyDef::dynamic().at([0.1, 0.05, 0.8]), shape.clone().into());
            run(&mut world, 4.0);
            assert!(position(&world, body).z > 1.01, "{shape:?} at {}", position(&world, body));
        }
    }
}
