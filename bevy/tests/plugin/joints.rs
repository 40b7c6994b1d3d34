//! Joints as components.

use crate::support::*;

fn post(game: &mut Game) -> Entity {
    game.add(RigidBody::Static)
}

#[test]
fn a_pendulum_on_a_hinge_has_its_period() {
    let mut game = Game::new();
    let post = post(&mut game);
    let start = Transform::from_rotation(Quat::from_rotation_x(0.05)) * at([0.0, -2.0, 0.0]);
    let bob = game.add((RigidBody::Dynamic, Collider::sphere(0.05), start));
    game.add(Joint::revolute(post, bob).with_anchors(Vec3::ZERO, Vec3::Y * 2.0).with_axis(Dir3::X));
    game.run(120);
    assert_close(game.position(bob).z, start.translation.z * (2.0 * (G / 2.0).sqrt()).cos(), 2e-3);
}

#[test]
fn each_kind_leaves_its_own_freedom() {
    let kinds: [(fn(Entity, Entity) -> Joint, [f32; 3], [f32; 3]); 6] = [
        (Joint::fixed, [0.0; 3], [0.0; 3]),
        (Joint::revolute, [0.0; 3], [0.0, 0.0, 1.0]),
        (Joint::prismatic, [0.0, 0.0, 1.0], [0.0; 3]),
        (Joint::spherical, [0.0; 3], [1.0; 3]),
        (|a, b| Joint::cone(a, b, 1.0), [0.0; 3], [1.0; 3]),
        (Joint::distance, [1.0; 3], [1.0; 3]),
    ];
    for (joint, linear, angular) in kinds {
        let mut game = Game::weightless();
        let post = post(&mut game);
        let body = game.cube([0.0; 3], (LinearVelocity(Vec3::ONE), AngularVelocity(Vec3::ONE)));
        game.add(joint(post, body));
        game.run(10);
        assert_near(game.velocity(body), linear, 0.02);
        assert_near(game.read::<AngularVelocity>(body).0, angular, 0.02);
    }
}

#[test]
fn a_motor_and_its_limits_can_be_changed_as_it_runs() {
    let mut game = Game::weightless();
    let post = post(&mut game);
    let body = game.cube([0.0; 3], ());
    let joint = game.add(Joint::prismatic(post, body).with_axis(Dir3::Y).with_limits(0.0, 0.5).with_motor(1.0, 1e6));
    game.run(60);
    assert_near(game.position(body), [0.0, 0.5, 0.0], 0.01);
    let id = game.physics().joint_id(joint);
    game.edit::<Joint>(joint).drive = taut::Drive::FREE.with_velocity(2.0);
    game.run(60);
    assert_near(game.position(body), [0.0, 2.5, 0.0], 0.02);
    game.edit::<Joint>(joint).frames[0].translation.x = 0.1;
    game.run(60);
    assert_close(game.position(body).x, 0.1, 1e-3);
    assert_eq!(game.physics().joint_id(joint), id);
}

#[test]
fn a_rope_holds_only_while_it_and_both_bodies_are_there() {
    let releases: [fn(&mut Game, Entity, Entity); 4] = [
        |game, _, rope| _ = game.despawn(rope),
        |game, _, rope| _ = game.entity_mut(rope).remove::<Joint>(),
        |game, _, rope| _ = game.entity_mut(rope).insert(JointDisabled),
        |game, post, _| _ = game.despawn(post),
    ];
    for release in releases {
        let mut game = Game::new();
        let post = post(&mut game);
        let load = game.cube([0.0, -2.0, 0.0], ());
        let rope = game.add(Joint::rope(post, load, 2.0));
        game.run(90);
        assert_close(game.position(load).y, -2.0, 1e-3);
        release(&mut game, post, rope);
        game.run(60);
        assert_close(game.position(load).y, -2.0 - G / 2.0, 0.01);
    }
}

#[test]
fn a_joint_comes_back_with_its_body() {
    let mut game = Game::new();
    let post = post(&mut game);
    let load = game.cube([0.0; 3], ());
    let joint = game.add(Joint::fixed(post, load));
    game.run(1);
    game.entity_mut(post).remove::<RigidBody>();
    game.run(1);
    assert_eq!(game.physics().joint_id(joint), None);
    game.entity_mut(post).insert(RigidBody::Static);
    game.run(60);
    assert_near(game.position(load), Vec3::ZERO, 1e-3);
}

#[test]
fn an_overloaded_joint_breaks_once_and_loses_its_component() {
    let mut game = Game::new();
    let post = post(&mut game);
    let [weak, strong] = [(0.0, 9000.0), (5.0, 11_000.0)].map(|(x, strength)| {
        let load = game.cube([x, 0.0, 0.0], ());
        game.add(Joint::fixed(post, load).with_anchors(Vec3::X * x, Vec3::ZERO).breaking_at(strength, f32::INFINITY))
    });
    game.run(30);
    let broken: Vec<_> = game.take::<JointBroke>().iter().map(|event| event.entity).collect();
    assert_eq!(broken, [weak]);
    assert!(!game.entity(weak).contains::<Joint>() && game.entity(strong).contains::<Joint>());
    assert_eq!(game.physics().joints().count(), 1);
}
