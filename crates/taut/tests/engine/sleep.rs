//! Bodies fall asleep at rest, and wake for every cause.

use taut::{Axis, BodyDef, BodyId, ColliderDef, Drive, Event, JointDef, Mass, Quat, Settings, World};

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
