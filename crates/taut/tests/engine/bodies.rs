//! Mass, forces, edits and bad input.

use taut::{
    BodyDef, BodyId, BodyKind, ColliderDef, Error, Event, JointDef, Mass, Quat, Real, Settings, Shape, Vec3, World,
};

use crate::support::*;

#[test]
fn mass_is_summed_over_colliders_by_the_parallel_axis_theorem() {
    let mut world = world(awake());
    let body = add(&mut world, BodyDef::dynamic().at([5.0, 0.0, 0.0]), ColliderDef::cuboid([1.0; 3]).density(1.0));
    let second = world.add_collider(body, ColliderDef::cuboid([1.0; 3]).density(3.0).at([2.0, 2.0, 0.0])).unwrap();
    let mass = world.body(body).unwrap().mass();
    assert_near(mass.total(), 4.0, 1e-6);
    assert_near(mass.inertia()[2][2], 4.0 / 6.0 + 0.75 * 8.0, 1e-5);
    assert_near(mass.inertia()[0][1], -0.75 * 4.0, 1e-5);
    assert_near((world.body(body).unwrap().center_of_mass() - Vec3::new(6.5, 1.5, 0.0)).length(), 0.0, 1e-6);
    assert_near((position(&world, body) - Vec3::new(5.0, 0.0, 0.0)).length(), 0.0, 1e-6);
    world.remove_collider(second).unwrap();
    assert_near(world.body(body).unwrap().mass().total(), 1.0, 1e-6);
    assert_near((position(&world, body) - Vec3::new(5.0, 0.0, 0.0)).length(), 0.0, 1e-6);
}

#[test]
fn a_given_mass_wins_over_the_colliders() {
    let mut world = world(awake().with_gravity([0.0; 3]));
    let body =
        add(&mut world, BodyDef::dynamic().mass(Mass::new(2.0, [1e-5, 1.5e-5, 2e-5])), ColliderDef::sphere(0.06));
    for _ in 0..60 {
        world.apply_torque(body, [0.0, 0.0, 1e-4]).unwrap();
        world.apply_force(body, [4.0, 0.0, 0.0]).unwrap();
        world.step(DT).unwrap();
    }
    run(&mut world, 1.0);
    assert_near(spin(&world, body).z, 5.0, 1e-4);
    assert_near(position(&world, body).x, 3.0, 1e-5);
}

#[test]
fn an_impulse_off_centre_gives_momentum_and_angular_momentum() {
    let mut world = world(awake());
    let turned = BodyDef::dynamic().rotation(Quat::from_axis_angle([1.0, 2.0, 3.0], 0.7));
    let body = add(&mut world, turned, ColliderDef::cuboid([1.0, 2.0, 3.0]).density(1.0));
    world.apply_impulse_at(body, [0.0, 12.0, 0.0], [0.5, 0.0, 0.0]).unwrap();
    assert_near(velocity(&world, body).y, 2.0, 1e-6);
    assert_near((world.body(body).unwrap().angular_momentum() - Vec3::Z * 6.0).length(), 0.0, 1e-5);
}

#[test]
fn a_new_centre_of_mass_moves_no_joint() {
    let mut world = world(awake());
    let bob = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, -1.0]), ColliderDef::sphere(0.1));
    let joint = world.add_joint(JointDef::hinge(BodyId::WORLD, bob).at([0.0; 3]).axis(Vec3::Y)).unwrap();
    world.add_collider(bob, ColliderDef::cuboid([0.3, 0.1, 0.2]).at([0.2, 0.1, -0.4])).unwrap();
    let [a, b] = world.joint(joint).unwrap().frames();
    assert_near((a.position - b.position).length(), 0.0, 1e-6);
    assert_near(a.rotation.dot(b.rotation).abs(), 1.0, 1e-6);
}

#[test]
fn a_body_can_change_its_kind() {
    let mut world = world(awake());
    floor(&mut world);
    let lower = cube(&mut world, [0.0, 0.0, 3.0]);
    let upper = cube(&mut world, [0.0, 0.0, 4.0]);
    world.set_body_kind(lower, BodyKind::Fixed).unwrap();
    run(&mut world, 1.0);
    assert_near(position(&world, upper).z, 4.0, 1e-3);
    world.set_body_kind(lower, BodyKind::Dynamic).unwrap();
    run(&mut world, 3.0);
    assert_near(position(&world, upper).z, 1.5, 5e-3);
}

#[test]
fn a_kinematic_body_reaches_the_pose_that_it_is_moved_to() {
    let mut world = world(awake());
    let body = add(&mut world, BodyDef::kinematic(), ColliderDef::sphere(0.1));
    let rotation = Quat::from_axis_angle([1.0, 1.0, 0.0], 1.2);
    world.move_to(body, [1.0, 2.0, 3.0], rotation, DT).unwrap();
    world.step(DT).unwrap();
    assert_near((position(&world, body) - Vec3::new(1.0, 2.0, 3.0)).length(), 0.0, 1e-6);
    assert_near(world.body(body).unwrap().rotation().dot(rotation), 1.0, 1e-6);
}

#[test]
fn a_locked_body_slides_and_never_tips() {
    for mut world in both_solvers(awake()) {
        floor(&mut world);
        let start = BodyDef::dynamic().at([0.0, 0.0, 1.0]).linear_velocity([3.0, 0.0, 0.0]).lock_rotation();
        let post = add(&mut world, start, ColliderDef::cuboid([0.2, 0.2, 2.0]));
        run(&mut world, 2.0);
        assert_near(world.body(post).unwrap().rotation().w, 1.0, 1e-6);
        assert_near(position(&world, post).x, 9.0 / (1.2 * G), 0.01);
    }
}

