//! The engine's own API beside the components.

use taut::{BodyDef, Character, CharacterDef, ColliderDef, Settings};

use crate::support::*;

#[test]
fn a_pile_on_bevys_threads_has_the_same_bits_as_the_engine_alone() -> Result<(), taut::Error> {
    let mut game = Game::new();
    let mut alone = taut::World::with_settings(Settings::default().with_gravity([0.0, -G, 0.0]).with_threads(1))?;
    game.add((RigidBody::Static, Collider::cuboid(99.0, 1.0, 99.0)));
    let floor = alone.add_body(BodyDef::fixed())?;
    alone.add_collider(floor, ColliderDef::cuboid([99.0, 1.0, 99.0]))?;
    for index in 0..800_u16 {
        let place = [index % 20, index / 400, index / 20 % 20].map(|cell| 1.0 + 1.05 * f32::from(cell));
        game.cube(place, ());
        let body = alone.add_body(BodyDef::dynamic().at(Vec3::from(place)))?;
        alone.add_collider(body, ColliderDef::cuboid([1.0; 3]))?;
    }
    game.run(20);
    let dt = game.resource::<Time<Fixed>>().timestep().as_secs_f32();
    (0..20).try_for_each(|_| alone.step(dt).map(drop))?;
    assert_eq!(game.physics().state_hash(), alone.state_hash());
    assert!(!game.physics().report().times.shared.is_zero());
    Ok(())
}

#[test]
fn an_edit_through_the_world_stands_and_a_restored_snapshot_moves_the_entities_back() -> Result<(), taut::Error> {
    let mut game = Game::weightless();
    let body = game.cube([0.0; 3], LinearVelocity(Vec3::X));
    game.run(60);
    let saved = game.physics().snapshot();
    let id = game.body(body).id();
    game.resource_mut::<PhysicsWorld>().apply_impulse(id, Vec3::Y * 1000.0)?;
    game.run(60);
    assert_near(game.position(body), [2.0, 1.0, 0.0], 1e-4);
    game.resource_mut::<PhysicsWorld>().restore(&saved);
    game.run(60);
    assert_near(game.position(body), [2.0, 0.0, 0.0], 1e-4);
    assert_eq!(game.physics().body_entity(id), Some(body));
    Ok(())
}

#[test]
fn a_characters_entity_follows_it_is_named_in_events_and_takes_it_away() -> Result<(), taut::Error> {
    let mut game = Game::with_ground();
    let zone = game.add((Collider::sphere(0.5), Sensor, at([2.0, 1.0, 0.0])));
    let mut hero = Character::new(&mut game.resource_mut::<PhysicsWorld>(), CharacterDef::new(1.8, 0.3))?;
    let entity = game.add(ExternalBody(hero.body()));
    for _ in 0..60 {
        hero.update(&mut game.resource_mut::<PhysicsWorld>(), Vec3::X * 2.0, 1.0 / 60.0)?;
        game.run(1);
    }
    assert_near(game.position(entity), [2.0, 0.0, 0.0], 0.05);
    assert!(game.take::<CollisionStart>().iter().map(|event| [event.collider1, event.body2]).eq([[zone, entity]]));
    game.despawn(entity);
    game.run(1);
    assert!(game.physics().body(hero.body()).is_err());
    Ok(())
}
