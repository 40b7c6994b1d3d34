//! Bodies follow their components, and the components follow the bodies.

use std::f32::consts::FRAC_PI_2;

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

#[test]
fn a_thrown_body_flies_its_parabola_down_y() {
    let mut game = Game::new();
    let body = game.cube([0.0, 10.0, 0.0], (LinearVelocity(Vec3::X * 2.0), AngularVelocity(Vec3::Y)));
    game.run(60);
    assert_near(game.position(body), [2.0, 10.0 - G / 2.0, 0.0], 1e-4);
    assert_near(game.velocity(body), [2.0, -G, 0.0], 1e-4);
    assert!(game.read::<Transform>(body).rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1e-4));
}

#[test]
fn a_resting_body_sleeps_and_changes_no_component_until_it_is_woken() {
    let mut game = Game::with_ground();
    let body = game.cube([0.0, 0.5, 0.0], (TransformInterpolation, Mass(3.0)));
    let restless = game.cube([5.0, 0.5, 0.0], SleepingDisabled);
    game.run(90);
    assert!(game.entity(body).contains::<Sleeping>() && !game.entity(restless).contains::<Sleeping>());
    let written = |game: &Game| game.entity(body).get_ref::<Transform>().unwrap().last_changed();
    let before = written(&game);
    game.run(5);
    assert_eq!(written(&game), before);

    game.entity_mut(body).remove::<Sleeping>();
    game.run(1);
    assert!(!game.body(body).is_asleep());
}

#[test]
fn a_body_that_is_spawned_asleep_hangs_until_it_is_given_a_velocity() {
    let mut game = Game::new();
    let body = game.cube([0.0, 5.0, 0.0], Sleeping);
    game.run(10);
    assert_eq!(game.position(body).y, 5.0);
    game.edit::<LinearVelocity>(body).x = 1.0;
    game.run(60);
    assert_near(game.position(body), [1.0, 5.0 - G / 2.0, 0.0], 1e-4);
    assert!(!game.entity(body).contains::<Sleeping>());
}

#[test]
fn changing_a_transform_teleports_and_keeps_the_velocity() {
    let mut game = Game::weightless();
    let body = game.cube([0.0; 3], LinearVelocity(Vec3::X * 60.0));
    let wall = game.add((RigidBody::Static, Collider::sphere(1.0), at([0.0, 9.0, 0.0])));
    game.run(3);
    game.edit::<Transform>(body).translation.y = 4.0;
    game.edit::<Transform>(wall).translation.z = 2.0;
    game.run(1);
    assert_near(game.position(body), [4.0, 4.0, 0.0], 1e-5);
    assert_near(game.body(wall).position(), [0.0, 9.0, 2.0], 0.0);
}

#[test]
fn a_body_under_a_parent_falls_in_the_world_and_is_carried_by_an_edit_of_it() {
    let mut game = Game::new();
    let turned = at([1.0, 2.0, 3.0]).with_rotation(Quat::from_rotation_z(FRAC_PI_2)).with_scale(Vec3::splat(2.0));
    let parent = game.add(turned);
    let body = game.cube([1.0, 0.0, 0.0], ChildOf(parent));
    game.run(60);
    assert_near(game.position(body), [1.0, 4.0 - G / 2.0, 3.0], 1e-4);
    assert_close(game.body(body).mass().total(), 8000.0, 0.01);
    game.edit::<Transform>(parent).translation.x += 10.0;
    game.run(60);
    assert_near(game.position(body), [11.0, 4.0 - 2.0 * G, 3.0], 1e-3);
}

#[test]
fn a_body_within_a_moving_body_goes_its_own_way() {
    let mut game = Game::weightless();
    let parent = game.cube([0.0; 3], (LinearVelocity(Vec3::X), AngularVelocity(Vec3::Z)));
    let child = game.cube([0.0, 5.0, 0.0], (LinearVelocity(Vec3::Z), ChildOf(parent)));
    let post = game.add((RigidBody::Static, at([0.0, -5.0, 0.0]), ChildOf(parent)));
    game.run(60);
    assert_near(game.position(child), [0.0, 5.0, 1.0], 1e-4);
    assert_near(game.position(post), [0.0, -5.0, 0.0], 1e-4);
    assert_close(game.body(parent).mass().total(), 1000.0, 0.01);
}

