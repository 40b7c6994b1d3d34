//! The choice of solver, and the direct solver's budget.

use taut::{Axis, BodyDef, BodyId, Drive, JointDef, Mass, Quat, Real, Settings, Solver, Vec3, World};

use crate::stability::*;
use crate::support::*;

/// Cubes of 1 kg in a wall whose rows shorten towards the top, from `x` on.
fn light_pyramid(world: &mut World, base: usize, x: f64) -> Vec<BodyId> {
    let places = (0..base).flat_map(|row| (0..base - row).map(move |i| (row as f64, i as f64)));
    places
        .map(|(row, i)| block(world, BodyDef::dynamic().at([x + i + row / 2.0, 0.0, row + 0.5]), [1.0; 3], 1.0))
        .collect()
}

fn state(world: &World, bodies: &[BodyId]) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    bodies.iter().map(|&body| (world.body(body).unwrap().pose(), velocity(world, body), spin(world, body))).collect()
}

/// A wrecking ball that knocks a pyramid down.
fn demolition(settings: Settings) -> (World, Vec<BodyId>) {
    let mut world = floored(settings);
    let mut bodies = light_pyramid(&mut world, 5, -5.0);
    bodies.push(wrecking_ball(&mut world, [0.0, 0.1, 6.5], &[0.0; 10], 1e4, 1.0));
    (world, bodies)
}

#[test]
fn only_islands_that_need_the_direct_solver_get_it() {
    let mut world = floored(awake());
    let tall = column(&mut world, &[1.0; 20], 1.0, 0.0);
    let broad = pyramid(&mut world, 10, 5.0)[0];
    let lone = cube(&mut world, [0.0, -5.0, 0.5]);
    for _ in 0..150 {
        world.step(DT).unwrap();
        assert_eq!(
            [tall, broad, lone].map(|body| solver_of(&world, body)),
            [Solver::Direct, Solver::Iterative, Solver::Iterative]
        );
    }
}

#[test]
fn switching_solvers_does_not_jolt_a_stack() {
    for cubes in [3, 8, 15] {
        let mut world = floored(awake().with_solver(Solver::Iterative));
        let top = column(&mut world, &vec![1.0; cubes], 1.0, 0.0);
        run(&mut world, 4.0);
        world.set_settings(awake().with_solver(Solver::Direct)).unwrap();
        assert!(peaks(&mut world, 4.0, |world| [top_speed(world)])[0] < 0.05, "{cubes}");
        assert_near(position(&world, top).z, cubes as f64 - 0.5, 1e-3);
    }
}

#[test]
fn a_stack_changes_solver_once_each_way_as_a_load_comes_and_goes() {
    let mut world = floored(awake());
    let top = column(&mut world, &[1.0; 3], 1.0, 0.0);
    run(&mut world, 1.0);
    let mut solvers = vec![solver_of(&world, top)];
    let mut watch = |world: &mut World| {
        for _ in 0..240 {
            world.step(DT).unwrap();
            assert!(top_speed(world) < 0.05, "{}", top_speed(world));
            solvers.push(solver_of(world, top));
        }
    };
    let above = position(&world, top) + Vec3::new(0.0, 0.0, 1.0);
    let load = block(&mut world, BodyDef::dynamic().at(above), [1.0; 3], 1e4);
    watch(&mut world);
    world.remove_body(load).unwrap();
    watch(&mut world);
    solvers.dedup();
    assert_eq!(solvers, [Solver::Iterative, Solver::Direct, Solver::Iterative]);
}

#[test]
fn a_force_that_no_mass_predicts_is_noticed_and_then_borne_for_good() {
    let mut world = floored(awake());
    let top = column(&mut world, &[1.0; 2], 1.0, 0.0);
    let mut solvers = Vec::new();
    for step in 0..400 {
        world.apply_force(top, [0.0, 0.0, -100.0 * step.min(50) as Real]).unwrap();
        world.step(DT).unwrap();
        solvers.push(solver_of(&world, top));
    }
    solvers.dedup();
    assert_eq!(solvers, [Solver::Iterative, Solver::Direct, Solver::Iterative]);
    assert_near(position(&world, top).z, 1.5, 0.005);
}

