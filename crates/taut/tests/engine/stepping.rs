//! Changes to the step and its settings.

use taut::{Settings, Solver, World};

use crate::support::*;

fn settled_stack(settings: Settings) -> World {
    let mut world = world(settings);
    floor(&mut world);
    pyramid(&mut world, 8, 0.0);
    (0..6).for_each(|level| _ = cube(&mut world, [0.0, 5.0, 0.5 + f64::from(level)]));
    run(&mut world, 4.0);
    world
}

fn fastest(world: &World) -> f64 {
    world.bodies().map(|body| body.linear_velocity().length() as f64).fold(0.0, f64::max)
}

#[test]
fn a_new_step_length_or_substep_count_causes_no_jolt() {
    for solver in [Solver::Auto, Solver::Iterative] {
        let settled = settled_stack(awake().with_solver(solver));
        for (dt, substeps) in [(DT, 16), (DT, 2), (DT, 1), (DT / 4.0, 4), (2.0 * DT, 4)] {
            let mut world = settled.clone();
            world.set_settings(world.settings().clone().with_substeps(substeps)).unwrap();
            for step in 0..240 {
                world.step(dt).unwrap();
                assert!(
                    fastest(&world) < 0.05,
                    "{solver:?}, dt {dt}, {substeps} substeps, step {step}: {}",
                    fastest(&world)
                );
            }
        }
    }
}

#[test]
fn a_step_length_that_never_settles_causes_no_jolt() {
    let mut world = settled_stack(awake());
    let mut random = Random(6);
    for _ in 0..300 {
        world.step(random.between(1.0 / 240.0, 1.0 / 30.0) as taut::Real).unwrap();
        assert!(fastest(&world) < 0.05, "{}", fastest(&world));
    }
}

#[test]
fn more_substeps_stiffen_a_stack_by_their_square() {
    let [soft, stiff] =
        [4, 8].map(|substeps| settled_stack(awake().with_solver(Solver::Iterative).with_substeps(substeps)));
    assert_near(soft.report().penetration / stiff.report().penetration, 4.0, 0.4);
}

#[test]
fn each_substep_may_have_its_own_iteration_count() {
    let hash = |counts: &[u32]| {
        settled_stack(awake().with_solver(Solver::Iterative).with_iteration_schedule(counts)).state_hash()
    };
    assert_eq!(hash(&[3, 1]), hash(&[3, 1, 1, 1]));
    assert_ne!(hash(&[3, 1]), hash(&[3, 1, 1, 2]));
}

#[test]
fn the_report_tells_of_each_island() {
    let world = settled_stack(awake().with_solver(Solver::Iterative));
    let mut sizes: Vec<_> = world.islands().map(|island| (island.bodies.len(), island.solver)).collect();
    sizes.sort_by_key(|(size, _)| *size);
    assert_eq!(sizes, [(6, Solver::Iterative), (36, Solver::Iterative)]);
    let deepest = world
        .contacts()
        .flat_map(|contact| contact.points().to_vec())
        .map(|point| -point.separation)
        .fold(0.0, taut::Real::max);
    assert_near(world.report().penetration, deepest as f64, 1e-7);
}

#[test]
fn a_pyramid_of_any_size_sags_alike_and_falls_asleep() {
    for side in [0.002, 0.01, 0.025, 0.05, 0.09, 1.0, 1000.0] {
        let mut world = world(awake().with_sleep(true));
        world.add_collider(taut::BodyId::WORLD, taut::Shape::plane()).unwrap();
        let places = (0..10).flat_map(|row| {
            (0..10 - row).map(move |i| [f64::from(i) + f64::from(row) / 2.0, 0.0, f64::from(row) + 0.5])
        });
        let block = taut::ColliderDef::cuboid([side as taut::Real; 3]);
        let top = places
            .map(|at| add(&mut world, taut::BodyDef::dynamic().at(at.map(|x| x * side)), block.clone()))
            .last()
            .unwrap();
        run(&mut world, 4.0);
        assert_near((position(&world, top) / side - taut::Vec3::new(4.5, 0.0, 9.5)).length(), 0.0, 0.08);
        assert!(world.body(top).unwrap().is_asleep(), "side {side}");
    }
}

#[test]
fn millions_of_coincident_pairs_are_refused_and_the_world_goes_on_once_they_are_gone() {
    let mut world = world(awake());
    floor(&mut world);
    let cubes: Vec<_> = (0..3000).map(|_| cube(&mut world, [0.0, 0.0, 0.5])).collect();
    let before = world.state_hash();
    let refusal = world.step(DT).unwrap_err().to_string();
    assert!(refusal.contains("pairs of colliders") && refusal.contains("spread out"), "{refusal}");
    assert_eq!(world.state_hash(), before);
    cubes[1..].iter().for_each(|&cube| world.remove_body(cube).unwrap());
    run(&mut world, 0.5);
    assert_near(position(&world, cubes[0]).z, 0.5, 1e-3);
}

#[test]
fn a_change_of_solver_wakes_sleepers_and_a_change_of_threads_does_not() {
    let mut world = World::new();
    floor(&mut world);
    let cube = cube(&mut world, [0.0, 0.0, 0.5]);
    run(&mut world, 1.0);
    world.set_settings(world.settings().clone().with_threads(3)).unwrap();
    assert!(world.body(cube).unwrap().is_asleep());
    world.set_settings(world.settings().clone().with_solver(taut::Solver::Direct)).unwrap();
    assert!(!world.body(cube).unwrap().is_asleep());
}
