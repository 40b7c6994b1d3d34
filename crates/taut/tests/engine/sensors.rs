//! What sensors detect, and that edits report no overlap or contact that did not begin or end.

use taut::*;

use crate::support::*;

/// The events of the next two steps, but for those of sleep.
fn touches(world: &mut World) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..2 {
        world.step(DT).unwrap();
        assert_eq!(world.audit(), Ok(()));
        events.extend(
            world.events().iter().filter(|event| !matches!(event, Event::Woke(_) | Event::FellAsleep(_))).cloned(),
        );
    }
    events
}

fn collider(world: &mut World, body: BodyDef, def: ColliderDef) -> ColliderId {
    let body = world.add_body(body).unwrap();
    world.add_collider(body, def).unwrap()
}

#[test]
fn a_sensor_detects_other_sensors_only_if_it_asks() {
    let mut world = world(Settings::default().with_threads(1));
    let ball = ColliderDef::sphere(1.0).sensor();
    let plain = collider(&mut world, BodyDef::fixed(), ball.clone());
    let other = collider(&mut world, BodyDef::kinematic(), ball);
    assert_eq!(touches(&mut world), []);
    world.set_detect_sensors(plain, true).unwrap();
    assert_eq!(touches(&mut world), [Event::SensorEntered([plain, other])]);
    world.set_detect_sensors(other, true).unwrap();
    touches(&mut world);
    world.set_pose(world.collider(other).unwrap().body(), [5.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
    assert_eq!(touches(&mut world), [Event::SensorExited([other, plain]), Event::SensorExited([plain, other])]);
}

#[test]
fn a_fixed_sensor_detects_fixed_colliders_only_if_it_asks() {
    let mut world = world(Settings::default().with_threads(1));
    let rock = collider(&mut world, BodyDef::fixed(), ColliderDef::sphere(1.0));
    let zone = collider(&mut world, BodyDef::fixed(), ColliderDef::sphere(1.0).sensor());
    assert_eq!(touches(&mut world), []);
    world.set_detect_fixed(zone, true).unwrap();
    assert_eq!(touches(&mut world), [Event::SensorEntered([zone, rock])]);
    world.set_pose(world.collider(rock).unwrap().body(), [1.6, 1.6, 0.0], Quat::IDENTITY).unwrap();
    assert_eq!(touches(&mut world), [Event::SensorExited([zone, rock])]);
}

#[test]
fn edits_that_leave_a_touch_as_it_is_report_nothing() {
    let mut world = world(Settings::default().with_threads(1));
    let ground = collider(&mut world, BodyDef::fixed(), slab());
    let zone = collider(&mut world, BodyDef::fixed(), ColliderDef::sphere(2.0).sensor());
    let own =
        collider(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::cuboid([1.0; 3]).report_contacts());
    let [body, zone_body] = [own, zone].map(|id| world.collider(id).unwrap().body());
    assert_eq!(touches(&mut world).len(), 2);
    let edits: [Edit; 9] = [
        &|world| world.set_shape(own, Shape::cuboid([9.0, 1.0, 1.0])?),
        &|world| world.set_shape(zone, Shape::sphere(3.0)?),
        &|world| world.set_shape(ground, Shape::cuboid([100.0, 100.0, 1.0])?),
        &|world| world.set_collider_pose(own, [0.2, 0.0, 0.0], Quat::IDENTITY),
        &|world| world.set_filter(own, Filter::new(1, 3)),
        &|world| world.set_filter(ground, Filter::new(2, 1)),
        &|world| world.set_group(body, 4),
        &|world| world.set_density(own, 10.0),
        &|world| world.set_pose(zone_body, [0.5, 0.0, 0.0], Quat::IDENTITY),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        run(&mut world, (index % 2) as f64);
        edit(&mut world).unwrap();
        assert_eq!(touches(&mut without_cache(&world)), [], "edit {index}, loaded");
        assert_eq!(touches(&mut world), [], "edit {index}");
    }
    world.set_collider_pose(zone, [50.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
    assert_eq!(touches(&mut world), [Event::SensorExited([zone, own])]);
    world.set_filter(own, Filter::NONE).unwrap();
    assert_eq!(touches(&mut world), [Event::ContactEnded([own, ground])]);
}

#[test]
fn a_collider_that_becomes_a_sensor_ends_its_contact_and_begins_an_overlap() {
    let mut world = world(awake());
    let ground = collider(&mut world, BodyDef::fixed(), slab().report_contacts());
    let ball = collider(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.5]), ColliderDef::sphere(0.5));
    touches(&mut world);
    world.set_sensor(ground, true).unwrap();
    assert_eq!(touches(&mut world), [Event::ContactEnded([ball, ground]), Event::SensorEntered([ground, ball])]);
}

#[test]
fn a_body_that_starts_asleep_is_still_detected() {
    let mut world = world(Settings::default().with_threads(1));
    let zone = collider(&mut world, BodyDef::fixed(), ColliderDef::sphere(2.0).sensor());
    let ball = collider(&mut world, BodyDef::dynamic(), ColliderDef::sphere(0.5));
    assert_eq!(world.put_to_sleep(world.collider(ball).unwrap().body()), Ok(true));
    assert_eq!(touches(&mut world), [Event::SensorEntered([zone, ball])]);
}