#[test]
fn a_pyramid_of_light_boxes_catches_a_heavy_one() {
    let mut world = floored(awake());
    light_pyramid(&mut world, 10, -4.5);
    let heavy = block(&mut world, BodyDef::dynamic().at([0.1, 0.0, 11.5]), [1.0; 3], 1e4);
    assert!(peaks(&mut world, 2.0, |world| [10.5 - position(world, heavy).z])[0] < 0.01);
    assert!(top_speed(&world) < 0.01, "{}", top_speed(&world));
}

#[test]
fn a_crushed_pile_runs_out_of_budget_says_so_and_gains_no_energy() {
    let mut random = Random(9);
    let mut short = 0;
    for trial in 0..6 {
        let mut world = floored(awake().with_work_budget(100_000));
        light_pyramid(&mut world, 7, -3.0);
        let falling = BodyDef::dynamic().at([random.between(-2.0, 2.0), random.between(-0.3, 0.3), 9.0]);
        let falling = falling.rotation(Quat::from_axis_angle(random.vector(-1.0, 1.0), 0.5));
        let mass = 10f64.powf(random.between(3.0, 6.0));
        block(&mut world, falling.linear_velocity([0.0, 0.0, -2.0 * trial as Real]), [1.5; 3], mass);
        let mut least = energy(&world);
        for _ in 0..100 {
            short += world.step(DT).unwrap().over_budget;
            // Lifting a body out of an overlap is the one way in which energy may rise.
            assert!(energy(&world) < least + mass * G * 0.05, "trial {trial}: {}", (energy(&world) - least) / mass / G);
            assert!(top_speed(&world) < 100.0, "trial {trial}: {}", top_speed(&world));
            least = least.min(energy(&world));
        }
    }
    assert!(short > 0);
}

#[test]
fn a_rope_holds_while_its_ball_ploughs_through_a_pile_too_large_to_factor() {
    let mut world = floored(awake());
    for i in 0..14 * 14 * 5 {
        let at = [f64::from(i % 14) * -0.5, f64::from(i / 14 % 14) * 0.5 - 3.3, f64::from(i / 196) * 0.5 + 0.25];
        block(&mut world, BodyDef::dynamic().at(at), [0.5; 3], 1.0);
    }
    let load = wrecking_ball(&mut world, [0.0, 0.0, 7.0], &[-0.3; 10], 1e4, 1.0);
    let mut short = 0;
    let start = energy(&world);
    for _ in 0..110 {
        short += world.step(DT).unwrap().over_budget;
        assert!(stretch(&world) < 0.02 && energy(&world) < start * 1.001, "{}", stretch(&world));
    }
    assert!(short > 0 && position(&world, load).x < -2.0, "{short} {}", position(&world, load));
}

#[test]
fn threads_vector_levels_and_copies_give_the_same_bits() {
    let (mut first, bodies) = demolition(awake());
    let (mut second, _) = demolition(awake().with_threads(3).with_baseline_vectors(true));
    for _ in 0..180 {
        first.step(DT).unwrap();
        second = second.clone();
        second.step(DT).unwrap();
    }
    assert_eq!(state(&first, &bodies), state(&second, &bodies));
    assert!((position(&first, bodies[14]) - Vec3::new(-3.0, 0.0, 4.5)).length() > 1.0, "the top box still stands");
}

#[test]
fn distant_bodies_change_nothing() {
    let (mut alone, bodies) = demolition(awake());
    let (mut crowded, _) = demolition(awake());
    for i in 0..200 {
        cube(&mut crowded, [f64::from(i % 10) * 0.9 + 50.0, 50.0, f64::from(i) * 0.3 + 1.0]);
    }
    run(&mut alone, 3.0);
    run(&mut crowded, 3.0);
    assert_eq!(state(&alone, &bodies), state(&crowded, &bodies));
}

