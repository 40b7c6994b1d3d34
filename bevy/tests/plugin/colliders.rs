//! Shapes, their places and scales, and their surfaces.

use std::f32::consts::FRAC_PI_2;

use crate::support::*;

#[track_caller]
fn assert_bounds(game: &Game, entity: Entity, low: [f32; 3], high: [f32; 3]) {
    let bounds = game.collider(entity).bounds();
    assert_near(bounds.0, low, 1e-4);
    assert_near(bounds.1, high, 1e-4);
}

#[test]
fn round_shapes_stand_along_y_and_scale_along_the_entitys_axes() {
    let mut game = Game::new();
    let capsule = game.add(Collider::capsule(0.5, 2.0));
    let cylinder = game.add((Collider::cylinder(0.5, 2.0), Transform::from_scale(Vec3::new(2.0, 3.0, 2.0))));
    let ellipsoid = game.add((Collider::sphere(1.0), Transform::from_scale(Vec3::new(1.0, 2.0, 3.0))));
    let compound = game.add(Collider::compound([(Isometry3d::from_xyz(5.0, 0.0, 0.0), Collider::capsule(0.5, 2.0))]));
    let cone = game.add((RigidBody::Dynamic, Collider::cone(1.0, 2.0), at([20.0, 0.0, 0.0])));
    game.run(1);
    assert_bounds(&game, capsule, [-0.5, -1.5, -0.5], [0.5, 1.5, 0.5]);
    assert_bounds(&game, cylinder, [-1.0, -3.0, -1.0], [1.0, 3.0, 1.0]);
    assert_bounds(&game, ellipsoid, [-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]);
    assert_bounds(&game, compound, [4.5, -1.5, -0.5], [5.5, 1.5, 0.5]);
    assert_near(game.body(cone).mass().center(), [0.0, -0.5, 0.0], 1e-5);
}

#[test]
fn descendants_colliders_make_one_body_and_follow_their_transforms() {
    let mut game = Game::weightless();
    let body = game.add((RigidBody::Dynamic, Transform::from_scale(Vec3::new(2.0, 1.0, 1.0)), Mass(10.0)));
    let arm = game.add((at([1.0, 0.0, 0.0]), ChildOf(body)));
    let turned = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let hand = game.add((Collider::cuboid(3.0, 1.0, 1.0), turned, ChildOf(arm)));
    game.run(1);
    assert_bounds(&game, hand, [1.0, -1.5, -0.5], [3.0, 1.5, 0.5]);
    assert_near(game.body(body).mass().center(), [2.0, 0.0, 0.0], 1e-5);

    game.edit::<Transform>(arm).translation.z = 4.0;
    game.edit::<Transform>(body).scale = Vec3::ONE;
    game.run(1);
    assert_bounds(&game, hand, [0.5, -1.5, 3.5], [1.5, 1.5, 4.5]);
    assert_near(game.body(body).mass().center(), [1.0, 0.0, 4.0], 1e-5);
    assert_eq!((game.body(body).mass().total(), game.physics().body_count()), (10.0, 1));
}

#[test]
fn a_collider_moves_between_bodies_and_is_removed_and_replaced() {
    let mut game = Game::weightless();
    let [first, second] = [0.0, 9.0].map(|x| game.cube([x, 0.0, 0.0], ()));
    let part = game.add((Collider::cuboid(1.0, 1.0, 1.0), at([0.0, 1.0, 0.0]), ChildOf(first)));
    let masses = |game: &mut Game| {
        game.run(1);
        [first, second].map(|body| game.body(body).mass().total())
    };
    assert_eq!(masses(&mut game), [2000.0, 1000.0]);
    game.entity_mut(part).insert(ChildOf(second));
    assert_eq!(masses(&mut game), [1000.0, 2000.0]);
    game.entity_mut(part).insert((Collider::cuboid(2.0, 1.0, 1.0), ColliderDensity(100.0)));
    assert_eq!(masses(&mut game), [1000.0, 1200.0]);
    game.entity_mut(part).insert(RigidBody::Kinematic);
    assert_eq!((masses(&mut game), game.physics().body_count()), ([1000.0; 2], 3));
    game.entity_mut(part).remove::<RigidBody>();
    assert_eq!((masses(&mut game), game.physics().body_count()), ([1000.0, 1200.0], 2));
    game.entity_mut(part).remove::<Collider>();
    assert_eq!(masses(&mut game), [1000.0; 2]);
}

#[test]
fn a_child_slides_with_its_bodys_friction_unless_it_has_its_own() {
    let mut game = Game::new();
    game.add((Collider::plane(), Friction(0.2)));
    let [inherits, own] = [(0.0, None), (5.0, Some(Friction(0.6)))].map(|(z, friction)| {
        let body = game.add((RigidBody::Dynamic, at([0.0, 0.1, z]), LinearVelocity(Vec3::X * 4.0), Friction(0.2)));
        let mut part = game.spawn((Collider::cuboid(1.0, 0.2, 1.0), ChildOf(body)));
        friction.into_iter().for_each(|friction| _ = part.insert(friction));
        body
    });
    game.run(180);
    assert_close(game.position(inherits).x, 16.0 / (2.0 * 0.2 * G), 0.05);
    assert_close(game.position(own).x, 16.0 / (2.0 * 0.4 * G), 0.05);
}

#[test]
fn a_ball_bounces_and_a_belt_runs_along_the_entitys_axes() {
    let mut game = Game::new();
    let belt = taut::Material::default().with_surface_velocity(Vec3::Z);
    game.add((Collider::plane(), SurfaceMaterial(belt)));
    game.add((Collider::cuboid(4.0, 1.0, 4.0), at([20.0, 0.5, 0.0]), Restitution(0.5)));
    let carried = game.cube([0.0, 0.5, 0.0], ());
    let thrown = (LinearVelocity(Vec3::NEG_Y * 4.0), GravityScale(0.0));
    let ball = game.add((RigidBody::Dynamic, Collider::sphere(0.5), at([20.0, 2.0, 0.0]), Restitution(0.5), thrown));
    game.run(60);
    assert_near(game.velocity(carried), Vec3::Z, 0.01);
    assert_near(game.velocity(ball), Vec3::Y * 2.0, 0.02);
}

#[test]
fn layers_and_disabling_let_bodies_through() {
    let mut game = Game::new();
    game.add((Collider::plane(), CollisionLayers::new(0b01, 0b10)));
    let held = game.cube([0.0, 0.5, 0.0], CollisionLayers::new(0b10, 0b01));
    let unwanted = game.cube([3.0, 0.5, 0.0], CollisionLayers::new(0b01, 0b01));
    let disabled = game.cube([6.0, 0.5, 0.0], ColliderDisabled);
    game.run(60);
    assert_close(game.position(held).y, 0.5, 0.01);
    assert_close(game.position(unwanted).y, 0.5 - G / 2.0, 1e-4);
    assert_close(game.position(disabled).y, 0.5 - G / 2.0, 1e-4);
}
