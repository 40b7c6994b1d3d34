//! Knocks, climbing, a change of up, and changes to the definition.

use taut::*;

use super::{Game, SKIN, block};
use crate::support::*;

#[test]
fn a_knock_slides_it_as_far_as_its_traction_allows_and_throws_it_on_a_parabola() {
    let mut game = Game::on_floor(|world| _ = block(world, [-5.0, 3.0, 0.0], [20.0, 4.0, 9.0]));
    game.hero.knock([8.0, 0.0, 0.0]).unwrap();
    assert_eq!(game.walk([0.0, 0.0], 2.0), 0);
    game.assert_at([4.0 + 4.0 / 60.0, 0.0, SKIN], 1e-3);

    game.hero.knock([3.0, 9.0, 0.5 * G as Real]).unwrap();
    game.walk([0.0, 0.0], 0.5);
    game.assert_at([5.5 + 4.0 / 60.0, 2.7 - SKIN, SKIN + G / 8.0], 2e-3);
    assert_near((game.hero.knock_velocity() - Vec3::X * 3.0).length(), 0.0, 1e-4);
}

#[test]
fn it_climbs_a_ladder_hangs_there_and_steps_off_the_top() {
    let mut game = Game::on_floor(|world| _ = block(world, [1.0, -2.0, 0.0], [9.0, 2.0, 3.0]));
    game.walk([2.0, 0.0], 1.0);
    let mut climb = |velocity: [Real; 3], steps: usize| {
        for _ in 0..steps {
            game.world.step(DT).unwrap();
            game.hero.update_free(&mut game.world, velocity, DT).unwrap();
        }
        (game.hero.position().z, game.hero.is_grounded())
    };
    assert!(climb([0.0, 0.0, -1.0], 10).1);
    assert_near(climb([0.5, 0.0, 2.0], 60).0, 2.0 + SKIN, 1e-3);
    assert_near(climb([0.0; 3], 60).0, 2.0 + SKIN, 1e-3);
    assert!(!climb([0.5, 0.0, 2.0], 30).1);
    game.walk([2.0, 0.0], 1.0);
    assert_near(game.hero.position().z, 3.0 + SKIN, 1e-3);
}

#[test]
fn it_walks_round_a_small_planet() {
    let mut game = Game::new([0.0, 0.0, 5.0], |world| _ = add(world, BodyDef::fixed(), ColliderDef::sphere(5.0)));
    for _ in 0..600 {
        let up = game.hero.position().to_real();
        assert_eq!(game.hero.set_up(&mut game.world, up), Ok(true));
        game.world.step(DT).unwrap();
        game.hero.update(&mut game.world, Vec3::Y.cross(game.hero.up()) * 3.0, DT).unwrap();
        assert!(game.hero.is_grounded());
    }
    // It is the centre of the capsule's foot that goes at the walking speed.
    let angle = 30.0 / (5.3 + SKIN);
    game.assert_at([(5.0 + SKIN) * angle.sin(), 0.0, (5.0 + SKIN) * angle.cos()], 0.06);
}

#[test]
fn with_a_new_up_it_falls_to_the_ceiling_or_a_wall_but_only_turns_where_there_is_room() {
    let mut game = Game::on_floor(|world| {
        block(world, [-9.0, -9.0, 4.0], [9.0, 9.0, 5.0]);
        block(world, [3.0, -9.0, 0.0], [4.0, 9.0, 4.0]);
        block(world, [-9.0, 0.5, 0.0], [9.0, 1.0, 4.0]);
        block(world, [-9.0, -1.0, 0.0], [9.0, -0.5, 4.0]);
    });
    assert_eq!(game.hero.set_up(&mut game.world, Vec3::Y), Ok(false));
    assert_eq!(game.hero.set_up(&mut game.world, -Vec3::Z), Ok(true));
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([0.0, 0.0, 4.0 - SKIN], 1e-3);
    assert_eq!(game.hero.set_up(&mut game.world, -Vec3::X), Ok(true));
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([3.0 - SKIN, 0.0, 3.7 - SKIN], 1e-3);
    let head = game.world.cast_ray(Ray::new([0.0, 0.0, 3.69], Vec3::X, 9.0).unwrap(), QueryFilter::SOLID).unwrap();
    assert_near(head.point.x, 1.2 - SKIN, 1e-3);
}