#[test]
fn a_limp_figure_stays_iterative_until_its_joints_are_given_servos() {
    let mut world = floored(awake());
    let mut figure = Chain::new([0.0, 0.0, 0.5], [0.4, 0.15, 0.15]);
    figure.extend(&mut world, &[0.2, -0.2, 0.2, -0.2], |a, b| JointDef::hinge(a, b).limits(-1.0, 1.0));
    world.remove_joint(figure.joints[0]).unwrap();
    for _ in 0..120 {
        world.step(DT).unwrap();
        assert_eq!(solver_of(&world, figure.last), Solver::Iterative);
    }
    for &joint in &figure.joints[1..] {
        world.set_drive(joint, Axis::AboutZ, Drive::FREE.with_position(0.1).with_max_force(20.0)).unwrap();
    }
    run(&mut world, 0.3);
    assert_eq!(solver_of(&world, figure.last), Solver::Direct);
}

#[test]
fn a_deep_overlap_is_soon_a_small_one() {
    let mut world = floored(awake().with_solver(Solver::Direct));
    let sunk = cube(&mut world, [0.0, 0.0, 0.3]);
    run(&mut world, 0.25);
    assert_near(position(&world, sunk).z, 0.5, 0.035);
}

#[test]
fn a_cube_leaves_an_overlap_without_a_hop_and_only_then_sleeps() {
    let mut world = floored(Settings::default().with_solver(Solver::Direct));
    let sunk = cube(&mut world, [0.0, 0.0, 0.2]);
    assert!(peaks(&mut world, 5.0, |world| [position(world, sunk).z])[0] < 0.501);
    assert_near(position(&world, sunk).z, 0.5, 1e-3);
    assert!(world.body(sunk).unwrap().is_asleep());
}

/// The widest gap in any joint while a hub that hangs from the world swings this many bobs of 1 kg.
fn widest_gap_around_a_hub(bobs: u32, hub_mass: Real) -> Real {
    let mut world = world(awake());
    let point = |mass| BodyDef::dynamic().mass(Mass::new(mass, [0.01 * mass; 3]));
    let hub = world.add_body(point(hub_mass)).unwrap();
    world.add_joint(JointDef::ball(BodyId::WORLD, hub).at([0.0, 0.0, 0.5])).unwrap();
    for bob in 0..bobs {
        let (sin, cos) = f64::from(bob).sin_cos();
        let bob = world.add_body(point(1.0).at([cos, sin, -1.0])).unwrap();
        world.add_joint(JointDef::ball(hub, bob).at([0.1 * cos, 0.1 * sin, 0.0])).unwrap();
    }
    (0..15).map(|_| world.step(DT).unwrap().joint_error).fold(0.0, Real::max)
}

#[test]
fn a_hub_holds_any_number_of_jointed_bobs() {
    for (bobs, hub_mass) in [(100, 1.0), (4100, 1.0), (4100, 50.0)] {
        let gap = widest_gap_around_a_hub(bobs, hub_mass);
        assert!(gap < 2e-3, "{bobs} bobs on {hub_mass} kg: {gap} m");
    }
}

#[test]
fn a_plate_that_has_sunk_into_a_slope_is_lifted_out_without_sliding() {
    let mut world = world(awake().with_gravity([6.9367, 0.0, -6.9367]));
    add(&mut world, BodyDef::fixed(), slab().friction(1.5));
    // With less inertia than its shape has, its corners are soft.
    let mass = Mass::new(1.0, [0.01; 3]);
    let plate = taut::ColliderDef::cuboid([1.0, 1.0, 0.1]).friction(1.5);
    let plate = add(&mut world, BodyDef::dynamic().at([0.0, 0.0, 0.05]).mass(mass), plate);
    run(&mut world, 1.0);
    assert_near(position(&world, plate).x, 0.0, 0.002);
}