#[test]
fn settings_apply_when_inserted_and_end_when_removed() {
    let mut game = Game::new();
    let body = game.cube([0.0; 3], ());
    game.run(1);
    let read = |game: &Game| {
        let body = game.body(body);
        (body.damping(), body.gravity_scale(), body.mass().total(), body.mass().center().y, body.can_sleep())
    };
    let plain = read(&game);
    let damping = (LinearDamping(1.0), AngularDamping(2.0));
    game.entity_mut(body).insert((damping, GravityScale(0.5), Mass(7.0), CenterOfMass(-Vec3::Y), SleepingDisabled));
    game.run(1);
    assert_eq!(read(&game), ((1.0, 2.0), 0.5, 7.0, -1.0, false));
    assert_close(game.body(body).mass().inertia()[0][0], 7.0 / 6.0, 1e-5);
    game.entity_mut(body)
        .remove::<(LinearDamping, AngularDamping, GravityScale, Mass, CenterOfMass, SleepingDisabled)>();
    game.run(1);
    assert_eq!(read(&game), plain);
}

#[test]
fn locked_axes_hold_against_a_blow() {
    let mut game = Game::weightless();
    let mut blow = Forces::default();
    blow.apply_linear_impulse_at_point(Vec3::splat(1000.0), Vec3::new(0.5, 0.0, 0.0));
    let body = game.cube([0.0; 3], (LockedAxes::PLANE_XY, blow));
    game.run(1);
    assert_near(game.velocity(body), [1.0, 1.0, 0.0], 1e-5);
    assert_near(game.read::<AngularVelocity>(body).0, [0.0, 0.0, 3.0], 1e-4);
}

#[test]
fn a_force_lasts_one_step_and_a_constant_one_until_it_is_removed() {
    let mut game = Game::weightless();
    let once = game.cube([0.0; 3], ());
    let steady = game.cube([0.0, 9.0, 0.0], (ConstantForce(Vec3::X * 1000.0), ConstantTorque(Vec3::Y * 1000.0 / 6.0)));
    game.edit::<Forces>(once).apply_force(Vec3::X * 60_000.0);
    game.run(60);
    game.entity_mut(steady).remove::<(ConstantForce, ConstantTorque)>();
    game.run(60);
    assert_near(game.velocity(once), Vec3::X, 1e-4);
    assert_near(game.velocity(steady), Vec3::X, 1e-4);
    assert_near(game.read::<AngularVelocity>(steady).0, Vec3::Y, 1e-4);
}

#[test]
fn a_kinematic_platform_carries_a_crate_and_stops_when_made_static() {
    let mut game = Game::new();
    let platform = game.add((RigidBody::Kinematic, Collider::cuboid(9.0, 1.0, 9.0), LinearVelocity(Vec3::Y)));
    let body = game.cube([0.0, 1.0, 0.0], LinearVelocity(Vec3::Y));
    game.run(60);
    assert_near(game.position(body), [0.0, 2.0, 0.0], 0.01);
    game.entity_mut(platform).insert(RigidBody::Static);
    game.run(60);
    assert_near(game.position(platform), Vec3::Y, 1e-5);
    game.entity_mut(platform).insert(RigidBody::Kinematic);
    game.run(60);
    assert_near(game.position(platform), Vec3::Y * 2.0, 1e-5);
}

#[test]
fn despawning_a_support_drops_what_slept_on_it() {
    let mut game = Game::with_ground();
    let lower = game.cube([0.0, 0.5, 0.0], ());
    let upper = game.cube([0.0, 1.5, 0.0], ());
    game.run(90);
    game.despawn(lower);
    game.run(90);
    assert_close(game.position(upper).y, 0.5, 0.01);
    assert_eq!((game.physics().body_count(), game.physics().body_id(lower)), (2, None));
}

#[test]
fn a_disabled_body_waits_and_then_goes_on() {
    let mut game = Game::weightless();
    let own = game.cube([0.0; 3], LinearVelocity(Vec3::X));
    let bevys = game.cube([0.0, 5.0, 0.0], LinearVelocity(Vec3::X));
    game.run(60);
    game.entity_mut(own).insert(RigidBodyDisabled);
    game.entity_mut(bevys).insert(Disabled);
    game.run(60);
    game.entity_mut(own).remove::<RigidBodyDisabled>();
    game.entity_mut(bevys).remove::<Disabled>();
    game.run(60);
    assert_near(game.position(own), [2.0, 0.0, 0.0], 1e-4);
    assert_near(game.position(bevys), [2.0, 5.0, 0.0], 1e-4);
}

#[test]
fn a_collider_whose_body_is_removed_is_static() {
    let mut game = Game::new();
    let body = game.cube([0.0; 3], ());
    game.run(60);
    game.entity_mut(body).remove::<RigidBody>();
    game.run(60);
    assert_close(game.position(body).y, -G / 2.0, 1e-4);
    assert_eq!(game.body(body).kind(), taut::BodyKind::Fixed);
}