#[test]
fn it_reports_the_yaw_of_a_platform_that_is_driven_or_placed() {
    let mut table = BodyId::WORLD;
    let turning = BodyDef::kinematic().angular_velocity([0.0, 0.0, -2.0]);
    let mut game = Game::new([1.0, 0.0, 0.0], |world| table = add(world, turning, slab()));
    let yaw: Real = (0..300).map(|_| (game.walk([0.0, 0.0], 1.0 / 60.0), game.hero.ground_yaw()).1).sum();
    assert_near(yaw, -10.0, 1e-3);
    game.world.set_angular_velocity(table, Vec3::ZERO).unwrap();
    game.world.set_pose(table, [0.0; 3], Quat::from_axis_angle(Vec3::Z, -9.9)).unwrap();
    game.walk([0.0, 0.0], 1.0 / 60.0);
    assert_near(game.hero.ground_yaw(), 0.1, 1e-3);
}

#[test]
fn the_gravity_scale_of_its_body_and_the_filter_of_its_collider_count() {
    let mut game = Game::on_floor(|_| {});
    game.world.set_filter(game.hero.collider(), Filter::NONE).unwrap();
    game.world.set_gravity_scale(game.hero.body(), 0.25).unwrap();
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([0.0, 0.0, SKIN - G / 8.0], 1e-3);
    assert_eq!(game.hero.def().filter, Filter::NONE);

    let mut game = Game::on_floor(|_| {});
    game.world.set_gravity_scale(game.hero.body(), -1.0).unwrap();
    game.hero.tune(&mut game.world, |def| def.gravity = Some(2.0)).unwrap();
    game.walk([0.0, 0.0], 1.0);
    game.assert_at([0.0, 0.0, SKIN + 1.0], 1e-3);
}

#[test]
fn its_definition_changes_as_it_walks_where_there_is_room() {
    let mut game = Game::on_floor(|world| {
        block(world, [1.0, -2.0, 0.0], [9.0, 2.0, 0.5]);
        block(world, [3.0, 0.4, 0.0], [9.0, 2.0, 4.0]);
        block(world, [3.0, -2.0, 0.0], [9.0, -0.4, 4.0]);
    });
    game.walk([2.0, 0.0], 1.0);
    assert_eq!(game.hero.tune(&mut game.world, |def| def.step_height = 0.6), Ok(true));
    game.walk([2.0, 0.0], 2.0);
    assert_near(game.hero.position().z, 0.5 + SKIN, 1e-3);

    let before = game.hero.clone();
    assert_eq!(game.hero.tune(&mut game.world, |def| def.radius = 0.45), Ok(false));
    let refusal = game.hero.tune(&mut game.world, |def| def.traction = -1.0).unwrap_err().to_string();
    assert!(refusal.starts_with("traction of the character is -1 m/s²") && game.hero == before, "{refusal}");
    assert!(game.hero.knock([Real::NAN; 3]).is_err() && game.hero.set_up(&mut game.world, Vec3::ZERO).is_err());

    assert_eq!(game.hero.tune(&mut game.world, |def| (def.radius, def.filter) = (0.35, Filter::new(2, 3))), Ok(true));
    assert_eq!(game.world.collider(game.hero.collider()).unwrap().filter(), Filter::new(2, 3));
    assert_eq!(game.hero.tune(&mut game.world, |def| def.position = Vec3::new(-3.0, 0.0, 0.0)), Ok(true));
    game.assert_at([-3.0, 0.0, 0.0105], 1e-3);
}

#[test]
fn it_walks_through_a_body_that_is_excepted_and_stays_put_while_disabled() {
    let mut door = BodyId::WORLD;
    let mut game = Game::on_floor(|world| door = block(world, [1.0, -2.0, 0.0], [1.2, 2.0, 3.0]));
    game.world.set_collision_exception(game.hero.body(), door, true).unwrap();
    game.walk([2.0, 0.0], 1.0);
    game.world.set_body_enabled(game.hero.body(), false).unwrap();
    game.walk([2.0, 0.0], 1.0);
    game.assert_at([2.0, 0.0, SKIN], 1e-3);
    game.world.set_body_enabled(game.hero.body(), true).unwrap();
    assert_eq!(game.walk([2.0, 0.0], 1.0), 0);
    game.assert_at([4.0, 0.0, SKIN], 1e-3);
}
