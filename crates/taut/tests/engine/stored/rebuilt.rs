//! A world whose cache was dropped goes on as the one that kept it.

use taut::{Axis, BodyDef, BodyId, ColliderDef, Drive, Event, JointDef, Settings, World};

use super::scenes::build;
use crate::support::*;

/// The greatest difference of a body's velocity between a world and its copy with no cache, over some steps, in m/s.
fn jolt(world: &World, steps: usize) -> f64 {
    let mut kept = world.clone();
    // A rebuilt cache has the narrow phase look at every pair again, as this does. That alone stirs a pyramid by up to
    // 3 mm/s.
    for collider in world.colliders() {
        kept.set_material(collider.id(), collider.material()).unwrap();
    }
    let mut dropped = without_cache(world);
    let mut worst: f64 = 0.0;
    for _ in 0..steps {
        kept.step(DT).unwrap();
        dropped.step(DT).unwrap();
        for body in kept.bodies().map(|body| body.id()) {
            worst = worst.max((velocity(&kept, body) - velocity(&dropped, body)).length());
        }
    }
    worst
}

/// The events of each of some steps, with contacts told by their colliders alone.
fn events(mut world: World, steps: usize) -> Vec<Vec<String>> {
    let name = |event: &Event| match event {
        Event::ContactBegan(contact) => format!("ContactBegan({:?})", contact.colliders),
        other => format!("{other:?}"),
    };
    let step = |_| {
        world.step(DT).unwrap();
        assert_eq!(world.audit(), Ok(()));
        world.events().iter().map(name).collect()
    };
    (0..steps).map(step).collect()
}

/// With no forces to start from, they would jolt by about a substep's gravity, 40 mm/s.
#[test]
fn loaded_ropes_and_stacks_do_not_jolt() {
    let mut stack = world(awake());
    floor(&mut stack);
    pyramid(&mut stack, 10, 0.0);
    run(&mut stack, 2.0);
    for world in [build("loads_direct").world, build("loads_auto").world, stack] {
        let jolt = jolt(&world, 30);
        assert!(jolt < 1e-3, "{jolt} m/s in {world:?}");
    }
}

#[test]
fn sleepers_stay_asleep_until_an_edit_that_was_pending_reaches_them() {
    let mut world = world(Settings::default().with_threads(1));
    floor(&mut world);
    // The marble's box is smaller than the gap at which it has contacts.
    let marble = ColliderDef::sphere(0.002).report_contacts();
    let marble = add(&mut world, BodyDef::dynamic().at([-3.0, 0.0, 0.002]), marble);
    let crates = [0.0, 1.02, 4.0, 8.0].map(|x| cube(&mut world, [x, 0.0, 0.5]));
    add(&mut world, BodyDef::kinematic().at([0.0, 1.0, 0.5]), ColliderDef::cuboid([1.0; 3]));
    run(&mut world, 2.0);
    assert!(crates.into_iter().chain([marble]).all(|body| world.body(body).unwrap().is_asleep()));
    assert!(events(without_cache(&world), 10).concat().is_empty());

    world.add_collider(BodyId::WORLD, ColliderDef::sphere(0.3).at([4.0, 0.0, 0.5]).sensor()).unwrap();
    world.add_collider(BodyId::WORLD, ColliderDef::sphere(0.3).at([8.7, 0.0, 0.5])).unwrap();
    let mut dropped = without_cache(&world);
    for world in [&mut world, &mut dropped] {
        world.wake(marble).unwrap();
    }
    let expected = events(world, 10);
    assert!(expected[0].iter().any(|event| event.starts_with("SensorEntered")), "{expected:?}");
    assert!(expected[0].contains(&format!("{:?}", Event::Woke(crates[3]))), "{expected:?}");
    assert_eq!(events(dropped, 10), expected);
}

#[test]
fn no_event_repeats_or_goes_missing_at_any_moment_of_a_fall_through_a_sensor() {
    let mut world = world(Settings::default().with_threads(1));
    floor(&mut world);
    world.add_collider(BodyId::WORLD, ColliderDef::cuboid([4.0, 4.0, 0.5]).at([0.0, 0.0, 2.0]).sensor()).unwrap();
    let fast = BodyDef::dynamic().at([0.0, 0.0, 4.0]).linear_velocity([0.0, 0.0, -25.0]);
    add(&mut world, fast, ColliderDef::sphere(0.05).report_contacts());
    add(&mut world, BodyDef::dynamic().at([1.0, 0.0, 3.0]), ColliderDef::cuboid([0.4; 3]).report_contacts());
    let all = events(world.clone(), 100);
    assert!(all.concat().len() >= 8, "{all:?}");
    // The windows in which sleep is judged begin afresh, so a body may fall asleep a few steps sooner or later.
    let sleep_last = |steps: &[Vec<String>]| {
        let mut events = steps.concat();
        events.sort_by_key(|event| event.starts_with("FellAsleep"));
        events
    };
    for step in 0..all.len() {
        let found = events(without_cache(&world), all.len() - step);
        assert_eq!(sleep_last(&found), sleep_last(&all[step..]), "after {step} steps");
        world.step(DT).unwrap();
    }
}

#[test]
fn a_weight_that_sinks_at_its_speed_limit_keeps_to_it() {
    let mut world = world(awake());
    let weight = cube(&mut world, [0.0; 3]);
    let drive = Drive::FREE.with_speed_limit(0.5);
    let slider = world.add_joint(JointDef::slider(BodyId::WORLD, weight).drive(Axis::Z, drive)).unwrap();
    run(&mut world, 1.0);
    assert_eq!(without_cache(&world).joint(slider).unwrap().drive(Axis::Z), drive);
    assert_near(velocity(&world, weight).z, -0.5, 0.02);
    assert!(jolt(&world, 30) < 1e-3);
}
