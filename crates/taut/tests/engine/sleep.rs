//! Bodies fall asleep at rest, and wake for every cause.

use std::f64::consts::TAU;

use taut::{
    Axis, BodyDef, BodyId, ColliderDef, Drive, Event, JointDef, Mass, Quat, Real, Settings, Snapshot, Stiffness, Vec3,
    World,
};

use crate::support::*;

fn asleep(world: &World, body: BodyId) -> bool {
    world.body(body).unwrap().is_asleep()
}

fn first_collider(world: &World) -> taut::ColliderId {
    world.colliders().next().unwrap().id()
}

/// A slab and a cube asleep on it.
fn sleeping_cube() -> (World, BodyId, BodyId) {
    let mut world = World::new();
    let slab = floor(&mut world);
    let block = cube(&mut world, [0.0, 0.0, 0.5]);
    run(&mut world, 1.0);
    assert!(asleep(&world, block));
    (world, slab, block)
}

#[test]
fn a_stack_sleeps_and_then_costs_nothing() {
    let mut world = World::new();
    floor(&mut world);
    let boxes = pyramid(&mut world, 6, 0.0);
    run(&mut world, 3.0);
    assert!(boxes.iter().all(|&block| asleep(&world, block)));
    assert_eq!((world.report().awake_bodies, world.report().constraints), (0, 0));
}

#[test]
fn losing_its_support_in_any_way_wakes_a_body() {
    let removals: [fn(&mut World, BodyId); 4] = [
        |world, slab| world.remove_body(slab).unwrap(),
        |world, slab| world.set_pose(slab, [0.0, 0.0, -100.0], Quat::IDENTITY).unwrap(),
        |world, _| world.remove_collider(first_collider(world)).unwrap(),
        |world, _| world.set_filter(first_collider(world), taut::Filter::NONE).unwrap(),
    ];
    for remove in removals {
        let (mut world, slab, block) = sleeping_cube();
        remove(&mut world, slab);
        run(&mut world, 1.0);
        assert_near(position(&world, block).z, 0.5 - G / 2.0, 1e-3);
    }
}

#[test]
fn a_new_gravity_wakes_everything() {
    let mut world = world(Settings::default().with_gravity([0.0; 3]));
    let ball = add(&mut world, BodyDef::dynamic(), ColliderDef::sphere(0.1));
    run(&mut world, 1.0);
    assert!(asleep(&world, ball));
    world.set_gravity([0.0, 0.0, -9.81]).unwrap();
    run(&mut world, 1.0);
    assert_near(position(&world, ball).z, -G / 2.0, 1e-4);
}

#[test]
fn a_slow_drift_through_space_never_sleeps() {
    let mut world = world(Settings::default().with_gravity([0.0; 3]));
    let ball = add(&mut world, BodyDef::dynamic().linear_velocity([1e-4, 0.0, 0.0]), ColliderDef::sphere(1.0));
    run(&mut world, 5.0);
    assert_near(position(&world, ball).x, 5e-4, 1e-8);
}

#[test]
fn a_slowly_rising_anchor_lifts_its_sleeping_bob() {
    let mut world = World::new();
    let anchor = world.add_body(BodyDef::kinematic()).unwrap();
    let bob = cube(&mut world, [0.0, 0.0, -1.0]);
    world.add_joint(JointDef::ball(anchor, bob).at([0.0; 3])).unwrap();
    run(&mut world, 2.0);
    assert!(asleep(&world, bob));
    world.set_linear_velocity(anchor, [0.0, 0.0, 0.01]).unwrap();
    run(&mut world, 10.0);
    assert_near(position(&world, bob).z, -0.9, 1e-3);
    world.set_linear_velocity(anchor, [0.0; 3]).unwrap();
    run(&mut world, 2.0);
    assert!(asleep(&world, bob));
}

