//! Fast bodies hit what is in their way, and nothing else.

use taut::{BodyDef, Ccd, ColliderDef, Pose, Quat, Real, Shape, Vec3, World};

use crate::support::*;

fn weightless() -> World {
    world(awake().with_gravity(Vec3::ZERO))
}

/// Shapes that reach `size` from their centre along z, and not much more along any other line.
fn missiles(size: Real) -> [Shape; 8] {
    let points = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z].map(|axis| axis * size);
    let faces = [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    let ball = |z: Real| (Pose::new([0.0, 0.0, z], Quat::IDENTITY), Shape::sphere(0.5 * size).unwrap());
    let shapes = [
        Shape::sphere(size),
        Shape::capsule(0.5 * size, size),
        Shape::cuboid([size, size, 2.0 * size]),
        Shape::hull(points),
        Shape::cylinder(0.6 * size, 2.0 * size),
        Shape::ellipsoid([0.5 * size, 0.7 * size, size]),
        Shape::mesh(points, faces),
        Shape::compound([ball(0.5 * size), ball(-0.5 * size)]),
    ];
    shapes.map(Result::unwrap)
}

#[test]
fn no_missile_passes_a_thin_wall_at_any_speed_or_scale() {
    let mut random = Random(1);
    let mut faults = Vec::new();
    for scale in [0.1, 1.0, 300.0] {
        let corners = [[0.0, -1.0, -1.0], [0.0, 1.0, -1.0], [0.0, 1.0, 1.0], [0.0, -1.0, 1.0]];
        let sheet =
            Shape::mesh(corners.map(|corner| Vec3::from(corner) * (100.0 * scale)), [[0, 1, 2], [0, 2, 3]]).unwrap();
        let plate = Shape::cuboid(Vec3::new(0.005, 200.0, 200.0) * scale).unwrap();
        for (wall, body) in [(&sheet, BodyDef::fixed()), (&plate, BodyDef::fixed()), (&plate, BodyDef::dynamic())] {
            for shape in missiles(0.01 * scale) {
                for speed in [3.0, 40.0, 500.0] {
                    let mut world = weightless();
                    let target = add(&mut world, body.clone(), wall.clone().into());
                    let aim = Vec3::new(1.0, random.between(-0.5, 0.5) as Real, 0.1) * (speed * scale);
                    let start = BodyDef::dynamic().at((aim * (-DT * random.between(2.0, 3.0) as Real)).to_f64());
                    let start = start.rotation(Quat::from_arc(Vec3::Z, random.vector(-1.0, 1.0)));
                    let missile = add(
                        &mut world,
                        start.linear_velocity(aim).angular_velocity(random.vector(-20.0, 20.0)),
                        shape.clone().into(),
                    );
                    run(&mut world, 0.2);
                    if position(&world, missile).x > position(&world, target).x {
                        faults.push(format!("{shape:?} through {wall:?} at {speed} x {scale}"));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn a_near_miss_changes_nothing() {
    let mut random = Random(2);
    let mut faults = Vec::new();
    for scale in [0.01, 1.0, 1e3] {
        for (index, shape) in missiles(0.1 * scale).into_iter().enumerate() {
            for speed in [0.5, 2.0, 20.0, 300.0] {
                for block in &missiles(0.5 * scale)[index % 2..][..7] {
                    let mut world = weightless();
                    add(&mut world, BodyDef::fixed(), block.clone().into());
                    let lead = 0.4 + speed as f64 * random.between(1.0, 2.0) / 60.0;
                    let start = BodyDef::dynamic().at(Vec3::new(-lead, 0.0, 0.602) * scale as f64);
                    let missile =
                        add(&mut world, start.linear_velocity([speed * scale, 0.0, 0.0]), shape.clone().into());
                    run(&mut world, 2.0 * lead / speed as f64);
                    let change = (velocity(&world, missile) / (speed * scale) as f64 - Vec3::X.to_f64()).length();
                    if change > 1e-4 {
                        faults.push(format!("{shape:?} past {block:?} at {speed} x {scale}: {change:.1e}"));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn a_spinning_rod_hits_a_post_at_any_rate() {
    for rate in [10.0, 40.0, 150.0, 400.0] {
        for phase in 0..10 {
            let mut world = weightless();
            add(&mut world, BodyDef::fixed().at([0.8, 0.0, 0.0]), ColliderDef::cuboid([0.02, 0.02, 1.0]));
            let lead = (rate * DT * (1.0 + 0.1 * phase as Real)).min(1.0 + 0.2 * phase as Real);
            let start =
                BodyDef::dynamic().rotation(Quat::from_axis_angle(Vec3::Z, -lead)).angular_velocity([0.0, 0.0, rate]);
            let rod = add(&mut world, start, ColliderDef::cuboid([2.0, 0.02, 0.02]));
            run(&mut world, (lead / rate) as f64 + 1.6 / 60.0);
            assert!(velocity(&world, rod).length() > 0.1 * rate as f64, "{rate} rad/s, phase {phase}");
        }
    }
}

#[test]
fn a_ball_that_is_struck_hard_does_not_pass_the_wall_behind_it() {
    for shape in missiles(0.05) {
        let mut world = weightless();
        add(&mut world, BodyDef::fixed().at([0.5, 0.0, 0.0]), ColliderDef::cuboid([0.01, 40.0, 40.0]));
        let struck = add(&mut world, BodyDef::dynamic(), ColliderDef::new(shape.clone()).restitution(1.0));
        let cue = BodyDef::dynamic().at([-2.0, 0.0, 0.0]).linear_velocity([200.0, 0.0, 0.0]);
        let cue = add(&mut world, cue, ColliderDef::cuboid([0.1; 3]).restitution(1.0));
        run(&mut world, 0.2);
        assert!(position(&world, struck).x < 0.5 && position(&world, cue).x < 0.5, "{shape:?}");
    }
}

#[test]
fn a_discrete_body_is_found_only_within_its_margin() {
    for (margin, passes) in [(0.0, true), (20.0, false)] {
        let mut world = weightless();
        add(&mut world, BodyDef::fixed(), ColliderDef::cuboid([0.01, 2.0, 2.0]));
        let start = BodyDef::dynamic().at([-4.0, 0.0, 0.0]).linear_velocity([500.0, 0.0, 0.0]);
        let bullet =
            add(&mut world, start.ccd(Ccd::Discrete).speculative_margin(0.0, margin), ColliderDef::sphere(0.01));
        run(&mut world, 0.1);
        assert_eq!(position(&world, bullet).x > 0.0, passes);
    }
}

#[test]
fn a_load_rides_inside_a_fast_drum() {
    for solver in [taut::Solver::Iterative, taut::Solver::Direct] {
        for load in [ColliderDef::sphere(0.15), ColliderDef::cuboid([0.3; 3])] {
            let mut world = world(awake().with_solver(solver));
            let drum = world.add_body(BodyDef::kinematic().angular_velocity(Vec3::Y * 12.0)).unwrap();
            for side in [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z] {
                let size = if side.x == 0.0 { [2.1, 20.0, 0.1] } else { [0.1, 20.0, 2.1] };
                world.add_collider(drum, ColliderDef::cuboid(size).at(side)).unwrap();
            }
            let load = add(&mut world, BodyDef::dynamic().at([0.1, 0.0, -0.6]), load);
            run(&mut world, 3.0);
            let inside = world.body(drum).unwrap().pose().rotation.inverse().rotate(position(&world, load));
            assert_near(inside.x.abs().max(inside.z.abs()), 0.79, 0.02);
        }
    }
}

#[test]
fn boxes_that_a_bullet_scatters_stay_in_a_room_with_thin_walls() {
    let mut random = Random(4);
    for trial in 0..60 {
        let mut world = world(awake());
        for (axis, side) in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let wall = ColliderDef::cuboid(Vec3::splat(4.06) - axis * 4.03);
            add(&mut world, BodyDef::fixed(), wall.at(axis * (side * 2.015)));
        }
        let mut bodies = Vec::new();
        for (y, level) in [-0.152, 0.152].into_iter().flat_map(|y| (0..5).map(move |level| (y, f64::from(level)))) {
            let def = BodyDef::dynamic().at([0.0, y, 0.3 * level - 1.85]);
            bodies.push(add(&mut world, def, ColliderDef::cuboid([0.3; 3]).mass(1.0)));
        }
        let aim = Vec3::new(150.0, 0.0, 45.0) + random.vector(-25.0, 25.0);
        let bullet = BodyDef::dynamic().at([-1.6, 0.0, -1.5]).linear_velocity(aim);
        bodies.push(add(&mut world, bullet, ColliderDef::cuboid([0.1; 3]).mass(8.0)));
        run(&mut world, 0.15);
        assert!(bodies.iter().all(|&body| position(&world, body).abs().max_part() < 2.0), "trial {trial}");
    }
}