#[test]
fn removing_a_body_takes_its_joint_and_frees_the_other() {
    let mut world = world(Settings::default());
    let hook = world.add_body(BodyDef::fixed()).unwrap();
    let bob = cube(&mut world, [0.0, 0.0, -1.0]);
    let joint = world.add_joint(JointDef::hinge(hook, bob).at([0.0; 3]).axis(Vec3::Y)).unwrap();
    run(&mut world, 1.0);
    world.remove_body(hook).unwrap();
    assert!(matches!(world.remove_joint(joint), Err(Error::Gone { .. })));
    let heir = world.add_body(BodyDef::fixed()).unwrap();
    assert_eq!(heir.index(), hook.index());
    assert!(world.body(hook).unwrap_err().to_string().starts_with("body 1 is gone"));
    run(&mut world, 1.0);
    assert_near(position(&world, bob).z, -1.0 - G / 2.0, 1e-3);
}

#[test]
fn bad_values_are_named_and_change_nothing() {
    let mut world = world(awake());
    let body = cube(&mut world, [0.0; 3]);
    let collider = world.colliders().next().unwrap().id();
    let before = world.state_hash();
    let nan = Real::NAN;
    let refusals = [
        (world.set_linear_velocity(body, [nan, 0.0, 0.0]).err(), "linear velocity of body 1 is (NaN, 0, 0) m/s"),
        (world.apply_force(body, [0.0, Real::INFINITY, 0.0]).err(), "force of body 1"),
        (world.set_pose(body, [1.0; 3], [0.0; 4]).err(), "rotation of body 1"),
        (world.set_pose(body, [1e300; 3], Quat::IDENTITY).err(), "position of body 1"),
        (world.set_mass(body, Mass::new(-2.0, [1.0; 3])).err(), "mass of body 1 is -2 kg"),
        (world.set_mass(body, Mass::new(2.0, [1.0; 3]).with_products(3.0, 0.0, 0.0)).err(), "inertia of body 1"),
        (world.add_collider(body, ColliderDef::sphere(-0.5)).err(), "sphere radius is -0.5 m"),
        (world.add_collider(body, ColliderDef::sphere(0.5).friction(-1.0)).err(), "friction is -1"),
        (world.add_collider(body, ColliderDef::sphere(0.5).density(1e30)).err(), "mass of body 1"),
        (world.set_collider_pose(collider, [nan; 3], Quat::IDENTITY).err(), "position of collider 0"),
        (world.add_body(BodyDef::dynamic().at([f64::NAN; 3])).err(), "position is (NaN"),
        (world.add_body(BodyDef::fixed().linear_velocity(Vec3::X)).err(), "velocity is not zero"),
        (world.add_joint(JointDef::ball(body, body)).err(), "a joint's body is body 1 twice"),
        (world.add_joint(JointDef::hinge(BodyId::WORLD, body).axis([0.0; 3])).err(), "joint axis"),
        (world.add_joint(JointDef::hinge(BodyId::WORLD, body).limits(1.0, -1.0)).err(), "the range between the limits"),
        (world.remove_body(BodyId::WORLD).err(), "the body is the world itself"),
        (world.step(0.0).err(), "the time step is 0 s"),
        (world.step(nan).err(), "the time step is NaN s"),
        (world.set_settings(awake().with_substeps(0)).err(), "substeps is 0"),
        (World::with_settings(awake().with_iteration_schedule([])).err(), "iterations is 0"),
    ];
    for (refusal, start) in refusals {
        let message = refusal.expect(start).to_string();
        assert!(message.starts_with(start) && message.contains("; "), "{message}");
    }
    assert_eq!(
        (world.state_hash(), world.body_count(), world.colliders().count(), world.joints().count()),
        (before, 1, 1, 0)
    );
}

#[test]
fn a_body_that_diverges_is_isolated_and_the_rest_go_on() {
    let mut world = world(awake());
    world.add_collider(BodyId::WORLD, Shape::plane()).unwrap();
    let good = cube(&mut world, [0.0, 0.0, 0.5]);
    let bad = cube(&mut world, [0.0, 0.0, 1.5]);
    world.add_joint(JointDef::rope(good, bad, 3.0)).unwrap();
    run(&mut world, 0.5);
    (0..2).for_each(|_| world.apply_force(bad, [0.0, 0.0, -Real::MAX]).unwrap());
    world.step(DT).unwrap();
    assert_eq!(world.events(), [Event::Diverged(bad)]);
    run(&mut world, 1.0);
    assert!(world.body(bad).unwrap().has_diverged());
    assert_near(position(&world, good).z, 0.5, 1e-3);
    world.set_pose(bad, [0.0, 0.0, 2.0], Quat::IDENTITY).unwrap();
    run(&mut world, 2.0);
    assert_near(position(&world, bad).z, 0.5, 1e-2);
}

#[test]
fn a_body_is_the_same_whether_its_mass_is_given_before_its_colliders_or_after() {
    let mass = taut::Mass::new(3.0, [0.4, 0.5, 0.6]);
    let [before, after] = [true, false].map(|early| {
        let mut world = world(awake());
        floor(&mut world);
        let body = world.add_body(BodyDef::dynamic().at([0.0, 0.0, 2.0]).mass(mass)).unwrap();
        for part in 0..5 {
            let size = 0.5 / (1 + part) as taut::Real;
            world.add_collider(body, ColliderDef::cuboid([size; 3]).at([0.2 * part as taut::Real, 0.0, size])).unwrap();
        }
        if !early {
            world.set_mass(body, mass).unwrap();
        }
        run(&mut world, 1.5);
        world.state_hash()
    });
    assert_eq!(before, after);
}