#[test]
fn a_motor_target_wakes_its_wheel_and_keeps_it_awake() {
    for speed in [5.0, 1e-3] {
        let mut world = World::new();
        let wheel = world.add_body(BodyDef::dynamic().mass(Mass::new(1.0, [0.1; 3]))).unwrap();
        let axle = world.add_joint(JointDef::hinge(BodyId::WORLD, wheel)).unwrap();
        run(&mut world, 1.0);
        assert!(asleep(&world, wheel));
        world.set_drive(axle, Axis::AboutZ, Drive::FREE.with_velocity(speed).with_max_force(10.0)).unwrap();
        for seconds in [0.1, 2.0] {
            run(&mut world, seconds);
            assert_near(spin(&world, wheel).z, speed as f64, 1e-5);
        }
    }
}

#[test]
fn a_blow_wakes_a_sleeper_in_time_to_take_its_momentum() {
    let (mut world, _, block) = sleeping_cube();
    let start = BodyDef::dynamic().at([-1.05, 0.0, 0.5]).linear_velocity([10.0, 0.0, 0.0]).gravity_scale(0.0);
    add(&mut world, start, ColliderDef::cuboid([1.0, 0.9, 0.9]).density(1000.0 / 0.81));
    world.step(DT).unwrap();
    assert_eq!(world.events(), [Event::Woke(block)]);
    assert_near(velocity(&world, block).x, 5.0, 0.3);
}

#[test]
fn a_fixed_body_put_inside_a_sleeper_wakes_it() {
    let (mut world, _, block) = sleeping_cube();
    add(&mut world, BodyDef::fixed().at([0.9, 0.0, 0.5]), ColliderDef::cuboid([1.0; 3]));
    run(&mut world, 2.0);
    assert!(position(&world, block).x < -0.099);
}

#[test]
fn a_belt_that_starts_wakes_its_load() {
    let (mut world, _, block) = sleeping_cube();
    let belt = first_collider(&world);
    world.set_material(belt, taut::Material::default().with_surface_velocity([0.005, 0.0, 0.0])).unwrap();
    run(&mut world, 4.0);
    assert_near(position(&world, block).x, 0.02, 1e-3);
}

/// Steps for this long, and fails as soon as the body sleeps.
#[track_caller]
fn run_awake(world: &mut World, body: BodyId, seconds: f64) {
    for step in 0..(seconds * 60.0).round() as usize {
        world.step(DT).unwrap();
        assert!(!asleep(world, body), "it fell asleep in step {step}");
    }
}

/// A wheel of 0.1 kg·m² on a hinge, under gravity.
fn wheel(axis: Vec3, speed: Real, drive: Drive) -> (World, BodyId) {
    let mut world = World::new();
    let def = BodyDef::dynamic().mass(Mass::new(1.0, [0.1; 3])).angular_velocity(axis * speed);
    let wheel = add(&mut world, def, ColliderDef::sphere(0.1));
    world.add_joint(JointDef::hinge(BodyId::WORLD, wheel).axis(axis).drive(Axis::AboutZ, drive)).unwrap();
    (world, wheel)
}

/// A ball that rolls at this speed up a slope, in rad, along x.
fn ball_on_slope(radius: Real, slope: f64, speed: f64) -> (World, BodyId) {
    let mut world = world(Settings::default().with_gravity(Vec3::new(-G * slope, 0.0, -G).to_real()));
    floor(&mut world);
    let rolling = BodyDef::dynamic()
        .linear_velocity(Vec3::X * speed as Real)
        .angular_velocity(Vec3::Y * (speed as Real / radius));
    let ball = add(&mut world, rolling.at([0.0, 0.0, radius as f64]), ColliderDef::sphere(radius));
    (world, ball)
}

#[test]
fn a_faint_torque_keeps_a_wheel_awake() {
    for (axis, torque) in [(Vec3::Y, 1e-3), (Vec3::Z, 1e-3), (Vec3::Y, 1e-6), (Vec3::Z, 1e-5)] {
        let (mut world, wheel) = wheel(axis, 0.0, Drive::FREE.with_force(torque));
        run_awake(&mut world, wheel, 10.0);
        assert_near(spin(&world, wheel).length() / torque as f64, 100.0, 1.0);
    }
}

#[test]
fn a_frictionless_wheel_coasts_on_however_slowly() {
    for (axis, speed) in [(Vec3::Y, 1e-2), (Vec3::Z, 1e-3), (Vec3::Y, 1e-5)] {
        let (mut world, wheel) = wheel(axis, speed, Drive::FREE);
        run_awake(&mut world, wheel, 20.0);
        assert_near(spin(&world, wheel).length() / speed as f64, 1.0, 0.01);
    }
}

