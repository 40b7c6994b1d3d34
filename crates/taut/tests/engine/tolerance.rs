//! The tolerance and the work budget are checked, stored and reported.

use taut::{BodyDef, BodyId, ColliderDef, Quat, Real, Settings, Snapshot, World};

use crate::support::*;

fn own_values(world: &World, body: BodyId) -> (Option<Real>, Option<u32>) {
    let body = world.body(body).unwrap();
    (body.tolerance(), body.work_budget())
}

#[test]
fn bad_values_are_named_and_change_nothing() {
    let mut world = World::new();
    let body = world.add_body(BodyDef::dynamic().tolerance(0.5).work_budget(7)).unwrap();
    for tolerance in [0.0, -1.0, Real::INFINITY, Real::NAN] {
        let errors = [
            world.set_settings(Settings::default().with_tolerance(tolerance)).unwrap_err(),
            world.add_body(BodyDef::dynamic().tolerance(tolerance)).unwrap_err(),
            world.set_tolerance(body, tolerance).unwrap_err(),
        ];
        for message in errors.map(|error| error.to_string()) {
            assert!(message.contains("tolerance") && message.contains(&format!("is {tolerance};")), "{message}");
        }
    }
    let errors = [
        world.set_settings(Settings::default().with_work_budget(0)).unwrap_err(),
        world.add_body(BodyDef::dynamic().work_budget(0)).unwrap_err(),
        world.set_work_budget(body, 0).unwrap_err(),
    ];
    for message in errors.map(|error| error.to_string()) {
        assert!(message.contains("work budget") && message.contains("at least 1"), "{message}");
    }
    assert_eq!(world.settings(), &Settings::default());
    assert_eq!(own_values(&world, body), (Some(0.5), Some(7)));
}

#[test]
fn a_snapshot_keeps_the_values_of_the_world_and_of_each_body() {
    let mut world = world(Settings::default().with_tolerance(0.25).with_work_budget(1234));
    let strict = world.add_body(BodyDef::dynamic().tolerance(1e-4).work_budget(u32::MAX)).unwrap();
    let plain = world.add_body(BodyDef::dynamic()).unwrap();
    let loaded = Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().into_world();
    assert_eq!(loaded.settings(), world.settings());
    assert_eq!(own_values(&loaded, strict), (Some(1e-4), Some(u32::MAX)));
    assert_eq!(own_values(&loaded, plain), (None, None));
}

#[test]
fn only_a_change_of_a_value_wakes_its_body() {
    let mut world = World::new();
    floor(&mut world);
    let block = cube(&mut world, [0.0, 0.0, 0.5]);
    let mut wakes = |edit: &dyn Fn(&mut World) -> Result<(), taut::Error>| {
        run(&mut world, 1.5);
        edit(&mut world).unwrap();
        !world.body(block).unwrap().is_asleep()
    };
    assert!(wakes(&|world| world.set_tolerance(block, 1e-3)));
    assert!(!wakes(&|world| world.set_tolerance(block, 1e-3)));
    assert!(wakes(&|world| world.set_tolerance(block, None)));
    assert!(wakes(&|world| world.set_work_budget(block, 500)));
    assert!(wakes(&|world| world.set_settings(Settings::default().with_tolerance(0.1))));
}

#[test]
fn the_step_report_names_the_worst_island_that_is_over_budget() {
    let mut world = world(awake().with_tolerance(1e-6).with_work_budget(1));
    floor(&mut world);
    for y in [-10.0, 10.0] {
        pyramid(&mut world, 7, y);
        let falling = BodyDef::dynamic().at([0.3, y, 8.5]).rotation(Quat::from_axis_angle([1.0, 2.0, 0.0], 0.5));
        add(&mut world, falling.linear_velocity([0.0, 0.0, -8.0]), ColliderDef::cuboid([1.5; 3]).mass(1e8));
    }
    let mut steps_over_budget = 0;
    for _ in 0..60 {
        let report = world.step(DT).unwrap().clone();
        let over: Vec<_> = world.islands().filter(|island| island.over_budget).collect();
        assert_eq!(report.over_budget, over.len());
        assert_eq!(report.worst_over_budget.is_some(), !over.is_empty());
        if let Some(worst) = report.worst_over_budget {
            assert!(over.iter().all(|island| island.error <= worst.error));
            assert!(over.iter().any(|island| island.error == worst.error && island.bodies.contains(&worst.body)));
            steps_over_budget += 1;
        }
    }
    assert!(steps_over_budget > 0);
}
