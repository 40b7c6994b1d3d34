//! Contacts and sensors, as messages and for observers.

use crate::support::*;

#[test]
fn a_landing_names_the_colliders_and_their_bodies_and_says_how_hard_it_was() {
    #[derive(Resource)]
    struct Seen(CollisionStart);

    let mut game = Game::weightless();
    let ground = game.add(Collider::plane());
    let body = game.add((RigidBody::Dynamic, at([3.0, 1.001, 0.0]), LinearVelocity(-Vec3::Y), CollisionEventsEnabled));
    let foot = game.add((Collider::cuboid(1.0, 1.0, 1.0), ChildOf(body)));
    game.cube([9.0, 1.0, 0.0], LinearVelocity(-Vec3::Y));
    game.entity_mut(foot).observe(|event: On<CollisionStart>, mut commands: Commands| {
        commands.insert_resource(Seen(*event));
    });
    game.run(40);
    assert_eq!(game.take::<CollisionStart>().len(), 1);
    let seen = game.resource::<Seen>().0;
    assert_eq!([seen.collider1, seen.body1, seen.collider2, seen.body2], [foot, body, ground, ground]);
    let impact = seen.impact.unwrap();
    assert_near(impact.point, [3.0, 0.0, 0.0], 0.02);
    assert_near(impact.normal, Vec3::Y, 1e-5);
    // Nearly all of 1,000 kg·m/s goes in one step.
    assert_near(impact.force, Vec3::Y * 60_000.0, 5000.0);
}

#[test]
fn a_sensor_lists_what_passes_through_it_and_stops_nothing() {
    let mut game = Game::weightless();
    let zone = game.add((Collider::sphere(1.0), Sensor, CollidingEntities::default()));
    let body = game.cube([-3.0, 0.0, 0.0], LinearVelocity(Vec3::X * 3.0));
    game.run(60);
    let starts: Vec<_> = game.take::<CollisionStart>().iter().map(|e| (e.collider1, e.collider2, e.impact)).collect();
    assert_eq!(starts, [(zone, body, None)]);
    assert!(game.read::<CollidingEntities>(zone).contains(&body));
    game.run(60);
    assert_eq!(game.take::<CollisionEnd>().len(), 1);
    assert!(game.read::<CollidingEntities>(zone).is_empty());
    assert_near(game.position(body), [3.0, 0.0, 0.0], 1e-4);
}

#[test]
fn an_observer_may_despawn_a_coin_and_its_end_still_names_it() {
    let mut game = Game::weightless();
    let coin = game.add((Collider::sphere(0.2), Sensor));
    let player = game.cube([0.0; 3], CollidingEntities::default());
    game.entity_mut(coin).observe(|event: On<CollisionStart>, mut commands: Commands| {
        commands.entity(event.collider1).despawn();
    });
    game.run(3);
    let ends: Vec<_> = game.take::<CollisionEnd>().iter().map(|end| [end.collider1, end.collider2]).collect();
    assert_eq!(ends, [[coin, player]]);
    assert!(game.read::<CollidingEntities>(player).is_empty());
}

#[test]
fn edits_and_a_pause_repeat_no_event() {
    let mut game = Game::with_ground();
    let body = game.cube([0.0, 0.5, 0.0], CollisionEventsEnabled);
    game.run(1);
    game.insert_resource(PhysicsPaused(true));
    game.run(3);
    game.insert_resource(PhysicsPaused(false));
    game.entity_mut(body).insert((Friction(0.1), Collider::cuboid(2.0, 1.0, 2.0), CollisionLayers::new(1, 1)));
    game.run(10);
    assert_eq!((game.take::<CollisionStart>().len(), game.take::<CollisionEnd>().len()), (1, 0));
}