#[test]
fn slow_motion_stays_awake_when_the_step_varies() {
    let mut random = Random(3);
    for (speed, torque) in [(1e-3, 0.0), (-1e-3, 1e-5)] {
        let (mut world, wheel) = wheel(Vec3::Y, speed, Drive::FREE.with_force(torque));
        world.set_gravity([0.0; 3]).unwrap();
        for _ in 0..600 {
            world.step(random.between(0.005, 0.06) as Real).unwrap();
            assert!(!asleep(&world, wheel));
        }
    }
}

#[test]
fn a_ball_rolls_back_down_a_faint_slope_from_any_start() {
    for (radius, slope) in [(0.1, 1e-2), (0.1, 1e-4), (1.0, 1e-4), (0.1, 1e-5)] {
        let acceleration = 5.0 / 7.0 * G * slope;
        for time_to_top in [0.0, 0.7, 1.03, 2.5] {
            let (mut world, ball) = ball_on_slope(radius, slope, acceleration * time_to_top);
            run_awake(&mut world, ball, time_to_top + 3.0);
            assert_near(velocity(&world, ball).x / acceleration, -3.0, 0.1);
        }
    }
}

#[test]
fn a_slow_ball_rolls_on_after_it_glances_off_a_wall() {
    for gap in [0.0050, 0.0051, 0.0052, 0.0053] {
        let (mut world, ball) = ball_on_slope(0.5, 0.0, 0.004);
        let normal = Vec3::new(-1.0, 0.5, 0.0).normalized();
        let wall = ColliderDef::plane().axis(normal).at(normal * -(0.5 + gap)).friction(0.0);
        world.add_collider(BodyId::WORLD, wall).unwrap();
        run_awake(&mut world, ball, 5.0);
        assert!(velocity(&world, ball).y > 5e-4);
    }
}

/// A cube on a slope along x, with this friction.
fn cube_on_slope(slope: f64, friction: Real, speed: Real) -> (World, BodyId) {
    let mut world = world(Settings::default().with_gravity(Vec3::new(G * slope, 0.0, -G).to_real()));
    add(&mut world, BodyDef::fixed(), slab().friction(friction));
    let def = BodyDef::dynamic().at([0.0, 0.0, 0.5]).linear_velocity([speed, 0.0, 0.0]);
    let block = add(&mut world, def, ColliderDef::cuboid([1.0; 3]).friction(friction));
    (world, block)
}

#[test]
fn a_slow_slide_goes_on_until_friction_ends_it() {
    for (slope, friction, speed) in [(0.0, 0.0, 1e-3), (0.0, 1e-4, 0.01), (0.2001, 0.2, 1e-3)] {
        let (mut world, block) = cube_on_slope(slope, friction, speed);
        run_awake(&mut world, block, 8.0);
    }
    let (mut world, block) = cube_on_slope(0.0, 1e-4, 0.01);
    run(&mut world, 12.0);
    assert!(asleep(&world, block));
    assert_near(position(&world, block).x, 0.01 * 0.01 / (2.0 * 1e-4 * G), 1e-3);
}

/// A beam on a hinge about y, with its centre of mass `height` above it.
fn beam(height: f64, tilt: f64) -> (World, BodyId, taut::JointId) {
    let mut world = World::new();
    let center = [height * tilt.sin(), 0.0, height * tilt.cos()];
    let def = BodyDef::dynamic().at(center).mass(Mass::new(1.0, [1e-4, 0.1, 0.1]));
    let beam = add(&mut world, def, ColliderDef::cuboid([1.0, 0.02, 0.02]));
    let hinge = world.add_joint(JointDef::hinge(BodyId::WORLD, beam).at([0.0; 3]).axis(Vec3::Y)).unwrap();
    (world, beam, hinge)
}

#[test]
fn a_slow_balance_swings_through_its_turning_points() {
    for (period, swing) in [(8.0, 0.1), (4.0, 0.002), (60.0, 0.01)] {
        let (mut world, beam, hinge) = beam(-0.1 * (TAU / period).powi(2) / G, swing);
        run_awake(&mut world, beam, 1.25 * period);
        assert_near(world.joint(hinge).unwrap().position(Axis::AboutZ) / swing, -1.0, 0.1);
    }
}

