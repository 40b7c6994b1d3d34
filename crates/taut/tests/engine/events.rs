//! Events, and edits to contacts.

use taut::{BodyDef, ColliderDef, Event, Vec3, World};

use crate::support::*;

/// Each event with its step.
fn record(world: &mut World, steps: usize) -> Vec<(usize, Event)> {
    let mut events = Vec::new();
    for step in 0..steps {
        world.step(DT).unwrap();
        events.extend(world.events().iter().map(|event| (step, event.clone())));
    }
    events
}

#[test]
fn a_landing_begins_once_with_the_force_that_stops_it() {
    let mut world = World::new();
    floor(&mut world);
    let ball = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 1.5]), ColliderDef::sphere(0.5).report_contacts());
    let events = record(&mut world, 120);
    let [(27, Event::ContactBegan(contact)), (_, Event::FellAsleep(sleeper))] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((contact.bodies[0], *sleeper, contact.normal), (ball, ball, Vec3::Z));
    assert_near(contact.points()[0].position.length(), 0.0, 5e-3);
    assert_near(contact.force().z / world.body(ball).unwrap().mass().total(), 28.0 * G, 0.3 * G);

    let colliders = contact.colliders;
    world.remove_body(ball).unwrap();
    assert_eq!(record(&mut world, 2), [(0, Event::Woke(ball)), (0, Event::ContactEnded(colliders))]);
}

#[test]
fn a_sensor_sees_a_body_pass_at_any_speed_and_does_not_slow_it() {
    for (speed, steps) in [(6.0, [29, 51]), (600.0, [0, 1])] {
        let mut world = world(awake().with_gravity([0.0; 3]));
        add(&mut world, BodyDef::fixed().at([4.05, 0.0, 0.0]), ColliderDef::cuboid([2.0; 3]).sensor());
        let ball = add(&mut world, BodyDef::dynamic().linear_velocity([speed, 0.0, 0.0]), ColliderDef::sphere(0.1));
        let ids: Vec<_> = world.colliders().map(|collider| collider.id()).collect();
        let expected = [Event::SensorEntered([ids[0], ids[1]]), Event::SensorExited([ids[0], ids[1]])];
        assert_eq!(record(&mut world, 90), steps.into_iter().zip(expected).collect::<Vec<_>>());
        assert_eq!(velocity(&world, ball).x, speed as f64);
    }
}

#[test]
fn a_veto_makes_a_one_way_platform() {
    let mut world = World::new();
    let platform =
        add(&mut world, BodyDef::fixed().at([0.0, 0.0, 2.0]), ColliderDef::cuboid([4.0, 4.0, 0.2]).editable_contacts());
    let ball = add(&mut world, BodyDef::dynamic().linear_velocity([0.0, 0.0, 8.0]), ColliderDef::sphere(0.25));
    for _ in 0..180 {
        let step = world.step_with(DT, |edit| {
            assert!(edit.contact().bodies.contains(&platform));
            if edit.world().body(ball).unwrap().position().z < 2.3 {
                edit.veto();
            }
        });
        step.unwrap();
    }
    assert_near(position(&world, ball).z, 2.35, 1e-3);
}

#[test]
fn an_edit_can_change_friction() {
    let mut world = world(awake());
    add(&mut world, BodyDef::fixed(), slab().editable_contacts());
    let start = BodyDef::dynamic().at([0.0, 0.0, 0.05]).linear_velocity([3.0, 0.0, 0.0]);
    let puck = add(&mut world, start, ColliderDef::cuboid([0.4, 0.4, 0.1]));
    (0..60).for_each(|_| _ = world.step_with(DT, |edit| edit.set_friction(0.1).unwrap()).unwrap());
    assert_near(velocity(&world, puck).x, 3.0 - 0.1 * G, 0.01);
}

#[test]
fn contact_forces_account_for_the_change_in_momentum() {
    let mut random = Random(5);
    for mut world in both_solvers(awake()) {
        floor(&mut world);
        let start = BodyDef::dynamic().at([0.0, 0.0, 1.0]).linear_velocity(random.vector(-3.0, 3.0));
        let block = add(
            &mut world,
            start.angular_velocity(random.vector(-5.0, 5.0)),
            ColliderDef::cuboid([1.0; 3]).density(1.0).restitution(0.8),
        );
        run(&mut world, 0.0);
        for _ in 0..120 {
            let before = velocity(&world, block);
            world.step(DT).unwrap();
            let force = world.contacts().fold(world.settings().gravity(), |sum, contact| sum + contact.force());
            assert_near((velocity(&world, block) - before - (force * DT).to_f64()).length(), 0.0, 1e-4);
        }
    }
}

#[test]
fn a_rain_of_crates_reports_finite_forces() {
    let mut world = World::new();
    floor(&mut world);
    let mut random = Random(5);
    let mut began = 0;
    for step in 0..240 {
        // Some are made inside others.
        for _ in 0..usize::from(step < 120) {
            let start = BodyDef::dynamic().at([random.between(-2.0, 2.0), random.between(-2.0, 2.0), 3.0]);
            let density = random.between(8.0, 1600.0) as taut::Real;
            add(&mut world, start, ColliderDef::cuboid([0.5; 3]).density(density).report_contacts());
        }
        for (_, event) in record(&mut world, 1) {
            if let Event::ContactBegan(contact) = event {
                assert!(contact.force().length().is_finite(), "{contact:?}");
                began += 1;
            }
        }
    }
    assert!(began > 200, "{began}");
}