#[test]
fn a_body_that_is_barely_off_balance_topples() {
    let (mut world, beam, hinge) = beam(0.05, 1e-5);
    run_awake(&mut world, beam, 6.0);
    assert!(world.joint(hinge).unwrap().position(Axis::AboutZ) > 0.5);
}

#[test]
fn a_slow_servo_arrives_before_it_sleeps() {
    for lag in [0.5, 5.0] {
        let gains = Stiffness::Physical { stiffness: 1.0, damping: lag };
        let (mut world, wheel) = wheel(Vec3::Y, 0.0, Drive::FREE.with_position(0.05).with_servo_stiffness(gains));
        run(&mut world, 20.0 * lag as f64);
        assert!(asleep(&world, wheel));
        assert_near(world.joints().next().unwrap().position(Axis::AboutZ), 0.05, 1e-3);
    }
}

#[test]
fn a_body_that_shakes_in_its_place_sleeps() {
    // An undamped spring of 11 Hz, with a swing of 0.07 % of the ball's radius and a speed of 5 cm/s.
    let mut world = world(Settings::default().with_gravity([0.0; 3]).with_substeps(200));
    let shaking = BodyDef::dynamic().linear_velocity([0.0, 0.0, 0.05]);
    let ball = add(&mut world, shaking, ColliderDef::sphere(1.0).mass(1.0));
    let spring = Drive::FREE.with_spring(0.0, Stiffness::Physical { stiffness: 4800.0, damping: 0.0 });
    world.add_joint(JointDef::slider(BodyId::WORLD, ball).drive(Axis::Z, spring)).unwrap();
    run(&mut world, 1.0);
    assert!(asleep(&world, ball));
}

#[test]
fn a_copy_from_any_step_falls_asleep_in_the_same_step() {
    let mut world = World::new();
    floor(&mut world);
    let top = *pyramid(&mut world, 5, 0.0).last().unwrap();
    let mut copies = Vec::new();
    while !asleep(&world, top) {
        assert!(copies.len() < 90, "it is still awake");
        copies.push(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().into_world());
        world.step(DT).unwrap();
        for copy in &mut copies {
            copy.step(DT).unwrap();
            assert_eq!((asleep(copy, top), copy.state_hash()), (asleep(&world, top), world.state_hash()));
        }
    }
}

#[test]
fn small_rough_things_that_are_thrown_down_all_fall_asleep() {
    let mut random = Random(5);
    let mut world = World::new();
    floor(&mut world);
    let rough = taut::Material::default().with_rolling_resistance(0.1).with_spinning_resistance(0.1);
    for index in 0..400 {
        let size = random.vector(0.012, 0.04);
        let shape = if index % 2 == 0 { ColliderDef::cuboid(size) } else { ColliderDef::sphere(0.5 * size.x) };
        let def = BodyDef::dynamic().at([f64::from(index % 20), f64::from(index / 20), 0.1]).group(0);
        let thrown = def.linear_velocity(random.vector(-1.0, 1.0)).angular_velocity(random.vector(-10.0, 10.0));
        add(&mut world, thrown, shape.material(rough));
    }
    run(&mut world, 6.0);
    assert_eq!(world.report().awake_bodies, 0);
}

#[test]
fn tiny_cylinders_that_rock_faster_than_a_step_come_to_rest() {
    let mut random = Random(9);
    let mut world = World::new();
    floor(&mut world);
    let rough = taut::Material::default().with_rolling_resistance(0.1).with_spinning_resistance(0.1);
    for index in 0..300 {
        let radius = random.between(0.002, 0.003) as Real;
        let def = BodyDef::dynamic().at([f64::from(index % 20), f64::from(index / 20), 0.0044]);
        let rocking = def.linear_velocity(random.vector(-0.05, 0.05)).angular_velocity(random.vector(-10.0, 10.0));
        add(&mut world, rocking, ColliderDef::cylinder(radius, 0.0087).material(rough));
    }
    run(&mut world, 8.0);
    assert_eq!(world.report().awake_bodies, 0);
}
